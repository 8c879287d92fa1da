"""A program in a real terminal: tmux, on a socket of its own."""

import os
import shlex
import signal
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from .system import PATIENCE, Word, wait_until
from .tmux import Tmux

ESCAPE_PAUSE = 0.08  # any sooner, the next key would be read as part of an escape sequence

Sought = str | Callable[[str], object]


class Terminal:
    def __init__(self, command: Sequence[Word], env: Mapping[str, str], cwd: Path, size: tuple[int, int]):
        """`size` is columns by rows, and `env` is the program's whole environment."""
        self._temporary = tempfile.TemporaryDirectory(prefix="tmux-")  # a socket's path must be short
        self._folder = Path(self._temporary.name)
        (self._folder / "output").touch()
        words = ["env", "-i", *(f"{name}={value}" for name, value in env.items()), *map(str, command)]
        (self._folder / "launch").write_text(f"cd {shlex.quote(str(cwd))} && exec {shlex.join(words)}\n")
        self._tmux = Tmux(self._folder, size, self._folder / "launch", self._folder / "output")
        self.pid = int(self.variable("pane_pid"))

    def variable(self, name: str) -> str:
        """One of tmux's: alternate_on, cursor_flag, cursor_x, mouse_any_flag, pane_tty..."""
        return self._tmux.command("display-message", "-p", f"#{{{name}}}").strip()

    def press(self, *keys: str) -> None:
        """By tmux's names: j, Enter, Escape, Space, Tab, BTab, BSpace, Up, PageDown, F1, C-d..."""
        for key in keys:
            self._tmux.command("send-keys", "--", key)
            if key == "Escape":
                time.sleep(ESCAPE_PAUSE)

    def type(self, text: str | bytes) -> None:
        self._feed(text)

    def paste(self, text: str) -> None:
        """Bracketed, if the program asked for that."""
        self._feed(text, "-p")

    def _feed(self, text: str | bytes, *options: str) -> None:
        (self._folder / "input").write_bytes(text.encode() if isinstance(text, str) else text)
        self._tmux.command("load-buffer", "-b", "input", self._folder / "input")
        self._tmux.command("paste-buffer", "-b", "input", "-d", "-r", *options)

    def clipboard(self) -> str:
        """Waits for the program to have copied something."""
        wait_until(lambda: self._tmux.command("list-buffers"), "the clipboard")
        self._tmux.command("save-buffer", self._folder / "clipboard")
        self._tmux.command("delete-buffer")  # its answer comes only once the file is written
        return (self._folder / "clipboard").read_text()

    def resize(self, columns: int, rows: int) -> None:
        self._tmux.command("resize-window", "-x", str(columns), "-y", str(rows))

    def screen(self, colors: bool = False) -> str:
        """With `colors`, the text holds SGR sequences and keeps its trailing blanks."""
        capture = "capture-pane", "-p", *(["-e", "-N"] if colors else [])
        screen = self._tmux.command(*capture)
        # The screen may be half drawn if it differs a moment later, or if the program is waiting for a core.
        for _ in range(20):
            is_busy = self._state() == "R"
            time.sleep(0.02 if is_busy else 0)
            before, screen = screen, self._tmux.command(*capture)
            if screen == before and not is_busy:
                break
        return screen

    def line(self, text: str) -> str:
        """Waits for the text, and returns the first line that holds it."""
        return next(line for line in self.wait_for(text).splitlines() if text in line)

    def output(self) -> bytes:
        """Every byte that the program has written. It may lag a moment behind the screen."""
        return (self._folder / "output").read_bytes()

    def wait_for(self, *sought: Sought, timeout: float = PATIENCE) -> str:
        """Returns the first screen that holds all the texts and satisfies all the predicates."""
        __tracebackhide__ = True

        def matching() -> str | None:
            screen = self.screen()
            return screen if all(s in screen if isinstance(s, str) else s(screen) for s in sought) else None

        return wait_until(matching, lambda: self._report(" and ".join(map(repr, sought))), timeout)

    def wait_gone(self, text: str, timeout: float = PATIENCE) -> str:
        __tracebackhide__ = True
        return wait_until(lambda: None if text in (screen := self.screen()) else screen,
                          lambda: self._report(f"{text!r} to go"), timeout)

    def wait_still(self, colors: bool = False) -> str:
        """The screen, once it has not changed for a moment. For pictures: a test should wait for what it expects."""
        def unchanged() -> str | None:
            before = self.screen(colors)
            time.sleep(0.5)
            return before if self.screen(colors) == before else None

        return wait_until(unchanged, lambda: self._report("the screen to stop changing"))

    def status(self) -> int | None:
        """None while the program runs; minus the signal if one ended it."""
        if self.variable("pane_dead") != "1":
            return None
        self._tmux.command("run-shell", "true")  # tmux can miss a SIGCHLD; another makes it collect the status
        if code := self.variable("pane_dead_status"):
            return int(code)
        return -int(number) if (number := self.variable("pane_dead_signal")) else None

    def wait_exit(self, timeout: float = PATIENCE) -> int:
        __tracebackhide__ = True
        return wait_until(lambda: None if (status := self.status()) is None else [status],
                          lambda: self._report("the program to exit"), timeout)[0]

    def hang_up(self) -> None:
        """Takes the terminal away, as when SSH drops. Only `pid` and `running` are of use afterwards."""
        self._tmux.kill()

    def running(self) -> bool:
        return self._state() != "Z"

    def _state(self) -> str:
        """As ps shows it. Z once the program has ended."""
        try:
            return Path(f"/proc/{self.pid}/stat").read_text().rpartition(") ")[2][0]
        except OSError:
            return "Z"

    def close(self) -> int | None:
        """Lets the program end in good order, so that a leak is reported. Returns its status, if that is known."""
        try:
            if self._tmux.server.poll() is not None:
                return None
            if self.running():
                os.kill(self.pid, signal.SIGHUP)
            with suppress(AssertionError):
                return self.wait_exit(timeout=5)
            return None
        finally:
            if self.running():
                os.killpg(self.pid, signal.SIGKILL)
            self.hang_up()
            self._temporary.cleanup()

    def _report(self, what: str) -> str:
        status = self.status()
        return f"{what}{'' if status is None else f'; it exited with {status}'}. The screen:\n{self.screen()}"
