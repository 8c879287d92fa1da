#include "model/plan/abandoned_copies.h"

#include "model/hnc/derived.h"

/* HNC's name in managedFields is that of its program. */
#define HNC_FIELD_MANAGER "manager"

enum { COPIES_NAMED = 20 };

static char *copy_title(const struct resource *resource, const char *namespace, const char *name)
{
    return g_strdup_printf("%s %s/%s", resource->kind, namespace, name);
}

static void report(struct planner *planner, const GPtrArray *titles, const char *opening)
{
    g_autofree char *names = names_text(titles, COPIES_NAMED);
    if (titles->len)
        plan_report(planner->plan, &CODE_ABANDONED_COPY, NULL, "%s, and each may be the only version: %s.", opening,
                    names);
}

/* The copies that HNC deletes, or replaces by a copy of another source. */
static GPtrArray *lost_copies(const struct planner *planner, guint first_write,
                              bool (*is_lost)(const struct planner *planner, const struct object *copy))
{
    const struct plan *plan = planner->plan;
    GPtrArray *titles = g_ptr_array_new_with_free_func(g_free);
    for (guint i = first_write; i < plan->writes->len; i++) {
        EACH_ITEM (const struct effect, effect, plan->write_effects->pdata[i]) {
            const struct object *copy = effect->kind == EFFECT_OBJECT && effect->before ? effect->subject : NULL;
            if (copy && effect->after)
                copy = forest_get(planner->before, copy->resource, effect->namespace, copy->name);
            if (copy && is_lost(planner, copy))
                g_ptr_array_add(titles, copy_title(copy->resource, effect->namespace, copy->name));
        }
    }
    return titles;
}

static bool is_abandoned(const struct planner *planner, const struct object *copy)
{
    return object_is_abandoned_copy(planner->before, copy);
}

void warn_of_abandoned_copies(struct planner *planner)
{
    g_autoptr(GPtrArray) lost = lost_copies(planner, planner->part->first_write, is_abandoned);
    report(planner, lost, "HNC will delete or overwrite copies that it no longer updates");
}

/* Roles and RoleBindings are left out: to end the access that they still give is the purpose of a repair. */
static bool is_last_copy(const struct planner *planner, const struct object *copy)
{
    const char *origin = copy->inherited_from;
    if (!origin || resource_always_propagates(copy->resource) ||
        !ns_halted_by(forest_namespace(planner->before, copy->namespace)))
        return false;
    const struct ns *home = forest_namespace(planner->live, origin);
    if (home ? home->unreadable : planner->live->partial)
        return false;
    const struct forest *forest = forest_namespace(planner->before, origin) ? planner->before : planner->live;
    bool is_deleted = !forest_namespace(planner->before, origin) && forest_node(planner->before, origin);
    return is_deleted || !forest_get(forest, copy->resource, origin, copy->name);
}

void warn_of_last_copies(struct planner *planner, const struct planned_step *step)
{
    g_autoptr(GPtrArray) lost = lost_copies(planner, step->first_write, is_last_copy);
    report(planner, lost, "HNC will delete or overwrite copies whose source no longer exists");
}

static cJSON *name_if_edited(const cJSON *copy)
{
    const cJSON *entries = json_get(json_get(copy, "metadata"), "managedFields");
    bool is_edited = !cJSON_GetArraySize(entries);
    const cJSON *entry;
    cJSON_ArrayForEach (entry, entries)
        is_edited |= !same(json_text(entry, "manager"), HNC_FIELD_MANAGER) && !json_text(entry, "subresource");
    if (!is_edited)
        return NULL;
    cJSON *name = cJSON_CreateObject();
    json_add_text(name, "namespace", json_metadata_text(copy, "namespace"));
    json_add_text(name, "name", json_metadata_text(copy, "name"));
    return name;
}

void warn_of_edited_copies(struct planner *planner, const struct resource *resource)
{
    const struct lookup *edited =
        lookups_get(planner->lookups, (struct query){ resource, .metadata_only = true, .is_polled = true,
                                                      .reduce = name_if_edited, .label_selector = INHERITED_FROM });
    if (edited->why_not)
        plan_report(planner->plan, &CODE_ABANDONED_COPY, NULL,
                    "HNC will overwrite the copies of %s, and forester could not check whether any was edited: %s",
                    resource->id, edited->why_not);
    g_autoptr(GPtrArray) overwritten = g_ptr_array_new_with_free_func(g_free);
    const cJSON *item;
    cJSON_ArrayForEach (item, edited->items) {
        const char *namespace = json_text(item, "namespace");
        const char *name = json_text(item, "name");
        const struct object *copy = forest_get(planner->after, resource, namespace, name);
        if (copy && copy->inherited_from && !object_is_abandoned_copy(planner->after, copy))
            g_ptr_array_add(overwritten, copy_title(resource, namespace, name));
    }
    report(planner, overwritten, "HNC will overwrite copies that were edited while it ignored them");
}
