#include "client/watch/schedule.h"

enum {
    WATCH_BUDGET = 62, /* 64, less those of HNC's configuration and Deployment */
    READS_AT_ONCE = 16,
    POLLS_AT_ONCE = 5,
};

static int rank(const struct feed *feed)
{
    const struct resource *by_rank[] = { &HIERARCHIES, &ANCHORS, &NAMESPACES, &ROLE_BINDINGS };
    int position = 0;
    while (position < (int)G_N_ELEMENTS(by_rank) && by_rank[position] != feed->spec.resource)
        position++;
    return position;
}

static bool shapes_tree(const struct feed *feed)
{
    return resource_shapes_tree(feed->spec.resource);
}

/* The tree comes before its objects, and within each the rows on screen first. A watch stays where it is on a tie. */
static int by_urgency(const void *a, const void *b)
{
    const struct scheduled_feed *left = *(struct scheduled_feed *const *)a;
    const struct scheduled_feed *right = *(struct scheduled_feed *const *)b;
    if (shapes_tree(left->feed) != shapes_tree(right->feed))
        return shapes_tree(left->feed) ? -1 : 1;
    if (left->on_screen != right->on_screen)
        return left->on_screen ? -1 : 1;
    int order = rank(left->feed) - rank(right->feed);
    return order ? order : (int)right->feed->spec.watch - (int)left->feed->spec.watch;
}

bool scheduled_feed_is_due(const struct scheduled_feed *entry)
{
    const struct feed *feed = entry->feed;
    if (feed->state == FEED_LOADING)
        return true;
    if (!entry->wanted_since || (feed->call && feed->watching))
        return false;
    return feed->read_at < entry->wanted_since || feed_is_listing(feed);
}

static bool is_watchable(const struct feed *feed)
{
    return !feed->spec.name && feed->has_loaded && feed->state != FEED_FORBIDDEN && feed->state != FEED_ABSENT;
}

void schedule_watches_and_reads(GPtrArray *entries, bool watch)
{
    g_ptr_array_sort(entries, by_urgency);
    g_autoptr(GPtrArray) watchers = g_ptr_array_new();
    guint reading = 0;
    EACH_ITEM (struct scheduled_feed, entry, entries) {
        if (watch && watchers->len < WATCH_BUDGET && is_watchable(entry->feed))
            g_ptr_array_add(watchers, entry->feed);
        else
            feed_set_watch(entry->feed, false);
        if (!scheduled_feed_is_due(entry))
            entry->wanted_since = 0;
        reading += feed_is_listing(entry->feed);
    }
    EACH_ITEM (struct feed, feed, watchers)
        feed_set_watch(feed, true);
    EACH_ITEM (struct scheduled_feed, entry, entries) {
        if (reading < READS_AT_ONCE && !entry->feed->call && scheduled_feed_is_due(entry)) {
            feed_hurry(entry->feed);
            reading++;
        }
    }
}

/* How many of its intervals have passed since it was read. When there is more to poll than the rate allows, going by
 * this stretches every interval alike, so the rows on screen keep their lead. */
static double lateness(const struct scheduled_feed *entry, gint64 now)
{
    const struct feed *feed = entry->feed;
    double milliseconds = shapes_tree(feed) ? 2000 : 10000;
    if (!entry->on_screen)
        milliseconds *= 3;
    if (feed->state == FEED_STALE)
        milliseconds = 1; /* before all others: the forest is stale until it is read */
    else if (feed->state == FEED_FAILING && shapes_tree(feed))
        milliseconds = 1000; /* likewise, but an error that lasts is not hammered at */
    else if (feed->state != FEED_CURRENT)
        milliseconds = MIN(250 << MIN(feed->failures, 8), 30000); /* a new namespace's RoleBindings take a moment */
    return (double)(now - feed->read_at) / (milliseconds * 1000);
}

static int by_lateness(const void *a, const void *b, void *now)
{
    double left = lateness(*(struct scheduled_feed *const *)a, *(gint64 *)now);
    double right = lateness(*(struct scheduled_feed *const *)b, *(gint64 *)now);
    return (left < right) - (left > right);
}

void schedule_polls(GPtrArray *entries)
{
    gint64 now = g_get_monotonic_time();
    g_autoptr(GPtrArray) due = g_ptr_array_new();
    guint reading = 0;
    EACH_ITEM (struct scheduled_feed, entry, entries) {
        reading += feed_is_listing(entry->feed);
        if (!entry->feed->call && !entry->feed->spec.watch && lateness(entry, now) >= 1)
            g_ptr_array_add(due, entry);
    }
    g_ptr_array_sort_with_data(due, by_lateness, &now);
    for (guint i = 0; i < due->len && i < POLLS_AT_ONCE && reading + i < READS_AT_ONCE; i++)
        feed_hurry(((struct scheduled_feed *)due->pdata[i])->feed);
}
