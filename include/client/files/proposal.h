/* One revision of the files that are to be synced to a cluster. */
#pragma once

#include "client/files/repository.h"
#include "client/source/source.h"
#include "model/changes/manifest.h"

struct proposal {
    struct file_options options;
    struct forest *forest; /* only for what the files say about resources */
    struct repository *repository;
    GPtrArray *declared; /* struct declared */
};

/* Reads each path as -f does, but renders a directory that has a kustomization at its top. With `lint`, it looks for
 * mistakes too. Fails if a file is broken. */
struct proposal *proposal_read(GStrv paths, const struct file_options *options, const struct forest *present, bool lint,
                               GError **error);
void proposal_free(struct proposal *proposal);
AUTO_FREE(proposal, proposal_free)

/* Makes the source read the resources that the files' HNCConfiguration adds, or records that it cannot. */
void proposal_want_resources(const struct proposal *proposal, struct source *source);
