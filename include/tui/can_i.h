/* Asks RBAC about the selected namespace, so that the hint bar offers only what this user may do. */
#pragma once

#include "tui/app.h"

void access_reviews_clear(struct access_reviews *access_reviews);
bool may_move(const struct view *view);
bool may_add(const struct view *view);
bool may_label(const struct view *view);
bool may_delete(const struct view *view);
bool may_set_quota(const struct view *view);
bool may_set_modes(const struct view *view);
/* Whether the user may edit what the current tab of the details shows. */
bool may_edit_tab(const struct view *view);
