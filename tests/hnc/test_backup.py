"""--backup: that kubectl restores the file."""

import subprocess

from harness.api import HNC, manifest, path_of
from harness.cluster import pairs
from harness.facts import read_facts
from harness.manifests import admins, quota
from harness.system import FORMATS, find_program, wait_until
from harness.workloads import claim, deployment, encoded, owned_pod, password, service

SAMPLE = FORMATS / "backup-v1.yaml"
HELD = ["secrets", "configmaps", "serviceaccounts", "persistentvolumeclaims", "services"]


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
    assert f"forester restore '{path}'" in said and path.stat().st_mode & 0o777 == 0o600
    assert "It contains Secrets, with their values. It does not contain the data of volumes" in path.read_text()
    assert [file for file in forester.home.rglob("*") if file.is_file() and encoded("hunter2") in file.read_text()
            ] == [path] and encoded("hunter2") not in said
    assert "finalizers" not in path.read_text()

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
