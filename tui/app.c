#include "tui/app.h"

#include "present/text.h"
#include "tui/terminal.h"

#include <glib-unix.h>

void app_say(struct app *app, enum role role, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(app->message);
    app->message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    app->message_role = role;
    app->dirty = true;
}

void *app_open_view(struct app *app, const struct view_ops *ops, size_t size)
{
    struct view *view = g_malloc0(size);
    *view = (struct view){ .ops = ops, .app = app };
    g_ptr_array_add(app->views, view);
    return view;
}

struct view *app_top_view(const struct app *app)
{
    guint top = app->views->len - 1;
    while (((struct view *)app->views->pdata[top])->closed)
        top--;
    return app->views->pdata[top];
}

void app_show_tree(struct app *app)
{
    for (guint i = 1; i < app->views->len; i++)
        ((struct view *)app->views->pdata[i])->closed = true;
}

void app_close_lists(struct app *app)
{
    EACH_ITEM (struct view, view, app->views)
        view->closed |= view->ops->is_list;
}

void app_watch_input(struct app *app)
{
    app->input_watch =
        g_unix_fd_add_full(PRIORITY_KEYS, terminal_input(), G_IO_IN | G_IO_HUP | G_IO_ERR, app->read_keys, app, NULL);
}

bool app_lend_terminal(void *data)
{
    struct app *app = data;
    if (app->subprocess)
        return false;
    g_clear_handle_id(&app->input_watch, g_source_remove);
    terminal_leave();
    return true;
}

void app_take_terminal_back(void *data)
{
    struct app *app = data;
    if (app->input_watch || app->quitting || app->subprocess)
        return;
    terminal_return();
    app_watch_input(app);
    app->dirty = true;
}

static void show_plugin_line(const char *line, void *data)
{
    struct app *app = data;
    /* A login's address and its code come on separate lines, and both must stay. */
    g_autofree char *earlier = app->message_role == ROLE_INFO ? g_strdup(app->message) : NULL;
    app_say(app, ROLE_INFO, "%s%s%s", earlier && strlen(earlier) < 400 ? earlier : "", earlier ? " " : "", line);
}

struct session *app_open_session(struct app *app, struct source_options options, GError **error)
{
    options.terminal = (struct plugin_terminal){ app_lend_terminal, app_take_terminal_back, show_plugin_line, app };
    return session_open(&options, error);
}

void app_apply_theme(struct app *app)
{
    g_autoptr(theme) plain = canvas_has_colors() ? NULL : theme_load("monochrome", NULL);
    canvas_use_theme(plain ? plain : app->theme,
                     plain || theme_colors_refused() ? COLOR_TERMINAL : app->session->header_color);
}

void app_show_result(struct app *app, const struct change *change)
{
    if (change_has(change, SETS_PARENT))
        text_replace(&app->tree->awaited, g_strdup(change->namespace));
    for (const struct change *part = change; part; part = part->next)
        if (part->namespace && !change_has(part, CREATES_NAMESPACE) && !part->resource)
            g_hash_table_remove(app->tree->marked, part->namespace);
}

bool app_go_to(struct app *app, const char *namespace)
{
    bool found = tree_reveal(app->tree, namespace);
    if (found)
        app_show_tree(app);
    else
        app_say(app, ROLE_WARNING, "Namespace %s is not in this tree.", namespace);
    return found;
}

void app_copy(struct app *app, const char *text, const char *what)
{
    terminal_copy(text);
    app_say(app, ROLE_OK, "Sent %s to the terminal's clipboard.", what);
}
