#include "model/forest/typos.h"

enum { LONGEST_NAME = 64 };

const char *namespace_meant(const struct forest *forest, const char *typed)
{
    EACH_VALUE (const struct ns, ns, forest->nodes)
        if (ns->self && is_within_typos(typed, ns->name, 1) && !same(ns->name, typed))
            return ns->name;
    return NULL;
}

/* Two names are one typo apart only if they are equal once each has lost at most one letter. */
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
            g_hash_table_insert(index->by_shortening, without_letter(ns->name, at), (char *)ns->name);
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
        if (name && !same(name, typed) && is_within_typos(typed, name, 1)) {
            text_replace(&index->hint, g_strdup_printf("; did you mean %s?", name));
            return index->hint;
        }
    }
    return "";
}
