"""Measurements, and their Markdown."""

import os
import platform
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

Unit = Callable[[float], str]


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.{0 if seconds >= 0.1 else 1}f} ms"


def memory(mebibytes: float) -> str:
    return f"{mebibytes:.1f} MiB"


def percent(share: float) -> str:
    return f"{share:.3%}"


def count(number: float) -> str:
    return f"{number:,.0f}"


@dataclass
class Row:
    what: str
    unit: Unit
    value: float
    at_most: float | None = None
    others: dict[str, float] = field(default_factory=dict)

    def cells(self) -> list[str]:
        others = [f"{name} {self.unit(value)}" + (f" ({self.value / value:.3g}×)" if value else "")
                  for name, value in self.others.items()]
        target = "" if self.at_most is None else (
            f"{self.unit(self.at_most)}: {'met' if self.value <= self.at_most else '**missed**'}")
        return [self.what, self.unit(self.value), "; ".join(others), target]


def print_header() -> None:
    print("\n| | forester | Others (forester ÷ other) | Target, at most |\n|---|---|---|---|")


def print_rows(title: str, rows: Iterable[Row]) -> None:
    print(f"| **{title}** | | | |")
    for row in rows:
        print(f"| {' | '.join(row.cells())} |", flush=True)


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    gibibytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2 ** 30
    return (f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, "
            f"{gibibytes:.0f} GiB, {platform.freedesktop_os_release()['PRETTY_NAME']}, "
            f"load {os.getloadavg()[0]:.1f} at the start")
