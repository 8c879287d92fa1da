"""The journal under kills, full disks and other foresters; and that nothing is written unseen."""

import hashlib
import json
import re
import shutil
import subprocess

import pytest

from harness import faults
from harness.drafts import draft
from harness.queries import changes
from harness.screens import confirm
from harness.system import FORMATS, tied_to_us
from harness.workloads import encoded, password, start

SAMPLE = FORMATS / "journal-v1"
CASCADE = "cascade", "shop", "on", "--yes", "--timeout", "1"


@pytest.fixture
def shop(cluster, forester):
    cluster.namespace("acme")
    cluster.namespace("shop", "acme")
    forester.use(cluster)
    cluster.audit.clear()
    return cluster


def test_a_change_is_recorded_before_its_first_write_and_again_with_its_outcome(shop, forester, http_relay, journal):
    forester.run(*CASCADE, "--dry-run")
    forester.run("move", "acme", "--parent", "shop", "--yes", status=1)
    assert changes(forester) == [] and "No change" in forester.run("history").stdout
    hold = faults.Hold()
    write = http_relay.inject(hold, "PATCH", dry_run=False)
    forester.use(shop, server=http_relay.url)
    command = start(forester, *CASCADE)
    write.wait_hit()
    [running] = changes(forester)
    assert running["running"] and "interrupted" not in forester.run("tree").stderr
    assert "still being written" in forester.run("undo", "--yes", status=1).stderr
    hold.release()
    assert "change 1" in command.communicate()[0]
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", running["time"]) and changes(forester) == [{
        "id": 1, "time": running["time"], "context": "test", "server": http_relay.url, "user": "admin",
        "steps": ["cascade shop on"], "reverse": ["cascade shop off"], "outcome": "done", "losses": [],
        "undone": False}]
    assert [(path.name, path.stat().st_mode & 0o777) for path in journal.iterdir()] == [("1.jsonl", 0o600)]


def test_a_refused_write_is_recorded_and_is_nothing_to_undo(shop, forester, http_relay):
    http_relay.inject(faults.status(403), "PATCH", dry_run=False)
    forester.use(shop, server=http_relay.url)
    forester.run(*CASCADE, status=1)
    assert [(each["outcome"], each["reverse"]) for each in changes(forester)] == [("refused", [])]
    assert "wrote nothing" in forester.run("undo", "1", status=1).stderr


def test_no_secret_and_no_token_is_recorded(shop, forester, journal):
    applied = {"kubectl.kubernetes.io/last-applied-configuration": encoded("hunter2")}
    shop.create(password("key", "acme", "hunter2", applied))
    forester.run("propagate", "secrets/key", "-n", "acme", "--none", "--yes", "--token", shop.tokens["admin"],
                 "--timeout", "1", status=None)
    text = (journal / "1.jsonl").read_text()
    assert "secrets/key" in text and encoded("hunter2") not in text and shop.tokens["admin"] not in text


def test_the_screen_reports_an_interrupted_change_once_and_finishes_it(shop, forester, http_relay):
    write = http_relay.inject(faults.Hold(), "PATCH", dry_run=False)
    forester.use(shop, server=http_relay.url)
    command = start(forester, *CASCADE)
    write.wait_hit()
    command.kill()
    command.communicate()
    assert "forester --context test cascade shop on" in forester.run("history").stdout
    terminal = forester.terminal(size=(120, 30))
    terminal.wait_for("change 1 was interrupted; H to finish or reverse it", "● live")
    assert forester.run("tree").stderr == ""
    terminal.press("H")
    terminal.wait_for("interrupted", "Press f to finish it")
    terminal.press("f")
    terminal.wait_for("Finish change 1")
    confirm(terminal)
    assert shop.hierarchy("shop")["spec"]["allowCascadingDeletion"]
    terminal.wait_gone("Press f to finish it")


def test_foresters_side_by_side_each_get_an_entry(shop, forester):
    names = [shop.namespace(f"n{number}") for number in range(6)]
    for command in [start(forester, "cascade", name, "on", "--yes", "--timeout", "1") for name in names]:
        assert "journal" not in command.communicate()[1]
    assert [each["id"] for each in changes(forester)] == [1, 2, 3, 4, 5, 6]
    assert sorted(each["steps"][0] for each in changes(forester)) == [f"cascade {name} on" for name in names]


@pytest.mark.parametrize("room", [0, 100, "header"])
def test_a_full_disk_is_mentioned_and_spoils_nothing(shop, forester, journal, room):
    forester.run(*CASCADE)
    size = (journal / "1.jsonl").read_text().index("\n") + 10 if room == "header" else room
    command = start(forester, "cascade", "acme", "on", "--yes", "--timeout", "1", largest_file=size)
    assert command.communicate()[1].count("cannot write the journal") == 1 and command.returncode == 0
    assert shop.hierarchy("acme")["spec"]["allowCascadingDeletion"]
    assert [each["outcome"] for each in changes(forester)] == ["done", *["interrupted"] * (room == "header")]
    if room == "header":
        assert forester.json("undo", "--yes")["undoes"] == 2
    else:
        assert "give the id" in forester.run("undo", "--yes", status=1).stderr
        assert forester.json("undo", "1", "--yes")["undoes"] == 1


def test_a_change_made_without_a_journal_is_not_skipped_by_a_later_undo(shop, forester):
    forester.run(*CASCADE)
    forester.run("cascade", "acme", "on", "--yes", env={"XDG_STATE_HOME": forester.write("a-file", "")})
    assert "give the id" in forester.run("undo", "--yes", status=1).stderr
    forester.run("cascade", "acme", "off", "--yes")
    assert forester.json("undo", "--yes")["undoes"] == 2


@pytest.mark.parametrize("damage", [
    lambda text: "", lambda text: text[:40], lambda text: "\0" * 50 + text[50:], lambda text: text.partition("\n")[2],
    lambda text: text.replace('"cluster":"', '"cluster":"x'), lambda text: text.replace('"parts"', '"ports"')])
def test_an_entry_with_a_damaged_first_line_is_not_skipped(shop, forester, journal, damage):
    forester.run(*CASCADE)
    forester.run("cascade", "acme", "on", "--yes")
    (journal / "2.jsonl").write_text(damage((journal / "2.jsonl").read_text()))
    shop.audit.clear()
    assert "give the id" in forester.run("undo", "--yes", status=1).stderr and not shop.audit.writes()


def test_an_interrupted_draft_is_done_once_it_has_been_run_again(shop, forester, journal):
    steps = draft(forester, "cascade shop on", "cascade acme on")
    for number, is_left_to_do in (1, True), (3, False):
        forester.run("apply", steps, "--yes")
        path = journal / f"{number}.jsonl"
        path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))
        if is_left_to_do:
            shop.configure("acme", allowCascadingDeletion=False)
        assert changes(forester)[-1]["outcome"] == "interrupted"
        forester.run("apply", steps, "--yes")
        assert {each["outcome"] for each in changes(forester)} == {"done"}
        for name in "shop", "acme":
            shop.configure(name, allowCascadingDeletion=False)


def test_the_sample_of_a_drafts_progress_is_found_and_read(shop, forester):
    steps = ["delete old", "create old --full --parent acme", "cascade old on"]
    shop.namespace("old", "acme")
    text = ("apiVersion: forester/v1\nkind: Draft\nsteps:\n"
            "- delete old\n- create old --parent acme --full\n- cascade old on\n")
    key = shop.get("Namespace", "kube-system")["metadata"]["uid"] + "\n" + text
    (forester.state / "drafts").mkdir(parents=True)
    shutil.copyfile(FORMATS / "draft-progress-v1.json",
                    forester.state / "drafts" / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.json")
    plan = forester.json("apply", draft(forester, *steps), "--dry-run")
    assert [step["done"] for step in plan["steps"]] == [True, True, False]


def test_without_a_place_for_the_journal_the_screen_still_undoes_its_own_change(shop, forester):
    forester.env["XDG_STATE_HOME"] = forester.write("a-file", "")
    assert "cannot write the journal" in forester.run(*CASCADE).stderr
    terminal = forester.terminal("acme", size=(160, 40))
    terminal.wait_for("● live")
    terminal.press("C", "Enter")
    assert "not in the journal" in confirm(terminal)
    terminal.press("u")
    terminal.wait_for("Undo change 1")
    confirm(terminal)
    assert not shop.hierarchy("acme")["spec"].get("allowCascadingDeletion")


@pytest.mark.parametrize("count, padding, kept", [(1005, 0, 1000), (20, 2**20, 16)])
def test_the_oldest_entries_make_room(shop, forester, journal, count, padding, kept):
    journal.mkdir(parents=True)
    for number in range(1, count + 1):
        (journal / f"{number}.jsonl").write_bytes((SAMPLE / "1.jsonl").read_bytes() + b" " * padding)
    forester.run(*CASCADE)
    assert [each["id"] for each in changes(forester)] == list(range(count + 2 - kept, count + 2))


def test_the_sample_of_the_first_format_is_listed_and_undone(shop, forester, journal):
    shutil.copytree(SAMPLE, journal)
    uid = {name: shop.get("Namespace", name)["metadata"]["uid"] for name in ("kube-system", "shop")}
    for path in journal.iterdir():
        path.write_text(path.read_text().replace("CLUSTER-UID", uid["kube-system"]).replace("SHOP-UID", uid["shop"]))
    assert [(each["outcome"], each["undone"], each.get("backup")) for each in changes(forester)] == [
        ("done", False, None), ("done", True, "/home/operator/web.yaml"), ("interrupted", False, None)]
    table = forester.run("history", env={"TZ": "UTC"}).stdout
    assert re.search(r"\n1 +2026-12-26 09:30 +prod-eu +admin +done +cascade shop on\n", table)
    assert "everything that was in web" in forester.run("history", "2").stdout
    assert forester.json("history", "--context", "other") == {"changes": []}
    shop.configure("shop", allowCascadingDeletion=True)
    assert forester.json("undo", "--yes")["undoes"] == 1
    assert not shop.hierarchy("shop")["spec"].get("allowCascadingDeletion")


def test_the_sample_with_objects_is_listed_and_undone(shop, forester, journal):
    journal.mkdir(parents=True)
    shutil.copyfile(FORMATS / "journal-v1-with-objects.jsonl", journal / "1.jsonl")
    assert [each["reverse"] for each in changes(forester)] == [["grant shop edit group:dev --binding local"]]
    start, _, end = (journal / "1.jsonl").read_text().partition(',"checksum":"')
    start = start.replace("CLUSTER-UID", shop.get("Namespace", "kube-system")["metadata"]["uid"])
    checksum = hashlib.sha256(start.encode()).hexdigest()[:16]
    (journal / "1.jsonl").write_text(f'{start},"checksum":"{checksum}{end[16:]}')
    forester.run("undo", "--yes")
    assert shop.get("RoleBinding", "local", "shop")["metadata"]["labels"] == {"cattle.io/creator": "norman"}


@pytest.mark.parametrize("text, cause", [('{"apiVersion": "forester/v2"}\n', "needs a newer"), ("\xff[\n", "damaged")])
def test_an_entry_that_cannot_be_read_is_named_and_not_passed_over(shop, forester, journal, text, cause):
    forester.run(*CASCADE)
    (journal / "2.jsonl").write_text(text)
    assert cause in forester.run("history").stdout and len(changes(forester)) == 1
    assert cause in forester.run("undo", "--yes", status=1).stderr
    assert forester.json("undo", "1", "--yes")["change"] == 3


@pytest.mark.parametrize("output", ["text", "json", "markdown"])
@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
def test_a_plan_that_cannot_be_printed_is_not_written(shop, forester, output, redirection):
    command = tied_to_us(["sh", "-c", f'exec "$@" {redirection}', "sh", forester.program, *CASCADE, "-o", output])
    result = subprocess.run(command, env=forester.environment(), stderr=subprocess.PIPE, text=True)
    cause = "No space left" if "full" in redirection else "Bad file descriptor"
    assert result.returncode == 2
    assert f"nothing was written, because the plan could not be printed: {cause}" in result.stderr
    assert not shop.audit.writes() and changes(forester) == []


def test_closed_input_and_error_streams_do_no_harm(shop, forester):
    command = tied_to_us(["sh", "-c", 'exec "$@" <&- 2>&-', "sh", forester.program, *CASCADE, "-o", "json"])
    result = subprocess.run(command, env=forester.environment(), stdout=subprocess.PIPE)
    assert json.loads(result.stdout)["outcome"] == "done"
