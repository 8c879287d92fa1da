"""The other tests are only as good as the harness's faults and detectors, so these show that each one fires."""

import http.client
import json
import ssl
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import faults
from harness.api import HNC, Api, manifest, path_of
from harness.installation import binding
from harness.system import LOOPBACK, wait_until

pytestmark = pytest.mark.unsanitized

NAMESPACES = path_of("Namespace")


def through(relay, cluster):
    return Api(int(relay.url.rpartition(":")[2]), cluster.server_ca.cert, cluster.tokens["admin"])


def watch_through(relay, cluster, timeout=30):
    version = cluster.call("GET", NAMESPACES)["metadata"]["resourceVersion"]
    connection = http.client.HTTPSConnection(LOOPBACK, int(relay.url.rpartition(":")[2]), timeout=timeout,
                                             context=ssl.create_default_context(cafile=cluster.server_ca.cert))
    connection.request("GET", f"{NAMESPACES}?watch=1&resourceVersion={version}",
                       headers={"Authorization": f"Bearer {cluster.tokens['admin']}"})
    return connection, connection.getresponse()


def test_the_audit_log_tells_real_writes_from_dry_runs(cluster):
    admin, name = cluster.api("admin"), cluster.namespace(cluster.name("a"))
    admin.call("PATCH", f"{NAMESPACES}/{name}?dryRun=All", {"metadata": {"labels": {"a": "b"}}})
    admin.call("DELETE", f"{NAMESPACES}/{name}", {"dryRun": ["All"]})
    assert admin.allowed("delete", "namespaces")
    if any(write.verb == "delete" and write.body is None for write in cluster.audit.writes()):
        pytest.skip("this Kubernetes does not log the body of a DELETE")
    assert cluster.audit.writes() == []
    assert [request.verb for request in cluster.audit.dry_runs("admin")] == ["patch", "delete"]

    admin.call("DELETE", f"{NAMESPACES}/{name}?dryRun=All", {"preconditions": {}})
    assert "deletionTimestamp" in cluster.get("Namespace", name)["metadata"]
    assert [(write.verb, write.name, write.status) for write in cluster.audit.writes("admin")] == [
        ("delete", name, 200)]


def test_users_have_their_rights(cluster):
    root = cluster.namespace(cluster.name("root"))
    viewer, tenant = cluster.api("viewer"), cluster.api("tenant")
    cluster.grant("tenant", "admin", root)
    wait_until(lambda: tenant.allowed("update", "hierarchyconfigurations", HNC, root), "the grant")
    assert not tenant.allowed("list", "namespaces")
    assert viewer.allowed("watch", "hierarchyconfigurations", HNC) and not viewer.allowed("list", "secrets")

    cert, key = cluster.client_ca.client("carol", "auditors")
    cluster.apply(binding(cluster.name("auditors"), "view", "auditors", subject_kind="Group"))
    ask = ["auth", "can-i", "--list", "--client-certificate", cert, "--client-key", key]
    wait_until(lambda: "pods" in cluster.kubectl(*ask), "the group's rights")
    assert "*.*" not in cluster.kubectl(*ask)


def test_a_test_starts_from_a_whole_and_empty_cluster(cluster):
    root = cluster.namespace(cluster.name("root"))
    child = cluster.subnamespace(cluster.name("child"), root, labels={"env": "dev"})
    cluster.condition(child, "ActivitiesHalted", "InCycle")
    assert cluster.children_of(root) == [child] and cluster.labels_of(child)[f"{root}.tree.{HNC}/depth"] == "1"
    cluster.remove_crds("HNCConfiguration")
    cluster.stop_api_server()
    with pytest.raises(ConnectionRefusedError):
        cluster.items("Namespace")

    cluster.begin_test()
    assert not cluster.get("Namespace", root) and not cluster.items("HierarchyConfiguration")
    assert cluster.get("HNCConfiguration", "config")


def test_tcp_faults(cluster, tcp_relay):
    _, watch = watch_through(tcp_relay, cluster)
    tcp_relay.refuse()
    with pytest.raises(http.client.IncompleteRead):
        watch.read()
    with pytest.raises(ConnectionRefusedError):
        through(tcp_relay, cluster).items("Namespace")

    tcp_relay.restore()
    connection, watch = watch_through(tcp_relay, cluster)
    tcp_relay.go_silent()
    tcp_relay.restore()
    name = cluster.namespace(cluster.name("a"))
    assert through(tcp_relay, cluster).get("Namespace", name)
    connection.sock.settimeout(0.3)
    with pytest.raises(TimeoutError):
        watch.readline()


def test_http_faults_hit_only_the_requests_chosen(cluster, http_relay):
    api = through(http_relay, cluster)
    for fault in (faults.too_many_requests, faults.unauthorized, faults.html_page(), faults.redirect(cluster.url)):
        http_relay.inject(fault, "GET", "namespaces")
    assert api.request("GET", "/version").status == 200
    assert [api.request("GET", NAMESPACES).status for _ in range(5)] == [429, 401, 502, 307, 200]
    assert len(http_relay.requests) == 6

    http_relay.inject(faults.cut_mid_object)
    with pytest.raises(http.client.IncompleteRead):
        api.items("Namespace")


def test_a_write_can_be_held_and_its_answer_lost(cluster, http_relay):
    hold, name = faults.Hold(then=faults.lose_answer), cluster.name("a")
    rule = http_relay.inject(hold, "POST", dry_run=False)
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(through(http_relay, cluster).create, manifest("Namespace", name))
        rule.wait_hit()
        created_early = cluster.get("Namespace", name)
        hold.release()
        assert isinstance(answer.exception(), OSError)
    assert cluster.get("Namespace", name) and not created_early


def test_watches_are_relayed_counted_and_expired(cluster, http_relay):
    _, watch = watch_through(http_relay, cluster)
    cluster.create(manifest("Namespace", cluster.name("a")))
    assert json.loads(watch.readline())["type"] == "ADDED"
    http_relay.end_watches("namespaces", faults.EXPIRED)
    assert json.loads(watch.read())["object"]["code"] == 410
    wait_until(lambda: not http_relay.open_watches(), "the first watch to end")

    connection, _ = watch_through(http_relay, cluster)
    wait_until(http_relay.open_watches, "the second watch")
    connection.close()
    wait_until(lambda: not http_relay.open_watches(), "the second watch to end")
