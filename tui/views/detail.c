#include "tui/app.h"
#include "tui/can_i.h"

#include "model/changes/kinds.h"
#include "present/access_page.h"
#include "present/authors.h"
#include "present/pages.h"
#include "present/resources_page.h"
#include "present/source_page.h"
#include "present/text.h"
#include "tui/detail_reads.h"
#include "tui/dispatch.h"
#include "tui/editing.h"
#include "tui/fixes.h"
#include "tui/jump.h"
#include "tui/views.h"
#include "tui/views/access.h"

static void add_labels(struct page *page, const struct ns *ns, bool shows_empty)
{
    if (!ns->unmanaged)
        page_labels(page, ns, shows_empty);
    page_other_labels(page, ns);
}

static void add_labels_and_authors(struct page *page, struct app *app, const struct ns *ns)
{
    add_labels(page, ns, true);
    if (!why_not_on_server(app, ns) && !ns->unreadable)
        page_authors(page, ns, detail_originals(app, ns));
}

static void add_overview(struct page *page, struct app *app, const struct ns *ns)
{
    const struct row *row = tree_cursor(app->tree);
    page_overview(page, ns);
    if (!row->is_deleted)
        page_status(page, row, session_problems(app->session), fix_key(app, "f"));
    if (!ns->unreadable)
        add_labels(page, ns, false);
}

static void add_yaml(struct page *page, struct app *app, const struct ns *ns)
{
    const char *why_not = why_not_on_server(app, ns);
    const struct originals *read = why_not ? NULL : detail_originals(app, ns);
    why_not = read ? originals_error(read) : why_not;
    if (!read && !why_not) {
        page_line(page, ROLE_DIM, "Reading…");
        return;
    }
    if (why_not)
        page_line(page, read ? ROLE_WARNING : ROLE_DIM, "# Rebuilt from the fields that forester keeps: %s", why_not);
    g_autofree char *yaml = why_not ? namespace_yaml(ns) : originals_yaml(read);
    page_verbatim(page, ROLE_TEXT, yaml);
}

static void add_resources(struct page *page, struct app *app, const struct ns *ns)
{
    const struct source *source = app->session->source;
    if (!forest_namespace(source->forest, ns->name)) {
        page_line(page, ROLE_DIM, "This namespace does not exist yet.");
        return;
    }
    const struct inventory *inventory = detail_inventory(app, ns);
    if (!inventory) {
        page_line(page, ROLE_DIM, "Reading…");
        return;
    }
    page_resources(page, inventory);
    if (session_preview(app->session))
        page_line(page, ROLE_DIM, "This list does not include the draft's changes.");
    if (source->is_cluster)
        page_line(page, ROLE_DIM, "This list is not live. Press 7 to refresh it.");
}

/* Each has one of the two functions. */
static const struct {
    const char *name;
    void (*add)(struct page *page, const struct ns *ns);
    void (*add_with_app)(struct page *page, struct app *app, const struct ns *ns);
} tabs[TAB_COUNT] = {
    { "Overview", .add_with_app = add_overview },
    { "Labels", .add_with_app = add_labels_and_authors },
    { "Propagation", .add = page_objects },
    { "Access", .add = page_access },
    { "Quota", .add = page_quota },
    { "YAML", .add_with_app = add_yaml },
    { "Resources", .add_with_app = add_resources },
};

void detail_clear(struct detail *detail)
{
    pager_clear(&detail->pager);
    detail_reads_clear(&detail->reads);
    g_clear_pointer(&detail->shown_name, g_free);
}

/* Returns the namespace that it shows, or NULL. */
static const struct ns *refresh_page(struct app *app)
{
    struct detail *detail = &app->detail;
    const struct row *row = tree_cursor(app->tree);
    if (!row)
        return NULL;
    guint64 revision = session_forest_revision(app->session) + session_problems_revision(app->session);
    g_autofree char *name = g_strconcat(row->ns->name, row->anchor ? "/" : NULL, row->name, NULL);
    bool same_subject = same(detail->shown_name, name) && detail->shown_tab == detail->tab;
    if (same_subject && detail->shown_revision == revision && !detail->is_outdated)
        return row->ns;
    if (!same_subject) {
        pager_rewind(&detail->pager);
        detail_reads_forget(&detail->reads);
    }
    detail->is_outdated = false;
    if (detail->tab == TAB_ACCESS)
        source_want(app->session->source, &CLUSTER_ROLE_BINDINGS);
    struct page *page = page_new();
    if (tabs[detail->tab].add)
        tabs[detail->tab].add(page, row->ns);
    else
        tabs[detail->tab].add_with_app(page, app, row->ns);
    pager_show(&detail->pager, page);
    text_replace(&detail->shown_name, g_steal_pointer(&name));
    detail->shown_tab = detail->tab;
    detail->shown_revision = revision;
    return row->ns;
}

static void draw_tabs(struct detail *detail, struct rect *area, bool focused)
{
    const char *names[TAB_COUNT + 1] = { 0 };
    for (enum tab tab = 0; tab < TAB_COUNT; tab++)
        names[tab] = tabs[tab].name;
    detail->tabs.is_numbered = true;
    tab_bar_draw(&detail->tabs, area, names, (int)detail->tab, focused);
}

void detail_draw(struct app *app, struct rect area, bool focused)
{
    struct detail *detail = &app->detail;
    detail->area = area;
    area = rect_with_margin(area);
    const struct ns *ns = refresh_page(app);
    if (!ns)
        return;
    struct pen title = pen_at(rect_take_top(&area, 1), 0);
    g_autofree char *name = text_abridge(ns->name, area.width);
    pen_put(&title, focused ? ROLE_FOCUS : ROLE_TITLE, "%s", name);
    if (tree_cursor(app->tree)->anchor)
        pen_put(&title, ROLE_DIM, "  anchor %s", tree_cursor(app->tree)->name);
    if (session_preview(app->session))
        pen_put(&title, ROLE_DIM, "  %s",
                tree_cursor(app->tree)->is_deleted ? "to be deleted by the draft" : "after the draft");
    draw_tabs(detail, &area, focused);
    rect_take_top(&area, area.height > 8);
    pager_set_glance(&detail->pager, !focused);
    pager_draw(&detail->pager, area, focused);
}

bool detail_take_tab(struct app *app, const struct key *key)
{
    struct detail *detail = &app->detail;
    if (key->code == INPUT_TAB || key->code == INPUT_BACK_TAB) {
        detail->tab = (detail->tab + (key->code == INPUT_TAB ? 1 : TAB_COUNT - 1)) % TAB_COUNT;
    } else if (key->code >= '1' && key->code < '1' + TAB_COUNT) {
        detail->tab = (enum tab)(key->code - '1');
        detail_reads_forget(&detail->reads); /* so that the same digit reads again */
        detail->is_outdated = true;
    } else if (detail->area.width && tab_bar_clicked(&detail->tabs, key) >= 0) {
        detail->tab = (enum tab)tab_bar_clicked(&detail->tabs, key);
    } else {
        return false;
    }
    return true;
}

static void draw(struct view *view, struct rect area)
{
    browser_draw_panes(view->app, area, false, true);
}

static bool take(struct view *view, const struct key *key)
{
    struct app *app = view->app;
    refresh_page(app);
    if (key->code == INPUT_CLICK && key->x < app->detail.area.x) {
        view->closed = true;
        view_dispatch(app_top_view(app), key);
        return true;
    }
    return detail_take_tab(app, key) || pager_take(&app->detail.pager, key);
}

/* The three parts of the link under the cursor, if the tab is that one and has any. */
static GStrv selection(const struct app *app, enum tab tab)
{
    return app->detail.tab == tab && app->detail.pager.link ? g_strsplit(app->detail.pager.link, "/", 3) : NULL;
}

static const struct object *selected_object(const struct app *app)
{
    const char *link = app->detail.tab == TAB_PROPAGATION ? app->detail.pager.link : NULL;
    return link ? linked_object(session_forest(app->session), link) : NULL;
}

static bool go_to_tab(struct app *app, const char *namespace, enum tab tab)
{
    bool was_zoomed = app->detail.is_zoomed;
    if (!app_go_to(app, namespace))
        return false;
    detail_open(app, tab);
    app->detail.is_zoomed = was_zoomed;
    return true;
}

static bool go_to_object(struct app *app, const char *resource, const char *namespace, const char *name)
{
    g_autofree char *link = g_strjoin("/", resource, namespace, name, NULL);
    if (!go_to_tab(app, namespace, TAB_PROPAGATION))
        return false;
    g_free(app->detail.pager.link);
    app->detail.pager.link = g_steal_pointer(&link);
    return true;
}

static bool selects_own_source(const struct view *view)
{
    const struct object *object = selected_object(view->app);
    const struct row *row = tree_cursor(view->app->tree);
    return object && row && !object->inherited_from && same(object->namespace, row->ns->name);
}

static void show_source(struct view *view)
{
    source_details_open(view->app, view->app->detail.pager.link);
}

static void follow(struct view *view)
{
    struct app *app = view->app;
    const struct object *object = selected_object(app);
    g_auto(GStrv) limit = selection(app, TAB_QUOTA);
    if (object) {
        go_to_object(app, object->resource->id, object->inherited_from ? object->inherited_from : object->namespace,
                     object->name);
    } else if (limit) {
        go_to_tab(app, limit[0], TAB_QUOTA);
    } else if (app->detail.tab == TAB_ACCESS && app->detail.pager.link) {
        g_auto(GStrv) parts = access_link(app->detail.pager.link);
        if (!*parts[LINK_NAMESPACE]) { /* the filter does not look at ClusterRoleBindings */
            access_follow_subject(view);
            return;
        }
        g_autofree char *filter = g_strconcat("@", strchr(parts[LINK_SUBJECT], ' ') + 1, NULL);
        tree_set_filter(app->tree, filter);
        app_show_tree(app);
    }
}

static void edit_exception(struct app *app, const struct object *object)
{
    if (object->inherited_from) {
        app_say(app, ROLE_WARNING, "A propagated copy cannot be edited. Press Enter to go to its source in %s.",
                object->inherited_from);
        return;
    }
    g_autoptr(change) exception = change_keeping_exception(object);
    form_open(app, exception);
}

static void edit(struct view *view)
{
    struct app *app = view->app;
    g_auto(GStrv) limit = selection(app, TAB_QUOTA);
    g_auto(GStrv) grant = access_link(app->detail.tab == TAB_ACCESS ? app->detail.pager.link : NULL);
    if (selected_object(app)) {
        edit_exception(app, selected_object(app));
    } else if (limit) {
        g_autoptr(change) quota = change_new(&CHANGE_QUOTA, limit[0]);
        quota->name = g_strdup(limit[1]);
        form_open(app, quota);
    } else if (grant && *grant[LINK_SOURCE]) {
        if (go_to_object(app, ROLE_BINDINGS.id, grant[LINK_SOURCE], grant[LINK_BINDING]))
            app_say(app, ROLE_TEXT, "This is the source of the RoleBinding. Press e to choose where it propagates.");
    } else if (app->detail.tab == TAB_QUOTA) {
        edit_quota(view);
    } else if (app->detail.tab == TAB_PROPAGATION || app->detail.tab == TAB_ACCESS) {
        app_say(app, ROLE_TEXT, "There is nothing to edit here.");
    } else {
        edit_labels(view);
    }
}

static void next_tab(struct view *view)
{
    detail_take_tab(view->app, &(struct key){ .code = INPUT_TAB });
}

static void previous_tab(struct view *view)
{
    detail_take_tab(view->app, &(struct key){ .code = INPUT_BACK_TAB });
}

static void toggle_zoom(struct view *view)
{
    view->app->detail.is_zoomed = !view->app->detail.is_zoomed;
}

static bool has_fix(const struct view *view)
{
    return view->app->detail.pager.link && view->app->detail.tab == TAB_OVERVIEW;
}

static bool has_link(const struct view *view)
{
    return view->app->detail.pager.link && view->app->detail.tab != TAB_OVERVIEW;
}

static void copy_yaml(struct view *view)
{
    detail_copy_yaml(view->app);
}

/* clang-format off */
const struct action detail_actions[] = {
    { "fix", { 'f', INPUT_ENTER }, "In the Overview tab: fix the selected problem", "fix", .writes = true, .when = has_fix, .run = fix_selected_row },
    { "fix", { 'f' }, "In the other tabs: fix the namespace's problem", .writes = true, .run = fix_selected_row },
    { "edit", { 'e' }, "Edit what the tab shows: labels, an object's propagation, or a quota", "edit", .writes = true, .is_offered = may_edit_tab, .run = edit },
    { "usage", { INPUT_ENTER }, "On a source in the Propagation tab: show where its copies are, and what uses it", "copies and users", .when = selects_own_source, .run = show_source },
    { "follow", { INPUT_ENTER }, "Go to the source of the object or quota; on a subject, filter the tree by it", "follow", .is_offered = has_link, .run = follow },
    { "grant", { '+' }, "In the Access tab: grant a role in this namespace and its descendants", "grant", .writes = true, .when = shows_access_tab, .is_offered = may_grant, .run = access_grant },
    { "revoke", { '-' }, "In the Access tab: revoke the role in the namespace where it was granted", "revoke", .writes = true, .when = shows_access_tab, .is_offered = may_revoke, .run = access_revoke },
    { "where", { 'W' }, "In the Access tab: list the other namespaces that the subject has access to", "where else", .when = shows_access_tab, .run = access_follow_subject },
    { "tab", { INPUT_TAB, INPUT_RIGHT, 'l' }, "Show the next tab; 1 to 7 choose a tab", "next tab", .run = next_tab },
    { "tab-back", { INPUT_BACK_TAB, INPUT_LEFT, 'h' }, "Show the previous tab", .run = previous_tab },
    { "zoom", { 'z' }, "Show the details on the whole screen, or beside the tree again", "zoom", .run = toggle_zoom },
    { "move", { 'm' }, "Move the namespace", "move", .writes = true, .is_offered = may_move, .run = edit_move },
    { "add", { 'a' }, "Create a namespace under this one", .writes = true, .run = edit_add },
    { "quota", { 'Q' }, "Set or delete a hierarchical quota in this namespace", "quota", .writes = true, .is_offered = may_set_quota, .run = edit_quota },
    { "jump", { 'o' }, "Open k9s in the namespace, or a shell if k9s is not installed", .run = jump_to_default },
    { "copy-yaml", { 'Y' }, "Copy the YAML", "copy YAML", .run = copy_yaml },
    { 0 },
};
/* clang-format on */

void detail_open(struct app *app, enum tab tab)
{
    static const struct view_ops ops = { .actions = detail_actions, .draw = draw, .take = take };
    app->detail.tab = tab;
    app->detail.is_zoomed = false;
    if (refresh_page(app))
        app_open_view(app, &ops, sizeof(struct view));
}
