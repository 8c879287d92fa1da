"""Marks, searches, the wall, the hint bar and the jump to other programs, against a real API server."""

import re

from harness.screens import confirm, go_to, mark, tree_row


def test_deleting_takes_the_marks_and_never_the_row_under_the_cursor(demo):
    mark(demo, "previews", "pr-412", "pr-415", "ios")
    go_to(demo, "android")
    demo.press("C-d")
    screen = demo.wait_for("Delete 4 namespaces", "to confirm")
    word = re.search(r"Type (.*) to confirm", screen)[1]
    assert word not in {"previews", "pr-412", "pr-415", "ios", "android"}
    screen = confirm(demo, word)
    assert "37 namespaces" in screen and tree_row(screen, "android") and not tree_row(screen, "ios")
