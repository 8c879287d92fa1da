#include "model/plan/planner.h"

#include "model/hnc/settle.h"

/* Marks a full namespace until it has its parent, so that an interrupted creation can be told from a name in use. */
#define PENDING_PARENT "forester/pending-parent"

static void warn_of_wiped(struct planner *planner, const struct ns *existing, const struct change *change)
{
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        EACH_PAIR (own, ns_spec_meta(existing, meta))
            if (!pairs_get(change->edits[meta], own->key))
                plan_warn(planner->plan, "LabelsWiped", NULL,
                          "the %s %s=%s of %s is not on the anchor, and will be wiped", meta_noun(meta), own->key,
                          own->value, existing->name);
}

static cJSON *patch_with_values(const struct change *change)
{
    cJSON *patch = cJSON_CreateObject();
    patch_spec_meta(patch, NULL, change->edits);
    return patch;
}

static bool create_full(struct planner *planner, const struct change *change, const struct ns *existing)
{
    const char *name = change->namespace;
    const char *mark = change->parent ? change->parent : "";
    bool resumes = existing && same(pairs_get(existing->self->meta[META_ANNOTATION], PENDING_PARENT), mark);
    if (!resumes &&
        !planner_write(planner, WRITE_CREATE, &NAMESPACES, NULL, name, patch_annotation(PENDING_PARENT, mark)))
        return false;
    if (forest_node(planner->after, name)->children)
        settle(planner->after); /* its orphans wake while it is still a root */
    cJSON *patch = patch_with_values(change);
    json_add_text_or_null(json_section(patch, "spec"), "parent", change->parent);
    return planner_write(planner, WRITE_PATCH, &HIERARCHIES, name, HIERARCHY_NAME, patch) &&
           planner_write(planner, WRITE_PATCH, &NAMESPACES, NULL, name, patch_annotation(PENDING_PARENT, NULL));
}

static void plan_create(struct planner *planner, const struct change *change)
{
    if (!*change->namespace) {
        plan_refuse(planner->plan, "InvalidName", "", "the name must not be empty");
        return;
    }
    if (planner->part > 0 && change->parent && !forest_namespace(planner->after, change->parent))
        settle(planner->after); /* an earlier part may have brought the parent about */
    if ((change->parent || !change->full) && !planner_namespace(planner, change->parent ? change->parent : ""))
        return;
    const struct ns *existing = forest_namespace(planner->after, change->namespace);
    if (existing && !change->full && same(ns_subnamespace_of(existing), change->parent) && !ns_anchor(existing))
        warn_of_wiped(planner, existing, change);
    /* Deleting an anchor that was made for an existing namespace would delete the namespace too. */
    struct change *undo = change_new(existing && !change->full ? &CHANGE_CONVERT : &CHANGE_DELETE, change->namespace);
    undo->full = true;
    planner_undo_with(planner, undo);
    if (change->full ? create_full(planner, change, existing)
                     : planner_write(planner, WRITE_CREATE, &ANCHORS, change->parent, change->namespace,
                                     patch_with_values(change)))
        planner_warn_overridden(planner, change);
}

static char *title(const struct change *change, const char *subject)
{
    return g_strdup_printf("Create %snamespace %s%s%s", change->full ? "full " : "sub", subject,
                           change->parent ? " in " : "", change->parent ? change->parent : "");
}

const struct change_type CHANGE_CREATE = { .title = title, .plan = plan_create };
