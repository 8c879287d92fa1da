#include "cli/plan_output.h"

#include "cli/output.h"
#include "client/apply/safeguard.h"
#include "present/markdown.h"
#include "present/plan_pages.h"
#include "present/recovery_pages.h"

#include <unistd.h>

enum { ROWS_SEEN_AT_ONCE = 20 };

/* The risks come first, so a long review scrolls them out of sight before the question is asked. */
static void recall_risks(struct page *review, FILE *stream, const struct plan *plan)
{
    g_autoptr(GPtrArray) rows = page_layout(review, stream_width(stream));
    g_autoptr(GPtrArray) codes = g_ptr_array_new();
    EACH_ITEM (const struct diagnostic, finding, plan->findings)
        if (!g_ptr_array_find(codes, finding->code->name, NULL))
            g_ptr_array_add(codes, (char *)finding->code->name);
    g_autofree char *list = names_text(codes, G_MAXUINT);
    if (plan_allowed(plan) && codes->len && rows->len > ROWS_SEEN_AT_ONCE)
        page_line(review, ROLE_WARNING, "Read the risks above: %s.", list);
}

static void print_review(FILE *stream, const struct options *options, const struct run *run)
{
    g_autoptr(page) review = page_new();
    page_line(review, ROLE_TITLE, "%s", run->plan->title);
    if (run->source->is_cluster)
        page_add(review, ROLE_TEXT, "  (context %s)", run->source->name);
    page_review(review, run);
    if (options->show_requests)
        page_requests(review, run->plan);
    page_review_totals(review, run);
    recall_risks(review, stream, run->plan);
    if (plan_allowed(run->plan) && safeguard_offers_backup(run) && !run->safeguard->backup_path)
        page_line(review, ROLE_WARNING, "No backup will be saved. To save one first, add --backup FILE.");
    print_page(stream, review);
}

enum exit_status print_manifests(const struct run *run)
{
    g_autoptr(page) findings = page_new();
    page_findings(findings, run->plan);
    if (plan_allowed(run->plan) && !run->plan->writes->len)
        page_verdict(findings, run);
    print_page(stderr, findings);
    g_autofree char *yaml = plan_yaml(run->plan, run->source->forest);
    fputs(yaml, stdout);
    return plan_allowed(run->plan) ? EXIT_DONE : EXIT_REFUSED;
}

static void print_markdown(const struct run *run, const char *loss_warning)
{
    g_autofree char *plan = plan_markdown(run->plan, run->source);
    g_autoptr(GString) markdown = g_string_new(plan);
    if (run->safeguard->inventory)
        markdown_inventory(markdown, run->safeguard->inventory);
    if (loss_warning)
        g_string_append_printf(markdown, "\n**%s**\n", loss_warning);
    fputs(markdown->str, stdout);
}

void show_plan(const struct options *options, const struct run *run, bool asks)
{
    g_autofree char *loss_warning = irreversible_loss_warning(run);
    bool as_text = same(options->output, "text");
    if (as_text)
        print_review(stdout, options, run);
    if (same(options->output, "markdown"))
        print_markdown(run, loss_warning);
    if (asks && !(as_text && isatty(STDOUT_FILENO)))
        print_review(stderr, options, run);
    else if (loss_warning && !as_text && options->yes && !options->dry_run)
        print_complaint(loss_warning);
}
