"""Runs diff on lists of manifests."""

import json
from collections.abc import Callable, Sequence

from .forester import Forester
from .manifests import save
from .system import Json


def annotated(item: Json, annotations: dict[str, str]) -> Json:
    metadata = item["metadata"]
    return item | {"metadata": metadata | {"annotations": metadata.get("annotations", {}) | annotations}}


def diff_of_files(forester: Forester, forest: list[Json]) -> Callable[..., object]:
    """The base and the cluster are `forest` unless they are given. A base of None means no --base."""
    def run(files: list[Json], base: list[Json] | None = forest, present: list[Json] = forest, status: int | None = 0,
            flags: Sequence[str] = (), output: str = "json", sync: str = "") -> object:
        save(forester.home / "present.json", present)
        save(forester.home / "new.json", files, policy=False)
        save(forester.home / "old.json", base or [], policy=False)
        text = forester.run("diff", "new.json", "-f", "present.json", *["--base", "old.json"] * bool(base), *flags,
                            *["--sync", sync] * bool(sync), "-o", output, status=status).stdout
        return json.loads(text) if output == "json" else text
    return run
