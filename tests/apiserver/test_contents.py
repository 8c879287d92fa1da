"""What a deletion's review says is deleted with it."""

import re

import pytest

from harness import faults
from harness.api import HNC, manifest
from harness.drafts import draft
from harness.screens import select
from harness.system import wait_until
from harness.workloads import claim, deployment, encoded, owned_pod, password, service


@pytest.fixture
def tenant(cluster, forester):
    shop, web, idle, other = cluster.names("shop", "web", "idle", "other")
    cluster.namespace(shop)
    cluster.namespace(other)
    cluster.configure(shop, allowCascadingDeletion=True)
    cluster.patch("HNCConfiguration", "config", spec={"resources": [{"resource": "secrets", "mode": "Propagate"}]})
    for name in web, idle:
        cluster.subnamespace(name, shop)
        cluster.create(manifest("ServiceAccount", "default", name))
        cluster.create(manifest("ConfigMap", "kube-root-ca.crt", name))
        cluster.create(manifest("Secret", "registry", name, labels={f"{HNC}/inherited-from": shop}))
        cluster.create(manifest("Event", "noise", name, involvedObject={"namespace": name}))
    for name, size, policy in ("db", "20Gi", "Delete"), ("archive", "1Ti", "Retain"), ("spare", "1Gi", ""):
        claim(cluster, web, name, size, policy)
    deployment(cluster, web, "api")
    service(cluster, web, "api")
    service(cluster, web, "front", "LoadBalancer")
    cluster.create(manifest("ConfigMap", "settings", web))
    applied = {"kubectl.kubernetes.io/last-applied-configuration": encoded("hunter2")}
    cluster.create(password("registry", shop, "hunter2", applied))
    cluster.create(password("elsewhere", other, "hunter2"))
    forester.use(cluster)
    cluster.audit.clear()
    return shop, web, idle


def test_contents_come_by_weight_without_copies_events_and_what_every_namespace_has(tenant, forester):
    shop, web, idle = tenant
    plan = forester.json("delete", shop, "--dry-run")
    assert [(each["namespace"], each["resource"], each["names"]) for each in plan["contents"]] == [
        (web, "persistentvolumeclaims", ["archive", "db", "spare"]), (web, "deployments.apps", ["api"]),
        (web, "services", ["api", "front"]), (shop, "secrets", ["registry"]), (web, "configmaps", ["settings"])]
    assert [(each["size"], each["data"]) for each in plan["contents"][0]["claims"]] == [
        ("1Ti", "retained"), ("20Gi", "deleted"), ("1Gi", "unbound")]
    assert plan["contents"][2]["loadBalancers"] == ["front"] and plan["contentsUnknown"] == []
    review = forester.run("delete", shop, "--dry-run").stdout
    assert re.search(rf"PersistentVolumeClaim +{web}/db  20Gi  its volume's DATA IS DELETED", review)
    assert "front (LoadBalancer), api" in review and re.search(rf"Empty +{idle}\n", review)
    assert "destroys the data of 1 volume" in review and encoded("hunter2") not in review + str(plan)
    assert "DATA IS DELETED" in forester.run("delete", shop, "--dry-run", "-o", "markdown").stdout


def test_a_custom_resource_is_found_by_discovery(cluster, forester):
    shop, group = cluster.namespace(cluster.name("shop")), "contents.acme.io"
    schema = {"openAPIV3Schema": {"type": "object"}}
    cluster.apply(manifest("CustomResourceDefinition", f"widgets.{group}", spec={
        "group": group, "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}]}))
    widget = {"apiVersion": f"{group}/v1", "kind": "Widget", "metadata": {"name": "one"}}
    wait_until(lambda: cluster.call("POST", f"/apis/{group}/v1/namespaces/{shop}/widgets", widget, (404,)), "the CRD")
    forester.use(cluster)
    expected = [{"namespace": shop, "resource": f"widgets.{group}", "names": ["one"]}]
    wait_until(lambda: forester.json("delete", shop, "--dry-run")["contents"] == expected, "discovery to know it")
    cluster.delete("CustomResourceDefinition", f"widgets.{group}")


def test_requests_do_not_grow_with_the_namespaces_and_ask_for_metadata(tenant, cluster, forester, http_relay):
    def listings():
        http_relay.requests.clear()
        forester.run("delete", tenant[0], "--dry-run=client")
        return [each for each in http_relay.requests if "limit=500" in each.path
                and not re.search("hnc.x|rbac|/secrets|/namespaces\\?|/events", each.path)]

    forester.use(cluster, server=http_relay.url)
    few = listings()
    for number in range(6):
        cluster.subnamespace(cluster.name(f"more{number}"), tenant[0])
    assert len(listings()) == len(few) > 20
    assert {re.search(r"(\w+)\?", each.path)[1] for each in few if "PartialObjectMetadata" not in each.headers["accept"]
            } == {"persistentvolumeclaims", "services", "serviceaccounts"}


def test_a_list_with_more_pages_than_there_are_namespaces_is_given_up_for_theirs(tenant, cluster, forester, http_relay):
    endless = http_relay.inject(faults.reply(200, b'{"items": [], "metadata": {"continue": "on"}}'),
                                path=r"^/api/v1/configmaps\?", times=None)
    forester.use(cluster, server=http_relay.url)
    assert forester.json("delete", tenant[0], "--dry-run")["contents"][-1]["names"] == ["settings"]
    assert len(endless.hits) == 3


def test_what_cannot_be_listed_is_named_and_nothing_is_called_empty(tenant, cluster, forester, http_relay):
    shop, web, idle = tenant
    http_relay.inject(faults.status(503, "the store is down"), path="/leases", times=None)
    forester.use(cluster, "viewer", server=http_relay.url)
    plan = forester.json("delete", shop, "--dry-run=client")
    unknown = {each["resource"]: (each["reason"], each["namespaces"]) for each in plan["contentsUnknown"]}
    assert unknown["secrets"] == ("forbidden", [idle, shop, web])
    assert unknown["leases.coordination.k8s.io"] == ("the store is down", [idle, shop, web])
    assert [each["data"] for each in plan["contents"][0]["claims"]] == ["unknown", "unknown", "unbound"]
    review = forester.run("delete", shop, "--dry-run=client").stdout
    assert "secrets" in review and "Empty" not in review and "may destroy the data of 2 volumes" in review


@pytest.mark.parametrize("output", ["text", "json"])
def test_a_script_is_told_of_the_loss_and_needs_no_further_flag(tenant, cluster, forester, output):
    result = forester.run("delete", tenant[1], "--yes", "--timeout", "1", "-o", output, status=3)  # no controller runs
    assert "This cannot be undone" in (result.stdout if output == "text" else result.stderr)
    assert [write.verb for write in cluster.audit.writes()] == ["delete"]


def test_the_review_takes_keys_but_no_confirmation_while_the_contents_load(tenant, cluster, forester, http_relay):
    hold = faults.Hold()
    http_relay.inject(hold, path="/statefulsets", times=None)
    forester.use(cluster, server=http_relay.url)
    terminal = forester.terminal(size=(160, 50))
    terminal.wait_for("● live")
    select(terminal, tenant[0])
    terminal.press("C-d")
    terminal.wait_for("reading the contents", "cannot be undone", "You can confirm when that is done")
    terminal.type(f"{tenant[0]}\r")
    terminal.press("Tab")
    terminal.wait_gone("reading the contents")
    hold.release()
    terminal.press("BTab")
    terminal.wait_for("DATA IS DELETED", "front (LoadBalancer)", "the server accepts", "to confirm")
    assert not deletions(cluster)


def fill(cluster, namespace):
    cluster.create(password("late", namespace, "hunter2"))
    return deployment(cluster, namespace, "late")


def deletions(cluster):
    return [write for write in cluster.audit.writes() if write.verb == "delete"]


@pytest.mark.parametrize("front", ["command", "screen"])
def test_what_is_added_after_the_review_gets_a_new_one_unless_it_is_derived(tenant, cluster, forester, front):
    idle = tenant[2]
    terminal = forester.terminal(*(["delete", idle] if front == "command" else []), size=(160, 70))
    if front == "screen":
        terminal.wait_for("● live")
        select(terminal, idle)
        terminal.press("C-d")
    terminal.wait_for("Empty", "the server accepts", f"Type {idle} to confirm")
    owner = fill(cluster, idle)
    terminal.type(f"{idle}\r")
    terminal.wait_for("nothing was written", f"also delete Deployment {idle}/late", f"Secret {idle}/late",
                      lambda screen: all(words in screen.partition("also delete")[2]
                                         for words in ["the server accepts", f"{idle}: late", "to confirm"]))
    assert not deletions(cluster)
    owned_pod(cluster, owner)
    terminal.type(f"{idle}\r")
    wait_until(lambda: deletions(cluster), "the deletion")


def test_expect_refuses_contents_that_the_plan_lacks(tenant, cluster, forester, http_relay):
    web = tenant[1]
    forester.use(cluster, server=http_relay.url)
    apply = ["apply", draft(forester, f"delete {web}")]

    def expecting():
        reviewed = forester.write("p.json", forester.json(*apply, "--dry-run"))
        return [*apply, "--yes", "--timeout", "1", "--expect", reviewed]

    command = expecting()
    owner = fill(cluster, web)
    assert f"also delete Deployment {web}/late" in forester.run(*command, status=1).stderr
    command = expecting()
    cluster.call("DELETE", f"/api/v1/namespaces/{web}/secrets/late")
    cluster.kubectl("patch", "pv", f"{web}-archive", "-p", '{"spec": {"persistentVolumeReclaimPolicy": "Delete"}}')
    assert f"the data of PersistentVolumeClaim {web}/archive" in forester.run(*command, status=1).stderr
    command = expecting()
    http_relay.inject(faults.status(503, "the store is down"), path="/leases", times=1)
    assert f"unknown leases.coordination.k8s.io in {web}" in forester.run(*command, status=1).stderr
    assert not deletions(cluster)
    owned_pod(cluster, owner)
    forester.run(*command, status=3)  # no controller runs
    assert len(deletions(cluster)) == 1


def test_a_plain_script_reads_the_contents_once(tenant, cluster, forester, http_relay):
    forester.use(cluster, server=http_relay.url)
    forester.run("delete", tenant[2], "--yes", "--timeout", "1", status=3)
    assert len([each for each in http_relay.requests if "/statefulsets" in each.path]) == 1
