/* The errors and warnings of a plan, as rows. */
#include "present/plan_pages.h"

enum role finding_role(const struct diagnostic *finding)
{
    bool is_serious = finding->code->level == LEVEL_ERROR || finding->code->flags & (DESTROYS_DATA | NEEDS_FORCE);
    return is_serious ? ROLE_ERROR : ROLE_WARNING;
}

static void add_finding(struct page *page, const struct plan *plan, const struct diagnostic *finding)
{
    g_autofree char *message = g_strdelimit(g_strdup(finding->message), "\n", ' ');
    page_line(page, finding_role(finding), "%s %s", level_glyph(finding->code->level), finding->code->name);
    page_cell(page, ROLE_TEXT, "%s", "");
    if (plan->is_draft && finding->step)
        page_add(page, ROLE_DIM, "step %u: ", finding->step);
    page_add(page, ROLE_TEXT, "%s", message);
}

static int seriousness(const struct diagnostic *finding)
{
    unsigned flags = finding->code->flags;
    if (flags & LIMITS_PREVIEW)
        return -1;
    return flags & DESTROYS_DATA ? 2 : !!(flags & NEEDS_FORCE);
}

static int most_serious_first(const void *a, const void *b)
{
    return seriousness(*(struct diagnostic *const *)b) - seriousness(*(struct diagnostic *const *)a);
}

GPtrArray *findings_to_show(const struct plan *plan)
{
    GPtrArray *shown = g_ptr_array_new();
    EACH_ITEM (struct diagnostic, finding, plan->findings)
        if (plan_allowed(plan) || finding->code->level == LEVEL_ERROR)
            g_ptr_array_add(shown, finding);
    g_ptr_array_sort(shown, most_serious_first);
    return shown;
}

void page_findings(struct page *page, const struct plan *plan)
{
    g_autoptr(GPtrArray) shown = findings_to_show(plan);
    EACH_ITEM (const struct diagnostic, finding, shown)
        add_finding(page, plan, finding);
}
