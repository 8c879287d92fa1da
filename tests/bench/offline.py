"""The sections that read files."""

import os
import subprocess
from collections.abc import Iterator
from statistics import median

from harness.forester import Forester
from harness.system import Word

from .forest import (ORG_SIZE, as_file, deep_chain, is_halted, many_exceptions, many_quotas, one_parent, org_name,
                     wide_forest)
from .probes import median_costs, run
from .report import Row, duration, memory
from .subjects import plain_environment

SHAPES = {one_parent: ("one parent of {:,}", 1000), deep_chain: ("a chain {:,} deep", 1000),
          many_exceptions: ("{:,} children with a `treeSelect` Secret each", 400),
          many_quotas: ("{:,} namespaces with a quota each", 1000)}
TENFOLD_COST = 12  # what ten times the input may cost


def commands(moved: str) -> dict[str, list[Word]]:
    return {"`tree`": ["tree"], "A move": ["move", moved, "--parent", "elsewhere", "--dry-run"]}


def shapes(forester: Forester, _sizes: list[int], trials: int) -> Iterator[Row]:
    for shape, (title, size) in SHAPES.items():
        files = [as_file(shape, count, forester.home) for count in (size, 10 * size)]
        for name, words in commands("parent").items():
            small, large = median_costs([[forester.program, *words, "-f", file] for file in files],
                                        plain_environment(forester), trials)
            yield Row(f"{name}, {title.format(10 * size)}", duration, large.seconds, TENFOLD_COST * small.seconds,
                      {f"{size:,}:": small.seconds})


def largest(forester: Forester, _sizes: list[int], _trials: int) -> Iterator[Row]:
    files = [as_file(wide_forest, size, forester.home) for size in (10_000, 100_000)]
    for name, words in commands(org_name(0)).items():
        small, large = (run([forester.program, *words, "-f", file], plain_environment(forester)) for file in files)
        yield Row(f"{name}, 100,000 namespaces, once", duration, large.seconds, TENFOLD_COST * small.seconds,
                  {"10,000:": small.seconds})
    yield Row("Peak memory of that move", memory, large.mebibytes, TENFOLD_COST * small.mebibytes,
              {"10,000:": small.mebibytes})


def plan(forester: Forester, sizes: list[int], trials: int) -> Iterator[Row]:
    """Ten orgs move under the last one."""
    moved = [org_name(number) for number in range(20) if not is_halted(number)][:1000 // ORG_SIZE]
    size = max(sizes[-1], 2000)
    command: list[Word] = [os.environ["PLAN_TIMER"], as_file(wide_forest, size, forester.home),
                           org_name(size // ORG_SIZE - 1), *moved]
    runs = [subprocess.check_output(command, env=plain_environment(forester), text=True).split() for _ in range(trials)]
    yield Row(f"The plan for moving 1,000 namespaces among {size:,} ({int(runs[0][1]):,} effects)", duration,
              median(float(seconds) for seconds, _ in runs), 0.05)
