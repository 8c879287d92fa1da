/* Sets and removes managed labels and annotations. */
#include "model/changes/common.h"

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
                from = "an ancestor that you cannot read";
            }
            if (from && edit->value && !same(value, edit->value))
                plan_report(planner->plan, &CODE_OVERRIDDEN, edit->key,
                            "This value has no effect: %s=%s from %s overrides it.", edit->key, value, from);
            else if (from && !edit->value)
                plan_report(planner->plan, &CODE_INHERITED_WARNING, edit->key,
                            "%s=%s stays, because it is inherited from %s.", edit->key, value, from);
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
                            "%s is managed by %s, so %s=%s on the Namespace stays until it is changed there.", ns->name,
                            ns_external_manager(ns), edit->key, value);
            else if (!value && edit->value && meta == META_LABEL)
                planner_note_loss(planner,
                                  "%s without the label %s, as HNC removes no label from an external namespace",
                                  ns->name, edit->key);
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
                    "The labels and annotations of %s are set on its SubnamespaceAnchor in %s, which you cannot read.",
                    ns->name, ns->parent->name);
        return;
    }
    cJSON *patch = cJSON_CreateObject();
    patch_spec_meta(patch, holder, change->edits);
    struct change *undo = change_new(&CHANGE_META, ns->name);
    undo_spec_meta(undo, holder, change->edits);
    planner_undo_with(planner, undo);
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        EACH_PAIR (edit, undo->edits[meta])
            if (edit->value && !forest_manages_key(planner->after, meta, edit->key))
                planner_note_loss(planner, "the %s %s of %s, which HNC does not manage", meta_noun(meta), edit->key,
                                  ns->name);
    if (ns_external_manager(ns))
        warn_of_external(planner, ns, change);
    if (planner_patch(planner, on_anchor ? &ANCHORS : &HIERARCHIES, on_anchor ? ns->parent->name : ns->name,
                      on_anchor ? ns->name : HIERARCHY_NAME, patch))
        planner_warn_overridden(planner, change);
}

static char *title(const struct change *change, const char *subject)
{
    if (change->edits[META_LABEL] && change->edits[META_ANNOTATION])
        return g_strdup_printf("Label and annotate %s", subject);
    return g_strdup_printf("%s %s", change->edits[META_ANNOTATION] ? "Annotate" : "Label", subject);
}

void expect_edits(struct expectations *all, const struct change *change)
{
    const struct ns *ns = forest_namespace(expectations_forest(all), change->namespace);
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        EACH_PAIR (edit, change->edits[meta])
            expect_fact(all, change->namespace, g_strjoin(" ", meta_noun(meta), edit->key, NULL),
                        ns && same(pairs_get(ns_spec_meta(ns, meta), edit->key), edit->value));
}

static bool edits_anchor(const struct ns *ns, const struct change *change)
{
    return ns && ns_anchor(ns) && (change->edits[META_LABEL] || change->edits[META_ANNOTATION]);
}

char *awaits_edits(const struct change *change, const struct forest *live, struct lookups *lookups G_GNUC_UNUSED)
{
    const struct ns *ns = ns_with_status(live, change->namespace);
    for (enum meta meta = 0; meta < META_COUNT && edits_anchor(ns, change); meta++)
        if (!pairs_equal(ns->hierarchy ? ns->hierarchy->own[meta] : NULL, ns_anchor(ns)->own[meta]))
            return g_strdup_printf("the HierarchyConfiguration of %s, from its anchor", ns->name);
    return NULL;
}

static bool shows_hnc_acting(const struct change *change, const struct forest *live, const GPtrArray *effects)
{
    return effects_show_hnc_acting(change, live, effects) ||
           edits_anchor(forest_namespace(live, change->namespace), change);
}

static struct change *parse(enum meta meta, const struct arguments *arguments, GError **error)
{
    g_autoptr(GPtrArray) namespaces = g_ptr_array_new();
    char **word = arguments->words;
    for (; *word && !word_is_edit(*word); word++)
        g_ptr_array_add(namespaces, *word);
    if (!namespaces->len || !*word) {
        usage_fail(error, "give the namespaces, then each %s as KEY=VALUE, or KEY- to remove it", meta_noun(meta));
        return NULL;
    }
    g_ptr_array_add(namespaces, NULL);
    g_autoptr(change) edit = change_new(&CHANGE_META, NULL);
    if (!arguments_read_edits(arguments, edit, true, error) || !edits_read(&edit->edits[meta], word, true, error))
        return NULL;
    return change_for_each(edit, (const char *const *)namespaces->pdata);
}

static struct change *parse_label(const struct arguments *arguments, GError **error)
{
    return parse(META_LABEL, arguments, error);
}

static struct change *parse_annotate(const struct arguments *arguments, GError **error)
{
    return parse(META_ANNOTATION, arguments, error);
}

static void to_argv(struct argv *argv, const struct change *change)
{
    bool has_labels = change->edits[META_LABEL] != NULL;
    argv_begin(argv, has_labels ? "label" : "annotate", change);
    argv_add_edits(argv, NULL, change->edits[META_LABEL]);
    argv_add_edits(argv, has_labels ? "--annotation" : NULL, change->edits[META_ANNOTATION]);
}

/* clang-format off */
static const struct change_flag flags[] = {
    EDIT_FLAGS,
    { 0 },
};

static const struct change_command commands[] = {
    { { "label", "NAMESPACE... K=V... K-...", "Set and remove managed labels", 0, 2, -1, -1, NULL, flags,
        "label shop team=retail\n"
        "label web payments team-" }, parse_label },
    { { "annotate", "NAMESPACE... K=V... K-...", "Set and remove managed annotations", 0, 2, -1, -1, NULL, flags,
        "annotate shop linkerd.io/inject=enabled" }, parse_annotate },
    { { 0 }, NULL },
};
/* clang-format on */

const struct change_type CHANGE_META = {
    .traits = TAKES_MANY_NAMESPACES,
    .commands = commands,
    .title = title,
    .to_argv = to_argv,
    .needs = needs_only_tree,
    .plan = plan_meta,
    .expect = expect_edits,
    .awaited_status = awaits_edits,
    .shows_hnc_acting = shows_hnc_acting,
};
