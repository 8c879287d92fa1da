#include "present/problems_page.h"

#include "model/plan/cures.h"
#include "present/spelling.h"

char *problem_command(const struct problem *problem, const struct source *source)
{
    /* Only a person can tell what a faulty exception was meant to say. */
    g_autoptr(change) fix = problem->cure == CURE_EDIT_EXCEPTION ? NULL : problem_fix(problem, source->forest);
    return fix ? change_command(fix, source) : NULL;
}

char *problem_key(const struct problem *problem)
{
    return g_strjoin("/", problem->namespace, problem->code, problem->message, NULL);
}

void page_problems(struct page *page, const GPtrArray *problems, const struct source *source)
{
    EACH_ITEM (const struct problem, problem, problems) {
        bool is_error = problem->level == LEVEL_ERROR;
        g_autofree char *key = problem_key(problem);
        g_autofree char *command = problem_command(problem, source);
        page_line(page, is_error ? ROLE_ERROR : ROLE_WARNING, "%s %s", is_error ? "✗" : "!", problem->code);
        page_cell(page, ROLE_TITLE, "%s", *problem->namespace ? problem->namespace : "HNCConfiguration");
        page_cell(page, ROLE_DIM, "affects %u namespace%s", problem->affected, plural(problem->affected));
        page_link(page, key);
        if (problem->object && problem->object->file && !source->is_demo)
            page_remark(page, ROLE_INFO, "%s:%d", problem->object->file, problem->object->line);
        page_remark(page, ROLE_TEXT, "%s", problem->message);
        page_remark(page, ROLE_DIM, "fix: %s%s%s", problem->advice, command ? ": " : "", command ? command : "");
    }
}
