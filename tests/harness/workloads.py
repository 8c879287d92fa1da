"""What tenants keep in their namespaces, of kinds that the forest does not hold."""

import base64
import resource
import subprocess
from typing import IO

from .api import Api, manifest
from .forester import Forester
from .system import Json, Word, tied_to_us

POD = {"containers": [{"name": "app", "image": "app:1"}]}


def core(api: Api, plural: str, namespace: str, name: str, kind: str, metadata: Json | None = None,
         **fields: object) -> Json:
    place = f"/namespaces/{namespace}" if namespace else ""
    return api.call("POST", f"/api/v1{place}/{plural}",
                    {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, **(metadata or {})}, **fields})


def claim(api: Api, namespace: str, name: str, size: str, policy: str = "") -> None:
    """With a reclaim policy it has a volume, bound as the controller would."""
    volume = f"{namespace}-{name}" if policy else None
    modes: Json = {"accessModes": ["ReadWriteOnce"]}
    if volume:
        core(api, "persistentvolumes", "", volume, "PersistentVolume", spec={
            "capacity": {"storage": size}, "persistentVolumeReclaimPolicy": policy, **modes,
            "csi": {"driver": "disks.acme.io", "volumeHandle": volume}})
    marks = {"pv.kubernetes.io/bound-by-controller": "yes", "pv.kubernetes.io/bind-completed": "yes"}
    core(api, "persistentvolumeclaims", namespace, name, "PersistentVolumeClaim",
         {"annotations": marks if volume else None},
         spec={"resources": {"requests": {"storage": size}}, "volumeName": volume, **modes})


def service(api: Api, namespace: str, name: str, kind: str = "ClusterIP") -> None:
    core(api, "services", namespace, name, "Service",
         spec={"type": kind, "selector": {"app": name}, "ports": [{"port": 80}]})


def deployment(api: Api, namespace: str, name: str) -> Json:
    labels = {"app": name}
    return api.create(manifest("Deployment", name, namespace, spec={
        "replicas": 3, "selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": POD}}))


def owned_pod(api: Api, owner: Json) -> None:
    meta = owner["metadata"]
    reference = {"apiVersion": "apps/v1", "kind": "Deployment", "name": meta["name"], "uid": meta["uid"]}
    core(api, "pods", meta["namespace"], meta["name"] + "-1", "Pod",
         {"ownerReferences": [reference | {"controller": True}]}, spec=POD)


def password(name: str, namespace: str, value: str, annotations: Json | None = None) -> Json:
    return manifest("Secret", name, namespace, annotations=annotations, data={"password": encoded(value)})


def encoded(value: str) -> str:
    return base64.b64encode(value.encode()).decode()


def start(forester: Forester, *args: Word, stdout: int | IO[str] = subprocess.PIPE,
          largest_file: int = resource.RLIM_INFINITY) -> "subprocess.Popen[str]":
    """A command that the test waits for, or kills. To it the disk is full once a file has that many bytes."""
    return subprocess.Popen(tied_to_us([forester.program, *args]), stdin=subprocess.DEVNULL, stdout=stdout,
                            stderr=subprocess.PIPE, text=True, env=forester.environment(), cwd=forester.home,
                            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file,) * 2))
