"""The managed namespaces with their links, conditions and labels, as they are once HNC has caught up."""

from dataclasses import dataclass, field

from ..api import HNC
from ..system import Json
from .policy import Policy
from .state import ANCHORS, HIERARCHIES, NAMESPACES, State, is_deleting, meta, without_empty

SUBNAMESPACE_OF = f"{HNC}/subnamespace-of"
INCLUDED = f"{HNC}/included-namespace"
TREE_LABEL = f".tree.{HNC}/depth"
FIELDS = "labels", "annotations"

Condition = tuple[str, str]  # reason, message


@dataclass(eq=False)
class Node:
    name: str
    namespace: Json
    hierarchy: Json  # {} until it is needed
    anchor: Json  # {} unless it is a subnamespace that has one
    spec: Json  # what the HierarchyConfiguration's should be
    children: list[str] = field(default_factory=list)
    own_halt: Condition | None = None
    chain: list["Node"] = field(default_factory=list)  # itself, then upwards as far as it inherits
    metadata: dict[str, Json] = field(default_factory=dict)  # the labels and annotations that it should have

    @property
    def parent(self) -> str:
        return str(self.spec.get("parent", ""))

    @property
    def is_external(self) -> bool:
        return bool(meta(self.namespace, "annotations").get(f"{HNC}/managed-by", HNC) != HNC)

    @property
    def is_halted(self) -> bool:
        return self.chain[-1].own_halt is not None

    @property
    def is_terminating(self) -> bool:
        return is_deleting(self.namespace)


class Forest:
    def __init__(self, state: State, policy: Policy):
        self.state, self.policy = state, policy
        self.nodes = {name: self._node(name, item) for (_, name), item in sorted(state.objects[NAMESPACES].items())
                      if policy.manages(name)}
        for node in self.nodes.values():
            node.own_halt = self._own_halt(node)
            if node.parent in self.nodes:
                self.nodes[node.parent].children.append(node.name)
        for node in self.nodes.values():
            node.chain = self.ancestry(node)
            del node.chain[next((i + 1 for i, each in enumerate(node.chain) if each.own_halt), len(node.chain)):]
            node.metadata = {name: self._metadata(node, name) for name in FIELDS}

    def ancestry(self, node: Node) -> list[Node]:
        """Itself, then each ancestor that exists, once."""
        found = [node]
        while (parent := self.nodes.get(found[-1].parent)) and parent not in found:
            found.append(parent)
        return found

    def _node(self, name: str, namespace: Json) -> Node:
        hierarchy = self.state.get(HIERARCHIES, "hierarchy", name)
        owner = meta(namespace, "annotations").get(SUBNAMESPACE_OF, "")
        anchor = self.state.get(ANCHORS, name, owner) if self.policy.manages(owner) else {}
        spec = dict(hierarchy.get("spec") or {})
        if owner:
            spec["parent"] = owner
        if anchor:
            spec |= {each: (anchor.get("spec") or {}).get(each) for each in FIELDS}
        node = Node(name, namespace, hierarchy, anchor, without_empty(spec))
        if node.is_external:
            node.spec.pop("parent", None)
        return node

    def _own_halt(self, node: Node) -> Condition | None:
        if not node.parent:
            return None
        if not self.policy.manages(node.parent):
            return "IllegalParent", f'Parent "{node.parent}" is not managed by HNC'
        if node.parent not in self.nodes:
            return "ParentMissing", f'Parent "{node.parent}" does not exist'
        ancestry = self.ancestry(node)
        if ancestry[-1].parent == node.name:
            return "InCycle", "In the cycle " + " <- ".join(each.name for each in [*ancestry, node])
        return None

    def _metadata(self, node: Node, name: str) -> Json:
        def is_managed(key: str) -> bool:
            return self.policy.manages_key(name, key)

        values = {key: value for key, value in meta(node.namespace, name).items()
                  if node.is_external or not (is_managed(key) or key.endswith(TREE_LABEL))}
        for depth, ancestor in enumerate(node.chain):  # the highest value wins
            given = {pair["key"]: pair.get("value", "") for pair in ancestor.spec.get(name, [])}
            if ancestor.is_external:
                given = meta(ancestor.namespace, name)
                values |= {key: str(int(value) + depth) for key, value in given.items() if key.endswith(TREE_LABEL)}
            values |= {key: value for key, value in given.items() if is_managed(key)}
            if name == "labels":
                values |= {ancestor.name + TREE_LABEL: str(depth), INCLUDED: "true"}
        return values
