"""A kubeconfig that works with kubectl works here: its files, their forms, and its users."""

import base64
import json
import shutil
import subprocess
import threading

import pytest

from harness.judge import Judge, encoded

BAD_INPUT, UNREACHABLE = 2, 3
NO_CA = {"certificate-authority-data": None}


@pytest.fixture
def judge(cluster, forester):
    return Judge(cluster, forester)


@pytest.fixture
def private_mounts(judge):
    """Runs both programs where a folder of the test's stands in for one of the system's."""
    unshare = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("this system gives no private mount namespaces")

    def mount(ours, theirs):
        judge.wrapper = [*unshare, "sh", "-c", 'mount --bind "$1" "$2" && shift 2 && exec "$@"', "sh", ours, theirs]
    return mount


def yaml_config(cluster):
    return f"""\
# anchors, merge keys, nulls, YAML 1.1 booleans, wrapped base64, unknown and repeated keys
templates:
  trust: &trust
    certificate-authority-data: |
      {encoded(cluster.server_ca.cert)[:64]}
      {encoded(cluster.server_ca.cert)[64:]}
    server: https://127.0.0.1:1
current-context: superseded
current-context: 'été'
preferences: ~
clusters:
- name: &name "007"
  cluster:
    <<: *trust
    server: {cluster.url}/
    insecure-skip-tls-verify: no
    proxy-url: null
contexts:
- {{name: été, context: {{cluster: *name, user: me}}}}
users:
- name: me
  user: {{token: "{cluster.tokens["admin"]}", Token: other, exec: null}}
---
current-context: from-a-second-document
"""


FORMS = {
    "yaml": lambda text, data: text.encode(),
    "crlf": lambda text, data: text.replace("\n", "\r\n").encode(),
    "bom": lambda text, data: text.encode("utf-8-sig"),
    "utf-16": lambda text, data: text.replace("\n", "\r\n").encode("utf-16"),
    "json": lambda text, data: json.dumps(data).encode(),
    "json-tabs-crlf-bom": lambda text, data: json.dumps(data, indent="\t").replace("\n", "\r\n").encode("utf-8-sig"),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_the_file(cluster, forester, judge, form):
    forester.write(".kube/config", FORMS[form](yaml_config(cluster), judge.config()))
    judge.both_connect()


def test_the_flag_beats_the_variable_which_beats_the_home_file(cluster, forester, judge):
    judge.install()
    viewer = {"KUBECONFIG": cluster.kubeconfig("viewer")}
    judge.both_connect(env={"KUBECONFIG": ""})
    judge.both_connect(user="viewer", env=viewer)
    judge.both_connect("--kubeconfig", cluster.kubeconfig("admin"), env=viewer)
    assert "absent" in judge.both_fail("--kubeconfig", "absent", status=BAD_INPUT)


def test_no_kubeconfig_is_said_and_a_list_never_falls_back_to_home(forester, judge):
    """kubectl is not asked: it would try a default address."""
    assert "no kubeconfig found at" in forester.run("tree", status=BAD_INPUT).stderr
    judge.install()
    assert "KUBECONFIG=absent" in forester.run("tree", status=BAD_INPUT, env={"KUBECONFIG": "absent"}).stderr


def test_the_first_file_of_a_list_to_define_a_name_supplies_it_whole(cluster, forester, judge):
    forester.write("empty", "")
    forester.write("first", {"current-context": "", "users": [
        {"name": "admin", "user": {"token": cluster.tokens["viewer"]}}]})
    forester.write("second", judge.config({"token": cluster.tokens["admin"], "as": "nobody"}))
    forester.write("third", judge.config(cluster={"server": "https://127.0.0.1:1"}) | {"current-context": "other"})
    judge.both_connect(user="viewer", env={"KUBECONFIG": "absent::empty:first:second:third:first"})


@pytest.mark.parametrize("text, cause", [("users: [", "broken:"), ("users:\n- name: a\n- name: a\n", "broken:3:"),
                                         ("users:\n- name: 7\n", "broken:2:")])
def test_one_broken_file_in_a_list_is_fatal(cluster, forester, judge, text, cause):
    forester.write("broken", text)
    assert cause in judge.both_fail(status=BAD_INPUT, env={"KUBECONFIG": f"{cluster.kubeconfig()}:broken"})


def test_so_is_one_that_cannot_be_reached(cluster, forester, judge):
    (forester.home / "loop").symlink_to("loop")
    assert "loop/config" in judge.both_fail(status=BAD_INPUT, env={"KUBECONFIG": f"loop/config:{cluster.kubeconfig()}"})


def test_a_path_is_relative_to_the_file_that_holds_it(cluster, forester, judge):
    pair = cluster.client_ca.client("carol", "system:masters")
    for name, source in {"a/ca": cluster.server_ca.cert, "b/crt": pair.cert, "keys/my key": pair.key}.items():
        forester.write(name, source.read_bytes())
    data = judge.config({"client-certificate": "./crt", "client-key": "../keys/my key"},
                        NO_CA | {"certificate-authority": "ca"})
    forester.write("b/config", {"users": data.pop("users")})
    forester.write("a/config", data)
    judge.both_connect(user="carol", env={"KUBECONFIG": "a/config:b/config"})


def test_a_client_certificate_in_data_beats_a_token(cluster, judge):
    pair = cluster.client_ca.client("carol", "system:masters")
    judge.install({"client-certificate-data": encoded(pair.cert), "client-key-data": encoded(pair.key),
                   "token": cluster.tokens["admin"]})
    judge.both_connect(user="carol")


@pytest.mark.parametrize("fault", ["another's", "encrypted"])
def test_a_key_that_cannot_be_used_is_named(cluster, forester, judge, fault):
    pair, key = cluster.client_ca.client("carol"), cluster.client_ca.client("other").key
    if fault == "encrypted":
        subprocess.run(["openssl", "pkey", "-in", pair.key, "-aes128", "-passout", "pass:word", "-out", key],
                       check=True)
    judge.install({"client-certificate": str(pair.cert), "client-key": str(key)})
    message = judge.both_fail(status=UNREACHABLE)
    assert "the client certificate and key cannot be used" in message and "Enter PEM" not in message


def test_a_token_file_beats_a_token(cluster, forester, judge):
    judge.install({"tokenFile": "token"})
    assert "cannot read tokenFile" in judge.both_fail(status=BAD_INPUT)
    judge.install({"tokenFile": "token", "token": cluster.tokens["admin"]})
    judge.both_connect()
    forester.write(".kube/token", cluster.tokens["viewer"] + "\r\n")
    judge.both_connect(user="viewer")


def oidc_user(token):
    return {"auth-provider": {"name": "oidc", "config": {
        "idp-issuer-url": "https://127.0.0.1:1", "client-id": "test", "id-token": token}}}


def test_an_oidc_id_token_is_sent(cluster, judge):
    """kubectl wants a JWT that has not expired, and the server signs those for service accounts."""
    cluster.namespace("robots")
    cluster.kubectl("create", "serviceaccount", "robot", "-n", "robots")
    user = "system:serviceaccount:robots:robot"
    cluster.kubectl("create", "clusterrolebinding", cluster.name("robot"), "--clusterrole=view", "--user", user)
    judge.install(oidc_user(cluster.kubectl("create", "token", "robot", "-n", "robots").strip()))
    judge.both_connect(user=user)


@pytest.mark.parametrize("source", ["tokenFile", "oidc"])
def test_a_credential_renewed_on_disk_is_read_after_a_401(cluster, forester, judge, http_relay, source):
    def give(token):
        user = oidc_user(token) if source == "oidc" else {"tokenFile": "token"}
        for name, content in {"token": token, "config": judge.config(user, {"server": http_relay.url})}.items():
            forester.write(f"new-{threading.get_ident()}", content).replace(forester.home / name)

    def renew_then_forward(exchange):
        give(cluster.tokens["admin"])
        exchange.forward()

    give("stale")
    http_relay.inject(renew_then_forward, times=None)
    assert "default" in forester.run("tree", "-o", "name", "--kubeconfig", "config").stdout
    assert http_relay.requests[0].headers["authorization"] == "Bearer stale"


@pytest.mark.parametrize("user, advice", [({"token": "stale"}, "get a new one"), (oidc_user("stale"), "kubectl")])
def test_a_rejected_credential_comes_with_advice(forester, judge, user, advice):
    judge.install(user)
    message = forester.run("tree", status=UNREACHABLE).stderr
    assert "does not accept the credential of user admin" in message and advice in message and "stale" not in message


@pytest.mark.parametrize("user, userinfo", [({"username": "me", "password": "p@ss"}, ""), (None, "me:p%40ss@")])
def test_a_password_is_sent_for_a_gateway_to_check(cluster, judge, http_relay, user, userinfo):
    def gateway(exchange):
        if exchange.asked.headers["authorization"] == "Basic " + base64.b64encode(b"me:p@ss").decode():
            exchange.asked.headers["authorization"] = f"Bearer {cluster.tokens['viewer']}"
        exchange.forward()

    http_relay.inject(gateway, times=None)
    judge.install(user, {"server": http_relay.url.replace("//", f"//{userinfo}")})
    judge.both_connect(user="viewer")


def test_impersonation_sends_what_kubectl_sends(cluster, judge, http_relay):
    judge.install({"token": cluster.tokens["admin"], "as": "zoë", "as-uid": "7", "as-groups": ["system:masters"],
                   "as-user-extra": {"acme.io/why": ["audit"]}}, {"server": http_relay.url})
    judge.both_connect(acting_as="zoë")
    sent = {frozenset((name, value) for name, value in request.headers.items() if name.startswith("impersonate-"))
            for request in http_relay.requests}
    assert [len(headers) for headers in sent] == [4]


def test_every_group_to_impersonate_is_sent(cluster, judge):
    judge.install({"token": cluster.tokens["admin"], "as": "zed", "as-groups": ["a", "system:masters", "b"]})
    judge.both_connect(acting_as="zed")
    judge.install()
    judge.both_connect("--as=zed", "--as-group=a", "--as-group=system:masters", "--as-group=b", acting_as="zed")


def test_flags_choose_and_replace_entries(cluster, forester, judge):
    data = judge.config()
    data["users"] += cluster.kubeconfig_data("viewer")["users"]
    data["clusters"].append({"name": "down", "cluster": {"server": "https://127.0.0.1:1"}})
    data["contexts"].append({"name": "down", "context": {"cluster": "down", "user": "viewer"}})
    forester.write(".kube/config", data | {"current-context": "down"})
    judge.both_connect("--context=test")
    judge.both_connect("--cluster=test", user="viewer")
    judge.both_connect("--cluster=test", "--user=admin")
    judge.both_connect("--cluster=test", "--token", cluster.tokens["admin"])
    judge.both_connect("--server", cluster.url, "--insecure-skip-tls-verify", user="viewer")
    for flag in ("--context", "--cluster", "--user"):
        assert f'no {flag[2:]} "absent"' in judge.both_fail(flag, "absent", status=BAD_INPUT)


def test_flags_alone_are_enough(cluster, judge):
    pair = cluster.client_ca.client("carol", "system:masters")
    judge.both_connect("--server", cluster.url, "--certificate-authority", cluster.server_ca.cert,
                       "--client-certificate", pair.cert, "--client-key", pair.key, user="carol")


def test_a_given_ca_is_the_only_one_trusted(cluster, forester, judge, private_mounts):
    store = forester.write("store/ca-certificates.crt", cluster.server_ca.cert.read_bytes()).parent
    subprocess.run(["openssl", "rehash", store], check=True)
    private_mounts(store, "/etc/ssl/certs")
    judge.install(cluster=NO_CA)
    judge.both_connect()
    judge.install(cluster={"certificate-authority-data": encoded(cluster.client_ca.cert)})
    assert "not signed by the given certificate-authority" in judge.both_fail(status=UNREACHABLE)


def test_authorities_named_by_the_environment_are_trusted(cluster, forester, judge):
    authority = forester.write("certificates/any name.txt", b"a remark\n" + cluster.server_ca.cert.read_bytes())
    forester.write("certificates/README", "no certificate")
    other = forester.write("others/client.pem", cluster.client_ca.cert.read_bytes())
    judge.install(cluster=NO_CA)
    judge.both_connect(env={"SSL_CERT_FILE": authority})
    judge.both_connect(env={"SSL_CERT_DIR": f"absent:{other.parent}:{authority.parent}"})
    judge.both_connect(env={"SSL_CERT_FILE": authority, "SSL_CERT_DIR": other.parent})
    message = judge.both_fail(status=UNREACHABLE, env={"SSL_CERT_FILE": other, "SSL_CERT_DIR": other.parent})
    assert "an authority that this machine trusts" in message
    judge.install(cluster={"certificate-authority-data": encoded(other)})
    judge.both_fail(status=UNREACHABLE, env={"SSL_CERT_FILE": authority, "SSL_CERT_DIR": authority.parent})


def test_in_a_pod_the_service_account_is_used_when_nothing_else_is(cluster, forester, judge, private_mounts):
    account = forester.write("run/secrets/kubernetes.io/serviceaccount/token", cluster.tokens["viewer"]).parent
    shutil.copy(cluster.server_ca.cert, account / "ca.crt")
    (account / "namespace").write_text("default")
    private_mounts(forester.home / "run", "/var/run")
    pod = {"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": str(cluster.port)}
    judge.both_connect(user="viewer", env=pod)
    judge.install()
    judge.both_connect(env=pod)
