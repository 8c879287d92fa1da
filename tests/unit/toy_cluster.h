/* A cluster in memory, as a run's transport and clock. Its controller and each of its watches lag at random. */
#pragma once

#include "client/apply/run.h"

struct toy_request {
    struct write *write; /* NULL for a read */
    struct object *target;
    bool dry_run;
    api_callback done;
    void *data;
};

struct toy {
    struct source source;
    struct forest *server; /* the truth, which the source's forest follows */
    gint64 now;
    bool controller_is_down;
    guint writes, consistent_reads; /* real writes that were stored */
    GString *losses;                /* a line for each own object that a copy has replaced */

    /* Sees each request first. If it returns true, that verdict is the answer and the server hears nothing. */
    bool (*intercept)(struct toy *toy, const struct toy_request *request, struct api_result *result);
    guint intercepted; /* for its use */
    bool loses_answers;

    GRand *random;
    GHashTable *changed;
    GPtrArray *events;
    struct toy_request request;
    guint versions;
};

/* Holds a copy of the forest, on which HNC has done all its work. */
struct toy *toy_new(const struct forest *forest, guint32 seed);
void toy_free(struct toy *toy);
AUTO_FREE(toy, toy_free)

struct run *toy_run(struct toy *toy, const GPtrArray *steps, struct run_request options);
/* Lets a moment pass. `run` may be NULL. */
void toy_tick(struct toy *toy, struct run *run);
/* Ticks until the run is over, or waits for its review. */
void toy_follow(struct toy *toy, struct run *run);
/* Lets the controller, if it is up, and the watches catch up. */
void toy_rest(struct toy *toy);
/* Somebody else makes a change. False if it is refused. */
bool toy_meddle(struct toy *toy, const char *words);
/* Whether the controller has nothing left to do. */
bool toy_is_reconciled(struct toy *toy);
