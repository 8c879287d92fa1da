"""The way to the server: TLS, paths, proxies and redirects, with kubectl as the judge."""

from contextlib import ExitStack, closing

import pytest

from harness import faults
from harness.judge import Judge, encoded
from harness.pki import SERVER_NAME
from harness.proxies import Proxy
from harness.system import free_port

UNREACHABLE = 3
NO_CA = {"certificate-authority-data": None}


@pytest.fixture
def judge(cluster, forester):
    return Judge(cluster, forester)


@pytest.fixture
def start_proxy(cluster):
    with ExitStack() as stack:
        def start(scheme, login=""):
            identity = cluster.server_ca.server() if scheme == "https" else None
            return stack.enter_context(closing(Proxy(scheme, cluster.port, login, identity)))
        yield start


def test_a_server_url_may_have_a_path(judge, http_relay):
    def strip_prefix(exchange):
        exchange.asked.path = exchange.asked.path.removeprefix("/k8s/c-1")
        exchange.forward()

    http_relay.inject(strip_prefix, path="^/k8s/c-1/[a-z]", times=None)
    others = http_relay.inject(faults.status(404), times=None)
    judge.install(cluster={"server": f"{http_relay.url}/k8s/c-1/"})
    judge.both_connect()
    assert not others.hits


def test_an_untrusted_server_gets_no_request(cluster, judge, http_relay):
    judge.install(cluster={"server": http_relay.url, "certificate-authority-data": encoded(cluster.client_ca.cert)})
    message = judge.both_fail(status=UNREACHABLE)
    assert http_relay.url in message and "not signed by the given certificate-authority" in message
    judge.install(cluster=NO_CA | {"server": http_relay.url})
    assert "an authority that this machine trusts" in judge.both_fail(status=UNREACHABLE)
    assert not http_relay.requests


def test_a_ca_may_be_one_of_a_bundle(cluster, forester, judge):
    bundle = f"# two\n{cluster.client_ca.cert.read_text()}\n{cluster.server_ca.cert.read_text()}"
    forester.write(".kube/ca", bundle.replace("\n", "\r\n"))
    judge.install(cluster=NO_CA | {"certificate-authority": "ca"})
    judge.both_connect()


def test_verification_can_be_turned_off(judge):
    judge.install(cluster=NO_CA | {"insecure-skip-tls-verify": True, "tls-server-name": "wrong.test"})
    judge.both_connect()


def test_tls_server_name_is_the_name_that_is_checked(judge, http_relay):
    judge.install(cluster={"server": http_relay.url, "tls-server-name": "wrong.test"})
    assert "not for the name wrong.test" in judge.both_fail(status=UNREACHABLE)
    judge.both_connect("--tls-server-name", SERVER_NAME)
    assert {f"https://{request.headers['host']}" for request in http_relay.requests} == {http_relay.url}


@pytest.mark.parametrize("scheme", ["http", "https", "socks5"])
def test_proxy_url_carries_the_connection_and_resolves_the_name(cluster, judge, start_proxy, scheme):
    proxy = start_proxy(scheme, login="me:p@ss")
    target = f"{SERVER_NAME}:{cluster.port}"
    judge.install(cluster={"server": f"https://{target}", "proxy-url": f"{scheme}://me:p%40ss@{proxy.address}"})
    judge.both_connect(env={"NO_PROXY": "*", "no_proxy": "*"})
    assert set(proxy.targets) == {target}
    assert cluster.tokens["admin"] not in proxy.heard


@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_a_proxy_is_asked_for_the_server_and_not_for_its_tls_name(cluster, judge, start_proxy, scheme):
    proxy = start_proxy(scheme)
    judge.install(cluster={"server": "https://inner.test:6443", "tls-server-name": SERVER_NAME, "proxy-url": proxy.url})
    judge.both_connect()
    assert set(proxy.targets) == {"inner.test:6443"}


@pytest.mark.parametrize("variable, scheme", [("HTTPS_PROXY", "http"), ("https_proxy", "socks5")])
def test_the_proxy_variables_are_followed(cluster, judge, start_proxy, variable, scheme):
    proxy = start_proxy(scheme)
    judge.install(cluster={"server": f"https://{SERVER_NAME}"})
    judge.both_connect(env={variable: proxy.url, "NO_PROXY": f".{SERVER_NAME},{SERVER_NAME}:1"})
    assert set(proxy.targets) == {f"{SERVER_NAME}:443"}


def test_the_proxy_variables_do_not_apply_to_loopback(judge, start_proxy):
    proxy = start_proxy("http")
    judge.install()
    judge.both_connect(env=dict.fromkeys(["HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"], proxy.url))
    assert not proxy.targets


@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_a_proxy_that_refuses_is_named_without_its_password(judge, start_proxy, scheme):
    proxy = start_proxy(scheme, login="me:right")
    judge.install(cluster={"proxy-url": f"{scheme}://me:hush@{proxy.address}"})
    message = judge.both_fail(status=UNREACHABLE)
    assert proxy.address in message and "password" in message and "hush" not in message


def test_a_refused_connection_names_who_refused(judge):
    closed = f"127.0.0.1:{free_port()}"
    judge.install(cluster={"server": f"https://{closed}"})
    assert f"https://{closed}: connection refused" in judge.both_fail(status=UNREACHABLE)
    judge.install(cluster={"proxy-url": f"http://{closed}"})
    assert f"through the proxy http://{closed}: connection refused" in judge.both_fail(status=UNREACHABLE)


def test_a_redirect_is_not_followed(cluster, forester, http_relay):
    forester.use(cluster, server=http_relay.url)
    http_relay.inject(faults.redirect(f"{cluster.url}/api/v1/namespaces"), times=None)
    assert "redirect" in forester.run("tree", status=UNREACHABLE).stderr
    assert not cluster.audit.requests()


def test_requests_share_one_connection(cluster, forester, tcp_relay):
    forester.use(cluster, server=tcp_relay.url)
    forester.run("tree", "-o", "name")
    assert len(cluster.audit.requests()) > 1 and tcp_relay.connections == 1
