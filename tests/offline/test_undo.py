"""Undo, each time by a new process."""

from harness.screens import confirm, select


def test_in_the_demo_a_second_u_goes_further_back_and_nothing_is_stored(demo, forester):
    for name in "shop", "data":
        select(demo, name)
        demo.press("C", "Enter")
        confirm(demo)
    for number in 2, 1:
        demo.press("u")
        demo.wait_for(f"Undo change {number}")
        confirm(demo)
    demo.press("u")
    demo.wait_for("every change made here has been undone")
    assert not forester.state.exists()
