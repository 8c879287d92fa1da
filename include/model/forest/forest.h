/* Every object that has been read, linked into namespaces as HNC links them. */
#pragma once

#include "model/forest/object.h"
#include "model/forest/policy.h"

/* A namespace, or just a name that something refers to. Valid until the forest next changes. */
struct ns {
    const struct forest *forest;
    interned *name;
    struct object *self;      /* NULL when the namespace does not exist, or cannot be seen */
    struct object *hierarchy; /* absent until needed */
    struct ns *parent;        /* as declared: it may be missing, unmanaged or below this one */
    GTree *children;          /* struct ns, by name; NULL when empty, like the next two */
    GTree *anchors;
    GTree *objects;        /* everything else that lives here */
    GSList *claims;        /* the anchors, in any namespace, that have this name */
    const char *unmanaged; /* why HNC leaves it alone, or NULL */
    guint anchors_not_ok;  /* by their status; lets searches skip nearly every namespace */
    bool in_cycle : 1;
    bool heads_cycle : 1;   /* the member at which its cycle is cut for drawing */
    bool unreadable : 1;    /* it is known to exist, but reading it is forbidden */
    bool has_had_quota : 1; /* of either kind; lets searches skip most namespaces */
    bool has_had_event : 1; /* likewise */
};

/* Later commits and pfnet's fork behave as v1.1 does. */
enum release { RELEASE_UNKNOWN, RELEASE_1_0, RELEASE_1_1 };

/* Evidence of which HNC is installed, besides its flags. release.h draws the conclusions. */
struct install_info {
    enum release stated, by_definitions;
    bool quota_webhook;
    bool quotas_counted, allows_propagate; /* seen in objects read from a server */
};

/* The last answer of source_copy_targets, which is valid for that revision. */
struct copy_targets {
    const struct ns *origin;
    guint64 revision;
    GTree *names; /* a list for each of its sources; or NULL */
};

struct forest {
    GTree *nodes; /* struct ns, by name */
    GHashTable *index;
    size_t namespace_count;
    struct object *config; /* the HNCConfiguration, or NULL */
    GTree *cluster_rbac;   /* shared with excerpts, and not observed; NULL until there is any */
    struct rest_mapper *rest_mapper;
    struct policy *policy;       /* NULL when unknown */
    struct policy *typed_policy; /* from the command line, whether or not it counts; or NULL */
    struct install_info install_info;
    struct components *components; /* see components.h */
    struct pair *inferred_modes;   /* without the HNCConfiguration: resource id, and the mode that its copies prove */
    gint64 read_at;                /* seconds since 1970, as of the latest news from a cluster; else 0 */
    gint64 last_timed_change;      /* likewise: the latest start of something that becomes a problem if it lasts */
    GHashTable *spec_keys[META_COUNT]; /* the keys seen in specs, and whether HNC accepts them; used without a policy */
    struct pair *unreadable_resources; /* what could not be read: a resource's id, and why */
    bool from_cluster;                 /* so HNC's labels tell which namespaces it manages */
    bool partial;                      /* only some subtrees could be read */
    bool is_tree_only;                 /* propagated objects are not read, or only some kinds */
    bool has_quotas;                   /* HierarchicalResourceQuota is installed */
    guint64 revision;                  /* grows with every change */
    guint64 detail_revisions;          /* how many of them did not change the outline */
    guint64 condition_revision;        /* grows when a condition may have changed */
    guint64 quota_revision;            /* grows when a quota changes */
    /* The last parent that the user's own changes show for a namespace, or NULL. The function may be NULL too. */
    const char *(*recorded_parent)(const char *name, void *data);
    void *recorded_parent_data;
    GSList *observers;
    struct copy_targets *copy_targets;
};

struct forest *forest_new(void);
/* An empty forest with the same policy, configuration and unreadable resources. */
struct forest *forest_new_like(const struct forest *model);
void forest_free(struct forest *forest);
AUTO_FREE(forest, forest_free)

/* Called after each change of an object; one of the two may be NULL. It must not change this forest. */
typedef void (*forest_observer)(const struct object *old, const struct object *now, void *data);
void forest_observe(struct forest *forest, forest_observer observer, void *data);
/* Removes the observers with that data. */
void forest_unobserve(struct forest *forest, const void *data);

/* Adds or replaces an object, taking the caller's reference. */
void forest_put(struct forest *forest, struct object *object);
void forest_remove(struct forest *forest, const struct resource *resource, const char *namespace, const char *name);
void forest_set_policy(struct forest *forest, struct policy *policy);
void forest_set_unreadable(struct forest *forest, const char *name, bool unreadable);
/* Makes observers of the revision look again, because some problems come with time alone. */
void forest_set_time(struct forest *forest, gint64 now);
void forest_note_spec_key(struct forest *forest, enum meta meta, const char *key);

/* While this stays the same, so do the namespaces, their links, and the anchors that are not Ok. */
guint64 forest_outline_revision(const struct forest *forest);

const struct object *forest_get(const struct forest *forest, const struct resource *resource, const char *namespace,
                                const char *name);
/* The node of a name that anything refers to, or NULL. */
const struct ns *forest_node(const struct forest *forest, const char *name);
/* Likewise, but only if the namespace exists. */
const struct ns *forest_namespace(const struct forest *forest, const char *name);
/* References to the objects of a resource, in one namespace or, given NULL, in all. */
GPtrArray *forest_list(const struct forest *forest, const struct resource *resource, const char *namespace);
/* The names that either forest has, sorted and borrowed. */
GPtrArray *forests_names(const struct forest *a, const struct forest *b);
/* References to the Namespace and to all objects in it. */
GPtrArray *ns_all_objects(const struct ns *ns);

/* NULL when it is absent or empty, or HNC leaves the namespace alone. */
const char *ns_annotation(const struct ns *ns, const char *key);
const char *ns_external_manager(const struct ns *ns);
/* The namespace that should contain its anchor; NULL for a full namespace. */
const char *ns_subnamespace_of(const struct ns *ns);

const char *forest_why_unreadable(const struct forest *forest, const struct resource *resource);
const char *forest_why_unmanaged(const struct forest *forest, const char *name);
/* Whether HNC owns this key on Namespaces. */
bool forest_manages_key(const struct forest *forest, enum meta meta, const char *key);
