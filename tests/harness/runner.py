"""A pytest plugin: shares the tests among workers, and says briefly which were left out."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import pytest
from xdist.scheduler import LoadScheduling  # type: ignore[import]


class FewAtATime(LoadScheduling):  # type: ignore[misc]
    """xdist's own hands out hundreds of tests at once, which leaves one worker with all the slow ones."""

    def _send_tests(self, node: Any, num: int) -> None:
        super()._send_tests(node, min(num, max(1, 3 - len(self.node2pending[node]))))


def pytest_xdist_make_scheduler(config: pytest.Config, log: Any) -> FewAtATime:
    return FewAtATime(config, log)


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """Tests with a cluster wait the longest, so they go first and the quick ones fill the end."""
    items.sort(key=lambda item: not {"shared_cluster", "shared_hnc"} & {*getattr(item, "fixturenames", ())})


def pytest_terminal_summary(terminalreporter: Any) -> None:
    skipped = defaultdict(list)
    for report in terminalreporter.stats.get("skipped", []):
        skipped[report.longrepr[2].removeprefix("Skipped: ")].append(Path(report.fspath).stem.removeprefix("test_"))
    for reason, files in sorted(skipped.items()):
        terminalreporter.write_line(f"Left out {len(files)} tests (of {', '.join(sorted({*files}))}): {reason}")
