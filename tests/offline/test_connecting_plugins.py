"""Credential plugins against the real API server, with kubectl as the judge."""

import pytest


@pytest.mark.parametrize("text", ['users: [{user: {token: "hush', "users: [{user: {token: hush: x}}]",
                                  '{"users": [{"user": {"token": "hush" x', "token: !!int hush", "hush"])
def test_a_broken_kubeconfig_is_not_quoted(forester, text):
    forester.write(".kube/config", text)
    assert "hush" not in forester.run("tree", status=2).stderr
