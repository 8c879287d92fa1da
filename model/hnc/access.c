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
