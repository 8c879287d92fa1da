/* How far a draft has been run against a cluster. The forest alone cannot tell steps that undo each other from steps
 * that were never run. Without its file a draft is still safe to run again, so no failure here stops anything. */
#pragma once

#include "client/source/source.h"
#include "model/base/base.h"

/* The file for these steps on that cluster; NULL for files. */
char *progress_path(const struct source *source, const GPtrArray *steps);
/* The last step that was begun, from 1, or one more than the last if all were written; 0 if nothing is known. */
guint progress_read(const char *path);
bool progress_write(const char *path, guint begun, GError **error);
void progress_forget(const char *path);
/* $XDG_STATE_HOME/forester, and a name in it. */
char *state_path(const char *name);
