"""What forester says of the installation that the tests run, whichever release and flags that has."""

from harness.api import manifest
from harness.facts import codes_of
from harness.system import wait_until


def test_the_release_and_its_quotas_are_known(hnc, forester):
    acme = hnc.namespace(hnc.name("acme"))
    forester.use(hnc)
    found = forester.json("describe", acme)["hnc"]
    assert (found["release"], found["quotasEnforced"]) == (hnc.variant.release or "v1.1", hnc.has("quotas"))
    plan = forester.json("quota", acme, "compute", "secrets=5", "--yes", status=0 if hnc.has("quotas") else 1)
    assert bool(codes_of(plan, "error")) != hnc.has("quotas")
    wait_until(lambda: bool(hnc.items("ResourceQuota", acme)) == hnc.has("quotas"), "the quota to be enforced")


def test_the_copies_are_the_ones_that_the_preview_named(hnc, forester):
    acme, shop = (hnc.namespace(name) for name in hnc.names("acme", "shop"))
    hnc.patch("HNCConfiguration", "config", spec={"resources": [{"resource": "secret", "mode": "Propagate"}]})
    hnc.create(manifest("Secret", "helm", acme, type="helm.sh/release.v1"))
    hnc.create(manifest("Secret", "rancher", acme, {"cattle.io/creator": "norman"}))
    hnc.create(manifest("Secret", "plain", acme))
    forester.use(hnc)
    plan = forester.json("move", shop, "--parent", acme, "--yes")
    expected = {"secrets/plain", *["secrets/helm"] * (hnc.variant.release == "v1.0")}
    assert {effect["key"] for effect in plan["effects"] if effect["kind"] == "object"} == expected
    assert {"secrets/" + item["metadata"]["name"] for item in hnc.items("Secret", shop)} == expected


def test_a_burst_of_anchors_is_no_fault(hnc, forester):
    acme = hnc.namespace(hnc.name("acme"))
    forester.use(hnc)
    hnc.webhooks_off()
    hnc.stop_manager()
    for number in range(60):
        hnc.create(manifest("SubnamespaceAnchor", hnc.name(f"sub{number}"), acme))
    seen = set()

    def is_done():
        problems = [each for each in forester.json("check", acme, status=None)["problems"] if each["namespace"]]
        assert not any("delete" in problem["fix"] for problem in problems)
        seen.update(problem["code"] for problem in problems)
        hnc.start_manager()
        made = [item for item in hnc.items("Namespace") if item["metadata"]["name"].startswith(hnc.name("sub"))]
        return not problems and len(made) == 60

    wait_until(is_done, "HNC to work through the anchors")
    assert seen == {"AnchorPending"}
    wait_until(lambda: len(hnc.children_of(acme)) == 60, "the parent's status, which HNC writes later")
