"""Credential plugins against the real API server, with kubectl as the judge."""

import json
import sys

import pytest

from harness.judge import Judge
from harness.pki import SERVER_NAME

UNREACHABLE = 3
V1 = "client.authentication.k8s.io/v1"

# Gives the statuses beside it in turn, repeating the last, and notes how it was run.
SCRIPT = f"""#!{sys.executable}
import datetime, json, os, pathlib, sys
here = pathlib.Path(__file__).parent
info = json.loads(os.environ["KUBERNETES_EXEC_INFO"])
with open(here / "runs", "a") as runs:
    print(json.dumps(dict(info=info, args=sys.argv[1:], cwd=os.getcwd(), env=dict(os.environ))), file=runs)
statuses = json.loads((here / "statuses").read_text())
status = statuses[min(len((here / "runs").read_text().splitlines()), len(statuses)) - 1]
if "say" in status:
    print(status.pop("say"), file=sys.stderr)
if status.pop("ask", False):
    print("One-time code: ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline() != "123456\\n":
        sys.exit("wrong code")
if "lasts" in status:
    end = datetime.datetime.now(datetime.timezone.utc) + datetime.timedelta(seconds=status.pop("lasts"))
    status["expirationTimestamp"] = end.isoformat()
print(json.dumps(dict(kind="ExecCredential", apiVersion=info["apiVersion"], status=status)))
"""


class Plugin:
    def __init__(self, forester, judge):
        self.folder = forester.write(".kube/bin/login", SCRIPT).parent
        (self.folder / "login").chmod(0o755)
        self._judge = judge

    def install(self, *statuses, cluster=None, user=None, **fields):
        (self.folder / "statuses").write_text(json.dumps(statuses))
        (self.folder / "runs").write_text("")
        settings = {"apiVersion": V1, "command": "bin/login", "interactiveMode": "Never"} | fields
        self._judge.install({"exec": settings} | (user or {}), cluster)

    def runs(self):
        return [json.loads(line) for line in (self.folder / "runs").read_text().splitlines()]


@pytest.fixture
def judge(cluster, forester):
    return Judge(cluster, forester)


@pytest.fixture
def plugin(forester, judge):
    return Plugin(forester, judge)


@pytest.fixture
def good(cluster):
    return {"token": cluster.tokens["admin"]}


def certificate(cluster, user):
    pair = cluster.client_ca.client(user, "system:masters")
    return {"clientCertificateData": pair.cert.read_text(), "clientKeyData": pair.key.read_text()}


@pytest.mark.parametrize("version, informed", [(V1, True), (V1 + "beta1", False)])
def test_a_plugin_is_run_once_and_just_as_kubectl_runs_it(judge, plugin, good, version, informed):
    extension = {"name": "client.authentication.k8s.io/exec", "extension": {"n": 1.5, "on": True, "text": "007"}}
    plugin.install(good, apiVersion=version, provideClusterInfo=informed, args=["a b", "$HOME;", ""],
                   env=[{"name": "LANG", "value": "C.utf8"}, {"name": "EMPTY", "value": ""}],
                   cluster={"tls-server-name": SERVER_NAME, "disable-compression": True, "extensions": [extension]})
    judge.both_connect()
    by_kubectl, by_forester = plugin.runs()
    for run in (by_kubectl, by_forester):
        del run["env"]["KUBERNETES_EXEC_INFO"]  # compared as JSON, in "info"
    assert by_forester == by_kubectl


def test_a_plugin_may_give_a_certificate(cluster, judge, plugin):
    plugin.install(certificate(cluster, "carol"))
    judge.both_connect(user="carol")


def test_a_plugin_is_found_on_the_path(forester, judge, plugin, good):
    plugin.install(good, command="login")
    judge.both_connect(env={"PATH": f"{plugin.folder}:{forester.env['PATH']}"})


def test_a_static_token_keeps_the_plugin_from_running(cluster, judge, plugin, good):
    plugin.install(good, user={"token": cluster.tokens["viewer"]})
    judge.both_connect(user="viewer")
    assert not plugin.runs()


@pytest.mark.parametrize("kind", ["token", "certificate"])
def test_a_401_runs_the_plugin_again_once_for_all_requests(cluster, forester, plugin, good, kind):
    stranger = cluster.server_ca.client("stranger")
    if kind == "token":
        plugin.install({"token": "stale"}, good)
    else:
        plugin.install({"clientCertificateData": stranger.cert.read_text(), "clientKeyData": stranger.key.read_text()},
                       certificate(cluster, "carol"))
    assert "default" in forester.run("tree", "-o", "name").stdout
    assert len(plugin.runs()) == 2


def test_a_plugins_words_reach_the_user(judge, plugin, good):
    plugin.install(good | {"say": "Open https://login.test/device \x1b]0;title\x07"})
    message = judge.tree().stderr
    assert "Open https://login.test/device" in message and "\x1b" not in message


@pytest.mark.parametrize("status, fields, cause", [
    ({}, {}, "neither a token nor a client certificate"),
    ({"ask": True}, {}, "exited with status 1"),
    ({}, {"interactiveMode": "Always"}, "needs a terminal"),
    ({}, {"command": "no-such-plugin", "installHint": "Get it from \x1b[31mthe wiki"}, "the wiki"),
])
def test_a_plugin_that_fails_is_named_with_the_cause(cluster, judge, plugin, status, fields, cause):
    plugin.install(status, **fields)
    message = judge.both_fail(status=UNREACHABLE)
    assert "credential plugin" in message and cause in message and "\x1b" not in message
    assert not cluster.audit.requests()


def test_a_plugins_error_is_not_lost_behind_its_usage_text(judge, plugin):
    plugin.install({}, command="sh", args=["-c", "echo Error: session expired >&2; echo Usage: login >&2; exit 1"])
    assert "exited with status 1: Error: session expired" in judge.both_fail(status=UNREACHABLE)


@pytest.mark.parametrize("mode", ["IfAvailable", "Always"])
def test_a_command_lets_a_plugin_prompt(forester, plugin, good, mode):
    plugin.install(good | {"ask": True}, interactiveMode=mode)
    terminal = forester.terminal("tree", "-o", "name")
    terminal.wait_for("One-time code:")
    terminal.type("123456\n")
    assert terminal.wait_exit() == 0
    terminal.wait_for("kube-system")
    assert [run["info"]["spec"]["interactive"] for run in plugin.runs()] == [True]


def test_credentials_reach_no_file_and_no_output(cluster, forester, judge, plugin, http_relay, good):
    status = good | certificate(cluster, "carol")
    secrets = [status["token"], status["clientKeyData"].splitlines()[1]]
    plugin.install(status, cluster={"server": http_relay.url})
    holders = set()

    def search_then_forward(exchange):
        """While a request is under way, when a temporary file would exist."""
        for path in forester.home.rglob("*"):
            if path.is_file() and any(secret.encode() in path.read_bytes() for secret in secrets):
                holders.add(path.name)
        exchange.forward()

    http_relay.inject(search_then_forward, times=None)
    result = forester.run("tree", "-o", "name", env={"TMPDIR": forester.home, "XDG_RUNTIME_DIR": forester.home})
    assert holders == {"statuses"}
    assert not [secret for secret in secrets if secret in result.stdout + result.stderr]
