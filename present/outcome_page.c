/* The outcome of a run: what was written, what was not, and what HNC was seen to do. */
#include "present/plan_pages.h"

#include "client/apply/safeguard.h"
#include "client/config/command_line.h"
#include "present/uninstall_page.h"

enum { UNMET_LISTED = 50, UNTRIED_LISTED = 6, FAILURES_LISTED = 20 };

guint run_current_step(const struct run *run)
{
    const struct write *write = run->phase == RUN_WRITING ? item_at(run->plan->writes, run->position) : NULL;
    return write ? ((const struct part *)run->plan->parts->pdata[write->part])->step + 1 : run->plan->steps->len;
}

static guint confirmed_effects(const struct run *run)
{
    return run->expected - run->unmet->len - run->unobservable;
}

static char *writes_text(const struct run *run)
{
    return g_strdup_printf("%u of %u writes done", run_count_attempts(run, ATTEMPT_DONE), run->plan->writes->len);
}

char *run_progress_text(const struct run *run)
{
    if (run->phase > RUN_WRITING && !run->unmet->len && run->awaited_status)
        return g_strdup_printf("waiting for %s", run->awaited_status);
    if (run->phase > RUN_WRITING)
        return g_strdup_printf("waiting for HNC, %u of %u effect%s confirmed", confirmed_effects(run), run->expected,
                               plural(run->expected));
    g_autofree char *writes = writes_text(run);
    if (!run->plan->is_draft)
        return g_steal_pointer(&writes);
    return g_strdup_printf("step %u of %u, %s", run_current_step(run), run->plan->steps->len, writes);
}

static const char *first_failure(const struct run *run)
{
    for (guint i = 0; run->attempts && i < run->plan->writes->len; i++)
        if (run->attempts[i].failure)
            return run->attempts[i].failure;
    return NULL;
}

/* What was seen of HNC after the writes. */
static char *verification_text(const struct run *run)
{
    if (run->unmet->len)
        return g_strdup_printf("not confirmed: %u of %u effect%s did not appear", run->unmet->len, run->expected,
                               plural(run->expected));
    if (run->awaited_status)
        return g_strdup_printf("not confirmed: HNC has not updated %s", run->awaited_status);
    if (run->end == RUN_UNCONFIRMED)
        return g_strdup("not confirmed");
    if (!run->plan->writes->len)
        return g_strdup("done, HNC has caught up");
    if (!run->expected && !run->source->is_cluster)
        return g_strdup("done, in memory. There is nothing to propagate");
    if (!run->expected)
        return g_strdup("saved. There is nothing to propagate");
    GString *text = g_string_new(run->end == RUN_SUCCEEDED ? "done, " : "");
    g_string_append_printf(text, "%u of %u effect%s confirmed", confirmed_effects(run), run->expected,
                           plural(run->expected));
    if (run->unobservable)
        g_string_append_printf(text, "; you cannot read the other %u", run->unobservable);
    if (!run->source->is_cluster)
        g_string_append(text, " in memory");
    return g_string_free(text, false);
}

char *run_outcome_text(const struct run *run)
{
    if (!run->attempts && run->phase == RUN_OVER)
        return g_strdup(run->status);
    if (!run->attempts) {
        const struct backup *backup = run->safeguard->backup;
        return g_strconcat("nothing was written: ",
                           backup && backup->error ? backup->error->message : "the cluster changed after the review",
                           NULL);
    }
    g_autofree char *text = run_is_all_written(run) ? verification_text(run) : writes_text(run);
    const char *cause = first_failure(run) ? first_failure(run) : run->status;
    return g_strconcat(text, cause ? "; " : NULL, cause, NULL);
}

enum standing { STANDING_WRITTEN, STANDING_DONE_BEFORE, STANDING_PARTLY, STANDING_UNWRITTEN };

static enum standing standing_of(const struct run *run, guint index)
{
    const struct planned_step *step = run->plan->steps->pdata[index];
    guint written = run_count_written(run, step->first_write, step->write_count);
    if (written == step->write_count)
        return written ? STANDING_WRITTEN : STANDING_DONE_BEFORE;
    return written ? STANDING_PARTLY : STANDING_UNWRITTEN;
}

static bool wrote_every_step(const struct run *run)
{
    for (guint i = 0; i < run->plan->steps->len; i++)
        if (standing_of(run, i) != STANDING_WRITTEN)
            return false;
    return true;
}

/* Such as "1-7, 9". */
static void add_steps_that_are(struct page *page, const struct run *run, enum standing standing, const char *words)
{
    g_autoptr(GString) ranges = g_string_new(NULL);
    guint count = 0;
    for (guint first = 0, end = 0; first < run->plan->steps->len; first = end + 1) {
        for (end = first; end < run->plan->steps->len && standing_of(run, end) == standing;)
            end++;
        if (end > first)
            g_string_append_printf(ranges, "%s%u", count ? ", " : "", first + 1);
        if (end > first + 1)
            g_string_append_printf(ranges, "-%u", end);
        count += end - first;
    }
    if (count)
        page_remark(page, standing >= STANDING_PARTLY ? ROLE_WARNING : ROLE_TEXT, "%s: step%s %s", words, plural(count),
                    ranges->str);
}

static void add_unmade_writes(struct page *page, const struct run *run, enum attempt_state state, guint most)
{
    guint count = 0;
    for (guint i = 0; i < run->plan->writes->len; i++) {
        const struct write *write = run->plan->writes->pdata[i];
        if (run->attempts[i].state != state || ++count > most)
            continue;
        g_autofree char *title = write_title(write);
        g_autofree char *step =
            g_strdup_printf("step %u, ", ((const struct part *)run->plan->parts->pdata[write->part])->step + 1);
        page_remark(page, state == ATTEMPT_FAILED ? ROLE_ERROR : ROLE_WARNING, "%s%s: %s",
                    run->plan->is_draft ? step : "", title,
                    state == ATTEMPT_FAILED ? run->attempts[i].failure : "not tried");
    }
    if (count > most)
        page_remark(page, ROLE_WARNING, "… and %u more %s", count - most,
                    state == ATTEMPT_FAILED ? "failed" : "not tried");
}

static void add_writes(struct page *page, const struct run *run)
{
    guint done = run_count_attempts(run, ATTEMPT_DONE);
    guint needless = run_count_attempts(run, ATTEMPT_NEEDLESS);
    bool is_whole = run_is_all_written(run);
    g_autofree char *text = run->phase == RUN_WRITING ? run_progress_text(run) : writes_text(run);
    if (run->phase == RUN_WRITING)
        page_line(page, ROLE_TEXT, "… %s", text);
    else
        page_line(page, is_whole ? ROLE_OK : ROLE_ERROR, "%s %s", is_whole ? "✓" : "✗", text);
    if (needless)
        page_add(page, ROLE_TEXT, "; %u more %s no longer needed", needless, needless == 1 ? "was" : "were");
    if (run->plan->is_draft && run->phase != RUN_WRITING && !wrote_every_step(run)) {
        static const char *const words[] = { "written", "already applied", "partly written", "not written" };
        for (enum standing standing = 0; standing <= STANDING_UNWRITTEN; standing++)
            add_steps_that_are(page, run, standing, words[standing]);
    }
    add_unmade_writes(page, run, ATTEMPT_FAILED, FAILURES_LISTED);
    if (!run->plan->is_draft)
        add_unmade_writes(page, run, ATTEMPT_SKIPPED, UNTRIED_LISTED);
    if (run->phase == RUN_OVER && done && !is_whole)
        page_line(page, ROLE_TEXT, "%s again to finish it.", run->again);
}

static void add_verification(struct page *page, const struct run *run)
{
    if (run->phase != RUN_OVER) {
        g_autofree char *progress = run_progress_text(run);
        page_line(page, ROLE_TEXT, "… %s", progress);
        return;
    }
    if (!run->expected && !run->awaited_status && run->end != RUN_SUCCEEDED)
        return;
    bool is_confirmed = !run->unmet->len && !run->awaited_status && run->end != RUN_UNCONFIRMED;
    g_autofree char *text = verification_text(run);
    page_line(page, is_confirmed ? ROLE_OK : ROLE_ERROR, "%s %c%s", is_confirmed ? "✓" : "✗", g_ascii_toupper(*text),
              text + 1);
    if (run->only_saved && run->expected)
        page_line(page, ROLE_TEXT, "%u other change%s saved, with nothing to propagate.", run->only_saved,
                  run->only_saved == 1 ? " is" : "s are");
    guint listed = MIN(run->unmet->len, run->interrupted ? UNTRIED_LISTED : UNMET_LISTED);
    for (guint i = 0; i < listed; i++) {
        const struct effect *effect = run->unmet->pdata[i];
        g_autofree char *missing = effect_text(effect);
        page_remark(page, ROLE_TEXT, "%s: %s", effect->namespace, missing);
    }
    if (listed < run->unmet->len)
        page_remark(page, ROLE_DIM, "… and %u more", run->unmet->len - listed);
}

void page_outcome(struct page *page, const struct run *run)
{
    if (run->attempts && run->plan->writes->len)
        add_writes(page, run);
    if (run->attempts && run->phase != RUN_WRITING)
        (run->plan->report ? page_uninstall_outcome : add_verification)(page, run);
    EACH_ITEM (const char, remark, run->remarks) {
        page_line(page, ROLE_WARNING, "!");
        page_cell(page, ROLE_WARNING, "%s", remark);
    }
    if (run->status)
        page_line(page, run->phase == RUN_OVER ? ROLE_ERROR : ROLE_DIM, "%s", run->status);
}
