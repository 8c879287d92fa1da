#include "model/base/pairs.h"

#include "model/base/json.h"

size_t pairs_count(const struct pair *pairs)
{
    size_t count = 0;
    EACH_PAIR (pair, pairs)
        count++;
    return count;
}

const struct pair *pairs_find(const struct pair *pairs, const char *key)
{
    const struct pair *found = NULL;
    EACH_PAIR (pair, pairs)
        if (same(pair->key, key))
            found = pair;
    return found;
}

const char *pairs_get(const struct pair *pairs, const char *key)
{
    const struct pair *found = pairs_find(pairs, key);
    return found ? found->value : NULL;
}

bool pairs_equal(const struct pair *a, const struct pair *b)
{
    size_t count = pairs_count(a);
    if (count != pairs_count(b))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!same(a[i].key, b[i].key) || !same(a[i].value, b[i].value))
            return false;
    return true;
}

void pairs_append(struct pair **pairs, const char *key, const char *value)
{
    size_t count = pairs_count(*pairs);
    *pairs = g_renew(struct pair, *pairs, count + 2);
    (*pairs)[count] = (struct pair){ intern(key), intern(value) };
    (*pairs)[count + 1] = (struct pair){ 0 };
}

void pairs_set(struct pair **pairs, const char *key, const char *value)
{
    bool found = false;
    for (struct pair *pair = *pairs; pair && pair->key; pair++) {
        if (!same(pair->key, key))
            continue;
        const char *old = pair->value;
        pair->value = intern(value);
        interned_unref(old);
        found = true;
    }
    if (!found)
        pairs_append(pairs, key, value);
}

void pairs_remove(struct pair **pairs, const char *key)
{
    struct pair *rest = NULL;
    EACH_PAIR (pair, *pairs)
        if (!same(pair->key, key))
            pairs_append(&rest, pair->key, pair->value);
    pairs_free(*pairs);
    *pairs = rest;
}

void pairs_edit(struct pair **pairs, const struct pair *edits)
{
    EACH_PAIR (edit, edits) {
        if (edit->value)
            pairs_set(pairs, edit->key, edit->value);
        else
            pairs_remove(pairs, edit->key);
    }
}

struct pair *pairs_copy(const struct pair *pairs)
{
    size_t count = pairs_count(pairs);
    struct pair *copy = count ? g_new0(struct pair, count + 1) : NULL;
    for (size_t i = 0; i < count; i++)
        copy[i] = (struct pair){ interned_ref(pairs[i].key), interned_ref(pairs[i].value) };
    return copy;
}

void pairs_free(struct pair *pairs)
{
    EACH_PAIR (pair, pairs) {
        interned_unref(pair->key);
        interned_unref(pair->value);
    }
    g_free(pairs);
}

/* How many hold each shared list. */
static GHashTable *holders;

/* Equal texts are kept at one address. */
static guint hash_pairs(const void *pairs)
{
    guint hash = 0;
    EACH_PAIR (pair, pairs)
        hash = (hash * 31 + g_direct_hash(pair->key)) * 31 + g_direct_hash(pair->value);
    return hash;
}

static gboolean are_equal_pairs(const void *a, const void *b)
{
    return pairs_equal(a, b);
}

struct pair *pairs_share(struct pair *pairs)
{
    if (!pairs)
        return NULL;
    if (!holders)
        holders = g_hash_table_new(hash_pairs, are_equal_pairs);
    void *shared = NULL, *count = NULL;
    if (g_hash_table_lookup_extended(holders, pairs, &shared, &count))
        pairs_free(pairs);
    else
        shared = pairs;
    g_hash_table_insert(holders, shared, GUINT_TO_POINTER(GPOINTER_TO_UINT(count) + 1));
    return shared;
}

void pairs_drop_shared(struct pair *pairs)
{
    guint count = pairs ? GPOINTER_TO_UINT(g_hash_table_lookup(holders, pairs)) : 0;
    if (count > 1) {
        g_hash_table_insert(holders, pairs, GUINT_TO_POINTER(count - 1));
    } else if (pairs) {
        g_hash_table_remove(holders, pairs);
        pairs_free(pairs);
    }
}

cJSON *pairs_to_map(const struct pair *pairs)
{
    cJSON *map = cJSON_CreateObject();
    EACH_PAIR (pair, pairs)
        json_add_text_or_null(map, pair->key, pair->value);
    return map;
}

cJSON *pairs_to_list(const struct pair *pairs)
{
    cJSON *list = cJSON_CreateArray();
    EACH_PAIR (pair, pairs) {
        cJSON *item = json_append_object(list);
        json_add_text(item, "key", pair->key);
        json_add_text(item, "value", pair->value);
    }
    return list;
}
