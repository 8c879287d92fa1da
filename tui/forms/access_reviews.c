/* What RBAC must allow for a form's change, asked as it opens. The server's dry run makes the final decision. */
#include "tui/form.h"

enum { MOST_ACCESS_REVIEWS = 24 }; /* each is a request, and thousands of namespaces may be marked */

struct access_review {
    const char *verb;
    const struct resource *resource;
    char *namespace, *name;
    struct field *choice; /* NULL unless only some of this field's choices need it */
    const char *purpose;
    enum permission answer;
};

void access_review_free(void *review)
{
    g_free(((struct access_review *)review)->namespace);
    g_free(((struct access_review *)review)->name);
    g_free(review);
}

/* A draft may be written for somebody else to run, and may name namespaces that do not exist yet. */
static void need(struct form *form, struct access_review review)
{
    EACH_ITEM (const struct access_review, known, form->access_reviews)
        if (same(known->verb, review.verb) && known->resource == review.resource &&
            same(known->namespace, review.namespace) && same(known->name, review.name))
            return;
    if (form->access_reviews->len == MOST_ACCESS_REVIEWS || form->view.app->session->draft)
        return;
    review.namespace = g_strdup(review.namespace);
    review.name = g_strdup(review.name);
    review.answer = PERMISSION_ASKING;
    g_ptr_array_add(form->access_reviews, g_memdup2(&review, sizeof review));
}

void form_choice_needs_permission(struct form *form, struct field *choice, const char *purpose, const char *verb,
                                  const struct resource *resource, const char *namespace)
{
    char *name = resource == &NAMESPACES ? (char *)namespace : NULL;
    need(form, (struct access_review){ verb, resource, (char *)namespace, name, choice, .purpose = purpose });
}

void form_need_named_permission(struct form *form, const char *verb, const struct resource *resource,
                                const char *namespace, const char *name)
{
    need(form, (struct access_review){ verb, resource, (char *)namespace, (char *)name, .purpose = "this" });
}

void form_need_permission(struct form *form, const char *verb, const struct resource *resource, const char *namespace)
{
    form_need_named_permission(form, verb, resource, namespace, NULL);
}

void form_need_hierarchy_permission(struct form *form, const char *namespace)
{
    bool exists = forest_get(form_forest(form), &HIERARCHIES, namespace, HIERARCHY_NAME) != NULL;
    form_need_named_permission(form, exists ? "patch" : "create", &HIERARCHIES, namespace, HIERARCHY_NAME);
}

const char *form_choice_denial(const struct form *form)
{
    EACH_ITEM (const struct access_review, review, form->access_reviews)
        if (review->choice && review->choice->chosen && review->answer == PERMISSION_DENIED)
            return "RBAC forbids this choice";
    return NULL;
}

bool form_update_access_reviews(struct form *form)
{
    bool denied = false;
    EACH_ITEM (struct access_review, review, form->access_reviews) {
        if (review->answer != PERMISSION_ASKING)
            continue;
        review->answer = source_can_i_named(form->view.app->session->source, review->verb, review->resource,
                                            review->namespace, review->name);
        if (review->answer != PERMISSION_DENIED)
            continue;
        char **shown = review->choice ? &review->choice->hint : &form->denial;
        g_free(*shown);
        *shown = g_strdup_printf("RBAC forbids %s: you may not %s %s%s%s", review->purpose, review->verb,
                                 review->resource->name, review->namespace ? " in " : "",
                                 review->namespace ? review->namespace : "");
        denied = true;
    }
    return denied;
}
