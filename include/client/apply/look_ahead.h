/* Sends the dry runs of a long plan several at a time. It only remembers which ones passed without a warning. Any
 * other is sent again in its turn, so the findings do not depend on the order of the answers. */
#pragma once

#include "client/apply/run_state.h"

enum early_result { EARLY_UNKNOWN, EARLY_AWAITED, EARLY_PASSED };

/* NULL if the plan is too short to gain from it. `advance` is called after each answer. */
struct look_ahead *look_ahead_new(struct run *run, void (*advance)(struct run *run));
void look_ahead_free(struct look_ahead *ahead);
/* Sends more requests, and tells how the one for that write, or for its Namespace, stands. `ahead` may be NULL. */
enum early_result look_ahead_result(struct look_ahead *ahead, guint position, bool of_namespace);

/* An anchor is accepted even if an admission policy will refuse the Namespace that HNC creates for it. */
bool write_makes_namespace(const struct write *write, const struct forest *forest);
struct write *namespace_write_new(const struct object *anchor);
