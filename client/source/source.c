#include "client/source/source.h"

void source_free(struct source *source)
{
    if (!source)
        return;
    struct source common = *source;
    source->ops->free(source);
    forest_free(common.forest);
    g_clear_pointer(&common.recorded_parents, g_hash_table_unref);
    g_free(common.name);
    g_free(common.user);
    g_free(common.header_color);
    g_strfreev(common.chosen_by);
    g_clear_error(&common.error);
}

void source_discover(struct source *source)
{
    if (source->ops->discover)
        source->ops->discover(source);
}

void source_want(struct source *source, const struct resource *resource)
{
    if (source->ops->want && resource)
        source->ops->want(source, resource);
}

void source_refresh(struct source *source, const char *namespace, bool with_subtree)
{
    if (source->ops->refresh && namespace)
        source->ops->refresh(source, namespace, with_subtree);
}

void source_read_consistently(struct source *source)
{
    if (source->ops->read_consistently)
        source->ops->read_consistently(source);
}

void source_focus(struct source *source, const GPtrArray *namespaces)
{
    if (source->ops->focus)
        source->ops->focus(source, namespaces);
}

enum permission source_can_i(struct source *source, const char *verb, const struct resource *resource,
                             const char *namespace)
{
    const char *name = resource == &NAMESPACES ? namespace : NULL;
    if (resource == &HIERARCHIES || resource == &HNC_CONFIGS)
        name = resource == &HIERARCHIES ? HIERARCHY_NAME : HNC_CONFIG_NAME;
    return source_can_i_named(source, verb, resource, namespace, name);
}

enum permission source_can_i_named(struct source *source, const char *verb, const struct resource *resource,
                                   const char *namespace, const char *name)
{
    bool creates = same(verb, "create");
    /* The server puts a request for one Namespace in that namespace, and a request to create one in none. */
    const char *own = resource == &NAMESPACES && !creates ? (name ? name : namespace) : NULL;
    const char *place = resource->cluster_scoped ? own : namespace;
    if (!source->ops->can_i)
        return PERMISSION_UNKNOWN;
    return source->ops->can_i(source, verb, resource, place, creates ? NULL : name);
}

bool source_awaits_login(const struct source *source)
{
    return source->ops->awaits_login && source->ops->awaits_login(source);
}

gint64 source_progress_at(const struct source *source)
{
    return source->ops->progress_at ? source->ops->progress_at(source) : 0;
}
