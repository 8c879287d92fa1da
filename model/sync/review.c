#include "model/sync/review.h"

#include "model/forest/hierarchy.h"
#include "model/hnc/modes.h"
#include "model/hnc/problems.h"
#include "model/plan/simulation.h"

enum { NAMES_SHOWN = 6 };

struct review {
    struct git_sync *sync;
    GHashTable *anchors; /* by name, an anchor of the files */
    GHashTable *used;    /* by namespace, an object of the files that declares it or is in it */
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
    const struct object *now = g_hash_table_lookup(review->anchors, old->name);
    const struct ns *was = forest_namespace(review->sync->present, old->name);
    const struct ns *is = forest_namespace(review->sync->plan->preview, old->name);
    if (!step->prunes || old->resource != &ANCHORS || !now || !was || !same(ns_subnamespace_of(was), old->namespace) ||
        (is && !step->refusals))
        return;
    g_hash_table_add(review->moved, (char *)old->name);
    struct diagnostic *finding =
        diagnostic_on_object(review->sync->findings, &CODE_ANCHOR_MOVED, now,
                             "the anchor %s goes from %s to %s, which is no move: HNC refuses the new anchor, "
                             "and pruning the old one %s",
                             old->name, old->namespace, now->namespace,
                             is ? "too, until it can DELETE the namespace with all that it holds"
                                : "DELETES the namespace with all that it holds");
    suggest_reanchoring(finding, now->namespace);
}

/* The parent that a refused manifest would move a subnamespace to, or NULL. */
static const char *intended_parent(const struct review *review, const struct object *object, const struct code *refusal)
{
    if (!forest_namespace(review->sync->present, object_subject(object)))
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
            diagnostic_on_object(review->sync->findings, refusal->code, object, "%s%s is refused: %s",
                                 step->prunes ? "pruning " : "", title, refusal->message);
        const char *parent = step->prunes ? NULL : intended_parent(review, object, refusal->code);
        if (parent)
            suggest_reanchoring(finding, parent);
    }
}

static void report_deletions(struct review *review, const struct object *pruned, const GPtrArray *effects)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autofree char *title = object_title(pruned);
    EACH_ITEM (const struct effect, effect, effects) {
        if (!effect_deletes_namespace(effect) || g_hash_table_contains(review->moved, effect->namespace))
            continue;
        const struct object *user = g_hash_table_lookup(review->used, effect->namespace);
        g_autofree char *use = user ? object_title(user) : NULL;
        if (user)
            diagnostic_on_object(review->sync->findings, &CODE_PRUNED_IN_USE, user,
                                 "pruning %s DELETES the namespace %s, though the files still have %s", title,
                                 effect->namespace, use);
        else
            g_ptr_array_add(names, effect->namespace);
    }
    g_autofree char *list = names_text(names, NAMES_SHOWN);
    if (names->len)
        diagnostic_on_object(review->sync->findings, &CODE_PRUNED, pruned,
                             "pruning %s DELETES the namespace%s %s with all that %s", title, plural(names->len), list,
                             names->len > 1 ? "they hold" : "it holds");
}

/* Some warnings are for a change by hand, or are about a state that the sync only passes through. */
static bool still_matters(const struct git_sync *sync, const struct code *code, const struct planned_step *step)
{
    if (code->flags & ABOUT_EXISTING_NAMESPACE)
        return forest_namespace(sync->present, object_subject(step->change->object)) != NULL;
    if (code != &CODE_ORPHANS && code != &CODE_ADOPTS)
        return !(code->flags & ABOUT_MANUAL_CHANGE);
    const struct forest *lasting = code == &CODE_ORPHANS ? sync->plan->preview : sync->present;
    EACH_ITEM (const struct effect, effect, step->effects) {
        const struct ns *ns = forest_namespace(lasting, effect->namespace);
        if (effect->kind == EFFECT_CONDITION && ns && same(ns_own_halt(ns), PARENT_MISSING))
            return true;
    }
    return false;
}

static void report_warnings(struct review *review, const GPtrArray *planned, const char *assumption)
{
    struct git_sync *sync = review->sync;
    EACH_ITEM (const struct diagnostic, warning, sync->plan->findings) {
        const struct sync_step *cause = warning->step ? planned->pdata[warning->step - 1] : NULL;
        if (cause && !still_matters(sync, warning->code, sync->plan->steps->pdata[warning->step - 1]))
            continue;
        const struct object *object = cause ? cause->declared->object : NULL;
        struct diagnostic *finding =
            diagnostic_on_object(sync->findings, warning->code, object, "%s", warning->message);
        if (object && warning->code == &CODE_UNCHECKED_MOVE)
            suggest_reanchoring(finding, pairs_get(object->meta[META_ANNOTATION], SUBNAMESPACE_OF));
        if (!cause && assumption && warning->code == &CODE_UNREAD)
            text_replace(&finding->message, g_strconcat(warning->message, "; ", g_steal_pointer(&assumption), NULL));
    }
    if (assumption)
        diagnostic_on_object(sync->findings, &CODE_UNREAD, NULL, "could not read everything: %s", assumption);
}

static bool has_had_its_warning(const struct plan *plan, const struct diagnostic *problem)
{
    if (problem->code != &CODE_QUOTA_FULL)
        return problem->code->flags & COVERED_BY_PLAN;
    g_autofree char *limit = g_strjoin("/", problem->namespace, problem->object->name, problem->subject, NULL);
    EACH_ITEM (const struct diagnostic, warning, plan->findings)
        if (warning->code == &CODE_OVER_QUOTA && same(warning->subject, limit))
            return true;
    return false;
}

/* What HNC accepts, and check would then complain of. */
static void report_new_problems(struct review *review, const GPtrArray *files)
{
    g_autoptr(GPtrArray) before = problems_find(review->sync->present);
    g_autoptr(GPtrArray) after = problems_find(review->sync->plan->preview);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) written = object_set_new();
    EACH_ITEM (const struct diagnostic, problem, before)
        g_hash_table_add(known, problem_identity(problem));
    EACH_ITEM (const struct declared, declared, after->len ? files : NULL)
        g_hash_table_add(written, object_ref(declared->object));
    EACH_ITEM (const struct diagnostic, problem, after)
        if (g_hash_table_add(known, problem_identity(problem)) && !has_had_its_warning(review->sync->plan, problem))
            diagnostic_on_object(review->sync->findings, code_as_warning(problem->code),
                                 problem->object ? g_hash_table_lookup(written, problem->object) : NULL,
                                 "%s will have a problem: %s", *problem->namespace ? problem->namespace : "HNC",
                                 problem->message);
}

static bool content_differs(const cJSON *a, const cJSON *b)
{
    const cJSON *field;
    cJSON_ArrayForEach (field, a)
        if (!same(field->string, "metadata") && !cJSON_Compare(field, json_get(b, field->string), true))
            return true;
    return false;
}

/* A forest holds no Role's rules and no ConfigMap's data, but the two revisions do. */
static void note_new_content(struct git_sync *sync, const struct sync_step *step)
{
    const struct object *object = step->declared->object;
    const cJSON *now = step->declared->json;
    const cJSON *before = step->former ? step->former->json : NULL;
    if (step->prunes || step->refusals || object->resource->shape != SHAPE_PLAIN || !now || !before ||
        !(content_differs(now, before) || content_differs(before, now)))
        return;
    sync->has_other_edits = true;
    const struct object *source = forest_get(sync->plan->preview, object->resource, object->namespace, object->name);
    g_autoptr(GPtrArray) copy_targets =
        source && !source->inherited_from ? source_copy_targets(sync->plan->preview, source) : NULL;
    if (!copy_targets || !copy_targets->len)
        return;
    g_autofree char *title = object_title(object);
    g_autofree char *list = names_text(copy_targets, NAMES_SHOWN);
    diagnostic_on_object(sync->findings, &CODE_COPIES_CHANGE, object,
                         "the content of %s changes, and so do its copies in %s", title, list);
}

static bool gives_new_ancestors(const struct git_sync *sync)
{
    EACH_ITEM (const struct effect, effect, sync->plan->effects)
        if (effect->kind == EFFECT_PARENT && effect->after && forest_namespace(sync->present, effect->namespace))
            return true;
    return false;
}

/* Whether a source is written where an ancestor or a descendant may hold its name already. */
static bool writes_among_relatives(const struct git_sync *sync, const GPtrArray *steps, const struct resource *resource)
{
    EACH_ITEM (const struct sync_step, step, steps) {
        const struct object *object = step->declared->object;
        const struct ns *ns = object->resource == resource && !step->prunes
                                  ? forest_namespace(sync->plan->preview, object->namespace)
                                  : NULL;
        if (ns && (ns->parent || ns->children))
            return true;
    }
    return false;
}

/* Events and ResourceQuotas are read for their own sake, so they count only if they are known to propagate. */
static bool may_be_copied(const struct forest *forest, const struct resource *resource)
{
    return resource_may_propagate(resource) &&
           (mode_propagates(forest_mode(forest, resource)) ||
            (!forest_knows_mode(forest, resource) && resource != &EVENTS && resource != &RESOURCE_QUOTAS));
}

static void find_unchecked(struct git_sync *sync, const struct sync_record *record)
{
    const struct forest *preview = sync->plan->preview;
    bool moves = gives_new_ancestors(sync);
    EACH_PAIR (gap, sync->present->unreadable_resources) {
        const struct resource *resource = rest_mapper_configured(preview->rest_mapper, gap->key);
        if (!resource || !may_be_copied(preview, resource))
            continue;
        /* Without a base, what is unread was taken to be as the files have it, so any of those may be new. */
        if (moves || !same(forest_mode(sync->present, resource), forest_mode(preview, resource)) ||
            writes_among_relatives(sync, record->has_base ? record->planned : record->tried, resource))
            g_ptr_array_add(sync->unchecked, g_strdup(resource->name));
    }
}

static void find_undeclared(const struct review *review, const GPtrArray *files)
{
    g_autoptr(GHashTable) own = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) below = g_hash_table_new(NULL, NULL);
    EACH_ITEM (const struct declared, declared, files)
        if (resource_shapes_tree(declared->object->resource))
            g_hash_table_add(own, (char *)object_subject(declared->object));
    g_autoptr(GArray) rows = forest_outline(review->sync->plan->preview, NULL);
    for (guint i = 0; i < rows->len; i++) {
        const struct ns *ns = g_array_index(rows, struct outline_row, i).ns;
        bool is_own = g_hash_table_contains(own, ns->name);
        if (!is_own && !g_hash_table_contains(below, ns->parent))
            continue;
        g_hash_table_add(below, (void *)ns);
        if (!is_own)
            g_ptr_array_add(review->sync->not_in_files, g_strdup(ns->name));
    }
    names_sort(review->sync->not_in_files);
}

void sync_review(struct git_sync *sync, const struct sync_record *record)
{
    g_autoptr(GHashTable) anchors = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) moved = g_hash_table_new(g_str_hash, g_str_equal);
    struct review review = { sync, anchors, used, moved };
    EACH_ITEM (const struct declared, declared, record->files) {
        struct object *object = (struct object *)declared->object;
        if (object->resource == &ANCHORS)
            g_hash_table_insert(anchors, (char *)object->name, object);
        g_hash_table_insert(used, (char *)object_subject(object), object);
    }
    EACH_ITEM (const struct sync_step, step, record->tried)
        report_moved_anchor(&review, step);
    EACH_ITEM (const struct sync_step, step, record->tried)
        report_refusals(&review, step);
    for (guint i = 0; i < record->planned->len; i++) {
        const struct sync_step *step = record->planned->pdata[i];
        sync->has_other_edits |= !same(step->declared->object->resource->group, HNC_GROUP);
        if (step->prunes)
            report_deletions(&review, step->declared->object,
                             ((struct planned_step *)sync->plan->steps->pdata[i])->effects);
    }
    report_warnings(&review, record->planned, record->assumption);
    EACH_ITEM (const struct sync_step, step, record->tried)
        note_new_content(sync, step);
    report_new_problems(&review, record->files);
    find_undeclared(&review, record->files);
    find_unchecked(sync, record);
}
