"""--backup: what the file holds, that kubectl restores it, and that nothing is written without it."""

import pytest
import yaml

from harness import faults
from harness.api import HNC, manifest
from harness.cluster import pairs
from harness.drafts import draft
from harness.manifests import quota
from harness.screens import select
from harness.workloads import POD, claim, core, deployment, encoded, owned_pod, password, service, start


def objects_in(path):
    return {(each["kind"], each["metadata"].get("namespace"), each["metadata"]["name"]): each
            for each in yaml.safe_load_all(path.read_text())}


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
    cluster.patch("HNCConfiguration", "config", spec={"resources": [{"resource": "secrets", "mode": "Propagate"}]})
    cluster.configure(acme, labels=pairs({"env": "prod"}))
    cluster.set_parent(shop, acme)
    cluster.create(password("key", globex, "theirs", {f"propagate.{HNC}/select": "env=prod"}))
    said = forester.run("move", shop, "--parent", globex, "--yes", "--backup", "b.yaml", "--timeout", "1", status=3)
    assert "MAY be overwritten" in said.stdout
    assert objects_in(forester.home / "b.yaml")["Secret", shop, "key"]["data"] == {"password": encoded("hunter2")}


def test_the_backup_of_a_plan_that_has_changed_is_removed(shop, cluster, forester, http_relay):
    cluster.configure(shop, allowCascadingDeletion=True)
    hold = faults.Hold()
    reading = http_relay.inject(hold, path="/serviceaccounts/default")
    forester.use(cluster, server=http_relay.url)
    command = start(forester, "delete", shop, "--yes", "--force", "--backup", "b.yaml")
    reading.wait_hit()
    cluster.subnamespace(cluster.name("late"), shop)
    hold.release()
    assert "has been removed" in command.communicate()[1] and command.returncode == 1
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
    reading = http_relay.inject(hold, path="/serviceaccounts/default")
    forester.use(cluster, server=http_relay.url)
    command = start(forester, "delete", shop, "--yes", "--backup", "b.yaml")
    reading.wait_hit()
    taken = forester.write("b.yaml", "mine")
    hold.release()
    assert "never replaces" in command.communicate()[1] and command.returncode == 2
    assert taken.read_text() == "mine" and not cluster.audit.writes()


@pytest.mark.parametrize("fault, path, status", [
    (faults.status(403), "/cronjobs", 1), (faults.status(500), r"/secrets\?limit=30", 3),
    (faults.cut_mid_object, r"/secrets\?limit=30", 3), (faults.html_page(200), "/cronjobs", 3)])
def test_an_incomplete_backup_stops_the_change(shop, cluster, forester, http_relay, fault, path, status):
    http_relay.inject(fault, path=path, times=None)
    forester.use(cluster, server=http_relay.url)
    said = forester.run("delete", shop, "--yes", "--backup", "b.yaml", status=status).stderr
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
    refusal = http_relay.inject(faults.status(403), path="/cronjobs", times=None)
    forester.use(cluster, server=http_relay.url)
    terminal = forester.terminal(size=(160, 50))
    terminal.wait_for("● live")
    select(terminal, shop)
    terminal.press("C-d")
    terminal.wait_for("back up first", "the server accepts it")
    terminal.press("C-o", "C-u")
    terminal.type("b.yaml\r")
    terminal.wait_for("A backup is saved first")
    terminal.type(f"{shop}\r")
    terminal.wait_for("the backup would be incomplete")
    assert not cluster.audit.writes()
    refusal.remove()
    terminal.type(f"{shop}\r")
    terminal.wait_for("saved 2 objects", "kubectl apply -f", "written 1 of 1")
    assert ("Secret", shop, "key") in objects_in(forester.home / "b.yaml")
