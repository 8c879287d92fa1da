#include "model/base/duration.h"

#include "reading.h"

static void units_add_up(G_GNUC_UNUSED void **state)
{
    assert_true(duration_seconds("500ms") == 0.5);
    assert_true(duration_seconds("1.5h30s") == 5430);
    assert_true(duration_seconds("1w2d1m") == 9 * 86400 + 60);
}

static void other_text_is_refused(G_GNUC_UNUSED void **state)
{
    const char *bad[] = { "", "5", "5m3", "s", "-1s", " 1s", "1 s", "1e3s", "0x1s", "1.2.3s", "5x", "1sec" };
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_true(duration_seconds(bad[i]) < 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(units_add_up), cmocka_unit_test(other_text_is_refused) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
