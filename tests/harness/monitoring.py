"""forester check, once and with --watch, and its metrics."""

import json
import re
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from .forester import Forester
from .system import Json, Word, tied_to_us, wait_until


def problems(forester: Forester, *roots: str) -> dict[tuple[str, str], Json]:
    """By code and namespace."""
    report = forester.json("check", "--strict", *roots, status=None)
    return {(problem["code"], problem["namespace"]): problem for problem in report["problems"]}


def wait_for_problems(forester: Forester, expected: set[tuple[str, str]], *roots: str) -> dict[tuple[str, str], Json]:
    __tracebackhide__ = True
    return wait_until(lambda: [found] if set(found := problems(forester, *roots)) == expected else None,
                      lambda: f"the problems to be {expected}, not {problems(forester, *roots)}")[0]


def samples(metrics: str) -> dict[str, float]:
    """By name and labels, without the prefix forester_."""
    lines = [line.removeprefix("forester_").rpartition(" ") for line in metrics.splitlines() if line[0] != "#"]
    return {series: float(value) for series, _, value in lines}


class Watch:
    def __init__(self, forester: Forester, *words: Word):
        self.log = forester.home / "watch.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(tied_to_us([forester.program, "check", "--watch", *words]), stdout=log,
                                            stdin=subprocess.DEVNULL, env=forester.environment())
        self.seen = 0

    def lines(self) -> list[str]:
        return self.log.read_text().split("\n")[:-1]

    def next(self) -> str:
        wait_until(lambda: len(self.lines()) > self.seen, lambda: f"another line after {self.lines()}", timeout=60)
        self.seen += 1
        return self.lines()[self.seen - 1]

    def event(self) -> tuple[str, ...]:
        """With -o json: the next event, and its problem's code and namespace."""
        event = json.loads(self.next())
        assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", event["time"])
        return (event["event"], *(event["problem"][key] for key in ("code", "namespace") if "problem" in event))


@contextmanager
def watching(forester: Forester, *words: Word) -> Iterator[Watch]:
    watch = Watch(forester, *words)
    try:
        yield watch
    finally:
        watch.process.send_signal(signal.SIGTERM)
        status = watch.process.wait(60)
    assert status == 0
