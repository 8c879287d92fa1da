"""The loop: whenever a watch reports something, work out every write that is due and send it."""

import http.client
import queue
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress

from ..api import HNC, Api, ApiError
from ..informer import Informer
from ..system import Json, timestamp
from .forest import Forest
from .hierarchy import anchor_writes, namespace_writes
from .policy import Policy
from .propagation import Modes, config_writes, copy_writes
from .quotas import quota_writes
from .state import (ANCHORS, CONFIGS, CRDS, EVENTS, HIERARCHIES, NAMESPACES, QUOTAS, RESOURCE_QUOTAS, ROLE_BINDINGS,
                    ROLES, Key, Resource, State, Write, key_of)

RETRY_SECONDS = 0.5


def writes_due(forest: Forest, modes: Modes) -> Iterator[Write]:
    yield from anchor_writes(forest)
    yield from namespace_writes(forest)
    for resource, mode in modes.items():
        if mode != "Ignore":
            yield from copy_writes(forest, resource, mode)
    if forest.policy.enforces_quotas:
        yield from quota_writes(forest)


class Controller:
    """Runs from its creation until it is closed."""

    def __init__(self, connect: Callable[[], Api], policy: Policy):
        self._connect, self._policy = connect, policy
        self._api = connect()
        self._state = State()
        self._versions: dict[tuple[Resource, Key], int] = {}  # kept after a deletion, so that late events are ignored
        self._informers: dict[Resource, Informer] = {}
        self._listed: set[Resource] = set()
        self._discovered: dict[tuple[str, str], Resource] = {}
        self._events: queue.SimpleQueue[tuple[Resource, str, Json] | None] = queue.SimpleQueue()
        self._closed = False
        self.has_run = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def close(self) -> None:
        crashed = not self._thread.is_alive()
        self._closed = True
        self._events.put(None)
        self._thread.join()
        for informer in self._informers.values():
            informer.close()
        self._api.disconnect()
        assert not crashed, "the stand-in for HNC crashed; pytest shows why among its warnings"

    def _run(self) -> None:
        while not self._closed:
            try:
                is_done = self._reconcile()
            except (ApiError, OSError, http.client.HTTPException):  # a test may stop the server
                is_done = False
            with suppress(queue.Empty):
                event = self._events.get(timeout=None if is_done else RETRY_SECONDS)
                while event:
                    self._take(*event)
                    event = self._events.get(timeout=0.005)  # lets the other watches catch up

    def _take(self, resource: Resource, event: str, item: Json) -> None:
        if event == "LISTED":
            self._listed.add(resource)
            self._state.objects[resource] = {key_of(each): each for each in item["items"]}
            return
        key, version = key_of(item), int(item["metadata"]["resourceVersion"])
        if version >= self._versions.get((resource, key), 0):
            self._versions[resource, key] = version
            if event == "DELETED":
                self._state.objects[resource].pop(key, None)
            else:
                self._state.objects[resource][key] = item

    def _follows(self, *resources: Resource) -> bool:
        """Starts the watches that are missing. True once each resource has been listed."""
        def follow(resource: Resource) -> Informer:
            return Informer(self._connect(), resource.path(),
                            lambda event, item: self._events.put((resource, event, item)))

        self._informers |= {resource: follow(resource) for resource in {*resources} - self._informers.keys()}
        return self._listed.issuperset(resources)

    def _reconcile(self) -> bool:
        """False if something is to be tried again."""
        modes, unknown = self._modes()
        if not self._follows(NAMESPACES, HIERARCHIES, ANCHORS, CONFIGS, QUOTAS, RESOURCE_QUOTAS, CRDS, *modes):
            return True
        forest = Forest(self._state, self._policy)
        writes = [*writes_due(forest, modes), *config_writes(forest, modes, unknown)]
        accepted = [self._send(write) for write in writes if not self._closed]
        self.has_run.set()
        return all(accepted) and not unknown

    def _modes(self) -> tuple[Modes, list[str]]:
        """Also gives the configured resources that the server does not have."""
        modes, unknown = {ROLES: "Propagate", ROLE_BINDINGS: "Propagate"}, []
        for entry in (self._state.get(CONFIGS, "config").get("spec") or {}).get("resources") or []:
            if resource := self._discover(entry.get("group", ""), entry["resource"].lower()):
                modes.setdefault(resource, entry.get("mode") or "Propagate")
            else:
                unknown.append(entry["resource"])
        return modes, unknown

    def _discover(self, group: str, name: str) -> Resource | None:
        if (group, name) not in self._discovered:
            found = self._api.call("GET", f"/apis/{group}", tolerate=(404,)) if group else {}
            version = found.get("preferredVersion", {}).get("groupVersion", "v1")
            listed = self._api.call("GET", f"/apis/{version}" if group else "/api/v1", tolerate=(404,))
            for each in listed.get("resources", []):
                if each["namespaced"] and name in (each["name"], each["singularName"]):
                    self._discovered[group, name] = Resource(version, each["name"], each["kind"])
        return self._discovered.get((group, name))

    def _send(self, write: Write) -> bool:
        """Each write names the version that it was worked out from, so one from an outdated view fails."""
        method, resource, item, source = write
        namespace, name = key_of(item)
        body = item
        if method == "DELETE":
            body = {"preconditions": {"resourceVersion": item["metadata"]["resourceVersion"]}}
        reply = self._api.request(method, resource.path(namespace, "" if method == "POST" else name), body)
        if reply.status < 300 and method != "DELETE":
            is_gone = "deletionTimestamp" in item["metadata"] and not item["metadata"].get("finalizers")
            self._take(resource, "DELETED" if is_gone else "MODIFIED", reply.body)
        elif source and method == "PUT" and reply.status == 422:  # an immutable field differs
            return self._send(Write("DELETE", resource, item))
        elif source and reply.status in (400, 403, 422):
            self._complain(resource, source, "CannotPropagateObject",
                           f'Could not write to destination namespace "{namespace}": {reply.body["message"]}.')
            self._complain(resource, item, "CannotUpdateObject", "Could not write from source namespace "
                           f'"{key_of(source)[0]}": {reply.body["message"]}.')
        return reply.status < 300

    def _complain(self, resource: Resource, item: Json, reason: str, message: str) -> None:
        namespace, name = key_of(item)
        self._api.request("POST", EVENTS.path(namespace), {  # a repeat has the same name, and is refused
            "metadata": {"name": f"{name}.{hash(message) % 2 ** 64:x}"}, "type": "Warning", "reason": reason,
            "involvedObject": {"apiVersion": resource.api_version, "kind": resource.kind, "namespace": namespace,
                               "name": name},
            "message": message, "source": {"component": HNC}, "count": 1, "firstTimestamp": timestamp(),
            "lastTimestamp": timestamp()})
