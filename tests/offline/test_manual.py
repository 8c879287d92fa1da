"""The manual says what the program does."""

import re
import shlex
import subprocess

import pytest

from harness.system import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = re.findall(r"\| `forester ([^`]+)` \|", (ROOT / "docs" / "tasks.md").read_text())


@pytest.mark.parametrize("name", ["reference.md", "forester.1"])
def test_the_generated_pages_are_current(forester, tmp_path, name):
    subprocess.run([ROOT / "docs" / "generate.sh", tmp_path], env=forester.environment({"FORESTER": forester.program}),
                   check=True)
    assert (tmp_path / name).read_text() == (ROOT / "docs" / name).read_text(), "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)[^):]*\)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
    for target, section in re.findall(r"\]\(([^)#:]*)#([^)]+)\)", page.read_text()):
        headings = re.findall(r"^#+ (.*)", (page.parent / (target or page.name)).read_text(), re.M)
        assert section in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_examples_of_everyday_tasks_work_on_the_demo(forester):
    assert len(EXAMPLES) >= 10
    for example in EXAMPLES:
        plan = forester.json("--demo", *shlex.split(example))
        assert plan["allowed"] and plan["writes"], example


def test_the_manual_names_every_diagnostic_code():
    headers = "".join(header.read_text() for header in (ROOT / "include" / "model" / "forest").rglob("*.h"))
    codes = re.findall(r'^CODE\(\w+,\s*"(\w+)"', headers, re.M)
    assert len(codes) == len(re.findall(r"^CODE\(", headers, re.M)) > 0
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    assert sorted({code for code in codes if f"`{code}`" not in manual}) == []


def test_a_flag_that_two_commands_share_has_the_meaning_that_each_gives_it(forester):
    assert "Add the subjects" in forester.run("help", "grant").stdout
    assert "Remove the subjects" in forester.run("help", "revoke").stdout
