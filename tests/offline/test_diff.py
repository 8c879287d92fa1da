"""diff of files against files: what a sync does, refuses and prunes, and how that is shown."""

import re

import pytest

from harness.api import HNC, manifest
from harness.facts import codes_of, effects_of
from harness.installation import binding
from harness.manifests import admins, anchor, full, marked, modes, quota, save, secret
from harness.syncing import diff_of_files

FOREST = [*full("acme"), *full("shop", "acme", {"env": "prod"}), *full("data", "acme"), anchor("web", "shop"),
          admins("shop"), secret("registry", "data")]


def without(*titles):
    kept = [item for item in FOREST if title_of(item) not in titles]
    assert len(kept) == len(FOREST) - len(titles)
    return kept


def title_of(item):
    return "/".join(filter(None, [item["kind"], item["metadata"].get("namespace"), item["metadata"]["name"]]))


def hierarchy(name, **spec):
    return manifest("HierarchyConfiguration", "hierarchy", name, spec=spec)


@pytest.fixture
def diff(forester):
    return diff_of_files(forester, FOREST)


def test_the_same_files_change_nothing(diff):
    for base in FOREST, None:
        plan = diff(FOREST, base, flags=["--exit-code"])
        assert [plan[key] for key in ("allowed", "findings", "effects", "writes")] == [True, [], [], []]


def test_a_move_shows_who_loses_what(diff):
    files = [*FOREST, hierarchy("data", parent="shop")]
    plan = diff(files)
    assert {("data", "parent", "", "acme", "shop"), ("data", "label", "env", None, "prod")} < effects_of(plan)
    assert plan["access"] == [{"subject": "group shop-sre", "role": "admin", "gained": True, "namespaces": ["data"]}]
    assert re.search(r"In data\n(.*\n)*.*gains admin", diff(files, flags=["--exit-code"], status=1, output="text"))


@pytest.mark.parametrize("tool", ["kubectl", "argocd"])
def test_what_is_refused_for_its_order_is_retried(diff, tool):
    plan = diff([*without("HierarchyConfiguration/acme/hierarchy", "HierarchyConfiguration/data/hierarchy"),
                 admins("c"), anchor("c", "b"), anchor("b", "web"),
                 hierarchy("acme", parent="data"), hierarchy("data")], sync=tool)
    assert plan["findings"] == []
    assert {("c", "namespace", "", None, "sub"), ("acme", "parent", "", None, "data")} < effects_of(plan)


REFUSED = [
    ("InCycle", hierarchy("acme", parent="web")),
    ("ParentMissing", hierarchy("data", parent="nowhere")),
    ("Subnamespace", hierarchy("web", parent="data")),
    ("AlreadyExists", anchor("data", "shop")),
    ("Conflict", secret("registry", "acme")),
    ("Copy", admins("web", "shop-admins")),
    ("NotFound", admins("nowhere")),
    ("Immutable", binding("shop-admins", "view", "shop-sre", "shop", "Group")),
    ("Immutable", secret("registry", "data") | {"type": "kubernetes.io/tls"}),
    ("IllegalManagedLabel", hierarchy("data", parent="acme", labels=[{"key": "colour", "value": "red"}])),
    ("MisspeltField", hierarchy("data", parnet="shop")),
    ("InvalidLimit", quota("shop", {"cpu": "lots"})),
    ("TreeLabel", manifest("Namespace", "data", labels={f"shop.tree.{HNC}/depth": "1"})),
    ("IncludedLabel", manifest("Namespace", "data", labels={f"{HNC}/included-namespace": "false"})),
    ("External", manifest("Namespace", "data", annotations={f"{HNC}/managed-by": "other"})),
    ("Unmanaged", anchor("x", "kube-system")),
]


@pytest.mark.parametrize("code, item", REFUSED, ids=[row[0] for row in REFUSED])
def test_what_stays_refused_is_an_error_at_its_line_and_the_rest_is_still_shown(diff, code, item):
    files = [item, *(each for each in FOREST if title_of(each) != title_of(item)), manifest("Namespace", "new")]
    plan = diff(files, present=[*FOREST, manifest("Namespace", "kube-system")], status=1)
    [error] = [finding for finding in plan["findings"] if finding["level"] == "error"]
    assert (plan["allowed"], error["code"], error["file"], error["line"]) == (False, code, "new.json", 2)
    assert effects_of(plan) == {("new", "namespace", "", None, "full")}


def test_an_overwrite_that_hnc_allows_is_a_warning(diff):
    present = [*FOREST, secret("registry", "acme", select="team=a")]
    plan = diff([*present, hierarchy("data", parent="acme", labels=[{"key": "team", "value": "a"}])], present, present)
    assert "Overwrite" in codes_of(plan, "warning")


def test_only_a_base_makes_it_prune(diff):
    files = without("SubnamespaceAnchor/shop/web")
    assert diff(files, None)["effects"] == [] and diff(files, None)["notInFiles"] == ["web"]
    plan = diff(files)
    assert ("web", "namespace", "", "sub", None) in effects_of(plan) and plan["notInFiles"] == []
    assert [(each["code"], each["file"]) for each in plan["findings"]] == [("Pruned", "old.json")]


def test_a_whole_subtree_is_pruned_without_false_alarms(diff):
    plan = diff(full("other"))
    assert {name for name, kind, _, _, after in effects_of(plan) if kind == "namespace" and not after} == {
        "acme", "shop", "data", "web"}
    assert {finding["code"] for finding in plan["findings"]} == {"Pruned"}


@pytest.mark.parametrize("below", [[], [anchor("dev", "web")]], ids=["leaf", "with a child"])
def test_moving_an_anchor_is_an_error_whose_fix_works(diff, forester, below):
    files = [*without("SubnamespaceAnchor/shop/web"), anchor("web", "data"), *below]
    plan = diff(files, FOREST + below, FOREST + below, status=1)
    [error] = [finding for finding in plan["findings"] if finding["level"] == "error"]
    assert (error["code"], error["file"]) == ("AnchorMoved", "new.json")
    assert error["fix"] == "forester move web --parent data --reanchor -f present.json"
    assert any(write["method"] == "DELETE" for write in plan["writes"]) == (not below)
    forester.run(*error["fix"].split()[1:], "--dry-run")
    assert diff(files, FOREST + below, files, flags=["--exit-code"])["findings"] == []


def test_moving_the_mark_along_with_the_anchor_is_an_unchecked_move(diff):
    files = [*without("SubnamespaceAnchor/shop/web"), anchor("web", "data"), marked("web", "data")]
    assert codes_of(diff(files, sync="argocd", status=1), "error") == {"AnchorMoved"}
    plan = diff(files, sync="flux")
    assert [finding["code"] for finding in plan["findings"]] == ["UncheckedMove"]
    assert ("web", "parent", "", "shop", "data") in effects_of(plan)


def test_pruning_what_cannot_go_or_is_in_use_is_an_error(diff):
    workload = manifest("Deployment", "app", "web")
    assert codes_of(diff([*without("SubnamespaceAnchor/shop/web"), workload], status=1), "error") == {"PrunedInUse"}
    assert codes_of(diff(FOREST, [*FOREST, marked("web", "shop")], status=1), "error") == {"Subnamespace"}
    assert codes_of(diff(FOREST, [*FOREST, manifest("Namespace", "default")], status=1), "error") == {"Undeletable"}
    assert codes_of(diff(without("SubnamespaceAnchor/shop/web"), present=[*FOREST, anchor("dev", "web")], status=1),
                    "error") == {"CascadeOff"}


def test_a_field_goes_only_if_the_files_own_it(diff):
    drifted = [*FOREST, hierarchy("data", parent="acme", allowCascadingDeletion=True)]
    turned_off = {("data", "cascade", "", "true", None)}
    assert effects_of(diff(FOREST, FOREST, drifted)) == set()
    assert effects_of(diff(FOREST, drifted, drifted)) == effects_of(diff(FOREST, None, drifted)) == turned_off
    explicit = [*FOREST, hierarchy("data", parent="acme", allowCascadingDeletion=False)]
    assert effects_of(diff(explicit, explicit, drifted)) == turned_off
    assert effects_of(diff([*FOREST, hierarchy("web", allowCascadingDeletion=True)], None)) == {
        ("web", "cascade", "", None, "true")}


def test_another_subject_is_drift(diff):
    plan = diff([*FOREST, binding("shop-admins", "admin", "other", "shop", "Group")], flags=["--exit-code"], status=1)
    assert [(each["subject"], each["gained"], each["namespaces"]) for each in plan["access"]] == [
        ("group shop-sre", False, ["shop", "web"]), ("group other", True, ["shop", "web"])]


def test_a_mode_reaches_everything_and_other_kinds_do_not_count(diff):
    present = [*FOREST, secret("token", "acme"), modes("Ignore")]
    plan = diff([*FOREST, manifest("Deployment", "app", "web")], None, present)
    assert {(name, key) for name, _, key, _, _ in effects_of(plan)} == {
        ("", "secrets"), ("shop", "secrets/token"), ("data", "secrets/token"), ("web", "secrets/token")}


def test_a_problem_that_the_sync_brings_is_a_warning(diff):
    [finding] = diff([*FOREST, secret("token", "acme", treeSelect="shpo")])["findings"]
    assert (finding["code"], finding["file"]) == ("UnknownNamespace", "new.json")


def test_what_is_no_effect_but_reaches_far_is_a_warning(diff):
    base = [*FOREST, manifest("Role", "r", "shop", rules=[]), manifest("Role", "r", "data"),
            binding("old", "view", "a")]
    files = [*FOREST, manifest("Role", "r", "shop", rules=[{"verbs": ["*"]}]), manifest("Role", "r", "data", rules=[]),
             binding("new", "admin", "a")]
    assert [(each["code"], each["file"]) for each in diff(files, base, base)["findings"]] == [
        ("ClusterAccess", "new.json"), ("ClusterAccess", "old.json"), ("CopiesChange", "new.json")]
    assert diff(base, base, base)["findings"] == []


def test_an_unresolved_object_is_neither_applied_nor_pruned(diff):
    plan = diff([*without("HierarchyConfiguration/data/hierarchy"), hierarchy("data", parent="${root}")])
    assert ([finding["code"] for finding in plan["findings"]], plan["effects"]) == (["Unresolved"], [])


def test_bad_input_stops_it(forester):
    save(forester.home / "ok.json", FOREST)
    forester.write("bad.yaml", "apiVersion: v1\nkind: Namespace\n")
    assert "bad.yaml:1" in forester.run("diff", "ok.json", "--base", "bad.yaml", "--demo", status=2).stderr
    assert "gone" in forester.run("diff", "gone", "--demo", status=2).stderr
    assert "standard input" in forester.run("diff", "-", "-f", "-", status=2).stderr


def test_a_comment_has_a_verdict_then_hazards_then_folds_and_keeps_text_as_text(diff):
    odd = "</details>\n# @all [x](http://y) | `z`"
    comment = diff([*without("SubnamespaceAnchor/shop/web"), binding("odd", "view", odd, "shop", "Group"),
                    hierarchy("data", parent=odd)], status=1, output="markdown")
    assert comment.startswith("**Do not merge**: 1 error; ") and "1 to delete" in comment.splitlines()[0]
    assert comment.index("Error ParentMissing") < comment.index("Warning Pruned") < comment.index("<details>")
    outside_code = re.sub(r"(?<!\\)`[^`]*`", "", comment)
    assert len(re.findall(r"(?<!\\)</details>", outside_code)) == comment.count("<details>") == 2
    assert not re.search(r"@all|http://|^#|(?<!\\)\[", outside_code, re.M)


def test_a_comment_on_a_huge_change_fits_and_still_has_the_worst(diff):
    many = [item for n in range(1500) for item in (anchor(f"team-{n}-{'x' * 40}", "shop"), admins(f"nowhere-{n}"))]
    comment = diff([*without("SubnamespaceAnchor/shop/web"), *many, anchor("web", "data")], status=1, output="markdown")
    assert 30_000 < len(comment) <= 65_536 and "AnchorMoved" in comment and comment.rstrip().endswith("</details>")


@pytest.mark.parametrize("output", ["text", "markdown"])
def test_no_change_says_when_other_edits_were_not_judged(diff, output):
    verdict = "No change to the forest; other edits were not judged"
    relabelled = [*FOREST, manifest("Namespace", "shop", labels={"cost-centre": "42"})]
    for base in FOREST, None:
        assert verdict in diff(relabelled, base, flags=["--exit-code"], output=output)
        assert "not judged" not in diff(FOREST, base, output=output)
    assert verdict in diff([*FOREST, manifest("LimitRange", "limits", "shop")], output=output)
