"""The screen against a real API server that runs no controller."""

import json
import re
from contextlib import closing

import pytest

from harness import faults
from harness.screens import select, tree_row, watch
from harness.stand_in import StandIn
from harness.system import wait_until


def apply_review(terminal):
    terminal.wait_for("the server accepts it")
    terminal.press("y")


def move(terminal, cluster, name, parent):
    select(terminal, name)
    terminal.type(f"m{parent}\r")
    apply_review(terminal)
    terminal.wait_for(f"waiting for the tree labels of {name}")
    assert cluster.parent_of(name) == parent
    with closing(StandIn(cluster)):
        terminal.wait_for(": done, ")


def test_changes_from_outside_appear_and_flash_with_no_key_pressed(forest, forester):
    terminal = watch(forester, forest)
    assert " · admin · " in terminal.screen()
    forest.namespace("legacy", "kube-system")
    forest.condition("legacy", "ActivitiesHalted", "IllegalParent")
    terminal.wait_for(lambda screen: "✗ IllegalParent" in tree_row(screen, "legacy"))
    wait_until(lambda: b"48;5;222m" in terminal.output(), "a flash")
    wait_until(lambda: "48;5;222m" not in terminal.screen(colors=True), "the flash to fade")
    terminal.press("A")
    terminal.wait_for(lambda screen: re.search(r"legacy +namespace created", screen))


@pytest.mark.parametrize("user, tops", [("admin", []), ("tenant", ["shop"])])
def test_a_change_is_news_once_the_tree_is_live_but_a_first_reading_never_is(forest, forester, http_relay, user, tops):
    forest.admit("admin", "shop")
    bindings = faults.Hold()
    http_relay.inject(bindings, path="/rolebindings", times=None)
    terminal = watch(forester, forest, *tops, user=user, server=http_relay.url)
    forest.configure("shop", allowCascadingDeletion=True)
    terminal.press("A")
    terminal.wait_for("cascading deletion: disabled → enabled")
    bindings.release()
    terminal.press("q")
    select(terminal, "shop")
    terminal.press("4")
    terminal.wait_for("user tenant")
    terminal.press("A")
    assert "created" not in terminal.wait_for("cascading deletion: disabled → enabled")


def test_a_condition_shows_through_a_fold_and_in_a_standing_filter(forest, forester):
    terminal = watch(forester, forest)
    terminal.type("*")
    terminal.wait_for("▸ acme")
    forest.condition("web", "BadConfiguration", "IllegalManagedLabel")
    terminal.wait_for(lambda screen: "IllegalManagedLabel below" in tree_row(screen, "acme"))
    terminal.type("/is:problem\r")
    terminal.wait_for("1 match")
    forest.clear_conditions("web")
    terminal.wait_for("0 matches")


def test_the_cursor_and_the_folds_stay_put(forest, forester):
    terminal = watch(forester, forest)
    select(terminal, "shop")
    terminal.press("Space")
    terminal.wait_for("▸ shop (1)")
    forest.namespace("aardvark")
    forest.namespace("cart", "shop")
    forest.set_parent("shop", "globex")
    terminal.wait_for("aardvark", "▸ shop (2)", "globex › shop")


def test_each_form_writes_what_it_showed(forest, forester):
    terminal = watch(forester, forest)
    move(terminal, forest, "shop", "globex")

    for name, key, holder in [("globex", "acme.io/org", ("HierarchyConfiguration", "hierarchy", "globex")),
                              ("web", "team", ("SubnamespaceAnchor", "web", "shop"))]:
        select(terminal, name)
        terminal.type(f"e{key}={name}\r")
        apply_review(terminal)
        assert wait_until(lambda: forest.get(*holder).get("spec", {}).get("labels"), "the write") == [
            {"key": key, "value": name}]
        terminal.wait_for("1 of 1 writes done", re.compile("effects? confirmed").search)
        terminal.press("Escape")

    terminal.type("aapi\tenv=dev\r")
    apply_review(terminal)
    terminal.wait_for("1 of 1 writes done")
    assert forest.get("SubnamespaceAnchor", "api", "web")["spec"] == {"labels": [{"key": "env", "value": "dev"}]}
    terminal.wait_for("Not confirmed", "api: created as a subnamespace")
    assert len(forest.audit.writes("admin")) == 4


@pytest.mark.parametrize("name, keys, reason", [
    ("acme", "mshop", "cycle"), ("shop", "mkube-system", "excluded"),
    ("web", "mglobex\t ", "is a subnamespace"),
    ("shop", "eowner=me", "not a managed label")])
def test_a_refused_form_sends_nothing(forest, forester, name, keys, reason):
    terminal = watch(forester, forest)
    select(terminal, name)
    terminal.type(f"{keys}\r")
    terminal.wait_for(reason, "nothing was sent")
    assert forest.audit.writes("admin") == forest.audit.dry_runs("admin") == []


def test_a_conflict_from_hnc_reads_as_sentences(forest, forester, http_relay):
    forester.use(forest, server=http_relay.url)
    denial = ('admission webhook "x.hnc.x-k8s.io" denied the request: Operation cannot be fulfilled on '
              'hierarchyconfigurations.hnc.x-k8s.io "hierarchy": \nIt would overwrite:\n  * Namespace "web": a\n'
              '  * Namespace "web": b\nTo fix this, rename them.')
    http_relay.inject(faults.status(409, denial), "PATCH")
    plan = forester.json("move", "shop", "--parent", "globex", "--dry-run", status=1)
    assert plan["findings"][0]["message"] == (
        'HNC refuses: It would overwrite: Namespace "web": a; Namespace "web": b. To fix this, rename them.')


def test_the_review_of_an_undo_names_another_user_who_made_the_change(forest, forester):
    forester.use(forest)
    forester.run("cascade", "shop", "on", "--yes")
    assert "another user" not in forester.run("undo", "--dry-run").stdout
    forest.admit("admin", "shop")
    forester.use(forest, "tenant", namespace="shop")
    review = forester.run("undo", "--dry-run", status=None).stdout
    assert re.search(r"Change 1 was made by another user, admin, at \d{4}-\d\d-\d\d \d\d:\d\d\.", review)


def test_a_refusal_by_hnc_shows_its_reason_and_keeps_what_was_typed(forest, forester, http_relay):
    terminal = watch(forester, forest, server=http_relay.url)
    denial = 'admission webhook "x.hnc.x-k8s.io" denied the request: not your subtree'
    http_relay.inject(faults.status(401, denial), "PATCH")
    select(terminal, "shop")
    terminal.type("eteam=blue\r")
    terminal.wait_for("HNC refuses: not your subtree")
    terminal.press("y", "Escape")
    terminal.wait_for("Labels and annotations of shop", "team=blue")
    assert forest.audit.writes("admin") == []


def test_an_edit_made_during_the_review_is_kept_and_reviewed_again(forest, forester):
    terminal = watch(forester, forest)
    select(terminal, "shop")
    terminal.type("eteam=blue\r")
    terminal.wait_for("the server accepts it")
    forest.configure("shop", labels=[{"key": "env", "value": "theirs"}])
    terminal.press("y")
    terminal.wait_for("The cluster changed, so nothing was written")
    assert forest.audit.writes("admin") == []
    apply_review(terminal)
    terminal.wait_for("1 of 1 writes done")
    assert {pair["key"] for pair in forest.hierarchy("shop")["spec"]["labels"]} == {"env", "team"}


def test_a_read_only_viewer_sends_nothing_but_get(forest, forester, http_relay):
    terminal = watch(forester, forest, "--read-only", user="viewer", server=http_relay.url)
    for key, action in [("m", "move"), ("a", "add"), ("e", "labels"), ("C-d", "delete"), ("u", "undo")]:
        terminal.press(key)
        terminal.wait_for("read-only", f"The {action} command is not available")
    terminal.press("4")
    terminal.wait_for("rolebindings not read")
    assert {request.method for request in http_relay.requests} == {"GET"}


def test_what_rbac_forbids_is_said_before_the_form_is_filled_in(forest, forester):
    terminal = watch(forester, forest, user="viewer")
    terminal.press("a")
    terminal.wait_for("you may not create subnamespaceanchors in acme")


@pytest.mark.parametrize("key", "me")
def test_so_is_a_right_that_one_of_the_marked_namespaces_lacks(forest, forester, key):
    forest.admit("admin", "shop")
    forest.admit("view", "acme")
    terminal = watch(forester, forest, "acme", user="tenant")
    terminal.wait_for(lambda screen: tree_row(screen, "shop"))
    terminal.type(f"xx{key}")
    terminal.wait_for("2 marked namespaces", "RBAC forbids this", "hierarchyconfigurations in acme")


@pytest.mark.parametrize("keys, denial", [
    ("aapi", "RBAC forbids a full namespace: you may not create namespaces"),
    ("m(none", "RBAC forbids making it a subnamespace: you may not patch namespaces")])
def test_a_choice_that_rbac_forbids_says_so_and_leaves_the_others_open(forest, forester, keys, denial):
    forest.admit("admin", "shop", "web")
    terminal = watch(forester, forest, "shop", user="tenant")
    terminal.type(keys[0])
    terminal.wait_for(denial)
    terminal.type(keys[1:])
    terminal.wait_for(denial, "✓ Valid")


def test_the_header_says_when_the_controller_is_behind(forest, forester):
    terminal = watch(forester, forest)
    forest.configure("globex", labels=[{"key": "env", "value": "prod"}])
    terminal.wait_for("HNC is behind", "globex: label env")
    forest.patch("Namespace", "globex", metadata={"labels": {"env": "prod"}})
    terminal.wait_gone("HNC is behind")


def test_the_context_is_switched_while_the_present_one_is_silent(forest, forester, tcp_relay):
    config = forest.kubeconfig_data()
    config["clusters"].append({"name": "far", "cluster": config["clusters"][0]["cluster"] | {"server": tcp_relay.url}})
    context = config["contexts"][0]["context"]
    config["contexts"] = [{"name": "prod", "context": context},
                          {"name": "far", "context": context | {"cluster": "far"}}]
    forester.write(".kube/config", config | {"current-context": "far"})
    forester.write(".config/forester/config.yaml", "contexts:\n  prod: {readOnly: true, headerColor: red}\n")
    tcp_relay.go_silent()
    terminal = forester.terminal()
    terminal.wait_for("far · admin · ○ loading")
    terminal.type(":ctx\r")
    terminal.wait_for("Contexts")
    terminal.press("j", "Enter")
    terminal.wait_for("prod · admin · ● live", "read-only", "globex")
    assert "\x1b[41m" in terminal.screen(colors=True).splitlines()[0]


def test_a_cluster_without_hnc_is_said_to_be_so(cluster, forester):
    cluster.remove_crds()
    forester.use(cluster)
    forester.terminal().wait_for("HNC is not installed", "--demo")


def with_plugin(forester, cluster, script, mode):
    config = cluster.kubeconfig_data()
    credential = json.dumps({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential",
                             "status": {"token": config["users"][0]["user"]["token"]}})
    config["users"][0]["user"] = {"exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": "sh",
                                           "args": ["-c", f"{script} && echo '{credential}'"], "interactiveMode": mode}}
    forester.write(".kube/config", config)
    return forester.terminal()


def test_a_credential_plugin_is_handed_the_terminal(forest, forester):
    terminal = with_plugin(forester, forest, 'printf "One-time code: " >&2; read code; [ "$code" = 123456 ]', "Always")
    terminal.wait_for("One-time code:")
    terminal.type("123456\r")
    terminal.wait_for("● live", "globex")
    terminal.press("?")
    terminal.wait_for("Move (reparent)")


def test_keys_are_answered_while_a_plugin_waits(forest, forester):
    terminal = with_plugin(forester, forest, "echo Open the login page >&2; sleep 600", "Never")
    terminal.wait_for("Open the login page")
    terminal.press("?")
    terminal.wait_for("Move (reparent)")
    terminal.press("q", "q")
    assert terminal.wait_exit() == 0


def test_undo_is_refused_when_somebody_has_changed_the_value_since(forest, forester):
    terminal = watch(forester, forest)
    select(terminal, "shop")
    terminal.type("mglobex\r")
    apply_review(terminal)
    terminal.wait_for("✓ 1 of 1 writes done")
    terminal.press("Escape")
    terminal.wait_gone("✓ 1 of 1 writes done")
    forest.set_parent("shop", "default")
    terminal.wait_for("default › shop")
    terminal.press("u")
    terminal.wait_for("Refused", "Somebody has changed shop since")


def test_the_selected_problem_stays_in_view_as_others_arrive(forest, forester):
    forest.anchor("web", "globex", state="Conflict")
    terminal = watch(forester, forest, size=(80, 24))
    terminal.press("p")
    terminal.wait_for("AnchorConflict")
    for number in range(20):
        forest.namespace(f"a{number}", "kube-system")
    terminal.wait_for("21/21", "✗ AnchorConflict", "Delete the anchor")


def test_quitting_between_steps_says_how_to_finish(forest, forester):
    terminal = watch(forester, forest)
    select(terminal, "web")
    terminal.press("T", "Enter")
    terminal.wait_for("the server accepts the first step")
    terminal.press("y")
    terminal.wait_for("waiting for HNC to release anchor web")
    terminal.press("C-c")
    assert terminal.wait_exit() == 3
    wait_until(lambda: b"To finish it, run: forester convert web full" in terminal.output(), "the advice")


def test_a_tenant_is_warned_of_a_value_from_an_unseen_ancestor(forest, forester):
    forest.patch("Namespace", "shop", metadata={"labels": {"env": "prod"}})
    forest.admit("admin", "shop")
    terminal = watch(forester, forest, "shop", user="tenant")
    terminal.type("eenv=dev")
    terminal.wait_for("env=prod from an ancestor that you cannot read overrides it")


def test_a_filter_by_subject_says_when_it_cannot_know(forest, forester):
    terminal = watch(forester, forest, user="viewer")
    terminal.type("/@sre")
    terminal.wait_for("rolebindings not read")


def test_the_message_of_hnc_is_shown_once_the_details_have_the_focus(forest, forester):
    forest.namespace("legacy", "kube-system")
    forest.condition("legacy", "ActivitiesHalted", "IllegalParent")
    terminal = watch(forester, forest, "legacy")
    assert "HNC says" not in terminal.wait_for("Propagation is halted")
    terminal.press("Enter")
    terminal.wait_for("HNC says: ")
