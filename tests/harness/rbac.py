"""The example roles in docs/rbac."""

from .api import Api
from .cluster import Cluster
from .system import ROOT, wait_until

EXAMPLES = ROOT / "docs" / "rbac"


def install(cluster: Cluster, *files: str) -> None:
    for file in files:
        cluster.kubectl("apply", "-f", EXAMPLES / file)


def member(cluster: Cluster, user: str) -> Api:
    """The last grant of each file is in force once this returns."""
    api = cluster.api(user)
    wait_until(lambda: api.allowed("list", "deployments", "apps", "hnc-system") and api.allowed("list", "configmaps"),
               "the roles to take effect")
    return api
