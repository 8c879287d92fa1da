"""forester restore reads a backup as people save it, and says what is wrong with any other file."""

import pytest

from harness.system import FORMATS

SAMPLE = (FORMATS / "backup-v1.yaml").read_text()
SECRET = "apiVersion: v1\nkind: Secret\nmetadata: {name: key, namespace: web}\n"


def restore(forester, content, status=0):
    return forester.run("--demo", "restore", forester.write("b.yaml", content), "--dry-run", status=status)


@pytest.mark.parametrize("content", [
    SAMPLE.replace("\n", "\r\n"), "\ufeff" + SAMPLE, SAMPLE.encode("utf-16"), SAMPLE.partition("---\n")[2],
    "\n---\n".join(reversed(SAMPLE.split("\n---\n")))], ids=["crlf", "bom", "utf-16", "no heading", "reversed"])
def test_a_file_that_was_saved_again_reads_the_same(forester, content):
    expected = restore(forester, SAMPLE).stdout
    assert "2 namespaces to create" in expected and restore(forester, content).stdout == expected


@pytest.mark.parametrize("content, cause", [
    ("", "contains no objects"),
    ("apiVersion: forester/v1\nkind: Draft\nsteps: []\n", "document 1 is not a Kubernetes object"),
    (SAMPLE.replace("forester/v1", "forester/v12"), "newer format"),
    (SAMPLE + "data: [", "b.yaml:"),
    (f"{SECRET}---\n{SECRET}", "document 2 is for the same object"),
    (SECRET.replace("name: key", "name: .."), "invalid name"),
    (SECRET.replace("web", "a/b"), "invalid namespace"),
    (SECRET.replace("}", ", annotations: {forester/owner-references: '[1]'}}"), "not a JSON list of owners")])
def test_another_file_is_refused(forester, content, cause):
    assert cause in restore(forester, content, status=2).stderr


@pytest.mark.parametrize("content, cause", [
    (SECRET.replace("v1", "acme.io/v1"), "does not have that kind"),
    (SECRET.replace("v1", "v2"), "prefers another version"),
    (SECRET.replace(", namespace: web", ""), "has no namespace"),
    (SECRET.replace("web", "nowhere"), 'no namespace "nowhere"')])
def test_a_backup_of_which_nothing_can_be_restored_is_refused(forester, content, cause):
    assert cause in restore(forester, content, status=1).stdout


def test_a_missing_file_is_named(forester):
    assert "gone.yaml: No such file" in forester.run("--demo", "restore", "gone.yaml", status=2).stderr
