/* Granting and revoking a role. */
#include "tui/form.h"

#include "model/changes/kinds.h"
#include "model/hnc/access.h"

enum { FIELD_OF_ROLE, FIELD_OF_SUBJECT };

static void open_binding(struct form *form)
{
    const struct change *seed = form->seed;
    bool grants = form->type == &GRANT_FORM;
    g_autofree char *word = seed->subjects ? subject_word(seed->subjects) : NULL;
    form->title = form_title(grants ? "Grant a role in" : "Revoke a role in", seed);
    form_add_text(form, FIELD_TEXT, "Role", seed->role)->hint = g_strdup("For example view, edit, admin or Role/NAME");
    form_add_text(form, FIELD_TEXT, "Subject", word)->hint = g_strdup(SUBJECT_FORMS);
    form->focus = FIELD_OF_SUBJECT;
    source_want(form->view.app->session->source, &CLUSTER_ROLE_BINDINGS);
    if (grants) {
        source_want(form->view.app->session->source, &CLUSTER_ROLES);
        form_need_permission(form, "create", &ROLE_BINDINGS, seed->namespace);
    }
}

static struct change *build_binding(struct form *form)
{
    g_autoptr(change) binding = change_new(form->seed->type, form->seed->namespace);
    binding->role = g_strdup(form_text(form, FIELD_OF_ROLE));
    return *binding->role && subjects_add(&binding->subjects, form_text(form, FIELD_OF_SUBJECT))
               ? g_steal_pointer(&binding)
               : NULL;
}

const struct form_type GRANT_FORM = { &CHANGE_GRANT, open_binding, .build = build_binding };
const struct form_type REVOKE_FORM = { &CHANGE_REVOKE, open_binding, .build = build_binding };
