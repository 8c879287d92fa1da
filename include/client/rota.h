/* Shares a few watches and a modest rate of polls among many feeds. */
#pragma once

#include "client/feed.h"

struct rota_entry {
    struct feed *feed;
    bool on_screen;
    gint64 wanted_since; /* a read that began before this is too old */
};

bool rota_entry_is_wanted(const struct rota_entry *entry);
/* Gives out the watches, and starts the reads that are wanted. Reorders the entries. */
void rota_assign(GPtrArray *entries, bool watch);
/* Starts the few polls that are most overdue. */
void rota_poll(GPtrArray *entries);
