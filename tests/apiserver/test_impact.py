"""How a plan reads what it needs to say what will break."""

import pytest

from harness import faults
from harness.api import HNC, manifest
from harness.dependents import ENFORCE, messages, network_policy, pod_spec, using_secret, within, workload
from harness.drafts import draft
from harness.facts import codes_of
from harness.installation import POLICY, deployment
from harness.manifests import modes

MOVE = "move", "shop", "--parent", "globex"
WORKLOADS = {"deployments", "statefulsets", "daemonsets", "jobs", "cronjobs", "pods", "serviceaccounts", "ingresses"}


def add_child(cluster, name, parent="shop"):
    cluster.namespace(name, parent)
    cluster.create(manifest("Secret", "key", name, {f"{HNC}/inherited-from": "acme"}))


@pytest.fixture
def shop(cluster, forester):
    cluster.apply(modes())
    cluster.namespace("globex")
    cluster.create(manifest("Secret", "key", cluster.namespace("acme")))
    add_child(cluster, "shop", "acme")
    cluster.create(workload("Deployment", "checkout", "shop", using_secret("key")))
    forester.use(cluster)


def workload_lists(cluster):
    return [request for request in cluster.audit.requests("admin")
            if request.resource in WORKLOADS and "limit=" in request.uri and "hnc-system" not in request.uri]


def test_requests_do_not_grow_with_the_namespaces(cluster, forester, shop):
    for number in range(12):
        add_child(cluster, f"team-{number}")
    cluster.create(workload("Deployment", "api", "team-7", using_secret("key")))
    assert len(messages(forester.json(*MOVE, "--dry-run"), "InUse")) == 2
    assert sorted(request.resource for request in workload_lists(cluster)) == sorted(WORKLOADS)


def test_nothing_is_read_unless_the_plan_calls_for_it(cluster, forester, shop):
    forester.run("annotate", "shop", "acme.io/owner=ann", "--dry-run")
    forester.run("create", "new", "--parent", "shop", "--dry-run")
    assert not workload_lists(cluster)
    assert not [request for request in cluster.audit.requests("admin") if "admissionpolic" in request.resource]


def test_a_tenant_is_told_once_what_is_unchecked(cluster, forester, shop):
    for name in "web", "api":
        add_child(cluster, name)
    cluster.create(network_policy("peers", "acme", within("acme")))
    cluster.admit("admin", "acme", "globex", "shop", "web", "api")
    forester.use(cluster, "tenant", namespace="acme")
    plan = forester.json(*MOVE, "--dry-run")
    assert messages(plan, "InUse") and messages(plan, "NetworkClosed")
    assert messages(plan, "Unchecked") == ["You do not have permission to check NetworkPolicies outside your "
                                           "namespaces, admission webhooks, admission policies."]


def test_a_failed_list_is_unchecked_and_needs_no_force(cluster, forester, shop, http_relay):
    http_relay.inject(faults.status(500, "down"), "GET", "/shop/deployments", times=None)
    forester.use(cluster, server=http_relay.url)
    plan = forester.json(*MOVE, "--yes", "--timeout", "1s", status=None)
    assert "Deployments" in messages(plan, "Unchecked")[0] and not messages(plan, "InUse")
    assert cluster.parent_of("shop") == "globex"


def test_a_snapshot_says_that_it_has_no_workloads(forester, shop):
    forester.write("snapshot.yaml", forester.run("snapshot").stdout)
    plan = forester.json(*MOVE, "-f", "snapshot.yaml", "--dry-run")
    assert not codes_of(plan, "warning")
    assert any("Unchecked" in note and "Deployments" in note for note in plan["notes"])


def test_the_server_names_pods_that_break_a_tighter_level(cluster, forester, shop):
    cluster.apply(deployment([*POLICY, f"--managed-namespace-label={ENFORCE}"]))
    cluster.call("POST", "/api/v1/namespaces/shop/pods", workload("Pod", "debug", "shop", pod_spec(hostPID=True)))
    words = "label", "acme", f"{ENFORCE}=baseline"
    plan = forester.json(*words, "--dry-run")
    [warning] = messages(plan, "PodSecurityViolated")
    assert messages(plan, "PodSecurityTightened") and "debug" in warning and "host namespaces" in warning
    assert not cluster.audit.writes("admin")
    cluster.audit.clear()
    assert any("existing Pods" in note for note in forester.json(*words, "--dry-run=client")["notes"])
    assert {request.verb for request in cluster.audit.requests("admin")} <= {"get", "list"}


def test_the_review_takes_keys_while_it_reads_and_a_confirmation_waits(cluster, forester, shop, http_relay):
    held = faults.Hold()
    http_relay.inject(held, "GET", "/shop/deployments")
    forester.use(cluster, server=http_relay.url)
    terminal = forester.terminal()
    terminal.wait_for("live", "globex")
    terminal.type(":ns shop\n")
    terminal.press("m")
    terminal.type("globex")
    terminal.press("Enter")
    terminal.wait_for("Secret", "from acme", "Requests")
    terminal.press("y", "Tab", "Tab")
    terminal.wait_for("PATCH")
    held.release()
    terminal.wait_for("Type shop to confirm")
    assert not cluster.audit.writes("admin")


def test_the_default_view_reads_no_workloads(cluster, forester, shop):
    forester.terminal().wait_for("live", "globex")
    forester.run("describe", "shop")
    assert not [request for request in cluster.audit.requests("admin")
                if request.resource in WORKLOADS and request.namespace != "hnc-system"]


@pytest.mark.parametrize("in_draft", [False, True])
@pytest.mark.parametrize("refusal", [
    "ValidatingAdmissionPolicy 'frozen' denied request: acme takes no children",
    'it would overwrite the following object(s):\n  * Namespace "shop": peek (rbac.authorization.k8s.io/v1, Kind=Role)'
    '\n  * Namespace "shop": key (/v1, Kind=Secret)\nTo fix this, rename them.'])
def test_conflicts_are_not_deleted_for_a_move_that_would_be_refused(cluster, forester, http_relay, refusal, in_draft):
    for name in "acme", "shop", "other":
        cluster.create(manifest("Role", "peek", cluster.namespace(name)))
    http_relay.inject(faults.status(403, refusal), path="/namespaces/shop/hierarchyconfigurations", dry_run=True,
                      times=None)
    forester.use(cluster, server=http_relay.url)
    move = "move shop --parent acme --replace-conflicts"
    words = ["apply", draft(forester, "cascade other on", move)] if in_draft else move.split()
    result = forester.run(*words, "--yes", "--force", status=1)
    assert ("takes no children" if "frozen" in refusal else "Kind=Secret") in result.stdout + result.stderr
    assert cluster.get("Role", "peek", "shop") and bool(cluster.hierarchy("other")) == in_draft
