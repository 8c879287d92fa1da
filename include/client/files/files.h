/* A source that is read once from manifests. Its writes are reconciled in memory; no file is ever modified. */
#pragma once

#include "client/source/source.h"

struct source *files_open(const struct source_options *options, GError **error);
