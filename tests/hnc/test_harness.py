"""The `hnc` fixture does what other tests rely on. Run with real HNC, these tests check what the stand-in imitates."""

import json

import pytest

from harness.api import HNC, ApiError, manifest
from harness.installation import MANAGER
from harness.manifests import admins, quota
from harness.system import wait_until

pytestmark = pytest.mark.unsanitized


@pytest.mark.real_hnc
def test_the_webhooks_refuse_a_cycle(hnc):
    root = hnc.namespace(hnc.name("root"))
    child = hnc.namespace(hnc.name("child"), root)
    with pytest.raises(ApiError, match="denied the request"):
        hnc.configure(root, parent=child)


def test_the_controller_acts_and_its_webhooks_can_be_lifted(hnc):
    root = hnc.namespace(hnc.name("root"))
    child = hnc.namespace(hnc.name("child"), root)
    labels = hnc.managed({"env": "dev"})
    leaf = hnc.subnamespace(hnc.name("leaf"), child, labels=labels)
    wait_until(lambda: hnc.labels_of(leaf).items() >= labels.items(), "the label")

    hnc.stop_manager()
    with pytest.raises(ApiError, match="failed calling webhook"):
        hnc.configure(root, parent=child)
    hnc.webhooks_off()
    hnc.configure(root, parent=child)
    hnc.start_manager()
    wait_until(lambda: "InCycle" in json.dumps(hnc.hierarchy(root)), "the condition")


def test_the_manager_follows_its_deployment_and_an_anchor_waits_for_it(hnc):
    def replicas():
        status = hnc.get("Deployment", *MANAGER)["status"]
        return status.get("replicas", 0), status.get("availableReplicas", 0)

    root = hnc.namespace(hnc.name("root"))
    leaf = hnc.subnamespace(hnc.name("leaf"), root)
    wait_until(lambda: hnc.hierarchy(root)["metadata"].get("finalizers") == [f"{HNC}/hasSubnamespace"], "the finalizer")
    hnc.webhooks_off()
    assert replicas() == (1, 1)
    hnc.stop_manager()
    assert replicas() == (1, 0)
    hnc.start_manager()
    hnc.patch("Deployment", *MANAGER, spec={"replicas": 0})
    wait_until(lambda: replicas() == (0, 0), "the manager to stop")
    hnc.delete("SubnamespaceAnchor", leaf, root)
    assert hnc.get("SubnamespaceAnchor", leaf, root)["metadata"]["finalizers"] == [HNC]
    assert hnc.get("Namespace", leaf)["status"]["phase"] == "Active"
    hnc.scale_manager(1)
    assert replicas() == (1, 1)
    wait_until(lambda: not hnc.get("SubnamespaceAnchor", leaf, root), "the anchor to go")
    assert not hnc.get("Namespace", leaf)


def test_a_quota_is_enforced_below_and_a_copy_that_it_refuses_is_reported(hnc):
    hnc.needs("quotas")
    root = hnc.namespace(hnc.name("root"))
    child = hnc.namespace(hnc.name("child"), root)
    hnc.create(manifest("ConfigMap", "own", child))
    hnc.create(quota(root, {"configmaps": "5"}))
    hnc.create(quota(child, {"configmaps": "9", "count/rolebindings.rbac.authorization.k8s.io": "0"}))
    wait_until(lambda: hnc.get("ResourceQuota", f"hrq.{HNC}", child).get("status", {}).get("hard") == {
        "configmaps": "5", "count/rolebindings.rbac.authorization.k8s.io": "0"}, "the tightest limits")
    wait_until(lambda: hnc.get("HierarchicalResourceQuota", "compute", root)["status"].get("used") == {
        "configmaps": "1"}, "the subtree's usage")
    hnc.create(admins(root))
    wait_until(lambda: any(event["reason"] == "CannotPropagateObject" and "quota" in event["message"]
                           for event in hnc.items("Event", root)), "the event")
    hnc.delete("HierarchicalResourceQuota", "compute", child)
    wait_until(lambda: hnc.get("RoleBinding", f"{root}-admins", child), "the copy")
