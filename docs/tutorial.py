#!/usr/bin/env python3
"""Follows tutorial.md as a reader would, and fails if the program does not do what it says.

Usage: PYTHONPATH=tests docs/tutorial.py [DIRECTORY]     With a directory, it also draws the pictures there.
"""

import re
import shlex
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from harness.forester import Forester
from harness.terminal import Terminal
from picture import DARK, draw

SIZE = 100, 28


def take_step(terminal: Terminal, to_type: str, to_look_for: str) -> None:
    for text, key in re.findall(r"`(.+?)`|<kbd>(.+?)</kbd>", to_type):
        if text:
            terminal.type(text)
        else:
            terminal.press("Escape" if key == "Esc" else key)
    terminal.wait_for(*re.findall(r"`(.+?)`", to_look_for))


def follow(tutorial: str, forester: Forester, pictures: Path | None) -> int:
    """Returns how many steps and commands it took."""
    opening, *commands = re.findall(r"^forester (--demo.*)", tutorial, re.M)
    terminal = forester.terminal(*shlex.split(opening), size=SIZE)
    terminal.wait_for("namespaces")
    steps = 0
    for line in tutorial.splitlines():
        if row := re.match(r"\| ([`<].*?) \| (.*?) \|", line):
            take_step(terminal, row[1], row[2])
            steps += 1
        elif pictures and (picture := re.fullmatch(r"!\[.*\]\(pictures/(.*)\)", line)):
            (pictures / picture[1]).write_text(draw(terminal.wait_still(colors=True), DARK), encoding="utf-8")
    for command in commands:
        forester.run(*shlex.split(command))
    return steps + len(commands)


def main() -> None:
    tutorial = Path(__file__).with_suffix(".md").read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as home, closing(Forester(Path(home))) as forester:
        print(follow(tutorial, forester, Path(sys.argv[1]) if sys.argv[1:] else None), "steps work")


if __name__ == "__main__":
    main()
