"""What `describe` and the details say of a namespace on a cluster."""

import re

import pytest

from harness.api import manifest
from harness.manifests import quota


@pytest.fixture(autouse=True)
def forest(cluster, forester):
    forester.use(cluster)
    cluster.namespace("shop", labels={"istio-injection": "enabled"}, annotations={"contact": "shop@example.com"})
    cluster.subnamespace("web", "shop", labels={"team": "web"})
    cluster.namespace("cache", "web")
    cluster.namespace("pay", "shop")


def test_describe_takes_several_namespaces(forester):
    each = [forester.run("describe", name).stdout for name in ("web", "shop")]
    assert forester.run("describe", "web", "shop").stdout == "\n---\n\n".join(each)
    assert forester.json("describe", "web", "shop") == {
        "namespaces": [forester.json("describe", "web"), forester.json("describe", "shop")]}
    refused = forester.run("describe", "web", "nowhere", status=1)
    assert refused.stdout == "" and "nowhere" in refused.stderr


def test_ordinary_labels_stand_beside_the_managed_ones(forester):
    assert re.search(r"Other labels\nistio-injection +enabled\n\nOther annotations\ncontact +shop@example.com\n\n",
                     forester.run("describe", "shop").stdout)
    assert "Other" not in forester.run("describe", "web").stdout
    shop = forester.json("describe", "shop")
    assert (shop["namespaceLabels"], shop["namespaceAnnotations"]) == (
        {"istio-injection": "enabled"}, {"contact": "shop@example.com"})


def test_a_quota_is_in_one_unit_with_the_share_of_each_child(cluster, forester):
    cluster.stop_controllers()  # Kubernetes' own would count the pods, of which there are none
    cluster.apply(quota("shop", {"cpu": "2100m"}, {"cpu": "2"}))
    for namespace, used in {"shop": "100m", "web": "1", "cache": "500m", "pay": "400m"}.items():
        cluster.create(manifest("ResourceQuota", "hrq.hnc.x-k8s.io", namespace, spec={"hard": {"cpu": "2100m"}}))
        cluster.call("PATCH", f"/api/v1/namespaces/{namespace}/resourcequotas/hrq.hnc.x-k8s.io/status",
                     {"status": {"used": {"cpu": used}}})
    assert " ".join(forester.run("describe", "shop").stdout.split()).endswith(
        "2 of 2.1 (95%) web 1.5 (71%) pay 0.4 (19%) shop itself 0.1 (4%)")
    assert " ".join(forester.run("describe", "web").stdout.split()).endswith("2 of 2.1 (95%) web 1.5 (71%)")
    assert forester.json("describe", "shop")["limits"][0]["shares"] == [
        {"namespace": "web", "used": "1500m"}, {"namespace": "pay", "used": "400m"},
        {"namespace": "shop", "used": "100m"}]
