/* What a file in a repository is, when it cannot be read as manifests. */
#pragma once

#include "model/base/base.h"

struct file_class {
    bool is_template;
    bool has_objects; /* it looks like Kubernetes' */
    bool has_ours;    /* Namespaces, RBAC or HNC's objects */
};

/* Goes by the look of the text. A file that cannot be read as UTF-8 is assumed to be relevant. */
struct file_class classify_file(const char *path);

/* The directory of the Helm chart whose templates hold the file, or NULL. */
char *chart_of_template(const char *path);
