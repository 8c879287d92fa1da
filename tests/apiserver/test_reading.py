"""What the commands read from a cluster, and what they say when they cannot."""

import base64
import json
import re
from contextlib import closing

import pytest

from harness import faults, installation
from harness.api import HNC, manifest
from harness.stand_in import StandIn
from harness.system import wait_until

WIDGETS = "/apis/acme.io/v1/namespaces/{}/widgets"


@pytest.fixture(autouse=True)
def forest(cluster, forester, http_relay):
    forester.use(cluster, server=http_relay.url)
    cluster.subnamespace("web", cluster.namespace("shop", cluster.namespace("acme")))


@pytest.fixture
def widgets(cluster):
    """A CRD with the short name wg, and one of its objects in acme."""
    schema = {"openAPIV3Schema": {"type": "object"}}
    cluster.apply(manifest("CustomResourceDefinition", "widgets.acme.io", spec={
        "group": "acme.io", "scope": "Namespaced",
        "names": {"kind": "Widget", "plural": "widgets", "shortNames": ["wg"]},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}]}))
    wait_until(lambda: "widgets" in cluster.kubectl("api-resources", "--api-group=acme.io"), "the CRD")
    cluster.call("POST", WIDGETS.format("acme"),
                 {"apiVersion": "acme.io/v1", "kind": "Widget", "metadata": {"name": "gear"}})
    yield
    cluster.delete("CustomResourceDefinition", "widgets.acme.io")
    wait_until(lambda: not cluster.get("CustomResourceDefinition", "widgets.acme.io"), "the CRD to go")


def propagate(cluster, resource, group=""):
    cluster.patch("HNCConfiguration", "config",
                  spec={"resources": [{"group": group, "resource": resource, "mode": "Propagate"}]})


def copies(plan):
    return {(effect["namespace"], effect["key"]) for effect in plan["effects"] if effect["kind"] == "object"}


def asked_for(relay, pattern):
    return [request for request in relay.requests if re.search(pattern, request.path)]


def may_label(forester, key, *flags):
    return forester.json("label", "shop", f"{key}=x", "--dry-run=client", *flags, status=None)["allowed"]


def test_the_policy_comes_from_the_deployment(forester):
    assert may_label(forester, "team")
    assert not may_label(forester, "color", "--managed-namespace-label=color")


def test_the_webhook_leads_to_a_deployment_in_another_namespace(cluster, forester):
    cluster.delete("Deployment", "hnc-controller-manager", "hnc-system")
    deployment = installation.deployment(["-managed-namespace-label", "color"], cluster.namespace("tenancy"))
    deployment["metadata"]["name"] = "hierarchy"
    cluster.create(deployment)
    cluster.create(manifest("ValidatingWebhookConfiguration", cluster.name("hnc"), webhooks=[
        {"name": f"namespaces.{HNC}", "clientConfig": {"service": {"namespace": "tenancy", "name": "webhook"}},
         "sideEffects": "None", "admissionReviewVersions": ["v1"]}]))
    assert may_label(forester, "color") and not may_label(forester, "team")


def test_flags_stand_in_for_a_deployment_that_cannot_be_read(cluster, forester, http_relay):
    http_relay.inject(faults.status(403), path="/deployments|/validatingwebhook", times=None)
    assert "tell which keys are managed" in forester.run("label", "shop", "color=x", "--dry-run=client").stdout
    assert not may_label(forester, "color", "--managed-namespace-label=team")
    assert may_label(forester, "team", "--managed-namespace-label=team")
    forester.write(".config/forester/config.yaml", "contexts:\n  test: {policy: [--managed-namespace-label=color]}\n")
    assert may_label(forester, "color") and not may_label(forester, "team")


def test_a_cluster_without_hnc_or_without_quotas_says_so(cluster, forester):
    cluster.remove_crds("HierarchicalResourceQuota")
    assert forester.json("describe", "shop")["quotasInstalled"] is False
    assert "not installed" in forester.run("quota", "shop", "compute", "cpu=1", "--yes", status=1).stdout
    cluster.remove_crds()
    for user in "admin", "viewer", "tenant":
        forester.use(cluster, user)
        assert "HNC is not installed" in forester.run("tree", status=3).stderr


@pytest.mark.parametrize("command", ["tree", "move shop --root --yes"])
def test_a_server_out_of_reach_ends_a_command(cluster, forester, tcp_relay, command):
    forester.use(cluster, server=tcp_relay.url)
    tcp_relay.go_silent()
    assert "did not answer within 1 s" in forester.run(*command.split(), "--request-timeout=1s", status=3).stderr
    tcp_relay.refuse()
    assert tcp_relay.url in forester.run(*command.split(), status=3).stderr


@pytest.mark.parametrize("fault, words", [
    (faults.html_page(502), "HTTP 502"), (faults.html_page(200), "cannot read"), (faults.unauthorized, "credential"),
    (faults.too_many_requests, "Too Many Requests"), (faults.cut_mid_object, "127.0.0.1")])
def test_a_lasting_fault_ends_a_command_and_prints_no_half_tree(forester, http_relay, fault, words):
    http_relay.inject(fault, path="/hierarchyconfigurations", times=None)
    result = forester.run("tree", "--request-timeout=5s", status=3)
    assert result.stdout == "" and words in result.stderr and "<html>" not in result.stderr


@pytest.mark.parametrize("fault", [faults.html_page(502), faults.too_many_requests, faults.cut_mid_object])
def test_a_passing_fault_does_not(forester, http_relay, fault):
    http_relay.inject(fault, path="/hierarchyconfigurations")
    assert forester.run("tree", "acme", "-o", "name").stdout.split() == ["acme", "shop", "web"]


def in_pages(exchange):
    exchange.asked.path = re.sub(r"resourceVersion=\d+", "", exchange.asked.path)
    exchange.asked.path += "&limit=2" if "?" in exchange.asked.path else "?limit=2"
    exchange.forward()


@pytest.mark.parametrize("expiries", [0, 1])
def test_a_list_in_pages_is_read_whole(cluster, forester, http_relay, expiries):
    http_relay.inject(faults.status(410), path=r"v1/namespaces\?continue", times=expiries)
    http_relay.inject(in_pages, path=r"(v1/namespaces|hierarchyconfigurations)(\?|$)", times=None)
    listed = {entry["name"]: entry["parent"] for entry in forester.json("tree")["namespaces"]}
    assert listed == {name: cluster.parent_of(name)
                      for name in (item["metadata"]["name"] for item in cluster.items("Namespace"))}
    assert len(asked_for(http_relay, r"v1/namespaces\?continue")) >= 3 + expiries


def test_a_mode_takes_kubectls_names_and_reads_the_resource_on_demand(cluster, forester, http_relay, widgets):
    forester.run("describe", "shop")
    assert asked_for(http_relay, "/widgets") == []
    for name in "wg", "Widget", "widget", "widgets.acme.io":
        assert copies(forester.json("mode", name, "Propagate", "--dry-run")) == {
            ("shop", "widgets.acme.io/gear"), ("web", "widgets.acme.io/gear")}
    with closing(StandIn(cluster)):
        forester.run("mode", "wg", "AllowPropagate", "--yes")
    assert cluster.get("HNCConfiguration", "config")["spec"]["resources"] == [
        {"group": "acme.io", "resource": "widgets", "mode": "AllowPropagate"}]


def test_a_server_without_aggregated_discovery_is_asked_group_by_group(forester, http_relay, widgets):
    def as_before_1_30(exchange):
        exchange.asked.headers["accept"] = "application/json"
        exchange.forward()

    http_relay.inject(as_before_1_30, path="^/apis?$", times=None)
    assert len(copies(forester.json("mode", "wg", "Propagate", "--dry-run"))) == 2
    assert forester.json("mode", "cm", "Propagate", "--dry-run")["allowed"]
    assert asked_for(http_relay, "^/apis/acme.io/v1$")


def test_a_propagated_resource_that_discovery_fails_to_name_is_said_to_be_unread(cluster, forester, follow,
                                                                                 http_relay, widgets):
    propagate(cluster, "widgets", "acme.io")
    http_relay.inject(faults.html_page(), path="^/apis$", times=None)
    assert "cannot read widgets" in forester.run("move", "shop", "--root", "--dry-run").stdout
    follower = follow()
    assert "widgets.acme.io" in follower.wait_current()["gaps"]
    http_relay.restore()
    wait_until(lambda: "Widget" in [item["kind"] for item in follower.ask("objects")["objects"]], "a second try")


def test_secrets_are_not_read_unless_they_propagate(forester, http_relay):
    hold = faults.Hold()
    http_relay.inject(hold, path="/hncconfigurations")
    http_relay.inject(lambda exchange: (exchange.forward(), hold.release()), path="/rolebindings")
    forester.run("describe", "shop")
    assert asked_for(http_relay, "/secrets") == []


def test_a_secrets_data_is_neither_asked_for_nor_shown(cluster, forester, http_relay):
    propagate(cluster, "secrets")
    encoded = base64.b64encode(b"hunter2").decode()
    for name, kind in ("registry", "Opaque"), ("release", "helm.sh/release.v1"):
        cluster.kubectl("apply", "-f", "-", stdin=json.dumps(
            manifest("Secret", name, "acme", type=kind, data={"password": encoded})))
    assert copies(forester.json("create", "api", "--parent", "acme", "--dry-run")) == {("api", "secrets/registry")}

    for command in ("snapshot", "snapshot -o json", "describe acme", "describe acme -o json",
                    "propagate secrets/registry -n acme --none -o yaml",
                    "propagate secrets/registry -n acme --none --yes"):
        result = forester.run(*command.split())
        assert "registry" in result.stdout
        assert not re.search(f"hunter2|{encoded}|password|last-applied", result.stdout + result.stderr)
    assert all(re.fullmatch("application/json;as=(Table|PartialObjectMetadata);[^,]*", request.headers["accept"])
               and "includeObject" not in request.path for request in asked_for(http_relay, "/secrets"))
    assert cluster.get("Secret", "registry", "acme")["data"] == {"password": encoded}


def test_what_cannot_be_read_is_said_in_its_place(cluster, forester):
    propagate(cluster, "secrets")
    forester.use(cluster, "viewer")
    description = forester.run("describe", "shop").stdout
    assert "rolebindings not read" in description and "secrets not read" in description and "web" in description
    assert {"secrets", "roles.rbac.authorization.k8s.io"} <= forester.json("check")["unread"].keys()


@pytest.mark.parametrize("user", ["admin", "viewer"])
@pytest.mark.parametrize("form", ["yaml", "json"])
def test_a_snapshot_answers_as_its_cluster_does(cluster, forester, user, form):
    propagate(cluster, "configmaps")
    cluster.create(manifest("ConfigMap", "flags", "acme", data={"a": "b"}))
    cluster.create(installation.binding("sre", "admin", "sre", "acme"))
    cluster.anchor("kube-public", "acme", state="Forbidden")
    forester.use(cluster, user)
    saved = forester.write(f"saved.{form}", forester.run("snapshot", "-o", form).stdout)
    assert forester.json("tree", "-f", saved) == forester.json("tree")
    for command in "move shop --root --dry-run=client", "label shop color=red --dry-run=client":
        offline, live = (forester.json(*command.split(), *flags, status=None) for flags in (["-f", saved], []))
        # A snapshot has no workloads or webhooks. It says so in a note, where a viewer gets a warning.
        if command.startswith("move"):
            assert offline["notes"].pop().startswith("Unchecked in a snapshot")
        live["findings"] = [finding for finding in live["findings"] if finding["code"] != "Unchecked"]
        assert offline == live
    assert forester.json("check", "-f", saved, status=1)["unread"] == forester.json("check", status=1)["unread"]


def test_a_suggested_fix_goes_to_the_cluster_that_was_checked(cluster, forester):
    cluster.namespace("legacy", "kube-system")
    path = cluster.kubeconfig()
    [problem] = forester.json("--kubeconfig", path, "check", status=1)["problems"]
    assert problem["fix"] == f"forester move legacy --root --kubeconfig {path}"


def test_the_mode_form_offers_a_crd_installed_after_connecting(forester, request):
    terminal = forester.terminal()
    terminal.wait_for("● live")
    terminal.press("M")
    terminal.wait_for("RESOURCE")
    terminal.press("q")
    request.getfixturevalue("widgets")
    terminal.type("Ma")

    def offers_widgets():
        terminal.type("\x15wg")
        return "widgets.acme.io" in terminal.screen()

    wait_until(offers_widgets, "the new resource")
    terminal.press("Enter")
    terminal.wait_for("+ Widget  gear")
