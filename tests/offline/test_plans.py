"""What a plan warns of and what manifests it gives, from files."""

import json

import pytest

from harness.api import HNC, manifest
from harness.facts import codes_of, difference, effects_of, facts_in
from harness.manifests import admins, anchor, external, full, marked, modes, quota, save, secret

DENY_ALL = manifest("NetworkPolicy", "deny-all", "acme")
TWO_ORGS = [*full("acme", labels={"env": "prod"}), *full("globex", labels={"env": "dev"}), *full("shop", "acme"),
            anchor("web", "shop", {"team": "web"}), admins("acme"), admins("globex")]


@pytest.fixture
def plan(forester):
    def of(objects, command, status=0, policy=True):
        path = save(forester.home / "forest.json", *objects, policy=policy)
        return forester.json("-f", path, *command.split(), status=status)
    return of


def message(plan, code):
    return "\n".join(finding["message"] for finding in plan["findings"] if finding["code"] == code)


OVERWRITES = {
    "a move, where the selector misses the source's own labels":
        ([TWO_ORGS, secret("key", "globex", select="env=dev"), secret("key", "web")], "move shop --parent globex"),
    "an exception that misses the source's namespace":
        ([TWO_ORGS, secret("key", "acme", none="true"), secret("key", "web")],
         "propagate secrets/key -n acme --tree-select web"),
    "a label": ([TWO_ORGS, secret("key", "acme", select="team=a"), secret("key", "web")], "label web team=a"),
    "a halted subtree that wakes":
        ([full("lost", "gone"), full("web", "lost"), secret("key", "lost"), secret("key", "web")], "move lost --root"),
    "a missing parent that is created":
        ([full("top"), full("web", "gone"), secret("key", "top"), secret("key", "web")], "create gone --parent top"),
    "AllowPropagate to Propagate":
        ([TWO_ORGS, modes("AllowPropagate"), secret("key", "acme"), secret("key", "web")], "mode secrets Propagate"),
}


@pytest.mark.parametrize("objects, command", OVERWRITES.values(), ids=OVERWRITES)
def test_an_overwrite_that_hnc_allows_is_warned_of(plan, objects, command):
    result = plan(objects, command)
    assert "Secret web/key will be overwritten" in message(result, "Overwrite")
    assert any(effect[:4] == ("web", "object", "secrets/key", "web") for effect in effects_of(result))


ORPHANED_SUB = [*full("shop"), *full("web", "shop", {"team": "web"}), marked("web", "shop")]
USE = manifest("ResourceQuota", f"hrq.{HNC}", "web", status={"used": {"cpu": "3"}})
WARNINGS = [
    ("HaltedTree", "shop", [TWO_ORGS, full("lost", "gone")], "move shop --parent lost"),
    ("CascadingAncestor", "shop", [TWO_ORGS, full("globex", cascade=True)], "move shop --parent globex"),
    ("CascadingAncestor", "acme enables it", [TWO_ORGS, full("acme", cascade=True)], "cascade shop off"),
    ("CascadingDeletion", "1 subnamespace", [TWO_ORGS], "cascade shop on"),
    ("OverQuota", "cpu 6 → 9 of 8", [TWO_ORGS, USE, quota("globex", {"cpu": "8"}, {"cpu": "6"})],
     "move shop --parent globex"),
    ("QuotaUnknown", "globex/compute", [TWO_ORGS, quota("globex", {"cpu": "8"})], "move shop --parent globex"),
    ("BelowUsage", "usage of 3", [TWO_ORGS, USE], "quota shop compute cpu=2500m"),
    ("AboveAncestor", "acme/compute", [TWO_ORGS, quota("acme", {"requests.cpu": "8"})], "quota shop q cpu=1e1"),
    ("NetworkPolicyDropped", "shop, web", [TWO_ORGS, DENY_ALL], "move shop --parent globex"),
    ("CopiesRemoved", "2 now", [TWO_ORGS, secret("key", "acme")], "mode secrets Remove"),
    ("LabelsWiped", "team=web", [ORPHANED_SUB], "create web --parent shop"),
    ("Orphans", "shop", [TWO_ORGS], "delete acme"),
    ("MayWake", "below lost", [full("lost", "gone"), full("kid", "lost")], "delete lost"),
    ("WillStick", "in a cycle", [full("top", "kid", cascade=True), anchor("kid", "top")], "delete top"),
    ("WillStick", "does not manage", [full("top", cascade=True), anchor("kid", "top", {"bad": "x"})], "delete top"),
    ("Adopts", "lost", [TWO_ORGS, full("lost", "gone")], "create gone --full --root"),
    ("Recreated", "globex", [TWO_ORGS, marked("web", "shop"), anchor("web", "globex")], "delete web"),
    ("Overridden", "env=prod from acme", [TWO_ORGS], "label web env=dev"),
    ("Overridden", "env=dev from globex", [TWO_ORGS], "move shop --parent globex --label env=qa"),
    ("Inherited", "env=prod stays", [TWO_ORGS], "label web env-"),
    ("External", "env=far", [external("far", {"env": "far"})], "label far env=near"),
    ("UnknownNamespace", "wbe", [TWO_ORGS, secret("key", "acme")], "propagate secret/key -n acme --tree-select wbe"),
    ("NotPropagated", "Ignore", [TWO_ORGS, modes("Ignore"), secret("key", "acme")],
     "propagate secrets/key -n acme --all"),
]


@pytest.mark.parametrize("code, words, objects, command", WARNINGS, ids=[case[0] for case in WARNINGS])
def test_a_hazard_is_warned_of(plan, code, words, objects, command):
    result = plan(objects, command)
    assert code in codes_of(result, "warning")
    assert words in message(result, code)


def test_a_harmless_move_has_no_warning_and_tells_who_gains_and_loses(plan):
    result = plan([TWO_ORGS], "move shop --parent globex")
    assert result["findings"] == []
    assert result["access"] == [
        {"subject": "group acme-sre", "role": "admin", "gained": False, "namespaces": ["shop", "web"]},
        {"subject": "group globex-sre", "role": "admin", "gained": True, "namespaces": ["shop", "web"]}]


@pytest.mark.parametrize("code, command", [
    ("InCycle", "move acme --parent web"), ("IllegalParent", "move shop --parent kube-system"),
    ("ParentMissing", "move shop --parent nowhere"), ("Subnamespace", "move web --parent globex"),
    ("External", "move far --parent acme"), ("Unmanaged", "create kube-public --parent acme"),
    ("InvalidName", "create Web --parent acme"), ("AlreadyExists", "create globex --parent acme"),
    ("IllegalManagedLabel", "label web owner=me"), ("IllegalManagedAnnotation", "annotate web owner=me"),
    ("InvalidKey", "label web a//b=c"), ("InvalidValue", "label web env=a/b"), ("NotFound", "delete nowhere"),
    ("CascadeOff", "delete shop"), ("AnchorIsOk", "delete web --anchor-in shop"), ("NoParent", "convert acme sub"),
    ("AlwaysPropagated", "mode rolebindings Ignore"), ("UnknownResource", "mode widgets Ignore"),
    ("ClusterScoped", "mode namespaces Propagate"), ("Copy", "propagate rolebindings/acme-admins -n web --none"),
    ("InvalidSelector", "propagate rolebindings/acme-admins -n acme --select a!=b"),
    ("InvalidLimit", "quota shop q cpu=lots"), ("InCycle", "move globex acme --parent shop"),
])
def test_a_refused_plan_exits_1_and_does_nothing(plan, code, command):
    result = plan([TWO_ORGS, external("far")], command, status=1)
    assert codes_of(result, "error") == {code}
    assert (result["allowed"], result["effects"], result["writes"]) == (False, [], [])


def test_a_conflicting_anchor_does_not_notice_that_its_name_is_free(plan):
    stale = anchor("shop", "globex") | {"status": {"status": "Conflict"}}
    assert effects_of(plan([full("globex"), full("shop"), stale], "delete shop")) == {
        ("shop", "namespace", "", "full", None)}
    assert effects_of(plan([full("globex"), stale], "delete shop --anchor-in globex")) == {
        ("globex", "anchor", "shop", "Conflict", None)}


def test_leaving_ignore_is_refused_where_it_would_overwrite(plan):
    objects = [TWO_ORGS, modes("Ignore"), secret("key", "acme"), secret("key", "web")]
    assert codes_of(plan(objects, "mode secrets Propagate", status=1), "error") == {"Conflict"}


@pytest.mark.parametrize("flags", ["", "--reanchor"])
def test_a_label_given_with_a_move_that_stays_goes_on_the_anchor(plan, flags):
    result = plan([TWO_ORGS], f"move web --parent shop --label team=new {flags}")
    assert effects_of(result) == {("web", "label", "team", "web", "new")}


@pytest.mark.parametrize("owner, metadata", [
    ("Argo CD", {"annotations": {"argocd.argoproj.io/tracking-id": "app"}}),
    ("Flux", {"labels": {"kustomize.toolkit.fluxcd.io/name": "app", "app.kubernetes.io/managed-by": "Helm"}}),
    ("Helm", {"labels": {"app.kubernetes.io/managed-by": "Helm"}}),
    (None, {"labels": {"app.kubernetes.io/managed-by": "people"}}),
])
def test_a_gitops_owner_is_named(plan, owner, metadata):
    result = plan([TWO_ORGS, manifest("SubnamespaceAnchor", "web", "shop", **metadata)], "label web team=a")
    assert message(result, "GitOps").partition(", and may")[0] == (f"{owner} owns anchor web in shop" if owner else "")


def test_without_a_policy_valid_keys_pass_and_the_plan_says_so(plan):
    result = plan([TWO_ORGS], "label web owner=me", policy=False)
    assert codes_of(result, "warning") == {"PolicyUnknown"}
    assert effects_of(result) == {("web", "label", "owner", None, "me")}
    plan([TWO_ORGS], "create kube-node-lease --parent acme", status=1, policy=False)
    plan([TWO_ORGS], "label web owner=me --managed-namespace-label env", status=1, policy=False)


def test_an_external_namespace_hands_down_its_own_labels_and_ancestors(plan):
    far = external("far", {"env": "far", "plain": "x", f"above.tree.{HNC}/depth": "1"})
    result = plan([far, full("shop"), secret("key", "far", select=f"above.tree.{HNC}/depth=2")],
                  "move shop --parent far")
    assert effects_of(result) == {("shop", "parent", "", None, "far"), ("shop", "label", "env", None, "far"),
                                  ("shop", "object", "secrets/key", None, "far")}


@pytest.mark.parametrize("command", [
    "move shop --parent globex", "move shop --root", "move shop --parent globex --reanchor", "convert shop sub",
    "create api --parent shop --label team=007", "create api --full --parent shop --annotation acme.io/a=true",
    "label shop web globex team=yes", "label web team-", "annotate acme linkerd.io/inject=enabled", "cascade shop on",
    "mode secrets Remove", "mode limits Propagate", "mode configmaps --unset", "quota acme compute cpu- pods=9",
    "propagate secrets/key -n acme --tree-select !web", "propagate rolebindings/acme-admins -n acme --none"])
def test_the_manifests_give_the_predicted_result(forester, command):
    path = save(forester.home / "forest.json", TWO_ORGS, secret("key", "acme"), quota("acme", {"cpu": "8"}))
    predicted = effects_of(forester.json("-f", path, *command.split()))
    committed = forester.write("new.yaml", forester.run("-f", path, *command.split(), "-o", "yaml").stdout)
    before = facts_in(forester.json("-f", path, "snapshot")["items"])
    after = facts_in(forester.json("-f", path, "-f", committed, "snapshot")["items"])
    assert predicted and difference(before, after) == predicted
    assert "status" not in committed.read_text()


def test_the_manifest_of_a_deletion_is_a_comment(forester):
    path = save(forester.home / "forest.json", TWO_ORGS)
    assert forester.run("-f", path, "delete", "web", "-o", "yaml").stdout == "# Delete anchor web in shop.\n"


def test_fields_that_forks_add_are_kept(forester):
    scope = {"matchExpressions": [{"operator": "In", "scopeName": "PriorityClass", "values": ["high"]}]}
    path = save(forester.home / "forest.json", TWO_ORGS, quota("acme", {"cpu": "8"}, scopeSelector=scope))
    command = ["-f", path, "quota", "acme", "compute", "cpu=9"]
    assert forester.json(*command)["writes"][0]["body"] == {"spec": {"hard": {"cpu": "9"}}}
    committed = forester.run(*command, "-o", "yaml").stdout
    items = forester.json("-f", "-", "snapshot", stdin=committed)["items"]
    assert json.dumps({"hard": {"cpu": "9"}, "scopeSelector": scope}) in json.dumps(items)


def test_files_are_never_modified(forester):
    path = save(forester.home / "forest.json", TWO_ORGS)
    before = path.read_bytes()
    assert "never modified" in forester.run("-f", path, "delete", "web", "--yes", "--force").stderr
    assert path.read_bytes() == before


def test_a_change_that_changes_nothing_exits_0(plan):
    result = plan([TWO_ORGS], "move shop --parent acme")
    assert (result["allowed"], result["effects"], result["writes"]) == (True, [], [])


@pytest.mark.parametrize("command", [
    "move shop", "move shop --root --parent acme", "move shop --root --reanchor", "create x", "create x y --parent a",
    "create x --root", "create x --parent acme --label team", "label shop", "label team=a env=b", "cascade shop maybe",
    "convert shop", "mode secrets", "mode secrets Copy", "mode secrets Ignore --unset", "propagate key -n acme --all",
    "propagate secrets/key --all", "propagate secrets/key -n acme --all --none", "quota shop q", "describe",
    "quota shop q cpu=1 --delete", "tree --force", "tree -o xml", "delete web --dry-run=maybe", "check --nonsense",
    "check -f missing.yaml"])
def test_wrong_usage_exits_2(forester, command):
    result = forester.run("-f", save(forester.home / "forest.json", TWO_ORGS), *command.split(), status=2)
    assert result.stdout == "" and result.stderr.startswith("forester: ")


def hnc_object(kind, name, namespace, metadata=None, **fields):
    return {"apiVersion": "hnc.x-k8s.io/v1alpha2", "kind": kind,
            "metadata": {"name": name, "namespace": namespace, **(metadata or {})}, **fields}


def plan_for(forester, items, *command, status=0):
    path = forester.write("case.json", {"apiVersion": "v1", "kind": "List", "items": items})
    return forester.json("-f", path, *command, status=status)


def test_an_anchor_that_is_being_deleted_is_never_adopted(forester):
    going = {"deletionTimestamp": "2025-01-01T00:00:00Z", "finalizers": ["hnc.x-k8s.io"]}
    items = [{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "web"}},
             hnc_object("HierarchyConfiguration", "hierarchy", "web", spec={"parent": "shop"}),
             hnc_object("SubnamespaceAnchor", "web", "shop", going)]
    assert plan_for(forester, items, "convert", "web", "sub", status=1)["findings"][0]["code"] == "Terminating"


def test_a_deletion_names_a_subnamespace_that_is_out_of_sight(forester):
    items = [{"apiVersion": "forester/v1", "kind": "Snapshot", "metadata": {"name": "snapshot"}, "partial": True},
             hnc_object("SubnamespaceAnchor", "hidden", "shop", status={"status": "Ok"})]
    findings = plan_for(forester, items, "delete", "shop")["findings"]
    assert any("hidden, which you cannot read, will be deleted too" in finding["message"] for finding in findings)


def test_an_amount_in_another_spelling_is_no_change(forester):
    items = [hnc_object("HierarchyConfiguration", "hierarchy", "shop"),
             hnc_object("HierarchicalResourceQuota", "q", "shop", spec={"hard": {"memory": "1536Mi"}})]
    assert plan_for(forester, items, "quota", "shop", "q", "memory=1.5Gi")["writes"] == []


@pytest.mark.parametrize("exception, is_held_back", [
    ({"treeSelect": "!web"}, True), ({"treeSelect": "!shop"}, True), ({"select": "team notin (web)"}, True),
    ({"select": "env notin (dev)"}, True), ({"select": "env notin (prod)"}, False),
    ({"treeSelect": "!acme"}, False), ({}, False)])
def test_a_conflict_says_when_the_exception_already_holds_the_source_back(plan, exception, is_held_back):
    objects = [TWO_ORGS, secret("key", "globex", **exception), secret("key", "web")]
    text = message(plan(objects, "move shop --parent globex", status=1), "Conflict")
    assert ("it has an exception" in text, "would overwrite" in text) == (is_held_back, not is_held_back)


@pytest.mark.parametrize("command, status, said", [
    ("create x --parent shop --root", 2, "--parent and --root conflict"),
    ("move shop --parent globex --root", 2, "--parent and --root conflict"),
    ("create x --root", 2, "or add --full"),
    ("quota shop cpu=8", 2, "the quota's name"), ("quota shop cpu=8 pods=2", 2, "the quota's name"),
    ("quota shop compte cpu=4", 0, "shop already has the quota compute"),
    ("move shop --parent globx", 1, "Did you mean globex?"), ("create x --parent globx", 1, "Did you mean globex?"),
    ("cascade shpo on", 1, "Did you mean shop?"), ("describe globx", 1, "did you mean globex?")])
def test_a_slip_is_named(forester, command, status, said):
    path = save(forester.home / "forest.json", TWO_ORGS, quota("shop", {"cpu": "8"}))
    result = forester.run("-f", path, *command.split(), status=status)
    assert said in " ".join((result.stdout + result.stderr).split())
