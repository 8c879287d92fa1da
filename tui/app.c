/* The loop: reads keys, lets the session and the views catch up, and draws once if anything changed. */
#include "tui/app.h"

#include "client/settings.h"
#include "model/error.h"
#include "tui/pages.h"
#include "tui/terminal.h"
#include "tui/text.h"

#include <glib-unix.h>
#include <signal.h>

enum { FRAME_GAP_MS = 25, LOADING_FRAME_GAP_MS = 100, CLOCK_TICK_MS = 1000 };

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

static void view_free(void *data)
{
    struct view *view = data;
    if (view->ops->clear)
        view->ops->clear(view);
    g_free(view);
}

/* A view closes itself by a flag, as it cannot be freed inside its own callback. */
static void drop_closed_views(struct app *app)
{
    for (guint i = app->views->len; i-- > 1;) {
        if (((struct view *)app->views->pdata[i])->closed) {
            g_ptr_array_remove_index(app->views, i);
            app->dirty = true;
        }
    }
}

static void take_key(struct app *app, const struct key *key)
{
    g_clear_pointer(&app->message, g_free);
    g_clear_pointer(&app->tree->awaited, g_free);
    if (key->code == CONTROL('c'))
        app->quitting = true;
    else if (key->code == CONTROL('z'))
        terminal_suspend();
    else if (key->code == CONTROL('l'))
        terminal_resize();
    else if (!app->too_small || key->code == 'q' || key->code == INPUT_ESCAPE)
        view_dispatch(app_top_view(app), key);
    drop_closed_views(app);
    app->dirty = true;
}

static gboolean on_input(int fd G_GNUC_UNUSED, GIOCondition condition, void *data)
{
    struct app *app = data;
    app->quitting |= (condition & (G_IO_HUP | G_IO_ERR | G_IO_NVAL)) != 0;
    struct key key;
    while (!app->quitting && key_read(&key))
        take_key(app, &key);
    return G_SOURCE_CONTINUE;
}

static void watch_input(struct app *app)
{
    app->input_watch =
        g_unix_fd_add_full(PRIORITY_KEYS, terminal_input(), G_IO_IN | G_IO_HUP | G_IO_ERR, on_input, app, NULL);
}

static bool lend_terminal(void *data)
{
    struct app *app = data;
    g_clear_handle_id(&app->input_watch, g_source_remove);
    terminal_leave();
    return true;
}

static void take_terminal_back(void *data)
{
    struct app *app = data;
    if (app->input_watch || app->quitting)
        return;
    terminal_return();
    watch_input(app);
    app->dirty = true;
}

static void show_plugin_line(const char *line, void *data)
{
    struct app *app = data;
    /* A login's address and its code come on separate lines, and both must stay. */
    g_autofree char *earlier = app->message_role == ROLE_INFO ? g_strdup(app->message) : NULL;
    app_say(app, ROLE_INFO, "%s%s%s", earlier && strlen(earlier) < 400 ? earlier : "", earlier ? " " : "", line);
}

static struct session *open_session(struct app *app, struct source_options options, GError **error)
{
    options.terminal = (struct terminal_loan){ lend_terminal, take_terminal_back, show_plugin_line, app };
    return session_open(&options, error);
}

static void apply_theme(struct app *app)
{
    g_autoptr(theme) plain = canvas_has_colors() ? NULL : theme_load("monochrome", NULL);
    canvas_use_theme(plain ? plain : app->theme,
                     plain || theme_colors_refused() ? COLOR_TERMINAL : app->session->header_color);
}

void app_switch_theme(struct app *app, const char *name)
{
    g_autoptr(GError) error = NULL;
    struct theme *theme = theme_load(name, &error);
    if (!theme) {
        app_say(app, ROLE_ERROR, "%s", error->message);
        return;
    }
    theme_free(app->theme);
    app->theme = theme;
    apply_theme(app);
}

void app_switch_context(struct app *app, const char *context)
{
    if (session_is_writing(app->session)) {
        app_say(app, ROLE_WARNING, "a change is being written; switch when it is done");
        return;
    }
    /* A token or a server given on the command line was meant for the first context alone. */
    const struct source_options *first = &app->options->source;
    struct source_options options = { .read_only = first->read_only };
    options.kube = (struct kube_flags){ .kubeconfig = first->kube.kubeconfig,
                                        .context = (char *)context,
                                        .as = first->kube.as,
                                        .as_uid = first->kube.as_uid,
                                        .as_groups = first->kube.as_groups };
    g_autoptr(GError) error = NULL;
    struct session *session = open_session(app, options, &error);
    if (!session) {
        app_say(app, ROLE_ERROR, "%s", error->message);
        return;
    }
    app_show_tree(app);
    detail_clear(&app->detail);
    tree_free(app->tree);
    session_free(app->session);
    app->session = session;
    app->tree = tree_new(session);
    apply_theme(app);
}

bool app_go_to(struct app *app, const char *namespace)
{
    bool found = tree_reveal(app->tree, namespace);
    if (found)
        app_show_tree(app);
    else
        app_say(app, ROLE_WARNING, "%s is not in the tree on screen", namespace);
    return found;
}

void app_copy(struct app *app, const char *text, const char *what)
{
    terminal_copy(text);
    app_say(app, ROLE_OK, "sent %s to the terminal's clipboard", what);
}

static gboolean on_resize(void *data)
{
    terminal_resize();
    ((struct app *)data)->dirty = true;
    return G_SOURCE_CONTINUE;
}

struct ending {
    struct app *app;
    int signal;
};

static gboolean on_ending_signal(void *data)
{
    const struct ending *ending = data;
    /* While a plugin has the terminal, Ctrl-C is for the plugin. */
    if (ending->signal != SIGINT || !terminal_is_away()) {
        ending->app->quitting = true;
        ending->app->fatal_signal = ending->signal;
    }
    return G_SOURCE_CONTINUE;
}

static gboolean on_frame_due(void *data)
{
    struct app *app = data;
    app->frame_timer = 0;
    app->dirty = true;
    return G_SOURCE_REMOVE;
}

static guint64 revisions(const struct app *app)
{
    const struct session *session = app->session;
    guint64 sum = session->revision + session->source->revision + session->source->forest->revision;
    EACH_ITEM (const struct job, job, session->jobs)
        sum += job->run->revision;
    return sum + source_awaits_login(session->source);
}

static void catch_up(struct app *app)
{
    session_update(app->session);
    enum role role = ROLE_TEXT;
    g_autofree char *news = session_settle_jobs(app->session, &role);
    if (news)
        app_say(app, role, "%s", news);
    EACH_ITEM (struct view, view, app->views)
        app->dirty |= view->ops->update && view->ops->update(view);
    drop_closed_views(app);
}

static void draw_after(struct app *app, gint64 milliseconds)
{
    g_clear_handle_id(&app->frame_timer, g_source_remove);
    app->frame_timer = g_timeout_add((guint)milliseconds, on_frame_due, app);
}

/* A key is answered at once, but a flood of events gets only so many frames. */
static void run_loop(struct app *app)
{
    guint64 seen = 0;
    for (app->dirty = true; !app->quitting; g_main_context_iteration(NULL, true)) {
        catch_up(app);
        if (revisions(app) != seen) {
            seen = revisions(app);
            int gap = app->session->source->has_tree ? FRAME_GAP_MS : LOADING_FRAME_GAP_MS;
            gint64 early = gap - (g_get_monotonic_time() - app->drawn_at) / 1000;
            app->dirty |= early <= 0;
            if (!app->dirty)
                draw_after(app, early);
        }
        if (!app->dirty || terminal_is_away())
            continue;
        g_clear_handle_id(&app->frame_timer, g_source_remove);
        app_draw(app);
        app->dirty = false;
        app->drawn_at = g_get_monotonic_time();
        if (app->session->source->stale_since)
            draw_after(app, CLOCK_TICK_MS);
    }
}

static void run_with_signals(struct app *app)
{
    struct ending endings[] = { { app, SIGHUP }, { app, SIGINT }, { app, SIGTERM } };
    guint watches[G_N_ELEMENTS(endings) + 1];
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        watches[i] = g_unix_signal_add(endings[i].signal, on_ending_signal, &endings[i]);
    watches[G_N_ELEMENTS(endings)] = g_unix_signal_add(SIGWINCH, on_resize, app);
    watch_input(app);
    run_loop(app);
    g_clear_handle_id(&app->input_watch, g_source_remove);
    g_clear_handle_id(&app->frame_timer, g_source_remove);
    for (size_t i = 0; i < G_N_ELEMENTS(watches); i++)
        g_source_remove(watches[i]);
}

static struct theme *first_theme(const struct tui_options *options, GError **error)
{
    g_autoptr(settings) configured = settings_load(NULL, error);
    if (!configured)
        return NULL;
    const char *usual = configured->theme ? configured->theme : "default";
    return theme_load(options->theme ? options->theme : (theme_colors_refused() ? "monochrome" : usual), error);
}

static bool nothing_was_cut_short(const struct session *session, GError **error)
{
    const struct job *job = session_running_job(session);
    if (!job || job->run->phase != RUN_WRITING)
        return true;
    g_autofree char *command = job->run->change->next ? NULL : change_command(job->run->change, session->source);
    g_set_error(error, FORESTER_ERROR, ERROR_UNREACHABLE,
                "%s: stopped with %u of %u writes known to be done. To finish, %s", job->run->plan->title,
                run_count_steps(job->run, STEP_DONE), job->run->plan->writes->len,
                command ? command : "make the same change again");
    return false;
}

bool tui_run(const struct tui_options *options, GError **error)
{
    struct app app = { .options = options, .wall = options->wall, .theme = first_theme(options, error) };
    app.session = app.theme ? open_session(&app, options->source, error) : NULL;
    bool succeeded = app.session && terminal_open(options->mouse, error);
    if (succeeded) {
        if (!g_get_charset(NULL))
            text_set_repertoire(REPERTOIRE_ASCII);
        app.tree = tree_new(app.session);
        app.views = g_ptr_array_new_with_free_func(view_free);
        apply_theme(&app);
        browser_open(&app);
        run_with_signals(&app);
        g_ptr_array_unref(app.views);
        terminal_close();
        succeeded = nothing_was_cut_short(app.session, error);
    }
    detail_clear(&app.detail);
    tree_free(app.tree);
    session_free(app.session);
    theme_free(app.theme);
    g_free(app.message);
    if (app.fatal_signal) {
        signal(app.fatal_signal, SIG_DFL);
        raise(app.fatal_signal);
    }
    return succeeded;
}
