"""diff and export against a cluster. kubectl does the syncing, and HNC itself decides what comes of it."""

import itertools
import json
import os
import random
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness.api import HNC, manifest
from harness.facts import OWN_KINDS, difference, effects_of, facts_in, read_facts
from harness.installation import binding, deployment
from harness.manifests import admins, anchor, full, modes, quota, secret
from harness.system import find_program, wait_until

pytestmark = pytest.mark.usefixtures("renders")

PAIRS = int(os.environ.get("SYNC_PAIRS", 4))
FIRST_SEED = int(os.environ.get("SYNC_SEED", 0))


def file_of(item):
    return "_".join([item["kind"], item["metadata"].get("namespace", ""), item["metadata"]["name"]]) + ".json"


class Repository:
    """A random forest that HNC accepts, and random edits of it that HNC may not."""

    def __init__(self, seed, prefix, has_keys):
        self.random, self.has_keys = random.Random(seed), has_keys
        self.unused = (f"{prefix}{letter}" for letter in "abcdefghijklmnopqrstuvwxyz")
        self.names, self.files = [], {}
        for _ in range(6):
            self.add_namespace()
        for number in range(4):
            self.add_source(f"s{number}")

    def put(self, *items):
        self.files |= {file_of(item): item for item in items}

    def pick(self, *kinds):
        return self.random.choice([item for item in self.files.values() if item["kind"] in kinds] or [None])

    def labels(self):
        return {"env": self.random.choice(["dev", "prod"])} if self.has_keys and self.random.random() < .4 else None

    def add_namespace(self):
        name, parent = next(self.unused), self.random.choice(self.names or [None])
        if parent and self.random.random() < .45:
            self.put(anchor(name, parent, self.labels()))
        else:
            self.put(*full(name, parent, self.labels(), cascade=self.random.random() < .25))
        self.names.append(name)

    def add_source(self, name=""):
        name, namespace = name or f"s{self.random.randrange(4)}", self.random.choice(self.names)
        exception = self.random.choice([{}, {}, {"none": "true"}, {"treeSelect": self.random.choice(self.names)}])
        self.put(secret(name, namespace, **exception) if name < "s2" else
                 binding(name, "view", self.random.choice(["dev", "sre"]), namespace, "Group"))

    def edit_hierarchy(self):
        old = self.pick("HierarchyConfiguration")
        name = old["metadata"]["namespace"] if old and self.random.random() < .85 else self.random.choice(self.names)
        parent = self.random.choice([None, *self.names])
        self.put(full(name, parent, self.labels(), cascade=self.random.random() < .3)[1])

    def edit_anchor(self):
        if old := self.pick("SubnamespaceAnchor"):
            del self.files[file_of(old)]
            parent = self.random.choice([old["metadata"]["namespace"], self.random.choice(self.names)])
            self.put(anchor(old["metadata"]["name"], parent, self.labels()))

    def remove_file(self):
        del self.files[self.random.choice(list(self.files))]

    def remove_folder(self):
        name = self.random.choice(self.names)
        self.files = {file: item for file, item in self.files.items() if name not in file}

    def edit(self):
        for _ in range(self.random.randint(3, 6)):
            self.random.choice([self.add_namespace, self.add_source, self.edit_hierarchy, self.edit_hierarchy,
                                self.edit_anchor, self.remove_file, self.remove_folder])()

    def write(self, folder):
        folder.mkdir()
        for file, item in self.files.items():
            (folder / file).write_text(json.dumps(item))
        return folder


class Syncer:
    """Syncs the namespaces with one prefix, and lets HNC finish between two changes."""

    def __init__(self, hnc, forester, prefix):
        self.hnc, self.api, self.forester, self.prefix = hnc, hnc.api("harness"), forester, prefix
        self.command = [find_program("kubectl"), "--kubeconfig", forester.env["KUBECONFIG"], "--cache-dir",
                        forester.home / prefix]

    def objects(self):
        items = [item | {"kind": kind, "apiVersion": manifest(kind, "")["apiVersion"]}
                 for kind in [*OWN_KINDS[:3], "HNCConfiguration", "RoleBinding", "Secret"]
                 for item in self.api.items(kind)]
        return [item for item in items if item["kind"] == "HNCConfiguration"
                or item["metadata"].get("namespace", item["metadata"]["name"]).startswith(self.prefix)]

    def at_rest(self):
        def rests():
            items = self.objects()
            if any("deletionTimestamp" in item["metadata"] or item.get("status", {}).get("status") == "Missing"
                   for item in items):
                return None
            dump = json.dumps([deployment(self.hnc.variant.flags()), *items])
            settled = self.forester.json("snapshot", "-f", "-", stdin=dump)["items"]
            return (facts_in(items), grants_in(items)) == (facts_in(settled), grants_in(settled)) and items
        return wait_until(rests, f"HNC to finish with {self.prefix}", timeout=120)

    def kubectl(self, verb, files):
        """Returns those that are refused."""
        flags = ["--validate=false"] if verb == "apply" else ["--wait=false", "--ignore-not-found"]
        errors = subprocess.run([*self.command, verb, *flags, *(f"-f={file}" for file in files)], text=True,
                                capture_output=True, timeout=120).stderr
        return [file for file in files if f'"{file}"' in errors]

    def retry(self, verb, files, is_unchanged=lambda file: False):
        while files:
            refused = []
            for unchanged, group in itertools.groupby(files, is_unchanged):
                for batch in [list(group)] if unchanged else [[file] for file in group]:
                    refused += self.kubectl(verb, batch)
                    self.at_rest()
            if refused == files:
                break
            files, is_unchanged = refused, lambda file: False
        return files

    def sync(self, new, old):
        applied = sorted(new.iterdir(), key=lambda file: (not file.name.startswith("Namespace"), file.name))
        refused = self.retry("apply", applied, lambda file: (old / file.name).exists()
                             and (old / file.name).read_text() == file.read_text())
        pruned = sorted((file for file in old.iterdir() if not (new / file.name).exists()), key=lambda file: (
            not file.name.startswith("Sub"), not file.name.startswith("Namespace"), file.name))
        return refused, self.retry("delete", pruned)


def grants_in(items):
    return {(item["metadata"]["namespace"], f"group {subject['name']}") for item in items
            if item["kind"] == "RoleBinding" for subject in item["subjects"]}


def sync_a_pair(hnc, forester, seed):
    prefix = hnc.name(f"p{seed}-")
    repository, syncer = Repository(seed, prefix, hnc.has("keys")), Syncer(hnc, forester, prefix)
    old = repository.write(forester.home / f"old-{seed}")
    wait_until(lambda: not syncer.kubectl("apply", [old / file for file in repository.files]), "the base to apply")
    before = syncer.at_rest()
    repository.edit()
    new = repository.write(forester.home / f"new-{seed}")
    plan = forester.json("diff", new, "--base", old, status=None)
    refused, unpruned = syncer.sync(new, old)
    after = syncer.at_rest()

    assert effects_of(plan) == difference(facts_in(before), facts_in(after)), seed
    for gained, grants in (True, grants_in(after) - grants_in(before)), (False, grants_in(before) - grants_in(after)):
        assert {(name, each["subject"]) for each in plan["access"] if each["gained"] == gained
                for name in each["namespaces"]} == grants, seed
    errors = [each for each in plan["findings"] if each["level"] == "error" and each["code"] != "PrunedInUse"]
    moved = {Path(each["file"]).name.split("_")[2] for each in errors if each["code"] == "AnchorMoved"}
    unpruned = [file for file in unpruned if not (file.name.startswith("Sub") and file.name.split("_")[2] in moved)]
    assert {Path(each["file"]) for each in errors} == {*refused, *unpruned}, seed
    return plan


@pytest.mark.real_hnc
def test_kubectl_does_to_hnc_what_diff_predicts(hnc, forester):
    """SYNC_PAIRS and SYNC_SEED choose more pairs, or others."""
    hnc.apply(modes())
    forester.use(hnc)
    with ThreadPoolExecutor(4) as pool:
        plans = list(pool.map(lambda seed: sync_a_pair(hnc, forester, seed), range(FIRST_SEED, FIRST_SEED + PAIRS)))
    assert any(plan["effects"] for plan in plans) and not all(plan["allowed"] for plan in plans)


def test_an_export_rebuilds_the_forest_and_does_not_drift(hnc, forester):
    hnc.needs("keys", "quotas")
    acme, shop, web, dev = hnc.names("acme", "shop", "web", "dev")
    hnc.apply(modes())
    hnc.namespace(acme, labels={"tier": "gold"})
    hnc.configure(acme, allowCascadingDeletion=True, labels=[{"key": "env", "value": "prod"}])
    hnc.subnamespace(dev, hnc.subnamespace(web, hnc.namespace(shop, acme), {"team": "web"}))
    for item in [admins(acme), quota(shop, {"cpu": "4"}), secret("token", acme) | {"stringData": {"k": "hush"}},
                 manifest("Role", "reader", shop, rules=[{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}]),
                 manifest("ConfigMap", "proxy", acme, annotations={f"propagate.{HNC}/treeSelect": web})]:
        hnc.apply(item)

    def facts(prefix=hnc.prefix):
        return {tuple(word.replace(prefix, "") for word in (*key, value))
                for key, value in read_facts(hnc, prefix).items()
                if not key[2].startswith(("secrets/", "configmaps/kube-root"))}

    wait_until(lambda: sum(fact[:2] == ("dev", "object") for fact in facts()) == 3, "the copies")
    original = facts()
    forester.use(hnc)
    forester.run("export", acme, "--into", "git")
    text = "".join(path.read_text() for path in (forester.home / "git").rglob("*.yaml"))
    for unwanted in "kind: Secret", "hush", "status:", "resourceVersion", "uid:", "inherited-from", "tree.hnc":
        assert unwanted not in text
    assert "exists" in forester.run("export", acme, "--into", "git", status=2).stderr
    assert forester.json("diff", "git", "--exit-code")["findings"] == []

    hnc.subnamespace(hnc.name("extra"), web)
    hnc.configure(acme, labels=[{"key": "env", "value": "dev"}])
    drift = forester.json("diff", "git", "--exit-code", status=1)
    assert (acme, "label", "env", "dev", "prod") in effects_of(drift) and drift["notInFiles"] == [hnc.name("extra")]

    # Under other names the cluster is as good as empty, and no deletion has to be waited for.
    anew = f"new-{hnc.prefix}"
    for path in (forester.home / "git").rglob("*.yaml"):
        renamed = str(path.relative_to(forester.home / "git")).replace(hnc.prefix, anew)
        forester.write(f"anew/{renamed}", path.read_text().replace(hnc.prefix, anew))
    hnc.kubectl("apply", "-k", forester.home / "anew")
    wait_until(lambda: facts(anew) == original, lambda: f"the same forest: {facts(anew) ^ original}")
    assert hnc.get("Role", "reader", f"{anew}dev")["rules"] and hnc.labels_of(f"{anew}acme")["tier"] == "gold"
