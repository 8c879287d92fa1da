"""Undo, each time by a new process."""

import pytest

from harness import faults
from harness.cluster import pairs
from harness.drafts import draft
from harness.facts import codes_of
from harness.forester import change
from harness.manifests import quota


def refusal(cluster, forester, *args):
    cluster.audit.clear()
    plan = forester.json("undo", *args, "--yes", "--force", status=1)
    assert not cluster.audit.writes()
    return codes_of(plan, "error"), plan["findings"][0]["message"]


@pytest.mark.parametrize("command, edit, now", [
    ("move shop --parent globex", lambda cluster: cluster.set_parent("shop", "default"), "move shop --parent default"),
    ("label shop env=dev", lambda cluster: cluster.configure("shop", labels=pairs({"env": "qa"})), "label shop env=qa"),
    ("quota acme compute cpu=8", lambda cluster: cluster.apply(quota("acme", {"cpu": "6"})), "cpu=6"),
    ("quota shop compute cpu=1", lambda cluster: cluster.apply(quota("shop", {"pods": "6"})), "pods=6")])
def test_undo_is_refused_where_somebody_has_changed_the_same_field(still, forester, command, edit, now):
    change(forester, "cascade", "globex", "on")
    change(forester, *command.split())
    edit(still)
    codes, message = refusal(still, forester)
    assert codes == {"ChangedSince"} and now in message and message.endswith("undo change 1")


def test_undo_keeps_what_somebody_has_set_beside_it(still, forester):
    change(forester, "label", "shop", "env=dev")
    still.configure("shop", labels=pairs({"env": "dev", "team": "web"}), allowCascadingDeletion=True)
    change(forester, "undo")
    assert still.hierarchy("shop")["spec"] == {"parent": "acme", "labels": pairs({"team": "web"}),
                                               "allowCascadingDeletion": True}


@pytest.mark.parametrize("command", ["cascade shop on", "create shop --full --parent acme"])
def test_undo_is_refused_where_a_namespace_was_deleted_and_made_again(still, forester, command):
    if command.startswith("create"):
        still.begin_test()
        still.namespace("acme")
    change(forester, *command.split())
    still.begin_test()
    still.namespace("acme")
    still.namespace("shop", "acme")
    still.configure("shop", allowCascadingDeletion=True)
    plan = forester.json("undo", "--yes", status=1)
    assert any(each["code"] == "Remade" and each["message"].startswith("shop has since been deleted and created again")
               for each in plan["findings"]) and not still.audit.writes()


def test_what_was_taken_back_by_hand_counts_as_undone(still, forester):
    change(forester, "cascade", "acme", "on")
    change(forester, "cascade", "shop", "on")
    still.configure("shop", allowCascadingDeletion=False)
    for flags, number in (["--dry-run"], 2), (["--yes"], 2), (["--dry-run"], 1):
        assert forester.json("undo", *flags)["undoes"] == number


def test_an_undo_is_undone_by_its_id_and_then_stands_like_any_change(still, forester):
    change(forester, "cascade", "shop", "on")
    change(forester, "undo")
    assert "undone already, by change 2" in forester.run("undo", "1", "--yes", status=1).stderr
    change(forester, "undo", "2")
    assert still.hierarchy("shop")["spec"]["allowCascadingDeletion"]
    assert forester.json("undo", "--dry-run")["undoes"] == 3


def test_a_change_without_a_reverse_is_never_passed_over(still, forester):
    still.anchor("shop", "globex", state="Conflict")
    change(forester, "cascade", "shop", "on")
    change(forester, "delete", "shop", "--anchor-in", "globex")
    said = forester.run("undo", "--yes", status=1).stderr
    assert "change 2 cannot be undone. Undo cannot restore anchor shop in globex" in said and "change 1" in said


def test_only_the_parts_that_were_written_are_undone(still, forester, http_relay):
    forester.use(still, server=http_relay.url)
    http_relay.inject(faults.status(403), path="/globex/hierarchyconfigurations", dry_run=False)
    forester.run("label", "shop", "globex", "env=dev", "--yes", "--timeout", "1", status=None)
    still.configure("globex", labels=pairs({"env": "dev"}))
    assert [step["command"] for step in forester.json("undo", "--dry-run")["steps"]] == ["label shop env-"]


@pytest.mark.parametrize("args, status, cause", [
    (["undo", "seven"], 2, "is not the id"), (["undo", "0"], 2, "is not the id"), (["undo", "--demo"], 2, "files"),
    (["undo", "7"], 1, "no change 7"), (["undo"], 1, "no change has been made"), (["history", "7"], 1, "not in the"),
    (["history", "-o", "yaml"], 2, "give its id")])
def test_what_names_no_change_is_refused(cluster, forester, args, status, cause):
    forester.use(cluster)
    assert cause in forester.run(*args, status=status).stderr


def test_the_details_say_who_last_set_the_parent_and_the_labels_and_only_when_asked(still, forester):
    still.kubectl("label", "namespace", "shop", "backup=nightly")
    change(forester, "label", "shop", "env=dev")
    authors = forester.json("describe", "shop")["changedBy"]
    assert {field: each["manager"] for field, each in authors.items()} == {
        "parent": "harness", "labels": "forester", "otherLabels": "kubectl-label"}
    line = f"forester, at or before {authors['labels']['time']}"
    assert line in forester.run("describe", "shop").stdout
    still.audit.clear()
    terminal = forester.terminal("shop", size=(160, 50))
    terminal.wait_for("● live", "Ancestry")
    assert not [each for each in still.audit.requests("admin") if each.verb == "get" and each.namespace == "shop"]
    terminal.press("Tab")
    terminal.wait_for("Last set by", line)


def test_a_draft_that_is_run_again_says_so_without_complaint(still, forester):
    steps = draft(forester, "cascade shop on", "move shop --parent globex", "cascade globex on", "label shop env=dev")
    change(forester, "apply", steps)
    again = forester.run("apply", steps, "--dry-run")
    assert "continues an earlier run" in again.stdout and not again.stderr.count("remove")
