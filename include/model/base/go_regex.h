/* Patterns in Go's syntax, which HNC's flags use. */
#pragma once

#include "model/base/base.h"

/* NULL when the pattern cannot be compiled. */
GRegex *go_regex_new(const char *pattern);
