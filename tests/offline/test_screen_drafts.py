"""Drafts in the UI."""

import os
import re
import signal

import pytest

from harness.screens import add_step, confirm, go_to, save_draft, tree_row
from harness.system import wait_until


def draft_of(*steps):
    return {"apiVersion": "forester/v1", "kind": "Draft", "steps": list(steps)}


def saved_steps(forester, name, *source):
    plan = forester.json("apply", name, "--dry-run", *source, status=None)
    return [step["command"] for step in plan["steps"]]


@pytest.fixture
def drafting(forester):
    terminal = forester.terminal("--demo", size=(160, 50), env={"NO_COLOR": "1"})
    terminal.wait_for("acme")
    terminal.press("D")
    return terminal


@pytest.fixture
def files(forester):
    forester.write("forest.yaml", forester.run("snapshot", "--demo").stdout)
    terminal = forester.terminal("-f", "forest.yaml", size=(160, 50))
    terminal.wait_for("acme")
    return terminal


def test_the_tree_the_details_and_the_problems_show_the_future(drafting):
    add_step(drafting, "shop", "mglobex\r")
    add_step(drafting, "shop", "acart\r")
    add_step(drafting, "ios", "\x04")
    screen = add_step(drafting, "reports", "macme\r")
    assert "~ moved from acme" in tree_row(screen, "shop") and "~ changed" in tree_row(screen, "web")
    assert "+ new" in tree_row(screen, "cart") and "- DELETED" in tree_row(screen, "ios")
    assert "ParentMissing" not in tree_row(screen, "reports") and "move shop --parent globex  ! overwrites 1" in screen
    go_to(drafting, "cart")
    drafting.wait_for("globex › shop › cart", "after the draft", re.compile(r"✗ \d+ → \d+").search)
    drafting.press("p")
    assert "ParentMissing" not in drafting.wait_for("PROBLEM")
    drafting.press("Escape", "Escape", "y")
    screen = drafting.wait_gone("DRAFT")
    assert "ParentMissing" in tree_row(screen, "reports") and tree_row(screen, "ios") and "cart" not in screen


def test_a_folded_row_does_not_hide_a_deletion(drafting):
    add_step(drafting, "ios", "\x04")
    go_to(drafting, "globex")
    drafting.press("Space")
    drafting.wait_for(lambda screen: "DELETIONS below" in tree_row(screen, "globex"))


def test_steps_are_reordered_and_dropped(drafting):
    add_step(drafting, "acme", "alab\r")
    add_step(drafting, "lab", "abench\r")
    add_step(drafting, "acme", "astore\r")
    drafting.type("DkK")
    drafting.wait_for("DRAFT ✗ step 1", "1 create bench --parent lab  ✗ refused", "(not planned)")
    drafting.type("J\r")
    drafting.wait_for("DRAFT 3 steps", "lab: anchor bench: none → Ok")
    drafting.type("x")
    drafting.wait_for("DRAFT 2 steps", "Removed step 2: create bench --parent lab")
    drafting.type("qu")
    screen = drafting.wait_for("DRAFT 1 step ")
    assert tree_row(screen, "lab") and not tree_row(screen, "store") and not tree_row(screen, "bench")


def test_a_step_that_is_refused_or_changes_nothing_is_not_added(drafting):
    go_to(drafting, "shop")
    drafting.press("C-d")
    drafting.wait_for("not added: ", "DRAFT 0 steps")
    drafting.type("m\r")
    drafting.wait_for("not added, because it changes nothing", "DRAFT 0 steps")


def test_every_form_makes_a_step_that_is_saved_as_its_command(drafting, forester):
    add_step(drafting, "default", "eteam=a\t\tacme.io/billing-account=it's \"x\": #1\r")
    add_step(drafting, "shop", "C\r")
    add_step(drafting, "kafka", "T\r")
    add_step(drafting, "partners", "Qcaps\tpods=70\r")
    add_step(drafting, "acme", "ashop2\x1b[Zshop\r")
    drafting.type("Maservices\r")
    drafting.wait_for("DRAFT 6 steps")
    save_draft(drafting, "all.yaml")
    steps = saved_steps(forester, "all.yaml", "--demo")
    assert [step.split()[0] for step in steps] == ["label", "cascade", "convert", "quota", "create", "mode"]
    assert "--like shop" in steps[4]
    effects = forester.json("apply", "all.yaml", "--dry-run", "--demo")["effects"]
    assert any(effect.get("after") == "it's \"x\": #1" for effect in effects)


def test_a_file_is_opened_and_a_bad_one_leaves_the_draft_alone(drafting, forester):
    forester.write("good.yaml", draft_of("create lab --parent acme", "label lab team=lab"))
    forester.write("bad.yaml", "apiVersion: forester/v1\nkind: Draft\nsteps:\n  - create a --parent acme\n  - mvoe a\n")
    drafting.type("Ogood.yaml\r")
    drafting.wait_for("DRAFT 2 steps", "Draft good.yaml ─")
    drafting.type(":open bad.yaml\r")
    drafting.wait_for("bad.yaml:5", "DRAFT 2 steps")
    drafting.press("Escape")
    drafting.wait_gone("DRAFT")


def test_saving_asks_before_it_replaces_another_file_and_a_failure_loses_nothing(drafting, forester):
    notes = forester.write("notes.txt", "mine")
    add_step(drafting, "acme", "alab\r")
    drafting.type("s\x15notes.txt\r")
    drafting.wait_for("notes.txt exists. Replace it?")
    drafting.press("Escape")
    drafting.type("qs\x15missing/draft.yaml\r")
    drafting.wait_for("not saved: ", "DRAFT 1 step", "(unsaved)")
    assert notes.read_text() == "mine"


@pytest.mark.parametrize("keys", [["Escape"], ["q"], ["C-c"], ["O", "x", "Enter"]])
def test_leaving_with_unsaved_steps_asks_first(drafting, keys):
    add_step(drafting, "acme", "alab\r")
    drafting.press(*keys)
    drafting.wait_for("The draft has 1 unsaved step. Discard it?")
    drafting.press("Enter", "Escape")
    assert "DRAFT 1 step" in drafting.wait_gone("Discard it?")


def test_a_signal_keeps_the_unsaved_steps(drafting, forester):
    add_step(drafting, "acme", "alab\r")
    os.kill(drafting.pid, signal.SIGHUP)
    assert drafting.wait_exit() == -signal.SIGHUP
    [kept] = forester.state.glob("unsaved-*.yaml")
    assert saved_steps(forester, kept, "--demo") == ["create lab --parent acme"]
    wait_until(lambda: str(kept).encode() in drafting.output(), "the file's name")


def test_on_files_a_draft_is_saved_but_not_run(files, forester):
    files.press("D")
    add_step(files, "acme", "alab\r")
    files.type("\ry")
    files.wait_for("A draft cannot be applied to files. Press s to save it.")
    save_draft(files, "lab.yaml")
    files.press("q")
    assert files.wait_exit() == 0
    assert saved_steps(forester, "lab.yaml", "-f", "forest.yaml") == ["create lab --parent acme"]


def test_changes_rehearsed_on_files_are_asked_about_and_can_become_a_draft(files, forester):
    go_to(files, "acme")
    files.type("alab\r")
    confirm(files)
    files.press("q")
    files.wait_for("1 change was made in memory only")
    files.type("s\r")
    assert files.wait_exit() == 0
    assert saved_steps(forester, "draft.yaml", "-f", "forest.yaml") == ["create lab --parent acme"]


def test_a_draft_fits_the_smallest_terminal(forester):
    forester.write("long.yaml", draft_of(*(f"create n{number} --parent acme" for number in range(300))))
    terminal = forester.terminal("--demo", size=(80, 24))
    terminal.wait_for("acme")
    terminal.type("Olong.yaml\r")
    terminal.wait_for("DRAFT 300 steps", "300  create n299 --parent acme", "NAMESPACE", "Enter review", "Esc leave")
    terminal.type("Dg")
    terminal.wait_for("create n0 --parent acme")
