#include "model/base/interned.h"

/* GRefString does the same behind a lock and a header of 32 bytes, which is twice the size of most names. */
struct entry {
    guint holders;
    char text[];
};

static GHashTable *entries;

static struct entry *header_of(interned *kept)
{
    return (void *)(kept - offsetof(struct entry, text));
}

interned *intern(const char *text)
{
    if (!text)
        return NULL;
    if (!entries)
        entries = g_hash_table_new(g_str_hash, g_str_equal);
    interned *known = g_hash_table_lookup(entries, text);
    if (known)
        return interned_ref(known);
    size_t size = strlen(text) + 1;
    struct entry *kept = g_malloc(sizeof *kept + size);
    kept->holders = 1;
    g_hash_table_add(entries, memcpy(kept->text, text, size));
    return kept->text;
}

interned *interned_ref(interned *kept)
{
    if (kept)
        header_of(kept)->holders++;
    return kept;
}

void interned_unref(interned *kept)
{
    if (!kept || --header_of(kept)->holders)
        return;
    g_hash_table_remove(entries, kept);
    g_free(header_of(kept));
}
