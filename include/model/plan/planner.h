/* What the kinds of change use to fill in a plan. */
#pragma once

#include "model/base/json.h"
#include "model/forest/hierarchy.h"
#include "model/hnc/inheritance.h"
#include "model/plan/dependencies.h"
#include "model/plan/lookups.h"
#include "model/plan/plan.h"

struct planner {
    struct plan *plan;
    const struct forest *live;
    const struct forest *before; /* a reconciled excerpt of it, as the earlier steps leave it */
    struct forest *after;        /* that, with this step's writes so far and all that follows from them */
    struct lookups *lookups;     /* or NULL */
    struct part *part;
    bool part_has_writes;
    bool is_resumable; /* what exists already may be an earlier run's work */
    bool is_resumed;   /* and there is a record of such a run */
    bool is_recheck;   /* of one part, just before a write */
    struct simulation *simulation;
    struct dependencies *dependencies;
};

/* Whether the step being planned is refused. Earlier ones may be too, which says nothing about this one. */
bool planner_has_refused(const struct planner *planner);
/* The namespace as the writes so far leave it. If there is none the plan is refused. */
const struct ns *planner_namespace(struct planner *planner, const char *name);
/* Likewise, and it must be one that HNC manages. */
const struct ns *planner_managed_namespace(struct planner *planner, const char *name);
/* False only if the server says that the user lacks the permission. */
bool planner_may(const struct planner *planner, const char *verb, const struct resource *resource,
                 const char *namespace);
/* The resource that a user typed. If it is unknown or cluster-scoped the plan is refused. */
const struct resource *planner_resource(struct planner *planner, const char *text);

/* Checks a write as HNC's webhooks would. Unless it is refused (false) or changes nothing, adds it to the plan and
 * applies it, with HNC's reaction. Takes the patch. Nodes of `after` may not survive it.
 * In an undo, it creates a deleted object as it was recorded, and deletes only the object that was created. */
bool planner_write(struct planner *planner, enum write_verb verb, const struct resource *resource,
                   const char *namespace, const char *name, cJSON *patch);
/* Likewise for a patch. In an undo it puts back the recorded values instead, if the new ones are still there. */
bool planner_patch(struct planner *planner, const struct resource *resource, const char *namespace, const char *name,
                   cJSON *patch);
/* Gives an object the labels, annotations and owners in `metadata` (or NULL), if it lacks any of them. */
void planner_add_metadata(struct planner *planner, const struct resource *resource, const char *namespace,
                          const char *name, const cJSON *metadata);
/* Like planner_write, to create an object of a resource that the forest follows from its whole manifest, which it
 * takes. */
bool planner_create(struct planner *planner, const struct resource *resource, cJSON *manifest);
/* Adds a write as write_new_untracked makes it. HNC's webhooks are not consulted, and it has no effects. It is dry-run
 * before the review unless `deferred`. */
void planner_write_untracked(struct planner *planner, enum write_verb verb, const struct object *target,
                             const cJSON *current, cJSON *body, bool deferred);
/* Lets a deletion that is under way come to its end, for the steps that follow. */
void planner_let_deletion_finish(struct planner *planner, const struct object *deleting);
/* The object as it is in the source, or if an earlier write changes it, as it will be. HNC may be behind with it. */
const struct object *planner_real(const struct planner *planner, const struct resource *resource, const char *namespace,
                                  const char *name);
/* Takes the change that undoes the part being planned. */
void planner_undo_with(struct planner *planner, struct change *inverse);
void planner_note(struct planner *planner, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Notes something that no undo can restore, as a phrase. */
void planner_note_loss(struct planner *planner, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* recorded_objects.c: in an undo, the manifest of an object that the change deleted; or NULL. */
cJSON *planner_recorded_manifest(struct planner *planner, const struct resource *resource, const char *namespace,
                                 const char *name);
/* Whether the object is the recorded one, and not another of the same name. */
bool planner_is_recorded(const struct planner *planner, const cJSON *record, const struct object *object);

/* hazards.c: warns of what HNC allows and an operator may not expect. */
void warn_of_hazards(struct planner *planner, const struct planned_step *step);
/* races.c: warns of own objects in the namespaces named that HNC may overwrite on its way from `before`. */
void warn_of_races(struct planner *planner, const struct forest *before, const GPtrArray *names);
/* unknowns.c: warns, once for the whole plan, of what could not be read or had to be assumed. */
void warn_of_unknowns(struct planner *planner);
