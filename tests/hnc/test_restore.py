"""forester restore, and the undo of a change that has a backup."""

import json
from contextlib import closing

import pytest
import yaml

from harness import faults
from harness.api import HNC, manifest, path_of
from harness.cluster import pairs
from harness.definitions import define
from harness.dependents import ENFORCE, messages, using_secret, workload
from harness.drafts import draft
from harness.http_relay import HttpRelay
from harness.manifests import admins, quota
from harness.screens import go_to
from harness.system import FORMATS, wait_until
from harness.workloads import POD, claim, core, deployment, encoded, owned_pod, password, service, start

CORE = ["secrets", "configmaps", "serviceaccounts", "persistentvolumeclaims", "services", "pods"]
GROUPED = ["Deployment", "RoleBinding", "SubnamespaceAnchor", "HierarchyConfiguration"]
SERVER_SET = ["uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"]
AFFINITY = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{
    "topologyKey": "zone", "labelSelector": {"matchLabels": {"app": "db"}}, "matchLabelKeys": ["version"],
    "mismatchLabelKeys": ["tenant"]}]}}


def state_of(hnc, names, more=()):
    """Everything but what the server sets. An owner's UID is replaced by whether that object exists."""
    paths = [*(f"/api/v1/namespaces/{name}/{plural}" for name in names for plural in CORE), *more,
             *(path_of(kind, namespace=name) for name in names for kind in GROUPED)]
    items = [*((path, item) for path in paths for item in hnc.call("GET", path)["items"]),
             *(("", hnc.get("Namespace", name)) for name in names)]
    uids = {item["metadata"]["uid"] for _, item in items if item}
    state = {}
    for path, item in items:
        meta = item.pop("metadata", {})
        for owner in meta.get("ownerReferences", []):
            owner["uid"] = owner["uid"] in uids
        for field in "clusterIP", "clusterIPs":
            item.get("spec", {}).pop(field, None)
        meta["annotations"] = {k: v for k, v in meta.get("annotations", {}).items() if not k.startswith("pv.kube")}
        state[path, meta.get("name")] = ({key: value for key, value in meta.items() if key not in SERVER_SET},
                                         {key: value for key, value in item.items() if value and key != "status"})
    return state


def owned_by(owner):
    return {"ownerReferences": [{"apiVersion": owner["apiVersion"], "kind": owner["kind"], "controller": True,
                                 "name": owner["metadata"]["name"], "uid": owner["metadata"]["uid"]}]}


def saved_owner(name):
    return {"forester/owner-references": json.dumps([{"apiVersion": "v1", "kind": "ConfigMap", "name": name,
                                                      "uid": "old"}])}


def set_secrets_mode(hnc, mode):
    hnc.patch("HNCConfiguration", "config", spec={"resources": [{"resource": "secrets", "mode": mode}]})
    wait_until(lambda: [each for each in hnc.get("HNCConfiguration", "config").get("status", {}).get("resources", [])
                        if (each["resource"], each["mode"]) == ("secrets", mode)], "HNC to take the mode")


def password_of(hnc, name, namespace):
    return hnc.get("Secret", name, namespace).get("data", {}).get("password")


def pvc_without_finalizer(hnc, namespace, name, policy):
    """No controller runs that would remove it, or bind the volume."""
    claim(hnc, namespace, name, "20Gi", policy)
    pvc = hnc.call("PATCH", f"/api/v1/namespaces/{namespace}/persistentvolumeclaims/{name}",
                   {"metadata": {"finalizers": None}})
    hnc.call("PATCH", f"/api/v1/persistentvolumes/{namespace}-{name}", {"spec": {"claimRef": {
        "namespace": namespace, "name": name, "uid": pvc["metadata"]["uid"]}}})


@pytest.fixture
def shop(hnc, forester):
    name = hnc.namespace(hnc.name("shop"))
    hnc.create(password("key", name, "hunter2"))
    forester.use(hnc)
    return name


@pytest.fixture
def relay(hnc):
    with closing(HttpRelay(hnc)) as started:
        yield started


@pytest.fixture
def deleted_shop(shop, forester):
    forester.run("delete", shop, "--yes", "--backup", "b.yaml")
    return shop


@pytest.mark.parametrize("command", [["restore", "shop.yaml"], ["undo"]], ids=["restore", "undo"])
def test_a_deleted_tenant_comes_back_equal_in_one_run(hnc, forester, command):
    acme, shop, web, db, cache = hnc.names("acme", "shop", "web", "db", "cache")
    names = shop, web, db, cache
    set_secrets_mode(hnc, "Propagate")
    hnc.namespace(acme)
    hnc.namespace(shop, acme, labels={"pod-security.kubernetes.io/audit": "restricted"})
    hnc.configure(shop, allowCascadingDeletion=True, labels=pairs(hnc.managed({"env": "prod"})) or None)
    hnc.subnamespace(web, shop, hnc.managed({"team": "web"}))
    hnc.subnamespace(db, shop)
    hnc.subnamespace(cache, db)
    hnc.patch("Namespace", db, metadata={"labels": {"backup": "nightly"}, "annotations": {"owner": "dba"}})
    hnc.patch("SubnamespaceAnchor", web, shop, metadata={"annotations": {"argocd.argoproj.io/sync-options": "x"}})
    for item in [admins(acme), admins(shop), password("registry", shop, "hunter2"), password("tls", web, "s3cret"),
                 password("root", db, "toor", {f"propagate.{HNC}/none": "true"}),
                 manifest("ConfigMap", "odd", web, data={
                     "on": "no", "nul": "a\0b", "del": "a\x7fb", "text": " x\n---\n\n"}),
                 manifest("ConfigMap", "page", web, data={"index.html": "<p>&</p>" * 13500}),
                 manifest("ServiceAccount", "default", web, imagePullSecrets=[{"name": "registry"}]),
                 *[quota(shop, {"configmaps": "50"})] * hnc.has("quotas")]:
        hnc.create(item)
    databases = define(hnc, "restore.acme.io", "Database", db)
    database = hnc.call("POST", databases, {"apiVersion": "restore.acme.io/v1", "kind": "Database", "metadata": {
        "name": "main"}, "spec": {"seed": 1234567890123456789}})
    core(hnc, "secrets", db, "generated", "Secret", owned_by(database), data={"password": encoded("once")})
    core(hnc, "pods", web, "bare", "Pod", {"labels": {"version": "1", "tenant": "a"}},
         spec=POD | {"affinity": AFFINITY})
    api = deployment(hnc, web, "api")
    service(hnc, web, "api")
    wait_until(lambda: all(hnc.get(*copy) for name in names[1:] for copy in [
        ("Secret", "registry", name), ("RoleBinding", f"{acme}-admins", name),
        ("RoleBinding", f"{shop}-admins", name)]) and hnc.get("Secret", "generated", cache), "the copies")
    before = state_of(hnc, names, [databases])
    owned_pod(hnc, api)
    forester.use(hnc)
    forester.run("delete", shop, "--yes", "--force", "--backup", "shop.yaml")
    assert not any(hnc.get("Namespace", name) for name in names)

    said = forester.run(*command, "--yes", "--show-requests").stdout
    assert state_of(hnc, names, [databases]) == before
    assert "+ Deployment" in said and encoded("hunter2") not in said
    assert [file.name for file in forester.home.rglob("*")
            if file.is_file() and encoded("hunter2") in file.read_text()] == ["shop.yaml"]
    assert not hnc.has("quotas") or hnc.get("HierarchicalResourceQuota", "compute", shop)
    assert forester.json("restore", "shop.yaml", "--yes")["writes"] == []


def test_no_output_shows_the_value_of_a_secret(deleted_shop, forester):
    for flags in ["--show-requests"], ["-o", "json"], ["-o", "yaml"], ["-o", "markdown"]:
        result = forester.run("restore", "b.yaml", "--dry-run", *flags)
        assert "key" in result.stdout and encoded("hunter2") not in result.stdout + result.stderr


def test_a_backup_of_the_release_is_restored(hnc, forester):
    shop, web = hnc.names("shop", "web")
    forester.use(hnc)
    sample = (FORMATS / "backup-v1.yaml").read_text().replace("t0-", hnc.prefix)
    pod = core(hnc, "pods", "default", "bare", "Pod", {"labels": {"version": "1"}}, spec=POD | {"affinity": AFFINITY})
    hnc.call("DELETE", "/api/v1/namespaces/default/pods/bare")
    as_saved = {"apiVersion": "v1", "kind": "Pod", "spec": pod["spec"],
                "metadata": {"name": "bare", "namespace": web, "labels": {"version": "1"}}}
    forester.run("restore", forester.write("old.yaml", f"{sample}---\n{yaml.safe_dump(as_saved)}"), "--yes")
    assert hnc.call("GET", f"/api/v1/namespaces/{web}/pods/bare")["spec"] == pod["spec"]
    assert hnc.parent_of(web) == shop and hnc.hierarchy(shop)["spec"]["allowCascadingDeletion"]
    assert password_of(hnc, "tls", web) == encoded("hunter2")


@pytest.mark.parametrize("immutable", [False, True])
def test_a_different_object_is_replaced_only_with_force(deleted_shop, hnc, forester, immutable):
    shop = hnc.namespace(deleted_shop)
    hnc.create(manifest("Secret", "key", shop, immutable=immutable,
                        data={"password": encoded("theirs"), "extra": encoded("1")}))
    refused = forester.run("restore", "b.yaml", "--yes", status=1)
    assert "data.password" in refused.stdout and "--force" in refused.stderr
    assert password_of(hnc, "key", shop) == encoded("theirs")
    forester.run("restore", "b.yaml", "--yes", "--force", "--backup", "theirs.yaml")
    assert hnc.get("Secret", "key", shop)["data"] == {"password": encoded("hunter2")}
    assert encoded("theirs") in (forester.home / "theirs.yaml").read_text()
    assert not [file for file in forester.state.rglob("*.jsonl") if encoded("theirs") in file.read_text()]
    forester.run("undo", "--yes", "--force")
    assert password_of(hnc, "key", shop) == encoded("theirs")


def test_a_namespace_that_differs_is_edited_and_the_keys_are_named(shop, hnc, forester):
    hnc.patch("Namespace", shop, metadata={"labels": {"extra": "2"}})
    file = forester.write("b.yaml", manifest("Namespace", shop, labels={"extra": "1"}))
    assert "They differ in: the label extra." in forester.run("restore", file, "--yes", "--force").stdout
    assert hnc.get("Namespace", shop)["metadata"]["labels"]["extra"] == "1"


def test_a_pvc_is_bound_to_its_retained_volume_again(shop, hnc, forester):
    for name, policy in ("kept", "Retain"), ("taken", "Retain"), ("lost", "Delete"):
        pvc_without_finalizer(hnc, shop, name, policy)
    forester.run("delete", shop, "--yes", "--backup", "b.yaml")
    other = {"namespace": "default", "name": "other", "uid": "1"}
    hnc.call("PATCH", f"/api/v1/persistentvolumes/{shop}-taken", {"spec": {"claimRef": other}})
    assert "belongs to another" in forester.run("restore", "b.yaml", "--yes", status=1).stdout
    said = forester.run("restore", "b.yaml", "--yes", "--force").stdout
    pvcs = hnc.call("GET", f"/api/v1/namespaces/{shop}/persistentvolumeclaims")["items"]
    assert {each["metadata"]["name"]: each["spec"].get("volumeName") for each in pvcs} == {
        "kept": f"{shop}-kept", "lost": None}
    assert [hnc.call("GET", f"/api/v1/persistentvolumes/{shop}-{name}")["spec"]["claimRef"]
            for name in ("kept", "taken")] == [{"namespace": shop, "name": "kept"}, other]
    assert f"lost in {shop} gets a new volume" in said
    for name in "kept", "lost":
        hnc.call("PATCH", f"/api/v1/namespaces/{shop}/persistentvolumeclaims/{name}",
                 {"metadata": {"finalizers": None}})


@pytest.mark.parametrize("command", [["restore", "key.yaml", "--force"], ["undo"]], ids=["restore", "undo"])
def test_an_overwritten_secret_comes_back_with_the_place_that_it_had(shop, hnc, forester, command):
    acme = hnc.namespace(hnc.name("acme"))
    set_secrets_mode(hnc, "Propagate")
    hnc.create(password("key", acme, "theirs", {f"propagate.{HNC}/treeSelect": shop}))
    forester.run("move", shop, "--parent", acme, "--yes", "--force", "--backup", "key.yaml")
    assert password_of(hnc, "key", shop) == encoded("theirs")
    forester.run(*command, "--yes")
    assert password_of(hnc, "key", shop) == encoded("hunter2") and not hnc.parent_of(shop)


def test_an_object_whose_place_a_copy_has_taken_is_not_called_restored(shop, hnc, forester):
    set_secrets_mode(hnc, "Propagate")
    web = hnc.subnamespace(hnc.name("web"), shop)
    wait_until(lambda: hnc.get("Secret", "key", web), "the copy")
    said = forester.run("restore", forester.write("b.yaml", password("key", web, "own")), "--yes", "--force", status=1)
    assert f"HNC keeps a copy from {shop} in its place" in said.stdout


@pytest.mark.parametrize("mode, command", [
    ("Remove", "restore b.yaml --force"), ("Remove", "undo"), ("Propagate", "undo --force")])
def test_an_abandoned_copy_that_a_mode_destroyed_comes_back(shop, hnc, forester, mode, command):
    set_secrets_mode(hnc, "Propagate")
    web = hnc.subnamespace(hnc.name("web"), shop)
    wait_until(lambda: hnc.get("Secret", "key", web), "the copy")
    forester.run("mode", "secrets", "Ignore", "--yes")
    hnc.patch("Secret", "key", web, data={"password": encoded("edited")})
    before = state_of(hnc, [web])
    forester.run("mode", "secrets", mode, "--yes", "--force", "--backup", "b.yaml")
    wait_until(lambda: password_of(hnc, "key", web) != encoded("edited"), "HNC to act")
    forester.run(*command.split(), "--yes")
    assert state_of(hnc, [web]) == before


def test_an_owner_that_is_gone_is_not_linked_and_one_that_remains_is(shop, hnc, forester):
    owners = [hnc.create(manifest("ClusterRole", hnc.name(name))) for name in ("stays", "goes")]
    for name, owner in zip(("stays", "goes"), owners):
        core(hnc, "configmaps", shop, name, "ConfigMap", owned_by(owner))
    forester.run("delete", shop, "--yes", "--backup", "b.yaml")
    hnc.delete("ClusterRole", hnc.name("goes"))
    assert f"without its owner ClusterRole {hnc.name('goes')}" in forester.run("restore", "b.yaml", "--yes").stdout
    assert [hnc.get("ConfigMap", name, shop)["metadata"].get("ownerReferences") for name in ("stays", "goes")] == [
        owned_by(owners[0])["ownerReferences"], None]


def test_one_refused_object_does_not_hold_back_the_others(shop, hnc, forester, relay):
    hnc.create(admins(shop))
    forester.run("delete", shop, "--yes", "--backup", "b.yaml")
    refusal = relay.inject(faults.status(422, "not now"), "POST", "/rolebindings", times=None)
    forester.use(hnc, server=relay.url)
    assert "not now" in forester.run("restore", "b.yaml", "--yes", "--timeout", "2", status=None).stderr
    assert password_of(hnc, "key", shop) == encoded("hunter2")
    refusal.remove()
    forester.run("restore", "b.yaml", "--yes")
    assert hnc.get("RoleBinding", f"{shop}-admins", shop)


def test_the_default_account_is_restored_when_kubernetes_creates_it_first(shop, hnc, forester, relay):
    hnc.create(manifest("ServiceAccount", "default", shop, imagePullSecrets=[{"name": "key"}]))
    forester.run("delete", shop, "--yes", "--backup", "b.yaml")

    def create_it_first(exchange):
        hnc.create(manifest("ServiceAccount", "default", shop))
        exchange.forward()

    race = relay.inject(create_it_first, "POST", "/serviceaccounts", dry_run=False)
    forester.use(hnc, server=relay.url)
    forester.run("restore", "b.yaml", "--yes")
    assert race.hits and hnc.get("ServiceAccount", "default", shop)["imagePullSecrets"] == [{"name": "key"}]


def test_a_restore_is_undone(deleted_shop, hnc, forester):
    other = hnc.namespace(hnc.name("other"))
    with (forester.home / "b.yaml").open("a") as file:
        yaml.safe_dump_all([password("added", other, "x"), admins(other)], file, explicit_start=True)
    forester.run("restore", "b.yaml", "--yes")
    hnc.create(password("theirs", other, "y"))
    forester.run("undo", "--yes", status=1)
    forester.run("undo", "--yes", "--force")
    assert not hnc.get("Namespace", deleted_shop) and not hnc.items("RoleBinding", other)
    assert [each["metadata"]["name"] for each in hnc.items("Secret", other)] == ["theirs"]


def test_the_undo_of_a_draft_restores_each_deletion_in_its_turn(shop, hnc, forester):
    web = hnc.subnamespace(hnc.name("web"), shop)
    hnc.create(password("tls", web, "s3cret"))
    before = state_of(hnc, [shop, web])
    steps = draft(forester, f"grant {web} view group:late", f"delete {web}", f"delete {shop}")
    forester.run("apply", steps, "--yes", "--force", "--backup", "b.yaml")
    forester.run("undo", "--yes")
    assert state_of(hnc, [shop, web]) == before


def test_an_undo_does_not_use_another_changes_file_of_the_same_name(deleted_shop, hnc, forester):
    (forester.home / "b.yaml").unlink()
    other = hnc.namespace(hnc.name("other"))
    forester.run("delete", other, "--yes", "--backup", "b.yaml")
    assert "has used that name since" in forester.run("undo", "1", "--yes").stdout
    assert hnc.get("Namespace", deleted_shop) and not hnc.get("Namespace", other)


def test_the_history_restores_a_backup(deleted_shop, hnc, forester):
    terminal = forester.terminal(size=(140, 40))
    terminal.wait_for("● live")
    terminal.press("H")
    terminal.wait_for("Backup: ", "restore backup")
    terminal.press("r")
    terminal.wait_for("Restore b.yaml", "+ Secret", "the server accepts", "Press y")
    terminal.press("y")
    wait_until(lambda: password_of(hnc, "key", deleted_shop) == encoded("hunter2"), "the Secret")


def test_a_tenant_backs_up_and_restores_a_subnamespace(shop, hnc, forester):
    hnc.grant("tenant", "admin", shop)
    web = hnc.subnamespace(hnc.name("web"), shop)
    hnc.create(password("tls", web, "s3cret"))
    wait_until(lambda: hnc.api("tenant").allowed("create", "subnamespaceanchors", HNC, web), "the permissions")
    forester.use(hnc, "tenant", namespace=shop)
    assert "podtemplates" in forester.run("delete", web, "--yes", "--backup", "b.yaml", status=1).stdout
    forester.run("delete", web, "--yes", "--force", "--backup", "b.yaml")
    wait_until(lambda: not hnc.get("Namespace", web), "the deletion")
    forester.run("restore", "b.yaml", "--yes")
    assert password_of(hnc, "tls", web) == encoded("s3cret")


@pytest.fixture
def acme(shop, hnc):
    """Its Secret overwrites that of shop, if shop is moved there."""
    name = hnc.namespace(hnc.name("acme"))
    set_secrets_mode(hnc, "Propagate")
    hnc.create(password("key", name, "theirs"))
    return name


def test_a_later_step_does_not_replace_the_saved_version_of_an_overwritten_object(shop, acme, forester):
    steps = draft(forester, f"move {shop} --parent {acme} --replace-conflicts", "mode secrets Ignore",
                  "mode secrets Remove")
    forester.run("apply", steps, "--yes", "--force", "--backup", "b.yaml")
    assert encoded("hunter2") in (forester.home / "b.yaml").read_text()


def test_the_backup_of_a_restore_keeps_a_replaced_object_that_then_gets_an_owner(shop, hnc, forester):
    file = forester.write("in.yaml", yaml.safe_dump_all([
        manifest("ConfigMap", "owner", shop), password("key", shop, "older", saved_owner("owner")),
        password("added", shop, "new", saved_owner("owner"))]))
    forester.run("restore", file, "--yes", "--force", "--backup", "b.yaml")
    assert hnc.get("Secret", "key", shop)["metadata"]["ownerReferences"]
    assert [each["data"] for each in yaml.safe_load_all((forester.home / "b.yaml").read_text())] == [
        {"password": encoded("hunter2")}]


def test_an_object_is_not_deleted_for_a_replacement_that_the_server_refuses(shop, hnc, forester):
    binding = admins(shop)
    live = [hnc.create(password("fixed", shop, "live") | {"immutable": True}), hnc.get("Secret", "key", shop),
            hnc.create(binding)]
    for saved, cause in [(manifest("Secret", "fixed", shop, data={"password": "not base64!"}), "base64"),
                         (password("key", shop, "x") | {"type": "kubernetes.io/tls"}, "tls.crt"),
                         (binding | {"roleRef": binding["roleRef"] | {"kind": "Rank"}}, "Rank")]:
        assert cause in forester.run("restore", forester.write("b.yaml", saved), "--yes", "--force", status=1).stdout
    assert [hnc.get(each["kind"], each["metadata"]["name"], shop)["metadata"]["uid"] for each in live] == [
        each["metadata"]["uid"] for each in live]
    viewers = binding | {"roleRef": binding["roleRef"] | {"name": "view"}}
    forester.run("restore", forester.write("b.yaml", viewers), "--yes", "--force")
    assert hnc.get("RoleBinding", f"{shop}-admins", shop)["roleRef"]["name"] == "view"


def test_an_object_that_somebody_else_created_first_gets_no_owner(shop, hnc, forester, relay):
    def create_it_first(exchange):
        hnc.create(password("raced", shop, "theirs"))
        exchange.forward()

    def replace_it_first(exchange):
        hnc.delete("Secret", "replaced", shop)
        hnc.create(password("replaced", shop, "theirs"))
        exchange.forward()

    races = [relay.inject(create_it_first, "POST", "/secrets", dry_run=False),
             relay.inject(replace_it_first, "PATCH", "/secrets/replaced", dry_run=False)]
    forester.use(hnc, server=relay.url)
    file = forester.write("b.yaml", yaml.safe_dump_all([manifest("ConfigMap", "owner", shop), *(
        password(name, shop, "ours", saved_owner("owner")) for name in ("raced", "replaced", "spared"))]))
    forester.run("restore", file, "--yes", status=1)
    assert all(race.hits for race in races)
    assert [each["metadata"]["name"] for each in hnc.items("Secret", shop)
            if "ownerReferences" in each["metadata"]] == ["spared"]


def test_an_owner_that_could_not_be_created_is_named_and_linked_by_the_next_run(shop, hnc, forester, relay):
    relay.inject(faults.status(422), "POST", "/configmaps", dry_run=False)
    forester.use(hnc, server=relay.url)
    file = forester.write("b.yaml", yaml.safe_dump_all([manifest("ConfigMap", "boss", shop),
                                                        password("owned", shop, "x", saved_owner("boss"))]))
    said = forester.run("restore", file, "--yes", status=1)
    assert "is not linked to its owner ConfigMap boss" in said.stdout + said.stderr
    forester.run("restore", file, "--yes")
    assert hnc.get("Secret", "owned", shop)["metadata"]["ownerReferences"][0]["uid"] == hnc.get(
        "ConfigMap", "boss", shop)["metadata"]["uid"]


def test_undo_restores_an_overwritten_object_whose_namespace_was_then_deleted(shop, acme, hnc, forester):
    hnc.create(password("other", shop, "s3cret"))
    before = state_of(hnc, [shop])
    steps = draft(forester, f"grant {shop} view group:late", f"move {shop} --parent {acme} --replace-conflicts",
                  f"delete {shop}")
    forester.run("apply", steps, "--yes", "--force", "--backup", "b.yaml")
    forester.run("undo", "--yes")
    assert password_of(hnc, "key", shop) == encoded("hunter2") and not hnc.parent_of(shop)
    assert {key: value for key, value in state_of(hnc, [shop]).items() if key[1] != "hierarchy"} == before


@pytest.mark.parametrize("method, immutable", [("PATCH", False), ("DELETE", True)])
def test_an_object_that_is_edited_at_the_last_moment_is_not_replaced(shop, hnc, forester, relay, method, immutable):
    def edit_it_first(exchange):
        hnc.patch("Secret", "live", shop, metadata={"labels": {"edited": "yes"}})
        exchange.forward()

    hnc.create(password("live", shop, "theirs") | {"immutable": immutable})
    race = relay.inject(edit_it_first, method, "/secrets/live")
    forester.use(hnc, server=relay.url)
    file = forester.write("b.yaml", password("live", shop, "ours") | {"immutable": immutable})
    forester.run("restore", file, "--yes", "--force", status=1)
    assert race.hits and password_of(hnc, "live", shop) == encoded("theirs")


def kill_restore_at(fault, path, hnc, forester, relay):
    """Kills forester while it waits for the answer to a creation."""
    def kill(exchange):
        command.kill()
        fault(exchange)
        done.append(True)

    done = []
    relay.inject(kill, "POST", path, dry_run=False)
    forester.use(hnc, server=relay.url)
    command = start(forester, "restore", "b.yaml", "--yes")
    command.communicate()
    wait_until(lambda: done, "the request")


def test_a_restore_that_is_killed_before_it_sets_a_parent_finishes_without_force(shop, hnc, forester, relay):
    web = hnc.name("web")
    forester.write("b.yaml", yaml.safe_dump_all([manifest("Namespace", web), manifest(
        "HierarchyConfiguration", "hierarchy", web, spec={"parent": shop})]))
    kill_restore_at(faults.lose_request, "/hierarchyconfigurations", hnc, forester, relay)
    assert hnc.get("Namespace", web) and not hnc.parent_of(web)
    forester.run("restore", "b.yaml", "--yes")
    assert hnc.parent_of(web) == shop
    hnc.configure(web, parent=None)
    assert "--force" in forester.run("restore", "b.yaml", "--yes", status=1).stderr


def test_undo_does_not_pass_over_a_restored_object_whose_uid_was_not_recorded(shop, hnc, forester, relay):
    forester.write("b.yaml", password("added", shop, "x"))
    kill_restore_at(faults.lose_answer, "/secrets", hnc, forester, relay)
    said = forester.run("undo", "--yes", "--force", status=1).stdout
    assert "lacks the UID of Secret added" in said and "already applied" not in said
    assert hnc.get("Secret", "added", shop)


def test_no_request_shows_a_copied_manifest_or_an_environment_variable(shop, forester):
    pod = {"containers": [{"name": "app", "image": "app", "env": [{"name": "TOKEN", "value": "s3cret"}]}]}
    file = forester.write("b.yaml", yaml.safe_dump_all([
        password("new", shop, "x", {"kapp.k14s.io/original": "s3cret", f"propagate.{HNC}/treeSelect": "shown"}),
        {"apiVersion": "v1", "kind": "PodTemplate", "template": {"spec": pod}, "metadata": {
            "name": "app", "namespace": shop, "annotations": {"kapp.k14s.io/original": json.dumps(pod)}}}]))
    for flags in ["--show-requests"], ["-o", "json"]:
        said = forester.run("restore", file, "--dry-run", *flags).stdout
        assert "TOKEN" in said and '"shown"' in said and "s3cret" not in said


def test_an_undo_restores_the_contents_before_a_quota_that_they_exceed(hnc, forester, shop):
    hnc.needs("quotas")
    names = [hnc.create(manifest("ConfigMap", f"c{number}", shop))["metadata"]["name"] for number in range(30)]
    hnc.create(quota(shop, {"configmaps": "2"}))
    forester.run("delete", shop, "--yes", "--backup", "b.yaml")
    written = [write["resource"] for write in forester.json("undo", "--yes")["writes"]]
    assert "hierarchicalresourcequotas" in written[-1]
    assert {item["metadata"]["name"] for item in hnc.items("ConfigMap", shop)} == set(names)
    assert hnc.get("HierarchicalResourceQuota", "compute", shop)["spec"]["hard"] == {"configmaps": "2"}


def test_the_quota_of_a_parent_comes_after_the_contents_of_a_child_that_was_deleted_first(hnc, forester, shop, relay):
    hnc.needs("quotas")
    web = hnc.subnamespace(hnc.name("web"), shop)
    names = {hnc.create(manifest("ConfigMap", f"c{number}", web))["metadata"]["name"] for number in range(6)}
    hnc.create(quota(shop, {"configmaps": "2"}))
    hnc.patch("HierarchicalResourceQuota", "compute", shop, metadata={"labels": {"owner": "finance"}})
    forester.run("apply", draft(forester, f"delete {web}", f"delete {shop}"), "--yes", "--force", "--backup", "b.yaml")
    refusal = relay.inject(faults.status(422, "not now"), "POST", "/hierarchicalresourcequotas", times=None)
    forester.use(hnc, server=relay.url)
    assert "not now" in forester.run("undo", "--yes", "--timeout", "2", status=1).stderr
    assert {item["metadata"]["name"] for item in hnc.items("ConfigMap", web)} == names
    refusal.remove()
    forester.run("undo", "--yes")
    restored = hnc.get("HierarchicalResourceQuota", "compute", shop)
    assert (restored["spec"]["hard"], restored["metadata"]["labels"]) == ({"configmaps": "2"}, {"owner": "finance"})


def test_one_refused_object_does_not_hold_back_the_rest_of_an_undo(hnc, forester, shop):
    strict = hnc.namespace(hnc.name("strict"))
    core(hnc, "pods", strict, "old", "Pod", spec=POD)
    hnc.patch("Namespace", strict, metadata={"labels": {ENFORCE: "restricted"}})
    steps = draft(forester, f"delete {shop}", f"delete {strict}")
    forester.run("apply", steps, "--yes", "--force", "--backup", "b.yaml")
    assert "violates PodSecurity" in forester.run("undo", "--yes", status=1).stderr
    assert password_of(hnc, "key", shop) == encoded("hunter2")


def test_a_restore_names_the_users_of_what_it_replaces_but_not_of_what_it_puts_back(hnc, forester, deleted_shop):
    shop, acme = deleted_shop, hnc.namespace(hnc.name("acme"))
    forester.run("restore", "b.yaml", "--yes")
    hnc.create(workload("Deployment", "api", shop, using_secret("key")))
    hnc.patch("Secret", "key", shop, data={"password": encoded("rotated")})
    assert messages(forester.json("restore", "b.yaml", "--dry-run"), "InUse") == [
        f"Deployment {shop}/api uses Secret key, which will be replaced."]
    set_secrets_mode(hnc, "Propagate")
    hnc.create(password("key", acme, "theirs"))
    forester.run("move", shop, "--parent", acme, "--replace-conflicts", "--yes", "--force", "--backup", "c.yaml")
    assert messages(forester.json("undo", "--yes"), "InUse") == []
    assert password_of(hnc, "key", shop) == encoded("rotated")


def test_repairing_a_halted_tree_does_not_lose_the_last_version_of_an_object(hnc, forester, shop):
    set_secrets_mode(hnc, "Propagate")
    globex = hnc.namespace(hnc.name("globex"))
    hnc.create(password("key", globex, "theirs"))
    acme, web = hnc.namespace(hnc.name("acme")), hnc.namespace(hnc.name("web"), shop)
    hnc.set_parent(shop, acme)
    hnc.create(admins(shop))
    wait_until(lambda: password_of(hnc, "key", web) and hnc.items("RoleBinding", web), "the copies")
    forester.run("delete", acme, "--yes")
    hnc.delete("Secret", "key", shop)
    hnc.delete("RoleBinding", f"{shop}-admins", shop)
    repair = "move", shop, "--root", "--yes", "--backup", "b.yaml"
    for change in repair, ("move", shop, "--parent", globex, "--yes"):
        assert messages(forester.json(*change, status=1), "AbandonedCopy") == [
            "HNC will delete or overwrite copies whose source no longer exists, and each may be the only version: "
            f"Secret {web}/key."]
    assert "To restore it: forester restore" in forester.run(*repair, "--force").stdout
    forester.run("restore", "b.yaml", "--yes")
    assert password_of(hnc, "key", web) == encoded("hunter2") and not hnc.parent_of(shop)


def test_the_backup_of_a_repair_has_the_last_copy_that_it_overwrites(hnc, forester, shop):
    set_secrets_mode(hnc, "Propagate")
    web, globex = hnc.namespace(hnc.name("web"), shop), hnc.namespace(hnc.name("globex"))
    hnc.create(password("key", globex, "theirs"))
    hnc.set_parent(shop, acme := hnc.namespace(hnc.name("acme")))
    wait_until(lambda: password_of(hnc, "key", web), "the copy")
    forester.run("delete", acme, "--yes")
    hnc.delete("Secret", "key", shop)
    forester.run("move", shop, "--parent", globex, "--yes", "--force", "--backup", "b.yaml")
    assert encoded("hunter2") in (forester.home / "b.yaml").read_text()


def test_a_snapshot_of_existing_data_is_not_restored_in_silence(hnc, forester, shop):
    group = "snapshot.storage.k8s.io"
    snapshots = define(hnc, group, "VolumeSnapshot", shop)
    for name, source in ("old", "volumeSnapshotContentName"), ("new", "persistentVolumeClaimName"):
        hnc.call("POST", snapshots, {"apiVersion": f"{group}/v1", "kind": "VolumeSnapshot", "metadata": {"name": name},
                                     "spec": {"source": {source: "data"}}})
    forester.run("delete", shop, "--yes", "--force", "--backup", "b.yaml")
    new, old = sorted(messages(forester.json("restore", "b.yaml", "--dry-run"), "CannotComeBack"))
    assert "will take a new snapshot" in new and "unless VolumeSnapshotContent data still exists" in old
    hnc.call("DELETE", f"/apis/apiextensions.k8s.io/v1/customresourcedefinitions/volumesnapshots.{group}")


def test_a_copy_that_was_edited_in_ignore_mode_is_overwritten_only_by_force(hnc, forester, shop):
    set_secrets_mode(hnc, "Propagate")
    web, api = (hnc.namespace(name, shop) for name in hnc.names("web", "api"))
    wait_until(lambda: password_of(hnc, "key", web) and password_of(hnc, "key", api), "the copies")
    set_secrets_mode(hnc, "Ignore")

    def warnings():
        return [each for each in messages(forester.json("mode", "secrets", "Propagate", "--dry-run"), "AbandonedCopy")
                if hnc.prefix in each]

    assert warnings() == []
    edit = {"data": {"password": encoded("edited")}}
    wait_until(lambda: hnc.request("PATCH", path_of("Secret", "key", web), edit).status == 200, "HNC to allow the edit")
    [warning] = warnings()
    assert f"Secret {web}/key" in warning and api not in warning
    assert "--force" in forester.run("mode", "secrets", "Propagate", "--yes", status=1).stderr


def test_a_copy_that_is_edited_during_a_draft_stops_the_step_that_would_overwrite_it(hnc, forester, shop, relay):
    set_secrets_mode(hnc, "Propagate")
    web = hnc.namespace(hnc.name("web"), shop)
    wait_until(lambda: password_of(hnc, "key", web), "the copy")
    set_secrets_mode(hnc, "Ignore")

    def edit_it_first(exchange):
        edit = {"data": {"password": encoded("edited")}}
        wait_until(lambda: hnc.request("PATCH", path_of("Secret", "key", web), edit).status == 200, "the edit")
        exchange.forward()

    relay.inject(edit_it_first, "POST", "/subnamespaceanchors", dry_run=False)
    forester.use(hnc, server=relay.url)
    steps = draft(forester, f"create {hnc.name('new')} --parent {shop}", "mode secrets Propagate")
    assert "copies that were edited" in forester.run("apply", steps, "--yes", status=1).stderr
    assert password_of(hnc, "key", web) == encoded("edited")


def test_the_undo_key_works_on_the_result_of_a_change_with_a_backup(hnc, forester, shop):
    terminal = forester.terminal(size=(160, 50))
    terminal.wait_for("● live")
    go_to(terminal, shop)
    terminal.press("C-d")
    terminal.wait_for("the server accepts it", f"Type {shop} to confirm")
    terminal.press("C-o", "C-u")
    terminal.type("b.yaml\r")
    terminal.wait_for("● save first to")
    terminal.type(f"{shop}\r")
    terminal.wait_for("forester restore", "u undoes")
    terminal.type("u")
    terminal.wait_for("Undo restores these only if they are in the backup")


def test_a_tenant_restores_without_a_namespace_in_their_context(hnc, forester, shop):
    web = hnc.subnamespace(hnc.name("web"), shop)
    hnc.create(password("own", web, "mine"))
    hnc.admit("admin", shop)
    wait_until(lambda: hnc.api("tenant").allowed("list", "secrets", namespace=web), "the copy of the binding")
    forester.use(hnc, "tenant")
    forester.run("delete", web, "--yes", "--force", "--backup", "b.yaml")
    forester.run("restore", "b.yaml", "--yes")
    assert password_of(hnc, "own", web) == encoded("mine")
