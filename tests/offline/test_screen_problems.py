"""Problems have one name and level in every view, can be found, and offer their fix where they are shown."""

import re

import pytest

from harness.installation import deployment
from harness.manifests import full, save
from harness.queries import found
from harness.screens import click, confirm, go_to, tree_row

GLYPHS = {"error": "✗", "warning": "!"}


@pytest.fixture
def problems(forester):
    return forester.json("--demo", "check", status=1)["problems"]


def listed(screen):
    """The glyph, code and namespace of each row of the problems view."""
    return re.findall(r"^ ([✗!]) (\w+) +(\S+) +\d+  ", screen, re.M)


def test_the_list_has_one_row_for_each_problem_that_check_finds(problems, demo):
    demo.press("p")
    expected = [(GLYPHS[problem["level"]], problem["code"], problem["namespace"]) for problem in problems]
    assert len(expected) == 16 and listed(demo.wait_for("AFFECTS")) == expected
    demo.resize(80, 24)
    demo.wait_for(lambda screen: len(screen.splitlines()) == 24 and 14 <= len(listed(screen)) and "/16" in screen)


def test_every_error_marks_a_row_with_its_own_name(forester, problems, demo):
    errors = [problem for problem in problems if problem["level"] == "error"]
    tree = "\n".join(line.rpartition("│")[0] for line in demo.screen().splitlines())
    printed = forester.run("--demo", "tree").stdout
    assert len(errors) == 10
    for problem in errors:
        assert f"✗ {problem['code']}" in tree and f"✗ {problem['code']}" in printed
        described = forester.run("--demo", "describe", problem["namespace"]).stdout
        assert f"✗ {problem['code']}" in described


def test_a_problem_of_an_object_is_found_by_filter_and_by_n(forester, demo):
    assert "crm" in found(forester, "--demo", "--filter", "is:problem")
    assert found(forester, "--demo", "--filter", "CannotParseSelector") == ["crm"]
    assert "crm" not in found(forester, "--demo", "--filter", "is:halted")
    go_to(demo, "globex")
    demo.press("n")
    demo.wait_for(lambda screen: re.search(r"STATUS.*│ crm", screen))


@pytest.mark.parametrize("sought, codes", [
    ("ActivitiesHalted", "InCycle IllegalParent ParentMissing"), ("reports", "ParentMissing ClaimableParent"),
    ("illegalparent", "IllegalParent")])
def test_the_list_is_searched_by_what_the_tree_shows(demo, sought, codes):
    demo.type(f"p/{sought}\r")
    demo.wait_for(f"Problems  /{sought}", lambda screen: [row[1] for row in listed(screen)] == codes.split())


def test_a_click_selects_a_problem_and_t_shows_it_in_the_tree(forester):
    demo = forester.terminal("--demo", size=(160, 50), env={"TERM": "xterm-256color"})
    demo.wait_for("q quit")
    demo.press("p")
    lines = demo.wait_for("AFFECTS").splitlines()
    click(demo, 10, next(number for number, line in enumerate(lines) if "ParentMissing" in line))
    demo.wait_for("forester move reports")
    demo.press("t")
    demo.wait_for(lambda screen: re.search(r"STATUS.*│ reports", screen))


@pytest.mark.parametrize("keys", [":ns legacy\rf", ":ns batch\r\rf", "p/IllegalParent\r\r"])
def test_the_fix_is_offered_in_the_tree_the_details_and_the_list(demo, keys):
    demo.type(keys)
    demo.wait_for("Move legacy")
    demo.press("Enter")
    confirm(demo)
    demo.wait_for(lambda screen: "✗ 9" in screen.splitlines()[0])


def test_read_only_mode_offers_no_key_for_a_fix(forester):
    terminal = forester.terminal("--demo", "--read-only", "legacy")
    screen = terminal.wait_for("read-only", "Fix:")
    assert not re.search(r"│ +f +\w", screen)


def test_a_folded_row_shows_its_own_problem_and_the_one_below(forester):
    terminal = forester.terminal("--demo", size=(99, 50))
    terminal.wait_for("q quit")
    terminal.type(":ns crm\r ")
    terminal.wait_for(lambda screen: "✗ CannotParseSelector  ✗ IllegalManagedLabel below" in tree_row(screen, "crm"))
    terminal.resize(80, 50)
    terminal.wait_for(lambda screen: tree_row(screen, "crm").rstrip().endswith("✗ CannotParseSelector +1"))


def test_the_wall_lists_errors_before_warnings(forester):
    screen = forester.terminal("--demo", "--wall", size=(160, 50)).wait_for("Problems (16)", "Activity")
    assert "".join(re.findall(r"│ ([✗!]) [A-Z]\w+ +[a-z][^│\n]*$", screen, re.M)) == "✗" * 10 + "!" * 6


def test_zoom_shows_a_long_name_whole(forester):
    name = "-".join(["department"] * 5)
    terminal = forester.terminal("-f", save(forester.home / "forest.json", full(name, f"{name}-gone")), size=(120, 36))
    terminal.wait_for("q quit")
    terminal.press("z")
    terminal.wait_for(f"{name}-gone (missing)", lambda screen: "NAMESPACE" not in screen)
    terminal.press("z")
    terminal.wait_for("NAMESPACE")


def test_an_error_of_hnc_itself_is_shown_under_the_tree_and_leads_the_wall(forester):
    forest = save(forester.home / "forest.json", full("lost", "gone"), deployment(["--included-namespace-regex=("]),
                  policy=False)
    terminal = forester.terminal("-f", forest)
    terminal.wait_for(lambda screen: re.search(r"^ ✗ InvalidFlag .* p explain$", screen, re.M))
    terminal.press("w")
    terminal.wait_for(lambda screen: re.search(r"Problems \(\d\).*\n.*✗ InvalidFlag +HNC ", screen))
