"""access, grant and revoke: on files, against the API server's own verdicts, and on HNC."""

import csv
import io

import pytest

from harness.api import RBAC
from harness.facts import effects_of
from harness.installation import binding
from harness.manifests import admins, anchor, bound, full, save


def rows_of(report):
    return {(row["namespace"], row["subject"], row["role"], row["from"]) for row in report["access"]}


@pytest.fixture
def offline(forester):
    def run(*words, more=(), status=0):
        path = save(forester.home / "forest.json", full("acme"), full("shop", "acme"), anchor("web", "shop"),
                    full("other"), admins("acme"), bound("devs", "edit", "shop", ("Group", "dev"), ("User", "ann")),
                    list(more))
        return forester.json(*words, "-f", path, status=status)
    return run


def test_it_names_the_ancestor_and_counts_cluster_bindings(offline):
    audit = binding("audit", "view", "dev", "", "Group")
    assert rows_of(offline("access", "web", more=[audit])) == {
        ("web", "group acme-sre", "admin", "acme"), ("web", "group dev", "edit", "shop"),
        ("web", "user ann", "edit", "shop"), ("web", "group dev", "view", None)}
    for name in "dev", "group:dev", "group dev":
        assert rows_of(offline("access", "--subject", name)) == {
            ("shop", "group dev", "edit", "shop"), ("web", "group dev", "edit", "shop")}
    assert offline("access", "--subject", "user:dev")["access"] == offline("access", "--subject", "de")["access"] == []


def test_csv_keeps_a_name_as_text(forester):
    path = save(forester.home / "f.json", full("acme"), binding("b", "view", 'a,"b"\nc', "acme"),
                binding("=cmd", "view", "x"))
    assert list(csv.reader(io.StringIO(forester.run("access", "-f", path, "-o", "csv").stdout)))[::2] == [
        ["namespace", "subject", "role", "binding", "from"], ["acme", "user x", "view", "'=cmd", ""]]


@pytest.mark.parametrize("role, subject, is_lost", [
    ("admin", "acme-sre", False), ("cluster-admin", "acme-sre", False), ("admin", "system:authenticated", False),
    ("edit", "acme-sre", True), ("admin", "others", True)])
def test_a_move_loses_only_what_no_cluster_binding_gives(offline, role, subject, is_lost):
    plan = offline("move", "shop", "--parent", "other", "--dry-run", more=[binding("all", role, subject, "", "Group")])
    assert [each["subject"] for each in plan["access"]] == ["group acme-sre"] * is_lost


def test_a_grant_shows_every_namespace_and_overwrites_nothing(offline):
    plan = offline("grant", "acme", "view", "group:QA Team", "--dry-run",
                   more=[admins("web", "acme-view-qa-team"), *(anchor(f"team-{n}", "web") for n in range(20))])
    [change] = plan["access"]
    assert (change["subject"], change["gained"], len(change["namespaces"])) == ("group QA Team", True, 23)
    assert all(name in plan["notes"][0] for name in change["namespaces"])
    assert [write["name"] for write in plan["writes"]] == ["acme-view-qa-team-2"]
    assert offline("grant", "shop", "edit", "user:ann", "--dry-run")["writes"] == []


def test_a_revocation_spares_the_other_subjects_and_says_what_remains(offline):
    [write] = offline("revoke", "shop", "edit", "user:ann", "--dry-run")["writes"]
    assert (write["method"], [each["name"] for each in write["body"]["subjects"]]) == ("PATCH", ["dev"])
    plan = offline("revoke", "shop", "edit", "user:ann", "group:dev", "--dry-run",
                   more=[binding("own", "admin", "ann", "web")])
    assert ("web", "object", f"rolebindings.{RBAC}/devs", "shop", None) in effects_of(plan)
    assert [(each["code"], "user ann keeps this access in web" in each["message"]) for each in plan["findings"]] == [
        ("StillGranted", True)]


def test_revoking_in_the_wrong_place_names_the_right_one(offline):
    [error] = offline("revoke", "web", "admin", "group:acme-sre", "--dry-run", status=1)["findings"]
    assert error["code"] == "Inherited" and "revoke acme admin group:acme-sre" in error["message"]
    [error] = offline("revoke", "web", "view", "user:bo", "--dry-run", more=[binding("all", "view", "bo")],
                      status=1)["findings"]
    assert "ClusterRoleBinding all" in error["message"]


@pytest.mark.parametrize("word", ["sre", "team:sre", "group:", "serviceaccount:bot", "serviceaccount:a/b/c"])
def test_a_subject_needs_its_kind(forester, word):
    assert "group:NAME" in forester.run("grant", "shop", "view", word, "--demo", status=2).stderr


def test_a_draft_that_has_been_run_is_done(offline, forester):
    forester.write("draft.yaml", {"apiVersion": "forester/v1", "kind": "Draft",
                                  "steps": ["grant shop edit user:ann", "revoke shop edit 'group:old team'"]})
    assert [(step["command"], step["done"]) for step in offline("apply", "draft.yaml", "--dry-run")["steps"]] == [
        ("grant shop edit user:ann", True), ("revoke shop edit 'group:old team'", True)]


def test_built_in_groups_count_except_for_kubernetes_own_bindings(offline):
    more = [binding("system:discovery", "system:discovery", "system:authenticated", "", "Group"),
            binding("pull", "system:image-puller", "system:serviceaccounts", "other", "Group"),
            binding("public", "view", "system:unauthenticated", "other", "Group")]
    for subject, roles in {"serviceaccount:ci/bot": {"system:image-puller"}, "user:system:anonymous": {"view"},
                           "system:anonymous": {"view"}, "user:bo": set()}.items():
        assert {row["role"] for row in offline("access", "--subject", subject, more=more)["access"]} == roles


def test_it_finds_who_has_a_role(offline, forester):
    assert rows_of(offline("access", "web", "--role", "admin")) == {("web", "group acme-sre", "admin", "acme")}
    assert not offline("access", "--role", "admin", "--subject", "user:ann")["access"]
    assert "write Role/reader" in forester.run("access", "--demo", "--role", "reader").stdout
    assert "--role takes" in forester.run("access", "--demo", "--role=", status=2).stderr


def test_the_view_searches_subjects_and_roles(forester):
    path = save(forester.home / "f.json", full("acme"), admins("acme"), binding("root", "cluster-admin", "ann"),
                binding("everyone", "view", "system:authenticated", "acme", "Group"))
    terminal = forester.terminal("-f", path)
    terminal.wait_for("acme")
    terminal.press("R")
    terminal.wait_for("/ searches subjects and roles", "system:authenticated")
    terminal.type("/cluster-admin")
    assert "acme-sre" not in terminal.wait_gone("system:authenticated")
    terminal.wait_for("user ann")
