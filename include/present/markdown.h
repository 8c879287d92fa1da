/* Markdown, in which names and values are escaped. */
#pragma once

#include "client/source/source.h"
#include "model/plan/plan.h"

/* Both clean the text, and are safe in a table's cell too. The second makes a code span. */
void markdown_text(GString *out, const char *text);
void markdown_code(GString *out, const char *text);

/* Ends a list or a table of which at most `most` rows are shown. */
void markdown_end_block(GString *out, guint count, guint most);
/* Each adds a list or a table and an empty line, or nothing if there is nothing to say; at most `most` rows. */
void markdown_list(GString *out, const GPtrArray *sentences, guint most);
void markdown_findings(GString *out, const struct plan *plan, guint most);
void markdown_access(GString *out, const GPtrArray *access, guint most);
void markdown_effects(GString *out, const GPtrArray *effects, guint most);
/* The whole plan, for a change ticket. */
char *plan_markdown(const struct plan *plan, const struct source *source);
