"""access, grant and revoke: on files, against the API server's own verdicts, and on HNC."""

import csv
import io
import subprocess

import pytest

from harness.api import HNC, RBAC, manifest
from harness.facts import codes_of, effects_of
from harness.installation import binding
from harness.manifests import admins, anchor, full, save
from harness.system import find_program, wait_until


def bound(name, role, namespace, *subjects, **more):
    """Each subject is (kind, name), or for a service account also its namespace."""
    item = binding(name, role, "", namespace)
    item["metadata"] |= more
    return item | {"subjects": [dict(zip(("kind", "name", "namespace"), subject)) for subject in subjects]}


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


def can_i(cluster, word, namespace, verb):
    kind, _, name = word.partition(":")
    who = {"user": [f"--as={name}"], "group": ["--as=nobody", f"--as-group={name}"],
           "serviceaccount": [f"--as=system:serviceaccount:{name.replace('/', ':')}"]}[kind]
    return subprocess.run([find_program("kubectl"), "--kubeconfig", cluster.kubeconfig("harness"), "--cache-dir",
                           cluster.folder / "cache", "auth", "can-i", verb, "configmaps", "-n", namespace, *who],
                          capture_output=True, text=True).stdout.strip() == "yes"


def test_it_agrees_with_kubectl_auth_can_i(hnc, forester):
    acme, shop, web, sre, auditor, ann = hnc.names("acme", "shop", "web", "sre", "auditor", "ann")
    hnc.subnamespace(web, hnc.namespace(shop, hnc.namespace(acme)))
    stays = {f"propagate.{HNC}/none": "true"}
    for item in [
            bound("sre", "edit", shop, ("Group", sre)), bound(auditor, "view", "", ("Group", auditor)),
            bound("bots", "view", acme, ("Group", f"system:serviceaccounts:{web}"), annotations=stays),
            manifest("Role", "reader", shop, annotations=stays,
                     rules=[{"apiGroups": [""], "resources": ["configmaps"], "verbs": ["list"]}]),
            bound("ann", "", shop, ("User", ann)) | {"roleRef": {"apiGroup": RBAC, "kind": "Role", "name": "reader"}},
            bound("local", "edit", shop, ("ServiceAccount", "bot"))]:
        hnc.apply(item)
    wait_until(lambda: len(hnc.items("RoleBinding", web)) == 3, "the copies")
    wait_until(lambda: can_i(hnc, f"serviceaccount:{web}/bot", web, "create"), "the roles to hold")
    forester.use(hnc)
    verdicts = []
    for word in f"group:{sre}", f"group:{auditor}", f"user:{ann}", f"serviceaccount:{web}/bot":
        rows = forester.json("access", "--subject", word)["access"]
        for namespace in acme, shop, web:
            roles = {row["role"] for row in rows if row["namespace"] == namespace}
            verdicts.append((can_i(hnc, word, namespace, "list"), can_i(hnc, word, namespace, "create")))
            assert (bool(roles), "edit" in roles) == verdicts[-1], (word, namespace)
    assert len(set(verdicts)) == 3


def test_grant_and_revoke_are_confirmed_on_hnc(hnc, forester):
    acme, web, qa = hnc.names("acme", "web", "qa")
    hnc.subnamespace(web, hnc.namespace(acme))
    hnc.apply(bound("both", "view", acme, ("User", "ann"), ("User", "bo")))
    wait_until(lambda: hnc.get("RoleBinding", "both", web), "the copy")
    forester.use(hnc)
    assert "did you mean admin?" in forester.run("grant", acme, "admni", f"group:{qa}", "--dry-run").stdout
    assert forester.json("grant", acme, "edit", f"group:{qa}", "--yes")["outcome"] == "done"
    assert hnc.get("RoleBinding", f"{acme}-edit-{qa}", web)
    wait_until(lambda: can_i(hnc, f"group:{qa}", web, "create"), "the role to hold")
    assert codes_of(forester.json("revoke", web, "edit", f"group:{qa}", "--yes", status=1), "error") == {"Inherited"}
    forester.run("revoke", acme, "edit", f"group:{qa}", "--yes")
    assert [item["metadata"]["name"] for item in hnc.items("RoleBinding", web)] == ["both"]
    forester.run("revoke", acme, "view", "user:ann", "--yes")
    assert [each["name"] for each in hnc.get("RoleBinding", "both", web)["subjects"]] == ["bo"]
    forester.run("undo", "--yes")
    assert ("user ann", acme) in {(row["subject"], row["from"]) for row in forester.json("access", web)["access"]}


@pytest.fixture
def staged(cluster, forester):
    cluster.namespace("shop", cluster.namespace("acme"))
    cluster.namespace("other")
    source = bound("both", "admin", "acme", ("Group", "sre"), ("Group", "dev"))
    cluster.apply(source)
    cluster.apply(bound("both", "admin", "shop", ("Group", "sre"), ("Group", "dev"),
                        labels={f"{HNC}/inherited-from": "acme"}))
    cluster.apply(binding(cluster.name("sre"), "admin", "sre", "", "Group"))
    forester.use(cluster)
    return cluster


def test_a_revocation_is_unconfirmed_until_the_copies_follow(staged, forester):
    result = forester.run("revoke", "acme", "admin", "group:dev", "--yes", "--timeout", "1s", status=3)
    assert "the subjects of RoleBinding both in shop" in result.stdout + result.stderr


def test_cluster_bindings_are_read_only_when_they_matter(staged, forester):
    def reads():
        return [request for request in staged.audit.requests("admin") if request.resource.startswith("clusterrole")]

    for words in ["tree"], ["check"], ["describe", "shop"], ["cascade", "shop", "on", "--dry-run"]:
        forester.run(*words)
    terminal = forester.terminal()
    terminal.wait_for("live", "shop")
    assert reads() == []
    lost = forester.json("move", "shop", "--parent", "other", "--dry-run")["access"]
    assert [each["subject"] for each in lost] == ["group dev"] and reads()
    forester.write("snapshot.yaml", forester.run("snapshot").stdout)
    assert forester.json("access", "-f", "snapshot.yaml") == forester.json("access")


def test_what_cannot_be_read_is_said(staged, forester):
    forester.use(staged, "viewer")
    assert set(forester.json("access")["unread"]) == {f"{name}.{RBAC}" for name in (
        "roles", "rolebindings", "clusterrolebindings")}
    staged.admit("admin", "acme", "shop")
    forester.use(staged, "tenant")
    result = forester.run("access", "shop")
    assert "group sre" in result.stdout and "ClusterRoleBindings could not be read" in result.stderr


def test_the_screen_lists_grants_and_revokes(hnc, forester):
    acme, web, qa = hnc.names("acme", "web", "qa")
    hnc.subnamespace(web, hnc.namespace(acme))
    forester.use(hnc)
    terminal = forester.terminal(acme, size=(140, 40))
    terminal.wait_for("live", web)
    terminal.press("Enter", "4")
    terminal.wait_for("group system:masters", "+ grant")
    terminal.press("+")
    terminal.type(f"group:{qa}")
    terminal.press("Enter")
    terminal.wait_for(f"view reaches 2 namespaces: {acme}, {web}", "the server accepts")
    terminal.press("y")
    wait_until(lambda: hnc.items("RoleBinding", web), "the copy")
    terminal.wait_gone("the server accepts")
    terminal.press("Escape")
    terminal.wait_still()
    terminal.type(f":access {qa}\n")
    terminal.wait_for("who gets in where", f"{acme} ({acme}-view-{qa})")
    assert "system:masters" not in terminal.screen()
    terminal.press("Down", "-")
    terminal.wait_for(f"Revoke a role in {acme}", f"{web} inherits this")
    terminal.press("Enter")
    terminal.wait_for(f"group {qa} loses view", "the server accepts")
    terminal.press("y")
    wait_until(lambda: not hnc.items("RoleBinding", web), "the copy to go")
