"""--backup: what the file contains, and that nothing is written without it."""

import json
import re

import pytest
import yaml

from harness import faults
from harness.api import HNC, manifest
from harness.cluster import pairs
from harness.definitions import define
from harness.drafts import draft
from harness.manifests import quota
from harness.screens import select
from harness.system import wait_until
from harness.workloads import POD, claim, core, deployment, encoded, owned_pod, password, service, start


def objects_in(path):
    return {(each["kind"], each["metadata"].get("namespace"), each["metadata"]["name"]): each
            for each in yaml.safe_load_all(path.read_text())}


def set_secrets_mode(cluster, mode):
    cluster.patch("HNCConfiguration", "config", spec={"resources": [{"resource": "secrets", "mode": mode}]})


@pytest.fixture
def shop(cluster, forester):
    name = cluster.namespace(cluster.name("shop"))
    cluster.create(password("key", name, "hunter2"))
    forester.use(cluster)
    cluster.audit.clear()
    return name


def test_the_file_is_in_order_and_has_nothing_that_comes_back_by_itself(shop, cluster, forester, http_relay):
    web = cluster.subnamespace(cluster.name("a-web"), shop, {"team": "web"})
    cluster.configure(shop, allowCascadingDeletion=True)
    set_secrets_mode(cluster, "Propagate")
    for item in [manifest("Secret", "key", web, labels={f"{HNC}/inherited-from": shop}), quota(shop, {"cpu": "4"}),
                 manifest("ServiceAccount", "default", web), manifest("ConfigMap", "kube-root-ca.crt", web)]:
        cluster.create(item)
    owned_pod(cluster, deployment(cluster, web, "api"))
    service(cluster, web, "api")
    core(cluster, "endpoints", web, "api", "Endpoints")
    claim(cluster, web, "gone", "1Gi", "Delete")
    claim(cluster, web, "kept", "1Gi", "Retain")
    cluster.call("POST", f"/apis/batch/v1/namespaces/{web}/jobs", {"metadata": {"name": "once"}, "spec": {
        "activeDeadlineSeconds": 2**53 + 1, "template": {"spec": POD | {"restartPolicy": "Never"}}}})
    write = http_relay.inject(faults.status(403), "DELETE", dry_run=False)
    forester.use(cluster, server=http_relay.url)
    forester.run("delete", shop, "--yes", "--force", "--backup", "b.yaml", status=1)
    saved = objects_in(forester.home / "b.yaml")
    assert write.hits and list(saved) == [
        ("Namespace", None, shop), ("Namespace", None, web), ("SubnamespaceAnchor", shop, web),
        ("HierarchyConfiguration", shop, "hierarchy"), ("Secret", shop, "key"), ("PersistentVolumeClaim", web, "gone"),
        ("PersistentVolumeClaim", web, "kept"), ("Service", web, "api"), ("Deployment", web, "api"),
        ("Job", web, "once"), ("HierarchicalResourceQuota", shop, "compute")]
    for item in saved.values():
        assert "status" not in item and set(item["metadata"]) <= {"name", "namespace", "labels", "annotations"}
    assert not [word for word in ("tree.hnc", "uid", "clusterIP", "bind-completed") if word in str(saved)]
    assert [saved["PersistentVolumeClaim", web, name]["spec"].get("volumeName") for name in ("gone", "kept")] == [
        None, f"{web}-kept"]
    assert saved["Job", web, "once"]["spec"]["activeDeadlineSeconds"] == 2**53 + 1
    text = (forester.home / "b.yaml").read_text()
    assert f"# Left out: Pod {web}/api-1\n# Left out: Secret {web}/key\n" in text
    assert "creates them again: 1 Pod, 1 propagated object." in text
    whole = [each.path for each in http_relay.requests
             if "/secrets" in each.path and "as=" not in each.headers["accept"]]
    assert whole and all(f"/namespaces/{shop}/" in path for path in whole)


def test_a_draft_saves_what_each_of_its_steps_takes(shop, cluster, forester):
    other = cluster.namespace(cluster.name("other"))
    cluster.create(quota(other, {"cpu": "4"}))
    forester.run("apply", draft(forester, f"quota {other} compute --delete", f"delete {shop}"), "--yes", "--backup",
                 "b.yaml", "--timeout", "1", status=None)
    assert [kind for kind, _, _ in objects_in(forester.home / "b.yaml")] == [
        "Namespace", "Secret", "HierarchicalResourceQuota"]


def test_an_object_that_may_be_overwritten_is_saved_too(shop, cluster, forester):
    acme, globex = (cluster.namespace(name) for name in cluster.names("acme", "globex"))
    set_secrets_mode(cluster, "Propagate")
    cluster.configure(acme, labels=pairs({"env": "prod"}))
    cluster.set_parent(shop, acme)
    cluster.create(password("key", globex, "theirs", {f"propagate.{HNC}/select": "env=prod"}))
    said = forester.run("move", shop, "--parent", globex, "--yes", "--backup", "b.yaml", "--timeout", "1", status=3)
    assert "may be overwritten" in said.stdout
    assert objects_in(forester.home / "b.yaml")["Secret", shop, "key"]["data"] == {"password": encoded("hunter2")}


def test_the_backup_of_a_plan_that_has_changed_is_removed(shop, cluster, forester, http_relay):
    cluster.configure(shop, allowCascadingDeletion=True)
    hold = faults.Hold()
    reading = http_relay.inject(hold, path=r"/secrets\?limit=30")
    forester.use(cluster, server=http_relay.url)
    command = start(forester, "delete", shop, "--yes", "--force", "--backup", "b.yaml")
    reading.wait_hit()
    cluster.subnamespace(cluster.name("late"), shop)
    hold.release()
    assert "the cluster changed" in command.communicate()[1] and command.returncode == 1
    assert not (forester.home / "b.yaml").exists() and not cluster.audit.writes()


@pytest.mark.parametrize("name, cause", [("taken.yaml", "never replaces"), ("link.yaml", "never replaces"),
                                         ("no/such.yaml", "No such file"), ("-", "needs the name of a new file")])
def test_a_name_that_will_not_do_stops_the_change(shop, cluster, forester, name, cause):
    taken = forester.write("taken.yaml", "mine")
    (forester.home / "link.yaml").symlink_to("nowhere")
    assert cause in forester.run("delete", shop, "--yes", f"--backup={name}", status=2).stderr
    assert taken.read_text() == "mine" and not cluster.audit.writes()


def test_a_file_that_appears_meanwhile_is_not_replaced(shop, cluster, forester, http_relay):
    hold = faults.Hold()
    reading = http_relay.inject(hold, path=r"/secrets\?limit=30")
    forester.use(cluster, server=http_relay.url)
    command = start(forester, "delete", shop, "--yes", "--backup", "b.yaml")
    reading.wait_hit()
    taken = forester.write("b.yaml", "mine")
    hold.release()
    assert "never replaces" in command.communicate()[1] and command.returncode == 2
    assert taken.read_text() == "mine" and not cluster.audit.writes()


@pytest.mark.parametrize("fault, path, status", [
    (faults.status(403), r"/secrets\?limit=30", 1), (faults.status(500), r"/secrets\?limit=30", 3),
    (faults.cut_mid_object, r"/secrets\?limit=30", 3), (faults.html_page(200), "/cronjobs", 3)])
def test_an_incomplete_backup_stops_the_change(shop, cluster, forester, http_relay, fault, path, status):
    http_relay.inject(fault, path=path, times=None)
    forester.use(cluster, server=http_relay.url)
    said = forester.run("delete", shop, "--yes", "--force", "--backup", "b.yaml", status=status).stderr
    assert "nothing was written: the backup would be incomplete" in said and path[1:8] in said
    assert not (forester.home / "b.yaml").exists() and not cluster.audit.writes()


def test_a_full_disk_stops_the_change_and_leaves_no_file(shop, cluster, forester):
    command = start(forester, "delete", shop, "--yes", "--backup", "b.yaml", largest_file=100)
    assert "nothing was written: cannot write the backup" in command.communicate()[1] and command.returncode == 2
    assert not (forester.home / "b.yaml").exists() and not cluster.audit.writes()


def test_a_dry_run_saves_nothing(shop, forester):
    assert "no backup is made" in forester.run("delete", shop, "--dry-run", "--backup", "b.yaml").stderr
    assert not (forester.home / "b.yaml").exists()


def test_the_review_offers_a_backup_and_writes_nothing_if_that_fails(shop, cluster, forester, http_relay):
    refusal = http_relay.inject(faults.status(500), path=r"/secrets\?limit=30", times=None)
    forester.use(cluster, server=http_relay.url)
    terminal = forester.terminal(size=(160, 50))
    terminal.wait_for("● live")
    select(terminal, shop)
    terminal.press("C-d")
    terminal.wait_for("Backup", "the server accepts it", f"{shop}: key")
    terminal.press("C-o", "C-u")
    terminal.type("b.yaml\r")
    terminal.wait_for("● save first to")
    terminal.type(f"{shop}\r")
    terminal.wait_for("the backup would be incomplete", f"Type {shop} to confirm")
    assert not cluster.audit.writes()
    refusal.remove()
    terminal.type(f"{shop}\r")
    terminal.wait_for("Saved 2 objects", "forester restore", "1 of 1 writes done")
    assert ("Secret", shop, "key") in objects_in(forester.home / "b.yaml")


def deletions(cluster):
    return [write.name for write in cluster.audit.writes() if write.verb == "delete"]


def saved_by_deleting(forester, name, *flags):
    forester.run("delete", name, "--yes", "--backup", "b.yaml", "--timeout", "1", *flags, status=3)  # no controller
    return objects_in(forester.home / "b.yaml")


def test_what_a_controller_owns_is_saved_unless_it_is_known_to_be_derived(shop, cluster, forester):
    def owner(version, kind):
        return {"ownerReferences": [{"apiVersion": version, "kind": kind, "name": "db", "uid": "1",
                                     "controller": True}]}

    operator = owner("example.com/v1", "Database")
    core(cluster, "secrets", shop, "generated", "Secret", operator, data={"password": encoded("once")})
    core(cluster, "configmaps", shop, "generated", "ConfigMap", operator)
    core(cluster, "pods", shop, "by-operator", "Pod", operator, spec=POD)
    core(cluster, "pods", shop, "db-0", "Pod", owner("apps/v1", "StatefulSet"), spec=POD)
    claim(cluster, shop, "data", "1Gi", "Retain")
    cluster.call("PATCH", f"/api/v1/namespaces/{shop}/persistentvolumeclaims/data",
                 {"metadata": owner("apps/v1", "StatefulSet")})
    saved = saved_by_deleting(forester, shop)
    assert [(kind, name) for kind, _, name in saved][1:] == [
        ("Secret", "generated"), ("Secret", "key"), ("ConfigMap", "generated"), ("PersistentVolumeClaim", "data"),
        ("Pod", "by-operator")]
    metadata = saved["Secret", shop, "generated"]["metadata"]
    assert "ownerReferences" not in metadata
    assert json.loads(metadata["annotations"]["forester/owner-references"]) == operator["ownerReferences"]
    assert saved["PersistentVolumeClaim", shop, "data"]["spec"]["volumeName"] == f"{shop}-data"


@pytest.mark.parametrize("why", ["ignored", "no source", "excluded", "halted"])
def test_a_copy_that_hnc_would_not_create_again_is_shown_and_saved(shop, cluster, forester, why):
    web = cluster.subnamespace(cluster.name("web"), shop)
    set_secrets_mode(cluster, "Ignore" if why == "ignored" else "Propagate")
    cluster.create(manifest("Secret", "key", web, labels={f"{HNC}/inherited-from": shop}, data={"a": encoded("only")}))
    if why == "no source":
        cluster.delete("Secret", "key", shop)
    elif why == "excluded":
        cluster.patch("Secret", "key", shop, metadata={"annotations": {f"propagate.{HNC}/none": "true"}})
    elif why == "halted":
        cluster.condition(web, "ActivitiesHalted", "AncestorHaltActivities")
    review = forester.run("delete", web, "--dry-run").stdout
    assert f"{web}: key (a copy that HNC would not create again)" in review and "Empty" not in review
    saved = saved_by_deleting(forester, web)["Secret", web, "key"]
    assert saved["data"] == {"a": encoded("only")} and not saved["metadata"].get("labels")


@pytest.mark.parametrize("mode, origin", [("Remove", "shop"), ("Propagate", "gone")])
def test_a_mode_that_deletes_an_abandoned_copy_needs_force_and_saves_it(shop, cluster, forester, mode, origin):
    web = cluster.subnamespace(cluster.name("web"), shop)
    name = "key" if origin == "shop" else "other"
    cluster.create(manifest("Secret", name, web, labels={f"{HNC}/inherited-from": shop}, data={"a": encoded("only")}))
    cluster.audit.clear()
    command = ["mode", "secrets", mode, "--yes", "--backup", "b.yaml", "--timeout", "1"]
    refused = forester.run(*command, status=1)
    assert f"Secret {web}/{name}" in refused.stdout and "--force" in refused.stderr and not cluster.audit.writes()
    forester.run(*command, "--force", status=3)  # no controller runs
    assert objects_in(forester.home / "b.yaml")["Secret", web, name]["data"] == {"a": encoded("only")}


def test_removing_copies_that_hnc_maintains_needs_no_force(shop, cluster, forester):
    web = cluster.subnamespace(cluster.name("web"), shop)
    set_secrets_mode(cluster, "Propagate")
    cluster.create(manifest("Secret", "key", web, labels={f"{HNC}/inherited-from": shop}))
    forester.run("mode", "secrets", "Remove", "--yes", "--timeout", "1", status=3)


def test_a_snapshot_whose_content_is_deleted_with_it_is_data_loss(shop, cluster, forester):
    group = "snapshot.storage.k8s.io"
    snapshots = define(cluster, group, "VolumeSnapshot", shop)
    contents = define(cluster, group, "VolumeSnapshotContent")
    for name, policy in ("nightly", "Delete"), ("archive", "Retain"):
        cluster.call("POST", contents, {"apiVersion": f"{group}/v1", "kind": "VolumeSnapshotContent",
                                        "metadata": {"name": name}, "spec": {"deletionPolicy": policy}})
        cluster.call("POST", snapshots, {"apiVersion": f"{group}/v1", "kind": "VolumeSnapshot", "metadata": {
            "name": name}, "status": {"boundVolumeSnapshotContentName": name, "restoreSize": "2Gi"}})
    review = forester.run("delete", shop, "--dry-run", "--backup", "b.yaml").stdout
    assert f"{shop}/nightly  2Gi  its snapshot's DATA IS DELETED" in review and "archive is retained" in review
    assert "cannot be undone: it destroys the data of 1 snapshot." in review
    for plural in "volumesnapshots", "volumesnapshotcontents":
        cluster.delete("CustomResourceDefinition", f"{plural}.{group}")


@pytest.fixture
def metrics_down(cluster):
    services, name = "/apis/apiregistration.k8s.io/v1/apiservices", "v1beta1.metrics.k8s.io"
    cluster.call("POST", services, {"metadata": {"name": name}, "spec": {
        "group": "metrics.k8s.io", "version": "v1beta1", "groupPriorityMinimum": 100, "versionPriority": 100,
        "insecureSkipTLSVerify": True, "service": {"namespace": "default", "name": "absent"}}})
    wait_until(lambda: "metrics.k8s.io" in str(cluster.call("GET", "/apis")), "discovery to list it")
    yield
    cluster.call("DELETE", f"{services}/{name}")
    wait_until(lambda: "metrics.k8s.io" not in str(cluster.call("GET", "/apis")), "discovery to forget it")


@pytest.mark.parametrize("kind", ["*.metrics.k8s.io", "podtemplates"])
def test_a_kind_that_cannot_be_listed_is_named_and_takes_force(shop, cluster, forester, http_relay, request, kind):
    if kind == "podtemplates":
        http_relay.inject(faults.status(403), path="/podtemplates", times=None)
    else:
        request.getfixturevalue("metrics_down")
    forester.use(cluster, server=http_relay.url)
    refused = forester.run("delete", shop, "--yes", "--backup", "b.yaml", status=1)
    assert re.search(rf"IncompleteBackup .*{re.escape(kind)}", refused.stdout, re.S) and "--force" in refused.stderr
    assert not (forester.home / "b.yaml").exists() and not deletions(cluster)
    assert ("Secret", shop, "key") in saved_by_deleting(forester, shop, "--force")
    assert f"It is incomplete. These could not be listed: {kind}." in (forester.home / "b.yaml").read_text()


@pytest.fixture
def during_the_first_step(shop, cluster, forester, http_relay):
    """Applies a draft that ends by deleting shop, and calls a function while its first write is on its way."""
    def apply(meanwhile, *flags, last=f"delete {shop}"):
        other = cluster.namespace(cluster.name("other"))
        hold = faults.Hold()
        first = http_relay.inject(hold, path="/hierarchyconfigurations", dry_run=False, method="PATCH")
        cluster.configure(other, allowCascadingDeletion=True)
        forester.use(cluster, server=http_relay.url)
        command = start(forester, "apply", draft(forester, f"cascade {other} off", last), "--yes",
                        "--timeout", "1", *flags)
        first.wait_hit()
        meanwhile()
        hold.release()
        return "".join(command.communicate())
    return apply


def test_the_backup_has_the_contents_as_they_are_just_before_each_deletion(shop, cluster, forester,
                                                                           during_the_first_step):
    cluster.create(manifest("ConfigMap", "removed", shop))

    def meanwhile():
        cluster.patch("Secret", "key", shop, data={"password": encoded("rotated")})
        cluster.create(password("late", shop, "new"))
        cluster.delete("ConfigMap", "removed", shop)

    said = during_the_first_step(meanwhile, "--backup", "b.yaml")
    saved = objects_in(forester.home / "b.yaml")
    assert {name: each["data"]["password"] for (_, home, name), each in saved.items() if home} == {
        "key": encoded("rotated"), "late": encoded("new")}
    assert shop in deletions(cluster) and f"added to the backup: Secret {shop}/late" in said
    assert (forester.home / "b.yaml").stat().st_mode & 0o777 == 0o600 and len(list(forester.home.glob("b.*"))) == 1


def test_an_object_that_may_be_overwritten_is_read_again_before_that_step(shop, cluster, forester,
                                                                          during_the_first_step):
    acme, globex = (cluster.namespace(name) for name in cluster.names("acme", "globex"))
    set_secrets_mode(cluster, "Propagate")
    cluster.configure(acme, labels=pairs({"env": "prod"}))
    cluster.set_parent(shop, acme)
    cluster.create(password("key", globex, "theirs", {f"propagate.{HNC}/select": "env=prod"}))
    said = during_the_first_step(lambda: cluster.patch("Secret", "key", shop, data={"password": encoded("rotated")}),
                                 "--backup", "b.yaml", last=f"move {shop} --parent {globex}")
    assert "may be overwritten" in said and cluster.parent_of(shop) == globex
    assert objects_in(forester.home / "b.yaml")["Secret", shop, "key"]["data"] == {"password": encoded("rotated")}


def test_without_a_backup_a_step_does_not_delete_what_the_review_lacked(shop, cluster, during_the_first_step):
    said = during_the_first_step(lambda: cluster.create(password("late", shop, "new")))
    assert f"also delete Secret {shop}/late" in said and not deletions(cluster)


def test_a_step_whose_backup_fails_deletes_nothing(shop, cluster, forester, http_relay, during_the_first_step):
    said = during_the_first_step(lambda: http_relay.inject(faults.status(500), path=r"/secrets\?limit=30", times=None),
                                 "--backup", "b.yaml")
    assert "the backup could not be updated" in said and not deletions(cluster)
    assert ("Secret", shop, "key") in objects_in(forester.home / "b.yaml")


def test_a_restore_shows_and_counts_the_labels_that_it_puts_on_a_namespace(cluster, forester):
    cluster.namespace("shop", labels={"extra": "2"})
    forester.use(cluster)
    saved = forester.write("b.yaml", manifest("Namespace", "shop", labels={"extra": "1"}))
    said = " ".join(forester.run("restore", saved, "--dry-run").stdout.split())
    assert "~ label extra 2 → 1" in said and "Plan: 1 namespace affected" in said


@pytest.mark.parametrize("fields, is_content", [({}, False), ({"imagePullSecrets": [{"name": "registry"}]}, True)])
def test_the_default_service_account_is_content_once_somebody_adds_to_it(cluster, forester, fields, is_content):
    cluster.create(manifest("ServiceAccount", "default", cluster.namespace("lab"), **fields))
    forester.use(cluster)
    assert ("Empty" not in forester.run("delete", "lab", "--dry-run").stdout) == is_content
    assert (("ServiceAccount", "lab", "default") in saved_by_deleting(forester, "lab")) == is_content
