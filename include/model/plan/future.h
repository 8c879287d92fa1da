/* The whole forest as a plan will leave it. Whatever the plan does not touch goes on following the live one. */
#pragma once

#include "model/plan/plan.h"

enum fate_kind { FATE_NONE, FATE_CHANGED, FATE_MOVED, FATE_NEW, FATE_REPLACED, FATE_DELETED };

/* What becomes of one namespace. */
struct fate {
    enum fate_kind kind;
    enum fate_kind gravest_below;
};

struct future {
    struct forest *live;
    struct forest *forest;
    guint edition;       /* never 0, and another one for each `forest` there has been */
    guint64 followed;    /* the live revision that the objects heard of account for */
    GHashTable *planned; /* the objects that are the plan's, not the live forest's */
    GHashTable *fates;   /* name → struct fate */
    GPtrArray *deleted;  /* the names of those that are gone for good, sorted */
};

struct future *future_new(struct forest *live);
void future_free(struct future *future);
AUTO_FREE(future, future_free)

/* The plan must have kept its future. NULL shows the present. */
void future_show(struct future *future, const struct plan *plan);
struct fate future_fate(const struct future *future, const char *namespace);
