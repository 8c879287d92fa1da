"""Changes and drafts that were recorded against HNC's own controller: the cluster before, the commands, and what HNC
did."""

import json
import lzma
import re
import shlex

import pytest

from harness.drafts import draft
from harness.facts import codes_of, effects_of
from harness.system import TESTS

RECORDED_KINDS = {"namespace", "parent", "cascade", "label", "annotation", "condition", "anchor", "object"}


def recorded():
    """Unparsed, as every worker collects them all and runs only some."""
    for path in sorted((TESTS / "recorded").glob("*.jsonl.xz")):
        with lzma.open(path, "rt") as lines:
            for line in lines:
                number = re.match(r'{"id": "(.*?)"', line)[1]
                yield pytest.param(line, id=f"{path.name.removesuffix('.jsonl.xz')}-{number}")


def assert_as_recorded(plan, real):
    assert plan["allowed"] == real["allowed"]
    assert bool(codes_of(plan, "error")) != real["allowed"]
    assert {effect for effect in effects_of(plan) if effect[1] in RECORDED_KINDS} == effects_of(real)
    on_the_way = effects_of(real).union(*map(effects_of, real.get("steps", [])))
    overwrites = any(kind == "object" and before == namespace and after
                     for namespace, kind, _, before, after in on_the_way)
    assert ("Overwrite" in codes_of(plan, "warning")) == overwrites


@pytest.mark.parametrize("line", recorded())
def test_the_plan_is_what_hnc_did(forester, line):
    case = json.loads(line)
    steps = case.get("steps", [])
    command = case.get("command") or ["apply", draft(forester, *(shlex.join(step["command"]) for step in steps))]
    plan = forester.json("-f", "-", *command, "--dry-run", stdin=json.dumps(case["cluster"]),
                         status=0 if case["allowed"] else 1)
    for planned, real in zip(plan.get("steps", []), steps, strict=True):
        assert_as_recorded(planned, real)
    assert_as_recorded(plan, case)
