"""Short ways to ask forester a question."""

from .forester import Forester
from .system import Json, Word


def found(forester: Forester, *args: Word) -> list[str]:
    return forester.run("tree", "-o", "name", *args).stdout.split()


def changes(forester: Forester) -> list[Json]:
    return list(forester.json("history")["changes"])
