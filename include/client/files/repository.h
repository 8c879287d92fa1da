/* The objects in some files, and the diagnostics about those files. */
#pragma once

#include "client/source/file_options.h"
#include "model/forest/diagnostic.h"
#include "model/forest/forest.h"

struct manifest {
    struct object *object;
    guint64 digest;     /* of what its author wrote; only when linting */
    bool from_snapshot; /* so nobody wrote it */
    bool from_stdin;    /* so it is meant to replace what other files say */
    bool is_bare;       /* it has a name and nothing else */
    bool unresolved;    /* it has a variable that is not filled in; only when linting */
};

enum skip_reason { SKIPPED_UNRENDERED, SKIPPED_NO_NAMESPACE, SKIPPED_OLD_VERSION, SKIPPED_INSTALLATION, SKIPPED_CRD };

/* A file or an object that may matter to HNC but was not read. diff compares them between two revisions. */
struct skipped {
    char *file;
    int line;
    enum skip_reason why;
    const struct resource *resource; /* NULL if it matters whatever its kind */
    char *title;                     /* of the object; NULL for a whole file */
    char *checksum;
    unsigned kept_by; /* the tools that its annotations keep from pruning it */
};

struct repository {
    const struct file_options *options;
    struct forest *forest; /* learns the policy and the resources, but is given no object */
    GPtrArray *manifests;  /* in the order read */
    GPtrArray *diagnostics;
    GPtrArray *summaries;         /* of workloads and policies, as in summary.h */
    GPtrArray *unreadable;        /* the namespaces that a snapshot could not read */
    GPtrArray *configs;           /* when linting, struct config_manifest */
    GPtrArray *skipped;           /* struct skipped; NULL unless repository_track_skipped was called */
    const struct forest *cluster; /* with `skipped`: it says which kinds propagate */
    bool has_snapshot;
    bool used_default_namespace; /* an object that names no namespace was put in that of the options */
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

void repository_track_skipped(struct repository *repository, const struct forest *cluster);
/* Copies `skipped`, and gives it the checksum of `text`. */
void repository_record_skipped(struct repository *repository, struct skipped skipped, const char *text);
/* Moves the diagnostics to where the options want them. Fails if a file is broken. */
bool repository_finish(struct repository *repository, GError **error);
