/* The views that change things: forms, the review, and the history. */
#pragma once

#include "tui/action.h"
#include "tui/session.h"

/* Opens the form for that kind of change, filled in from it. */
void form_open(struct app *app, const struct change *change);

/* Each opens a form for the marked namespaces, or else for the one under the cursor. */
void edit_move(struct view *view);
void edit_add(struct view *view);
void edit_labels(struct view *view);
void edit_delete(struct view *view);
void edit_cascade(struct view *view);
void edit_convert(struct view *view);
void edit_quota(struct view *view);

/* `form` closes along with the review once something is written; it may be NULL. */
void review_open(struct app *app, const struct change *change, struct view *form);
/* Starts the run, with the session's journal, and opens its review. */
void review_start(struct app *app, struct run_request request);

void history_open(struct view *view);
void undo_latest(struct view *view);
