"""forester export gives every value as the server has it, and says what it leaves out."""

import pytest
import yaml

from harness import faults
from harness.api import manifest
from harness.workloads import core

LONG = 1234567890123456789
ODD = {"nul": "a\0b", "reversed": "a\u202eb", "delete": "a\x7fb", "word": "no"}
OWNER = {"apiVersion": "example.com/v1", "kind": "Tenant", "name": "acme", "uid": "1"}


@pytest.fixture
def acme(cluster, forester):
    name = cluster.namespace(cluster.name("acme"))
    cluster.patch("HNCConfiguration", "config", spec={"resources": [
        {"resource": resource, "mode": "Propagate"} for resource in ("configmaps", "podtemplates")]})
    forester.use(cluster)
    return name


def exported(text):
    return {each["metadata"]["name"]: each for each in yaml.safe_load_all(text)}


def test_values_are_exact_from_a_cluster_and_again_from_the_files(acme, cluster, forester, http_relay):
    cluster.create(manifest("ConfigMap", "odd", acme, data=ODD))
    core(cluster, "podtemplates", acme, "long", "PodTemplate", template={"spec": {
        "terminationGracePeriodSeconds": LONG, "containers": [{"name": "app", "image": "app:1"}]}})
    busy = http_relay.inject(faults.status(429), path=r"/configmaps\?limit=30", times=1)
    forester.use(cluster, server=http_relay.url)
    text = forester.run("export").stdout
    assert busy.hits and "\u202e" not in text and exported(text)["odd"]["data"] == ODD
    assert exported(text)["long"]["template"]["spec"]["terminationGracePeriodSeconds"] == LONG
    assert forester.run("export", "-f", forester.write("all.yaml", text)).stdout == text


def test_an_owned_source_is_exported_unless_a_controller_writes_it(acme, cluster, forester):
    core(cluster, "configmaps", acme, "owned", "ConfigMap", {"ownerReferences": [OWNER]})
    core(cluster, "configmaps", acme, "generated", "ConfigMap", {"ownerReferences": [OWNER | {"controller": True}]})
    result = forester.run("export", acme)
    assert exported(result.stdout)["owned"]["metadata"] == {"name": "owned", "namespace": acme}
    assert "generated" not in result.stdout and "a controller owns them" in result.stderr
    assert f"{acme}/generated" in result.stderr


def test_the_marks_of_sync_tools_are_removed_and_their_settings_are_kept(acme, cluster, forester):
    settings = {"argocd.argoproj.io/sync-wave": "1", "configsync.gke.io/cluster-name-selector": "prod",
                "kubectl.kubernetes.io/default-container": "app"}
    marks = {"configmanagement.gke.io/managed": "enabled", "configsync.gke.io/manager": ":root",
             "config.k8s.io/owning-inventory": "x", "argocd.argoproj.io/tracking-id": "x",
             "kubectl.kubernetes.io/last-applied-configuration": "{}"}
    labels = {"app.kubernetes.io/managed-by": "configmanagement.gke.io", "configsync.gke.io/declared-version": "v1"}
    cluster.create(manifest("ConfigMap", "synced", acme, labels, settings | marks))
    assert exported(forester.run("export", acme).stdout)["synced"]["metadata"] == {
        "name": "synced", "namespace": acme, "annotations": settings}


def test_it_says_when_leaving_out_a_finalizer_lets_an_object_propagate(acme, cluster, forester):
    cluster.namespace(cluster.name("shop"), acme)
    core(cluster, "configmaps", acme, "held", "ConfigMap", {"finalizers": ["example.com/hold"]})
    assert f"their manifests will: {acme}/held" in " ".join(forester.run("export", acme).stderr.split())
