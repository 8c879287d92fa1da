/* How manifests are found and read, beside the paths themselves. */
#pragma once

#include "model/base/base.h"

/* Each may be NULL. */
struct file_options {
    GStrv kustomizations;  /* directories to render */
    GStrv excluded;        /* globs */
    GStrv existing;        /* namespaces that are kept elsewhere */
    char *load_restrictor; /* for kustomize */
    char *namespace;       /* of the objects that name none */

    GPtrArray *remarks; /* receives what was skipped or is broken, as struct diagnostic */
    bool lint;          /* and also the mistakes in what was read */
    GHashTable *whole;  /* receives the cJSON of all but Secrets, by struct object, with a reference to each */
};
