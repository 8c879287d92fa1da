/* Creates a subtree with the shape, the labels, the annotations and the quotas of another. */
#include "model/changes/common.h"

/* The model's name is replaced where it stands between dashes, or else at either end. NULL if it does neither. */
static char *renamed(const char *name, const char *model, const char *replacement)
{
    g_autofree char *padded = g_strconcat("-", name, "-", NULL);
    g_autofree char *word = g_strconcat("-", model, "-", NULL);
    const char *found = strstr(padded, word);
    size_t length = strlen(model);
    if (found)
        return g_strdup_printf("%.*s%s%s", (int)(found - padded), name, replacement, name + (found - padded) + length);
    if (g_str_has_prefix(name, model))
        return g_strconcat(replacement, name + length, NULL);
    return g_str_has_suffix(name, model) ? g_strdup_printf("%.*s%s", (int)(strlen(name) - length), name, replacement)
                                         : NULL;
}

static char *new_name(const struct change *create, const char *name)
{
    char *replaced = renamed(name, create->like, create->namespace);
    return replaced ? replaced : g_strconcat(create->namespace, "-", name, NULL);
}

static struct change *creation_like(struct planner *planner, const struct change *create, const struct ns *ns)
{
    struct change *part = change_recreating(ns);
    bool is_top = same(ns->name, create->like);
    text_replace(&part->namespace, new_name(create, ns->name));
    text_replace(&part->parent, is_top ? g_strdup(create->parent) : new_name(create, ns->parent->name));
    part->full = !ns_subnamespace_of(ns) || (is_top && (create->full || !create->parent));
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        pairs_edit(&part->edits[meta], is_top ? create->edits[meta] : NULL);
        EACH_PAIR (pair, part->edits[meta]) {
            g_autofree char *value = renamed(pair->value, create->like, create->namespace);
            if (value)
                plan_report(planner->plan, &CODE_NAMES_THE_MODEL, NULL, "%s gets the %s %s=%s as it is, which names %s",
                            part->namespace, meta_noun(meta), pair->key, pair->value, create->like);
        }
    }
    return part;
}

static struct change *quotas_like(struct planner *planner, const struct change *create, const struct ns *ns)
{
    struct change *parts = NULL;
    EACH_VALUE (const struct object, quota, ns->objects) {
        if (quota->resource != &HIERARCHICAL_QUOTAS)
            continue;
        if (quota->unknown_fields) {
            plan_report(planner->plan, &CODE_QUOTA_NOT_COPIED, NULL,
                        "quota %s/%s is not copied, as it has more than limits: %s", ns->name, quota->name,
                        quota->unknown_fields);
            continue;
        }
        g_autofree char *namespace = new_name(create, ns->name);
        struct change *part = change_new(&CHANGE_QUOTA, namespace);
        char *name = renamed(quota->name, create->like, create->namespace);
        part->name = name ? name : g_strdup(quota->name);
        part->limits = pairs_copy(quota->hard);
        parts = change_join(parts, part);
    }
    return parts;
}

static struct change *expand_clone(struct planner *planner, const struct change *create)
{
    const struct ns *model = planner_managed_namespace(planner, create->like);
    if (!model)
        return NULL;
    struct change *parts = NULL;
    struct change **end = &parts;
    g_autoptr(GPtrArray) subtree = ns_subtree(model);
    /* An earlier run's work, inside the model, is no part of the model. */
    const struct ns *copy = planner->is_resumable ? forest_namespace(planner->after, create->namespace) : NULL;
    EACH_ITEM (const struct ns, ns, subtree) {
        if (ns->unreadable)
            plan_report(planner->plan, &CODE_UNREADABLE, create->like, "you may not read %s, so it cannot be copied",
                        ns->name);
        if (ns->self->deleting || (copy && copy != model && ns_is_within(ns, copy) && !ns_is_within(model, copy)))
            continue;
        for (*end = change_join(creation_like(planner, create, ns), quotas_like(planner, create, ns)); *end;)
            end = &(*end)->next;
    }
    planner_note(planner,
                 "Secrets and RoleBindings of %s are not copied, nor any other object, nor cascading deletion: %s gets "
                 "only what its ancestors hand down",
                 create->like, create->namespace);
    if (!parts)
        plan_report(planner->plan, &CODE_TERMINATING, create->like, "%s is being deleted", create->like);
    return parts;
}

static char *title(const struct change *change, const char *subject)
{
    return g_strdup_printf("Create %s like %s%s%s", subject, change->like, change->parent ? " in " : "",
                           change->parent ? change->parent : "");
}

/* Nothing here knows all that the copy contains, so only the start of a later step shows that it is complete. */
static void expect(struct expectations *all, const struct change *change)
{
    expect_unknown(all, change);
    expect_parent(all, change->namespace, change->parent);
    expect_created(all, change->namespace);
    expect_edits(all, change);
}

const struct change_type CHANGE_CLONE = {
    .traits = SETS_PARENT | CREATES_NAMESPACE,
    .title = title,
    .to_argv = create_to_argv,
    .needs = needs_only_tree,
    .expand = expand_clone,
    .expect = expect,
    .awaited_status = awaits_tree_labels,
    .shows_hnc_acting = effects_show_hnc_acting,
};
