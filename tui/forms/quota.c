#include "tui/form.h"

#include "model/changes/kinds.h"

static void open_quota(struct form *form)
{
    static const char *const actions[] = { "Set these limits", "Delete the quota", NULL };
    const struct change *seed = form->seed;
    const struct object *quota = forest_get(form_forest(form), &HIERARCHICAL_QUOTAS, seed->namespace, seed->name);
    form->title = form_title("Hierarchical quota in", seed);
    form->original[0] = pairs_copy(quota && !seed->next ? quota->hard : NULL);
    form_add_text(form, FIELD_TEXT, "Name", seed->name)->hint =
        g_strdup(quota ? "A new name creates a new quota" : "For example compute");
    form_add_entries(form, GROUP_LIMITS, form->original[0], g_strdup("For example memory=8Gi"));
    form_add_choice(form, "Action", actions, 0)->hidden = !quota;
    form->focus = quota ? 1 : 0;
    form_need_named_permission(form, quota ? "patch" : "create", &HIERARCHICAL_QUOTAS, seed->namespace, seed->name);
}

static struct change *build_quota(struct form *form)
{
    bool removes = form_field(form, (int)form->fields->len - 1)->chosen;
    const struct pair *original = same(form_text(form, 0), form->seed->name) ? form->original[0] : NULL;
    g_autoptr(pair) limits = removes ? NULL : form_edits(form, GROUP_LIMITS, original);
    struct change *quotas = removes || limits ? change_copy(form->seed) : NULL;
    for (struct change *quota = quotas; quota; quota = quota->next) {
        text_replace(&quota->name, g_strdup(form_text(form, 0)));
        quota->remove = removes;
        pairs_free(quota->limits);
        quota->limits = pairs_copy(limits);
    }
    return quotas;
}

const struct form_type QUOTA_FORM = { &CHANGE_QUOTA, open_quota, .build = build_quota };
