#include "model/forest/names.h"

#include "reading.h"

typedef const char *(*fault_finder)(const char *text);

static void assert_fault(fault_finder find, const char *text, const char *part)
{
    const char *fault = find(text);
    if (!fault || !strstr(fault, part))
        fail_msg("<%s> gave <%s>, not <%s>", text, fault ? fault : "no fault", part);
}

static void assert_longest(fault_finder find, const char *prefix, int length)
{
    g_autofree char *longest = reading_repeat(prefix, "a", length, "");
    g_autofree char *too_long = reading_repeat(prefix, "a", length + 1, "");
    assert_null(find(longest));
    assert_fault(find, too_long, "at most");
}

static void namespace_names_are_dns_labels(G_GNUC_UNUSED void **state)
{
    assert_null(namespace_name_fault("7-a"));
    assert_longest(namespace_name_fault, "", 63);
    assert_fault(namespace_name_fault, "", "empty");
    assert_fault(namespace_name_fault, "Shop", "a-z");
    assert_fault(namespace_name_fault, "a.b", "a-z");
    assert_fault(namespace_name_fault, "zoë", "a-z");
    assert_fault(namespace_name_fault, "a-", "start and end");
    assert_fault(namespace_name_fault, "-a", "start and end");
}

static void object_names_are_dns_subdomains(G_GNUC_UNUSED void **state)
{
    assert_null(object_name_fault("kube-root-ca.crt"));
    assert_longest(object_name_fault, "", 253);
    assert_fault(object_name_fault, "", "empty");
    assert_fault(object_name_fault, "a_b", "a-z");
    assert_fault(object_name_fault, ".a", "start and end");
    assert_fault(object_name_fault, "a..b", "both sides");
    assert_fault(object_name_fault, "a-.b", "both sides");
    assert_fault(object_name_fault, "a.-b", "both sides");
}

static void keys_are_qualified_names(G_GNUC_UNUSED void **state)
{
    assert_null(key_fault("Team_1.x"));
    assert_null(key_fault("requests.nvidia.com/GPU"));
    assert_longest(key_fault, "", 63);
    assert_longest(key_fault, "acme.io/", 63);
    assert_fault(key_fault, "", "empty");
    assert_fault(key_fault, "a/b/c", "one '/'");
    assert_fault(key_fault, "/a", "before '/'");
    assert_fault(key_fault, "Acme.io/a", "before '/'");
    assert_fault(key_fault, "acme.io/", "after '/'");
    assert_fault(key_fault, "acme.io/_a", "start and end");
}

static void label_values_may_be_empty(G_GNUC_UNUSED void **state)
{
    assert_null(label_value_fault(""));
    assert_null(label_value_fault("V1.2_b-3"));
    assert_longest(label_value_fault, "", 63);
    assert_fault(label_value_fault, "a b", "only");
    assert_fault(label_value_fault, "a/b", "only");
    assert_fault(label_value_fault, "a.", "start and end");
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
