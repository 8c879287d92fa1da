"""diff under the orders of kubectl, Flux and Argo CD, and what it does when the tool is not known."""

import pytest

from harness.api import manifest
from harness.facts import codes_of, effects_of
from harness.installation import binding
from harness.manifests import admins, anchor, full, marked, secret
from harness.syncing import annotated, diff_of_files

FLUX, ARGO = "kustomize.toolkit.fluxcd.io/", "argocd.argoproj.io/"
TREE = [*full("acme"), *full("shop", "acme")]
WEB = [*TREE, marked("web", "shop"), anchor("web", "shop")]


@pytest.fixture
def diff(forester):
    return diff_of_files(forester, TREE)


def wave(item, number):
    return annotated(item, {ARGO + "sync-wave": str(number)})


def finishing(plan):
    return {tool["name"] for tool in plan["tools"] if tool["finishes"]}


def deletes(plan):
    return any("DELETES" in finding["message"] for finding in plan["findings"])


def test_the_tool_is_inferred_from_marks_on_the_files_objects(diff):
    def judged(files, present):
        return [tool["name"] for tool in diff(files, files, present)["tools"]]

    by_flux = [*TREE, manifest("Namespace", "acme", labels={FLUX + "name": "tenants"})]
    by_argo = [*TREE, annotated(admins("acme"), {ARGO + "tracking-id": "tenants"})]
    assert judged(TREE, by_flux) == ["flux"]
    assert judged([*TREE, admins("acme")], by_argo) == judged([*TREE, wave(admins("acme"), 1)], TREE) == ["argocd"]
    assert judged(TREE, by_argo) == judged(by_argo, by_flux) == judged(TREE, TREE) == ["kubectl", "flux", "argocd"]
    assert diff(TREE, TREE, by_flux, sync="kubectl")["tool"] == "kubectl"


def test_an_unknown_tool_is_a_usage_error(forester):
    assert "flux, argocd or kubectl" in forester.run("diff", ".", "--demo", "--sync", "helm", status=2).stderr


def test_only_argo_cd_deletes_a_subnamespace_that_becomes_full(diff):
    files = [*TREE, *full("web", "shop")]
    for tool in "kubectl", "flux":
        assert diff(files, WEB, WEB, sync=tool)["findings"] == []
    plan = diff(files, WEB, WEB, status=1)
    [error] = plan["findings"]
    assert (error["code"], plan["tool"]) == ("PrunedInUse", "argocd") and error["message"].startswith("With Argo CD: ")
    assert "created again with only what the files have: web" in diff(files, WEB, WEB, status=1, output="text")


@pytest.mark.parametrize("annotations, survives", [
    ({ARGO + "sync-wave": "1"}, True), ({ARGO + "sync-wave": "-1"}, False), ({ARGO + "sync-wave": "x"}, False),
    ({ARGO + "sync-options": "Validate=false, PruneLast=true"}, True), ({ARGO + "sync-options": "Prune=false"}, True),
    ({ARGO + "sync-options": "Delete=false"}, False)])
def test_argo_cd_follows_waves_and_options_when_it_prunes(diff, annotations, survives):
    base = [*WEB, annotated(anchor("web", "shop"), annotations)]
    assert deletes(diff([*TREE, *full("web", "shop")], base, base, status=None)) != survives


def test_argo_cd_prunes_waves_in_reverse_and_other_kinds_count(diff):
    base = [*WEB, wave(anchor("web", "shop"), 1), wave(manifest("Deployment", "app", "shop"), -1)]
    assert deletes(diff([*TREE, *full("web", "shop")], base, base, status=1))


def test_a_deletion_that_depends_on_the_tool_is_an_error(diff):
    base = [*TREE, annotated(anchor("web", "shop"), {FLUX + "prune": "disabled", ARGO + "sync-wave": "0"})]
    [error] = diff(TREE, base, base, status=1)["findings"]
    assert error["code"] == "Pruned" and error["message"].startswith("With kubectl or Argo CD: ")
    assert codes_of(diff(TREE, base, base, sync="argocd"), "warning") == {"Pruned"}


@pytest.mark.parametrize("content", [admins("web"), manifest("Deployment", "app", "web"), *full("db", "web")[1:]],
                         ids=lambda item: item["kind"])
def test_flux_never_creates_an_anchor_together_with_what_needs_it(diff, content):
    files = [*TREE, anchor("web", "shop"), manifest("Namespace", "db"), content]
    plan = diff(files, sync="flux", status=1)
    [blocked] = [finding for finding in plan["findings"] if finding["code"] == "SyncBlocked"]
    assert "anchor web in shop" in blocked["message"] and "add a Namespace web" in blocked["fix"]
    assert effects_of(plan) == {("db", "namespace", "", None, "full")}
    assert finishing(diff(files)) == {"kubectl", "argocd"}
    assert diff([*files, marked("web", "shop")])["findings"] == []


def test_flux_cannot_swap_a_parent_and_its_child(diff):
    swapped = [*full("acme", "shop"), *full("shop")]
    plan = diff(swapped, sync="flux", status=1)
    assert (codes_of(plan, "error"), codes_of(plan, "warning"), plan["effects"]) == ({"InCycle"}, {"SyncBlocked"}, [])
    assert "The sync fails with Flux, but not with kubectl or Argo CD" in diff(swapped, output="text")


def test_flux_is_stopped_by_an_unchanged_object_that_hnc_would_refuse(diff):
    halted = [*full("acme", "gone"), *full("shop", "acme")]
    plan = diff([*halted, admins("shop")], halted, halted)
    assert finishing(plan) == {"kubectl", "argocd"} and "AncestorHaltActivities" in codes_of(plan, "warning")


def test_argo_cd_stops_at_a_wave_or_a_pruning_that_fails(diff):
    late = diff([*TREE, wave(anchor("web", "shop"), 1), admins("web")], status=1)
    assert late["effects"] == [] and codes_of(late, "warning") == {"SyncBlocked"}
    assert diff([*TREE, wave(manifest("Namespace", "web"), 1), admins("web")])["findings"] == []
    base = [*TREE, anchor("web", "shop"), *full("db", "web")]
    assert finishing(diff([*TREE, *full("db", "shop")], base, base, status=None)) == {"kubectl", "flux"}


def test_only_argo_cd_can_move_a_source_up_in_one_commit(diff):
    base = [*TREE, secret("token", "shop")]
    plan = diff([*TREE, secret("token", "acme")], base, base, status=1)
    assert finishing(plan) == {"argocd"} and plan["findings"][0]["message"].startswith("With kubectl or Flux: ")


@pytest.mark.parametrize("key, value", [("prune", "disabled"), ("reconcile", "Disabled"), ("ssa", "ignore")])
def test_flux_does_not_prune_what_is_marked_in_the_cluster(diff, key, value):
    base = [*TREE, anchor("web", "shop")]
    plan = diff(TREE, base, [*TREE, annotated(anchor("web", "shop"), {FLUX + key: value})])
    assert (plan["findings"], plan["effects"]) == ([], []) and "Flux does not prune anchor web" in plan["notes"][0]


@pytest.mark.parametrize("key, value", [("reconcile", "disabled"), ("ssa", "IfNotPresent")])
def test_flux_does_not_apply_what_is_marked(diff, key, value):
    plan = diff([*TREE, annotated(full("shop")[1], {FLUX + key: value})])
    assert plan["effects"] == [] and "Flux does not apply the HierarchyConfiguration" in plan["notes"][0]


@pytest.mark.parametrize("tool, annotations, recreates", [
    ("kubectl", {}, False), ("flux", {}, False), ("flux", {FLUX + "force": "enabled"}, True), ("argocd", {}, True)])
def test_a_binding_with_another_role_is_recreated_or_refused(diff, tool, annotations, recreates):
    base = [*TREE, binding("devs", "view", "devs", "acme", "Group")]
    files = [*TREE, annotated(binding("devs", "admin", "devs", "acme", "Group"), annotations)]
    plan = diff(files, base, base, sync=tool, status=int(not recreates))
    assert [(each["role"], each["gained"], each["namespaces"]) for each in plan["access"]] == [
        ("view", False, ["acme", "shop"]), ("admin", True, ["acme", "shop"])] * recreates


@pytest.mark.parametrize("labels, annotations", [
    ({"colour": "red"}, {FLUX + "force": "enabled"}), ({"colour": "red"}, {ARGO + "sync-options": "Force=true"}),
    ({}, {ARGO + "sync-options": "Replace=true,Force=true"}), ({}, {ARGO + "hook": "PreSync"})])
def test_recreating_an_anchor_deletes_its_namespace(diff, labels, annotations):
    base = [*TREE, anchor("web", "shop")]
    plan = diff([*TREE, annotated(anchor("web", "shop", labels), annotations)], base, base, status=1)
    assert any(each["message"].startswith("recreating anchor web in shop DELETES") for each in plan["findings"])


@pytest.mark.parametrize("annotations, is_deleted", [
    ({ARGO + "hook": "PreSync", ARGO + "hook-delete-policy": "HookSucceeded"}, True),
    ({"helm.sh/hook": "post-upgrade", "helm.sh/hook-delete-policy": "hook-succeeded"}, True),
    ({ARGO + "hook": "Sync", ARGO + "hook-delete-policy": "HookFailed"}, False),
    ({"helm.sh/hook": "crd-install"}, False), ({"helm.sh/hook": "test"}, False)])
def test_a_hooks_delete_policy_decides_whether_its_namespace_goes(diff, annotations, is_deleted):
    base = [*TREE, anchor("web", "shop")]
    plan = diff([*TREE, annotated(anchor("web", "shop"), annotations)], base, base, int(is_deleted), sync="argocd")
    assert plan["deleted"] == ["web"] * is_deleted
    assert (("web", "namespace", "", "sub", None) in effects_of(plan)) == is_deleted


def test_argo_takes_a_helm_hook_for_its_own(diff):
    base = [*TREE, anchor("web", "shop")]
    plan = diff([*TREE, annotated(anchor("web", "shop"), {"helm.sh/hook": "pre-install"})], base, base, status=1)
    assert any(each["message"].startswith("With Argo CD: recreating anchor web") for each in plan["findings"])


def test_a_binding_that_is_a_test_hook_of_helm_is_not_drift(diff):
    files = [*TREE, annotated(admins("shop"), {"helm.sh/hook": "test"})]
    diff(files, None, TREE, flags=["--exit-code"], sync="argocd")
    diff(files, None, TREE, flags=["--exit-code"], sync="flux", status=1)


def test_helms_weight_is_a_sync_wave(diff):
    late = annotated(anchor("web", "shop"), {"helm.sh/hook-weight": "5"})
    assert not finishing(diff([*TREE, late, admins("web")], status=1, sync="argocd"))
    assert finishing(diff([*TREE, wave(late, 0), wave(admins("web"), 1)], sync="argocd"))
