/* What the phases of a run share: its inner state, its clock, and its transitions. */
#pragma once

#include "client/api/lookup_reader.h"
#include "client/apply/run_state.h"

enum { SERVER_TIMEOUT_SECONDS = 15, MOST_CONFLICTS = 8 };

enum request { SEND_DRY_RUN, SEND_NAMESPACE_DRY_RUN, SEND_WRITE, SEND_READ_BACK };

struct machine {
    enum request next_send;
    bool in_flight;
    guint part;              /* the one being written */
    guint stop_at;           /* no part from this one on is tried */
    struct object *outdated; /* the version that was last sent against */
    bool awaits_newer;
    guint conflicts;
    gint64 waiting_since, not_before, interrupted_at;
    guint64 forest_reviewed; /* the revision at which the plan was last found to be as reviewed */
    bool has_read_consistently;
    bool awaits_safeguard;
    struct lookups *lookups;
    struct lookup_reader *lookup_reader;
    guint noted_step;
    struct verification *verifications; /* one for each of the plan's parts, from the writing on */
    GHashTable *creations;              /* the objects written, each with its latest attempt */
    struct edits *edits;
    struct look_ahead *look_ahead; /* during the dry run, or NULL */
    guint timer;
    void (*advance)(struct run *run); /* for a phase to call when an answer has arrived */
};

gint64 run_now(const struct run *run);
void run_enter(struct run *run, enum run_phase phase);
/* Both take the status. */
void run_say(struct run *run, char *status);
void run_finish(struct run *run, enum run_end end, char *status);
void run_note_progress(struct run *run);
/* Nothing is done for that long. */
void run_pause(struct run *run, int milliseconds);
/* Likewise for a busy server, and for as long as it asks. False, with no pause, if that is longer than the run's
 * timeout. */
bool run_back_off(struct run *run, const struct api_result *result);
char *api_result_text(const struct api_result *result);
/* Whether nothing has come of the last `seconds`. */
bool run_has_idled(const struct run *run, int seconds);
/* Likewise, for as long as the options say. */
bool run_has_waited(const struct run *run, int default_seconds);

/* Also starts reading whatever the plan has asked for. */
struct plan *run_plan_afresh(const struct run *run);
/* Starts reading what has been asked for, and returns whether an answer is still to come. */
bool run_awaits_lookups(const struct run *run);
/* One request at a time: `done` must clear in_flight. */
void run_send(struct run *run, const struct write *write, const struct object *current, bool dry_run,
              api_callback done);
void run_refresh_target(struct run *run, const struct write *write);
/* After a conflict, nothing is tried until the forest has a newer version of the write's object. */
void run_await_newer(struct run *run, const struct write *write);
bool run_has_newer(struct run *run, const struct write *write);
