/* The loop: reads keys, lets the session and the views catch up, and draws once if anything changed. */
#include "tui/app.h"
#include "tui/can_i.h"
#include "tui/frame.h"

#include "present/text.h"
#include "present/view_options.h"
#include "tui/dispatch.h"
#include "tui/jump.h"
#include "tui/terminal.h"
#include "tui/unsaved_steps.h"
#include "tui/views.h"

#include <glib-unix.h>
#include <signal.h>

enum { FRAME_GAP_MS = 25, LOADING_FRAME_GAP_MS = 100, CLOCK_TICK_MS = 1000, AGE_TICK_MS = 5000 };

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
    bool is_second_interrupt = app->was_interrupted;
    app->was_interrupted = key->code == CONTROL('c');
    if (app->was_interrupted && (is_second_interrupt || app->too_small || session_is_writing(app->session)))
        app->quitting = true;
    else if (app->was_interrupted)
        app_quit(app);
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
    while (!app->quitting && !app->subprocess && key_read(&key))
        take_key(app, &key);
    return G_SOURCE_CONTINUE;
}

static gboolean on_resize(void *data)
{
    terminal_resize();
    ((struct app *)data)->dirty = true;
    return G_SOURCE_CONTINUE;
}

struct signal_watch {
    struct app *app;
    int signal;
};

static gboolean on_ending_signal(void *data)
{
    const struct signal_watch *ending = data;
    /* While another program has the terminal, Ctrl-C is for that one. */
    if (ending->signal != SIGINT || !terminal_is_away()) {
        ending->app->quitting = true;
        ending->app->signals_heard++;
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
    guint64 sum = session_revision(session);
    EACH_ITEM (const struct job, job, session->jobs)
        sum += job->run->revision;
    return sum + source_awaits_login(session->source);
}

static void catch_up(struct app *app)
{
    session_update(app->session);
    wall_ring(app);
    enum role role = ROLE_TEXT;
    g_autofree char *news = session_update_jobs(app->session, &role);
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

/* A key is drawn at once, but the frame rate is limited during a flood of events. */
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
        if (app->session->source->stale_since || (app->wall && app->session->ages.opened))
            draw_after(app, CLOCK_TICK_MS);
        else if (tree_follows_clock(app->tree))
            draw_after(app, AGE_TICK_MS);
    }
}

static void run_with_signals(struct app *app, struct tui_ending *ending)
{
    struct signal_watch endings[] = { { app, SIGHUP }, { app, SIGINT }, { app, SIGTERM } };
    guint watches[G_N_ELEMENTS(endings) + 1];
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        watches[i] = g_unix_signal_add(endings[i].signal, on_ending_signal, &endings[i]);
    watches[G_N_ELEMENTS(endings)] = g_unix_signal_add(SIGWINCH, on_resize, app);
    app_watch_input(app);
    run_loop(app);
    g_clear_handle_id(&app->input_watch, g_source_remove);
    g_clear_handle_id(&app->frame_timer, g_source_remove);
    g_clear_pointer(&app->views, g_ptr_array_unref);
    terminal_close();
    ending->account = app_wind_up(app, &ending->cut_short);
    ending->signal = app->fatal_signal;
    for (size_t i = 0; i < G_N_ELEMENTS(watches); i++)
        g_source_remove(watches[i]);
}

static struct theme *first_theme(const struct tui_options *options, const struct settings *configured, GError **error)
{
    const char *usual = configured->theme ? configured->theme : "default";
    return theme_load(options->theme ? options->theme : (theme_colors_refused() ? "monochrome" : usual), error);
}

static struct tree *first_tree(const struct app *app)
{
    const struct tui_options *options = app->options;
    struct tree *tree = tree_new(app->session);
    GStrv usual = app->settings->columns ? app->settings->columns : tree->columns;
    g_auto(GStrv) columns = columns_with_labels((const char *const *)usual, options->label_keys);
    tree_set_columns(tree, (const char *const *)columns);
    if (options->order || app->settings->sort_by)
        tree_set_order(tree, options->order ? options->order : app->settings->sort_by);
    if (options->filter || options->selector)
        tree_set_filters(tree, options->filter, options->selector);
    return tree;
}

bool tui_run(const struct tui_options *options, struct tui_ending *ending, GError **error)
{
    struct app app = { .options = options, .kube = options->source.kube, .read_keys = on_input, .wall = options->wall };
    app.settings = settings_load(NULL, error);
    app.theme = app.settings ? first_theme(options, app.settings, error) : NULL;
    app.session = app.theme ? app_open_session(&app, options->source, error) : NULL;
    bool succeeded = app.session && terminal_open(options->mouse, error);
    if (succeeded) {
        if (!g_get_charset(NULL))
            text_set_repertoire(REPERTOIRE_ASCII);
        app.tree = first_tree(&app);
        app.user_actions = jump_actions_new(app.settings->commands);
        app.views = g_ptr_array_new_with_free_func(view_free);
        app_apply_theme(&app);
        browser_open(&app);
        run_with_signals(&app, ending);
    }
    detail_clear(&app.detail);
    pager_clear(&app.steps.pager);
    tree_free(app.tree);
    session_free(app.session);
    theme_free(app.theme);
    jump_forget(&app);
    access_reviews_clear(&app.access_reviews);
    g_free(app.user_actions);
    settings_free(app.settings);
    g_free(app.message);
    return succeeded;
}
