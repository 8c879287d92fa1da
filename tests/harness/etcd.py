"""The API server's store, reached past the API server, through etcd's JSON gateway."""

import base64
import http.client
import json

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

    def remove(self, key: str) -> None:
        """One key at a time, as the API server's caches expect every event to have a revision of its own."""
        self._call("deleterange", key=_encoded(key))

    def _call(self, method: str, **request: object) -> Json:
        self._connection.request("POST", f"/v3/kv/{method}", json.dumps(request).encode())
        response = self._connection.getresponse()
        text = response.read()
        assert response.status == 200, text
        return dict(json.loads(text))


def _encoded(key: str) -> str:
    return base64.b64encode(key.encode()).decode()
