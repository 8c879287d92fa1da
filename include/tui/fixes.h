/* Fixing a problem, from the problems, the tree or the details. */
#pragma once

#include "model/forest/diagnostic.h"
#include "tui/action.h"

/* Opens the form that fixes it, filled in. If there is none, it says what to do instead. */
void fix_open(struct app *app, const struct diagnostic *problem);
/* Whether there is such a form, and RBAC does not forbid it. */
bool fix_is_offered(const struct app *app, const struct diagnostic *problem);
/* The key to show beside a fix, or NULL in read-only mode. */
const char *fix_key(const struct app *app, const char *key);
/* The action: fixes the problem of the row under the cursor. Among several, the user chooses in the details. */
void fix_selected_row(struct view *view);
