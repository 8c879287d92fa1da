/* Restoring a backup, and undoing that. */
#pragma once

#include "model/plan/change.h"

/* The members of a restore's `manifests`, which client/apply/backup_file.h fills in. */
#define RESTORE_ITEMS "items"    /* the manifests. Each has a kind and a name, and valid saved owners */
#define RESTORE_IS_UNDO "isUndo" /* present if earlier steps put back what the journal keeps */

/* In an undo, a copy can be in an object's place until an earlier change has been reversed too. */
#define RESTORE_IS_TRIED_AGAIN "isTriedAgain" /* present if the last step deals with such objects */
#define RESTORE_TRY_AGAIN "tryAgain"          /* of that step: the manifests that may be such objects */

extern const struct change_type CHANGE_RESTORE, CHANGE_RESTORE_REVERSAL;

struct change *restore_new(const char *path);
/* Whether it is a restore whose `manifests` have yet to be filled in. */
bool change_needs_backup_read(const struct change *change);
/* Adds the namespaces that a restore builds on, and that its backup does not contain. Other changes add none. */
void change_add_backup_roots(const struct change *change, GStrvBuilder *names);
struct change *restore_reversal_new(const char *path, const char *namespace);
