#include "model/forest/typos.h"

enum { LONGEST_NAME = 64, LETTERS_PER_SLIP = 6, MOST_SLIPS = 2 };

/* A slip is a letter added, dropped or changed, or two that are swapped. Case does not count. */
static bool is_within_slips(const char *a, const char *b, size_t slips)
{
    while (*a && g_ascii_tolower(*a) == g_ascii_tolower(*b)) {
        a++;
        b++;
    }
    if (!*a || !*b)
        return strlen(*a ? a : b) <= slips;
    if (slips == 0)
        return false;
    return is_within_slips(a + 1, b, slips - 1) || is_within_slips(a, b + 1, slips - 1) ||
           is_within_slips(a + 1, b + 1, slips - 1) ||
           (a[0] == b[1] && a[1] == b[0] && is_within_slips(a + 2, b + 2, slips - 1));
}

const char *word_meant(const char *typed, const char *const *words)
{
    for (size_t slips = 0; slips <= MOST_SLIPS; slips++)
        for (const char *const *word = words; *word; word++)
            if (slips <= 1 + strlen(*word) / LETTERS_PER_SLIP && is_within_slips(typed, *word, slips))
                return *word;
    return NULL;
}

const char *namespace_meant(const struct forest *forest, const char *typed)
{
    EACH_VALUE (const struct ns, ns, forest->nodes)
        if (ns->self && is_within_slips(typed, ns->name, 1) && !same(ns->name, typed))
            return ns->name;
    return NULL;
}

/* Two names are one slip apart only if they are equal once each has lost at most one letter. */
struct name_index {
    const struct forest *forest;
    GHashTable *left_out;
    GHashTable *by_shortening; /* NULL until it is needed */
    char *hint;
};

struct name_index *name_index_new(const struct forest *forest)
{
    struct name_index *index = g_new0(struct name_index, 1);
    index->forest = forest;
    index->left_out = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return index;
}

void name_index_free(struct name_index *index)
{
    if (!index)
        return;
    g_hash_table_unref(index->left_out);
    g_clear_pointer(&index->by_shortening, g_hash_table_unref);
    g_free(index->hint);
    g_free(index);
}

void name_index_leave_out(struct name_index *index, const char *name)
{
    g_hash_table_add(index->left_out, g_strdup(name));
}

/* At the name's length, nothing is dropped. */
static char *without_letter(const char *name, size_t at)
{
    char *shortened = g_ascii_strdown(name, -1);
    if (name[at])
        memmove(shortened + at, shortened + at + 1, strlen(name + at));
    return shortened;
}

static void fill(struct name_index *index)
{
    index->by_shortening = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH_VALUE (const struct ns, ns, index->forest->nodes) {
        size_t length = strlen(ns->name);
        if (!ns->self || length > LONGEST_NAME || g_hash_table_contains(index->left_out, ns->name))
            continue;
        for (size_t at = 0; at <= length; at++)
            g_hash_table_insert(index->by_shortening, without_letter(ns->name, at), ns->name);
    }
}

const char *name_index_hint(struct name_index *index, const char *typed)
{
    size_t length = strlen(typed);
    if (!index->by_shortening)
        fill(index);
    for (size_t at = 0; at <= length && length <= LONGEST_NAME; at++) {
        g_autofree char *shortened = without_letter(typed, at);
        const char *name = g_hash_table_lookup(index->by_shortening, shortened);
        if (name && !same(name, typed) && is_within_slips(typed, name, 1)) {
            text_replace(&index->hint, g_strdup_printf("; did you mean %s?", name));
            return index->hint;
        }
    }
    return "";
}
