"""check -o prometheus, and the sample alert rules."""

import subprocess

import pytest

from harness.api import manifest
from harness.manifests import full, quota, save
from harness.monitoring import samples
from harness.system import ROOT, find_program, skipped_if_missing


@pytest.fixture
def promtool():
    with skipped_if_missing():
        program = find_program("promtool")

    def run(*words, stdin=None):
        result = subprocess.run([program, *words], input=stdin, text=True, capture_output=True)
        assert result.returncode == 0, result.stdout + result.stderr
    return run


def total(found, name):
    return sum(value for series, value in found.items() if series.startswith(name + "{"))


@pytest.mark.parametrize("roots", [[], ["data"], ["legacy", "batch"]])
def test_the_metrics_agree_with_the_other_outputs(forester, roots):
    found = samples(forester.run("check", "--demo", *roots, "-o", "prometheus", status=None).stdout)
    assert total(found, "problems") == len(forester.json("check", "--demo", *roots, status=None)["problems"]) > 0
    assert total(found, "namespaces") == len(forester.json("tree", "--demo", *roots)["namespaces"])
    assert found["up"] == 1


def test_quotas_are_in_base_units_and_odd_names_stay_text(forester, promtool):
    plain = manifest("ResourceQuota", "compute", "acme", spec={"hard": {"memory": "1Ki", 'a"\\\n}': "1"}})
    path = save(forester.home / "forest.json", full("acme"), quota("acme", {"cpu": "1500m", "memory": "2Gi"},
                                                                   {"cpu": "250m"}), plain)
    text = forester.run("check", "-f", path, "-o", "prometheus", status=None).stdout
    promtool("check", "metrics", stdin=text)
    assert {series: value for series, value in samples(text).items() if series.startswith("quota")} == {
        'quota_hard{namespace="acme",quota="compute",resource="cpu"}': 1.5,
        'quota_hard{namespace="acme",quota="compute",resource="memory"}': 2 << 30,
        'quota_hard{namespace="acme",quota="resourcequota/compute",resource="memory"}': 1024,
        r'quota_hard{namespace="acme",quota="resourcequota/compute",resource="a\"\\\n}"}': 1,
        'quota_used{namespace="acme",quota="compute",resource="cpu"}': 0.25}


HEALTHY = {"forester_up": "1x30", "forester_last_sync_timestamp_seconds": "0+60x30",
           'forester_problems{code="Overridden",level="warning",namespace="a"}': "1x30",
           'forester_quota_hard{resource="cpu"}': "10x30", 'forester_quota_used{resource="cpu"}': "8x30",
           'forester_quota_hard{resource="pods"}': "0x30", 'forester_quota_used{resource="pods"}': "1x30"}
CASES = {
    None: HEALTHY,
    "HNCBroken": HEALTHY | {'forester_problems{code="ManagerDown",level="error"}': "1x30"},
    "HNCNamespaceAboutToBeDeleted": HEALTHY | {
        'forester_problems{code="AnchorDeleting",level="error",namespace="a"}': "1x30"},
    "HNCNamespaceBroken": HEALTHY | {'forester_problems{code="CopyStale",level="error",namespace="a"}': "1x30"},
    "HNCQuotaNearlyFull": HEALTHY | {'forester_quota_used{resource="cpu"}': "9x30"},
    "ForesterDataStale": HEALTHY | {"forester_last_sync_timestamp_seconds": "60x30"},
    "ForesterMetricsMissing": {"up": "1x30"},
}


def test_each_sample_alert_fires_for_its_cause_alone(forester, promtool):
    rules = ROOT / "docs" / "prometheus" / "alerts.yaml"
    assert rules.read_text().count("- alert: ") == len(CASES) - 1
    tests = [{"interval": "1m", "input_series": [{"series": name, "values": values} for name, values in series.items()],
              "promql_expr_test": [{
                  "expr": 'count by (alertname) (ALERTS{alertstate="firing"})', "eval_time": "20m",
                  "exp_samples": [{"labels": f'{{alertname="{alert}"}}', "value": 1}] if alert else []}]}
             for alert, series in CASES.items()]
    promtool("test", "rules", forester.write("tests.json", {"rule_files": [str(rules)], "tests": tests}))
