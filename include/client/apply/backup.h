/* Saves what a plan would delete or overwrite, in a file that kubectl apply restores. */
#pragma once

#include "client/source/source.h"
#include "model/plan/plan.h"

struct backup {
    char *path; /* absolute */
    bool is_done;
    GError *error; /* once it is done: why there is no file, or NULL */
    guint objects, secrets;
    GPtrArray *advice; /* sentences on restoring it, which the file has too */
    struct collector *collector;
};

/* Fails at once for a name that is taken, or in a directory that is not there. */
bool backup_check_path(const char *path, GError **error);
/* Runs in the main loop, and keeps nothing of the plan. The source is a cluster. */
struct backup *backup_start(struct source *source, const struct plan *plan, const char *path);
/* Removes the file again, for a plan that is not carried out after all. */
void backup_withdraw(struct backup *backup);
void backup_free(struct backup *backup);
AUTO_FREE(backup, backup_free)
