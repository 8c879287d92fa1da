#include "model/hnc/quantity.h"

#include "reading.h"

static struct quantity parse(const char *text)
{
    struct quantity quantity = { 0 };
    if (!quantity_parse(text, &quantity, NULL))
        fail_msg("<%s> was refused", text);
    return quantity;
}

static void assert_canonical(const char *text, const char *expected)
{
    g_autofree char *formatted = quantity_format(parse(text));
    assert_string_equal(formatted, expected);
}

static void values_are_exact(G_GNUC_UNUSED void **state)
{
    assert_true(parse("1n").value == 1);
    assert_true(parse("500m").value == 500000000);
    assert_true(parse("1.5Gi").value == parse("1610612736").value);
    assert_true(parse("1e3").value == parse("1k").value);
    assert_true(parse("1E").value == parse("1E18").value);
    assert_true(parse("0.1").value + parse("0.2").value == parse("0.3").value);
    assert_true(parse("9007199254740993").value - parse("9007199254740992").value == parse("1").value);
}

static void spellings_are_canonical(G_GNUC_UNUSED void **state)
{
    const char *cases[][2] = {
        { "0.5", "500m" },   { "1.5", "1500m" },      { "1000m", "1" }, { "2000", "2k" },       { "+007", "7" },
        { "-.25", "-250m" }, { "1.", "1" },           { "0Gi", "0" },   { "1.5Gi", "1536Mi" },  { "1024Mi", "1Gi" },
        { "0.5Ki", "512" },  { "1.1Ki", "1126400m" }, { "1e3", "1e3" }, { "15E-1", "1500e-3" }, { "1e2", "100" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_canonical(cases[i][0], cases[i][1]);
}

static void the_tiny_rounds_up_and_the_huge_is_capped(G_GNUC_UNUSED void **state)
{
    assert_canonical("0.1n", "1n");
    assert_canonical("-1.0000000001", "-1000000001n");
    assert_canonical("1e-2000000000", "1e-9");
    assert_canonical("0e2000000000", "0");
    assert_canonical("1e2000000000", "9223372036854775807");
    assert_canonical("9Ei", "9223372036854775807");
    assert_canonical("0.000000000000000000867361737988403547205962240695953369140625Ei", "1");
}

static void other_text_is_refused(G_GNUC_UNUSED void **state)
{
    const char *bad[] = { "",  " 1", "1 ",    "1 Gi", "1K",  "1GB",   "1gi",  "Gi",           ".",
                          "-", "1e", "1e1.5", "1e 3", "1,5", "1.2.3", "0x10", "1e99999999999" };
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        struct quantity quantity;
        g_autoptr(GError) error = NULL;
        assert_false(quantity_parse(bad[i], &quantity, &error));
        reading_assert_error(error, "must be a quantity such as*");
    }
}

static void any_value_reads_back_as_formatted(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int trial = 0; trial < 10000; trial++) {
        struct quantity quantity = { .value = g_rand_int_range(random, -5000, 5000),
                                     .binary = trial % 3 == 1,
                                     .exponent = trial % 3 == 2 };
        for (int steps = g_rand_int_range(random, 0, 8); steps > 0; steps--)
            quantity.value *= g_rand_boolean(random) ? 1000 : 1024;
        g_autofree char *text = quantity_format(quantity);
        assert_true(parse(text).value == quantity.value);
    }
}

static void an_amount_takes_the_unit_of_its_limit(G_GNUC_UNUSED void **state)
{
    const char *cases[][4] = {
        { "2", "2100m", "2", "2.1" },
        { "0.2", "500m", "200m", "500m" },
        { "512Mi", "16Gi", "0.5Gi", "16Gi" },
        { "1Gi", "1500Mi", "1024Mi", "1500Mi" },
        { "16383Mi", "16Gi", "15.999Gi", "16Gi" },
        { "1", "1Ti", "0.001Ti", "1Ti" },
        { "512Mi", "4G", "0.536G", "4G" },
        { "1500", "2k", "1500", "2000" },
        { "1Gi", "1073741825", "1073741824", "1073741825" },
        { "50m", "1", "0.05", "1" },
        { "3Gi", "0", "3Gi", "0" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *used = quantity_format_like(parse(cases[i][0]), parse(cases[i][1]));
        g_autofree char *hard = quantity_format_like(parse(cases[i][1]), parse(cases[i][1]));
        assert_string_equal(used, cases[i][2]);
        assert_string_equal(hard, cases[i][3]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_exact),
        cmocka_unit_test(spellings_are_canonical),
        cmocka_unit_test(the_tiny_rounds_up_and_the_huge_is_capped),
        cmocka_unit_test(other_text_is_refused),
        cmocka_unit_test(any_value_reads_back_as_formatted),
        cmocka_unit_test(an_amount_takes_the_unit_of_its_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
