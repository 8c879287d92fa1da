"""check --watch, and quotas that fill up."""

import pytest

from harness.manifests import full, quota, save


def test_watching_needs_a_cluster(forester):
    assert "cluster" in forester.run("check", "--watch", "--demo", status=2).stderr


@pytest.mark.parametrize("hard, used, code", [
    ("10", "7999m", None), ("10", "8", "QuotaNearlyFull"),
    ("2100m", "2100m", "QuotaFull"), ("1", "2", "QuotaFull"), ("0", "0", None)])
def test_a_filling_quota_fails_only_a_strict_check(forester, hard, used, code):
    path = save(forester.home / "forest.json", full("acme"), quota("acme", {"cpu": hard}, {"cpu": used}))
    assert [each["code"] for each in forester.json("check", "-f", path)["problems"]] == [code] * bool(code)
    forester.run("check", "-f", path, "--strict", status=int(bool(code)))
