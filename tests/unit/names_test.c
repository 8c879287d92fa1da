#include "model/base/names.h"

#include "reading.h"

typedef const char *(*validator)(const char *text);

static void assert_error(validator find, const char *text, const char *part)
{
    const char *error_text = find(text);
    if (!error_text || !strstr(error_text, part))
        fail_msg("<%s> gave <%s>, not <%s>", text, error_text ? error_text : "no fault", part);
}

static void assert_longest(validator find, const char *prefix, int length)
{
    g_autofree char *longest = reading_repeat(prefix, "a", length, "");
    g_autofree char *too_long = reading_repeat(prefix, "a", length + 1, "");
    assert_null(find(longest));
    assert_error(find, too_long, "at most");
}

static void namespace_names_are_dns_labels(G_GNUC_UNUSED void **state)
{
    assert_null(namespace_name_error("7-a"));
    assert_longest(namespace_name_error, "", 63);
    assert_error(namespace_name_error, "", "empty");
    assert_error(namespace_name_error, "Shop", "a-z");
    assert_error(namespace_name_error, "a.b", "a-z");
    assert_error(namespace_name_error, "zoë", "a-z");
    assert_error(namespace_name_error, "a-", "start and end");
    assert_error(namespace_name_error, "-a", "start and end");
}

static void object_names_are_dns_subdomains(G_GNUC_UNUSED void **state)
{
    assert_null(object_name_error("kube-root-ca.crt"));
    assert_longest(object_name_error, "", 253);
    assert_error(object_name_error, "", "empty");
    assert_error(object_name_error, "a_b", "a-z");
    assert_error(object_name_error, ".a", "start and end");
    assert_error(object_name_error, "a..b", "both sides");
    assert_error(object_name_error, "a-.b", "both sides");
    assert_error(object_name_error, "a.-b", "both sides");
}

static void keys_are_qualified_names(G_GNUC_UNUSED void **state)
{
    assert_null(key_error("Team_1.x"));
    assert_null(key_error("requests.nvidia.com/GPU"));
    assert_longest(key_error, "", 63);
    assert_longest(key_error, "acme.io/", 63);
    assert_error(key_error, "", "empty");
    assert_error(key_error, "a/b/c", "one '/'");
    assert_error(key_error, "/a", "before '/'");
    assert_error(key_error, "Acme.io/a", "before '/'");
    assert_error(key_error, "acme.io/", "after '/'");
    assert_error(key_error, "acme.io/_a", "start and end");
}

static void label_values_may_be_empty(G_GNUC_UNUSED void **state)
{
    assert_null(label_value_error(""));
    assert_null(label_value_error("V1.2_b-3"));
    assert_longest(label_value_error, "", 63);
    assert_error(label_value_error, "a b", "only");
    assert_error(label_value_error, "a/b", "only");
    assert_error(label_value_error, "a.", "start and end");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(namespace_names_are_dns_labels),
        cmocka_unit_test(object_names_are_dns_subdomains),
        cmocka_unit_test(keys_are_qualified_names),
        cmocka_unit_test(label_values_may_be_empty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
