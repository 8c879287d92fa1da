"""The report of an uninstall, from files."""

from harness.facts import codes_of
from harness.manifests import anchor, full, quota, save


def test_a_subtree_could_use_the_sum_of_its_namespaces_lowest_limits(forester):
    path = save(forester.home / "forest.json", full("acme"), anchor("a", "acme"), anchor("b", "acme"), anchor("c", "b"),
                quota("acme", {"memory": "10Gi"}), quota("b", {"memory": "512Mi"}), quota("a", {"memory": "1Ti"}))
    plan = forester.json("-f", path, "uninstall", "--dry-run")
    assert [(item["namespace"], item["before"], item["after"]) for item in plan["report"]["quotas"]["items"]] == [
        ("acme", "10Gi", "21Gi"), ("b", "512Mi", "1024Mi")]
    assert codes_of(plan, "warning") == {"QuotaNoLongerShared"} and plan["writes"] == []


def test_a_report_from_files_says_what_it_cannot_know(forester):
    report = forester.run("--demo", "uninstall", "--dry-run").stdout
    assert "Copies that will stop following their source" in report and "how HNC is installed" in report
    assert "already applied" not in report
