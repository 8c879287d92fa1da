/* Shares a few watches and a modest rate of polls among many informers. */
#pragma once

#include "client/watch/informer.h"

struct scheduled_informer {
    struct informer *informer;
    bool on_screen;
    gint64 wanted_since; /* a read that began before this is too old */
};

bool scheduled_informer_is_due(const struct scheduled_informer *entry);
/* Gives out the watches, and starts the reads that are wanted. Reorders the entries. */
void schedule_watches_and_reads(GPtrArray *entries, bool watch);
/* Starts the few polls that are most overdue. */
void schedule_polls(GPtrArray *entries);
