/* What came of a run: what was written, what was not, and what HNC was seen to do. */
#include "present/plan_pages.h"

#include "client/config/command_line.h"

enum { UNMET_LISTED = 50, UNTRIED_LISTED = 6, FAILURES_LISTED = 20 };

guint run_current_step(const struct run *run)
{
    const struct write *write = run->phase == RUN_WRITING ? item_at(run->plan->writes, run->position) : NULL;
    return write ? ((const struct part *)run->plan->parts->pdata[write->part])->step + 1 : run->plan->steps->len;
}

char *run_progress_text(const struct run *run)
{
    if (run->phase > RUN_WRITING && !run->unmet->len && run->awaited_status)
        return g_strdup_printf("waiting for %s", run->awaited_status);
    if (run->phase > RUN_WRITING)
        return g_strdup_printf("%u of %u effects are real", run->expected - run->unmet->len - run->unobservable,
                               run->expected);
    g_autofree char *step = g_strdup_printf("step %u of %u, ", run_current_step(run), run->plan->steps->len);
    return g_strdup_printf("%swritten %u of %u", run->plan->is_draft ? step : "", run_count_attempts(run, ATTEMPT_DONE),
                           run->plan->writes->len);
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
    guint total = run->plan->writes->len;
    bool is_whole = done + needless == total;
    if (run->phase == RUN_WRITING) {
        g_autofree char *progress = run_progress_text(run);
        page_line(page, ROLE_TEXT, "… %s", progress);
    } else {
        page_line(page, is_whole ? ROLE_OK : ROLE_ERROR, "%s written %u of %u", is_whole ? "✓" : "✗", done, total);
    }
    if (needless)
        page_add(page, ROLE_TEXT, "; %u more had become needless", needless);
    if (run->plan->is_draft && run->phase != RUN_WRITING) {
        static const char *const words[] = { "written", "done already", "partly written", "not written" };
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
    guint real = run->expected - run->unmet->len - run->unobservable;
    g_autofree char *progress = run_progress_text(run);
    if (run->phase == RUN_VERIFYING)
        page_line(page, ROLE_TEXT, "… %s", progress);
    else if (run->unmet->len)
        page_line(page, ROLE_ERROR, "✗ only %u of %u effects are real; these are not:", real, run->expected);
    else if (run->awaited_status)
        page_line(page, ROLE_ERROR, "✗ not confirmed: HNC has not updated %s", run->awaited_status);
    else if (run->end == RUN_UNCONFIRMED && run->expected)
        page_line(page, ROLE_ERROR, "✗ not confirmed");
    else if (run->expected)
        page_line(page, ROLE_OK, "✓ %u of %u effects confirmed", real, run->expected);
    else if (!run->plan->writes->len && run->end == RUN_SUCCEEDED)
        page_line(page, ROLE_OK, "✓ HNC has caught up");
    if (run->unobservable)
        page_add(page, ROLE_WARNING, "; the other %u cannot be read", run->unobservable);
    if (run->unwitnessed && run->phase == RUN_OVER)
        page_line(page, ROLE_TEXT, "%u change%s stored, with nothing to follow that would show HNC acting on it",
                  run->unwitnessed, run->unwitnessed == 1 ? " is" : "s are");
    for (guint i = 0;
         run->phase == RUN_OVER && i < MIN(run->unmet->len, run->interrupted ? UNTRIED_LISTED : UNMET_LISTED); i++) {
        const struct effect *effect = run->unmet->pdata[i];
        g_autofree char *text = effect_text(effect);
        page_remark(page, ROLE_TEXT, "%s: %s", effect->namespace, text);
        if (i + 1 == (run->interrupted ? UNTRIED_LISTED : UNMET_LISTED) && i + 1 < run->unmet->len)
            page_remark(page, ROLE_DIM, "… and %u more", run->unmet->len - i - 1);
    }
}

void page_outcome(struct page *page, const struct run *run)
{
    if (run->attempts && run->plan->writes->len)
        add_writes(page, run);
    if (run->attempts && run->phase != RUN_WRITING)
        add_verification(page, run);
    EACH_ITEM (const char, remark, run->remarks) {
        page_line(page, ROLE_WARNING, "!");
        page_cell(page, ROLE_WARNING, "%s", remark);
    }
    if (run->status)
        page_line(page, run->phase == RUN_OVER ? ROLE_ERROR : ROLE_DIM, "%s", run->status);
}
