"""CustomResourceDefinitions that accept any fields."""

from .api import Api, manifest
from .system import wait_until


def define(api: Api, group: str, kind: str, namespace: str = "") -> str:
    """Returns the path of its objects, in the namespace if one is given, once the server serves and lists it."""
    plural = kind.lower() + "s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    api.apply(manifest("CustomResourceDefinition", f"{plural}.{group}", annotations={
        "api-approved.kubernetes.io": "unapproved, for a test"}, spec={
        "group": group, "scope": "Namespaced" if namespace else "Cluster", "names": {"kind": kind, "plural": plural},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}]}))
    path = f"/apis/{group}/v1{f'/namespaces/{namespace}' if namespace else ''}/{plural}"
    wait_until(lambda: api.call("GET", path, tolerate=(404, 429)), f"the server to serve {plural}")
    wait_until(lambda: f"'{kind}'" in str(api.call("GET", f"/apis/{group}/v1", tolerate=(404,))), "discovery")
    return path
