"""The details of a source object: where its copies are, and what uses it."""

import re

import pytest

from harness.api import manifest
from harness.workloads import password


def user_of(secret, namespace, name):
    labels = {"app": name}
    container = {"name": "main", "image": "app", "envFrom": [{"secretRef": {"name": secret}}]}
    return manifest("Deployment", name, namespace, spec={
        "selector": {"matchLabels": labels},
        "template": {"metadata": {"labels": labels}, "spec": {"containers": [container]}}})


@pytest.fixture
def names(cluster, forester):
    top, child, other = cluster.names("top", "child", "other")
    cluster.namespace(child, cluster.namespace(top))
    cluster.namespace(other)
    cluster.create(password("key", top, "x"))
    copy = password("key", child, "x")
    copy["metadata"]["labels"] = {"hnc.x-k8s.io/inherited-from": top}
    cluster.create(copy)
    cluster.patch("HNCConfiguration", "config", spec={"resources": [{"resource": "secrets", "mode": "Propagate"}]})
    for secret, namespace, name in ("key", child, "api"), ("another", child, "worker"), ("key", other, "stranger"):
        cluster.create(user_of(secret, namespace, name))
    cluster.audit.clear()
    forester.use(cluster)
    return top, child


def test_enter_on_a_source_reads_what_uses_it(cluster, forester, names):
    top, child = names
    terminal = forester.terminal(top, size=(160, 50))
    terminal.wait_for("● live")
    terminal.type("3\r")
    terminal.wait_for("Enter copies and users")
    assert not [request for request in cluster.audit.requests("admin") if request.resource == "statefulsets"]
    terminal.press("Enter")
    screen = terminal.wait_for(f"Deployment {child}/api")
    assert re.search(rf"Copied to +{child}\n", screen) and "worker" not in screen and "stranger" not in screen
    terminal.press("Escape")
    terminal.wait_for("3 Propagation")


def test_describe_lists_the_users_with_the_contents(forester, names):
    top, child = names
    assert "/api" not in forester.run("describe", top).stdout
    assert re.search(rf"\nSecret key +Deployment {child}/api\n$", forester.run("describe", top, "--contents").stdout)
