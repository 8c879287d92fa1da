"""What screen tests do again and again."""

import re

from .cluster import Cluster
from .forester import Env, Forester
from .terminal import Terminal


def watch(forester: Forester, cluster: Cluster, *args: str, user: str = "admin", server: str = "",
          size: tuple[int, int] = (160, 50), env: Env | None = None) -> Terminal:
    """Opens the UI, and waits until it shows the cluster."""
    forester.use(cluster, user, server)
    terminal = forester.terminal(*args, size=size, env=env)
    terminal.wait_for("● live")
    return terminal


def select(terminal: Terminal, name: str) -> None:
    """Puts the cursor on a namespace, and leaves no filter."""
    terminal.type(f"/{name}")
    terminal.wait_for(f"/{name} ", lambda screen: re.search(r" [1-9]\d* match", screen))
    terminal.press("Enter", "Escape")
    terminal.wait_gone(f"/{name} ")


def go_to(terminal: Terminal, name: str) -> None:
    """Likewise by the exact name, without waiting: later keys are read after these."""
    terminal.type(f":ns {name}\r")


def tree_row(screen: str, name: str) -> str:
    """The tree's part of the line that shows a namespace, or nothing."""
    found = re.search(rf"^[^a-z\n]* {re.escape(name)}( \(\d+\))? +(full|sub|external|unmanaged)[^│\n]*", screen, re.M)
    return found[0] if found else ""


def confirm(terminal: Terminal, name: str = "") -> str:
    """Agrees to the review that Enter has opened, by typing `name` if that is given, and waits for the outcome."""
    terminal.wait_for(f"Type {name} to confirm" if name else "Press y", lambda screen: "asking the" not in screen)
    terminal.type(f"{name}\r" if name else "y")
    return terminal.wait_for(lambda screen: ": done, " in screen or ": saved. " in screen)


def click(terminal: Terminal, column: int, row: int, button: int = 0) -> None:
    """From 0. Buttons 64 and 65 are the wheel."""
    release = "" if button else f"\x1b[<0;{column + 1};{row + 1}m"
    terminal.type(f"\x1b[<{button};{column + 1};{row + 1}M{release}")


def mark(terminal: Terminal, *names: str) -> None:
    for name in names:
        go_to(terminal, name)
        terminal.press("x")
    terminal.wait_for(f"{len(names)} marked")


def shown(screen: str) -> list[str]:
    """The namespaces of the tree, from the top down."""
    return re.findall(r"^[^a-z\n]* ([a-z]+)(?: \(\d+\))? +(?:full|sub) ", screen.replace("\n", " \n"), re.M)


def wait_shown(terminal: Terminal, names: str) -> str:
    return terminal.wait_for(lambda screen: shown(screen) == names.split())


def open_draft(forester: Forester, cluster: Cluster, *args: str, server: str = "") -> Terminal:
    terminal = watch(forester, cluster, *args, server=server)
    terminal.press("D")
    return terminal


def add_step(terminal: Terminal, name: str, keys: str) -> str:
    count = int(re.findall(r"DRAFT (\d+) step", terminal.wait_for("DRAFT "))[0])
    go_to(terminal, name)
    terminal.type(keys)
    return terminal.wait_for(f"DRAFT {count + 1} step")


def save_draft(terminal: Terminal, name: str) -> None:
    terminal.type(f"s\x15{name}\r")
    terminal.wait_for(f"to {name}")
