#include "client/apply/waiting.h"

#include "client/apply/concurrent_edits.h"
#include "client/apply/machine.h"
#include "client/apply/verification.h"

static void sum_verifications(struct run *run)
{
    g_ptr_array_set_size(run->unmet, 0);
    run->expected = run->unobservable = run->only_saved = 0;
    g_clear_pointer(&run->awaited_status, g_free);
    for (guint i = 0; i < run->plan->parts->len; i++) {
        const struct verification *verification = &run->machine->verifications[i];
        if (!verification->unmet)
            continue;
        g_ptr_array_extend(run->unmet, verification->unmet, NULL, NULL);
        run->expected += verification->shows_hnc_acting || !verification->is_confirmed ? verification->expected : 0;
        run->unobservable += verification->shows_hnc_acting ? verification->unobservable : 0;
        run->only_saved += !verification->shows_hnc_acting && verification->is_confirmed;
        if (!run->awaited_status)
            run->awaited_status = g_strdup(verification->awaited_status);
    }
}

void run_begin_verifying(struct run *run)
{
    run_enter(run, RUN_VERIFYING);
    sum_verifications(run);
}

void run_verify(struct run *run)
{
    guint count = run->plan->parts->len;
    guint waited_for = count;
    guint overdue = count;
    guint64 revision = run->revision;

    for (guint i = 0; i < count; i++) {
        if (!run->machine->verifications[i].unmet || verification_check(run, i))
            continue;
        /* The writing has already waited in vain for a part that others relied on. */
        if (run->machine->verifications[i].is_given_up || verification_is_overdue(run, i))
            overdue = MIN(overdue, i);
        else
            waited_for = MIN(waited_for, i);
        verification_refresh(run, i);
    }
    if (run->revision != revision)
        sum_verifications(run);
    if (waited_for < count && run->interrupted) {
        run->end = RUN_UNCONFIRMED;
        run_say(run, g_strdup("interrupted"));
        run_enter(run, RUN_KEEPING_EDITS);
        return;
    }
    if (waited_for < count) {
        run_say(run, verification_obstacle(run, waited_for));
        return;
    }
    if (overdue < count)
        run->end = RUN_UNCONFIRMED;
    run_say(run, overdue < count ? verification_failure(run, overdue) : NULL);
    run_enter(run, RUN_KEEPING_EDITS);
}
