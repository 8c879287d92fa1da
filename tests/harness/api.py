"""Requests to an API server, as one user."""

import http.client
import json
import socket
import ssl
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from .system import LOOPBACK, Json

HNC = "hnc.x-k8s.io"
RBAC = "rbac.authorization.k8s.io"

# Kind: (apiVersion, plural). Anything else is reached by its path, through Api.call.
KINDS = {
    "Namespace": ("v1", "namespaces"),
    "ConfigMap": ("v1", "configmaps"),
    "Event": ("v1", "events"),
    "LimitRange": ("v1", "limitranges"),
    "ResourceQuota": ("v1", "resourcequotas"),
    "Secret": ("v1", "secrets"),
    "ServiceAccount": ("v1", "serviceaccounts"),
    "Deployment": ("apps/v1", "deployments"),
    "NetworkPolicy": ("networking.k8s.io/v1", "networkpolicies"),
    "Role": (f"{RBAC}/v1", "roles"),
    "RoleBinding": (f"{RBAC}/v1", "rolebindings"),
    "ClusterRole": (f"{RBAC}/v1", "clusterroles"),
    "ClusterRoleBinding": (f"{RBAC}/v1", "clusterrolebindings"),
    "CustomResourceDefinition": ("apiextensions.k8s.io/v1", "customresourcedefinitions"),
    "MutatingWebhookConfiguration": ("admissionregistration.k8s.io/v1", "mutatingwebhookconfigurations"),
    "ValidatingWebhookConfiguration": ("admissionregistration.k8s.io/v1", "validatingwebhookconfigurations"),
    "HierarchyConfiguration": (f"{HNC}/v1alpha2", "hierarchyconfigurations"),
    "SubnamespaceAnchor": (f"{HNC}/v1alpha2", "subnamespaceanchors"),
    "HNCConfiguration": (f"{HNC}/v1alpha2", "hncconfigurations"),
    "HierarchicalResourceQuota": (f"{HNC}/v1alpha2", "hierarchicalresourcequotas"),
}


def path_of(kind: str, name: str = "", namespace: str = "") -> str:
    version, plural = KINDS[kind]
    parts = ["/api" if version == "v1" else "/apis", version, namespace and f"namespaces/{namespace}", plural, name]
    return "/".join(filter(None, parts))


def manifest(kind: str, name: str, namespace: str = "", labels: Json | None = None, annotations: Json | None = None,
             **fields: object) -> Json:
    metadata = {"name": name, "namespace": namespace, "labels": labels, "annotations": annotations}
    return {"apiVersion": KINDS[kind][0], "kind": kind, "metadata": {k: v for k, v in metadata.items() if v}, **fields}


class Reply(NamedTuple):
    status: int
    body: Json  # {"message": text} when the server sent no JSON object


class ApiError(Exception):
    def __init__(self, request: str, reply: Reply):
        super().__init__(f"{request}: {reply.status} {reply.body.get('message')}")
        self.status = reply.status


class Api:
    """Holds one connection, so each thread needs an Api of its own."""

    def __init__(self, port: int, ca: Path, token: str, agent: str = "harness"):
        self._headers = {"Authorization": f"Bearer {token}", "User-Agent": agent}
        self._connection = http.client.HTTPSConnection(LOOPBACK, port, timeout=120,
                                                       context=ssl.create_default_context(cafile=ca))

    def disconnect(self) -> None:
        """The next request connects anew."""
        self._connection.close()

    def interrupt(self) -> None:
        """Ends a watch, from another thread."""
        if connected := self._connection.sock:
            with suppress(OSError):
                socket.socket.shutdown(connected, socket.SHUT_RDWR)  # below TLS, which the other thread is using

    def watch(self, path: str, resource_version: str) -> Iterator[Json]:
        self._connection.request("GET", f"{path}?watch=true&resourceVersion={resource_version}", headers=self._headers)
        with self._connection.getresponse() as response:
            if response.status == 200:
                self._connection.sock.settimeout(None)
                yield from map(json.loads, response)

    def request(self, method: str, path: str, body: Json | None = None) -> Reply:
        patch_type = "application/apply-patch+yaml" if "fieldManager=" in path else "application/merge-patch+json"
        content_type = patch_type if method == "PATCH" else "application/json"
        headers = self._headers | {"Content-Type": content_type}
        was_idle = self._connection.sock is not None
        try:
            self._connection.request(method, path, None if body is None else json.dumps(body).encode(), headers)
            response = self._connection.getresponse()
            text = response.read().decode()
        except OSError:
            self.disconnect()
            if was_idle:  # the server drops idle connections
                return self.request(method, path, body)
            raise
        return Reply(response.status, json.loads(text) if text.startswith("{") else {"message": text})

    def call(self, method: str, path: str, body: Json | None = None, tolerate: tuple[int, ...] = ()) -> Json:
        """Raises ApiError on failure; a tolerated status gives {}."""
        reply = self.request(method, path, body)
        if reply.status in tolerate:
            return {}
        if reply.status >= 300:
            raise ApiError(f"{method} {path}", reply)
        return reply.body

    def get(self, kind: str, name: str, namespace: str = "") -> Json:
        """Gives {} for an object that does not exist."""
        return self.call("GET", path_of(kind, name, namespace), tolerate=(404,))

    def items(self, kind: str, namespace: str = "") -> list[Json]:
        return self.call("GET", path_of(kind, namespace=namespace))["items"] or []

    def create(self, item: Json) -> Json:
        return self.call("POST", path_of(item["kind"], namespace=item["metadata"].get("namespace", "")), item)

    def patch(self, kind: str, name: str, namespace: str = "", **fields: object) -> Json:
        return self.call("PATCH", path_of(kind, name, namespace), fields)

    def apply(self, item: Json) -> Json:
        """Merges the item into the object of its name, or creates it."""
        kind, name, namespace = item["kind"], item["metadata"]["name"], item["metadata"].get("namespace", "")
        return (self.call("PATCH", path_of(kind, name, namespace), item, tolerate=(404,))
                or self.call("POST", path_of(kind, namespace=namespace), item, tolerate=(409,))
                or self.call("PATCH", path_of(kind, name, namespace), item))

    def delete(self, kind: str, name: str, namespace: str = "") -> None:
        """An object that is already gone is no error."""
        self.call("DELETE", path_of(kind, name, namespace), tolerate=(404,))

    def allowed(self, verb: str, resource: str, group: str = "", namespace: str = "") -> bool:
        review = {"spec": {"resourceAttributes": dict(verb=verb, resource=resource, group=group, namespace=namespace)}}
        return bool(self.call("POST", "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", review)
                    ["status"]["allowed"])
