"""Forests that are very deep or wide."""

import os
import subprocess

import pytest

from harness.api import manifest
from harness.manifests import admins, anchor, full, save, secret
from harness.system import tied_to_us

DEPTH = 10_000


def save_chain(path, depth):
    """Each level overrides a label, holds an object that stays and receives two, one of them by a tree selector."""
    levels = [[anchor(f"n{i}", f"n{i - 1}", {"env": "dev"}), manifest("ConfigMap", "kube-root-ca.crt", f"n{i}")]
              for i in range(1, depth)]
    return save(path, full("n0", labels={"env": "prod"}, cascade=True), full("other", labels={"team": "a"}),
                admins("n0"), admins("other"), secret("key", "n0", treeSelect="n1"), *levels)


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    return save_chain(tmp_path_factory.mktemp("chain") / "chain.json", DEPTH)


@pytest.fixture
def small_stack(forester):
    """Runs a command with a stack that one frame per level would overflow. Gives its output and peak memory."""
    def run(*args):
        with (forester.home / "out").open("w+") as output:
            command = tied_to_us(["prlimit", "--stack=262144", forester.program, *args])
            environment = forester.environment()
            environment["ASAN_OPTIONS"] += ":quarantine_size_mb=1"
            process = subprocess.Popen(command, stdout=output, env=environment)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            assert process.returncode == 0
            output.seek(0)
            return output.read(), usage.ru_maxrss
    return run


@pytest.mark.parametrize("command, expected", [
    ("tree", f"n{DEPTH - 1} [sub]"), ("tree n5000 -o json", f'"n{DEPTH - 1}"'),
    (f"describe n{DEPTH - 1}", f"n{DEPTH - 2} › n{DEPTH - 1}"), ("describe n0", f"{DEPTH - 1} descendants"),
    ("check", f"0 errors, {DEPTH - 1} warnings"), ("move n0 --parent other", f"{DEPTH} namespaces affected"),
    ("move n1 --parent other --reanchor", f"{DEPTH - 1} namespaces affected"),
    ("delete n1", f"{DEPTH - 1} namespaces to delete")])
def test_a_deep_chain_takes_little_stack_and_memory(small_stack, chain, command, expected):
    output, peak_kib = small_stack("-f", chain, *command.split())
    assert expected in output
    assert peak_kib < 300 * 1024  # a pointer for each pair of levels would take 380 MiB


def test_the_review_of_a_large_move_fits_one_screen(forester):
    teams = [anchor(f"team-{i}", "shop", {"team": f"t{i}"}) for i in range(499)]
    path = save(forester.home / "forest.json", full("acme", labels={"env": "prod"}), full("shop", "acme"), teams,
                full("globex", labels={"env": "dev", "team": "all"}), admins("acme"), admins("globex"),
                manifest("NetworkPolicy", "deny-all", "acme"), secret("key", "globex"))
    review = forester.run("-f", path, "move", "shop", "--parent", "globex", "--dry-run").stdout
    assert sum(len(line) // 80 + 1 for line in review.splitlines()) <= 24, review
    for words in ["500 namespaces affected", "In shop and its 499 descendants", "loses admin", "prod → dev",
                  "(various) → all"]:
        assert words in review


def test_a_warning_for_each_of_many_namespaces_is_listed(forester):
    names = [f"team-{i}" for i in range(200)]
    path = save(forester.home / "forest.json", *(full(f"org-{name}", labels={"env": "prod"}) for name in names),
                [anchor(name, f"org-{name}") for name in names])
    assert forester.run("-f", path, "label", *names, "env=dev").stdout.count("! Overridden") == 200
    assert len(forester.json("-f", path, "label", *names, "env=dev")["findings"]) == 200
