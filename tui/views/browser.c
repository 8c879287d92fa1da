/* The main view: the tree, with the details beside it. */
#include "tui/app.h"
#include "tui/can_i.h"

#include "tui/detail_reads.h"
#include "tui/draft_views.h"
#include "tui/editing.h"
#include "tui/fixes.h"
#include "tui/jump.h"
#include "tui/prompts.h"
#include "tui/views.h"

enum { WIDE_COLUMNS = 100 }; /* from this width on, the details are beside the tree */
enum { NARROWEST_DETAIL = 48, NARROWEST_TREE = 50, FEWEST_ROWS_WITH_STEPS = 14 };

/* The steps take what they need, up to a share that is larger while they have the focus. */
static int room_for_steps(struct app *app, struct rect area)
{
    if (!app->session->draft || area.height < FEWEST_ROWS_WITH_STEPS)
        return 0;
    return MIN(steps_height(app, area.width), app->steps.focused ? area.height * 2 / 3 : area.height * 2 / 5);
}

static bool has_two_panes(struct app *app, int width)
{
    return width >= MAX(WIDE_COLUMNS, tree_least_width(app->tree) + NARROWEST_DETAIL + 1) &&
           app->session->source->has_tree;
}

/* Not judged by the last frame, which may have shown another view if keys arrived together. */
static bool shows_details(struct app *app)
{
    return !app->wall && has_two_panes(app, canvas_width());
}

void browser_draw_panes(struct app *app, struct rect area, bool tree_focused, bool detail_focused)
{
    bool is_wide = has_two_panes(app, area.width) && !(detail_focused && app->detail.is_zoomed);
    bool walled = app->wall && !detail_focused && app->session->source->has_tree;
    tree_set_wall(app->tree, app->wall);
    if (is_wide) {
        int widest = CLAMP(area.width * 3 / 5, tree_least_width(app->tree), area.width - NARROWEST_DETAIL - 1);
        int width = CLAMP(tree_wanted_width(app->tree), NARROWEST_TREE, widest);
        tree_draw(app->tree, rect_take_left(&area, MAX(width, area.width * 2 / 5)), tree_focused);
        canvas_divider(rect_take_left(&area, 1), detail_focused);
    }
    struct rect steps = rect_take_bottom(&area, is_wide || !detail_focused ? room_for_steps(app, area) : 0);
    if (steps.height)
        steps_draw(app, steps);
    if (!is_wide && !detail_focused)
        tree_draw(app->tree, walled ? rect_take_top(&area, area.height * 2 / 5) : area, tree_focused);
    if (walled)
        wall_draw(app, area);
    else if (is_wide || detail_focused)
        detail_draw(app, area, detail_focused);
}

static void draw(struct view *view, struct rect area)
{
    browser_draw_panes(view->app, area, true, false);
}

static void toggle_fold(struct view *view)
{
    struct tree *tree = view->app->tree;
    const struct row *row = tree_cursor(tree);
    if (tree->filter && !(row && row->folded))
        app_say(view->app, ROLE_TEXT, "You cannot fold while a filter is active. Press Esc to clear it.");
    else if (row && row->has_children)
        tree_set_folded(tree, row, !row->folded);
}

static void fold_or_ascend(struct view *view)
{
    struct tree *tree = view->app->tree;
    const struct row *row = tree_cursor(tree);
    if (row && row->has_children && !row->folded && !tree->filter)
        tree_set_folded(tree, row, true);
    else if (row && row->parent >= 0)
        tree_reveal(tree, g_array_index(tree->rows, struct row, row->parent).ns->name);
}

static void unfold_or_descend(struct view *view)
{
    const struct row *row = tree_cursor(view->app->tree);
    if (row && row->folded)
        tree_set_folded(view->app->tree, row, false);
    else if (row && row->has_children)
        tree_move(view->app->tree, 1);
}

static void toggle_all_folds(struct view *view)
{
    tree_toggle_all_folds(view->app->tree);
}

static void go_to_problem(struct view *view, int step)
{
    if (!tree_next_problem(view->app->tree, step))
        app_say(view->app, ROLE_TEXT, "No row has a problem. Press p to list any problems of HNC itself.");
}

static void next_problem(struct view *view)
{
    go_to_problem(view, 1);
}

static void previous_problem(struct view *view)
{
    go_to_problem(view, -1);
}

static bool is_markable(const struct row *row)
{
    return row && !row->anchor && !row->is_deleted && !row->ns->unmanaged;
}

static void toggle_mark(struct view *view)
{
    struct tree *tree = view->app->tree;
    const struct row *row = tree_cursor(tree);
    if (is_markable(row) && !g_hash_table_remove(tree->marked, row->ns->name))
        g_hash_table_add(tree->marked, g_strdup(row->ns->name));
    tree_move(tree, 1);
}

static void mark_matches(struct view *view)
{
    struct tree *tree = view->app->tree;
    tree_sync(tree);
    if (!tree->filter)
        app_say(view->app, ROLE_TEXT, "X marks the matches of a filter. Press / to start one.");
    else if (tree->filter_error)
        app_say(view->app, ROLE_WARNING, "Nothing was marked: %s", tree->filter_error->message);
    for (guint i = 0; i < tree->rows->len; i++) {
        const struct row *row = &g_array_index(tree->rows, struct row, i);
        if (row->matches && is_markable(row))
            g_hash_table_add(tree->marked, g_strdup(row->ns->name));
    }
}

static void clear_filter_or_marks(struct view *view)
{
    struct tree *tree = view->app->tree;
    if (tree->filter)
        tree_set_filter(tree, NULL);
    else
        g_hash_table_remove_all(tree->marked);
}

static void describe(struct view *view)
{
    detail_open(view->app, view->app->detail.tab);
}

static void zoom(struct view *view)
{
    describe(view);
    view->app->detail.is_zoomed = true;
}

static void show_yaml(struct view *view)
{
    detail_open(view->app, TAB_YAML);
}

static void next_tab(struct view *view)
{
    if (!shows_details(view->app))
        describe(view);
    else
        detail_take_tab(view->app, &(struct key){ .code = INPUT_TAB });
}

static void copy_name(struct view *view)
{
    const struct row *row = tree_cursor(view->app->tree);
    g_auto(GStrv) targets = tree_targets(view->app->tree);
    g_autofree char *names = g_strjoinv(" ", targets);
    if (*targets || row)
        app_copy(view->app, *targets ? names : row_name(row), *targets && targets[1] ? "the names" : "the name");
}

static void copy_yaml(struct view *view)
{
    detail_copy_yaml(view->app);
}

static void click_row(struct view *view, const struct key *key)
{
    struct tree *tree = view->app->tree;
    tree_sync(tree);
    int position = tree->top + key->y - tree->area.y;
    const struct row *row = tree_row_at(tree, position);
    if (!row)
        return;
    bool folds = position == tree->cursor || key->x - tree->area.x <= 2 * row->depth + 2;
    tree_move(tree, position - tree->cursor);
    if (folds && !tree->filter)
        toggle_fold(view);
}

static bool take(struct view *view, const struct key *key)
{
    struct app *app = view->app;
    if (key->code >= INPUT_CLICK && rect_holds(app->detail.area, key->x, key->y))
        return detail_take_tab(app, key) || pager_take(&app->detail.pager, key);
    if (key->code == INPUT_CLICK && rect_holds(app->tree->area, key->x, key->y)) {
        click_row(view, key);
        return true;
    }
    if (key->code != INPUT_TAB && detail_take_tab(app, key)) {
        if (!shows_details(app))
            describe(view);
        return true;
    }
    int rows = motion_rows(key, app->tree->area.height);
    if (key->code == INPUT_PAGE_UP || key->code == INPUT_PAGE_DOWN || key->code >= INPUT_WHEEL_UP)
        app->tree->top += rows;
    tree_move(app->tree, rows);
    return rows != 0;
}

/* clang-format off */
const struct action tree_actions[] = {
    { "move", { 'm' }, "Move the namespace, or the marked ones, to another parent", "move", .writes = true, .is_offered = may_move, .run = edit_move },
    { "add", { 'a' }, "Create a namespace under this one", "add", .writes = true, .is_offered = may_add, .run = edit_add },
    { "labels", { 'e' }, "Edit the managed labels and annotations of the namespace, or of the marked ones", "labels", .writes = true, .is_offered = may_label, .run = edit_labels },
    { "delete", { CONTROL('d') }, "Delete the namespace, the marked ones, or the bad anchor", "delete", .writes = true, .is_offered = may_delete, .run = edit_delete },
    { "cascade", { 'C' }, "Enable or disable cascading deletion for the namespace, or for the marked ones", .writes = true, .run = edit_cascade },
    { "convert", { 'T' }, "Convert the namespace, or the marked ones, between subnamespace and full namespace", .writes = true, .run = edit_convert },
    { "quota", { 'Q' }, "Set or delete a hierarchical quota in the namespace, or in the marked ones", .writes = true, .run = edit_quota },
    { "fix", { 'f' }, "Fix the namespace's problem, in a form that is filled in", .writes = true, .run = fix_selected_row },
    { "problems", { 'p' }, "List the problems, with their causes and fixes", "problems", .run = problems_open },
    { "filter", { '/' }, "Filter by part of a name, a label selector, a status, is:leaf, under:NAME, age>1d, quota>80 or @SUBJECT", "filter", .run = filter_open },
    { "columns", { 'L' }, "Choose the columns. The command takes a list, such as age,quota,label:team", .run_with = columns_open },
    { "sort", { 'S' }, "Sort siblings by a column. The command takes its name; a leading - reverses the order", .run_with = order_open },
    { "describe", { INPUT_ENTER, 'd' }, "Go to the details", "details", .run = describe },
    { "zoom", { 'z' }, "Show the details on the whole screen", "zoom", .run = zoom },
    { "jump", { 'o' }, "Open k9s in the namespace, or a shell if k9s is not installed", "open", .is_offered = jump_is_offered, .run = jump_to_default },
    { "tab", { INPUT_TAB }, "Show the next tab of the details; 1 to 7 choose a tab", .run = next_tab },
    { "yaml", { 'y' }, "Show the YAML", .run = show_yaml },
    { "next", { 'n' }, "Go to the next problem", "next problem", .run = next_problem },
    { "previous", { 'N' }, "Go to the previous problem", .run = previous_problem },
    { "fold", { ' ' }, "Fold or unfold the subtree. You can also click its arrow", .run = toggle_fold },
    { "out", { INPUT_LEFT, 'h' }, "Fold, or go to the parent", .run = fold_or_ascend },
    { "in", { INPUT_RIGHT, 'l' }, "Unfold, or go to the first child", .run = unfold_or_descend },
    { "fold-all", { '*' }, "Unfold everything, or fold everything", .run = toggle_all_folds },
    { "mark", { 'x' }, "Mark or unmark the namespace", "mark", .run = toggle_mark },
    { "mark-all", { 'X' }, "Mark every namespace that matches the filter", .run = mark_matches },
    { "clear", { INPUT_ESCAPE }, "Clear the filter, or else the marks", .run = clear_filter_or_marks },
    { "copy", { 'c' }, "Copy the name of the namespace, or of the marked ones", .run = copy_name },
    { "copy-yaml", { 'Y' }, "Copy the YAML of the namespace, or of the marked ones", .run = copy_yaml },
    { 0 },
};
/* clang-format on */

void browser_open(struct app *app)
{
    static const struct view_ops ops = { .actions = tree_actions, .draw = draw, .take = take };
    app_open_view(app, &ops, sizeof(struct view));
}
