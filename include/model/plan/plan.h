/* All that a change will do, known before anything is written. */
#pragma once

#include "model/forest/names.h"
#include "model/hnc/access.h"
#include "model/hnc/finding.h"
#include "model/hnc/write.h"
#include "model/plan/access_changes.h"
#include "model/plan/change.h"
#include "model/plan/effects.h"

/* The arrays own their elements. A refused plan has findings only. */
struct plan {
    struct change *change;
    char *title;
    GPtrArray *findings; /* errors first */
    GPtrArray *writes;
    GPtrArray *effects;
    GPtrArray *access;   /* struct access_change */
    GPtrArray *deleted;  /* names of namespaces */
    GPtrArray *notes;    /* sentences that are no warning */
    GPtrArray *inverses; /* for each part of the change, the change that takes it back, or NULL */
    GPtrArray *losses;   /* phrases for what no undo brings back */
};

struct plan *plan_new(const struct forest *live, const struct change *change);
void plan_free(struct plan *plan);
AUTO_FREE(plan, plan_free)

bool plan_allowed(const struct plan *plan);
const struct finding *plan_finding(const struct plan *plan, const char *code);
/* It deletes a namespace or overwrites an object, so that a name must be typed to confirm it. */
bool plan_destroys(const struct plan *plan);
bool plan_needs_force(const struct plan *plan);
/* The word to type then. */
const char *plan_confirmation(const struct plan *plan);
bool plan_equal(const struct plan *a, const struct plan *b);

/* The same finding twice is kept once. */
void plan_refuse(struct plan *plan, const char *code, const char *subject, const char *format, ...) G_GNUC_PRINTF(4, 5);
void plan_warn(struct plan *plan, const char *code, const char *subject, const char *format, ...) G_GNUC_PRINTF(4, 5);
