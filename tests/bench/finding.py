"""Filtering and sorting on screen."""

import random
from collections.abc import Iterator
from contextlib import closing
from statistics import median

from harness.api import HNC
from harness.forester import Forester
from harness.manifests import quota
from harness.system import Json

from .forest import as_file, org_name, wide_forest
from .probes import Session
from .report import Row, duration
from .subjects import plain_environment

FRAME = 0.016
FILTERS = ["team3", "ot3a3", "stage!=s1", "stage in (s1,s2),team", "is:cascade", "is:leaf", f"under:{org_name(2)}",
           "age>100d", "depth=2", "quota>80", f"{org_name(2)}.tree.{HNC}/depth", f"@{org_name(2)}-admins",
           "is:sub stage!=s1 age>9d app3"]
ORDERS = ["-name", "-kind", "age", "-descendants", "-quota", "-cascade", "label:stage", "-status"]


def varied_forest(size: int) -> Iterator[Json]:
    """Each namespace has an age, a label and a quota, none of which follows its name."""
    chance = random.Random(1)
    for item in wide_forest(size):
        if item["kind"] == "Namespace":
            metadata = item["metadata"]
            metadata["creationTimestamp"] = f"2025-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}T00:00:00Z"
            metadata["labels"]["stage"] = f"s{chance.randrange(50)}"
            yield quota(metadata["name"], {"cpu": "100", "memory": "1Ti"},
                        {"cpu": f"{chance.randrange(100_000)}m", "memory": "2Gi"})
        elif item["kind"] == "HierarchyConfiguration":
            item["spec"]["allowCascadingDeletion"] = chance.random() < 0.1
        yield item


def find(forester: Forester, sizes: list[int], trials: int) -> Iterator[Row]:
    """From the key that completes a filter or an order to its frame, with every column shown and all unfolded."""
    def filtered(terms: str) -> float:
        session.send(f"/{terms[:-1]}")
        seconds = session.time_key(terms[-1], lambda screen: f"/{terms} " in screen)
        session.send("\x1b")
        return seconds

    def ordered(order: str) -> float:
        session.send(f":sort name\r:sort {order}")
        return session.time_key("\r", lambda screen: any(sign in screen.splitlines()[1].partition("  ↓")[0]
                                                         for sign in "↑↓") and ":sort" not in screen)

    path = as_file(varied_forest, sizes[-1], forester.home)
    with closing(Session([forester.program, "-f", path], plain_environment(forester))) as session:
        session.wait_for(lambda screen: " namespaces" in screen)
        session.send(":columns kind,age,descendants,quota,cascade,label:stage\r*")
        move = median(session.time_key(key) for key in "jk" * 5 * trials)
        for what, timed, cases in (("filter", filtered, FILTERS), ("sort", ordered, ORDERS)):
            times = {case: median(timed(case) for _ in range(trials)) for case in cases}
            slowest = max(times, key=lambda case: times[case])
            yield Row(f"The slowest {what} of {len(cases)} to its frame, {sizes[-1]:,} namespaces (`{slowest}`)",
                      duration, times[slowest], FRAME, {"a cursor move": move})
