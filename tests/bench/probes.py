"""Timing of commands, and of full-screen programs on a pseudo-terminal."""

import fcntl
import os
import queue
import re
import struct
import subprocess
import termios
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import pyte  # type: ignore[import]

from harness.system import Word, find_program, tied_to_us

COLUMNS, ROWS = 120, 40
FRAME_GAP = 0.002  # output that follows sooner than this belongs to the same frame


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def run(command: Sequence[Word], env: Mapping[str, str]) -> Cost:
    """Through time(1), because a child of this process would inherit its peak memory."""
    start = time.perf_counter()
    result = subprocess.run([find_program("time"), "--format=%M", *command], env=env, stdin=subprocess.DEVNULL,
                            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    seconds = time.perf_counter() - start
    if result.returncode:
        raise RuntimeError(f"{command[0]} failed: {result.stderr}")
    return Cost(seconds, int(result.stderr.split()[-1]) / 1024)


def median_cost(costs: Sequence[Cost]) -> Cost:
    return Cost(median(cost.seconds for cost in costs), median(cost.mebibytes for cost in costs))


def median_costs(commands: Sequence[Sequence[Word]], env: Mapping[str, str], trials: int) -> list[Cost]:
    """The commands take turns, so that a busy moment falls on all alike. The first round only warms up."""
    rounds = [[run(command, env) for command in commands] for _ in range(trials + 1)][1:]
    return [median_cost(costs) for costs in zip(*rounds)]


class Screen(pyte.Screen):  # type: ignore[misc]
    """Adds the two scrolling sequences that ncurses uses and pyte lacks."""

    def scroll_up(self, lines: int = 1) -> None:
        self._at_top(self.delete_lines, lines)

    def scroll_down(self, lines: int = 1) -> None:
        self._at_top(self.insert_lines, lines)

    def _at_top(self, edit: Callable[[int], None], lines: int) -> None:
        place = self.cursor.x, self.cursor.y
        self.cursor.y = self.margins.top if self.margins else 0
        edit(lines)
        self.cursor.x, self.cursor.y = place


class Stream(pyte.ByteStream):  # type: ignore[misc]
    csi = {**pyte.ByteStream.csi, "S": "scroll_up", "T": "scroll_down"}


class Session:
    """A thread notes when each piece of output arrives, so interpreting it adds nothing to the times."""

    def __init__(self, command: Sequence[Word], env: Mapping[str, str]):
        self.bytes_written = 0
        self._screen = Screen(COLUMNS, ROWS)
        self._stream = Stream(self._screen)
        # Not a SimpleQueue, whose get() with a short timeout can hang on a busy machine.
        self._pieces: queue.Queue[tuple[float, bytes]] = queue.Queue()
        self._pty, theirs = os.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        self.started = time.perf_counter()
        self._process = subprocess.Popen(tied_to_us(["setsid", "--ctty", *command]), env=env, stdin=theirs,
                                         stdout=theirs, stderr=theirs)
        os.close(theirs)

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._reader.join()
        os.close(self._pty)

    def _read(self) -> None:
        with suppress(OSError):
            while piece := os.read(self._pty, 65536):
                self._pieces.put((time.perf_counter(), piece))
                self.bytes_written += len(piece)

    def text(self) -> str:
        return "\n".join("".join(self._screen.buffer[y][x].data for x in range(COLUMNS)) for y in range(ROWS))

    def wait_for(self, condition: Callable[[str], object], timeout: float = 180) -> float:
        """Returns when the output arrived that ended the first frame to satisfy the condition."""
        deadline = time.perf_counter() + timeout
        while (left := deadline - time.perf_counter()) > 0 and self._process.poll() is None:
            with suppress(queue.Empty):
                arrived, piece = self._pieces.get(timeout=min(left, 1))
                self._stream.feed(piece)
                if condition(self.text()):
                    return self._finish_frame(arrived)
        raise RuntimeError(f"the screen never became as expected:\n{self.text()}")

    def _finish_frame(self, end: float) -> float:
        with suppress(queue.Empty):
            while True:
                arrived, piece = self._pieces.get(timeout=FRAME_GAP)
                self._stream.feed(piece)
                if arrived - end > FRAME_GAP:
                    break
                end = arrived
        return end

    def rest(self, seconds: float) -> None:
        time.sleep(seconds)
        while not self._pieces.empty():
            self._stream.feed(self._pieces.get()[1])

    def send(self, keys: str) -> None:
        """Untimed, and waits long enough that an Esc stands alone."""
        os.write(self._pty, keys.encode())
        self.rest(0.3)

    def time_key(self, key: str, until: Callable[[str], object] | None = None) -> float:
        """Seconds until the text under the header has changed, or `until` holds, and that frame is complete."""
        self.rest(0.01)
        before = self.text()
        if until and until(before):
            raise RuntimeError(f"the screen is as expected even before {key!r}:\n{before}")
        pressed = time.perf_counter()
        os.write(self._pty, key.encode())
        return self.wait_for(until or (lambda text: text.partition("\n")[2] != before.partition("\n")[2]), 10) - pressed

    def bytes_for_key(self, key: str) -> int:
        before = self.bytes_written
        self.time_key(key)
        self.rest(0.01)
        return self.bytes_written - before

    def cpu_seconds(self) -> float:
        threads = Path(f"/proc/{self._process.pid}/task").iterdir()
        return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9

    def peak_mebibytes(self) -> float:
        return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self._process.pid}/status").read_text())[0]) / 1024
