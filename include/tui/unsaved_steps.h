/* Keeps unsaved steps from being lost when the user leaves a draft, a context or the program. */
#pragma once

#include "tui/action.h"
#include "tui/session.h"

/* What to do after a question has been answered, or a file saved. */
struct continuation {
    void (*run)(struct app *app, const char *word);
    char *word;
};
struct continuation *continuation_copy(const struct continuation *continuation);
void continuation_free(void *continuation);

/* Each asks first if steps would be lost. */
void app_leave_draft(struct app *app, struct continuation then);
void app_leave_session(struct app *app, struct continuation then);
void app_quit(struct app *app);
/* Call it after the screen is closed. Stops running changes and saves unsaved steps; returns a report, or NULL. */
char *app_wind_up(struct app *app, bool *cut_short);

/* Asks for the path if it is NULL. `then`, which may be NULL, runs if the save succeeds. */
void draft_save_as(struct view *view, const char *path, const struct continuation *then);
/* Saves the changes that were tried out on files, followed by the draft's steps. */
bool session_save_steps(struct session *session, const char *path, GError **error);
