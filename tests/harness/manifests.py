"""Short ways to write the objects of a forest, for -f."""

import json
from pathlib import Path

from .api import HNC, manifest
from .cluster import pairs
from .installation import binding, deployment
from .system import Json


def full(name: str, parent: str | None = None, labels: Json | None = None, annotations: Json | None = None,
         cascade: bool = False) -> list[Json]:
    spec = {"parent": parent, "labels": pairs(labels), "annotations": pairs(annotations),
            "allowCascadingDeletion": cascade}
    return [manifest("Namespace", name),
            manifest("HierarchyConfiguration", "hierarchy", name, spec={k: v for k, v in spec.items() if v})]


def anchor(name: str, parent: str, labels: Json | None = None) -> Json:
    return manifest("SubnamespaceAnchor", name, parent, spec={"labels": pairs(labels)})


def marked(name: str, parent: str) -> Json:
    """The Namespace of a subnamespace."""
    return manifest("Namespace", name, annotations={f"{HNC}/subnamespace-of": parent})


def external(name: str, labels: Json | None = None) -> Json:
    return manifest("Namespace", name, labels=labels, annotations={f"{HNC}/managed-by": "other-tool"})


def secret(name: str, namespace: str, **exceptions: str) -> Json:
    return manifest("Secret", name, namespace,
                    annotations={f"propagate.{HNC}/{word}": value for word, value in exceptions.items()})


def admins(namespace: str, name: str = "") -> Json:
    return binding(name or f"{namespace}-admins", "admin", f"{namespace}-sre", namespace, "Group")


def quota(namespace: str, hard: Json, used: Json | None = None, **spec: Json) -> Json:
    return manifest("HierarchicalResourceQuota", "compute", namespace, spec={"hard": hard, **spec},
                    status={"used": used or {}})


def modes(secrets: str = "Propagate") -> Json:
    return manifest("HNCConfiguration", "config", spec={"resources": [
        {"resource": "secrets", "mode": secrets}, {"resource": "configmaps", "mode": "Propagate"},
        {"resource": "networkpolicies", "group": "networking.k8s.io", "mode": "Propagate"}]})


def save(path: Path, *parts: Json | list[Json], policy: bool = True) -> Path:
    """One object on each line. The policy and modes() come first, so later objects can replace them."""
    items = [item for part in parts for item in (part if isinstance(part, list) else [part])]
    path.write_text("".join(json.dumps(item) + "\n" for item in [*[deployment()] * policy, modes(), *items]))
    return path


def bound(name: str, role: str, namespace: str, *subjects: tuple[str, ...], **more: object) -> Json:
    """Each subject is (kind, name), or for a service account also its namespace."""
    item = binding(name, role, "", namespace)
    item["metadata"] |= more
    return item | {"subjects": [dict(zip(("kind", "name", "namespace"), subject)) for subject in subjects]}
