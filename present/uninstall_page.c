#include "present/uninstall_page.h"

#include "model/changes/uninstall.h"
#include "present/markdown.h"
#include "present/plan_pages.h"

static const cJSON *first_item(const cJSON *section)
{
    return cJSON_GetArrayItem(json_get(section, "items"), 0);
}

static bool is_shown(const cJSON *section, const struct plan *plan)
{
    bool is_about_run =
        g_strv_contains((const char *[]){ REPORT_BACKUP, REPORT_STEPS, REPORT_CHECKS, NULL }, section->string);
    return first_item(section) && (plan->writes->len || !is_about_run);
}

static void page_section(struct page *page, const cJSON *section)
{
    guint number = 0;
    page_heading(page, json_text(section, "title"));
    for (const cJSON *item = first_item(section); item; item = item->next) {
        if (same(section->string, REPORT_STEPS))
            page_line(page, ROLE_DIM, "%u.", ++number);
        else
            page_line(page, ROLE_DIM, "%s", same(section->string, REPORT_LEFTOVERS) ? "$" : "-");
        page_cell(page, ROLE_TEXT, "%s", json_text(item, "text"));
    }
}

void page_report(struct page *page, const struct plan *plan)
{
    const cJSON *section;
    cJSON_ArrayForEach (section, plan->report)
        if (is_shown(section, plan))
            page_section(page, section);
}

void page_hnc_dependents(struct page *page, const struct source *source, struct lookups *lookups)
{
    g_autoptr(plan) plan = plan_new_empty();
    g_auto(scan) scan = { .live = source->forest, .lookups = lookups };
    uninstall_report(plan, &scan);
    report_add_cluster_flags(plan->report, source->chosen_by);
    if (lookups_are_pending(lookups)) {
        page_line(page, ROLE_DIM, "Reading the cluster…");
        return;
    }
    page_line(page, ROLE_TEXT, "To remove HNC and keep all of this, run: forester uninstall --backup FILE");
    if (plan->findings->len)
        page_heading(page, "Risks");
    page_findings(page, plan);
    page_report(page, plan);
}

void markdown_report(GString *out, const struct plan *plan)
{
    const cJSON *section;
    cJSON_ArrayForEach (section, plan->report) {
        if (!is_shown(section, plan))
            continue;
        g_string_append_printf(out, "### %s\n\n", json_text(section, "title"));
        for (const cJSON *item = first_item(section); item; item = item->next) {
            g_string_append(out, same(section->string, REPORT_STEPS) ? "1. " : "- ");
            (same(section->string, REPORT_LEFTOVERS) ? markdown_code : markdown_text)(out, json_text(item, "text"));
            g_string_append_c(out, '\n');
        }
        g_string_append_c(out, '\n');
    }
}

void page_uninstall_outcome(struct page *page, const struct run *run)
{
    if (run->awaited_status)
        page_line(page, run->phase == RUN_OVER ? ROLE_ERROR : ROLE_TEXT, "%s %s",
                  run->phase == RUN_OVER ? "✗ Gave up waiting for" : "… waiting for", run->awaited_status);
    if (run->phase != RUN_OVER || run->end != RUN_SUCCEEDED)
        return;
    page_line(page, ROLE_OK, "✓ HNC is uninstalled.");
    for (const cJSON *item = first_item(json_get(run->plan->report, REPORT_CHECKS)); item; item = item->next)
        page_line(page, ROLE_OK, "✓ %s", json_text(item, "text"));
    const cJSON *leftovers = json_get(run->plan->report, REPORT_LEFTOVERS);
    if (first_item(leftovers))
        page_section(page, leftovers);
}
