#include "client/files/lint.h"

#include "client/text/input.h"
#include "model/base/variable.h"
#include "model/forest/typos.h"
#include "model/hnc/propagation.h"

struct entry {
    struct repository *repository;
    const struct object *config;
    const cJSON *json;
    const char *name, *group;
};

G_GNUC_PRINTF(4, 5)
static struct diagnostic *report(const struct entry *entry, const struct code *code, const char *field,
                                 const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return lint_at_field(diagnostic_on_object(entry->repository->diagnostics, code, entry->config, "%s", message),
                         json_get(entry->json, field));
}

static void lint_mode(const struct entry *entry)
{
    const char *mode = json_text(entry->json, "mode");
    if (!mode || g_strv_contains(all_modes, mode) || is_unresolved(mode))
        return;
    const char *meant = word_meant(mode, all_modes);
    diagnostic_advise(
        report(entry, &CODE_INVALID_MODE, "mode", "the server refuses the mode \"%s\" of %s", mode, entry->name),
        "write %s", meant ? meant : "Propagate, AllowPropagate, Ignore or Remove");
}

static const struct resource *resource_meant(const struct entry *entry)
{
    const struct rest_mapper *rest_mapper = entry->repository->forest->rest_mapper;
    const struct resource *found = rest_mapper_find(rest_mapper, entry->name);
    EACH_ITEM (const struct resource, resource, found ? NULL : rest_mapper_resources(rest_mapper))
        if (word_meant(entry->name, (const char *[]){ resource->name, NULL }))
            return resource;
    return found;
}

/* The cluster may have resources that the files do not define, so only a likely misspelling is reported. */
static void lint_unknown(const struct entry *entry)
{
    const struct resource *meant = resource_meant(entry);
    bool has_version = strchr(entry->group, '/') || same(entry->group, "v1") || same(entry->group, "core");
    bool is_other_group = meant && *entry->group && !word_meant(entry->group, (const char *[]){ meant->group, NULL });
    if (!has_version && (!meant || is_other_group))
        return;
    bool is_certain = has_version || entry->repository->forest->from_cluster ||
                      rest_mapper_find(entry->repository->forest->rest_mapper, entry->name);
    struct diagnostic *diagnostic =
        report(entry, is_certain ? &CODE_UNKNOWN_RESOURCE : &CODE_UNKNOWN_RESOURCE_WARNING, "resource",
               "no resource is known as %s%s%s, and HNC refuses one that the cluster does not have", entry->name,
               *entry->group ? " in the group " : "", entry->group);
    if (meant)
        diagnostic_advise(diagnostic, "write resource: %s, with %s%s", meant->name,
                          *meant->group ? "group: " : "no group", meant->group);
    else
        diagnostic_advise(diagnostic, "write the group without a version");
}

static void lint_resource(const struct entry *entry, GHashTable *listed)
{
    const char *dot = strchr(entry->name, '.');
    if (dot) {
        diagnostic_advise(report(entry, &CODE_GROUP_IN_RESOURCE, "resource",
                                 "HNC refuses the resource %s, because its name includes its group", entry->name),
                          "write resource: %.*s and group: %s", (int)(dot - entry->name), entry->name, dot + 1);
        return;
    }
    g_autofree char *typed = g_strjoin(".", entry->name, *entry->group ? entry->group : NULL, NULL);
    const struct resource *resource = rest_mapper_configured(entry->repository->forest->rest_mapper, typed);
    if (!g_hash_table_add(listed, g_ascii_strdown(resource ? resource->id : typed, -1)))
        diagnostic_advise(report(entry, &CODE_LISTED_TWICE, "resource",
                                 "%s is listed twice, so HNC refuses the configuration", entry->name),
                          "keep one of the entries");
    else if (!resource)
        lint_unknown(entry);
    else if (resource_always_propagates(resource))
        diagnostic_advise(report(entry, &CODE_ALWAYS_PROPAGATED, "resource",
                                 "%s are always propagated, and HNC refuses any mode for them", resource->name),
                          "remove the entry; to keep one from being propagated, annotate it with " EXCEPTION_PREFIX
                          "none");
    else if (resource->cluster_scoped)
        diagnostic_advise(report(entry, &CODE_CLUSTER_SCOPED, "resource",
                                 "%s are cluster-scoped, so HNC refuses a mode for them", resource->name),
                          "remove the entry");
}

void lint_configs(struct repository *repository)
{
    EACH_ITEM (const struct config_manifest, config, repository->configs) {
        g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        const cJSON *json;
        cJSON_ArrayForEach (json, json_get(json_get(config->json, "spec"), "resources")) {
            const char *group = json_text(json, "group");
            struct entry entry = { repository, config->object, json, json_text(json, "resource"), group ? group : "" };
            if (!entry.name)
                continue;
            lint_mode(&entry);
            if (!is_unresolved(entry.name) && !is_unresolved(entry.group))
                lint_resource(&entry, listed);
        }
    }
}
