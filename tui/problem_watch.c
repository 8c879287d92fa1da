#include "tui/problem_watch.h"

enum {
    LARGE_FOREST = 1000, /* from here on, problems are found at intervals and not after every change */
    PROBLEMS_EVERY_MS = 1000,
    NAMESPACES_PER_SLICE = 500,
};

void problem_watch_clear(struct problem_watch *watch)
{
    g_clear_handle_id(&watch->timer, g_source_remove);
    g_clear_pointer(&watch->found, g_ptr_array_unref);
    g_clear_pointer(&watch->search, problem_search_free);
}

/* Takes the problems. */
static void keep(struct problem_watch *watch, GPtrArray *problems)
{
    g_clear_pointer(&watch->found, g_ptr_array_unref);
    watch->found = problems;
    problems_keep_within(problems, watch->forest, watch->roots);
    watch->found_in = watch->forest->revision;
    watch->found_at = g_get_monotonic_time();
    watch->revision++;
}

/* Keys are answered between the slices. The network waits, so that the forest stays as the search found it. */
static gboolean search_some(void *data)
{
    struct problem_watch *watch = data;
    GPtrArray *found = NULL;
    if (watch->search && watch->search_in == watch->forest->revision) {
        found = problem_search_continue(watch->search, NAMESPACES_PER_SLICE);
    } else {
        problem_search_free(watch->search);
        watch->search = problem_search_new(watch->forest);
        watch->search_in = watch->forest->revision;
    }
    watch->timer = found ? 0 : g_idle_add_full(PRIORITY_SEARCH, search_some, watch, NULL);
    if (found) {
        g_clear_pointer(&watch->search, problem_search_free);
        keep(watch, found);
    }
    return G_SOURCE_REMOVE;
}

void problem_watch_update(struct problem_watch *watch, const struct forest *forest, const char *const *roots)
{
    watch->forest = forest;
    watch->roots = roots;
    if (watch->timer || (watch->found && watch->found_in == forest->revision))
        return;
    gint64 waited = (g_get_monotonic_time() - watch->found_at) / 1000;
    if (forest->namespace_count < LARGE_FOREST)
        keep(watch, problems_find(forest));
    else
        watch->timer = g_timeout_add((guint)MAX(PROBLEMS_EVERY_MS - waited, 1), search_some, watch);
}
