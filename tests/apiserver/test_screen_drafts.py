"""Drafts in the UI."""

import pytest

from harness import faults
from harness.screens import add_step, open_draft, save_draft, tree_row
from harness.system import wait_until


@pytest.mark.parametrize("is_still_reading", [False, True])
def test_read_only_drafts_but_sends_nothing(cluster, forester, http_relay, is_still_reading):
    cluster.namespace("acme")
    cluster.namespace("shop")
    cluster.audit.clear()
    if is_still_reading:
        http_relay.inject(faults.Hold(), path="/hierarchicalresourcequotas", times=None)
    terminal = open_draft(forester, cluster, "--read-only", server=http_relay.url)
    add_step(terminal, "shop", "macme\r")
    terminal.type("\ry")
    terminal.wait_for("cannot be applied in read-only mode")
    save_draft(terminal, "move.yaml")
    assert not cluster.audit.writes() and not cluster.parent_of("shop")


def test_a_step_that_the_cluster_invalidates_is_marked_and_the_rest_stays_live(cluster, forester):
    cluster.namespace("acme")
    cluster.namespace("shop")
    terminal = open_draft(forester, cluster)
    add_step(terminal, "shop", "macme\r")
    cluster.namespace("cart", "shop")
    cluster.namespace("elsewhere")
    terminal.wait_for(lambda screen: tree_row(screen, "cart") and tree_row(screen, "elsewhere"))
    cluster.set_parent("acme", "shop")
    terminal.wait_for("DRAFT ✗ step 1", "cycle")
    cluster.set_parent("acme", None)
    terminal.wait_for("DRAFT 1 step", lambda screen: "moved" in tree_row(screen, "shop"))


def test_a_key_stops_a_run_and_the_draft_shows_what_is_left(cluster, forester):
    cluster.namespace("acme")
    terminal = open_draft(forester, cluster)
    add_step(terminal, "acme", "alab\r")
    add_step(terminal, "lab", "abench\r")
    terminal.type("\r")
    terminal.wait_for("Press y", "the server accepts")
    terminal.press("y")
    wait_until(lambda: cluster.get("SubnamespaceAnchor", "lab", "acme"), "the first write")
    terminal.wait_for("step 2 of 2", "stop between steps")  # no controller makes the namespace
    terminal.press("s")
    terminal.wait_for("written: step 1", "not written: step 2")
    terminal.press("Escape")
    terminal.wait_for("DRAFT 2 steps", "(unsaved)")
