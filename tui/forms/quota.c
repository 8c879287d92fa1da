#include "tui/form.h"

#define LIMITS "Limits"

static void open_quota(struct form *form)
{
    static const char *const fates[] = { "set these limits", "delete the quota", NULL };
    const struct change *seed = form->seed;
    const struct object *quota = forest_get(form_forest(form), &HIERARCHICAL_QUOTAS, seed->namespace, seed->name);
    form->title = form_title("Hierarchical quota in", seed);
    form->original[0] = pairs_copy(quota ? quota->hard : NULL);
    form_add_text(form, FIELD_TEXT, "Name", seed->name)->hint =
        g_strdup(quota ? "another name makes another quota" : NULL);
    form_add_entries(form, LIMITS, form->original[0], g_strdup("one to a line, such as memory=8Gi"));
    form_add_choice(form, "Action", fates, 0)->hidden = !quota;
    form->focus = quota ? 1 : 0;
    form_need_right(form, quota ? "patch" : "create", &HIERARCHICAL_QUOTAS, seed->namespace);
}

static struct change *build_quota(struct form *form)
{
    g_autoptr(change) quota = change_new(&CHANGE_QUOTA, form->seed->namespace);
    quota->name = g_strdup(form_text(form, 0));
    quota->remove = form_field(form, (int)form->fields->len - 1)->chosen;
    if (!quota->remove)
        quota->limits = form_edits(form, LIMITS, same(quota->name, form->seed->name) ? form->original[0] : NULL);
    return quota->remove || quota->limits ? g_steal_pointer(&quota) : NULL;
}

const struct form_type QUOTA_FORM = { &CHANGE_QUOTA, open_quota, .build = build_quota };
