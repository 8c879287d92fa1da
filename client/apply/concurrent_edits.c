#include "client/apply/concurrent_edits.h"

#include "client/apply/machine.h"
#include "model/changes/kinds.h"
#include "model/forest/hierarchy.h"
#include "model/hnc/inheritance.h"
#include "model/plan/engine.h"

enum { CATCH_UP_SECONDS = 3, RETRY_PAUSE_MS = 50 };

struct watched {
    char *name;
    struct pair *initial[META_COUNT];
    GPtrArray *parts;                /* the plan's changes to it */
    char *initial_parent, *moved_to; /* the latter by somebody else; empty for none */
    struct pair *theirs[META_COUNT];
    bool was_written, was_marked; /* by this run; marked as a subnamespace */
    bool has_caught_up;
};

struct edits {
    GHashTable *by_name;
    GPtrArray *watched;
    guint next;
};

static void watched_free(void *data)
{
    struct watched *watched = data;
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        pairs_free(watched->initial[meta]);
        pairs_free(watched->theirs[meta]);
    }
    g_ptr_array_unref(watched->parts);
    g_free(watched->initial_parent);
    g_free(watched->moved_to);
    g_free(watched);
}

static bool is_our_value(const struct watched *watched, enum meta meta, const char *key, const char *value)
{
    EACH_ITEM (const struct change, part, watched->parts)
        if ((pairs_find(part->edits[meta], key) || change_has(part, CREATES_NAMESPACE)) &&
            same(pairs_get(part->edits[meta], key), value))
            return true;
    return same(pairs_get(watched->initial[meta], key), value);
}

static bool is_our_parent(const struct watched *watched, const char *parent)
{
    EACH_ITEM (const struct change, part, watched->parts)
        if (change_has(part, SETS_PARENT) && same(part->parent, parent))
            return true;
    return same(watched->initial_parent, parent);
}

static void note_value(struct watched *watched, enum meta meta, const char *key, const struct object *old,
                       const struct object *now)
{
    const char *value = pairs_get(now->own[meta], key);
    if (same(old ? pairs_get(old->own[meta], key) : NULL, value))
        return;
    if (!is_our_value(watched, meta, key, value))
        pairs_set(&watched->theirs[meta], key, value);
    else if (old && !(watched->was_marked && now->resource == &HIERARCHIES)) /* else HNC copies the anchor's values */
        pairs_remove(&watched->theirs[meta], key);
}

static void observe(const struct object *old, const struct object *now, void *data)
{
    const struct edits *edits = data;
    bool has_values = now && (now->resource == &HIERARCHIES || now->resource == &ANCHORS);
    struct watched *watched = has_values ? g_hash_table_lookup(edits->by_name, object_subject(now)) : NULL;
    if (!watched)
        return;
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        EACH_PAIR (pair, now->own[meta])
            note_value(watched, meta, pair->key, old, now);
        EACH_PAIR (pair, old ? old->own[meta] : NULL)
            note_value(watched, meta, pair->key, old, now);
    }
    if (now->resource == &HIERARCHIES && old && !same(old->parent, now->parent) && !is_our_parent(watched, now->parent))
        text_replace(&watched->moved_to, g_strdup(now->parent ? now->parent : ""));
}

void run_watch_edits(struct run *run)
{
    struct edits *edits = run->machine->edits = g_new(struct edits, 1);
    *edits =
        (struct edits){ g_hash_table_new(g_str_hash, g_str_equal), g_ptr_array_new_with_free_func(watched_free), 0 };
    EACH_ITEM (const struct part, part, run->source->is_cluster ? run->plan->parts : NULL) {
        const struct change *change = part->change;
        if (!part->is_conversion || !part->write_count || g_hash_table_contains(edits->by_name, change->namespace))
            continue;
        const struct ns *ns = forest_namespace(run->source->forest, change->namespace);
        struct watched *watched = g_new0(struct watched, 1);
        watched->name = change->namespace;
        watched->parts = g_ptr_array_new();
        watched->initial_parent = g_strdup(ns ? ns_parent_name(ns) : NULL);
        for (enum meta meta = 0; ns && meta < META_COUNT; meta++)
            watched->initial[meta] = pairs_copy(ns_spec_meta(ns, meta));
        g_hash_table_insert(edits->by_name, watched->name, watched);
        g_ptr_array_add(edits->watched, watched);
    }
    EACH_ITEM (const struct part, part, run->plan->parts) {
        struct watched *watched =
            part->change->namespace ? g_hash_table_lookup(edits->by_name, part->change->namespace) : NULL;
        if (watched && part->write_count)
            g_ptr_array_add(watched->parts, part->change);
    }
    forest_observe(run->source->forest, observe, edits);
}

bool run_watches_edits(const struct run *run)
{
    return run->machine->edits && run->machine->edits->watched->len;
}

void run_forget_edits(struct run *run)
{
    struct edits *edits = g_steal_pointer(&run->machine->edits);
    if (!edits)
        return;
    forest_unobserve(run->source->forest, edits);
    g_hash_table_unref(edits->by_name);
    g_ptr_array_unref(edits->watched);
    g_free(edits);
}

void run_note_write_sent(struct run *run, const struct write *write)
{
    struct watched *watched = g_hash_table_lookup(run->machine->edits->by_name, object_subject(write->target));
    if (!watched)
        return;
    const struct object *result = write->result;
    watched->was_written = true;
    watched->was_marked |=
        result && (result->resource == &NAMESPACES ? pairs_get(result->meta[META_ANNOTATION], SUBNAMESPACE_OF) != NULL
                                                   : result->resource == &ANCHORS && write->verb == WRITE_CREATE);
}

/* The edits of others that the namespace's spec does not have, or NULL. */
static struct change *missing_edits(const struct run *run, const struct watched *watched)
{
    const struct ns *ns = watched->was_written ? forest_namespace(run->source->forest, watched->name) : NULL;
    g_autoptr(change) missing = change_new(&CHANGE_META, watched->name);
    for (enum meta meta = 0; ns && meta < META_COUNT; meta++)
        EACH_PAIR (edit, watched->theirs[meta])
            if (!same(pairs_get(ns_spec_meta(ns, meta), edit->key), edit->value))
                pairs_set(&missing->edits[meta], edit->key, edit->value);
    return missing->edits[META_LABEL] || missing->edits[META_ANNOTATION] ? g_steal_pointer(&missing) : NULL;
}

/* `why_not` is NULL if the missing edits have just been carried over. */
static void conclude(struct run *run, const char *why_not)
{
    struct edits *edits = run->machine->edits;
    struct watched *watched = edits->watched->pdata[edits->next++];
    const struct ns *ns = forest_namespace(run->source->forest, watched->name);
    g_autoptr(change) missing = missing_edits(run, watched);
    g_autoptr(GString) words = g_string_new(NULL);
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        EACH_PAIR (edit, why_not ? (missing ? missing->edits[meta] : NULL) : watched->theirs[meta])
            g_string_append_printf(words, " %s%s%s", edit->key, edit->value ? "=" : "-",
                                   edit->value ? edit->value : "");
    if (words->len && why_not)
        g_ptr_array_add(
            run->remarks,
            g_strdup_printf("somebody's edit of %s during the run is not in force, and must be made again (%s):%s",
                            watched->name, why_not, words->str));
    else if (words->len)
        g_ptr_array_add(run->remarks,
                        g_strdup_printf("somebody edited %s during the run, and their edit was carried over:%s",
                                        watched->name, words->str));
    bool undid_move =
        watched->moved_to && watched->was_marked && ns && !same(ns->parent ? ns->parent->name : "", watched->moved_to);
    if (undid_move)
        g_ptr_array_add(run->remarks,
                        g_strdup_printf("somebody moved %s to %s during the run, and this undid it", watched->name,
                                        *watched->moved_to ? watched->moved_to : "the top"));
    if (undid_move || (words->len && why_not))
        run->end = MAX(run->end, RUN_REFUSED);
    run->machine->conflicts = 0;
    run_note_progress(run);
}

void run_name_unkept_edits(struct run *run)
{
    while (run->machine->edits && run->machine->edits->next < run->machine->edits->watched->len)
        conclude(run, "the run was interrupted");
}

/* Each resource has a watch of its own, so only the hierarchy's version shows that all its edits have been seen. */
static void was_read(const struct api_result *result, void *data)
{
    struct run *run = data;
    struct watched *watched = run->machine->edits->watched->pdata[run->machine->edits->next];
    const struct object *seen = forest_get(run->source->forest, &HIERARCHIES, watched->name, HIERARCHY_NAME);
    run->machine->in_flight = false;
    watched->has_caught_up = !result->object ||
                             (seen && same(seen->resource_version, result->object->resource_version)) ||
                             run_has_idled(run, CATCH_UP_SECONDS);
    if (!watched->has_caught_up) {
        source_refresh(run->source, watched->name, false);
        run_pause(run, RETRY_PAUSE_MS);
    }
    run->machine->advance(run);
}

static void was_carried_over(const struct api_result *result, void *data)
{
    struct run *run = data;
    run->machine->in_flight = false;
    if (result->status == API_CONFLICT && run->machine->conflicts++ < MOST_CONFLICTS)
        run_pause(run, RETRY_PAUSE_MS * (int)run->machine->conflicts);
    else if (result->status != API_BUSY || !run_back_off(run, result))
        conclude(run, result->status == API_ACCEPTED ? NULL : result->message);
    run->machine->advance(run);
}

void run_keep_edits(struct run *run)
{
    const struct watched *watched;
    while ((watched = item_at(run->machine->edits->watched, run->machine->edits->next))) {
        if (watched->was_marked && !watched->has_caught_up && !run->source->error) {
            g_autoptr(object) hierarchy = object_new(&HIERARCHIES, watched->name, HIERARCHY_NAME);
            run->machine->in_flight = true;
            run->source->ops->read_back(run->source, hierarchy, was_read, run);
            return;
        }
        g_autoptr(change) missing = missing_edits(run, watched);
        g_autoptr(plan) carrying = missing ? plan_new(run->source->forest, missing) : NULL;
        if (carrying && carrying->writes->len == 1 && !plan_destroys(carrying)) {
            const struct write *write = carrying->writes->pdata[0];
            run_send(run, write, write_find(write, run->source->forest), false, was_carried_over);
            return;
        }
        conclude(run, "it would be refused, or overwrite something");
    }
    run_finish(run, run->end, g_strdup(run->status));
}
