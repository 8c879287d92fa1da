/* Text made safe, and laid out. */
#include "assert_holds.h"

#include "present/page.h"
#include "present/text.h"

static void assert_cleaned(const char *text, const char *expected)
{
    g_autofree char *clean = text_clean(text);
    assert_string_equal(clean, expected);
}

static void controls_are_spelled_out(G_GNUC_UNUSED void **state)
{
    g_autoptr(GString) invisible = g_string_new(NULL);
    const gunichar characters[] = { 0x9b, 0x202e, 0x2028, 0xe0001 };
    for (size_t i = 0; i < G_N_ELEMENTS(characters); i++)
        g_string_append_unichar(invisible, characters[i]);
    assert_cleaned(invisible->str, "\\u009b\\u202e\\u2028\\U000e0001");
    assert_cleaned("a\033[2J\r\n\t\177", "a\\x1b[2J\\x0d\\n\\t\\x7f");
    assert_cleaned("\xff\x9b", "��");
    assert_cleaned("zoë → 日本", "zoë → 日本");
    text_set_repertoire(REPERTOIRE_PLAIN_LINES);
    assert_cleaned("zoë → └─", "zoë -> `-");
    text_set_repertoire(REPERTOIRE_ASCII);
    assert_cleaned("zoë → └─", "zo\\u00eb -> `-");
    text_set_repertoire(REPERTOIRE_UNICODE);
}

static void text_is_measured_in_cells(G_GNUC_UNUSED void **state)
{
    assert_int_equal(text_width("a日e\u0301"), 4);
    assert_int_equal(text_fitting("a日b", 2), 1);
    assert_int_equal(text_fitting("a日b", 3), 4);
    assert_int_equal(text_fitting("e\u0301x", 1), 3);
    assert_int_equal(text_fitting("abc", -1), 0);
}

static void durations_use_one_unit(G_GNUC_UNUSED void **state)
{
    const gint64 seconds[] = { -5, 119, 120, 7200 };
    const char *expected[] = { "0s", "119s", "2m", "2h" };
    for (size_t i = 0; i < G_N_ELEMENTS(seconds); i++) {
        g_autofree char *text = text_duration(seconds[i]);
        assert_string_equal(text, expected[i]);
    }
}

static void closer_matches_score_higher(G_GNUC_UNUSED void **state)
{
    const char *best_first[] = { "web", "web-shop", "my-web", "cobweb", "wide-lab" };
    for (size_t i = 1; i < G_N_ELEMENTS(best_first); i++)
        assert_true(text_match_score("Web", best_first[i - 1]) > text_match_score("Web", best_first[i]));
    assert_true(text_match_score("web", "wide-lab") >= 0);
    assert_true(text_match_score("web", "brew") < 0);
    assert_true(text_match_score("@[", "`{") < 0); /* they differ in the same bit as a letter's two cases */
}

/* Also asserts that no span overlaps another or passes the edge. */
static char *drawn_by(GPtrArray *(*lay_out)(const struct page *, int), const struct page *page, int width)
{
    g_autoptr(GPtrArray) rows = lay_out(page, width);
    GString *text = g_string_new(NULL);
    EACH_ITEM (const struct page_row, row, rows) {
        int column = 0;
        for (guint i = 0; i < row->spans->len; i++) {
            const struct span *span = &g_array_index(row->spans, struct span, i);
            assert_true(span->column >= column);
            g_string_append_printf(text, "%*s%s", span->column - column, "", span->text);
            column = span->column + text_width(span->text);
        }
        assert_in_range(column, 0, width);
        g_string_append_printf(text, "%s%s\n", row->link ? " @" : "", row->link ? row->link : "");
    }
    return g_string_free(text, false);
}

static char *drawn(const struct page *page, int width)
{
    return drawn_by(page_layout, page, width);
}

static void columns_align_and_the_last_wraps(G_GNUC_UNUSED void **state)
{
    g_autoptr(page) table = page_new();
    page_heading(table, "Labels");
    page_columns(table, "KEY\tVALUE");
    page_line(table, ROLE_TEXT, "日本語");
    page_cell(table, ROLE_TEXT, "one two three four five");
    page_link(table, "k");
    page_remark(table, ROLE_DIM, "a\033b");
    page_gap(table);
    page_gap(table);
    page_verbatim(table, ROLE_TEXT, "a:\n  b: 1\n");
    g_autofree char *text = drawn(table, 26);
    assert_string_equal(text, "Labels\n"
                              "KEY     VALUE\n"
                              "日本語  one two three four @k\n"
                              "        five @k\n"
                              "    a\\x1bb @k\n"
                              "\n"
                              "a:\n"
                              "  b: 1\n");
}

static void one_long_name_does_not_disturb_the_other_rows(G_GNUC_UNUSED void **state)
{
    g_autoptr(page) table = page_new();
    const char *rows[][3] = { { "web", "group acme-security", "view" },
                              { "shop", "group acme-platform", "edit" },
                              { "serving-recommendations", "user jo", "view" } };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        for (int column = 0; column < 3; column++)
            (column ? page_cell : page_line)(table, ROLE_TEXT, "%s", rows[i][column]);
    g_autofree char *text = drawn(table, 40);
    assert_string_equal(text, "web            group acme-security  view\n"
                              "shop           group acme-platform  edit\n"
                              "serving-recommendations  user jo    view\n");
}

static void a_cramped_table_takes_two_rows_for_each_line(G_GNUC_UNUSED void **state)
{
    g_autoptr(page) table = page_new();
    const char *rows[][3] = { { "Secret", "wildcard-tls-example-com", "from commerce-platform" },
                              { "ConfigMap", "certificate-authorities", "from commerce-platform" },
                              { "Role", "ci", "from shop" } };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        for (int column = 0; column < 3; column++)
            (column ? page_cell : page_line)(table, ROLE_TEXT, "%s", rows[i][column]);
    g_autofree char *text = drawn(table, 40);
    assert_string_equal(text, "Secret     wildcard-tls-example-com\n    from commerce-platform\n"
                              "ConfigMap  certificate-authorities\n    from commerce-platform\n"
                              "Role       ci\n    from shop\n");
}

static void an_indented_line_wraps_at_its_indent(G_GNUC_UNUSED void **state)
{
    g_autoptr(page) note = page_new();
    page_line(note, ROLE_TEXT, "  one two three four");
    g_autofree char *text = drawn(note, 12);
    assert_string_equal(text, "  one two\n  three four\n");
}

static void a_glance_gives_marked_lines_one_row(G_GNUC_UNUSED void **state)
{
    g_autoptr(page) table = page_new();
    const char *cells[] = { "one two three four", "short", "five six seven eight" };
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++) {
        page_line(table, ROLE_DIM, "key");
        page_cell(table, ROLE_TEXT, "%s", cells[i]);
        if (i < 2)
            page_mark_abridgeable(table);
    }
    g_autofree char *glance = drawn_by(page_layout_glance, table, 20);
    g_autofree char *whole = drawn(table, 20);
    assert_string_equal(glance, "key  one two three…\n"
                                "key  short\n"
                                "key  five six seven\n"
                                "     eight\n");
    assert_true(g_str_has_prefix(whole, "key  one two three\n     four\n"));
    for (int width = 8; width < 30; width++)
        g_free(drawn_by(page_layout_glance, table, width));
}

static void a_glance_shows_the_start_of_a_long_name(G_GNUC_UNUSED void **state)
{
    g_autoptr(page) table = page_new();
    page_line(table, ROLE_DIM, "key");
    page_cell(table, ROLE_TEXT, "a > ");
    page_add(table, ROLE_TEXT, "recommendationservice");
    page_mark_abridgeable(table);
    g_autofree char *glance = drawn_by(page_layout_glance, table, 20);
    assert_string_equal(glance, "key  a > recommenda…\n");
}

static void append_ink(GString *ink, const char *text)
{
    for (const char *at = text; *at; at++)
        if (!g_ascii_isspace(*at))
            g_string_append_c(ink, *at);
}

static void no_width_cuts_or_overflows_text(G_GNUC_UNUSED void **state)
{
    const char *words[] = { "", "a", " b c ", "日本語の文字", "a-name-that-is-longer-than-a-narrow-page", "x  y" };
    void (*adders[])(struct page *, enum role, const char *, ...) = { page_line, page_add, page_cell, page_cell,
                                                                      page_remark };
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int trial = 0; trial < 2000; trial++) {
        g_autoptr(page) filled = page_new();
        g_autoptr(GString) given = g_string_new(NULL);
        g_autoptr(GString) shown = g_string_new(NULL);
        for (int i = 0; i < 12; i++) {
            const char *word = words[g_rand_int_range(random, 0, G_N_ELEMENTS(words))];
            adders[i ? g_rand_int_range(random, 0, G_N_ELEMENTS(adders)) : 0](filled, ROLE_TEXT, "%s", word);
            append_ink(given, word);
        }
        g_autofree char *text = drawn(filled, g_rand_int_range(random, 8, 100));
        append_ink(shown, text);
        assert_string_equal(shown->str, given->str);
    }
}

static void long_names_leave_their_columns_and_stay_whole(G_GNUC_UNUSED void **state)
{
    g_autoptr(page) table = page_new();
    const char *const rows[][3] = { { "Role", "view", "from acme" },
                                    { "Secret", "partner-api-gateway-certificate", "from partners" },
                                    { "Role", "edit", "from logistics-carrier-gateway" } };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        page_line(table, ROLE_TEXT, "%s", rows[i][0]);
        page_cell(table, ROLE_TEXT, "%s", rows[i][1]);
        page_cell(table, ROLE_TEXT, "%s", rows[i][2]);
    }
    for (int width = 36; width < 80; width++) {
        g_autofree char *text = drawn(table, width);
        assert_non_null(strstr(text, " partner-api-gateway-certificate"));
        assert_non_null(strstr(text, " logistics-carrier-gateway"));
    }
}

static void a_word_wider_than_the_page_breaks_after_a_separator(G_GNUC_UNUSED void **state)
{
    g_autoptr(page) line = page_new();
    page_line(line, ROLE_TEXT, "premium-ssd.storageclass.storage.k8s.io/requests.storage");
    g_autofree char *text = drawn(line, 44);
    assert_string_equal(text, "premium-ssd.storageclass.storage.k8s.io/\nrequests.storage\n");
}

static void a_long_label_does_not_touch_the_bar_after_it(G_GNUC_UNUSED void **state)
{
    g_autoptr(page) quota = page_new();
    page_line(quota, ROLE_TEXT, "requests.nvidia.com/gpu-memory");
    page_cell(quota, ROLE_TEXT, "%s", "");
    page_add(quota, ROLE_OK, "■■■■······");
    page_cell(quota, ROLE_TEXT, "3 of 8 (37%%)");
    for (int width = 32; width < 80; width++) {
        g_autofree char *text = drawn(quota, width);
        assert_non_null(strstr(text, "requests.nvidia.com/gpu-memory"));
        assert_non_null(strstr(text, " ■■■■······"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(controls_are_spelled_out),
        cmocka_unit_test(text_is_measured_in_cells),
        cmocka_unit_test(durations_use_one_unit),
        cmocka_unit_test(closer_matches_score_higher),
        cmocka_unit_test(one_long_name_does_not_disturb_the_other_rows),
        cmocka_unit_test(a_cramped_table_takes_two_rows_for_each_line),
        cmocka_unit_test(an_indented_line_wraps_at_its_indent),
        cmocka_unit_test(a_glance_gives_marked_lines_one_row),
        cmocka_unit_test(a_glance_shows_the_start_of_a_long_name),
        cmocka_unit_test(columns_align_and_the_last_wraps),
        cmocka_unit_test(no_width_cuts_or_overflows_text),
        cmocka_unit_test(long_names_leave_their_columns_and_stay_whole),
        cmocka_unit_test(a_word_wider_than_the_page_breaks_after_a_separator),
        cmocka_unit_test(a_long_label_does_not_touch_the_bar_after_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
