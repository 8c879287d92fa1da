/* The part of a forest that some changes reach, as their writes and HNC's reactions leave it. It costs in proportion
 * to what they touch. */
#pragma once

#include "model/plan/binding_index.h"
#include "model/plan/change.h"

/* The simulated forest as it was at some point, and which objects may have changed since. */
struct baseline {
    struct forest *forest;
    GHashTable *touched; /* objects, of which only the identity counts */
};

enum mark { MARK_START, MARK_STEP, MARK_WRITE, MARK_COUNT };

struct simulation {
    const struct forest *live;
    struct forest *forest;
    struct baseline baselines[MARK_COUNT]; /* the later two are made when first needed */
    struct binding_index *bindings;        /* of `forest` */
    GHashTable *subtrees;                  /* the names below which all has been reached */
    bool has_all, is_growing;
};

struct simulation *simulation_new(const struct forest *live, const GPtrArray *upcoming);
void simulation_free(struct simulation *simulation);

/* Brings in, reconciled, whatever those changes need and no earlier one did. */
void simulation_reach(struct simulation *simulation, const GPtrArray *changes);
/* The present, to compare with until the same mark is set again. */
struct baseline *simulation_mark(struct simulation *simulation, enum mark mark);
void simulation_rewind(struct simulation *simulation, struct baseline *baseline);
bool simulation_has_touched(const struct simulation *simulation, const struct object *object);

/* What has changed since the baseline. Both cost in proportion to the touched objects. */
GPtrArray *baseline_effects(const struct baseline *baseline, const struct simulation *simulation);
GPtrArray *baseline_access(const struct baseline *baseline, const struct simulation *simulation);
/* The namespaces that contain the touched objects, sorted. */
GPtrArray *baseline_namespaces(const struct baseline *baseline);
/* References to those objects. */
GPtrArray *baseline_objects(const struct baseline *baseline);

/* An empty set of objects that goes by their identity, and keeps a reference to each. */
GHashTable *object_set_new(void);
/* Makes an object in one forest what it is in another, which may lack it. */
void forest_follow(struct forest *forest, const struct forest *leader, const struct object *object);
/* The excerpt that those changes need, as it is, before HNC has caught up. */
struct forest *excerpt_for(const struct forest *live, const GPtrArray *changes);
