#include "model/sync/drift.h"

#include "model/forest/hierarchy.h"
#include "model/plan/lookups.h"
#include "model/sync/content.h"

enum { NAMES_SHOWN = 6 };

/* With a base, the revision that was synced before stands in for content that cannot be read. */
static const cJSON *present_content(const struct replay *replay, const struct sync_step *step,
                                    const struct object *present, GHashTable *known_contents)
{
    const cJSON *content = known_contents ? g_hash_table_lookup(known_contents, present) : NULL;
    if (!known_contents && !forest_why_unreadable(replay->input->present, present->resource))
        content = lookup_object(lookups_get(
            replay->input->lookups, (struct query){ present->resource, present->namespace, .name = present->name }));
    return content || !step->former ? content : step->former->json;
}

static void report_copies(GPtrArray *findings, const struct forest *preview, const struct content_change *change)
{
    const struct object *object = change->object;
    const struct object *source = forest_get(preview, object->resource, object->namespace, object->name);
    g_autoptr(GPtrArray) targets = source && !source->inherited_from ? source_copy_targets(preview, source) : NULL;
    if (!targets || !targets->len)
        return;
    g_autofree char *title = object_title(object);
    g_autofree char *list = names_text(targets, NAMES_SHOWN);
    diagnostic_on_object(findings, &CODE_COPIES_CHANGE, object, "the change to %s also reaches its copies in %s", title,
                         list);
}

/* A binding's content is shown as access, and a Secret's is never read. */
static void compare_content(struct sync_drift *drift, const struct replay *replay, const struct sync_step *step,
                            GHashTable *known_contents)
{
    const struct object *object = step->declared->object;
    const struct resource *resource = object->resource;
    if (step->prunes || !step->concerns_hnc || step->refusals || !resource_may_propagate(resource) ||
        resource == &ROLE_BINDINGS || resource == &SECRETS || !step->declared->json)
        return;
    const struct object *present = sync_step_target(step, replay->input->present);
    if (!present || present->inherited_from || tool_skips_applying(replay->tool, object, present))
        return;
    const cJSON *content = present_content(replay, step, present, known_contents);
    if (!content) {
        if (!g_ptr_array_find(drift->uncompared, resource->name, NULL))
            g_ptr_array_add(drift->uncompared, (char *)resource->name);
        return;
    }
    /* An object that the base lacks is adopted by the sync, which removes none of its fields. */
    g_autoptr(cJSON) nothing = replay->input->has_base && !step->former ? cJSON_CreateObject() : NULL;
    g_autoptr(GPtrArray) fields =
        content_differences(resource, step->declared->json, content, step->former ? step->former->json : nothing);
    if (!fields->len)
        return;
    struct content_change change = { object_ref(object), g_steal_pointer(&fields) };
    g_ptr_array_add(drift->contents, g_memdup2(&change, sizeof change));
}

/* What HNC never copies, such as kube-root-ca.crt, belongs to other tools. RBAC objects grant access even so. */
static bool is_stray_source(const struct replay *replay, const struct object *object)
{
    const struct forest *preview = replay->plan->preview;
    if (!is_propagating_source(preview, object) || revision_find(&replay->input->files, object) ||
        revision_find(&replay->input->base, object))
        return false;
    g_autoptr(copy_rule) rule = resource_always_propagates(object->resource) ? NULL : copy_rule_new(preview, object);
    return !rule || !rule->barrier;
}

/* A namespace that is a plain root in the files has no HierarchyConfiguration there to compare with. */
static bool is_stray_setting(const struct replay *replay, const struct ns *ns, const struct object *object)
{
    if (!object || revision_find(&replay->input->files, object) || revision_find(&replay->input->base, object))
        return false;
    if (object->resource != &HIERARCHIES)
        return object->resource == &HIERARCHICAL_QUOTAS;
    bool has_values = object->own[META_LABEL] || object->own[META_ANNOTATION];
    return object->cascade || (!ns_subnamespace_of(ns) && (object->parent || has_values));
}

static void find_strays(struct sync_drift *drift, const struct replay *replay)
{
    const struct sync_input *input = replay->input;
    g_autoptr(GHashTable) with_sources = g_hash_table_new(g_str_hash, g_str_equal);
    bool has_hnc_objects = false; /* otherwise the hierarchy is kept elsewhere */
    EACH_ITEM (const struct declared, declared, input->files.declared) {
        const struct object *object = declared->object;
        has_hnc_objects |= same(object->resource->group, HNC_GROUP) && object->namespace;
        drift->has_secrets |= object->resource == &SECRETS;
        if (object->namespace && sync_concerns_hnc(input, object->resource))
            g_hash_table_add(with_sources, (char *)object->namespace);
    }
    g_autoptr(GHashTable) below = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) rows = forest_outline(replay->plan->preview, NULL);
    for (guint i = 0; i < rows->len; i++) {
        const struct ns *ns = g_array_index(rows, struct outline_row, i).ns;
        bool is_declared = g_hash_table_contains(input->namespaces, ns->name);
        bool is_covered = !ns->unmanaged && (is_declared || g_hash_table_contains(with_sources, ns->name));
        bool owns_settings = has_hnc_objects && is_declared && !ns->unmanaged;
        if (owns_settings && is_stray_setting(replay, ns, ns->hierarchy))
            g_ptr_array_add(drift->sources, object_ref(ns->hierarchy));
        EACH_VALUE (const struct object, object, is_covered ? ns->objects : NULL)
            if (is_stray_source(replay, object) || (owns_settings && is_stray_setting(replay, ns, object)))
                g_ptr_array_add(drift->sources, object_ref(object));
        if (!is_declared && !g_hash_table_contains(below, ns->parent))
            continue;
        g_hash_table_add(below, (void *)ns);
        if (!is_declared)
            g_ptr_array_add(drift->namespaces, g_strdup(ns->name));
    }
    names_sort(drift->namespaces);
}

static void content_change_free(void *data)
{
    struct content_change *change = data;
    object_unref(change->object);
    g_ptr_array_unref(change->fields);
    g_free(change);
}

struct sync_drift sync_drift_find(const struct replay *replay, GHashTable *known_contents, GPtrArray *findings)
{
    struct sync_drift drift = { .namespaces = g_ptr_array_new_with_free_func(g_free),
                                .sources = g_ptr_array_new_with_free_func((GDestroyNotify)object_unref),
                                .contents = g_ptr_array_new_with_free_func(content_change_free),
                                .uncompared = g_ptr_array_new() };
    EACH_ITEM (const struct sync_step, step, replay->steps)
        compare_content(&drift, replay, step, known_contents);
    EACH_ITEM (const struct content_change, change, drift.contents)
        report_copies(findings, replay->plan->preview, change);
    find_strays(&drift, replay);
    return drift;
}

void sync_drift_clear(struct sync_drift *drift)
{
    g_clear_pointer(&drift->namespaces, g_ptr_array_unref);
    g_clear_pointer(&drift->sources, g_ptr_array_unref);
    g_clear_pointer(&drift->contents, g_ptr_array_unref);
    g_clear_pointer(&drift->uncompared, g_ptr_array_unref);
}

bool sync_drift_has_sources(const struct sync_drift *drift)
{
    EACH_ITEM (const struct object, source, drift->sources)
        if (source->resource != &SECRETS || drift->has_secrets)
            return true;
    return false;
}
