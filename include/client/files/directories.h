/* Which files a directory given to -f stands for. */
#pragma once

#include "model/base/base.h"

/* The YAML and JSON files and the kustomizations below a directory, each once, in order of name. `excluded` are globs,
 * and `skipped` are directories; either may be NULL. What cannot be read is added to `diagnostics`. */
GPtrArray *directory_files(const char *directory, GStrv excluded, GStrv skipped, GPtrArray *diagnostics);
