#include "client/api/inventory.h"

#include "client/api/discovery.h"
#include "client/api/reader.h"
#include "model/base/names.h"
#include "model/hnc/defaults.h"

enum { VOLUMES_READ_BY_NAME = 8, TOKEN_SUFFIX_LENGTH = 5 };

struct survey {
    struct rest_mapper *rest_mapper;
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

static void item_free(void *data)
{
    struct item *held = data;
    g_free(held->name);
    g_free(held->size);
    g_free(held->volume);
    g_free(held);
}

static void resource_list_free(void *data)
{
    g_ptr_array_unref(((struct resource_list *)data)->objects);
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
static void note_unlisted(struct inventory *inventory, const char *what, const char *namespace, const char *why,
                          bool is_forbidden)
{
    struct unlisted *unlisted = NULL;
    EACH_ITEM (struct unlisted, known, inventory->unlisted)
        if (same(known->what, what) && known->is_forbidden == is_forbidden)
            unlisted = known;
    if (!unlisted) {
        unlisted = g_new(struct unlisted, 1);
        *unlisted = (struct unlisted){ g_strdup(what), g_strdup(why), is_forbidden, g_ptr_array_new() };
        g_ptr_array_add(inventory->unlisted, unlisted);
    }
    if (namespace)
        g_ptr_array_add(unlisted->namespaces, g_hash_table_lookup(inventory->survey->names, namespace));
    else
        g_ptr_array_extend(unlisted->namespaces, inventory->survey->readable, NULL, NULL);
}

static bool is_listed(const struct resource *resource)
{
    return !resource->cluster_scoped && !resource->is_virtual && !resource_shapes_tree(resource) &&
           resource != &EVENTS && !same(resource->id, "events.events.k8s.io");
}

/* NULL if it is left out, or known already. */
static struct item *add_item(struct inventory *inventory, const struct resource *resource, const char *namespace,
                             const char *name)
{
    struct survey *survey = inventory->survey;
    const char *kept = namespace ? g_hash_table_lookup(survey->names, namespace) : NULL;
    g_autofree char *key = kept ? g_strjoin(" ", kept, resource->id, name, NULL) : NULL;
    if (!kept || is_in_every_namespace(resource, name) || g_hash_table_contains(survey->index, key))
        return NULL;
    g_autofree char *place = g_strjoin(" ", kept, resource->id, NULL);
    struct resource_list *resource_list = g_hash_table_lookup(survey->index, place);
    if (!resource_list) {
        resource_list = g_new(struct resource_list, 1);
        *resource_list = (struct resource_list){ kept, resource, g_ptr_array_new_with_free_func(item_free) };
        g_ptr_array_add(inventory->resource_lists, resource_list);
        g_hash_table_insert(survey->index, g_steal_pointer(&place), resource_list);
    }
    struct item *held = g_new(struct item, 1);
    *held = (struct item){ .name = g_strdup(name), .outcome = DATA_UNKNOWN };
    g_ptr_array_add(resource_list->objects, held);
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
    struct inventory *inventory = data;
    const cJSON *metadata = json_get(item, "metadata");
    const cJSON *spec = json_get(item, "spec");
    struct item *held =
        is_default_token(metadata)
            ? NULL
            : add_item(inventory, reading->resource, json_text(metadata, "namespace"), json_text(metadata, "name"));
    if (!held)
        return;
    held->is_controlled = metadata_names_controller(metadata);
    held->is_load_balancer = same(reading->resource->id, "services") && same(json_text(spec, "type"), "LoadBalancer");
    if (!same(reading->resource->id, PVC_RESOURCE))
        return;
    const char *capacity = json_text(json_get(json_get(item, "status"), "capacity"), "storage");
    const char *volume = json_text(spec, "volumeName");
    held->size =
        g_strdup(capacity ? capacity : json_text(json_get(json_get(spec, "resources"), "requests"), "storage"));
    held->volume = volume && *volume ? g_strdup(volume) : NULL;
    held->outcome = held->volume ? DATA_UNKNOWN : DATA_UNBOUND;
    if (held->volume)
        g_hash_table_insert(inventory->survey->volumes, held->volume, held);
}

static void take_volume(const struct reading *reading G_GNUC_UNUSED, const cJSON *item, void *data)
{
    const struct inventory *inventory = data;
    struct item *claim = g_hash_table_lookup(inventory->survey->volumes, json_text(json_get(item, "metadata"), "name"));
    const char *policy = json_text(json_get(item, "spec"), "persistentVolumeReclaimPolicy");
    if (claim && policy)
        claim->outcome = same(policy, "Retain") ? DATA_KEPT : DATA_DELETED;
}

static void list_in_each(struct inventory *inventory, struct reading reading)
{
    reading.most_pages = 0;
    EACH_ITEM (const char, name, inventory->survey->readable) {
        reading.namespace = name;
        reader_add(inventory->survey->reader, reading);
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

static int rank_of(const struct resource_list *resource_list)
{
    static const char *const first[] = { PVC_RESOURCE,       "statefulsets.apps",      "deployments.apps",
                                         "daemonsets.apps",  "cronjobs.batch",         "jobs.batch",
                                         "replicasets.apps", "replicationcontrollers", "pods" };
    int count = G_N_ELEMENTS(first);
    for (int i = 0; i < count; i++)
        if (same(resource_list->resource->id, first[i]))
            return i;
    EACH_ITEM (const struct item, held, same(resource_list->resource->id, "services") ? resource_list->objects : NULL)
        if (held->is_load_balancer)
            return count;
    return resource_list->resource == &SECRETS ? count + 1 : count + 2;
}

static int resource_list_order(const void *a, const void *b)
{
    const struct resource_list *left = *(struct resource_list *const *)a;
    const struct resource_list *right = *(struct resource_list *const *)b;
    if (rank_of(left) != rank_of(right))
        return rank_of(left) - rank_of(right);
    return left->resource != right->resource ? strcmp(left->resource->id, right->resource->id)
                                             : strcmp(left->namespace, right->namespace);
}

static int item_order(const void *a, const void *b)
{
    return strcmp((*(struct item *const *)a)->name, (*(struct item *const *)b)->name);
}

static int unlisted_order(const void *a, const void *b)
{
    return strcmp((*(struct unlisted *const *)a)->what, (*(struct unlisted *const *)b)->what);
}

static void put_in_order(struct inventory *inventory)
{
    g_ptr_array_sort(inventory->resource_lists, resource_list_order);
    g_ptr_array_sort(inventory->unlisted, unlisted_order);
    EACH_ITEM (struct resource_list, resource_list, inventory->resource_lists)
        g_ptr_array_sort(resource_list->objects, item_order);
    EACH_ITEM (struct unlisted, unlisted, inventory->unlisted)
        names_sort(unlisted->namespaces);
    inventory->is_done = true;
}

static void ask_for_volumes(struct survey *survey)
{
    struct reading reading = { rest_mapper_find(survey->rest_mapper, "persistentvolumes"), .depth = READ_OBJECTS,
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
    struct inventory *inventory = data;
    struct survey *survey = inventory->survey;
    if (!survey->has_asked_for_volumes)
        ask_for_volumes(survey);
    if (!reader_is_idle(survey->reader))
        return;
    put_in_order(inventory);
    if (survey->done)
        survey->done(survey->data);
}

/* One list across the cluster serves all the namespaces, unless it turns out to have more pages than they are many. */
static void discovered(bool succeeded, void *data)
{
    struct inventory *inventory = data;
    struct survey *survey = inventory->survey;
    g_clear_pointer(&survey->discovery, discovery_free);
    if (!succeeded)
        note_unlisted(inventory, "*", NULL, "the server did not say which kinds it has", false);
    EACH_ITEM (const char, group, rest_mapper_silent_groups(survey->rest_mapper)) {
        g_autofree char *what = g_strconcat("*.", *group ? group : "core", NULL);
        note_unlisted(inventory, what, NULL, "the server could not describe this group", false);
    }
    EACH_ITEM (const struct resource, resource, rest_mapper_resources(survey->rest_mapper)) {
        bool needs_spec = same(resource->id, PVC_RESOURCE) || same(resource->id, "services");
        struct reading reading = { resource, .depth = needs_spec ? READ_OBJECTS : READ_METADATA,
                                   .most_pages = survey->readable->len, .take = take_object, .end = list_ended };
        if (is_listed(resource) && survey->lists_widely)
            reader_add(survey->reader, reading);
        else if (is_listed(resource))
            list_in_each(inventory, reading);
    }
    if (reader_is_idle(survey->reader))
        go_on(inventory);
}

static void take_from_forest(struct inventory *inventory, const struct forest *forest)
{
    EACH_ITEM (const char, name, inventory->survey->readable)
        EACH_VALUE (const struct object, object, forest_namespace(forest, name)->objects)
            if (!object->inherited_from && is_listed(object->resource))
                add_item(inventory, object->resource, name, object->name);
    if (inventory->survey->readable->len)
        note_unlisted(inventory, "*", NULL, "only a cluster can tell all that a namespace holds", false);
}

struct inventory *inventory_start(struct source *source, const GPtrArray *namespaces, void (*done)(void *data),
                                  void *data)
{
    const struct forest *forest = source->forest;
    struct survey *survey = g_new(struct survey, 1);
    *survey = (struct survey){ .rest_mapper = rest_mapper_new(),
                               .names = g_hash_table_new(g_str_hash, g_str_equal),
                               .index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                               .volumes = g_hash_table_new(g_str_hash, g_str_equal),
                               .readable = g_ptr_array_new(),
                               .done = done,
                               .data = data };
    struct inventory *inventory = g_new(struct inventory, 1);
    *inventory =
        (struct inventory){ g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(resource_list_free),
                            g_ptr_array_new_with_free_func(unlisted_free), .survey = survey };
    EACH_ITEM (const char, name, namespaces) {
        if (g_hash_table_contains(survey->names, name))
            continue;
        char *kept = g_strdup(name);
        g_ptr_array_add(inventory->namespaces, kept);
        g_hash_table_add(survey->names, kept);
        if (forest_namespace(forest, name))
            g_ptr_array_add(survey->readable, kept);
        else if (forest->partial)
            note_unlisted(inventory, "*", name, "you cannot see it", true);
    }
    if (!source->http)
        take_from_forest(inventory, forest);
    if (!source->http || !survey->readable->len) {
        put_in_order(inventory);
        return inventory;
    }
    survey->lists_widely = survey->readable->len > 1 && !forest->partial;
    survey->reader = reader_new(source, go_on, inventory);
    survey->discovery = discovery_start(source->http, survey->rest_mapper, discovered, inventory);
    discovery_add_core(survey->discovery);
    return inventory;
}

void inventory_free(struct inventory *inventory)
{
    if (!inventory)
        return;
    struct survey *survey = inventory->survey;
    discovery_free(survey->discovery);
    reader_free(survey->reader);
    g_hash_table_unref(survey->names);
    g_hash_table_unref(survey->index);
    g_hash_table_unref(survey->volumes);
    g_ptr_array_unref(survey->readable);
    g_ptr_array_unref(inventory->resource_lists);
    g_ptr_array_unref(inventory->unlisted);
    g_ptr_array_unref(inventory->namespaces);
    rest_mapper_unref(survey->rest_mapper);
    g_free(survey);
    g_free(inventory);
}

bool inventory_is_of(const struct inventory *inventory, const GPtrArray *namespaces)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ITEM (char, name, namespaces) {
        if (!g_hash_table_contains(inventory->survey->names, name))
            return false;
        g_hash_table_add(seen, name);
    }
    return g_hash_table_size(seen) == inventory->namespaces->len;
}

GPtrArray *inventory_empty_namespaces(const struct inventory *inventory)
{
    g_autoptr(GHashTable) others = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ITEM (const struct resource_list, resource_list, inventory->resource_lists)
        g_hash_table_add(others, (void *)resource_list->namespace);
    EACH_ITEM (const struct unlisted, unlisted, inventory->unlisted)
        EACH_ITEM (char, name, unlisted->namespaces)
            g_hash_table_add(others, name);
    GPtrArray *empty = g_ptr_array_new();
    EACH_ITEM (char, name, inventory->is_done ? inventory->namespaces : NULL)
        if (!g_hash_table_contains(others, name))
            g_ptr_array_add(empty, name);
    return empty;
}

guint inventory_count_pvcs(const struct inventory *inventory, enum volume_outcome outcome)
{
    guint count = 0;
    EACH_ITEM (const struct resource_list, resource_list, inventory->resource_lists)
        EACH_ITEM (const struct item, held,
                   same(resource_list->resource->id, PVC_RESOURCE) ? resource_list->objects : NULL)
            count += held->outcome == outcome;
    return count;
}

const struct item *inventory_pvc(const struct inventory *inventory, const char *namespace, const char *name)
{
    g_autofree char *key = g_strjoin(" ", namespace, PVC_RESOURCE, name, NULL);
    return g_hash_table_lookup(inventory->survey->index, key);
}
