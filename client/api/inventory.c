#include "client/api/inventory.h"

#include "client/api/discovery.h"
#include "client/api/reader.h"
#include "model/base/names.h"
#include "model/hnc/defaults.h"
#include "model/hnc/derived.h"

enum { VOLUMES_READ_BY_NAME = 8, TOKEN_SUFFIX_LENGTH = 5, NAMESPACES_NAMED = 6 };

struct survey {
    const struct source *source;
    struct rest_mapper *rest_mapper;
    struct discovery *discovery;
    struct reader *reader;
    GHashTable *names;   /* the namespaces */
    GHashTable *index;   /* the struct resource_list and struct item so far, by namespace, resource and name */
    GHashTable *volumes; /* name → the struct item of its PVC */
    GHashTable *snapshot_contents; /* likewise for VolumeSnapshots */
    GPtrArray *readable;           /* the namespaces to ask about */
    bool lists_widely, has_asked_for_volumes;
    void (*done)(void *data);
    void *data;
};

static void item_free(void *data)
{
    struct item *item = data;
    g_free(item->name);
    g_free(item->size);
    g_free(item->volume);
    g_free(item);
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

bool resource_stores_data(const struct resource *resource)
{
    return same(resource->id, PVC_RESOURCE) || same(resource->id, SNAPSHOT_RESOURCE);
}

/* `origin` is the label inherited-from, or NULL. Returns NULL if the object is left out, or known already. */
static struct item *add_item(struct inventory *inventory, const struct resource *resource, const char *namespace,
                             const char *name, const char *origin)
{
    struct survey *survey = inventory->survey;
    const char *kept = namespace ? g_hash_table_lookup(survey->names, namespace) : NULL;
    g_autofree char *key = kept ? g_strjoin(" ", kept, resource->id, name, NULL) : NULL;
    if (!kept || g_hash_table_contains(survey->index, key))
        return NULL;
    enum copy_state state = origin ? copy_state_of(survey->source->forest, resource, kept, name, origin) : COPY_UNKNOWN;
    bool is_own = !origin || state == COPY_ABANDONED || resource_stores_data(resource);
    g_autofree char *place = g_strjoin(is_own ? " " : "/", kept, resource->id, NULL);
    struct resource_list *resource_list = g_hash_table_lookup(survey->index, place);
    if (!resource_list) {
        resource_list = g_new(struct resource_list, 1);
        *resource_list = (struct resource_list){ kept, resource, g_ptr_array_new_with_free_func(item_free) };
        g_ptr_array_add(is_own ? inventory->resource_lists : inventory->copy_lists, resource_list);
        g_hash_table_insert(survey->index, g_steal_pointer(&place), resource_list);
    }
    struct item *item = g_new(struct item, 1);
    *item = (struct item){ g_strdup(name), .is_derived = state == COPY_MAINTAINED, .is_copy = origin != NULL,
                           .outcome = DATA_UNKNOWN };
    g_ptr_array_add(resource_list->objects, item);
    g_hash_table_insert(survey->index, g_steal_pointer(&key), item);
    return item;
}

/* Before 1.24, Kubernetes created such a Secret in every namespace. */
static bool is_default_token(const cJSON *metadata)
{
    const char *name = json_text(metadata, "name");
    return same(json_text(json_get(metadata, "annotations"), "kubernetes.io/service-account.name"), "default") &&
           g_str_has_prefix(name, "default-token-") && strlen(name) == strlen("default-token-") + TOKEN_SUFFIX_LENGTH;
}

static void note_storage(struct survey *survey, struct item *item, const cJSON *object, bool is_snapshot)
{
    const cJSON *spec = json_get(object, "spec");
    const cJSON *status = json_get(object, "status");
    const char *size =
        is_snapshot ? json_text(status, "restoreSize") : json_text(json_get(status, "capacity"), "storage");
    const char *volume =
        is_snapshot ? json_text(status, "boundVolumeSnapshotContentName") : json_text(spec, "volumeName");
    item->size = g_strdup(size ? size : json_text(json_get(json_get(spec, "resources"), "requests"), "storage"));
    item->volume = volume && *volume ? g_strdup(volume) : NULL;
    item->outcome = item->volume ? DATA_UNKNOWN : DATA_UNBOUND;
    if (item->volume)
        g_hash_table_insert(is_snapshot ? survey->snapshot_contents : survey->volumes, item->volume, item);
}

static void take_object(const struct reading *reading, const cJSON *object, void *data)
{
    struct inventory *inventory = data;
    const struct resource *resource = reading->resource;
    const cJSON *metadata = json_get(object, "metadata");
    if (is_default_token(metadata) || is_untouched_default(resource, object))
        return;
    struct item *item = add_item(inventory, resource, json_text(metadata, "namespace"), json_text(metadata, "name"),
                                 json_text(json_get(metadata, "labels"), INHERITED_FROM));
    if (!item)
        return;
    item->is_derived |= is_generated_from_owner(resource, metadata);
    item->is_load_balancer =
        same(resource->id, "services") && same(json_text(json_get(object, "spec"), "type"), "LoadBalancer");
    if (resource_stores_data(resource))
        note_storage(inventory->survey, item, object, same(resource->id, SNAPSHOT_RESOURCE));
}

/* For a PersistentVolume or a VolumeSnapshotContent. The reading's context is the table of its users. */
static void take_volume(const struct reading *reading, const cJSON *object, void *data G_GNUC_UNUSED)
{
    struct item *user = g_hash_table_lookup(reading->context, json_text(json_get(object, "metadata"), "name"));
    const cJSON *spec = json_get(object, "spec");
    const char *policy =
        json_text(spec, *reading->resource->group ? "deletionPolicy" : "persistentVolumeReclaimPolicy");
    if (user && policy)
        user->outcome = same(policy, "Retain") ? DATA_KEPT : DATA_DELETED;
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
    static const char *const first[] = {
        PVC_RESOURCE,     SNAPSHOT_RESOURCE, "statefulsets.apps", "deployments.apps",       "daemonsets.apps",
        "cronjobs.batch", "jobs.batch",      "replicasets.apps",  "replicationcontrollers", "pods"
    };
    int count = G_N_ELEMENTS(first);
    for (int i = 0; i < count; i++)
        if (same(resource_list->resource->id, first[i]))
            return i;
    EACH_ITEM (const struct item, item, same(resource_list->resource->id, "services") ? resource_list->objects : NULL)
        if (item->is_load_balancer)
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

static void ask_for_volumes(struct survey *survey, const char *resource_id, GHashTable *users)
{
    struct reading reading = { rest_mapper_find(survey->rest_mapper, resource_id), .depth = READ_OBJECTS,
                               .take = take_volume, .context = users };
    g_autoptr(GList) names = g_hash_table_get_keys(users);
    bool are_many = g_hash_table_size(users) > VOLUMES_READ_BY_NAME;
    for (const GList *at = names; at && reading.resource; at = are_many ? NULL : at->next) {
        reading.name = are_many ? NULL : at->data;
        reader_add(survey->reader, reading);
    }
}

static void go_on(void *data)
{
    struct inventory *inventory = data;
    struct survey *survey = inventory->survey;
    if (!survey->has_asked_for_volumes) {
        survey->has_asked_for_volumes = true;
        ask_for_volumes(survey, "persistentvolumes", survey->volumes);
        ask_for_volumes(survey, "volumesnapshotcontents.snapshot.storage.k8s.io", survey->snapshot_contents);
    }
    if (!reader_is_idle(survey->reader))
        return;
    put_in_order(inventory);
    if (survey->done)
        survey->done(survey->data);
}

/* One cluster-wide list serves all the namespaces, unless it turns out to have more pages than there are namespaces. */
static void discovered(bool succeeded, void *data)
{
    struct inventory *inventory = data;
    struct survey *survey = inventory->survey;
    g_clear_pointer(&survey->discovery, discovery_free);
    if (!succeeded)
        note_unlisted(inventory, "*", NULL, "the server did not say which kinds it has", false);
    EACH_ITEM (const char, group, rest_mapper_silent_groups(survey->rest_mapper)) {
        g_autofree char *what = g_strconcat("*.", *group ? group : "core", NULL);
        note_unlisted(inventory, what, NULL, "its API is unavailable", false);
    }
    EACH_ITEM (const struct resource, resource, rest_mapper_resources(survey->rest_mapper)) {
        bool needs_spec =
            resource_stores_data(resource) || same(resource->id, "services") || same(resource->id, "serviceaccounts");
        struct reading reading = { resource,
                                   .depth = needs_spec ? READ_OBJECTS : READ_METADATA,
                                   .most_pages = survey->readable->len,
                                   .take = take_object,
                                   .end = list_ended,
                                   .with_copies = true };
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
            if (is_listed(object->resource) && !is_in_every_namespace(object->resource, object->name))
                add_item(inventory, object->resource, name, object->name, object->inherited_from);
    if (inventory->survey->readable->len)
        note_unlisted(inventory, "*", NULL, "only a cluster can tell what else a namespace contains", false);
}

struct inventory *inventory_start(struct source *source, const GPtrArray *namespaces, void (*done)(void *data),
                                  void *data)
{
    const struct forest *forest = source->forest;
    struct survey *survey = g_new(struct survey, 1);
    *survey = (struct survey){ .source = source,
                               .rest_mapper = rest_mapper_new(),
                               .names = g_hash_table_new(g_str_hash, g_str_equal),
                               .index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                               .volumes = g_hash_table_new(g_str_hash, g_str_equal),
                               .snapshot_contents = g_hash_table_new(g_str_hash, g_str_equal),
                               .readable = g_ptr_array_new(),
                               .done = done,
                               .data = data };
    struct inventory *inventory = g_new(struct inventory, 1);
    *inventory =
        (struct inventory){ g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(resource_list_free),
                            g_ptr_array_new_with_free_func(resource_list_free),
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
    g_hash_table_unref(survey->snapshot_contents);
    g_ptr_array_unref(survey->readable);
    g_ptr_array_unref(inventory->resource_lists);
    g_ptr_array_unref(inventory->copy_lists);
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

guint inventory_count_data(const struct inventory *inventory, const char *resource_id, enum volume_outcome outcome)
{
    guint count = 0;
    EACH_ITEM (const struct resource_list, resource_list, inventory->resource_lists)
        EACH_ITEM (const struct item, item,
                   same(resource_list->resource->id, resource_id) ? resource_list->objects : NULL)
            count += item->outcome == outcome;
    return count;
}

const struct item *inventory_pvc(const struct inventory *inventory, const char *namespace, const char *name)
{
    g_autofree char *key = g_strjoin(" ", namespace, PVC_RESOURCE, name, NULL);
    return g_hash_table_lookup(inventory->survey->index, key);
}

char *inventory_unlisted_text(const struct inventory *inventory)
{
    g_autoptr(GPtrArray) kinds = g_ptr_array_new_with_free_func(g_free);
    EACH_ITEM (const struct unlisted, unlisted, inventory->unlisted) {
        g_autofree char *where = names_text(unlisted->namespaces, NAMESPACES_NAMED);
        g_ptr_array_add(kinds, same(unlisted->what, "*") ? g_strconcat("everything in ", where, NULL)
                                                         : g_strdup(unlisted->what));
    }
    return kinds->len ? names_text(kinds, G_MAXUINT) : NULL;
}
