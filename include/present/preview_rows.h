/* How a tree shows what a draft does. */
#pragma once

#include "model/plan/preview.h"
#include "present/badges.h"

/* Takes the future forest's rows, and returns them with those of the namespaces that it no longer has. */
GArray *rows_with_deleted(GArray *rows, const struct preview *preview);
/* One character, or NULL if nothing becomes of the row. A folded row speaks for those below it too. */
const char *marker_glyph(const struct row *row, const struct preview *preview, enum role *role);
/* Likewise in words. */
char *marker_words(const struct row *row, const struct preview *preview);
