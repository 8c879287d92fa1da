/* What a YAML scalar means to Kubernetes, whose reader follows YAML 1.1; and where nodes keep their origin. */
#pragma once

#include "model/base/base.h"

/* The cJSON type of unquoted text. Sets `number` for cJSON_Number. */
int yaml_scalar_type(const char *text, double *number);
/* `tag` may be NULL. Returns NULL when the text is not what its tag says. */
cJSON *yaml_scalar_new(const char *text, size_t length, const char *tag, bool quoted);
/* The JSON spelling of a number, boolean or null, but YAML's for infinity and not-a-number. */
char *yaml_scalar_format(const cJSON *scalar);

void yaml_set_line(cJSON *node, int line);
