"""access, grant and revoke: on files, against the API server's own verdicts, and on HNC."""

import subprocess

from harness.api import HNC, RBAC, manifest
from harness.facts import codes_of
from harness.manifests import bound
from harness.system import find_program, wait_until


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
    assert "Did you mean admin?" in forester.run("grant", acme, "admni", f"group:{qa}", "--dry-run").stdout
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
    terminal.wait_for(f"view will apply in 2 namespaces: {acme}, {web}", "the server accepts")
    terminal.press("y")
    wait_until(lambda: hnc.items("RoleBinding", web), "the copy")
    terminal.wait_gone("the server accepts")
    terminal.press("Escape")
    terminal.wait_still()
    terminal.type(f":access {qa}\n")
    terminal.wait_for("searches subjects", f"{acme} ({acme}-view-{qa})")
    assert "system:masters" not in terminal.screen()
    terminal.press("Down", "-")
    terminal.wait_for(f"Revoke a role in {acme}", f"{web} inherits this")
    terminal.press("Enter")
    terminal.wait_for(f"group {qa}", "loses view", "the server accepts")
    terminal.press("y")
    wait_until(lambda: not hnc.items("RoleBinding", web), "the copy to go")
