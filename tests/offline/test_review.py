"""The review page: its order, its groups and its counts, on the command line and on the screen."""

import re

import pytest

from harness.manifests import admins, anchor, full, marked, save, secret
from harness.system import TESTS

LONG = "initech-payments-ledger-reconciliation-preview-europe-west1-123"


def review(forester, *args):
    return forester.run(*args).stdout


def words(text):
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


@pytest.fixture
def forest(forester):
    return save(forester.home / "forest.json", full("acme", labels={"env": "prod", "team": "core"}), admins("acme"),
                [secret(f"tls-{number}", "acme") for number in range(9)],
                full("shop", "acme", {"acme.io/tier": "gold"}),
                anchor("web", "shop"), marked("web", "shop"), full("globex", labels={"env": "dev"}), admins("globex"),
                secret("registry", "globex"), full(LONG, "globex"))


def test_risks_come_first_and_the_totals_last(forester):
    text = review(forester, "--demo", "move", "shop", "--parent", "globex")
    order = [text.index(f"\n{start}") for start in ("Risks\n! Overwrite ", "! Undo ", "In shop\n", "In web\n",
                                                    "In payments, shop, web\n", "Plan: ")]
    assert order == sorted(order)
    assert "by the one in globex. HNC does not prevent this." in " ".join(text.split())
    assert "Plan: 3 namespaces affected; 5 objects to add, 19 to remove, 1 to overwrite." in text


def test_every_object_of_the_plan_is_shown_under_its_namespace(forester):
    move = "--demo", "move", "shop", "--parent", "globex"
    shown = set()
    for names, rows in re.findall(r"^In (.*)\n((?:  .*\n)+)", review(forester, *move), re.M):
        shown |= {(name, sign, held) for name in names.split(", ")
                  for sign, held in re.findall(r"^  (\S) [A-Z]\w+ +(\S+)", rows, re.M)}
    signs = {(True, True): "~", (False, True): "+", (True, False): "-"}
    assert shown == {(effect["namespace"], signs[bool(effect["before"]), bool(effect["after"])],
                      effect["key"].split("/")[1])
                     for effect in forester.json(*move)["effects"] if effect["kind"] == "object"}


def test_requests_are_printed_only_when_asked_for(forester):
    move = "--demo", "move", "shop", "--parent", "globex"
    assert "PATCH" not in review(forester, *move)
    text = review(forester, *move, "--show-requests")
    assert text.index('{"spec":{"parent":"globex"}}') < text.index("Plan: ")


@pytest.mark.parametrize("command, totals", [
    ("delete leaf", "1 namespace to delete"),
    ("create new --parent top", "1 namespace to create"),
    ("move top --parent other", "13 namespaces affected"),
    ("move leaf --parent other --reanchor", "1 namespace affected"),
    ("label top env=dev", "13 namespaces affected"),
    ("cascade top on", "1 namespace affected")])
def test_the_totals_count_each_affected_namespace_once(forester, command, totals):
    path = save(forester.home / "forest.json", full("top"), full("other"), anchor("leaf", "top"), marked("leaf", "top"),
                *(full(f"n{number}", f"n{number - 1}" if number else "top") for number in range(11)))
    assert f"\nPlan: {totals}.\n" in review(forester, "-f", path, *command.split())


@pytest.mark.parametrize("edit, rows", [
    ("web env=x", ["In web", "+ label env x (only in its spec)"]),
    ("shop env=x", ["In shop", "+ label env x (only in its spec)"]),
    ("shop team=x", ["In shop", "~ label team mine → x (only in its spec)"]),
    ("shop team-", ["In shop", "- label team mine (only in its spec)"]),
    ("web env=x acme.io/a=b", ["In web", "+ label acme.io/a b", "+ label env x (only in its spec)"])])
def test_an_edit_of_an_overridden_label_is_shown_as_a_change(forester, edit, rows):
    path = save(forester.home / "forest.json", full("acme", labels={"env": "prod", "team": "core"}),
                full("shop", "acme", {"team": "mine"}), anchor("web", "shop"), marked("web", "shop"))
    assert words(review(forester, "-f", path, "label", *edit.split()))[-len(rows) - 1:] == [
        *rows, "Plan: 1 namespace affected."]


def test_a_large_group_is_described_or_listed_in_full(forester):
    names = [f"team-{number:02}" for number in range(30)]
    path = save(forester.home / "forest.json", full("top"), *(full(name, "top") for name in names))
    assert "In top and its 30 descendants\n" in review(forester, "-f", path, "label", "top", "env=dev")
    assert "In all 30 descendants of top\n" in review(forester, "-f", path, "label", *names, "env=dev")
    assert words(review(forester, "-f", path, "label", *names[1:], "env=dev"))[2:5] == [
        "In 29 namespaces", "+ label env dev", f"They are {', '.join(names[1:])}."]


def test_the_screen_shows_the_page_that_the_command_prints(forester, forest):
    printed = words(review(forester, "-f", forest, "move", "shop", "--parent", "globex"))[1:]
    terminal = forester.terminal("-f", forest, size=(200, 50))
    terminal.wait_for("NAMESPACE")
    terminal.type(":ns shop\rmglobex\r")
    shown = words(terminal.wait_for("Press y"))
    assert "- Secret tls-8 from acme" in printed
    assert shown[shown.index(printed[0]):][:len(printed)] == printed


def panel(screen):
    """From the title of the form or the review down."""
    return screen[screen.rfind("\n─ ") + 1:]


@pytest.mark.parametrize("name, size, keys", [
    ("review-move", (80, 24), ":ns shop\rmglobex\r"),
    ("review-move", (120, 36), ":ns shop\rmglobex\r"),
    ("review-delete", (80, 24), f":ns {LONG}\r\x04"),
    ("form-move", (80, 24), ":ns web\rmglobex"),
    ("form-create", (80, 24), ":ns shop\rasearch"),
    ("form-labels", (80, 24), ":ns shop\resilver")])
def test_saved_screens(forester, forest, name, size, keys):
    saved = TESTS / "screens" / f"{name}-{size[0]}x{size[1]}.txt"
    terminal = forester.terminal("-f", forest, size=size)
    terminal.wait_for("NAMESPACE")
    terminal.type(keys)
    terminal.wait_for(lambda screen: panel(screen) == saved.read_text())


def test_a_saved_draft_is_indented_like_the_manuals_and_reads_back(forester, forest):
    values = ["plain", "a: b # c", "two\nlines\n", " lead\n\n  more", "a\u2028b\nc\u0085d"]
    steps = [f"annotate shop 'acme.io/v{number}={value}'" for number, value in enumerate(values)]
    forester.write("in.json", {"apiVersion": "forester/v1", "kind": "Draft", "steps": steps})
    terminal = forester.terminal("-f", forest)
    terminal.wait_for("NAMESPACE")
    terminal.type("Oin.json\rs\x15out.yaml\r")
    terminal.wait_for("to out.yaml")
    out = forester.home / "out.yaml"
    assert "\nsteps:\n  - annotate shop acme.io/v0=plain\n" in out.read_text()
    forester.write("out.yaml", out.read_text() + "  - label shop acme.io/tier=tin\n")
    effects = forester.json("-f", forest, "apply", out)["effects"]
    assert [effect["after"] for effect in effects if effect["namespace"] == "shop"] == ["tin", *values]
