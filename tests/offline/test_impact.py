"""What a change will break, on files."""

import pytest

from harness.api import HNC, manifest
from harness.dependents import (CONTAINER, ENFORCE, messages, network_policy, pod_spec, policy_binding, using_secret,
                                webhook, within, workload)
from harness.facts import codes_of
from harness.installation import POLICY, deployment
from harness.manifests import anchor, external, full, modes, quota, save, secret

MOVE = "move", "shop", "--parent", "globex"
SELECTOR_CODES = "NetworkOpened", "NetworkClosed", "AdmissionChanged"
MANAGES_LEVEL = deployment([*POLICY, r"--managed-namespace-label=pod-security\.kubernetes\.io/.*"])


def tree(forester, *more, name="forest.json"):
    return save(forester.home / name, full("acme", labels={"env": "prod"}), full("shop", "acme"), anchor("web", "shop"),
                full("globex", labels={"env": "dev"}), full("ledger", "globex"), secret("key", "acme"),
                manifest("ConfigMap", "settings", "acme"), *more)


@pytest.fixture
def plan(forester):
    return lambda *more, words=MOVE: forester.json(*words, "-f", tree(forester, *more), "--dry-run")


def with_env(source):
    return pod_spec({"env": [{"name": "A", "value": "plain"}, {"name": "B", "valueFrom": source}]})


def with_volume(**source):
    return pod_spec(volumes=[{"name": "data", **source}])


@pytest.mark.parametrize("pod, used", [
    (using_secret("key"), "Secret key"),
    (pod_spec({"envFrom": [{"configMapRef": {"name": "settings"}}]}), "ConfigMap settings"),
    (with_env({"secretKeyRef": {"name": "key", "key": "k"}}), "Secret key"),
    (with_env({"configMapKeyRef": {"name": "settings", "key": "k"}}), "ConfigMap settings"),
    (with_volume(secret={"secretName": "key"}), "Secret key"),
    (with_volume(configMap={"name": "settings"}), "ConfigMap settings"),
    (with_volume(projected={"sources": [{"secret": {"name": "key"}}]}), "Secret key"),
    (with_volume(projected={"sources": [{"configMap": {"name": "settings"}}]}), "ConfigMap settings"),
    (with_volume(csi={"driver": "d", "nodePublishSecretRef": {"name": "key"}}), "Secret key"),
    (with_volume(rbd={"secretRef": {"name": "key"}}), "Secret key"),
    (pod_spec(imagePullSecrets=[{"name": "key"}]), "Secret key"),
    (pod_spec(initContainers=[CONTAINER | {"envFrom": [{"secretRef": {"name": "key"}}]}]), "Secret key"),
    (using_secret("key") | {"volumes": [{"name": "v", "secret": {"secretName": "key", "optional": True}}]},
     "Secret key"),
    (with_volume(secret={"secretName": "key", "optional": True}), None),
    (with_env({"secretKeyRef": {"name": "key", "key": "k", "optional": True}}), None),
    (with_volume(configMap={"name": "key"}), None),
    (pod_spec({"env": 5, "envFrom": {"secretRef": []}}, volumes=[None, "x", {"secret": "key"}]), None),
])
def test_every_way_to_refer_to_an_object(plan, pod, used):
    assert messages(plan(workload("Deployment", "app", "web", pod)), "InUse") == [
        f"Deployment web/app uses {used}, which will be removed."] * bool(used)


def test_every_kind_of_referrer_is_named_and_no_other(plan):
    def owned(kind, name, owner, version, **metadata):
        return workload(kind, name, "shop", using_secret("key"), **metadata,
                        ownerReferences=[{"apiVersion": version, "kind": owner, "name": "x", "controller": True}])

    kinds = ["Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob", "Pod"]
    result = plan(
        [workload(kind, "app", "shop", using_secret("key")) for kind in kinds],
        manifest("ServiceAccount", "app", "shop", imagePullSecrets=[{"name": "key"}]),
        {"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "metadata": {"name": "app", "namespace": "shop"},
         "spec": {"tls": [{"secretName": "key"}]}},
        owned("Pod", "db-1", "Cluster", "postgresql.cnpg.io/v1"), owned("Pod", "app-0", "StatefulSet", "apps/v1"),
        owned("Pod", "app-x", "ReplicaSet", "apps/v1", labels={"pod-template-hash": "x"}),
        owned("Job", "app-1", "CronJob", "batch/v1"), workload("Deployment", "stays", "acme", using_secret("key")),
        workload("Pod", "done", "shop", using_secret("key")) | {"status": {"phase": "Succeeded"}},
        workload("Job", "done", "shop", using_secret("key")) | {
            "status": {"conditions": [{"type": "Complete", "status": "True"}]}})
    assert {message.partition(" uses")[0] for message in messages(result, "InUse")} == {
        "Pod shop/db-1", *(f"{kind} shop/app" for kind in [*kinds, "ServiceAccount", "Ingress"])}


def test_a_service_account_is_used_and_its_copies_use_too(plan):
    config = modes()
    config["spec"]["resources"].append({"resource": "serviceaccounts", "mode": "Propagate"})
    more = [config, manifest("ServiceAccount", "bot", "acme", imagePullSecrets=[{"name": "key"}]),
            workload("Deployment", "app", "web", pod_spec(serviceAccountName="bot"))]
    assert messages(plan(more), "InUse") == ["Deployment web/app uses ServiceAccount bot, which will be removed."]
    assert messages(plan(more, words=["propagate", "secrets/key", "-n", "acme", "--none"]), "InUse") == [
        f"ServiceAccount {name}/bot uses Secret key, which will be removed." for name in ("shop", "web")]


def test_an_overwrite_counts_even_if_optional_and_a_new_source_is_a_note(plan):
    optional = with_volume(secret={"secretName": "token", "optional": True})
    result = plan(secret("token", "web"), secret("token", "globex", treeSelect="web"), secret("key", "globex"),
                  workload("Deployment", "app", "web", optional), workload("Job", "sync", "shop", using_secret("key")))
    assert messages(result, "InUse") == [
        "Deployment web/app uses Secret token, which will be overwritten by the one from globex."]
    [note] = [note for note in result["notes"] if "Job shop/sync" in note]
    assert "Secret key will come from globex instead of acme" in note


def test_a_deletion_does_not_warn_about_what_it_deletes(plan):
    result = plan(workload("Deployment", "app", "web", using_secret("key")), quota("acme", {"cpu": "1"}),
                  network_policy("in", "ledger", within("acme")), words=["delete", "web"])
    assert not messages(result, "InUse", "QuotaLeft", *SELECTOR_CODES)


def test_a_change_that_breaks_nothing_has_no_warning(plan):
    more = [workload("Deployment", "app", "web", using_secret("key")), quota("acme", {"cpu": "1"}), full("lab", "acme"),
            network_policy("in", "ledger", within("acme"), {"matchLabels": {"env": "prod"}}),
            webhook("mesh", within("shop"))]
    for words in ["move", "shop", "--parent", "lab"], ["create", "new", "--parent", "shop"], ["label", "web", "team=x"]:
        assert codes_of(plan(*more, words=words), "warning") == set(), words


def test_selectors_are_named_with_their_direction(plan):
    assert sorted(messages(plan(
        network_policy("peers", "ledger", within("globex"), {"matchLabels": {"env": "prod"}}),
        network_policy("children", "acme", {"matchLabels": {f"acme.tree.{HNC}/depth": "1"}}),
        webhook("mesh", {"matchExpressions": [{"key": "env", "operator": "NotIn", "values": ["dev"]}]}),
        webhook("objects", within("acme"), "ValidatingWebhookConfiguration", HNC),
        policy_binding("rules", within("globex")),
    ), *SELECTOR_CODES)) == [
        "An egress rule of NetworkPolicy ledger/peers will stop matching shop, web.",
        "An ingress rule of NetworkPolicy acme/children will stop matching shop.",
        "An ingress rule of NetworkPolicy ledger/peers will start matching shop, web.",
        "ValidatingAdmissionPolicyBinding rules will start selecting shop, web.",
        "Webhook mesh.acme.io of MutatingWebhookConfiguration mesh will stop selecting shop, web."]


def test_a_policy_from_another_ancestor_is_a_note(plan):
    notes = plan(network_policy("base", "acme"), network_policy("base", "globex"))["notes"]
    assert "A NetworkPolicy in shop, web will come from another ancestor, so its rules may change." in notes


def test_copies_of_a_policy_are_named_once(plan):
    assert messages(plan(network_policy("tree", "globex", within("globex"))), *SELECTOR_CODES) == [
        "An ingress rule of NetworkPolicy globex/tree (and its copies) will start matching shop, web."]


def test_only_rules_that_make_a_difference_count(plan):
    def policy(*rules, **spec):
        return manifest("NetworkPolicy", "both", "ledger", spec={"ingress": list(rules), **spec})

    old, new = ({"from": [{"namespaceSelector": within(name)}]} for name in ("acme", "globex"))
    assert not messages(plan(policy(old, new)), *SELECTOR_CODES)
    assert not messages(plan(policy(old, policyTypes=["Egress"])), *SELECTOR_CODES)
    assert len(messages(plan(policy(old | {"ports": [{"port": 80}]}, new)), *SELECTOR_CODES)) == 2


def test_an_external_parent_hands_down_its_tree_labels(plan):
    result = plan(external("cloud", {f"folder.tree.{HNC}/depth": "1"}), webhook("mesh", within("folder")),
                  words=["move", "shop", "--parent", "cloud"])
    assert "will start selecting shop, web" in messages(result, "AdmissionChanged")[0]


def test_many_warnings_are_counted(plan):
    found = messages(plan([network_policy(f"in-{n}", "ledger", within("globex")) for n in range(130)]), "NetworkOpened")
    assert (len(found), found[-1]) == (101, "There are 30 more NetworkOpened warnings like these.")


@pytest.mark.parametrize("old, new, code", [
    ("restricted", "baseline", "PodSecurityWeakened"), ("baseline", None, "PodSecurityWeakened"),
    (None, "baseline", "PodSecurityTightened"), ("privileged", "restricted", "PodSecurityTightened"),
    (None, "privileged", None), ("baseline", "baseline", None)])
def test_pod_security_levels(plan, old, new, code):
    result = plan(MANAGES_LEVEL, full("acme", labels=old and {ENFORCE: old}),
                  full("globex", labels=new and {ENFORCE: new}))
    assert codes_of(result, "warning") == {code} - {None}
    assert all(f"shop, web will change from {old or 'none'} to {new or 'none'}" in text
               for text in messages(result, code))


def test_a_child_without_its_parents_level(plan):
    create = ["create", "new", "--parent", "lab"]
    [warning] = messages(plan(manifest("Namespace", "lab", labels={ENFORCE: "baseline"}), words=create),
                         "PodSecurityWeakened")
    assert "new will be none, although the parent lab enforces baseline" in warning
    assert not plan(MANAGES_LEVEL, full("lab", labels={ENFORCE: "baseline"}), words=create)["findings"]


def test_quotas_that_no_longer_apply(plan):
    limits = [quota("acme", {"cpu": "8"}), quota("shop", {"cpu": "4"})]
    assert messages(plan(limits), "QuotaLeft") == [
        "HierarchicalResourceQuota acme/compute will no longer limit shop, web."]
    assert not messages(plan(limits, deployment([flag for flag in POLICY if flag != "--enable-hrq"])), "QuotaLeft")
    assert messages(plan(limits, words=["quota", "shop", "compute", "cpu-"]), "QuotaLeft") == [
        "HierarchicalResourceQuota shop/compute will no longer limit shop, web."]
    config = modes()
    config["spec"]["resources"].append({"resource": "resourcequotas", "mode": "Propagate"})
    result = plan(config, manifest("ResourceQuota", "pods", "acme", spec={"hard": {"pods": "1"}}))
    assert messages(result, "QuotaLeft") == ["ResourceQuota acme/pods will no longer limit shop, web."]


def test_a_draft_is_judged_from_its_start_to_its_end(plan, forester):
    def warnings(*steps):
        forester.write("draft.yaml", {"apiVersion": "forester/v1", "kind": "Draft", "steps": steps})
        pod = workload("Pod", "app", "web", using_secret("key"))
        return messages(plan(pod, words=["apply", "draft.yaml"]), "InUse")

    assert warnings("label shop team=x", "move shop --root")
    assert not warnings("move shop --root", "create lab --parent acme --full", "move shop --parent lab")


def test_diff_counts_the_proposed_files(forester):
    def findings(present, proposed, *base):
        moved = tree(forester, full("shop", "globex"), proposed, name="new.json")
        return forester.json("diff", moved, "-f", tree(forester, present), *base)

    user = workload("Deployment", "app", "web", using_secret("key"))
    assert messages(findings(user, []), "InUse") and messages(findings([], user), "InUse")
    assert not messages(findings(user, workload("Deployment", "app", "web", pod_spec())), "InUse")
    assert not messages(findings(user, [], "--base", "forest.json"), "InUse")
    assert messages(findings([], webhook("mesh", within("acme"))), "AdmissionChanged")
    strict, lax = (manifest("Namespace", "ledger", labels={ENFORCE: level}) for level in ("restricted", "baseline"))
    assert messages(findings(strict, lax), "PodSecurityWeakened")


def test_a_clone_keeps_ordinary_labels_but_not_those_of_tools(plan):
    owned = {"kustomize.toolkit.fluxcd.io/name": "apps", "field.cattle.io/projectId": "p-1"}
    model = manifest("Namespace", "shop", labels={ENFORCE: "restricted", **owned},
                     annotations={"owner": "ann", "openshift.io/sa.scc.uid-range": "1000/1000"})
    result = plan(model, words=["create", "store", "--parent", "acme", "--like", "shop"])
    metadata = result["writes"][0]["body"]["metadata"]
    assert (metadata["labels"], metadata["annotations"]["owner"]) == ({ENFORCE: "restricted"}, "ann")
    assert f"These ordinary labels and annotations are copied too: owner, {ENFORCE}." in result["notes"]
    assert "uid-range" not in str(result["writes"])
    [note] = [note for note in result["notes"] if "a tool or the server owns" in note]
    assert all(key in note for key in [*owned, "openshift.io/sa.scc.uid-range"])
