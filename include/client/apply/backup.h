/* Saves what a plan deletes or overwrites, in a file for forester restore or kubectl apply. */
#pragma once

#include "client/api/inventory.h"
#include "model/plan/plan.h"

struct backup {
    char *path;    /* absolute */
    bool is_done;  /* the first saving has ended */
    GError *error; /* once it is done: why there is no file, or NULL */
    bool is_updating;
    GError *update_error; /* why the last update failed and left the file as it was, or NULL */
    guint objects;
    GPtrArray *advice; /* sentences on what it lacks and how to restore it, which the file has too */
    struct collector *collector;
};

/* Fails for a name that is taken, or in a directory that does not exist. */
bool backup_check_path(const char *path, GError **error);
/* Runs in the main loop. The source is a cluster. `inventory` is a finished one of the namespaces that the plan
 * deletes, or NULL if there are none, and must last until the backup is done. */
struct backup *backup_start(struct source *source, const struct plan *plan, const struct inventory *inventory,
                            const char *path);
/* Reads again what one part is about to delete or overwrite, and saves it. `inventory` is of that part's namespaces. */
void backup_update(struct backup *backup, const struct plan *plan, const struct part *part,
                   const struct inventory *inventory);
/* Removes the file again, for a plan that is not carried out after all. */
void backup_withdraw(struct backup *backup);
void backup_free(struct backup *backup);
AUTO_FREE(backup, backup_free)

/* The names of the namespaces that a part deletes, borrowed from the plan. */
GPtrArray *part_deleted_namespaces(const struct plan *plan, const struct part *part);
