#include "model/hnc/selector.h"

#include "model/forest/vocabulary.h"
#include "reading.h"

typedef struct selector *(*parse_function)(const char *text, GError **error);

/* The labels of web, a child of shop. */
static const char *lookup(const char *key, G_GNUC_UNUSED void *data)
{
    static const char *const labels[][2] = {
        { "env", "prod" },
        { "blank", "" },
        { "in", "notin" },
        { "web" TREE_LABEL_SUFFIX, "0" },
        { "shop" TREE_LABEL_SUFFIX, "1" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++)
        if (same(key, labels[i][0]))
            return labels[i][1];
    return NULL;
}

/* `texts` are separated by "|". */
static void assert_all(parse_function parse, const char *texts, bool match)
{
    g_auto(GStrv) each = g_strsplit(texts, "|", -1);
    for (char **text = each; *text; text++) {
        g_autoptr(selector) parsed = parse(*text, NULL);
        if (!parsed || selector_matches(parsed, lookup, NULL) != match)
            fail_msg("<%s> %s", *text, parsed ? "gave the wrong answer" : "was refused");
    }
}

static void assert_refused(parse_function parse, const char *text, const char *pattern)
{
    g_autoptr(GError) error = NULL;
    assert_null(parse(text, &error));
    reading_assert_error(error, pattern);
}

static void each_operator_matches_as_in_kubernetes(G_GNUC_UNUSED void **state)
{
    assert_all(selector_parse, "env|!team|env=prod|env == prod|env in(dev,prod)|env notin (dev)|team notin (a)", true);
    assert_all(selector_parse, "team|!env|env=dev|team=a|env in (dev)|team in (a)|env notin (prod)", false);
    assert_all(selector_parse, "\tenv ,\n! team\r|in in (notin)|in=notin", true);
    assert_all(selector_parse, "env,team|team,env", false);
}

static void a_value_left_out_is_empty(G_GNUC_UNUSED void **state)
{
    assert_all(selector_parse, "blank=|blank=,env|blank in ()|blank in (a,)|blank in (,a)|blank in (a,,b)", true);
    assert_all(selector_parse, "env=|team=|team in ()|blank in (a,b)|blank notin ()", false);
}

static void the_last_equals_on_a_key_wins(G_GNUC_UNUSED void **state)
{
    assert_all(selector_parse, "env=dev,env=prod", true);
    assert_all(selector_parse, "env=prod,env=dev|env in (dev),env=prod", false);
}

static void an_empty_selector_matches_everything(G_GNUC_UNUSED void **state)
{
    g_autoptr(selector) blank = selector_parse(" ", NULL);
    g_autoptr(selector) no_names = selector_parse_tree("", NULL);
    g_autoptr(selector) some = selector_parse("env", NULL);
    assert_true(selector_is_empty(blank) && selector_matches(blank, lookup, NULL));
    assert_true(selector_is_empty(no_names));
    assert_false(selector_is_empty(some));
}

static void mistakes_are_named(G_GNUC_UNUSED void **state)
{
    const char *cases[][2] = {
        { "env!=prod", "HNC refuses \"!=\"; write KEY notin (VALUE)" },
        { "size>1", "HNC refuses \">\"*" },
        { "size<1", "HNC refuses \"<\"*" },
        { "env,", "expected a label key at the end" },
        { ",env", "expected a label key, not \",\"" },
        { "!!env", "expected a label key, not \"!\"" },
        { "!env=a", "expected \",\", not \"=\"" },
        { "env prod", "expected \"=\", \"in\" or \"notin\", not \"prod\"" },
        { "env===a", "expected a value, not \"=\"" },
        { "env=a b", "expected \",\", not \"b\"" },
        { "env in a", "expected \"(\", not \"a\"" },
        { "env in (a", "expected \",\" or \")\" at the end" },
        { "env in (a,,)", "expected a value, not \")\"" },
        { "env:prod", "key \"env:prod\" must have only*" },
        { "env=a-", "value \"a-\" must start and end*" },
        { "env=\xff", "value \"\uFFFD\" must have only*" },
        { "env=ééééééééééééééééééééééééé", "value \"éééééééééééééééééééééééé...\" must*" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(selector_parse, cases[i][0], cases[i][1]);
}

static void a_tree_selector_names_subtrees(G_GNUC_UNUSED void **state)
{
    assert_all(selector_parse_tree, "shop|web|!data| shop , !data,!ml|\u00a0shop\u00a0", true);
    assert_all(selector_parse_tree, "data|!shop|shop,!web", false);
    assert_refused(selector_parse_tree, "shop,web", "only one name may be without \"!\"");
    assert_refused(selector_parse_tree, "shop,", "name \"\" must not be empty");
    assert_refused(selector_parse_tree, " ", "name \"\" must not be empty");
    assert_refused(selector_parse_tree, "! shop", "name \" shop\" must have only*");
    assert_refused(selector_parse_tree, "Shop", "name \"Shop\" must have only*");
}

static void the_namespaces_mentioned_are_listed_once(G_GNUC_UNUSED void **state)
{
    g_autoptr(selector) tree = selector_parse_tree("shop,!web,!web", NULL);
    g_auto(GStrv) from_tree = selector_namespaces(tree);
    assert_true(g_strv_equal((const char *const *)from_tree, (const char *[]){ "shop", "web", NULL }));

    g_autoptr(selector) labels = selector_parse("env,ml" TREE_LABEL_SUFFIX "=1", NULL);
    g_auto(GStrv) from_labels = selector_namespaces(labels);
    assert_true(g_strv_equal((const char *const *)from_labels, (const char *[]){ "ml", NULL }));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_operator_matches_as_in_kubernetes),
        cmocka_unit_test(a_value_left_out_is_empty),
        cmocka_unit_test(the_last_equals_on_a_key_wins),
        cmocka_unit_test(an_empty_selector_matches_everything),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(a_tree_selector_names_subtrees),
        cmocka_unit_test(the_namespaces_mentioned_are_listed_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
