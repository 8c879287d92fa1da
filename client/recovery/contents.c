#include "client/recovery/contents.h"

#include "client/recovery/reader.h"
#include "client/watch/cluster.h"
#include "client/watch/discovery.h"
#include "model/forest/names.h"
#include "model/hnc/defaults.h"

enum { VOLUMES_READ_BY_NAME = 8, TOKEN_SUFFIX_LENGTH = 5 };

struct survey {
    struct catalog *catalog;
    struct discovery *discovery;
    struct reader *reader;
    GHashTable *names;   /* the namespaces */
    GHashTable *index;   /* "NAMESPACE RESOURCE" → struct holding, and "NAMESPACE RESOURCE NAME" → struct held */
    GHashTable *volumes; /* name → the struct held of its claim */
    GPtrArray *readable; /* the namespaces to ask about */
    bool lists_widely, has_asked_for_volumes;
    void (*done)(void *data);
    void *data;
};

static void held_free(void *data)
{
    struct held *held = data;
    g_free(held->name);
    g_free(held->size);
    g_free(held->volume);
    g_free(held);
}

static void holding_free(void *data)
{
    g_ptr_array_unref(((struct holding *)data)->objects);
    g_free(data);
}

static void unlisted_free(void *data)
{
    struct unlisted *unlisted = data;
    g_free(unlisted->what);
    g_free(unlisted->why);
    g_ptr_array_unref(unlisted->namespaces);
    g_free(unlisted);
}

/* `namespace` is NULL for all that were asked about. */
static void note_unlisted(struct contents *contents, const char *what, const char *namespace, const char *why,
                          bool is_forbidden)
{
    struct unlisted *unlisted = NULL;
    EACH_ITEM (struct unlisted, known, contents->unlisted)
        if (same(known->what, what) && known->is_forbidden == is_forbidden)
            unlisted = known;
    if (!unlisted) {
        unlisted = g_new(struct unlisted, 1);
        *unlisted = (struct unlisted){ g_strdup(what), g_strdup(why), is_forbidden, g_ptr_array_new() };
        g_ptr_array_add(contents->unlisted, unlisted);
    }
    if (namespace)
        g_ptr_array_add(unlisted->namespaces, g_hash_table_lookup(contents->survey->names, namespace));
    else
        g_ptr_array_extend(unlisted->namespaces, contents->survey->readable, NULL, NULL);
}

static bool is_listed(const struct resource *resource)
{
    return !resource->cluster_scoped && !resource->is_virtual && !resource_shapes_tree(resource) &&
           resource != &EVENTS && !same(resource->id, "events.events.k8s.io");
}

/* NULL if it is left out, or known already. */
static struct held *add_held(struct contents *contents, const struct resource *resource, const char *namespace,
                             const char *name)
{
    struct survey *survey = contents->survey;
    const char *kept = namespace ? g_hash_table_lookup(survey->names, namespace) : NULL;
    g_autofree char *key = kept ? g_strjoin(" ", kept, resource->id, name, NULL) : NULL;
    if (!kept || is_in_every_namespace(resource, name) || g_hash_table_contains(survey->index, key))
        return NULL;
    g_autofree char *place = g_strjoin(" ", kept, resource->id, NULL);
    struct holding *holding = g_hash_table_lookup(survey->index, place);
    if (!holding) {
        holding = g_new(struct holding, 1);
        *holding = (struct holding){ kept, resource, g_ptr_array_new_with_free_func(held_free) };
        g_ptr_array_add(contents->holdings, holding);
        g_hash_table_insert(survey->index, g_steal_pointer(&place), holding);
    }
    struct held *held = g_new(struct held, 1);
    *held = (struct held){ .name = g_strdup(name), .fate = DATA_UNKNOWN };
    g_ptr_array_add(holding->objects, held);
    g_hash_table_insert(survey->index, g_steal_pointer(&key), held);
    return held;
}

bool metadata_names_controller(const cJSON *metadata)
{
    const cJSON *owner;
    cJSON_ArrayForEach (owner, json_get(metadata, "ownerReferences"))
        if (cJSON_IsTrue(json_get(owner, "controller")))
            return true;
    return false;
}

/* Before 1.24, Kubernetes made such a Secret in every namespace. */
static bool is_default_token(const cJSON *metadata)
{
    const char *name = json_text(metadata, "name");
    return same(json_text(json_get(metadata, "annotations"), "kubernetes.io/service-account.name"), "default") &&
           g_str_has_prefix(name, "default-token-") && strlen(name) == strlen("default-token-") + TOKEN_SUFFIX_LENGTH;
}

static void take_object(const struct reading *reading, const cJSON *item, void *data)
{
    struct contents *contents = data;
    const cJSON *metadata = json_get(item, "metadata");
    const cJSON *spec = json_get(item, "spec");
    struct held *held =
        is_default_token(metadata)
            ? NULL
            : add_held(contents, reading->resource, json_text(metadata, "namespace"), json_text(metadata, "name"));
    if (!held)
        return;
    held->is_controlled = metadata_names_controller(metadata);
    held->is_load_balancer = same(reading->resource->id, "services") && same(json_text(spec, "type"), "LoadBalancer");
    if (!same(reading->resource->id, CLAIMS))
        return;
    const char *capacity = json_text(json_get(json_get(item, "status"), "capacity"), "storage");
    const char *volume = json_text(spec, "volumeName");
    held->size =
        g_strdup(capacity ? capacity : json_text(json_get(json_get(spec, "resources"), "requests"), "storage"));
    held->volume = volume && *volume ? g_strdup(volume) : NULL;
    held->fate = held->volume ? DATA_UNKNOWN : DATA_UNBOUND;
    if (held->volume)
        g_hash_table_insert(contents->survey->volumes, held->volume, held);
}

static void take_volume(const struct reading *reading G_GNUC_UNUSED, const cJSON *item, void *data)
{
    const struct contents *contents = data;
    struct held *claim = g_hash_table_lookup(contents->survey->volumes, json_text(json_get(item, "metadata"), "name"));
    const char *policy = json_text(json_get(item, "spec"), "persistentVolumeReclaimPolicy");
    if (claim && policy)
        claim->fate = same(policy, "Retain") ? DATA_KEPT : DATA_DELETED;
}

static void list_in_each(struct contents *contents, struct reading reading)
{
    reading.most_pages = 0;
    EACH_ITEM (const char, name, contents->survey->readable) {
        reading.namespace = name;
        reader_add(contents->survey->reader, reading);
    }
}

static void list_ended(const struct reading *reading, enum read_end end, const char *why, void *data)
{
    if (!reading->namespace && (end == READ_FORBIDDEN || end == READ_TOO_LONG))
        list_in_each(data, *reading);
    else if (end != READ_WHOLLY)
        note_unlisted(data, reading->resource->id, reading->namespace, end == READ_FORBIDDEN ? "forbidden" : why,
                      end == READ_FORBIDDEN);
}

static int rank_of(const struct holding *holding)
{
    static const char *const first[] = { CLAIMS,
                                         "statefulsets.apps",
                                         "deployments.apps",
                                         "daemonsets.apps",
                                         "cronjobs.batch",
                                         "jobs.batch",
                                         "replicasets.apps",
                                         "replicationcontrollers",
                                         "pods" };
    int count = G_N_ELEMENTS(first);
    for (int i = 0; i < count; i++)
        if (same(holding->resource->id, first[i]))
            return i;
    EACH_ITEM (const struct held, held, same(holding->resource->id, "services") ? holding->objects : NULL)
        if (held->is_load_balancer)
            return count;
    return holding->resource == &SECRETS ? count + 1 : count + 2;
}

static int holding_order(const void *a, const void *b)
{
    const struct holding *left = *(struct holding *const *)a;
    const struct holding *right = *(struct holding *const *)b;
    if (rank_of(left) != rank_of(right))
        return rank_of(left) - rank_of(right);
    return left->resource != right->resource ? strcmp(left->resource->id, right->resource->id)
                                             : strcmp(left->namespace, right->namespace);
}

static int held_order(const void *a, const void *b)
{
    return strcmp((*(struct held *const *)a)->name, (*(struct held *const *)b)->name);
}

static int unlisted_order(const void *a, const void *b)
{
    return strcmp((*(struct unlisted *const *)a)->what, (*(struct unlisted *const *)b)->what);
}

static void put_in_order(struct contents *contents)
{
    g_ptr_array_sort(contents->holdings, holding_order);
    g_ptr_array_sort(contents->unlisted, unlisted_order);
    EACH_ITEM (struct holding, holding, contents->holdings)
        g_ptr_array_sort(holding->objects, held_order);
    EACH_ITEM (struct unlisted, unlisted, contents->unlisted)
        names_sort(unlisted->namespaces);
    contents->is_done = true;
}

static void ask_for_volumes(struct survey *survey)
{
    struct reading reading = { catalog_find(survey->catalog, "persistentvolumes"), .depth = READ_OBJECTS,
                               .take = take_volume };
    g_autoptr(GList) names = g_hash_table_get_keys(survey->volumes);
    bool are_many = g_hash_table_size(survey->volumes) > VOLUMES_READ_BY_NAME;
    survey->has_asked_for_volumes = true;
    for (const GList *at = names; at && reading.resource; at = are_many ? NULL : at->next) {
        reading.name = are_many ? NULL : at->data;
        reader_add(survey->reader, reading);
    }
}

static void go_on(void *data)
{
    struct contents *contents = data;
    struct survey *survey = contents->survey;
    if (!survey->has_asked_for_volumes)
        ask_for_volumes(survey);
    if (!reader_is_idle(survey->reader))
        return;
    put_in_order(contents);
    if (survey->done)
        survey->done(survey->data);
}

/* One list across the cluster serves all the namespaces, unless it turns out to have more pages than they are many. */
static void discovered(bool succeeded, void *data)
{
    struct contents *contents = data;
    struct survey *survey = contents->survey;
    g_clear_pointer(&survey->discovery, discovery_free);
    if (!succeeded)
        note_unlisted(contents, "*", NULL, "the server did not say which kinds it has", false);
    EACH_ITEM (const char, group, catalog_silent_groups(survey->catalog)) {
        g_autofree char *what = g_strconcat("*.", *group ? group : "core", NULL);
        note_unlisted(contents, what, NULL, "the server could not describe this group", false);
    }
    EACH_ITEM (const struct resource, resource, catalog_resources(survey->catalog)) {
        bool needs_spec = same(resource->id, CLAIMS) || same(resource->id, "services");
        struct reading reading = { resource, .depth = needs_spec ? READ_OBJECTS : READ_METADATA,
                                   .most_pages = survey->readable->len, .take = take_object, .end = list_ended };
        if (is_listed(resource) && survey->lists_widely)
            reader_add(survey->reader, reading);
        else if (is_listed(resource))
            list_in_each(contents, reading);
    }
    if (reader_is_idle(survey->reader))
        go_on(contents);
}

static void take_from_forest(struct contents *contents, const struct forest *forest)
{
    EACH_ITEM (const char, name, contents->survey->readable)
        EACH_VALUE (const struct object, object, forest_namespace(forest, name)->objects)
            if (!object->origin && is_listed(object->resource))
                add_held(contents, object->resource, name, object->name);
    if (contents->survey->readable->len)
        note_unlisted(contents, "*", NULL, "only a cluster can tell all that a namespace holds", false);
}

struct contents *contents_start(struct source *source, const GPtrArray *namespaces, void (*done)(void *data),
                                void *data)
{
    const struct forest *forest = source->forest;
    struct survey *survey = g_new(struct survey, 1);
    *survey = (struct survey){ .catalog = catalog_new(),
                               .names = g_hash_table_new(g_str_hash, g_str_equal),
                               .index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                               .volumes = g_hash_table_new(g_str_hash, g_str_equal),
                               .readable = g_ptr_array_new(),
                               .done = done,
                               .data = data };
    struct contents *contents = g_new(struct contents, 1);
    *contents = (struct contents){ g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(holding_free),
                                   g_ptr_array_new_with_free_func(unlisted_free), .survey = survey };
    EACH_ITEM (const char, name, namespaces) {
        if (g_hash_table_contains(survey->names, name))
            continue;
        char *kept = g_strdup(name);
        g_ptr_array_add(contents->namespaces, kept);
        g_hash_table_add(survey->names, kept);
        if (forest_namespace(forest, name))
            g_ptr_array_add(survey->readable, kept);
        else if (forest->partial)
            note_unlisted(contents, "*", name, "you cannot see it", true);
    }
    if (!source->is_cluster)
        take_from_forest(contents, forest);
    if (!source->is_cluster || !survey->readable->len) {
        put_in_order(contents);
        return contents;
    }
    survey->lists_widely = survey->readable->len > 1 && !forest->partial;
    survey->reader = reader_new(source, go_on, contents);
    survey->discovery = discovery_start(((struct cluster *)source)->hub.http, survey->catalog, discovered, contents);
    discovery_add_core(survey->discovery);
    return contents;
}

void contents_free(struct contents *contents)
{
    if (!contents)
        return;
    struct survey *survey = contents->survey;
    discovery_free(survey->discovery);
    reader_free(survey->reader);
    g_hash_table_unref(survey->names);
    g_hash_table_unref(survey->index);
    g_hash_table_unref(survey->volumes);
    g_ptr_array_unref(survey->readable);
    g_ptr_array_unref(contents->holdings);
    g_ptr_array_unref(contents->unlisted);
    g_ptr_array_unref(contents->namespaces);
    catalog_unref(survey->catalog);
    g_free(survey);
    g_free(contents);
}

bool contents_are_of(const struct contents *contents, const GPtrArray *namespaces)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ITEM (char, name, namespaces) {
        if (!g_hash_table_contains(contents->survey->names, name))
            return false;
        g_hash_table_add(seen, name);
    }
    return g_hash_table_size(seen) == contents->namespaces->len;
}

GPtrArray *contents_empty_namespaces(const struct contents *contents)
{
    g_autoptr(GHashTable) others = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ITEM (const struct holding, holding, contents->holdings)
        g_hash_table_add(others, (void *)holding->namespace);
    EACH_ITEM (const struct unlisted, unlisted, contents->unlisted)
        EACH_ITEM (char, name, unlisted->namespaces)
            g_hash_table_add(others, name);
    GPtrArray *empty = g_ptr_array_new();
    EACH_ITEM (char, name, contents->is_done ? contents->namespaces : NULL)
        if (!g_hash_table_contains(others, name))
            g_ptr_array_add(empty, name);
    return empty;
}

guint contents_count_claims(const struct contents *contents, enum data_fate fate)
{
    guint count = 0;
    EACH_ITEM (const struct holding, holding, contents->holdings)
        EACH_ITEM (const struct held, held, same(holding->resource->id, CLAIMS) ? holding->objects : NULL)
            count += held->fate == fate;
    return count;
}

const struct held *contents_claim(const struct contents *contents, const char *namespace, const char *name)
{
    g_autofree char *key = g_strjoin(" ", namespace, CLAIMS, name, NULL);
    return g_hash_table_lookup(contents->survey->index, key);
}
