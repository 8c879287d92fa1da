#include "cli/loading.h"

#include "cli/output.h"
#include "client/open.h"
#include "model/base/error.h"
#include "model/forest/release.h"
#include "model/forest/typos.h"
#include "present/recovery_pages.h"

#include <unistd.h>

enum { SILENCE_SECONDS = 20, LONGEST_LOAD_FACTOR = 15, TICK_MS = 100 };

static bool lend_terminal(void *data G_GNUC_UNUSED)
{
    return isatty(STDIN_FILENO);
}

static void show_plugin_line(const char *line, void *data G_GNUC_UNUSED)
{
    print_in_role(stderr, ROLE_TEXT, line);
    fputc('\n', stderr);
}

struct plugin_terminal command_terminal(void)
{
    return (struct plugin_terminal){ .lend = lend_terminal, .show = show_plugin_line };
}

static gboolean keep_ticking(void *data G_GNUC_UNUSED)
{
    return G_SOURCE_CONTINUE;
}

static bool is_loaded(const struct source *source, const struct source_options *wanted)
{
    return wanted->tree_only && !(wanted->besides && *wanted->besides) ? source->has_tree : source->is_current;
}

static void mention_unused_flags(const struct forest *forest)
{
    g_autofree char *unused = forest_unused_flags(forest);
    if (!unused)
        return;
    fputs("forester: ", stderr);
    print_in_role(stderr, ROLE_WARNING, unused);
    fputc('\n', stderr);
}

/* A script's standard error may never be read, so the report is repeated until a terminal has shown it. */
static void report_interrupted(const struct source *source)
{
    g_autoptr(GPtrArray) entries =
        source->is_cluster ? journal_unnoticed(journal_of_user(), source_identity(source)) : NULL;
    EACH_ITEM (const struct entry, entry, entries) {
        g_autoptr(page) report = page_new();
        g_autofree char *interruption = entry_interruption(entry);
        page_line(report, ROLE_WARNING, "forester: %s", interruption);
        page_ways_on(report, entry, (const char *const *)source->chosen_by);
        print_page(stderr, report);
    }
    if (entries && entries->len && isatty(STDERR_FILENO))
        journal_mark_noticed(journal_of_user(), entries);
}

static bool await(struct source *opened, const struct options *options, const struct source_options *wanted,
                  GError **error)
{
    int seconds = seconds_of(options->request_timeout) ? seconds_of(options->request_timeout) : SILENCE_SECONDS;
    gint64 timeout = (gint64)seconds * G_USEC_PER_SEC;
    gint64 started = g_get_monotonic_time();
    gint64 waiting_since = started;
    guint timer = g_timeout_add(TICK_MS, keep_ticking, NULL);
    while (!is_loaded(opened, wanted) && !(opened->error && opened->error_persists)) {
        g_main_context_iteration(NULL, true);
        gint64 now = g_get_monotonic_time();
        if (source_awaits_login(opened))
            started = waiting_since = now; /* a person may be logging in */
        else if (!opened->error)
            waiting_since = MAX(waiting_since, source_progress_at(opened));
        if (now - waiting_since > timeout || now - started > LONGEST_LOAD_FACTOR * timeout)
            break;
    }
    g_source_remove(timer);
    if (is_loaded(opened, wanted))
        return true;
    if (opened->error)
        g_set_error_literal(error, FORESTER_ERROR, ERROR_UNREACHABLE, opened->error->message);
    else
        g_set_error(
            error, FORESTER_ERROR, ERROR_UNREACHABLE,
            "the server of context %s did not answer within %d s; check the network, or raise --request-timeout",
            opened->name, seconds);
    return false;
}

bool source_await(struct source *source, const struct options *options, GError **error)
{
    return await(source, options, &(struct source_options){ 0 }, error);
}

struct source *source_load(const struct options *options, struct source_options wanted, GError **error)
{
    wanted.terminal = command_terminal();
    /* A command that goes on to write cannot tell from an old list whether it overwrites something. */
    wanted.consistent |= !wanted.once;
    g_autoptr(source) opened = source_open(&wanted, error);
    if (!opened || !await(opened, options, &wanted, error))
        return NULL;
    if (error) { /* not for source_peek */
        mention_unused_flags(opened->forest);
        report_interrupted(opened);
    }
    return g_steal_pointer(&opened);
}

struct source *source_peek(const struct options *options, char **roots)
{
    struct options hurried = *options;
    hurried.request_timeout = "2s";
    struct source_options wanted = options_for_source(options);
    wanted.roots = roots;
    wanted.tree_only = wanted.once = true;
    return source_load(&hurried, wanted, NULL);
}

struct source *source_read_once(const struct options *options, char **roots, bool tree_only, GError **error)
{
    struct source_options wanted = options_for_source(options);
    wanted.roots = roots;
    wanted.tree_only = tree_only;
    return source_read_as(options, wanted, error);
}

struct source *source_read_as(const struct options *options, struct source_options wanted, GError **error)
{
    wanted.once = true;
    g_autoptr(source) loaded = source_load(options, wanted, error);
    for (char **name = wanted.roots; loaded && name && *name; name++) {
        if (!forest_namespace(loaded->forest, *name)) {
            g_autoptr(name_index) names = name_index_new(loaded->forest);
            g_set_error(error, FORESTER_ERROR, ERROR_REFUSED, "there is no namespace \"%s\"%s%s", *name,
                        loaded->forest->partial ? " that you may read" : "", name_index_hint(names, *name));
            return NULL;
        }
    }
    return g_steal_pointer(&loaded);
}
