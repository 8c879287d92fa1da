"""A draft of many creations, beside the time that HNC itself needs for the same anchors."""

import json
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import median

from harness.api import HNC, manifest, path_of
from harness.cluster import HncCluster
from harness.drafts import draft
from harness.forester import Forester
from harness.manifests import admins

from .report import Row, duration

COUNT = 200


def is_complete(cluster: HncCluster, parent: str) -> bool:
    """What forester waits for too: each anchor is Ok, and each namespace has its tree labels and its copy."""
    def count(kind: str, label: str) -> int:
        return len(cluster.call("GET", f"{path_of(kind)}?resourceVersion=0&labelSelector={label}")["items"])

    return (count("RoleBinding", f"{HNC}/inherited-from%3D{parent}") == COUNT
            and count("Namespace", f"{parent}.tree.{HNC}/depth%3D1") == COUNT
            and all(each.get("status", {}).get("status") == "Ok"
                    for each in cluster.items("SubnamespaceAnchor", parent)))


def seconds(forester: Forester, program: Path, by_forester: bool) -> float:
    with tempfile.TemporaryDirectory() as folder, closing(HncCluster(Path(folder), program)) as cluster:
        cluster.start()
        cluster.create(admins(cluster.namespace("top")))
        forester.use(cluster)
        names = [f"n{number}" for number in range(COUNT)]
        steps = draft(forester, *(f"create {name} --parent top" for name in names))
        anchors = forester.write("anchors.json", "".join(json.dumps(manifest("SubnamespaceAnchor", name, "top"))
                                                         for name in names))
        started = time.perf_counter()
        if by_forester:
            forester.run("apply", steps, "--yes")
        else:
            cluster.kubectl("create", "--validate=false", "-f", anchors)
            while not is_complete(cluster, "top"):
                time.sleep(0.2)
        return time.perf_counter() - started


def creations(forester: Forester, _sizes: list[int], trials: int) -> Iterator[Row]:
    """It needs HNC itself, which HNC_MANAGER names. Each run has a new cluster."""
    if manager := os.environ.get("HNC_MANAGER"):
        turns = [[seconds(forester, Path(manager), by_forester) for by_forester in (True, False)]
                 for _ in range(min(trials, 3))]
        ours, theirs = median(turn[0] for turn in turns), median(turn[1] for turn in turns)
        yield Row(f"Applying {COUNT} creations, until HNC has acted", duration, ours, 1.1 * theirs, {"kubectl": theirs})
