#include "client/text/yaml.h"

#include "client/text/input.h"
#include "client/text/json.h"
#include "reading.h"

static cJSON *read_text(const char *text)
{
    g_autoptr(GError) error = NULL;
    cJSON *value = yaml_read("f", text, strlen(text), &error);
    if (error)
        fail_msg("%s in:\n%.200s", error->message, text);
    return value;
}

static void assert_reads(const char *text, const char *json)
{
    g_autoptr(cJSON) value = read_text(text);
    reading_assert_json(value, json);
}

static void assert_refused(const char *text, const char *pattern)
{
    g_autoptr(GError) error = NULL;
    assert_null(yaml_read("f", text, strlen(text), &error));
    reading_assert_error(error, pattern);
}

static void assert_writes(const char *json, const char *yaml)
{
    g_autoptr(cJSON) value = cJSON_Parse(json);
    g_autofree char *written = yaml_write(value);
    assert_string_equal(written, yaml);
}

static void scalars_are_typed_as_kubectl_types_them(G_GNUC_UNUSED void **state)
{
    assert_reads("[~, null, NULL, nULL, '', {a: }]", "[null,null,null,'nULL','',{'a':null}]");
    assert_reads("[y, Yes, ON, true, N, no, Off, FALSE, yEs]", "[true,true,true,true,false,false,false,false,'yEs']");
    assert_reads("[007, 010, 089, 0x1F, 0o17, -0b11, 1_000, +12]", "[7,8,89,31,15,-3,1000,12]");
    assert_reads("[1e3, 1., .5, -1.5E-1]", "[1000,1,0.5,-0.15]");
    assert_reads("[1e, 0x, 1.2.3, '1:30', 2024-01-31, 500m, 1e999, .]",
                 "['1e','0x','1.2.3','1:30','2024-01-31','500m','1e999','.']");
    assert_reads("- \"007\"\n- 'true'\n- |-\n  no\n", "['007','true','no']");
}

static void tags_decide_the_type(G_GNUC_UNUSED void **state)
{
    assert_reads("[!!str 007, !!int '3', !!float 1, !!bool 'yes', !!null '', !other 1, !!binary aGk=, !!binary '']",
                 "['007',3,1,true,null,'1','hi','']");
    assert_refused("a: 1\nb: !!int three", "f:2: a value is not of the type that its tag names");
}

static void keys_become_text_and_the_last_duplicate_wins(G_GNUC_UNUSED void **state)
{
    assert_reads("{on: 1, 007: 2, 'on': 3}", "{'true':1,'7':2,'on':3}");
    assert_reads("a: 1\nA: 2\na: 3\n", "{'A':2,'a':3}");
    assert_refused("a:\n  name: {{ .Values.name }}", "f:2: a key must be text; render*");
}

static void a_large_mapping_keeps_the_last_of_each_key(G_GNUC_UNUSED void **state)
{
    enum { KEYS = 50000 };
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 2 * KEYS; i++)
        g_string_append_printf(text, "k%d: %d\n", i % KEYS, i);
    g_autoptr(cJSON) value = read_text(text->str);
    assert_int_equal(cJSON_GetArraySize(value), KEYS);
    assert_int_equal(json_get(value, "k3")->valueint, KEYS + 3);
}

static void anchors_and_merges_expand(G_GNUC_UNUSED void **state)
{
    assert_reads("[&a [1], *a, &a x, *a]", "[[1],[1],'x','x']");
    assert_reads("{a: &a {x: 1}, a: 2, b: *a}", "{'a':2,'b':{'x':1}}");
    assert_reads("[&a {x: 1, z: 1}, {<<: *a, z: 2}]", "[{'x':1,'z':1},{'x':1,'z':2}]");
    assert_reads("<<: [{x: 1}, {x: 2, z: 2}]", "{'z':2,'x':1}");
    assert_reads("{x: 1, <<: {x: 2}}", "{'x':2}");
    assert_reads("{'<<': {x: 1}, <<: []}", "{'<<':{'x':1}}");
    assert_refused("a: 1\n<<: 3", "f:2: << needs a mapping*");
    assert_refused("&a [*a]", "f:1: an alias has no anchor*");
}

static void files_read_the_same_however_they_were_saved(G_GNUC_UNUSED void **state)
{
    assert_reads("\xEF\xBB\xBF# note\r\na: |\r\n  x\r\n  z\r\n", "{'a':'x\\nz\\n'}");
    assert_reads("\xEF\xBB\xBF{\r\n\t\"a\": [\r\n\t\t1\r\n\t]\r\n}", "{'a':[1]}");
    assert_reads("a: 1\n---\na: 2\n", "{'a':1}");
    assert_reads("", "null");
    assert_reads("# nothing\n", "null");

    static const char utf16[] = "\xFF\xFEk\0:\0 \0v\0";
    g_autoptr(cJSON) value = yaml_read("f", utf16, sizeof utf16 - 1, NULL);
    reading_assert_json(value, "{'k':'v'}");
}

static void nuls_and_long_integers_pass_between_json_and_yaml(G_GNUC_UNUSED void **state)
{
    const char *json =
        "{\"1\\\"2\":[0.5,\"\\u0000x\\u0000\\\\u0000\",1234567890123456789],\"k\\u0000\":-9007199254740993}";
    const char *yaml = "1\"2:\n- 0.5\n- \"\\0x\\0\\\\u0000\"\n- 1234567890123456789\n\"k\\0\": -9007199254740993\n";
    g_autoptr(cJSON) from_json = json_parse_exact(json, strlen(json));
    g_autofree char *as_yaml = yaml_write(from_json);
    assert_string_equal(as_yaml, yaml);
    g_autoptr(cJSON) from_yaml = read_text(yaml);
    g_autofree char *as_json = json_print_exact(from_yaml);
    assert_string_equal(as_json, json);

    g_autoptr(cJSON) spelled = read_text("[0x7FFF_FFFF_FFFF_FFFF, 1e18]");
    g_autofree char *decimal = json_print_exact(spelled);
    assert_string_equal(decimal, "[9223372036854775807,1e+18]");
}

static void pasted_text_is_recognised(G_GNUC_UNUSED void **state)
{
    assert_refused("```yaml\na: 1\n```\n", "f:1: *cannot start with ` *(line 1 is a Markdown fence*");
    assert_refused("a: 1\n```\nb: 1\n", "f:2: *(line 2 is a Markdown fence*");
    assert_refused("\uFEFFa: 1\nb:\u00A02\nc: 3\n", "f:3: *(line 2 has a no-break space (U+00A0)*");
    assert_refused("a: 1\n\uFEFF---\nb: 2\n", "f:*: *(line 2 has a byte order mark*");
    assert_refused("a: @b\n", "f:1: invalid YAML: a key or value cannot start with @ unless it is in quotes");
    assert_refused("{\"a\": \"\\ud83c\\udf33\"}", "f:1: *write the character itself");

    const char *valid = "a:\n\u00A0\u00A0b: 1\n";
    g_autoptr(GError) error = NULL;
    assert_null(yaml_read_strict("f", valid, strlen(valid), &error));
    reading_assert_error(error, "f:2: this line has a no-break space*");
    assert_int_equal(input_error_line(error), 2);
    assert_true(g_str_has_prefix(input_error_cause(error), "this line"));
}

static void nodes_know_their_line_and_spelling(G_GNUC_UNUSED void **state)
{
    g_autoptr(cJSON) value = read_text("# note\nnumber: &n 007\nflag: yes\nlist:\n- a\n- *n\n");
    assert_int_equal(yaml_line(json_get(value, "number")), 2);
    assert_int_equal(yaml_line(json_get(value, "flag")), 3);
    assert_int_equal(yaml_line(json_get(value, "list")), 4);
    assert_int_equal(yaml_line(json_get(value, "list")->child), 5);
    assert_int_equal(yaml_line(json_get(value, "list")->child->next), 6);
    assert_int_equal(json_get(value, "number")->valueint, 7);
    assert_string_equal(yaml_spelling(json_get(value, "number")), "007");
    assert_string_equal(yaml_spelling(json_get(value, "flag")), "yes");

    g_autoptr(cJSON) json = cJSON_Parse("[5, true, \"a\", {}]");
    const cJSON *node = NULL;
    cJSON_ArrayForEach (node, json)
        assert_int_equal(yaml_line(node), 0);
}

static void errors_name_their_line(G_GNUC_UNUSED void **state)
{
    assert_refused("a: 1\nb: c: d\n", "f:2: invalid YAML: unexpected \": \"; check*");
    assert_refused("a:\n\tb: 1\n", "f:2: invalid YAML: indent with spaces, not tabs");
    assert_refused("a: 1\nb: 'open\nc: 2\n", "f:4: invalid YAML: * that starts on line 2");
    assert_refused("a: 1\nb: 2\nc: Zo\xEB x\n", "f:3: *UTF-8*");
    assert_refused("{\n\"a\": 1\n\"b\": 2}", "f:3: *");
}

static void nesting_is_limited(G_GNUC_UNUSED void **state)
{
    g_autofree char *closers = reading_repeat("", "]", MAX_NESTING, "");
    g_autofree char *deepest = reading_repeat("", "[", MAX_NESTING, closers);
    assert_reads(deepest, deepest);
    g_autofree char *brackets = reading_repeat("", "[", 100000, "");
    assert_refused(brackets, "f:1: nested deeper than the limit of 200 levels");
    g_autofree char *json = reading_repeat("", "{\"a\":", 100000, "");
    assert_refused(json, "f:1: nested deeper*");

    g_autoptr(GString) aliases = g_string_new("a: &a []\n");
    for (int i = 0; i < MAX_NESTING; i++)
        g_string_append(aliases, "a: &a [*a]\n");
    assert_refused(aliases->str, "f:200: nested deeper*");
}

static void expansion_is_limited(G_GNUC_UNUSED void **state)
{
    g_autofree char *bomb = reading_repeat("a: &a x\n", "a: &a [*a, *a, *a, *a, *a, *a, *a, *a, *a, *a]\n", 9, "");
    assert_refused(bomb, "f:7: *limit of 32 MiB*");

    g_autofree char *anchor = reading_repeat("a: &a ", "0123456789", 100000, "\nb:\n");
    g_autofree char *long_text = reading_repeat(anchor, "- *a\n", 40, "");
    assert_refused(long_text, "*limit of 32 MiB*");

    g_autoptr(GString) merges = g_string_new(NULL);
    for (int i = 0; i < 150; i++)
        g_string_append(merges, "{<<: ");
    g_string_append_c(merges, '{');
    for (int i = 0; i < 5000; i++)
        g_string_append_printf(merges, "k%d: v, ", i);
    g_autofree char *nested_merges = reading_repeat(merges->str, "}", 151, "");
    assert_refused(nested_merges, "f:1: aliases and merges expand beyond*");
}

static void files_are_read_within_a_limit(G_GNUC_UNUSED void **state)
{
    reading_write_file("small.yaml", "a: 1\n");
    g_autoptr(cJSON) value = yaml_read_file("small.yaml", NULL);
    reading_assert_json(value, "{'a':1}");

    g_autofree char *comments = g_strnfill(MAX_OBJECT_BYTES + 1, '#');
    reading_write_file("large.yaml", comments);
    const char *cases[][2] = {
        { "large.yaml", "large.yaml: the file is larger than the limit of 32 MiB" },
        { "absent.yaml", "absent.yaml: No such file or directory" },
        { ".", ".: Is a directory" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(yaml_read_file(cases[i][0], &error));
        reading_assert_error(error, cases[i][1]);
    }
}

static void writing_keeps_order_and_uses_block_style(G_GNUC_UNUSED void **state)
{
    assert_writes("{\"z\":1,\"a\":{\"list\":[true,null,{\"k\":0.5}],\"none\":{},\"text\":\"x\\nz\\n\"}}",
                  "z: 1\na:\n  list:\n  - true\n  - null\n  - k: 0.5\n  none: {}\n  text: |\n    x\n    z\n");
}

static void writing_quotes_what_would_change_type(G_GNUC_UNUSED void **state)
{
    assert_writes("[\"007\",\"true\",\"y\",\"\",\"~\",\"1e3\",\"1:30\",\"2024-01-31\",\"500m\",\"Zoë\"]",
                  "- \"007\"\n- \"true\"\n- \"y\"\n- \"\"\n- \"~\"\n- \"1e3\"\n- \"1:30\"\n- \"2024-01-31\"\n- 500m\n"
                  "- Zoë\n");
    assert_writes("{\"on\":1,\"<<\":2}", "\"on\": 1\n\"<<\": 2\n");
}

static void writing_escapes_controls_and_survives_bad_utf8(G_GNUC_UNUSED void **state)
{
    assert_writes("{\"\\u001b[2J\":\"\\u009b\\u0085\\r\\t\\u007f\\n\"}", "\"\\e[2J\": \"\\x9B\\N\\r\\t\\x7F\\n\"\n");
    assert_writes("[\"\\u00e9\\u202e\\n\"]", "- \"é\\u202E\\n\"\n");
    assert_writes("{\"k\xff\":\"\xc3\"}", "k\uFFFD: \uFFFD\n");
}

static void any_value_reads_back_as_written(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 5000; trial++) {
        g_autoptr(cJSON) value = reading_random_value(random, 3);
        g_autofree char *text = yaml_write(value);
        for (const char *at = text; *at; at = g_utf8_next_char(at))
            assert_true(*at == '\n' || !g_unichar_iscntrl(g_utf8_get_char(at)));
        g_autoptr(cJSON) again = read_text(text);
        g_autofree char *before = cJSON_PrintUnformatted(value);
        g_autofree char *after = cJSON_PrintUnformatted(again);
        assert_string_equal(before, after);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalars_are_typed_as_kubectl_types_them),
        cmocka_unit_test(tags_decide_the_type),
        cmocka_unit_test(keys_become_text_and_the_last_duplicate_wins),
        cmocka_unit_test(a_large_mapping_keeps_the_last_of_each_key),
        cmocka_unit_test(anchors_and_merges_expand),
        cmocka_unit_test(files_read_the_same_however_they_were_saved),
        cmocka_unit_test(nuls_and_long_integers_pass_between_json_and_yaml),
        cmocka_unit_test(pasted_text_is_recognised),
        cmocka_unit_test(nodes_know_their_line_and_spelling),
        cmocka_unit_test(errors_name_their_line),
        cmocka_unit_test(nesting_is_limited),
        cmocka_unit_test(expansion_is_limited),
        cmocka_unit_test(files_are_read_within_a_limit),
        cmocka_unit_test(writing_keeps_order_and_uses_block_style),
        cmocka_unit_test(writing_quotes_what_would_change_type),
        cmocka_unit_test(writing_escapes_controls_and_survives_bad_utf8),
        cmocka_unit_test(any_value_reads_back_as_written),
    };
    return cmocka_run_group_tests(tests, reading_enter_directory, reading_leave_directory);
}
