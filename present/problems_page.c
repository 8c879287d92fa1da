#include "present/problems_page.h"

#include "client/config/command_line.h"
#include "model/changes/fixes.h"

enum { ALIKE_SHOWN = 5 };

char *problem_command(const struct diagnostic *problem, const struct source *source)
{
    /* Only a person can tell what a faulty exception was meant to say. */
    g_autoptr(change) fix = problem->fix == FIX_EDIT_EXCEPTION ? NULL : problem_fix(problem, source->forest);
    return fix ? change_command(fix, source) : NULL;
}

void page_problems(struct page *page, const GPtrArray *problems, const struct source *source)
{
    EACH_ITEM (const struct diagnostic, problem, problems) {
        bool is_error = problem->code->level == LEVEL_ERROR;
        g_autofree char *key = problem_identity(problem);
        g_autofree char *command = problem_command(problem, source);
        page_line(page, is_error ? ROLE_ERROR : ROLE_WARNING, "%s %s", is_error ? "✗" : "!", problem->code->name);
        page_cell(page, ROLE_TITLE, "%s", *problem->namespace ? problem->namespace : "HNCConfiguration");
        page_cell(page, ROLE_DIM, "affects %u namespace%s", problem->affected, plural(problem->affected));
        page_link(page, key);
        if (problem->object && problem->object->file && !source->is_demo)
            page_remark(page, ROLE_INFO, "%s:%d", problem->object->file, problem->object->line);
        page_remark(page, ROLE_TEXT, "%s", problem->message);
        page_remark(page, ROLE_DIM, "fix: %s%s%s", problem->advice, command ? ": " : "", command ? command : "");
    }
}

struct diagnostic *diagnostic_with_command(GPtrArray *remarks, const struct diagnostic *problem,
                                           const struct source *source)
{
    struct diagnostic *copy = diagnostics_add_copy(remarks, problem);
    text_replace(&copy->command, problem_command(problem, source));
    return copy;
}

static void add_remark(struct page *page, const struct diagnostic *remark)
{
    if (remark->code->level == LEVEL_NOTE) {
        g_autofree char *sentence = diagnostic_sentence(remark);
        page_line(page, ROLE_DIM, "note: %s", sentence);
        return;
    }
    bool is_error = remark->code->level >= LEVEL_ERROR;
    g_autofree char *place = diagnostic_place(remark);
    page_line(page, is_error ? ROLE_ERROR : ROLE_WARNING, "%s %s", is_error ? "✗" : "!", remark->code->name);
    if (*remark->namespace)
        page_cell(page, ROLE_TITLE, "%s", remark->namespace);
    if (*place)
        page_remark(page, ROLE_INFO, "%s", place);
    page_remark(page, ROLE_TEXT, "%s", remark->message);
    if (diagnostic_fix_text(remark))
        page_remark(page, ROLE_DIM, "fix: %s", diagnostic_fix_text(remark));
}

/* A repository's hundred charts must not bury its one mistake. */
void page_remarks(struct page *page, const GPtrArray *remarks, enum level level)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    guint unshown = 0;
    EACH_ITEM (const struct diagnostic, remark, remarks) {
        if (remark->code->level != level)
            continue;
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, remark->code->name)) + 1;
        g_hash_table_insert(counts, (char *)remark->code->name, GUINT_TO_POINTER(count));
        if (count > ALIKE_SHOWN && (level == LEVEL_NOTE || (level == LEVEL_WARNING && !remark->object)))
            unshown++;
        else
            add_remark(page, remark);
    }
    if (unshown)
        page_line(page, ROLE_DIM, "%u more %s%s like these; -o json lists them all", unshown, level_name(level),
                  plural(unshown));
}
