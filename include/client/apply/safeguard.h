/* Keeps a run from destroying anything unseen: the inventory of the namespaces that it deletes, and the backup. */
#pragma once

#include "client/api/inventory.h"
#include "client/apply/backup.h"
#include "client/apply/run_state.h"

struct safeguard {
    struct inventory *inventory; /* NULL if the plan deletes no namespace */
    struct inventory *reread;    /* the latest reading since the confirmation, or NULL */
    char *new_items;             /* what was found before the first write that the review lacked; or NULL */
    char *backup_path;           /* or NULL */
    struct backup *backup;       /* of the confirmed plan, or NULL. If it has an error, nothing was written */

    struct reviewed_items *reviewed; /* what the confirmation covers, or NULL */
    const struct part *part;         /* the one that is being checked, or was last */
    bool is_part_checked;
};

struct safeguard *safeguard_new(const char *backup_path);
void safeguard_free(struct safeguard *safeguard);
/* For a run that is not confirmed yet. NULL asks for no backup. */
void safeguard_set_backup(struct run *run, const char *path);
/* Whether the plan destroys something that a backup could keep. */
bool safeguard_offers_backup(const struct run *run);
/* The backup that has been saved, or NULL. */
const struct backup *safeguard_saved_backup(const struct run *run);

/* The rest is for the run's phases. */
enum safeguard_result { SAFEGUARD_WAIT, SAFEGUARD_GO_AHEAD, SAFEGUARD_STOP };

/* After each new plan. Starts its inventory, and removes the backup of an earlier plan. */
void safeguard_follow_plan(struct run *run);
bool safeguard_is_listing(const struct run *run);
void safeguard_note_confirmation(struct run *run);
/* Asked repeatedly between the confirmation and the first write. Stopping leads to a new review. */
enum safeguard_result safeguard_before_writing(struct run *run);
/* Asked repeatedly before a part's first write. It reads again what the part deletes or overwrites, and updates the
 * backup. Stopping fails the part, for the reason in `why`. */
enum safeguard_result safeguard_before_part(struct run *run, const struct part *part, char **why);
