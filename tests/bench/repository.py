"""`check` of a repository, beside libyaml alone."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness.forester import Forester
from harness.system import Word

from .probes import median_costs
from .report import Row, duration
from .subjects import plain_environment

FILES = 10_000
TEAMS_IN_AN_ORG = 20

TEAM = {
    "namespace.yaml": """\
apiVersion: v1
kind: Namespace
metadata:
  name: {name}
  labels:
    pod-security.kubernetes.io/enforce: baseline
""",
    "hierarchy.yaml": """\
apiVersion: hnc.x-k8s.io/v1alpha2
kind: HierarchyConfiguration
metadata:
  name: hierarchy
  namespace: {name}
spec:
  parent: {parent}
  labels:
    - key: {key}
      value: {name}
""",
    "staging.yaml": """\
apiVersion: hnc.x-k8s.io/v1alpha2
kind: SubnamespaceAnchor
metadata:
  name: {name}-staging
  namespace: {name}
""",
    "admins.yaml": """\
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {name}-admins
  namespace: {name}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: admin
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: {name}-sre
""",
    "quota.yaml": """\
apiVersion: hnc.x-k8s.io/v1alpha2
kind: HierarchicalResourceQuota
metadata:
  name: compute
  namespace: {name}
spec:
  hard:
    requests.cpu: "8"
    requests.memory: 32Gi
""",
}


def write_repository(top: Path) -> None:
    """Every file is a small manifest that forester must take in, which is the hardest case for the ratio."""
    for number in range(FILES // len(TEAM)):
        org = f"org-{number // TEAMS_IN_AN_ORG}"
        name, parent, key = (f"team-{number}", org, "team") if number % TEAMS_IN_AN_ORG else (org, '""', "org")
        folder = top / org / name
        folder.mkdir(parents=True)
        for file, text in TEAM.items():
            (folder / file).write_text(text.format(name=name, parent=parent, key=key))


def repository(forester: Forester, _sizes: list[int], trials: int) -> Iterator[Row]:
    top = forester.home / "repository"
    write_repository(top)
    baseline: list[Word] = [os.environ["YAML_BASELINE"], top]
    assert int(subprocess.check_output(baseline)) == FILES
    (checking, _), (parsing, _) = median_costs([[forester.program, "check", "-f", top], baseline],
                                               plain_environment(forester), trials)
    yield Row(f"`check` of a repository of {FILES:,} files", duration, checking, 2 * parsing, {"libyaml": parsing})
