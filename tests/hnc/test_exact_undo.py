"""An undo puts back exactly what its change touched, and leaves other people's work alone."""

import copy
import itertools
import os
import random
import shlex
import threading
from contextlib import closing, contextmanager

import pytest

from harness import faults
from harness.api import HNC, manifest, path_of
from harness.facts import OWN_KINDS, PROPAGATED, codes_of
from harness.http_relay import HttpRelay
from harness.manifests import bound, quota, secret
from harness.system import wait_until

SERVER_SET = ["uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"]
THEIRS = "example.com/theirs"
KEEP = {"argocd.argoproj.io/sync-options": "Prune=false"}


def without_server_fields(item):
    item = copy.deepcopy({key: value for key, value in item.items() if key not in ("status", "apiVersion", "kind")})
    metadata = item["metadata"]
    for field in SERVER_SET:
        metadata.pop(field, None)
    metadata.get("annotations", {}).pop(THEIRS, None)
    # HNC adds and removes its own finalizers as it needs them.
    metadata["finalizers"] = [each for each in metadata.get("finalizers", []) if each != HNC]
    item["metadata"] = {key: value for key, value in metadata.items() if value}
    return {key: value for key, value in item.items() if value}


def objects(cluster):
    """All of the test's objects, but for the other writer's. A missing HierarchyConfiguration is an empty one."""
    found = {}
    for kind in OWN_KINDS + PROPAGATED:
        for item in cluster.call("GET", path_of(kind), tolerate=(404,)).get("items") or []:
            name, namespace = item["metadata"]["name"], item["metadata"].get("namespace", "")
            item = without_server_fields(item)
            is_empty = kind == "HierarchyConfiguration" and list(item) == ["metadata"] and len(item["metadata"]) == 2
            is_ours = kind == "HNCConfiguration" or (namespace or name).startswith(cluster.prefix)
            if is_ours and not is_empty and not name.startswith("their-"):
                found[kind, namespace, name] = item
    return found


def wait_for_objects(cluster, expected, after=""):
    def differences():
        now = objects(cluster)
        return {key: (expected.get(key), now.get(key)) for key in now | expected if expected.get(key) != now.get(key)}

    wait_until(lambda: not differences(), lambda: f"{after} to be undone; (before, now): {differences()}")


def words(cluster, command):
    return shlex.split(command.replace("@", cluster.prefix))


def change(cluster, forester, command, status=0):
    return forester.json(*words(cluster, command), "--yes", "--force", status=status)


def subjects(cluster, name, namespace):
    return [each["name"] for each in cluster.get("RoleBinding", name, namespace).get("subjects", [])]


def untidy(hnc, generator):
    """acme (shop (web, api), docs) and globex, whose objects all have extra labels, annotations and owners."""
    acme, globex, shop, web, api, docs = hnc.names("acme", "globex", "shop", "web", "api", "docs")
    hnc.patch("HNCConfiguration", "config", spec={"resources": [
        {"resource": "configmaps", "mode": "Ignore"},
        {"resource": "networkpolicies", "group": "networking.k8s.io", "mode": "Propagate"}]})
    hnc.namespace(acme)
    hnc.namespace(globex)
    hnc.namespace(shop, acme)
    hnc.namespace(api, shop)
    hnc.subnamespace(web, shop, hnc.managed({"team": "web", "env": "dev", "acme.io/tier": "1"}))
    hnc.subnamespace(docs, acme)
    owner = {"apiVersion": "v1", "kind": "Namespace", "name": acme,
             "uid": hnc.get("Namespace", acme)["metadata"]["uid"]}
    items = [secret("tls", acme), secret("token", shop) | {"stringData": {"token": "s3cret"}},
             manifest("ConfigMap", "settings", web) | {"data": {"a": "b"}},
             bound("local", "edit", shop, ("Group", "dev"), labels={"cattle.io/creator": "norman"}),
             bound("robots", "view", shop, ("ServiceAccount", "bot")),
             bound("shared", "edit", acme, ("Group", "ops"), ("Group", "qa"), ("User", "root"))]
    if hnc.has("quotas"):
        items += [quota(acme, {"cpu": "99"}), quota(globex, {"cpu": "99"}), quota(shop, {"cpu": "4", "pods": "9"})]
    for item in items:
        hnc.create(item)
    extra = [("Namespace", name, "") for name in (shop, web, api, docs)]
    extra += [("HierarchyConfiguration", "hierarchy", name) for name in (shop, web)]
    extra += [("SubnamespaceAnchor", web, shop), ("SubnamespaceAnchor", docs, acme)]
    extra += [(item["kind"], item["metadata"]["name"], item["metadata"]["namespace"]) for item in items]
    for kind, name, namespace in extra:
        metadata = {"labels": {f"example.com/l{generator.randrange(99)}": "x"},
                    "annotations": KEEP | {"example.com/note": generator.choice(["Zoë", "a\nb", '{"x": 1}', ""]),
                                           "kubectl.kubernetes.io/last-applied-configuration": "{}"}}
        if kind == "Namespace":
            metadata["labels"]["pod-security.kubernetes.io/enforce"] = "baseline"
        if generator.random() < 0.6:
            metadata["ownerReferences"] = [owner]
        hnc.patch(kind, name, namespace, metadata=metadata)
    wait_until(lambda: all(hnc.get("RoleBinding", name, each).get("metadata", {}).get("annotations")
                           for name in ("shared", "robots") for each in (web, api)), "the copies")


@pytest.fixture
def forest(hnc, forester):
    untidy(hnc, random.Random(0))
    forester.use(hnc)
    return hnc


def test_each_change_is_undone_down_to_the_last_annotation(forest, forester):
    commands = ["revoke @shop edit group:dev", "revoke @shop view serviceaccount:@shop/bot",
                "revoke @acme edit group:qa", "convert @web full", "move @web --parent @globex --reanchor",
                "mode secrets Propagate", "mode configmaps --unset", "grant @acme edit group:ops --binding second",
                "grant @acme edit group:new user:other --binding shared", "delete @docs"]
    commands += ["label @web team-"] * forest.has("keys") + ["quota @shop compute --delete"] * forest.has("quotas")
    before = objects(forest)
    for command in commands:
        assert change(forest, forester, command)["outcome"] == "done" and objects(forest) != before, command
        assert forester.json("undo", "--yes")["outcome"] == "done", command
        wait_for_objects(forest, before, command)


def test_undoing_a_grant_leaves_the_bindings_that_others_have_added(forest, forester):
    shop = forest.name("shop")
    change(forest, forester, "grant @shop admin group:sre")
    change(forest, forester, "grant @shop admin group:sre user:lead --binding team")
    forest.create(bound("their-own", "admin", shop, ("Group", "sre")))
    forest.create(bound("their-shared", "admin", shop, ("Group", "sre"), ("Group", "oncall")))
    team = forest.get("RoleBinding", "team", shop)["subjects"]
    forest.patch("RoleBinding", "team", shop, subjects=[*team, team[0] | {"name": "added"}])
    for _ in range(2):
        forester.run("undo", "--yes")
    left = {name: subjects(forest, name, shop) for name in ("their-own", "their-shared", "team", f"{shop}-admin-sre")}
    assert list(left.values()) == [["sre"], ["sre", "oncall"], ["added"], []]


def test_an_object_of_the_same_name_is_not_the_one_that_was_created(forest, forester):
    shop = forest.name("shop")
    change(forest, forester, "grant @shop admin group:sre --binding team")
    forest.delete("RoleBinding", "team", shop)
    forest.create(bound("team", "admin", shop, ("Group", "sre")))
    forester.run("undo", "--yes")
    assert subjects(forest, "team", shop) == ["sre"]
    forest.needs("quotas")
    change(forest, forester, "quota @api compute cpu=1")
    forest.delete("HierarchicalResourceQuota", "compute", forest.name("api"))
    forest.create(quota(forest.name("api"), {"cpu": "1"}))
    assert codes_of(forester.json("undo", "--yes", status=1), "error") == {"Remade"}


def test_an_object_that_an_undo_created_again_stands_in_for_the_first(forest, forester):
    before = objects(forest)
    change(forest, forester, "grant @shop admin group:sre --binding team")
    change(forest, forester, "revoke @shop admin group:sre")
    for _ in range(2):
        forester.run("undo", "--yes")
    wait_for_objects(forest, before)


def test_an_anchor_is_restored_without_an_owner_that_is_gone(forest, forester):
    shop, web = forest.names("shop", "web")
    owner = forest.create(manifest("ConfigMap", "owner", shop))["metadata"]
    forest.patch("SubnamespaceAnchor", web, shop, metadata={"ownerReferences": [
        {"apiVersion": "v1", "kind": "ConfigMap", "name": "owner", "uid": owner["uid"]}]})
    change(forest, forester, "convert @web full")
    forest.delete("ConfigMap", "owner", shop)
    assert "CannotComeBack" in codes_of(forester.json("undo", "--yes"), "warning")
    metadata = forest.get("SubnamespaceAnchor", web, shop)["metadata"]
    assert "ownerReferences" not in metadata and KEEP.items() <= metadata["annotations"].items()


@pytest.mark.parametrize("options, is_carried", [("Prune=false", True), ("Replace=true", False)])
def test_a_reanchor_carries_the_anchors_metadata_unless_it_would_be_pruned(forest, forester, options, is_carried):
    shop, web, globex = forest.names("shop", "web", "globex")
    forest.patch("SubnamespaceAnchor", web, shop, metadata={"labels": {"app.kubernetes.io/instance": "app", "a": "b"},
                                                            "annotations": dict.fromkeys(KEEP, options)})
    change(forest, forester, "move @web --parent @globex --reanchor")
    metadata = forest.get("SubnamespaceAnchor", web, globex)["metadata"]
    assert metadata["labels"]["a"] == "b" and metadata["annotations"][next(iter(KEEP))] == options
    assert ("app.kubernetes.io/instance" in metadata["labels"]) == is_carried


def test_the_journal_has_no_data_of_a_secret_or_a_configmap(forest, forester, journal):
    forest.patch("Secret", "token", forest.name("shop"), metadata={"annotations": {"example.com/copy": "s3cret"}})
    for command in "propagate secrets/token -n @shop --none", "cascade @shop on", "delete @shop":
        change(forest, forester, command)
    text = "".join(path.read_text() for path in journal.iterdir())
    assert "Prune=false" in text and not any(word in text for word in ("s3cret", "czNjcmV0", '"settings"'))


def test_two_subjects_go_into_a_new_binding_and_a_finalizer_is_named(forest, forester):
    shop, web = forest.names("shop", "web")
    assert change(forest, forester, "grant @shop admin group:a group:b --binding pair")["outcome"] == "done"
    assert change(forest, forester, "grant @shop admin group:c --binding pair")["outcome"] == "done"
    assert subjects(forest, "pair", web) == ["a", "b", "c"]
    forest.patch("RoleBinding", "local", shop, metadata={"finalizers": ["example.com/hold"]})
    result = forester.run("revoke", shop, "edit", "group:dev", "--yes", "--timeout", "1", status=3)
    assert "finalizer" in result.stderr and "somebody" not in result.stdout + result.stderr
    forest.patch("RoleBinding", "local", shop, metadata={"finalizers": None})


def test_conflicts_are_replaced_only_by_force_and_the_suggested_exception_works(forest, forester):
    acme, web = forest.names("acme", "web")
    change(forest, forester, "mode secrets Propagate")
    for name in forest.names("lab", "flat"):
        forest.namespace(name)
        forest.create(secret("tls", name))
    replace = words(forest, "move @flat --parent @acme --replace-conflicts --yes")
    assert "--force" in forester.run(*replace, status=1).stderr
    forester.run(*replace, "--force")
    assert forest.get("Secret", "tls", forest.name("flat"))["metadata"]["labels"][f"{HNC}/inherited-from"] == acme
    message = change(forest, forester, "move @lab --parent @acme", status=1)["findings"][0]["message"]
    forester.run(*shlex.split(message.rpartition(": ")[2]), "--yes")
    forester.run(*words(forest, "move @lab --parent @acme --yes"))
    assert forest.get("Secret", "tls", web)
    assert "labels" not in forest.get("Secret", "tls", forest.name("lab"))["metadata"]


def random_command(generator, hnc, number):
    names = [each["metadata"]["name"] for each in hnc.items("Namespace")
             if each["metadata"]["name"].startswith(hnc.prefix)]
    inner = generator.choice([name for name in names if name not in hnc.names("acme", "globex")] or ["none"])
    anywhere, group = generator.choice(names), generator.choice(["dev", "ops", "qa", "sre"])
    commands = [
        f"move {inner} --parent {anywhere}", f"move {inner} --parent {anywhere} --reanchor",
        f"convert {inner} {generator.choice(['full', 'sub'])}", f"cascade {anywhere} on",
        f"create @new{number} --parent {anywhere}" + generator.choice(["", " --full"]),
        *[f"delete {inner} --backup backup-{number}.yaml"] * 2,
        f"grant {anywhere} edit group:{group}", f"grant @acme edit group:{group} --binding shared",
        f"revoke @acme edit group:{group} --binding shared", "revoke @shop edit group:dev --binding local",
        "revoke @shop view serviceaccount:@shop/bot", f"mode secrets {generator.choice(['Propagate', 'Remove'])}",
        f"propagate secrets/tls -n @acme --tree-select '!{inner}'"]
    commands += [f"label {anywhere} env=e{number} team-"] * hnc.has("keys")
    commands += [f"quota {inner} compute cpu={number + 1}", "quota @shop compute --delete"] * hnc.has("quotas")
    return generator.choice(commands)


@contextmanager
def other_writer(hnc):
    """Keeps editing an annotation of objects that the changes write too. Its last edit must stay."""
    stop, written = threading.Event(), []
    targets = [("Namespace", hnc.name("acme"), ""), ("HierarchyConfiguration", "hierarchy", hnc.name("acme")),
               ("Secret", "tls", hnc.name("acme"))]

    def write():
        api = hnc.api("admin")
        for turn in itertools.count():
            for target in targets:
                api.patch(*target, metadata={"annotations": {THEIRS: str(turn)}})
            written.append(str(turn))
            if stop.wait(0.3):
                return

    thread = threading.Thread(target=write)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
    assert {hnc.get(*target)["metadata"]["annotations"][THEIRS] for target in targets} == {written[-1]}


@pytest.mark.parametrize("seed", range(int(os.environ.get("UNDO_SEEDS", 2))))
def test_random_changes_and_their_undos_leave_every_object_as_it_was(hnc, forester, seed):
    generator = random.Random(seed)
    untidy(hnc, generator)
    forester.use(hnc)
    before, made, theirs = objects(hnc), [], {}
    with other_writer(hnc):
        for number in itertools.takewhile(lambda _: len(made) < 7, itertools.count()):
            command = random_command(generator, hnc, number)
            losses = forester.json(*words(hnc, command), "--dry-run", status=None)["losses"]
            if any(not loss.startswith("the contents of") for loss in losses):
                continue  # the review says that it cannot be undone in full
            result = change(hnc, forester, command, status=None)
            assert result.get("outcome") in (None, "done") or not result.get("change"), f"{command}: {result}"
            made += [command] * bool(result.get("change"))
            name, namespace = f"their-{number}", generator.choice(hnc.names("acme", "globex"))
            item = bound(name, "edit", namespace, ("Group", generator.choice(["dev", "ops", "qa", "sre"])))
            theirs[name, namespace] = hnc.create(item)
        for command in reversed(made):
            result = forester.json("undo", "--yes", "--force", status=None)
            assert result.get("outcome") == "done", f"{command} of {made}: {result}"
    wait_for_objects(hnc, before, made)
    assert {key: hnc.get("RoleBinding", *key) for key in theirs} == theirs


def test_a_creation_whose_answer_was_lost_is_still_known_by_its_uid(forest, forester):
    shop = forest.name("shop")
    with closing(HttpRelay(forest)) as relay:
        relay.inject(faults.lose_answer, "POST", "/rolebindings", dry_run=False)
        forester.use(forest, server=relay.url)
        change(forest, forester, "grant @shop admin group:sre --binding team")
        forest.delete("RoleBinding", "team", shop)
        forest.create(bound("team", "admin", shop, ("Group", "sre")))
        forester.run("undo", "--yes")
    assert subjects(forest, "team", shop) == ["sre"]


@pytest.mark.parametrize("is_ours", [True, False])
def test_after_a_lost_answer_a_restore_compares_the_whole_object(hnc, forester, is_ours):
    name = hnc.namespace(hnc.name("shop"))
    hnc.create(secret("key", name) | {"stringData": {"password": "ours"}})
    forester.use(hnc)
    forester.run("delete", name, "--yes", "--force", "--backup", "b.yaml")
    hnc.namespace(name)

    def create_theirs_instead(exchange):
        hnc.create(secret("key", name) | {"stringData": {"password": "theirs"}})
        faults.lose_request(exchange)

    with closing(HttpRelay(hnc)) as relay:
        relay.inject(faults.lose_answer if is_ours else create_theirs_instead, "POST", "/secrets", dry_run=False)
        forester.use(hnc, server=relay.url)
        forester.run("restore", "b.yaml", "--yes", status=0 if is_ours else 3)


def test_undoing_a_mode_deletes_the_copies_that_it_made_and_keeps_older_ones(forest, forester):
    for command in "mode secrets Propagate", "mode secrets Ignore", "create @later --parent @shop":
        change(forest, forester, command)
    before = objects(forest)
    change(forest, forester, "mode secrets Propagate")
    assert forest.get("Secret", "tls", forest.name("later"))
    forester.run("undo", "--yes")
    wait_for_objects(forest, before)
