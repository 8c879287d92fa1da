/* What a sync starts from: the cluster, the files, and the revision of the files that was synced before. */
#pragma once

#include "model/changes/manifest.h"

/* The manifests of one revision. */
struct revision {
    GPtrArray *declared;   /* struct declared, each name once, in the order read */
    GHashTable *by_object; /* the same, by struct object */
    const struct object *config;
};

struct sync_input {
    struct forest *present; /* reconciled, with what could not be read filled in from the base or the files */
    struct revision files, base;
    bool has_base;
    GHashTable *namespaces;  /* the names of those that the files declare, by any of HNC's objects or a Namespace */
    char *assumption;        /* says what was filled in, or NULL */
    struct lookups *lookups; /* or NULL */
    GHashTable *unchanged;   /* the present objects that applying the files is known to leave as they are */
};

/* `files` and `base` are arrays of struct declared, in which the last of a name counts. `base` may be NULL. */
struct sync_input *sync_input_new(const struct forest *live, const GPtrArray *files, const GPtrArray *base,
                                  struct lookups *lookups);
void sync_input_free(struct sync_input *input);
AUTO_FREE(sync_input, sync_input_free)

const struct declared *revision_find(const struct revision *revision, const struct object *object);
/* Whether HNC acts on objects of this resource, now or after the sync. A forest has no others. */
bool sync_concerns_hnc(const struct sync_input *input, const struct resource *resource);
