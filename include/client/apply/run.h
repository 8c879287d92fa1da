/* The one way of every change, as a state machine:
 *
 *   PREPARING → CHECKING → REVIEW → PREPARING → WRITING → VERIFYING → KEEPING_EDITS → OVER
 *
 * It goes back to PREPARING if the forest changes before the first write, and can be OVER at any point. Its transport
 * is the source's operations, and its clock is an option. */
#pragma once

#include "client/source/source.h"
#include "model/plan/plan.h"

enum run_phase {
    RUN_PREPARING, /* waiting for the forest to be current */
    RUN_CHECKING,  /* the server's dry run */
    RUN_REVIEW,    /* waiting for run_confirm, if the plan is allowed and has writes */
    RUN_WRITING,
    RUN_VERIFYING,
    RUN_KEEPING_EDITS, /* of others, which a conversion passed by */
    RUN_OVER,
};

enum run_end {
    RUN_SUCCEEDED,
    RUN_REFUSED,     /* some write was refused, or met somebody else's edit */
    RUN_UNCONFIRMED, /* the server could not be reached, or the effects did not come */
};

enum attempt_state { ATTEMPT_PENDING, ATTEMPT_DONE, ATTEMPT_FAILED, ATTEMPT_SKIPPED, ATTEMPT_NEEDLESS };

/* What came of one write. */
struct attempt {
    enum attempt_state state;
    char *failure;
    struct object *replaced; /* the version that it was sent against, or NULL */
    bool has_arrived;        /* the forest has gained its object since */
};

/* Monotonic microseconds. */
struct run_clock {
    gint64 (*now)(void *data);
    void *data;
};

struct run;

enum recheck { RECHECK_PENDING, RECHECK_AS_REVIEWED, RECHECK_CHANGED };

/* Each may be NULL. */
struct run_hooks {
    /* May add findings to each plan that is made. */
    void (*vet)(struct plan *plan, const struct forest *forest, void *data);
    /* Called just before each real write, with `is_sending`, and as each phase begins. */
    void (*observe)(const struct run *run, bool is_sending, void *data);
    /* At what was reviewed besides the plan. Asked repeatedly between the confirmation and the first write. */
    enum recheck (*look_again)(void *data);
    void *data;
};

struct run_options {
    bool local_only;     /* ask no server's verdict */
    int timeout_seconds; /* how long to wait without progress; 0 for the default */
    bool is_draft;
    const char *progress_file; /* where to note how far it has come; or NULL */
    struct run_clock clock;    /* by default the system's, and the main loop drives the run; else call run_advance */
    struct run_hooks hooks;
    const char *again; /* how to start it anew, such as "Run forester undo"; NULL for a change or a draft */
};

struct run {
    struct source *source;
    struct change *change;
    struct run_options options;
    enum run_phase phase;
    enum run_end end;   /* once it is over */
    struct plan *plan;  /* NULL until the first one is made */
    guint64 generation; /* grows whenever there is something new to review */
    bool server_agrees; /* every write that can be dry-run in advance has been */
    bool replanned;     /* the cluster changed after the review, so this is a new one */
    bool confirmed, interrupted;
    char *lag;                /* of a plan with no writes: what HNC has yet to do, or NULL */
    guint begun;              /* the last step that an earlier run began, from 1; or 0 */
    struct attempt *attempts; /* one for each of the plan's writes, from the writing on */
    guint position;           /* of the write being checked or sent */
    GPtrArray *unmet;         /* the effects of what was written that are not yet real */
    guint expected;           /* how many effects are being verified */
    guint unobservable;       /* how many of them cannot be read */
    guint unwitnessed;        /* how many parts are stored, and are of a kind that HNC gives no sign of */
    char *awaited_status;     /* what HNC has yet to show besides those effects, or NULL */
    GPtrArray *remarks;       /* sentences about the edits of others */
    char *status;             /* what it waits for, or why it stopped; or NULL */
    guint64 revision;         /* grows whenever any of the above changes */
    struct machine *machine;
};

struct run *run_new(struct source *source, const struct change *change, struct run_options options);
void run_free(struct run *run);
AUTO_FREE(run, run_free)

/* Does whatever is due. */
void run_advance(struct run *run);
bool run_can_confirm(const struct run *run);
/* Does nothing, and returns false, unless that is the generation under review. */
bool run_confirm(struct run *run, guint64 generation);
/* For a plan with no writes and some lag: follows the cluster until HNC has caught up. */
void run_await_hnc(struct run *run);
/* Ends a confirmed run early, between two parts if the one at hand ends within seconds. A write on its way is still
 * answered, so that the account is exact. */
void run_interrupt(struct run *run);

guint run_count_attempts(const struct run *run, enum attempt_state state);
/* How many of the writes from `first` on have been made, or were needless. */
guint run_count_written(const struct run *run, guint first, guint count);
/* The change that takes back the parts that were written, or NULL. */
struct change *run_inverse(const struct run *run);
