"""check, describe and snapshot from files, and text that must stay text."""

import json
import re
import shlex

import pytest

from harness.api import HNC, manifest
from harness.manifests import admins, anchor, external, full, marked, modes, quota, save, secret
from harness.system import FORMATS

STORED_SNAPSHOT = FORMATS / "snapshot-v1.yaml"
FROM_A_CLUSTER = {"apiVersion": "forester/v1", "kind": "Snapshot", "metadata": {"name": "s"}, "fromCluster": True}


def condition(kind, reason, message="as HNC puts it"):
    return {"conditions": [{"type": kind, "status": "True", "reason": reason, "message": message}]}


def copy_of(source, namespace):
    origin = source["metadata"]["namespace"]
    return source | {"metadata": {**source["metadata"], "namespace": namespace,
                                  "labels": {f"{HNC}/inherited-from": origin}}}


# code: (level, namespaces affected, whether the fix is a command, the objects with the faulty one last)
PROBLEMS = {
    "IllegalParent": ("error", 2, True, [full("kid", "it"), full("it", "kube-system", {"bad": "x"})]),
    "ParentMissing": ("error", 2, True, [full("kid", "it"), full("it", "gone")]),
    "InCycle": ("error", 3, True, [full("kid", "it"), full("other", "it"), full("it", "other")]),
    "SubnamespaceAnchorMissing": ("error", 1, True, [full("it", "top", {"team": "a"}), marked("it", "top")]),
    "IllegalManagedLabel": ("error", 1, True, [full("it", "top", {"bad": "x"})]),
    "IllegalManagedAnnotation": ("error", 1, True, [full("it", "top", {"bad": "x"}, {"it's bad": "x"})]),
    "InvalidValue": ("error", 1, True, [full("it", "top", {"team": "a b"})]),
    "AnchorConflict": ("error", 1, True, [full("it"), anchor("top", "it")]),
    "AnchorForbidden": ("error", 1, True, [full("it"), anchor("kube-public", "it")]),
    "AnchorMissingNamespace": ("error", 1, True, [full("it"), anchor("new", "it") | {"status": {"status": "Missing"}}]),
    "DeletingCRD": ("error", 1, False, [manifest("HierarchyConfiguration", "hierarchy", "it",
                                                 status=condition("ActivitiesHalted", "DeletingCRD"))]),
    "CannotParseSelector": ("error", 1, False, [full("it"), secret("key", "it", select="a!=b")]),
    "SeveralExceptions": ("error", 1, False, [full("it"), secret("key", "it", select="a=b", all="true")]),
    "UnknownNamespace": ("warning", 1, False, [full("it"), secret("key", "it", treeSelect="!typo")]),
    "Overridden": ("warning", 1, True, [anchor("it", "top", {"env": "dev"})]),
    "Overwritten": ("warning", 1, False, [full("it", "top"), secret("key", "top"), secret("key", "it")]),
    "ClaimableParent": ("warning", 1, True, [full("it", "gone")]),
    "StaleAccess": ("warning", 2, False, [full("it", "gone"), full("kid", "it"), copy_of(admins("gone"), "kid"),
                                          copy_of(admins("gone"), "it")]),
    "StuckTerminating": ("warning", 1, False, [manifest("Namespace", "it", status={
        "phase": "Terminating", **condition("NamespaceFinalizersRemaining", "SomeFinalizersRemain")})]),
}


@pytest.mark.parametrize("code", PROBLEMS)
def test_a_problem_is_placed_and_its_fix_works(forester, code):
    level, affected, has_command, objects = PROBLEMS[code]
    path = save(forester.home / "forest.json", full("top", labels={"env": "prod"}), *objects)
    edits = [problem["fix"] for problem in forester.json("-f", path, "check", status=None)["problems"]]
    assert edits and not any("forester " in edit or "propagate " in edit for edit in edits)

    if has_command:
        path.write_text(json.dumps(FROM_A_CLUSTER) + "\n" + path.read_text())
    result = forester.run("-f", path, "check", "-o", "json", status=None)
    problems = json.loads(result.stdout)["problems"]
    assert result.returncode == any(problem["level"] == "error" for problem in problems)
    [found] = [problem for problem in problems if problem["code"] == code]
    lines = path.read_text().splitlines()
    assert (found["namespace"], found["level"], found["affected"]) == ("it", level, affected)
    assert (found["file"], found["line"]) == (str(path), len(lines))
    assert f"{path}:{len(lines)}" in forester.run("-f", path, "check", status=result.returncode).stdout
    assert found["fix"].startswith("forester ") == has_command
    if has_command:
        manifests = forester.run("-f", path, *shlex.split(found["fix"])[1:], "-o", "yaml").stdout
        if manifests.startswith("# Delete anchor"):
            path.write_text("\n".join(lines[:-1]))
        assert forester.json("-f", path, "-f", "-", "check", stdin=manifests)["problems"] == []


def test_warnings_alone_exit_0(forester):
    path = save(forester.home / "forest.json", full("top", labels={"env": "prod"}), anchor("it", "top", {"env": "dev"}),
                secret("key", "top", treeSelect="typo"))
    assert "0 errors, 2 warnings" in forester.run("-f", path, "check").stdout


def test_a_condition_of_the_configuration_is_a_problem(forester):
    path = save(forester.home / "forest.json", modes() | {"status": condition("BadConfiguration", "ResourceNotFound")})
    [problem] = forester.json("-f", path, "check", status=1)["problems"]
    assert (problem["namespace"], problem["code"]) == ("", "ResourceNotFound")


def test_describe_says_where_everything_comes_from(forester):
    path = save(forester.home / "forest.json", full("acme", labels={"env": "prod"}, cascade=True),
                anchor("shop", "acme", {"env": "dev"}), anchor("web", "shop"), admins("acme"),
                secret("held", "acme", treeSelect="!shop"), secret("own", "shop"),
                quota("acme", {"cpu": "8"}, {"cpu": "7500m"}), quota("shop", {"cpu": "4"}, {"cpu": "1"}))
    shop = forester.json("-f", path, "describe", "shop")
    assert [shop[key] for key in ("kind", "ancestors", "children", "cascadeFrom")] == ["sub", ["acme"], ["web"], "acme"]
    assert shop["labels"] == [{"key": "env", "value": "prod", "from": "acme", "own": "dev"}]
    assert [(each["name"], each["copiedTo"]) for each in shop["sources"]] == [("own", ["web"])]
    assert [(each["name"], each["from"]) for each in shop["copies"]] == [("acme-admins", "acme")]
    assert [each["rule"] for each in shop["withheld"]] == ['treeSelect "!shop" does not match shop']
    assert shop["access"] == [{"subject": "group acme-sre", "role": "admin", "binding": "acme-admins", "from": "acme"}]
    assert [(each["from"], each["tightest"]) for each in shop["limits"]] == [("acme", True), ("shop", False)]
    text = " ".join(forester.run("-f", path, "describe", "shop").stdout.split())
    for words in ["subnamespace of acme", "Cascading deletion: enabled by acme", "env prod acme (overrides own: dev)",
                  "own → web", "does not match shop", "group acme-sre admin acme", "cpu 500m left acme/compute"]:
        assert words in text
    assert "nowhere" in forester.run("-f", path, "describe", "nowhere", status=1).stderr


def test_an_external_namespace_is_a_root_whatever_its_hierarchy_says(forester):
    path = save(forester.home / "forest.json", full("top"), full("far", "top"), external("far"))
    far = forester.json("-f", path, "describe", "far")
    assert (far["parent"], far["externalManager"], far["conditions"]) == (None, "other-tool", [])


def test_every_namespace_of_the_demo_can_be_described(forester):
    names = forester.run("--demo", "tree", "-o", "name").stdout.split()
    assert len(names) == len(set(names)) >= 40
    for name in names:
        assert forester.run("--demo", "describe", name).stdout.startswith(f"{name}\nKind")


@pytest.mark.parametrize("output", ["yaml", "json"])
def test_a_snapshot_reads_as_its_source_did(forester, output):
    saved = forester.run("--demo", "snapshot", "-o", output).stdout
    path = forester.write(f"saved.{output}", saved)
    assert forester.run("-f", path, "snapshot", "-o", output).stdout == saved
    for command in ["tree", "describe kafka", "describe batch", "move shop --parent globex", "label shop owner=me"]:
        original = forester.json("--demo", *command.split(), status=None)
        assert forester.json("-f", path, *command.split(), status=None) == original


def test_a_snapshot_holds_no_data(forester):
    applied = {"kubectl.kubernetes.io/last-applied-configuration": '{"data":{"k":"aHVudGVyMg=="}}'}
    path = save(forester.home / "forest.json", full("top"), anchor("it", "top"),
                manifest("Secret", "key", "top", annotations=applied, data={"k": "aHVudGVyMg=="}))
    for command in ["snapshot", "propagate secrets/key -n top --none -o yaml", "describe top -o json"]:
        text = forester.run("-f", path, *command.split()).stdout
        assert "key" in text and "aHVudGVyMg" not in text


def test_a_stored_snapshot_of_format_1_opens(forester):
    """The file must never be edited or made anew: people keep snapshots like it."""
    web = forester.json("-f", STORED_SNAPSHOT, "describe", "web")
    assert (web["ancestors"], web["partial"], web["policyKnown"]) == (["acme", "shop"], True, True)
    assert (web["unread"], web["quotasInstalled"]) == ({"secrets": "forbidden"}, False)
    assert [(each["key"], each["value"]) for each in web["labels"]] == [("env", "prod"), ("team", "007")]
    assert [each["name"] for each in web["copies"]] == ["grey", "admins"]
    assert web["copies"][0]["resource"] == "mice.example.com"
    assert forester.json("-f", STORED_SNAPSHOT, "describe", "vault")["forbidden"]
    plan = forester.json("-f", STORED_SNAPSHOT, "move", "shop", "--root")
    assert {"Unread", "PartialView"} == {finding["code"] for finding in plan["findings"]}


def test_a_newer_snapshot_is_refused(forester):
    newer = STORED_SNAPSHOT.read_text().replace("forester/v1", "forester/v2")
    assert "needs a newer forester" in forester.run("-f", "-", "tree", stdin=newer, status=2).stderr


HOSTILE = "x\x1b[2J\x1b]0;t\x07\r\x7f\x9b\u202e\u2028\n---\n%s%n\"'"


@pytest.mark.parametrize("command", [
    *(["tree", "-o", output] for output in ("wide", "csv", "dot")), ["describe", HOSTILE, "it", "--contents"],
    ["tree"], ["tree", "-o", "name"], ["tree", "-o", "json"], ["check"], ["check", "-o", "json"], ["snapshot"],
    ["snapshot", "-o", "json"], ["describe", HOSTILE], ["describe", "it"], ["describe", "it", "-o", "json"],
    ["describe", "no" + HOSTILE], ["label", "top", f"{HOSTILE}={HOSTILE}"], ["create", HOSTILE, "--parent", "top"],
    *([*change, "-o", output] for output in ("text", "json", "yaml") for change in (
        ["move", HOSTILE, "--root"], ["delete", HOSTILE], ["annotate", "top", f"acme.io/b={HOSTILE}"],
        ["propagate", f"secrets/{HOSTILE}", "-n", "top", "--none"]))], ids=ascii)
def test_hostile_text_never_reaches_the_output_raw(forester, command):
    path = save(forester.home / "\x1b[2J.json", full("top"), full(HOSTILE, "top", annotations={"acme.io/a": HOSTILE}),
                full("it", HOSTILE), full("lost", "no" + HOSTILE, {HOSTILE: HOSTILE}), admins("top", HOSTILE),
                admins(HOSTILE), secret(HOSTILE, "top"), secret("bad", "top", select=HOSTILE),
                quota("top", {HOSTILE: "1"}), modes() | {"status": condition(HOSTILE, HOSTILE, HOSTILE)},
                manifest("Event", "e", "it", reason="CannotUpdateObject", message=HOSTILE,
                         involvedObject={"kind": HOSTILE, "name": HOSTILE}))
    result = forester.run("-f", path, *command, status=None)
    output = result.stdout + result.stderr
    assert "[2J" in output
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f]|\n%s", output)
    if "json" in command:
        assert json.dumps(HOSTILE)[1:-1] in json.dumps(json.loads(result.stdout))
    assert "\u202e" not in output


def test_check_finds_a_name_that_kubernetes_would_refuse(forester):
    path = forester.write("bad.yaml", "apiVersion: v1\nkind: Namespace\nmetadata: {name: Shop.}\n")
    [problem] = forester.json("-f", path, "check", status=1)["problems"]
    assert (problem["code"], problem["namespace"], problem["line"]) == ("InvalidName", "Shop.", 1)


def test_check_says_when_the_files_hold_nothing(forester):
    assert "contain no Namespace" in forester.run("-f", forester.write("empty.yaml", ""), "check").stdout


def test_check_can_be_limited_to_subtrees(forester):
    assert forester.json("--demo", "check", "shop")["problems"] == []
    assert [problem["code"] for problem in forester.json("--demo", "check", "batch", status=1)["problems"]] == [
        "IllegalParent", "StaleAccess"]
