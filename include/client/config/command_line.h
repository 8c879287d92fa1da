/* A step from its command line, and back. */
#pragma once

#include "client/source/source.h"
#include "model/plan/arguments.h"

/* The words are split as by a shell, but no shell sees them. */
struct change *step_from_words(const char *text, GError **error);
/* The whole command line, with the flags that choose the source. */
char *change_command(const struct change *step, const struct source *source);
