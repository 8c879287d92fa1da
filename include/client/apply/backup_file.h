/* Reads a backup into the steps that restore it. */
#pragma once

#include "model/plan/change.h"

/* Reads the file of each restore among the steps, unless that has been done. */
bool steps_read_backups(const GPtrArray *steps, GError **error);
/* The step of `forester restore`, not yet read. */
GPtrArray *backup_file_restore(const char *path);

/* An array of manifests. */
cJSON *backup_file_read(const char *path, GError **error);
/* For an undo, to follow the steps that put back what the journal keeps. Each returns one step or none. The first
 * restores the contents of these deleted namespaces, and the second the objects in all others. The second also
 * restores those objects in `tried_again` whose place a copy had taken at the time of the first. */
GPtrArray *backup_steps_inside(const char *path, const cJSON *manifests, const GPtrArray *namespaces,
                               bool is_tried_again, bool without_quotas);
GPtrArray *backup_steps_outside(const char *path, const cJSON *manifests, const GPtrArray *namespaces,
                                const GPtrArray *tried_again);
