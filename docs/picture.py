#!/usr/bin/env python3
"""Turns a terminal's screen into an SVG picture.

    tmux capture-pane -e -N -p | docs/picture.py [--light] OUTPUT.svg
    PYTHONPATH=tests docs/picture.py --demo 120x32 OUTPUT.svg

Every character is placed in its own cell, and lines and bars are drawn as shapes, so they join in any font.
"""

import argparse
import re
import sys
import tempfile
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from html import escape
from itertools import groupby
from pathlib import Path

WIDTH, HEIGHT, BASELINE, MARGIN = 9, 19, 14, 12  # pixels

# The sixteen numbered colours, then text and background.
DARK = ("#21252b #e06c75 #98c379 #e5c07b #61afef #c678dd #56b6c2 #c8ccd4 "
        "#6b7280 #ff7b86 #b1e18b #ffd68a #7cc3ff #de95f5 #6fd3e0 #ffffff #d7dae0 #16181d").split()
LIGHT = ("#000000 #c01c28 #1a7f37 #9a6700 #0b5cd5 #8f3fb0 #0f7b8a #d0d0d0 "
         "#6e7781 #e5383b #2da44e #bf8700 #218bff #b15fd6 #2a9db0 #ffffff #1f2328 #ffffff").split()
TEXT, BACKGROUND = 16, 17

# The sides of its cell that a line reaches: left, right, up, down.
ARMS = {"─": "lr", "│": "ud", "┌": "rd", "┐": "ld", "└": "ru", "┘": "lu", "├": "udr", "┤": "udl", "┬": "lrd",
        "┴": "lru", "┼": "lrud", "╭": "rd", "╮": "ld", "╰": "ru", "╯": "lu"}
EIGHTHS = "▏▎▍▌▋▊▉█"
SHADES = "░▒▓"
LINE_DRAWING = str.maketrans("qxlkmjtuwvna0", "─│┌┐└┘├┤┬┴┼▒█")  # what letters mean between shift-out and shift-in
ATTRIBUTES = {1: "bold", 2: "dim", 3: "italic", 4: "underline", 7: "reverse"}


@dataclass(frozen=True)
class Style:
    ink: str
    paper: str
    attributes: frozenset[str] = frozenset()

    def colors(self) -> tuple[str, str]:
        return (self.paper, self.ink) if "reverse" in self.attributes else (self.ink, self.paper)


@dataclass
class Cell:
    text: str
    column: int
    width: int
    style: Style


def extended_color(codes: Iterator[int], palette: list[str]) -> str:
    if next(codes) == 2:
        levels = [next(codes) for _ in range(3)]
    elif (number := next(codes)) < 16:
        return palette[number]
    elif number < 232:
        levels = [step and 55 + 40 * step for step in ((number - 16) // 6 ** power % 6 for power in (2, 1, 0))]
    else:
        levels = [8 + 10 * (number - 232)] * 3
    return "#" + bytes(levels).hex()


def restyle(style: Style, sequence: str, palette: list[str]) -> Style:
    codes = (int(code.partition(":")[0] or 0) for code in sequence.split(";"))
    for code in codes:
        if code == 0:
            style = Style(palette[TEXT], palette[BACKGROUND])
        elif code in ATTRIBUTES:
            style = replace(style, attributes=style.attributes | {ATTRIBUTES[code]})
        elif code - 20 in ATTRIBUTES:
            ended = {"bold", "dim"} if code == 22 else {ATTRIBUTES[code - 20]}
            style = replace(style, attributes=style.attributes - ended)
        elif code // 10 in (3, 4, 9, 10):
            is_ink, digit = code // 10 in (3, 9), code % 10
            color = (extended_color(codes, palette) if digit == 8 else
                     palette[TEXT if is_ink else BACKGROUND] if digit == 9 else palette[digit + 8 * (code >= 90)])
            style = replace(style, ink=color) if is_ink else replace(style, paper=color)
    return style


def parse(capture: str, palette: list[str]) -> Iterator[list[Cell]]:
    style, shifted = Style(palette[TEXT], palette[BACKGROUND]), False  # both carry over from line to line
    for line in capture.removesuffix("\n").split("\n"):
        row: list[Cell] = []
        for sequence, char in re.findall(r"\x1b\[([\d;:]*)m|(.)", line):
            if not char:
                style = restyle(style, sequence, palette)
            elif char in "\x0e\x0f":
                shifted = char == "\x0e"
            elif row and unicodedata.category(char) in ("Mn", "Me", "Cf"):
                row[-1].text += char
            else:
                row.append(Cell(char.translate(LINE_DRAWING) if shifted else char,
                                row[-1].column + row[-1].width if row else 0,
                                2 if unicodedata.east_asian_width(char) in "WF" else 1, style))
        yield row


def box(x: int, y: int, width: int, height: int) -> str:
    return f"M{x} {y}h{width}v{height}h{-width}z"


def shape(cell: Cell) -> str:
    """The outline of a line or a bar, or nothing for a character that the font draws."""
    x, across, down = cell.column * WIDTH, WIDTH // 2, HEIGHT // 2
    if cell.text in EIGHTHS:
        return box(x, 0, WIDTH * (EIGHTHS.index(cell.text) + 1) // 8, HEIGHT)
    if cell.text == "┃":
        return box(x + across - 1, 0, 3, HEIGHT)
    arms = {"l": box(x, down, across + 1, 1), "r": box(x + across, down, WIDTH - across, 1),
            "u": box(x + across, 0, 1, down + 1), "d": box(x + across, down, 1, HEIGHT - down)}
    return "".join(arms[side] for side in ARMS.get(cell.text, ""))


def draw_run(style: Style, cells: list[Cell], background: str) -> Iterator[str]:
    ink, paper = style.colors()
    left, width = cells[0].column * WIDTH, sum(cell.width for cell in cells) * WIDTH
    if paper != background:
        yield f'<path fill="{paper}" d="{box(left, 0, width, HEIGHT)}"/>'
    outlines = box(left, BASELINE + 2, width, 1) if "underline" in style.attributes else ""
    content = ""
    for cell in cells:
        if outline := shape(cell):
            outlines += outline
        elif cell.text in SHADES:
            opacity = (SHADES.index(cell.text) + 1) / 4
            content += f'<path opacity="{opacity}" d="{box(cell.column * WIDTH, 0, WIDTH, HEIGHT)}"/>'
        elif cell.text != " ":
            content += f'<text x="{(cell.column + cell.width / 2) * WIDTH}" y="{BASELINE}">{escape(cell.text)}</text>'
    if outlines:
        content += f'<path d="{outlines}"/>'
    if content:
        yield f'<g fill="{ink}" class="{" ".join(sorted(style.attributes))}">{content}</g>'


def draw(capture: str, palette: list[str]) -> str:
    rows = list(parse(capture, palette))
    width = max(sum(cell.width for cell in row) for row in rows) * WIDTH + 2 * MARGIN
    height = len(rows) * HEIGHT + 2 * MARGIN
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
             f'viewBox="0 0 {width} {height}" font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="15" '
             'text-anchor="middle" shape-rendering="crispEdges">',
             "<style>.bold{font-weight:bold}.italic{font-style:italic}.dim{opacity:.6}</style>",
             f'<rect width="{width}" height="{height}" fill="{palette[BACKGROUND]}"/>']
    for number, row in enumerate(rows):
        runs = (part for style, cells in groupby(row, lambda cell: cell.style)
                for part in draw_run(style, list(cells), palette[BACKGROUND]))
        parts.append(f'<g transform="translate({MARGIN} {MARGIN + number * HEIGHT})">{"".join(runs)}</g>')
    return "\n".join([*parts, "</svg>\n"])


def capture_demo(size: str, keys: list[str]) -> str:
    from harness.forester import Forester  # only here, so that drawing a capture needs nothing but this file

    columns, rows = map(int, size.split("x"))
    with tempfile.TemporaryDirectory() as home, closing(Forester(Path(home))) as forester:
        terminal = forester.terminal("--demo", size=(columns, rows))
        terminal.wait_for("namespaces")
        terminal.press(*keys)
        return terminal.wait_still(colors=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("output", type=Path)
    parser.add_argument("--light", action="store_true", help="a light background")
    parser.add_argument("--demo", metavar="COLUMNSxROWS", help="picture forester --demo instead of standard input")
    parser.add_argument("--keys", default="", help="what to press in the demo first, such as 'j j m'")
    args = parser.parse_args()
    capture = capture_demo(args.demo, args.keys.split()) if args.demo else sys.stdin.buffer.read().decode()
    args.output.write_text(draw(capture, LIGHT if args.light else DARK), encoding="utf-8")


if __name__ == "__main__":
    main()
