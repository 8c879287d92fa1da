/* Copies that HNC could not create, update or delete. Its events give the reason, and outlive the failure by an hour,
 * so each is checked against the objects as they are now. No object's data is needed for that. */
#pragma once

#include "model/forest/diagnostic.h"
#include "model/forest/forest.h"

/* Borrows from the forest. */
struct copy_failure {
    const struct code *code; /* CopyMissing, CopyStale or CopyOrphaned */
    const struct ns *ns;     /* where the copy belongs */
    const struct resource *resource;
    const char *name;
    const struct object *source; /* NULL for an orphan, and if the user cannot read it */
    const struct object *copy;   /* NULL when it is missing */
    const struct object *event;
};

/* False unless the event reports a failure that still stands. */
bool copy_failure_read(struct copy_failure *failure, const struct forest *forest, const struct object *event);
/* The API server's own words. */
char *copy_failure_reason(const struct copy_failure *failure);

/* A set of struct copy_failure, ordered by namespace and object, that keeps the latest event for each copy. */
GTree *copy_failures_new(void);
void copy_failures_add(GTree *failures, const struct forest *forest, const struct object *event);
/* The one for the object's resource and name in that namespace, or NULL. */
const struct copy_failure *copy_failures_find(GTree *failures, const struct ns *ns, const struct object *object);

/* Whether an event is about a copy, as opposed to a source that HNC will not propagate. */
bool event_is_about_copy(const struct object *event);
/* Whether what one of HNC's events says is still true. */
bool event_is_current(const struct forest *forest, const struct object *event);
/* The source that should have a copy of that resource and name in a namespace, or NULL. */
const struct object *ns_due_source(const struct ns *ns, const struct resource *resource, const char *name);
