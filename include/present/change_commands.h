/* From a change's command words to the change. Only their form is checked: what HNC would refuse is the plan's to say.
 */
#pragma once

#include "model/plan/change.h"
#include "present/options.h"

struct change_command {
    struct syntax syntax;
    /* `words` follow its name. */
    struct change *(*build)(const struct options *options, char **words, GError **error);
};

/* Ends at a NULL name. */
extern const struct change_command change_commands[];
