"""check --watch, and its metrics."""

import re
from contextlib import ExitStack

import pytest

from harness.manifests import quota
from harness.monitoring import samples, watching
from harness.system import wait_until


@pytest.fixture
def watch(forester):
    with ExitStack() as watches:
        yield lambda *words: watches.enter_context(watching(forester, *words))


def test_a_viewer_hears_once_of_each_change_and_of_outages(cluster, forester, tcp_relay, watch):
    cluster.namespace("shop", cluster.namespace("acme"))
    cluster.anchor("shop", "default", state="Conflict")
    forester.use(cluster, "viewer", tcp_relay.url)
    alerts = watch("-o", "json")
    assert [alerts.event(), alerts.event()] == [("live",), ("opened", "AnchorConflict", "default")]
    cluster.apply(quota("acme", {"cpu": "10"}, {"cpu": "8"}))
    assert alerts.event() == ("opened", "QuotaNearlyFull", "acme")
    cluster.apply(quota("acme", {"cpu": "10"}, {"cpu": "9"}))
    cluster.delete("SubnamespaceAnchor", "shop", "default")
    assert alerts.event() == ("resolved", "AnchorConflict", "default")
    tcp_relay.refuse()
    assert alerts.event() == ("stale",)
    cluster.apply(quota("acme", {"cpu": "10"}, {"cpu": "1"}))
    tcp_relay.restore()
    assert [alerts.event(), alerts.event()] == [("live",), ("resolved", "QuotaNearlyFull", "acme")]
    assert {request.verb for request in cluster.audit.requests("viewer")} <= {"get", "list", "watch"}


def test_it_outlasts_a_server_that_is_down_at_the_start_and_keeps_to_its_subtree(cluster, forester, tcp_relay, watch):
    for name in "acme", "other":
        cluster.apply(quota(cluster.namespace(name), {"pods": "2"}, {"pods": "2"}))
    forester.use(cluster, "viewer", tcp_relay.url)
    tcp_relay.refuse()
    alerts = watch("acme")
    assert alerts.next().split()[1] == "stale"
    tcp_relay.restore()
    assert alerts.next().split()[1] == "live"
    assert re.search(r"Z opened +warning QuotaFull acme: .*100% of its pods in use \(2 of 2\)", alerts.next())
    cluster.delete("HierarchicalResourceQuota", "compute", "acme")
    assert re.search("resolved .* acme: ", alerts.next())


def test_the_metrics_file_follows_the_cluster_and_says_when_it_is_stale(cluster, forester, tcp_relay):
    cluster.apply(quota(cluster.namespace("acme"), {"cpu": "1500m"}, {"cpu": "100m"}))
    forester.use(cluster, "viewer", tcp_relay.url)
    path = forester.write("metrics/forester.prom", "")
    full = 'problems{code="QuotaFull",level="warning",namespace="acme"}'

    def wait_for(**wanted):
        return wait_until(lambda: found if wanted.items() <= (found := samples(path.read_text())).items() else None,
                          lambda: f"{wanted} in {path.read_text()}")

    with watching(forester, "--metrics-file", path):
        found = wait_for(up=1)
        assert found['quota_used{namespace="acme",quota="compute",resource="cpu"}'] == 0.1 and full not in found
        with path.open() as opened_earlier:
            cluster.apply(quota("acme", {"cpu": "1500m"}, {"cpu": "1500m"}))
            found = wait_for(**{full: 1})
            assert full not in samples(opened_earlier.read())
        assert found.keys() == samples(forester.run("check", "-o", "prometheus").stdout).keys()
        tcp_relay.refuse()
        assert wait_for(up=0)[full] == 1
        assert samples(forester.run("check", "-o", "prometheus", status=3).stdout)["up"] == 0
        tcp_relay.restore()
        wait_for(up=1)
    assert samples(path.read_text())["up"] == 0
    assert list(path.parent.iterdir()) == [path] and path.stat().st_mode & 0o044


def test_a_metrics_file_that_cannot_be_written_is_refused_at_once(cluster, forester):
    forester.use(cluster)
    assert "cannot write the metrics" in forester.run("check", "--watch", "--metrics-file", "no/x", status=2).stderr
    assert "regular file" in forester.run("check", "--watch", "--metrics-file", forester.home, status=2).stderr
    assert "needs --watch" in forester.run("check", "--metrics-file", "x", status=2).stderr
