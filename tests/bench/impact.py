"""The review of a move in a cluster where every namespace has a Deployment and a NetworkPolicy."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from harness.api import HNC, manifest, path_of
from harness.cluster import StillCluster
from harness.dependents import network_policy, using_secret, within, workload
from harness.system import Json, Word, find_program

from .forest import DATA, ORG_SIZE, org, org_name
from .live import ESCAPE
from .probes import run
from .report import Row, count, duration, memory
from .subjects import Subjects

MOVED, OLD_PARENT, NEW_PARENT = org_name(0), "impact-old", org_name(2)
SECRET = "registry"
SUFFIX = "-impact"  # of the directory where its cluster is kept
LIMIT_FACTOR = 1.5


def namespaces_of(number: int) -> list[str]:
    return [item["metadata"]["name"] for item in org(number) if item["kind"] == "Namespace"]


def dependents_of(number: int) -> Iterator[Json]:
    """Each policy admits its own org, and has a selector that no other has."""
    for name in namespaces_of(number):
        pod = using_secret(SECRET)
        pod["containers"][0]["env"] = [{"name": f"SETTING_{index}", "value": "value"} for index in range(5)]
        yield workload("Deployment", "app", name, pod)
        yield network_policy("from-our-tree", name, within(org_name(number)), within(name))


def fill(cluster: StillCluster, size: int) -> None:
    def create(number: int) -> None:
        api = cluster.api("hnc")
        for item in dependents_of(number):
            api.call("POST", path_of(item["kind"], namespace=item["metadata"]["namespace"]), item, tolerate=(409,))

    marker = DATA / f"{size}{SUFFIX}" / "has-dependents"
    if marker.exists():
        return
    print(f"adding workloads and policies to {marker.parent}", file=sys.stderr)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(create, range(size // ORG_SIZE)))
    cluster.apply(manifest("Secret", SECRET, cluster.namespace(OLD_PARENT)))
    for name in namespaces_of(0):
        cluster.apply(manifest("Secret", SECRET, name, {f"{HNC}/inherited-from": OLD_PARENT}))
    cluster.set_parent(MOVED, OLD_PARENT)
    marker.touch()


def curl_of_lists(subjects: Subjects) -> list[Word]:
    """Downloads every list in the audit log, side by side and each in one piece."""
    cluster = subjects.cluster
    words: list[Word] = [find_program("curl"), "--parallel"]
    for uri in {each.uri for each in cluster.audit.requests("admin") if each.verb == "list"}:
        path, _, query = uri.partition("?")
        kept = "&".join(part for part in query.split("&") if not part.startswith("limit="))
        if "continue=" not in query:
            words += ["--silent", "--show-error", "--fail", "--user-agent", "limit", "--cacert", cluster.server_ca.cert,
                      "--oauth2-bearer", cluster.tokens["admin"], "--header", f"Accept: {accepted_form(path)}",
                      "--output", "/dev/null", f"{cluster.url}{path}?{kept}", "--next"]
    return words[:-1]


def accepted_form(path: str) -> str:
    """forester asks only for the metadata of these, so curl does too."""
    metadata_only = path.endswith(("/secrets", "/roles"))
    return "application/json" + ";as=PartialObjectMetadataList;g=meta.k8s.io;v=v1" * metadata_only


def beside_curl(subjects: Subjects, what: str, seconds: Callable[[], float]) -> Iterator[Row]:
    subjects.cluster.audit.clear()
    seconds()
    curl, requests = curl_of_lists(subjects), len(subjects.cluster.audit.requests("admin"))
    turns = [(seconds(), run(curl, subjects.env).seconds) for _ in range(2 * subjects.trials)]
    limit = median(theirs for _, theirs in turns)
    yield Row(what, duration, median(ours for ours, _ in turns), LIMIT_FACTOR * limit, {"curl": limit})
    yield Row("Requests for it", count, requests)


def on_the_command_line(subjects: Subjects) -> Iterator[Row]:
    command: list[Word] = [subjects.forester.program, "move", MOVED, "--parent", NEW_PARENT, "--dry-run", "-o", "json"]
    codes = [finding["code"] for finding in json.loads(subprocess.check_output(command, env=subjects.env))["findings"]]
    if min(codes.count("InUse"), codes.count("NetworkOpened")) < ORG_SIZE or "Unchecked" in codes:
        raise RuntimeError(f"the review is not complete: {sorted(set(codes))}")
    yield from beside_curl(subjects, f"`move --dry-run` of {ORG_SIZE} namespaces, with loading the forest",
                           lambda: run(command, subjects.env).seconds)


def in_the_ui(subjects: Subjects) -> Iterator[Row]:
    def review() -> float:
        seconds = session.time_key("\r", lambda screen: "server accepts" in screen and "InUse" in screen)
        session.send(ESCAPE)
        return seconds

    subjects.cluster.audit.clear()
    with subjects.loaded("forester") as session:
        yield Row("Requests at start, UI", count, len(subjects.cluster.audit.requests("admin")))
        yield Row("Peak memory, UI before any review", memory, session.peak_mebibytes())
        for keys in f":ns {MOVED}\r", "m", NEW_PARENT:
            session.send(keys)
        yield from beside_curl(subjects, f"Complete review of a move of {ORG_SIZE} namespaces, UI", review)
        yield Row("Peak memory, UI after those reviews", memory, session.peak_mebibytes())


def impact(subjects: Subjects) -> Iterator[Row]:
    fill(subjects.cluster, subjects.size)
    subjects.cluster.apply(manifest("HNCConfiguration", "config",
                                    spec={"resources": [{"resource": "secrets", "mode": "Propagate"}]}))
    yield from in_the_ui(subjects)
    yield from on_the_command_line(subjects)
