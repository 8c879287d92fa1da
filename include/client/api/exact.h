/* From JSON to YAML without loss. cJSON cuts a string at a NUL and rounds long integers, so both travel as marked
 * strings. */
#pragma once

#include "model/base/base.h"

/* NULL if it is no JSON. */
cJSON *exact_parse(const char *text);
char *exact_yaml(const cJSON *value);
