/* Drafts as files: a list of steps, each the words of a changing command. */
#pragma once

#include "client/source/source.h"
#include "model/plan/change.h"

/* `path` may be "-". Each step knows its line. The error names every bad step, each after "FILE:LINE: ". */
GPtrArray *draft_read(const char *path, GError **error);
char *draft_text(const GPtrArray *steps);
