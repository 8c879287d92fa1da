"""Drafts in the UI."""

from harness.api import manifest
from harness.screens import add_step, confirm, open_draft


def test_twenty_steps_made_in_the_ui_run_against_hnc(hnc, forester):
    hnc.needs("keys")
    old, new = hnc.namespace(hnc.name("old")), hnc.namespace(hnc.name("new"))
    teams = [hnc.namespace(name, old) for name in hnc.names("red", "green", "blue")]
    apps = [hnc.subnamespace(f"{team}-app", team) for team in teams]
    hnc.create(manifest("Role", "reader", new, rules=[]))
    terminal = open_draft(forester, hnc, old, new)
    add_step(terminal, new, "eenv=prod\r")
    for team in teams:
        add_step(terminal, team, f"m{new}\r")
        add_step(terminal, team, f"eteam={team}\r")
        add_step(terminal, team, f"a{team}-ci\r")
        add_step(terminal, f"{team}-ci", f"a{team}-job\r")
    add_step(terminal, teams[0], f"m{old}\r")
    add_step(terminal, teams[0], f"m{new}\r")
    add_step(terminal, apps[0], "T\r")
    add_step(terminal, apps[0], f"m{teams[1]}\r")
    add_step(terminal, apps[1], "\x04")
    add_step(terminal, teams[2], "C\r")
    assert "DRAFT 20 steps" in add_step(terminal, old, f"a{old}-rest\r")
    assert hnc.children_of(old) == sorted(teams) and not hnc.children_of(new)
    terminal.press("Enter")
    assert "DRAFT" not in confirm(terminal, apps[1])
    assert hnc.children_of(new) == sorted(teams) and hnc.children_of(old) == [f"{old}-rest"]
    assert hnc.parent_of(apps[0]) == teams[1] and not hnc.get("Namespace", apps[1])
    for team in teams:
        assert hnc.labels_of(f"{team}-job").items() >= {("env", "prod"), ("team", team)}
        assert hnc.get("Role", "reader", f"{team}-job")
