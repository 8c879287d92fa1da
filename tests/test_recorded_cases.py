"""Changes that were recorded against HNC's own controller: the cluster before, the command, and what HNC did."""

import json
import lzma
from pathlib import Path

import pytest

from harness.facts import codes_of, effects_of

RECORDED_KINDS = {"namespace", "parent", "cascade", "label", "annotation", "condition", "anchor", "object"}

with lzma.open(Path(__file__).with_name("cases.jsonl.xz"), "rt") as lines:
    CASES = [json.loads(line) for line in lines]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['id']}-{case['command'][0]}")
def test_the_plan_is_what_hnc_did(forester, case):
    plan = forester.json("-f", "-", *case["command"], "--dry-run", stdin=json.dumps(case["cluster"]),
                         status=0 if case["allowed"] else 1)
    assert plan["allowed"] == case["allowed"]
    assert bool(codes_of(plan, "error")) != case["allowed"]
    real = effects_of(case)
    assert {effect for effect in effects_of(plan) if effect[1] in RECORDED_KINDS} == real
    overwrites = any(kind == "object" and before == namespace and after for namespace, kind, _, before, after in real)
    assert ("Overwrite" in codes_of(plan, "warning")) == overwrites
