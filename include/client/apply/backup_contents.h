/* The objects that a backup has collected, and the text of its file. */
#pragma once

#include "client/api/inventory.h"

/* Why an object is in the backup. If there are several reasons, the one listed last counts. */
enum saved_because {
    SAVED_WITH_NAMESPACE, /* its namespace is deleted */
    SAVED_BY_NAME,        /* the plan deletes or overwrites this very object */
    SAVED_SETTING,        /* it is one of HNC's objects, as it was before the plan edited it */
};

struct backup_contents;

struct backup_contents *backup_contents_new(void);
void backup_contents_free(struct backup_contents *contents);

void backup_contents_add(struct backup_contents *contents, const struct forest *forest, const struct resource *resource,
                         const cJSON *manifest, enum saved_because because);
/* Notes what the backup will lack of these namespaces: derived objects, and kinds that could not be listed. */
void backup_contents_note_omissions(struct backup_contents *contents, const struct inventory *inventory);
/* Moves a newer reading in. It replaces the contents of `namespaces`, which may be NULL, unless they are frozen.
 * Returns whether anything has changed. */
bool backup_contents_merge(struct backup_contents *contents, struct backup_contents *newer,
                           const GPtrArray *namespaces);
/* For a namespace that is being deleted. If a draft creates and deletes it again, the first version is kept. */
void backup_contents_freeze(struct backup_contents *contents, const char *namespace);
/* For an object that is being deleted or overwritten. What a later step finds under its name does not replace it. */
void backup_contents_freeze_object(struct backup_contents *contents, const struct object *object);

struct backup_text {
    const char *path;
    const char *origin; /* a sentence on where it comes from */
    bool overwrites;    /* the change overwrites objects with copies */
    bool removes_hnc;
    bool is_final;          /* an undo would be refused */
    GPtrArray *advice;      /* filled with sentences on what it lacks and how to restore it */
    guint objects, secrets; /* counted */
};

GString *backup_contents_text(const struct backup_contents *contents, struct backup_text *backup);
