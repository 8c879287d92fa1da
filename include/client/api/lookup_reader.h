/* Reads what planning has asked for. */
#pragma once

#include "client/source/source.h"
#include "model/plan/lookups.h"

/* `done` is called from the main loop whenever the last answer from a cluster has arrived. */
struct lookup_reader *lookup_reader_new(struct source *source, struct lookups *lookups, void (*done)(void *data),
                                        void *data);
void lookup_reader_free(struct lookup_reader *reader);
/* Starts on the lookups that are new. Those that need no request are answered at once. */
void lookup_reader_start(struct lookup_reader *reader);

/* Answers all that is pending, and waits until it has. Each request has its own time limit. */
void lookups_read_now(struct source *source, struct lookups *lookups);
