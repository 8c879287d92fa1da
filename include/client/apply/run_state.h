/* Where a run stands. Front ends read this, and act on it only through run.h.
 *
 *   PREPARING → CHECKING → REVIEW → PREPARING → WRITING → VERIFYING → KEEPING_EDITS → OVER
 *
 * It goes back to PREPARING if the forest changes before the first write, and can be OVER at any point. */
#pragma once

#include "client/apply/journal.h"
#include "client/source/source.h"
#include "model/plan/plan.h"

enum run_phase {
    RUN_PREPARING, /* reading and planning; once confirmed, doing both again and saving the backup */
    RUN_CHECKING,  /* the server's dry run, and the inventory of the namespaces to delete */
    RUN_REVIEW,    /* waiting for run_confirm, if the plan is allowed and has writes */
    RUN_WRITING,
    RUN_VERIFYING,
    RUN_KEEPING_EDITS, /* writing again what other people edited during a conversion */
    RUN_OVER,
};

/* A worse one comes later. */
enum run_end {
    RUN_SUCCEEDED,
    RUN_REFUSED,     /* a write was refused, or met somebody else's edit */
    RUN_UNCONFIRMED, /* the server could not be reached, or the effects did not come */
};

/* As JSON and the journal have it. */
const char *run_end_name(enum run_end end);

enum attempt_state { ATTEMPT_PENDING, ATTEMPT_DONE, ATTEMPT_FAILED, ATTEMPT_SKIPPED, ATTEMPT_NEEDLESS };

/* What came of one write. */
struct attempt {
    enum attempt_state state;
    char *failure;
    char *uid;               /* of the object that the server returned, or NULL */
    struct object *replaced; /* the version that it was sent against, or NULL */
    bool has_arrived;        /* its object has appeared in the forest since */
};

/* Monotonic microseconds. */
struct run_clock {
    gint64 (*now)(void *data);
    void *data;
};

/* What to run: one of the first three. */
struct run_request {
    const GPtrArray *steps;
    struct undo *undo;              /* which the run takes */
    const struct entry *unfinished; /* a change in the journal, whose remaining steps to make */

    bool is_draft;
    struct journal *journal;   /* NULL to record nothing */
    const char *backup_path;   /* or NULL */
    bool local_only;           /* ask for no dry run, and never write */
    bool skips_inventory;      /* only the writes will be shown */
    bool is_unattended;        /* nobody reads the review before it is confirmed */
    int timeout_seconds;       /* how long to wait without progress; 0 for the default */
    struct run_clock clock;    /* by default the system's, and the main loop drives the run; else call run_advance */
    const char *progress_file; /* by default, the one for these steps in the user's state directory */
};

struct run {
    struct source *source;
    GPtrArray *steps;
    struct run_request request; /* of its pointers, only the undo and the journal are kept */
    char *title;
    const char *again;   /* how to start it again, such as "Run forester undo" */
    char *progress_file; /* or NULL */
    guint begun;         /* the last step that an earlier run began, from 1; or 0 */

    enum run_phase phase;
    enum run_end end;   /* once it is over */
    struct plan *plan;  /* NULL until the first one is made */
    guint64 generation; /* grows whenever there is something new to review */
    guint64 agreed;     /* the generation that was confirmed while it was still being checked, or 0 */
    bool server_agrees; /* every write that can be dry-run in advance has been */
    bool replanned;     /* the cluster changed after the review, so this is a new one */
    bool confirmed, interrupted;
    char *lag;                   /* of a plan with no writes: what HNC has yet to do, or NULL */
    struct safeguard *safeguard; /* the inventory and the backup */

    struct attempt *attempts; /* one for each of the plan's writes, from the writing on */
    guint position;           /* of the write being checked or sent */
    GPtrArray *unmet;         /* the effects of what was written that have not been seen yet */
    guint expected;           /* how many effects are being verified */
    guint unobservable;       /* how many of them cannot be read */
    guint only_saved;         /* how many parts are stored, with nothing that would show HNC acting on them */
    char *awaited_status;     /* what HNC has yet to show besides those effects, or NULL */
    GPtrArray *remarks;       /* sentences about other people's edits, or an unsaved progress file */
    char *status;             /* what it waits for, or why it stopped; or NULL */

    guint journal_id;      /* 0 until something is sent */
    bool is_journaled;     /* its entry is on the disk */
    GError *journal_error; /* see run_take_journal_error */

    guint64 revision; /* grows whenever any of the above changes */
    struct machine *machine;
    struct recording *recording;
};

guint run_count_attempts(const struct run *run, enum attempt_state state);
/* How many of the writes from `first` on have been made, or were not needed. */
guint run_count_written(const struct run *run, guint first, guint count);
bool run_is_all_written(const struct run *run);
/* Whether it is an undo that found nothing left to write. */
bool run_is_needless_undo(const struct run *run);
/* Whether the plan under review can be written now. */
bool run_can_confirm(const struct run *run);
