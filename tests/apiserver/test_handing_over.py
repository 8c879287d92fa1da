"""The formats of `tree`, read by the programs that they are for."""

import csv
import html
import io
import json
import re
import subprocess

import pytest
import yaml

from harness.manifests import full, quota, save
from harness.system import ROOT, TESTS, MissingProgram, find_program, skipped_if_missing

KEYWORDS = "end graph subgraph class classdef style click default node edge digraph strict o x 0 1e3 a--b".split()
ODD = ['"', "a\\", "\\N\\n", "&amp;", "<b>x</b>", "#35;", "`a`", "%%{init: {}}%%", 'a"] --> n0["', "direction LR",
       "style a:#1;", "1. *a*", "ü 漢", "a b", "=1+1", "+a", "-a", "@a", " =a", "a,b;=c"]


def program(name, folder=ROOT):
    with skipped_if_missing():
        if not folder.exists():
            raise MissingProgram(f"{folder} is missing; `make deps` installs it")
        return find_program(name)


def read_by_graphviz(paths):
    """The first lines of the labels as they are drawn, and the links between them."""
    for path in paths:
        result = subprocess.run([program("dot"), "-Tjson", path], capture_output=True, text=True, check=True)
        assert "Warning" not in result.stderr
        graph = json.loads(result.stdout)
        names = [next(step["text"] for step in node["_ldraw_"] if "text" in step) for node in graph.get("objects", [])]
        yield sorted(names), {(names[edge["tail"]], names[edge["head"]]) for edge in graph.get("edges", [])}


def read_by_mermaid(paths):
    folder = ROOT / "build" / "tools" / "mermaid"
    script = (TESTS / "parse_mermaid.mjs").read_text()
    output = subprocess.check_output([program("node", folder), "--input-type=module", "-e", script, *paths], cwd=folder)
    for graph in map(json.loads, output.splitlines()):
        # Until it draws, Mermaid holds an entity between these marks.
        names = {node: html.unescape(re.sub(r"ﬂ°°(\d+)¶ß", r"&#\1;", label.split("<br>")[0]))
                 for node, label in graph["labels"].items()}
        yield sorted(names.values()), {(names[start], names[end]) for start, end in graph["links"]}


def odd_forest(forester):
    return save(forester.home / "odd.json", *map(full, ODD, ["gone \"away\"", *ODD]), full("p", "q"), full("q", "p"))


@pytest.mark.parametrize("output, read", [("dot", read_by_graphviz), ("mermaid", read_by_mermaid)])
def test_a_diagram_holds_any_names(cluster, forester, output, read):
    forester.use(cluster)
    chain = [name for name in KEYWORDS if name != "default"]
    for name, parent in zip(chain, ["default", *chain]):
        cluster.namespace(name, parent, labels={"a.io/b": "x_y"})
    endless = save(forester.home / "long.json", full("x" * 50_000), full("\x1b\n"))
    drawn = [["default", "-L", "a.io/b"], ["-f", odd_forest(forester)], ["--filter", "nothing"], ["-f", endless]]
    live, odd, empty, long = read([forester.write(f"diagram{number}", forester.run("tree", "-o", output, *flags).stdout)
                                   for number, flags in enumerate(drawn)])
    assert live == (sorted(KEYWORDS), set(zip(["default", *chain], chain)))
    assert odd == (sorted([*ODD, "p", "q", 'gone "away"']), {*zip(['gone "away"', *ODD], ODD), ("p", "q"), ("q", "p")})
    assert empty == ([], set())
    assert long[0][0] == r"\x1b\n" and long[0][1].startswith("xxx")


def test_a_diagram_too_large_for_mermaid_says_so(forester):
    path = save(forester.home / "wide.json", full("top"), *(full(f"n{number}", "top") for number in range(501)))
    assert "at most 500 links" in forester.run("-f", path, "tree", "-o", "mermaid").stderr
    assert forester.run("-f", path, "tree", "-o", "mermaid", "--filter", "n1").stderr == ""


def test_no_cell_starts_like_a_formula(forester):
    rows = list(csv.DictReader(io.StringIO(forester.run("-f", odd_forest(forester), "tree", "-o", "csv").stdout)))
    guarded = [f"'{name}" if name.lstrip()[0] in "=+-@" else name for name in ODD]
    assert [(row["namespace"], row["parent"]) for row in rows if len(row) == 10 and row["parent"] not in "pq"] == list(
        zip(guarded, ['gone "away"', *guarded]))


def test_json_yaml_and_csv_say_the_same(cluster, forester):
    forester.use(cluster)
    cluster.subnamespace("no", cluster.namespace("123", labels={"env": "true"}))
    cluster.configure("123", allowCascadingDeletion=True)
    cluster.apply(quota("123", {"cpu": "2100m", "pods": "9"}, {"cpu": "2", "pods": "1"}))
    created = cluster.get("Namespace", "123")["metadata"]["creationTimestamp"]
    tree = forester.json("tree", "123")
    assert tree["namespaces"][0] == {
        "name": "123", "parent": None, "kind": "full", "conditions": [], "managed": True, "created": created,
        "depth": 0, "descendants": 1, "cascade": True, "namespaceLabels": {"env": "true"},
        "quota": {"name": "compute", "resource": "cpu", "hard": "2100m", "used": "2", "percent": 95}}
    assert [tree["namespaces"][1][key] for key in ("name", "depth", "cascade", "quota")] == ["no", 1, True, None]
    assert yaml.safe_load(forester.run("tree", "123", "-o", "yaml").stdout) == tree
    assert forester.run("tree", "-l", "env", "-L", "env", "-o", "csv").stdout == (
        "namespace,parent,kind,managed,created,depth,descendants,quotaPercent,cascade,status,env\n"
        f"123,,full,true,{created},0,1,95,true,QuotaNearlyFull 95%,true\n")
    for output in "json", "yaml":
        assert yaml.safe_load(forester.run("tree", "-l", "none", "-o", output).stdout)["namespaces"] == []
