"""What `describe` and the details say of a namespace on a cluster."""

import re

import pytest
import yaml

from harness.api import manifest
from harness.manifests import quota
from harness.workloads import claim, deployment, password, service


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
    assert "Other labels" not in forester.run("describe", "web").stdout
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
        "2 of 2.1 (95%) 1.5 (71%) web 0.4 (19%) pay 0.1 (4%) shop itself")
    assert " ".join(forester.run("describe", "web").stdout.split()).endswith("2 of 2.1 (95%) 1.5 (71%) web")
    assert forester.json("describe", "shop")["limits"][0]["shares"] == [
        {"namespace": "web", "used": "1500m"}, {"namespace": "pay", "used": "400m"},
        {"namespace": "shop", "used": "100m"}]


def test_the_details_show_ordinary_labels(forester):
    forester.terminal("shop").wait_for("Other labels", "istio-injection", "shop@example.com")


def single_reads(cluster):
    return [(request.resource, request.name) for request in cluster.audit.requests("admin")
            if request.verb == "get" and request.name and "web" in (request.name, request.namespace)]


def test_the_yaml_is_the_servers_and_is_read_only_when_shown(cluster, forester):
    cluster.patch("Namespace", "web", metadata={"finalizers": ["example.com/keep"]})
    expected = [cluster.get("Namespace", "web"), cluster.hierarchy("web"),
                cluster.get("SubnamespaceAnchor", "web", "shop")]
    cluster.audit.clear()
    terminal = forester.terminal("web", size=(160, 90))
    terminal.wait_for("● live", "Ancestry")
    assert single_reads(cluster) == []
    terminal.press("y")
    screen = terminal.wait_for("- example.com/keep", *(item["metadata"]["uid"] for item in expected))
    assert "managedFields" not in screen and "Rebuilt" not in screen
    terminal.press("Y")
    terminal.wait_for("Sent the YAML")
    for item in expected:
        del item["metadata"]["managedFields"]
    assert list(yaml.safe_load_all(terminal.clipboard())) == expected
    cluster.patch("Namespace", "web", metadata={"finalizers": ["example.com/other"]})
    terminal.wait_for("- example.com/other")


def test_yaml_that_is_not_the_servers_says_so(cluster, forester, tcp_relay):
    forester.use(cluster, server=tcp_relay.url)
    terminal = forester.terminal("pay", size=(200, 50))
    terminal.wait_for("● live", "Ancestry")
    tcp_relay.refuse()
    terminal.press("y")
    terminal.wait_for("# Rebuilt from the fields that forester keeps", "parent: shop")
    terminal.press("Y")
    terminal.wait_for("Nothing was copied")


@pytest.fixture
def tenant(cluster):
    """Its names are this test's own, since Services and claims outlast a test."""
    busy, idle = cluster.names("busy", "idle")
    cluster.namespace(idle, cluster.namespace(busy))
    deployment(cluster, busy, "api")
    service(cluster, busy, "front", "LoadBalancer")
    claim(cluster, busy, "db", "20Gi")
    cluster.create(password("key", busy, "hunter2"))
    cluster.audit.clear()
    return busy, idle


def workload_lists(cluster):
    return [request.namespace for request in cluster.audit.requests("admin") if request.resource == "services"]


def test_the_contents_are_read_on_demand(cluster, forester, tenant):
    busy, idle = tenant
    terminal = forester.terminal(busy)
    terminal.wait_for("● live", "Ancestry")
    assert workload_lists(cluster) == []
    terminal.press("7")
    assert re.search(r"Deployment +1 +api\n", terminal.wait_for("front (LoadBalancer)", "db (20Gi)"))
    deployment(cluster, busy, "worker")
    terminal.press("7")
    terminal.wait_for("api, worker")
    terminal.press("j")
    terminal.wait_for("no resources of its own.")
    assert workload_lists(cluster) == [busy, busy, idle]


def test_describe_lists_the_contents_when_asked(cluster, forester, tenant):
    assert "contents" not in forester.json("describe", tenant[0]) and workload_lists(cluster) == []
    busy, idle = forester.json("describe", *tenant, "--contents")["namespaces"]
    assert {each["resource"]: each["names"] for each in busy["contents"]} == {
        "persistentvolumeclaims": ["db"], "deployments.apps": ["api"], "services": ["front"], "secrets": ["key"]}
    assert idle["contents"] == idle["contentsUnknown"] == []
    forester.use(cluster, "viewer")
    text = forester.run("describe", tenant[0], "--contents").stdout
    assert re.search(r"\nResources\n(.+\n)*Deployment +1 +api\n", text)
    assert re.search("permission to list .*secrets", text)
