#include "tui/jump.h"

#include "client/auth/overlay.h"
#include "present/text.h"
#include "tui/app.h"
#include "tui/terminal.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define CONTEXT_VARIABLE "FORESTER_CONTEXT"
#define NAMESPACE_VARIABLE "FORESTER_NAMESPACE"

struct subprocess {
    char *name;
    bool is_shell; /* its exit status is only that of the user's last command */
    struct overlay *overlay;
    guint watch;
};

static const char *why_unavailable(const struct app *app)
{
    if (app->wall)
        return "on the wall";
    if (app->session->source->read_only)
        return "in read-only mode";
    return app->session->source->is_cluster ? NULL : "without a cluster";
}

bool jump_is_offered(const struct view *view)
{
    return !why_unavailable(view->app);
}

static bool is_at_namespace(const struct view *view)
{
    return view->ops->actions == tree_actions || view->ops->actions == detail_actions;
}

struct action *jump_actions_new(const GPtrArray *commands)
{
    struct action *actions = g_new0(struct action, (commands ? commands->len : 0) + 1);
    struct action *next = actions;
    EACH_ITEM (const struct user_command, command, commands)
        *next++ = (struct action){
            command->name, { command->key }, command->arguments[0], .when = is_at_namespace, .command = command
        };
    return actions;
}

/* Only a whole word or a flag's whole value is replaced, so that no name ever lands inside a script. */
static char *filled_in(const char *word, char **environment)
{
    const char *equals = *word == '-' ? strchr(word, '=') : NULL;
    const char *value = equals ? equals + 1 : word;
    if (!same(value, "$" CONTEXT_VARIABLE) && !same(value, "$" NAMESPACE_VARIABLE))
        return g_strdup(word);
    return g_strdup_printf("%.*s%s", (int)(value - word), word, g_environ_getenv(environment, value + 1));
}

static GStrv command_line(const struct user_command *command, char **environment, bool *is_shell)
{
    static const char *const k9s[] = { "k9s", "--context", "$" CONTEXT_VARIABLE, "--namespace", "$" NAMESPACE_VARIABLE,
                                       NULL };
    g_autofree char *found = command ? NULL : g_find_program_in_path(k9s[0]);
    const char *shell[] = { g_getenv("SHELL") && *g_getenv("SHELL") ? g_getenv("SHELL") : "sh", NULL };
    const char *const *usual = found ? k9s : shell;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (const char *const *word = command ? (const char *const *)command->arguments : usual; *word; word++) {
        g_autofree char *filled = filled_in(*word, environment);
        g_strv_builder_add(words, filled);
    }
    *is_shell = !command && !found;
    return g_strv_builder_end(words);
}

void jump_forget(struct app *app)
{
    struct subprocess *subprocess = g_steal_pointer(&app->subprocess);
    if (!subprocess)
        return;
    g_clear_handle_id(&subprocess->watch, g_source_remove);
    overlay_free(subprocess->overlay);
    g_free(subprocess->name);
    g_free(subprocess);
}

static void take_over(struct app *app)
{
    overlay_remove(app->subprocess->overlay);
    jump_forget(app);
    app_take_terminal_back(app);
}

static void on_subprocess_exit(GPid pid G_GNUC_UNUSED, int status, void *data)
{
    struct app *app = data;
    const struct subprocess *subprocess = app->subprocess;
    app->subprocess->watch = 0;
    if (!subprocess->is_shell && WIFEXITED(status) && WEXITSTATUS(status))
        app_say(app, ROLE_WARNING, "%s exited with status %d. Press Ctrl-Z to see its output.", subprocess->name,
                WEXITSTATUS(status));
    take_over(app);
}

static void start(struct app *app, const struct user_command *command, const char *namespace)
{
    const char *context = app->session->source->name;
    struct subprocess *subprocess = app->subprocess;
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "KUBECONFIG", subprocess->overlay->search_path, true);
    environment = g_environ_setenv(environment, CONTEXT_VARIABLE, context, true);
    environment = g_environ_setenv(environment, NAMESPACE_VARIABLE, namespace, true);
    g_auto(GStrv) words = command_line(command, environment, &subprocess->is_shell);
    subprocess->name = g_strdup(words[0]);
    if (subprocess->is_shell) {
        g_autofree char *greeting =
            g_strdup_printf("In this shell, kubectl uses namespace %s in context %s. Type exit to return to forester.",
                            namespace, context);
        g_autofree char *clean = text_clean(greeting);
        puts(clean);
        fflush(stdout);
    }
    g_autoptr(GError) error = NULL;
    GPid pid = 0;
    int keyboard = dup(terminal_input()); /* GLib closes what it is given, even descriptor 0 */
    bool started = g_spawn_async_with_fds(NULL, words, environment, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                                          NULL, NULL, &pid, keyboard, -1, -1, &error);
    close(keyboard);
    if (started) {
        subprocess->watch = g_child_watch_add(pid, on_subprocess_exit, app);
    } else {
        app_say(app, ROLE_ERROR, "%s", error->message);
        take_over(app);
    }
}

void jump_run(struct view *view, const struct user_command *command)
{
    struct app *app = view->app;
    const struct source *source = app->session->source;
    const struct row *row = tree_cursor(app->tree);
    const char *name = command ? command->name : "jump";
    if (why_unavailable(app)) {
        app_say(app, ROLE_WARNING, "The %s command is not available %s.", name, why_unavailable(app));
        return;
    }
    if (!row || !forest_namespace(source->forest, row->name)) {
        app_say(app, ROLE_WARNING, "The %s command needs a namespace that exists.", name);
        return;
    }
    g_autoptr(GError) error = NULL;
    struct overlay *overlay = overlay_new(&app->kube, source->name, row->name, &error);
    if (!overlay) {
        app_say(app, ROLE_ERROR, "Cannot run the %s command: %s", name, error->message);
        return;
    }
    app_lend_terminal(app);
    app->subprocess = g_new0(struct subprocess, 1);
    app->subprocess->overlay = overlay;
    start(app, command, row->name);
}

void jump_to_default(struct view *view)
{
    jump_run(view, NULL);
}
