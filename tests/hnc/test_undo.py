"""Undo, each time by a new process."""

import shlex
from contextlib import closing

import pytest

from harness import faults
from harness.drafts import draft
from harness.facts import read_facts
from harness.forester import change
from harness.http_relay import Exchange, HttpRelay
from harness.manifests import admins, quota, secret
from harness.screens import confirm, tree_row
from harness.system import wait_until

# The feature of HNC that each needs. @ stands for the test's prefix.
CHANGES = [
    ("", "move @shop --parent @globex"), ("", "move @shop @api --root"), ("", "move @web --parent @globex --reanchor"),
    ("", "move @api --parent @globex --reanchor"), ("keys", "label @shop @web env=dev team-"),
    ("keys", "annotate @acme acme.io/contact=Zoë"), ("", "cascade @acme on"), ("", "convert @web full"),
    ("", "convert @api sub"), ("", "mode secrets Remove"), ("", "mode configmaps Propagate"),
    ("", "propagate secrets/tls -n @acme --tree-select '!@web'"), ("quotas", "quota @acme fresh pods=9"),
    ("quotas", "quota @shop compute cpu=8 memory=1Gi"), ("quotas", "quota @shop compute --delete"),
    ("", "grant @shop view group:auditors"), ("", "revoke @acme admin group:@acme-sre"),
    ("", "create @new --parent @shop")]


def words(cluster, command):
    return shlex.split(command.replace("@", cluster.prefix))


@pytest.fixture
def forest(hnc, forester):
    acme, globex, shop, web, api = hnc.names("acme", "globex", "shop", "web", "api")
    hnc.patch("HNCConfiguration", "config", spec={"resources": [{"resource": "secrets", "mode": "Propagate"}]})
    for name in acme, globex:
        hnc.namespace(name)
        hnc.create(admins(name))
    hnc.namespace(shop, acme)
    hnc.subnamespace(web, shop, {"team": "web"} if hnc.variant.has("keys") else None)
    hnc.namespace(api, shop)
    hnc.create(secret("tls", acme))
    if hnc.variant.has("quotas"):
        for name in acme, globex:  # pfnet's fork does not carry out a move under a quota unless the root has one too
            hnc.create(quota(name, {"cpu": "99"}))
            wait_until(lambda: hnc.items("ResourceQuota", name), "HNC to enforce it")
        hnc.create(quota(shop, {"cpu": "4"}))
    wait_until(lambda: all(hnc.get("Secret", "tls", name) and hnc.get("RoleBinding", f"{acme}-admins", name)
                           for name in (shop, web, api)), "the copies")
    forester.use(hnc)
    return lambda: read_facts(hnc, hnc.prefix)


def test_each_kind_of_change_is_undone_leaving_the_forest_as_it_was(forest, hnc, forester):
    before = forest()
    for feature, command in CHANGES:
        if not feature or hnc.variant.has(feature):
            number = forester.json(*words(hnc, command), "--yes", "--force")["change"]
            assert forest() != before, command
            undone = forester.json("undo", "--yes", "--force")
            assert (undone["undoes"], undone["outcome"]) == (number, "done"), command
            wait_until(lambda: forest() == before,
                       lambda: f"{command} to be undone: {forest().items() ^ before.items()}")
    assert "every change made here has been undone" in forester.run("undo", "--yes", status=1).stderr


def test_undo_goes_further_back_each_time_even_past_a_deletion(forest, hnc, forester):
    states = [forest()]
    steps = words(hnc, "'create @top --full --root' 'move @shop --parent @top' 'cascade @shop on' "
                       "'move @api --parent @globex'")
    if hnc.has("quotas"):
        steps.insert(1, f"quota {hnc.name('top')} compute cpu=99")
    for command in [["apply", draft(forester, *steps)], words(hnc, "delete @shop")]:
        forester.run(*command, "--yes", "--force")
        states.append(forest())
    plan = forester.json("undo", "--yes")
    assert "the contents of" in str(plan["findings"]) and forest() == states[1]
    forester.run("undo", "--yes")
    assert forest() == states[0]
    assert "earlier run" not in forester.run("apply", "draft.yaml", "--dry-run").stdout
    assert [(each["undone"], each.get("undoes")) for each in forester.json("history")["changes"]] == [
        (True, None), (True, None), (False, 2), (False, 1)]


def test_a_cluster_is_known_by_itself_and_not_by_its_address(still, hnc, forester, http_relay):
    change(forester, "cascade", "shop", "on")
    forester.use(hnc)
    assert "another cluster" in forester.run("undo", "1", "--yes", status=1).stderr
    assert "another cluster" in forester.run("undo", "--yes", status=1).stderr
    assert not hnc.audit.writes()
    forester.use(still, server=http_relay.url)
    change(forester, "undo")
    assert not still.hierarchy("shop")["spec"].get("allowCascadingDeletion")


def test_an_undo_that_stopped_halfway_goes_on_from_there(forest, hnc, forester):
    before = forest()
    steps = words(hnc, "'move @globex --parent @acme' 'cascade @globex on' 'cascade @globex off' 'move @globex --root' "
                       "'cascade @globex on'")
    forester.run("apply", draft(forester, *steps), "--yes")
    with closing(HttpRelay(hnc)) as relay:
        relay.inject(Exchange.forward, "PATCH", dry_run=False, times=3)
        relay.inject(faults.status(500), "PATCH", dry_run=False, times=None)
        forester.use(hnc, server=relay.url)
        assert "forester undo" in forester.run("undo", "--yes", "--timeout", "2", status=3).stderr
        relay.restore()
        assert len(forester.json("undo", "--yes")["steps"]) == 2
    assert forest() == before


def test_a_tenant_undoes_its_own_change(hnc, forester):
    acme, shop = hnc.names("acme", "shop")
    hnc.namespace(acme)
    hnc.namespace(shop, acme)
    hnc.admit("admin", acme)
    wait_until(lambda: hnc.api("tenant").allowed("list", "secrets", "", shop), "the rights below")
    forester.use(hnc, "tenant")
    forester.run("cascade", shop, "on", "--yes")
    forester.run("undo", "--yes")
    assert not hnc.hierarchy(shop)["spec"].get("allowCascadingDeletion")


def test_the_screen_undoes_what_commands_did_and_the_other_way_round(forest, hnc, forester):
    before = forest()
    shop, api, globex = hnc.names("shop", "api", "globex")
    forester.run("move", api, "--parent", globex, "--yes")
    forester.run("cascade", shop, "on", "--yes")
    terminal = forester.terminal(hnc.name("acme"), globex, size=(160, 50))
    terminal.wait_for("● live", lambda screen: tree_row(screen, api))
    for number in 2, 1:
        terminal.press("u")
        terminal.wait_for(f"Undo change {number}", "the server accepts")
        assert "u undoes the change before it" in confirm(terminal)
    assert forest() == before
    terminal.press("H")
    terminal.wait_for("done, undone", f"move {api} --parent {shop}  (undoes 1)")
    terminal.press("Enter")
    terminal.wait_for("Undo change 4", "the server accepts")
    confirm(terminal)
    assert hnc.parent_of(api) == globex
    forester.run("undo", "--yes")
    assert forest() == before


def test_a_revoked_subject_returns_to_the_bindings_that_it_was_in(hnc, forester):
    acme = hnc.namespace(hnc.name("acme"))
    shared = admins(acme, "shared")
    shared["subjects"].insert(0, shared["subjects"][0] | {"name": "others"})
    for item in shared, admins(acme, "alone"):
        hnc.create(item)

    def bindings():
        return {each["metadata"]["name"]: each["subjects"] for each in hnc.items("RoleBinding", acme)}

    before = bindings()
    forester.use(hnc)
    forester.run("revoke", acme, "admin", f"group:{acme}-sre", "--yes")
    assert list(bindings()) == ["shared"]
    forester.run("undo", "--yes")
    assert bindings() == before
    assert "cannot be changed" in forester.run("grant", acme, "view", "user:x", "--binding", "alone", status=1).stdout


def test_an_unattended_undo_deletes_what_a_namespace_holds_only_by_force(forest, hnc, forester):
    shop, idle, used = hnc.names("shop", "idle", "used")
    for name in idle, used:
        forester.run("create", name, "--parent", shop, "--yes")
    hnc.create(secret("late", used))
    said = forester.run("undo", "--yes", status=1).stderr
    assert f"Secret {used}/late" in said and "--force" in said and hnc.get("Secret", "late", used)
    assert "--yes --force" in forester.run("undo", status=2).stderr
    assert forester.json("undo", "--yes", "--force")["undoes"] == 2
    assert forester.json("undo", "--yes")["undoes"] == 1
