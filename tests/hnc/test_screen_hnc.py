"""The screen against HNC's real controller."""

import re

import pytest

from harness.api import manifest
from harness.screens import confirm, select, tree_row, watch


@pytest.fixture
def names(hnc):
    top, team, app = hnc.names("top", "team", "app")
    hnc.namespace(top)
    hnc.namespace(team, top)
    hnc.subnamespace(app, team, labels=hnc.managed({"team": "blue"}))
    return top, team, app


def test_the_three_forms_and_undo(hnc, forester, names):
    hnc.needs("keys")
    top, team, app = names
    other, added = hnc.namespace(hnc.name("other")), hnc.name("added")
    terminal = watch(forester, hnc, top, other)
    select(terminal, other)
    terminal.type("eenv=prod\r")
    confirm(terminal)
    select(terminal, team)
    terminal.type(f"m{other}\r")
    confirm(terminal)
    terminal.type(f"a{added}\tteam=red\r")
    confirm(terminal)
    assert hnc.labels_of(app)["env"] == "prod" and hnc.labels_of(added).items() >= {("env", "prod"), ("team", "red")}
    terminal.press("u")
    confirm(terminal, added)
    assert not hnc.get("Namespace", added)


BREAKAGES = {
    "IllegalParent": lambda hnc, top, team, app: hnc.configure(team, parent="kube-system"),
    "ParentMissing": lambda hnc, top, team, app: hnc.configure(team, parent=hnc.name("gone")),
    "InCycle": lambda hnc, top, team, app: hnc.configure(top, parent=team),
    "IllegalManagedLabel": lambda hnc, top, team, app: hnc.configure(team, labels=[{"key": "owner", "value": "x"}]),
    "IllegalManagedAnnotation": lambda hnc, top, team, app: hnc.anchor(app, team, annotations={"owner": "x"}),
    "SubnamespaceAnchorMissing": lambda hnc, top, team, app: hnc.patch(
        "Namespace", team, metadata={"annotations": {"hnc.x-k8s.io/subnamespace-of": top}}),
    "AnchorConflict": lambda hnc, top, team, app: hnc.anchor(app, top),
    "AnchorForbidden": lambda hnc, top, team, app: hnc.anchor("kube-public", top),
}


@pytest.mark.parametrize("code", BREAKAGES)
def test_each_condition_is_repaired_from_the_problems(hnc, forester, names, code):
    terminal = watch(forester, hnc, *names)
    hnc.webhooks_off()
    BREAKAGES[code](hnc, *names)
    hnc.webhooks_on()
    terminal.press("p")
    terminal.wait_for(f"✗ {code}")
    terminal.press("g", "Enter")
    if not code.startswith("Anchor"):
        terminal.press("Enter")
    confirm(terminal)
    terminal.wait_for("No problems")
    assert not any(hnc.hierarchy(name).get("status", {}).get("conditions") for name in names)


def test_an_orphan_is_made_from_the_screen_and_repaired_there(hnc, forester, names):
    top, team, app = names
    terminal = watch(forester, hnc, top, team)
    terminal.press("C-d")
    terminal.wait_for(lambda screen: re.search(rf"In {team}\n.*ActivitiesHalted +ParentMissing", screen))
    screen = confirm(terminal, top)
    assert "✗ ParentMissing" in tree_row(screen, team) and "↳ ActivitiesHalted" in tree_row(screen, app)
    terminal.press("p", "Enter", "Enter")
    assert "No problems" in confirm(terminal)


def test_a_mode_an_exception_and_a_quota(hnc, forester, names):
    hnc.needs("AllowPropagate", "quotas")
    top, team, app = names
    hnc.create(manifest("ConfigMap", "settings", top))
    terminal = watch(forester, hnc, top)
    terminal.type("Macm\ta\r")
    confirm(terminal)
    terminal.press("q")
    terminal.wait_for("3 Propagation")
    terminal.press("3")
    terminal.wait_for("AllowPropagate mode needs")
    terminal.press("Enter", "e", "t", "Tab")
    terminal.type(f"{app}\r")
    confirm(terminal)
    assert hnc.get("ConfigMap", "settings", app) and not hnc.get("ConfigMap", "settings", team)
    terminal.type("Qcompute\tconfigmaps=9\r")
    confirm(terminal)
    terminal.press("5")
    terminal.wait_for("2 of 9")


def test_a_tenant_works_in_a_partial_view(hnc, forester, names):
    top, team, app = names
    hnc.grant("tenant", "admin", team)
    terminal = watch(forester, hnc, team, user="tenant")
    assert "· partial" in terminal.wait_for(app)
    terminal.type(f"a{hnc.name('new')}")
    form = terminal.wait_for("✓ Valid").partition("Add a namespace")[2]
    assert "\n !" not in form and form.count("may be incomplete") == 1
    terminal.press("Enter")
    terminal.wait_for("! PartialView")
    assert tree_row(confirm(terminal), hnc.name("new"))
    terminal.press("T")
    terminal.wait_for("RBAC forbids this")


def test_the_header_says_when_the_webhook_fails(hnc, forester, names):
    hnc.needs("keys")
    terminal = watch(forester, hnc, names[0])
    hnc.stop_manager()
    terminal.type("eenv=prod\r")
    terminal.wait_for("HNC's webhook is down", "nothing was written")


def test_re_anchoring_a_full_namespace_is_undone(hnc, forester, names):
    hnc.needs("keys")
    top, team, app = names
    other = hnc.namespace(hnc.name("other"))
    terminal = watch(forester, hnc, top, other)
    select(terminal, team)
    terminal.type(f"m{other}\t \r")
    assert f"subnamespace of {other}" in confirm(terminal)
    terminal.press("u")
    confirm(terminal)
    assert hnc.parent_of(team) == top and not hnc.get("SubnamespaceAnchor", team, other)
    assert hnc.labels_of(app)["team"] == "blue"
