"""The stand-in's rules, checked against states that the real controller left."""

import json
import lzma

import pytest

from harness.api import HNC
from harness.facts import PROPAGATED, facts_in
from harness.installation import POLICY
from harness.stand_in.controller import writes_due
from harness.stand_in.forest import Forest
from harness.stand_in.policy import Policy
from harness.stand_in.quotas import total
from harness.stand_in.state import (ANCHORS, CONFIGS, HIERARCHIES, NAMESPACES, ROLE_BINDINGS, ROLES, State, key_of,
                                    meta, resource_of, with_metadata)
from harness.system import TESTS

pytestmark = pytest.mark.unsanitized


def modes_of(state):
    by_name = {resource_of(kind).plural: resource_of(kind) for kind in PROPAGATED}
    return {ROLES: "Propagate", ROLE_BINDINGS: "Propagate"} | {
        by_name[entry["resource"]]: entry.get("mode", "Propagate")
        for entry in state.get(CONFIGS, "config")["spec"].get("resources") or []}


def erase_what_hnc_wrote(state, policy):
    """Copies stay where HNC would not make them again: in halted namespaces, and of resources that it ignores."""
    forest = Forest(state, policy)
    for resource, mode in modes_of(state).items():
        state.objects[resource] = {
            key: item for key, item in state.objects[resource].items()
            if mode == "Ignore" or f"{HNC}/inherited-from" not in meta(item, "labels")
            or forest.nodes[key[0]].is_halted}
    for resource in HIERARCHIES, ANCHORS:
        state.objects[resource] = {key: item | {"status": {}} for key, item in state.objects[resource].items()}
    for name, node in forest.nodes.items():
        state.objects[NAMESPACES]["", name] = with_metadata(node.namespace, **{
            field: {key: value for key, value in meta(node.namespace, field).items()
                    if not policy.manages_key(field, key) and ".tree." not in key}
            for field in ("labels", "annotations")})


def outcome(state):
    items = [item for objects in state.objects.values() for item in objects.values()]
    return (facts_in(items), {key: meta(item, "labels") for key, item in state.objects[NAMESPACES].items()},
            {key: item.get("status", {}).get("children") for key, item in state.objects[HIERARCHIES].items()})


def test_it_rebuilds_what_hnc_wrote():
    policy = Policy(POLICY)
    cases = lzma.decompress((TESTS / "recorded" / "cases.jsonl.xz").read_bytes()).splitlines()
    for case in map(json.loads, cases):
        state = State(case["cluster"]["items"])
        recorded = outcome(state)
        erase_what_hnc_wrote(state, policy)
        assert outcome(state) != recorded
        for write in list(writes_due(Forest(state, policy), modes_of(state))):
            assert write.method != "DELETE", case["id"]
            state.objects[write.resource][key_of(write.item)] = write.item
        assert outcome(state) == recorded, case["id"]
        assert not list(writes_due(Forest(state, policy), modes_of(state))), case["id"]


def test_usage_is_added_up_in_the_units_that_kubernetes_would_use():
    assert [total(each) for each in ([], ["1", "500m"], ["1500m", "500m"], ["512Mi", "1536Mi"], ["1k", "24"])] == [
        "0", "1500m", "2", "2Gi", "1024"]
