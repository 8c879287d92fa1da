/* From a key or a ":" command to the action that it stands for. */
#pragma once

#include "tui/action.h"

void view_dispatch(struct view *view, const struct key *key);
/* Runs a ":" command. */
void view_command(struct view *view, const char *line);
GPtrArray *view_command_names(const struct view *view, const char *prefix);
/* The actions that a view offers now. If two have the same key or name, the first wins. */
GPtrArray *view_actions(const struct view *view);
/* Such as "in read-only mode"; NULL if the action is available. */
const char *action_why_unavailable(const struct action *action, const struct view *view);
