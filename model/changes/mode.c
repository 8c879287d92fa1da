/* A resource's entry in the HNCConfiguration. */
#include "model/plan/planner.h"

#include "model/forest/object_json.h"

/* The entries are edited in place, so that their other fields and their order survive. */
static cJSON *patch_entry(const struct object *config, const char *listed_as, const struct resource *resource,
                          const char *mode)
{
    g_autoptr(cJSON) json = config ? object_to_json(config) : NULL;
    const struct pair *modes = config ? config->modes : NULL;
    cJSON *entries = cJSON_CreateArray();
    const cJSON *entry;
    cJSON_ArrayForEach (entry, json_get(json_get(json, "spec"), "resources")) {
        const char *group = json_text(entry, "group");
        g_autofree char *id = g_strjoin(".", json_text(entry, "resource"), group && *group ? group : NULL, NULL);
        if (same(id, listed_as) && !mode)
            continue;
        cJSON *kept = cJSON_Duplicate(entry, true);
        if (same(id, listed_as) && !same(pairs_get(modes, id), mode)) {
            cJSON_DeleteItemFromObjectCaseSensitive(kept, "mode");
            json_add_text(kept, "mode", mode);
        }
        cJSON_AddItemToArray(entries, kept);
    }
    if (!listed_as && mode) {
        cJSON *added = json_append_object(entries);
        json_add_text(added, "group", *resource->group ? resource->group : NULL);
        json_add_text(added, "resource", resource->name);
        json_add_text(added, "mode", mode);
    }
    cJSON *patch = cJSON_CreateObject();
    if (!entries->child) {
        cJSON_Delete(entries);
        entries = cJSON_CreateNull();
    }
    cJSON_AddItemToObject(json_section(patch, "spec"), "resources", entries);
    return patch;
}

static void warn_of_copies(struct planner *planner, const struct resource *resource, const char *mode)
{
    g_autoptr(GPtrArray) objects = forest_list(planner->before, resource, NULL);
    guint copies = 0;
    EACH_ITEM (const struct object, held, objects)
        copies += held->inherited_from != NULL;
    if (objects->len && same(forest_mode(planner->before, resource), MODE_IGNORE) &&
        !same(forest_mode(planner->after, resource), MODE_IGNORE))
        g_ptr_array_add(planner->plan->losses,
                        g_strdup_printf("the copies of %s as they were, since Ignore leaves them alone", resource->id));
    if (same(mode, MODE_REMOVE) && copies)
        plan_report(planner->plan, &CODE_COPIES_REMOVED, NULL,
                    "Remove mode DELETES the copies of %s everywhere: %u now", resource->id, copies);
    else if (same(forest_mode(planner->after, resource), MODE_IGNORE) && copies)
        planner_note(planner, "%u existing %s, no longer updated or protected", copies,
                     copies == 1 ? "copy stays" : "copies stay");
}

static bool is_configurable(struct planner *planner, const struct resource *resource, const struct change *change)
{
    if (resource_always_propagates(resource))
        plan_report(
            planner->plan, &CODE_ALWAYS_PROPAGATED, change->resource,
            "%s always propagate. To hold one back, give it an exception: propagate %s/NAME -n NAMESPACE --none",
            resource->name, resource->name);
    else if (!resource_may_propagate(resource))
        plan_report(planner->plan, &CODE_NOT_PROPAGATABLE, change->resource, "forester cannot preview propagating %s",
                    resource->id);
    return !planner_has_refused(planner);
}

static void plan_mode(struct planner *planner, const struct change *change)
{
    const struct object *config = planner->after->config;
    if (forest_why_unreadable(planner->live, &HNC_CONFIGS)) {
        plan_report(planner->plan, &CODE_UNREADABLE, NULL, "you may not read the HNCConfiguration");
        return;
    }
    /* An entry that should never have been there can always be taken out. */
    if (!change->value && config && pairs_find(config->modes, change->resource) &&
        !rest_mapper_configured(planner->live->rest_mapper, change->resource)) {
        planner_write(planner, WRITE_PATCH, &HNC_CONFIGS, NULL, HNC_CONFIG_NAME,
                      patch_entry(config, change->resource, NULL, NULL));
        return;
    }
    const char *silent = rest_mapper_silent_group(planner->live->rest_mapper, change->resource);
    if (silent && !rest_mapper_find(planner->live->rest_mapper, change->resource)) {
        plan_report(planner->plan, &CODE_UNREADABLE, change->resource,
                    "\"%s\" is not among the resources that the server has described, but it did not describe %s",
                    change->resource, *silent ? silent : "its core group");
        return;
    }
    const struct resource *resource = planner_resource(planner, change->resource);
    const struct pair *entry = resource ? forest_mode_entry(planner->after, resource) : NULL;
    if (!resource || (!(entry && !change->value) && !is_configurable(planner, resource, change)))
        return;
    struct change *undo = change_new(&CHANGE_MODE, NULL);
    undo->resource = g_strdup(resource->id);
    undo->value = g_strdup(entry ? entry->value : NULL);
    planner_undo_with(planner, undo);
    if (planner_write(planner, WRITE_PATCH, &HNC_CONFIGS, NULL, HNC_CONFIG_NAME,
                      patch_entry(config, entry ? entry->key : NULL, resource, change->value)) &&
        planner->part_has_writes)
        warn_of_copies(planner, resource, change->value);
}

static char *title(const struct change *change, const char *subject G_GNUC_UNUSED)
{
    return change->value ? g_strdup_printf("Set %s to %s", change->resource, change->value)
                         : g_strdup_printf("Unset the mode of %s", change->resource);
}

const struct change_type CHANGE_MODE = { .whole_forest = true, .title = title, .plan = plan_mode };
