#include "tui/can_i.h"
#include "tui/list.h"

#include "model/changes/kinds.h"
#include "present/pages.h"
#include "tui/editing.h"
#include "tui/views.h"

static void build(struct page *page, struct app *app)
{
    page_modes(page, session_forest(app->session));
}

static void open_form(struct app *app, const char *resource)
{
    const struct object *config = session_forest(app->session)->config;
    const char *mode = config && resource ? pairs_get(config->modes, resource) : NULL;
    g_autoptr(change) setting = change_new(&CHANGE_MODE, NULL);
    setting->resource = g_strdup(resource ? resource : "");
    setting->value = g_strdup(mode ? mode : MODE_PROPAGATE);
    form_open(app, setting);
}

static bool selects_fixed_mode(const struct view *view)
{
    const char *id = list_selection(view);
    const struct object *config = session_forest(view->app->session)->config;
    bool has_stray_entry = id && config && pairs_find(config->modes, id); /* which can be removed */
    return (same(id, ROLES.id) || same(id, ROLE_BINDINGS.id)) && !has_stray_entry;
}

static void edit(struct view *view)
{
    if (selects_fixed_mode(view))
        app_say(view->app, ROLE_TEXT, "HNC always propagates Roles and RoleBindings. Their mode cannot be changed.");
    else
        open_form(view->app, list_selection(view));
}

static void add(struct view *view)
{
    open_form(view->app, NULL);
}

/* clang-format off */
const struct action mode_actions[] = {
    { "edit", { INPUT_ENTER, 'e' }, "Change or remove the resource's mode", "change", .writes = true, .is_offered = may_set_modes, .run = edit },
    { "add", { 'a' }, "Set the mode of another resource", "add a resource", .writes = true, .is_offered = may_set_modes, .run = add },
    { 0 },
};
/* clang-format on */

void modes_open(struct view *view)
{
    static const struct list_type type = { "Propagation modes", build, .actions = mode_actions };
    source_discover(view->app->session->source);
    list_open(view->app, &type, NULL);
}
