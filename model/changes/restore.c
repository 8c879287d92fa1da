/* Restores a backup. It expands to one change for each object: the tree from the top down, then the contents, and last
 * the links to owners. `value` is the file's path, and `manifests` has what the file contains. */
#include "model/changes/restore.h"

#include "model/base/json_diff.h"
#include "model/changes/common.h"
#include "model/forest/backup_format.h"
#include "model/forest/object_json.h"
#include "model/plan/restoring.h"

/* An expanded change has {"manifest": …} in `manifests`, and some of these beside it. */
#define IS_NEW "isNew"             /* the restore creates its namespace */
#define HIERARCHY "hierarchy"      /* the manifest that gives a new full namespace its parent */
#define IS_LAST "isLast"           /* of the restore's changes */
#define SAVED_OWNER "ownerIsSaved" /* an array, for restore_owners */

static const struct change_type RESTORE_NAMESPACE, RESTORE_TREE_OBJECT, RESTORE_OBJECT, RESTORE_OWNERS;

static const char *metadata_text(const cJSON *manifest, const char *key)
{
    return json_text(json_get(manifest, "metadata"), key);
}

static const char *annotation(const cJSON *manifest, const char *key)
{
    return json_text(json_get(json_get(manifest, "metadata"), "annotations"), key);
}

static const struct resource *resource_of(const struct forest *forest, const cJSON *manifest)
{
    return served_resource(forest, json_text(manifest, "apiVersion"), json_text(manifest, "kind"));
}

static struct restoring restoring_of(const struct forest *forest, const cJSON *manifest, bool is_undo)
{
    return (struct restoring){ resource_of(forest, manifest), metadata_text(manifest, "namespace"),
                               metadata_text(manifest, "name"), manifest, is_undo };
}

static struct restoring restoring_of_part(const struct planner *planner, const struct change *part)
{
    const cJSON *details = part->manifests->value;
    return restoring_of(planner->live, json_get(details, "manifest"), json_get(details, RESTORE_IS_UNDO));
}

/* Without this, a restore that has to skip everything would report that there is nothing to do. */
static void refuse_if_all_skipped(struct planner *planner)
{
    struct plan *plan = planner->plan;
    g_autoptr(GPtrArray) reasons = g_ptr_array_new();
    EACH_ITEM (const struct diagnostic, finding, plan->writes->len ? NULL : plan->findings)
        if (finding->code == &CODE_NOT_RESTORED)
            g_ptr_array_add(reasons, finding->message);
    EACH_ITEM (const char, reason, reasons)
        plan_report(plan, &CODE_NOTHING_RESTORED, NULL, "%s", reason);
}

/* The journal keeps no data, so only a backup can bring back an object that was replaced. */
static bool is_reversible(const struct planner *planner)
{
    bool is_recorded = false;
    for (guint i = planner->part->first_write; i < planner->plan->writes->len; i++) {
        const struct write *write = planner->plan->writes->pdata[i];
        if (!write->patch)
            return false;
        is_recorded |= !write->is_untracked || write->verb == WRITE_CREATE;
    }
    return is_recorded;
}

/* What is in a new namespace is deleted with it. */
static void finish_part(struct planner *planner, const struct change *part)
{
    if (!planner->part->inverse && forest_namespace(planner->live, part->namespace) && is_reversible(planner))
        planner_undo_with(planner, restore_reversal_new(part->value, part->namespace));
    if (json_get(part->manifests->value, IS_LAST))
        refuse_if_all_skipped(planner);
}

/* As HNC and the forest spell it. A subnamespace takes the rest of its HierarchyConfiguration from its anchor. */
static cJSON *spec_of(const struct planner *planner, const struct object *object)
{
    g_autoptr(cJSON) manifest = object ? object_to_manifest(object) : NULL;
    cJSON *spec = cJSON_DetachItemFromObjectCaseSensitive(manifest, "spec");
    const struct ns *ns =
        object && object->resource == &HIERARCHIES ? forest_namespace(planner->after, object->namespace) : NULL;
    if (ns && ns_subnamespace_of(ns))
        cJSON_DeleteItemFromObjectCaseSensitive(spec, "parent");
    for (enum meta meta = 0; meta < META_COUNT && ns && ns_anchor(ns); meta++)
        cJSON_DeleteItemFromObjectCaseSensitive(spec, meta_field(meta));
    return spec;
}

static void edit_tree_object(struct planner *planner, const struct restoring *object, const cJSON *manifest,
                             const struct object *current, bool is_new)
{
    g_autoptr(object) wanted = object_from_json(object->resource, manifest);
    g_autoptr(cJSON) known = current ? object_to_manifest(current) : NULL;
    g_autoptr(cJSON) old_spec = spec_of(planner, current);
    g_autoptr(cJSON) new_spec = spec_of(planner, wanted);
    g_autoptr(cJSON) patch = cJSON_CreateObject();
    json_add_filled(patch, "spec", json_diff(old_spec, new_spec));
    json_add_filled(patch, "metadata", restoring_metadata_patch(known, manifest));
    bool edits_metadata = is_new || json_get(patch, "metadata");
    if (!is_new && (json_get(patch, "spec") || json_patch_replaces(patch, known)))
        restoring_warn_of_replacing(planner, object, patch);
    cJSON_DeleteItemFromObjectCaseSensitive(patch, "metadata");
    if (patch->child && !planner_write(planner, WRITE_PATCH, object->resource, object->namespace, object->name,
                                       g_steal_pointer(&patch)))
        return;
    if (edits_metadata)
        planner_add_metadata(planner, object->resource, object->namespace, object->name,
                             json_get(manifest, "metadata"));
}

/* Returns whether its labels and annotations can be put on the namespace that is there. */
static bool fits_namespace(struct planner *planner, const struct restoring *object, cJSON *manifest)
{
    const struct ns *ns = planner_managed_namespace(planner, object->name);
    if (ns && ns_going_by(ns))
        plan_report(planner->plan, &CODE_TERMINATING, NULL, "%s is still being deleted. Restore it when it is gone.",
                    ns->name);
    else if (ns && !object->is_undo && !same(ns_subnamespace_of(ns), annotation(manifest, SUBNAMESPACE_OF)))
        plan_report(planner->plan, &CODE_ALREADY_EXISTS, NULL,
                    "A different namespace %s exists: it is a %s%s. Delete, move or convert it first.", ns->name,
                    ns_subnamespace_of(ns) ? "subnamespace of " : "full namespace",
                    ns_subnamespace_of(ns) ? ns_subnamespace_of(ns) : "");
    cJSON_DeleteItemFromObjectCaseSensitive(json_get(json_get(manifest, "metadata"), "annotations"), SUBNAMESPACE_OF);
    if (!ns || planner_has_refused(planner))
        return false;
    g_autoptr(cJSON) known = object_to_manifest(ns->self);
    g_autoptr(cJSON) missing = restoring_metadata_patch(known, manifest);
    if (missing->child && planner_may(planner, "patch", &NAMESPACES, NULL))
        return true;
    if (missing->child && !object->is_undo) /* an undo has said so already */
        plan_report(planner->plan, &CODE_CANNOT_COME_BACK, object->name,
                    "The labels and annotations of %s are not restored, because you cannot edit Namespaces.", ns->name);
    return false;
}

static void restore_tree_object(struct planner *planner, const struct restoring *object, bool is_new)
{
    g_autoptr(cJSON) manifest = restoring_manifest(planner, object);
    const struct object *current = forest_get(planner->after, object->resource, object->namespace, object->name);
    if (object->namespace && !planner_managed_namespace(planner, object->namespace))
        return;
    if (!current && object->resource != &HIERARCHIES)
        planner_create(planner, object->resource, g_steal_pointer(&manifest));
    else if (object->resource != &NAMESPACES || fits_namespace(planner, object, manifest))
        edit_tree_object(planner, object, manifest, current, is_new);
}

static void plan_tree_object(struct planner *planner, const struct change *part)
{
    const cJSON *details = part->manifests->value;
    struct restoring object = restoring_of_part(planner, part);
    if (part->type == &RESTORE_NAMESPACE)
        planner_undo_with(planner, change_new(&CHANGE_DELETE, part->namespace));
    restore_tree_object(planner, &object, json_get(details, IS_NEW));
    if (json_get(details, HIERARCHY) && !planner_has_refused(planner)) {
        object = restoring_of(planner->live, json_get(details, HIERARCHY), object.is_undo);
        restore_tree_object(planner, &object, true);
    }
    finish_part(planner, part);
}

/* An object waits for the tree, but not for other objects, so that one refused object does not hold back the rest. */
static void depend_only_on_tree(struct planner *planner)
{
    GArray *depends_on = planner->part->depends_on;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < depends_on->len;) {
        const struct part *earlier = planner->plan->parts->pdata[g_array_index(depends_on, guint, i)];
        bool is_object = earlier->change->type == &RESTORE_OBJECT || earlier->change->type == &RESTORE_OWNERS;
        bool is_first = g_hash_table_add(seen, (void *)earlier);
        if (is_first && is_object)
            g_array_append_vals(depends_on, earlier->depends_on->data, earlier->depends_on->len);
        if (is_first && !is_object)
            i++;
        else
            g_array_remove_index_fast(depends_on, i);
    }
}

/* A tenant cannot read a namespace before HNC has copied the RoleBindings there, so that is not required. */
static bool has_namespace(struct planner *planner, const char *name)
{
    return forest_namespace(planner->after, name) || planner_namespace(planner, name);
}

static void plan_object(struct planner *planner, const struct change *part)
{
    struct restoring object = restoring_of_part(planner, part);
    depend_only_on_tree(planner);
    if (!has_namespace(planner, part->namespace))
        return;
    if (part->type == &RESTORE_OBJECT)
        restore_object(planner, &object);
    else
        restore_owners(planner, &object, json_get(part->manifests->value, SAVED_OWNER),
                       resource_shapes_tree(object.resource) && json_get(part->manifests->value, IS_NEW));
    finish_part(planner, part);
}

struct entry {
    struct restoring object;
    const char *subject; /* the namespace that it is in, or defines */
    int rank;
    guint depth, position;
};

struct expansion {
    struct planner *planner;
    const struct change *restore;
    GArray *entries;
    GHashTable *parents;  /* of the namespaces in the file */
    GHashTable *saved;    /* "KIND NAMESPACE NAME" of everything in it */
    GHashTable *created;  /* the names of the namespaces that it creates */
    struct change *first; /* of the changes so far */
    struct change *last;
};

/* Takes the changes. */
static void append(struct expansion *expansion, struct change *changes)
{
    *(expansion->last ? &expansion->last->next : &expansion->first) = changes;
    for (; changes; changes = changes->next)
        expansion->last = changes;
}

/* The changes that give each resource the mode that a saved HNCConfiguration has. */
static struct change *mode_changes(const struct forest *forest, const cJSON *manifest)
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
    struct change *changes = mode_changes(expansion->planner->after, manifest);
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

static void add_entry(struct expansion *expansion, const cJSON *manifest, bool is_undo)
{
    struct planner *planner = expansion->planner;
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
    g_hash_table_add(expansion->saved, g_strjoin(" ", object.resource->kind, object.namespace ? object.namespace : "",
                                                 object.name, NULL));
    /* An anchor comes before its Namespace, because few users may create a subnamespace any other way. */
    int rank = object.resource == &ANCHORS ? -1 : backup_rank(object.resource, manifest);
    struct entry entry = { object, subject, rank, .position = expansion->entries->len };
    g_array_append_val(expansion->entries, entry);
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

static void add_object(struct expansion *expansion, const struct entry *entry)
{
    const struct change *last = expansion->last;
    if (entry->object.resource == &HIERARCHIES && last && last->type == &RESTORE_NAMESPACE && last->full &&
        same(last->namespace, entry->subject))
        cJSON_AddItemToObject(last->manifests->value, HIERARCHY, cJSON_Duplicate(entry->object.saved, true));
    else
        add_change(expansion, type_for(expansion, entry), entry);
}

static void add_owners(struct expansion *expansion, const struct entry *entry)
{
    const char *text = annotation(entry->object.saved, SAVED_OWNERS);
    g_autoptr(cJSON) references = text ? cJSON_Parse(text) : NULL;
    if (!references)
        return;
    cJSON *are_saved = cJSON_AddArrayToObject(add_change(expansion, &RESTORE_OWNERS, entry), SAVED_OWNER);
    const cJSON *reference;
    cJSON_ArrayForEach (reference, references) {
        const char *kind = json_text(reference, "kind");
        const char *namespace = entry->object.namespace && !same(kind, NAMESPACES.kind) ? entry->object.namespace : "";
        g_autofree char *key = g_strjoin(" ", kind, namespace, json_text(reference, "name"), NULL);
        cJSON_AddItemToArray(are_saved, cJSON_CreateBool(g_hash_table_contains(expansion->saved, key)));
    }
}

static struct change *expand(struct planner *planner, const struct change *restore)
{
    if (!restore->manifests) {
        plan_report(planner->plan, &CODE_UNREADABLE, NULL, "The backup %s has not been read.", restore->value);
        return NULL;
    }
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct entry));
    g_autoptr(GHashTable) parents = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) saved = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) created = g_hash_table_new(g_str_hash, g_str_equal);
    struct expansion expansion = { planner, restore, entries, parents, saved, created, .first = NULL };
    const cJSON *manifest;
    cJSON_ArrayForEach (manifest, json_get(restore->manifests->value, RESTORE_ITEMS))
        add_entry(&expansion, manifest, json_get(restore->manifests->value, RESTORE_IS_UNDO));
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
        refuse_if_all_skipped(planner);
    return expansion.first;
}

static void needs(const struct change *restore, const struct forest *forest, GPtrArray *resources)
{
    const cJSON *items = restore->manifests ? json_get(restore->manifests->value, RESTORE_ITEMS) : NULL;
    const cJSON *manifest;
    cJSON_ArrayForEach (manifest, items) {
        g_autoptr(change) modes =
            same(json_text(manifest, "kind"), HNC_CONFIGS.kind) ? mode_changes(forest, manifest) : NULL;
        for (const struct change *mode = modes; mode; mode = mode->next)
            needs_named_resource(mode, forest, resources);
    }
}

static char *title(const struct change *change, const char *subject G_GNUC_UNUSED)
{
    g_autofree char *file = g_path_get_basename(change->value);
    const cJSON *manifest = change->manifests ? json_get(change->manifests->value, "manifest") : NULL;
    if (!manifest)
        return g_strdup_printf("Restore %s", file);
    const char *namespace = metadata_text(manifest, "namespace");
    return g_strdup_printf("Restore %s%s %s%s%s", change->type == &RESTORE_OWNERS ? "the owners of " : "",
                           json_text(manifest, "kind"), metadata_text(manifest, "name"), namespace ? " in " : "",
                           namespace ? namespace : "");
}

struct change *restore_new(const char *path)
{
    struct change *restore = change_new(&CHANGE_RESTORE, NULL);
    restore->value = g_strdup(path);
    return restore;
}

bool change_needs_backup_read(const struct change *change)
{
    return change->type == &CHANGE_RESTORE && !change->manifests;
}

static struct change *parse(const struct arguments *arguments, GError **error G_GNUC_UNUSED)
{
    const char *reverted = argument_value(arguments, "revert-in");
    return reverted ? restore_reversal_new(arguments->words[0], reverted) : restore_new(arguments->words[0]);
}

static void to_argv(struct argv *argv, const struct change *change)
{
    argv_begin(argv, "restore", NULL);
    argv_add_word(argv, change->value);
}

/* clang-format off */
static const struct change_flag flags[] = {
    { "revert-in", "NAMESPACE", "Only for undo: delete what a restore created in this namespace" },
    { 0 },
};

static const struct change_command commands[] = {
    { { "restore", "FILE", "Restore the namespaces and objects in a backup", 0, 1, 1, 0, NULL, flags,
        "restore shop.yaml --dry-run\n"
        "restore shop.yaml" }, parse },
    { { 0 }, NULL },
};

#define RESTORE_CALLBACKS .title = title, .needs = needs, .expect = expect_unknown, .shows_hnc_acting = effects_show_hnc_acting

const struct change_type CHANGE_RESTORE = {
    RESTORE_CALLBACKS, .commands = commands, .to_argv = to_argv, .expand = expand, .awaited_status = awaits_only_effects,
};
/* The journal has this one as a creation, so that an undo can tell whether the namespace has been moved since. */
static const struct change_type RESTORE_NAMESPACE = {
    RESTORE_CALLBACKS, .traits = CREATES_NAMESPACE, .to_argv = create_to_argv, .plan = plan_tree_object, .awaited_status = awaits_tree_labels,
};
static const struct change_type RESTORE_TREE_OBJECT = {
    RESTORE_CALLBACKS, .to_argv = to_argv, .plan = plan_tree_object, .awaited_status = awaits_tree_labels,
};
static const struct change_type RESTORE_OBJECT = {
    RESTORE_CALLBACKS, .to_argv = to_argv, .plan = plan_object, .awaited_status = awaits_only_effects,
};
static const struct change_type RESTORE_OWNERS = {
    RESTORE_CALLBACKS, .to_argv = to_argv, .plan = plan_object, .awaited_status = awaits_only_effects,
};
/* clang-format on */
