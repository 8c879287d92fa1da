/* Follows the forest until HNC has acted on all that was written. */
#include "client/run/machine.h"

#include "client/run/proof.h"

static void take_stock(struct run *run)
{
    g_ptr_array_set_size(run->unmet, 0);
    run->expected = run->unobservable = run->unwitnessed = 0;
    g_clear_pointer(&run->awaited_sign, g_free);
    for (guint i = 0; i < run->plan->parts->len; i++) {
        const struct proof *proof = &run->machine->proofs[i];
        if (!proof->unmet)
            continue;
        g_ptr_array_extend(run->unmet, proof->unmet, NULL, NULL);
        run->expected += proof->is_witnessed || !proof->is_confirmed ? proof->expected : 0;
        run->unobservable += proof->is_witnessed ? proof->unobservable : 0;
        run->unwitnessed += !proof->is_witnessed && proof->is_confirmed;
        if (!run->awaited_sign)
            run->awaited_sign = g_strdup(proof->awaited_sign);
    }
}

void run_begin_verifying(struct run *run)
{
    run_enter(run, RUN_VERIFYING);
    take_stock(run);
}

void run_verify(struct run *run)
{
    guint count = run->plan->parts->len;
    guint waited_for = count;
    guint overdue = count;
    guint64 revision = run->revision;
    bool may_refresh = run->source->is_current;
    for (guint i = 0; i < count; i++) {
        if (!run->machine->proofs[i].unmet || proof_check(run, i))
            continue;
        /* The writing has already waited in vain for a part that others relied on. */
        if (run->machine->proofs[i].is_given_up || proof_is_overdue(run, i))
            overdue = MIN(overdue, i);
        else
            waited_for = MIN(waited_for, i);
        if (may_refresh)
            proof_refresh(run, i);
    }
    if (run->revision != revision)
        take_stock(run);
    if (waited_for < count) {
        run_say(run, proof_obstacle(run, waited_for));
        return;
    }
    if (overdue < count)
        run->end = RUN_UNCONFIRMED;
    run_say(run, overdue < count ? proof_failure(run, overdue) : NULL);
    run_enter(run, RUN_KEEPING_EDITS);
}
