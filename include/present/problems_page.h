/* Problems, with their fixes as commands. */
#pragma once

#include "client/files/remarks.h"
#include "client/source/source.h"
#include "model/hnc/problems.h"
#include "present/page.h"

/* Links are those of problem_key. */
void page_problems(struct page *page, const GPtrArray *problems, const struct source *source);
char *problem_key(const struct problem *problem);
/* The command that repairs it in that source, or NULL. */
char *problem_command(const struct problem *problem, const struct source *source);
/* Adds a problem to the remarks, as one of them, which may outlive it. */
struct remark *remark_on_problem(GPtrArray *remarks, const struct problem *problem, const struct source *source);
/* Those of one level, in the same form. */
void page_remarks(struct page *page, const GPtrArray *remarks, enum remark_level level);
