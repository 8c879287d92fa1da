/* No change is written unless its plan was seen and agreed to. */
#pragma once

#include "client/apply/run.h"
#include "client/config/options.h"

#include <stdio.h>

/* Fails if anything that was printed there has not arrived. */
bool check_seen(FILE *stream, GError **error);
/* By the flags, or by asking. */
bool obtain_consent(const struct options *options, const struct run *run, GError **error);
