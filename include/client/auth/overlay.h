/* A kubeconfig of a few lines that goes in front of the user's own, and chooses a context and a namespace for another
 * program. It contains no credential, and whatever that program then chooses is written to it alone. */
#pragma once

#include "client/auth/kubeconfig.h"

struct overlay {
    char *directory, *file;
    char *search_path; /* the value for KUBECONFIG */
};

/* Fails if forester connects with flags that cannot be passed on to the other program. */
struct overlay *overlay_new(const struct kube_flags *flags, const char *context, const char *namespace, GError **error);
/* Removes the file, without which a program that still runs would fall back on the user's current context. */
void overlay_remove(const struct overlay *overlay);
void overlay_free(struct overlay *overlay);
AUTO_FREE(overlay, overlay_free)
