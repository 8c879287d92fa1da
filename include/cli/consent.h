/* A change is written only after its plan has been shown and confirmed. */
#pragma once

#include "client/apply/run.h"
#include "client/config/options.h"

#include <stdio.h>

/* Fails if anything that was printed to the stream could not be written. */
bool check_seen(FILE *stream, GError **error);
/* From --yes and --force, or by asking on the terminal. */
bool obtain_consent(const struct options *options, const struct run *run, GError **error);
