"""A tmux server with one pane, and one client in control mode, so that a command costs no process."""

import os
import shlex
import socket
import subprocess
from pathlib import Path

from .system import PATIENCE, Word, find_program, start_daemon, wait_until

SETTINGS = """
set -g status off
set -g remain-on-exit on
set -g remain-on-exit-format ''
set -g default-shell /bin/sh
set -g set-clipboard on
"""


class Tmux:
    def __init__(self, folder: Path, size: tuple[int, int], script: Path, output: Path):
        """The pane runs the script, and what it writes is copied to `output`."""
        tmux: list[Word] = [find_program("tmux"), "-u", "-S", folder / "socket"]
        env = {"LANG": "C.UTF-8", "PATH": os.defpath}
        (folder / "settings").write_text(SETTINGS)
        self.server = start_daemon([*tmux, "-f", folder / "settings", "-D"], folder / "log", env)
        wait_until(lambda: _listens(folder / "socket"), "tmux")
        self._line, theirs = socket.socketpair()
        self._line.settimeout(PATIENCE)
        self._answers = self._line.makefile("rb")
        with theirs:
            self._client = subprocess.Popen(
                [*tmux, "-N", "-C", "new-session", "-f", "no-output,ignore-size", "-x", str(size[0]),
                 "-y", str(size[1]), "sh", script, ";", "pipe-pane", f"cat >{output}"],
                stdin=theirs.fileno(), stdout=theirs.fileno(), stderr=subprocess.STDOUT, env=env)
        for _ in "new-session", "pipe-pane":
            self._answer()

    def command(self, *words: Word) -> str:
        self._line.sendall(shlex.join(map(str, words)).encode() + b"\n")
        return self._answer()

    def kill(self) -> None:
        for process in self.server, self._client:
            process.kill()
            process.wait()
        self._answers.close()
        self._line.close()

    def _answer(self) -> str:
        """It stands between two guard lines with the same stamp. What comes before them are notifications."""
        stamp = next(line for line in self._answers if line.startswith(b"%begin ")).removeprefix(b"%begin")
        lines = []
        while (line := next(self._answers)) not in (b"%end" + stamp, b"%error" + stamp):
            lines.append(line)
        text = b"".join(lines).decode(errors="replace")
        assert line.startswith(b"%end"), text
        return text


def _listens(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(path)) == 0
