/* Fills a repository from paths as people keep them: among charts, patches and other files that are not manifests. */
#pragma once

#include "client/files/repository.h"

/* None of these stops at a broken file: each becomes a diagnostic. `path` is a file, a directory or "-". */
void repository_read(struct repository *repository, const char *path);
void repository_render(struct repository *repository, const char *directory);
void repository_read_text(struct repository *repository, const char *name, const char *text);
