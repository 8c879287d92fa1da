"""What stands between a command and a wrong write. No controller runs, so a test can stage any race."""

import json
import os
import re
import signal
from contextlib import closing

import pytest

from harness import faults
from harness.drafts import draft
from harness.api import HNC, manifest, path_of
from harness.cluster import pairs
from harness.stand_in import StandIn
from harness.system import wait_until


@pytest.fixture(autouse=True)
def forest(cluster, forester, http_relay):
    """acme holds the full namespace shop, which holds the subnamespace web. globex is another root."""
    forester.use(cluster, server=http_relay.url)
    cluster.namespace("globex")
    cluster.subnamespace("web", cluster.namespace("shop", cluster.namespace("acme")))
    with closing(StandIn(cluster)) as stand_in:
        forester.before_start = stand_in.catch_up
        yield stand_in


def before(action, then=lambda exchange: exchange.forward()):
    """A fault in which somebody else acts while the request is on its way."""
    def fault(exchange):
        action()
        then(exchange)

    return fault


def states(result):
    return {write["namespace"]: write["state"] for write in result["writes"]}


def is_deleted(cluster, name, parent):
    return not cluster.get("SubnamespaceAnchor", name, parent)


@pytest.mark.parametrize("command, reason", [
    ("move acme --parent web", "cycle"),
    ("move shop --parent kube-system", "excluded"),
    ("move shop --parent nowhere", "nowhere"),
    ("move web --parent globex", "subnamespace"),
    ("label shop color=red", "color"),
    ("label shop globex nowhere env=prod", "nowhere"),
    ("create kube-public --parent acme", "excluded"),
    ("delete kube-node-lease", "excluded"),
    ("delete web --anchor-in shop", "is Ok"),
    ("delete shop", "ascading"),
    ("mode rolebindings Ignore", "always"),
])
def test_a_refusal_sends_no_write(cluster, forester, command, reason):
    assert reason in forester.run(*command.split(), "--yes", "--force", status=1).stdout
    assert [request for request in cluster.audit.requests() if request.is_write] == []


CHANGES = ["move shop --parent globex", "move web --parent globex --reanchor", "create api --parent shop",
           "create api --full --parent shop", "delete web", "delete globex", "label web env=dev", "cascade shop on",
           "convert web full", "convert shop sub", "mode cm Propagate", "quota acme compute cpu=1"]


def test_the_stand_in_is_done_with_what_was_staged_before_a_command_starts(cluster, forester):
    cluster.create(manifest("HierarchicalResourceQuota", "old", "acme", spec={"hard": {"cpu": "1"}}))
    forester.run("--version")
    assert cluster.get("HierarchicalResourceQuota", "old", "acme").get("status") == {"hard": {"cpu": "1"}}


def test_a_dry_run_writes_nothing(cluster, forester, forest):
    def everything():
        return [cluster.items(kind) for kind in ("Namespace", "HierarchyConfiguration", "SubnamespaceAnchor",
                                                 "HNCConfiguration", "HierarchicalResourceQuota")]

    forest.close()
    staged = everything()
    for change in CHANGES:
        forester.run(*change.split(), "--dry-run", "--yes", "--force")
    assert len(cluster.audit.dry_runs()) == len(CHANGES) + 1  # the new anchor's Namespace has one too
    assert cluster.audit.writes() == [] and everything() == staged


@pytest.mark.parametrize("flag", ["--dry-run=client", "--output=yaml"])
def test_a_local_plan_sends_only_get(forester, http_relay, flag):
    assert "web" in forester.run("delete", "web", flag, "--yes").stdout
    assert {request.method for request in http_relay.requests} == {"GET"}


@pytest.mark.parametrize("way", ["flag", "variable", "file"])
def test_read_only_sends_only_get(forester, http_relay, way):
    flags = ["--read-only"] * (way == "flag")
    if way == "variable":
        forester.env["FORESTER_READ_ONLY"] = "1"
    if way == "file":
        forester.write(".config/forester/config.yaml", "contexts:\n  test: {readOnly: true}\n")
    for extra in "--yes", "--dry-run":
        assert "read-only" in forester.run("delete", "web", extra, *flags, status=1).stderr
    assert forester.json("delete", "web", "--dry-run=client", *flags)["effects"]
    assert "web" in forester.run("describe", "shop", *flags).stdout
    assert {request.method for request in http_relay.requests} == {"GET"}


@pytest.mark.parametrize("flag", ["--cluster", "--server"])
def test_a_flag_that_leads_to_another_cluster_is_shown_and_meets_its_settings(cluster, forester, http_relay, flag):
    config = cluster.kubeconfig_data()
    dev, context = config["clusters"][0], config["contexts"][0]
    config["clusters"].append({"name": "prod", "cluster": dev["cluster"] | {"server": http_relay.url}})
    config["contexts"].append({"name": "prod", "context": context["context"] | {"cluster": "prod"}})
    forester.env["KUBECONFIG"] = forester.write("kubeconfig", config)
    target = "prod" if flag == "--cluster" else http_relay.url
    assert f"(context test on {flag[2:]} {target})" in forester.run(flag, target, "delete", "web",
                                                                    "--dry-run=client").stdout
    forester.write(".config/forester/config.yaml", "contexts:\n  prod: {readOnly: true}\n")
    assert "read-only" in forester.run(flag, target, "delete", "web", "--yes", status=1).stderr
    assert {request.method for request in http_relay.requests} == {"GET"}
    assert "(context test)" in forester.run("delete", "web", "--dry-run").stdout


def test_a_viewer_can_read_and_plan_but_not_write(cluster, forester):
    forester.use(cluster, "viewer")
    assert forester.run("--read-only", "tree", "acme", "-o", "name").stdout.split() == ["acme", "shop", "web"]
    assert "You cannot read" in forester.run("--read-only", "move", "shop", "--root", "--dry-run=client").stdout
    assert "forbidden" in forester.run("move", "shop", "--root", "--yes", status=1).stdout
    assert cluster.audit.writes() == []


def test_without_a_terminal_yes_is_required(cluster, forester):
    assert "--yes" in forester.run("move", "shop", "--root", stdin="y\n", status=2).stderr
    assert "--yes" in forester.run("delete", "web", "--force", stdin="web\n", status=2).stderr
    assert cluster.audit.writes() == []


def test_deleting_several_namespaces_needs_force(cluster, forester):
    cluster.configure("acme", allowCascadingDeletion=True)
    assert "--force" in forester.run("delete", "shop", "--yes", status=1).stderr
    assert cluster.audit.writes() == []


def test_a_change_that_changes_nothing_sends_nothing(cluster, forester):
    assert "nothing to change" in forester.run("move", "shop", "--parent", "acme").stdout
    assert [request for request in cluster.audit.requests() if request.is_write] == []


@pytest.mark.parametrize("answer, status, parent", [("y", 0, "globex"), ("", 1, "acme"), ("no", 1, "acme")])
def test_the_question(cluster, forester, answer, status, parent):
    terminal = forester.terminal("move", "shop", "--parent", "globex")
    terminal.wait_for("the server accepts it", "Apply to context")
    terminal.type(answer + "\n")
    assert (terminal.wait_exit(), cluster.parent_of("shop")) == (status, parent)


def test_a_deletion_asks_for_the_name(cluster, forester):
    for answer, deleted in ("y", False), ("web", True):
        terminal = forester.terminal("delete", "web", "--timeout=1s")
        terminal.wait_for("Type web to confirm")
        terminal.type(answer + "\n")
        terminal.wait_exit()
        assert is_deleted(cluster, "web", "shop") == deleted


def test_an_answer_typed_before_the_plan_does_not_count(cluster, forester, http_relay):
    hold = faults.Hold()
    dry_run = http_relay.inject(hold, dry_run=True)
    terminal = forester.terminal("move", "shop", "--root")
    dry_run.wait_hit()
    terminal.type("y\n")
    terminal.wait_for("y")
    hold.release()
    terminal.wait_for("Apply to context")
    terminal.type("n\n")
    assert (terminal.wait_exit(), cluster.audit.writes()) == (1, [])


def test_an_edit_during_the_question_brings_a_new_review(cluster, forester):
    terminal = forester.terminal("move", "shop", "--root")
    terminal.wait_for("Apply to context")
    cluster.set_parent("shop", "globex")
    terminal.type("y\n")
    terminal.wait_for("The cluster changed", "globex", lambda screen: screen.count("Apply to context") == 2)
    assert cluster.parent_of("shop") == "globex"
    terminal.type("y\n")
    assert (terminal.wait_exit(), cluster.parent_of("shop")) == (0, None)


def test_a_concurrent_edit_is_never_overwritten(cluster, forester, http_relay):
    theirs = pairs({"team": "theirs"})
    http_relay.inject(before(lambda: cluster.configure("shop", labels=theirs)), "PATCH", dry_run=False)
    assert "the cluster changed" in forester.run("label", "shop", "env=prod", "--yes", status=1).stderr
    assert cluster.hierarchy("shop")["spec"]["labels"] == theirs
    assert [request.status for request in cluster.audit.writes()] == [409]


def test_a_concurrent_creation_is_never_overwritten(cluster, forester, http_relay):
    http_relay.inject(before(lambda: cluster.set_parent("globex", "shop")), "POST", "/hierarchyconfigurations",
                      dry_run=False)
    forester.run("move", "globex", "--parent", "acme", "--yes", status=1)
    assert cluster.parent_of("globex") == "shop"


@pytest.mark.parametrize("dry_run", [True, False])
def test_a_write_to_the_status_is_passed_over(cluster, forester, http_relay, dry_run):
    http_relay.inject(before(lambda: cluster.patch("HierarchyConfiguration", "hierarchy", "shop", status={"new": 1})),
                      "PATCH", dry_run=dry_run)
    forester.run("move", "shop", "--parent", "globex", "--yes")
    assert cluster.parent_of("shop") == "globex" and cluster.hierarchy("shop")["status"]["new"] == 1
    assert 409 in [request.status for request in cluster.audit.requests()]


def test_a_namespace_made_anew_under_the_same_name_is_not_deleted(cluster, forester, http_relay):
    def replace():
        cluster.delete("SubnamespaceAnchor", "web", "shop")
        cluster.anchor("web", "shop", state="Ok")

    http_relay.inject(before(replace), "DELETE", dry_run=False)
    forester.run("delete", "web", "--yes", status=1)
    assert not is_deleted(cluster, "web", "shop")


def test_a_deletion_that_grows_while_it_waits_is_not_sent(cluster, forester, http_relay):
    """The anchor itself stays as it was, so its guard would let the deletion through."""
    cluster.configure("acme", allowCascadingDeletion=True)
    http_relay.inject(before(lambda: cluster.subnamespace("db", "web"), faults.too_many_requests), "DELETE",
                      dry_run=False)
    http_relay.inject(faults.too_many_requests, "DELETE", dry_run=False, times=None)
    assert "the cluster changed" in forester.run("delete", "web", "--yes", "--force", status=1).stderr
    assert not is_deleted(cluster, "web", "shop")


def test_a_later_part_that_would_now_overwrite_is_not_sent(cluster, forester, http_relay):
    cluster.create(manifest("Role", "dev", "globex"))
    cluster.namespace("data", "acme")
    http_relay.inject(before(lambda: cluster.create(manifest("Role", "dev", "data"))), "PATCH", "/shop/", dry_run=False)
    http_relay.inject(faults.too_many_requests, "PATCH", "/data/", dry_run=False, times=None)
    cluster.patch("Role", "dev", "globex", metadata={"annotations": {f"propagate.{HNC}/treeSelect": "data"}})
    result = forester.json("move", "shop", "data", "--parent", "globex", "--yes", status=1)
    assert states(result) == {"shop": "done", "data": "failed"}
    assert cluster.parent_of("data") == "acme"


def test_an_anchor_that_stays_ok_is_never_deleted(cluster, forester):
    result = forester.run("convert", "web", "full", "--yes", "--timeout=2s", status=3)
    assert "HNC to release anchor web" in result.stderr and "again to finish" in result.stderr
    assert [(request.verb, request.dry_run) for request in cluster.audit.requests() if request.is_write] == [
        ("patch", True), ("patch", True), ("patch", False)]


def test_an_anchor_that_turns_ok_again_is_never_deleted(cluster, forester, http_relay):
    def take_back():
        cluster.patch("Namespace", "web", metadata={"annotations": {f"{HNC}/subnamespace-of": "shop"}})
        cluster.anchor("web", "shop", state="Ok")

    cluster.patch("Namespace", "web", metadata={"annotations": None})
    cluster.anchor("web", "shop", state="Conflict")
    http_relay.inject(before(take_back), "DELETE", dry_run=False)
    assert forester.run("convert", "web", "full", "--yes", "--timeout=2s", status=None).returncode != 0
    assert not is_deleted(cluster, "web", "shop")


@pytest.mark.parametrize("command", ["move shop --root", "quota acme compute cpu=1", "quota acme old --delete"])
def test_a_lost_answer_is_read_back_and_not_repeated(cluster, forester, http_relay, command):
    cluster.create(manifest("HierarchicalResourceQuota", "old", "acme", spec={"hard": {"cpu": "1"}}))
    for method in "POST", "PATCH", "DELETE":
        http_relay.inject(faults.lose_answer, method, dry_run=False, times=None)
    forester.run(*command.split(), "--yes")
    assert len(cluster.audit.writes()) == 1


@pytest.mark.parametrize("fault", [faults.lose_request, faults.html_page(504), faults.html_page(200)])
def test_a_write_that_may_not_have_arrived_is_not_repeated(cluster, forester, http_relay, fault):
    rule = http_relay.inject(fault, "PATCH", dry_run=False, times=None)
    assert "not repeated" in forester.run("move", "shop", "--root", "--yes", "--timeout=10m", status=3).stderr
    assert (len(rule.hits), cluster.parent_of("shop")) == (1, "acme")


def test_a_write_that_cannot_be_read_back_is_said_to_be_in_doubt(cluster, forester, http_relay):
    http_relay.inject(faults.lose_answer, "PATCH", dry_run=False)
    http_relay.inject(faults.lose_request, "GET", "/hierarchy$", times=None)
    assert "may or may not" in forester.run("move", "shop", "--root", "--yes", "--timeout=1s", status=3).stderr
    assert len(cluster.audit.writes()) == 1


@pytest.mark.parametrize("fault", [
    faults.too_many_requests, faults.status(503, f'admission webhook "x.{HNC}" denied the request: not reconciled')])
def test_a_busy_server_is_asked_again(cluster, forester, http_relay, fault):
    for dry_run in True, False:
        http_relay.inject(fault, "PATCH", dry_run=dry_run, times=2)
    forester.run("move", "shop", "--root", "--yes")
    assert cluster.parent_of("shop") is None


def test_another_webhooks_refusal_is_not_put_down_to_hnc(forester, http_relay):
    http_relay.inject(faults.status(400, 'admission webhook "validate.kyverno.svc" denied the request: no'), "PATCH")
    output = forester.run("move", "shop", "--root", "--yes", status=1).stdout
    assert "kyverno" in output and "HNC refuses" not in output


def test_a_bulk_change_gives_an_exact_account(cluster, forester, http_relay):
    names = [cluster.namespace(f"team-{number}", "acme") for number in range(6)]
    http_relay.inject(faults.status(403, "frozen"), "PATCH", "/team-1/", dry_run=False)
    http_relay.inject(before(lambda: cluster.set_parent("team-3", "shop")), "PATCH", "/team-3/", dry_run=False)
    http_relay.inject(faults.lose_answer, "PATCH", "/team-4/", dry_run=False)
    result = forester.run("move", *names, "--parent", "globex", "--yes", "-o", "json", status=1)

    assert [cluster.parent_of(name) for name in names] == ["globex", "acme", "globex", "shop", "globex", "globex"]
    assert states(json.loads(result.stdout)) == {
        name: "done" if cluster.parent_of(name) == "globex" else "failed" for name in names}
    assert "4 of 6 writes done" in result.stderr and "frozen" in result.stderr and "somebody else" in result.stderr


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_change_gives_an_exact_account(cluster, forester, http_relay, ending):
    names = [cluster.namespace(f"team-{number}", "acme") for number in range(3)]
    busy = http_relay.inject(faults.too_many_requests, "PATCH", "/team-1/", dry_run=False, times=None)
    terminal = forester.terminal("move", *names, "--parent", "globex", "--yes")
    busy.wait_hit()
    os.kill(terminal.pid, ending)
    assert terminal.wait_exit() == -ending
    screen = terminal.wait_for("1 of 3 writes done", "interrupted")
    assert re.findall(r"(team-\d)\b.*: not tried", screen) == names[1:]
    assert [cluster.parent_of(name) for name in names] == ["globex", "acme", "acme"]


def test_a_write_on_its_way_is_awaited_and_counted(cluster, forester, http_relay):
    def interrupt():
        os.kill(wait_until(lambda: started, "the command")[0].pid, signal.SIGINT)

    started = []
    http_relay.inject(before(interrupt), "PATCH", "/shop/", dry_run=False)
    started.append(forester.terminal("label", "shop", "env=prod", "--yes"))
    assert started[0].wait_exit() == -signal.SIGINT
    started[0].wait_for("1 of 1 writes done", "interrupted")
    assert cluster.hierarchy("shop")["spec"]["labels"] == pairs({"env": "prod"})


def test_a_bulk_change_writes_nothing_if_one_dry_run_is_refused(cluster, forester, http_relay):
    http_relay.inject(faults.status(403, "frozen"), path="/globex/", dry_run=True)
    assert "globex: frozen" in forester.run("label", "acme", "globex", "env=prod", "--yes", status=1).stdout
    assert cluster.audit.writes() == []


def test_effects_that_do_not_come_are_named(cluster, forester):
    result = forester.run("label", "shop", "env=prod", "--yes", "--timeout=1s", "-o", "json", status=3)
    assert {(effect["namespace"], effect["key"]) for effect in json.loads(result.stdout)["unmet"]} == {
        ("shop", "env"), ("web", "env")}
    assert "web: label env" in result.stderr and "controller may be down" in result.stderr


def test_a_deletion_that_sticks_says_why(cluster, forester):
    cluster.apply(manifest("ConfigMap", "held", "globex"))
    cluster.patch("ConfigMap", "held", "globex", metadata={"finalizers": ["acme.io/backup"]})
    complaint = forester.run("delete", "globex", "--yes", "--timeout=20s", status=3).stderr
    assert "still Terminating" in complaint and "acme.io/backup" in complaint


def test_a_deletion_is_not_confirmed_by_losing_sight_of_the_namespace(cluster, forester, http_relay):
    def go_blind(exchange):
        http_relay.inject(faults.status(404), "GET", "^" + path_of("Namespace") + r"\?", times=None)
        http_relay.end_watches("^" + path_of("Namespace") + r"\?")
        exchange.forward()

    http_relay.inject(go_blind, "DELETE", dry_run=False)
    forester.run("delete", "web", "--yes", "--timeout=3s", status=3)
    assert cluster.get("Namespace", "web")


def test_nothing_is_written_while_the_forest_is_stale(cluster, forester, http_relay):
    terminal = forester.terminal("move", "shop", "--root", "--timeout=2s")
    terminal.wait_for("Apply to context")
    reads = http_relay.inject(faults.html_page(), "GET", "/subnamespaceanchors", times=None)
    http_relay.end_watches("/subnamespaceanchors")
    reads.wait_hit(2)
    terminal.type("y\n")
    assert (terminal.wait_exit(), cluster.audit.writes()) == (3, [])
    terminal.wait_for("nothing was written")


def test_a_deletion_waits_for_what_a_resumed_watch_has_missed(cluster, forester, http_relay):
    cluster.configure("acme", allowCascadingDeletion=True)
    terminal = forester.terminal("delete", "web")
    terminal.wait_for("Type web")
    outage = http_relay.inject(faults.lose_request, "GET", times=None)
    http_relay.cut()
    outage.wait_hit(12)
    cluster.subnamespace("db", "web")
    terminal.type("web\n")
    http_relay.restore()
    terminal.wait_for("The cluster changed", "db")
    assert cluster.audit.writes() == []


def test_a_draft_that_is_resumed_as_an_anchor_goes_does_not_wait_for_its_status(cluster, forester):
    cluster.namespace("top")
    cluster.anchor("gone", "top", state="Ok")
    cluster.patch("SubnamespaceAnchor", "gone", "top", metadata={"finalizers": ["hnc.x-k8s.io"]})
    cluster.delete("SubnamespaceAnchor", "gone", "top")
    forester.use(cluster)
    steps = forester.write("draft.yaml", {"apiVersion": "forester/v1", "kind": "Draft", "steps": ["delete gone"]})
    terminal = forester.terminal("apply", steps, "--yes", "--timeout=60s")
    terminal.wait_for("HNC has not acted on it yet")
    cluster.patch("SubnamespaceAnchor", "gone", "top", metadata={"finalizers": None})
    assert terminal.wait_exit() == 0


def test_every_write_of_a_long_draft_gets_its_dry_run_and_one_refusal_stops_all(cluster, forester, http_relay):
    forester.use(cluster, server=http_relay.url)
    steps = draft(forester, *(f"create {cluster.namespace(f'p{n}')}-new --parent p{n}" for n in range(20)))
    cluster.audit.clear()
    assert all(write["checked"] for write in forester.json("apply", steps, "--dry-run")["writes"])
    created = [each.resource for each in cluster.audit.requests("admin") if each.verb == "create"]
    assert (created.count("subnamespaceanchors"), created.count("namespaces")) == (20, 20)
    http_relay.inject(faults.status(403), "POST", "/p13/", times=None)
    refused = forester.json("apply", steps, "--yes", status=1)
    assert [each["step"] for each in refused["findings"] if each["level"] == "error"] == [14]
    assert not cluster.audit.writes()
