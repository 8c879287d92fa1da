"""Forms and reviews, on the example forest, where changes are settled in memory."""

import re

import pytest

from harness.manifests import full, save, secret
from harness.screens import click, confirm, select, tree_row

WITH_MOUSE = {"TERM": "xterm-256color"}


def row(*cells):
    """A condition: some line has these cells, in columns of any width."""
    return re.compile(" +".join(map(re.escape, cells))).search


def test_the_picker_lists_an_illegal_parent_with_why(demo):
    select(demo, "data")
    demo.type("mkube-sy")
    demo.wait_for(lambda screen: re.search(r"kube-system +✗ .*excluded", screen))
    demo.press("C-u")
    demo.type("etl")
    demo.wait_for(lambda screen: re.search(r"etl +✗ .*cycle", screen))


@pytest.mark.parametrize("keys", ["t a", "t x y BSpace BSpace a", "t a x BSpace", "a Home t", "x t a Home DC"])
def test_the_picker_lists_the_same_however_the_text_came_about(demo, keys):
    select(demo, "shop")
    demo.press("m", *keys.split())
    listed = r"New parent +ta .*\n +data +in acme\n +training +in ml\n +logistics\S+ .*\n +trial +in globex\n\n"
    demo.wait_for("3 namespaces affected", lambda screen: re.search(listed, screen))


def test_a_destructive_move_is_reviewed_confirmed_by_name_and_undone(demo):
    select(demo, "shop")
    demo.type("mglobex\r")
    demo.wait_for("! Overwrite", "! OverQuota", row("- access", "group acme-sre", "loses admin"))
    demo.press("Tab", "Tab")
    demo.wait_for('{"spec":{"parent":"globex"}}')
    demo.type("y\r")
    demo.wait_for("Type exactly shop")
    demo.press("C-u")
    assert "globex › shop" in confirm(demo, "shop")
    demo.press("u")
    demo.wait_for("! CannotComeBack", "web's own Secret registry")
    assert "acme › shop" in confirm(demo)


def test_enter_alone_never_confirms_and_escape_keeps_what_was_typed(demo):
    select(demo, "shop")
    demo.type("asearch\r\r\r")
    demo.wait_for("Enter does not confirm", "41 namespaces")
    demo.press("Escape")
    demo.wait_for(lambda screen: re.search(r"Name +search", screen))


def test_a_subnamespace_is_added_with_its_values_in_one_step(demo):
    select(demo, "shop")
    demo.type("asearch\tacme.io/tier=gold\t\tacme.io/contact=Zoë\r")
    screen = confirm(demo)
    assert re.search(r"acme.io/tier +gold +own anchor", screen) and re.search(r"acme.io/contact +Zoë", screen)


@pytest.mark.parametrize("typed, reason", [("kube-public", "excluded"), ("Search", "only a-z"),
                                           ("crm", "already exists")])
def test_the_reason_stands_beside_the_name(demo, typed, reason):
    demo.type(f"a{typed}")
    demo.wait_for(lambda screen: re.search(rf"Name +{typed} +✗ .*{reason}", screen))


def test_the_label_form_shows_the_policy_and_warns_of_an_ancestor(demo):
    select(demo, "web")
    demo.type("eenv=dev")
    demo.wait_for("keys: env, team", lambda screen: re.search(r"env=dev +! .*env=prod from acme", screen))
    demo.type("\towner=me")
    demo.wait_for(lambda screen: re.search(r"owner=me +✗ owner is not a managed label", screen))


def test_erasing_an_entry_removes_its_key(demo):
    select(demo, "previews")
    demo.wait_for("overrides own: dev")
    demo.press("e", "C-u", "Enter")
    assert "overrides own" not in confirm(demo)


def test_lines_are_edited_as_in_a_shell(demo):
    demo.type("aone-two-three")
    demo.press("C-w", "BSpace", "C-a", "Delete", "x", "End", "Left", "y", "C-k")
    demo.wait_for(lambda screen: re.search(r"Name +xne-twy( |$)", screen, re.M))


def test_a_subnamespace_opens_on_the_way_of_moving_that_works(demo):
    select(demo, "kafka")
    demo.type("mshop\t \r")
    demo.wait_for("kafka is a subnamespace of data", "HNC does not allow this", "nothing was sent")
    demo.press("Escape")
    demo.wait_gone("New parent")
    demo.type("mshop")
    demo.wait_for("● Move it and make it a subnamespace", "A subnamespace can move only this way", "✓ Valid")
    demo.press("Enter")
    demo.wait_for("delete anchor kafka in data", "create anchor kafka in shop")
    assert "subnamespace of shop" in confirm(demo)


def test_a_deletion_lists_what_goes_and_what_is_orphaned(demo):
    select(demo, "data")
    demo.press("C-d")
    demo.wait_for("cascading deletion is disabled")
    demo.press("Escape", "C", "Enter")
    confirm(demo)
    demo.press("C-d")
    demo.wait_for("Cascading deletion is enabled on data",
                  "4 namespaces will be deleted",
                  "In data, etl, kafka, warehouse", row("+ condition", "ActivitiesHalted", "ParentMissing"))
    assert "ParentMissing" in tree_row(confirm(demo, "data"), "ml")


def test_a_namespace_is_converted_both_ways(demo):
    select(demo, "web")
    for kind in ("full", "sub"):
        demo.press("T", "Enter")
        assert kind in tree_row(confirm(demo), "web")


def test_all_that_a_filter_matches_is_changed_in_one_review(demo):
    demo.type("/is:sub pr-\rX")
    demo.wait_for("2 marked")
    demo.type("eacme.io/tier=tin\r")
    demo.wait_for("Label 2 namespaces")
    confirm(demo)
    demo.type("/acme.io/tier=tin")
    demo.wait_for("2 matches")


def test_the_fix_of_each_error_opens_filled_in_and_cures_it(forester, demo):
    problems = forester.json("--demo", "check", status=1)["problems"]
    demo.press("p")
    for problem in (problem for problem in problems if problem["level"] == "error"):
        heading = re.compile(rf"✗ {problem['code']} +{problem['namespace']}")
        demo.wait_for(heading.search)
        demo.press("g", "Enter")
        if problem["code"] == "CannotParseSelector":
            demo.press("C-u")
            demo.type("env notin (prod)")
        if "--anchor-in" not in problem["fix"]:
            demo.press("Enter")
        assert not heading.search(confirm(demo))
    assert "✗" not in demo.screen()


def test_receivers_light_up_as_a_selector_is_typed(demo):
    select(demo, "shop")
    demo.press("3", "Enter", "e", "t", "Tab")
    demo.type("!web")
    demo.wait_for(lambda screen: "gets a copy" in tree_row(screen, "payments"),
                  lambda screen: "gets a copy" not in tree_row(screen, "web"))
    demo.type("b")
    demo.wait_for("no namespace called webb")


def test_editing_a_copy_is_refused_with_a_jump_to_its_source(demo):
    select(demo, "payments")
    demo.press("3", "Enter", "G", "k", "k", "k", "e")
    refusal = re.compile(r"copy cannot be edited.* its source in ([a-z]+)")
    origin = refusal.search(demo.wait_for(refusal.search))[1]
    demo.press("Enter", "e")
    demo.wait_for(lambda screen: re.search(rf"Propagation of .* from {origin}", screen))


def test_modes_take_short_names_and_refuse_role_bindings(demo):
    demo.type("Marolebinding")
    demo.wait_for("give it an exception")
    demo.press("C-u")
    demo.type("netpol\tr\r")
    demo.wait_for("Remove mode deletes every copy")
    screen = confirm(demo, "networkpolicies.networking.k8s.io")
    assert re.search(r"networkpolicies.networking.k8s.io +Remove +\d+ +0", screen)


def test_a_quota_warns_of_use_and_of_an_ancestor(demo):
    select(demo, "data")
    demo.press("5", "Q", "C-u")
    demo.type("cpu=10")
    demo.wait_for("cpu=10 is below the current usage of 19.5")
    demo.type("0")
    demo.wait_for("cpu=100 is above the 48 that quota acme/compute allows")
    demo.press("Enter")
    assert "of 100" in confirm(demo)


def test_a_review_of_500_namespaces_fits_the_smallest_screen(forester):
    def hierarchy(name, **spec):
        return {"apiVersion": "hnc.x-k8s.io/v1alpha2", "kind": "HierarchyConfiguration",
                "metadata": {"name": "hierarchy", "namespace": name}, "spec": spec}

    items = [hierarchy(name, labels=[{"key": "env", "value": name}]) for name in ("old", "new")]
    items += [hierarchy("big", parent="old"), *(hierarchy(f"app{number}", parent="big") for number in range(499))]
    terminal = forester.terminal("-f", forester.write("big.json", {"apiVersion": "v1", "kind": "List", "items": items}),
                                 size=(80, 24))
    terminal.wait_for("502 namespaces")
    select(terminal, "big")
    terminal.type("mnew\r")
    assert " more" not in terminal.wait_for("Press y", "In big and its 499 descendants",
                                            row("~ label", "env", "old → new"))


def test_a_confirmation_typed_before_the_review_was_drawn_does_not_count(demo):
    demo.type("asearch\ry")
    demo.wait_for("typed before this review was on screen", "Press y", "41 namespaces")


def test_a_resource_that_begins_alike_comes_first(demo):
    demo.type("Manetp\ti\r")
    demo.wait_for("Set networkpolicies.networking.k8s.io to Ignore")


def test_long_names_can_be_read_and_told_apart_on_the_smallest_screen(demo):
    demo.resize(80, 24)
    for ending in ("12345", "12346"):
        name = f"initech-payments-ledger-reconciliation-preview-pr-{ending}"
        select(demo, "payments")
        demo.type(f"a{name}\t")
        demo.wait_for(lambda screen: re.search(rf"Name +{name}", screen))
        demo.press("Enter")
        confirm(demo)
    demo.wait_for(lambda screen: len(re.findall(r"initech\S*…\S*pr-1234[56] +sub", screen)) == 2)


def click_on(terminal, text):
    lines = terminal.wait_for(text).splitlines()
    row = max(number for number, line in enumerate(lines) if text in line)
    click(terminal, lines[row].index(text), row)


def open_forest(forester, *items):
    terminal = forester.terminal("-f", save(forester.home / "forest.json", *items), env=WITH_MOUSE)
    terminal.wait_for("NAMESPACE")
    return terminal


@pytest.mark.parametrize("keys, changes", [
    ("dev", ["~ label env prod → dev"]),
    ("env=dev", ["~ label env prod → dev"]),
    ("team=blue", ["~ label team red → blue"]),
    ("\tblue", ["~ label team red → blue"]),
    ("acme.io/tier=gold", ["+ label acme.io/tier gold"]),
    ("\t\tenv=dev", ["~ label env prod → dev"]),
    ("team-", ["- label team red"]),
    ("\x05-eu", ["~ label env prod → prod-eu"]),
    ("\x7fteam=blue", ["~ label team red → blue"]),
    ("dev\tacme.io/tier=gold", ["+ label acme.io/tier gold", "~ label env prod → dev"])])
def test_what_is_typed_in_the_label_form_changes_that_label_and_no_other(forester, keys, changes):
    terminal = open_forest(forester, full("shop", labels={"env": "prod", "team": "red"}))
    terminal.type(f"e{keys}\r")
    rows = [" ".join(line.split()) for line in terminal.wait_for("Press y").splitlines()]
    assert [line for line in rows if re.match("[-+~] label ", line)] == changes


def test_the_value_of_an_annotation_can_contain_an_equals_sign(forester):
    terminal = open_forest(forester, full("shop", annotations={"acme.io/nodes": "env=prod"}))
    terminal.type("e\tkubernetes.io/os=linux\r")
    terminal.wait_for(row("~ annotation", "acme.io/nodes", "env=prod → kubernetes.io/os=linux"))


def listed_parents(screen):
    return re.findall(r"^ {14}(\S+)", screen.partition("New parent")[2].partition("\n How")[0], re.M)


@pytest.fixture
def conflicting(forester):
    """Of the team-* namespaces, only team-d and team-eu can become the parent of shop as things are."""
    terminal = open_forest(forester, full("shop"), secret("key", "shop"), full("team-a", "shop"), full("team-b"),
                           secret("key", "team-b"), full("team-d"), full("team-e", "shop"), full("team-eu"))
    terminal.type(":ns shop\rm")
    return terminal


def test_valid_parents_come_first_but_a_whole_name_is_never_skipped(conflicting):
    conflicting.wait_for(lambda screen: listed_parents(screen)[:4] == ["(none:", "team-d", "team-eu", "shop"])
    conflicting.type("team-")
    conflicting.wait_for(lambda screen: listed_parents(screen)[:2] == ["team-d", "team-eu"])
    conflicting.type("e")
    conflicting.wait_for(lambda screen: listed_parents(screen)[-2:] == ["team-e", "team-eu"])


def test_a_conflict_offers_to_replace_the_objects(conflicting):
    conflicting.type("team-d")
    assert "On conflict" not in conflicting.wait_for("✓ Valid")
    conflicting.type("\x7fb")
    click_on(conflicting, "○ Delete its own conflicting objects")
    conflicting.wait_for("✓ Valid")
    conflicting.press("Enter")
    conflicting.wait_for("! Overwrite", "Type shop to confirm")


def test_the_mouse_chooses_rows_choices_fields_and_tabs(forester):
    demo = forester.terminal("--demo", env=WITH_MOUSE)
    demo.wait_for("41 namespaces")
    select(demo, "shop")
    demo.press("m")
    demo.wait_for("New parent")
    click_on(demo, "android         in mobile")
    demo.wait_for("✓ Valid")
    click_on(demo, "○ Move it and make")
    demo.wait_for("● Move it and make")
    demo.press("Enter")
    demo.wait_for("shop under android", "Summary")
    click_on(demo, "Requests")
    demo.wait_for('{"spec":{"parent":"android"}}')
    click_on(demo, "By namespace")
    demo.wait_for(lambda screen: re.search(r"^ In payments$", screen, re.M))
