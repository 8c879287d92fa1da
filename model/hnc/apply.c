#include "model/hnc/apply.h"

#include "model/forest/hierarchy.h"
#include "model/hnc/propagation.h"
#include "model/hnc/quota.h"

GPtrArray *ns_deleted_along(const struct ns *ns)
{
    GPtrArray *deleted = g_ptr_array_new();
    g_ptr_array_add(deleted, (void *)ns);
    EACH_ITEM (const struct ns, member, deleted) {
        EACH_VALUE (const struct object, anchor, member->anchors) {
            const struct ns *child = forest_namespace(ns->forest, anchor->name);
            if (child && child != ns && same(anchor_state(ns->forest, anchor), STATE_OK))
                g_ptr_array_add(deleted, (void *)child);
        }
    }
    return deleted;
}

/* Sources vanish before their namespace does, so the orphans lose their copies before they halt and freeze. */
static void list_lost_copies(GPtrArray *lost, const struct ns *top, GHashTable *deleted)
{
    g_autoptr(GPtrArray) subtree = ns_subtree(top);
    g_autoptr(GHashTable) survivors = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ITEM (const struct ns, ns, ns_halted_by(top) ? NULL : subtree) {
        if (g_hash_table_contains(deleted, ns))
            continue;
        g_hash_table_add(survivors, (char *)ns->name);
        EACH_VALUE (const struct object, object, ns->objects)
            if (object->inherited_from && !g_hash_table_contains(survivors, object->inherited_from) &&
                !same(forest_mode(top->forest, object->resource), MODE_IGNORE))
                g_ptr_array_add(lost, object_ref(object));
    }
}

static void delete_namespace(struct forest *forest, const struct ns *top)
{
    g_autoptr(GPtrArray) along = ns_deleted_along(top);
    g_autoptr(GHashTable) deleted = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) lost = g_ptr_array_new_with_free_func((GDestroyNotify)object_unref);
    EACH_ITEM (struct ns, ns, along) {
        g_hash_table_add(deleted, ns);
        g_ptr_array_extend_and_steal(lost, ns_all_objects(ns));
    }
    list_lost_copies(lost, top, deleted);
    quota_shift_usage(forest, top, NULL);
    EACH_ITEM (const struct object, gone, lost)
        forest_remove(forest, gone->resource, gone->namespace, gone->name);
}

static void apply_deletion(struct forest *forest, const struct object *current)
{
    g_autoptr(object) gone = object_ref(current);
    if (gone->resource == &NAMESPACES || (gone->resource == &ANCHORS && same(anchor_state(forest, gone), STATE_OK)))
        delete_namespace(forest, forest_node(forest, gone->name));
    forest_remove(forest, gone->resource, gone->namespace, gone->name);
}

void write_apply(const struct write *write, struct forest *forest)
{
    const struct object *current = write_find(write, forest);
    if (!write->patch) {
        if (current)
            apply_deletion(forest, current);
        return;
    }
    struct object *outcome = write_outcome(write, current);
    const struct ns *ns = forest_namespace(forest, outcome->namespace);
    if (ns && outcome->resource == &HIERARCHIES && !ns_subnamespace_of(ns) &&
        !same(outcome->parent, ns_parent_name(ns)))
        quota_shift_usage(forest, ns, forest_namespace(forest, outcome->parent));
    if (ns && outcome->resource == &HIERARCHICAL_QUOTAS)
        quota_estimate_usage(outcome, ns);
    forest_put(forest, outcome);
}
