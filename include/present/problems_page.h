/* Problems, with their fixes as commands. */
#pragma once

#include "client/source/source.h"
#include "model/forest/diagnostic.h"
#include "model/hnc/problems.h"
#include "present/page.h"
#include "present/rows.h"

/* Each with its message and its fix, as `check` prints them. */
void page_problems(struct page *page, const GPtrArray *problems, const struct source *source);

enum role level_role(enum level level);
/* Its cause in a few words. */
const char *problem_summary(const struct diagnostic *problem);
/* A message or advice with a capital and a full stop. A namespace's name at its start is left as it is. */
char *problem_sentence(const char *text, const struct forest *forest);
/* Whether it is the reason why propagation is halted in that namespace. */
bool problem_halts(const struct diagnostic *problem, const struct ns *ns);
/* Those of the row, of its anchors, and the one that halts it. The array borrows them. */
GPtrArray *problems_of_row(const GPtrArray *problems, const struct row *row);

/* The command that fixes it in that source, or NULL. */
char *problem_command(const struct diagnostic *problem, const struct source *source);
/* Adds a copy of the problem, with its fix spelled as a command, and returns it. */
struct diagnostic *diagnostic_with_command(GPtrArray *remarks, const struct diagnostic *problem,
                                           const struct source *source);
/* The diagnostics of one level, in the same form as page_problems. */
void page_remarks(struct page *page, const GPtrArray *remarks, enum level level);
