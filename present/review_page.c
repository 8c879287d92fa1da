/* A plan's review: its verdict, risks, steps and requests. */
#include "present/plan_pages.h"

#include "client/config/command_line.h"
#include "model/base/json.h"
#include "model/hnc/redaction.h"
#include "present/recovery_pages.h"
#include "present/uninstall_page.h"

#define RESUMABLE "If it is interrupted, make the same change again to finish it."

bool run_can_be_undone(const struct run *run)
{
    bool has_inverse = false;
    EACH_ITEM (const struct part, part, run->plan->parts)
        has_inverse |= part->write_count && part->inverse;
    return !plan_is_final(run->plan) && (has_inverse || !run->plan->losses->len || run->safeguard->backup_path);
}

static void add_losses(struct page *page, const struct run *run)
{
    page_line(page, ROLE_WARNING, "! Undo");
    bool backup_helps = run->safeguard->backup_path && !plan_is_final(run->plan);
    page_cell(page, ROLE_TEXT, "%s cannot restore", backup_helps ? "Without the backup, undo" : "Undo");
    guint count = 0;
    EACH_ITEM (const char, loss, run->plan->losses)
        page_add(page, ROLE_TEXT, " %s%c", loss, ++count < run->plan->losses->len ? ';' : '.');
}

static void add_risks(struct page *page, const struct run *run)
{
    const struct plan *plan = run->plan;
    guint deleted = plan->deleted->len;
    bool has_losses = plan_allowed(plan) && plan->losses->len;
    if (plan_allowed(plan) && (deleted || plan->findings->len || has_losses))
        page_heading(page, "Risks");
    if (deleted) {
        g_autofree char *names = names_text(plan->deleted, G_MAXUINT);
        page_line(page, ROLE_ERROR, "! Deletion");
        if (deleted == 1)
            page_cell(page, ROLE_ERROR, "Namespace %s will be deleted, with everything in it.", names);
        else
            page_cell(page, ROLE_ERROR, "%u namespaces will be deleted, with everything in them: %s.", deleted, names);
    }
    page_findings(page, plan);
    if (has_losses)
        add_losses(page, run);
}

static bool has_unchecked_writes(const struct plan *plan)
{
    EACH_ITEM (const struct write, write, plan->writes)
        if (write->deferred)
            return true;
    return false;
}

void page_verdict(struct page *page, const struct run *run)
{
    const struct plan *plan = run->plan;
    if (!plan_allowed(plan)) {
        page_line(page, ROLE_ERROR, "Refused; nothing was written.");
        return;
    }
    if (run->lag) {
        page_line(page, ROLE_WARNING, "… This is already saved, but HNC has not acted on it yet. Waiting for %s",
                  run->lag);
        return;
    }
    if (plan->report && !run->source->is_cluster) {
        page_line(page, ROLE_TEXT, "This report is from files. The steps can be planned only on a cluster.");
        return;
    }
    if (!plan->writes->len) {
        page_line(page, ROLE_OK, "✓ This is already applied, so there is nothing to change.");
        return;
    }

    page_line(page, ROLE_OK, "✓ Valid: %s", plan->report ? "nothing prevents it" : "HNC's rules allow it");
    if (run->phase == RUN_PREPARING && !run->confirmed)
        page_add(page, ROLE_DIM, " … reading the objects that it affects");
    else if (run->phase == RUN_CHECKING && run->position < plan->writes->len)
        page_add(page, ROLE_DIM, " … asking the server (%u of %u)", run->position + 1, plan->writes->len);
    else if (!run->server_agrees)
        page_add(page, ROLE_OK, run->source->is_cluster ? ". The server was not asked." : ".");
    else if (has_unchecked_writes(plan) && plan->parts->len > 1)
        page_add(page, ROLE_OK, ", and the server accepts what it can check now.");
    else if (has_unchecked_writes(plan))
        page_add(page, ROLE_OK, ", and the server accepts the first step.");
    else
        page_add(page, ROLE_OK, ", and the server accepts it in a dry run.");
}

void page_draft_step(struct page *page, const struct plan *plan, guint index, const struct change *change)
{
    const struct planned_step *step = item_at(plan->steps, index);
    g_autofree char *words = step_words(change);
    page_line(page, ROLE_DIM, "%u", index + 1);
    page_cell(page, step && step->refused ? ROLE_ERROR : ROLE_TEXT, "%s", words);
    if (!step)
        page_add(page, ROLE_DIM, "  (not planned)");
    else if (step->refused)
        page_add(page, ROLE_ERROR, "  ✗ refused");
    else if (!step->write_count)
        page_add(page, ROLE_OK, "  ✓ already applied");
}

static void add_steps(struct page *page, const struct run *run)
{
    const struct plan *plan = run->plan;
    if (plan->is_draft) {
        page_heading(page, "Steps");
        for (guint i = 0; i < run->steps->len; i++)
            page_draft_step(page, plan, i, ((const struct step *)run->steps->pdata[i])->change);
        return;
    }
    const struct change *first = ((const struct step *)run->steps->pdata[0])->change;
    if (first->manifests) /* a restore has a part for each object, and those are listed as changes */
        return;
    if (plan_allowed(plan) && first->type->expand) {
        page_heading(page, "Steps");
        guint number = 0;
        EACH_ITEM (const struct part, part, plan->parts) {
            g_autofree char *words = step_words(part->change);
            page_line(page, ROLE_DIM, "%u", ++number);
            page_cell(page, ROLE_TEXT, "%s%s", words, part->write_count ? "" : "  ✓ already applied");
        }
        page_line(page, ROLE_DIM, RESUMABLE);
        return;
    }
    if (!plan_allowed(plan) || !has_unchecked_writes(plan))
        return;
    if (plan->parts->len > 1) {
        page_gap(page);
        page_line(page, ROLE_DIM, "It takes %u writes. " RESUMABLE, plan->writes->len);
        return;
    }
    page_heading(page, "Steps");
    guint number = 0;
    EACH_ITEM (const struct write, write, plan->writes) {
        g_autofree char *title = write_title(write);
        page_line(page, ROLE_DIM, "%u", ++number);
        page_cell(page, ROLE_TEXT, "%s", title);
        if (write->deferred && run->source->is_cluster)
            page_add(page, ROLE_DIM, "  (dry run just before it is sent)");
    }
    page_line(page, ROLE_DIM, RESUMABLE);
}

/* Only somebody whose draft does not simply continue needs the file, to start again. */
static void add_earlier_run(struct page *page, const struct run *run)
{
    if (!run->begun || !run->plan->is_draft)
        return;
    if (plan_allowed(run->plan) && run->plan->writes->len)
        page_line(page, ROLE_TEXT, "This continues an earlier run of the draft. Applied steps are skipped.");
    else
        page_line(page, ROLE_DIM, "An earlier run of this draft is recorded in %s", run->progress_file);
}

void page_review(struct page *page, const struct run *run)
{
    if (run->replanned)
        page_line(page, ROLE_WARNING, "The cluster changed, so nothing was written. This is the new plan.");
    page_new_items(page, run);
    add_earlier_run(page, run);
    page_other_author(page, run);
    page_verdict(page, run);
    add_risks(page, run);
    if (run->safeguard->inventory) {
        page_heading(page, "Contents to be deleted");
        page_inventory(page, run->safeguard->inventory, G_MAXUINT);
    }
    if (plan_has_change_rows(run->plan, run->source->forest))
        page_gap(page);
    page_changes(page, run->plan, run->source->forest);
    if (run->plan->report)
        page_report(page, run->plan);
    else
        add_steps(page, run);
}

void page_review_totals(struct page *page, const struct run *run)
{
    const struct plan *plan = run->plan;
    if (!plan_allowed(plan) || !plan->writes->len)
        return;
    page_gap(page);
    g_autofree char *loss_warning = irreversible_loss_warning(run);
    if (loss_warning)
        page_line(page, ROLE_ERROR, "%s", loss_warning);
    else if (!run_can_be_undone(run))
        page_line(page, ROLE_WARNING, "This cannot be undone.");
    g_autofree char *totals = plan_totals(plan, run->source->forest);
    page_line(page, ROLE_TITLE, "Plan: %s.", totals);
}

void page_requests(struct page *page, const struct plan *plan)
{
    EACH_ITEM (const struct write, write, plan->writes) {
        const struct object *target = write->target;
        g_autoptr(cJSON) body = write_body_to_show(write);
        if (write->deferred) {
            cJSON_DeleteItemFromObjectCaseSensitive(json_get(body, "metadata"), "resourceVersion");
            cJSON_DeleteItemFromObjectCaseSensitive(json_get(body, "preconditions"), "resourceVersion");
        }
        g_autofree char *text = json_print(body);
        page_gap(page);
        page_line(page, ROLE_TITLE, "%s %s/%s", write_method(write, write->base), target->resource->name, target->name);
        if (target->namespace)
            page_add(page, ROLE_TITLE, " in %s", target->namespace);
        if (write->deferred)
            page_add(page, ROLE_DIM, "  (checked by a dry run just before it is sent)");
        page_line(page, ROLE_TEXT, "%s", text);
    }
}
