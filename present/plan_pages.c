/* A plan's verdict, findings, steps and requests. */
#include "present/plan_pages.h"

#include "client/config/command_line.h"
#include "model/base/json.h"

enum { WARNINGS_OF_A_CODE = 6 };

static void add_finding(struct page *page, const struct plan *plan, const struct diagnostic *finding)
{
    bool is_error = finding->code->level == LEVEL_ERROR;
    enum role role = is_error || finding->code->flags & DESTROYS_DATA ? ROLE_ERROR : ROLE_WARNING;
    g_autofree char *message = g_strdelimit(g_strdup(finding->message), "\n", ' ');
    page_line(page, role, "%s", is_error ? "✗" : "!");
    page_cell(page, role, "%s", "");
    if (plan->is_draft && finding->step)
        page_add(page, role, "step %u: ", finding->step);
    page_add(page, role, "%s", message);
}

void page_findings(struct page *page, const struct plan *plan)
{
    g_autoptr(GHashTable) by_code =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    EACH_ITEM (struct diagnostic, finding, plan->findings) {
        if (finding->code->level == LEVEL_ERROR)
            add_finding(page, plan, finding);
        if (!plan_allowed(plan))
            continue;
        if (!g_hash_table_contains(by_code, finding->code->name)) {
            g_ptr_array_add(groups, g_ptr_array_new());
            g_hash_table_insert(by_code, (void *)finding->code->name, groups->pdata[groups->len - 1]);
        }
        g_ptr_array_add(g_hash_table_lookup(by_code, finding->code->name), finding);
    }
    /* A change to many namespaces can warn of each, which would push its effects off the screen. */
    EACH_ITEM (const GPtrArray, group, groups) {
        bool is_loss = ((const struct diagnostic *)group->pdata[0])->code->flags & DESTROYS_DATA;
        guint shown =
            (is_loss && plan->is_draft) || group->len <= WARNINGS_OF_A_CODE ? group->len : WARNINGS_OF_A_CODE / 2;
        for (guint i = 0; i < shown; i++)
            add_finding(page, plan, group->pdata[i]);
        if (shown < group->len)
            page_remark(page, ROLE_WARNING, "… and %u more like these", group->len - shown);
    }
}

guint plan_namespaces_changed(const struct plan *plan)
{
    guint count = 0;
    const char *last = NULL;
    EACH_ITEM (const struct effect, effect, plan->effects) {
        count += !same(effect->namespace, last) && *effect->namespace;
        last = effect->namespace;
    }
    return count;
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
        page_line(page, ROLE_WARNING, "… It is written already, but HNC has yet to act on it. Still due: %s", run->lag);
        return;
    }
    if (!plan->writes->len) {
        page_line(page, ROLE_OK, "✓ It is so already: there is nothing to change.");
        return;
    }

    page_line(page, ROLE_OK, "✓ rules pass");
    if (run->phase == RUN_PREPARING && !run->confirmed)
        page_add(page, ROLE_DIM, "   … reading what it affects");
    else if (run->phase == RUN_CHECKING && run->position < plan->writes->len)
        page_add(page, ROLE_DIM, "   … asking the server (%u of %u)", run->position + 1, plan->writes->len);
    else if (!run->server_agrees)
        page_add(page, ROLE_DIM, "   no server was asked");
    else if (has_unchecked_writes(plan) && plan->parts->len > 1)
        page_add(page, ROLE_OK, "   ✓ the server accepts what it can check now");
    else if (has_unchecked_writes(plan))
        page_add(page, ROLE_OK, "   ✓ the server accepts the first step");
    else
        page_add(page, ROLE_OK, "   ✓ the server accepts it");
    guint changed = plan_namespaces_changed(plan);
    page_add(page, ROLE_TEXT, "   %u namespace%s change%s", changed, plural(changed), changed == 1 ? "s" : "");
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
        page_add(page, ROLE_OK, "  ✓ done already");
}

void page_steps(struct page *page, const struct run *run)
{
    const struct plan *plan = run->plan;
    if (plan->is_draft) {
        page_heading(page, "Steps");
        for (guint i = 0; i < run->steps->len; i++)
            page_draft_step(page, plan, i, ((const struct step *)run->steps->pdata[i])->change);
        return;
    }
    const struct change *first = ((const struct step *)run->steps->pdata[0])->change;
    if (plan_allowed(plan) && first->type->expand) {
        page_heading(page, "Steps; if it is interrupted, the same change finishes it");
        guint number = 0;
        EACH_ITEM (const struct part, part, plan->parts) {
            g_autofree char *words = step_words(part->change);
            page_line(page, ROLE_DIM, "%u", ++number);
            page_cell(page, ROLE_TEXT, "%s%s", words, part->write_count ? "" : "  ✓ done already");
        }
        return;
    }
    if (!plan_allowed(plan) || !has_unchecked_writes(plan))
        return;
    page_gap(page);
    page_line(page, ROLE_DIM, "It takes %u steps. If it is interrupted, the same change finishes it.",
              plan->writes->len);
    if (plan->parts->len > 1)
        return;
    guint number = 0;
    EACH_ITEM (const struct write, write, plan->writes) {
        g_autofree char *title = write_title(write);
        page_line(page, ROLE_DIM, "%u.", ++number);
        page_cell(page, ROLE_TEXT, "%s", title);
        if (write->deferred && run->source->is_cluster)
            page_add(page, ROLE_DIM, " (not checked yet)");
    }
}

void page_requests(struct page *page, const struct plan *plan)
{
    EACH_ITEM (const struct write, write, plan->writes) {
        const struct object *target = write->target;
        g_autoptr(cJSON) body = write_body(write, write->base, false);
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
            page_add(page, ROLE_DIM, "  dry-run, and guarded by its version, just before it is sent");
        page_line(page, ROLE_TEXT, "%s", text);
    }
}
