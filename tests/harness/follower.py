"""tests/follower: forester's live client without a screen, which says exactly what it holds."""

import json
import os
import subprocess
from collections.abc import Callable
from pathlib import Path

from .api import Api
from .forester import Forester
from .system import ROOT, Json, tied_to_us, wait_until

FOLLOWED = ["Namespace", "HierarchyConfiguration", "SubnamespaceAnchor", "RoleBinding"]

Versions = dict[tuple[str, str, str], str]


def versions_of(items: list[Json]) -> Versions:
    return {(item["kind"], item["metadata"].get("namespace", ""), item["metadata"]["name"]):
            item["metadata"].get("resourceVersion", "") for item in items if item["kind"] in FOLLOWED}


def fresh_list(api: Api) -> Versions:
    return versions_of([item | {"kind": kind} for kind in FOLLOWED for item in api.items(kind)])


class Follower:
    def __init__(self, forester: Forester, *tops: str):
        program = Path(os.environ.get("FOLLOWER") or ROOT / "build/release/tests/follower/follower").resolve()
        self.process = subprocess.Popen(tied_to_us([program, *tops]), env=forester.environment(), cwd=forester.home,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ask(self, *request: str) -> Json:
        """The state: current, stale, partial, quotas, trouble, gaps, and each namespace's parent."""
        assert self.process.stdin and self.process.stdout
        print(*request or ["state"], file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        assert answer, f"the follower exited with {self.process.wait()}"
        return dict(json.loads(answer))

    def versions(self) -> Versions:
        return versions_of(self.ask("objects")["objects"])

    def wait_for(self, condition: Callable[[Json], object], what: str) -> Json:
        __tracebackhide__ = True
        return wait_until(lambda: state if condition(state := self.ask()) else None, lambda: f"{what}: {self.ask()}")

    def wait_stale(self) -> Json:
        __tracebackhide__ = True
        return self.wait_for(lambda state: state["stale"] and not state["current"], "the forest to be stale")

    def wait_current(self, *namespaces: str) -> Json:
        """Waits until it is current, and holds those namespaces."""
        __tracebackhide__ = True
        return self.wait_for(lambda state: state["current"] and {*namespaces} <= {*state["parents"]},
                             f"the forest to be current, with {namespaces}")

    def wait_equal(self, api: Api) -> None:
        """Waits until it is current, and holds the very versions that the server lists."""
        __tracebackhide__ = True
        wait_until(lambda: self.ask()["current"] and self.versions() == fresh_list(api),
                   lambda: f"no difference: {sorted({*self.versions().items()} ^ {*fresh_list(api).items()})[:20]}, "
                           f"and no trouble: {self.ask()['trouble']}")

    def close(self) -> None:
        try:
            self.process.communicate(timeout=30)
        finally:
            self.process.kill()
        assert self.process.returncode == 0
