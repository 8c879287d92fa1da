/* A whole plan as Markdown, for a change ticket. */
#include "present/markdown.h"

#include "model/plan/arguments.h"
#include "present/change_rows.h"
#include "present/plan_pages.h"
#include "present/uninstall_page.h"

enum { ROWS_IN_A_TICKET = 500 };

static void add_steps(GString *out, const struct plan *plan)
{
    guint number = 0;
    g_string_append(out, "### Steps\n\n");
    EACH_ITEM (const struct planned_step, step, plan->steps) {
        g_autofree char *words = step_words(step->change);
        g_string_append_printf(out, "%u. ", ++number);
        markdown_code(out, words);
        g_string_append(out, step->refused ? " (**refused**)\n" : (step->write_count ? "\n" : " (already applied)\n"));
    }
    g_string_append_c(out, '\n');
}

static void add_other_objects(GString *out, const struct plan *plan)
{
    g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
    EACH_ITEM (const struct write, write, plan_allowed(plan) ? plan->writes : NULL)
        if (write_has_own_row(write))
            g_ptr_array_add(titles, write_title(write));
    g_string_append(out, titles->len ? "### Objects\n\n" : "");
    markdown_list(out, titles, ROWS_IN_A_TICKET);
}

char *plan_markdown(const struct plan *plan, const struct source *source)
{
    GString *out = g_string_new("## ");
    markdown_text(out, plan->title);
    g_string_append(out, "\n\nOn ");
    markdown_code(out, source->name);
    g_autofree char *totals = plan_totals(plan, source->forest);
    if (plan_allowed(plan))
        g_string_append_printf(out, ": **allowed**. Plan: %s.\n\n", totals);
    else
        g_string_append(out, ": **refused**.\n\n");
    g_string_append(out, plan->findings->len || plan->deleted->len ? "### Risks\n\n" : "");
    if (plan->deleted->len) {
        g_autofree char *names = names_text(plan->deleted, ROWS_IN_A_TICKET);
        g_string_append(out, "**To be deleted**, with everything in them: ");
        markdown_code(out, names);
        g_string_append(out, "\n\n");
    }
    markdown_findings(out, plan, ROWS_IN_A_TICKET);
    if (plan->report)
        markdown_report(out, plan);
    else
        add_steps(out, plan);
    g_string_append(out, plan->access->len ? "### Access\n\n" : "");
    markdown_access(out, plan->access, ROWS_IN_A_TICKET);
    g_string_append(out, plan->effects->len ? "### Effects\n\n" : "");
    markdown_effects(out, plan->effects, ROWS_IN_A_TICKET);
    add_other_objects(out, plan);
    g_string_append(out, plan->notes->len ? "### Notes\n\n" : "");
    markdown_list(out, plan->notes, ROWS_IN_A_TICKET);
    return g_string_free(out, false);
}
