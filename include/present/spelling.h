/* A change's one spelling: the command words that make it. */
#pragma once

#include "client/source/source.h"
#include "model/plan/change.h"

/* The words of the step that begins with this part, quoted as for a shell. */
char *step_words(const struct change *step);
/* The whole command line, with the flags that choose the source. */
char *change_command(const struct change *step, const struct source *source);
/* Adds a space and the word, quoted if a shell would need that. */
void append_quoted(GString *text, const char *word);
