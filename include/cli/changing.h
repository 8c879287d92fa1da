/* Takes a change through its plan, the question, the writes and their verification. */
#pragma once

#include "cli/command.h"
#include "client/apply/undo.h"

struct request_to_change {
    const GPtrArray *steps;
    const char *draft;     /* the name of its file, if it is a draft */
    const cJSON *expected; /* its reviewed plan, or NULL */
    struct undo *undo;     /* if the change is the steps of one; it is taken */
};

enum exit_status run_request(const struct options *options, const struct request_to_change *request, GError **error);
enum exit_status run_change(const struct options *options, const struct change *change, GError **error);
/* run_request in two steps. `steps` name the subtrees to read if not all can be, and may be NULL. */
struct source *load_for_change(const struct options *options, const GPtrArray *steps, GError **error);
enum exit_status run_request_on(struct source *source, const struct options *options,
                                const struct request_to_change *request, GError **error);
