#include "tui/can_i.h"

#include "model/forest/hierarchy.h"

enum { STOPPED_AFTER_MS = 150 };
enum permit { MOVE, ADD, LABEL, DELETE, SET_QUOTA, SET_MODES, EDIT_BINDING };

void access_reviews_clear(struct access_reviews *access_reviews)
{
    g_clear_handle_id(&access_reviews->timer, g_source_remove);
    g_free(access_reviews->namespace);
    g_free(access_reviews->under_cursor);
    *access_reviews = (struct access_reviews){ 0 };
}

static gboolean note_cursor_stopped(void *data)
{
    struct app *app = data;
    app->access_reviews.timer = 0;
    text_replace(&app->access_reviews.namespace, g_strdup(app->access_reviews.under_cursor));
    app->dirty = true;
    return G_SOURCE_REMOVE;
}

static const struct ns *selected_namespace(struct app *app)
{
    struct access_reviews *access_reviews = &app->access_reviews;
    const struct row *row = tree_cursor(app->tree);
    if (row && !same(access_reviews->under_cursor, row->ns->name)) {
        text_replace(&access_reviews->under_cursor, g_strdup(row->ns->name));
        g_clear_handle_id(&access_reviews->timer, g_source_remove);
        access_reviews->timer =
            g_timeout_add(access_reviews->namespace ? STOPPED_AFTER_MS : 0, note_cursor_stopped, app);
    }
    return forest_namespace(app->session->source->forest, access_reviews->namespace);
}

static enum permission ask(struct source *source, enum permit permit, const struct ns *ns)
{
    const struct object *anchor = ns_anchor(ns);
    if (anchor && (permit == LABEL || permit == DELETE))
        return source_can_i_named(source, permit == LABEL ? "patch" : "delete", &ANCHORS, anchor->namespace, ns->name);
    switch (permit) {
    case ADD:
        return source_can_i(source, "create", &ANCHORS, ns->name);
    case DELETE:
        return source_can_i_named(source, "delete", &NAMESPACES, ns->name, ns->name);
    case SET_QUOTA:
        return source_can_i(source, "create", &HIERARCHICAL_QUOTAS, ns->name);
    case SET_MODES:
        return source_can_i_named(source, "patch", &HNC_CONFIGS, NULL, HNC_CONFIG_NAME);
    case EDIT_BINDING:
        return source_can_i(source, "patch", &ROLE_BINDINGS, ns->name);
    default:
        return source_can_i_named(source, ns->hierarchy ? "patch" : "create", &HIERARCHIES, ns->name, HIERARCHY_NAME);
    }
}

/* If RBAC does not answer, the action is offered and the dry run decides. A cluster admin needs only one request. */
static bool can_i(const struct view *view, enum permit permit)
{
    static const struct resource everything = { .id = "*", .name = "*", .group = "*", .version = "*" };
    struct app *app = view->app;
    struct source *source = app->session->source;
    if (!source->is_cluster || app->session->draft)
        return true;
    if (app->access_reviews.everything <= PERMISSION_ASKING)
        app->access_reviews.everything = source_can_i(source, "*", &everything, NULL);
    enum permission answer = app->access_reviews.everything;
    if (answer == PERMISSION_DENIED) {
        const struct ns *ns = selected_namespace(app);
        answer = ns ? ask(source, permit, ns) : PERMISSION_ASKING;
    }
    if (answer == PERMISSION_DENIED)
        app->access_reviews.granted &= ~(1U << permit);
    else if (answer != PERMISSION_ASKING)
        app->access_reviews.granted |= 1U << permit;
    return app->access_reviews.granted & 1U << permit;
}

bool may_move(const struct view *view)
{
    return can_i(view, MOVE);
}

bool may_add(const struct view *view)
{
    return can_i(view, ADD);
}

bool may_label(const struct view *view)
{
    return can_i(view, LABEL);
}

bool may_delete(const struct view *view)
{
    return can_i(view, DELETE);
}

bool may_set_quota(const struct view *view)
{
    return can_i(view, SET_QUOTA);
}

bool may_set_modes(const struct view *view)
{
    return can_i(view, SET_MODES);
}

bool may_edit_tab(const struct view *view)
{
    enum tab tab = view->app->detail.tab;
    if (tab == TAB_PROPAGATION || tab == TAB_ACCESS)
        return can_i(view, EDIT_BINDING);
    return can_i(view, tab == TAB_QUOTA ? SET_QUOTA : LABEL);
}
