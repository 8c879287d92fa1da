/* One source on screen, and what is kept about it: activity, problems, the controller's lag, and changes under way. */
#pragma once

#include "client/apply/run.h"
#include "model/plan/drift.h"
#include "tui/activity.h"
#include "tui/draft.h"
#include "tui/outline_pace.h"
#include "tui/problem_ages.h"

/* A change from its review to its end, which may come after the review is closed. */
struct job {
    struct run *run;
    bool on_screen;
    bool runs_draft; /* the one that is open */
    bool was_confirmed, has_written, announced;
};

struct session {
    struct source *source;
    GStrv roots;
    short header_color;
    struct activity *activity;
    GHashTable *flashes; /* name → struct flash */
    guint64 revision;    /* grows when anything here changes that the source's and the forest's do not cover */

    struct outline_pace pace;
    struct problem_watch problems;
    struct problem_ages ages;
    guint64 aged_for, all_read_in; /* revisions: of the problems, and of the forest when it was first complete */
    bool knows_all_problems;       /* so that any further one is new */
    struct drift *drift;
    guint lagging;     /* namespaces that HNC is behind with */
    char *lag_example; /* one of them, and how */
    bool has_read_all, was_current;
    bool has_looked_back; /* for interrupted changes */
    guint drift_timer, lag_timer, flash_timer;

    struct draft *draft;  /* or NULL */
    GPtrArray *rehearsed; /* the steps made on files, in memory */
    bool has_unsaved_rehearsal;

    struct lookups *lookups; /* what a list on screen reads beyond the forest; or NULL */
    struct lookup_reader *lookup_reader;
    guint64 lookups_revision; /* grows when answers have arrived */

    GPtrArray *jobs;
    struct journal *journal;
    GPtrArray *history; /* its entries, once they have been asked for */
    guint64 history_of; /* the journal's revision then */
};

struct session *session_open(const struct source_options *options, GError **error);
void session_free(struct session *session);
/* Called after every turn of the loop. */
void session_update(struct session *session);
/* The draft's preview, if it is on screen in place of the live forest; otherwise NULL, as while the draft runs. */
const struct preview *session_preview(const struct session *session);
/* The forest on screen, and its problems, which are NULL until they are known. */
const struct forest *session_forest(const struct session *session);
const GPtrArray *session_problems(const struct session *session);
guint64 session_problems_revision(const struct session *session);
/* Each changes whenever that forest, or its outline, changes or is replaced. */
guint64 session_forest_revision(const struct session *session);
guint64 session_outline_revision(const struct session *session);
/* Likewise, but it may stay the same while namespaces only move. */
guint64 session_members_revision(const struct session *session);
/* Changes whenever anything does that can be shown. */
guint64 session_revision(const struct session *session);
/* Replaces the lookups with empty ones, and cancels their requests. */
void session_reset_lookups(struct session *session);
void session_close_draft(struct session *session);
/* Whether a row has just changed; when folded, also one below it. */
bool session_flashes(const struct session *session, const char *namespace, bool folded);

/* Takes the run. */
struct job *session_add_job(struct session *session, struct run *run);
/* Records what the jobs have done, and drops those that are over. Returns a message for one that has just ended. */
char *session_update_jobs(struct session *session, enum role *role);
/* The journal's entries. Set `afresh` to read again what other processes have added. */
const GPtrArray *session_history(struct session *session, bool afresh);
const struct job *session_running_job(const struct session *session);
bool session_is_writing(const struct session *session);
/* The run of the open draft, from its confirmation to its end; or NULL. */
const struct run *session_draft_run(const struct session *session);
