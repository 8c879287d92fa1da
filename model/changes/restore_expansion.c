/* Orders a backup's objects: the tree from the top down, then the contents, and last the links to owners. */
#include "model/changes/common.h"
#include "model/changes/restore.h"
#include "model/changes/restoring.h"
#include "model/forest/backup_format.h"
#include "model/forest/object_json.h"
#include "model/plan/simulation.h"

void restore_refuse_if_all_skipped(struct planner *planner)
{
    struct plan *plan = planner->plan;
    g_autoptr(GPtrArray) reasons = g_ptr_array_new();
    EACH_ITEM (const struct diagnostic, finding, plan->writes->len ? NULL : plan->findings)
        if (finding->code == &CODE_NOT_RESTORED)
            g_ptr_array_add(reasons, finding->message);
    EACH_ITEM (const char, reason, reasons)
        plan_report(plan, &CODE_NOTHING_RESTORED, NULL, "%s", reason);
}

struct entry {
    struct restoring object;
    const char *subject; /* the namespace that it is in, or defines */
    int rank;
    guint depth, position;
    bool is_postponed;
};

struct expansion {
    struct planner *planner;
    const struct change *restore;
    GArray *entries;
    GHashTable *parents;  /* of the namespaces in the file */
    GHashTable *saved;    /* "KIND NAMESPACE NAME" of everything in it → the index of its part */
    GHashTable *created;  /* the names of the namespaces that it creates */
    struct change *first; /* of the changes so far */
    struct change *last;
    guint next_part;
};

/* Takes the changes. */
static void append(struct expansion *expansion, struct change *changes)
{
    *(expansion->last ? &expansion->last->next : &expansion->first) = changes;
    for (; changes; changes = changes->next, expansion->next_part++)
        expansion->last = changes;
}

struct change *restore_mode_changes(const struct forest *forest, const cJSON *manifest)
{
    g_autoptr(object) wanted = object_from_json(&HNC_CONFIGS, manifest);
    const struct pair *current = forest->config ? forest->config->modes : NULL;
    g_autoptr(pair) edits = NULL;
    EACH_PAIR (entry, (wanted ? current : NULL))
        if (!pairs_find(wanted->modes, entry->key))
            pairs_set(&edits, entry->key, NULL);
    EACH_PAIR (entry, (wanted ? wanted->modes : NULL))
        if (!same(pairs_get(current, entry->key), entry->value))
            pairs_set(&edits, entry->key, entry->value);
    struct change *changes = NULL;
    EACH_PAIR (edit, edits) {
        struct change *change = change_new(&CHANGE_MODE, NULL);
        change->resource = g_strdup(edit->key);
        change->value = g_strdup(edit->value);
        changes = change_join(changes, change);
    }
    return changes;
}

static void add_modes(struct expansion *expansion, const cJSON *manifest)
{
    struct change *changes = restore_mode_changes(expansion->planner->after, manifest);
    for (const struct change *change = changes; change; change = change->next)
        plan_report(expansion->planner->plan, &CODE_REPLACE, change->resource,
                    "The mode of %s will be %s, as it is in the backup.", change->resource,
                    change->value ? change->value : "unset");
    append(expansion, changes);
}

/* Why the server would not take the manifest, or NULL. */
static const char *obstacle(const struct forest *forest, const struct restoring *object)
{
    const struct resource *resource = object->resource;
    if (!resource || (resource == &HIERARCHICAL_QUOTAS && !forest->has_quotas))
        return "the cluster does not have that kind. Install its CRD first";
    g_autofree char *api_version = resource_api_version(resource);
    if (!same(api_version, json_text(object->saved, "apiVersion")))
        return "the cluster now prefers another version of its API. Apply it with kubectl";
    if (resource->cluster_scoped != !object->namespace)
        return object->namespace ? "its kind is not namespaced" : "its manifest has no namespace";
    if (resource == &HIERARCHIES && !same(object->name, HIERARCHY_NAME))
        return "HNC only uses the one called " HIERARCHY_NAME;
    return resource->cluster_scoped && resource != &NAMESPACES && resource != &HNC_CONFIGS
               ? "forester restores only namespaces and their contents"
               : NULL;
}

static void add_entry(struct expansion *expansion, const cJSON *manifest, bool is_postponed)
{
    struct planner *planner = expansion->planner;
    bool is_undo = json_get(expansion->restore->manifests->value, RESTORE_IS_UNDO);
    struct restoring object = restoring_of(planner->live, manifest, is_undo);
    const char *why = obstacle(planner->live, &object);
    if (why) {
        plan_report(planner->plan, &CODE_NOT_RESTORED, NULL, "%s %s%s%s is not restored, because %s.",
                    json_text(manifest, "kind"), object.name, object.namespace ? " in " : "",
                    object.namespace ? object.namespace : "", why);
        return;
    }
    if (object.resource == &HNC_CONFIGS) {
        add_modes(expansion, manifest);
        return;
    }
    const char *subject = object.namespace && object.resource != &ANCHORS ? object.namespace : object.name;
    const char *parent = object.resource == &ANCHORS ? object.namespace : NULL;
    if (object.resource == &HIERARCHIES)
        parent = json_text(json_get(manifest, "spec"), "parent");
    if (parent)
        g_hash_table_insert(expansion->parents, (char *)subject, (char *)parent);

    /* An anchor comes before its Namespace, because few users may create a subnamespace any other way. */
    int rank = object.resource == &ANCHORS ? -1 : backup_rank(object.resource, manifest);
    struct entry entry = { object, subject, rank, .position = expansion->entries->len, .is_postponed = is_postponed };
    g_array_append_val(expansion->entries, entry);
}

/* These are the objects that no step has written, although HNC will have put a copy in their place. */
static void add_postponed_entries(struct expansion *expansion, const cJSON *candidates)
{
    const struct planner *planner = expansion->planner;
    g_autoptr(GHashTable) written = object_set_new();
    EACH_ITEM (const struct write, write, candidates ? planner->plan->writes : NULL)
        g_hash_table_add(written, object_ref(write->target));
    const cJSON *manifest;
    cJSON_ArrayForEach (manifest, candidates) {
        struct restoring object = restoring_of(planner->live, manifest, true);
        if (!object.resource || !object.namespace || !forest_namespace(planner->after, object.namespace))
            continue;
        g_autoptr(object) identity = object_new(object.resource, object.namespace, object.name);
        const struct object *planned = forest_get(planner->after, object.resource, object.namespace, object.name);
        if (!g_hash_table_contains(written, identity) &&
            (planned ? planned->inherited_from != NULL : simulation_has_touched(planner->simulation, identity)))
            add_entry(expansion, manifest, true);
    }
}

static guint depth_of(const struct expansion *expansion, const char *name)
{
    guint depth = 0;
    while (depth <= g_hash_table_size(expansion->parents) && (name = g_hash_table_lookup(expansion->parents, name)))
        depth++;
    return depth;
}

static int entry_order(const void *a, const void *b)
{
    const struct entry *left = a;
    const struct entry *right = b;
    bool is_tree = resource_shapes_tree(left->object.resource);
    if (is_tree != resource_shapes_tree(right->object.resource))
        return is_tree ? -1 : 1;
    if (left->depth != right->depth && (is_tree || left->rank == right->rank))
        return left->depth < right->depth ? -1 : 1;
    if (is_tree && !same(left->subject, right->subject))
        return strcmp(left->subject, right->subject);
    if (left->rank != right->rank)
        return left->rank - right->rank;
    return left->position < right->position ? -1 : 1;
}

/* Returns its details. */
static cJSON *add_change(struct expansion *expansion, const struct change_type *type, const struct entry *entry)
{
    struct change *change = change_new(type, entry->subject);
    cJSON *details = cJSON_CreateObject();
    cJSON_AddItemToObject(details, "manifest", cJSON_Duplicate(entry->object.saved, true));
    if (entry->object.is_undo)
        cJSON_AddTrueToObject(details, RESTORE_IS_UNDO);
    if (json_get(expansion->restore->manifests->value, RESTORE_IS_TRIED_AGAIN))
        cJSON_AddTrueToObject(details, MAY_POSTPONE);
    if (entry->is_postponed)
        cJSON_AddTrueToObject(details, IS_POSTPONED);
    if (g_hash_table_contains(expansion->created, entry->subject))
        cJSON_AddTrueToObject(details, IS_NEW);
    change->manifests = shared_json_new(details);
    change->value = g_strdup(expansion->restore->value);
    change->full = entry->object.resource != &ANCHORS;
    if (resource_shapes_tree(entry->object.resource))
        change->parent = g_strdup(g_hash_table_lookup(expansion->parents, entry->subject));
    append(expansion, change);
    return details;
}

static const struct change_type *type_for(struct expansion *expansion, const struct entry *entry)
{
    const struct planner *planner = expansion->planner;
    if (!resource_shapes_tree(entry->object.resource))
        return &RESTORE_OBJECT;
    g_autoptr(object) identity = object_new(&NAMESPACES, NULL, entry->subject);
    bool exists = forest_namespace(
        simulation_has_touched(planner->simulation, identity) ? planner->after : planner->live, entry->subject);
    bool creates = !exists && entry->object.resource != &HIERARCHIES &&
                   g_hash_table_add(expansion->created, (char *)entry->subject);
    return creates ? &RESTORE_NAMESPACE : &RESTORE_TREE_OBJECT;
}

static char *saved_key(const char *kind, const char *namespace, const char *name)
{
    return g_strjoin(" ", kind, namespace && !same(kind, NAMESPACES.kind) ? namespace : "", name, NULL);
}

/* The index of an object's part, or null. */
static cJSON *part_of(const struct expansion *expansion, const char *kind, const char *namespace, const char *name)
{
    g_autofree char *key = saved_key(kind, namespace, name);
    void *index = NULL;
    return g_hash_table_lookup_extended(expansion->saved, key, NULL, &index)
               ? cJSON_CreateNumber(GPOINTER_TO_UINT(index))
               : cJSON_CreateNull();
}

static void add_object(struct expansion *expansion, const struct entry *entry)
{
    const struct change *last = expansion->last;
    if (entry->object.resource == &HIERARCHIES && last && last->type == &RESTORE_NAMESPACE && last->full &&
        same(last->namespace, entry->subject))
        cJSON_AddItemToObject(last->manifests->value, HIERARCHY, cJSON_Duplicate(entry->object.saved, true));
    else
        add_change(expansion, type_for(expansion, entry), entry);
    g_hash_table_insert(expansion->saved,
                        saved_key(entry->object.resource->kind, entry->object.namespace, entry->object.name),
                        GUINT_TO_POINTER(expansion->next_part - 1));
}

static void add_owners(struct expansion *expansion, const struct entry *entry)
{
    const char *text = manifest_annotation(entry->object.saved, SAVED_OWNERS);
    g_autoptr(cJSON) references = text ? cJSON_Parse(text) : NULL;
    if (!references)
        return;
    const struct restoring *object = &entry->object;
    cJSON *details = add_change(expansion, &RESTORE_OWNERS, entry);
    cJSON_AddItemToObject(details, OBJECT_PART,
                          part_of(expansion, object->resource->kind, object->namespace, object->name));
    cJSON *owner_parts = cJSON_AddArrayToObject(details, OWNER_PARTS);
    const cJSON *reference;
    cJSON_ArrayForEach (reference, references)
        cJSON_AddItemToArray(owner_parts, part_of(expansion, json_text(reference, "kind"), object->namespace,
                                                  json_text(reference, "name")));
}

struct change *restore_expand(struct planner *planner, const struct change *restore)
{
    if (!restore->manifests) {
        plan_report(planner->plan, &CODE_UNREADABLE, NULL, "The backup %s has not been read.", restore->value);
        return NULL;
    }
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct entry));
    g_autoptr(GHashTable) parents = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) saved = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) created = g_hash_table_new(g_str_hash, g_str_equal);
    struct expansion expansion = {
        planner, restore, entries, parents, saved, created, .next_part = planner->plan->parts->len
    };
    const cJSON *manifest;
    cJSON_ArrayForEach (manifest, json_get(restore->manifests->value, RESTORE_ITEMS))
        add_entry(&expansion, manifest, false);
    add_postponed_entries(&expansion, json_get(restore->manifests->value, RESTORE_TRY_AGAIN));
    struct entry *all = (struct entry *)entries->data;
    for (guint i = 0; i < entries->len; i++)
        all[i].depth = depth_of(&expansion, all[i].subject);
    g_array_sort(entries, entry_order);
    for (guint i = 0; i < entries->len; i++)
        add_object(&expansion, &all[i]);
    for (guint i = 0; i < entries->len; i++)
        add_owners(&expansion, &all[i]);
    if (entries->len)
        cJSON_AddTrueToObject(expansion.last->manifests->value, IS_LAST);
    else if (!expansion.first)
        restore_refuse_if_all_skipped(planner);
    return expansion.first;
}
