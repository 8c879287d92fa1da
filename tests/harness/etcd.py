"""The API server's store, reached past the API server, through etcd's JSON gateway."""

import base64
import http.client
import json
import uuid

from .api import HNC, KINDS
from .system import LOOPBACK, Json

FIRST_KEY, AFTER_LAST_KEY = "/registry/", "/registry0"
RENEWED_ALL_THE_TIME = ("/registry/leases/kube-system/", "/registry/masterleases/")

Revisions = dict[str, str]  # by key


class Etcd:
    def __init__(self, port: int):
        """Holds one connection, so each thread needs an Etcd of its own."""
        self._connection = http.client.HTTPConnection(LOOPBACK, port, timeout=120)

    def close(self) -> None:
        self._connection.close()

    def revision(self) -> str:
        """It changes with every write."""
        return str(self._call("range", key=_encoded(FIRST_KEY))["header"]["revision"])

    def revisions(self) -> Revisions:
        found = self._call("range", key=_encoded(FIRST_KEY), range_end=_encoded(AFTER_LAST_KEY), keys_only=True)
        stored = {base64.b64decode(entry["key"]).decode(): entry["mod_revision"] for entry in found["kvs"]}
        return {key: revision for key, revision in stored.items() if not key.startswith(RENEWED_ALL_THE_TIME)}

    def store(self, item: Json) -> None:
        """Unchecked, and for a fraction of what the API server spends on a write. Watchers hear of it all the same."""
        key = key_of(item)
        meta = {"uid": str(uuid.uuid5(uuid.NAMESPACE_URL, key)), "creationTimestamp": "2025-01-01T00:00:00Z",
                **item["metadata"]}
        self._call("put", key=_encoded(key), value=_encoded(json.dumps(item | {"metadata": meta})))

    def remove(self, key: str) -> bool:
        """One key at a time, as the API server's caches expect every event to have a revision of its own."""
        return "deleted" in self._call("deleterange", key=_encoded(key))

    def _call(self, method: str, **request: object) -> Json:
        self._connection.request("POST", f"/v3/kv/{method}", json.dumps(request).encode())
        response = self._connection.getresponse()
        text = response.read()
        assert response.status == 200, text
        return dict(json.loads(text))


def key_of(item: Json) -> str:
    version, plural = KINDS[item["kind"]]
    meta = item["metadata"]
    parts = [HNC if version.startswith(HNC) else "", plural, meta.get("namespace"), meta["name"]]
    return FIRST_KEY + "/".join(filter(None, parts))


def _encoded(text: str) -> str:
    return base64.b64encode(text.encode()).decode()
