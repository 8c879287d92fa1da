/* Sets or removes a resource's entry in the HNCConfiguration. */
#include "model/changes/common.h"

#include "model/forest/object_json.h"
#include "model/plan/abandoned_copies.h"
#include "model/plan/records.h"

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

static guint count_copies(const struct forest *forest, const struct resource *resource)
{
    g_autoptr(GPtrArray) objects = forest_list(forest, resource, NULL);
    guint copies = 0;
    EACH_ITEM (const struct object, object, objects)
        copies += object->inherited_from != NULL;
    return copies;
}

static struct change *setting(const struct resource *resource, const char *mode)
{
    struct change *change = change_new(&CHANGE_MODE, NULL);
    change->resource = g_strdup(resource->id);
    change->value = g_strdup(mode);
    return change;
}

static bool starts_copying(const struct forest *forest, const struct resource *resource, const char *mode)
{
    return mode && mode_propagates(mode) && same(forest_mode(forest, resource), MODE_IGNORE);
}

/* Ignore leaves copies where they are, so an undo has HNC remove them first. If there are older copies, which must
 * stay, it deletes the new ones one by one instead. */
static struct change *inverse(const struct forest *forest, const struct resource *resource, const char *mode)
{
    const struct pair *entry = forest_mode_entry(forest, resource);
    struct change *undo = setting(resource, entry ? entry->value : NULL);
    bool removes_all = starts_copying(forest, resource, mode) && !count_copies(forest, resource);
    return removes_all ? change_join(setting(resource, MODE_REMOVE), undo) : undo;
}

/* Whether this is the temporary Remove that an undo sets first. */
static bool removes_on_the_way_back(const struct change *change, const struct forest *forest,
                                    const struct resource *resource)
{
    const cJSON *record = change_record(change, &HNC_CONFIGS, NULL, HNC_CONFIG_NAME);
    g_autoptr(object) before = record ? record_fields(record, &HNC_CONFIGS, "before") : NULL;
    EACH_PAIR (entry, before ? before->modes : NULL)
        if (same(entry->value, MODE_REMOVE) && rest_mapper_configures(forest->rest_mapper, entry->key, resource))
            return false;
    return before && same(change->value, MODE_REMOVE);
}

static void record_new_copies(struct plan *plan)
{
    struct write *write = plan->writes->pdata[plan->writes->len - 1];
    write->new_copies = cJSON_CreateArray();
    EACH_ITEM (const struct effect, effect, plan->write_effects->pdata[plan->writes->len - 1]) {
        if (effect->kind != EFFECT_OBJECT || effect->before)
            continue;
        g_autofree char *path = g_strconcat(effect->namespace, "/", effect->subject->name, NULL);
        cJSON_AddItemToArray(write->new_copies, cJSON_CreateString(path));
    }
}

static void delete_new_copies(struct planner *planner, const struct resource *resource)
{
    const cJSON *paths = json_get(change_record(planner->part->change, &HNC_CONFIGS, NULL, HNC_CONFIG_NAME), "copies");
    if (!cJSON_GetArraySize(paths) || !same(forest_mode(planner->after, resource), MODE_IGNORE))
        return;
    bool sets_mode = planner->part_has_writes;
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
    const cJSON *item;
    cJSON_ArrayForEach (item, paths)
        if (cJSON_IsString(item))
            g_hash_table_add(wanted, item->valuestring);
    /* The forest has no UIDs of copies, and each deletion is guarded by one. */
    const struct lookup *copies = lookups_get(
        planner->lookups, (struct query){ resource, .metadata_only = true, .label_selector = INHERITED_FROM });
    if (copies->state != LOOKUP_READ && copies->state != LOOKUP_PENDING)
        plan_report(planner->plan, &CODE_CANNOT_COME_BACK, NULL,
                    "The copies of %s that the change added could not be read, so they stay.", resource->id);
    cJSON_ArrayForEach (item, copies->items) {
        const cJSON *metadata = json_get(item, "metadata");
        g_autoptr(object) copy = object_new(resource, json_text(metadata, "namespace"), json_text(metadata, "name"));
        g_autofree char *path = g_strconcat(copy->namespace, "/", copy->name, NULL);
        if (!g_hash_table_contains(wanted, path) || !forest_namespace(planner->after, copy->namespace))
            continue;
        if (!sets_mode)
            plan_report(planner->plan, &CODE_ABANDONED_COPY, NULL,
                        "HNC already ignores %s, so the copies that this deletes may have been edited.", resource->id);
        planner_write_untracked(planner, WRITE_DELETE, copy, item, NULL, sets_mode);
    }
}

static void warn_of_copies(struct planner *planner, const struct resource *resource, const char *mode)
{
    guint copies = count_copies(planner->before, resource);
    if (copies && same(forest_mode(planner->before, resource), MODE_IGNORE) &&
        !same(forest_mode(planner->after, resource), MODE_IGNORE))
        planner_note_loss(planner, "the %u existing cop%s of %s as %s now", copies, copies == 1 ? "y" : "ies",
                          resource->id, copies == 1 ? "it is" : "they are");
    if (copies && starts_copying(planner->before, resource, mode))
        warn_of_edited_copies(planner, resource);
    warn_of_abandoned_copies(planner);
    if (same(mode, MODE_REMOVE) && copies)
        plan_report(planner->plan, &CODE_COPIES_REMOVED, NULL,
                    "Remove mode deletes every copy of %s in the cluster. There are %u now.", resource->id, copies);
    else if (same(forest_mode(planner->after, resource), MODE_IGNORE) && copies)
        planner_note(planner, "%u existing %s, but HNC will no longer update or protect %s.", copies,
                     copies == 1 ? "copy stays" : "copies stay", copies == 1 ? "it" : "them");
}

static bool is_configurable(struct planner *planner, const struct resource *resource, const struct change *change)
{
    if (resource_always_propagates(resource))
        plan_report(planner->plan, &CODE_ALWAYS_PROPAGATED, change->resource,
                    "%s always propagate. To stop one from propagating, give it an exception: propagate %s/NAME -n "
                    "NAMESPACE --none",
                    resource->name, resource->name);
    else if (!resource_may_propagate(resource))
        plan_report(planner->plan, &CODE_NOT_PROPAGATABLE, change->resource,
                    "forester cannot preview the propagation of %s.", resource->id);
    return !planner_has_refused(planner);
}

static void plan_mode(struct planner *planner, const struct change *change)
{
    const struct object *config = planner->after->config;
    if (forest_why_unreadable(planner->live, &HNC_CONFIGS)) {
        plan_report(planner->plan, &CODE_UNREADABLE, NULL, "You cannot read the HNCConfiguration.");
        return;
    }
    /* An entry that should never have been there can always be taken out. */
    if (!change->value && config && pairs_find(config->modes, change->resource) &&
        !rest_mapper_configured(planner->live->rest_mapper, change->resource)) {
        planner_write(planner, WRITE_PATCH, &HNC_CONFIGS, NULL, HNC_CONFIG_NAME,
                      patch_entry(config, change->resource, NULL, NULL));
        planner_note_loss(planner, "the entry for %s, which HNC does not accept", change->resource);
        return;
    }
    const char *silent = rest_mapper_silent_group(planner->live->rest_mapper, change->resource);
    if (silent && !rest_mapper_find(planner->live->rest_mapper, change->resource)) {
        plan_report(planner->plan, &CODE_UNREADABLE, change->resource,
                    "The server lists no resource \"%s\", but it could not list the resources of %s.", change->resource,
                    *silent ? silent : "its core group");
        return;
    }
    const struct resource *resource = planner_resource(planner, change->resource);
    const struct pair *entry = resource ? forest_mode_entry(planner->after, resource) : NULL;
    if (!resource || (!(entry && !change->value) && !is_configurable(planner, resource, change)))
        return;
    bool is_on_the_way = removes_on_the_way_back(change, planner->after, resource);
    if (is_on_the_way && !count_copies(planner->after, resource))
        return;
    planner_undo_with(planner, inverse(planner->after, resource, change->value));
    bool has_older_copies =
        starts_copying(planner->after, resource, change->value) && count_copies(planner->after, resource);
    cJSON *patch = patch_entry(config, entry ? entry->key : NULL, resource, change->value);
    bool is_allowed = is_on_the_way ? planner_write(planner, WRITE_PATCH, &HNC_CONFIGS, NULL, HNC_CONFIG_NAME, patch)
                                    : planner_patch(planner, &HNC_CONFIGS, NULL, HNC_CONFIG_NAME, patch);
    if (is_allowed && planner->part_has_writes && has_older_copies)
        record_new_copies(planner->plan);
    if (is_allowed && planner->part_has_writes)
        warn_of_copies(planner, resource, change->value);
    if (is_allowed)
        delete_new_copies(planner, resource);
}

static char *title(const struct change *change, const char *subject G_GNUC_UNUSED)
{
    return change->value ? g_strdup_printf("Set %s to %s", change->resource, change->value)
                         : g_strdup_printf("Unset the mode of %s", change->resource);
}

static void expect(struct expectations *all, const struct change *change)
{
    const struct resource *resource = change_resource(change, expectations_forest(all));
    const struct pair *entry = resource ? forest_mode_entry(expectations_forest(all), resource) : NULL;
    expect_fact(all, "", g_strconcat("mode ", resource ? resource->id : change->resource, NULL),
                same(entry ? entry->value : NULL, change->value));
}

static bool status_shows_mode(const struct forest *live, const struct resource *resource)
{
    g_autoptr(cJSON) config = object_to_json(live->config);
    const char *shown = NULL;
    const cJSON *entry;
    cJSON_ArrayForEach (entry, json_get(json_get(config, "status"), "resources")) {
        const char *group = json_text(entry, "group");
        if (same(json_text(entry, "resource"), resource->name) && same(group ? group : "", resource->group))
            shown = json_text(entry, "mode");
    }
    return same(shown, forest_mode_entry(live, resource) ? forest_mode(live, resource) : NULL);
}

static char *awaited_status(const struct change *change, const struct forest *live,
                            struct lookups *lookups G_GNUC_UNUSED)
{
    const struct resource *resource = change_resource(change, live);
    if (!resource || !live->config || status_shows_mode(live, resource))
        return NULL;
    return g_strdup_printf("the HNCConfiguration's status of %s", resource->id);
}

static struct change *parse(const struct arguments *arguments, GError **error)
{
    const char *typed = arguments->words[1];
    const char *mode = NULL;
    for (const char *const *known = all_modes; typed && *known; known++)
        mode = g_ascii_strcasecmp(*known, typed) == 0 ? *known : mode;
    if (argument_is_set(arguments, "unset") ? typed != NULL : !mode) {
        g_autofree char *cause = typed && !mode ? g_strdup_printf("\"%s\" is not a mode; ", typed) : g_strdup("");
        usage_fail(error, "%sgive one of Propagate, AllowPropagate, Ignore, Remove and --unset", cause);
        return NULL;
    }
    struct change *change = change_new(&CHANGE_MODE, NULL);
    change->resource = g_strdup(arguments->words[0]);
    change->value = g_strdup(mode);
    return change;
}

static void to_argv(struct argv *argv, const struct change *change)
{
    argv_begin(argv, "mode", NULL);
    argv_add_word(argv, change->resource);
    if (change->value)
        argv_add_word(argv, change->value);
    argv_add_switch(argv, "--unset", !change->value);
}

/* clang-format off */
static const struct change_flag flags[] = {
    { "unset", NULL, "Remove the resource from the HNCConfiguration" },
    { 0 },
};

static const struct change_command commands[] = {
    { { "mode", "[RESOURCE[.GROUP] Propagate|AllowPropagate|Ignore|Remove | --unset]", "List how resources propagate, or set the mode of one", 0, 1, 2, 0, "Propagate|AllowPropagate|Ignore|Remove", flags,
        "mode\n"
        "mode secrets Propagate\n"
        "mode configmaps --unset" }, parse },
    { { 0 }, NULL },
};
/* clang-format on */

const struct change_type CHANGE_MODE = {
    .traits = AFFECTS_WHOLE_FOREST,
    .commands = commands,
    .title = title,
    .to_argv = to_argv,
    .needs = needs_named_resource,
    .plan = plan_mode,
    .expect = expect,
    .awaited_status = awaited_status,
    .shows_hnc_acting = always_shows_hnc_acting,
};
