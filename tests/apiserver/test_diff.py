"""diff against an API server."""

import re

import pytest

from harness.api import manifest
from harness.facts import codes_of, effects_of
from harness.manifests import admins, anchor, full, modes, save, secret

pytestmark = pytest.mark.usefixtures("renders")


def test_a_viewer_sees_access_change_and_sends_only_reads(cluster, forester):
    base = [*full("acme"), *full("shop"), admins("acme")]
    for name in "acme", "shop":
        cluster.namespace(name)
    cluster.apply(admins("acme"))
    save(forester.home / "old.json", base, policy=False)
    save(forester.home / "new.json", base, full("shop", "acme"), policy=False)
    forester.use(cluster, "viewer")
    plan = forester.json("diff", "new.json", "--base", "old.json")
    assert plan["access"] == [{"subject": "group acme-sre", "role": "admin", "gained": True, "namespaces": ["shop"]}]
    assert "Unread" in codes_of(plan, "warning")
    assert {request.verb for request in cluster.audit.requests("viewer")} == {"get", "list"}


def test_a_kind_that_the_files_begin_to_propagate_is_read(cluster, forester):
    cluster.namespace("shop", cluster.namespace("acme"))
    cluster.apply(manifest("LimitRange", "limits", "acme"))
    forester.write("new.json", manifest("HNCConfiguration", "config",
                                        spec={"resources": [{"resource": "limitranges"}]}))
    forester.use(cluster)
    assert ("shop", "object", "limitranges/limits", None, "acme") in effects_of(forester.json("diff", "new.json"))
    forester.write("snapshot.yaml", forester.run("snapshot").stdout)
    assert "cannot read limitranges" in forester.run("diff", "new.json", "-f", "snapshot.yaml").stdout


def test_a_viewers_verdict_says_what_could_hide_a_conflict(cluster, forester):
    base = [*full("acme"), *full("shop"), *full("web", "shop"), admins("acme")]
    cluster.namespace("acme")
    cluster.namespace("web", cluster.namespace("shop"))
    cluster.apply(modes())
    save(forester.home / "old.json", base, policy=False)
    forester.use(cluster, "viewer")

    def diff(edit, output="text"):
        save(forester.home / "new.json", base, edit, policy=False)
        return forester.run("diff", "new.json", "--base", "old.json", "-o", output).stdout

    for output in "text", "markdown":
        text = diff(full("shop", "acme"), output)
        assert re.search("No refusal found, but .*secrets.* could not be checked", text) and "succeed" not in text
        assert text.count("Unread") == 1 and "assumed to match the base" in text
    assert "No refusal found, but secrets could not be checked" in diff(secret("key", "shop"))
    for harmless in anchor("new", "shop"), full("web"):
        assert "The sync will succeed" in diff(harmless)


def test_an_edit_by_hand_is_drift_and_the_servers_defaults_are_not(cluster, forester):
    config = modes()
    config["spec"]["resources"] += [{"resource": "limitranges", "mode": "Propagate"}]
    sources = [manifest("NetworkPolicy", "web", "acme", spec={"ingress": [{"ports": [{"port": 80}]}], "egress": []}),
               manifest("LimitRange", "limits", "acme",
                        spec={"limits": [{"type": "Container", "max": {"cpu": "2000m", "memory": 1024}}]}),
               manifest("Role", "empty", "acme", rules=[]), manifest("ConfigMap", "proxy", "acme", data={})]
    cluster.namespace("acme")
    for item in config, *sources:
        cluster.apply(item)
    forester.write("new.json", {"apiVersion": "v1", "kind": "List", "items": [*full("acme"), config, *sources]})
    forester.use(cluster)
    assert "No change to the forest" in forester.run("diff", "new.json", "--exit-code").stdout
    cluster.patch("NetworkPolicy", "web", "acme", spec={"ingress": [{}]})
    assert forester.json("diff", "new.json", "--exit-code", status=1)["contentChanges"] == [
        {"resource": "networkpolicies.networking.k8s.io", "namespace": "acme", "name": "web",
         "fields": ["spec.ingress[0].ports"]}]


def test_a_tenant_is_told_to_name_the_subtree(cluster, forester):
    cluster.namespace("acme")
    save(forester.home / "new.json", full("acme"), policy=False)
    forester.use(cluster, "tenant")
    assert "-n NAMESPACE" in forester.run("diff", "new.json", status=3).stderr
