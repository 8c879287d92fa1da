"""The objects that the controller has seen, and the writes that it asks for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..api import KINDS
from ..system import Json


class Resource(NamedTuple):
    api_version: str
    plural: str
    kind: str

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    def path(self, namespace: str = "", name: str = "") -> str:
        root = "/apis" if self.group else "/api"
        parts = [root, self.api_version, namespace and f"namespaces/{namespace}", self.plural, name]
        return "/".join(filter(None, parts))


def resource_of(kind: str) -> Resource:
    return Resource(*KINDS[kind], kind)


NAMESPACES, HIERARCHIES, ANCHORS, CONFIGS, QUOTAS, RESOURCE_QUOTAS, CRDS, EVENTS, ROLES, ROLE_BINDINGS = map(
    resource_of, ["Namespace", "HierarchyConfiguration", "SubnamespaceAnchor", "HNCConfiguration",
                  "HierarchicalResourceQuota", "ResourceQuota", "CustomResourceDefinition", "Event", "Role",
                  "RoleBinding"])

Key = tuple[str, str]  # namespace, name


def key_of(item: Json) -> Key:
    return item["metadata"].get("namespace", ""), item["metadata"]["name"]


def meta(item: Json, field: str) -> Json:
    """The labels or the annotations."""
    return item.get("metadata", {}).get(field) or {}


def is_deleting(item: Json) -> bool:
    return "deletionTimestamp" in item.get("metadata", {})


def without_empty(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if value}


def with_metadata(item: Json, **fields: object) -> Json:
    return item | {"metadata": without_empty(item["metadata"] | fields)}


def with_finalizer(item: Json, finalizer: str, wanted: bool) -> Json:
    present = item["metadata"].get("finalizers", [])
    if wanted == (finalizer in present) or (wanted and is_deleting(item)):
        return item
    return with_metadata(item, finalizers=[each for each in present if each != finalizer] + [finalizer] * wanted)


class State:
    def __init__(self, items: Iterable[Json] = ()):
        self.objects: dict[Resource, dict[Key, Json]] = defaultdict(dict)
        for item in items:
            self.objects[resource_of(item["kind"])][key_of(item)] = item

    def get(self, resource: Resource, name: str, namespace: str = "") -> Json:
        """Gives {} for an object that does not exist."""
        return self.objects[resource].get((namespace, name), {})

    def by_namespace(self, resource: Resource) -> dict[str, dict[str, Json]]:
        grouped: dict[str, dict[str, Json]] = defaultdict(dict)
        for (namespace, name), item in self.objects[resource].items():
            grouped[namespace][name] = item
        return grouped


class Write(NamedTuple):
    method: str  # POST, PUT or DELETE
    resource: Resource
    item: Json
    source: Json | None = None  # for a copy


def blank(resource: Resource, name: str, namespace: str = "") -> Json:
    return {"apiVersion": resource.api_version, "kind": resource.kind,
            "metadata": without_empty({"name": name, "namespace": namespace})}


def save(resource: Resource, old: Json, new: Json) -> Iterator[Write]:
    """The write that turns `old`, which is {} if the object does not exist, into `new`."""
    if without_empty(old) != without_empty(new):
        yield Write("PUT" if old else "POST", resource, new)
