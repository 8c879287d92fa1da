/* The whole forest as a plan will leave it. Whatever the plan does not touch goes on following the live one. */
#pragma once

#include "model/plan/plan.h"

enum marker_kind { MARKER_NONE, MARKER_CHANGED, MARKER_MOVED, MARKER_NEW, MARKER_REPLACED, MARKER_DELETED };

/* What becomes of one namespace. */
struct change_marker {
    enum marker_kind kind;
    enum marker_kind gravest_below;
};

struct preview {
    struct forest *live;
    struct forest *forest;
    guint generation;    /* never 0, and another one for each `forest` there has been */
    guint64 followed;    /* the live revision that the objects heard of account for */
    GHashTable *planned; /* the objects that are the plan's, not the live forest's */
    GHashTable *markers; /* name → struct fate */
    GPtrArray *deleted;  /* the names of those that are gone for good, sorted */
};

struct preview *preview_new(struct forest *live);
void preview_free(struct preview *preview);
AUTO_FREE(preview, preview_free)

/* The plan must have kept its future. NULL shows the present. */
void preview_show(struct preview *preview, const struct plan *plan);
struct change_marker preview_marker(const struct preview *preview, const char *namespace);
