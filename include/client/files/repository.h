/* The objects that some files hold, and what there is to say about those files. */
#pragma once

#include "client/source/file_options.h"
#include "model/forest/diagnostic.h"
#include "model/forest/forest.h"

struct manifest {
    struct object *object;
    guint64 digest;  /* of what its author wrote; only when linting */
    bool is_state;   /* it comes from a snapshot, so nobody wrote it */
    bool overrides;  /* it was piped in, to be laid over the rest */
    bool is_bare;    /* it has a name and nothing else */
    bool unresolved; /* it waits for a variable; only when linting */
};

struct repository {
    const struct file_options *options;
    struct forest *forest; /* learns the policy and the resources, but is given no object */
    GPtrArray *manifests;  /* in the order read */
    GPtrArray *remarks;
    GPtrArray *unreadable; /* the namespaces that a snapshot could not read */
    GPtrArray *configs;    /* when linting, struct config_manifest */
    bool has_snapshot;
    bool took_namespace; /* some object is in the options' namespace for want of its own */
};

/* An HNCConfiguration as written, which can be judged only once all resources are known. */
struct config_manifest {
    struct object *object;
    cJSON *json;
};

/* Borrows both. */
struct repository *repository_new(struct forest *forest, const struct file_options *options);
void repository_free(struct repository *repository);
AUTO_FREE(repository, repository_free)

/* Moves the remarks to where the options want them. Fails if a file is broken. */
bool repository_finish(struct repository *repository, GError **error);
