/* The metrics of check, in Prometheus' text format. */
#pragma once

#include "model/hnc/problems.h"

/* `synced_at` is in seconds since 1970, or 0 if the forest has never been read. */
char *metrics_of_view(bool is_current, gint64 synced_at);
/* Notes among the problems are left out. With `roots`, only those subtrees' namespaces and quotas are counted. */
char *metrics_of_forest(const struct forest *forest, const GPtrArray *problems, const char *const *roots);
