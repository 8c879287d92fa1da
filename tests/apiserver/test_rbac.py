"""The example roles in docs/rbac are enough for forester, and give no more than they say."""

import pytest

from harness.api import HNC, RBAC, manifest
from harness.rbac import install, member
from harness.system import wait_until


@pytest.fixture
def monitor(cluster):
    install(cluster, "monitor.yaml")
    return member(cluster, "monitor")


@pytest.fixture
def operator(cluster):
    install(cluster, "monitor.yaml", "operator.yaml")
    return member(cluster, "operator")


def refusals(cluster, user):
    return [f"{request.verb} {request.uri}" for request in cluster.audit.requests(user) if request.status == 403]


def test_a_monitor_holds_no_right_to_write(cluster, monitor):
    review = monitor.call("POST", "/apis/authorization.k8s.io/v1/selfsubjectrulesreviews",
                          {"spec": {"namespace": "hnc-system"}})
    rules = [rule for rule in review["status"]["resourceRules"] if not rule["resources"][0].startswith("selfsubject")]
    assert {verb for rule in rules for verb in rule["verbs"]} == {"get", "list", "watch"}
    assert not monitor.allowed("list", "deployments", "apps", "default")


def test_secrets_are_out_of_reach_until_their_role_is_bound(cluster, monitor, operator):
    for api in (monitor, operator):
        assert not any(api.allowed(verb, "secrets") for verb in ("get", "list", "watch", "patch"))
    cluster.grant("monitor", "forester-secrets")
    wait_until(lambda: monitor.allowed("watch", "secrets"), "the optional role to take effect")


def test_an_operator_cannot_hand_out_roles(operator):
    assert operator.allowed("update", "hierarchyconfigurations", HNC)
    assert not any(operator.allowed(verb, resource, RBAC) for verb in ("create", "bind", "escalate")
                   for resource in ("rolebindings", "clusterrolebindings", "roles", "clusterroles"))


def test_a_monitor_sees_what_an_admin_sees(cluster, monitor, forester):
    root = cluster.namespace(cluster.name("root"))
    child = cluster.subnamespace(cluster.name("child"), root, labels={"env": "dev"})
    cluster.grant("tenant", "admin", root)
    cluster.create(manifest("ConfigMap", "settings", root))
    cluster.create(manifest("HierarchicalResourceQuota", "compute", root, spec={"hard": {"cpu": "2"}}))
    cluster.patch("HNCConfiguration", "config", spec={"resources": [{"resource": "configmaps", "mode": "Propagate"}]})

    def view_of(user):
        forester.use(cluster, user)
        return [forester.json(*command, status=None) for command in (["tree"], ["describe", child], ["check"])]

    seen = view_of("monitor")
    assert {"name": child, "parent": root}.items() <= next(
        namespace for namespace in seen[0]["namespaces"] if namespace["name"] == child).items()
    assert seen == view_of("admin")
    assert refusals(cluster, "monitor") == []


def test_an_operator_passes_every_dry_run_and_a_monitor_none(cluster, monitor, operator, forester):
    root, other, new = cluster.names("root", "other", "new")
    cluster.namespace(root)
    cluster.namespace(other)
    child = cluster.subnamespace(cluster.name("child"), root)
    cluster.create(manifest("ConfigMap", "settings", root))
    cluster.patch("HNCConfiguration", "config", spec={"resources": [{"resource": "configmaps", "mode": "Propagate"}]})
    changes = [["move", other, "--parent", root], ["create", new, "--parent", root],
               ["create", new, "--parent", root, "--full"], ["delete", child], ["delete", other],
               ["label", child, "env=dev"], ["cascade", root, "on"], ["convert", child, "full"],
               ["mode", "networkpolicies", "Propagate"], ["propagate", "configmaps/settings", "-n", root, "--none"],
               ["quota", root, "compute", "cpu=2"]]
    for user, status in (("operator", 0), ("monitor", 1)):
        forester.use(cluster, user)
        for change in changes:
            forester.run(*change, "--dry-run", status=status)
    assert len(cluster.audit.dry_runs("operator")) >= len(changes)
    # The role keeps Secrets and workloads out of reach, so a deletion says that it could not list them.
    forester.use(cluster, "operator")
    plan = forester.json("delete", child, "--dry-run")
    unknown = {each["resource"].split(".")[0] for each in plan["contentsUnknown"]}
    listings = tuple(f"/namespaces/{name}/{kind}?limit=500"
                     for name in (child, other) for kind in unknown)
    assert "secrets" in unknown and "configmaps" not in unknown
    assert [each for each in refusals(cluster, "operator") if not each.endswith(listings)] == []
