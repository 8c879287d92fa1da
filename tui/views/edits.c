/* Opens the form of a change for the marked namespaces, or for the one under the cursor. */
#include "tui/app.h"

#include "model/changes/kinds.h"
#include "model/forest/hierarchy.h"
#include "tui/editing.h"

/* The namespace under the cursor, if it can be changed. Otherwise it says why not. */
static const struct ns *editable(struct app *app)
{
    const struct row *row = tree_cursor(app->tree);
    if (!row)
        app_say(app, ROLE_WARNING, "No namespace is selected.");
    else if (row->is_deleted)
        app_say(app, ROLE_WARNING, "The draft deletes %s, so it cannot be changed.", row->name);
    else if (row->anchor)
        app_say(app, ROLE_WARNING, "This is a broken SubnamespaceAnchor, not a namespace. Ctrl-D deletes it.");
    else if (row->ns->unmanaged)
        app_say(app, ROLE_WARNING, "%s is %s, so it cannot be changed here", row->ns->name, row->ns->unmanaged);
    else if (row->ns->unreadable)
        app_say(app, ROLE_WARNING, "You cannot read %s, so it cannot be changed here.", row->ns->name);
    else
        return row->ns;
    return NULL;
}

/* The first of the marked namespaces, or else the one under the cursor. */
static const struct ns *first_target(struct app *app)
{
    tree_sync(app->tree);
    if (!g_hash_table_size(app->tree->marked))
        return editable(app);
    g_auto(GStrv) targets = tree_targets(app->tree);
    return forest_namespace(session_forest(app->session), targets[0]);
}

static void open_for_targets(struct app *app, const struct change *model)
{
    g_auto(GStrv) targets = tree_targets(app->tree);
    g_autoptr(change) each = change_for_each(model, (const char *const *)targets);

    form_open(app, each);
}

static void open_blank(struct app *app, const struct change_type *type)
{
    g_autoptr(change) blank = change_new(type, NULL);
    if (first_target(app))
        open_for_targets(app, blank);
}

void edit_move(struct view *view)
{
    open_blank(view->app, &CHANGE_MOVE);
}

void edit_labels(struct view *view)
{
    open_blank(view->app, &CHANGE_META);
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

/* Descendants are deleted before their ancestors, so that they do not block those deletions. */
static int deepest_first(const void *a, const void *b, void *forest)
{
    const struct ns *first = forest_namespace(forest, *(char *const *)a);
    const struct ns *second = forest_namespace(forest, *(char *const *)b);
    int depths = 0;
    for (const struct ns *ns = second; ns; ns = ns_outline_parent(ns))
        depths++;
    for (const struct ns *ns = first; ns; ns = ns_outline_parent(ns))
        depths--;
    return depths ? depths : strcmp(*(char *const *)a, *(char *const *)b);
}

/* If any namespace is marked, the row under the cursor is never deleted unless it is marked too. */
void edit_delete(struct view *view)
{
    struct app *app = view->app;
    const struct row *row = tree_cursor(app->tree);
    g_autoptr(change) deletions = NULL;
    if (row && row->anchor && !g_hash_table_size(app->tree->marked)) {
        deletions = change_new(&CHANGE_DELETE_ANCHOR, row_name(row));
        deletions->parent = g_strdup(row->ns->name);
    } else if (first_target(app)) {
        g_auto(GStrv) targets = tree_targets(app->tree);
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (char **name = targets; *name; name++)
            g_ptr_array_add(names, *name);
        g_ptr_array_sort_with_data(names, deepest_first, (void *)session_forest(app->session));
        for (guint i = names->len; i-- > 0;)
            deletions = change_join(change_new(&CHANGE_DELETE, names->pdata[i]), deletions);
    }
    if (deletions)
        form_open(app, deletions);
}

void edit_cascade(struct view *view)
{
    const struct ns *ns = first_target(view->app);
    if (!ns)
        return;
    g_autoptr(change) cascade = change_new(&CHANGE_CASCADE, NULL);
    cascade->on = !(ns->hierarchy && ns->hierarchy->cascade);
    open_for_targets(view->app, cascade);
}

void edit_convert(struct view *view)
{
    const struct ns *ns = first_target(view->app);
    if (!ns)
        return;
    g_autoptr(change) conversion = change_new(&CHANGE_CONVERT, NULL);
    conversion->full = ns_subnamespace_of(ns) != NULL;
    open_for_targets(view->app, conversion);
}

void edit_quota(struct view *view)
{
    const struct ns *ns = first_target(view->app);
    if (ns && !ns->forest->has_quotas)
        app_say(view->app, ROLE_WARNING, "Hierarchical quotas are not installed in this cluster.");
    if (!ns || !ns->forest->has_quotas)
        return;
    g_autoptr(GPtrArray) own = forest_list(ns->forest, &HIERARCHICAL_QUOTAS, ns->name);
    g_autoptr(change) quota = change_new(&CHANGE_QUOTA, NULL);
    quota->name = g_strdup(own->len ? ((const struct object *)own->pdata[0])->name : "");
    open_for_targets(view->app, quota);
}
