#include "model/access.h"

#include "model/effects.h"

static void grant_free(void *data)
{
    struct grant *grant = data;
    g_free(grant->subject);
    g_free(grant->role);
    object_unref(grant->binding);
    g_free(grant);
}

static int grant_order(const void *a, const void *b)
{
    const struct grant *left = *(struct grant *const *)a;
    const struct grant *right = *(struct grant *const *)b;
    int order = strcmp(left->subject, right->subject);
    return order ? order : strcmp(left->role, right->role);
}

static char *subject_text(const struct pair *subject)
{
    g_autofree char *kind = g_ascii_strdown(subject->key, -1);
    return g_strconcat(kind, " ", subject->value, NULL);
}

GPtrArray *ns_grants(const struct ns *ns)
{
    GPtrArray *grants = g_ptr_array_new_with_free_func(grant_free);
    EACH_VALUE (const struct object, held, ns ? ns->objects : NULL) {
        EACH_PAIR (subject, held->resource == &ROLE_BINDINGS && held->role ? held->subjects : NULL) {
            const char *role = g_str_has_prefix(held->role, "ClusterRole/") ? strchr(held->role, '/') + 1 : held->role;
            struct grant *grant = g_new(struct grant, 1);
            *grant = (struct grant){ subject_text(subject), g_strdup(role), object_ref(held) };
            g_ptr_array_add(grants, grant);
        }
    }
    g_ptr_array_sort(grants, grant_order);
    return grants;
}

bool ns_grants_to(const struct ns *ns, const char *text)
{
    EACH_VALUE (const struct object, held, ns->objects)
        EACH_PAIR (subject, held->resource == &ROLE_BINDINGS ? held->subjects : NULL)
            if (strcasestr(subject->value, text))
                return true;
    return false;
}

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
                           char *namespace)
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
                                              g_ptr_array_new_with_free_func((GDestroyNotify)text_drop) };
            g_tree_insert(changes, change, change);
        }
        g_ptr_array_add(change->namespaces, text_share(namespace));
    }
}

GPtrArray *access_changes(const GPtrArray *effects, const struct forest *before, const struct forest *after)
{
    g_autoptr(GTree) changes = g_tree_new(access_change_order);
    const char *compared = NULL;
    EACH_ITEM (const struct effect, effect, effects) {
        if (effect->kind != EFFECT_OBJECT || effect->subject->resource != &ROLE_BINDINGS ||
            effect->namespace == compared)
            continue;
        compared = effect->namespace;
        g_autoptr(GPtrArray) had = ns_grants(forest_namespace(before, compared));
        g_autoptr(GPtrArray) has = ns_grants(forest_namespace(after, compared));
        record_missing(changes, had, has, false, effect->namespace);
        record_missing(changes, has, had, true, effect->namespace);
    }
    GPtrArray *list = g_ptr_array_new_with_free_func(access_change_free);
    EACH_VALUE (struct access_change, change, changes)
        g_ptr_array_add(list, change);
    return list;
}
