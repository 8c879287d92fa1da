/* The one way of every change: plan, server dry run, review, guarded writes, verification. The main loop drives it. */
#pragma once

#include "client/source/source.h"
#include "model/plan/plan.h"

enum run_phase {
    RUN_PREPARING, /* waiting for the forest to be current */
    RUN_CHECKING,  /* the server's dry run */
    RUN_REVIEW,    /* waiting for run_confirm, if the plan is allowed and has writes */
    RUN_WRITING,
    RUN_VERIFYING,
    RUN_OVER,
};

enum run_end {
    RUN_SUCCEEDED,
    RUN_REFUSED,     /* some write was refused, or met somebody else's edit */
    RUN_UNCONFIRMED, /* the server could not be reached, or the effects did not come */
};

enum step_state { STEP_PENDING, STEP_DONE, STEP_FAILED, STEP_SKIPPED };

struct step {
    enum step_state state;
    char *failure;
};

struct run_options {
    bool local_only;      /* ask no server's verdict */
    int patience_seconds; /* how long to wait without progress; 0 for the default */
};

struct run {
    struct source *source;
    struct change *change;
    struct run_options options;
    enum run_phase phase;
    enum run_end end;             /* once it is over */
    struct plan *plan;            /* NULL until the first one is made */
    bool server_agrees;           /* every write that can be dry-run in advance has been */
    bool replanned;               /* the cluster changed after the review, so this is a new one */
    struct step *steps;           /* one for each of the plan's writes, from the writing on */
    guint position;               /* of the write being checked or sent */
    GPtrArray *unmet;             /* the plan's effects that are not yet real */
    guint expected, unobservable; /* how many effects are being verified, and how many cannot be */
    char *status;                 /* what it waits for, or why it stopped; or NULL */
    guint64 revision;             /* grows whenever any of the above changes */

    bool confirmed, in_flight, interrupted;
    enum { SEND_DRY_RUN, SEND_WRITE, SEND_READ_BACK } next_send;
    struct object *outdated; /* the version that the server said is no longer current */
    bool awaits_newer;
    guint conflicts;
    gint64 waiting_since, not_before;
    guint64 forest_seen;     /* one more than the revision that was last verified */
    guint64 forest_reviewed; /* the revision at which the plan was last found to be as reviewed */
    guint timer;
};

struct run *run_new(struct source *source, const struct change *change, struct run_options options);
void run_free(struct run *run);
AUTO_FREE(run, run_free)

bool run_can_confirm(const struct run *run);
void run_confirm(struct run *run);
/* Ends a confirmed run early. A write on its way is still answered, so that the account is exact. */
void run_interrupt(struct run *run);
guint run_count_steps(const struct run *run, enum step_state state);
/* The change that takes back the parts that were written, or NULL. */
struct change *run_inverse(const struct run *run);

/* The rest is shared by the phases' files. */

enum { SERVER_PATIENCE_SECONDS = 15, MOST_CONFLICTS = 8 };

void run_refresh_target(struct run *run, const struct write *write);
void run_enter(struct run *run, enum run_phase phase);
void run_advance(struct run *run);
/* Takes the status. */
void run_say(struct run *run, char *status);
void run_finish(struct run *run, enum run_end end, char *status);
void run_note_progress(struct run *run);
/* Whether nothing has come of the last `seconds`. */
bool run_has_idled(const struct run *run, int seconds);
/* Likewise, for as long as the options say. */
bool run_has_waited(const struct run *run, int default_seconds);
/* After a conflict, nothing is tried until the forest has a newer version of the write's object. */
void run_await_newer(struct run *run, const struct write *write);
bool run_has_newer(struct run *run, const struct write *write);
void run_advance_writing(struct run *run);
void run_begin_verifying(struct run *run);
void run_advance_verifying(struct run *run);
