#include "present/problems_page.h"

#include "client/config/command_line.h"
#include "model/changes/fixes.h"
#include "model/forest/hierarchy.h"

enum { ALIKE_SHOWN = 5 };

char *problem_command(const struct diagnostic *problem, const struct source *source)
{
    /* Only a person can tell what an invalid exception was meant to say. */
    g_autoptr(change) fix = problem->fix == FIX_EDIT_EXCEPTION ? NULL : problem_fix(problem, source->forest);
    return fix ? change_command(fix, source) : NULL;
}

enum role level_role(enum level level)
{
    return level == LEVEL_ERROR ? ROLE_ERROR : (level == LEVEL_WARNING ? ROLE_WARNING : ROLE_DIM);
}

const char *problem_summary(const struct diagnostic *problem)
{
    return problem->summary ? problem->summary : problem->message;
}

char *problem_sentence(const char *text, const struct forest *forest)
{
    g_autofree char *first_word = g_strndup(text, strcspn(text, " ',:"));
    bool is_name = forest_node(forest, first_word) || strpbrk(first_word, "-./=");
    char *sentence = g_strconcat(text, g_str_has_suffix(text, ".") ? "" : ".", NULL);
    if (!is_name)
        *sentence = g_ascii_toupper(*sentence);
    return sentence;
}

bool problem_halts(const struct diagnostic *problem, const struct ns *ns)
{
    const struct ns *cause = ns_halted_by(ns);
    if (!cause || !same(problem->code->name, ns_own_halt(cause)))
        return false;
    /* A cycle is reported once, for one of its members. */
    const struct ns *reported = forest_node(ns->forest, problem->namespace);
    return reported == cause || (reported && cause->in_cycle && ns_is_within(cause, reported));
}

GPtrArray *problems_of_row(const GPtrArray *problems, const struct row *row)
{
    GPtrArray *found = g_ptr_array_new();
    const struct ns *cause = row->anchor ? NULL : ns_halted_by(row->ns);
    EACH_ITEM (struct diagnostic, problem, problems) {
        bool is_here = same(problem->namespace, row->ns->name);
        if (row->anchor ? is_here && row_explains(row, problem) : is_here || (cause && problem_halts(problem, cause)))
            g_ptr_array_add(found, problem);
    }
    return found;
}

void page_problems(struct page *page, const GPtrArray *problems, const struct source *source)
{
    EACH_ITEM (const struct diagnostic, problem, problems) {
        g_autofree char *command = problem_command(problem, source);
        page_line(page, level_role(problem->code->level), "%s %s", level_glyph(problem->code->level),
                  problem->code->name);
        page_cell(page, ROLE_TITLE, "%s", problem_place(problem));
        if (problem->affected)
            page_cell(page, ROLE_DIM, "affects %u namespace%s", problem->affected, plural(problem->affected));
        if (problem->object && problem->object->file && !source->is_demo)
            page_remark(page, ROLE_INFO, "%s:%d", problem->object->file, problem->object->line);
        page_remark(page, ROLE_TEXT, "%s", problem->message);
        if (problem->advice)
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
    g_autofree char *place = diagnostic_place(remark);
    page_line(page, level_role(remark->code->level), "%s %s", level_glyph(remark->code->level), remark->code->name);
    if (*remark->namespace)
        page_cell(page, ROLE_TITLE, "%s", remark->namespace);
    if (*place)
        page_remark(page, ROLE_INFO, "%s", place);
    page_remark(page, ROLE_TEXT, "%s", remark->message);
    if (diagnostic_fix_text(remark))
        page_remark(page, ROLE_DIM, "fix: %s", diagnostic_fix_text(remark));
}

/* Repeated notes are cut short, so that a hundred skipped charts do not hide the one real mistake. */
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
