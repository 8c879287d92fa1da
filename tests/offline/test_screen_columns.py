"""Filters, columns and their order on screen, over a cluster."""

from harness.api import HNC
from harness.screens import tree_row, wait_shown


def test_a_term_that_is_not_understood_is_named_and_marks_nothing(demo):
    demo.type("/shop age>3")
    demo.wait_for('"age>3" is not understood: compare age', "not understood")
    demo.type("\rX")
    assert "◆" not in demo.wait_for("Nothing was marked")
    demo.type("/under:nowhere")
    demo.wait_for("there is no namespace nowhere")


def test_a_column_gives_way_before_a_name_does(forester):
    forester.write(".config/forester/config.yaml", "columns: [kind, age, descendants, quota, cascade, label:team]\n")
    terminal = forester.terminal("--demo", size=(110, 24))
    assert "Overview" not in terminal.wait_for("TEAM")  # and the details give way before a column does
    terminal.resize(80, 24)
    terminal.type(":columns kind age descendants quota cascade label:team label:env label:acme.io/tier\r")
    assert tree_row(terminal.wait_for("+3 cols"), "kube-node-lease")


def test_a_draft_is_sorted_and_filtered_as_it_will_be(forester):
    terminal = forester.terminal("--demo", "--sort-by=-descendants", "acme", "globex", size=(160, 50))
    terminal.wait_for("q quit")
    terminal.type("D/shop\rmglobex")
    terminal.wait_for("✓ Valid")
    terminal.type(f"\r/globex.tree.{HNC}/depth=1\r")
    wait_shown(terminal, "globex crm mobile shop sandbox trial")
