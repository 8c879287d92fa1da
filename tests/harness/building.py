"""Running make, and the tools that look at what it made."""

import fcntl
import os
import subprocess
from collections.abc import Mapping

from .system import ROOT, Word


def output_of(*command: Word, env: Mapping[str, str] | None = None) -> str:
    """Without the variables that a surrounding make passes down."""
    result = subprocess.run(command, env=env or {"PATH": os.environ["PATH"]}, text=True, capture_output=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def make(*args: Word) -> str:
    """One at a time, as the workers share the build folder."""
    with (ROOT / "Makefile").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        return output_of("make", "-C", ROOT, *args)
