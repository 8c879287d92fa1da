"""What diff finds beside the effects of a sync: stray sources, content that differs, and what it cannot judge."""

import json

import pytest

from harness.api import HNC, manifest
from harness.dependents import webhook
from harness.facts import codes_of
from harness.installation import crd, deployment
from harness.manifests import admins, anchor, full, modes, quota, save, secret
from harness.syncing import diff_of_files

TREE = [*full("acme"), *full("shop", "acme")]


@pytest.fixture
def diff(forester):
    return diff_of_files(forester, TREE)


def strays(plan):
    return [(each["namespace"], each["name"]) for each in plan["sourcesNotInFiles"]]


def test_a_source_that_the_files_lack_is_drift(diff):
    others = [*full("globex"), admins("globex"), anchor("web", "shop"), admins("web"),
              manifest("ConfigMap", "kube-root-ca.crt", "acme"), manifest("LimitRange", "limits", "acme")]
    assert strays(diff(TREE, None, [*TREE, *others], flags=["--exit-code"])) == []
    present = [*TREE, *others, admins("acme")]
    assert strays(diff(TREE, None, present, flags=["--exit-code"], status=1)) == [("acme", "acme-admins")]
    assert strays(diff(TREE, TREE, present, flags=["--exit-code"])) == [("acme", "acme-admins")]
    assert "acme-admins" in diff(TREE, None, present, output="markdown")


def test_a_parent_or_a_quota_that_was_added_by_hand_is_drift(diff):
    files = [manifest("Namespace", "acme"), anchor("web", "acme")]
    assert strays(diff(files, None, files, flags=["--exit-code"])) == []
    present = [*full("other"), *full("acme", "other"), anchor("web", "acme"), quota("web", {"pods": "1"})]
    assert strays(diff(files, None, present, 1, ["--exit-code"])) == [("acme", "hierarchy"), ("web", "compute")]
    assert strays(diff(files[:1], None, present, flags=["--exit-code"])) == []  # the hierarchy is kept elsewhere


def test_removing_a_crd_of_hnc_is_an_error_and_an_old_manifest_is_not_judged(diff):
    installed = [*TREE, crd("HierarchyConfiguration")]
    assert diff(installed, installed)["findings"] == diff(installed, None)["findings"] == []
    assert codes_of(diff(TREE, installed, status=1), "error") == {"CRDDeleting"}
    installed[-1]["metadata"]["annotations"] = {"kustomize.toolkit.fluxcd.io/prune": "disabled"}
    assert codes_of(diff(TREE, installed, sync="flux"), "warning") == {"NotJudged"}
    assert codes_of(diff(TREE, installed, status=1, sync="argocd"), "error") == {"CRDDeleting"}
    old = anchor("web", "shop") | {"apiVersion": f"{HNC}/v1alpha1"}
    assert codes_of(diff(TREE, [*TREE, old]), "warning") == {"NotJudged"}


def test_a_stray_secret_counts_only_if_the_files_have_secrets(diff):
    kept = [*TREE, secret("kept", "shop")]
    assert strays(diff(TREE, None, [*TREE, secret("token", "acme")], flags=["--exit-code"])) == [("acme", "token")]
    diff(kept, None, [*kept, secret("token", "acme")], flags=["--exit-code"], status=1)


def policy(**spec):
    return manifest("NetworkPolicy", "it", "acme", spec={"podSelector": {}, **spec})


def data(**values):
    return manifest("ConfigMap", "it", "acme", data=values)


def limits(**limit):
    return manifest("LimitRange", "it", "acme", spec={"limits": [{"type": "Container", **limit}]})


CONTENTS = [
    (policy(), policy(policyTypes=["Ingress"]), []),
    (policy(), policy(policyTypes=["Ingress"], ingress=[{}]), ["spec.ingress"]),
    (policy(), policy(policyTypes=["Egress"]), ["spec.policyTypes[0]"]),
    (policy(ingress=[{"ports": [{"port": 80}]}]), policy(ingress=[{"ports": [{"port": 80, "protocol": "TCP"}]}]), []),
    (policy(ingress=[{"from": [{"podSelector": {}}]}]),
     policy(ingress=[{"from": [{"podSelector": {}, "namespaceSelector": {}}]}]),
     ["spec.ingress[0].from[0].namespaceSelector"]),
    (policy(ingress=[]), policy(podSelector={"matchLabels": {"app": "x"}}), ["spec.podSelector.matchLabels.app"]),
    (data(a="1"), data(a="1000m", b=""), ["data.a", "data.b"]),
    (data(a="${host}"), data(a="example.com"), []),
    (limits(max={"cpu": 1}), limits(max={"cpu": "1"}, default={"cpu": "1000m"}, defaultRequest={"cpu": "1"}), []),
    (limits(max={"cpu": 1}), limits(max={"cpu": "1"}, default={"cpu": "1"}, defaultRequest={"cpu": "10m"}),
     ["spec.limits[0].defaultRequest.cpu"]),
    (manifest("ServiceAccount", "it", "acme"), manifest("ServiceAccount", "it", "acme", secrets=[{"name": "x"}]), []),
    (secret("it", "acme") | {"data": {"k": "YQ=="}}, secret("it", "acme") | {"data": {"k": "Yg=="}}, []),
]


@pytest.mark.parametrize("wanted, present, fields", CONTENTS)
def test_content_is_compared_as_the_server_stores_it(diff, wanted, present, fields):
    config = modes()
    config["spec"]["resources"] += [{"resource": "limitranges"}, {"resource": "serviceaccounts"}]
    plan = diff([*TREE, config, wanted], None, [*TREE, config, present], int(bool(fields)), ["--exit-code"])
    assert [each["fields"] for each in plan["contentChanges"]] == [fields] * bool(fields)
    assert ("CopiesChange" in codes_of(plan, "warning")) == bool(fields)


def test_with_a_base_only_its_fields_are_removed(diff):
    plan = diff([*TREE, data(a="1")], [*TREE, data(a="1", b="2")], [*TREE, data(a="1", b="2", c="3")])
    assert [each["fields"] for each in plan["contentChanges"]] == [["data.b"]]


def test_a_snapshot_has_no_content_and_diff_says_so(forester):
    save(forester.home / "old.json", TREE, data(a="1"))
    save(forester.home / "new.json", TREE, data(a="2"))
    forester.write("snapshot.yaml", forester.run("snapshot", "-f", "old.json").stdout)
    assert "No change found, but the content of configmaps could not be compared" in forester.run(
        "diff", "new.json", "-f", "snapshot.yaml").stdout
    assert forester.json("diff", "new.json", "--base", "old.json", "-f", "snapshot.yaml")["contentChanges"]


UNJUDGED = {
    "a variable in a name": ("x.yaml", lambda name: json.dumps(manifest("Namespace", name + "-${stage}"))),
    "a variable in a namespace": ("x.yaml", lambda name: json.dumps(admins("${team}", name))),
    "no namespace": ("x.yaml", lambda name: json.dumps(manifest("Role", name))),
    "a propagated kind without a namespace": ("x.yaml", lambda name: json.dumps(manifest("Secret", name))),
    "a template": ("x.yaml", lambda name: "{{ if .on }}\n" + json.dumps(manifest("Namespace", name))),
    "a template of a propagated kind": ("x.yaml", lambda name: "{{ if .on }}\n" + json.dumps(
        manifest("NetworkPolicy", name, "acme"), indent=2)),
    "HNC's flags": ("x.yaml", lambda name: json.dumps(deployment([f"--included-namespace-regex={name}"]))),
    "HNC's webhooks": ("x.yaml", lambda name: json.dumps(webhook(name, {}, domain=HNC))),
    "a nested kustomization": ("sub/kustomization.yaml", lambda name: f"resources: [https://example.invalid/{name}]"),
}


@pytest.mark.parametrize("file, text", UNJUDGED.values(), ids=UNJUDGED)
def test_a_change_that_cannot_be_judged_is_never_called_no_change(forester, file, text):
    for directory, name in ("none", ""), ("one", "a"), ("same", "a"), ("other", "b"):
        forester.write(f"{directory}/tree.json", "\n".join(map(json.dumps, TREE)))
        if name:
            forester.write(f"{directory}/{file}", text(name))
    save(forester.home / "now.json", TREE)

    def diff(files, base):
        return forester.run("diff", files, "--base", base, "-f", "now.json").stdout

    assert "No change to the forest" in diff("same", "one")
    for files, base, named in ("none", "one", "one"), ("one", "none", "one"), ("other", "one", "other"):
        output = diff(files, base)
        assert "could not be judged" in output and f"{named}/{file}" in output, output
