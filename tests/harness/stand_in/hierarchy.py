"""The writes that keep Namespaces, HierarchyConfigurations and anchors as the forest says."""

from collections.abc import Iterator

from ..api import HNC
from ..system import Json, timestamp
from .forest import FIELDS, SUBNAMESPACE_OF, Condition, Forest, Node
from .state import (ANCHORS, CRDS, HIERARCHIES, NAMESPACES, Write, blank, is_deleting, meta, save, with_finalizer,
                    with_metadata, without_empty)

ANCHOR_FINALIZER = HNC
HIERARCHY_FINALIZER = f"{HNC}/hasSubnamespace"


def namespace_writes(forest: Forest) -> Iterator[Write]:
    anchors = forest.state.by_namespace(ANCHORS)
    for node in forest.nodes.values():
        yield from _hierarchy_writes(forest, node, has_anchors=bool(anchors[node.name]))
        if not node.is_terminating:
            yield from save(NAMESPACES, node.namespace, with_metadata(node.namespace, **node.metadata))


def _hierarchy_writes(forest: Forest, node: Node, has_anchors: bool) -> Iterator[Write]:
    status = without_empty({"children": node.children, "conditions": _conditions(forest, node)})
    if node.hierarchy or ((node.spec or status or has_anchors) and not node.is_terminating):
        new = (node.hierarchy or blank(HIERARCHIES, "hierarchy", node.name) | {"spec": {}}) | {"status": status}
        if without_empty(new.get("spec") or {}) != node.spec:
            new["spec"] = node.spec
        keep = has_anchors and not is_deleting(forest.state.get(CRDS, f"{HIERARCHIES.plural}.{HNC}"))
        yield from save(HIERARCHIES, node.hierarchy, with_finalizer(new, HIERARCHY_FINALIZER, keep))


def _conditions(forest: Forest, node: Node) -> list[Json]:
    found: dict[str, Condition] = {}
    if node.is_halted:
        found["ActivitiesHalted"] = node.own_halt or (
            "AncestorHaltActivities", f'Propagation is paused because ancestor "{node.chain[-1].name}" is halted')
    if SUBNAMESPACE_OF in meta(node.namespace, "annotations") and not node.anchor:
        found["BadConfiguration"] = "SubnamespaceAnchorMissing", "The anchor is missing in the parent namespace"
    for field, reason in zip(FIELDS, ("IllegalManagedLabel", "IllegalManagedAnnotation")):
        for pair in node.spec.get(field, []):
            if not forest.policy.manages_key(field, pair["key"]):
                found["BadConfiguration"] = reason, f"Not a legal managed {field[:-1]}: {pair['key']}"
    shown = {each["reason"]: each for each in (node.hierarchy.get("status") or {}).get("conditions") or []}
    return [shown.get(reason) or {"type": kind, "status": "True", "reason": reason, "message": message,
                                  "lastTransitionTime": timestamp(0 if reason == "AncestorHaltActivities" else None)}
            for kind, (reason, message) in found.items()]


def anchor_writes(forest: Forest) -> Iterator[Write]:
    for (parent, name), anchor in list(forest.state.objects[ANCHORS].items()):
        if parent not in forest.nodes:
            continue
        state = _anchor_state(forest, parent, name)
        if is_deleting(anchor):
            yield from _deletion_writes(forest, anchor, forest.nodes[name] if state == "Ok" else None)
            continue
        if state == "Missing" and not forest.nodes[parent].is_terminating:
            yield Write("POST", NAMESPACES,
                        with_metadata(blank(NAMESPACES, name), annotations={SUBNAMESPACE_OF: parent}))
        yield from save(ANCHORS, anchor,
                        with_finalizer(anchor, ANCHOR_FINALIZER, state != "Forbidden") | {"status": {"status": state}})


def _anchor_state(forest: Forest, parent: str, name: str) -> str:
    if not forest.policy.manages(name):
        return "Forbidden"
    if name not in forest.nodes:
        return "Missing"
    return "Ok" if meta(forest.nodes[name].namespace, "annotations").get(SUBNAMESPACE_OF) == parent else "Conflict"


def _deletion_writes(forest: Forest, anchor: Json, child: Node | None) -> Iterator[Write]:
    """An anchor takes its namespace with it, if that is a leaf or cascading deletion holds, and waits for it to go."""
    if child and not is_deleting(forest.state.get(CRDS, f"{ANCHORS.plural}.{HNC}")):
        if child.is_terminating:
            return
        if not child.children or any(each.spec.get("allowCascadingDeletion") for each in forest.ancestry(child)):
            yield Write("DELETE", NAMESPACES, child.namespace)
            return
    yield from save(ANCHORS, anchor, with_finalizer(anchor, ANCHOR_FINALIZER, False))
