/* Managed labels and annotations. */
#include "model/plan/planner.h"

void patch_spec_meta(cJSON *patch, const struct object *holder, struct pair *const edits[META_COUNT])
{
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        if (!edits[meta])
            continue;
        g_autoptr(pair) list = pairs_copy(holder ? holder->own[meta] : NULL);
        pairs_edit(&list, edits[meta]);
        cJSON_AddItemToObject(json_section(patch, "spec"), meta_field(meta),
                              list ? pairs_to_list(list) : cJSON_CreateNull());
    }
}

void undo_spec_meta(struct change *undo, const struct object *holder, struct pair *const edits[META_COUNT])
{
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        EACH_PAIR (edit, edits[meta])
            pairs_set(&undo->edits[meta], edit->key, holder ? pairs_get(holder->own[meta], edit->key) : NULL);
}

cJSON *patch_annotation(const char *key, const char *value)
{
    cJSON *patch = cJSON_CreateObject();
    json_add_text_or_null(json_section(json_section(patch, "metadata"), "annotations"), key, value);
    return patch;
}

void planner_warn_overridden(struct planner *planner, const struct change *change)
{
    const struct ns *ns = forest_node(planner->after, change->namespace);
    const struct ns *parent = ns->self ? ns_inherits_from(ns) : forest_node(planner->after, change->parent);
    const struct ns *top = parent ? parent : ns;
    while (ns_inherits_from(top))
        top = top->parent;
    const struct ns *unseen = ns_is_out_of_sight(top->parent) ? top->parent : NULL;
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        g_auto(inherited) above = ns_in_force(change->edits[meta] ? parent : NULL, meta);
        EACH_PAIR (edit, change->edits[meta]) {
            const char *value = pairs_get(above.values, edit->key);
            const char *from = pairs_get(above.sources, edit->key);
            if (unseen && pairs_get(ns_spec_meta(unseen, meta), edit->key)) {
                value = pairs_get(ns_spec_meta(unseen, meta), edit->key);
                from = "an ancestor that you cannot see";
            }
            if (from && edit->value && !same(value, edit->value))
                plan_report(planner->plan, &CODE_OVERRIDDEN, edit->key, "%s=%s from %s wins over this value", edit->key,
                            value, from);
            else if (from && !edit->value)
                plan_report(planner->plan, &CODE_INHERITED_WARNING, edit->key, "%s=%s stays, as it comes from %s",
                            edit->key, value, from);
        }
    }
}

/* HNC takes every managed key on an external Namespace for the other manager's, even one that it put there itself. */
static void warn_of_external(struct planner *planner, const struct ns *ns, const struct change *change)
{
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        EACH_PAIR (edit, change->edits[meta]) {
            const char *value = pairs_get(ns->self->meta[meta], edit->key);
            if (value && !same(value, edit->value))
                plan_report(planner->plan, &CODE_EXTERNAL_WARNING, edit->key,
                            "%s is managed by %s, so %s=%s on the Namespace stays until it is changed there", ns->name,
                            ns_external_manager(ns), edit->key, value);
            else if (!value && edit->value && meta == META_LABEL)
                g_ptr_array_add(planner->plan->losses,
                                g_strdup_printf("the absence of %s from the external %s", edit->key, ns->name));
        }
    }
}

static void plan_meta(struct planner *planner, const struct change *change)
{
    const struct ns *ns = planner_namespace(planner, change->namespace);
    if (!ns)
        return;
    const struct object *holder = ns_meta_holder(ns);
    bool on_anchor = ns_anchor(ns) != NULL;
    if (!on_anchor && ns_subnamespace_of(ns) && ns_is_out_of_sight(ns->parent)) {
        plan_report(planner->plan, &CODE_UNREADABLE, NULL,
                    "the values of %s are set on its anchor in %s, which you cannot read", ns->name, ns->parent->name);
        return;
    }
    cJSON *patch = cJSON_CreateObject();
    patch_spec_meta(patch, holder, change->edits);
    struct change *undo = change_new(&CHANGE_META, ns->name);
    undo_spec_meta(undo, holder, change->edits);
    planner_undo_with(planner, undo);
    if (ns_external_manager(ns))
        warn_of_external(planner, ns, change);
    if (planner_write(planner, WRITE_PATCH, on_anchor ? &ANCHORS : &HIERARCHIES,
                      on_anchor ? ns->parent->name : ns->name, on_anchor ? ns->name : HIERARCHY_NAME, patch))
        planner_warn_overridden(planner, change);
}

static char *title(const struct change *change, const char *subject)
{
    if (change->edits[META_LABEL] && change->edits[META_ANNOTATION])
        return g_strdup_printf("Label and annotate %s", subject);
    return g_strdup_printf("%s %s", change->edits[META_ANNOTATION] ? "Annotate" : "Label", subject);
}

const struct change_type CHANGE_META = { .title = title, .plan = plan_meta };
