"""A user who is admin of one subtree, and can list nothing cluster-wide."""

import re

import pytest

from harness import faults
from harness.api import manifest
from harness.system import wait_until


@pytest.fixture(autouse=True)
def forest(cluster, forester, http_relay):
    """The tenant has shop and web, but neither their ancestor acme nor globex."""
    cluster.namespace("globex")
    cluster.subnamespace("web", cluster.namespace("shop", cluster.namespace("acme")))
    cluster.admit("admin", "shop", "web")
    forester.use(cluster, "tenant", server=http_relay.url)


@pytest.fixture
def teams(cluster):
    """More namespaces than there are watches for."""
    names = [cluster.namespace(f"team-{number:02}", "shop") for number in range(45)]
    cluster.admit("admin", *names)
    return names


def parents(tree):
    return {entry["name"]: entry["parent"] for entry in tree["namespaces"]}


def watched(relay, resource):
    return {re.search("/namespaces/([^/]+)/", request.path)[1] for request in relay.open_watches(resource)}


def test_the_subtree_is_the_one_named_or_the_contexts(cluster, forester):
    tree = forester.json("tree", "shop")
    assert tree["partial"] and parents(tree) == {"shop": "acme", "web": "shop"}
    assert "partial view" in forester.run("tree", "shop").stderr
    forester.use(cluster, "tenant", namespace="shop")
    assert forester.json("tree") == tree
    assert forester.json("check")["problems"] == []


def test_without_a_subtree_the_way_to_name_one_is_said(forester):
    assert "forester NAMESPACE" in forester.run("tree", status=3).stderr
    assert "forbidden" in forester.run("tree", "globex", status=3).stderr


def test_a_forbidden_node_is_marked_and_the_rest_is_drawn(cluster, forester):
    cluster.namespace("vault", "shop")
    lines = forester.run("tree", "shop").stdout.splitlines()
    assert [line for line in lines if "forbidden" in line.lower()] == [line for line in lines if "vault" in line] != []
    assert any("web" in line for line in lines)
    assert "namespace vault" in forester.run("label", "shop", "env=prod", "--dry-run").stdout
    forester.use(cluster, "tenant", namespace="shop")
    assert "You cannot read vault" in forester.run("delete", "vault", "--yes", status=1).stdout
    assert cluster.audit.writes() == []


def test_describe_shows_the_subtrees_objects(cluster, forester):
    description = forester.json("describe", "shop")
    assert description["partial"] and description["children"] == ["web"]
    assert [(grant["subject"], grant["role"]) for grant in description["access"]] == [("user tenant", "admin")]


def test_a_change_says_that_checks_are_left_to_the_dry_run(cluster, forester):
    assert "dry run checks the rest" in forester.run("cascade", "shop", "on", "--yes").stdout
    assert cluster.hierarchy("shop")["spec"]["allowCascadingDeletion"] is True


def test_a_user_who_may_list_only_namespaces_is_a_tenant_too(cluster, forester):
    cluster.create(manifest("ClusterRole", cluster.name("lister"), rules=[
        {"apiGroups": [""], "resources": ["namespaces"], "verbs": ["list", "watch"]}]))
    cluster.grant("tenant", cluster.name("lister"))
    wait_until(lambda: cluster.api("tenant").allowed("list", "namespaces"), "the right")
    assert parents(forester.json("tree", "shop")) == {"shop": "acme", "web": "shop"}


def test_at_most_64_watches_with_the_rows_on_screen_first(cluster, http_relay, follow, teams):
    follower = follow("shop")
    follower.wait_current(*teams)
    for on_screen in teams[:20], teams[-20:]:
        follower.ask("focus", *on_screen)
        wait_until(lambda: {*on_screen} <= watched(http_relay, "/hierarchyconf") & watched(http_relay, "/subnamespace")
                   and len(http_relay.open_watches()) <= 64, "the watches to follow the screen")

    polled = min({*teams} - watched(http_relay, "/subnamespace"))
    cluster.anchor("new", polled)
    wait_until(lambda: ("SubnamespaceAnchor", polled, "new") in follower.versions(), "a poll to find it")


def test_the_subtree_is_read_again_before_a_write(cluster, forester, http_relay, teams):
    forester.use(cluster, "tenant", server=http_relay.url, namespace="shop")
    terminal = forester.terminal("create", "api", "--parent", teams[0])
    terminal.wait_for("Apply to context")
    assert teams[0] not in watched(http_relay, "/roles")
    cluster.create(manifest("Role", "dev", teams[0]))
    terminal.type("y\n")
    terminal.wait_for("The cluster changed", lambda screen: re.search(r"Role +dev", screen))
    assert cluster.audit.writes() == []


def test_namespaces_come_move_and_go(cluster, follow):
    follower = follow("shop")
    follower.wait_current("web")
    cluster.admit("admin", cluster.namespace("data", "shop"))
    cluster.set_parent("data", "web")
    follower.wait_for(lambda state: state["parents"].get("data") == "web", "it to move")
    cluster.set_parent("data", "globex")
    follower.wait_for(lambda state: state["current"] and "data" not in state["parents"], "it to leave")


@pytest.mark.parametrize("fault", [faults.lose_request, faults.too_many_requests, faults.html_page()])
def test_stale_during_a_fault_and_right_after_it(cluster, http_relay, follow, fault):
    follower = follow("shop")
    follower.wait_current("web")
    http_relay.inject(fault, times=None)
    http_relay.cut()
    assert "web" in follower.wait_stale()["parents"]
    cluster.admit("admin", cluster.namespace("data", "web"))
    http_relay.restore()
    assert follower.wait_current("data")["parents"] == {"shop": "acme", "web": "shop", "data": "web"}


def test_cluster_wide_rights_end_the_partial_view(cluster, follow):
    follower = follow("shop")
    assert follower.wait_current("web")["partial"]
    cluster.grant("tenant", "view")
    wait_until(lambda: cluster.api("tenant").allowed("list", "namespaces"), "the right")
    wait_until(lambda: "globex" in (state := follower.ask())["parents"] and not state["partial"], "the whole forest",
               timeout=60)


def test_a_change_to_what_cannot_be_read_gets_no_advice_that_it_cannot_take(forester):
    complaint = forester.run("delete", "globex", "--yes", status=3).stderr
    assert "either do not exist or are forbidden" in complaint and "-n " not in complaint
