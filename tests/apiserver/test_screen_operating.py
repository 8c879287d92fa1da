"""Marks, searches, the wall, the hint bar and the jump to other programs, against a real API server."""

import json
import re
import sys
from pathlib import Path

import pytest

from harness import faults
from harness.screens import go_to, mark, tree_row, watch
from harness.system import find_program, wait_until


def footer(screen):
    return screen.rstrip().splitlines()[-1]


@pytest.mark.parametrize("keys, held", [("C", lambda cluster, name: cluster.hierarchy(name).get("spec", {}).get(
    "allowCascadingDeletion")), ("Qcaps\tpods=5", lambda cluster, name: cluster.get(
        "HierarchicalResourceQuota", "caps", name))])
def test_an_action_applies_to_every_marked_namespace(forest, forester, keys, held):
    terminal = watch(forester, forest)
    mark(terminal, "globex", "shop")
    go_to(terminal, "acme")
    terminal.type(keys)
    terminal.wait_for("✓ Valid")
    terminal.press("Enter")
    terminal.wait_for("Press y", "the server accepts")
    terminal.press("y")
    wait_until(lambda: held(forest, "globex") and held(forest, "shop"), "both writes")
    assert not held(forest, "acme")


def test_problems_activity_and_help_are_searched(forest, forester):
    terminal = watch(forester, forest)
    forest.namespace("legacy", "kube-system")
    forest.namespace("orphan", "gone")
    terminal.wait_for(lambda screen: tree_row(screen, "orphan"))
    for key, sought, kept, dropped in [("p", "ORPH", "ParentMissing", "IllegalParent"),
                                       ("A", "gone", "orphan", "kube-system"),
                                       ("?", "fold", "Fold or unfold the subtree", "Set a quota")]:
        terminal.type(key)
        terminal.wait_for(dropped)
        terminal.type(f"/{sought}\r")
        terminal.wait_for(kept, lambda screen: dropped not in screen)
        terminal.type("/nothing-of-the-kind\r")
        terminal.wait_for("Nothing matches")
        terminal.press("Escape")
        terminal.wait_for(dropped)
        terminal.press("Escape")


def test_ns_jumps_from_any_view_and_names_what_is_not_there(forest, forester):
    terminal = watch(forester, forest)
    terminal.type("?:ns web\r")
    terminal.wait_for("acme › shop › web")
    terminal.type(":ns wbe\r")
    terminal.wait_for("wbe is not in this tree")


def test_activity_names_every_namespace_of_an_event(forest, forester):
    names = [forest.namespace(f"department-{number}") for number in range(8)]
    terminal = watch(forester, forest, size=(80, 24))
    terminal.press("A")
    for name in names:
        forest.configure(name, allowCascadingDeletion=True)
    assert "+1" not in terminal.wait_for("cascading deletion", *names)


def test_the_hint_bar_offers_only_what_the_user_may_do(forest, forester):
    watch(forester, forest).wait_for(lambda screen: "m move  a add  e labels  ^D delete" in footer(screen))
    forest.admit("admin", "shop")
    tenant = watch(forester, forest, "shop", user="tenant")
    assert "delete" not in footer(tenant.wait_for(lambda screen: "a add" in footer(screen)))
    tenant.wait_for(re.compile(r"web +sub +\? forbidden").search)

    def offers_for_web(screen):
        if "│ web" not in screen and "? help" in footer(screen):
            go_to(tenant, "web")
        return "│ web" in screen and "^D delete" in footer(screen) and "a add" not in footer(screen)

    tenant.wait_for(offers_for_web)
    viewer = watch(forester, forest, user="viewer")
    viewer.press("m")
    viewer.wait_for("RBAC forbids")
    viewer.press("Escape")
    assert not re.search("move|add|labels|delete|undo", footer(viewer.wait_for("p problems")))


def test_a_form_does_not_pass_what_it_refuses(forest, forester):
    forest.admit("admin", "shop")
    terminal = watch(forester, forest, "shop", user="tenant")
    terminal.type("acart\tteam=a=b")
    assert "✓ Valid" not in terminal.wait_for("one to a line", "An entry is not complete")
    terminal.type("\x15")
    terminal.wait_for("✓ Valid", "RBAC forbids a full namespace")
    terminal.type("\x1b[Z\x1b[Z\x1b[Z ")
    terminal.wait_for("● full namespace")
    terminal.wait_gone("✓ Valid")


def test_a_refusal_is_withdrawn_once_the_form_passes(forest, forester, http_relay):
    quotas = faults.Hold()
    http_relay.inject(quotas, path="/hierarchicalresourcequotas", times=None)
    forester.use(forest, server=http_relay.url)
    terminal = forester.terminal("acme", size=(80, 24))
    terminal.wait_for("● live")
    terminal.type("Qcaps\tpods=5\r")
    terminal.wait_for("would be refused")
    quotas.release()
    assert "refused" not in terminal.wait_for("✓ Valid")


def test_a_new_problem_stands_out_on_the_wall_and_rings_once(forest, forester):
    forest.namespace("legacy", "kube-system")
    terminal = watch(forester, forest, "--wall", "--bell", user="viewer", size=(80, 24))
    screen = terminal.wait_for("IllegalParent", "not read", "HNC is behind")  # said only once everything is read
    assert "NEW" not in screen and "unmanaged" not in screen and b"\a" not in terminal.output()
    forest.namespace("orphan", "a-parent-with-a-long-name-that-somebody-has-deleted-last-night")
    screen = terminal.wait_for(re.compile(r"ParentMissing +orphan +NEW [1-9]s").search, "deleted-last-night")
    assert screen.index("NEW") < screen.rindex("IllegalParent")
    assert wait_until(lambda: terminal.output().count(b"\a"), "the bell") == 1


def test_no_problem_hides_on_the_wall(forest, forester):
    for number in range(30):
        forest.namespace(f"team-{number:02}", "acme")
    forest.namespace("deep", "team-29")
    terminal = watch(forester, forest, "--wall", size=(120, 24))
    forest.anchor("web", "deep", state="Conflict")
    terminal.wait_for(lambda screen: tree_row(screen, "deep") and re.search(r"web +anchor", screen))
    assert b"\a" not in terminal.output()


RECORDER = f"""#!{sys.executable}
import json, os, sys
json.dump({{"arguments": sys.argv[1:], "environment": dict(os.environ)}}, open("seen.json", "w"))
print("the guest is here")
sys.exit(int(input()))
"""


def with_programs(forester, *names):
    for name in names:
        forester.write(f"bin/{name}", RECORDER).chmod(0o755)
    return {"PATH": f"{forester.home / 'bin'}:{Path(find_program('kubectl')).parent}:/usr/bin:/bin"}


def seen(forester, terminal):
    terminal.wait_for("the guest is here")
    return json.loads((forester.home / "seen.json").read_text())


def test_o_opens_k9s_and_returns_to_the_same_place_in_a_forest_that_kept_up(forest, forester):
    terminal = watch(forester, forest, env=with_programs(forester, "k9s"))
    go_to(terminal, "web")
    terminal.press("o")
    guest = seen(forester, terminal)
    assert guest["arguments"] == ["--context", guest["environment"]["FORESTER_CONTEXT"], "--namespace", "web"]
    forest.namespace("meanwhile")
    terminal.type("0\r")
    terminal.wait_for("acme › shop › web", "meanwhile")


def test_in_the_shell_kubectl_is_in_the_namespace_and_the_kubeconfig_stays_as_it_was(forest, forester):
    config = forest.kubeconfig_data()
    config["contexts"].append({"name": "elsewhere", "context": {"cluster": "none", "user": "none"}})
    context, config["current-context"] = config["current-context"], "elsewhere"
    path = forester.write(".kube/config", config)
    before = path.read_bytes()
    (forester.home / "tmp").mkdir()
    terminal = forester.terminal("--context", context, env={
        **with_programs(forester), "SHELL": "/bin/sh", "PS1": "ready> ", "TMPDIR": forester.home / "tmp"})
    terminal.wait_for("● live")
    go_to(terminal, "shop")
    terminal.press("o")
    terminal.wait_for("exit to return to forester", "ready>")
    terminal.type("kubectl get subnamespaceanchors -o name\r")
    terminal.wait_for("hnc.x-k8s.io/web\nready>")
    terminal.press("C-\\", "C-c")
    terminal.wait_for("^C\nready>")  # the shell drops whatever it has read when the signal arrives
    terminal.type("kubectl config set-context --current --namespace=other; kubectl config use-context elsewhere\r")
    terminal.wait_for("Switched to context")
    terminal.type("exit\r")
    terminal.wait_for("acme › shop")
    assert path.read_bytes() == before and not list((forester.home / "tmp").iterdir())


def test_a_configured_command_gets_names_as_words_that_no_shell_reads(forest, forester):
    config = forest.kubeconfig_data()
    name = config["contexts"][0]["name"] = config["current-context"] = "prod $(touch made) 'x'"
    forester.write(".kube/config", config)
    words = ["logs", "$FORESTER_CONTEXT", "--in=$FORESTER_NAMESPACE", "echo $FORESTER_CONTEXT"]
    forester.write(".config/forester/config.yaml", {"commands": [
        {"name": "logs", "key": "Ctrl-G", "run": words}, {"name": "absent", "run": ["no-such-program"]}]})
    terminal = forester.terminal(env=with_programs(forester, "logs"))
    terminal.wait_for("● live")
    go_to(terminal, "web")
    terminal.press("C-g")
    guest = seen(forester, terminal)
    assert guest["arguments"] == [name, "--in=web", words[3]] and guest["environment"]["FORESTER_NAMESPACE"] == "web"
    terminal.type("7\r")
    terminal.wait_for("logs exited with status 7")
    terminal.type(":absent\r")
    terminal.wait_for("no-such-program", "● live")
    assert not (forester.home / "made").exists()


@pytest.mark.parametrize("flag, reason", [("--read-only", "in read-only mode"), ("--wall", "on the wall"),
                                          ("--as=harness", "--as")])
def test_the_jump_is_off(forest, forester, flag, reason):
    forest.grant("harness", "cluster-admin")
    terminal = watch(forester, forest, flag, env=with_programs(forester, "k9s"))
    terminal.press("o")
    terminal.wait_for("jump command", reason)
    assert not (forester.home / "seen.json").exists()
