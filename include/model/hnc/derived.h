/* Which objects HNC or Kubernetes would create again, so that deleting them loses nothing. */
#pragma once

#include "model/forest/forest.h"

enum copy_state {
    COPY_MAINTAINED, /* HNC would create it again from its source */
    COPY_ABANDONED,  /* it would not, so this may be the only version */
    COPY_UNKNOWN,
};

/* For an object whose label inherited-from names `origin`. */
enum copy_state copy_state_of(const struct forest *forest, const struct resource *resource, const char *namespace,
                              const char *name, const char *origin);
bool object_is_abandoned_copy(const struct forest *forest, const struct object *object);

/* Whether every namespace gets this object, and nobody has added to it. The default ServiceAccount is often given a
 * pull Secret or a cloud identity. */
bool is_untouched_default(const struct resource *resource, const cJSON *object);

/* Whether a well-known controller generates the object from its owner, as for the Pods of a ReplicaSet. Having an owner
 * is not enough: an operator cannot generate the same password again, nor a StatefulSet the data of its PVCs. */
bool is_generated_from_owner(const struct resource *resource, const cJSON *metadata);
