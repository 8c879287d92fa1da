#include "present/problems_page.h"

#include "model/plan/cures.h"
#include "present/spelling.h"

enum { ALIKE_SHOWN = 5 };

char *problem_command(const struct problem *problem, const struct source *source)
{
    /* Only a person can tell what a faulty exception was meant to say. */
    g_autoptr(change) fix = problem->cure == CURE_EDIT_EXCEPTION ? NULL : problem_fix(problem, source->forest);
    return fix ? change_command(fix, source) : NULL;
}

char *problem_key(const struct problem *problem)
{
    return problem_identity(problem);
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

struct remark *remark_on_problem(GPtrArray *remarks, const struct problem *problem, const struct source *source)
{
    const struct object *object = problem->object;
    g_autofree char *command = problem_command(problem, source);
    struct remark *remark = remark_on_file(remarks, problem->level == LEVEL_ERROR ? REMARK_ERROR : REMARK_WARNING,
                                           g_intern_string(problem->code), object ? object->file : NULL,
                                           object ? object->line : 0, "%s", problem->message);
    text_replace(&remark->namespace, g_strdup(problem->namespace));
    remark->cure = g_strdup(command ? command : problem->advice);
    remark->cure_is_command = command != NULL;
    remark->affected = problem->affected;
    return remark;
}

static void add_remark(struct page *page, const struct remark *remark)
{
    if (remark->level == REMARK_NOTE) {
        g_autofree char *sentence = remark_sentence(remark);
        page_line(page, ROLE_DIM, "note: %s", sentence);
        return;
    }
    bool is_error = remark->level >= REMARK_ERROR;
    g_autofree char *place = remark_place(remark);
    page_line(page, is_error ? ROLE_ERROR : ROLE_WARNING, "%s %s", is_error ? "✗" : "!", remark->code);
    if (*remark->namespace)
        page_cell(page, ROLE_TITLE, "%s", remark->namespace);
    if (*place)
        page_remark(page, ROLE_INFO, "%s", place);
    page_remark(page, ROLE_TEXT, "%s", remark->message);
    if (remark->cure)
        page_remark(page, ROLE_DIM, "fix: %s", remark->cure);
}

/* A repository's hundred charts must not bury its one mistake. */
void page_remarks(struct page *page, const GPtrArray *remarks, enum remark_level level)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    guint unshown = 0;
    EACH_ITEM (const struct remark, remark, remarks) {
        if (remark->level != level)
            continue;
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, remark->code)) + 1;
        g_hash_table_insert(counts, (char *)remark->code, GUINT_TO_POINTER(count));
        if (count > ALIKE_SHOWN && (level == REMARK_NOTE || (level == REMARK_WARNING && !remark->object)))
            unshown++;
        else
            add_remark(page, remark);
    }
    if (unshown)
        page_line(page, ROLE_DIM, "%u more %s%s like these; -o json lists them all", unshown, remark_level_name(level),
                  plural(unshown));
}
