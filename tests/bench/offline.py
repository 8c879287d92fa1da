"""The sections that read files."""

from collections.abc import Iterator

from harness.api import manifest
from harness.forester import Forester
from harness.system import Word

from .forest import ORG_SIZE, as_file, one_parent, org_name, wide_forest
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
    """An upper bound, since printing the plan is included; and a noisy one, being a difference."""
    spare = forester.write("spare.json", {"apiVersion": "v1", "kind": "List",
                                          "items": [manifest("Namespace", "new-parent"), manifest("Namespace", "one")]})
    move: list[Word] = [forester.program, "-f", as_file(wide_forest, sizes[-1], forester.home), "-f", spare,
                        "move", "--parent", "new-parent"]
    many, one = median_costs([[*move, *map(org_name, range(1000 // ORG_SIZE))], [*move, "one"]],
                             plain_environment(forester), 3 * trials)
    yield Row(f"`move` of 1,000 namespaces among {sizes[-1]:,}, less `move` of one ({duration(one.seconds)})", duration,
              many.seconds - one.seconds, 0.05)
