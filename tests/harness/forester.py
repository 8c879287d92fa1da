"""The program under test, run apart from the user's own files and settings."""

import json
import os
import signal
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from .control_plane import ControlPlane
from .system import ROOT, Word, tied_to_us
from .terminal import Terminal

CRASHES = {-signal.SIGSEGV, -signal.SIGABRT, -signal.SIGBUS, -signal.SIGFPE, -signal.SIGILL, -signal.SIGTRAP}

Env = Mapping[str, Word | None]  # None unsets a variable


def program() -> Path:
    return Path(os.environ.get("FORESTER") or ROOT / "forester").resolve()


class Forester:
    def __init__(self, folder: Path):
        self.program = program()
        self.home = folder / "home"  # also the working directory
        self.config = self.home / ".config" / "forester"  # not created
        self.state = self.home / ".local" / "state" / "forester"  # likewise
        self.home.mkdir()
        self._reports = folder / "sanitizer"
        self._terminals: list[Terminal] = []
        self.before_start: Callable[[], None] = lambda: None
        self.env: dict[str, Word | None] = {
            "PATH": os.environ["PATH"], "HOME": self.home, "XDG_CONFIG_HOME": self.config.parent,
            "XDG_STATE_HOME": self.state.parent,
            "LANG": "C.UTF-8", "TERM": "tmux-256color", "G_DEBUG": "fatal-criticals", "G_SLICE": "always-malloc",
            "ASAN_OPTIONS": f"log_path={self._reports}",
            "UBSAN_OPTIONS": f"log_path={self._reports}:print_stacktrace=1"}

    def use(self, cluster: ControlPlane, user: str = "admin", server: str = "", namespace: str = "") -> None:
        """Points KUBECONFIG at the cluster, or at a relay's url in front of it."""
        self.env["KUBECONFIG"] = cluster.kubeconfig(user, server, namespace)

    def write(self, name: str, content: object) -> Path:
        """A file under the home folder: text and bytes as they are, anything else as JSON."""
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content, indent=2)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def environment(self, env: Env | None = None) -> dict[str, str]:
        return {name: str(value) for name, value in {**self.env, **(env or {})}.items() if value is not None}

    def run(self, *args: Word, status: int | None = 0, stdin: str = "", env: Env | None = None,
            timeout: float = 120) -> "subprocess.CompletedProcess[str]":
        """Runs a command without a terminal and checks its exit status, unless `status` is None."""
        __tracebackhide__ = True
        self.before_start()
        result = subprocess.run(tied_to_us([self.program, *args]), input=stdin, env=self.environment(env),
                                cwd=self.home, capture_output=True, encoding="utf-8", errors="surrogateescape",
                                timeout=timeout, start_new_session=True)
        self._check_reports()
        if result.returncode in CRASHES or status not in (None, result.returncode):
            raise AssertionError(f"forester {' '.join(map(str, args))} exited with {result.returncode}, not {status}:\n"
                                 f"{result.stdout[-4000:]}{result.stderr[-4000:]}")
        return result

    def json(self, *args: Word, status: int | None = 0, stdin: str = "", env: Env | None = None) -> Any:
        __tracebackhide__ = True
        return json.loads(self.run(*args, "-o", "json", status=status, stdin=stdin, env=env).stdout)

    def terminal(self, *args: Word, size: tuple[int, int] = (120, 40), env: Env | None = None) -> Terminal:
        return self.terminal_running([self.program, *args], size, env)

    def shell(self, size: tuple[int, int] = (120, 40), env: Env | None = None) -> Terminal:
        """bash with job control, at the prompt `ready>`, with forester on its PATH."""
        extra: Env = {"PS1": "ready> ", "PATH": f"{self.program.parent}:{self.env['PATH']}", **(env or {})}
        terminal = self.terminal_running(["bash", "--norc", "--noprofile"], size, extra)
        terminal.wait_for("ready>")
        return terminal

    def terminal_running(self, command: Sequence[Word], size: tuple[int, int] = (120, 40),
                         env: Env | None = None) -> Terminal:
        """Any command, in forester's environment."""
        self.before_start()
        self._terminals.append(Terminal(command, self.environment(env), self.home, size))
        return self._terminals[-1]

    def close(self) -> None:
        statuses = {terminal.close() for terminal in self._terminals}
        self._check_reports()
        assert not statuses & CRASHES, f"forester crashed in a terminal: {statuses}"

    def _check_reports(self) -> None:
        __tracebackhide__ = True
        reports = [path.read_text(errors="replace") for path in self._reports.parent.glob(f"{self._reports.name}.*")]
        assert not reports, "\n".join(["a sanitizer reported:", *reports])


def change(forester: Forester, *args: Word) -> None:
    """Without a controller a change is written, but need not be confirmed."""
    assert forester.run(*args, "--yes", "--timeout", "1", status=None).returncode in (0, 3)
