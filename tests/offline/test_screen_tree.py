"""The tree and its details, on the example forest."""

import base64
import re

import pytest

from harness.manifests import anchor, full, save
from harness.screens import click, select, tree_row
from harness.system import wait_until


def selected(screen):
    return re.search(r"STATUS.*[│┃] (\S+)", screen)[1]


def wait_selected(terminal, name):
    return terminal.wait_for(lambda screen: "STATUS" in screen and selected(screen) == name)


def test_every_namespace_has_a_row(forester, demo):
    screen = demo.screen()
    names = forester.run("--demo", "tree", "-o", "name").stdout.split()
    assert len(names) == 41 and [name for name in names if not tree_row(screen, name)] == []


def test_a_cause_stands_out_from_what_it_halts_by_colour_glyph_and_word(demo):
    screen = demo.screen(colors=True)
    cause = re.search(r"((?:\x1b\[[\d;]*m)+)✗ IllegalParent", screen)[1]
    halted = re.search(r"((?:\x1b\[[\d;]*m)+)↳ ActivitiesHalted", screen)[1]
    assert "31m" in cause and cause != halted


def test_a_folded_branch_carries_the_worst_state_below_it(demo):
    select(demo, "globex")
    demo.press("Space")
    demo.wait_for("▸ globex (10)", lambda screen: "✗ CannotParseSelector below" in tree_row(screen, "globex"),
                  lambda screen: not tree_row(screen, "crm"))


def test_left_folds_and_then_goes_to_the_parent(demo):
    select(demo, "shop")
    demo.press("Left")
    demo.wait_for("▸ shop (2)")
    demo.press("Left")
    wait_selected(demo, "acme")


def test_a_filter_keeps_ancestors_and_finds_what_is_folded(demo):
    demo.press("*")
    demo.wait_for("▸ acme")
    demo.type("/paym")
    screen = demo.wait_for("1 match")
    assert [bool(tree_row(screen, name)) for name in ("acme", "shop", "payments", "web")] == [True, True, True, False]
    demo.press("Enter", "Escape")
    assert selected(demo.wait_for("globex")) == "payments"


@pytest.mark.parametrize("term, count", [("is:external", 1), ("team=shop", 3), ("@shop-devs", 3), ("is:sub pr-", 2),
                                         ("pymnts", 1), ("nothing-here", 0)])
def test_the_terms_of_a_filter(demo, term, count):
    demo.type(f"/{term}")
    demo.wait_for(f"/{term} ", f" {count} match")


def test_the_next_problem_skips_namespaces_that_are_only_halted(forester):
    forest = save(forester.home / "forest.json", full("first"), full("lost", "gone"), full("child", "lost"),
                  full("orphan", "nowhere"))
    terminal = forester.terminal("-f", forest)
    wait_selected(terminal, "first")
    for key, name in ("n", "lost"), ("n", "orphan"), ("n", "lost"), ("N", "orphan"):
        terminal.press(key)
        wait_selected(terminal, name)


@pytest.mark.parametrize("name, tab, pattern", [
    ("web", "1", r"acme › shop › web"),
    ("pr-412", "1", r"Cascading deletion: enabled by previews"),
    ("previews", "2", r"env +prod +acme \(overrides own: dev\)"),
    ("web", "3", r"org-notes +from acme: it has the annotation"),
    ("crm", "3", r"CannotParseSelector"),
    ("web", "4", r"group acme-sre +admin +acme"),
    ("etl", "5", r"cpu +500m left +data/compute"),
    ("web", "6", r"kind: SubnamespaceAnchor"),
])
def test_the_tabs_of_the_details(demo, name, tab, pattern):
    select(demo, name)
    demo.press(tab)
    demo.wait_for(lambda screen: re.search(pattern, screen))


def test_a_subject_filters_the_tree(demo):
    select(demo, "web")
    demo.press("4", "Enter", "j", "j", "Enter")
    demo.wait_for("/@shop-devs", "3 matches")


def test_long_lists_take_one_row_beside_the_tree_and_are_whole_in_the_details(forester):
    children = [f"a-child-with-a-long-name-{number}" for number in range(6)]
    forest = save(forester.home / "forest.json", full("parent"), [anchor(child, "parent") for child in children])
    terminal = forester.terminal("-f", forest)

    def details(screen):
        return [re.split("[│┃] ", line)[-1].rstrip() for line in screen.splitlines()[5:13]]

    beside = details(terminal.wait_for("Children  a-child", "Cascading"))
    assert re.fullmatch(r"Children  a-child-with-a-long-name-0,…", beside[2])
    assert beside[3].endswith("│") and beside[4].startswith("Cascading")
    terminal.press("Enter")
    terminal.wait_for(lambda screen: re.findall(r"a-child[\w-]+", " ".join(details(screen))) == children)
    terminal.press("Escape")
    terminal.wait_for(lambda screen: details(screen) == beside)


def test_on_a_narrow_terminal_the_details_are_a_page(demo):
    select(demo, "web")
    demo.resize(80, 24)
    demo.wait_gone("Ancestry")
    demo.press("Enter")
    assert "NAMESPACE" not in demo.wait_for("acme › shop › web")
    demo.press("Escape")
    demo.wait_for("NAMESPACE")


def test_help_and_commands_come_from_the_same_table(demo):
    demo.type("?/next\r")
    demo.wait_for("Go to the next problem :next")
    demo.press("q")
    demo.type(":prob\t\r")
    demo.wait_for("AFFECTS")
    demo.type(":frobnicate\r")
    demo.wait_for('There is no command "frobnicate"')
    demo.type(":q\r")
    assert demo.wait_exit() == 0


def test_subtrees_can_be_named(forester):
    screen = forester.terminal("--demo", "shop", "legacy").wait_for("payments", "batch")
    assert not tree_row(screen, "acme") and not tree_row(screen, "globex")


def test_the_mouse_selects_folds_and_scrolls(forester):
    demo = forester.terminal("--demo", size=(160, 50), env={"TERM": "xterm-256color"})
    row = next(number for number, line in enumerate(demo.wait_for("q quit").splitlines()) if tree_row(line, "globex"))
    click(demo, 8, row)
    wait_selected(demo, "globex")
    click(demo, 1, row)
    demo.wait_for("▸ globex")
    click(demo, 8, row, button=65)
    wait_selected(demo, "kube-public")
    click(demo, demo.screen().splitlines()[2].index("YAML"), 2)
    demo.wait_for("apiVersion: v1")


def test_copying_uses_osc_52(demo):
    select(demo, "shop")
    demo.press("c", "Y")

    def copied():
        texts = [base64.b64decode(text).decode() for text in re.findall(rb"\x1b\]52;c;(.*?)\a", demo.output())]
        return len(texts) == 2 and texts

    name, manifests = wait_until(copied, "two copies")
    assert name == "shop" and "kind: HierarchyConfiguration" in manifests


def test_themes_switch_live_and_a_bad_one_names_its_line(forester, demo):
    forester.write(".config/forester/themes/mine.yaml", "text: {}\nerror: {fg: 201}\n")
    forester.write(".config/forester/themes/broken.yaml", "text: {}\nerror: {fg: crimson}\n")
    demo.type(":theme mine\r")
    wait_until(lambda: "38;5;201m" in demo.screen(colors=True), "the new colour")
    demo.type(":theme broken\r")
    demo.wait_for("broken.yaml:2")


def test_the_config_file_sets_the_theme(forester):
    forester.write(".config/forester/config.yaml", "theme: light\n")
    terminal = forester.terminal("--demo")
    terminal.wait_for("acme")
    assert "48;5;" in terminal.screen(colors=True)


@pytest.mark.parametrize("size", [(80, 24), (160, 50)])
def test_a_wall_screen_is_read_only_and_needs_no_key(forester, size):
    terminal = forester.terminal("--demo", "--wall", size=size)
    terminal.wait_for("read-only", "NAMESPACE", "Problems (", "✗ IllegalParent", "Activity")
    terminal.press("m")
    terminal.wait_for("The move command is not available in read-only mode")


def test_a_name_that_does_not_exist_is_reported(forester):
    forester.terminal("--demo", "nowhere", "shop").wait_for("nowhere is neither a namespace nor a command")


def test_a_lone_root_opens_unfolded_however_large(forester):
    items = [{"apiVersion": "hnc.x-k8s.io/v1alpha2", "kind": "SubnamespaceAnchor",
              "metadata": {"name": f"app{number:02}", "namespace": "big"}} for number in range(60)]
    path = forester.write("big.json", {"apiVersion": "v1", "kind": "List", "items": items})
    forester.terminal("-f", path, size=(80, 24)).wait_for("▾ big", "app00")


def test_a_nearly_full_quota_is_explained_on_a_narrow_screen(forester):
    terminal = forester.terminal("--demo", size=(80, 24))
    terminal.wait_for("acme")
    terminal.type(":ns data\r")
    terminal.wait_for("! QuotaNearlyFull  compute: cpu is 97% used")


def background_of(screen, text):
    """The colour behind the first occurrence of a text, in a screen with its SGR sequences."""
    return re.findall(r"\x1b\[(?:[\d;]*;)?(48;5;\d+|4[0-79])m", screen[:screen.index(text)])[-1]


def test_the_header_the_cursor_and_each_mode_have_their_own_colour(forester):
    terminal = forester.terminal("--demo", "--read-only")
    terminal.wait_for("q quit")
    terminal.press("D")
    terminal.wait_for("DRAFT")
    screen = terminal.screen(colors=True)
    assert len({background_of(screen, text) for text in ("demo", "read-only", "DRAFT", "▾ acme")}) == 4


def test_the_divider_shows_which_pane_has_the_focus(demo):
    assert "┃" not in demo.screen()
    demo.press("Enter")
    demo.wait_for("┃ acme")
    demo.press("Escape")
    demo.wait_for("│ acme")


def test_the_help_finds_a_key_by_a_synonym(demo):
    demo.type("?/reparent\r")
    demo.wait_for("Move the namespace", lambda screen: "Delete" not in screen)


def test_tree_takes_all_namespaces_as_kubectl_hns_does(forester):
    assert forester.run("--demo", "tree", "-A").stdout == forester.run("--demo", "tree").stdout


def test_a_digit_typed_ahead_leaves_the_focus_in_the_tree(demo):
    demo.press("p")
    demo.wait_for("AFFECTS")
    demo.type("q6")
    assert "┃" not in demo.wait_for("kind: Namespace")
