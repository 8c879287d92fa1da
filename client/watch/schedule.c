#include "client/watch/schedule.h"

enum {
    WATCH_BUDGET = 60, /* 64, less those of HNC's configuration, Deployment, webhooks and endpoints */
    READS_AT_ONCE = 16,
    POLLS_AT_ONCE = 5,
};

static int rank(const struct informer *informer)
{
    const struct resource *by_rank[] = { &HIERARCHIES, &ANCHORS, &NAMESPACES, &ROLE_BINDINGS };
    int position = 0;
    while (position < (int)G_N_ELEMENTS(by_rank) && by_rank[position] != informer->spec.resource)
        position++;
    return position;
}

static bool shapes_tree(const struct informer *informer)
{
    return resource_shapes_tree(informer->spec.resource);
}

/* The tree comes before its objects, and within each the rows on screen first. A watch stays where it is on a tie. */
static int by_urgency(const void *a, const void *b)
{
    const struct scheduled_informer *left = *(struct scheduled_informer *const *)a;
    const struct scheduled_informer *right = *(struct scheduled_informer *const *)b;
    if (shapes_tree(left->informer) != shapes_tree(right->informer))
        return shapes_tree(left->informer) ? -1 : 1;
    if (left->on_screen != right->on_screen)
        return left->on_screen ? -1 : 1;
    int order = rank(left->informer) - rank(right->informer);
    return order ? order : (int)right->informer->spec.watch - (int)left->informer->spec.watch;
}

bool scheduled_informer_is_due(const struct scheduled_informer *entry)
{
    const struct informer *informer = entry->informer;
    if (informer->state == INFORMER_LOADING)
        return true;
    if (!entry->wanted_since || (informer->call && informer->watching))
        return false;
    return informer->read_at < entry->wanted_since || informer_is_listing(informer);
}

static bool is_watchable(const struct informer *informer)
{
    return !informer->spec.name && informer->has_loaded && informer->state != INFORMER_FORBIDDEN &&
           informer->state != INFORMER_ABSENT;
}

void schedule_watches_and_reads(GPtrArray *entries, bool watch)
{
    g_ptr_array_sort(entries, by_urgency);
    g_autoptr(GPtrArray) watchers = g_ptr_array_new();
    guint reading = 0;
    EACH_ITEM (struct scheduled_informer, entry, entries) {
        if (watch && watchers->len < WATCH_BUDGET && is_watchable(entry->informer))
            g_ptr_array_add(watchers, entry->informer);
        else
            informer_set_watch(entry->informer, false);
        if (!scheduled_informer_is_due(entry))
            entry->wanted_since = 0;
        reading += informer_is_listing(entry->informer);
    }
    EACH_ITEM (struct informer, informer, watchers)
        informer_set_watch(informer, true);
    EACH_ITEM (struct scheduled_informer, entry, entries) {
        if (reading < READS_AT_ONCE && !entry->informer->call && scheduled_informer_is_due(entry)) {
            informer_hurry(entry->informer);
            reading++;
        }
    }
}

/* How many of its intervals have passed since it was read. When there is more to poll than the rate allows, going by
 * this stretches every interval alike, so the rows on screen keep their lead. */
static double lateness(const struct scheduled_informer *entry, gint64 now)
{
    const struct informer *informer = entry->informer;
    double milliseconds = shapes_tree(informer) ? 2000 : 10000;
    if (!entry->on_screen)
        milliseconds *= 3;
    if (informer->state == INFORMER_STALE)
        milliseconds = 1; /* before all others: the forest is stale until it is read */
    else if (informer->state == INFORMER_FAILING && shapes_tree(informer))
        milliseconds = 1000; /* likewise, but an error that lasts is not hammered at */
    else if (informer->state != INFORMER_CURRENT)
        milliseconds = MIN(250 << MIN(informer->failures, 8), 30000); /* a new namespace's RoleBindings take a moment */
    return (double)(now - informer->read_at) / (milliseconds * 1000);
}

static int by_lateness(const void *a, const void *b, void *now)
{
    double left = lateness(*(struct scheduled_informer *const *)a, *(gint64 *)now);
    double right = lateness(*(struct scheduled_informer *const *)b, *(gint64 *)now);
    return (left < right) - (left > right);
}

void schedule_polls(GPtrArray *entries)
{
    gint64 now = g_get_monotonic_time();
    g_autoptr(GPtrArray) due = g_ptr_array_new();
    guint reading = 0;
    EACH_ITEM (struct scheduled_informer, entry, entries) {
        reading += informer_is_listing(entry->informer);
        if (!entry->informer->call && !entry->informer->spec.watch && lateness(entry, now) >= 1)
            g_ptr_array_add(due, entry);
    }
    g_ptr_array_sort_with_data(due, by_lateness, &now);
    for (guint i = 0; i < due->len && i < POLLS_AT_ONCE && reading + i < READS_AT_ONCE; i++)
        informer_hurry(((struct scheduled_informer *)due->pdata[i])->informer);
}
