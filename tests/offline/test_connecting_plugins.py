"""Kubeconfigs and credential plugins, as far as they need no server."""

import pytest


@pytest.mark.parametrize("text", ['users: [{user: {token: "hush', "users: [{user: {token: hush: x}}]",
                                  '{"users": [{"user": {"token": "hush" x', "token: !!int hush", "hush"])
def test_a_broken_kubeconfig_is_not_quoted(forester, text):
    forester.write(".kube/config", text)
    assert "hush" not in forester.run("tree", status=2).stderr


@pytest.mark.parametrize("text, line", [("users:\u00a0[]\n", 1), ("users: []\n\u00a0\u00a0as: somebody\n", 2)])
def test_a_no_break_space_in_a_kubeconfig_is_named(forester, text, line):
    forester.write(".kube/config", text)
    assert f"config:{line}: this line has a no-break space" in forester.run("tree", status=2).stderr


@pytest.fixture
def plugin_runs(forester):
    """Whether forester runs the plugin under a kuberc. The plugin fails, so no request is sent."""
    forester.write("bin/login", f"#!/bin/sh\n: >{forester.home}/ran\nexit 1\n").chmod(0o755)
    forester.env["PATH"] = f"{forester.home}/bin:{forester.env['PATH']}"
    forester.write(".kube/config", {
        "current-context": "c", "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
        "clusters": [{"name": "c", "cluster": {"server": "https://127.0.0.1:1"}}],
        "users": [{"name": "u", "user": {"exec": {"apiVersion": "client.authentication.k8s.io/v1beta1",
                                                  "command": "login"}}}]})

    def run(policy, **env):
        forester.write(".kube/kuberc", "apiVersion: kubectl.config.k8s.io/v1beta1\nkind: Preference\n"
                       + policy.replace("HOME", str(forester.home)))
        result = forester.run("tree", "--request-timeout", "1s", status=None, env=env)
        ran = (forester.home / "ran").exists()
        assert ran or (result.returncode == 2 and "kuberc" in result.stderr), result.stderr
        return ran
    return run


ALLOWLIST = "credentialPluginPolicy: Allowlist\ncredentialPluginAllowlist: "


@pytest.mark.parametrize("policy, runs", [
    ("", True), ("credentialPluginPolicy: AllowAll", True), ("credentialPluginPolicy: DenyAll", False),
    (ALLOWLIST + "[name: login]", True), (ALLOWLIST + "[command: HOME/bin/login]", True),
    (ALLOWLIST + "[command: HOME/other/login]", False), (ALLOWLIST + "[]", False),
    ("credentialPluginAllowlist: [name: login]", False), ("credentialPluginPolicy: denyall", False),
    ("---\ncredentialPluginPolicy: DenyAll", False), ("credentialPluginPolicy: DenyAll\n\tbroken", False)])
def test_kuberc_decides_whether_a_plugin_runs(plugin_runs, policy, runs):
    assert plugin_runs(policy) == runs


def test_the_environment_chooses_the_kuberc(forester, plugin_runs):
    other = forester.write("other-kuberc", "credentialPluginPolicy: DenyAll\n")
    assert not plugin_runs("", KUBERC=str(other))
    assert plugin_runs("credentialPluginPolicy: DenyAll", KUBERC="off")


def test_a_relative_config_directory_is_ignored(forester, plugin_runs):
    forester.write("here/forester/config.yaml", "mistake: 1\n")
    forester.write(".config/forester/config.yaml", "usual-place: 1\n")
    assert "usual-place" in forester.run("tree", env={"XDG_CONFIG_HOME": "here"}, status=2).stderr
