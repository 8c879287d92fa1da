/* Variables that a tool such as envsubst or Helm fills in before manifests are applied. */
#pragma once

#include <stdbool.h>

/* Whether the text, which may be NULL, has one: ${name}, $(name), $NAME or {{. */
bool is_unresolved(const char *text);
