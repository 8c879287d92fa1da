#include "client/source/settings.h"

#include "reading.h"

#include <stdio.h>
#include <unistd.h>

#define CONFIG "forester/config.yaml"

static struct settings *load(const char *text, const char *context)
{
    reading_write_file(CONFIG, text);
    struct settings *loaded = settings_load(context, NULL);
    assert_non_null(loaded);
    return loaded;
}

static void a_missing_or_empty_file_sets_nothing(G_GNUC_UNUSED void **state)
{
    g_autoptr(settings) missing = settings_load("prod", NULL);
    g_autoptr(settings) empty = load("# nothing yet\ncontexts:\n", "prod");
    assert_false(missing->theme || missing->read_only || missing->header_color || missing->policy);
    assert_false(empty->theme || empty->read_only || empty->header_color || empty->policy);
}

static void a_context_gets_its_own_settings(G_GNUC_UNUSED void **state)
{
    const char *text = "\xEF\xBB\xBF---\r\ntheme: dark\r\ncontexts:\r\n  prod:\r\n    readOnly: yes\r\n"
                       "    headerColor: 160\r\n    policy: [--managed-namespace-label, env]\r\n"
                       "  dev: {headerColor: green}\r\n---\r\n";
    g_autoptr(settings) prod = load(text, "prod");
    assert_string_equal(prod->theme, "dark");
    assert_true(prod->read_only);
    assert_string_equal(prod->header_color, "160");
    assert_int_equal(pairs_count(prod->all_colors), 2);
    assert_true(g_str_has_suffix(prod->all_colors->key, "/" CONFIG ":6"));
    assert_true(
        g_strv_equal((const char *const *)prod->policy, (const char *[]){ "--managed-namespace-label", "env", NULL }));

    g_autoptr(settings) dev = load(text, "dev");
    assert_string_equal(dev->header_color, "green");
    assert_false(dev->read_only || dev->policy);

    g_autoptr(settings) offline = load(text, NULL);
    assert_string_equal(offline->theme, "dark");
    assert_false(offline->read_only || offline->header_color);
}

static void a_context_name_stays_as_written(G_GNUC_UNUSED void **state)
{
    const char *text = "contexts: {1.30: &locked {readOnly: true}, no: {<<: *locked}}";
    g_autoptr(settings) version = load(text, "1.30");
    g_autoptr(settings) norway = load(text, "no");
    assert_true(version->read_only && norway->read_only);
}

static void a_key_written_out_beats_a_merge_after_it(G_GNUC_UNUSED void **state)
{
    g_autoptr(settings) prod =
        load("contexts: {dev: &d {readOnly: false, headerColor: green}, prod: {readOnly: true, <<: *d}}", "prod");
    assert_true(prod->read_only);
    assert_string_equal(prod->header_color, "green");
}

static void the_screen_has_columns_a_bell_and_commands(G_GNUC_UNUSED void **state)
{
    g_autoptr(settings) read = load("columns: [age, label:team]\nsortBy: -quota\nbell: true\ncommands:\n"
                                    "- {name: logs, key: Ctrl-k, run: [stern, --tail, 010, 'a b', no]}\n"
                                    "- {name: top, key: y, run: [top]}\n- {name: rare, run: [rare]}\n",
                                    NULL);
    assert_true(g_strv_equal((const char *const *)read->columns, (const char *[]){ "age", "label:team", NULL }));
    assert_string_equal(read->sort_by, "-quota");
    assert_true(read->bell);
    assert_int_equal(read->commands->len, 3);
    struct user_command **commands = (struct user_command **)read->commands->pdata;
    assert_true(g_strv_equal((const char *const *)commands[0]->arguments,
                             (const char *[]){ "stern", "--tail", "010", "a b", "no", NULL }));
    assert_true(commands[0]->key == '\v' && commands[1]->key == 'y' && !commands[2]->key);
    assert_true(g_str_has_suffix(commands[1]->place, "/" CONFIG ":6"));
}

static void a_mistake_in_any_context_names_its_line(G_GNUC_UNUSED void **state)
{
    const char *cases[][2] = {
        { "contexts:\n  prod:\n    readonly: true",
          "*config.yaml:3: unknown key \"readonly\"; a context has readOnly*" },
        { "contexts:\n  prod:\n    readOnly: 'true'", "*:3: readOnly must be true or false*" },
        { "contexts:\n  prod:\n    readOnly:", "*:3: readOnly must be true or false*" },
        { "contexts:\n  prod:\n  readOnly: true", "*:2: context \"prod\" needs*" },
        { "contexts:\n  prod: {readOnly: true}\n  prod: {headerColor: red}", "*:3: \"prod\" appears twice" },
        { "contexts:\n  prod:\n    headerColor: #d70000", "*:3: headerColor must be a colour*in quotes" },
        { "contexts:\n  prod:\n    policy: --enable-hrq", "*:3: policy must be a list*" },
        { "contexts:\n  prod:\n    policy:\n    - --excluded-namespace a",
          "*:4: each entry of policy must be one word*" },
        { "contexts:\n  prod:\n    policy:\n    - --excluded-namespace=a\n    - --exclude-namespace=b",
          "*:5: \"--exclude-namespace=b\" is not one of HNC's policy flags*" },
        { "contexts:\n  prod:\n    policy: [managed-namespace-label=team]", "*:3: * is not one of HNC*" },
        { "contexts:\n  prod:\n    policy: [--managed-namespace-label]", "*:3: * is not one of HNC*with a value*" },
        { "contexts:\n- name: prod", "*:1: contexts must map*" },
        { "theme: dark\nreadOnly: true", "*:2: unknown key \"readOnly\"*" },
        { "theme: [dark]", "*:1: theme must be the name*" },
        { "theme: dark\n---\ncontexts: {}", "*:3: only one document*" },
        { "theme=dark", "*:1: expected the keys theme, * and contexts" },
        { "columns:\n- age\n- size", "*:3: columns: \"size\" is not kind, age*" },
        { "columns: [\"label:a b\"]", "*:1: columns: the label key \"a b\"*" },
        { "columns: age", "*:1: columns must be a list*" },
        { "sortBy: -size", "*:1: sortBy: \"size\" is not name*" },
        { "bell: loud", "*:1: bell must be true or false*" },
        { "commands:\n  logs: [stern]", "*:1: commands must be a list*" },
        { "commands:\n- stern", "*:2: a command needs name and run*" },
        { "commands:\n- name: logs\n  run: stern .", "*:3: run must be a list*" },
        { "commands:\n- name: logs\n  run: []", "*:3: run must be a list*" },
        { "commands:\n- name: my logs", "*:2: a command's name must be*" },
        { "commands:\n- key: F5", "*:2: key must be one ASCII character*" },
        { "commands:\n- key: ctrl-c", "*:2: ctrl-c belongs to the terminal*" },
        { "commands:\n- args: [a]", "*:2: unknown key \"args\"*" },
        { "commands:\n- {name: a, run: [a]}\n- {name: a, run: [b]}", "*:3: two commands are named a" },
        { "commands:\n- {name: a, key: L, run: [a]}\n- {name: b, key: L, run: [b]}", "*:3: b has the same key as a" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        reading_write_file(CONFIG, cases[i][0]);
        g_autoptr(GError) error = NULL;
        assert_null(settings_load("dev", &error));
        reading_assert_error(error, cases[i][1]);
    }
}

static void a_broken_link_is_not_a_missing_file(G_GNUC_UNUSED void **state)
{
    reading_write_file(CONFIG, "");
    assert_int_equal(remove(CONFIG), 0);
    assert_int_equal(symlink("gone", CONFIG), 0);
    g_autoptr(GError) error = NULL;
    assert_null(settings_load("prod", &error));
    reading_assert_error(error, "*config.yaml: No such file or directory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_or_empty_file_sets_nothing),
        cmocka_unit_test(a_context_gets_its_own_settings),
        cmocka_unit_test(a_context_name_stays_as_written),
        cmocka_unit_test(a_key_written_out_beats_a_merge_after_it),
        cmocka_unit_test(the_screen_has_columns_a_bell_and_commands),
        cmocka_unit_test(a_mistake_in_any_context_names_its_line),
        cmocka_unit_test(a_broken_link_is_not_a_missing_file),
    };
    return cmocka_run_group_tests(tests, reading_enter_directory, reading_leave_directory);
}
