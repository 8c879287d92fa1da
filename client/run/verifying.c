/* Follows the forest until a plan's effects are real. */
#include "client/run/run.h"

#include "model/forest/hierarchy.h"
#include "model/hnc/problems.h"

enum { PATIENCE_SECONDS = 10, DELETION_PATIENCE_SECONDS = 60, STUCK_PATIENCE_SECONDS = 25, REFRESH_EVERY_MS = 300 };

/* The names of the namespaces whose parts of the change were not written in full, and of all below them. */
static GHashTable *left_alone(const struct run *run)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    const struct change *part = run->change;
    guint number = 0;
    for (guint i = 0; i < run->plan->writes->len; i++) {
        for (; number < ((const struct write *)run->plan->writes->pdata[i])->part; number++)
            part = part->next;
        if (run->steps[i].state == STEP_DONE || !part->namespace)
            continue;
        const struct ns *ns = forest_node(run->source->forest, part->namespace);
        g_autoptr(GPtrArray) subtree = ns ? ns_subtree(ns) : NULL;
        g_hash_table_add(names, part->namespace);
        EACH_ITEM (const struct ns, member, subtree)
            g_hash_table_add(names, member->name);
    }
    return names;
}

void run_begin_verifying(struct run *run)
{
    g_autoptr(GHashTable) unchanged = left_alone(run);
    EACH_ITEM (struct effect, effect, run_count_steps(run, STEP_DONE) ? run->plan->effects : NULL)
        if (!g_hash_table_contains(unchanged, effect->kind == EFFECT_ANCHOR ? effect->key : effect->namespace))
            g_ptr_array_add(run->unmet, effect);
    run->expected = run->unmet->len;
    run_enter(run, RUN_VERIFYING);
}

/* Returns how many of the effects that are not real could be seen if they were. */
static guint drop_real(struct run *run)
{
    const struct forest *forest = run->source->forest;
    guint kept = 0;
    guint observable = 0;
    EACH_ITEM (struct effect, effect, run->unmet) {
        bool can_see = effect_is_observable(effect, forest);
        if (can_see && effect_is_real(effect, forest))
            continue;
        run->unmet->pdata[kept++] = effect;
        observable += can_see;
    }
    if (kept < run->unmet->len)
        run_note_progress(run);
    g_ptr_array_set_size(run->unmet, (int)kept);
    return observable;
}

static char *deletion_obstacle(const struct run *run)
{
    EACH_ITEM (const char, name, run->plan->deleted) {
        const struct ns *ns = forest_namespace(run->source->forest, name);
        const struct ns *culprit = ns && ns->self->deleting ? termination_culprit(ns) : NULL;
        g_autofree char *obstacles = culprit ? termination_obstacles(culprit) : NULL;
        if (obstacles)
            return g_strdup_printf("%s is still Terminating: %s", culprit->name, obstacles);
    }
    return NULL;
}

static void refresh_polled(struct run *run)
{
    if (!run->source->forest->partial || !run->source->is_current)
        return;
    EACH_ITEM (const struct effect, effect, run->unmet)
        source_refresh(run->source, effect->namespace, false);
    run->not_before = g_get_monotonic_time() + REFRESH_EVERY_MS * 1000;
}

void run_advance_verifying(struct run *run)
{
    /* What has gone from a forest that is stale may only have gone out of sight. */
    if (run->forest_seen != run->source->forest->revision + 1 && (!run->source->trouble || !run->unmet->len)) {
        run->forest_seen = run->source->forest->revision + 1;
        if (drop_real(run) == 0) {
            run->unobservable = run->unmet->len;
            g_ptr_array_set_size(run->unmet, 0);
            run_finish(run, run->end, NULL);
            return;
        }
        run_say(run, deletion_obstacle(run));
    }
    int seconds = PATIENCE_SECONDS;
    if (run->plan->deleted->len)
        seconds = run->status ? STUCK_PATIENCE_SECONDS : DELETION_PATIENCE_SECONDS;
    if (!run_has_waited(run, seconds)) {
        refresh_polled(run);
        return;
    }
    const char *cause = run->source->trouble ? run->source->trouble->message : "HNC's controller may be down or behind";
    run_finish(run, RUN_UNCONFIRMED, g_strdup(run->status ? run->status : cause));
}
