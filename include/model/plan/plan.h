/* All that a change will do, known before anything is written. */
#pragma once

#include "model/base/names.h"
#include "model/forest/diagnostic.h"
#include "model/hnc/write.h"
#include "model/plan/access_changes.h"
#include "model/plan/change.h"
#include "model/plan/effects.h"

/* What one command does, on the forest as the steps before it leave it. */
struct planned_step {
    struct change *change;
    int line; /* in a draft's file, or 0 */
    guint first_part, part_count;
    guint first_write, write_count;
    GPtrArray *effects, *access;
    bool refused;
};

/* What a step does to one namespace. */
struct part {
    struct change *change;
    guint step;
    guint first_write, write_count;
    guint first_endangered, endangered_count; /* of the plan's `endangered` */
    GArray *depends_on;                       /* guint: the earlier parts on which HNC must have acted first */
    struct change *inverse;                   /* or NULL */
    char *uid;                                /* of its namespace, if that exists already */
    bool ends_halted;
    bool is_final;      /* HNC would refuse its inverse, and so the whole undo */
    bool is_conversion; /* between a full namespace and a subnamespace */
    bool is_superseded; /* an earlier run did it, and later steps may have changed its result since */
};

/* The arrays own their elements. Of a refused plan, only the findings and the steps up to the refused one count. */
struct plan {
    char *title;
    bool is_draft;
    bool awaits_lookups; /* it is provisional, as something that it asked for has yet to be read */
    GPtrArray *steps, *parts;
    GPtrArray *writes;        /* in the order of sending */
    GPtrArray *write_effects; /* for each write, an array of all that follows from it */
    GPtrArray *findings;      /* errors first */
    GPtrArray *effects;       /* from the first forest to the last, like the next */
    GPtrArray *access;        /* struct access_change */
    GPtrArray *deleted;       /* names of namespaces, even if they are made again */
    GPtrArray *notes;         /* sentences that are no warning */
    GPtrArray *losses;        /* phrases for what no undo brings back */
    GPtrArray *endangered;    /* the objects behind possible_overwrites */
    cJSON *report;            /* sections for the review to show in place of effects, even if it is refused; or NULL */
    guint errors;
    guint overwrites, possible_overwrites; /* on the way too */

    /* Only if the options ask for it: an excerpt as the allowed steps leave it, and objects that name what changed. */
    struct forest *preview;
    GPtrArray *touched;

    guint at_step;      /* the step that new findings belong to, from 1; or 0 */
    GHashTable *stated; /* so that a step has no finding twice */
};

struct plan *plan_new_empty(void);
void plan_free(struct plan *plan);
AUTO_FREE(plan, plan_free)

/* Whether any step's change has one of the traits. */
bool plan_has(const struct plan *plan, unsigned any_of_traits);
/* Whether HNC would refuse the inverse of any part. */
bool plan_is_final(const struct plan *plan);
bool plan_allowed(const struct plan *plan);
const struct diagnostic *plan_finding(const struct plan *plan, const struct code *code);
/* The first finding whose code has one of those flags, or NULL. */
const struct diagnostic *plan_flagged(const struct plan *plan, unsigned any_of_flags);
/* For each step, an array of its findings, which are borrowed. */
GPtrArray *plan_findings_by_step(const struct plan *plan);
/* Whether it deletes a namespace or destroys an object. */
bool plan_destroys(const struct plan *plan);
bool plan_needs_typed_name(const struct plan *plan);
bool plan_needs_force(const struct plan *plan);
/* What to type then: a name, or for several deletions "delete N". */
const char *plan_confirmation(const struct plan *plan);
/* Whether `fresh` writes and does the same as `reviewed`, and warns of nothing new. */
bool plan_equal(const struct plan *reviewed, const struct plan *fresh);
bool plan_has_warning(const struct plan *plan, const struct diagnostic *warning);

/* Adds a finding to the current step. An error refuses the plan. */
void plan_report(struct plan *plan, const struct code *code, const char *subject, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
/* Removes the findings of a step, which is counted from 1, and returns them. */
GPtrArray *plan_take_findings(struct plan *plan, guint step);
/* Leaves of a refused plan only what counts. */
void plan_cut_at_refusal(struct plan *plan);
