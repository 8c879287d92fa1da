#include "model/plan/binding_index.h"

#include "model/base/names.h"
#include "model/hnc/access.h"

/* Subjects that Kubernetes itself defines can stand for others, so they are also listed together. */
#define BUILT_IN ""

struct binding_index {
    const struct forest *forest;
    GHashTable *indexed; /* the namespaces that have been asked about */
    GHashTable *names;   /* by namespace, role and subject: the names of the bindings that have ever had them */
};

struct binding_index *binding_index_new(const struct forest *forest)
{
    struct binding_index *index = g_new(struct binding_index, 1);
    *index = (struct binding_index){ forest, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                           (GDestroyNotify)g_hash_table_unref) };
    return index;
}

void binding_index_free(struct binding_index *index)
{
    if (!index)
        return;
    g_hash_table_unref(index->indexed);
    g_hash_table_unref(index->names);
    g_free(index);
}

static void add_name(struct binding_index *index, const struct object *binding, const char *subject)
{
    g_autofree char *key = g_strjoin("\n", binding->namespace, binding_role(binding), subject, NULL);
    GHashTable *names = g_hash_table_lookup(index->names, key);
    if (!names) {
        names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_hash_table_insert(index->names, g_steal_pointer(&key), names);
    }
    g_hash_table_add(names, g_strdup(binding->name));
}

void binding_index_note(struct binding_index *index, const struct object *object)
{
    if (object->resource != &ROLE_BINDINGS || !object->role ||
        !g_hash_table_contains(index->indexed, object->namespace))
        return;
    EACH_PAIR (subject, object->subjects) {
        g_autofree char *text = subject_text(subject, object->namespace);
        add_name(index, object, text);
        if (g_str_has_prefix(subject->value, "system:"))
            add_name(index, object, BUILT_IN);
    }
}

static void add_candidates(GTree *found, struct binding_index *index, const char *namespace, const char *role,
                           const char *subject)
{
    const struct ns *ns = forest_node(index->forest, namespace);
    if (g_hash_table_add(index->indexed, g_strdup(namespace)))
        EACH_VALUE (const struct object, object, ns ? ns->objects : NULL)
            binding_index_note(index, object);
    g_autofree char *key = g_strjoin("\n", namespace, role, subject, NULL);
    GHashTable *names = g_hash_table_lookup(index->names, key);
    if (!names)
        return;
    GHashTableIter each;
    void *name;
    for (g_hash_table_iter_init(&each, names); g_hash_table_iter_next(&each, &name, NULL);) {
        const struct object *binding = forest_get(index->forest, &ROLE_BINDINGS, namespace, name);
        if (binding)
            g_tree_insert(found, (void *)binding, (void *)binding);
    }
}

GPtrArray *binding_index_find(struct binding_index *index, const char *namespace, const char *role, const char *subject)
{
    g_autoptr(GTree) candidates = g_tree_new(object_compare);
    add_candidates(candidates, index, namespace, role, subject);
    GPtrArray *bindings = g_ptr_array_new();
    EACH_VALUE (struct object, binding, candidates) {
        bool has_subject = false;
        EACH_PAIR (bound, same(binding_role(binding), role) ? binding->subjects : NULL) {
            g_autofree char *text = subject_text(bound, namespace);
            has_subject |= same(text, subject);
        }
        if (has_subject)
            g_ptr_array_add(bindings, binding);
    }
    return bindings;
}

GPtrArray *grants_of_bindings(const struct forest *forest, GTree *bindings)
{
    return ns_grants(&(struct ns){ .forest = forest, .objects = bindings });
}

GPtrArray *binding_index_grants(struct binding_index *index, const char *namespace, const char *role,
                                const char *subject)
{
    const char *roles[] = { role, "cluster-admin", "admin", "edit" };
    /* A ServiceAccount can also be named as a user. */
    const char *account =
        g_str_has_prefix(subject, "user system:serviceaccount:") ? strchr(strchr(subject, ':') + 1, ':') + 1 : NULL;
    g_autofree char *alias = account ? g_strdelimit(g_strconcat("serviceaccount ", account, NULL), ":", '/') : NULL;
    g_autoptr(GTree) candidates = g_tree_new(object_compare);
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++) {
        add_candidates(candidates, index, namespace, roles[i], subject);
        add_candidates(candidates, index, namespace, roles[i], BUILT_IN);
        if (alias)
            add_candidates(candidates, index, namespace, roles[i], alias);
    }
    return grants_of_bindings(index->forest, candidates);
}
