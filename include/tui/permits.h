/* Which changes RBAC lets this user make to the selected namespace, so that the hint bar offers no others. */
#pragma once

#include "client/source/source.h"
#include "tui/action.h"

/* All zeros is a state in which nothing has been asked. */
struct permits {
    enum permission everything;
    char *namespace; /* on which the cursor has come to rest; each question is a request */
    char *heading_for;
    guint timer;
    guint granted; /* the last answers, which stand while the next are awaited */
};

void permits_clear(struct permits *permits);

bool may_move(const struct view *view);
bool may_add(const struct view *view);
bool may_label(const struct view *view);
bool may_delete(const struct view *view);
bool may_set_quota(const struct view *view);
bool may_set_modes(const struct view *view);
/* What the details' tab shows. */
bool may_edit_tab(const struct view *view);
