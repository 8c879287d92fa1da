"""Drafts against HNC's real controller: killed, raced by another writer, and left without a controller."""

import os
import re
import subprocess
from contextlib import closing

import pytest

from harness.api import HNC, manifest
from harness.cluster import pairs
from harness.drafts import draft
from harness.facts import codes_of, difference, effects_of, read_facts
from harness.http_relay import HttpRelay
from harness.manifests import admins, secret
from harness.system import tied_to_us, wait_until

# @ stands for the test's prefix.
REORGANISATION = [
    "create @platform --full --root --label env=prod",
    "move @shop @data --parent @platform",
    "move @web --parent @data --reanchor",
    "label @platform acme.io/tier=gold",
    "create @tmp --parent @platform",
    "move @api --parent @tmp",
    "move @api --parent @shop",
    "delete @tmp",
    "convert @api sub",
    "annotate @shop @data linkerd.io/inject=enabled",
    "label @web acme.io/a=1",
    "label @web acme.io/b=2 acme.io/a-",
    "convert @db full",
    "move @db --parent @globex",
    "propagate secrets/tls -n @globex --tree-select !@db",
    "cascade @data on",
    "delete @old",
    "create @old --parent @globex --label team=new",
    "create @mall --parent @platform --like @shop",
    "label @acme env-",
]

WRITES = 33


class Trial:
    def __init__(self, hnc, forester, relay):
        self.hnc, self.forester, self.relay = hnc, forester, relay
        self.written = 0
        acme, globex, shop, data, web, api, db, old = hnc.names(*"acme globex shop data web api db old".split())
        hnc.patch("HNCConfiguration", "config", spec={"resources": [{"resource": "secrets", "mode": "Propagate"}]})
        for name, env in (acme, "stage"), (globex, "dev"):
            hnc.configure(hnc.namespace(name), labels=pairs({"env": env}))
            hnc.create(admins(name))
        for name, parent in (shop, acme), (data, acme), (api, shop):
            hnc.namespace(name, parent)
        for name, parent in (web, shop), (db, data), (old, acme):
            hnc.subnamespace(name, parent, {"team": "team"})
        self.own = [hnc.create(secret(name, namespace)) for name, namespace in [("tls", globex), ("key", web)]]
        self.kept = {name: self.uid(name) for name in (acme, globex, shop, data, web, api, db)}
        wait_until(lambda: all(hnc.get("RoleBinding", f"{acme}-admins", name) and hnc.labels_of(name).get("env")
                               for name in (web, api, db, old)), "HNC to settle")
        self.apply = ["apply", draft(forester, *(step.replace("@", hnc.prefix) for step in REORGANISATION)),
                      "--yes", "--force"]
        self.before = read_facts(hnc, hnc.prefix)
        self.plan = forester.json(*self.apply, "--dry-run")
        assert len(self.plan["writes"]) == WRITES

    def uid(self, name):
        return self.hnc.get("Namespace", name)["metadata"]["uid"]

    def around_writes(self, before=lambda request: None, after=lambda: None):
        def fault(exchange):
            before(exchange.asked)
            answer = exchange.ask_server()
            body = answer.read()
            if answer.status < 300:
                self.written += 1
                after()
            exchange.reply(answer.status, body, dict(answer.headers))

        for method in "POST", "PATCH", "DELETE":
            self.relay.inject(fault, method, "^(?!.*selfsubject)", dry_run=False, times=None)

    def assert_as_planned(self):
        """At once, as the run has just said so."""
        real = difference(self.before, read_facts(self.hnc, self.hnc.prefix))
        assert {effect for effect in real if not effect[2].startswith("acme.io/theirs")} == effects_of(self.plan)
        assert {name: self.uid(name) for name in self.kept} == self.kept
        for item in self.own:
            meta = item["metadata"]
            assert self.hnc.get("Secret", meta["name"], meta["namespace"])["metadata"]["uid"] == meta["uid"]


@pytest.fixture
def trial(hnc, forester):
    hnc.needs("keys")
    with closing(HttpRelay(hnc)) as relay:
        forester.use(hnc, server=relay.url)
        yield Trial(hnc, forester, relay)


def test_a_draft_runs_as_it_was_reviewed_and_only_once(trial, forester):
    reviewed = forester.write("plan.json", trial.plan)
    trial.around_writes()
    assert "effects confirmed" in forester.run(*trial.apply, "--expect", reviewed).stdout
    trial.assert_as_planned()
    again = forester.json(*trial.apply, "--expect", reviewed)
    assert all(step["done"] for step in again["steps"]) and trial.written == len(trial.plan["writes"])


def test_a_draft_that_is_killed_after_every_write_completes(trial, forester):
    def start():
        processes.append(subprocess.Popen(tied_to_us([forester.program, *trial.apply, "--expect", reviewed]),
                                          env=forester.environment(), stdout=subprocess.DEVNULL))
        return processes[-1].wait(timeout=120)

    processes, reviewed = [], forester.write("plan.json", trial.plan)
    trial.around_writes(after=lambda: processes[-1].kill())
    statuses = [start() for _ in trial.plan["writes"]]
    assert statuses == [-9] * trial.written and start() == 0
    trial.assert_as_planned()


def label_as_another_writer(hnc, request, key):
    """Labels the namespace that a write is about, where its labels belong at that moment. Gives its name if it did."""
    path = request.path.partition("?")[0]
    found = re.search(r"subnamespaceanchors/([^/]+)$", path) or re.search(r"namespaces/([^/]+)", path)
    if request.method == "POST" and path.endswith("subnamespaceanchors"):
        found = re.search(r'"name":"([^"]+)"', request.body.decode())
    if not found or not (namespace := hnc.get("Namespace", found[1])):
        return None
    name, parent = found[1], namespace["metadata"].get("annotations", {}).get(f"{HNC}/subnamespace-of")

    def add():
        holder = (parent and hnc.get("SubnamespaceAnchor", name, parent)) or hnc.hierarchy(name)
        labels = {"labels": [*holder.get("spec", {}).get("labels", []), *pairs({key: "kept"})]}
        if not holder:
            return hnc.call("POST", f"/apis/{HNC}/v1alpha2/namespaces/{name}/hierarchyconfigurations",
                            manifest("HierarchyConfiguration", "hierarchy", name, spec=labels), tolerate=(409,))
        meta = holder["metadata"]
        return hnc.call("PATCH", f"/apis/{HNC}/v1alpha2/namespaces/{meta['namespace']}/{holder['kind'].lower()}s/"
                        f"{meta['name']}", {"metadata": {"resourceVersion": meta["resourceVersion"]}, "spec": labels},
                        tolerate=(409,))

    wait_until(add, "the other writer's edit")
    return name


# One pass has an edit before every write. RACED_WRITES=1 gives each write a pass of its own as well.
@pytest.mark.parametrize("only", [None, *range(WRITES if os.environ.get("RACED_WRITES") else 0)])
def test_another_writers_edit_before_a_write_is_kept(trial, hnc, forester, only):
    def edit(request):
        key = f"acme.io/theirs{trial.written}"
        if key not in edited and only in (None, trial.written):
            edited[key] = label_as_another_writer(hnc, request, key)

    edited = {}
    trial.around_writes(before=edit)
    for _ in range(len(trial.plan["writes"]) if only is None else 1):
        if forester.run(*trial.apply, status=None).returncode == 0:
            break
    else:
        forester.run(*trial.apply)
    trial.assert_as_planned()
    survivors = {key: name for key, name in edited.items() if name and name not in hnc.names("tmp", "old")}
    assert only is not None or len(survivors) > 20
    wait_until(lambda: all(key in hnc.labels_of(name) for key, name in survivors.items()),
               lambda: str({key: name for key, name in survivors.items() if key not in hnc.labels_of(name)}))


def test_a_move_is_confirmed_only_once_the_tree_labels_have_moved(hnc, forester):
    forester.use(hnc)
    old, new = hnc.namespace(hnc.name("old")), hnc.namespace(hnc.name("new"))
    teams = [hnc.namespace(name, old) for name in hnc.names(*(f"team{number}" for number in range(20)))]
    leaves = [hnc.namespace(f"{team}-leaf", team) for team in teams]
    forester.run("move", *teams, "--parent", new, "--yes")
    moved = {item["metadata"]["name"] for item in hnc.items("Namespace")
             if f"{new}.tree.{HNC}/depth" in item["metadata"]["labels"]}
    assert moved == {new, *teams, *leaves}


def test_without_a_controller_a_change_is_not_so_already(hnc, forester):
    hnc.needs("keys")
    forester.use(hnc)
    acme, globex = hnc.namespace(hnc.name("acme")), hnc.namespace(hnc.name("globex"))
    shop = hnc.namespace(hnc.name("shop"), acme)
    web = hnc.subnamespace(hnc.name("web"), acme)
    hnc.webhooks_off()
    hnc.stop_manager()
    changes = [["label", globex, "env=dev"], ["move", shop, "--root"], ["delete", web]]
    forester.run("create", hnc.name("api"), "--parent", globex, "--yes", "--timeout=1s", status=3)
    for change in changes:
        for _ in "first", "again":
            result = forester.run(*change, "--yes", "--timeout=1s", status=3)
            assert "controller" in result.stderr and "already applied" not in result.stdout
    assert "a finalizer" in result.stderr and "not terminating yet" in result.stderr
    assert "will be deleted" not in result.stdout
    hnc.start_manager()
    for change in changes[:2]:
        forester.run(*change, "--yes", "--timeout=60s")
    assert hnc.labels_of(globex)["env"] == "dev"


def test_a_policy_that_refuses_the_namespace_behind_an_anchor_is_quoted(hnc, forester):
    forester.use(hnc)
    acme, name = hnc.namespace(hnc.name("acme")), hnc.name("banned")
    api = "/apis/admissionregistration.k8s.io/v1"
    if hnc.request("GET", f"{api}/validatingadmissionpolicies").status != 200:
        pytest.skip("this Kubernetes has no ValidatingAdmissionPolicy")
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["namespaces"]}
    hnc.call("POST", f"{api}/validatingadmissionpolicies", {"metadata": {"name": name}, "spec": {
        "matchConstraints": {"resourceRules": [rule]},
        "validations": [{"expression": f"object.metadata.name != '{name}'", "message": "names need a cost centre"}]}})
    hnc.call("POST", f"{api}/validatingadmissionpolicybindings", {"metadata": {"name": name}, "spec": {
        "policyName": name, "validationActions": ["Deny"]}})
    wait_until(lambda: hnc.request("POST", "/api/v1/namespaces?dryRun=All", manifest("Namespace", name)).status != 201,
               "the policy to take effect")
    hnc.audit.clear()
    first = f"create {hnc.name('first')} --parent {acme}"
    for command, code in [
            (["create", name, "--parent", acme], "NamespaceRefused"),
            (["apply", draft(forester, first, f"create {name} --parent {hnc.name('first')}")], "NamespaceRefused"),
            (["apply", draft(forester, first, f"create {name} --full --parent {hnc.name('first')}", name="full.yaml")],
             "Refused")]:
        plan = forester.json(*command, "--yes", status=1)
        assert codes_of(plan, "error") == {code} and "names need a cost centre" in plan["findings"][0]["message"]
    assert hnc.audit.writes() == []


def test_a_signal_stops_a_draft_between_steps_and_leaves_an_account(trial, forester):
    process = None
    trial.around_writes(after=lambda: trial.written == 6 and process.terminate())  # the first of step 3's five
    process = subprocess.Popen(tied_to_us([forester.program, *trial.apply]), env=forester.environment(),
                               stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    account = process.communicate(timeout=120)[1]
    assert process.returncode == -15 and f"{trial.written} of {WRITES} writes done" in account
    assert re.search(r"written: steps 1-[23]\n", account) and re.search(r"not written: steps [34]-20\n", account)
    again = forester.run(*trial.apply)
    assert "already applied: steps 1-" in again.stdout
    trial.assert_as_planned()


def test_a_tenant_runs_a_draft_in_their_own_subtree(hnc, forester):
    acme = hnc.namespace(hnc.name("acme"))
    shop, web, db, mall = hnc.names("shop", "web", "db", "mall")
    hnc.grant("tenant", "admin", acme)
    wait_until(lambda: hnc.api("tenant").allowed("create", "subnamespaceanchors", HNC, acme), "the tenant's rights")
    forester.use(hnc, "tenant", namespace=acme)
    steps = draft(forester, f"create {shop} --parent {acme}", f"create {web} --parent {shop}",
                  f"create {db} --parent {web}", f"delete {db}", f"cascade {web} on",
                  f"create {mall} --parent {acme} --like {shop}")
    assert re.search(r"(\d+) of \1 effects confirmed\n", forester.run("apply", steps, "--yes").stdout)
    assert hnc.children_of(acme) == [mall, shop] and hnc.children_of(mall) == [f"{mall}-{web}"]
    assert hnc.children_of(web) == [] and hnc.hierarchy(web)["spec"]["allowCascadingDeletion"]
    assert forester.json("apply", steps, "--yes")["writes"] == []
