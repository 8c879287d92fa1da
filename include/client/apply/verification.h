/* Whether HNC has been seen to act on a part, and if not, why. */
#pragma once

#include "client/apply/run_state.h"

struct verification {
    GPtrArray *unmet;       /* borrowed effects; NULL until the part has had its turn */
    GPtrArray *outstanding; /* owns them for a part with no writes */
    guint expected, unobservable;
    char *awaited_status;
    bool is_confirmed, shows_hnc_acting, is_given_up;
    guint64 checked_at; /* one more than the forest's revision */
};

/* Once the part's writes, if it has any, have all had their turn. */
void verification_begin(struct run *run, guint part);
void verification_clear(struct verification *verification);
/* Looks again, and returns whether the part is confirmed. */
bool verification_check(struct run *run, guint part);
/* Whether to stop waiting for it. */
bool verification_is_overdue(const struct run *run, guint part);
/* What can be read of why it is not confirmed, or NULL. */
char *verification_obstacle(const struct run *run, guint part);
/* Likewise, but failing that it names the controller. */
char *verification_failure(const struct run *run, guint part);
/* Has whatever is polled rather than watched read again. */
void verification_refresh(struct run *run, guint part);
/* Whether the forest has heard of a write that was made. */
bool write_is_visible(const struct run *run, guint position);

/* Something that HNC has yet to do for the plan's parts that need no write to be so, or NULL. */
char *plan_lag(const struct run *run, const struct plan *plan);
