#include "model/plan/planner.h"

#include "model/hnc/quota.h"
#include "model/plan/abandoned_copies.h"

enum { NAMES_IN_A_WARNING = 12, WARNINGS_OF_A_KIND = 50 };

static bool drops_network_policy(const struct planner *planner G_GNUC_UNUSED, const struct effect *effect)
{
    return effect->kind == EFFECT_OBJECT && !effect->after && effect->subject->resource == &NETWORK_POLICIES;
}

static bool replaces_network_policy(const struct planner *planner G_GNUC_UNUSED, const struct effect *effect)
{
    return effect->kind == EFFECT_OBJECT && effect->before && effect->after && !effect_overwrites(effect) &&
           effect->subject->resource == &NETWORK_POLICIES;
}

/* The namespaces with an effect that `concerns` picks, in words; NULL if there are none. */
static char *namespaces_where(const struct planner *planner, const struct planned_step *step,
                              bool (*concerns)(const struct planner *planner, const struct effect *effect))
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    /* Traffic gets in even while a policy is gone only between two writes. */
    bool on_the_way = concerns == drops_network_policy;
    for (guint i = 0; i < (on_the_way ? step->write_count : 1); i++)
        EACH_ITEM (const struct effect, effect,
                   on_the_way ? planner->plan->write_effects->pdata[step->first_write + i] : step->effects)
            if (concerns(planner, effect))
                g_ptr_array_add(names, effect->namespace);
    if (!names->len)
        return NULL;
    names_sort(names);
    guint kept = 0;
    EACH_ITEM (char, name, names)
        if (!kept || !same(name, names->pdata[kept - 1]))
            names->pdata[kept++] = name;
    g_ptr_array_set_size(names, (int)kept);
    return names_text(names, NAMES_IN_A_WARNING);
}

/* Write by write, as the step's own effects would hide an object that is overwritten and then removed. */
static void warn_of_overwrites(struct plan *plan, const struct planned_step *step)
{
    guint count = 0;
    for (guint i = step->first_write; i < step->first_write + step->write_count; i++) {
        EACH_ITEM (const struct effect, effect, plan->write_effects->pdata[i]) {
            if (!effect_overwrites(effect))
                continue;
            const char *kind = effect->subject->resource->kind;
            g_ptr_array_add(plan->losses,
                            g_strdup_printf("%s's own %s %s", effect->namespace, kind, effect->subject->name));
            if (++count <= WARNINGS_OF_A_KIND)
                plan_report(plan, &CODE_OVERWRITE, NULL, "%s %s/%s will be overwritten by the one in %s.%s", kind,
                            effect->namespace, effect->subject->name, effect->after,
                            count == 1 ? " HNC does not prevent this." : "");
        }
    }
    if (count > WARNINGS_OF_A_KIND)
        plan_report(plan, &CODE_OVERWRITE, NULL, "%u more objects will be overwritten.", count - WARNINGS_OF_A_KIND);
    plan->overwrites += count;
}

static bool orphans(const struct planner *planner G_GNUC_UNUSED, const struct effect *effect)
{
    return effect_orphans(effect);
}

static bool is_adopted(const struct planner *planner, const struct effect *effect)
{
    return effect->kind == EFFECT_CONDITION && same(effect->before, PARENT_MISSING) &&
           same(ns_parent_name(forest_node(planner->before, effect->namespace)),
                ns_parent_name(forest_node(planner->after, effect->namespace)));
}

static bool enters_halted_tree(const struct planner *planner, const struct effect *effect)
{
    return effect->kind == EFFECT_PARENT && ns_halted_by(forest_namespace(planner->after, effect->namespace));
}

static bool comes_under_cascade(const struct planner *planner, const struct effect *effect)
{
    if (effect->kind != EFFECT_PARENT)
        return false;
    const struct ns *was = forest_namespace(planner->before, effect->namespace);
    const struct ns *is = forest_namespace(planner->after, effect->namespace);
    return was && is && !ns_cascade_source(was) && ns_cascade_source(is);
}

static bool comes_under_unseen(const struct planner *planner, const struct effect *effect)
{
    return planner->live->partial && effect->kind == EFFECT_PARENT && effect->after &&
           !forest_namespace(planner->after, effect->after);
}

static const struct {
    bool (*concerns)(const struct planner *planner, const struct effect *effect);
    const struct code *code;
    const char *before_names, *after_names;
} hazards[] = {
    { drops_network_policy, &CODE_NETWORK_POLICY_DROPPED, "A NetworkPolicy will be removed from ",
      ", which may allow more traffic." },
    { orphans, &CODE_ORPHANS, "Propagation will halt in ",
      ", whose parent will be missing. Whoever creates a namespace of that name becomes the parent." },
    { is_adopted, &CODE_ADOPTS, "The new namespace becomes the parent of ",
      ", whose parent of that name was missing." },
    { enters_halted_tree, &CODE_HALTED_TREE, "This puts ",
      " in a halted tree. Nothing is propagated there, and it cannot be moved until the tree is repaired." },
    { comes_under_cascade, &CODE_CASCADING_ANCESTOR, "An ancestor's cascading deletion will apply to ",
      ", so one deletion can then delete all its subnamespaces." },
    { comes_under_unseen, &CODE_UNREAD, "You cannot read the new parent of ",
      ", so this preview does not show what it will inherit." },
};

static void review_limit(struct planner *planner, const struct limit *limit, const struct ns *moved)
{
    const struct object *quota = limit->quota;
    struct limit was;
    struct quantity moved_use;
    if (!limit_read(&was, forest_get(planner->before, quota->resource, quota->namespace, quota->name),
                    limit->resource) ||
        ns_is_within(forest_node(planner->before, moved->name), forest_node(planner->before, quota->namespace)))
        return;
    if (quota_is_scoped(quota) || !subtree_usage(moved, limit->resource, &moved_use)) {
        plan_report(planner->plan, &CODE_QUOTA_UNKNOWN, NULL,
                    "Quota %s/%s will apply to %s. Its usage is unknown, so the quota may be exceeded.",
                    quota->namespace, quota->name, moved->name);
        return;
    }
    g_autofree char *before = quantity_format_like(was.used, limit->hard);
    g_autofree char *after = quantity_format_like(limit->used, limit->hard);
    g_autofree char *text = g_strdup_printf("Quota %s/%s: %s %s → %s of %s", quota->namespace, quota->name,
                                            limit->resource, before, after, pairs_get(quota->hard, limit->resource));
    g_autofree char *subject = g_strjoin("/", quota->namespace, quota->name, limit->resource, NULL);
    if (limit_is_exceeded(limit))
        plan_report(planner->plan, &CODE_OVER_QUOTA, subject,
                    "%s. That is over the limit, so new Pods will be refused.", text);
    else if (!same(before, after) && !g_ptr_array_find_with_equal_func(planner->plan->notes, text, g_str_equal, NULL))
        planner_note(planner, "%s", text);
}

static void warn_of_quotas(struct planner *planner, const struct planned_step *step)
{
    EACH_ITEM (const struct effect, effect, step->effects) {
        const struct ns *moved =
            effect->kind == EFFECT_PARENT ? forest_namespace(planner->after, effect->namespace) : NULL;
        if (!moved || !forest_namespace(planner->before, moved->name))
            continue;
        g_autoptr(GArray) limits = ns_limits(moved->parent);
        for (guint i = 0; i < limits->len; i++)
            review_limit(planner, &g_array_index(limits, struct limit, i), moved);
    }
}

static void warn_of_owners(struct plan *plan, const struct planned_step *step)
{
    const struct object *first = NULL;
    guint count = 0;
    for (guint i = step->first_write; i < step->first_write + step->write_count; i++) {
        const struct write *write = plan->writes->pdata[i];
        if (write->base && object_gitops_owner(write->base) && write->base != first) {
            first = first ? first : write->base;
            count++;
        }
    }
    if (!first)
        return;
    g_autofree char *title = object_title(first);
    g_autofree char *more = count > 1 ? g_strdup_printf(" (and %u more)", count - 1) : g_strdup("");
    plan_report(plan, &CODE_GITOPS, NULL, "%s owns %s%s, and may revert this change. Commit the manifests instead.",
                object_gitops_owner(first), title, more);
}

void warn_of_hazards(struct planner *planner, const struct planned_step *step)
{
    warn_of_overwrites(planner->plan, step);
    warn_of_last_copies(planner, step);
    for (size_t i = 0; i < G_N_ELEMENTS(hazards); i++) {
        g_autofree char *names = namespaces_where(planner, step, hazards[i].concerns);
        if (names)
            plan_report(planner->plan, hazards[i].code, NULL, "%s%s%s", hazards[i].before_names, names,
                        hazards[i].after_names);
    }
    g_autofree char *replaced = namespaces_where(planner, step, replaces_network_policy);
    if (replaced)
        planner_note(planner, "A NetworkPolicy in %s will come from another ancestor, so its rules may change.",
                     replaced);
    warn_of_quotas(planner, step);
    warn_of_owners(planner->plan, step);
}
