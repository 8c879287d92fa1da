"""Large, settled forests, with their objects as HNC leaves them."""

import itertools
import json
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

from harness.api import HNC, manifest, path_of
from harness.cluster import StillCluster, pairs
from harness.installation import binding, deployment
from harness.manifests import anchor, modes, quota, secret
from harness.system import ROOT, Json

DATA = ROOT / "build" / "bench-data"
ORG_SIZE = 100  # the org, 9 teams that are full namespaces, and 10 subnamespaces of each


def org_name(number: int) -> str:
    return f"org{number:03}"


def objects_of(lineage: Sequence[str], children: list[str], is_sub: bool, halted: bool = False) -> Iterator[Json]:
    """`lineage` runs from the root, which gives the others a label and a RoleBinding, down to the namespace."""
    root, name = lineage[0], lineage[-1]
    spec: Json = {"labels": pairs({"team": root})} if name == root else {"parent": lineage[-2]}
    status: Json = {"children": children} if children else {}
    if halted:
        spec = {"parent": "kube-system", **spec}
        status["conditions"] = [{
            "type": "ActivitiesHalted", "status": "True", "lastTransitionTime": "1970-01-01T00:00:00Z",
            "reason": "IllegalParent" if name == root else "AncestorHaltActivities",
            "message": f'"{name}" is halted, because the parent of "{root}" is the unmanaged namespace "kube-system"'}]
    depths = {f"{ancestor}.tree.{HNC}/depth": str(depth) for depth, ancestor in enumerate(reversed(lineage))}
    yield manifest("Namespace", name, labels={**depths, "team": root, f"{HNC}/included-namespace": "true"},
                   annotations={f"{HNC}/subnamespace-of": lineage[-2]} if is_sub else None)
    yield manifest("HierarchyConfiguration", "hierarchy", name, spec=spec, status=status)
    if is_sub:
        yield manifest("SubnamespaceAnchor", name, lineage[-2], spec={}, status={"status": "Ok"})
    admins = binding(f"{root}-admins", "admin", f"{root}-admins", name, "Group")
    if name != root:
        admins["metadata"]["labels"] = {f"{HNC}/inherited-from": root, "app.kubernetes.io/managed-by": HNC}
    yield admins


def is_halted(number: int) -> bool:
    return number % 10 == 1


def org(number: int) -> Iterator[Json]:
    root, halted = org_name(number), is_halted(number)
    apps = {f"{root}-team{t}": [f"{root}-team{t}-app{a}" for a in range(10)] for t in range(9)}
    yield from objects_of([root], list(apps), False, halted)
    for team in apps:
        yield from objects_of([root, team], apps[team], False, halted)
        for app in apps[team]:
            yield from objects_of([root, team, app], [], True, halted)


def wide_forest(size: int) -> Iterator[Json]:
    for number in range(size // ORG_SIZE):
        yield from org(number)


def one_parent(size: int) -> Iterator[Json]:
    children = [f"child{number:06}" for number in range(1, size)]
    yield from objects_of(["parent"], children, False)
    for child in children:
        yield from objects_of(["parent", child], [], True)


def deep_chain(size: int) -> Iterator[Json]:
    """As a repository holds it. On a cluster, its tree labels alone would grow with the square of the depth."""
    yield from objects_of(["parent"], [], False)
    names = ["parent", *(f"level{number:06}" for number in range(1, size))]
    yield from (anchor(name, above) for above, name in zip(names, names[1:]))


def many_exceptions(size: int) -> Iterator[Json]:
    """The parent has a Secret for each child."""
    for item in one_parent(size + 1):
        yield item
        if item["kind"] == "SubnamespaceAnchor":
            child = item["metadata"]["name"]
            yield secret(f"key-{child}", "parent", treeSelect=child)
            yield manifest("Secret", f"key-{child}", child, {f"{HNC}/inherited-from": "parent"})


def many_quotas(size: int) -> Iterator[Json]:
    """Each namespace has a quota, and the ResourceQuota in which HNC counts its use."""
    for item in one_parent(size):
        yield item
        if item["kind"] == "Namespace":
            name = item["metadata"]["name"]
            share = size if name == "parent" else 1
            yield quota(name, {"cpu": str(4 * share), "pods": str(20 * share)}, {"cpu": str(share), "pods": str(share)})
            yield manifest("ResourceQuota", f"hrq.{HNC}", name, spec={"hard": {"cpu": "4", "pods": "20"}},
                           status={"used": {"cpu": "1", "pods": "1"}})


def as_file(shape: Callable[[int], Iterator[Json]], size: int, folder: Path) -> Path:
    """Beside the shape, it has HNC's flags, its modes, and a root called `elsewhere` to move things to."""
    path = folder / f"{shape.__name__}-{size}.json"
    items = itertools.chain([deployment(), modes()], objects_of(["elsewhere"], [], False), shape(size))
    if not path.exists():
        path.write_text('{"apiVersion": "v1", "kind": "List", "items": [\n' + ",\n".join(map(json.dumps, items))
                        + "\n]}\n")
    return path


@contextmanager
def filled_cluster(size: int, suffix: str = "") -> Iterator[StillCluster]:
    """Its etcd data is kept, so only the first run pays for filling it. A suffix gives a cluster of its own."""
    kept = DATA / f"{size}{suffix}"
    kept.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, \
            closing(StillCluster(Path(folder), kept / "etcd", thrifty=False)) as cluster:
        cluster.start()
        cluster.stop_controllers()  # they would watch everything, on the same cores
        if not (kept / "filled").exists():
            print(f"filling {kept}", file=sys.stderr)
            with ThreadPoolExecutor(8) as pool:
                list(pool.map(lambda number: _create_org(cluster, number), range(size // ORG_SIZE)))
            (kept / "filled").touch()
        yield cluster


def _create_org(cluster: StillCluster, number: int) -> None:
    api = cluster.api("hnc")
    for item in org(number):
        path = path_of(item["kind"], namespace=item["metadata"].get("namespace", ""))
        api.call("POST", f"{path}?fieldManager=manager", item, tolerate=(409,))  # an interrupted run made it
