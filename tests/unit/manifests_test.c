#include "client/files/manifests.h"

#include "client/files/load.h"
#include "client/text/embedded.h"
#include "client/text/input.h"
#include "reading.h"

#include <sys/stat.h>
#include <unistd.h>

#define NAMESPACE(name) "apiVersion: v1\nkind: Namespace\nmetadata: {name: " name "}\n"
#define JSON_NAMESPACE(name) "{\"apiVersion\":\"v1\",\"kind\":\"Namespace\",\"metadata\":{\"name\":\"" name "\"}}"
#define HNC(kind) "apiVersion: hnc.x-k8s.io/v1alpha2\nkind: " kind "\nmetadata: {name: x, namespace: a}\n"
#define HIERARCHY HNC("HierarchyConfiguration")
#define BINDING "apiVersion: rbac.authorization.k8s.io/v1\nkind: RoleBinding\nmetadata: {name: x}\n"
#define SECRET "apiVersion: v1\nkind: Secret\nmetadata: {name: x}\n"

static void describe(const cJSON *object, const char *file, int line, void *found)
{
    g_string_append_printf(found, "%s:%d %s %s %s;", file, line, json_text(object, "apiVersion"),
                           json_text(object, "kind"), json_text(json_get(object, "metadata"), "name"));
}

static void assert_finds(const char *text, const char *expected)
{
    g_autoptr(GString) found = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    if (!manifests_read_text("f", text, strlen(text), describe, found, &error))
        fail_msg("%s", error->message);
    assert_string_equal(found->str, expected);
}

static void assert_refused(const char *text, const char *pattern)
{
    g_autoptr(GString) found = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    assert_false(manifests_read_text("f", text, strlen(text), describe, found, &error));
    reading_assert_error(error, pattern);
    assert_null(strstr(error->message, "hunter2"));
}

static bool read_path(const char *path, GString *found, GError **error)
{
    const struct file_options options = { 0 };
    g_autoptr(forest) empty = forest_new();
    g_autoptr(repository) read = repository_new(empty, &options);
    repository_read(read, path);
    EACH_ITEM (const struct manifest, manifest, read->manifests)
        g_string_append_printf(found, "%s:%d %s %s %s;", manifest->object->file, manifest->object->line,
                               manifest->object->resource->version, manifest->object->resource->kind,
                               manifest->object->name);
    return repository_finish(read, error);
}

static void assert_path_refused(const char *path, const char *pattern)
{
    g_autoptr(GString) found = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    assert_false(read_path(path, found, &error));
    reading_assert_error(error, pattern);
}

static void documents_are_found_with_their_lines(G_GNUC_UNUSED void **state)
{
    assert_finds("# note\n---\n" NAMESPACE("a") "---\n---\n# empty\n...\n---\n" NAMESPACE("b") "---\n",
                 "f:3 v1 Namespace a;f:11 v1 Namespace b;");
    assert_finds("\xEF\xBB\xBF"
                 "apiVersion: v1\r\nkind: Namespace\r\nmetadata:\r\n  name: a\r\n---\r\n" NAMESPACE("b"),
                 "f:1 v1 Namespace a;f:6 v1 Namespace b;");
    assert_finds("", "");
}

static void json_is_read_however_it_is_joined(G_GNUC_UNUSED void **state)
{
    const char *expected = "f:1 v1 Namespace a;f:3 v1 Namespace b;";
    assert_finds("\xEF\xBB\xBF" JSON_NAMESPACE("a") "\r\n\r\n" JSON_NAMESPACE("b"), expected);
    assert_finds(JSON_NAMESPACE("a") "\n---\n" JSON_NAMESPACE("b"), expected);
    assert_finds("[" JSON_NAMESPACE("a") ",\n\n\t" JSON_NAMESPACE("b") "]", expected);
    assert_finds(JSON_NAMESPACE("\\ud83c\\udf33"), "f:1 v1 Namespace 🌳;");
    assert_finds("{apiVersion: v1, kind: Namespace, metadata: {name: a}}", "f:1 v1 Namespace a;");
}

static void lists_are_opened(G_GNUC_UNUSED void **state)
{
    assert_finds("apiVersion: v1\nitems:\n- &a " JSON_NAMESPACE("a") "\n- <<: *a\n  metadata: {name: b}\nkind: List\n",
                 "f:3 v1 Namespace a;f:4 v1 Namespace b;");
    assert_finds("{\"items\":[\n{\"kind\":\"List\",\"items\":[" JSON_NAMESPACE("a") "]}],\"kind\":\"List\"}",
                 "f:2 v1 Namespace a;");
    assert_finds("kind: List\nitems: &all\n- " JSON_NAMESPACE("a") "\n", "f:3 v1 Namespace a;");
    assert_finds("apiVersion: v1\nkind: List\nitems: null\n", "");
    assert_refused("apiVersion: v1\nkind: List\nitems:\n- metadata: {name: a}\n",
                   "f:4: this item of a List has no kind");
}

static void a_typed_list_names_its_items_before_or_after_them(G_GNUC_UNUSED void **state)
{
    const char *expected = "f:3 v1 Namespace a;";
    assert_finds("apiVersion: v1\nitems:\n- metadata: {name: a}\nkind: NamespaceList\n", expected);
    assert_finds("apiVersion: v1\nkind: NamespaceList\nitems: [metadata: {name: a}]\n", expected);
    assert_finds("{\"apiVersion\":\"v1\",\n\"kind\":\"NamespaceList\",\n\"items\":[{\"metadata\":{\"name\":\"a\"}}]}",
                 expected);
    assert_finds("{\n\"items\":[\n{\"metadata\":{\"name\":\"a\"}}],\"apiVersion\":\"v1\",\"kind\":\"NamespaceList\"}{}",
                 expected);
}

static void what_is_no_kubernetes_object_is_passed_over(G_GNUC_UNUSED void **state)
{
    assert_finds("apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: [a.yaml]\n", "");
    assert_finds("apiVersion: v2\nname: chart\n", "");
    assert_finds("kind: Namespace\nreplicas: 2\n", "");
    assert_finds("items: [1, a, {metadata: {name: 7}}]\n---\njust text\n---\n- op: add\n", "");
    assert_finds("apiVersion: batch/v1\nkind: Job\nmetadata: {generateName: a-}\n", "");
    assert_finds("apiVersion: other.example/v1\nkind: HierarchyConfiguration\nmetadata: {name: a}\nspec: 1\n",
                 "f:1 other.example/v1 HierarchyConfiguration a;");
}

static void a_value_that_needs_quotes_is_shown_as_written(G_GNUC_UNUSED void **state)
{
    assert_refused(NAMESPACE("007"), "f:3: metadata.name must be a string, but 007 is read as a number; write \"007\"");
    assert_refused("apiVersion: v1\nkind: Namespace\nmetadata:\n  name: a\n  labels:\n    mesh: yes\n",
                   "f:6: metadata.labels.mesh must be a string, but yes is read as a boolean; write \"yes\"");
    assert_refused("apiVersion: v1\nkind: Pod\nmetadata: {name: a, namespace: 1e3}",
                   "f:3: metadata.namespace *\"1e3\"");
    assert_refused("apiVersion: v1\nkind: Pod\nmetadata: {annotations: {a: 1.10}}", "*annotations.a *\"1.10\"");
    assert_refused(HIERARCHY "spec: {parent: no}", "f:4: spec.parent *\"no\"");
    assert_refused(HIERARCHY "spec:\n  labels:\n  - key: a\n  - key: b\n    value: true",
                   "f:8: spec.labels[1].value *");
    assert_refused(HNC("SubnamespaceAnchor") "spec: {annotations: [{key: 1}]}", "f:4: spec.annotations[0].key *");
    assert_refused(BINDING "subjects: [{name: 1001}]", "f:4: subjects[0].name *\"1001\"");
    assert_refused(BINDING "roleRef: {name: on}", "f:4: roleRef.name *\"on\"");
    assert_refused(
        "{\"items\":[{},\n{\"apiVersion\":\"v1\",\"kind\":\"Namespace\",\"metadata\":{\"managedFields\":[\n],\n"
        "\"name\":1.50}}]}",
        "f:4: metadata.name *\"1.50\"");
}

static void an_hnc_object_of_the_wrong_shape_is_refused(G_GNUC_UNUSED void **state)
{
    assert_refused(
        HIERARCHY "spec:\n  allowCascadingDeletion: 'true'",
        "f:5: spec.allowCascadingDeletion must be a boolean, but \"true\" is a string; write true or false*");
    assert_refused(HIERARCHY "spec:\n  labels:\n    team: shop",
                   "f:5: spec.labels must be a list, not a mapping; write it like [{key: team, value: shop}]");
    assert_refused(HIERARCHY "spec: {labels: [team=shop]}", "f:4: spec.labels[0] must be a mapping, not a string*");
    assert_refused(HIERARCHY "spec: {labels: [{team: shop}]}", "f:4: spec.labels[0].team is not a known field*");
    assert_refused(HIERARCHY "spec: {labels: [{value: shop}]}", "f:4: spec.labels[0] has no \"key\"");
    assert_refused(HIERARCHY "spec: acme", "f:4: spec must be a mapping, not a string");
    assert_refused(HNC("HNCConfiguration") "spec: {resources: [secrets]}", "f:4: spec.resources[0] must be a mapping*");
    assert_refused(HNC("HierarchicalResourceQuota") "spec: {hard: [cpu]}", "f:4: spec.hard must be a mapping*");
    assert_finds(HIERARCHY "spec: {parent: null, labels: null, addedByAFork: 1}",
                 "f:1 hnc.x-k8s.io/v1alpha2 HierarchyConfiguration x;");
}

static void a_part_of_the_forest_is_never_passed_over(G_GNUC_UNUSED void **state)
{
    assert_refused("\n" NAMESPACE("''"), "f:2: this Namespace has no metadata.name");
    assert_refused("apiVersion: hnc.x-k8s.io/v1alpha2\nkind: SubnamespaceAnchor\n", "f:1: *has no metadata.name");
    assert_refused("apiversion: v1\nkind: Namespace\nmetadata: {name: a}\n", "f:1: this Namespace has no apiVersion");
    assert_refused("apiVersion: v1\nKind: Namespace\nmetadata: {name: a}\n", "f:1: this object has no kind");
    assert_refused("apiVersion: v1\nkind: namespace\nmetadata: {name: a}\n", "f:2: *\"namespace\"; write Namespace");
    assert_refused("apiversion: v1\nKind: Namespace\nmetadata: {name: a}\n",
                   "f:1: *check the spelling and case of both keys");
    assert_refused("apiVersion: hnc.k8s.io/v1alpha2\nkind: SubnamespaceAnchor\nmetadata: {name: a}\n",
                   "f:2: the apiVersion of a SubnamespaceAnchor is hnc.x-k8s.io/v1alpha2");
    assert_refused("apiVersion: hnc.x-k8s.io/v1\nkind: HierarchicalResourceQuota\nmetadata: {name: a}\n",
                   "f:2: the apiVersion of a *");
    assert_refused(HIERARCHY "spec:\nparent: a\n", "f:5: parent is not indented under spec");
    assert_refused("apiVersion: hnc.x-k8s.io/v1alpha2\nkind: SubnamespaceAnchor\nmetadata:\n  name: a\n  spec: {}\n",
                   "f:5: spec is indented under metadata*");
    assert_refused("apiVersion: v1\nkind: List\nitems:\n  kind: Namespace\n", "f:3: items must be a list*");
    assert_refused("apiVersion: v1\nitems: []\nkind: List\napiVersion: v1\nitems: []\nkind: List\n",
                   "f:5: \"items\" appears twice*");
    assert_refused(HNC("HierarchyConfig"), "f:2: HNC has no kind \"HierarchyConfig\"; it has*");
    assert_finds("apiVersion: hnc.x-k8s.io/v1alpha2\nkind: SubnamespaceAnchorList\nitems: null\n", "");
}

static void errors_never_quote_a_secret(G_GNUC_UNUSED void **state)
{
    assert_refused(SECRET "stringData: {a: *hunter2}", "f:4: *");
    assert_refused(SECRET "stringData: {a: !!int hunter2}", "f:4: *");
    assert_refused(SECRET "stringData:\n  a: hunter2: x", "f:5: *");
    assert_refused("apiVersion: v1\nkind: Secret\nmetadata:\n  annotations:\n    last: {data: {a: hunter2}}", "f:5: *");
    assert_refused("{\"kind\":\"Secret\",\n\"stringData\":{\"a\":hunter2}}", "f:2: invalid JSON*");
    assert_refused("{\"kind\":\"Secret\",\n\"stringData\":{\"a\":\"hunter2", "f:2: the JSON stops*");
}

static void count(G_GNUC_UNUSED const cJSON *object, G_GNUC_UNUSED const char *file, G_GNUC_UNUSED int line,
                  void *total)
{
    ++*(int *)total;
}

static void a_byte_order_mark_between_joined_files_is_named(G_GNUC_UNUSED void **state)
{
    assert_refused(NAMESPACE("a") "---\n\uFEFF" NAMESPACE("b"), "f:6: *(line 5 has a byte order mark*");
}

static void yaml_may_follow_json_of_any_size(G_GNUC_UNUSED void **state)
{
    for (int lines = 0; lines <= 400000; lines += 400000) {
        g_autofree char *text = reading_repeat(
            "{\"kind\":\"List\",", "\n", lines,
            "\"items\":[" JSON_NAMESPACE("a") "]}\n# b\n---\n" JSON_NAMESPACE("b") "\n---\n" NAMESPACE("c"));
        g_autofree char *expected = g_strdup_printf("f:%d v1 Namespace a;f:%d v1 Namespace b;f:%d v1 Namespace c;",
                                                    lines + 1, lines + 4, lines + 6);
        assert_finds(text, expected);
    }
}

/* Held whole, either list would be over the limit for one object. */
static void a_long_list_is_streamed(G_GNUC_UNUSED void **state)
{
    enum { ITEMS = MAX_OBJECT_BYTES / (4 * VALUE_BYTES) };
    g_autofree char *json = reading_repeat("{\"items\":[", JSON_NAMESPACE("a") ",", ITEMS, "{}],\"kind\":\"List\"}");
    g_autofree char *yaml = reading_repeat("items:\n", "- " JSON_NAMESPACE("a") "\n", ITEMS, "kind: List\n");
    int total = 0;
    assert_true(manifests_read_text("f", json, strlen(json), count, &total, NULL));
    assert_true(manifests_read_text("f", yaml, strlen(yaml), count, &total, NULL));
    assert_int_equal(total, 2 * ITEMS);
}

static void limits_hold_across_items_and_within_a_value(G_GNUC_UNUSED void **state)
{
    g_autofree char *anchor = reading_repeat("a: &a ", "0123456789", 100000, "\nitems:\n");
    g_autofree char *aliases = reading_repeat(anchor, "- *a\n", 1000, "");
    assert_refused(aliases, "f:*: aliases and merges expand beyond the limit of 32 MiB");

    g_autofree char *mebibyte = g_strnfill(MEBIBYTE, 'x');
    g_autofree char *endless = reading_repeat("a: '", mebibyte, MAX_OBJECT_MIB + 1, "");
    assert_refused(endless, "f:1: a value is larger than the limit of 32 MiB");
}

static void a_directory_is_searched_in_order_and_once(G_GNUC_UNUSED void **state)
{
    reading_write_file("repo/z.yaml", NAMESPACE("z"));
    reading_write_file("repo/team/b.YML", NAMESPACE("b"));
    reading_write_file("repo/a.json", JSON_NAMESPACE("a"));
    reading_write_file("repo/README.md", "a: b: c");
    reading_write_file("repo/.git/config.yaml", "a: b: c");
    reading_write_file("repo/._z.yaml", "a: b: c");
    reading_write_file("elsewhere/c.yaml", NAMESPACE("c"));
    assert_int_equal(symlink("..", "repo/team/loop"), 0);
    assert_int_equal(symlink("self", "repo/self"), 0);
    assert_int_equal(symlink("z.yaml", "repo/zz.yaml"), 0);
    assert_int_equal(symlink("../elsewhere", "repo/vendor"), 0);
    assert_int_equal(mkfifo("repo/pipe.yaml", 0600), 0);

    g_autoptr(GString) found = g_string_new(NULL);
    assert_true(read_path("repo/", found, NULL));
    assert_string_equal(found->str, "repo/a.json:1 v1 Namespace a;repo/team/b.YML:1 v1 Namespace b;"
                                    "repo/vendor/c.yaml:1 v1 Namespace c;repo/z.yaml:1 v1 Namespace z;");
}

static void a_named_file_or_standard_input_needs_no_extension(G_GNUC_UNUSED void **state)
{
    reading_write_file(".saved", NAMESPACE("a"));
    g_autoptr(GString) found = g_string_new(NULL);
    assert_true(read_path(".saved", found, NULL));
    assert_non_null(freopen(".saved", "r", stdin));
    assert_true(read_path("-", found, NULL));
    assert_string_equal(found->str, ".saved:1 v1 Namespace a;stdin:1 v1 Namespace a;");
}

static void a_path_that_cannot_be_read_is_named(G_GNUC_UNUSED void **state)
{
    assert_path_refused("absent", "absent: No such file or directory");
    reading_write_file("broken/deep/b.yaml", NAMESPACE("a") "b: c: d\n");
    assert_path_refused("broken", "broken/deep/b.yaml:4: invalid YAML*");
    assert_int_equal(symlink("gone", "broken/a.yaml"), 0);
    assert_path_refused("broken", "broken/a.yaml: No such file or directory\nbroken/deep/b.yaml:4: *");
}

static void every_document_of_the_example_forest_is_an_object(G_GNUC_UNUSED void **state)
{
    const struct embedded_file *file = embedded_files;
    while (file->path && !same(file->path, "docs/example-forest.yaml"))
        file++;
    assert_non_null(file->path);
    g_auto(GStrv) documents = g_strsplit(file->text, "\n---\n", -1);
    int total = 0;
    assert_true(manifests_read_text(file->path, file->text, strlen(file->text), count, &total, NULL));
    assert_int_equal(total, g_strv_length(documents));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(documents_are_found_with_their_lines),
        cmocka_unit_test(json_is_read_however_it_is_joined),
        cmocka_unit_test(lists_are_opened),
        cmocka_unit_test(a_typed_list_names_its_items_before_or_after_them),
        cmocka_unit_test(what_is_no_kubernetes_object_is_passed_over),
        cmocka_unit_test(a_value_that_needs_quotes_is_shown_as_written),
        cmocka_unit_test(an_hnc_object_of_the_wrong_shape_is_refused),
        cmocka_unit_test(a_part_of_the_forest_is_never_passed_over),
        cmocka_unit_test(errors_never_quote_a_secret),
        cmocka_unit_test(a_byte_order_mark_between_joined_files_is_named),
        cmocka_unit_test(yaml_may_follow_json_of_any_size),
        cmocka_unit_test(a_long_list_is_streamed),
        cmocka_unit_test(limits_hold_across_items_and_within_a_value),
        cmocka_unit_test(a_directory_is_searched_in_order_and_once),
        cmocka_unit_test(a_named_file_or_standard_input_needs_no_extension),
        cmocka_unit_test(a_path_that_cannot_be_read_is_named),
        cmocka_unit_test(every_document_of_the_example_forest_is_an_object),
    };
    return cmocka_run_group_tests(tests, reading_enter_directory, reading_leave_directory);
}
