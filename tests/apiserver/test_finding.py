"""The filter language, columns and sorting, through `tree`."""

import re
from urllib.parse import quote

import pytest

from harness.api import HNC
from harness.installation import binding
from harness.manifests import quota
from harness.queries import found

SELECTORS = [
    "env=prod", "env==prod", "env!=prod", "!env", "env,tier", "env=prod,tier=2", "env = prod , tier != 2",
    "env in (prod, dev)", "env notin (prod),tier", "env in(dev,)", "tier>2", "tier < 10", "env=prod,env=dev",
    "acme.io/owner", "kubernetes.io/metadata.name in (web,kube-system)", f"acme.tree.{HNC}/depth",
    f"acme.tree.{HNC}/depth=2", f"!{HNC}/included-namespace"]


@pytest.fixture
def live(cluster, forester):
    forester.use(cluster)
    cluster.namespace("acme", labels={"env": "prod", "acme.io/owner": "sre"})
    cluster.namespace("shop", "acme", labels={"env": "prod", "tier": "2"})
    cluster.namespace("data", "acme", labels={"env": "dev", "tier": "10"})
    cluster.namespace("blank", "acme", labels={"env": "", "tier": "gold"})
    cluster.subnamespace("web", "shop")
    cluster.configure("shop", allowCascadingDeletion=True)
    cluster.apply(quota("shop", {"cpu": "2100m", "pods": "10"}, {"cpu": "2", "pods": "1"}))
    cluster.apply(quota("data", {"memory": "1Gi", "services": "0"}, {"memory": "512Mi", "services": "0"}))
    cluster.apply(binding("devs", "edit", "web devs", "web", "Group"))
    return cluster


def test_selectors_find_what_the_server_finds(live, forester):
    for selector in [*SELECTORS, "env", "env=", ""]:
        listed = live.call("GET", f"/api/v1/namespaces?labelSelector={quote(selector)}")["items"] or []
        expected = sorted(item["metadata"]["name"] for item in listed)
        assert sorted(found(forester, "-l", selector)) == expected, selector
        if selector in SELECTORS:
            assert sorted(found(forester, "--filter", selector)) == expected, selector


def test_the_other_terms_on_a_cluster(live, forester):
    for terms, expected in [("quota>80", "shop"), ("quota<=50%", "data"), ("is:cascade", "shop web"),
                            ("under:acme is:leaf", "blank data web"), ("age<1h depth>=2", "web"), ("age>1d", ""),
                            ("@web devs", "web"), ("is:problem", "shop"), ("descendants>0", "acme shop")]:
        assert found(forester, "--filter", terms) == expected.split(), terms
    assert found(forester, "shop", "--filter", "depth=1", "-l", "env") == ["shop"]


def test_only_what_is_asked_about_is_read(live, forester):
    def lists(*args):
        live.audit.clear()
        forester.run("tree", *args)
        return {request.resource for request in live.audit.requests("admin")}

    plain = lists()
    assert not plain & {"hierarchicalresourcequotas", "resourcequotas", "rolebindings"}
    assert lists("--filter", "env!=dev age<1d", "-L", "env", "--sort-by", "age") == plain
    quotas = {"hierarchicalresourcequotas", "resourcequotas"}
    assert lists("--sort-by", "quota") == lists("-o", "wide") == plain | quotas


def test_what_cannot_be_read_is_not_taken_for_nothing(live, forester):
    forester.use(live, "viewer")
    result = forester.run("tree", "--filter", "@web devs")
    assert result.stdout == "" and "rolebindings not read" in result.stderr


def test_a_tenant_gets_the_columns_of_its_subtree(live, forester):
    live.admit("admin", "shop", "web")
    forester.use(live, "tenant")
    assert found(forester, "shop", "--filter", "quota>90") == ["shop"]


def test_columns_on_a_cluster(live, forester):
    table = forester.run("tree", "acme", "-o", "wide", "-L", "tier,acme.io/owner", "--sort-by=-quota").stdout
    assert [re.sub(r"<?\dm", "AGE", line).strip("│├└─ ").split() for line in table.splitlines()] == [
        "NAMESPACE KIND AGE DESCENDANTS QUOTA CASCADE TIER OWNER STATUS".split(),
        "acme full AGE 4 - - - sre".split(),
        "shop full AGE 1 95% on 2 - ! QuotaNearlyFull 95%".split(),
        "web sub AGE 0 - on - -".split(), "data full AGE 0 50% - 10 -".split(), "blank full AGE 0 - - gold -".split()]
