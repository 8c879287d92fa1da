"""A long-running client says when it is stale, and is right again once the fault is over."""

import os
import random
import signal
import time

import pytest

from harness import faults
from harness.api import manifest
from harness.cluster import pairs
from harness.etcd import key_of
from harness.follower import FOLLOWED
from harness.installation import binding
from harness.system import wait_until

LASTING_FAULTS = {"403": faults.status(403), "429": faults.too_many_requests, "html-502": faults.html_page(502),
                  "html-200": faults.html_page(200), "401": faults.unauthorized,
                  "hang-up": faults.lose_request}


@pytest.fixture
def forest(cluster):
    cluster.subnamespace("web", cluster.namespace("shop", cluster.namespace("acme")))


@pytest.fixture
def via_http(cluster, forest, forester, http_relay, follow):
    forester.use(cluster, server=http_relay.url)
    follower = follow()
    follower.wait_current("web")
    wait_until(lambda: http_relay.open_watches("/rolebindings"), "the watches")
    return follower


@pytest.fixture
def via_tcp(cluster, forest, forester, tcp_relay, follow):
    forester.use(cluster, server=tcp_relay.url)
    follower = follow()
    follower.wait_current("web")
    return follower


def change_behind_its_back(cluster):
    cluster.namespace("data", "acme")
    cluster.set_parent("shop", "data")
    cluster.delete("SubnamespaceAnchor", "web", "shop")


def lists(relay):
    return [request for request in relay.requests if not request.is_watch and "resourceVersion" in request.path]


def test_a_watch_that_ends_resumes_without_a_list(cluster, http_relay, via_http):
    listed = len(lists(http_relay))
    http_relay.end_watches()
    change_behind_its_back(cluster)
    via_http.wait_equal(cluster)
    http_relay.cut()
    cluster.namespace("later")
    via_http.wait_equal(cluster)
    assert len(lists(http_relay)) == listed


def test_an_expired_watch_is_made_up_by_a_list(cluster, http_relay, via_http):
    hold = faults.Hold(then=faults.expired_watch)
    http_relay.inject(hold, path="/subnamespaceanchors", watch=True)
    http_relay.end_watches("/subnamespaceanchors")
    change_behind_its_back(cluster)
    hold.release()
    via_http.wait_equal(cluster)


@pytest.mark.parametrize("last_event", [None, faults.EXPIRED], ids=["watch", "list"])
def test_a_cut_in_mid_object_loses_nothing(cluster, http_relay, via_http, last_event):
    cut = http_relay.inject(faults.cut_mid_object, path="/hierarchyconfigurations", times=2)
    http_relay.end_watches("/hierarchyconfigurations", last_event)
    change_behind_its_back(cluster)
    assert cut.wait_hit(2).is_watch == (last_event is None)
    via_http.wait_equal(cluster)


def test_a_watch_that_is_never_answered_makes_the_forest_stale(cluster, http_relay, via_http):
    hold = faults.Hold()
    http_relay.inject(hold, path="/subnamespaceanchors", watch=True, times=None)
    http_relay.end_watches("/subnamespaceanchors")
    via_http.wait_stale()
    hold.release()
    change_behind_its_back(cluster)
    via_http.wait_equal(cluster)


@pytest.mark.parametrize("name", LASTING_FAULTS)
def test_stale_during_a_fault_and_right_after_it(cluster, http_relay, via_http, name):
    rule = http_relay.inject(LASTING_FAULTS[name], times=15)
    further = faults.Hold(then=LASTING_FAULTS[name])  # a 403 that went on would soon be believed
    http_relay.inject(further, times=None)
    http_relay.cut()
    rule.wait_hit(15)
    state = via_http.wait_stale()
    assert state["trouble"] and "web" in state["parents"] and not state["partial"]
    change_behind_its_back(cluster)
    http_relay.restore()
    further.release()
    via_http.wait_equal(cluster)


@pytest.mark.parametrize("resource", ["namespaces", "hierarchyconfigurations", "subnamespaceanchors"])
def test_what_goes_out_of_sight_never_looks_deleted(cluster, http_relay, via_http, resource):
    """Not even for one turn of the loop, in which a run could take it for HNC's doing. Lists go on working, so the
    forest is current right up to the refusal that is believed."""
    via_http.wait_equal(cluster)
    held = via_http.versions()
    whole = via_http.ask("tally")["fewest_objects"]
    http_relay.inject(faults.status(404), path=rf"/{resource}\?", watch=True, times=None)
    http_relay.end_watches(rf"/{resource}\?")
    wait_until(lambda: len(via_http.versions()) < len(held), "the objects to be forgotten")
    assert via_http.ask()["fewest_objects"] == whole


def test_a_403_after_429s_is_not_believed_at_once(cluster, http_relay, via_http):
    """That is the order in which a restarting server may answer."""
    http_relay.inject(faults.status(429), path="/hierarchyconfigurations", times=5)
    http_relay.inject(faults.status(403), path="/hierarchyconfigurations", times=2)
    http_relay.end_watches("/hierarchyconfigurations")
    via_http.wait_stale()
    via_http.wait_current()
    assert not [request for request in http_relay.requests if "/namespaces/default" in request.path]


def test_rights_that_are_lost_and_given_back(cluster, http_relay, via_http):
    http_relay.inject(faults.status(403), path="/rolebindings", times=None)
    http_relay.end_watches("/rolebindings", last_event=faults.EXPIRED)
    via_http.wait_for(lambda state: state["current"] and state["gaps"], "the gap to be said")
    http_relay.restore()
    via_http.wait_equal(cluster)
    via_http.wait_for(lambda state: state["gaps"] == {}, "the gap to close")


def test_a_user_who_may_list_but_not_watch_is_kept_up_by_lists(cluster, forest, forester, http_relay, follow):
    http_relay.inject(faults.status(403), watch=True, times=None)
    forester.use(cluster, server=http_relay.url)
    follower = follow()
    follower.wait_current("web")
    change_behind_its_back(cluster)
    follower.wait_equal(cluster)


def test_a_restart_of_the_api_server(cluster, forest, forester, follow):
    forester.use(cluster, "viewer")
    follower = follow()
    gaps = follower.wait_current("web")["gaps"]
    cluster.stop_api_server()
    assert "web" in follower.wait_stale()["parents"]
    cluster.start_api_server()
    change_behind_its_back(cluster)
    follower.wait_for(lambda state: state["current"] and state["parents"]["shop"] == "data" and state["gaps"] == gaps
                      and not state["partial"], "it to be right again")


def test_a_connection_that_goes_silent_is_replaced(cluster, tcp_relay, via_tcp):
    tcp_relay.go_silent()
    change_behind_its_back(cluster)
    via_tcp.wait_stale()
    connections = tcp_relay.connections
    wait_until(lambda: tcp_relay.connections > connections, "a new connection, which hangs as well")
    tcp_relay.restore()
    via_tcp.wait_equal(cluster)


def test_after_sleep_the_old_connection_is_not_trusted(cluster, tcp_relay, via_tcp):
    os.kill(via_tcp.process.pid, signal.SIGSTOP)
    try:
        tcp_relay.go_silent()
        change_behind_its_back(cluster)
        time.sleep(7)  # the fault itself
    finally:
        os.kill(via_tcp.process.pid, signal.SIGCONT)
    assert "after a pause" in via_tcp.wait_stale()["trouble"]
    tcp_relay.restore()
    via_tcp.wait_equal(cluster)


def test_an_expired_token_is_replaced_from_its_file(cluster, forest, forester, tcp_relay, follow):
    config = cluster.kubeconfig_data(server=tcp_relay.url)
    config["users"][0]["user"] = {"tokenFile": str(forester.write("token", "expired"))}
    forester.env["KUBECONFIG"] = forester.write("kubeconfig", config)
    follower = follow()
    follower.wait_for(lambda state: "does not accept the credential" in state["trouble"], "the 401 to be said")
    forester.write("token", cluster.tokens["admin"])
    follower.wait_equal(cluster)


@pytest.mark.parametrize("user", ["admin", "tenant"])
def test_hnc_being_removed_and_installed(cluster, forest, forester, follow, user):
    cluster.grant("tenant", "admin", "acme")
    wait_until(lambda: cluster.api("tenant").allowed("get", "namespaces", namespace="acme"), "the tenant's rights")
    forester.use(cluster, user)
    follower = follow("acme")
    follower.wait_current("acme", "shop")
    cluster.remove_crds()
    follower.wait_for(lambda state: "HNC is not installed" in state["trouble"] and not state["current"], "the news")
    cluster.install_crds()
    cluster.namespace("data", "acme")
    follower.wait_for(lambda state: state["current"] and state["parents"].get("data") == "acme" and state["quotas"],
                      "HNC to be back")


def random_change(cluster, names, chance):
    name, other = chance.choice(names), chance.choice(names)
    item = chance.choice([
        manifest("Namespace", name, labels={"env": str(chance.random())}, spec={"finalizers": ["kubernetes"]}),
        manifest("HierarchyConfiguration", "hierarchy", name,
                 spec={"parent": other, "labels": pairs({"team": str(chance.random())})}),
        manifest("SubnamespaceAnchor", other, name, spec={"labels": pairs({"team": str(chance.random())})}),
        binding(other, "view", str(chance.random()), name)])
    if not (item["kind"] != "Namespace" and chance.random() < 0.3 and cluster.etcd.remove(key_of(item))):
        cluster.etcd.store(item)


def random_fault(relay, chance):
    fault = chance.choice([*LASTING_FAULTS.values(), faults.cut_mid_object, faults.expired_watch,
                           faults.status(500), faults.status(410)])
    path = chance.choice(["", r"/namespaces\?", "/hierarchyconfigurations", "/subnamespaceanchors", "/rolebindings"])
    relay.restore()
    rule = relay.inject(fault, path=path, times=chance.randint(1, 3))
    ending = chance.choice(["cut", "end", "expire"])
    if ending == "cut":
        relay.cut()
    else:
        relay.end_watches(path, last_event=faults.EXPIRED if ending == "expire" else None)
    return rule


def test_after_5000_changes_and_50_faults_the_forest_equals_a_fresh_list(cluster, http_relay, via_http):
    chance = random.Random(1)
    names = [cluster.namespace("n0")]
    for number in range(1, 5001):
        if number % 250 == 0:
            names.append(cluster.namespace(f"n{number}"))
        elif number % 1000 == 499:
            cluster.delete("Namespace", names.pop(0))
        else:
            random_change(cluster, names, chance)
        if number % 100 == 50:
            fault = random_fault(http_relay, chance)
        if number % 100 == 0:
            fault.wait_hit()
        if number % 1000 == 0:  # a later list would hide what an earlier fault has lost
            via_http.wait_equal(cluster)
    assert {kind for kind, _, _ in via_http.versions()} == {*FOLLOWED} and len(via_http.versions()) > 300
