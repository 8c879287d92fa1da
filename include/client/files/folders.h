/* Which files a folder given to -f stands for. */
#pragma once

#include "model/forest/base.h"

/* The YAML and JSON files and the kustomizations below a folder, each once, in order of name. `excluded` are globs,
 * and `skipped` are folders; either may be NULL. What cannot be read is added to `remarks`. */
GPtrArray *folder_files(const char *folder, GStrv excluded, GStrv skipped, GPtrArray *remarks);
