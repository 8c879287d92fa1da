"""forester uninstall removes HNC, and nothing else."""

import json
import signal
import subprocess
from contextlib import closing
from itertools import dropwhile

import pytest
import yaml

from harness import faults
from harness.api import HNC, RBAC, manifest, path_of
from harness.facts import codes_of, difference, read_facts
from harness.http_relay import HttpRelay
from harness.installation import MANAGER, binding, deployment
from harness.system import tied_to_us, wait_until

UNINSTALL = ["uninstall", "--backup", "hnc.yaml", "--yes", "--force"]
KEPT = ["Namespace", "Secret", "ConfigMap", "RoleBinding", "ResourceQuota"]
HOOKS = ["ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"]
API_SERVICES = "/apis/apiregistration.k8s.io/v1/apiservices"
INHERITED_FROM, MANAGED_BY = f"{HNC}/inherited-from", "app.kubernetes.io/managed-by"


@pytest.fixture
def tree(hnc, forester):
    """acme → shop (full) → web (sub) → edge (sub). shop has both a parent and an anchor."""
    hnc.empty()
    hnc.patch("HNCConfiguration", "config", spec={"resources": [{"resource": "secrets", "mode": "Propagate"}]})
    hnc.namespace("acme")
    hnc.configure("acme", labels=[{"key": key, "value": value} for key, value in hnc.managed({"env": "prod"}).items()])
    hnc.namespace("shop", "acme", labels={"cost-center": "7"})
    hnc.subnamespace("web", "shop")
    hnc.subnamespace("edge", "web")
    hnc.create(manifest("Secret", "tls", "shop", {"app": "gateway"}, stringData={"key": "s3cret"}))
    hnc.create(binding("sre", "admin", "tenant", "web"))
    if hnc.has("quotas"):
        hnc.create(manifest("HierarchicalResourceQuota", "compute", "shop", spec={"hard": {"configmaps": "10"}}))
        wait_until(lambda: all(hnc.items("ResourceQuota", name) for name in ("shop", "web", "edge")), "the quotas")
    wait_until(lambda: hnc.get("Secret", "tls", "web") and hnc.get("Secret", "tls", "edge") and
               hnc.get("RoleBinding", "sre", "edge") and hnc.hierarchy("web")["metadata"].get("finalizers") and
               (not hnc.has("keys") or hnc.labels_of("edge").get("env")), "HNC to finish")
    forester.use(hnc)
    yield hnc
    hnc.stop_manager()
    hnc.empty()


def what_must_stay(cluster):
    def essence(item):
        labels = {key: value for key, value in item["metadata"].get("labels", {}).items()
                  if key != INHERITED_FROM and (key, value) != (MANAGED_BY, HNC)}
        return (item["metadata"]["uid"], item["metadata"].get("deletionTimestamp"), labels,
                *map(item.get, ("data", "spec", "subjects", "roleRef")))

    return {(kind, item["metadata"].get("namespace"), item["metadata"]["name"]): essence(item)
            for kind in KEPT for item in cluster.items(kind)}


def crds(cluster):
    return [item["metadata"]["name"] for item in cluster.items("CustomResourceDefinition")]


def assert_uninstalled(cluster, before):
    assert crds(cluster) == [] and [item for kind in HOOKS for item in cluster.items(kind)] == []
    assert cluster.get("Deployment", *MANAGER).get("spec", {}).get("replicas", 0) == 0
    assert what_must_stay(cluster) == before
    marks = json.dumps([[item["metadata"].get(field) for field in ("labels", "annotations")]
                        for kind in KEPT for item in cluster.items(kind)])
    assert INHERITED_FROM not in marks and "subnamespace-of" not in marks and f'"{HNC}"' not in marks
    assert cluster.api("tenant").allowed("create", "secrets", namespace="edge")
    cluster.create(manifest("Namespace", "afterwards"))


def saved(path):
    return {(item["kind"], item["metadata"].get("namespace", ""), item["metadata"]["name"]): item
            for item in yaml.safe_load_all(path.read_text()) if item}


def texts(plan, section):
    return [item["text"] for item in plan["report"][section]["items"]]


def test_it_keeps_everything_and_saves_hncs_objects_first(tree, forester):
    """The cluster is untidy: a second manager, lookalikes, a copy of a kind that no longer propagates, and an object
    that an anchor owns."""
    second = deployment(["--webhooks-only"])
    second["metadata"] |= {"name": "hnc-controller-manager-ha"}
    tree.create(second)
    lookalike = deployment(["--excluded-namespace=kube-system"], "default", "other-operator")
    tree.create(lookalike | {"metadata": {"name": "other-operator", "namespace": "default"}})
    billing = deployment([], "default", "registry.example/hnc/billing:v3")
    tree.create(billing | {"metadata": {"name": "billing", "namespace": "default"}})
    for name in "hnc-manager-role", "hnc-tenant-admin":
        tree.create(manifest("ClusterRole", name))
    owner = tree.get("SubnamespaceAnchor", "edge", "web")
    owned = manifest("ConfigMap", "owned", "web")
    owned["metadata"]["ownerReferences"] = [
        {"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": "edge", "uid": owner["metadata"]["uid"]}]
    tree.create(owned)
    tree.api("hnc").create(manifest("ConfigMap", "old", "web", {INHERITED_FROM: "shop", MANAGED_BY: "Helm"}))
    before = what_must_stay(tree)

    output = forester.run(*UNINSTALL, "--context", "test").stdout

    assert_uninstalled(tree, before)
    assert "ownerReferences" not in tree.get("ConfigMap", "owned", "web")["metadata"]
    assert {item["metadata"]["name"]: item["spec"]["replicas"] for item in tree.items("Deployment")} == {
        "hnc-controller-manager": 0, "hnc-controller-manager-ha": 0, "other-operator": 1, "billing": 1}
    order = [write.resource for write in tree.audit.writes("admin")]
    assert list(dict.fromkeys(order))[:6] == [
        "validatingwebhookconfigurations", "mutatingwebhookconfigurations", "deployments", "namespaces",
        *sorted({"subnamespaceanchors", "hierarchyconfigurations"})]
    assert order[-1] == "customresourcedefinitions"
    outcome = output.partition("HNC is uninstalled")[2]
    assert "kubectl delete namespace hnc-system --context test" in outcome
    assert "clusterroles/hnc-manager-role" in outcome and "hnc-tenant-admin" not in outcome
    backup = saved(forester.home / "hnc.yaml")
    assert backup["HierarchyConfiguration", "shop", "hierarchy"]["spec"]["parent"] == "acme"
    assert backup["Namespace", "", "web"]["metadata"]["annotations"][f"{HNC}/subnamespace-of"] == "shop"
    assert backup["Deployment", *reversed(MANAGER)]["spec"]["template"]["spec"]["containers"][0]["args"] == \
        tree.variant.flags()
    assert {("SubnamespaceAnchor", "web", "edge"), ("HNCConfiguration", "", "config")} <= backup.keys()
    assert (("HierarchicalResourceQuota", "shop", "compute") in backup) == tree.has("quotas")
    assert "Secret" not in {kind for kind, _, _ in backup}


def test_the_backup_brings_the_tree_back(tree, forester):
    before = read_facts(tree, "")
    forester.run(*UNINSTALL)
    tree.install_crds()
    tree.kubectl("apply", "-f", forester.home / "hnc.yaml")
    tree.start_manager()
    tree.webhooks_on()
    wait_until(lambda: read_facts(tree, "") == before, lambda: str(difference(before, read_facts(tree, ""))))


@pytest.mark.unsanitized
def test_killed_after_each_write_the_same_command_finishes_it(tree, forester):
    before = what_must_stay(tree)
    planned = len(forester.json("uninstall", "--dry-run")["writes"])
    with closing(HttpRelay(tree)) as relay:
        def forward_and_kill(exchange):
            exchange.ask_server().read()
            process.kill()
            exchange.hang_up()

        for method in ("PATCH", "DELETE"):
            relay.inject(forward_and_kill, method, dry_run=False, times=None)
        forester.use(tree, server=relay.url)
        for kills in range(planned + 1):
            process = subprocess.Popen(tied_to_us([forester.program, *UNINSTALL]), env=forester.environment(),
                                       cwd=forester.home, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
            output = process.communicate(timeout=120)[0]
            assert process.returncode == (-signal.SIGKILL if kills < planned else 0), output
            assert what_must_stay(tree) == before
            if kills == 0:
                first_backup = (forester.home / "hnc.yaml").read_text()
                assert "cannot be undone" in forester.run("undo", "--yes", "--force", status=1).stderr
    assert_uninstalled(tree, before)
    assert (forester.home / "hnc.yaml").read_text() == first_backup


def test_it_cleans_up_after_an_uninstall_that_is_stuck(tree, forester):
    """The webhooks outlive the manager, so no namespace can be created and the CRDs wait for finalizers. The
    APIService breaks discovery."""
    before = what_must_stay(tree)
    tree.call("POST", API_SERVICES, {"metadata": {"name": f"v1alpha2.resources.{HNC}"}, "spec": {
        "group": f"resources.{HNC}", "version": "v1alpha2", "groupPriorityMinimum": 10, "versionPriority": 10,
        "service": {"namespace": "hnc-system", "name": "gone"}}})
    tree.delete("Deployment", *MANAGER)
    wait_until(lambda: tree.request("POST", path_of("Namespace") + "?dryRun=All",
                                    manifest("Namespace", "blocked")).status == 500, "the manager to stop")
    for name in crds(tree):
        tree.delete("CustomResourceDefinition", name)
    wait_until(lambda: len(crds(tree)) < len(tree.variant.kinds()), "a CRD to go")
    forester.run(*UNINSTALL)
    assert tree.request("GET", f"{API_SERVICES}/v1alpha2.resources.{HNC}").status == 404
    assert_uninstalled(tree, before)


def test_it_stops_if_the_manager_is_scaled_up_again(tree, forester):
    before = what_must_stay(tree)
    with closing(HttpRelay(tree)) as relay:
        def scale_up_first(exchange):
            tree.api("harness").patch("Deployment", *MANAGER, spec={"replicas": 1})
            exchange.forward()

        relay.inject(scale_up_first, "PATCH", "/namespaces/web[?]", dry_run=False)
        forester.use(tree, server=relay.url)
        result = forester.run(*UNINSTALL, status=3)
    assert "hnc-controller-manager in hnc-system has been scaled up again" in result.stderr
    assert {write.resource for write in tree.audit.writes("admin")} == {
        "validatingwebhookconfigurations", "mutatingwebhookconfigurations", "deployments", "namespaces"}
    wait_until(lambda: tree.get("SubnamespaceAnchor", "web", "shop")["status"]["status"] == "Conflict", "the manager")
    namespaces = {key: essence[:2] for key, essence in before.items() if key[0] == "Namespace"}
    assert namespaces.items() <= {key: essence[:2] for key, essence in what_must_stay(tree).items()}.items()
    wait_until(lambda: what_must_stay(tree).keys() == before.keys(), "HNC to finish starting")


def test_it_waits_for_a_replica_that_is_terminating(tree, forester):
    pod = {"metadata": {"name": f"{MANAGER[0]}-abc", "labels": {"control-plane": "controller-manager"}},
           "spec": {"containers": [{"name": "manager", "image": "hnc-manager"}]}}
    tree.call("POST", "/api/v1/namespaces/hnc-system/pods", pod)
    forester.terminal(*UNINSTALL)

    def requests_since_scaling():
        requests = tree.audit.requests("admin")
        return list(dropwhile(lambda each: each.verb != "patch" or each.dry_run, requests))[1:]

    wait_until(lambda: sum(each.resource == "pods" for each in requests_since_scaling()) >= 3, "it to look again")
    assert [each for each in requests_since_scaling() if each.is_write] == []
    tree.call("DELETE", f"/api/v1/namespaces/hnc-system/pods/{MANAGER[0]}-abc")
    wait_until(lambda: not crds(tree), "it to go on")


def test_it_says_what_is_not_as_before(tree, forester):
    with closing(HttpRelay(tree)) as relay:
        def meddle(exchange):
            other = tree.api("harness")
            other.delete("Secret", "tls", "edge")
            other.patch("Namespace", "shop", metadata={"labels": {"cost-center": None}})
            exchange.forward()

        relay.inject(meddle, "DELETE", "customresourcedefinitions", dry_run=False)
        forester.use(tree, server=relay.url)
        result = forester.run(*UNINSTALL, status=3)
    assert "Secret tls in edge was deleted" in result.stderr and "Namespace shop was changed" in result.stderr
    assert "HNC is uninstalled" not in result.stdout + result.stderr


def test_the_report_says_what_depends_on_hnc(tree, forester):
    tree.needs("keys", "quotas")
    selector = {"matchExpressions": [{"key": f"shop.tree.{HNC}/depth", "operator": "Exists"}]}
    tree.create(manifest("NetworkPolicy", "from-shop", "acme",
                         spec={"podSelector": {}, "ingress": [{"from": [{"namespaceSelector": selector}]}]}))
    tree.patch("Deployment", *MANAGER, metadata={"annotations": {"meta.helm.sh/release-name": "tenancy",
                                                                 "meta.helm.sh/release-namespace": "hnc-system"}})
    tree.patch("SubnamespaceAnchor", "web", "shop", metadata={"labels": {"kustomize.toolkit.fluxcd.io/name": "all"}})
    try:
        plan = forester.json("uninstall", "--dry-run")
        text = forester.run("uninstall", "--dry-run").stdout
        markdown = forester.run("uninstall", "--dry-run", "-o", "markdown").stdout
        as_other = forester.json("uninstall", "--dry-run", "--as", "boss", "--as-group", "system:masters")
    finally:
        tree.patch("Deployment", *MANAGER, metadata={"annotations": None})
    terminal = forester.terminal()
    terminal.wait_for("● live")
    terminal.type(":health\r\r")
    terminal.wait_for("could then use 30", "acme/from-shop")
    assert texts(plan, "copies") == ["RoleBinding sre from web: in edge", "Secret tls from shop: in edge, web"]
    assert texts(plan, "quotas") == ["shop/compute, configmaps: 3 namespaces share 10 now, and could then use 30"]
    assert texts(plan, "selectors") == ["NetworkPolicy acme/from-shop"]
    assert texts(plan, "managed") == ["label env=prod from acme: in acme, edge, shop, web"]
    assert [(item["tool"], item["name"]) for item in plan["report"]["gitops"]["items"]] == [
        ("Helm", MANAGER[0]), ("Flux", "web")]
    assert "helm uninstall tenancy --namespace hnc-system" in texts(plan, "leftovers")
    assert ("helm uninstall tenancy --namespace hnc-system --kube-as-user boss --kube-as-group system:masters"
            in texts(as_other, "leftovers"))
    assert texts(plan, "unchecked") == []
    assert codes_of(plan, "warning") == {"QuotaNoLongerShared", "TreeLabelsInUse", "GitOps", "NoUndo"}
    for output in (text, markdown):
        assert "could then use 30" in output and "cannot be undone" in output and "acme/from-shop" in output
    assert tree.audit.writes("admin") == [] and "s3cret" not in text + json.dumps(plan)


def test_it_writes_nothing_without_a_backup_force_and_the_contexts_name(tree, forester):
    assert "--backup" in forester.run("uninstall", "--yes", "--force", status=2).stderr
    assert "--force" in forester.run(*UNINSTALL[:-1], status=1).stderr
    forester.write("draft.yaml", {"apiVersion": "forester/v1", "kind": "Draft", "steps": ["uninstall"]})
    assert "only by itself" in forester.run("apply", "draft.yaml", *UNINSTALL[1:], status=1).stderr
    forester.write("notes.txt", "# mine\n")
    assert "exists" in forester.run("uninstall", "--backup", "notes.txt", "--yes", "--force", status=2).stderr
    terminal = forester.terminal(*UNINSTALL[:3])
    terminal.wait_for("Type test to confirm")
    terminal.type("y\r")
    assert terminal.wait_exit() == 1
    assert tree.audit.writes("admin") == [] and not (forester.home / "hnc.yaml").exists()

    terminal = forester.terminal(*UNINSTALL[:3])
    terminal.wait_for("Type test to confirm")
    terminal.type("test\r")
    assert terminal.wait_exit() == 0 and crds(tree) == []


def test_it_checks_every_permission_before_its_first_write(tree, forester):
    """To label a RoleBinding takes the permission to bind its role, which no access review of "patch" shows."""
    rules = [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list", "watch", "create", "patch", "delete"]}]
    tree.create(manifest("ClusterRole", "almost", rules=rules))
    tree.grant("operator", "almost")
    wait_until(lambda: tree.api("operator").allowed("patch", "rolebindings", RBAC), "the permissions")
    forester.use(tree, "operator")
    plan = forester.json(*UNINSTALL, status=1)
    errors = [finding["message"] for finding in plan["findings"] if finding["level"] == "error"]
    assert len(errors) == 1 and "RoleBinding sre in edge" in errors[0]

    forester.use(tree, "viewer")
    plan = forester.json("uninstall", "--dry-run", status=1)
    assert codes_of(plan, "error") == {"Unreadable"}
    assert any(text.startswith("secrets could not be read") for text in texts(plan, "unchecked"))
    assert tree.audit.writes("operator") + tree.audit.writes("viewer") == []


def test_it_refuses_while_something_is_being_deleted(tree, forester):
    tree.create(manifest("ConfigMap", "held", "edge") | {"metadata": {
        "name": "held", "namespace": "edge", "finalizers": ["example.com/hold"]}})
    tree.delete("SubnamespaceAnchor", "edge", "web")
    wait_until(lambda: "deletionTimestamp" in tree.get("Namespace", "edge")["metadata"], "HNC to delete edge")
    plan = forester.json(*UNINSTALL, status=1)
    assert [finding["message"].split(" is ")[0] for finding in plan["findings"]
            if finding["code"] == "DeletionInProgress"] == ["Namespace edge", "SubnamespaceAnchor edge in web"]
    assert tree.audit.writes("admin") == []


def test_it_refuses_if_a_manager_runs_that_it_cannot_stop(tree, forester):
    with closing(HttpRelay(tree)) as relay:
        relay.inject(faults.reply(200, b'{"kind": "DeploymentList", "items": []}'), "GET",
                     "^/apis/apps/v1/deployments", times=None)
        forester.use(tree, server=relay.url)
        assert codes_of(forester.json(*UNINSTALL, status=1), "error") == {"ManagerNotFound"}
    assert tree.audit.writes("admin") == []
