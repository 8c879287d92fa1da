#include "reading.h"

#include "model/base/error.h"

#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

void reading_assert_json(const cJSON *value, const char *expected)
{
    assert_non_null(value);
    g_autofree char *printed = cJSON_PrintUnformatted(value);
    g_autofree char *wanted = g_strdelimit(g_strdup(expected), "'", '"');
    assert_string_equal(printed, wanted);
}

void reading_assert_error(const GError *error, const char *pattern)
{
    const char *message = error ? error->message : "no error";
    if (!error || error->code != ERROR_INPUT || !g_pattern_match_simple(pattern, message))
        fail_msg("expected <%s>, got <%s>", pattern, message);
}

char *reading_repeat(const char *before, const char *middle, int times, const char *after)
{
    GString *text = g_string_new(before);
    for (int i = 0; i < times; i++)
        g_string_append(text, middle);
    return g_string_free(g_string_append(text, after), false);
}

static char *random_text(GRand *random)
{
    static const char *const pieces[] = {
        "a",       "0",     "7",      "e",  "y",   "no",   "null",     "~",        ".",
        "-",       "_",     ":",      " ",  "#",   "\n",   "\r",       "\t",       "\"",
        "'",       "\\",    "{",      "}",  "[",   "]",    ",",        "<<",       "*",
        "&",       "!",     "|",      ">",  "---", "...",  "%",        "?",        "é",
        "木",      "🌳",     "\x1b",   "0x", "+",   "\x7f", "\xc2\x85", "\xc2\x9b", "\xe2\x80\xa8",
        "\\u0000", "items", "\u200B",
    };
    GString *text = g_string_new(NULL);
    for (int count = g_rand_int_range(random, 0, 5); count > 0; count--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    return g_string_free(text, false);
}

static cJSON *random_collection(GRand *random, int depth)
{
    cJSON *collection = g_rand_boolean(random) ? cJSON_CreateObject() : cJSON_CreateArray();
    for (int count = g_rand_int_range(random, 0, 5); count > 0; count--) {
        g_autofree char *key = random_text(random);
        if (cJSON_IsArray(collection))
            cJSON_AddItemToArray(collection, reading_random_value(random, depth - 1));
        else if (!json_get(collection, key))
            cJSON_AddItemToObject(collection, key, reading_random_value(random, depth - 1));
    }
    return collection;
}

cJSON *reading_random_value(GRand *random, int depth)
{
    if (depth > 0 && g_rand_int_range(random, 0, 3) > 0)
        return random_collection(random, depth);
    g_autofree char *text = random_text(random);
    switch (g_rand_int_range(random, 0, 12)) {
    case 0:
        return cJSON_CreateNull();
    case 1:
        return cJSON_CreateBool(g_rand_boolean(random));
    case 2:
        return cJSON_CreateNumber(g_rand_int_range(random, -1000, 1000));
    case 3:
        return cJSON_CreateNumber(g_rand_double_range(random, -1e6, 1e6));
    default:
        return cJSON_CreateString(text);
    }
}

int reading_enter_directory(void **state)
{
    *state = g_dir_make_tmp("forester-XXXXXX", NULL);
    return *state && g_setenv("XDG_CONFIG_HOME", *state, true) ? chdir(*state) : -1;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int type,
                        G_GNUC_UNUSED struct FTW *position)
{
    return remove(path);
}

int reading_leave_directory(void **state)
{
    g_autofree char *directory = *state;
    return chdir("/") || nftw(directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void reading_write_file(const char *path, const char *text)
{
    g_autofree char *directory = g_path_get_dirname(path);
    assert_int_equal(g_mkdir_with_parents(directory, 0700), 0);
    assert_true(g_file_set_contents(path, text, -1, NULL));
}
