/* How a tree shows what a draft does. */
#pragma once

#include "model/plan/preview.h"
#include "present/badges.h"

/* Takes the preview's rows, and returns them with rows added for the namespaces that the draft deletes. */
GArray *rows_with_deleted(GArray *rows, const struct preview *preview);
/* One character, or NULL if the draft does not change the row. A folded row also shows changes below it. */
const char *marker_glyph(const struct row *row, const struct preview *preview, enum role *role);
/* Likewise in words. */
char *marker_words(const struct row *row, const struct preview *preview);
