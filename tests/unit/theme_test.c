#include "present/theme.h"

#include "reading.h"

#include <stdio.h>

enum { BLACK, RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN, WHITE, BRIGHT };
enum { FIRST_CUBE = 16, PURE_WHITE = 231, FIRST_GREY = 232, CHARCOAL = 234 };

/* sRGB's curve, as a polynomial. */
static double linear(int level)
{
    double x = level / 255.0;
    return x * (x * (x * 0.305306 + 0.682171) + 0.012523);
}

static double luminance(int color)
{
    static const int levels[] = { 0, 95, 135, 175, 215, 255 };
    assert_true(color >= FIRST_CUBE); /* each terminal has its own values for those below */
    int cell = color - FIRST_CUBE;
    if (color >= FIRST_GREY)
        return linear(8 + 10 * (color - FIRST_GREY));
    return 0.2126 * linear(levels[cell / 36]) + 0.7152 * linear(levels[cell / 6 % 6]) +
           0.0722 * linear(levels[cell % 6]);
}

/* As WCAG defines it. */
static double contrast(int a, int b)
{
    return (MAX(luminance(a), luminance(b)) + 0.05) / (MIN(luminance(a), luminance(b)) + 0.05);
}

static struct theme *load(const char *name)
{
    struct theme *loaded = theme_load(name, NULL);
    assert_non_null(loaded);
    assert_string_equal(loaded->name, name);
    return loaded;
}

static int color_of(const char *text)
{
    short color = 0;
    assert_true(theme_parse_color(text, &color, NULL));
    return color;
}

static void assert_names(const char *expected)
{
    g_auto(GStrv) names = theme_names();
    g_autofree char *joined = g_strjoinv(" ", names);
    assert_string_equal(joined, expected);
}

static void every_role_of_every_theme_is_visible_on_any_terminal(G_GNUC_UNUSED void **state)
{
    assert_names("colorblind dark default high-contrast light monochrome");
    g_auto(GStrv) names = theme_names();
    const int terminals[] = { 8, 16, 256 };
    for (char **name = names; *name; name++) {
        g_autoptr(theme) loaded = load(*name);
        for (int role = 0; role < ROLE_COUNT; role++)
            for (size_t i = 0; i < G_N_ELEMENTS(terminals); i++) {
                short foreground = theme_fit_color(loaded->styles[role].foreground, terminals[i]);
                short background = theme_fit_color(loaded->styles[role].background, terminals[i]);
                if (foreground == background && foreground != COLOR_TERMINAL)
                    fail_msg("role %d of %s vanishes with %d colours", role, *name, terminals[i]);
            }
    }
}

static void the_default_suits_light_and_dark_and_monochrome_has_no_colour(G_GNUC_UNUSED void **state)
{
    g_autoptr(theme) usual = load("default");
    g_autoptr(theme) monochrome = load("monochrome");
    for (int role = 0; role < ROLE_COUNT; role++) {
        struct style style = usual->styles[role];
        if (style.background != COLOR_TERMINAL)
            assert_true(contrast(style.foreground, style.background) >= 4.5);
        else if (style.foreground >= FIRST_CUBE)
            assert_true(contrast(style.foreground, PURE_WHITE) >= 3 && contrast(style.foreground, CHARCOAL) >= 3);
        else
            assert_true(style.foreground == COLOR_TERMINAL || style.foreground == RED || style.foreground == GREEN ||
                        style.foreground == CYAN);
        assert_int_equal(monochrome->styles[role].foreground, COLOR_TERMINAL);
        assert_int_equal(monochrome->styles[role].background, COLOR_TERMINAL);
    }
    assert_int_not_equal(usual->styles[ROLE_HEADER].background, usual->styles[ROLE_CURSOR].background);
    assert_int_not_equal(usual->styles[ROLE_WARNING].foreground, usual->styles[ROLE_REMOVED].foreground);
}

static void a_users_theme_builds_on_the_default_and_on_its_text(G_GNUC_UNUSED void **state)
{
    reading_write_file("forester/themes/dark.yaml",
                       "error: {fg: blue, underline: true}\nok: {bg: default}\ntext: {fg: 250, bg: 17}\n");
    reading_write_file("forester/themes/amber.yaml", "");
    reading_write_file("forester/themes/notes.txt", "");
    assert_names("amber colorblind dark default high-contrast light monochrome");

    g_autoptr(theme) own = load("dark");
    struct style error = own->styles[ROLE_ERROR];
    assert_true(error.foreground == BLUE && error.background == 17 && error.underline && !error.bold);
    assert_true(own->styles[ROLE_OK].foreground == 250 && own->styles[ROLE_OK].background == COLOR_TERMINAL);
    assert_true(own->styles[ROLE_HALTED].foreground == RED && own->styles[ROLE_HALTED].background == 17);
    assert_true(own->styles[ROLE_TITLE].bold);
    assert_true(own->styles[ROLE_REMOVED].foreground == BLUE && own->styles[ROLE_ADDED].foreground == 250);
    assert_int_equal(remove("forester/themes/dark.yaml") | remove("forester/themes/amber.yaml"), 0);
}

static void a_bad_theme_names_its_line(G_GNUC_UNUSED void **state)
{
    const char *cases[][2] = {
        { "ok: {}\neror: {}", "*/bad.yaml:2: unknown role \"eror\"; the roles are text, dim, *, read-only" },
        { "ok: green", "*:1: ok must be a style*" },
        { "ok:\n  color: green", "*:2: unknown key \"color\"*" },
        { "ok:\n  fg: 256", "*:2: \"256\" is not a colour*" },
        { "ok:\n  fg: #00ff00", "*:2: fg must be a colour*in quotes" },
        { "ok:\n  bold: 1", "*:2: bold must be true or false" },
        { "ok: {}\nok: {}", "*:2: \"ok\" appears twice" },
        { "- ok", "*:1: a theme maps roles*" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        reading_write_file("forester/themes/bad.yaml", cases[i][0]);
        g_autoptr(GError) error = NULL;
        assert_null(theme_load("bad", &error));
        reading_assert_error(error, cases[i][1]);
    }
    assert_int_equal(remove("forester/themes/bad.yaml"), 0);
}

static void an_unknown_name_lists_the_themes(G_GNUC_UNUSED void **state)
{
    reading_write_file("forester/outside.yaml", "");
    reading_write_file("forester/themes/notes.txt", "");
    g_autoptr(GError) error = NULL;
    assert_null(theme_load("../outside", &error));
    reading_assert_error(error, "there is no theme \"../outside\"; the themes are colorblind, dark, *");
}

static void colours_are_names_numbers_or_hex(G_GNUC_UNUSED void **state)
{
    assert_int_equal(color_of("default"), COLOR_TERMINAL);
    assert_int_equal(color_of("Red"), RED);
    assert_int_equal(color_of("bright-white"), WHITE + BRIGHT);
    assert_int_equal(color_of("255"), 255);
    assert_int_equal(color_of("#D70000"), 160);
    assert_int_equal(color_of("#1d1d1d"), 234);
    const char *bad[] = { "", "-1", "1.5", "bright-", "#fff", "#gggggg", "reddish" };
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_false(theme_parse_color(bad[i], &(short){ 0 }, NULL));
}

static void fitting_keeps_the_hue(G_GNUC_UNUSED void **state)
{
    assert_int_equal(theme_fit_color(203, 256), 203);
    assert_int_equal(theme_fit_color(203, 16), RED + BRIGHT);
    assert_int_equal(theme_fit_color(174, 8), RED);
    assert_int_equal(theme_fit_color(114, 8), GREEN);
    assert_int_equal(theme_fit_color(234, 16), BLACK);
    assert_int_equal(theme_fit_color(CYAN + BRIGHT, 8), CYAN);
    assert_int_equal(theme_fit_color(COLOR_TERMINAL, 8), COLOR_TERMINAL);
    assert_int_equal(theme_fit_color(RED, 0), COLOR_TERMINAL);
    for (int color = 0; color < 256; color++)
        assert_true(theme_fit_color(color, 8) < 8 && theme_fit_color(color, 16) < 16);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_role_of_every_theme_is_visible_on_any_terminal),
        cmocka_unit_test(the_default_suits_light_and_dark_and_monochrome_has_no_colour),
        cmocka_unit_test(a_users_theme_builds_on_the_default_and_on_its_text),
        cmocka_unit_test(a_bad_theme_names_its_line),
        cmocka_unit_test(an_unknown_name_lists_the_themes),
        cmocka_unit_test(colours_are_names_numbers_or_hex),
        cmocka_unit_test(fitting_keeps_the_hue),
    };
    return cmocka_run_group_tests(tests, reading_enter_directory, reading_leave_directory);
}
