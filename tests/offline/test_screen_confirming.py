"""What the screens say around a confirmation is true, and none of it is hidden."""

import pytest

from harness.dependents import using_secret, workload
from harness.manifests import admins, full, save, secret
from harness.screens import confirm, go_to


def flat(screen):
    return " ".join(screen.split())


@pytest.fixture
def small(forester):
    terminal = forester.terminal("--demo", size=(80, 24))
    terminal.wait_for("NAMESPACE")
    return terminal


def test_a_repair_that_hnc_would_not_reverse_does_not_offer_undo(small):
    small.type(":ns globex\reteam=x\r")
    assert "u undoes" in flat(confirm(small))
    small.type(":ns legacy\rmacme\r")
    review = flat(small.wait_for("Press y"))
    assert "Undo cannot restore kube-system as the parent of legacy" in review and "This cannot be undone." in review
    small.type("y")
    assert "u undoes" not in small.wait_for(lambda screen: "· this cannot be undone" in flat(screen))
    small.type("u")
    small.wait_for("Refused", "choose it in the history (H)")


def test_a_plan_that_breaks_a_workload_needs_the_name_typed(forester):
    path = save(forester.home / "forest.json", full("acme"), full("shop", "acme"), full("globex"),
                secret("key", "acme"), workload("Deployment", "app", "shop", using_secret("key")))
    terminal = forester.terminal("-f", path)
    terminal.wait_for("NAMESPACE")
    terminal.type(":ns shop\rmglobex\r")
    assert "Press y" not in terminal.wait_for("! InUse", "Type shop to confirm")
    terminal.type("y\r")
    terminal.wait_for("Type exactly shop")
    terminal.press("C-u")
    assert "Move shop under globex: done" in confirm(terminal, "shop")


def test_a_change_without_effects_does_not_count_them(small):
    small.type(":ns web\reenv=x\r")
    assert "There is nothing to propagate" in flat(confirm(small))


def test_the_backup_key_says_why_there_is_no_backup(small):
    small.type(":ns shop\rmglobex\r")
    small.wait_for("Type shop to confirm", "Undo cannot restore")
    small.press("C-o")
    small.wait_for("A backup needs a cluster")


def test_a_form_shows_a_risk_whole_or_not_at_all(small):
    small.type(":ns shop\rmglobex")
    lines = small.wait_for("✓ Valid", "… The review lists all the risks.").splitlines()
    last = next(above for above, line in zip(lines, lines[1:]) if "The review lists" in line)
    assert last.rstrip().endswith(".")


def test_a_long_message_does_not_cover_the_fix_of_a_problem(small):
    small.type("pj\racme\r")
    screen = flat(confirm(small))
    assert "with forester propagate configmaps/mail-relay -n crm. ✓ Move legacy" in screen


def test_a_mode_that_cannot_change_opens_no_form(small):
    small.type("M\r")
    assert "Set a resource's mode" not in small.wait_for("Their mode cannot be changed")


def test_a_short_list_of_children_is_not_cut(forester):
    terminal = forester.terminal("--demo", size=(120, 36))
    go_to(terminal, "acme")
    terminal.wait_for("data, platform, shop", "descendants)")


def test_a_long_refusal_leaves_the_choices_of_the_move_form_in_view(forester):
    path = save(forester.home / "forest.json", full("acme"), full("shop"), admins("acme"),
                admins("acme") | {"metadata": {"name": "acme-admins", "namespace": "shop"}})
    terminal = forester.terminal("-f", path, size=(80, 24))
    terminal.wait_for("NAMESPACE")
    terminal.type(":ns shop\rmacme")
    terminal.wait_for("would overwrite", "On conflict", "--tree-select")
