#include "model/sync/review.h"

#include "model/forest/hierarchy.h"
#include "model/hnc/modes.h"
#include "model/hnc/problems.h"

enum { NAMES_SHOWN = 6 };

struct review {
    const struct replay *replay;
    const struct forest *present, *preview;
    GPtrArray *findings;
    GHashTable *anchors; /* by name, the step that applies an anchor */
    GHashTable *used;    /* by namespace, an object of the files that declares it or is in it */
    GHashTable *deleted; /* the names of namespaces, even if they are created again */
    GHashTable *moved;   /* the names whose AnchorMoved has been reported */
};

static void suggest_reanchoring(struct diagnostic *finding, const char *parent)
{
    finding->fix = FIX_REANCHOR;
    text_replace(&finding->subject, g_strdup(parent));
}

static void report_moved_anchor(struct review *review, const struct sync_step *step)
{
    const struct object *old = step->declared->object;
    if (!step->prunes || step->is_skipped || old->resource != &ANCHORS)
        return;
    const struct sync_step *creation = g_hash_table_lookup(review->anchors, old->name);
    const struct ns *was = forest_namespace(review->present, old->name);
    if (!creation || !was || !same(ns_subnamespace_of(was), old->namespace) ||
        !(creation->refusals || step->refusals || g_hash_table_contains(review->deleted, old->name)))
        return;
    const struct object *anchor = creation->declared->object;
    g_hash_table_add(review->moved, (char *)old->name);
    suggest_reanchoring(diagnostic_on_object(review->findings, &CODE_ANCHOR_MOVED, anchor,
                                             "moving the anchor %s from %s to %s does not move the namespace: pruning "
                                             "the old anchor DELETES %s and everything in it",
                                             old->name, old->namespace, anchor->namespace, old->name),
                        anchor->namespace);
}

/* The parent that a refused manifest would move a subnamespace to, or NULL. */
static const char *intended_parent(const struct review *review, const struct object *object, const struct code *refusal)
{
    if (!forest_namespace(review->present, object_subject(object)))
        return NULL;
    if (object->resource == &ANCHORS && refusal == &CODE_ALREADY_EXISTS)
        return object->namespace;
    return object->resource == &HIERARCHIES && refusal == &CODE_SUBNAMESPACE ? object->parent : NULL;
}

static void report_refusals(struct review *review, const struct sync_step *step)
{
    const struct object *object = step->declared->object;
    if (!step->refusals || (object->resource == &ANCHORS && g_hash_table_contains(review->moved, object->name)))
        return;
    g_autofree char *title = object_title(object);
    EACH_ITEM (const struct diagnostic, refusal, step->refusals) {
        if (refusal->code->level != LEVEL_ERROR)
            continue;
        struct diagnostic *finding =
            diagnostic_on_object(review->findings, refusal->code, object, "%s%s is refused: %s",
                                 step->prunes ? "pruning " : "", title, refusal->message);
        const char *parent = step->prunes ? NULL : intended_parent(review, object, refusal->code);
        if (parent)
            suggest_reanchoring(finding, parent);
    }
}

/* The anchor that the first refused object is waiting for, if the tool never applies it. */
static const struct object *awaited_anchor(const struct review *review, const struct object *refused)
{
    const char *const names[] = { refused->namespace, refused->resource == &HIERARCHIES ? refused->parent : NULL };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const struct sync_step *step = names[i] ? g_hash_table_lookup(review->anchors, names[i]) : NULL;
        if (step && !step->refusals && !forest_namespace(review->preview, names[i]))
            return step->declared->object;
    }
    return NULL;
}

static void advise_unblocking(const struct review *review, struct diagnostic *finding, const struct sync_step *refused)
{
    const struct object *anchor = refused->prunes ? NULL : awaited_anchor(review, refused->declared->object);
    bool is_flux = review->replay->tool == TOOL_FLUX;
    if (anchor && is_flux)
        diagnostic_advise(finding,
                          "add a Namespace %s with the annotation " SUBNAMESPACE_OF ": %s, or merge its anchor first",
                          anchor->name, anchor->namespace);
    else if (anchor)
        diagnostic_advise(finding, "give the anchor %s a lower " ARGO_WAVE, anchor->name);
    else if (refused->prunes && !is_flux)
        diagnostic_advise(finding, "if it can be pruned after the other changes, first give it the annotation "
                                   "argocd.argoproj.io/sync-options: PruneLast=true");
    else
        diagnostic_advise(finding, "if it is valid only after the other changes, merge those first");
}

static void report_blocked(struct review *review)
{
    const struct replay *replay = review->replay;
    const struct sync_step *refused = NULL;
    EACH_ITEM (const struct sync_step, step, replay->steps)
        refused = !refused && step->refusals ? step : refused;
    if (!refused || !replay->blocked->len)
        return;
    g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
    EACH_ITEM (const struct sync_step, step, replay->blocked) {
        g_autofree char *title = object_title(step->declared->object);
        g_ptr_array_add(titles, g_strconcat(step->prunes ? "pruning " : "", title, NULL));
    }
    g_autofree char *list = names_text(titles, NAMES_SHOWN);
    g_autofree char *title = object_title(refused->declared->object);
    const char *reason = refused->prunes ? "Argo CD prunes before it applies" : "Argo CD finishes one wave at a time";
    if (replay->tool == TOOL_FLUX)
        reason = "Flux dry-runs all objects before it writes any, and prunes last";
    advise_unblocking(review,
                      diagnostic_on_object(review->findings, &CODE_SYNC_BLOCKED, refused->declared->object,
                                           "%s. Every attempt stops at %s, and never gets to %s", reason, title, list),
                      refused);
}

static void report_skipped(struct review *review, const struct sync_step *step)
{
    if (!step->is_skipped || !step->concerns_hnc)
        return;
    g_autofree char *title = object_title(step->declared->object);
    g_autofree char *tool = tools_text(TOOL_BIT(review->replay->tool));
    diagnostic_on_object(review->findings, &CODE_NOT_SYNCED, step->declared->object,
                         "%s does not %s %s, because a label or an annotation on it says so", tool,
                         step->prunes ? "prune" : "apply", title);
}

static void advise_keeping(const struct review *review, struct diagnostic *finding, const struct sync_step *step)
{
    if (!step->prunes)
        diagnostic_advise(finding, "remove the annotation that makes the tool delete it");
    else if (review->replay->tool == TOOL_ARGO && step->declared->object->resource == &ANCHORS &&
             finding->object->resource == &NAMESPACES && same(finding->object->name, step->declared->object->name) &&
             !pairs_get(finding->object->meta[META_ANNOTATION], SUBNAMESPACE_OF))
        diagnostic_advise(finding, "Argo CD prunes before it applies, so remove the annotation " SUBNAMESPACE_OF
                                   " in one commit, and the anchor in a later one");
}

static void report_deletions(struct review *review, const struct sync_step *step, const GPtrArray *effects)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const char *verb = step->prunes ? "pruning" : step->was_recreated ? "recreating" : "removing the hook";
    g_autofree char *title = NULL;
    EACH_ITEM (const struct effect, effect, effects) {
        if (!effect_deletes_namespace(effect) || g_hash_table_contains(review->moved, effect->namespace))
            continue;
        title = title ? title : object_title(step->declared->object);
        const struct object *user = g_hash_table_lookup(review->used, effect->namespace);
        g_autofree char *use = user ? object_title(user) : NULL;
        if (user)
            advise_keeping(review,
                           diagnostic_on_object(review->findings, &CODE_PRUNED_IN_USE, user,
                                                "%s %s DELETES the namespace %s and everything in it, although the "
                                                "files still have %s",
                                                verb, title, effect->namespace, use),
                           step);
        else
            g_ptr_array_add(names, effect->namespace);
    }
    g_autofree char *list = names->len ? names_text(names, NAMES_SHOWN) : NULL;
    if (list)
        diagnostic_on_object(review->findings, &CODE_PRUNED, step->declared->object,
                             "%s %s DELETES the namespace%s %s and everything in %s", verb, title, plural(names->len),
                             list, names->len > 1 ? "them" : "it");
}

/* Some warnings are meant for a change by hand, or are about a state that the sync only passes through. */
static bool still_matters(const struct review *review, const struct code *code, const struct planned_step *step)
{
    if (code->flags & ABOUT_EXISTING_NAMESPACE)
        return forest_namespace(review->present, object_subject(step->change->object)) != NULL;
    if (code != &CODE_ORPHANS && code != &CODE_ADOPTS)
        return !(code->flags & ABOUT_MANUAL_CHANGE);
    const struct forest *lasting = code == &CODE_ORPHANS ? review->preview : review->present;
    EACH_ITEM (const struct effect, effect, step->effects) {
        const struct ns *ns = forest_namespace(lasting, effect->namespace);
        if (effect->kind == EFFECT_CONDITION && ns && same(ns_own_halt(ns), PARENT_MISSING))
            return true;
    }
    return false;
}

static void report_warnings(struct review *review)
{
    const struct plan *plan = review->replay->plan;
    const char *assumption = review->replay->input->assumption;
    EACH_ITEM (const struct diagnostic, warning, plan->findings) {
        const struct sync_step *cause = warning->step ? review->replay->planned->pdata[warning->step - 1] : NULL;
        if (cause && !still_matters(review, warning->code, plan->steps->pdata[warning->step - 1]))
            continue;
        const struct object *object = cause ? cause->declared->object : NULL;
        struct diagnostic *finding =
            diagnostic_on_object(review->findings, warning->code, object, "%s", warning->message);
        if (object && warning->code == &CODE_UNCHECKED_MOVE)
            suggest_reanchoring(finding, pairs_get(object->meta[META_ANNOTATION], SUBNAMESPACE_OF));
        if (!cause && assumption && warning->code == &CODE_UNREAD)
            text_replace(&finding->message,
                         g_strconcat(warning->message, g_str_has_suffix(warning->message, ".") ? " " : ". ",
                                     g_steal_pointer(&assumption), NULL));
    }
    if (assumption)
        diagnostic_on_object(review->findings, &CODE_UNREAD, NULL, "You cannot read everything. %s", assumption);
}

static bool plan_has_warned_of(const struct plan *plan, const struct diagnostic *problem)
{
    if (problem->code != &CODE_QUOTA_FULL)
        return problem->code->flags & COVERED_BY_PLAN;
    g_autofree char *limit = g_strjoin("/", problem->namespace, problem->object->name, problem->subject, NULL);
    EACH_ITEM (const struct diagnostic, warning, plan->findings)
        if (warning->code == &CODE_OVER_QUOTA && same(warning->subject, limit))
            return true;
    return false;
}

/* What HNC accepts, but check would report afterwards. */
static void report_new_problems(struct review *review, GHashTable *known)
{
    const struct replay *replay = review->replay;
    g_autoptr(GPtrArray) problems = replay->planned->len ? problems_find(review->preview) : NULL;
    EACH_ITEM (const struct diagnostic, problem, problems) {
        g_autofree char *identity = problem_identity(problem);
        if (g_hash_table_contains(known, identity) || plan_has_warned_of(replay->plan, problem))
            continue;
        const struct declared *cause = problem->object ? revision_find(&replay->input->files, problem->object) : NULL;
        diagnostic_on_object(review->findings, code_as_warning(problem->code), cause ? cause->object : NULL,
                             "%s will have a problem: %s", *problem->namespace ? problem->namespace : "HNC",
                             problem->message);
    }
}

GPtrArray *review_replay(const struct replay *replay, GHashTable *known_problems)
{
    g_autoptr(GHashTable) anchors = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) deleted = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) moved = g_hash_table_new(g_str_hash, g_str_equal);
    struct review review = {
        replay, replay->input->present, replay->plan->preview, diagnostics_new(), anchors, used, deleted, moved
    };
    EACH_ITEM (char, name, replay->plan->deleted)
        g_hash_table_add(deleted, name);
    EACH_ITEM (const struct declared, declared, replay->plan->deleted->len ? replay->input->files.declared : NULL) {
        char *name = (char *)object_subject(declared->object);
        if (declared->object->resource == &NAMESPACES || !g_hash_table_contains(used, name))
            g_hash_table_insert(used, name, (void *)declared->object);
    }
    EACH_ITEM (struct sync_step, step, replay->steps)
        if (!step->prunes && step->declared->object->resource == &ANCHORS)
            g_hash_table_insert(anchors, (char *)step->declared->object->name, step);

    EACH_ITEM (const struct sync_step, step, replay->steps)
        report_moved_anchor(&review, step);
    EACH_ITEM (const struct sync_step, step, replay->steps) {
        report_refusals(&review, step);
        report_skipped(&review, step);
    }
    report_blocked(&review);
    for (guint i = 0; i < replay->planned->len; i++)
        report_deletions(&review, replay->planned->pdata[i],
                         ((const struct planned_step *)replay->plan->steps->pdata[i])->effects);
    report_warnings(&review);
    report_new_problems(&review, known_problems);
    return review.findings;
}

static bool gives_new_ancestors(const struct replay *replay)
{
    EACH_ITEM (const struct effect, effect, replay->plan->effects)
        if (effect->kind == EFFECT_PARENT && effect->after &&
            forest_namespace(replay->input->present, effect->namespace))
            return true;
    return false;
}

/* Whether a source is written where an ancestor or a descendant may have an object of its name already. */
static bool writes_among_relatives(const struct replay *replay, const struct resource *resource)
{
    /* Without a base, the unread objects were assumed to match the files, so any of those may be new. */
    EACH_ITEM (const struct sync_step, step, replay->input->has_base ? replay->planned : replay->steps) {
        const struct object *object = step->declared->object;
        const struct ns *ns = object->resource == resource && !step->prunes
                                  ? forest_namespace(replay->plan->preview, object->namespace)
                                  : NULL;
        if (ns && (ns->parent || ns->children))
            return true;
    }
    return false;
}

/* Events and ResourceQuotas are read for other reasons, so they count only if they are known to propagate. */
static bool may_be_copied(const struct forest *forest, const struct resource *resource)
{
    return resource_may_propagate(resource) &&
           (mode_propagates(forest_mode(forest, resource)) ||
            (!forest_knows_mode(forest, resource) && resource != &EVENTS && resource != &RESOURCE_QUOTAS));
}

GPtrArray *replay_unchecked_resources(const struct replay *replay)
{
    const struct forest *present = replay->input->present;
    const struct forest *preview = replay->plan->preview;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    bool moves = gives_new_ancestors(replay);
    EACH_PAIR (unread, present->unreadable_resources) {
        const struct resource *resource = rest_mapper_configured(preview->rest_mapper, unread->key);
        if (resource && may_be_copied(preview, resource) &&
            (moves || !same(forest_mode(present, resource), forest_mode(preview, resource)) ||
             writes_among_relatives(replay, resource)))
            g_ptr_array_add(names, g_strdup(resource->name));
    }
    return names;
}
