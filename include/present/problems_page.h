/* Problems, with their fixes as commands. */
#pragma once

#include "client/source/source.h"
#include "model/forest/diagnostic.h"
#include "model/hnc/problems.h"
#include "present/page.h"

/* Links are those of problem_identity. */
void page_problems(struct page *page, const GPtrArray *problems, const struct source *source);

/* The command that repairs it in that source, or NULL. */
char *problem_command(const struct diagnostic *problem, const struct source *source);
/* Adds a copy of the problem, with its fix spelled as a command, and returns it. */
struct diagnostic *diagnostic_with_command(GPtrArray *remarks, const struct diagnostic *problem,
                                           const struct source *source);
/* Those of one level, in the same form. */
void page_remarks(struct page *page, const GPtrArray *remarks, enum level level);
