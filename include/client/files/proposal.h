/* Files that are proposed for a cluster, and what syncing them would do. */
#pragma once

#include "client/files/repository.h"
#include "client/source/source.h"
#include "model/sync/sync.h"

/* One revision of the files. */
struct proposal {
    struct file_options options;
    struct forest *forest; /* only for what the files say of resources */
    struct repository *repository;
    GPtrArray *declared; /* struct declared */
};

/* Reads each path as -f does, but renders a directory that has a kustomization at its top. `lint` looks for mistakes
 * too. Fails if a file is broken. */
struct proposal *proposal_read(GStrv paths, const struct file_options *options, const struct forest *present, bool lint,
                               GError **error);
void proposal_free(struct proposal *proposal);
AUTO_FREE(proposal, proposal_free)

/* Has a source read the resources that the files' HNCConfiguration adds, or note that it cannot. */
void proposal_want_resources(const struct proposal *proposal, struct source *source);
/* `base` may be NULL. Afterwards the diagnostics of the proposal's repository hold all mistakes in the files. */
struct git_sync *proposal_sync(struct proposal *proposal, const struct proposal *base, const struct forest *present);
