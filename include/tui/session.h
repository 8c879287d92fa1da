/* One source on screen, and what is kept about it: activity, problems, the controller's lag, and changes under way. */
#pragma once

#include "client/run/run.h"
#include "model/plan/drift.h"
#include "tui/activity.h"

/* Of the loop's work, what goes before the network's: keys, then a form's check, then the search for problems. */
enum { PRIORITY_KEYS = G_PRIORITY_HIGH, PRIORITY_CHECK, PRIORITY_SEARCH };

/* A change from its review to its end, which may come after the review is closed. */
struct job {
    struct run *run;
    bool on_screen, undoes;
    bool was_confirmed, undo_recorded, announced;
};

struct session {
    struct source *source;
    GStrv tops;
    short header_color;
    struct activity *activity;
    GHashTable *flashes; /* name → struct flash */
    guint64 revision;    /* grows when anything here changes that the source's and the forest's do not cover */

    GPtrArray *problems; /* NULL until the forest has been read */
    guint64 problems_of;
    gint64 problems_at;
    struct problem_search *search; /* while the next ones are being found */
    guint64 search_of;
    struct drift *drift;
    guint lagging;     /* namespaces that HNC is behind with */
    char *lag_example; /* one of them, and how */
    bool has_read_all, was_current;
    guint problems_timer, drift_timer, lag_timer, flash_timer;

    GPtrArray *jobs;
    struct change *undo;                  /* the inverse of the last change, or NULL */
    GPtrArray *last_writes, *last_losses; /* of its plan; NULL before the first change */
};

struct session *session_open(const struct source_options *options, GError **error);
void session_free(struct session *session);
/* Called after every turn of the loop. */
void session_update(struct session *session);
/* Whether a row has just changed; when folded, also one below it. */
bool session_flashes(const struct session *session, const char *namespace, bool folded);

struct job *session_start_job(struct session *session, const struct change *change);
/* Records what the jobs have done, and drops those that are over. Returns a message for one that has just ended. */
char *session_settle_jobs(struct session *session, enum role *role);
/* What an undo cannot bring back, and what it would take from somebody else. */
GStrv session_undo_cautions(const struct session *session);
const struct job *session_running_job(const struct session *session);
bool session_is_writing(const struct session *session);
