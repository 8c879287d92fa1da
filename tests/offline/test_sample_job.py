"""Runs the steps of the GitHub Actions job in docs/git.md, in a real repository."""

import json
import os
import re
import subprocess
import textwrap

import pytest

from harness.api import manifest
from harness.forester import program
from harness.manifests import anchor, full, save
from harness.system import ROOT, find_program

JOB = re.search(r"```yaml\n(on: pull_request.*?)```", (ROOT / "docs/git.md").read_text(), re.S)[1]
STEPS = [(textwrap.dedent(run[1].removeprefix("|\n")), "!cancelled()" in step) for step in JOB.split("\n      - ")
         if (run := re.search(r"\brun: (\|\n.*|[^\n]*)", step, re.S))]


@pytest.fixture
def job(forester, renders):
    """Commits the base and the pull request, and returns whether the job passes, and its comment."""
    checkout = forester.home / "checkout"
    forester.write("checkout/README", "")
    forester.write("bin/forester", f'#!/bin/sh\n[ "$1" = diff ] && set -- "$@" -f {forester.home}/cluster.json\n'
                                   f'exec {program()} "$@"\n').chmod(0o755)
    forester.write("bin/gh", f'#!/bin/sh\ncp "$5" {forester.home}/comment\n').chmod(0o755)
    env = forester.env | {"PATH": f"{forester.home}/bin:{forester.env['PATH']}:{os.environ['PATH']}",
                          "GITHUB_BASE_REF": "main", "NUMBER": "1"}

    def git(*words):
        subprocess.run([find_program("git"), "-c", "user.name=test", "-c", "user.email=test@example.com", *words],
                       cwd=checkout, env=env, check=True, capture_output=True)

    def commit(branch, items):
        git("checkout", "-B", branch)
        if items:
            forester.write("checkout/tenants/kustomization.yaml", "resources: [all.yaml]")
            forester.write("checkout/tenants/all.yaml", "\n---\n".join(map(json.dumps, items)))
        git("add", "-A")
        git("commit", "--allow-empty", "-m", branch)

    def run(base, proposed):
        save(forester.home / "cluster.json", base)
        git("init")
        commit("origin/main", base)
        commit("pull-request", proposed)
        passes = True
        for script, always_runs in STEPS:
            if passes or always_runs:
                passes &= subprocess.run(["bash", "-ec", script], cwd=checkout, env=env).returncode == 0
        return passes, (forester.home / "comment").read_text()
    return run


def test_the_pull_request_that_adds_the_directory(job):
    passes, comment = job([], full("acme"))
    assert passes and "1 namespace to create" in comment


def test_it_still_comments_when_check_fails(job):
    passes, comment = job([*full("acme"), anchor("web", "acme")],
                          [*full("acme"), manifest("Namespace", "shop", annotations={"hnc.x-k8s.io/parent": "acme"})])
    assert not passes and "DELETES the namespace web" in comment
