/* Drafts as files: a list of steps, each the words of a changing command. */
#pragma once

#include "client/source/source.h"
#include "model/plan/change.h"

enum { MOST_DRAFT_STEPS = 20000 };

/* `path` may be "-". Each step knows its line. The error names every bad step, each after "FILE:LINE: ". */
struct change *draft_read(const char *path, GError **error);
/* The change that one step's words make. They are split as by a shell, but none sees them. */
struct change *step_from_words(const char *text, GError **error);
char *draft_text(const struct change *steps);
/* Where runs of these steps against that source note their progress; NULL for files. */
char *draft_progress_path(const struct change *steps, const struct source *source);
