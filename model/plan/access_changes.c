#include "model/plan/access_changes.h"

#include "model/base/names.h"
#include "model/hnc/access.h"
#include "model/plan/effects.h"

static void access_change_free(void *data)
{
    struct access_change *change = data;
    g_free(change->subject);
    g_free(change->role);
    g_ptr_array_unref(change->namespaces);
    g_free(change);
}

static int access_change_order(const void *a, const void *b)
{
    const struct access_change *left = a;
    const struct access_change *right = b;
    if (left->gained != right->gained)
        return left->gained ? 1 : -1;
    int order = strcmp(left->subject, right->subject);
    return order ? order : strcmp(left->role, right->role);
}

static void record_missing(GTree *changes, const GPtrArray *grants, const GPtrArray *others, bool gained,
                           const char *namespace)
{
    guint other = 0;
    for (guint i = 0; i < grants->len; i++) {
        const struct grant *grant = grants->pdata[i];
        while (other < others->len && grant_order(&others->pdata[other], &grant) < 0)
            other++;
        if ((other < others->len && grant_order(&others->pdata[other], &grant) == 0) ||
            (i > 0 && grant_order(&grants->pdata[i - 1], &grant) == 0))
            continue;
        struct access_change *change =
            g_tree_lookup(changes, &(struct access_change){ grant->subject, grant->role, gained, NULL });
        if (!change) {
            change = g_new(struct access_change, 1);
            *change = (struct access_change){ g_strdup(grant->subject), g_strdup(grant->role), gained,
                                              g_ptr_array_new_with_free_func((GDestroyNotify)interned_unref) };
            g_tree_insert(changes, change, change);
        }
        g_ptr_array_add(change->namespaces, (char *)intern(namespace));
    }
}

/* Of the bindings in `only`, or if that is NULL, of all. */
static GPtrArray *grants_in_force(const struct ns *ns, const GPtrArray *only)
{
    g_autoptr(GTree) chosen = only ? g_tree_new(object_compare) : NULL;
    EACH_ITEM (const struct object, identity, ns && ns->objects ? only : NULL) {
        struct object *binding = g_tree_lookup(ns->objects, identity);
        if (binding)
            g_tree_insert(chosen, binding, binding);
    }
    GPtrArray *grants = chosen && ns ? grants_of_bindings(ns->forest, chosen) : ns_grants(ns);
    for (guint i = grants->len; i-- > 0;)
        if (((const struct grant *)grants->pdata[i])->is_void)
            g_ptr_array_remove_index(grants, i);
    return grants;
}

/* The touched bindings, and the others that give one of their subjects the same role. NULL if any may matter. */
static GPtrArray *bindings_that_matter(const struct ns *was, const struct ns *is, const GPtrArray *touched,
                                       struct binding_index *index)
{
    /* Where a good share of the objects is touched, comparing all is quicker. */
    if (!touched || !was || !is || !is->objects || 4 * touched->len >= (guint)g_tree_nnodes(is->objects))
        return NULL;
    g_autoptr(GPtrArray) bindings = g_ptr_array_new();
    EACH_ITEM (struct object, object, touched) {
        if (object->resource == &ROLES)
            return NULL;
        if (object->resource == &ROLE_BINDINGS)
            g_ptr_array_add(bindings, object);
    }
    g_autoptr(GPtrArray) grants = grants_in_force(was, bindings);
    g_ptr_array_extend_and_steal(grants, grants_in_force(is, bindings));
    EACH_ITEM (const struct grant, grant, grants)
        g_ptr_array_extend_and_steal(bindings, binding_index_find(index, is->name, grant->role, grant->subject));
    return g_steal_pointer(&bindings);
}

GPtrArray *access_changes(const struct forest *before, const struct forest *after, const GPtrArray *names)
{
    g_autoptr(GPtrArray) all = names ? NULL : forests_names(before, after);
    return access_changes_of_objects(before, after, names ? names : all, NULL, NULL);
}

GPtrArray *access_changes_of_objects(const struct forest *before, const struct forest *after, const GPtrArray *names,
                                     GHashTable *touched, struct binding_index *index)
{
    g_autoptr(GTree) changes = g_tree_new(access_change_order);
    EACH_ITEM (char, name, names) {
        const struct ns *was = forest_namespace(before, name);
        const struct ns *is = forest_namespace(after, name);
        g_autoptr(GPtrArray) only =
            bindings_that_matter(was, is, touched ? g_hash_table_lookup(touched, name) : NULL, index);
        g_autoptr(GPtrArray) had = grants_in_force(was, only);
        g_autoptr(GPtrArray) has = grants_in_force(is, only);
        record_missing(changes, had, has, false, name);
        record_missing(changes, has, had, true, name);
    }
    GPtrArray *list = g_ptr_array_new_with_free_func(access_change_free);
    g_autoptr(GPtrArray) everywhere = g_tree_nnodes(changes) ? cluster_grants(after) : NULL;
    EACH_VALUE (struct access_change, change, changes) {
        if (grant_covering(everywhere, change->subject, change->role))
            access_change_free(change);
        else
            g_ptr_array_add(list, change);
    }
    return list;
}

bool access_changes_equal(const GPtrArray *a, const GPtrArray *b)
{
    bool equal = a->len == b->len;
    for (guint i = 0; equal && i < a->len; i++) {
        const struct access_change *left = a->pdata[i];
        const struct access_change *right = b->pdata[i];
        equal = access_change_order(left, right) == 0 && left->namespaces->len == right->namespaces->len;
        for (guint k = 0; equal && k < left->namespaces->len; k++)
            equal = same(left->namespaces->pdata[k], right->namespaces->pdata[k]);
    }
    return equal;
}

GPtrArray *void_bindings(const GPtrArray *effects, const struct forest *after)
{
    g_autoptr(GPtrArray) firsts = g_ptr_array_new();
    g_autoptr(GHashTable) places = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_title = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH_ITEM (const struct effect, effect, effects) {
        if (effect->kind != EFFECT_OBJECT || !effect->after || effect->subject->resource != &ROLE_BINDINGS)
            continue;
        const struct object *binding = forest_get(after, &ROLE_BINDINGS, effect->namespace, effect->subject->name);
        if (!binding || !binding_lacks_role(after, binding))
            continue;
        char *title = g_strconcat(binding->name, " ", binding->role, NULL);
        const struct object *first = g_hash_table_lookup(by_title, title);
        if (!first) {
            first = binding;
            g_ptr_array_add(firsts, (void *)first);
            g_hash_table_insert(places, (void *)first, g_ptr_array_new());
        }
        g_hash_table_insert(by_title, title, (void *)first);
        g_ptr_array_add(g_hash_table_lookup(places, first), (char *)binding->namespace);
    }
    GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);
    EACH_ITEM (const struct object, binding, firsts) {
        g_autofree char *list = names_text(g_hash_table_lookup(places, binding), 4);
        g_ptr_array_add(sentences,
                        g_strdup_printf("Role %s is not propagated to %s, so RoleBinding %s grants nothing there.",
                                        strchr(binding->role, '/') + 1, list, binding->name));
    }
    return sentences;
}
