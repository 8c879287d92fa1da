"""--backup: what the file holds, that kubectl restores it, and that nothing is written without it."""

import subprocess
from pathlib import Path

import pytest
import yaml

from harness import faults
from harness.api import HNC, manifest, path_of
from harness.cluster import pairs
from harness.drafts import draft
from harness.facts import read_facts
from harness.manifests import admins, quota
from harness.screens import select
from harness.system import find_program, wait_until
from harness.workloads import POD, claim, core, deployment, encoded, owned_pod, password, service, start

SAMPLE = Path(__file__).parent / "backup-v1.yaml"
HELD = ["secrets", "configmaps", "serviceaccounts", "persistentvolumeclaims", "services"]


def objects_in(path):
    return {(each["kind"], each["metadata"].get("namespace"), each["metadata"]["name"]): each
            for each in yaml.safe_load_all(path.read_text())}


def restore(hnc, path):
    """As the file says: once more if the first run was faster than HNC. Returns how many runs it took."""
    command = [find_program("kubectl"), "--kubeconfig", hnc.kubeconfig(), "apply", "-f", path]
    if subprocess.run(command, env={"HOME": str(hnc.folder)}, capture_output=True).returncode == 0:
        return 1
    assert "second run" in path.read_text()
    hnc.kubectl("apply", "-f", path)
    return 2


def state_of(hnc, names):
    """Everything but what the server sets."""
    paths = [f"/api/v1/namespaces/{name}/{plural}" for name in names for plural in HELD] + [
        path_of(kind, namespace=name) for name in names for kind in ("Deployment", "RoleBinding", "SubnamespaceAnchor")]
    state = {}
    for path, item in [*((path, item) for path in paths for item in hnc.call("GET", path)["items"]),
                       *(("", hnc.get("Namespace", name)) for name in names)]:
        meta = item.pop("metadata", {})
        for field in "clusterIP", "clusterIPs", "volumeName":
            item.get("spec", {}).pop(field, None)
        notes = {key: value for key, value in meta.get("annotations", {}).items()
                 if not key.startswith(("kubectl.", "pv.kubernetes.io"))}
        fields = {key: value for key, value in item.items() if value and key != "status"}
        state[path, meta.get("name")] = meta.get("labels"), notes, fields
    return state, read_facts(hnc, hnc.prefix)


def test_a_deleted_tenant_is_restored_equal(hnc, forester):
    acme, shop, web, db, cache = hnc.names("acme", "shop", "web", "db", "cache")
    names = shop, web, db, cache
    values = {"team": "web"} if hnc.variant.has("keys") else None
    hnc.patch("HNCConfiguration", "config", spec={"resources": [{"resource": "secrets", "mode": "Propagate"}]})
    hnc.namespace(acme)
    hnc.namespace(shop, acme, labels={"pod-security.kubernetes.io/audit": "restricted"})
    hnc.configure(shop, allowCascadingDeletion=True, labels=pairs(values and {"env": "prod"}))
    hnc.subnamespace(web, shop, values)
    hnc.subnamespace(db, shop)
    hnc.subnamespace(cache, db)
    hnc.patch("Namespace", db, metadata={"labels": {"backup": "nightly"}, "annotations": {"owner": "dba"}})
    for item in [admins(acme), admins(shop), password("registry", shop, "hunter2"), password("tls", web, "s3cret"),
                 password("root", db, "toor", {f"propagate.{HNC}/none": "true"}),
                 manifest("ConfigMap", "odd", web, data={"on": "no", "nul": "a\0b", "text": " x\n---\n\ty\n\n"}),
                 manifest("ServiceAccount", "default", web, imagePullSecrets=[{"name": "registry"}]),
                 *[quota(shop, {"configmaps": "50"})] * hnc.variant.has("quotas")]:
        hnc.create(item)
    owned_pod(hnc, deployment(hnc, web, "api"))
    service(hnc, web, "api")
    claim(hnc, db, "data", "20Gi", "Delete")
    hnc.call("PATCH", f"/api/v1/namespaces/{db}/persistentvolumeclaims/data", {"metadata": {"finalizers": None}})
    wait_until(lambda: hnc.get("Secret", "registry", cache) and hnc.get("RoleBinding", f"{acme}-admins", cache),
               "the copies")
    forester.use(hnc)
    forester.run("label" if values else "cascade", shop, "env=prod" if values else "on", "--yes")
    before = state_of(hnc, names)

    said = forester.run("delete", shop, "--yes", "--force", "--backup", "shop.yaml").stdout
    path = forester.home / "shop.yaml"
    assert "This cannot be undone" in said and not any(hnc.get("Namespace", name) for name in names)
    assert f"kubectl apply -f '{path}'" in said and path.stat().st_mode & 0o777 == 0o600
    assert "It holds Secrets, with their values, and not the data of volumes" in path.read_text()
    assert [file for file in forester.home.rglob("*") if file.is_file() and encoded("hunter2") in file.read_text()
            ] == [path] and encoded("hunter2") not in said
    assert "finalizers" not in path.read_text()
    assert f"kubectl apply -f '{path}'" in forester.run("undo", "--dry-run").stdout

    restore(hnc, path)
    wait_until(lambda: state_of(hnc, names) == before, lambda: f"{state_of(hnc, names)} to be {before}")


def test_an_overwritten_secret_is_restored_with_the_place_that_it_had(hnc, forester):
    acme, shop = hnc.names("acme", "shop")
    hnc.patch("HNCConfiguration", "config", spec={"resources": [{"resource": "secrets", "mode": "Propagate"}]})
    hnc.namespace(acme)
    hnc.namespace(shop)
    hnc.create(password("key", acme, "theirs", {f"propagate.{HNC}/treeSelect": shop}))
    hnc.create(password("key", shop, "ours"))
    forester.use(hnc)
    forester.run("move", shop, "--parent", acme, "--yes", "--force", "--backup", "key.yaml")
    assert hnc.get("Secret", "key", shop)["data"] == {"password": encoded("theirs")}
    restore(hnc, forester.home / "key.yaml")
    wait_until(lambda: hnc.get("Secret", "key", shop).get("data") == {"password": encoded("ours")}, "the own Secret")
    assert not hnc.parent_of(shop)


def test_the_sample_of_the_first_format_is_restored(hnc):
    path = hnc.folder / "sample.yaml"
    path.write_text(SAMPLE.read_text().replace("t0-", hnc.prefix))
    restore(hnc, path)
    wait_until(lambda: hnc.parent_of(hnc.name("web")) == hnc.name("shop"), "the subnamespace")
    assert hnc.get("Secret", "tls", hnc.name("web"))["data"] == {"password": encoded("hunter2")}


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
