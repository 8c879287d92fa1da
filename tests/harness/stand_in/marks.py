"""The marks by which HNC shows that it has seen a write, on a cluster with no controller."""

import threading
from contextlib import suppress

from ..api import HNC, ApiError, path_of
from ..control_plane import ControlPlane
from ..etcd import Etcd
from ..system import Json

TREE_LABEL = f".tree.{HNC}/depth"


class StandIn:
    """Keeps tree labels, and the statuses of quotas and modes, up to date until it is closed. It propagates nothing."""

    def __init__(self, cluster: ControlPlane):
        self._api = cluster.api("harness")
        self._etcd = Etcd(cluster.etcd_port)
        self._attended = ""
        self._turn = threading.Lock()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()
        self._api.disconnect()
        self._etcd.close()

    def catch_up(self) -> None:
        """Acts now on what a test has staged, which would otherwise change under the program a moment later."""
        with self._turn, suppress(ApiError, OSError):  # a test may stop the server, or remove a CRD
            if not self._closed.is_set() and (revision := self._etcd.revision()) != self._attended:
                self._label_trees()
                self._acknowledge()
                self._attended = revision

    def _run(self) -> None:
        while not self._closed.wait(0.1):
            self.catch_up()

    def _update(self, kind: str, item: Json, **fields: Json) -> None:
        meta = item["metadata"]
        fields["metadata"] = fields.get("metadata", {}) | {"resourceVersion": meta["resourceVersion"]}
        self._api.call("PATCH", path_of(kind, meta["name"], meta.get("namespace", "")), fields, tolerate=(404, 409))

    def _label_trees(self) -> None:
        parents = {item["metadata"]["namespace"]: item.get("spec", {}).get("parent")
                   for item in self._api.items("HierarchyConfiguration")}
        managed = {item["metadata"]["name"]: item for item in self._api.items("Namespace")
                   if f"{HNC}/included-namespace" in item["metadata"].get("labels", {})}
        for name, item in managed.items():
            chain = [name]
            while (parent := parents.get(chain[-1])) in managed and parent not in chain:
                chain.append(str(parent))
            if parent in chain:  # a cycle's members inherit from nobody
                chain = chain[:chain.index(str(parent)) + 1]
            due = {ancestor + TREE_LABEL: str(depth) for depth, ancestor in enumerate(chain)}
            present = {key: value for key, value in item["metadata"]["labels"].items() if key.endswith(TREE_LABEL)}
            if present != due:
                self._update("Namespace", item, metadata={"labels": dict.fromkeys(present) | due})

    def _acknowledge(self) -> None:
        for quota in self._api.items("HierarchicalResourceQuota"):
            hard, shown = quota["spec"].get("hard") or {}, quota.get("status", {}).get("hard") or {}
            if hard != shown:
                self._update("HierarchicalResourceQuota", quota, status={"hard": dict.fromkeys(shown) | hard})
        for config in self._api.items("HNCConfiguration"):
            listed = config.get("status", {}).get("resources") or []
            due = [entry for entry in listed if entry["resource"] in ("roles", "rolebindings")]
            due += config["spec"].get("resources") or []
            if due != listed:
                self._update("HNCConfiguration", config, status={"resources": due})
