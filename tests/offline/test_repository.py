"""check of repositories as people keep them: what is skipped, what is a mistake, and where it is."""

import json
import re
import shutil
from pathlib import Path

import pytest

from harness.system import find_program

HNC = "apiVersion: hnc.x-k8s.io/v1alpha2\n"
ACME = "apiVersion: v1\nkind: Namespace\nmetadata: {name: acme}\n"
WEB = HNC + "kind: SubnamespaceAnchor\nmetadata: {name: web, namespace: acme}\n"
CONFIG = HNC + "kind: HNCConfiguration\nmetadata: {name: config}\nspec:\n  resources:\n"
QUOTA = HNC + "kind: HierarchicalResourceQuota\nmetadata: {name: compute, namespace: acme}\nspec: {hard: {pods: 1}}\n"
BINDING = ("apiVersion: rbac.authorization.k8s.io/v1\nkind: RoleBinding\nroleRef: {kind: ClusterRole, name: view}\n"
           "metadata:\n  name: devs\n")


def hierarchy(namespace):
    return HNC + f"kind: HierarchyConfiguration\nmetadata: {{name: hierarchy, namespace: {namespace}}}\nspec:\n"


@pytest.fixture
def repo(forester):
    forester.write("tenants/acme.yaml", f"{ACME}---\n{WEB}")
    return forester


@pytest.fixture
def renders(forester):
    forester.env["PATH"] = f"{Path(find_program('kubectl')).parent}:{forester.env['PATH']}"


# (level, code, the line at fault, words of the cause or the fix, the file)
MISTAKES = [
    ("error", "InvalidValue", 6, "has no value", hierarchy("acme") + "  labels:\n  - key: team\n"),
    ("error", "InvalidValue", 7, "label owner", BINDING + "  namespace: acme\n  labels: {owner: a b}\n"),
    ("error", "InvalidKey", 7, "annotation a/b/c", BINDING + "  namespace: acme\n  annotations: {a/b/c: x}\n"),
    ("error", "InvalidName", 1, "Big_Quota", QUOTA.replace("compute", "Big_Quota")),
    ("error", "MisspeltField", 5, "write parent", hierarchy("acme") + "  Parent: default\n"),
    ("error", "MisspeltField", 4, "write spec", WEB.replace("web", "db") + "sepc: {}\n"),
    ("error", "MisspeltField", 6, "write mode", CONFIG + "  - {resource: secrets, mod: Ignore}\n"),
    ("error", "MisspeltField", 7, "write annotations", BINDING + "  namespace: acme\n  annotation: {}\n"),
    ("warning", "UnknownField", 5, "fork", hierarchy("acme") + "  colour: red\n"),
    ("error", "WrongField", 5, "allowCascadingDeletion", hierarchy("acme") + "  allowCascadingDelete: true\n"),
    ("error", "WrongField", 4, "metadata.namespace", WEB.replace("web", "db") + "spec: {parent: acme}\n"),
    ("error", "InvalidMode", 7, "write AllowPropagate", CONFIG + "  - resource: secrets\n    mode: allowpropagate\n"),
    ("error", "ListedTwice", 7, "Secret", CONFIG + "  - resource: secrets\n  - resource: Secret\n"),
    ("error", "GroupInResource", 6, "group: networking.k8s.io",
     CONFIG + "  - resource: networkpolicies.networking.k8s.io\n"),
    ("error", "AlwaysPropagated", 6, "roles", CONFIG + "  - {resource: role, mode: Propagate}\n"),
    ("error", "ClusterScoped", 6, "clusterroles", CONFIG + "  - resource: clusterroles\n"),
    ("error", "UnknownResource", 6, "no group", CONFIG + "  - {resource: secrets, group: v1}\n"),
    ("warning", "UnknownResource", 6, "configmaps", CONFIG + "  - resource: confgmaps\n"),
    ("error", "InvalidLimit", 6, "4 cores", HNC + "kind: HierarchicalResourceQuota\n"
     "metadata: {name: q, namespace: acme}\nspec:\n  hard:\n    cpu: 4 cores\n"),
    ("error", "MisspeltException", 7, "/treeSelect",
     BINDING + "  namespace: acme\n  annotations: {propagate.hnc.x-k8s.io/tree-select: web}\n"),
    ("warning", "MisspeltException", 7, "x-k8s.io/none",
     BINDING + "  namespace: acme\n  annotations: {propagate.hnc.k8s.io/none: 'true'}\n"),
    ("warning", "MisspeltException", 7, "annotations",
     BINDING + "  namespace: acme\n  labels: {propagate.hnc.x-k8s.io/none: 'true'}\n"),
    ("warning", "MisspeltAnnotation", 3, "subnamespace-of",
     ACME.replace("acme", "old, annotations: {hnc.x-k8s.io/subnamespaceOf: acme}")),
    ("error", "InvalidValue", 3, "owner", ACME.replace("acme", "old, labels: {owner: a b}")),
    ("warning", "ManagedKeyOnNamespace", 1, "spec.labels",
     ACME.replace("acme", "old, labels: {env: a}") + "---\n"
     + hierarchy("acme") + "  labels: [{key: env, value: b}]\n"),
    ("warning", "AnchorWins", 1, "anchor web in acme", hierarchy("web") + "  labels: [{key: env, value: b}]\n"),
    ("error", "Unmanaged", 1, "hnc-system", hierarchy("hnc-system") + "  parent: acme\n"),
    ("error", "Subnamespace", 1, "--reanchor", hierarchy("web") + "  parent: default\n"),
    ("warning", "DefinedTwice", 1, "tenants/acme.yaml:5", WEB + "spec: {labels: [{key: env, value: a}]}\n"),
    ("warning", "TrackedCopies", 1, "--unpropagated-label",
     BINDING + "  namespace: acme\n  labels: {argocd.argoproj.io/instance: tenants}\n"),
    ("error", "InvalidLimit", 6, 'write "1.5"', HNC + "kind: HierarchicalResourceQuota\n"
     "metadata: {name: q, namespace: acme}\nspec:\n  hard:\n    cpu: 1.5\n"),
    ("error", "OldVersion", 1, "allowCascadingDeletion", hierarchy("acme").replace("v1alpha2", "v1alpha1")),
    ("error", "IncludedLabel", 1, '"true"', ACME.replace("acme", "old, labels: {hnc.x-k8s.io/included-namespace: ''}")),
    ("error", "IncludedLabel", 1, "excluded",
     ACME.replace("acme", "kube-system, labels: {hnc.x-k8s.io/included-namespace: 'true'}")),
    ("warning", "TreeLabel", 1, "remove these", ACME.replace("acme", "a, labels: {a.tree.hnc.x-k8s.io/depth: '0'}")),
    ("warning", "Copy", 1, "inherited-from",
     BINDING + "  namespace: web\n  labels: {hnc.x-k8s.io/inherited-from: acme}\n"),
    ("warning", "ManagedKeyInMetadata", 1, "spec.labels", WEB.replace("web", "db, labels: {env: a}") + "---\n"
     + hierarchy("acme") + "  labels: [{key: env, value: b}]\n"),
    ("warning", "AnchorTooLate", 1, "sync-wave",
     WEB.replace("web", "db, annotations: {argocd.argoproj.io/sync-wave: '1'}") + f"---\n{BINDING}  namespace: db\n"),
    ("error", "AnchorConflict", 1, "tenants/acme.yaml:1", WEB.replace("acme", "default").replace("web", "acme")),
    ("warning", "Undeclared", 1, "did you mean acme?", WEB.replace("web", "db").replace("acme", "acne")),
    ("warning", "Undeclared", 1, "did you mean web?", BINDING + "  namespace: wbe\n"),
    ("warning", "Unresolved", 3, "${tenant}", WEB.replace("web", "'${tenant}'")),
    ("warning", "Unresolved", 5, "${root}", hierarchy("acme") + "  parent: ${root}\n"),
    ("warning", "Unresolved", 5, "${on}", hierarchy("acme") + "  allowCascadingDeletion: ${on}\n"),
    ("warning", "Unresolved", 5, "${env:=dev}", hierarchy("acme") + "  labels: [{key: env, value: '${env:=dev}'}]\n"),
    ("warning", "Unresolved", 6, "${mode}", CONFIG + "  - {resource: secrets, mode: '${mode}'}\n"),
    ("warning", "Template", 1, "renders", "{% for team in teams %}\n" + ACME + "{% endfor %}\n"),
    ("warning", "PassedOver", 3, "invalid YAML", "apiVersion: v1\nkind: Service\nmetadata: a: b\n"),
]


@pytest.mark.parametrize("level, code, line, words, text", MISTAKES, ids=[row[1] for row in MISTAKES])
def test_a_mistake_has_its_file_line_cause_and_fix(repo, level, code, line, words, text):
    repo.write("tenants/more.yaml", text)
    [problem] = repo.json("check", "-f", "tenants", status=int(level == "error"))["problems"]
    assert [problem[key] for key in ("level", "code", "file", "line")] == [level, code, "tenants/more.yaml", line]
    assert words in f"{problem['message']} {problem['fix']}"
    assert f"tenants/more.yaml:{line}" in repo.run("check", "-f", "tenants", "--strict", status=1).stdout


@pytest.mark.parametrize("text", [
    "kind: SubnamespaceAnchor\nmetadata: {namespace: acme, name: web, labels: {}}\nspec: {}\n" + HNC,
    hierarchy("web") + "  parent: acme\n  allowCascadingDeletion: true\n",
    HNC + "kind: HierarchicalResourceQuota\nmetadata: {name: q, namespace: acme}\n"
    "spec: {hard: {cpu: 4}, scopeSelector: {}}\n",
    CONFIG + "  - {resource: NetworkPolicy, group: networking}\n  - {resource: widgets, group: example.com}\n",
    BINDING + "  namespace: acme\n  labels: {argocd.argoproj.io/instance: a}\n"
    "  annotations: {propagate.hnc.x-k8s.io/none: 'true', note: '{{ x }}'}\n",
    BINDING + "  namespace: elsewhere\n",
    BINDING + "  namespace: acme\n  labels: {kustomize.toolkit.fluxcd.io/name: a}\n",
    "apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: q, namespace: acme}\nspec: {hard: {cpu: 1.5}}\n",
    BINDING + "  namespace: web\n  annotations: {argocd.argoproj.io/sync-wave: '1'}\n",
    "on: push\njobs:\n  a: {run: '${{ x }}'}\n", "{\n// settings\n}", "a: {{ b }}\n", "\0\1\2"])
def test_what_is_right_or_no_manifest_passes_strictly(repo, text):
    repo.write("tenants/more.yaml", text)
    assert repo.json("check", "-f", ".", "--strict")["problems"] == []


def test_a_tracking_label_that_hnc_strips_is_no_mistake(repo):
    repo.write("more.yaml", BINDING + "  namespace: acme\n  labels: {argocd.argoproj.io/instance: a}\n")
    repo.run("check", "-f", ".", "--strict", status=1)
    repo.run("check", "-f", ".", "--strict", "--unpropagated-label", "argocd.argoproj.io/instance")


def test_every_broken_file_of_ours_is_named_in_each_format(repo):
    repo.write("a.yaml", ACME + "\tbad: tab\n")
    repo.write("b,c.yaml", WEB.replace(", namespace: acme", ""))
    repo.write("d.yaml", hierarchy("acme") + "\u00a0\u00a0parent: x\n")
    repo.write("e.yaml", ACME.replace("kind: ", "kind:\u00a0"))
    complaint = repo.run("check", "-f", ".", status=2).stderr
    assert re.findall(r"\./(\S+:\d+):", complaint) == ["a.yaml:4", "b,c.yaml:1", "d.yaml:5", "e.yaml:3"]
    assert complaint.count("U+00A0") == 2 and "line 2 has" in complaint
    assert "::error file=b%2Cc.yaml,line=1," in repo.run("check", "-f", ".", "-o", "github", status=2).stdout
    assert len(json.loads(repo.run("check", "-f", ".", "-o", "sarif", status=2).stdout)["runs"][0]["results"]) == 4


def test_a_file_that_is_named_is_never_skipped(forester):
    assert "values.yaml:1" in forester.run("check", "-f", forester.write("values.yaml", "a: {{ b }}"), status=2).stderr


def test_nothing_of_a_template_is_read_and_other_commands_say_so(repo):
    repo.write("teams.yaml", ACME.replace("acme", "half") + "---\n{{ end }}\n")
    result = repo.run("tree", "-f", ".", "-o", "name")
    assert result.stdout.split() == ["acme", "web"] and "teams.yaml" in result.stderr


@pytest.mark.parametrize("glob", ["vendor", "vendor/", "./a/vendor", "a/*", "**/vendor/**", "*.skip.yaml",
                                  "a/vendor/x*"])
def test_exclude_takes_a_name_or_a_path(repo, glob):
    repo.write("a/vendor/x.skip.yaml", "apiVersion: v1\nkind: Namespace\n")
    repo.run("check", "-f", ".", status=2)
    assert "2 namespaces" in repo.run("check", "-f", ".", "--strict", "--exclude", glob).stdout


def test_existing_declares_a_parent_and_a_typo_is_pointed_out(repo):
    repo.write("up.yaml", hierarchy("acme") + "  parent: tenant\n")
    assert "did you mean tenants?" in repo.run("check", "-f", ".", "--existing", "tenants", status=1).stdout
    repo.run("check", "-f", ".", "--strict", "--existing", "tenant")
    assert "-f" in repo.run("check", "--existing", "tenant", status=2).stderr


def test_helms_output_can_be_piped_in(forester):
    rendered = f"---\n# Source: a/templates/ns.yaml\n{ACME}---\n# Source: a/templates/empty.yaml\n\n---\n"
    rendered += WEB.replace(", namespace: acme", "")
    assert "2 namespaces" in forester.run("check", "-f", "-", "-n", "acme", "--strict", stdin=rendered).stdout


@pytest.fixture
def overlay(forester):
    forester.write("base/kustomization.yaml", "resources: [all.yaml]\n")
    forester.write("base/all.yaml", f"{ACME}---\n{WEB.replace(', namespace: acme', '')}spec: {{lables: []}}\n")
    forester.write("prod/kustomization.yaml", "namespace: acme\nresources: [../base]\npatches: [path: patch.yaml]\n")
    forester.write("prod/patch.yaml", ACME.replace("acme", "acme, labels: {tier: prod}"))
    return forester


def test_a_rendered_object_is_placed_where_it_is_written(overlay, renders):
    [problem] = overlay.json("check", "-k", "prod", status=1)["problems"]
    assert (problem["code"], problem["file"], problem["line"]) == ("MisspeltField", "base/all.yaml", 5)
    overlay.write("base/kustomization.yaml", "resources: [gone.yaml]\n")
    assert "gone.yaml" in overlay.run("check", "-k", "prod", status=2).stderr
    assert "kustomization.yaml" in overlay.run("check", "-k", ".", status=2).stderr


def test_files_outside_a_kustomization_need_the_flag_that_the_error_names(repo, renders):
    repo.write("prod/kustomization.yaml", "resources: [../tenants/acme.yaml]\n")
    assert "--load-restrictor LoadRestrictionsNone" in repo.run("check", "-k", "prod", status=2).stderr
    flag = ["--load-restrictor", "LoadRestrictionsNone"]
    assert "2 namespaces" in repo.run("check", "-k", "prod", *flag).stdout
    repo.run("diff", "prod", "-f", "tenants", "--exit-code", *flag)


def test_only_k_runs_a_program_and_it_prefers_kustomize(overlay):
    touch = shutil.which("touch")
    for name in "kustomize", "kubectl":
        overlay.write(f"bin/{name}", f"#!/bin/sh\n{touch} ran-{name}-$1\n").chmod(0o755)
    env = {"PATH": f"{overlay.home}/bin:{overlay.env['PATH']}"}
    report = overlay.json("check", "-f", ".", env=env)
    assert {each["code"]: each["fix"] for each in report["problems"] + report["notes"]} == {
        "NoNamespace": "render it with -k ./base", "Patch": "render it with -k ./prod",
        "Kustomization": "render it with -k ./prod"}
    assert not list(overlay.home.glob("ran-*"))
    overlay.run("check", "-k", "prod", env=env)
    assert [path.name for path in overlay.home.glob("ran-*")] == ["ran-kustomize-build"]


def test_annotations_keep_text_as_text(repo):
    repo.write("a b%\n::error::.yaml", hierarchy("acme") + '  "x%0A\\n::stop-commands::y": 1\n')
    [line] = repo.run("check", "-f", ".", "-o", "github").stdout.splitlines()
    assert re.fullmatch(r"::warning file=a b%25[^:,]+,line=5,title=UnknownField::acme: .*x%250A.*", line)
    log = json.loads(repo.run("check", "-f", ".", "-o", "sarif").stdout)
    [run] = log["runs"]
    [result] = run["results"]
    assert (log["version"], run["tool"]["driver"]["rules"]) == ("2.1.0", [{"id": "UnknownField"}])
    assert (result["ruleId"], result["level"]) == ("UnknownField", "warning")
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%20b%25%0A%3A%3Aerror%3A%3A.yaml"}, "region": {"startLine": 5}}


def test_every_sarif_result_has_a_file(repo):
    repo.write("tenants/values.yaml", "replicas: 2\n")
    log = repo.run("check", "-f", "tenants", "-f", "-", "-o", "sarif", stdin=hierarchy("acme") + "  colour: red\n")
    assert {result["ruleId"]: result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
            for result in json.loads(log.stdout)["runs"][0]["results"]} == {
        "NoManifest": "tenants/values.yaml", "UnknownField": "."}


def test_templates_are_grouped_after_those_with_hnc_objects(repo):
    for number in range(30):
        repo.write(f"a/{number}.yaml", BINDING + "  namespace: {{ ns }}\n")
        repo.write(f"charts/{number}/Chart.yaml", "name: chart\n")
        repo.write(f"charts/{number}/templates/a.yaml", "apiVersion: v1\nkind: Service\nmetadata: {{ .meta }}\n")
    repo.write("z.yaml", WEB + "spec: {{ spec }}\n")
    first, templates, charts = repo.json("check", "-f", ".")["problems"]
    assert first["file"] == "./z.yaml" and "HNC objects" in first["message"]
    assert "30 templates" in templates["message"] and "30 Helm charts" in charts["message"]


def test_many_repeated_objects_are_one_warning(forester):
    def warnings(names):
        for cluster in "dev", "prod", "test":
            forester.write(f"{cluster}/all.yaml", "---\n".join(
                ACME.replace("acme", f"{name}, labels: {{cluster: {cluster}}}") for name in names))
        return [problem["message"] for problem in forester.json("check", "-f", ".")["problems"]]

    [one] = warnings("a")
    assert "dev/all.yaml:1" in one and "prod/all.yaml:1" in one
    [many] = warnings("abcdefgh")
    assert many.startswith("8 objects")


def test_an_old_sample_neither_hides_nor_replaces_anything(repo):
    repo.write("tenants/up.yaml", hierarchy("acme") + "  parent: nowhere\n")
    repo.write("zz-samples/old.yaml", hierarchy("acme").replace("v1alpha2", "v1alpha1"))
    assert {each["code"] for each in repo.json("check", "-f", ".", status=1)["problems"]} >= {
        "OldVersion", "ParentMissing"}
    assert "v1alpha1" in repo.run("tree", "-f", ".").stderr


def test_a_dump_gets_one_warning_about_tree_labels_and_none_when_piped_in(forester):
    dump = "---\n".join(ACME.replace("acme", f"{name}, resourceVersion: '7', labels: "
                                     f"{{{name}.tree.hnc.x-k8s.io/depth: '0'}}") for name in "abc")
    [warning] = forester.json("check", "-f", forester.write("dump.yaml", dump))["problems"]
    assert "2 more objects" in warning["message"]
    assert forester.json("check", "-f", "-", stdin=dump)["problems"] == []


def test_a_quota_alone_is_something_to_check(forester):
    assert "NothingToCheck" not in forester.run("check", "-f", "-", "--existing", "acme", "--strict", stdin=QUOTA,
                                                status=None).stdout


def test_a_no_break_space_in_the_metadata_is_named(forester):
    text = "apiVersion: v1\nkind: Namespace\nmetadata:\n  name:\u00a0acme\n"
    assert "no-break space" in forester.run("check", "-f", "-", stdin=text, status=2).stderr
