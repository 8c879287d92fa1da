/* A run, with all that makes it recoverable. Both front ends make every change through one. */
#pragma once

#include "client/api/inventory.h"
#include "client/apply/backup.h"
#include "present/recording.h"

struct recoverable_run {
    struct run *run;
    char *title;                 /* in place of its plan's, or NULL */
    struct undo *undo;           /* or NULL */
    struct inventory *inventory; /* of the namespaces that the plan deletes, or NULL if it deletes none */
    bool holds_to_contents;      /* they were part of what was confirmed */
    struct inventory *reread;    /* since the confirmation, or NULL */
    char *gained;                /* what that reading had beyond the confirmed one, which it then replaced; or NULL */
    struct backup *backup;       /* of the plan under review or being written, or NULL */
    guint64 backed_up;           /* the generation that it is of */
    struct recording recording;
};

struct recoverable_run *recoverable_run_new(struct source *source, struct journal *journal, const struct change *change,
                                            struct run_options options);
/* Takes the undo. */
struct recoverable_run *recoverable_run_undoing(struct source *source, struct journal *journal, struct undo *undo,
                                                struct run_options options);
/* Makes the steps of an entry again; those whose result holds count as done. */
struct recoverable_run *recoverable_run_finishing(struct source *source, struct journal *journal,
                                                  const struct entry *entry, GError **error);
void recoverable_run_free(struct recoverable_run *recoverable);
AUTO_FREE(recoverable_run, recoverable_run_free)

/* Keeps the contents and the backup in step with the plan. Returns whether a backup had to be removed for that. */
bool recoverable_run_update(struct recoverable_run *recoverable);
/* As run_confirm. With `holds_to_contents`, a list of them that has been read is read again before the first write, and
 * there is a new review if it has grown. */
bool recoverable_run_confirm(struct recoverable_run *recoverable, guint64 generation, bool holds_to_contents);
/* Of the plan under review. Confirm it only once that is done, without an error. */
void recoverable_run_back_up(struct recoverable_run *recoverable, const char *path);
/* If it is an undo that found nothing to write, has the next one go further back. Returns whether it is. */
bool recoverable_run_note_needless_undo(struct recoverable_run *recoverable);
/* Grows whenever there is something new to show. */
guint64 recoverable_run_revision(const struct recoverable_run *recoverable);
/* Why it is not in the journal, once; otherwise NULL. */
char *recoverable_run_take_trouble(struct recoverable_run *recoverable);
