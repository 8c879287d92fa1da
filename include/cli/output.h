/* Printing pages and JSON. */
#pragma once

#include "client/run.h"
#include "model/problems.h"
#include "tui/page.h"

#include <stdio.h>

/* Clean text, in colour on a terminal. */
void print_in_role(FILE *stream, enum role role, const char *text);
void print_page(FILE *stream, const struct page *page);
/* "forester: " and the message, on standard error. */
void print_complaint(const char *message);
/* Takes the value. */
void print_json(cJSON *value);

cJSON *tree_entry_json(const struct ns *ns);
cJSON *description_json(const struct ns *ns);
cJSON *problems_json(const GPtrArray *problems, const struct source *source);
cJSON *run_json(const struct run *run);
