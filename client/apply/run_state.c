#include "client/apply/run_state.h"

const char *run_end_name(enum run_end end)
{
    static const char *const names[] = {
        [RUN_SUCCEEDED] = "done", [RUN_REFUSED] = "refused", [RUN_UNCONFIRMED] = "unconfirmed"
    };
    return names[end];
}

guint run_count_attempts(const struct run *run, enum attempt_state state)
{
    guint count = 0;
    for (guint i = 0; run->attempts && i < run->plan->writes->len; i++)
        count += run->attempts[i].state == state;
    return count;
}

guint run_count_written(const struct run *run, guint first, guint count)
{
    guint written = 0;
    for (guint i = first; run->attempts && i < first + count; i++)
        written += run->attempts[i].state == ATTEMPT_DONE || run->attempts[i].state == ATTEMPT_NEEDLESS;
    return written;
}

bool run_is_all_written(const struct run *run)
{
    return run_count_written(run, 0, run->plan->writes->len) == run->plan->writes->len;
}

bool run_is_needless_undo(const struct run *run)
{
    return run->request.undo && run->phase >= RUN_REVIEW && run->plan && plan_allowed(run->plan) &&
           !run->plan->writes->len;
}

bool run_can_confirm(const struct run *run)
{
    return run->phase == RUN_REVIEW && plan_allowed(run->plan) && run->plan->writes->len > 0 && !run->source->read_only;
}
