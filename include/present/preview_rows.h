/* How a tree shows what a draft does. */
#pragma once

#include "model/plan/preview.h"
#include "present/badges.h"

/* Takes the rows of the preview, and returns them with those of the namespaces that it no longer has. */
GArray *rows_with_deleted(GArray *rows, const struct preview *preview);
/* One character, or NULL if the draft does not change the row. A folded row includes its descendants. */
const char *marker_glyph(const struct row *row, const struct preview *preview, enum role *role);
/* The same in words. */
char *marker_words(const struct row *row, const struct preview *preview);
