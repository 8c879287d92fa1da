/* Managed labels and annotations, and the labels that selectors see. */
#pragma once

#include "model/forest/forest.h"

/* The object whose spec sets a namespace's own values: a subnamespace's anchor replaces its hierarchy. */
const struct object *ns_meta_holder(const struct ns *ns);
const struct pair *ns_spec_meta(const struct ns *ns, enum meta meta);
/* The entries of that spec that HNC accepts; for an external namespace, also those on the Namespace. */
struct pair *ns_own_meta(const struct ns *ns, enum meta meta);
/* A key in that spec that HNC does not manage, or NULL. */
const char *ns_illegal_key(const struct ns *ns, enum meta meta);

/* The managed values that are on the Namespace now. */
struct pair *ns_applied_meta(const struct ns *ns, enum meta meta);
/* Whether HNC keeps that key on Namespaces for its own use. */
bool key_is_bookkeeping(const char *key);
/* All the others that are on the Namespace. */
struct pair *ns_plain_meta(const struct ns *ns, enum meta meta);

/* What is in force in a namespace and handed down from it: by key, the values and the namespaces that set them. */
struct inherited {
    struct pair *values, *sources;
};

/* HNC's rule: the namespace's own values, under those from `above`, which is NULL where nothing is inherited. */
struct inherited ns_inherit(const struct ns *ns, enum meta meta, const struct inherited *above);
/* Likewise from the top of its tree down. `ns` may be NULL. */
struct inherited ns_in_force(const struct ns *ns, enum meta meta);
void inherited_clear(struct inherited *inherited);
typedef struct inherited inherited;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(inherited, inherited_clear)

/* A key that is in force in a namespace, or in its spec, or on it. */
struct managed_value {
    const char *key;
    const char *value;       /* the one in force, or NULL */
    const struct ns *source; /* NULL too when it comes from an ancestor that is out of sight */
    const char *own;         /* in its own spec, or NULL */
};

/* As struct managed_value, by key. */
GArray *ns_managed_values(const struct ns *ns, enum meta meta);

/* A label_lookup over a namespace's managed, tree and ordinary labels. */
struct ns_labels {
    const struct ns *ns;
    char depth[24];
    /* A walk down a tree that is not halted can set these, which spares walking up again for each tree label. */
    const struct ns *top;
    guint level;        /* how far below `top` */
    GHashTable *levels; /* likewise for each ancestor, by name */
};
const char *ns_labels_lookup(const char *key, void *ns_labels);
/* Likewise where the namespace may be unmanaged, and so lack HNC's labels. */
const char *ns_labels_lookup_any(const char *key, void *ns_labels);
