"""HNC's releases and flags as people install them, from files."""

import json

import pytest

from harness.api import HNC, RBAC, manifest
from harness.facts import codes_of, effects_of
from harness.installation import crd, deployment
from harness.manifests import admins, full, modes, quota, save, secret

FOREST = [*full("acme"), *full("globex"), *full("shop", "acme")]
V1_0, V1_1 = (deployment([], image=f"registry.example/hnc-manager:{tag}") for tag in ("v1.0.0", "v1.1.0"))


def manager(*args, deployment_name="hnc-controller-manager", replicas=1, beside=(), **container):
    item = deployment(list(args))
    item["metadata"]["name"] = deployment_name
    item["spec"]["replicas"] = replicas
    pod = item["spec"]["template"]["spec"]
    pod["containers"] = [*beside, pod["containers"][0] | container]
    return item


@pytest.fixture
def ask(forester):
    def of(objects, command, status=0):
        return forester.json("-f", save(forester.home / "forest.json", FOREST, *objects, policy=False),
                             *command.split(), status=status)
    return of


def copies(description):
    return {copy["name"] for copy in description["copies"]}


def problems(check):
    return {problem["code"] for problem in check["problems"]}


@pytest.mark.parametrize("objects, release, enforced", [
    ([], None, None),
    ([V1_0], "v1.0", False),
    ([deployment(["--webhooks-only"], image="hnc-manager:v1.0.0")], "v1.0", False),
    ([V1_1], "v1.1", False),
    ([deployment(["--enable-hrq"], image="registry:5000/hnc-manager:v1.1.0-pfnet.3@sha256:00")], "v1.1", True),
    ([deployment(["--enable-hrq"], image="hnc-manager:1.0.7")], "v1.1", True),
    ([manager("--enable-hrq=false")], "v1.1", False),
    ([manager("--enable-hrq=$(ON)", env=[{"name": "ON", "valueFrom": {"configMapKeyRef": {}}}])], "v1.1", None),
    ([crd("HierarchicalResourceQuota")], "v1.1", None),
    ([manifest("ValidatingWebhookConfiguration", "hnc", webhooks=[{"name": f"hierarchicalresourcequotas.{HNC}"}])],
     None, True)])
def test_the_release_is_worked_out_and_survives_a_snapshot(ask, forester, objects, release, enforced):
    found = ask(objects, "check")["hnc"]
    assert (found["release"], found["quotasEnforced"]) == (release, enforced)
    assert forester.json("-f", "-", "check", stdin=json.dumps(ask(objects, "snapshot")))["hnc"] == found


TEAM = "--managed-namespace-label=team"
OTHER_OPERATOR = manifest("Deployment", "certs", "certs", spec={"template": {"spec": {"containers": [
    {"name": "manager", "image": "certs:v1.0.0", "args": ["--leader-elect"]}]}}})
DEPLOYMENTS = {
    "a chart's name, after a sidecar": [manager(TEAM, name="controller", image="mirror/x", beside=[{"name": "proxy"}])],
    "flags in the command": [manager(command=["/manager", "-managed-namespace-label", "team"])],
    "a variable made of another": [manager("--managed-namespace-label=$(KEY)", env=[
        {"name": "START", "value": "te"}, {"name": "KEY", "value": "$(START)am"}])],
    "a whole flag in a variable": [manager("$(FLAG)", env=[{"name": "FLAG", "value": TEAM}])],
    "words after Go stops reading": [manager(TEAM, "--enable-hrq", "true", "--managed-namespace-label=owner")],
    "the webhooks' Deployment last": [manager(TEAM, "--no-webhooks"), manager(
        "--webhooks-only", "--managed-namespace-label=owner", deployment_name="hnc-controller-manager-ha")],
    "the webhooks' Deployment first": [
        manager("--webhooks-only", "--managed-namespace-label=owner", deployment_name="a"), manager(TEAM)],
    "an idle Deployment": [manager(TEAM), manager("--managed-namespace-label=owner", deployment_name="z", replicas=0)],
    "another operator's manager": [manager(TEAM), OTHER_OPERATOR],
    "a dash after a set": [manager(r"--managed-namespace-label=t[\w-.]+")],
    "a named set": [manager("--managed-namespace-label=t[[:alpha:]-.]{3}")],
    "a repeated anchor": [manager("--managed-namespace-label=*team")],
}


@pytest.mark.parametrize("objects", DEPLOYMENTS.values(), ids=DEPLOYMENTS)
def test_the_flags_are_read_as_the_manager_reads_them(ask, objects):
    assert ask(objects, "label acme team=a")["findings"] == []
    assert codes_of(ask(objects, "label acme owner=a", status=1), "error") == {"IllegalManagedLabel"}


@pytest.mark.parametrize("unreadable", [
    manager("--managed-namespace-label=$(KEY)", envFrom=[{"configMapRef": {"name": "flags"}}]),
    manager("$(FLAGS)", env=[{"name": "FLAGS", "valueFrom": {"secretKeyRef": {}}}]),
    manager(command=["sh", "-c", f"/manager {TEAM}"])], ids=["a value", "a flag", "a script"])
def test_flags_that_cannot_be_read_are_called_unknown(ask, unreadable):
    assert "PolicyUnknown" in codes_of(ask([unreadable], "label acme owner=a"), "warning")


def test_typed_flags_add_to_the_stock_ones_unless_the_deployment_is_there(ask, forester):
    rancher = manifest("Secret", "key", "acme", {"cattle.io/creator": "norman"})
    assert copies(ask([rancher], f"describe shop {TEAM}")) == set()
    assert "default flags are assumed" in forester.run("-f", "forest.json", "check").stdout
    assert ask([V1_1], f"check {TEAM}")["hnc"]["unusedFlags"] == [TEAM]
    assert f"{TEAM} is not used" in forester.run("-f", "forest.json", "tree", TEAM).stderr


def test_what_is_copied_depends_on_the_release(ask):
    sources = [manifest("Secret", "rancher", "acme", {"cattle.io/creator": "norman"}),
               manifest("Secret", "helm", "acme", type="helm.sh/release.v1")]
    assert copies(ask([V1_0, sources], "describe shop")) == {"helm"}
    assert copies(ask([V1_1, sources], "describe shop")) == {"rancher"}


@pytest.mark.parametrize("command, state", [("mode secrets AllowPropagate", modes("AllowPropagate")),
                                            ("propagate secrets/key -n acme --all", secret("key", "acme", all="true"))])
def test_v1_0_lacks_allow_propagate_and_all(ask, command, state):
    assert ask([V1_1, secret("key", "acme")], command)["allowed"]
    assert codes_of(ask([V1_0, secret("key", "acme")], command, status=1), "error") == {"Unsupported"}
    assert "Unsupported" in problems(ask([V1_0, state], "check", status=1))


@pytest.mark.parametrize("installed", [V1_0, V1_1], ids=["v1.0", "stock"])
def test_a_quota_that_nothing_enforces_is_refused_and_reported_but_can_be_deleted(ask, installed):
    objects = [installed, quota("acme", {"cpu": "4"})]
    [finding] = ask(objects, "quota acme compute cpu=2", status=1)["findings"]
    assert finding["code"] == "QuotaNotEnforced" and "--enable-hrq" in finding["message"]
    assert problems(ask(objects, "check")) == {"QuotaNotEnforced"}
    assert ask(objects, "quota acme compute --delete")["writes"]


def test_a_quota_is_warned_of_only_while_its_enforcement_is_unknown(ask):
    assert codes_of(ask([], "quota acme compute cpu=2"), "warning") == {"QuotaEnforcementUnknown"}
    assert ask([], "quota acme compute cpu=2 --enable-hrq")["findings"] == []


def test_huge_pages_are_limited_by_their_requests_only(ask):
    assert ask([deployment()], "quota acme compute hugepages-2Mi=4Mi requests.hugepages-1Gi=2Gi")["findings"] == []
    [finding] = ask([deployment()], "quota acme compute limits.hugepages-2Mi=4Mi", status=1)["findings"]
    assert "requests.hugepages-2Mi" in finding["message"]


@pytest.mark.parametrize("selector, binds", [({}, True), ({"matchExpressions": []}, True), (
    {"matchExpressions": [{"scopeName": "BestEffort", "operator": "Exists"}]}, False)])
def test_an_empty_scope_selector_counts_every_pod(ask, selector, binds):
    [limit] = ask([deployment(), quota("acme", {"cpu": "4"}, scopeSelector=selector)], "describe shop")["limits"]
    assert limit["tightest"] == binds


@pytest.mark.parametrize("kind, entry", [
    ("Secret", {"resource": "secret"}), ("Secret", {"resource": "Secrets"}), ("ConfigMap", {"resource": "ConfigMap"}),
    ("NetworkPolicy", {"resource": "networkpolicy", "group": "networking"}),
    ("NetworkPolicy", {"resource": "networkpolicies"})])
def test_a_configured_resource_is_resolved_as_hnc_resolves_it(ask, kind, entry):
    config = manifest("HNCConfiguration", "config", spec={"resources": [entry | {"mode": "Propagate"}]})
    source = manifest(kind, "one", "globex", annotations={f"propagate.{HNC}/treeSelect": "shop"})
    objects = [V1_1, config, source, manifest(kind, "one", "shop")]
    assert "Overwrite" in codes_of(ask(objects, "move shop --parent globex"), "warning")
    [write] = ask(objects, f"mode {kind} Ignore")["writes"]
    assert [entry["mode"] for entry in write["body"]["spec"]["resources"]] == ["Ignore"]


@pytest.mark.parametrize("flags, source, copied", [
    ([f"--unpropagated-annotation=propagate.{HNC}/none"], secret("key", "acme", none="true"), True),
    (["--unpropagated-annotation=openshift.io/description"],
     manifest("Secret", "key", "acme", annotations={"openshift.io/description": "x"}), True),
    (["--nopropagation-label=a=b", "--unpropagated-label=a"], manifest("Secret", "key", "acme", {"a": "b"}), True),
    (["--nopropagation-label=app.kubernetes.io/managed-by=Helm"],
     manifest("Secret", "key", "acme", {"app.kubernetes.io/managed-by": "Helm"}), True),
    ([f"--nopropagation-label=app.kubernetes.io/managed-by={HNC}"], secret("key", "acme"), False),
    (["--nopropagation-label=a=b"], manifest("Secret", "key", "acme", {"a": "b"}), False)])
def test_a_source_is_judged_as_hnc_holds_it(ask, flags, source, copied):
    assert bool(copies(ask([deployment(flags), source], "describe shop"))) == copied


def test_describe_says_which_kinds_propagate(ask, forester):
    description = ask([V1_1, modes("Ignore")], "describe shop")
    assert description["modesKnown"] and set(description["propagates"]) == {
        f"roles.{RBAC}", f"rolebindings.{RBAC}", "configmaps", "networkpolicies.networking.k8s.io"}
    assert "such as Secrets, do not" in forester.run("-f", "forest.json", "describe", "shop").stdout


def test_a_quota_that_its_tenant_can_edit_is_pointed_out(ask):
    objects = [deployment(), admins("shop"), quota("shop", {"cpu": "2"}), quota("acme", {"cpu": "4"})]
    assert {limit["from"]: limit["editableBy"] for limit in ask(objects, "describe shop")["limits"]} == {
        "acme": [], "shop": ["group shop-sre"]}
    assert "shop-sre can edit this quota" in " ".join(ask(objects, "quota shop other pods=9")["notes"])


def test_a_binding_whose_role_stays_behind_grants_nothing(ask):
    role = manifest("Role", "dev", "globex", annotations={f"propagate.{HNC}/none": "true"})
    binding = admins("globex") | {"roleRef": {"apiGroup": RBAC, "kind": "Role", "name": "dev"}}
    plan = ask([V1_1, role, binding], "move shop --parent globex")
    assert ("shop", "object", f"rolebindings.{RBAC}/globex-admins", None, "globex") in effects_of(plan)
    assert plan["access"] == [] and "RoleMissing" in codes_of(plan, "warning")
    [grant] = ask([V1_1, role, binding, full("web", "globex")], "describe web")["access"]
    assert grant["roleMissing"]
