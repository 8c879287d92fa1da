"""The commands that change a cluster, against HNC's real controller and webhooks."""

import subprocess
from contextlib import closing

import pytest

from harness.api import HNC, manifest
from harness.cluster import pairs
from harness.http_relay import HttpRelay
from harness.installation import binding
from harness.system import tied_to_us, wait_until

SUBNAMESPACE_OF = f"{HNC}/subnamespace-of"


@pytest.fixture(autouse=True)
def connected(hnc, forester):
    forester.use(hnc)


@pytest.fixture
def relay(hnc, forester):
    with closing(HttpRelay(hnc)) as relay:
        forester.use(hnc, server=relay.url)
        yield relay


def annotations_of(hnc, name):
    return hnc.get("Namespace", name)["metadata"].get("annotations", {})


def errors(plan):
    return " ".join(finding["message"] for finding in plan["findings"] if finding["level"] == "error")


def codes(plan):
    return {finding["code"] for finding in plan["findings"]}


def make_tenant(hnc, root, *below):
    hnc.grant("tenant", "admin", root)
    api = hnc.api("tenant")
    wait_until(lambda: all(api.allowed("update", "hierarchyconfigurations", HNC, name) for name in (root, *below)),
               "the tenant's rights")


def test_each_write_is_real_when_the_command_ends(hnc, forester):
    hnc.needs("keys")
    acme, globex, shop, web = hnc.names("acme", "globex", "shop", "web")
    hnc.namespace(acme)
    hnc.create(binding("sre", "admin", "sre", acme))

    forester.run("create", globex, "--full", "--root", "--yes")
    assert annotations_of(hnc, globex) == {}
    forester.run("create", shop, "--full", "--parent", acme, "--label", "team=shop", "--yes")
    assert (hnc.parent_of(shop), hnc.labels_of(shop)["team"], annotations_of(hnc, shop)) == (acme, "shop", {})
    forester.run("create", web, "--parent", shop, "--annotation", "acme.io/owner=Zoë", "--yes")
    assert annotations_of(hnc, web) == {SUBNAMESPACE_OF: shop, "acme.io/owner": "Zoë"}
    assert hnc.get("RoleBinding", "sre", web)

    forester.run("label", web, "env=dev", "--yes")
    assert hnc.get("SubnamespaceAnchor", web, shop)["spec"]["labels"] == pairs({"env": "dev"})
    forester.run("label", acme, "env=prod", "--yes")
    assert hnc.labels_of(web)["env"] == "prod"
    forester.run("annotate", web, "acme.io/owner-", "--yes")
    assert "acme.io/owner" not in annotations_of(hnc, web)

    forester.run("propagate", "rolebindings/sre", "-n", acme, "--tree-select", f"!{web}", "--yes")
    assert hnc.get("RoleBinding", "sre", shop) and not hnc.get("RoleBinding", "sre", web)
    forester.run("move", shop, "--parent", globex, "--yes")
    assert (hnc.parent_of(shop), hnc.labels_of(web)["env"]) == (globex, "dev")
    assert not hnc.get("RoleBinding", "sre", shop)

    if hnc.has("quotas"):
        forester.run("quota", shop, "compute", "cpu=1500m", "--yes")
        assert hnc.get("HierarchicalResourceQuota", "compute", shop)["spec"]["hard"] == {"cpu": "1500m"}
        forester.run("quota", shop, "compute", "--delete", "--yes")
        assert not hnc.get("HierarchicalResourceQuota", "compute", shop)

    forester.run("cascade", globex, "on", "--yes")
    assert hnc.hierarchy(globex)["spec"]["allowCascadingDeletion"] is True
    forester.run("delete", shop, "--yes", "--force")
    assert not hnc.get("Namespace", shop) and not hnc.get("Namespace", web)
    assert hnc.get("Namespace", globex)["status"]["phase"] == "Active"


def test_an_overwrite_needs_force_and_happens_as_shown(hnc, forester):
    acme, shop = hnc.names("acme", "shop")
    for name in acme, shop:
        hnc.namespace(name)
    forester.run("mode", "secret", "Propagate", "--yes")
    assert hnc.get("HNCConfiguration", "config")["spec"]["resources"][0]["resource"] == "secrets"
    hnc.create(manifest("Secret", "registry", acme, stringData={"from": "acme"},
                        annotations={f"propagate.{HNC}/treeSelect": shop}))
    own = hnc.create(manifest("Secret", "registry", shop, stringData={"from": "shop"}))
    hnc.audit.clear()

    refused = forester.run("move", shop, "--parent", acme, "--yes", status=1)
    assert "will be overwritten" in refused.stdout and "--force" in refused.stderr
    assert hnc.audit.writes() == []
    forester.run("move", shop, "--parent", acme, "--yes", "--force")
    assert hnc.get("Secret", "registry", shop)["data"] != own["data"]


def test_a_bad_anchor_is_deleted_alone(hnc, forester):
    acme, taken = hnc.names("acme", "taken")
    for name in acme, taken:
        hnc.namespace(name)
    hnc.webhooks_off()
    hnc.anchor(taken, acme)
    hnc.webhooks_on()
    forester.run("delete", taken, "--anchor-in", acme, "--yes")
    assert not hnc.get("SubnamespaceAnchor", taken, acme)
    assert hnc.get("Namespace", taken)["status"]["phase"] == "Active"


def test_a_dry_run_of_a_deletion_deletes_nothing(hnc, forester):
    acme, web, lone = hnc.names("acme", "web", "lone")
    hnc.namespace(lone)
    hnc.subnamespace(web, hnc.namespace(acme))
    for name in web, lone:
        assert forester.json("delete", name, "--dry-run", "--yes", "--force")["writes"][0]["checked"]
        assert "deletionTimestamp" not in hnc.get("Namespace", name)["metadata"]
    assert "deletionTimestamp" not in hnc.get("SubnamespaceAnchor", web, acme)["metadata"]
    assert {request.resource for request in hnc.audit.dry_runs()} == {"subnamespaceanchors", "namespaces"}
    assert hnc.audit.writes() == []


def run_and_kill(forester, relay, command, after_writes):
    """Kills the command once the server has taken that many of its writes. Returns whether it came to that."""
    def count(exchange):
        answer = exchange.ask_server()
        body = answer.read()
        accepted.extend([exchange.asked] * (answer.status < 300))
        if len(accepted) == after_writes:
            process.kill()
        exchange.reply(answer.status, body, dict(answer.headers))

    accepted = []
    for method in "POST", "PATCH", "DELETE":
        relay.inject(count, method, dry_run=False, times=None)
    process = subprocess.Popen(tied_to_us([forester.program, *command]), env=forester.environment())
    status = process.wait(timeout=120)
    relay.restore()
    assert status in (0, -9)
    return status != 0


@pytest.mark.parametrize("change, steps", [("full", 2), ("sub", 2), ("reanchor", 5)])
def test_a_conversion_killed_at_any_step_loses_nothing_and_can_be_finished(hnc, forester, relay, change, steps):
    hnc.needs("keys")
    old, new = hnc.namespace(hnc.name("old")), hnc.namespace(hnc.name("new"))
    for step in range(1, steps + 1):
        web = hnc.name(f"web{step}")
        if change == "sub":
            hnc.configure(hnc.namespace(web, old), labels=pairs({"team": "web"}))
        else:
            hnc.subnamespace(web, old, labels={"team": "web"})
        wait_until(lambda: "team" in hnc.labels_of(web), "HNC to label it")
        uid = hnc.get("Namespace", web)["metadata"]["uid"]
        command = ["move", web, "--parent", new, "--reanchor"] if change == "reanchor" else ["convert", web, change]
        assert len(forester.json(*command, "--dry-run")["writes"]) == steps

        assert run_and_kill(forester, relay, [*command, "--yes"], after_writes=step)
        forester.run(*command, "--yes")

        holder = {"full": None, "sub": old, "reanchor": new}[change]
        metadata = hnc.get("Namespace", web)["metadata"]
        assert (metadata["uid"], metadata.get("deletionTimestamp"), metadata["labels"]["team"]) == (uid, None, "web")
        assert annotations_of(hnc, web).get(SUBNAMESPACE_OF) == holder
        assert hnc.parent_of(web) == (holder or old)
        wait_until(lambda: {parent: anchor.get("status", {}).get("status") for parent in (old, new)
                            if (anchor := hnc.get("SubnamespaceAnchor", web, parent))}
                   == ({holder: "Ok"} if holder else {}), "the anchors to be right")


def test_a_full_namespace_killed_while_being_made_can_be_finished(hnc, forester, relay):
    acme = hnc.namespace(hnc.name("acme"))
    for step in 1, 2:
        shop = hnc.name(f"shop{step}")
        command = ["create", shop, "--full", "--parent", acme, "--yes"]
        assert run_and_kill(forester, relay, command, after_writes=step)
        forester.run(*command)
        assert (hnc.parent_of(shop), annotations_of(hnc, shop)) == (acme, {})


@pytest.mark.real_hnc
def test_a_409_from_hnc_is_a_verdict_not_a_race(hnc, forester):
    """The name is in use outside the tenant's sight, so only HNC can know."""
    acme, taken = hnc.namespace(hnc.name("acme")), hnc.namespace(hnc.name("taken"))
    make_tenant(hnc, acme)
    forester.use(hnc, "tenant")
    plan = forester.json("create", taken, "--parent", acme, "--yes", status=1)
    assert "HNC refuses" in errors(plan) and "existing namespace" in errors(plan)
    assert [request.status for request in hnc.audit.dry_runs()] == [409]
    assert hnc.audit.writes() == []


@pytest.mark.real_hnc
def test_a_401_from_hnc_is_a_verdict_not_a_bad_credential(hnc, forester):
    acme = hnc.namespace(hnc.name("acme"))
    shop = hnc.namespace(hnc.name("shop"), acme)
    make_tenant(hnc, shop)
    forester.use(hnc, "tenant")
    plan = forester.json("move", shop, "--root", "--yes", status=1)
    assert "HNC refuses" in errors(plan) and "not authorized" in errors(plan)
    assert [request.status for request in hnc.audit.dry_runs()] == [401]
    assert hnc.parent_of(shop) == acme


def test_a_tenant_changes_their_own_subtree(hnc, forester):
    hnc.needs("keys")
    acme, shop, data, web = hnc.names("acme", "shop", "data", "web")
    hnc.namespace(acme)
    for name in shop, data:
        hnc.namespace(name, acme)
    make_tenant(hnc, acme, shop, data)
    forester.use(hnc, "tenant", namespace=acme)

    created = forester.json("create", web, "--parent", shop, "--label", "env=dev", "--yes")
    assert {"PartialView", "PolicyUnknown"} <= codes(created)
    assert hnc.labels_of(web)["env"] == "dev"
    forester.run("label", shop, "team=shop", "--yes")
    assert hnc.labels_of(web)["team"] == "shop"
    forester.run("move", data, "--parent", web, "--yes")
    assert hnc.labels_of(data)["team"] == "shop"
    forester.run("move", data, "--parent", acme, "--yes")
    if hnc.is_real:
        assert "HNC refuses" in errors(forester.json("label", shop, "color=red", "--yes", status=1))
    forester.run("delete", web, "--yes")
    wait_until(lambda: not hnc.get("Namespace", web), "the namespace to go")


def test_a_tenant_sees_subnamespaces_come_and_go(hnc, forester, follow):
    acme, web, api = hnc.names("acme", "web", "api")
    make_tenant(hnc, hnc.namespace(acme))
    forester.use(hnc, "tenant")
    follower = follow(acme)
    follower.wait_current(acme)
    hnc.subnamespace(api, hnc.subnamespace(web, acme))
    follower.wait_for(lambda state: state["parents"] == {acme: None, web: acme, api: web}, "both to appear")
    hnc.delete("SubnamespaceAnchor", api, web)
    follower.wait_for(lambda state: state["current"] and api not in state["parents"], "one to go")


def test_without_its_webhook_nothing_is_written(hnc, forester):
    acme = hnc.namespace(hnc.name("acme"))
    hnc.stop_manager()
    result = forester.run("cascade", acme, "on", "--yes", status=3)
    assert "nothing was written" in result.stderr and "failed calling webhook" in result.stderr
    assert hnc.audit.writes() == []
    assert acme in forester.run("tree", acme).stdout


def test_200_namespaces_are_annotated_in_one_go(hnc, forester):
    hnc.needs("keys")
    names = hnc.names(*(f"team{number}" for number in range(200)))
    for name in names:
        hnc.create(manifest("Namespace", name))
    assert "200 of 200 writes done" in forester.run("annotate", *names, "linkerd.io/inject=enabled", "--yes").stdout
    assert all(annotations_of(hnc, name) == {"linkerd.io/inject": "enabled"} for name in names)


def test_a_deletion_that_a_pod_blocks_does_not_blame_hnc(hnc, forester):
    name = hnc.subnamespace(hnc.name("web"), hnc.namespace(hnc.name("shop")))
    hnc.apply(manifest("ServiceAccount", "default", name))
    pods = f"/api/v1/namespaces/{name}/pods"
    hnc.call("POST", pods, {"metadata": {"name": "stuck", "finalizers": ["example.com/hold"]},
                            "spec": {"containers": [{"name": "main", "image": "none"}]}})
    forester.use(hnc)
    cause = forester.json("delete", name, "--yes", "--force", "--timeout", "12", status=3)["cause"]
    assert "Pod" in cause and "HNC" not in cause
    hnc.call("PATCH", f"{pods}/stuck", {"metadata": {"finalizers": None}})
