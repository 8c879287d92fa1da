/* Takes a change through its plan, the question, the writes and their verification. */
#pragma once

#include "cli/commands.h"

struct request_to_change {
    const struct change *change;
    const char *draft;     /* the name of its file, if it is a draft */
    const cJSON *expected; /* its reviewed plan, or NULL */
};

enum exit_status run_request(const struct options *options, const struct request_to_change *request, GError **error);
