/* What diff cannot judge: objects with variables or without a namespace, templates, and unrendered kustomizations. */
#pragma once

#include "client/files/repository.h"
#include "model/sync/input.h"

/* Returns how many of them differ between the two revisions or, if `base` is NULL, how many the files have. With a
 * base, adds a warning for each one that has none yet to the diagnostics of `files`. Both must track what they skip. */
guint report_gaps(const struct sync_input *input, unsigned tools, struct repository *files,
                  const struct repository *base);
