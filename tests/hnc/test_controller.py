"""Previews held against what HNC's own controller then does, in both directions: nothing missed, nothing invented."""

import json
import random
import shlex

import pytest

from harness.api import HNC, manifest
from harness.cluster import pairs
from harness.facts import codes_of, difference, effects_of, facts_in, read_facts
from harness.manifests import admins, modes, secret
from harness.system import wait_until

pytestmark = pytest.mark.real_hnc


class Trial:
    """In a command, @ stands for the test's prefix."""

    def __init__(self, hnc, forester):
        self.hnc, self.forester = hnc, forester
        forester.use(hnc)

    def words(self, command):
        return shlex.split(command.replace("@", self.hnc.prefix))

    def facts(self):
        return read_facts(self.hnc, self.hnc.prefix)

    def settled(self):
        """The facts, once the controller has done all that settling them offline would."""
        def once_settled():
            snapshot = self.forester.run("snapshot", "-o", "json").stdout
            due = facts_in(self.forester.json("-f", "-", "snapshot", stdin=snapshot)["items"], self.hnc.prefix)
            return due == self.facts() and due

        return wait_until(once_settled, "HNC to settle")

    def change(self, command):
        before = self.settled()
        plan = json.loads(self.forester.run(*self.words(command), "--dry-run=client", "-o", "json", status=None).stdout)
        self.forester.run(*self.words(command), "--yes", "--force", status=0 if plan["allowed"] else 1)
        predicted = {effect for effect in effects_of(plan) if not effect[0] or effect[0].startswith(self.hnc.prefix)}
        assert difference(before, self.settled()) == predicted, command
        return plan


@pytest.fixture
def trial(hnc, forester):
    acme, globex, shop, web, api = hnc.names("acme", "globex", "shop", "web", "api")
    hnc.patch("HNCConfiguration", "config", spec={"resources": [{"resource": "secrets", "mode": "Propagate"}]})
    for name, env in (acme, "prod"), (globex, "dev"):
        hnc.namespace(name)
        hnc.configure(name, labels=pairs(hnc.managed({"env": env})))
        hnc.create(admins(name))
    hnc.namespace(shop, acme)
    hnc.subnamespace(web, shop, hnc.managed({"team": "web"}))
    hnc.namespace(api, web)
    hnc.create(secret("key", web))
    hnc.create(secret("key", globex, **{"select": "env=dev"} if hnc.has("keys") else {"treeSelect": shop}))
    hnc.create(secret("tls", acme))
    return Trial(hnc, forester)


def test_each_kind_of_edit_does_what_its_preview_said(trial, hnc):
    """What the installation lacks is refused."""
    needs = {"label": "keys", "annotate": "keys", "quota": "quotas", "mode": "AllowPropagate"}
    label = " --label team=new" * hnc.has("keys")
    for command in [
            "label @web @api team=new", "annotate @acme linkerd.io/inject=enabled", "cascade @shop on",
            f"create @db --parent @shop{label}", f"create @ops --full --parent @acme{label}",
            "convert @web full", "convert @api sub", "move @db --parent @globex --reanchor",
            "propagate secrets/tls -n @acme --tree-select !@web", "propagate secrets/tls -n @acme --default",
            "quota @acme compute cpu=4 secrets=50", "quota @acme compute cpu-", "quota @acme compute --delete",
            "mode secrets AllowPropagate", "mode secrets Propagate"]:
        feature = needs.get(command.split()[0])
        assert bool(trial.change(command)["effects"]) == (not feature or hnc.has(feature)), command
    assert "Overwrite" in codes_of(trial.change("move @shop --parent @globex"), "warning")
    assert trial.change("convert @web sub")["effects"]
    assert trial.change("convert @api full")["effects"]
    assert "Orphans" in codes_of(trial.change("delete @web"), "warning")
    assert "Adopts" in codes_of(trial.change("create @web --full --parent @acme"), "warning")
    assert "CopiesRemoved" in codes_of(trial.change("mode secrets Remove"), "warning")


def test_the_suggested_fixes_repair_a_broken_forest(trial, hnc, forester):
    acme, globex, shop, web, api = hnc.names("acme", "globex", "shop", "web", "api")
    hnc.webhooks_off()
    hnc.configure(acme, parent=shop)
    hnc.configure(globex, parent="kube-system", labels=pairs({"unmanaged": "x"}))
    hnc.configure(api, parent=hnc.name("gone"), annotations=pairs({"unmanaged": "x"}))
    hnc.anchor(api, globex)
    hnc.anchor("kube-public", globex)
    hnc.apply(manifest("Namespace", shop, annotations={f"{HNC}/subnamespace-of": acme}))
    hnc.webhooks_on()
    trial.settled()

    def errors():
        return [problem for problem in forester.json("check", status=None)["problems"]
                if problem["level"] == "error" and problem["namespace"].startswith(hnc.prefix)]

    assert {problem["code"] for problem in errors()} == {
        "InCycle", "IllegalParent", "ParentMissing", "IllegalManagedLabel", "IllegalManagedAnnotation",
        "SubnamespaceAnchorMissing", "AnchorConflict", "AnchorForbidden"}
    while remaining := errors():
        assert any(trial.change(problem["fix"].removeprefix("forester "))["effects"] for problem in remaining)


def test_a_conflicting_anchor_outlives_the_namespace_in_its_way(trial, hnc):
    hnc.webhooks_off()
    hnc.anchor(*hnc.names("api", "globex"))
    hnc.webhooks_on()
    assert "Recreated" in codes_of(trial.change("delete @api"), "warning")
    assert trial.change("delete @api --anchor-in @globex")["effects"]


def test_a_deletion_that_is_said_to_stick_does(trial, hnc, forester):
    shop, web = hnc.names("shop", "web")
    hnc.webhooks_off()
    hnc.anchor(web, shop, {"unmanaged": "x"})
    hnc.webhooks_on()
    hnc.configure(shop, allowCascadingDeletion=True)
    trial.settled()
    plan = forester.json("delete", shop, "--yes", "--force", "--timeout=1s", status=3)
    assert "WillStick" in codes_of(plan, "warning")
    wait_until(lambda: "denied the request" in json.dumps(hnc.get("Namespace", shop)["status"]), "the refusal")
    hnc.anchor(web, shop)
    wait_until(lambda: not hnc.get("Namespace", shop), "the deletion to finish", timeout=120)


def test_random_changes_do_what_their_previews_said(trial):
    choose = random.Random(1).choice
    names = ["@acme", "@globex", "@shop", "@web", "@api"]
    templates = ["move {0} --parent {1}", "move {0} --parent {1} --reanchor", "move {0} --root", "convert {0} sub",
                 "convert {0} full", "label {0} env=dev", "label {0} {1} env- team=a", "cascade {0} on",
                 "propagate secrets/tls -n @acme --tree-select {0}"]
    plans = [trial.change(choose(templates).format(choose(names), choose(names))) for _ in range(30)]
    assert sum(bool(plan["effects"]) for plan in plans) >= 10


@pytest.mark.parametrize("flag, selector", [("--tree-select", "!{}"), ("--select", "!{}.tree.hnc.x-k8s.io/depth")])
def test_the_way_out_of_a_conflict_in_spite_of_an_exception_works(hnc, forester, flag, selector):
    globex, shop, web = hnc.names("globex", "shop", "web")
    hnc.apply(modes())
    hnc.namespace(globex)
    hnc.namespace(web, hnc.namespace(shop))
    for name in globex, web:
        hnc.apply(secret("registry", name))
    forester.use(hnc)
    forester.run("propagate", "secrets/registry", "-n", globex, flag, selector.format(web), "--yes")
    refusal = forester.json("move", shop, "--parent", globex, "--dry-run", status=1)["findings"][0]["message"]
    forester.run(*shlex.split(refusal.rpartition(": ")[2]), "--yes")
    forester.run("move", shop, "--parent", globex, "--yes")
    origins = [hnc.get("Secret", "registry", name)["metadata"].get("labels", {}).get("hnc.x-k8s.io/inherited-from")
               for name in (shop, web)]
    assert origins == [globex, None]
    assert "Conflict" in str(forester.json("propagate", "secrets/registry", "-n", globex, flag, selector.format(web),
                                           "--dry-run", status=1)["findings"])
