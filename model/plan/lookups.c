#include "model/plan/lookups.h"

struct lookups {
    GHashTable *by_query;
    GQueue untaken;
    guint pending;
};

static guint query_hash(const void *key)
{
    const struct query *query = key;
    return g_direct_hash(query->resource) + g_str_hash(query->namespace ? query->namespace : "") +
           31 * g_str_hash(query->name ? query->name : "");
}

static gboolean query_equal(const void *left, const void *right)
{
    const struct query *a = left;
    const struct query *b = right;
    return a->resource == b->resource && same(a->namespace, b->namespace) && same(a->name, b->name) &&
           a->metadata_only == b->metadata_only && a->is_polled == b->is_polled && a->reduce == b->reduce;
}

static void lookup_free(void *data)
{
    struct lookup *lookup = data;
    interned_unref(lookup->query.namespace);
    interned_unref(lookup->query.name);
    cJSON_Delete(lookup->items);
    g_free(lookup->why_not);
    g_free(lookup);
}

struct lookups *lookups_new(void)
{
    struct lookups *lookups = g_new0(struct lookups, 1);
    lookups->by_query = g_hash_table_new_full(query_hash, query_equal, NULL, lookup_free);
    return lookups;
}

void lookups_free(struct lookups *lookups)
{
    if (!lookups)
        return;
    g_queue_clear(&lookups->untaken);
    g_hash_table_unref(lookups->by_query);
    g_free(lookups);
}

const struct lookup *lookups_get(struct lookups *lookups, struct query query)
{
    static const struct lookup unavailable = { .state = LOOKUP_UNAVAILABLE };
    if (!lookups)
        return &unavailable;
    struct lookup *lookup = g_hash_table_lookup(lookups->by_query, &query);
    if (lookup)
        return lookup;
    query.namespace = intern(query.namespace);
    query.name = intern(query.name);
    lookup = g_memdup2(&(struct lookup){ query, LOOKUP_PENDING, cJSON_CreateArray(), NULL }, sizeof *lookup);
    g_hash_table_insert(lookups->by_query, &lookup->query, lookup);
    g_queue_push_tail(&lookups->untaken, lookup);
    lookups->pending++;
    return lookup;
}

const cJSON *lookup_object(const struct lookup *lookup)
{
    return lookup->state == LOOKUP_READ ? lookup->items->child : NULL;
}

bool lookups_are_pending(const struct lookups *lookups)
{
    return lookups && lookups->pending;
}

struct lookup *lookups_take(struct lookups *lookups)
{
    return g_queue_pop_head(&lookups->untaken);
}

void lookup_add(struct lookup *lookup, const cJSON *object)
{
    cJSON_AddItemToArray(lookup->items,
                         lookup->query.reduce ? lookup->query.reduce(object) : cJSON_Duplicate(object, true));
}

void lookups_finish(struct lookups *lookups, struct lookup *lookup, enum lookup_state state, const char *why_not)
{
    lookup->state = state;
    lookup->why_not = g_strdup(why_not);
    lookups->pending--;
}

static gboolean is_answered(void *query, void *lookup, void *only_polled)
{
    return ((struct lookup *)lookup)->state != LOOKUP_PENDING && (!only_polled || ((struct query *)query)->is_polled);
}

void lookups_forget_all(struct lookups *lookups)
{
    g_hash_table_foreach_remove(lookups->by_query, is_answered, NULL);
}

bool lookups_forget_polled(struct lookups *lookups)
{
    return g_hash_table_foreach_remove(lookups->by_query, is_answered, lookups);
}

void lookups_forget_object(struct lookups *lookups, const struct object *object)
{
    struct query query = { object->resource, object->namespace, .name = object->name };
    const struct lookup *lookup = g_hash_table_lookup(lookups->by_query, &query);
    if (lookup && lookup->state != LOOKUP_PENDING)
        g_hash_table_remove(lookups->by_query, &query);
}
