/* Steps that are being collected and not yet written, with the forest as they will leave it. */
#pragma once

#include "client/source/source.h"
#include "model/plan/preview.h"
#include "tui/problem_watch.h"

struct draft {
    struct source *source;
    GPtrArray *steps;  /* struct step */
    struct plan *plan; /* NULL while there are no steps */
    guint affected;    /* how many namespaces the plan affects */
    struct preview *preview;
    struct problem_watch problems;
    char *path;       /* of the file that it was opened from or last saved to, or NULL */
    bool is_unsaved;  /* its steps have changed since */
    guint64 revision; /* grows with each plan */

    guint64 planned_for;
    gint64 planning_took;
    guint timer;
};

struct draft *draft_new(struct source *source);
void draft_free(struct draft *draft);
/* Called after every turn of the loop. */
void draft_update(struct draft *draft, const char *const *roots);
void draft_replan(struct draft *draft);

void draft_add(struct draft *draft, const GPtrArray *steps);
void draft_drop(struct draft *draft, guint index);
void draft_shift(struct draft *draft, guint index, guint to);
/* The step that refuses the draft, from 1; or 0. */
guint draft_refused_step(const struct draft *draft);

/* The change of a step, or NULL past the last. */
const struct change *draft_change_at(const struct draft *draft, guint index);
