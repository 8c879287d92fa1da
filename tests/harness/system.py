"""Programs, ports and waiting."""

import os
import random
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import pytest

ROOT = Path(__file__).resolve().parents[2]
TESTS = ROOT / "tests"
FORMATS = TESTS / "formats"  # a sample of each stored format
LOOPBACK = "127.0.0.1"
PATIENCE = float(os.environ.get("FORESTER_TEST_TIMEOUT", 90))  # seconds; only a failing test waits this long

Json = dict[str, Any]
Word = str | Path
T = TypeVar("T")


class MissingProgram(Exception):
    pass


@contextmanager
def skipped_if_missing() -> Iterator[None]:
    """CI installs everything, so there a missing program fails the test."""
    try:
        yield
    except MissingProgram as missing:
        if os.environ.get("CI") == "true":
            raise
        pytest.skip(str(missing))


@cache
def find_program(name: str) -> str:
    """Prefers the folder that KUBERNETES_BIN names, and then what `make deps` installed."""
    folders = [os.environ.get("KUBERNETES_BIN"), *map(str, sorted(ROOT.glob("build/tools/*/bin"))),
               os.environ.get("PATH", os.defpath)]
    path = shutil.which(name, path=os.pathsep.join(filter(None, folders)))
    if not path:
        raise MissingProgram(f"{name} is missing. Put it on PATH, or install micromamba and run `make deps`")
    return path


def tied_to_us(command: Sequence[Word]) -> list[Word]:
    """The command, made to die with the thread that starts it, even if that is killed outright."""
    return [find_program("setpriv"), "--pdeathsig=KILL", *command]


def start_daemon(command: Sequence[Word], log: Path, env: Mapping[str, str]) -> "subprocess.Popen[bytes]":
    with log.open("ab") as output:
        return subprocess.Popen(tied_to_us(command), cwd=log.parent, env=env, stdin=subprocess.DEVNULL,
                                stdout=output, stderr=output, start_new_session=True)


def free_port() -> int:
    """Below the ephemeral range, so that no outgoing connection takes it while its server is stopped.
    Nor does another worker, as each has ports of its own."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    workers = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1"))
    while True:
        port = random.SystemRandom().randrange(12000 + worker, 32000, workers)
        with socket.socket() as probe:
            try:
                probe.bind((LOOPBACK, port))
            except OSError:
                continue
            return port


def timestamp(seconds: float | None = None) -> str:
    """Now, unless a time is given."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def wait_until(condition: Callable[[], T | None], what: str | Callable[[], str], timeout: float = PATIENCE) -> T:
    """Returns the first true value of `condition`. A callable `what` is asked only on failure."""
    __tracebackhide__ = True
    start = time.monotonic()
    while not (value := condition()):
        if (waited := time.monotonic() - start) > timeout:
            raise AssertionError(f"waited {timeout:g} s for {what() if callable(what) else what}")
        time.sleep(min(0.01 + waited / 8, 0.1))  # asking costs too, so a long wait asks less often
    return value
