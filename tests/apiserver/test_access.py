"""access, grant and revoke: on files, against the API server's own verdicts, and on HNC."""

import pytest

from harness.api import HNC, RBAC
from harness.installation import binding
from harness.manifests import bound


@pytest.fixture
def staged(cluster, forester):
    cluster.namespace("shop", cluster.namespace("acme"))
    cluster.namespace("other")
    source = bound("both", "admin", "acme", ("Group", "sre"), ("Group", "dev"))
    cluster.apply(source)
    cluster.apply(bound("both", "admin", "shop", ("Group", "sre"), ("Group", "dev"),
                        labels={f"{HNC}/inherited-from": "acme"}))
    cluster.apply(binding(cluster.name("sre"), "admin", "sre", "", "Group"))
    forester.use(cluster)
    return cluster


def test_a_revocation_is_unconfirmed_until_the_copies_follow(staged, forester):
    result = forester.run("revoke", "acme", "admin", "group:dev", "--yes", "--timeout", "1s", status=3)
    assert "the subjects of RoleBinding both in shop" in result.stdout + result.stderr


def test_cluster_bindings_are_read_only_when_they_matter(staged, forester):
    def reads():
        return [request for request in staged.audit.requests("admin") if request.resource.startswith("clusterrole")]

    for words in ["tree"], ["check"], ["describe", "shop"], ["cascade", "shop", "on", "--dry-run"]:
        forester.run(*words)
    terminal = forester.terminal()
    terminal.wait_for("live", "shop")
    assert reads() == []
    lost = forester.json("move", "shop", "--parent", "other", "--dry-run")["access"]
    assert [each["subject"] for each in lost] == ["group dev"] and reads()
    forester.write("snapshot.yaml", forester.run("snapshot").stdout)
    assert forester.json("access", "-f", "snapshot.yaml") == forester.json("access")


def test_what_cannot_be_read_is_said(staged, forester):
    forester.use(staged, "viewer")
    assert set(forester.json("access")["unread"]) == {f"{name}.{RBAC}" for name in (
        "roles", "rolebindings", "clusterrolebindings")}
    staged.admit("admin", "acme", "shop")
    forester.use(staged, "tenant")
    result = forester.run("access", "shop")
    assert "group sre" in result.stdout and "ClusterRoleBindings could not be read" in result.stderr
