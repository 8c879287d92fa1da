/* From the cursor and the marks to a change, and on to its form. */
#include "tui/app.h"

#include "model/forest/hierarchy.h"

/* The namespace under the cursor, if it can be changed. Otherwise it says why not. */
static const struct ns *editable(struct app *app)
{
    const struct row *row = tree_cursor(app->tree);
    if (!row)
        app_say(app, ROLE_WARNING, "no namespace is selected");
    else if (row->anchor)
        app_say(app, ROLE_WARNING, "this is a bad anchor, not a namespace; Ctrl-D deletes it");
    else if (row->ns->unmanaged)
        app_say(app, ROLE_WARNING, "%s is %s, so it cannot be changed here", row->ns->name, row->ns->unmanaged);
    else if (row->ns->unreadable)
        app_say(app, ROLE_WARNING, "you may not read %s, so it cannot be changed here", row->ns->name);
    else
        return row->ns;
    return NULL;
}

static void open_for_targets(struct app *app, const struct change_type *type)
{
    tree_sync(app->tree);
    if (!g_hash_table_size(app->tree->marked) && !editable(app))
        return;
    g_auto(GStrv) targets = tree_targets(app->tree);
    g_autoptr(change) blank = change_new(type, NULL);
    g_autoptr(change) each = change_for_each(blank, (const char *const *)targets);
    form_open(app, each);
}

void edit_move(struct view *view)
{
    open_for_targets(view->app, &CHANGE_MOVE);
}

void edit_labels(struct view *view)
{
    open_for_targets(view->app, &CHANGE_META);
}

void edit_add(struct view *view)
{
    const struct ns *ns = editable(view->app);
    if (!ns)
        return;
    g_autoptr(change) create = change_new(&CHANGE_CREATE, "");
    create->parent = g_strdup(ns->name);
    form_open(view->app, create);
}

/* Always the one under the cursor: marks never widen a deletion. */
void edit_delete(struct view *view)
{
    const struct row *row = tree_cursor(view->app->tree);
    if ((!(row && row->anchor) && !editable(view->app)) || !row)
        return;
    g_autoptr(change) deletion = change_new(&CHANGE_DELETE, row_name(row));
    deletion->parent = g_strdup(row->anchor ? row->ns->name : NULL);
    form_open(view->app, deletion);
}

void edit_cascade(struct view *view)
{
    const struct ns *ns = editable(view->app);
    if (!ns)
        return;
    g_autoptr(change) cascade = change_new(&CHANGE_CASCADE, ns->name);
    cascade->on = !(ns->hierarchy && ns->hierarchy->cascade);
    form_open(view->app, cascade);
}

void edit_convert(struct view *view)
{
    const struct ns *ns = editable(view->app);
    if (!ns)
        return;
    g_autoptr(change) conversion = change_new(&CHANGE_CONVERT, ns->name);
    conversion->full = ns_subnamespace_of(ns) != NULL;
    form_open(view->app, conversion);
}

void edit_quota(struct view *view)
{
    const struct ns *ns = editable(view->app);
    if (ns && !ns->forest->has_quotas)
        app_say(view->app, ROLE_WARNING, "hierarchical quotas are not installed in this cluster");
    if (!ns || !ns->forest->has_quotas)
        return;
    g_autoptr(GPtrArray) own = forest_list(ns->forest, &HIERARCHICAL_QUOTAS, ns->name);
    g_autoptr(change) quota = change_new(&CHANGE_QUOTA, ns->name);
    quota->name = g_strdup(own->len ? ((const struct object *)own->pdata[0])->name : "");
    form_open(view->app, quota);
}
