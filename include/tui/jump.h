/* Hands the terminal to another program in the selected namespace, while forester keeps watching the cluster. */
#pragma once

#include "client/source/settings.h"
#include "tui/action.h"

/* A table of actions for the config file's commands, which it borrows. */
struct action *jump_actions_new(const GPtrArray *commands);
bool jump_is_offered(const struct view *view);
/* NULL opens k9s, or else a shell. */
void jump_run(struct view *view, const struct user_command *command);
void jump_to_default(struct view *view);
/* Stops waiting for the program, which keeps running. */
void jump_forget(struct app *app);
