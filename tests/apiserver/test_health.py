"""Faults that are staged by hand: of HNC's installation, of quotas, and of namespaces that do not terminate."""

import pytest

from harness.api import HNC, manifest, path_of
from harness.installation import MANAGER, POLICY, deployment, deployment_status
from harness.manifests import quota
from harness.monitoring import problems, wait_for_problems, watching
from harness.system import timestamp, wait_until

SLICES = "/apis/discovery.k8s.io/v1/namespaces/hnc-system/endpointslices"
GUARDS = "namespaces", "hierarchyconfigurations", "subnamespaceanchors", "objects"
LONG_AGO = "2025-01-01T00:00:00Z"


def set_status(cluster, is_running, since=LONG_AGO, name=MANAGER[0]):
    status = deployment_status(cluster.get("Deployment", name, MANAGER[1]) | {"status": {}}, is_running)
    status["conditions"][0]["lastTransitionTime"] = since
    cluster.call("PATCH", path_of("Deployment", name, MANAGER[1]) + "/status", {"status": status})


def set_endpoint(cluster, ready):
    cluster.call("PATCH", f"{SLICES}/webhook", {"endpoints": [{"addresses": ["192.0.2.1"],
                                                               "conditions": {"ready": ready}}]})


def webhooks(kind, *names):
    """They have no rules, so they are never called."""
    return manifest(f"{kind}WebhookConfiguration", "hnc", webhooks=[{
        "name": f"{name}.{HNC}", "sideEffects": "None", "admissionReviewVersions": ["v1"],
        "clientConfig": {"service": {"namespace": "hnc-system", "name": "hnc-webhook-service"}}} for name in names])


@pytest.fixture
def installed(cluster, forester):
    cluster.create(webhooks("Validating", *GUARDS))
    cluster.create(webhooks("Mutating", "namespacelabel"))
    cluster.call("POST", SLICES, {"addressType": "IPv4", "metadata": {
        "name": "webhook", "labels": {"kubernetes.io/service-name": "hnc-webhook-service"}}})
    set_endpoint(cluster, True)
    set_status(cluster, True)
    forester.use(cluster)
    wait_until(lambda: forester.json("check", status=None)["health"] == {"state": "healthy", "unchecked": {}}, "health")
    yield
    cluster.delete("Deployment", *MANAGER)  # so that the next test gets one without a status


@pytest.mark.parametrize("user", ["admin", "viewer"])
def test_a_manager_that_is_down_is_reported_until_it_is_back(cluster, forester, installed, user):
    forester.use(cluster, user)
    set_endpoint(cluster, False)
    found = wait_for_problems(forester, {("WebhookUnreachable", "")})
    assert "hnc-system/hnc-webhook-service" in found["WebhookUnreachable", ""]["message"]
    set_status(cluster, False)
    wait_for_problems(forester, {("WebhookUnreachable", ""), ("ManagerDown", "")})
    set_status(cluster, True)
    set_endpoint(cluster, True)
    wait_for_problems(forester, set())


def test_a_manager_that_has_only_just_stopped_is_neither_an_error_nor_healthy(cluster, forester, installed):
    set_endpoint(cluster, False)

    def health():
        set_status(cluster, False, since=timestamp())
        report = forester.json("check", status=None)
        return not report["problems"] and report["health"]

    found = wait_until(health, "the restart to be seen")
    assert found["state"] == "unknown" and "restarting" in found["unchecked"]["manager"]


def test_a_deleted_deployment_is_an_outage(cluster, forester, installed):
    cluster.delete("Deployment", *MANAGER)
    wait_until(lambda: forester.json("check")["health"]["state"] == "unknown", "the Deployment to be missed")
    set_endpoint(cluster, False)
    wait_for_problems(forester, {("WebhookUnreachable", ""), ("ManagerDown", "")})


def test_missing_webhooks_are_only_a_warning_with_no_webhooks(cluster, forester, installed):
    cluster.delete("ValidatingWebhookConfiguration", "hnc")
    assert wait_for_problems(forester, {("WebhooksMissing", "")})["WebhooksMissing", ""]["level"] == "error"
    cluster.apply(deployment([*POLICY, "--no-webhooks"]))
    wait_until(lambda: problems(forester)["WebhooksMissing", ""]["level"] == "warning", "the flag to be seen")


def test_a_single_webhook_or_configuration_that_is_missing_is_named(cluster, forester, installed):
    def message():
        return problems(forester).get(("WebhooksMissing", ""), {}).get("message", "")

    cluster.delete("MutatingWebhookConfiguration", "hnc")
    wait_until(lambda: "no MutatingWebhookConfiguration" in message(), "the configuration to be missed")
    cluster.apply(webhooks("Validating", "namespaces", "hierarchyconfigurations", "objects"))
    wait_until(lambda: f"lacks subnamespaceanchors.{HNC}," in message(), "the webhook to be missed")


def test_neither_the_webhooks_deployment_nor_another_operator_stands_in_for_the_manager(cluster, forester, installed):
    for name, item in [("hnc-webhooks", deployment([*POLICY, "--webhooks-only"])),
                       ("tenant-operator", deployment([], image="example.com/hnc/manager:v2"))]:
        item["metadata"]["name"] = name
        cluster.create(item)
        set_status(cluster, True, name=name)
    assert forester.json("check", "--strict")["hnc"]["deployment"] == MANAGER[0]
    cluster.delete("Deployment", *MANAGER)
    assert "--webhooks-only" in wait_for_problems(forester, {("ManagerDown", "")})["ManagerDown", ""]["message"]


@pytest.mark.parametrize("kind", ["HNCConfiguration", "HierarchicalResourceQuota"])
def test_a_crd_that_hnc_needs_is_missed_once_it_is_gone(cluster, forester, installed, kind):
    cluster.remove_crds(kind)
    wait_until(lambda: f"{kind.lower()}s.{HNC} has been deleted" in str(problems(forester)), "the CRD to be missed")
    assert "may be incomplete" in forester.run("export").stderr


def test_flags_are_followed_in_both_deployments(cluster, forester, installed):
    webhooks = deployment([*POLICY[1:], "--webhooks-only"])
    webhooks["metadata"]["name"] += "-ha"
    with watching(forester, "-o", "json") as alerts:
        assert alerts.event() == ("live",)
        cluster.create(webhooks)
        assert alerts.event() == ("opened", "FlagsDisagree", "")
        cluster.delete("Deployment", webhooks["metadata"]["name"], "hnc-system")
        assert alerts.event() == ("resolved", "FlagsDisagree", "")
        cluster.apply(deployment([*POLICY, "--managed-namespace-label=(?!x)"]))
        assert alerts.event() == ("opened", "InvalidFlag", "")
        cluster.apply(deployment())
        assert alerts.event() == ("resolved", "InvalidFlag", "")


def test_what_a_tenant_cannot_check_is_unknown_and_no_error(cluster, forester, installed):
    cluster.admit("admin", cluster.namespace("shop"))
    set_status(cluster, False)
    forester.use(cluster, "tenant", namespace="shop")
    health = forester.json("check", "--strict")["health"]
    assert health["state"] == "unknown"
    assert {"manager", "webhook endpoints", "webhook configuration"} <= health["unchecked"].keys()
    assert "manager not checked: you cannot list deployments" in forester.run("check").stdout


def test_only_a_user_who_may_write_sends_the_dry_run(cluster, forester, installed):
    cluster.audit.clear()
    forester.run("check", "--read-only")
    forester.use(cluster, "viewer")
    forester.run("check")
    assert {request.verb for request in cluster.audit.requests()} <= {"get", "list", "watch"}
    forester.use(cluster)
    forester.run("check")
    assert [request.body for request in cluster.audit.dry_runs()] in ([{}], [None]) and not cluster.audit.writes()


def test_a_viewer_sees_that_a_crd_is_being_deleted(cluster, forester):
    held = quota(cluster.namespace("acme"), {})
    held["metadata"]["finalizers"] = ["acme.test/hold"]
    cluster.create(held)
    forester.use(cluster, "viewer")
    crd = f"hierarchicalresourcequotas.{HNC}"
    cluster.delete("CustomResourceDefinition", crd)
    try:
        assert crd in wait_for_problems(forester, {("CRDDeleting", "")})["CRDDeleting", ""]["message"]
    finally:
        cluster.patch("HierarchicalResourceQuota", "compute", "acme", metadata={"finalizers": None})
        wait_until(lambda: not cluster.get("CustomResourceDefinition", crd), "the CRD to go")
    cluster.install_crds()
    wait_for_problems(forester, set())


def tightest(forester, namespace):
    return {limit["resource"]: (limit["quota"], limit["hard"])
            for limit in forester.json("describe", namespace)["limits"] if limit["tightest"]}


def test_a_full_resource_quota_counts_beside_a_roomy_hierarchical_one(cluster, forester):
    cluster.namespace("shop", cluster.namespace("acme"))
    cluster.create(quota("acme", {"configmaps": "40"}, {"configmaps": "1"}))
    cluster.create(manifest("ConfigMap", "settings", "shop"))
    cluster.create(manifest("ResourceQuota", "local", "shop", spec={"hard": {"configmaps": "1"}}))
    forester.use(cluster)
    assert "ResourceQuota local" in wait_for_problems(forester, {("QuotaFull", "shop")})["QuotaFull", "shop"]["message"]
    assert tightest(forester, "shop") == {"configmaps": ("local", "1")}
    assert "100%" in next(line for line in forester.run("tree", "-o", "wide").stdout.splitlines() if "shop" in line)


def test_a_tenant_is_told_of_a_limit_from_a_parent_that_they_cannot_read(cluster, forester):
    cluster.admit("admin", cluster.namespace("shop", cluster.namespace("acme")))
    cluster.create(quota("acme", {"cpu": "4"}, {"cpu": "0"}))
    cluster.create(quota("shop", {"cpu": "16"}, {"cpu": "0"}))
    cluster.create(manifest("ResourceQuota", f"hrq.{HNC}", "shop", spec={"hard": {"cpu": "4"}}))
    forester.use(cluster, "tenant", namespace="shop")
    assert tightest(forester, "shop") == {"cpu": (f"hrq.{HNC}", "4")}
    text = forester.run("describe", "shop").stdout
    assert "at most 4 left" in text and "16 left" not in text
