#include "model/hnc/excerpt.h"

#include "model/forest/hierarchy.h"
#include "model/hnc/inheritance.h"

static void share(struct forest *excerpt, const struct object *object)
{
    if (object)
        forest_put(excerpt, object_ref(object));
}

/* An anchor is copied with the namespace that it names. Its parent may have thousands of others. */
static void copy_node(struct forest *excerpt, const struct ns *ns)
{
    share(excerpt, ns->self);
    share(excerpt, ns->hierarchy);
    EACH_VALUE (const struct object, object, ns->objects)
        share(excerpt, object);
    for (const GSList *claim = ns->claims; claim; claim = claim->next)
        share(excerpt, claim->data);
    forest_set_unreadable(excerpt, ns->name, ns->unreadable);
}

void excerpt_add_namespace(struct forest *excerpt, const struct forest *forest, const char *name)
{
    g_autoptr(GHashTable) seen = NULL; /* the visited nodes that have no Namespace */
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_ptr_array_add(pending, (void *)forest_node(forest, name));
    EACH_ITEM (const struct ns, ns, pending) {
        if (forest_namespace(excerpt, ns->name))
            continue;
        if (!ns->self && !g_hash_table_add(seen ? seen : (seen = g_hash_table_new(NULL, NULL)), (void *)ns))
            continue;
        copy_node(excerpt, ns);
        if (ns->parent)
            g_ptr_array_add(pending, ns->parent);
        for (const GSList *claim = ns->claims; claim; claim = claim->next)
            g_ptr_array_add(pending, (void *)forest_node(forest, ((const struct object *)claim->data)->namespace));
    }
}

static void excerpt_add_with_anchors(struct forest *excerpt, const struct ns *ns)
{
    excerpt_add_namespace(excerpt, ns->forest, ns->name);
    EACH_VALUE (const struct object, anchor, ns->anchors)
        excerpt_add_namespace(excerpt, ns->forest, anchor->name);
}

void excerpt_add_subtrees(struct forest *excerpt, const struct forest *forest, const GPtrArray *names)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    EACH_ITEM (const char, name, names)
        if (forest_node(forest, name))
            g_ptr_array_add(pending, (void *)forest_node(forest, name));
    EACH_ITEM (struct ns, ns, pending) {
        if (!g_hash_table_add(seen, ns))
            continue;
        excerpt_add_with_anchors(excerpt, ns);
        EACH_VALUE (struct ns, child, ns->children)
            g_ptr_array_add(pending, child);
    }
}

static void infer_from_child(struct forest *excerpt, const struct ns *child)
{
    const struct ns *parent = child->parent;
    struct object *hierarchy =
        parent->hierarchy ? object_clone(parent->hierarchy) : object_new(&HIERARCHIES, parent->name, HIERARCHY_NAME);
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        g_autoptr(pair) applied = ns_applied_meta(child, meta);
        EACH_PAIR (pair, applied)
            if (!same(pairs_get(ns_spec_meta(child, meta), pair->key), pair->value))
                pairs_set(&hierarchy->own[meta], pair->key, pair->value);
    }
    forest_put(excerpt, hierarchy);
    EACH_VALUE (const struct object, object, child->objects) {
        if (!object->inherited_from)
            continue;
        struct object *stand_in = object_clone(object);
        interned_unref(stand_in->namespace);
        stand_in->namespace = intern(parent->name);
        forest_put(excerpt, stand_in);
    }
}

void excerpt_infer_unseen(struct forest *excerpt)
{
    EACH_VALUE (const struct ns, ns, excerpt->partial ? excerpt->nodes : NULL)
        if (ns_is_out_of_sight(ns->parent))
            infer_from_child(excerpt, ns);
}

struct forest *forest_clone(const struct forest *forest)
{
    struct forest *clone = forest_new_like(forest);
    EACH_VALUE (const struct ns, ns, forest->nodes)
        copy_node(clone, ns);
    return clone;
}
