"""What the API server says it was asked."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from .system import Json, wait_until

WRITE_VERBS = ["create", "update", "patch", "delete", "deletecollection"]


def audit_policy(unlogged_users: Iterable[str]) -> Json:
    return {"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [
        {"level": "None", "users": [*unlogged_users, "system:apiserver"]},
        {"level": "Request", "verbs": WRITE_VERBS},  # a DELETE's dryRun is in its body
        {"level": "Metadata"}]}


@dataclass(frozen=True)
class Request:
    user: str
    acting_as: str | None
    verb: str  # Kubernetes' own: get, list, watch, create, patch...
    uri: str
    resource: str
    namespace: str
    name: str
    body: Json | None
    status: int | None  # None until it is answered

    @classmethod
    def from_event(cls, event: Json) -> "Request":
        target = event.get("objectRef", {})
        return cls(event["user"].get("username", ""), event.get("impersonatedUser", {}).get("username"), event["verb"],
                   event["requestURI"], target.get("resource", ""), target.get("namespace", ""), target.get("name", ""),
                   event.get("requestObject"), event.get("responseStatus", {}).get("code"))

    @property
    def dry_run(self) -> bool:
        if self.verb.startswith("delete") and self.body:  # the server then ignores the query
            return bool(self.body.get("dryRun"))
        return "dryRun=All" in self.uri

    @property
    def is_write(self) -> bool:
        """The selfsubject* reviews are POSTed, but are only questions."""
        return self.verb in WRITE_VERBS and not self.resource.startswith("selfsubject")


class Audit:
    def __init__(self, log: Path):
        self._log = log
        self._start = 0

    def clear(self) -> None:
        """Forgets the requests so far. Each test starts this way."""
        self._start += len(self._whole_lines())

    def _whole_lines(self) -> bytes:
        """Read at once: the server may be in the middle of a line, whose rest would then look like another."""
        with self._log.open("rb") as log:
            log.seek(self._start)
            text = log.read()
        return text[:text.rfind(b"\n") + 1]

    def requests(self, user: str | None = None) -> list[Request]:
        """In order of arrival, open watches included. None means any user."""
        events = [json.loads(line) for line in self._whole_lines().splitlines()]
        # A watch begun before clear() still logs its end; a request without valid credentials logs no arrival.
        ours = {e["auditID"] for e in events if e["stage"] == "RequestReceived" or not e["user"]}
        latest = {e["auditID"]: Request.from_event(e) for e in events if e["auditID"] in ours}
        return [request for request in latest.values() if user in (None, request.user)]

    def writes(self, user: str | None = None) -> list[Request]:
        """Attempts at a real write, accepted or not."""
        return [request for request in self._answered_writes(user) if not request.dry_run]

    def dry_runs(self, user: str | None = None) -> list[Request]:
        return [request for request in self._answered_writes(user) if request.dry_run]

    def _answered_writes(self, user: str | None) -> list[Request]:
        """A body is logged with the answer, which the client may get a moment before the log does."""
        def writes() -> list[Request]:
            return [request for request in self.requests(user) if request.is_write]

        wait_until(lambda: all(request.status for request in writes()), "the audit log to catch up")
        return writes()
