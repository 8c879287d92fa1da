/* Patterns in Go's syntax, which HNC's flags use. */
#pragma once

#include "model/base/base.h"

/* NULL when Go would refuse the pattern. The error is a short phrase. */
GRegex *go_regex_new(const char *pattern, GError **error);
