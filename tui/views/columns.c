/* A panel under the tree that chooses its columns and its order. */
#include "tui/app.h"

#include "model/hnc/inheritance.h"
#include "present/columns.h"
#include "tui/views.h"

enum { LABELS_OFFERED = 100 };

struct chooser {
    struct view view;
    struct pager pager;
    GPtrArray *offered;
};

static const char *const meanings[COLUMN_LABEL] = {
    [COLUMN_NAME] = "",
    [COLUMN_KIND] = "full, sub, external or unmanaged",
    [COLUMN_AGE] = "time since it was created",
    [COLUMN_DESCENDANTS] = "the number of descendants",
    [COLUMN_QUOTA] = "the highest usage among its own quotas",
    [COLUMN_CASCADE] = "whether cascading deletion is allowed",
    [COLUMN_STATUS] = "the worst problem in its subtree",
};

static bool is_fixed(const char *column)
{
    return column_kind_of(column) == COLUMN_NAME || column_kind_of(column) == COLUMN_STATUS;
}

static bool is_shown(const struct tree *tree, const char *column)
{
    return is_fixed(column) || g_strv_contains((const char *const *)tree->columns, column);
}

static void list_once(GPtrArray *offered, const char *column)
{
    if (!g_ptr_array_find_with_equal_func(offered, column, g_str_equal, NULL))
        g_ptr_array_add(offered, g_strdup(column));
}

static GPtrArray *columns_to_offer(struct tree *tree)
{
    GPtrArray *offered = g_ptr_array_new_with_free_func(g_free);
    for (const char *const *name = column_names; *name; name++)
        list_once(offered, *name);
    for (char **column = tree->columns; *column; column++)
        list_once(offered, *column);
    list_once(offered, order_column(tree->order));
    g_autoptr(GTree) keys = g_tree_new((GCompareFunc)strcmp);
    EACH_VALUE (const struct ns, ns, session_forest(tree->session)->nodes)
        EACH_PAIR (label, ns->self ? ns->self->meta[META_LABEL] : NULL)
            if (!key_is_bookkeeping(label->key) && g_tree_nnodes(keys) < LABELS_OFFERED)
                g_tree_insert(keys, (char *)label->key, (char *)label->key);
    EACH_VALUE (const char, key, keys) {
        g_autofree char *column = g_strconcat(LABEL_COLUMN, key, NULL);
        list_once(offered, column);
    }
    return offered;
}

static void show(struct chooser *chooser)
{
    const struct tree *tree = chooser->view.app->tree;
    struct page *page = page_new();
    EACH_ITEM (const char, column, chooser->offered) {
        page_line(page, ROLE_KEY, "%s", is_fixed(column) ? "   " : (is_shown(tree, column) ? "[x]" : "[ ]"));
        page_link(page, column);
        page_add(page, ROLE_TEXT, " %s", column);
        page_add(page, ROLE_KEY, " %s", tree_order_sign(tree, column));
        page_cell(page, ROLE_DIM, "%s", column_label(column) ? "" : meanings[column_kind_of(column)]);
    }
    pager_show(&chooser->pager, page);
}

static void toggle_column(struct tree *tree, const char *column)
{
    g_autoptr(GStrvBuilder) chosen = g_strv_builder_new();
    bool must_insert = !is_shown(tree, column);
    for (char **kept = tree->columns; *kept; kept++) {
        if (must_insert && column_kind_of(*kept) > column_kind_of(column)) {
            g_strv_builder_add(chosen, column);
            must_insert = false;
        }
        if (!same(*kept, column))
            g_strv_builder_add(chosen, *kept);
    }
    if (must_insert)
        g_strv_builder_add(chosen, column);
    g_auto(GStrv) columns = g_strv_builder_end(chosen);
    tree_set_columns(tree, (const char *const *)columns);
}

static void sort_visibly(struct tree *tree, const char *order)
{
    if (!is_shown(tree, order_column(order)))
        toggle_column(tree, order_column(order));
    tree_set_order(tree, order);
}

static void toggle(struct view *view)
{
    struct chooser *chooser = (struct chooser *)view;
    if (is_fixed(chooser->pager.link))
        app_say(view->app, ROLE_TEXT, "The %s column is always shown. Press Enter to sort by it.", chooser->pager.link);
    else
        toggle_column(view->app->tree, chooser->pager.link);
    show(chooser);
}

/* Amounts start with the largest, as in htop. */
static void sort(struct view *view)
{
    struct chooser *chooser = (struct chooser *)view;
    struct tree *tree = view->app->tree;
    const char *column = chooser->pager.link;
    enum column_kind kind = column_kind_of(column);
    bool is_reversed =
        same(order_column(tree->order), column) ? *tree->order != '-' : kind > COLUMN_KIND && kind != COLUMN_LABEL;
    g_autofree char *order = g_strconcat(is_reversed ? "-" : "", column, NULL);
    sort_visibly(tree, order);
    show(chooser);
}

static int height(struct view *view, struct rect area)
{
    return MIN((int)((struct chooser *)view)->offered->len + 1, area.height / 2);
}

static void draw(struct view *view, struct rect area)
{
    canvas_focus_rule(rect_take_top(&area, 1), "Columns and order");
    pager_draw(&((struct chooser *)view)->pager, rect_with_margin(area), true);
}

static bool take(struct view *view, const struct key *key)
{
    return pager_take(&((struct chooser *)view)->pager, key);
}

static void clear(struct view *view)
{
    pager_clear(&((struct chooser *)view)->pager);
    g_ptr_array_unref(((struct chooser *)view)->offered);
}

static void chooser_open(struct app *app, const char *column)
{
    static const struct action actions[] = {
        { "show", { ' ', 'x' }, .hint = "show or hide", .run = toggle },
        { "sort", { INPUT_ENTER, 'S' }, .hint = "sort, or reverse", .run = sort },
        { 0 },
    };
    static const struct view_ops ops = {
        .actions = actions, .draw = draw, .panel_height = height, .take = take, .clear = clear
    };
    struct chooser *chooser = app_open_view(app, &ops, sizeof *chooser);
    chooser->offered = columns_to_offer(app->tree);
    chooser->pager.link = g_strdup(column);
    show(chooser);
}

void columns_open(struct view *view, const char *names)
{
    if (!names) {
        chooser_open(view->app, column_names[COLUMN_AGE]);
        return;
    }
    g_auto(GStrv) words = g_strsplit_set(names, ", ", -1);
    g_autoptr(GPtrArray) columns = g_ptr_array_new_with_free_func(g_free);
    for (char **word = words; *word; word++) {
        g_autofree char *error = **word ? column_error(*word) : NULL;
        if (error) {
            app_say(view->app, ROLE_ERROR, "%s", error);
            return;
        }
        if (**word)
            list_once(columns, *word);
    }
    g_ptr_array_add(columns, NULL);
    tree_set_columns(view->app->tree, (const char *const *)columns->pdata);
}

void order_open(struct view *view, const char *order)
{
    g_autofree char *error = order ? order_error(order) : NULL;
    if (error)
        app_say(view->app, ROLE_ERROR, "%s", error);
    else if (order)
        sort_visibly(view->app->tree, order);
    else
        chooser_open(view->app, order_column(view->app->tree->order));
}
