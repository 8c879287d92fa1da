"""Faults and tenants as the terminal UI shows them."""

import re
from contextlib import closing

import pytest

from harness.stand_in import StandIn
from harness.system import wait_until


@pytest.fixture(autouse=True)
def forest(cluster):
    cluster.namespace("globex")
    cluster.namespace("shop", cluster.namespace("acme"))


def review_move(terminal, name, parent):
    terminal.type(f"/{name}\r")
    terminal.press("m")
    terminal.wait_for(f"Move {name}")
    terminal.type(f"{parent}\r")
    terminal.wait_for("the server accepts it")


def test_the_header_says_stale_with_its_age_and_keys_go_on_working(cluster, forester, tcp_relay):
    forester.use(cluster, "viewer", server=tcp_relay.url)
    terminal = forester.terminal()
    terminal.wait_for("● live", "globex")
    tcp_relay.refuse()
    terminal.wait_for(lambda screen: re.search(r"stale [1-9]\d*s", screen), "globex")
    terminal.type("/glob\r")
    terminal.wait_gone("acme")
    cluster.namespace("globe")
    tcp_relay.restore()
    terminal.wait_for("● live", "2 matches")


def test_a_confirmed_change_waits_until_the_forest_is_current(cluster, forester, tcp_relay):
    forester.use(cluster, server=tcp_relay.url)
    terminal = forester.terminal()
    terminal.wait_for("● live", "globex")
    review_move(terminal, "shop", "globex")
    tcp_relay.refuse()
    terminal.wait_for("stale")
    terminal.press("y")
    cluster.configure("shop", parent=None)
    tcp_relay.restore()
    terminal.wait_for("The cluster changed, so nothing was written")
    assert cluster.audit.writes() == []
    terminal.press("y")
    wait_until(lambda: cluster.parent_of("shop") == "globex", "the move")


def test_a_tenant_gets_a_partial_view_with_working_forms(cluster, forester):
    for name in "data", "vault":
        cluster.namespace(name, "acme")
    cluster.admit("admin", "acme", "shop", "data")
    forester.use(cluster, "tenant", namespace="acme")
    terminal = forester.terminal()
    assert "globex" not in terminal.wait_for("● live", "partial", "shop")
    terminal.wait_for(lambda screen: re.search("── vault .*forbidden", screen, re.I))
    review_move(terminal, "data", "shop")
    terminal.wait_for("! PartialView")
    terminal.press("y")
    terminal.wait_for("waiting for the tree labels of data")
    assert cluster.parent_of("data") == "shop"
    with closing(StandIn(cluster)):
        terminal.wait_for("done")


def test_a_form_that_rbac_forbids_says_so_at_once(cluster, forester):
    cluster.admit("view", "acme", "shop")
    forester.use(cluster, "tenant")
    terminal = forester.terminal("acme")
    terminal.wait_for("● live", "shop")
    terminal.press("a")
    terminal.wait_for("may not create")


def test_a_tenants_watches_follow_the_screen(cluster, forester, http_relay):
    teams = [cluster.namespace(f"team-{number:02}", "shop") for number in range(45)]
    cluster.admit("admin", "shop", *teams)
    forester.use(cluster, "tenant", server=http_relay.url)
    terminal = forester.terminal("shop", size=(80, 24))
    terminal.wait_for("● live", "46 n")
    terminal.press("l")
    for key, row in ("g", teams[0]), ("G", teams[-1]):
        terminal.press(key)
        shown = re.findall(r"team-\d+", terminal.wait_for(row))
        wait_until(lambda: len(http_relay.open_watches()) <= 64
                   and all(http_relay.open_watches(f"/{name}/subnamespaceanchors") for name in shown),
                   "the rows on screen to be watched")
