#include "model/plan/lookups.h"

#include "model/base/json.h"
#include "model/impact/summary.h"

struct lookups {
    GHashTable *by_query;
    GQueue untaken;
    guint pending;
    bool only_reads;
    GPtrArray *applied, *pruned; /* see lookups_overlay */
};

static guint query_hash(const void *key)
{
    const struct query *query = key;
    return g_direct_hash(query->resource) + g_str_hash(query->namespace ? query->namespace : "") +
           31 * g_str_hash(query->name ? query->name : "") + g_str_hash(query->body ? query->body : "");
}

static gboolean query_equal(const void *left, const void *right)
{
    const struct query *a = left;
    const struct query *b = right;
    return a->resource == b->resource && same(a->namespace, b->namespace) && same(a->name, b->name) &&
           a->metadata_only == b->metadata_only && a->is_polled == b->is_polled && a->reduce == b->reduce &&
           same(a->label_selector, b->label_selector) && a->may_be_unserved == b->may_be_unserved &&
           same(a->body, b->body);
}

static void lookup_free(void *data)
{
    struct lookup *lookup = data;
    interned_unref(lookup->query.namespace);
    interned_unref(lookup->query.name);
    interned_unref(lookup->query.label_selector);
    interned_unref(lookup->query.body);
    cJSON_Delete(lookup->items);
    g_free(lookup->warnings);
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
    g_clear_pointer(&lookups->applied, g_ptr_array_unref);
    g_clear_pointer(&lookups->pruned, g_ptr_array_unref);
    g_free(lookups);
}

void lookups_allow_only_reads(struct lookups *lookups)
{
    lookups->only_reads = true;
}

void lookups_overlay(struct lookups *lookups, GPtrArray *applied, GPtrArray *pruned)
{
    lookups->applied = applied ? g_ptr_array_ref(applied) : NULL;
    lookups->pruned = pruned ? g_ptr_array_ref(pruned) : NULL;
}

const struct lookup *lookups_get(struct lookups *lookups, struct query query)
{
    static const struct lookup unavailable = { .state = LOOKUP_UNAVAILABLE };
    if (!lookups || (lookups->only_reads && query.body))
        return &unavailable;
    struct lookup *lookup = g_hash_table_lookup(lookups->by_query, &query);
    if (lookup)
        return lookup;
    query.namespace = intern(query.namespace);
    query.name = intern(query.name);
    query.label_selector = intern(query.label_selector);
    query.body = intern(query.body);
    lookup = g_memdup2(&(struct lookup){ query, LOOKUP_PENDING, .items = cJSON_CreateArray() }, sizeof *lookup);
    g_hash_table_insert(lookups->by_query, &lookup->query, lookup);
    g_queue_push_tail(&lookups->untaken, lookup);
    lookups->pending++;
    return lookup;
}

const cJSON *lookup_object(const struct lookup *lookup)
{
    return lookup->state == LOOKUP_READ ? lookup->items->child : NULL;
}

char *access_review_body(const char *verb, const struct resource *resource, const char *namespace, const char *name)
{
    g_autoptr(cJSON) review = cJSON_CreateObject();
    json_add_text(review, "apiVersion", "authorization.k8s.io/v1");
    json_add_text(review, "kind", "SelfSubjectAccessReview");
    cJSON *attributes = json_section(json_section(review, "spec"), "resourceAttributes");
    json_add_text(attributes, "verb", verb);
    json_add_text(attributes, "group", resource->group);
    json_add_text(attributes, "resource", resource->name);
    json_add_text(attributes, "namespace", namespace);
    json_add_text(attributes, "name", name);
    return json_print(review);
}

enum lookup_state lookups_may(struct lookups *lookups, const char *verb, const struct resource *resource,
                              const char *namespace, const char *name)
{
    static const struct resource reviews = {
        .name = "selfsubjectaccessreviews", .group = "authorization.k8s.io", .version = "v1", .is_virtual = true
    };
    g_autofree char *body = access_review_body(verb, resource, namespace, name);
    const struct lookup *lookup = lookups_get(lookups, (struct query){ &reviews, .body = body });
    const cJSON *allowed = json_get(json_get(lookup_object(lookup), "status"), "allowed");
    if (cJSON_IsBool(allowed))
        return cJSON_IsTrue(allowed) ? LOOKUP_READ : LOOKUP_FORBIDDEN;
    return lookup->state == LOOKUP_PENDING || lookup->state == LOOKUP_UNAVAILABLE ? lookup->state : LOOKUP_FAILED;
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

static bool lists_summaries(const struct query *query)
{
    for (const struct summarized_kind *kind = SUMMARIZED_KINDS; kind->plural; kind++)
        if (query->reduce == kind->summarize)
            return true;
    return false;
}

/* Those of the resource, by summary_key. The last of a name counts. */
static GHashTable *index_summaries(const GPtrArray *summaries, const struct resource *resource)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH_ITEM (cJSON, summary, summaries)
        if (same(json_text(summary, "resource"), resource->id))
            g_hash_table_insert(index, summary_key(summary), summary);
    return index;
}

static void add_summaries(struct lookup *lookup, GHashTable *index)
{
    GHashTableIter all;
    void *summary = NULL;
    for (g_hash_table_iter_init(&all, index); g_hash_table_iter_next(&all, NULL, &summary);)
        if (!lookup->query.namespace || same(json_text(summary, "namespace"), lookup->query.namespace))
            cJSON_AddItemToArray(lookup->items, cJSON_Duplicate(summary, true));
}

static void add_copy(struct lookup *lookup, const cJSON *source, const char *namespace)
{
    cJSON *copy = cJSON_Duplicate(source, true);
    json_add_text(copy, "copyOf", json_text(source, "namespace"));
    cJSON_ReplaceItemInObjectCaseSensitive(copy, "namespace", cJSON_CreateString(namespace));
    cJSON_AddItemToArray(lookup->items, copy);
}

/* A copy follows its source. */
static void apply_overlay(const struct lookups *lookups, struct lookup *lookup)
{
    g_autoptr(GHashTable) applied = index_summaries(lookups->applied, lookup->query.resource);
    g_autoptr(GHashTable) pruned = index_summaries(lookups->pruned, lookup->query.resource);
    g_autoptr(cJSON) present = lookup->items;
    lookup->items = cJSON_CreateArray();
    const cJSON *item;
    cJSON_ArrayForEach (item, present) {
        g_autofree char *key = summary_source_key(item);
        const cJSON *replacement = g_hash_table_lookup(applied, key);
        if (replacement && json_get(item, "copyOf"))
            add_copy(lookup, replacement, json_text(item, "namespace"));
        else if (!replacement && !g_hash_table_contains(pruned, key))
            cJSON_AddItemToArray(lookup->items, cJSON_Duplicate(item, true));
    }
    add_summaries(lookup, applied);
}

void lookups_finish_from_files(struct lookups *lookups, struct lookup *lookup, const struct forest *forest,
                               const GPtrArray *summaries)
{
    const struct query *query = &lookup->query;
    if (!lists_summaries(query)) {
        lookups_finish(lookups, lookup, LOOKUP_UNAVAILABLE, NULL);
        return;
    }
    g_autoptr(GHashTable) index = index_summaries(summaries, query->resource);
    const struct resource *resource = rest_mapper_configured(forest->rest_mapper, query->resource->id);
    if (query->resource->cluster_scoped || !resource) {
        add_summaries(lookup, index);
    } else {
        /* The forest knows where HNC has put copies, and what has been deleted since the files were read. */
        g_autoptr(GPtrArray) objects = forest_list(forest, resource, query->namespace);
        EACH_ITEM (const struct object, object, objects) {
            g_autofree char *key = g_strconcat(object->inherited_from ? object->inherited_from : object->namespace, "/",
                                               object->name, NULL);
            const cJSON *summary = g_hash_table_lookup(index, key);
            if (summary && object->inherited_from)
                add_copy(lookup, summary, object->namespace);
            else if (summary)
                cJSON_AddItemToArray(lookup->items, cJSON_Duplicate(summary, true));
        }
    }
    /* A snapshot has no workloads and no selectors, so the answer is only what other files add to it. */
    lookups_finish(lookups, lookup, forest->from_cluster ? LOOKUP_UNAVAILABLE : LOOKUP_READ, NULL);
}

void lookups_finish(struct lookups *lookups, struct lookup *lookup, enum lookup_state state, const char *why_not)
{
    if ((lookups->applied || lookups->pruned) && lists_summaries(&lookup->query))
        apply_overlay(lookups, lookup);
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
