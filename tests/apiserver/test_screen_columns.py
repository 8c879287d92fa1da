"""Filters, columns and their order on screen, over a cluster."""

import re

import pytest

from harness.manifests import quota
from harness.screens import shown, tree_row, wait_shown


@pytest.fixture
def live(cluster, forester):
    forester.use(cluster)
    cluster.namespace("acme")
    for name, stage, used in ("data", "dev", "5"), ("pay", "prod", "1"), ("shop", "prod", "9"):
        cluster.namespace(name, "acme", labels={"stage": stage})
        cluster.apply(quota(name, {"pods": "10"}, {"pods": used}))
    cluster.namespace("web", "shop")
    return cluster


def headings(screen):
    return screen.splitlines()[1].split("│")[0].split()


def test_a_filter_follows_the_cluster_and_marks_its_matches(live, forester):
    terminal = forester.terminal("acme")
    terminal.wait_for("! QuotaNearlyFull 90%")
    terminal.type("/under:acme stage notin (dev, test) quota<50\r")
    wait_shown(terminal, "acme pay")
    live.apply(quota("shop", {"pods": "10"}, {"pods": "2"}))
    wait_shown(terminal, "acme pay shop")
    terminal.type("XC\r")
    terminal.wait_for("Press y", lambda screen: "asking the" not in screen)
    terminal.press("y")
    terminal.wait_for("on for 2 namespaces: saved")
    assert [name for name in ("acme", "data", "pay", "shop", "web")
            if live.hierarchy(name).get("spec", {}).get("allowCascadingDeletion")] == ["pay", "shop"]
    terminal.type("/is:cascade is:leaf\r")
    terminal.wait_for("2 matches", "web")
    live.configure("shop", allowCascadingDeletion=False)
    wait_shown(terminal, "acme pay")


def test_columns_and_the_order_are_chosen_in_a_panel(live, forester):
    terminal = forester.terminal("acme", size=(80, 24))
    terminal.wait_for("! QuotaNearlyFull 90%")
    wait_shown(terminal, "acme data pay shop web")
    terminal.type("L j j\rj jj ")
    screen = terminal.wait_for("[x] label:stage", "quota ↓")
    assert headings(screen) == "NAMESPACE KIND AGE DESC QUOTA↓ CASC STAGE STATUS".split()
    assert re.fullmatch(r".* shop +full +<?\dm +1 +90% +prod +! QuotaNearlyFull…", tree_row(screen, "shop"))
    assert shown(screen) == "acme shop web data pay".split()
    terminal.type("kkk\r")
    wait_shown(terminal, "acme pay data shop web")
    terminal.press("Escape")
    live.apply(quota("pay", {"pods": "10"}, {"pods": "7"}))
    wait_shown(terminal, "acme data pay shop web")
    terminal.type(":columns kind\r:sort -label:stage\r")
    assert headings(wait_shown(terminal, "acme pay shop web data")) == "NAMESPACE KIND STAGE↓ STATUS".split()
    live.patch("Namespace", "data", metadata={"labels": {"stage": "testing-in-full"}})
    assert "testing-in-full" in wait_shown(terminal, "acme data pay shop web")
    terminal.type(":sort size\r")
    terminal.wait_for('"size" is not name, kind')


def test_the_config_file_and_the_flags_choose_them_too(live, forester):
    forester.write(".config/forester/config.yaml", "columns: [kind, quota]\nsortBy: -quota\n")
    assert headings(wait_shown(forester.terminal("acme"), "acme shop web data pay")) == (
        "NAMESPACE KIND QUOTA↓ STATUS".split())
    terminal = forester.terminal("-L", "stage", "--sort-by=-name", "-l", "stage", "--filter", "quota<=50")
    assert headings(wait_shown(terminal, "acme pay data")) == "NAMESPACE↓ KIND QUOTA STAGE STATUS".split()


def test_a_full_quota_shows_through_a_fold(live, forester):
    terminal = forester.terminal("acme")
    terminal.wait_for("! QuotaNearlyFull 90%")
    terminal.press("Space")
    terminal.wait_for("! QuotaNearlyFull 90% below")
    live.apply(quota("shop", {"pods": "10"}, {"pods": "10"}))
    terminal.wait_for("! QuotaFull 100% below")
    live.delete("HierarchicalResourceQuota", "compute", "shop")
    terminal.wait_gone("! quota")
