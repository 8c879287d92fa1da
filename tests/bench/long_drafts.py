"""Long drafts whose steps all meet in one namespace: ten times the steps should cost about ten times as much."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from harness.api import manifest
from harness.drafts import draft
from harness.forester import Forester
from harness.manifests import anchor, bound, full, marked, quota, save, secret
from harness.system import Json

from .report import Row, duration
from .steps import timed

FEW, MANY = 1000, 10000


class Shape(NamedTuple):
    name: str
    step: str  # with {} for the step's number
    objects: Callable[[int], list[Json]] = lambda _: []


def full_child(number: int) -> list[Json]:
    return full(f"n{number}", "top")


def subnamespace(number: int) -> list[Json]:
    return [anchor(f"n{number}", "top"), marked(f"n{number}", "top")]


def named_quota(number: int) -> list[Json]:
    item = quota("top", {"cpu": "1"})
    item["metadata"]["name"] = f"q{number}"
    return [item]


SHAPES = [
    Shape("create", "create n{} --parent top"),
    Shape("create --full", "create n{} --parent top --full"),
    Shape("create --like", "create n{} --parent top --like leaf"),
    Shape("delete", "delete n{}", subnamespace),
    Shape("delete --anchor-in", "delete n{} --anchor-in other",
          lambda number: [*full_child(number), anchor(f"n{number}", "other")]),
    Shape("move", "move n{} --parent other", full_child),
    Shape("move --reanchor", "move n{} --parent other --reanchor", subnamespace),
    Shape("convert", "convert n{} sub", full_child),
    Shape("label", "label n{} env=dev", subnamespace),
    Shape("cascade", "cascade n{} on", full_child),
    Shape("grant", "grant top view group:g{}"),
    Shape("revoke", "revoke top view group:g{}",
          lambda number: [bound(f"b{number}", "view", "top", ("Group", f"g{number}"))]),
    Shape("quota", "quota top q{} cpu=1"),
    Shape("quota --delete", "quota top q{} --delete", named_quota),
    Shape("propagate", "propagate secrets/s{} -n top --none", lambda number: [secret(f"s{number}", "top")]),
    Shape("mode", "mode limitranges {}"),
]


def planning_time(forester: Forester, shape: Shape, count: int, trials: int) -> float:
    objects = [item for number in range(count) for item in shape.objects(number)]
    forest = save(forester.home / "shape.json", full("top"), full("other"), full("leaf", "top"),
                  manifest("Secret", "shared", "top"), objects)
    values = [("Remove", "Propagate")[number % 2] if shape.name == "mode" else number for number in range(count)]
    return timed(forester, forest, draft(forester, *map(shape.step.format, values)), trials, alone=False).planning


def long_drafts(forester: Forester, _sizes: list[int], trials: int) -> Iterator[Row]:
    for shape in SHAPES:
        few, many = (planning_time(forester, shape, count, trials) for count in (FEW, MANY))
        yield Row(f"Planning {MANY:,} steps of `{shape.name}` under one parent", duration, many, 15 * few,
                  {f"{FEW:,} steps": few})
