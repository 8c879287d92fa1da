"""What can be learnt of an installation from a cluster, by an admin and by a tenant."""

import json
import time

import pytest

from harness import faults
from harness.api import HNC, manifest
from harness.facts import codes_of, effects_of
from harness.installation import deployment
from harness.manifests import quota, secret
from harness.system import wait_until

UNREACHABLE = 3
WIDGETS = "/apis/acme.test/v1alpha1/namespaces/{}/widgets"


@pytest.fixture(autouse=True)
def forest(cluster, forester, http_relay):
    for name in "web", "data":
        cluster.namespace(name, "shop" if cluster.get("Namespace", "shop") else cluster.namespace("shop"))
    forester.use(cluster, server=http_relay.url)


@pytest.fixture
def tenant(cluster, forester):
    cluster.admit("admin", "shop", "web", "data")
    forester.use(cluster, "tenant", namespace="shop")


def problems(forester, status=0):
    return {problem["code"]: problem for problem in forester.json("check", status=status)["problems"]}


def copy_of(kind, name, namespace, origin, **fields):
    return manifest(kind, name, namespace, {f"{HNC}/inherited-from": origin}, **fields)


def test_the_deployment_is_found_where_the_webhook_says(cluster, forester):
    cluster.delete("Deployment", "hnc-controller-manager", "hnc-system")
    assert forester.json("describe", "shop")["hnc"] == {
        "release": "v1.1", "deployment": None, "quotasEnforced": None, "flags": [], "unusedFlags": []}
    cluster.create(deployment(["--enable-hrq"], cluster.namespace("platform")))
    cluster.create(manifest("ValidatingWebhookConfiguration", cluster.name("hnc"), webhooks=[{
        "name": f"objects.{HNC}", "sideEffects": "None", "admissionReviewVersions": ["v1"],
        "clientConfig": {"service": {"namespace": "platform", "name": "webhook"}}}]))
    wait_until(lambda: forester.json("describe", "shop")["hnc"]["flags"] == ["--enable-hrq=true"], "the flags")


def test_the_stock_installation_takes_no_quota(cluster, forester):
    cluster.apply(deployment(["--excluded-namespace=kube-system"], image="hnc-manager:v1.1.0"))
    assert codes_of(forester.json("quota", "shop", "compute", "cpu=1", "--yes", status=1), "error") == {
        "QuotaNotEnforced"}
    assert cluster.audit.writes() == []


def test_a_tenant_learns_of_quotas_from_their_status_and_of_v1_0_from_the_crds(cluster, forester, tenant):
    cluster.create(quota("shop", {"cpu": "4"}))
    wait_until(lambda: "QuotaEnforcementUnknown" in problems(forester), "the quota to be seen")
    cluster.patch("HierarchicalResourceQuota", "compute", "shop", status={"hard": {"cpu": "4"}})
    wait_until(lambda: forester.json("check")["hnc"]["quotasEnforced"], "the status to be seen")
    assert problems(forester) == {}
    assert forester.json("describe", "web")["limits"][0]["editableBy"] == ["user tenant"]
    cluster.remove_crds("HierarchicalResourceQuota")
    wait_until(lambda: forester.json("check")["hnc"]["release"] == "v1.0", "the CRD to be missed")


def test_the_config_file_states_what_cannot_be_read(cluster, forester, tenant):
    forester.write(".config/forester/config.yaml", {"contexts": {"test": {"release": "v1.0.0"}}})
    cluster.create(manifest("Role", "dev", "shop"))
    plan = forester.json("propagate", "roles/dev", "-n", "shop", "--all", "--dry-run", status=1)
    assert codes_of(plan, "error") == {"Unsupported"}
    forester.write(".config/forester/config.yaml", {"contexts": {"test": {"policy": ["--enable-hrq=false"]}}})
    plan = forester.json("quota", "shop", "compute", "cpu=1", "--dry-run", status=1)
    assert codes_of(plan, "error") == {"QuotaNotEnforced"}


def test_a_tenant_is_told_what_the_copies_prove_and_that_the_rest_is_unknown(cluster, forester, tenant):
    cluster.set_parent("data", "web")
    cluster.create(secret("key", "web"))
    cluster.create(copy_of("Secret", "key", "data", "web"))
    cluster.create(manifest("ConfigMap", "settings", "web"))
    description = forester.json("describe", "data")
    assert not description["modesKnown"] and description["propagates"]["secrets"] == "Propagate"
    assert "configmaps" not in description["propagates"]
    assert "unknown" in {item["name"]: item["rule"] for item in description["withheld"]}["settings"]
    assert "Ignore" not in forester.run("describe", "data").stdout

    plan = forester.json("move", "data", "--parent", "shop", "--dry-run=client")
    assert ("data", "object", "secrets/key", "web", None) in effects_of(plan)
    [unknown] = [finding["message"] for finding in plan["findings"] if finding["code"] == "ModesUnknown"]
    assert "may be incomplete" in unknown


def test_a_tenant_sees_the_loss_of_a_network_policy(cluster, forester, tenant):
    cluster.set_parent("data", "web")
    cluster.create(manifest("NetworkPolicy", "deny", "web", spec={"podSelector": {}}))
    cluster.create(copy_of("NetworkPolicy", "deny", "data", "web", spec={"podSelector": {}}))
    plan = forester.json("move", "data", "--parent", "shop", "--dry-run=client")
    assert ("data", "object", "networkpolicies.networking.k8s.io/deny", "web", None) in effects_of(plan)


@pytest.fixture
def widgets(cluster):
    """A resource that propagates, and is not in its group's preferred version."""
    schema = {"openAPIV3Schema": {"type": "object"}}
    for kind, version in ("Gadget", "v1"), ("Widget", "v1alpha1"):
        cluster.apply(manifest("CustomResourceDefinition", f"{kind.lower()}s.acme.test", spec={
            "group": "acme.test", "scope": "Namespaced", "names": {"kind": kind, "plural": f"{kind.lower()}s"},
            "versions": [{"name": version, "served": True, "storage": True, "schema": schema}]}))
    widget = {"apiVersion": "acme.test/v1alpha1", "kind": "Widget", "metadata": {"name": "one"}}
    wait_until(lambda: cluster.request("POST", WIDGETS.format("web"), widget).status in (201, 409), "the CRD")
    cluster.patch("HNCConfiguration", "config", spec={"resources": [{"group": "acme", "resource": "widget"}]})
    yield ("data", "object", "widgets.acme.test/one", None, "web")
    for name in "gadgets.acme.test", "widgets.acme.test":
        cluster.delete("CustomResourceDefinition", name)
        wait_until(lambda: not cluster.get("CustomResourceDefinition", name), "the CRD to go")


def without_aggregated_discovery(exchange):
    exchange.asked.headers["accept"] = "application/json"
    exchange.forward()


def test_discovery_reads_every_version_and_names_a_group_that_fails(forester, http_relay, widgets):
    def plan():
        return forester.json("move", "data", "--parent", "web", "--dry-run=client")

    wait_until(lambda: widgets in effects_of(plan()), "the resource to be discovered")
    http_relay.inject(without_aggregated_discovery, path=r"^/apis?$", times=None)
    assert widgets in effects_of(plan())
    http_relay.inject(faults.status(503), path=r"^/apis/acme\.test/v1alpha1$", times=None)
    assert "Unread" in codes_of(plan(), "warning")
    assert "acme.test" in json.dumps(forester.json("check")["unread"])


def test_the_servers_own_429_is_not_blamed_on_a_proxy(forester, http_relay):
    busy = faults.reply(429, b"Too many requests, please try again later.\n", {"Content-Type": "text/plain"})
    http_relay.inject(busy, path="/hierarchyconfigurations", times=None)
    message = forester.run("tree", "--request-timeout=1s", status=UNREACHABLE).stderr
    assert "the server is busy" in message and "proxy" not in message


def dated(seconds_ago):
    """The server stamps each object with the present, so the relay ages them."""
    def age(exchange):
        listed = json.loads(exchange.ask_server().read())
        for item in listed["items"]:
            item["metadata"]["creationTimestamp"] = time.strftime("%FT%TZ", time.gmtime(time.time() - seconds_ago))
        exchange.reply(200, json.dumps(listed).encode(), faults.JSON)
    return age


def test_an_anchor_is_pending_until_hnc_fails_or_makes_no_progress(cluster, forester, http_relay):
    cluster.create(manifest("SubnamespaceAnchor", "new", "shop"))
    assert set(wait_until(lambda: problems(forester), "the anchor to be seen")) == {"AnchorPending"}
    shop = forester.json("describe", "shop")
    assert shop["pendingAnchors"] == ["new"] and "badAnchors" not in shop

    http_relay.inject(dated(600), path="/subnamespaceanchors", times=None)
    [stuck] = problems(forester, status=1).values()
    assert stuck["code"] == "AnchorUnattended" and "delete" not in stuck["fix"]
    cluster.subnamespace("earlier", "shop")
    wait_until(lambda: set(problems(forester, None)) == {"AnchorPending"}, "HNC's progress to count")

    cluster.anchor("new", "shop", state="Missing")
    wait_until(lambda: set(problems(forester, None)) == {"AnchorMissingNamespace"}, "HNC's failure to count")


def test_every_stored_resource_of_the_core_group_is_known_without_asking(cluster, forester, http_relay):
    stored = [each for each in cluster.call("GET", "/api/v1")["resources"]
              if each["namespaced"] and "list" in each["verbs"] and each["name"] != "events"]
    for each in stored:
        plan = forester.json("mode", each.get("shortNames", [each["kind"]])[0], "Ignore", "--dry-run=client")
        assert [effect["key"] for effect in plan["effects"]] == [each["name"]]
    assert len(stored) > 10 and not {"/api", "/api/v1"} & {request.path for request in http_relay.requests}
