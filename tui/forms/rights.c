/* What RBAC must allow for a form's change, asked as it opens. The dry run has the last word. */
#include "tui/form.h"

enum { MOST_RIGHTS = 24 }; /* each is a request, and thousands of namespaces may be marked */

struct right {
    const char *verb;
    const struct resource *resource;
    char *namespace, *name;
    struct field *choice; /* NULL unless only some of this field's choices need it */
    const char *purpose;
    enum permission answer;
};

void right_free(void *right)
{
    g_free(((struct right *)right)->namespace);
    g_free(((struct right *)right)->name);
    g_free(right);
}

/* A draft may be written for somebody else to run, and may name namespaces that do not exist yet. */
static void need(struct form *form, struct right right)
{
    EACH_ITEM (const struct right, known, form->rights)
        if (same(known->verb, right.verb) && known->resource == right.resource &&
            same(known->namespace, right.namespace) && same(known->name, right.name))
            return;
    if (form->rights->len == MOST_RIGHTS || form->view.app->session->draft)
        return;
    right.namespace = g_strdup(right.namespace);
    right.name = g_strdup(right.name);
    right.answer = PERMISSION_ASKING;
    g_ptr_array_add(form->rights, g_memdup2(&right, sizeof right));
}

void form_choice_needs_right(struct form *form, struct field *choice, const char *purpose, const char *verb,
                             const struct resource *resource, const char *namespace)
{
    char *name = resource == &NAMESPACES ? (char *)namespace : NULL;
    need(form, (struct right){ verb, resource, (char *)namespace, name, choice, .purpose = purpose });
}

void form_need_named_right(struct form *form, const char *verb, const struct resource *resource, const char *namespace,
                           const char *name)
{
    need(form, (struct right){ verb, resource, (char *)namespace, (char *)name, .purpose = "this" });
}

void form_need_right(struct form *form, const char *verb, const struct resource *resource, const char *namespace)
{
    form_need_named_right(form, verb, resource, namespace, NULL);
}

void form_need_hierarchy_right(struct form *form, const char *namespace)
{
    bool exists = forest_get(form_forest(form), &HIERARCHIES, namespace, HIERARCHY_NAME) != NULL;
    form_need_named_right(form, exists ? "patch" : "create", &HIERARCHIES, namespace, HIERARCHY_NAME);
}

const char *form_choice_denial(const struct form *form)
{
    EACH_ITEM (const struct right, right, form->rights)
        if (right->choice && right->choice->chosen && right->answer == PERMISSION_DENIED)
            return "RBAC forbids this choice";
    return NULL;
}

bool form_learn_rights(struct form *form)
{
    bool denied = false;
    EACH_ITEM (struct right, right, form->rights) {
        if (right->answer != PERMISSION_ASKING)
            continue;
        right->answer = source_may_named(form->view.app->session->source, right->verb, right->resource,
                                         right->namespace, right->name);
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
