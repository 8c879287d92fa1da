"""Filters, columns and their order on screen, over a cluster."""

import re

import pytest

from harness.api import HNC
from harness.manifests import quota
from harness.screens import tree_row


@pytest.fixture
def live(cluster, forester):
    forester.use(cluster)
    cluster.namespace("acme")
    for name, stage, used in ("data", "dev", "5"), ("pay", "prod", "1"), ("shop", "prod", "9"):
        cluster.namespace(name, "acme", labels={"stage": stage})
        cluster.apply(quota(name, {"pods": "10"}, {"pods": used}))
    cluster.namespace("web", "shop")
    return cluster


def shown(screen):
    return re.findall(r"^[^a-z\n]* ([a-z]+)(?: \(\d+\))? +(?:full|sub) ", screen.replace("\n", " \n"), re.M)


def wait_shown(terminal, names):
    return terminal.wait_for(lambda screen: shown(screen) == names.split())


def headings(screen):
    return screen.splitlines()[1].split("│")[0].split()


def test_a_filter_follows_the_cluster_and_marks_its_matches(live, forester):
    terminal = forester.terminal("acme")
    terminal.wait_for("! quota 90%")
    terminal.type("/under:acme stage notin (dev, test) quota<50\r")
    wait_shown(terminal, "acme pay")
    live.apply(quota("shop", {"pods": "10"}, {"pods": "2"}))
    wait_shown(terminal, "acme pay shop")
    terminal.type("XC\r")
    terminal.wait_for("Press y", lambda screen: "asking the" not in screen)
    terminal.press("y")
    terminal.wait_for("on for 2 namespaces: stored")
    assert [name for name in ("acme", "data", "pay", "shop", "web")
            if live.hierarchy(name).get("spec", {}).get("allowCascadingDeletion")] == ["pay", "shop"]
    terminal.type("/is:cascade is:leaf\r")
    terminal.wait_for("2 matches", "web")
    live.configure("shop", allowCascadingDeletion=False)
    wait_shown(terminal, "acme pay")


def test_a_term_that_is_not_understood_is_named_and_marks_nothing(demo):
    demo.type("/shop age>3")
    demo.wait_for('"age>3" is not understood: compare age', "not understood")
    demo.type("\rX")
    assert "◆" not in demo.wait_for("nothing was marked")
    demo.type("/under:nowhere")
    demo.wait_for("under:nowhere names no namespace")


def test_columns_and_the_order_are_chosen_in_a_panel(live, forester):
    terminal = forester.terminal("acme", size=(80, 24))
    terminal.wait_for("! quota 90%")
    wait_shown(terminal, "acme data pay shop web")
    terminal.type("L j j\rj jj ")
    screen = terminal.wait_for("[x] label:stage", "quota ↓")
    assert headings(screen) == "NAMESPACE KIND AGE DESC QUOTA↓ CASC STAGE STATUS".split()
    assert re.fullmatch(r".* shop +full +<?\dm +1 +90% +prod +! quota 90%", tree_row(screen, "shop"))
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


def test_a_column_gives_way_before_a_name_does(forester):
    forester.write(".config/forester/config.yaml", "columns: [kind, age, descendants, quota, cascade, label:team]\n")
    terminal = forester.terminal("--demo", size=(110, 24))
    assert "Overview" not in terminal.wait_for("TEAM")  # and the details give way before a column does
    terminal.resize(80, 24)
    terminal.type(":columns kind age descendants quota cascade label:team label:env label:acme.io/tier\r")
    assert tree_row(terminal.wait_for("+2 cols"), "kube-node-lease")


def test_a_full_quota_shows_through_a_fold(live, forester):
    terminal = forester.terminal("acme")
    terminal.wait_for("! quota 90%")
    terminal.press("Space")
    terminal.wait_for("! quota 90% below")
    live.apply(quota("shop", {"pods": "10"}, {"pods": "10"}))
    terminal.wait_for("! quota 100% below")
    live.delete("HierarchicalResourceQuota", "compute", "shop")
    terminal.wait_gone("! quota")


def test_a_draft_is_sorted_and_filtered_as_it_will_be(forester):
    terminal = forester.terminal("--demo", "--sort-by=-descendants", "acme", "globex", size=(160, 50))
    terminal.wait_for("q quit")
    terminal.type("D/shop\rmglobex")
    terminal.wait_for("rules pass")
    terminal.type(f"\r/globex.tree.{HNC}/depth=1\r")
    wait_shown(terminal, "globex crm mobile shop sandbox trial")
