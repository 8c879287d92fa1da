/* Shares a few watches and a modest rate of polls among many feeds. */
#pragma once

#include "client/watch/feed.h"

struct scheduled_feed {
    struct feed *feed;
    bool on_screen;
    gint64 wanted_since; /* a read that began before this is too old */
};

bool scheduled_feed_is_due(const struct scheduled_feed *entry);
/* Gives out the watches, and starts the reads that are wanted. Reorders the entries. */
void schedule_watches_and_reads(GPtrArray *entries, bool watch);
/* Starts the few polls that are most overdue. */
void schedule_polls(GPtrArray *entries);
