/* The list of who gets in where, and what the Access tab shares with it. */
#pragma once

#include "tui/app.h"

/* `subject` may be NULL for everyone. */
void access_open(struct view *view, const char *subject);

/* For the details. */
bool shows_access_tab(const struct view *view);
bool may_grant(const struct view *view);
bool may_revoke(const struct view *view);
void access_grant(struct view *view);
void access_revoke(struct view *view);
/* Lists where the subject under the cursor gets in. */
void access_follow_subject(struct view *view);
