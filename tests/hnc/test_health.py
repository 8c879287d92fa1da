"""The outages that HNC's users meet, each caused, reported and repaired while HNC runs."""

import re
import shlex

import pytest

from harness.api import HNC, manifest, path_of
from harness.installation import binding
from harness.monitoring import problems, wait_for_problems, watching
from harness.system import wait_until

DOWN = {("ManagerDown", ""), ("WebhookUnreachable", "")}


@pytest.fixture
def acme(hnc, forester):
    forester.use(hnc)
    return hnc.namespace(hnc.name("acme"))


@pytest.fixture
def shop(hnc, acme):
    return hnc.subnamespace(hnc.name("shop"), acme)


def run_fix(forester, problem):
    program, *words = shlex.split(problem["fix"])
    assert program == "forester"
    return forester.run(*words, "--yes")


def test_a_restart_is_not_reported_and_an_outage_is_everywhere(hnc, forester, acme):
    wall = forester.terminal(acme, "--wall")
    wall.wait_for("healthy")
    with watching(forester, acme, "-o", "json") as alerts:
        assert alerts.event() == ("live",)
        hnc.scale_manager(0)
        wall.wait_for("may be restarting")
        hnc.scale_manager(1)
        wall.wait_for("healthy")
        assert len(alerts.lines()) == 1

        hnc.scale_manager(0)
        wait_for_problems(forester, DOWN, acme)
        assert {alerts.event(), alerts.event()} == {("opened", *problem) for problem in DOWN}
        wall.wait_for("manager down", "ManagerDown")
        hnc.scale_manager(1)
        assert {alerts.event(), alerts.event()} == {("resolved", *problem) for problem in DOWN}
    wall.wait_for("healthy", lambda screen: "ManagerDown" not in screen)


def test_a_dry_run_finds_a_webhook_that_is_unreachable_while_the_manager_runs(hnc, forester, acme):
    name = "hnc-validating-webhook-configuration"
    hooks = hnc.get("ValidatingWebhookConfiguration", name)["webhooks"]
    untrusted = [hook | {"clientConfig": {"url": hook["clientConfig"]["url"]}} for hook in hooks]
    hnc.patch("ValidatingWebhookConfiguration", name, webhooks=untrusted)
    try:
        found = wait_for_problems(forester, {("WebhookUnreachable", "")}, acme)
        assert "certificate" in found["WebhookUnreachable", ""]["message"]
        assert "read-only" in forester.json("check", acme, "--read-only")["health"]["unchecked"]["webhook dry run"]
    finally:
        hnc.patch("ValidatingWebhookConfiguration", name, webhooks=hooks)
    wait_for_problems(forester, set(), acme)


def test_deleted_webhooks_are_reported(hnc, forester, acme):
    hnc.webhooks_off()
    wait_for_problems(forester, {("WebhooksMissing", "")}, acme)
    hnc.webhooks_on()
    wait_for_problems(forester, set(), acme)


def switch_off(hnc):
    hnc.webhooks_off()
    hnc.scale_manager(0)
    return {("WebhooksMissing", ""), ("ManagerDown", "")}


def test_a_namespace_whose_anchor_was_deleted_can_be_rescued(hnc, forester, acme, shop):
    hnc.create(manifest("ConfigMap", "orders", shop))
    wait_until(lambda: hnc.get("SubnamespaceAnchor", shop, acme)["metadata"].get("finalizers"), "HNC's finalizer")
    off = switch_off(hnc)
    hnc.delete("SubnamespaceAnchor", shop, acme)
    found = wait_for_problems(forester, off | {("AnchorDeleting", shop)}, acme)
    assert re.search(f"{shop} .*AnchorDeleting", forester.run("tree", acme).stdout)
    run_fix(forester, found["AnchorDeleting", shop])
    wait_for_problems(forester, off, acme)
    hnc.scale_manager(1)
    hnc.webhooks_on()
    wait_until(lambda: not hnc.get("SubnamespaceAnchor", shop, acme), "HNC to finish with the anchor")
    wait_for_problems(forester, set(), acme)
    assert hnc.get("Namespace", shop)["status"]["phase"] == "Active" and hnc.get("ConfigMap", "orders", shop)
    assert hnc.parent_of(shop) == acme


def test_a_namespace_that_waits_for_hncs_finalizers_says_that_no_manager_runs(hnc, forester, acme, shop):
    hnc.configure(acme, allowCascadingDeletion=True)
    wait_until(lambda: hnc.get("SubnamespaceAnchor", shop, acme)["metadata"].get("finalizers"), "HNC's finalizer")
    off = switch_off(hnc)
    hnc.delete("Namespace", acme)
    found = wait_for_problems(forester, off | {("StuckTerminating", acme), ("AnchorDeleting", shop)}, acme)
    assert "no manager is running" in found["StuckTerminating", acme]["message"]
    hnc.scale_manager(1)
    wait_until(lambda: not hnc.get("Namespace", shop), "HNC to delete the subnamespace", timeout=60)


def propagate(hnc, resource, mode="Propagate"):
    hnc.patch("HNCConfiguration", "config", spec={"resources": [{"resource": resource, "mode": mode}]})


def test_a_copy_that_a_quota_refuses_is_missing_until_it_arrives(hnc, forester, acme, shop):
    web = hnc.subnamespace(hnc.name("web"), acme)
    hnc.create(manifest("ResourceQuota", "none", shop, spec={"hard": {"secrets": "0"}}))
    wait_until(lambda: hnc.get("ResourceQuota", "none", shop)["status"].get("used"), "the quota to be counted")
    propagate(hnc, "secrets")
    hnc.create(manifest("Secret", "key", acme, stringData={"password": "hunter2"}))
    found = wait_for_problems(forester, {("CopyMissing", shop)}, acme)
    assert "exceeded quota: none" in found["CopyMissing", shop]["message"]
    wait_until(lambda: hnc.get("Secret", "key", web), "the other copy")
    [source] = [each for each in forester.json("describe", acme)["sources"] if each["name"] == "key"]
    assert (source["copiedTo"], [each["namespace"] for each in source["missingIn"]]) == ([web], [shop])
    assert f"CopyMissing in {shop}: " in forester.run("describe", acme).stdout

    hnc.delete("ResourceQuota", "none", shop)
    wait_for_problems(forester, set(), acme)
    assert hnc.get("Secret", "key", shop) and hnc.items("Event", acme)
    assert forester.json("describe", acme)["events"] == []


def test_a_tenant_learns_of_a_missing_copy_whose_source_they_cannot_read(hnc, forester, acme, shop):
    hnc.admit("admin", shop)
    hnc.create(manifest("ResourceQuota", "none", shop, spec={"hard": {"count/roles.rbac.authorization.k8s.io": "0"}}))
    wait_until(lambda: hnc.get("ResourceQuota", "none", shop)["status"].get("used"), "the quota to be counted")
    hnc.create(manifest("Role", "peek", acme))
    forester.use(hnc, "tenant")
    missing = wait_until(lambda: problems(forester, shop).get(("CopyMissing", shop)), "the failure")
    assert "Role peek from an ancestor that you cannot read" in missing["message"]
    hnc.delete("ResourceQuota", "none", shop)
    wait_for_problems(forester, set(), shop)


def test_a_rotation_that_a_policy_refuses_leaves_a_stale_copy(hnc, forester, acme, shop):
    propagate(hnc, "secrets")
    hnc.create(manifest("Secret", "key", acme, stringData={"password": "old"}))
    old = wait_until(lambda: hnc.get("Secret", "key", shop), "the copy")["data"]
    hnc.create(manifest("Secret", "own", shop))
    policies = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolic"
    name = {"metadata": {"name": hnc.name("frozen")}}
    hnc.call("POST", f"{policies}ies", name | {"spec": {
        "matchConstraints": {"resourceRules": [
            {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["UPDATE"], "resources": ["secrets"]}]},
        "validations": [{"expression": f"request.namespace != '{shop}'", "message": "Secrets are frozen",
                         "reason": "Forbidden"}]}})
    hnc.call("POST", f"{policies}ybindings", name | {"spec": {"policyName": hnc.name("frozen"),
                                                              "validationActions": ["Deny"]}})
    wait_until(lambda: hnc.request("PATCH", path_of("Secret", "own", shop), {}).status == 403, "the policy")
    hnc.patch("Secret", "key", acme, stringData={"password": "new"})
    found = wait_for_problems(forester, {("CopyStale", shop)}, acme)
    assert "Secrets are frozen" in found["CopyStale", shop]["message"]
    [source] = [each for each in forester.json("describe", acme)["sources"] if each["name"] == "key"]
    assert [each["namespace"] for each in source["staleIn"]] == [shop]

    hnc.call("DELETE", f"{policies}ybindings/{hnc.name('frozen')}")
    wait_for_problems(forester, set(), acme)
    assert hnc.get("Secret", "key", shop)["data"] != old


def test_copies_that_outlive_their_mode_or_their_source_are_reported(hnc, forester, acme, shop):
    propagate(hnc, "configmaps")
    hnc.create(manifest("ConfigMap", "settings", acme))
    wait_until(lambda: hnc.get("ConfigMap", "settings", shop), "the copy")
    propagate(hnc, "configmaps", "Ignore")
    wait_for_problems(forester, {("CopyOrphaned", acme)}, acme)
    propagate(hnc, "configmaps")
    wait_for_problems(forester, set(), acme)
    off = switch_off(hnc)
    hnc.delete("ConfigMap", "settings", acme)
    wait_for_problems(forester, off | {("CopyOrphaned", acme)}, acme)
    hnc.scale_manager(1)
    hnc.webhooks_on()
    wait_until(lambda: not hnc.get("ConfigMap", "settings", shop), "HNC to remove the copy")
    wait_for_problems(forester, set(), acme)


def test_a_role_binding_that_arrives_without_its_role_is_reported(hnc, forester, acme, shop):
    hnc.create(manifest("Role", "peek", acme, annotations={f"propagate.{HNC}/none": "true"}))
    readers = binding("readers", "peek", "alice", acme)
    readers["roleRef"]["kind"] = "Role"
    hnc.create(readers)
    assert shop in wait_for_problems(forester, {("RoleMissing", acme)}, acme)["RoleMissing", acme]["message"]
    hnc.patch("Role", "peek", acme, metadata={"annotations": None})
    wait_for_problems(forester, set(), acme)


@pytest.mark.parametrize("evidence", ["copies", "journal"])
def test_the_fix_for_an_illegal_parent_is_the_former_one(hnc, forester, acme, evidence):
    team = hnc.namespace(hnc.name("team"))
    if evidence == "journal":
        forester.run("move", team, "--parent", acme, "--yes")
    else:
        hnc.set_parent(team, acme)
        hnc.grant("tenant", "admin", acme)
        wait_until(lambda: hnc.items("RoleBinding", team), "the copy")
    hnc.webhooks_off()
    hnc.configure(team, parent="kube-system")
    hnc.webhooks_on()
    halt = wait_until(lambda: problems(forester, team).get(("IllegalParent", team)), "the halt")
    assert halt["fix"] == f"forester move {team} --parent {acme}"
    run_fix(forester, halt)
    wait_for_problems(forester, set(), acme)


def test_the_fix_for_a_parent_that_forester_deleted_is_the_grandparent(hnc, forester, acme):
    middle = hnc.namespace(hnc.name("middle"), acme)
    team = hnc.namespace(hnc.name("team"), middle)
    forester.run("delete", middle, "--yes", "--force")
    halt = wait_until(lambda: problems(forester, team).get(("ParentMissing", team)), "the halt")
    assert halt["fix"] == f"forester move {team} --parent {acme}"


@pytest.mark.real_hnc
def test_a_burst_of_200_subnamespaces_raises_no_alert(hnc, forester, acme):
    propagate(hnc, "secrets")
    hnc.create(manifest("Secret", "key", acme))
    hnc.create(manifest("Role", "peek", acme))
    readers = binding("readers", "peek", "alice", acme)
    readers["roleRef"]["kind"] = "Role"
    hnc.create(readers)
    if hnc.has("quotas"):
        hnc.create(manifest("HierarchicalResourceQuota", "compute", acme, spec={"hard": {"secrets": "1000"}}))
    with watching(forester, acme, "-o", "json") as alerts:
        assert alerts.event() == ("live",)
        for number in range(200):
            hnc.create(manifest("SubnamespaceAnchor", hnc.name(f"sub{number}"), acme))

        def is_done():
            assert problems(forester, acme) == {}
            return sum(item["metadata"]["namespace"].startswith(hnc.name("sub")) for item in hnc.items("Secret")) == 200

        wait_until(is_done, "HNC to create them all", timeout=600)
        wait_for_problems(forester, set(), acme)
        assert alerts.lines()[1:] == []
