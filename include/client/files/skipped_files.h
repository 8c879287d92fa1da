/* The files of a directory that are not read as manifests: templates, patches, broken files and unrelated ones. */
#pragma once

#include "client/files/kustomization.h"
#include "client/files/repository.h"

struct skipped_files;

/* Borrows both, and every path that it is given. */
struct skipped_files *skipped_files_new(struct repository *repository, const struct kustomizations *kustomizations);
/* Skips the file and returns true if it is a kustomization's patch or a chart's template. */
bool skip_before_reading(struct skipped_files *skipped, const char *path);
/* For a file that could not be read. It is an error only if the file seems to matter to HNC. */
void skip_after_error(struct skipped_files *skipped, const char *path, const GError *error);
void skip_unrelated(struct skipped_files *skipped, const char *path);
/* One that is not rendered can still add and remove objects. */
void skip_kustomization(struct skipped_files *skipped, const char *path);
/* Reports the files that are of little interest in groups, after the others, and frees `skipped`. */
void skipped_files_finish(struct skipped_files *skipped);

/* The directory of the Helm chart that has the file among its templates, or NULL. */
char *chart_of_template(const char *path);
