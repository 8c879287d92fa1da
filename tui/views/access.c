#include "tui/views/access.h"

#include "model/changes/kinds.h"
#include "model/forest/hierarchy.h"
#include "present/access_page.h"
#include "tui/list.h"

enum { ROWS_LISTED = 500 };

static void build(struct page *page, struct app *app, const char *sought)
{
    const struct forest *forest = session_forest(app->session);
    g_autoptr(GArray) rows = forest_outline(forest, (const char *const *)app->session->roots);
    g_autoptr(GPtrArray) namespaces = g_ptr_array_sized_new(rows->len);
    for (guint i = 0; i < rows->len; i++)
        g_ptr_array_add(namespaces, (void *)g_array_index(rows, struct outline_row, i).ns);
    page_access_across(page, forest, namespaces, (struct access_query){ .search = sought, .most_rows = ROWS_LISTED });
    page_gap(page);
    if (app->session->source->is_current)
        page_access_caveats(page, forest);
    else
        page_line(page, ROLE_DIM, "Still reading the bindings…");
}

/* KIND:NAME, as commands take it. */
static char *word_of(const char *subject)
{
    char *word = g_strdup(subject);
    *strchr(word, ' ') = ':';
    return word;
}

static void open_revoking(struct app *app, const char *link)
{
    g_auto(GStrv) parts = access_link(link);
    if (!parts)
        return;
    if (!*parts[LINK_NAMESPACE]) {
        app_say(app, ROLE_WARNING, "This role comes from ClusterRoleBinding %s. Use kubectl to change it.",
                parts[LINK_BINDING]);
        return;
    }
    g_autofree char *word = word_of(parts[LINK_SUBJECT]);
    g_autoptr(change) revoke = change_new(&CHANGE_REVOKE, parts[LINK_SOURCE]);
    revoke->role = g_strdup(parts[LINK_ROLE]);
    subjects_add(&revoke->subjects, word);
    form_open(app, revoke);
    if (!same(parts[LINK_SOURCE], parts[LINK_NAMESPACE]))
        app_say(app, ROLE_WARNING, "%s inherits this role, so it will be revoked in %s and its whole subtree.",
                parts[LINK_NAMESPACE], parts[LINK_SOURCE]);
}

static void revoke_selected(struct view *view)
{
    open_revoking(view->app, list_selection(view));
}

static void show(struct view *view)
{
    g_auto(GStrv) parts = access_link(list_selection(view));
    if (parts && *parts[LINK_NAMESPACE])
        app_go_to(view->app, parts[LINK_NAMESPACE]);
}

static bool may_in(const struct view *view, const char *verb, const char *namespace)
{
    const struct session *session = view->app->session;
    return namespace && *namespace &&
           (session->draft || source_can_i(session->source, verb, &ROLE_BINDINGS, namespace) != PERMISSION_DENIED);
}

static bool may_revoke_link(const struct view *view, const char *link)
{
    g_auto(GStrv) parts = access_link(link);
    const struct row *row = tree_cursor(view->app->tree); /* a page has no cursor until it is first drawn */
    return may_in(view, "delete", parts ? parts[LINK_SOURCE] : (row ? row->ns->name : NULL));
}

static bool may_revoke_selected(const struct view *view)
{
    return may_revoke_link(view, list_selection(view));
}

/* clang-format off */
const struct action access_actions[] = {
    { "show", { INPUT_ENTER, 't' }, "Show the namespace in the tree", "show in the tree", .run = show },
    { "revoke", { '-' }, "Revoke the role in the namespace that grants it", "revoke", .writes = true, .is_offered = may_revoke_selected, .run = revoke_selected },
    { 0 },
};
/* clang-format on */

void access_open(struct view *view, const char *subject)
{
    static const struct list_type type = { "Access (/ searches subjects and roles)", .actions = access_actions,
                                           .build_matching = build };
    struct app *app = view->app;
    source_want(app->session->source, &CLUSTER_ROLE_BINDINGS);
    list_open(app, &type, NULL);
    if (subject)
        list_seek(app_top_view(app), subject);
}

bool shows_access_tab(const struct view *view)
{
    return view->app->detail.tab == TAB_ACCESS && tree_cursor(view->app->tree);
}

bool may_grant(const struct view *view)
{
    return may_in(view, "create", tree_cursor(view->app->tree)->ns->name);
}

bool may_revoke(const struct view *view)
{
    return may_revoke_link(view, view->app->detail.pager.link);
}

void access_grant(struct view *view)
{
    g_autoptr(change) grant = change_new(&CHANGE_GRANT, tree_cursor(view->app->tree)->ns->name);
    grant->role = g_strdup("view");
    form_open(view->app, grant);
}

void access_revoke(struct view *view)
{
    open_revoking(view->app, view->app->detail.pager.link);
}

void access_follow_subject(struct view *view)
{
    g_auto(GStrv) parts = access_link(view->app->detail.pager.link);
    g_autofree char *word = parts ? word_of(parts[LINK_SUBJECT]) : NULL;
    access_open(view, word);
}
