#include "client/apply/verification.h"

#include "client/apply/machine.h"
#include "model/forest/hierarchy.h"
#include "model/hnc/inheritance.h"
#include "model/hnc/problems.h"
#include "model/plan/awaited_status.h"
#include "model/plan/resume.h"
#include "model/plan/simulation.h"

enum { READ_ACCESS_SECONDS = 8 };
enum { TIMEOUT_SECONDS = 10, DELETION_TIMEOUT_SECONDS = 60, STUCK_TIMEOUT_SECONDS = 25, REFRESH_EVERY_MS = 300 };

static const struct part *part_at(const struct run *run, guint index)
{
    return run->plan->parts->pdata[index];
}

static bool is_whole(const struct run *run, const struct part *part)
{
    return run_count_written(run, part->first_write, part->write_count) == part->write_count;
}

static int by_fact(const void *a, const void *b)
{
    return effect_order(&a, &b);
}

/* Of each fact, what the last write that was made leaves. */
static GPtrArray *effects_written(const struct run *run, const struct part *part)
{
    g_autoptr(GTree) last = g_tree_new(by_fact);
    for (guint i = part->first_write; i < part->first_write + part->write_count; i++)
        EACH_ITEM (struct effect, effect, run_count_written(run, i, 1) ? run->plan->write_effects->pdata[i] : NULL)
            g_tree_replace(last, effect, effect);
    GPtrArray *effects = g_ptr_array_new();
    EACH_VALUE (struct effect, effect, last)
        g_ptr_array_add(effects, effect);
    return effects;
}

void verification_begin(struct run *run, guint index)
{
    const struct part *part = part_at(run, index);
    struct verification *verification = &run->machine->verifications[index];
    verification->unmet = effects_written(run, part);
    if (!part->write_count && run->source->is_cluster) {
        verification->outstanding = effects_outstanding(run->source->forest, part->change);
        g_ptr_array_extend(verification->unmet, verification->outstanding, NULL, NULL);
    }
    verification->expected = verification->unmet->len;
    verification->shows_hnc_acting =
        !run_count_written(run, part->first_write, part->write_count) || !run->source->is_cluster ||
        part->change->type->shows_hnc_acting(part->change, run->source->forest, verification->unmet);
}

void verification_clear(struct verification *verification)
{
    g_clear_pointer(&verification->unmet, g_ptr_array_unref);
    g_clear_pointer(&verification->outstanding, g_ptr_array_unref);
    g_clear_pointer(&verification->awaited_status, g_free);
}

bool write_is_visible(const struct run *run, guint position)
{
    const struct write *write = run->plan->writes->pdata[position];
    const struct attempt *attempt = &run->attempts[position];
    const struct forest *forest = run->source->forest;
    const struct object *current = write_find(write, forest);
    const struct ns *holder =
        forest_namespace(forest, write->target->namespace ? write->target->namespace : write->target->name);
    bool is_unseen =
        forest_why_unreadable(forest, write->target->resource) || (forest->partial && (!holder || holder->unreadable));
    return attempt->state != ATTEMPT_DONE || current != attempt->replaced || attempt->has_arrived || is_unseen ||
           write->is_untracked;
}

/* Says so if somebody else has deleted the namespace, after which waiting is useless. */
static char *fatal_obstacle(const struct run *run, const struct part *part)
{
    const struct forest *forest = run->source->forest;
    const struct change *change = part->change;
    const struct ns *ns = forest_namespace(forest, change->namespace);
    if (change->type->obstacle)
        return change->type->obstacle(change, forest, run->machine->lookups);
    if (!change->namespace || change_has(change, DELETES_NAMESPACE | DELETES_ANCHOR) ||
        !run_count_written(run, part->first_write, part->write_count))
        return NULL;
    if (!ns && !change_has(change, CREATES_NAMESPACE) && !forest->partial && !run->source->error)
        return g_strdup_printf("%s has been deleted meanwhile", change->namespace);
    /* A conversion can rescue a namespace from an anchor that is being deleted. */
    if (ns && (part->is_conversion ? ns->self->deleting : ns_going_by(ns) != NULL) && is_whole(run, part))
        return g_strdup_printf("%s is terminating: it is being deleted", ns->name);
    return NULL;
}

/* An object that no longer has what the part's last write to it left there, or NULL. HNC itself rewrites the objects
 * that place a namespace in the tree, so parents and managed labels are checked by their meaning instead. */
static const struct object *overwritten_target(const struct run *run, const struct part *part)
{
    const struct change *change = part->change;
    bool is_placement = change_has(change, SETS_PARENT) || part->is_conversion || change->edits[META_LABEL] ||
                        change->edits[META_ANNOTATION];
    g_autoptr(GHashTable) seen = object_set_new();
    for (guint i = part->first_write + part->write_count; !is_placement && i-- > part->first_write;) {
        const struct write *write = run->plan->writes->pdata[i];
        if (!write->is_untracked && g_hash_table_add(seen, object_ref(write->target)) &&
            !forest_why_unreadable(run->source->forest, write->target->resource) &&
            !write_is_done(write, write_find(write, run->source->forest)))
            return write->target;
    }
    return NULL;
}

/* Says so if what was written is no longer in the spec, or now has another result. */
static char *why_reverted(const struct run *run, const struct part *part)
{
    const struct change *change = part->change;
    const struct ns *ns = forest_namespace(run->source->forest, change->namespace);
    if (!part->write_count || !is_whole(run, part) || change_has(change, DELETES_NAMESPACE | DELETES_ANCHOR) ||
        (change->namespace && (!ns || ns->unreadable)))
        return NULL;
    const struct object *target = overwritten_target(run, part);
    if (target) {
        g_autofree char *title = object_title(target);
        return g_strdup_printf("the edit was reverted or replaced: somebody has changed %s again", title);
    }
    if (change_has(change, SETS_PARENT) && !same(ns_parent_name(ns), change->parent))
        return g_strdup_printf("the write was reverted or replaced: the parent of %s is now %s", ns->name,
                               ns->parent ? ns->parent->name : "none");
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        EACH_PAIR (edit, change->edits[meta])
            if (!same(pairs_get(ns_spec_meta(ns, meta), edit->key), edit->value))
                return g_strdup_printf("the edit was reverted: somebody has changed the %s %s of %s again",
                                       meta_noun(meta), edit->key, ns->name);
    const struct ns *halted_by = part->ends_halted ? NULL : ns_halted_by(ns);
    return halted_by ? g_strdup_printf("%s is halted, as %s is now %s; somebody else has changed the tree", ns->name,
                                       halted_by->name, ns_own_halt(halted_by))
                     : NULL;
}

static bool writes_are_visible(const struct run *run, const struct part *part)
{
    for (guint i = part->first_write; i < part->first_write + part->write_count; i++)
        if (!write_is_visible(run, i))
            return false;
    return true;
}

/* Returns how many of the effects that are not real could be seen if they were. */
static guint drop_real(struct run *run, struct verification *verification)
{
    const struct forest *forest = run->source->forest;
    guint kept = 0;
    guint observable = 0;
    EACH_ITEM (struct effect, effect, verification->unmet) {
        bool can_see = effect_is_observable(effect, forest);
        if (can_see && effect_is_real(effect, forest))
            continue;
        verification->unmet->pdata[kept++] = effect;
        observable += can_see;
    }
    if (kept < verification->unmet->len)
        run_note_progress(run);
    g_ptr_array_set_size(verification->unmet, (int)kept);
    return observable;
}

/* An effect that was awaited may have become obsolete, as when an anchor that was to turn Missing is deleted. */
static void drop_obsolete(struct run *run, const struct part *part, struct verification *verification)
{
    if (!verification->outstanding || !verification->unmet->len)
        return;
    g_autoptr(GPtrArray) due = effects_outstanding(run->source->forest, part->change);
    g_autoptr(GTree) facts = g_tree_new(by_fact);
    EACH_ITEM (struct effect, effect, due)
        g_tree_insert(facts, effect, effect);
    guint kept = 0;
    EACH_ITEM (struct effect, effect, verification->unmet)
        if (g_tree_lookup(facts, effect) || effect_is_real(effect, run->source->forest))
            verification->unmet->pdata[kept++] = effect;
    guint obsolete = verification->unmet->len - kept;
    g_ptr_array_set_size(verification->unmet, (int)kept);
    verification->expected -= obsolete;
}

/* A tenant can read a new namespace only once HNC has copied the RoleBindings there. */
static bool awaits_read_access(const struct run *run, const struct part *part, const struct verification *verification)
{
    const struct ns *ns = forest_namespace(run->source->forest, part->change->namespace);
    EACH_ITEM (const struct effect, effect, ns && ns->unreadable && !part->uid ? verification->unmet : NULL)
        if (effect->after && effect->subject && effect->subject->resource == &ROLE_BINDINGS)
            return !run_has_idled(run, READ_ACCESS_SECONDS);
    return false;
}

static char *status_awaited_by(const struct run *run, const struct part *part)
{
    return part->change->type->awaited_status(part->change, run->source->forest, run->machine->lookups);
}

bool verification_check(struct run *run, guint index)
{
    const struct part *part = part_at(run, index);
    const struct forest *forest = run->source->forest;
    struct verification *verification = &run->machine->verifications[index];
    /* In a stale forest, a missing object may only be unread. */
    if (verification->is_confirmed || verification->checked_at == forest->revision + 1 ||
        (run->source->error && verification->expected))
        return verification->is_confirmed;
    verification->checked_at = forest->revision + 1;
    drop_obsolete(run, part, verification);
    /* Until then, an effect may only look real because a write before it has not been seen either. */
    if (!writes_are_visible(run, part) || drop_real(run, verification) > 0)
        return false;
    if (awaits_read_access(run, part, verification)) {
        verification->checked_at = 0; /* time alone can end this wait */
        return false;
    }
    char *status = run->source->is_cluster && is_whole(run, part) ? status_awaited_by(run, part) : NULL;
    if (run_awaits_lookups(run)) {
        verification->checked_at = 0;
        g_free(status);
        return false;
    }
    if (!same(status, verification->awaited_status))
        run_note_progress(run);
    text_replace(&verification->awaited_status, status);
    g_autofree char *lost = fatal_obstacle(run, part);
    g_autofree char *reversed = why_reverted(run, part);
    if (status || lost || reversed)
        return false;
    verification->unobservable = verification->unmet->len;
    g_ptr_array_set_size(verification->unmet, 0);
    run_note_progress(run);
    return verification->is_confirmed = true;
}

static char *deletion_obstacle(const struct ns *ns)
{
    const struct ns *culprit = ns->self->deleting ? termination_culprit(ns) : NULL;
    g_autofree char *obstacles = culprit ? termination_obstacles(culprit) : NULL;
    if (obstacles)
        return g_strdup_printf("%s is still Terminating: %s", culprit->name, obstacles);
    return NULL;
}

static char *effect_obstacle(const struct effect *effect, const struct forest *forest)
{
    const struct ns *ns = forest_namespace(forest, effect->namespace);
    const struct object *object =
        effect->subject ? forest_get(forest, effect->subject->resource, effect->namespace, effect->subject->name)
                        : NULL;
    const struct object *anchor =
        effect->kind == EFFECT_ANCHOR ? forest_get(forest, &ANCHORS, effect->namespace, effect->key) : NULL;
    const char *complaint = hnc_complaint_about(ns, effect->subject);
    if (!ns)
        return effect->kind != EFFECT_NAMESPACE && effect->kind != EFFECT_MODE && effect->before && !forest->partial
                   ? g_strdup_printf("%s has been deleted meanwhile", effect->namespace)
                   : NULL;
    if (effect_deletes_namespace(effect))
        return deletion_obstacle(ns);
    if (ns->self->deleting)
        return g_strdup_printf("%s is terminating, and HNC changes nothing there", ns->name);
    if (complaint && effect->subject)
        return g_strdup_printf("HNC cannot write %s %s in %s: %s", effect->subject->resource->kind,
                               effect->subject->name, ns->name, complaint);
    if (object && object->deleting && object->has_finalizers)
        return g_strdup_printf("a finalizer blocks the deletion of %s %s in %s", object->resource->kind, object->name,
                               ns->name);
    if (anchor && effect->after && same(anchor->state, STATE_MISSING) && !forest_namespace(forest, anchor->name))
        return g_strdup_printf("HNC has seen the anchor %s, but has not been able to create its namespace; an "
                               "admission policy or a quota may refuse it",
                               anchor->name);
    return NULL;
}

/* Says so if the write has been reverted, or a finalizer blocks the deletion. */
static char *write_obstacle(const struct run *run, guint position)
{
    const struct write *write = run->plan->writes->pdata[position];
    const struct object *current = write_find(write, run->source->forest);
    g_autofree char *title = object_title(write->target);
    if (!write->patch && current && current->deleting && current->has_finalizers && current->resource != &NAMESPACES)
        return g_strdup_printf("a finalizer blocks the deletion of %s. kubectl get shows whose it is; HNC removes its "
                               "own only while its controller runs",
                               title);
    if (write->patch && write_is_visible(run, position) && run->attempts[position].state == ATTEMPT_DONE &&
        write_fits(write, current) && !write_is_done(write, current))
        return g_strdup_printf("the edit was reverted: %s is again as it was", title);
    return NULL;
}

char *verification_obstacle(const struct run *run, guint index)
{
    const struct part *part = part_at(run, index);
    char *obstacle = fatal_obstacle(run, part);
    if (!obstacle && writes_are_visible(run, part))
        obstacle = why_reverted(run, part);
    EACH_ITEM (const struct effect, effect, run->machine->verifications[index].unmet)
        obstacle = obstacle ? obstacle : effect_obstacle(effect, run->source->forest);
    return obstacle;
}

bool verification_is_overdue(const struct run *run, guint index)
{
    const struct part *part = part_at(run, index);
    g_autofree char *lost = fatal_obstacle(run, part);
    if (lost)
        return true;
    if (!change_has(part->change, DELETES_NAMESPACE | REMOVES_HNC))
        return run_has_waited(run, TIMEOUT_SECONDS);
    g_autofree char *obstacle = verification_obstacle(run, index);
    return run_has_waited(run, obstacle ? STUCK_TIMEOUT_SECONDS : DELETION_TIMEOUT_SECONDS);
}

char *verification_failure(const struct run *run, guint index)
{
    const struct part *part = part_at(run, index);
    const struct ns *ns = forest_namespace(run->source->forest, part->change->namespace);
    if (change_has(part->change, REMOVES_HNC)) { /* it waits for no controller */
        char *obstacle = fatal_obstacle(run, part);
        bool is_explained = obstacle || run->machine->verifications[index].awaited_status;
        return is_explained ? obstacle : g_strdup("The server did not answer in time.");
    }
    char *cause = run->source->error ? g_strdup(run->source->error->message) : verification_obstacle(run, index);
    if (!cause && ns && ns->self->deleting)
        cause = g_strdup_printf("%s is still Terminating, because Kubernetes has not finished deleting its contents",
                                ns->name);
    if (!cause && part->write_count)
        cause = write_obstacle(run, part->first_write + part->write_count - 1);
    if (!cause && ns && ns_going_by(ns) && !ns->self->deleting)
        cause = g_strdup_printf("a finalizer blocks the deletion of the anchor of %s, and the namespace is not "
                                "terminating yet. HNC's controller may be down or behind",
                                ns->name);
    return cause ? cause : g_strdup("HNC's controller may be down or behind");
}

void verification_refresh(struct run *run, guint index)
{
    const struct verification *verification = &run->machine->verifications[index];
    const struct part *part = part_at(run, index);
    if (verification->awaited_status && !lookups_are_pending(run->machine->lookups) &&
        lookups_forget_polled(run->machine->lookups)) {
        run->machine->verifications[index].checked_at = 0;
        run_pause(run, REFRESH_EVERY_MS);
    }
    if (!run->source->forest->partial || !run->source->is_current)
        return;
    EACH_ITEM (const struct effect, effect, verification->unmet)
        source_refresh(run->source, effect->namespace, false);
    if (!verification->unmet->len || verification->unmet->len == verification->expected)
        source_refresh(run->source, part->change->namespace, true);
    run_pause(run, REFRESH_EVERY_MS);
}

char *plan_lag(const struct run *run, const struct plan *plan)
{
    const struct source *source = run->source;
    EACH_ITEM (const struct part, part, source->is_cluster ? plan->parts : NULL) {
        if (part->write_count)
            continue;
        g_autoptr(GPtrArray) outstanding = effects_outstanding(source->forest, part->change);
        EACH_ITEM (const struct effect, effect, outstanding) {
            g_autofree char *text = effect_text(effect);
            if (effect_is_observable(effect, source->forest))
                return g_strdup_printf("%s: %s", effect->namespace, text);
        }
        char *status = status_awaited_by(run, part);
        if (status)
            return status;
    }
    return NULL;
}
