"""Drafts and other changes of several steps, planned on files."""

import json

import pytest

from harness.api import manifest
from harness.drafts import draft
from harness.facts import codes_of, difference, effects_of, facts_in
from harness.manifests import admins, anchor, full, quota, save, secret
from harness.system import FORMATS

SAMPLE = FORMATS / "draft-v1.yaml"
HEADER = "apiVersion: forester/v1\nkind: Draft\nsteps:\n"
TWO_ORGS = [*full("acme", labels={"env": "prod"}), *full("globex", labels={"env": "dev"}), *full("shop", "acme"),
            anchor("web", "shop", {"team": "web"}), admins("acme"), admins("globex")]


@pytest.fixture
def on(forester):
    """The flags that choose a forest of the two orgs and those objects."""
    return lambda *objects: ["-f", save(forester.home / "forest.json", TWO_ORGS, *objects)]


@pytest.fixture
def plan(forester, on):
    return lambda *steps, among=(), status=0: forester.json(*on(*among), "apply", draft(forester, *steps),
                                                            status=status)


def messages(result):
    return "\n".join(finding["message"] for finding in result["findings"])


@pytest.mark.parametrize("saved", [
    lambda text: text.encode(), lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    lambda text: text.encode("utf-16")], ids=["clean", "BOM and CRLF", "UTF-16"])
def test_a_draft_of_the_first_format_is_read(forester, saved):
    steps = forester.json("--demo", "apply", forester.write("draft.yaml", saved(SAMPLE.read_text())))["steps"]
    assert [step["command"].split()[0] for step in steps] == [
        "create", "move", "move", "create", "label", "annotate", "convert", "cascade", "delete", "delete", "quota",
        "mode", "propagate"]
    assert all(step["allowed"] and step["effects"] for step in steps)
    assert steps[5]["effects"][0]["after"] == 'Sales and "ops"'


@pytest.mark.parametrize("text, line, cause", [
    ("", 1, "this is not a draft"),
    ("apiVersion: v1\nkind: Namespace\n", 1, "this is not a draft"),
    ("kind: Draft\napiVersion: forester/v2\nsteps: [delete web]\n", 2, "needs a newer forester"),
    (HEADER, 3, "at least one command"),
    (HEADER + "- delete web\nstep: x\n", 5, 'unknown key "step"'),
    (HEADER + "- delete web\nsteps: [delete shop]\n", 5, "appears twice"),
    (HEADER + "- delete web\n---\n" + HEADER + "- delete shop\n", 6, "only one document"),
    (HEADER + "  - delete web\n - delete shop\n", 5, "invalid YAML"),
    (HEADER + "- delete web\n- tree\n", 5, 'step 2: "tree" is not a change'),
    (HEADER + "- apply other.yaml\n", 4, '"apply" is not a change'),
    (HEADER + "- move shop\n", 4, "--parent"),
    (HEADER + "- move shop --root --bogus\n", 4, "--bogus"),
    (HEADER + "- annotate web a='b\n", 4, "quote is not closed"),
    (HEADER + "- annotate web a=b: c\n", 4, "put it in quotes"),
    (HEADER + "- [delete, web]\n", 4, "the words of one command"),
    *[(HEADER + f"- delete web {flag}\n", 4, "a step cannot carry") for flag in [
        "--yes", "--force", "--dry-run", "--context prod", "--kubeconfig x", "-f x", "--demo", "--as x", "-o json"]],
])
def test_a_bad_draft_gets_its_file_line_and_cause(forester, on, text, line, cause):
    forester.write("bad.yaml", text)
    result = forester.run(*on(), "apply", "bad.yaml", status=2)
    assert result.stdout == "" and f"bad.yaml:{line}: " in result.stderr and cause in result.stderr


def test_all_bad_steps_are_named_at_once(forester, on):
    complaint = forester.run(*on(), "apply", "-", stdin=HEADER + "- tree\n- delete web\n- move\n", status=2).stderr
    assert "stdin:4: step 1" in complaint and "stdin:6: step 3" in complaint


def test_a_step_is_never_given_to_a_shell(forester, plan):
    value = "$(touch ran) `touch ran` $HOME * ; |"
    result = plan(f'annotate web "acme.io/a={value}"', "forester annotate web acme.io/b=$HOME")
    assert {effect["after"] for effect in result["effects"]} == {value, "$HOME"}
    assert not (forester.home / "ran").exists()


@pytest.mark.unsanitized
def test_the_limit_on_steps(forester, on):
    steps = [f"label web team=t{number}" for number in range(20_001)]
    assert "20001 steps, over the limit of 20000" in forester.run(*on(), "apply", draft(forester, *steps),
                                                                  status=2).stderr
    assert "team  web → t19999" in forester.run(*on(), "apply", draft(forester, *steps[:-1])).stdout


def test_one_refused_step_refuses_the_draft(forester, on):
    forester.write("draft.yaml", HEADER + "- move globex --parent web\n- move acme --parent globex\n- delete web\n")
    result = forester.run(*on(), "apply", "draft.yaml", "-o", "json", status=1)
    refused = json.loads(result.stdout)
    assert [step["allowed"] for step in refused["steps"]] == [True, False]
    assert (codes_of(refused, "error"), refused["effects"], refused["writes"]) == ({"InCycle"}, [], [])
    assert "draft.yaml:5: step 2: " in result.stderr


@pytest.mark.parametrize("steps, effects", [
    (["move shop --parent globex", "move shop --parent acme"], set()),
    (["label web acme.io/a=1", "label web acme.io/b=2"],
     {("web", "label", "acme.io/a", None, "1"), ("web", "label", "acme.io/b", None, "2")}),
    (["convert web full", "delete web"],
     {("web", "namespace", "", "sub", None), ("shop", "anchor", "web", "Ok", None)}),
    (["create x --parent shop", "create y --parent x", "cascade x on", "delete x"], set()),
])
def test_dependent_steps_come_out_right(plan, steps, effects):
    result = plan(*steps)
    assert effects_of(result) == effects and all(step["effects"] for step in result["steps"])


def test_a_loss_on_the_way_is_reported(plan):
    result = plan("move shop --parent globex", "move shop --parent acme",
                  among=[secret("key", "globex", select="env=dev"), secret("key", "web")])
    assert [codes_of(step, "warning") for step in result["steps"]] == [{"Overwrite"}, set()]
    assert effects_of(result) == {("web", "object", "secrets/key", "web", None)}


def test_a_namespace_that_is_deleted_and_made_again_is_said_to_be_deleted(forester, on):
    steps = draft(forester, "delete web", "create web --parent shop --label team=web")
    assert forester.json(*on(), "apply", steps)["effects"] == []
    assert "will be deleted" in forester.run(*on(), "apply", steps).stdout


def test_a_bulk_move_takes_the_order_that_loses_nothing(forester, on):
    source = on(full("b", "shop"), secret("key", "b"), secret("key", "globex", treeSelect="shop"))
    result = forester.json(*source, "move", "shop", "b", "--parent", "globex")
    assert [write["namespace"] for write in result["writes"]] == ["b", "shop"] and result["findings"] == []


@pytest.mark.parametrize("steps, done", [
    (["create web --parent shop", "delete gone", "label web team=new"], [True, True, False]),
    (["create shop --full --parent acme", "quota shop q --delete", "delete x --anchor-in shop"], [True] * 3),
    (["create x --parent shop", "label x team=a", "delete x", "create web --parent shop", "label web team=web"],
     [False, False, False, True, True]),
    (["create shop --full --parent globex", "move shop --parent acme", "delete globex-old"], [True] * 3),
])
def test_a_step_whose_result_holds_is_done(plan, steps, done):
    assert [step["done"] for step in plan(*steps)["steps"]] == done


def test_a_name_in_use_elsewhere_is_not_taken_for_done(plan):
    assert codes_of(plan("create web --parent globex", status=1), "error") == {"AlreadyExists"}
    assert codes_of(plan("create web --parent shop --label team=other"), "warning") == {"ExistsOtherwise"}


def test_a_drafts_manifests_give_its_result(forester, on):
    steps = draft(forester, "create top --full --root --label env=top", "move shop --parent top",
                  "create api --parent web", "label api team=a", "label api acme.io/b=b", "quota api q cpu=1")
    predicted = effects_of(forester.json(*on(), "apply", steps))
    committed = forester.write("new.yaml", forester.run(*on(), "apply", steps, "-o", "yaml").stdout)
    before, after = (facts_in(forester.json(*on(), *more, "snapshot")["items"]) for more in ([], ["-f", committed]))
    assert difference(before, after) == predicted


def test_markdown_names_the_steps_and_keeps_text_as_text(forester, on):
    steps = draft(forester, "move shop --parent globex", "annotate web 'acme.io/a=<b>|`x`'")
    page = forester.run(*on(secret("key", "globex", select="env=dev"), secret("key", "web")), "apply", steps,
                        "-o", "markdown").stdout
    for words in ["move shop --parent globex", "will be overwritten", "globex-sre"]:
        assert words in page


EXPECTED = ["move shop --parent globex", "label web team=new"]


@pytest.mark.parametrize("objects, steps, breach", [
    ([secret("key", "globex")], EXPECTED, "step 1 would now also copy secrets/key from globex into shop"),
    ([full("globex", labels={"env": "qa"})], EXPECTED,
     "step 1 would now also change the label env of shop from prod to qa"),
    ([full("globex")], EXPECTED, "step 1 would"),
    ([full("globex", labels={"env": "dev"}, cascade=True)], EXPECTED, "step 1 would now be warned"),
    ([admins("globex") | {"subjects": [{"kind": "User", "name": "intern"}]}], EXPECTED, "intern"),
    ([anchor("web", "shop", {"team": "web", "acme.io/a": "b"})], [EXPECTED[0], "label web team=other"],
     "step 2 is now"),
    ([], EXPECTED[:1], "steps"),
])
def test_expect_refuses_a_plan_that_would_do_anything_else(forester, on, objects, steps, breach):
    reviewed = forester.write("plan.json", forester.json(*on(), "apply", draft(forester, *EXPECTED), "--dry-run"))
    complaint = forester.run(*on(*objects), "apply", draft(forester, *steps), "--expect", reviewed, status=1).stderr
    assert "not the expected one" in complaint and breach in complaint and "{" not in complaint


@pytest.mark.parametrize("objects", [[], [full("unrelated")], [full("shop", "globex")]],
                         ids=["the same", "an unrelated change", "a step done"])
def test_expect_accepts_the_steps_still_to_do(forester, on, objects):
    reviewed = forester.write("plan.json", forester.json(*on(), "apply", draft(forester, *EXPECTED), "--dry-run"))
    forester.run(*on(*objects), "apply", "draft.yaml", "--expect", reviewed)


@pytest.mark.parametrize("content", ["", "[]", "{", '{"steps": [1], "writes": [2], "allowed": true}',
                                     '{"steps": [{"effects": 1}], "writes": {}}'])
def test_expect_takes_only_a_drafts_plan(forester, on, content):
    result = forester.run(*on(), "apply", draft(forester, "delete web"), "--expect", forester.write("p.json", content),
                          status=2)
    assert "p.json" in result.stderr and "--dry-run -o json" in result.stderr


MODEL = [*full("shop-db", "shop", annotations={"acme.io/owner": "shop"}), anchor("eu-shop-api", "web"),
         quota("shop", {"cpu": "8"}), secret("key", "shop"), admins("shop"), manifest("ConfigMap", "x", "shop")]


def test_a_tenant_is_made_like_another(forester, on):
    result = forester.json(*on(*MODEL), "create", "mall", "--parent", "globex", "--like", "shop")
    assert result["steps"][0]["parts"] == [
        "create mall --parent globex --full", "quota mall compute cpu=8",
        "create mall-db --parent mall --full --annotation acme.io/owner=shop",
        "create mall-web --parent mall --label team=web", "create eu-mall-api --parent mall-web"]
    assert {effect[2:] for effect in effects_of(result) if effect[1] == "object"} == {
        ("rolebindings.rbac.authorization.k8s.io/globex-admins", None, "globex")}
    assert "Secrets and RoleBindings of shop are not copied" in result["notes"][0]
    assert "NamesTheModel" in codes_of(result, "warning")


@pytest.mark.parametrize("name, model, objects, code", [
    ("mall", "nowhere", [], "NotFound"), ("mall", "shop", [full("mall-web")], "AlreadyExists"),
    ("m" * 60, "shop", [], "InvalidName"), ("web", "shop", [], "AlreadyExists")])
def test_a_copy_is_refused_whole(forester, on, name, model, objects, code):
    result = forester.json(*on(*objects), "create", name, "--parent", "globex", "--like", model, status=1)
    assert (codes_of(result, "error"), result["writes"]) == ({code}, [])


def test_a_fix_carries_the_source_that_was_given(forester):
    fixes = [problem["fix"] for problem in forester.json("--demo", "check", status=1)["problems"]]
    commands = [fix for fix in fixes if fix.startswith("forester ")]
    assert commands and all(command.endswith(" --demo") for command in commands)
