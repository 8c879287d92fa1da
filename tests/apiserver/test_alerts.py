"""check --watch, and quotas that fill up."""

import json
import re
import signal
import subprocess

import pytest

from harness.manifests import quota
from harness.system import tied_to_us, wait_until


class Watch:
    def __init__(self, forester, *words):
        self.log = forester.home / "watch.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(tied_to_us([forester.program, "check", "--watch", *words]), stdout=log,
                                            stdin=subprocess.DEVNULL, env=forester.environment())
        self.seen = 0

    def lines(self):
        return self.log.read_text().split("\n")[:-1]

    def next(self):
        wait_until(lambda: len(self.lines()) > self.seen, lambda: f"another line after {self.lines()}")
        self.seen += 1
        return self.lines()[self.seen - 1]

    def event(self):
        event = json.loads(self.next())
        assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", event["time"])
        return (event["event"], *(event["problem"][key] for key in ("code", "namespace") if "problem" in event))


@pytest.fixture
def watch(forester):
    watches = []
    yield lambda *words: watches.append(Watch(forester, *words)) or watches[-1]
    for each in watches:
        each.process.send_signal(signal.SIGTERM)
        assert each.process.wait(60) == 0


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
