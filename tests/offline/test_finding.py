"""The filter language, columns and sorting, through `tree`."""

import re
from datetime import datetime, timedelta, timezone

import pytest

from harness.api import HNC, manifest
from harness.installation import binding
from harness.manifests import anchor, full, quota, save
from harness.queries import found
from harness.system import wait_until


def aged(name, days, **metadata):
    created = datetime.now(timezone.utc) - timedelta(days=days)
    item = manifest("Namespace", name, **metadata)
    item["metadata"]["creationTimestamp"] = f"{created:%Y-%m-%dT%H:%M:%SZ}"
    return item


@pytest.fixture
def files(forester):
    path = save(forester.home / "forest.json", full("top"), full("old", "top"), full("new", "top"), full("mid", "top"),
                anchor("leaf", "mid"), full("lost", "gone"), full("a", "b"), full("b", "a"),
                aged("old", 400, labels={"size": "10", "quota": "gold"},
                     annotations={"url": "https://x/?a=b,c", "hosts": "a,b", "sum": "QQ=="}),
                aged("new", 0.1, labels={"size": "9", "zone": ""}), aged("mid", 8, labels={"size": "big", "age": "3"}))
    return ["-f", path]


@pytest.mark.parametrize("terms, expected", [
    ("age>1w", "mid old"), ("age > 1w2d", "old"), ("age<=3h", "new"), ("age>1y,size=10", "old"),
    ("under:top", "mid leaf new old"), ("!under:top is:root", "top"), ("under:gone", "lost"), ("under:a", "b"),
    ("depth=2", "leaf"), ("depth!=0 !is:leaf", "b mid"), ("descendants==4", "top"), ("is:halted", "a b lost"),
    ("size in (9, 10) ol", "old"), ("size, !zone d", "mid old"), ("! size under:top", "leaf"),
    # These meant the same before there were selectors.
    ("size=", "mid new old"), ("size= ne", "new"), ("url=https://x/?a=b,c", "old"), ("hosts=a,b", "old"),
    ("sum=QQ== ol", "old"), ("quota=gold", "old"), ("age=3", "mid"), ("is:su", "leaf"), ("LEAF", "leaf"),
    ("lf", "leaf"), ("  is:r   o ", "top"), ("size", "")])
def test_a_filter(forester, files, terms, expected):
    assert found(forester, *files, "--filter", terms) == expected.split()


def test_a_label_keeps_its_name_from_a_comparison(forester):
    path = save(forester.home / "forest.json", full("top"), full("kid", "top"), aged("top", 1, labels={"depth": "1"}))
    assert found(forester, "-f", path, "--filter", "depth=1") == ["top"]
    assert found(forester, "-f", path, "--filter", "depth>0") == ["kid"]


@pytest.mark.parametrize("term", [
    "is:leef", "under:", "size:3", "age>3", "age>1x", "age>>1d", "quota>lots", "depth>-1", "age>99999999999d",
    "env in (a", "env in (a b)", "a=b,", "a=b,,c", "env=pr*d", "shop*", "=x", "!", "is:root,sub", "size>big", "é"])
def test_a_term_that_is_not_understood_is_named(forester, files, term):
    result = forester.run("tree", *files, "--filter", f"is:full {term}", status=2)
    assert result.stdout == "" and f'{term}" is not understood: ' in result.stderr


@pytest.mark.parametrize("flags, status, message", [
    ("--filter under:tpo", 1, "there is no namespace tpo"), ("-l is:root", 2, '"is:root" is not understood'),
    ("-L a/b/c", 2, '-L: the label key "a/b/c"'), ("--sort-by size", 2, '"size" is not name, kind'),
    ("--filter zzz", 0, "no namespace matches"), ("--filter lf", 0, "its letters in order"),
    *((f"--filter {typo}", 2, "not about age, depth") for typo in ("agee>1d", "dept>=2", "quta>80%")),
    ("lost --filter age<1d", 0, "no namespace's age is known")])
def test_no_mistake_passes_in_silence(forester, files, flags, status, message):
    assert message in forester.run("tree", *files, *flags.split(), status=status).stderr


@pytest.mark.parametrize("flags, expected", [
    ("--sort-by age", "top new mid leaf old"), ("--sort-by -age", "top old mid leaf new"),
    ("--sort-by=-descendants", "top mid leaf new old"), ("--sort-by -name", "top old new mid leaf"),
    ("--sort-by label:size", "top new old mid leaf"), ("-L zone --sort-by -zone", "top new mid leaf old"),
    ("-L age --sort-by label:age", "top mid leaf new old")])
def test_siblings_are_sorted_and_keep_their_subtrees(forester, files, flags, expected):
    assert found(forester, "top", *files, *flags.split()) == expected.split()


def test_a_drawn_tree_keeps_the_ancestors_of_its_matches(forester, files):
    assert forester.run("tree", *files, "--filter", "leaf").stdout == "top\n└─ mid\n  └─ leaf [sub]\n"


def test_every_column_fits_80_cells_beside_a_readable_name(forester):
    names = [f"{'department-' * 4}{level}" for level in range(30)]
    path = save(forester.home / "forest.json", *map(full, names, [None, *names]),
                quota(names[0], {"pods": 1}, {"pods": 1}))
    terminal = forester.terminal("-f", path, "tree", "-o", "wide", "-L", "a,b", size=(80, 40))
    wait_until(lambda: terminal.status() == 0, "the end")
    lines = terminal.wait_for("too narrow for label:a, label:b").splitlines()
    assert lines[0].split() == "NAMESPACE KIND AGE DESC QUOTA CASC STATUS".split()
    assert lines[1].endswith(("! QuotaFull…", "! QuotaFull 100%"))
    for level, line in enumerate(lines[1:31]):
        assert re.search(rf" ?depa\S*ment-{level} +full ", line), line


def test_describe_gives_the_fields_of_the_tree(forester):
    entries = forester.json("--demo", "tree")["namespaces"]
    described = forester.json("--demo", "describe", *(entry["name"] for entry in entries))["namespaces"]
    assert [{key: whole[key] for key in entry} for entry, whole in zip(entries, described)] == entries


def test_a_selector_sees_the_tree_labels_that_a_column_shows(forester):
    for ancestor in "acme", "data", "blue", "green", "legacy", "finance", "partners", "kube-system":
        key = f"{ancestor}.tree.{HNC}/depth"
        cells = [line.split(",") for line in forester.run("--demo", "tree", "-o", "csv", "-L", key).stdout.splitlines()]
        assert found(forester, "--demo", "-l", key) == [row[0] for row in cells[1:] if row[-1]]
        assert found(forester, "--demo", "-l", f"{key}=1") == [row[0] for row in cells if row[-1] == "1"]


def test_a_subject_is_named_as_for_grant(forester):
    robot = binding("robot", "view", "ci", "data", "Group") | {"subjects": [{"kind": "ServiceAccount", "name": "ci"}]}
    path = save(forester.home / "forest.json", full("acme"), full("shop", "acme"), full("data"), full("lab"), robot,
                binding("sre", "edit", "sre", "acme", "Group"), binding("sre", "edit", "sre", "data", "User"),
                binding("sre", "edit", "sre-interns", "lab", "Group"))
    for term, expected in [("@sre", "acme data lab shop"), ("@group:sre", "acme shop"), ("@user:sre", "data"),
                           ("@serviceaccount:data/ci", "data")]:
        assert sorted(found(forester, "-f", path, "--filter", term)) == expected.split(), term
    assert "NAMESPACE/NAME" in forester.run("tree", "-f", path, "--filter", "@serviceaccount:ci", status=2).stderr
