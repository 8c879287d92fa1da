/* From a key or a ":" command to the action that it stands for. */
#pragma once

#include "tui/action.h"

void view_dispatch(struct view *view, const struct key *key);
/* Runs a ":" command. */
void view_command(struct view *view, const char *line);
/* The names of the commands that begin so. */
GPtrArray *view_command_names(const struct view *view, const char *prefix);
/* The actions that a view offers now, of which the first with a key or a name has it. */
GPtrArray *view_actions(const struct view *view);
/* Why it cannot be used now, as the end of "NAME is off"; or NULL. */
const char *action_hindrance(const struct action *action, const struct view *view);
