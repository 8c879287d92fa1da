#include "model/plan/planner.h"

#include "model/changes/clone.h"
#include "model/plan/resume.h"

static void warn_of_wiped(struct planner *planner, const struct ns *existing, const struct change *change)
{
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        EACH_PAIR (own, ns_spec_meta(existing, meta))
            if (!pairs_get(change->edits[meta], own->key))
                plan_report(planner->plan, &CODE_LABELS_WIPED, NULL,
                            "the %s %s=%s of %s is not on the anchor, and will be wiped", meta_noun(meta), own->key,
                            own->value, existing->name);
}

static cJSON *patch_with_values(const struct change *change, const struct object *holder)
{
    cJSON *patch = cJSON_CreateObject();
    patch_spec_meta(patch, holder, change->edits);
    return patch;
}

static bool has_values(const struct ns *ns, const struct change *change)
{
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        EACH_PAIR (edit, change->edits[meta])
            if (!same(pairs_get(ns_spec_meta(ns, meta), edit->key), edit->value))
                return false;
    return true;
}

static bool create_full(struct planner *planner, const struct change *change, const struct ns *existing)
{
    const char *name = change->namespace;
    const char *mark = change->parent ? change->parent : "";
    bool resumes = existing && same(pairs_get(existing->self->meta[META_ANNOTATION], PENDING_PARENT), mark);
    if (!resumes &&
        !planner_write(planner, WRITE_CREATE, &NAMESPACES, NULL, name, patch_annotation(PENDING_PARENT, mark)))
        return false;
    /* Below a halted ancestor, HNC would refuse even a write that changes nothing. */
    if (!resumes || !same(ns_parent_name(existing), change->parent) || !has_values(existing, change)) {
        cJSON *patch = patch_with_values(change, resumes ? existing->hierarchy : NULL);
        json_add_text_or_null(json_section(patch, "spec"), "parent", change->parent);
        if (!planner_write(planner, WRITE_PATCH, &HIERARCHIES, name, HIERARCHY_NAME, patch))
            return false;
    }
    return planner_write(planner, WRITE_PATCH, &NAMESPACES, NULL, name, patch_annotation(PENDING_PARENT, NULL));
}

static bool was_created(struct planner *planner, const struct ns *existing, const struct change *change)
{
    bool lacks_anchor = existing && !change->full && ns_subnamespace_of(existing) && !ns_anchor(existing);
    if (!planner->is_resumable || !ns_stands(existing) || lacks_anchor ||
        !same(ns_parent_name(existing), change->parent))
        return false;
    if (change->full == (ns_subnamespace_of(existing) != NULL) || !has_values(existing, change))
        plan_report(planner->plan, &CODE_EXISTS_OTHERWISE, change->namespace,
                    "%s is there already and is left as it is, though its kind or its values are not those given",
                    change->namespace);
    return true;
}

static void plan_create(struct planner *planner, const struct change *change)
{
    if (!*change->namespace) {
        plan_report(planner->plan, &CODE_INVALID_NAME, "", "the name must not be empty");
        return;
    }
    if ((change->parent || !change->full) && !planner_namespace(planner, change->parent ? change->parent : ""))
        return;
    const struct ns *existing = forest_namespace(planner->after, change->namespace);
    if (was_created(planner, existing, change))
        return;
    if (existing && !change->full && same(ns_subnamespace_of(existing), change->parent) && !ns_anchor(existing))
        warn_of_wiped(planner, existing, change);
    /* Deleting an anchor that was made for an existing namespace would delete the namespace too. */
    struct change *undo = change_new(existing && !change->full ? &CHANGE_CONVERT : &CHANGE_DELETE, change->namespace);
    undo->full = true;
    planner_undo_with(planner, undo);
    if (change->full ? create_full(planner, change, existing)
                     : planner_write(planner, WRITE_CREATE, &ANCHORS, change->parent, change->namespace,
                                     patch_with_values(change, NULL)))
        planner_warn_overridden(planner, change);
}

static char *title(const struct change *change, const char *subject)
{
    if (change->like)
        return g_strdup_printf("Create %s like %s%s%s", subject, change->like, change->parent ? " in " : "",
                               change->parent ? change->parent : "");
    return g_strdup_printf("Create %snamespace %s%s%s", change->full ? "full " : "sub", subject,
                           change->parent ? " in " : "", change->parent ? change->parent : "");
}

const struct change_type CHANGE_CREATE = { .title = title, .plan = plan_create, .expand = clone_parts };
