"""export and diff against HNC: what is exported does not drift, and rebuilds the forest."""

import pytest

from harness.api import HNC, manifest
from harness.facts import effects_of, read_facts
from harness.manifests import admins, modes, quota, secret
from harness.system import wait_until

pytestmark = pytest.mark.usefixtures("renders")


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
    hnc.kubectl("apply", "--server-side", "-k", forester.home / "anew")
    wait_until(lambda: facts(anew) == original, lambda: f"the same forest: {facts(anew) ^ original}")
    assert hnc.get("Role", "reader", f"{anew}dev")["rules"] and hnc.labels_of(f"{anew}acme")["tier"] == "gold"
