#include "cli/plan_output.h"

#include "cli/output.h"
#include "client/apply/safeguard.h"
#include "present/markdown.h"
#include "present/plan_pages.h"
#include "present/recovery_pages.h"

#include <unistd.h>

enum { GROUPS_OF_A_KIND = 1000 };

/* The way to start afresh matters only to somebody whose draft is not simply carried on. */
static void add_earlier_run(struct page *review, const struct run *run)
{
    if (!run->begun || !run->plan->is_draft)
        return;
    if (plan_allowed(run->plan) && run->plan->writes->len)
        page_line(review, ROLE_TEXT, "Carrying on from an earlier run of this draft; what is done is not repeated.");
    else
        page_line(review, ROLE_DIM, "This takes an earlier run of this draft into account, as noted in %s",
                  run->progress_file);
}

static void print_review(FILE *stream, const struct run *run, const char *loss_warning)
{
    g_autoptr(page) review = page_new();
    if (run->replanned)
        page_line(review, ROLE_WARNING,
                  "The cluster changed after the plan was made, and nothing was written. It is now:");
    page_line(review, ROLE_TITLE, "%s", run->plan->title);
    if (run->source->is_cluster)
        page_add(review, ROLE_TEXT, "  (context %s)", run->source->name);
    page_new_items(review, run);
    add_earlier_run(review, run);
    page_verdict(review, run);
    page_findings(review, run->plan);
    page_gap(review);
    page_summary(review, run->plan, GROUPS_OF_A_KIND);
    if (run->safeguard->inventory) {
        page_heading(review, "What goes with it");
        page_inventory(review, run->safeguard->inventory, GROUPS_OF_A_KIND);
    }
    page_steps(review, run);
    if (plan_allowed(run->plan) && run->plan->parts->len == 1 && !run->plan->is_draft)
        page_requests(review, run->plan);
    if (loss_warning) {
        page_gap(review);
        page_line(review, ROLE_ERROR, "%s", loss_warning);
    }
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
    g_autofree char *plan = plan_markdown(run->plan, run->source->name);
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
        print_review(stdout, run, loss_warning);
    if (same(options->output, "markdown"))
        print_markdown(run, loss_warning);
    if (asks && !(as_text && isatty(STDOUT_FILENO)))
        print_review(stderr, run, loss_warning);
    else if (loss_warning && !as_text && options->yes && !options->dry_run)
        print_complaint(loss_warning);
}
