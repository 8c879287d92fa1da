"""What a change will break, compared with what the API server says afterwards."""

import random
import re
from urllib.parse import quote

import pytest

from harness.api import HNC, RBAC, manifest, path_of
from harness.dependents import (ADMISSION, ENFORCE, messages, network_policy, policy_binding, using_secret, webhook,
                                workload)
from harness.facts import codes_of
from harness.installation import binding
from harness.manifests import modes
from harness.system import wait_until

BINDINGS = f"/apis/{ADMISSION}/validatingadmissionpolicybindings"
SAYS = re.compile(r"(?:An (\w+) rule of )?.*[ /](\S+) will (start|stop) \w+ (.*)\.")


def random_selector(rng, names):
    """As a LabelSelector, and as the text that the server takes in a list request."""
    values = {"env": ["prod", "dev"], "team": ["a", "b"], "kubernetes.io/metadata.name": names, "plain": ["yes"]}
    selector, words = {"matchLabels": {}, "matchExpressions": []}, []
    keys = rng.sample([*values, "env", *(f"{name}.tree.{HNC}/depth" for name in names)], rng.choice([1, 1, 2]))
    for key in dict.fromkeys(keys):
        choices = values.get(key, ["1", "2", "3"])
        some = rng.sample(choices, rng.randint(1, len(choices)))
        operator, text = rng.choice([
            ("Exists", key), ("DoesNotExist", f"!{key}"), ("=", f"{key}={some[0]}"),
            ("In", f"{key} in ({','.join(some)})"), ("NotIn", f"{key} notin ({','.join(some)})")])
        words.append(text)
        if operator == "=":
            selector["matchLabels"][key] = some[0]
        else:
            selector["matchExpressions"].append({"key": key, "operator": operator, "values": some * ("In" in operator)})
    return selector, ",".join(words)


def random_change(rng, hnc, names):
    name, other = rng.sample(names, 2)
    changes = [["move", name, "--parent", other]] * 4 + [["move", name, "--root"]]
    if hnc.has("keys"):
        changes += [["label", name, rng.choice(["env=prod", "env=dev", "env-", "team=a", "team=b"])]] * 2
    return rng.choice(changes)


@pytest.fixture
def create(hnc):
    """Later tests share a cluster with real HNC, and would get warnings about these selectors."""
    paths = []

    def create_for_now(item):
        namespace = item["metadata"].get("namespace", "")
        path = BINDINGS if item["kind"].endswith("Binding") else path_of(item["kind"], namespace=namespace)
        paths.append(f"{path}/{hnc.call('POST', path, item)['metadata']['name']}")

    yield create_for_now
    for path in paths:
        hnc.call("DELETE", path)


@pytest.mark.parametrize("seed", [1, 2])
def test_selector_changes_agree_with_the_servers_own_selection(hnc, forester, create, seed):
    rng, names = random.Random(seed), hnc.names(*"abcdefg")
    for index, name in enumerate(names):
        hnc.namespace(name, rng.choice(["", *names[:index]]), labels={"plain": "yes"} if index % 2 else None)
    texts = {}
    for number in range(12):
        (first, first_text), (second, second_text) = random_selector(rng, names), random_selector(rng, names)
        policy, hook, bound = hnc.names(f"policy{number}", f"hook{number}", f"binding{number}")
        create(network_policy(policy, rng.choice(names), first, second))
        texts |= {("ingress", policy): first_text, ("egress", policy): second_text}
        if number < 4:
            create(webhook(hook, first))
            create(policy_binding(bound, second))
            texts |= {(None, hook): first_text, (None, bound): second_text}

    def selected():
        return {(*holder, item["metadata"]["name"]) for holder, text in texts.items() for item in hnc.call(
            "GET", "/api/v1/namespaces?labelSelector=" + quote(
                f"{text},kubernetes.io/metadata.name in ({','.join(names)})"))["items"]}

    forester.use(hnc)
    before, compared = selected(), 0
    for _ in range(15):
        words = random_change(rng, hnc, names)
        plan = forester.json(*words, "--yes", status=None)
        if not plan["allowed"]:  # a cycle
            continue
        predicted = {"start": set(), "stop": set()}
        for message in messages(plan, "NetworkOpened", "NetworkClosed", "AdmissionChanged"):
            direction, holder, verb, listed = SAYS.fullmatch(message).groups()
            if holder.startswith(hnc.prefix):
                predicted[verb] |= {(direction, holder, name) for name in listed.split(", ")}
        assert not predicted["start"] & before and predicted["stop"] <= before, words
        expected = before - predicted["stop"] | predicted["start"]
        wait_until(lambda: selected() == expected, f"the server to select what {words} predicted")
        compared += len(predicted["start"]) + len(predicted["stop"])
        before = expected
    assert compared > 20


def test_removing_what_is_in_use_needs_force_and_undo_is_checked_too(hnc, forester):
    acme, globex, shop = hnc.names("acme", "globex", "shop")
    hnc.apply(modes())
    hnc.namespace(globex)
    hnc.namespace(shop, hnc.namespace(acme))
    for name, namespace in ("old", acme), ("new", globex):
        hnc.create(manifest("Secret", name, namespace))
        pod = using_secret(name)
        pod["containers"][0]["env"] = [{"name": "PASSWORD", "value": "hunter2"}]
        hnc.create(workload("Deployment", name, shop, pod))
    wait_until(lambda: hnc.get("Secret", "old", shop), "the copy")
    forester.use(hnc)
    refusal = forester.run("move", shop, "--parent", globex, "--yes", status=1)
    assert "--force" in refusal.stderr and f"Deployment {shop}/old" in refusal.stdout
    assert hnc.parent_of(shop) == acme
    assert "hunter2" not in forester.run("move", shop, "--parent", globex, "--yes", "--force").stdout
    assert messages(forester.json("undo", "--dry-run"), "InUse") == [
        f"Deployment {shop}/new uses Secret new, which will be removed."]


def test_a_clone_is_as_restricted_as_its_model(hnc, forester):
    acme, shop, web, store = hnc.names("acme", "shop", "shop-web", "store")
    hnc.subnamespace(web, hnc.namespace(shop, hnc.namespace(acme), labels={ENFORCE: "restricted"}))
    hnc.patch("Namespace", web, metadata={"labels": {ENFORCE: "restricted"}, "annotations": {"owner": "ann"}})
    forester.use(hnc)
    plan = forester.json("create", store, "--parent", acme, "--like", shop, "--yes")
    assert "PodSecurityWeakened" not in codes_of(plan, "warning")
    assert hnc.labels_of(store)[ENFORCE] == hnc.labels_of(f"{store}-web")[ENFORCE] == "restricted"
    assert hnc.get("Namespace", f"{store}-web")["metadata"]["annotations"]["owner"] == "ann"


@pytest.fixture
def tenant(hnc, forester):
    """Is an admin of acme, and so of its children shop and lab."""
    acme, shop, lab = hnc.names("acme", "shop", "lab")
    hnc.namespace(acme)
    hnc.namespace(shop, acme)
    hnc.namespace(lab, acme)
    hnc.admit("admin", acme)
    api = hnc.api("tenant")
    wait_until(lambda: all(api.allowed("update", "hierarchyconfigurations", HNC, name) for name in (shop, lab)),
               "the copies of the binding")
    forester.use(hnc, "tenant", namespace=acme)
    return api


def lockouts(forester, *words):
    return messages(forester.json(*words, "--dry-run"), "Lockout")


def test_a_tenant_cannot_lock_themselves_out_without_force(hnc, forester, tenant):
    acme, shop, lab = hnc.names("acme", "shop", "lab")
    assert not lockouts(forester, "move", shop, "--parent", lab)
    assert not lockouts(forester, "grant", shop, "view", "user:ann")
    for words in ["move", shop, "--root"], ["revoke", acme, "admin", "user:tenant"]:
        assert f"You will lose the role admin in {words[1]}" in lockouts(forester, *words)[0]
        assert "--force" in forester.run(*words, "--yes", status=1).stderr
    assert not hnc.audit.writes("tenant")
    forester.run("move", shop, "--root", "--yes", "--force", "--timeout", "1s", status=None)
    wait_until(lambda: not tenant.allowed("patch", "hierarchyconfigurations", HNC, shop), "the predicted lockout")


@pytest.mark.parametrize("role, is_locked_out", [("admin", False), ("edit", True), ("Role/mover", False),
                                                 ("Role/reader", True)])
def test_a_remaining_role_may_be_enough(hnc, forester, tenant, role, is_locked_out):
    shop = hnc.name("shop")
    for name, verb in ("mover", "*"), ("reader", "get"):
        hnc.create(manifest("Role", name, shop, rules=[
            {"apiGroups": [HNC], "resources": ["hierarchyconfigurations"], "verbs": [verb]}]))
    own = binding("own", role, "system:authenticated", shop, "Group")
    if role.startswith("Role/"):
        own["roleRef"] = {"apiGroup": RBAC, "kind": "Role", "name": role[5:]}
    hnc.create(own)
    assert bool(lockouts(forester, "move", shop, "--root")) == is_locked_out
    hnc.configure(shop, parent=None)
    wait_until(lambda: not tenant.allowed("create", "rolebindings", RBAC, shop) or role == "admin", "the copy to go")
    assert tenant.allowed("patch", "hierarchyconfigurations", HNC, shop) != is_locked_out


def test_moving_into_a_tree_that_only_another_can_take_it_out_of(hnc, forester, tenant):
    acme, globex, team = hnc.names("acme", "globex", "team")
    hnc.create(binding("guest", "admin", "tenant", hnc.namespace(team, hnc.namespace(globex))))
    wait_until(lambda: tenant.allowed("update", "hierarchyconfigurations", HNC, team), "access")
    [warning] = lockouts(forester, "move", acme, "--parent", team)
    assert f"an admin of {globex}" in warning
    forester.run("move", acme, "--parent", team, "--yes", "--force")
    if hnc.is_real:  # the stand-in does not ask who is an admin
        assert "Denied" in codes_of(forester.json("undo", "--dry-run", status=1), "error")


def test_cluster_wide_permissions_are_not_lost(hnc, forester, tenant):
    hnc.grant("admin", "admin", hnc.name("acme"))
    forester.use(hnc)
    assert not lockouts(forester, "revoke", hnc.name("acme"), "admin", "user:admin")


def test_revoking_a_role_that_the_tenant_could_not_grant_again(hnc, forester, tenant):
    acme = hnc.name("acme")
    for role in "cluster-admin", "view":
        hnc.create(binding(f"ops-{role}", role, "ops", acme, "Group"))
    assert not lockouts(forester, "revoke", acme, "view", "group:ops")
    [warning] = lockouts(forester, "revoke", acme, "cluster-admin", "group:ops")
    assert "you lack some of those of cluster-admin" in warning
    hnc.create(binding("ghost", "gone", "ops", acme, "Group") | {
        "roleRef": {"apiGroup": RBAC, "kind": "Role", "name": "gone"}})
    assert forester.json("revoke", acme, "Role/gone", "group:ops", "--dry-run")["losses"] == [
        f"RoleBinding ghost in {acme}, because its role does not exist"]
    assert not hnc.audit.writes("tenant")


@pytest.mark.real_hnc
def test_conflicts_are_not_deleted_if_hnc_sees_more_of_them(hnc, forester, tenant):
    shop, lab = hnc.names("shop", "lab")
    hnc.apply(modes())
    for kind in "Role", "Secret":  # a tenant cannot know that Secrets propagate
        for name in shop, lab:
            hnc.create(manifest(kind, "same", name))
    move = "move", shop, "--parent", lab, "--replace-conflicts", "--force"
    wait_until(lambda: messages(forester.json(*move, "--dry-run", status=None), "Conflict"), "HNC to see the Secrets")
    assert "same (/v1, Kind=Secret)" in messages(forester.json(*move, "--yes", status=1), "Conflict")[0]
    assert not hnc.audit.writes("tenant")
    hnc.delete("Secret", "same", shop)
    wait_until(lambda: forester.json(*move, "--yes", status=None)["allowed"], "HNC to forget the Secret")
    assert hnc.parent_of(shop) == lab


@pytest.mark.parametrize("role, code, says", [("admin", "Denied", "you may not patch the Namespace"),
                                              ("cluster-admin", "Conflict", "first run: forester convert")])
def test_conflicts_are_not_deleted_for_a_reanchor_that_may_be_refused(hnc, forester, tenant, role, code, says):
    acme, shop, lab = hnc.names("acme", "shop", "lab")
    web = hnc.subnamespace(hnc.name("web"), shop)
    hnc.create(binding("more", role, "tenant", acme, "User"))
    wait_until(lambda: all(hnc.get("RoleBinding", "more", name) for name in (web, lab)), "the copies of the binding")
    for name in web, lab:
        hnc.create(manifest("Role", "same", name))
    move = "move", web, "--parent", lab, "--reanchor", "--replace-conflicts", "--force", "--yes"
    assert says in messages(forester.json(*move, status=1), code)[0]
    assert not hnc.audit.writes("tenant")


@pytest.mark.real_hnc
def test_a_hidden_conflict_of_the_second_namespace_stops_the_first_move_too(hnc, forester, tenant):
    acme, shop, lab = hnc.names("acme", "shop", "lab")
    first = hnc.namespace(hnc.name("first"), acme)
    hnc.apply(modes())
    for kind in "Role", "Secret":
        for name in shop, lab:
            hnc.create(manifest(kind, "same", name))
    move = "move", first, shop, "--parent", lab, "--replace-conflicts", "--force"
    wait_until(lambda: messages(forester.json(*move, "--dry-run", status=None), "Conflict"), "HNC to see the Secrets")
    forester.json(*move, "--yes", status=1)
    assert not hnc.audit.writes("tenant")
