/* Printing pages and JSON. */
#pragma once

#include "model/forest/forest.h"
#include "present/page.h"
#include "present/rows.h"

#include <stdio.h>

/* Clean text, in colour on a terminal. */
void print_in_role(FILE *stream, enum role role, const char *text);
/* The terminal's, and otherwise more than any line needs. */
int stream_width(FILE *stream);
void print_page(FILE *stream, const struct page *page);
/* What was assumed or could not be read, on standard error. */
void print_caveats(const struct forest *forest);
/* "forester: " and the message, on standard error. */
void print_complaint(const char *message);
/* Takes the value. */
void print_json(cJSON *value);
/* The first line of the object that print_json will be given next. */
void print_json_opening(void);

cJSON *tree_entry_json(const struct row *row);
cJSON *description_json(const struct ns *ns);
/* What was assumed or could not be read. */
void json_add_caveats(cJSON *json, const struct forest *forest);
