/* What RBAC must allow for a form's change, asked as it opens. The dry run has the last word. */
#include "tui/form.h"

enum { MOST_RIGHTS = 24 }; /* each is a request, and thousands of namespaces may be marked */

struct right {
    const char *verb;
    const struct resource *resource;
    char *namespace;
    struct field *choice; /* NULL unless only some of this field's choices need it */
    const char *purpose;
    enum permission answer;
};

void right_free(void *right)
{
    g_free(((struct right *)right)->namespace);
    g_free(right);
}

void form_choice_needs_right(struct form *form, struct field *choice, const char *purpose, const char *verb,
                             const struct resource *resource, const char *namespace)
{
    EACH_ITEM (const struct right, known, form->rights)
        if (same(known->verb, verb) && known->resource == resource && same(known->namespace, namespace))
            return;
    struct right needed = { verb, resource, NULL, choice, purpose, PERMISSION_ASKING };
    if (form->rights->len == MOST_RIGHTS)
        return;
    needed.namespace = g_strdup(namespace);
    g_ptr_array_add(form->rights, g_memdup2(&needed, sizeof needed));
}

void form_need_right(struct form *form, const char *verb, const struct resource *resource, const char *namespace)
{
    form_choice_needs_right(form, NULL, "this", verb, resource, namespace);
}

void form_need_hierarchy_right(struct form *form, const char *namespace)
{
    bool exists = forest_get(form_forest(form), &HIERARCHIES, namespace, HIERARCHY_NAME) != NULL;
    form_need_right(form, exists ? "patch" : "create", &HIERARCHIES, namespace);
}

bool form_learn_rights(struct form *form)
{
    bool denied = false;
    EACH_ITEM (struct right, right, form->rights) {
        if (right->answer != PERMISSION_ASKING)
            continue;
        right->answer = source_may(form->view.app->session->source, right->verb, right->resource, right->namespace);
        if (right->answer != PERMISSION_DENIED)
            continue;
        char **shown = right->choice ? &right->choice->hint : &form->denial;
        g_free(*shown);
        *shown = g_strdup_printf("RBAC forbids %s: you may not %s %s%s%s", right->purpose, right->verb,
                                 right->resource->name, right->namespace ? " in " : "",
                                 right->namespace ? right->namespace : "");
        denied = true;
    }
    return denied;
}
