#include "model/hnc/access.h"

static void grant_free(void *data)
{
    struct grant *grant = data;
    g_free(grant->subject);
    g_free(grant->role);
    object_unref(grant->binding);
    g_free(grant);
}

int grant_order(const void *a, const void *b)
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

bool binding_lacks_role(const struct forest *forest, const struct object *binding)
{
    if (binding->resource != &ROLE_BINDINGS || !binding->role || !g_str_has_prefix(binding->role, "Role/"))
        return false;
    const char *role = binding->role + strlen("Role/");
    if (forest_gap(forest, &ROLES) || forest_get(forest, &ROLES, binding->namespace, role))
        return false;
    /* Files may leave a Role to be made elsewhere, so there only one that stays behind counts. */
    return forest->from_cluster || (binding->origin && forest_get(forest, &ROLES, binding->origin, role));
}

/* HNC's rights are aggregated to admin. A binding from above is of those whom the quota is not meant to hold. */
GPtrArray *ns_quota_editors(const struct ns *ns)
{
    GPtrArray *subjects = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) grants = ns_grants(ns);
    EACH_ITEM (const struct grant, grant, grants)
        if (!grant->binding->origin && (same(grant->role, "admin") || same(grant->role, "cluster-admin")) &&
            !same(item_at(subjects, subjects->len - 1), grant->subject))
            g_ptr_array_add(subjects, g_strdup(grant->subject));
    return subjects;
}

GPtrArray *ns_grants(const struct ns *ns)
{
    GPtrArray *grants = g_ptr_array_new_with_free_func(grant_free);
    EACH_VALUE (const struct object, held, ns ? ns->objects : NULL) {
        EACH_PAIR (subject, held->resource == &ROLE_BINDINGS && held->role ? held->subjects : NULL) {
            const char *role = g_str_has_prefix(held->role, "ClusterRole/") ? strchr(held->role, '/') + 1 : held->role;
            struct grant *grant = g_new(struct grant, 1);
            *grant = (struct grant){ subject_text(subject), g_strdup(role), object_ref(held),
                                     binding_lacks_role(ns->forest, held) };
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
