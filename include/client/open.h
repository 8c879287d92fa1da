/* Opens the source that the options choose. */
#pragma once

#include "client/source/source.h"

/* Files are read at once. A cluster is only begun: its forest fills as the main loop runs. */
struct source *source_open(const struct source_options *options, GError **error);
