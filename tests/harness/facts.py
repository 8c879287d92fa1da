"""The facts that a plan's effects speak of, read from raw objects without forester's help."""

import re
from collections.abc import Iterable

from .api import HNC, KINDS, Api, path_of
from .system import Json

Facts = dict[tuple[str, str, str], str]  # (namespace, kind, key): value
Effect = tuple[str, str, str, str | None, str | None]

MANAGED = {"label": r"env|team|acme\.io/.*", "annotation": r"linkerd\.io/inject|acme\.io/.*"}
PROPAGATED = ["Role", "RoleBinding", "Secret", "ConfigMap", "NetworkPolicy"]
OWN_KINDS = ["Namespace", "HierarchyConfiguration", "SubnamespaceAnchor", "HierarchicalResourceQuota",
             "HNCConfiguration"]
EXCEPTIONS = ["select", "treeSelect", "none", "all"]


def resource_id(kind: str) -> str:
    version, plural = KINDS[kind]
    return ".".join(filter(None, [plural, version.rpartition("/")[0]]))


def facts_of(item: Json) -> Facts:
    kind, meta, spec, status = item["kind"], item["metadata"], item.get("spec") or {}, item.get("status") or {}
    name, namespace, annotations = meta["name"], meta.get("namespace", ""), meta.get("annotations", {})
    if kind == "Namespace":
        return {(name, "namespace", ""): "sub" if annotations.get(f"{HNC}/subnamespace-of") else "full"} | {
            (name, noun, key): value for noun, pattern in MANAGED.items()
            for key, value in meta.get(noun + "s", {}).items() if re.fullmatch(pattern, key)}
    if kind == "HierarchyConfiguration":
        own = {"parent": spec.get("parent"), "cascade": "true" if spec.get("allowCascadingDeletion") else None}
        return {(namespace, noun, ""): value for noun, value in own.items() if value} | {
            (namespace, "condition", each["type"]): each["reason"] for each in status.get("conditions") or []}
    if kind == "SubnamespaceAnchor":
        return {(namespace, "anchor", name): status.get("status", "")}
    if kind == "HierarchicalResourceQuota":
        return {(namespace, "quota", f"{name}/{key}"): limit for key, limit in (spec.get("hard") or {}).items()}
    if kind == "HNCConfiguration":
        return {("", "mode", ".".join(filter(None, [entry["resource"], entry.get("group")]))): entry["mode"]
                for entry in spec.get("resources") or []}
    key, origin = f"{resource_id(kind)}/{name}", meta.get("labels", {}).get(f"{HNC}/inherited-from")
    return {(namespace, "object", key): origin or namespace} | {
        (namespace, "exception", key): f"{word}={value}" for word in EXCEPTIONS
        if not origin and (value := annotations.get(f"propagate.{HNC}/{word}"))}


def facts_in(items: Iterable[Json], prefix: str = "") -> Facts:
    """Of the namespaces whose names have the prefix, and the modes."""
    return {key: value for item in items if item["kind"] in OWN_KINDS + PROPAGATED
            for key, value in facts_of(item).items() if not key[0] or key[0].startswith(prefix)}


def read_facts(api: Api, prefix: str) -> Facts:
    """A kind that is not installed has no objects."""
    lists = {kind: api.call("GET", path_of(kind), tolerate=(404,)) for kind in OWN_KINDS + PROPAGATED}
    return facts_in((item | {"kind": kind} for kind in lists for item in lists[kind].get("items") or []), prefix)


def difference(before: Facts, after: Facts) -> set[Effect]:
    def is_implied(namespace: str, kind: str, key: str) -> bool:
        deleted = bool(namespace) and (namespace, "namespace", "") not in after and kind != "namespace"
        return deleted or (kind == "exception" and after.get((namespace, "object", key)) != namespace)

    return {(*key, before.get(key), after.get(key)) for key in before.keys() | after.keys()
            if before.get(key) != after.get(key) and not is_implied(*key)}


def effects_of(plan: Json) -> set[Effect]:
    return {(each["namespace"], each["kind"], each["key"], each["before"], each["after"]) for each in plan["effects"]}


def codes_of(plan: Json, level: str) -> set[str]:
    return {finding["code"] for finding in plan["findings"] if finding["level"] == level}
