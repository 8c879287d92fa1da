"""The writes that keep copies equal to their sources, and the HNCConfiguration's status."""

import re
from collections.abc import Iterator
from itertools import takewhile

from ..api import HNC
from ..system import Json, timestamp
from .forest import TREE_LABEL, Forest, Node
from .policy import Policy
from .state import CONFIGS, Resource, Write, blank, is_deleting, meta, save, with_metadata, without_empty

INHERITED_FROM = f"{HNC}/inherited-from"
TRUE = "1", "t", "T", "true", "True", "TRUE"  # as Go reads a boolean
BUILT_IN = {("ConfigMap", "kube-root-ca.crt"), ("ConfigMap", "istio-ca-root-cert")}
SECRET_TYPES = "helm.sh/release.v1", "kubernetes.io/service-account-token"
TERM = re.compile(r"\s*(!?)\s*([\w./-]+)\s*(?:==?\s*([\w.-]*)|\s(in|notin)\s*\((.*)\))?\s*")

Modes = dict[Resource, str]


def selects(selector: str, labels: Json) -> bool:
    """A selector that HNC would refuse selects nothing."""
    def holds(term: str) -> bool:
        if not (found := TERM.fullmatch(term)):
            return False
        negated, key, value, operator, choices = found.groups()
        if operator:
            return (labels.get(key) in re.findall(r"[\w.-]+", choices)) == (operator == "in")
        return (key in labels) != bool(negated) if value is None else labels.get(key) == value

    return not selector.strip() or all(map(holds, re.split(r",(?![^(]*\))", selector)))


def reaches(resource: Resource, source: Json, mode: str, labels: Json, policy: Policy) -> bool:
    annotations = meta(source, "annotations")
    if (source["metadata"].get("finalizers") or "openshift.io/description" in annotations
            or any(pair in meta(source, "labels").items() for pair in policy.no_propagation_labels)
            or (resource.kind, source["metadata"]["name"]) in BUILT_IN
            or (resource.kind == "Secret" and source.get("type") in SECRET_TYPES)):
        return False
    select, tree, none, everywhere = (annotations.get(f"propagate.{HNC}/{word}", "")
                                      for word in ("select", "treeSelect", "none", "all"))
    if mode == "Remove" or none in TRUE or (mode == "AllowPropagate" and not (select or tree or everywhere in TRUE)):
        return False
    by_tree = ",".join(name.strip() + TREE_LABEL for name in tree.split(",") if tree)
    return selects(select, labels) and selects(by_tree, labels)


def _copy_of(resource: Resource, source: Json, namespace: str, present: Json) -> Json:
    def passed_on(field: str) -> Json:
        return {key: value for key, value in meta(source, field).items() if not key.partition("/")[0].endswith(HNC)}

    marks = {INHERITED_FROM: source["metadata"]["namespace"], "app.kubernetes.io/managed-by": HNC}
    frame = {key: value for key, value in present.items() if key in ("metadata", "status")}
    content = {key: value for key, value in source.items() if key not in ("metadata", "status")}
    return with_metadata(blank(resource, source["metadata"]["name"], namespace) | content | frame,
                         labels=passed_on("labels") | marks, annotations=passed_on("annotations"))


def copy_writes(forest: Forest, resource: Resource, mode: str) -> Iterator[Write]:
    present = forest.state.by_namespace(resource)
    sources: dict[Node, dict[str, Json]] = {}
    for node in sorted(forest.nodes.values(), key=lambda node: len(node.chain)):
        if node.is_halted or node.is_terminating:
            continue
        # A terminating namespace loses its objects and its parent before its children halt.
        ancestors = takewhile(lambda ancestor: not ancestor.is_terminating, node.chain[1:])
        due = {name: source for ancestor in ancestors for name, source in sources[ancestor].items()  # the highest wins
               if reaches(resource, source, mode, node.metadata["labels"], forest.policy)}
        sources[node] = {}
        for name, item in present[node.name].items():
            if name in due or is_deleting(item):
                continue
            if INHERITED_FROM in meta(item, "labels"):
                yield Write("DELETE", resource, item)
            else:
                sources[node][name] = item
        for name, source in due.items():
            old = present[node.name].get(name, {})
            for write in save(resource, old, _copy_of(resource, source, node.name, old)):
                yield write._replace(source=source)


def config_writes(forest: Forest, modes: Modes, unknown: list[str]) -> Iterator[Write]:
    def entry(resource: Resource, mode: str) -> Json:
        items = [item for (namespace, _), item in forest.state.objects[resource].items() if namespace in forest.nodes]
        copies = sum(INHERITED_FROM in meta(item, "labels") for item in items)
        counts = {"numPropagatedObjects": copies, "numSourceObjects": len(items) - copies}
        return {"group": resource.group, "version": resource.api_version.rpartition("/")[2],
                "resource": resource.plural, "mode": mode} | (counts if mode != "Ignore" else {})

    config = forest.state.get(CONFIGS, "config")
    conditions = [{"type": "BadConfiguration", "status": "True", "reason": "ResourceNotFound",
                   "message": f"Resource {name} not found", "lastTransitionTime": timestamp(0)} for name in unknown]
    entries = sorted((entry(*each) for each in modes.items()), key=lambda each: (each["group"], each["resource"]))
    status = without_empty({"resources": entries, "conditions": conditions})
    yield from save(CONFIGS, config, (config or blank(CONFIGS, "config") | {"spec": {}}) | {"status": status})
