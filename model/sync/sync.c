#include "model/sync/sync.h"

#include "model/changes/kinds.h"
#include "model/forest/hierarchy.h"
#include "model/hnc/access.h"
#include "model/hnc/excerpt.h"
#include "model/hnc/reconcile.h"
#include "model/plan/engine.h"
#include "model/plan/simulation.h"

/* The manifests of one revision. */
struct revision {
    GPtrArray *declared; /* each name once, in the order read */
    GHashTable *by_object;
    const struct object *config;
};

struct syncing {
    struct git_sync *sync;
    struct engine *engine;
    struct revision files, base;
    bool has_base;
    struct sync_record record;
};

static struct revision revision_of(const GPtrArray *all)
{
    struct revision revision = { g_ptr_array_new(), object_set_new(), NULL };
    EACH_ITEM (struct declared, declared, all)
        g_hash_table_insert(revision.by_object, object_ref(declared->object), declared);
    EACH_ITEM (struct declared, declared, all) {
        if (g_hash_table_lookup(revision.by_object, declared->object) == declared)
            g_ptr_array_add(revision.declared, declared);
        if (declared->object->resource == &HNC_CONFIGS)
            revision.config = declared->object;
    }
    return revision;
}

static void revision_clear(struct revision *revision)
{
    g_ptr_array_unref(revision->declared);
    g_hash_table_unref(revision->by_object);
}

/* Of the other kinds a forest holds nothing, and HNC makes nothing of them. */
static bool concerns_hnc(const struct syncing *syncing, const struct resource *resource)
{
    const struct forest *present = syncing->sync->present;
    if (resource == &NAMESPACES || same(resource->group, HNC_GROUP))
        return true;
    EACH_PAIR (entry, syncing->files.config ? syncing->files.config->modes : NULL)
        if (rest_mapper_configures(present->rest_mapper, entry->key, resource))
            return resource_may_propagate(resource);
    return resource_may_propagate(resource) &&
           (forest_mode_entry(present, resource) || !same(forest_mode(present, resource), MODE_IGNORE));
}

/* A viewer cannot read RoleBindings, yet the files tell who gains and loses access. */
static void assume_unread(struct syncing *syncing)
{
    struct forest *present = syncing->sync->present;
    const struct revision *known = syncing->has_base ? &syncing->base : &syncing->files;
    g_autoptr(GPtrArray) unread = g_ptr_array_new();
    if (known->config && forest_why_unreadable(present, &HNC_CONFIGS)) {
        forest_put(present, object_ref(known->config));
        g_ptr_array_add(unread, (char *)HNC_CONFIGS.name);
    }
    EACH_ITEM (const struct declared, declared, known->declared) {
        const struct object *object = declared->object;
        if (!forest_why_unreadable(present, object->resource) || !forest_namespace(present, object->namespace) ||
            !concerns_hnc(syncing, object->resource))
            continue;
        forest_put(present, object_ref(object));
        if (!g_ptr_array_find(unread, object->resource->name, NULL))
            g_ptr_array_add(unread, (char *)object->resource->name);
    }
    g_autofree char *list = names_text(unread, 8);
    if (unread->len)
        syncing->record.assumption = g_strdup_printf("%s are taken to be as the %s", list,
                                                     syncing->has_base ? "base has them" : "files have them");
}

static void begin(struct syncing *syncing, const struct forest *live)
{
    struct forest *present = syncing->sync->present = forest_clone(live);
    if (!present->from_cluster && !forest_namespace(present, "default"))
        forest_put(present, object_new(&NAMESPACES, NULL, "default"));
    assume_unread(syncing);
    reconcile(present);
    /* Like a change of mode, a sync may reach any namespace. */
    g_autoptr(change) everywhere = change_new(&CHANGE_MODE, NULL);
    g_autoptr(GPtrArray) upcoming = steps_of(everywhere);
    syncing->engine = engine_new(present, upcoming, (struct plan_options){ .keeps_preview = true });
}

static struct change *put_of(const struct syncing *syncing, const struct sync_step *step)
{
    struct object *wanted =
        object_as_applied(engine_forest(syncing->engine), step->declared, step->former, !syncing->has_base);
    if (!wanted)
        return NULL;
    struct change *put = change_new(&CHANGE_PUT, NULL);
    put->object = wanted;
    for (enum meta meta = 0; meta < META_COUNT && (wanted->resource == &ANCHORS || wanted->resource == &HIERARCHIES);
         meta++)
        put->edits[meta] = pairs_copy(wanted->own[meta]);
    return put;
}

/* A copy that has taken the name is HNC's, and no tool's to prune. */
static struct change *prune_of(const struct syncing *syncing, const struct sync_step *step)
{
    const struct object *gone = step->declared->object;
    const struct object *current =
        forest_get(engine_forest(syncing->engine), gone->resource, gone->namespace, gone->name);
    if (!current || current->inherited_from)
        return NULL;
    struct change *prune = change_new(&CHANGE_PRUNE, NULL);
    prune->object = object_ref(current);
    return prune;
}

static bool try_step(struct syncing *syncing, struct sync_step *step)
{
    g_clear_pointer(&step->refusals, g_ptr_array_unref);
    const char *forged = step->prunes ? NULL : forged_tree_label(engine_forest(syncing->engine), step->declared);
    if (forged) {
        step->refusals = diagnostics_new();
        diagnostics_report(step->refusals, &CODE_TREE_LABEL, NULL, "only HNC may set the label %s; remove it", forged);
        return false;
    }
    g_autoptr(change) due = step->prunes ? prune_of(syncing, step) : put_of(syncing, step);
    if (due && !engine_add(syncing->engine, due))
        step->refusals = engine_take_back(syncing->engine);
    else if (due)
        g_ptr_array_add(syncing->record.planned, step);
    return !step->refusals;
}

static void retry_until_stuck(struct syncing *syncing, GPtrArray *pending)
{
    guint planned = 0;
    do {
        guint refused = 0;
        planned = syncing->record.planned->len;
        EACH_ITEM (struct sync_step, step, pending)
            if (!try_step(syncing, step))
                pending->pdata[refused++] = step;
        g_ptr_array_set_size(pending, (int)refused);
    } while (syncing->record.planned->len > planned);
}

/* Tools prune in different orders. This one deletes the most, as cascading deletion is still on. */
static int turn_of(const struct resource *resource, bool prunes)
{
    if (resource == &NAMESPACES)
        return 1;
    return prunes && resource == &ANCHORS ? 0 : 2;
}

static void run_phase(struct syncing *syncing, bool prunes)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    for (int turn = 0; turn <= 2; turn++) {
        EACH_ITEM (const struct declared, declared, prunes ? syncing->base.declared : syncing->files.declared) {
            const struct object *object = declared->object;
            if (turn_of(object->resource, prunes) != turn || !concerns_hnc(syncing, object->resource) ||
                (prunes ? g_hash_table_contains(syncing->files.by_object, object) : declared->is_held_back))
                continue;
            struct sync_step *step = g_new(struct sync_step, 1);
            *step = (struct sync_step){ declared, g_hash_table_lookup(syncing->base.by_object, object), prunes, NULL };
            g_ptr_array_add(syncing->record.tried, step);
            g_ptr_array_add(pending, step);
        }
    }
    retry_until_stuck(syncing, pending);
}

/* They are none of HNC's, so they are no steps; but a verdict that kept silent about them would mislead. */
static void warn_of_cluster_bindings(struct syncing *syncing, bool prunes)
{
    const struct forest *present = syncing->sync->present;
    EACH_ITEM (const struct declared, declared, prunes ? syncing->base.declared : syncing->files.declared) {
        const struct object *binding = declared->object;
        if (binding->resource != &CLUSTER_ROLE_BINDINGS || declared->is_held_back ||
            (prunes && g_hash_table_contains(syncing->files.by_object, binding)))
            continue;
        const struct declared *former = g_hash_table_lookup(syncing->base.by_object, binding);
        const struct object *current = forest_get(present, binding->resource, NULL, binding->name);
        if (!forest_knows_cluster_bindings(present))
            current = syncing->has_base ? (former ? former->object : NULL) : binding;
        bool is_so = current && same(current->role, binding->role) && pairs_equal(current->subjects, binding->subjects);
        if (prunes ? current != NULL : !is_so)
            diagnostic_on_object(syncing->sync->findings, &CODE_CLUSTER_ACCESS, binding,
                                 "ClusterRoleBinding %s is %s, which changes access in every namespace; "
                                 "the access shown here leaves that out",
                                 binding->name, prunes ? "pruned" : (current ? "changed" : "created"));
    }
}

static bool differs_in_other_kinds(const struct syncing *syncing, const struct revision *one,
                                   const struct revision *other)
{
    EACH_ITEM (const struct declared, declared, one->declared) {
        const struct declared *counterpart = g_hash_table_lookup(other->by_object, declared->object);
        if (!concerns_hnc(syncing, declared->object->resource) &&
            (!counterpart ||
             (declared->json && counterpart->json && !cJSON_Compare(declared->json, counterpart->json, true))))
            return true;
    }
    return false;
}

static void step_free(void *data)
{
    struct sync_step *step = data;
    g_clear_pointer(&step->refusals, g_ptr_array_unref);
    g_free(step);
}

struct git_sync *sync_new(const struct forest *live, const GPtrArray *files, const GPtrArray *base)
{
    struct git_sync *sync = g_new0(struct git_sync, 1);
    sync->findings = diagnostics_new();
    sync->not_in_files = g_ptr_array_new_with_free_func(g_free);
    sync->unchecked = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) tried = g_ptr_array_new_with_free_func(step_free);
    g_autoptr(GPtrArray) planned = g_ptr_array_new();
    struct syncing syncing = { sync, .files = revision_of(files), .base = revision_of(base), .has_base = base != NULL };
    syncing.record = (struct sync_record){ syncing.files.declared, tried, planned, syncing.has_base, NULL };
    begin(&syncing, live);
    run_phase(&syncing, false);
    run_phase(&syncing, true);
    warn_of_cluster_bindings(&syncing, false);
    warn_of_cluster_bindings(&syncing, true);
    sync->plan = engine_finish(syncing.engine);
    sync->has_other_edits = syncing.has_base && (differs_in_other_kinds(&syncing, &syncing.files, &syncing.base) ||
                                                 differs_in_other_kinds(&syncing, &syncing.base, &syncing.files));
    sync_review(sync, &syncing.record);
    g_free(syncing.record.assumption);
    revision_clear(&syncing.files);
    revision_clear(&syncing.base);
    return sync;
}

void sync_free(struct git_sync *sync)
{
    if (!sync)
        return;
    plan_free(sync->plan);
    forest_free(sync->present);
    g_ptr_array_unref(sync->findings);
    g_ptr_array_unref(sync->not_in_files);
    g_ptr_array_unref(sync->unchecked);
    g_free(sync);
}
