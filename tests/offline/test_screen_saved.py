"""The main views of the demo, compared with the screens saved in tests/screens.

After a deliberate change, run these tests with FORESTER_SAVE_SCREENS=1 and review the difference in Git.
"""

import os

import pytest

from harness.system import TESTS

# The name of the file, which ends in the terminal's size, and what to type.
SCREENS = {
    "tree-80x24": "j",
    "tree-120x36": ":ns batch\r",
    "tree-200x50": ":ns serving-recommendations\r",
    "filter-80x24": "/is:problem\r",
    "problems-80x24": "pj",
    "problems-120x36": "p",
    "help-80x24": "?",
    "wall-80x24": "w",
    "wall-200x50": "w",
    "overview-80x24": ":ns legacy\r1",
    "labels-80x24": ":ns previews\r2",
    "propagation-120x36": ":ns serving-recommendations\r3",
    "propagation-zoomed-120x36": ":ns acme\r3z",
    "source-80x24": ":ns shop\r3\r",
    "access-80x24": ":ns web\r4",
    "revoke-inherited-80x24": ":ns serving-recommendations\r4-",
    "long-ancestry-120x36": ":ns serving-recommendations\r",
    "quota-120x36": ":ns ml\r5\r",
    "modes-80x24": "M",
    "health-80x24": "I",
    "draft-120x36": "D:ns shop\rmglobex\r",
}


@pytest.mark.parametrize("name", SCREENS)
def test_a_view_looks_as_saved(forester, name):
    path = TESTS / "screens" / f"{name}.txt"
    columns, rows = map(int, name.rpartition("-")[2].split("x"))
    terminal = forester.terminal("--demo", size=(columns, rows))
    terminal.wait_for("q quit")
    terminal.type(SCREENS[name])
    if os.environ.get("FORESTER_SAVE_SCREENS"):
        path.write_text(terminal.wait_still())
    expected = path.read_text()
    terminal.wait_for(lambda screen: screen == expected)
