/* A draft on screen: its steps, its review and its file. */
#pragma once

#include "tui/action.h"
#include "tui/session.h"

/* Opens a draft, or goes to the steps of the one that is open. */
void draft_open(struct view *view);
/* Adds the change as a step, or says why it cannot. */
bool draft_take_change(struct app *app, const struct change *change);
void review_open_draft(struct app *app);
bool source_runs_drafts(const struct source *source);

void steps_open(struct view *view);
int steps_height(struct app *app, int width);
void steps_draw(struct app *app, struct rect area);

/* Each asks for the path if it is NULL. */
void draft_save_file(struct view *view, const char *path);
void draft_open_file(struct view *view, const char *path);
