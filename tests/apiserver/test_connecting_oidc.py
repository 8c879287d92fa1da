"""An expired OIDC id-token is renewed, and kubectl can go on with what is left in the kubeconfig."""

import base64
import json
import time
from contextlib import closing
from urllib.parse import parse_qsl, quote

import pytest
import yaml

from harness import faults
from harness.http_relay import HttpRelay
from harness.judge import Judge, encoded

UNREACHABLE = 3
SECRET = "s3/cr+t"


def jwt(seconds_left, serial=0):
    claims = json.dumps({"exp": int(time.time()) + seconds_left, "jti": serial, "name": "???>>>"}).encode()
    return "e30." + base64.urlsafe_b64encode(claims).decode().rstrip("=") + ".c2ln"


class Provider:
    """Takes each refresh token once. The cluster's relay takes the id-tokens that it has issued for the admin's."""

    def __init__(self, cluster, relay):
        self.issued, self.refresh_token, self.secret_in_header, self.lifetime = [], "refresh-0", True, 3600
        self.site = HttpRelay(cluster)
        self.site.inject(self._describe, path=r"^/realm/\.well-known/openid-configuration$", times=None)
        self.site.inject(self._renew, method="POST", path=r"^/token/\?p=1$", times=None)
        self.config = {"idp-issuer-url": f"{self.site.url}/realm/", "client-id": "kube", "client-secret": SECRET,
                       "idp-certificate-authority-data": encoded(cluster.server_ca.cert),
                       "id-token": jwt(-60), "refresh-token": self.refresh_token}

        def authenticate(exchange):
            if exchange.asked.headers.get("authorization", "").removeprefix("Bearer ") in self.issued[-1:]:
                exchange.asked.headers["authorization"] = f"Bearer {cluster.tokens['admin']}"
            exchange.forward()

        relay.inject(authenticate, times=None)

    def _describe(self, exchange):
        exchange.reply(200, json.dumps({"token_endpoint": f"{self.site.url}/token/?p=1"}).encode(), faults.JSON)

    def _renew(self, exchange):
        form = dict(parse_qsl(exchange.asked.body.decode()))
        basic = "Basic " + base64.b64encode(f"kube:{quote(SECRET, safe='')}".encode()).decode()
        if not (exchange.asked.headers.get("authorization") == basic if self.secret_in_header else
                (form.get("client_id"), form.get("client_secret")) == ("kube", SECRET)):
            status, answer = 401, {"error": "invalid_client"}
        elif (form["grant_type"], form["refresh_token"]) != ("refresh_token", self.refresh_token):
            status, answer = 400, {"error": "invalid_grant", "error_description": f"{form['refresh_token']} is spent"}
        else:
            self.issued.append(jwt(self.lifetime, len(self.issued)))
            self.refresh_token = f'refresh #{len(self.issued)}: "&\\1'
            status, answer = 200, {"id_token": self.issued[-1], "refresh_token": self.refresh_token,
                                   "access_token": "unused", "token_type": "Bearer"}
        exchange.reply(status, json.dumps(answer).encode(), faults.JSON)


@pytest.fixture
def provider(cluster, http_relay):
    made = Provider(cluster, http_relay)
    with closing(made.site):
        yield made


@pytest.fixture
def judge(cluster, forester):
    return Judge(cluster, forester)


@pytest.fixture
def kubeconfig(judge, provider, http_relay):
    return judge.config({"auth-provider": {"name": "oidc", "config": provider.config}}, {"server": http_relay.url})


@pytest.mark.parametrize("spell", [json.dumps, lambda data: "# a remark\r\n" + yaml.dump(data, line_break="\r\n")])
def test_only_the_tokens_change_in_the_file_and_kubectl_uses_them(forester, judge, provider, kubeconfig, spell):
    real = forester.write("dotfiles/kubeconfig", spell(kubeconfig))
    real.chmod(0o600)
    link = forester.home / ".kube" / "config"
    link.parent.mkdir()
    link.symlink_to(real)
    expected = real.read_bytes()
    assert "default" in forester.run("tree", "--read-only").stdout
    for old, new in (provider.config["id-token"], provider.issued[0]), ("refresh-0", provider.refresh_token):
        expected = expected.replace(f'"{old}"'.encode(), old.encode()).replace(old.encode(), json.dumps(new).encode())
    assert real.read_bytes() == expected
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o600 and list(link.parent.iterdir()) == [link]
    judge.both_connect()
    assert len(provider.issued) == 1


def test_kubectl_and_forester_renew_in_turns(forester, judge, provider, kubeconfig):
    provider.lifetime = 5  # too short to be used by the next command
    forester.write(".kube/config", kubeconfig)
    for _ in range(2):
        forester.run("tree")
        issued = len(provider.issued)
        judge.kubectl()
        assert len(provider.issued) > issued
    forester.run("tree")


@pytest.mark.parametrize("id_token", [None, "opaque", jwt(3600)], ids=["missing", "opaque", "rejected"])
def test_a_token_that_is_of_no_use_is_renewed(forester, provider, kubeconfig, id_token):
    provider.secret_in_header = False
    provider.config["id-token"] = id_token
    forester.write(".kube/config", kubeconfig)
    assert "default" in forester.run("tree").stdout
    assert len(provider.issued) == 1


def test_a_running_screen_renews_when_its_token_is_revoked(cluster, forester, provider, kubeconfig, http_relay):
    forester.write(".kube/config", kubeconfig)
    terminal = forester.terminal()
    terminal.wait_for("● live")
    provider.issued.append("someone else's")
    http_relay.cut()
    terminal.wait_for("● live", cluster.namespace(cluster.name("shop")))


@pytest.mark.parametrize("fields, words", [
    ({"refresh-token": "old-one"}, "the provider refused (invalid_grant: … is spent). Log in again"),
    ({"client-secret": "wrong"}, "invalid_client"),
    ({"idp-certificate-authority-data": None}, "an authority that this machine trusts")])
def test_a_failure_to_renew_is_explained_and_changes_nothing(forester, provider, kubeconfig, fields, words):
    provider.config |= fields
    before = (path := forester.write(".kube/config", kubeconfig)).read_bytes()
    message = forester.run("tree", status=UNREACHABLE).stderr
    assert "cannot renew the OIDC id-token of user admin" in message and words in message
    assert path.read_bytes() == before


def test_a_refresh_token_that_cannot_be_stored_is_warned_of(forester, provider, kubeconfig):
    before = (path := forester.write(".kube/config", kubeconfig)).read_bytes()
    lock = forester.write(".kube/config.lock", "")
    assert "could not be stored" in forester.run("tree").stderr
    assert path.read_bytes() == before and lock.exists()
