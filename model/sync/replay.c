#include "model/sync/replay.h"

#include "model/changes/kinds.h"
#include "model/hnc/admission.h"
#include "model/plan/engine.h"

struct player {
    struct replay replay;
    struct engine *engine;
    guint progress; /* grows when something happens for the first time */
};

enum sending { FOR_REAL, DRY_RUN };

static const struct object *target_of(const struct player *player, const struct sync_step *step)
{
    return sync_step_target(step, engine_forest(player->engine));
}

static void mark_done(struct player *player, struct sync_step *step)
{
    player->progress += !step->is_done;
    step->is_done = true;
}

static bool send_change(struct player *player, struct sync_step *step, const struct change *change, enum sending how)
{
    g_clear_pointer(&step->refusals, g_ptr_array_unref);
    if (!engine_add(player->engine, change))
        step->refusals = engine_take_back(player->engine);
    else if (how == DRY_RUN)
        g_ptr_array_unref(engine_take_back(player->engine));
    else
        g_ptr_array_add(player->replay.planned, step);
    return !step->refusals;
}

static bool send_put(struct player *player, struct sync_step *step, const struct object *wanted, enum sending how)
{
    g_autoptr(change) put = change_new(&CHANGE_PUT, NULL);
    put->object = object_ref(wanted);
    for (enum meta meta = 0; meta < META_COUNT && (wanted->resource == &ANCHORS || wanted->resource == &HIERARCHIES);
         meta++)
        put->edits[meta] = pairs_copy(wanted->own[meta]);
    return send_change(player, step, put, how);
}

static bool send_deletion(struct player *player, struct sync_step *step)
{
    g_autoptr(change) deletion = change_new(&CHANGE_PRUNE, NULL);
    deletion->object = object_ref(target_of(player, step));
    return send_change(player, step, deletion, FOR_REAL);
}

/* What applying makes of the object, or NULL if it changes nothing. */
static struct object *applied_object(const struct player *player, struct sync_step *step)
{
    GHashTable *unchanged = player->replay.input->unchanged;
    const struct object *current = target_of(player, step);
    if (!step->concerns_hnc || g_hash_table_contains(unchanged, current))
        return NULL;
    /* Once it is applied, the fields of the base are gone already. */
    struct object *wanted =
        object_as_applied(engine_forest(player->engine), step->declared, step->is_done ? NULL : step->former,
                          !step->is_done && !player->replay.input->has_base);
    if (!wanted && !step->is_done)
        g_hash_table_add(unchanged, object_ref(current));
    return wanted;
}

/* A namespace that neither the cluster nor the files have may come from elsewhere, such as Argo CD's CreateNamespace.
 */
static bool lacks_namespace(const struct player *player, const char *name)
{
    const struct sync_input *input = player->replay.input;
    return name && !forest_namespace(engine_forest(player->engine), name) &&
           (forest_namespace(input->present, name) || g_hash_table_contains(input->namespaces, name));
}

/* HNC checks the label only when it changes. */
static const char *included_label_change_refusal(const struct player *player, const struct sync_step *step)
{
    const struct object *wanted = step->declared->object;
    const struct object *current = target_of(player, step);
    if (wanted->resource != &NAMESPACES || (current && same(pairs_get(current->meta[META_LABEL], INCLUDED_NAMESPACE),
                                                            pairs_get(wanted->meta[META_LABEL], INCLUDED_NAMESPACE))))
        return NULL;
    return included_label_refusal(engine_forest(player->engine), wanted);
}

/* The refusals that the engine cannot see: its writes leave out HNC's own labels, and objects of other kinds. */
static bool refuse_manifest(const struct player *player, struct sync_step *step)
{
    const char *namespace = step->declared->object->namespace;
    const char *forged = forged_tree_label(engine_forest(player->engine), step->declared);
    const char *included = included_label_change_refusal(player, step);
    if (!forged && !included && (step->concerns_hnc || !lacks_namespace(player, namespace)))
        return false;
    step->refusals = diagnostics_new();
    if (forged)
        diagnostics_report(step->refusals, &CODE_TREE_LABEL, NULL, "only HNC may set the label %s; remove it", forged);
    else if (included)
        diagnostics_report(step->refusals, &CODE_INCLUDED_LABEL, NULL, "%s", included);
    else
        diagnostics_report(step->refusals, &CODE_NOT_FOUND, NULL, "there is no namespace \"%s\"", namespace);
    return true;
}

/* Flux dry-runs unchanged objects too, and HNC's webhooks judge them like any update. */
static bool dry_run_unchanged(const struct player *player, struct sync_step *step)
{
    const struct object *current = step->concerns_hnc ? target_of(player, step) : NULL;
    if (!current || current->inherited_from || current->resource == &NAMESPACES)
        return true;
    struct write *write = write_new(WRITE_PATCH, current, current, cJSON_CreateObject());
    g_autoptr(GPtrArray) refusals = refusals_of_write(engine_forest(player->engine), write);
    write_free(write);
    step->refusals = refusals->len ? g_steal_pointer(&refusals) : NULL;
    return !step->refusals;
}

static bool apply_once(struct player *player, struct sync_step *step, enum sending how)
{
    g_clear_pointer(&step->refusals, g_ptr_array_unref);
    if (refuse_manifest(player, step))
        return false;
    g_autoptr(object) wanted = applied_object(player, step);
    if (wanted)
        return send_put(player, step, wanted, how);
    return how == FOR_REAL || dry_run_unchanged(player, step);
}

/* Forcing is meant for immutable fields, but both tools take any 409 or 422 for that, HNC's included. */
static bool looks_immutable(const GPtrArray *refusals)
{
    static const struct code *const codes[] = { &CODE_IMMUTABLE,
                                                &CODE_CONFLICT,
                                                &CODE_IN_CYCLE,
                                                &CODE_SUBNAMESPACE,
                                                &CODE_INVALID_KEY,
                                                &CODE_INVALID_VALUE,
                                                &CODE_INVALID_LIMIT,
                                                &CODE_ILLEGAL_MANAGED_LABEL,
                                                &CODE_ILLEGAL_MANAGED_ANNOTATION };
    EACH_ITEM (const struct diagnostic, refusal, refusals)
        for (size_t i = 0; i < G_N_ELEMENTS(codes); i++)
            if (refusal->code == codes[i])
                return true;
    return false;
}

/* Flux deletes the object already during the dry run. If the new one is refused too, only Argo CD's `kubectl apply
 * --force` puts the old one back; its `kubectl auth reconcile` does not. */
static bool recreate(struct player *player, struct sync_step *step, enum sending how)
{
    g_autoptr(object) old = object_ref(target_of(player, step));
    bool was_refused = step->refusals != NULL;
    if (!send_deletion(player, step))
        return false;
    step->was_recreated = true;
    player->progress++;
    if (apply_once(player, step, how))
        return true;
    if (player->replay.tool == TOOL_ARGO && was_refused && old->resource != &ROLE_BINDINGS) {
        GPtrArray *refusals = g_steal_pointer(&step->refusals);
        send_put(player, step, old, FOR_REAL);
        g_clear_pointer(&step->refusals, g_ptr_array_unref);
        step->refusals = refusals;
    }
    return false;
}

static bool apply(struct player *player, struct sync_step *step, enum sending how)
{
    enum sync_tool tool = player->replay.tool;
    const struct object *manifest = step->declared->object;
    const struct object *current = target_of(player, step);
    bool can_recreate = current && step->concerns_hnc && !current->inherited_from && !step->was_recreated;
    bool is_accepted = true;
    step->is_skipped = tool_skips_applying(tool, manifest, current);
    if (step->is_skipped)
        return true;
    if (can_recreate && tool_always_recreates(tool, manifest))
        is_accepted = recreate(player, step, how);
    else if (!apply_once(player, step, how))
        is_accepted = can_recreate && looks_immutable(step->refusals) &&
                      tool_forces(tool, manifest, target_of(player, step)) && recreate(player, step, how);
    const struct object *applied = is_accepted && step->concerns_hnc ? target_of(player, step) : NULL;
    if (applied && !applied->inherited_from && tool_deletes_afterwards(tool, manifest))
        is_accepted = send_deletion(player, step);
    if (is_accepted && how == FOR_REAL)
        mark_done(player, step);
    return is_accepted;
}

/* A copy that has taken the object's name belongs to HNC, so there is nothing left to prune. */
static bool prune(struct player *player, struct sync_step *step)
{
    const struct object *current = target_of(player, step);
    g_clear_pointer(&step->refusals, g_ptr_array_unref);
    step->is_skipped = current && tool_skips_pruning(player->replay.tool, current);
    if (step->is_skipped)
        return true;
    if (step->concerns_hnc && current && !current->inherited_from && !send_deletion(player, step))
        return false;
    mark_done(player, step);
    return true;
}

/* Takes every step, whether or not the others succeed. Returns those that are refused. */
static GPtrArray *take_each(struct player *player, const GPtrArray *steps, enum sending how)
{
    GPtrArray *refused = g_ptr_array_new();
    EACH_ITEM (struct sync_step, step, steps)
        if (!(step->prunes ? prune(player, step) : apply(player, step, how)))
            g_ptr_array_add(refused, step);
    return refused;
}

static bool take_all(struct player *player, const GPtrArray *steps, enum sending how)
{
    g_autoptr(GPtrArray) refused = take_each(player, steps, how);
    return !refused->len;
}

static bool retry_refused(struct player *player, GPtrArray *steps)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_ref(steps);
    for (guint before = G_MAXUINT; pending->len && pending->len < before;) {
        g_autoptr(GPtrArray) tried = pending;
        before = tried->len;
        pending = take_each(player, tried, FOR_REAL);
    }
    return !pending->len;
}

/* Flux dry-runs a whole stage, and then writes what would change, up to the first refusal. */
static bool apply_stage(struct player *player, const GPtrArray *steps)
{
    if (!take_all(player, steps, DRY_RUN))
        return false;
    g_autoptr(GPtrArray) changing = g_ptr_array_new();
    EACH_ITEM (struct sync_step, step, steps) {
        g_autoptr(object) wanted = applied_object(player, step);
        if (wanted)
            g_ptr_array_add(changing, step);
    }
    EACH_ITEM (struct sync_step, step, changing)
        if (!apply(player, step, FOR_REAL))
            return false;
    return true;
}

/* Splits the steps wherever the turn changes, and between pruning and applying. */
static GPtrArray *batches_of(const GPtrArray *order)
{
    GPtrArray *batches = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    const struct sync_step *previous = NULL;
    EACH_ITEM (struct sync_step, step, order) {
        if (!previous || previous->turn != step->turn || previous->prunes != step->prunes)
            g_ptr_array_add(batches, g_ptr_array_new());
        g_ptr_array_add(batches->pdata[batches->len - 1], step);
        previous = step;
    }
    return batches;
}

/* Flux and Argo CD give up at the first batch that fails, and begin their next attempt at the start. */
static bool attempt(struct player *player)
{
    enum sync_tool tool = player->replay.tool;
    EACH_ITEM (struct sync_step, step, player->replay.steps)
        g_clear_pointer(&step->refusals, g_ptr_array_unref);
    g_autoptr(GPtrArray) order = sync_steps_in_order(player->replay.steps, tool, engine_forest(player->engine));
    g_autoptr(GPtrArray) batches = batches_of(order);
    bool succeeds = true;
    EACH_ITEM (GPtrArray, batch, batches) {
        const struct sync_step *first = batch->pdata[0];
        if (tool == TOOL_KUBECTL)
            succeeds &= retry_refused(player, batch);
        else if (tool == TOOL_FLUX && !first->prunes ? !apply_stage(player, batch) : !take_all(player, batch, FOR_REAL))
            return false;
    }
    return succeeds;
}

static bool would_change(const struct player *player, struct sync_step *step)
{
    const struct object *current = target_of(player, step);
    if (step->prunes)
        return step->concerns_hnc && current && !current->inherited_from &&
               !tool_skips_pruning(player->replay.tool, current);
    g_autoptr(object) wanted = applied_object(player, step);
    return wanted && !tool_skips_applying(player->replay.tool, step->declared->object, current);
}

struct replay replay_sync(const struct sync_input *input, enum sync_tool tool)
{
    GPtrArray *steps = sync_steps_new(input);
    /* Like a change of mode, a sync may reach any namespace. */
    g_autoptr(change) everywhere = change_new(&CHANGE_MODE, NULL);
    g_autoptr(GPtrArray) upcoming = steps_of(everywhere);
    struct plan_options options = { .keeps_preview = true, .lookups = input->lookups };
    struct player player = { { input, tool, steps, .planned = g_ptr_array_new(), .blocked = g_ptr_array_new() },
                             .engine = engine_new(input->present, upcoming, options) };
    guint progress = 0;
    do {
        progress = player.progress;
        player.replay.succeeds = attempt(&player);
    } while (!player.replay.succeeds && tool != TOOL_KUBECTL && player.progress > progress);
    EACH_ITEM (struct sync_step, step, steps) {
        if (step->is_skipped && !step->prunes) {
            g_autoptr(object) wanted = applied_object(&player, step);
            step->is_skipped = wanted != NULL;
        } else if (!player.replay.succeeds && !step->is_done && !step->refusals && would_change(&player, step)) {
            g_ptr_array_add(player.replay.blocked, step);
        }
    }
    player.replay.plan = engine_finish(player.engine);
    return player.replay;
}

void replay_clear(struct replay *replay)
{
    g_clear_pointer(&replay->plan, plan_free);
    g_clear_pointer(&replay->steps, g_ptr_array_unref);
    g_clear_pointer(&replay->planned, g_ptr_array_unref);
    g_clear_pointer(&replay->blocked, g_ptr_array_unref);
}
