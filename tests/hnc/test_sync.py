"""diff predicts a sync between two random directories, each tool's requests are sent, and HNC decides what happens.

SYNC_PAIRS and SYNC_SEED choose more pairs, or other ones.
"""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness.api import manifest
from harness.facts import OWN_KINDS, difference, effects_of, facts_in
from harness.installation import deployment
from harness.manifests import modes
from harness.random_repository import Repository, file_of
from harness.sync_tools import TOOLS
from harness.system import find_program, wait_until

PAIRS = int(os.environ.get("SYNC_PAIRS", 4))
FIRST_SEED = int(os.environ.get("SYNC_SEED", 0))


def grants_in(items):
    return {(item["metadata"]["namespace"], f"group {subject['name']}", item["roleRef"]["name"]) for item in items
            if item["kind"] == "RoleBinding" for subject in item["subjects"]}


def uids_in(items):
    return {(item["metadata"]["name"], item["metadata"]["uid"]) for item in items if item["kind"] == "Namespace"}


def at_rest(hnc, api, forester, prefix):
    """Returns the objects of the namespaces with that prefix, once HNC has nothing more to do in them."""
    def rests():
        items = [item | {"kind": kind, "apiVersion": manifest(kind, "")["apiVersion"]}
                 for kind in [*OWN_KINDS[:3], "HNCConfiguration", "RoleBinding", "Secret"] for item in api.items(kind)
                 if kind == "HNCConfiguration"
                 or item["metadata"].get("namespace", item["metadata"]["name"]).startswith(prefix)]
        if any("deletionTimestamp" in item["metadata"] or item.get("status", {}).get("status") == "Missing"
               for item in items):
            return None
        dump = json.dumps([deployment(hnc.variant.flags()), *items])
        settled = forester.json("snapshot", "-f", "-", stdin=dump)["items"]
        return (facts_in(items), grants_in(items)) == (facts_in(settled), grants_in(settled)) and items
    return wait_until(rests, f"HNC to finish with {prefix}", timeout=120)


def sync_a_pair(hnc, forester, tool_type, seed):
    prefix, api, home = hnc.name(f"p{seed}-"), hnc.api("harness"), forester.home
    repository = Repository(seed, prefix, tool_type.marks, hnc.has("keys"), has_webhooks=hnc.is_real)
    kubectl = [find_program("kubectl"), "--kubeconfig", forester.env["KUBECONFIG"], "--cache-dir", home / prefix]
    tool = tool_type(api, kubectl, home / f"sent-{seed}", lambda: at_rest(hnc, api, forester, prefix))
    old = repository.write(home / f"old-{seed}")
    wait_until(lambda: tool.install(old), f"the base of {seed} to apply", timeout=120)
    before = tool.settle()
    repository.edit()
    new = repository.write(home / f"new-{seed}")
    # Flux and Argo CD are inferred from what they have left on the objects.
    plan = forester.json("diff", f"new-{seed}", "--base", f"old-{seed}", *["--sync=kubectl"] * (not tool.marks),
                         status=None)
    forester.write(f"plan-{seed}.json", plan)
    refused = {file_of(item) for item in tool.sync(new, old)}
    after = tool.settle()

    assert plan["tools"] == [{"name": tool.name, "finishes": not refused}], seed
    assert set(plan["deleted"]) == {name for name, _ in uids_in(before) - uids_in(after)}, seed
    assert effects_of(plan) == difference(facts_in(before), facts_in(after)), seed
    for gained, grants in (True, grants_in(after) - grants_in(before)), (False, grants_in(before) - grants_in(after)):
        assert {(name, each["subject"], each["role"]) for each in plan["access"] if each["gained"] == gained
                for name in each["namespaces"]} == grants, seed
    errors = {Path(each["file"]).name for each in plan["findings"] if " is refused: " in each["message"]}
    moved = {Path(each["file"]).name.split("_")[2] for each in plan["findings"] if each["code"] == "AnchorMoved"}
    assert errors == {file for file in refused if not (file.startswith("Sub") and file.split("_")[2] in moved)}, seed
    return plan


@pytest.mark.parametrize("tool", TOOLS, ids=lambda tool: tool.name)
def test_a_sync_does_what_diff_predicts(hnc, forester, tool):
    hnc.apply(modes())
    forester.use(hnc)
    with ThreadPoolExecutor(4) as pool:
        plans = list(pool.map(lambda seed: sync_a_pair(hnc, forester, tool, seed),
                              range(FIRST_SEED, FIRST_SEED + PAIRS)))
    assert any(plan["effects"] for plan in plans) and not all(plan["allowed"] for plan in plans)
