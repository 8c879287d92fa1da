/* Diagnostics in the formats that CI services show beside the lines of a pull request. */
#pragma once

#include "model/forest/diagnostic.h"

/* GitHub Actions' workflow commands, one a line. */
void print_github_annotations(const GPtrArray *diagnostics);
/* A SARIF 2.1.0 log. */
cJSON *sarif_log(const GPtrArray *diagnostics);
/* As check's JSON has it. */
cJSON *diagnostic_json(const struct diagnostic *diagnostic);
