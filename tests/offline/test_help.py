"""Help, examples, mistyped commands, and the words that choose between a command and a namespace."""

import re
import shlex
import shutil

import pytest

from harness.manifests import full, save
from harness.system import ROOT


def section(text, heading):
    return re.search(rf"^{heading}\n((?:  .*\n)+)", text, re.M)[1].splitlines()


def commands(forester):
    return [line.split()[0] for line in section(forester.run("--help").stdout, "Commands")]


def examples(forester, *command):
    lines = section(forester.run(*command, "--help").stdout, "Examples")
    return [shlex.split(line.partition(" >")[0])[1:] for line in lines]


def test_every_command_has_examples_that_work_on_the_demo(forester):
    shutil.copy(ROOT / "docs" / "example-draft.yaml", forester.home / "draft.yaml")
    forester.write("plan.json", forester.json("--demo", "apply", "draft.yaml"))
    names, failures = commands(forester), []
    assert len(names) >= 20
    for name in names:
        if "\nExamples\n" not in forester.run(name, "--help").stdout:
            failures.append(f"{name} has no examples")
            continue
        for words in examples(forester, name):
            assert words[0] == name
            if "--watch" in words:  # it never ends; with --help, the flags are still read
                words.append("--help")
            source = [] if {"-f", "-k"} & set(words) else ["--demo"]
            result = forester.run(*source, *words, status=None)
            needs_more = re.search("No such file|there is no change|nothing to undo|needs a cluster", result.stderr)
            finds_problems = name in ("check", "diff") and result.returncode == 1
            if result.returncode and not needs_more and not finds_problems:
                failures.append(f"{shlex.join(words)}: {result.stdout[-300:]}{result.stderr}")
    assert not failures, "\n".join(failures)


def test_the_examples_of_the_ui_open_it(forester):
    for words in examples(forester):
        forester.terminal("--demo", *words).wait_for("NAMESPACE")


def test_help_takes_a_command(forester):
    assert forester.run("help", "move").stdout == forester.run("move", "--help").stdout != forester.run("help").stdout
    assert 'Did you mean "move"?' in forester.run("help", "mvoe", status=2).stderr


@pytest.mark.parametrize("words, meant", [
    ("mvoe shop", "move"), ("mvoe shop --parent globex", "move"), ("--demo descibe web", "describe"),
    ("reparent shop", "move"), ("hlep", "help")])
def test_a_mistyped_command_exits_2_with_a_suggestion(forester, words, meant):
    assert f'Did you mean "{meant}"?' in forester.run(*words.split(), status=2).stderr
    terminal = forester.terminal(*words.split())
    assert terminal.wait_exit() == 2
    assert f'Did you mean "{meant}"?'.encode() in terminal.output()


def test_a_mistyped_flag_gets_a_suggestion(forester):
    assert "Did you mean --parent?" in forester.run("move", "shop", "--parnet=acme", status=2).stderr


@pytest.mark.parametrize("words", ["code", "-- export", "-- code"])
def test_a_namespace_named_like_a_command_opens(forester, words):
    name = words.split()[-1]
    path = save(forester.home / "forest.json", full(name), full("below", name), full("elsewhere"))
    assert "elsewhere" not in forester.terminal("-f", path, *words.split()).wait_for("NAMESPACE", "below")


def test_a_command_that_reads_a_pipe_runs_on_a_terminal(forester):
    save(forester.home / "forest.json", full("export"), full("below", "export"))
    shell = forester.shell(size=(120, 100))
    shell.type('cat forest.json | forester export -f -; echo "status $?"\r')
    shell.wait_for("kind: HierarchyConfiguration", "parent: export", "status 0")


@pytest.mark.parametrize("words", ["-A", "--all-namespaces", "shop -A"])
def test_tree_takes_all_namespaces_as_kubectl_hns_does(forester, words):
    assert forester.run("--demo", "tree", *words.split()).stdout == forester.run("--demo", "tree").stdout


def test_mode_alone_lists_the_modes_with_their_counts(forester):
    removed = [effect for effect in forester.json("--demo", "mode", "secrets", "Remove")["effects"]
               if effect["kind"] == "object"]
    assert re.search(rf"^secrets +Propagate +\d+ +{len(removed)}\b", forester.run("--demo", "mode").stdout, re.M)
    assert "usage: forester mode" in forester.run("--demo", "mode", "--unset", status=2).stderr


def test_only_a_flag_that_chooses_a_cluster_is_called_unused_on_files(forester):
    move = "-f", save(forester.home / "forest.json", full("a"), full("b")), "move", "a", "--parent", "b"
    assert "is not used" not in forester.run(*move).stderr
    assert "--context is not used" in forester.run(*move, "--context", "prod").stderr
