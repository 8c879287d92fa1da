"""Clusters with HNC installed: one with a controller, and one where the test plays that part."""

import itertools
from pathlib import Path

import pytest

from . import installation
from .api import HNC, KINDS, manifest, path_of
from .control_plane import ControlPlane
from .etcd import Revisions
from .installation import HNC_KINDS, MANAGER, UNMANAGED, Variant
from .manager import Kubelet, RealManager
from .stand_in.manager import StandInManager
from .system import LOOPBACK, Json, free_port, wait_until

_test_numbers = itertools.count(1)


def pairs(values: Json | None) -> list[Json]:
    """Labels or annotations as HNC's specs hold them."""
    return [{"key": key, "value": value} for key, value in (values or {}).items()]


class Cluster(ControlPlane):
    """What the two kinds of cluster share."""

    prefix = ""
    variant = Variant()
    _installed: Revisions

    def start(self) -> None:
        self.start_api_server()
        self.apply(manifest("Namespace", "hnc-system"))
        for item in [*installation.aggregated_roles(), installation.binding("viewer", "view", "viewer")]:
            self.apply(item)
        self.install()
        viewer = self.api("viewer")
        wait_until(lambda: viewer.allowed("list", "subnamespaceanchors", HNC), "roles to be aggregated", timeout=120)
        self._installed = self.etcd.revisions()

    def install(self) -> None:
        """Also undoes what a test may have done to the installation."""
        raise NotImplementedError

    def restore(self) -> None:
        """Makes the cluster ready for the next test."""
        raise NotImplementedError

    def _install_controller(self) -> None:
        self.start_api_server()
        self.start_controllers()
        self.install_crds()
        self.apply(installation.deployment(self.variant.flags(), image=self.variant.image()))

    def begin_test(self) -> None:
        self.restore()
        self.prefix = f"t{next(_test_numbers)}-"
        self.call("GET", "/version")  # so that what the last test's program sent as it died is logged first
        self.audit.clear()

    def name(self, word: str) -> str:
        """A name that no other test uses."""
        return self.prefix + word

    def names(self, *words: str) -> list[str]:
        return [self.name(word) for word in words]

    def install_crds(self) -> None:
        missing = [kind for kind in self.variant.kinds() if not self._serves(kind)]
        for kind in missing:
            self.apply(installation.crd(kind))
        wait_until(lambda: all(map(self._serves, missing)), "the CRDs to be served")

    def remove_crds(self, *kinds: str) -> None:
        """All four, unless some are named. Their objects go with them."""
        for kind in kinds or HNC_KINDS:
            name = f"{KINDS[kind][1]}.{HNC}"
            self.delete("CustomResourceDefinition", name)
            wait_until(lambda: not self.get("CustomResourceDefinition", name) and not self._serves(kind),
                       f"{name} to go")

    def _serves(self, kind: str) -> bool:
        return self.request("GET", path_of(kind) + "?limit=1&resourceVersion=0").status == 200

    def _sweep(self) -> bool:
        """Removes what was not installed, of whatever kind, and past finalizers and the slow namespace controller.
        Returns whether the rest is as it was."""
        stored = self.etcd.revisions()
        # Namespaces last, so that nothing is ever seen in one that is gone.
        for key in sorted(stored.keys() - self._installed.keys(), key=lambda key: "/namespaces/" in key):
            self.etcd.remove(key)
        return self._installed.items() <= stored.items()

    def hierarchy(self, name: str) -> Json:
        """A namespace's HierarchyConfiguration, or {}."""
        return self.get("HierarchyConfiguration", "hierarchy", name)

    def configure(self, name: str, **spec: object) -> None:
        """Merges fields into the spec of a namespace's HierarchyConfiguration."""
        self.apply(manifest("HierarchyConfiguration", "hierarchy", name, spec=spec))

    def parent_of(self, name: str) -> str | None:
        parent: str | None = self.hierarchy(name).get("spec", {}).get("parent")
        return parent

    def children_of(self, name: str) -> list[str]:
        return self.hierarchy(name).get("status", {}).get("children") or []

    def labels_of(self, name: str) -> Json:
        return dict(self.get("Namespace", name).get("metadata", {}).get("labels", {}))

    def grant(self, user: str, role: str, namespace: str = "") -> None:
        """Binds a ClusterRole. The authorizer learns of it a moment later: wait on Api.allowed."""
        self.apply(installation.binding(self.name(f"{user}-{role}"), role, user, namespace))

    def admit(self, role: str, *namespaces: str) -> None:
        """Binds a ClusterRole for the tenant in each namespace, and waits until that holds."""
        for namespace in namespaces:
            self.grant("tenant", role, namespace)
        tenant = self.api("tenant")
        wait_until(lambda: tenant.allowed("list", "hierarchyconfigurations", HNC, namespaces[-1]), "the rights")


class StillCluster(Cluster):
    """No controller runs, so any state can be staged and stays. Each test finds it empty."""

    def install(self) -> None:
        self._install_controller()
        self.apply(installation.default_configuration())
        self.patch("HNCConfiguration", "config", status={"conditions": None})
        self._label_as_included("default")

    def restore(self) -> None:
        self.start_api_server()
        self.start_controllers()
        if not self._sweep():
            self.install()
            stored = self.etcd.revisions()
            self._installed = {key: stored.get(key, "") for key in self._installed}

    def namespace(self, name: str, parent: str = "", labels: Json | None = None,
                  annotations: Json | None = None) -> str:
        """A full namespace, with the tree labels and the place among its parent's children that HNC would give it."""
        self._create_under(parent, manifest("Namespace", name, labels=labels, annotations=annotations))
        return name

    def subnamespace(self, name: str, parent: str, labels: Json | None = None, annotations: Json | None = None) -> str:
        """An Ok anchor with these managed labels and annotations, and the namespace that HNC would make of it."""
        self.anchor(name, parent, labels, annotations, state="Ok")
        marked = {f"{HNC}/subnamespace-of": parent, **(annotations or {})}
        self._create_under(parent, manifest("Namespace", name, labels=labels, annotations=marked),
                           labels=pairs(labels), annotations=pairs(annotations))
        return name

    def anchor(self, name: str, parent: str, labels: Json | None = None, annotations: Json | None = None,
               state: str = "Missing") -> None:
        self.apply(manifest("SubnamespaceAnchor", name, parent, status={"status": state},
                            spec={"labels": pairs(labels), "annotations": pairs(annotations)}))

    def set_parent(self, name: str, parent: str | None) -> None:
        """Any parent will do, a missing or illegal one too; no condition follows unless the test sets it."""
        if old := self.parent_of(name):
            self._set_children(old, set(self.children_of(old)) - {name})
        self.configure(name, parent=parent)
        if parent:
            self._set_children(parent, {*self.children_of(parent), name})
        self._label_as_included(name)

    def condition(self, name: str, kind: str, reason: str, message: str = "") -> None:
        """Makes this the namespace's only condition."""
        self._set_status(name, conditions=[{"type": kind, "status": "True", "reason": reason,
                                            "message": message or reason,
                                            "lastTransitionTime": "2025-01-01T00:00:00Z"}])

    def clear_conditions(self, name: str) -> None:
        self._set_status(name, conditions=None)

    def _create_under(self, parent: str, namespace: Json, **spec: list[Json]) -> None:
        meta = namespace["metadata"]
        meta["labels"] = meta.get("labels", {}) | self._tree_labels(meta["name"], parent)
        self.create(namespace)
        if parent:
            self.create(manifest("HierarchyConfiguration", "hierarchy", meta["name"],
                                 spec={"parent": parent} | {key: value for key, value in spec.items() if value}))
            self._set_children(parent, {*self.children_of(parent), meta["name"]})

    def _set_status(self, name: str, **status: object) -> None:
        self.apply(manifest("HierarchyConfiguration", "hierarchy", name, spec={}, status=status))

    def _set_children(self, parent: str, children: set[str]) -> None:
        if parent not in UNMANAGED and self.get("Namespace", parent):
            self._set_status(parent, children=sorted(children))

    def _tree_labels(self, name: str, parent: str | None) -> Json:
        chain = [name]
        while parent and parent not in chain:
            chain.append(parent)
            parent = self.parent_of(parent)
        depths = {f"{ancestor}.tree.{HNC}/depth": str(depth) for depth, ancestor in enumerate(chain)}
        return depths | {f"{HNC}/included-namespace": "true"}

    def _label_as_included(self, name: str) -> None:
        former = dict.fromkeys(key for key in self.labels_of(name) if key.endswith(f".tree.{HNC}/depth"))
        self.patch("Namespace", name, metadata={"labels": former | self._tree_labels(name, self.parent_of(name))})


class HncCluster(Cluster):
    """HNC's controller and webhooks run: the real ones if their program is given, and otherwise the stand-in.
    With the real ones, earlier tests' namespaces remain, under their own prefixes."""

    def __init__(self, folder: Path, program: Path | None = None, variant: Variant = Variant()):
        super().__init__(folder)
        self.variant = variant
        self.is_real = program is not None
        port = free_port()
        self._webhooks = installation.webhook_configurations(f"https://{LOOPBACK}:{port}",
                                                             self.server_ca.cert.read_bytes(), variant)
        if program:
            self._kubelet = Kubelet(self, RealManager(self, port, variant.flags(), program))
        else:
            self._kubelet = Kubelet(self, StandInManager(self, port, variant.flags()))

    def close(self) -> None:
        try:
            self._kubelet.close()
        finally:
            super().close()

    def has(self, feature: str) -> bool:
        """One of `keys` (managed labels and annotations), `quotas` and `AllowPropagate`."""
        return self.variant.has(feature)

    def managed(self, values: Json) -> Json:
        """Managed labels or annotations, for a test that can do without them where no key is managed."""
        return values if self.has("keys") else {}

    def needs(self, *features: str) -> None:
        if lacking := [feature for feature in features if not self.has(feature)]:
            pytest.skip(f"this installation of HNC has no {' or '.join(lacking)}")

    def restore(self) -> None:
        if self.is_real:  # which takes seconds to start
            self.install()
        else:
            self.empty()

    def empty(self) -> None:
        """Removes all that tests have made, for a test that acts on the whole cluster."""
        self.start_api_server()
        self.stop_manager()
        self._sweep()
        self.install()

    def install(self) -> None:
        self._install_controller()
        self.start_manager()
        self.apply(manifest("HNCConfiguration", "config", spec={"resources": None}))
        if not all(self.get(item["kind"], item["metadata"]["name"]) for item in self._webhooks):
            self.webhooks_on()

    def start_manager(self) -> None:
        self._kubelet.update(run=True)

    def stop_manager(self) -> None:
        """As if it kept crashing: its Deployment still wants a replica, and has none available."""
        self._kubelet.update(run=False)

    def scale_manager(self, replicas: int) -> None:
        """Returns once the manager has started or stopped."""
        self.patch("Deployment", *MANAGER, spec={"replicas": replicas})
        self._kubelet.update()

    def webhooks_on(self) -> None:
        for item in self._webhooks:
            self.apply(item)
        wait_until(self._webhooks_refuse, "HNC's webhooks to take effect")
        # Any write to its configuration makes HNC bring the rules of the object webhook up to date.
        self.patch("HNCConfiguration", "config", metadata={"annotations": {"test": str(next(_test_numbers))}})

    def webhooks_off(self) -> None:
        """Lets a test make what HNC would refuse, such as a cycle."""
        for item in self._webhooks:
            self.delete(item["kind"], item["metadata"]["name"])
        wait_until(lambda: not self._webhooks_refuse(), "HNC's webhooks to go")

    def _webhooks_refuse(self) -> bool:
        illegal = manifest("SubnamespaceAnchor", "kube-public", "default")
        return self.request("POST", path_of("SubnamespaceAnchor", namespace="default") + "?dryRun=All",
                            illegal).status != 201

    def namespace(self, name: str, parent: str = "", labels: Json | None = None,
                  annotations: Json | None = None) -> str:
        """Like the others below, returns once HNC has acted on it."""
        self.create(manifest("Namespace", name, labels=labels, annotations=annotations))
        wait_until(lambda: f"{name}.tree.{HNC}/depth" in self.labels_of(name), f"HNC to label {name}")
        if parent:
            self.set_parent(name, parent)
        return name

    def subnamespace(self, name: str, parent: str, labels: Json | None = None, annotations: Json | None = None) -> str:
        self.anchor(name, parent, labels, annotations)
        wait_until(lambda: self._anchor_state(name, parent) == "Ok" and self._is_under(name, parent),
                   f"HNC to create {name}")
        return name

    def anchor(self, name: str, parent: str, labels: Json | None = None, annotations: Json | None = None) -> None:
        self.apply(manifest("SubnamespaceAnchor", name, parent,
                            spec={"labels": pairs(labels), "annotations": pairs(annotations)}))
        wait_until(lambda: self._anchor_state(name, parent), f"HNC to see the anchor {name}")

    def set_parent(self, name: str, parent: str) -> None:
        """For a legal parent. For none or an illegal one, use configure."""
        self.configure(name, parent=parent)
        wait_until(lambda: self._is_under(name, parent), f"HNC to put {name} under {parent}")

    def _is_under(self, name: str, parent: str) -> bool:
        return name in self.children_of(parent) and self.labels_of(name).get(f"{parent}.tree.{HNC}/depth") == "1"

    def _anchor_state(self, name: str, parent: str) -> object:
        return self.get("SubnamespaceAnchor", name, parent).get("status", {}).get("status")
