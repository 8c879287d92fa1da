"""The sections that read files."""

import os
import subprocess
from collections.abc import Iterator
from statistics import median

from harness.forester import Forester
from harness.system import Word

from .forest import ORG_SIZE, as_file, is_halted, one_parent, org_name, wide_forest
from .probes import median_costs
from .report import Row, duration, memory
from .subjects import plain_environment


def scaling(forester: Forester, sizes: list[int], trials: int) -> Iterator[Row]:
    """Ten times the namespaces may cost twelve times as much."""
    sizes = [*sizes, 10 * sizes[-1]]
    for shape in (wide_forest, one_parent):
        costs = median_costs([[forester.program, "tree", "-f", as_file(shape, size, forester.home)] for size in sizes],
                             plain_environment(forester), trials)
        for what, unit, values in zip(("time", "peak memory"), (duration, memory), zip(*costs)):
            for index, size in enumerate(sizes):
                row = Row(f"`tree`, {shape.__name__.replace('_', ' ')} of {size:,}: {what}", unit, values[index])
                if index:
                    row.at_most = values[index - 1] * 1.2 * size / sizes[index - 1]
                    row.others = {f"of {sizes[index - 1]:,}": values[index - 1]}
                yield row


def plan(forester: Forester, sizes: list[int], trials: int) -> Iterator[Row]:
    """Ten orgs move under the last one."""
    moved = [org_name(number) for number in range(20) if not is_halted(number)][:1000 // ORG_SIZE]
    size = max(sizes[-1], 2000)
    command: list[Word] = [os.environ["PLAN_TIMER"], as_file(wide_forest, size, forester.home),
                           org_name(size // ORG_SIZE - 1), *moved]
    runs = [subprocess.check_output(command, env=plain_environment(forester), text=True).split() for _ in range(trials)]
    yield Row(f"The plan for moving 1,000 namespaces among {size:,} ({int(runs[0][1]):,} effects)", duration,
              median(float(seconds) for seconds, _ in runs), 0.05)
