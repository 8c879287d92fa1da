/* What a workload or a policy depends on, and nothing else of it: a Pod's environment can contain secrets.
 *
 * A summary is a JSON object with "resource" (its id), "namespace", "name", "copyOf" (the namespace of a copy's
 * source), and a list "uses" or "selects". */
#pragma once

#include "model/forest/resource.h"

enum summary_class {
    REFERS_TO_OBJECTS, /* each of "uses" has "kind" and "name", and may be "optional" */
    /* Each of "selects" has a "part", such as "ingress" or a webhook's name, and "groups". A group is a list of
     * LabelSelectors, and matches the namespaces that any of them matches. */
    SELECTS_FOR_NETWORK,
    SELECTS_FOR_ADMISSION,
};

struct summarized_kind {
    struct resource resource; /* not the forest's own, so compare its id */
    const char *plural;       /* for messages */
    enum summary_class class;
    const char *label_selector; /* leaves out objects that another kind stands for; or NULL */
    /* Returns NULL for an object that depends on nothing. */
    cJSON *(*summarize)(const cJSON *object);
};

/* Ends at a NULL plural. */
extern const struct summarized_kind SUMMARIZED_KINDS[];

/* Whether a summary can use an object of this resource. */
bool resource_can_be_used(const struct resource *resource);
/* NULL for other kinds. A manifest that depends on nothing still has a summary, since it may replace one that does. */
cJSON *summary_of_manifest(const cJSON *manifest, const char *default_namespace);
/* "NAMESPACE/NAME", or the name alone for a cluster-scoped object. */
char *summary_key(const cJSON *summary);
/* Likewise, but for a copy that of its source. */
char *summary_source_key(const cJSON *summary);
