/* A Kubernetes object, reduced to what forester needs. Once in a forest it is shared and never changes. */
#pragma once

#include "model/base/pairs.h"
#include "model/forest/resource.h"
#include "model/forest/vocabulary.h"

/* Lists of these end at a NULL type. */
struct condition {
    interned *type, *reason, *message;
};

struct object {
    const struct resource *resource;
    interned *namespace; /* NULL when cluster-scoped */
    interned *name;
    const char *uid, *resource_version;
    struct pair *meta[META_COUNT];
    struct condition *conditions;
    interned *inherited_from; /* of a copy, the namespace of its source */
    interned *unknown_fields; /* JSON of the fields that are passed through unread, such as those that forks add */
    interned *file;           /* where it was read, if from a file */

    /* Only the members of the resource's shape may be touched. */
    union {
        interned *parent;          /* hierarchy */
        interned *state;           /* anchor */
        interned *secret_type;     /* secret */
        interned *role;            /* binding: KIND/NAME */
        interned *concerns;        /* event: KIND/NAME */
        interned *labelled_parent; /* namespace: the one that its tree labels name */
    };
    union {
        struct pair *own[META_COUNT]; /* hierarchy and anchor: the spec's labels and annotations */
        struct {
            struct pair *hard, *used; /* quota */
        };
        struct pair *subjects; /* binding: kind and name */
        struct {
            guint64 tree_labels;       /* namespace: the sum of their tree_label_hash */
            gint64 created : 56;       /* namespace: seconds since 1970, or 0 when not known */
            bool conditions_false : 1; /* namespace: its status has conditions, and all of them are False */
        };
        guint64 concerns_version; /* event: the resource version of that object, or 0 */
        struct pair *modes;       /* HNC's configuration: resource id and mode */
    };

    /* The small members are last and packed, as a forest has several objects for each namespace. */
    guint32 since; /* when it was made or, if it is being deleted, when that began; 0 unless a server said so */
    int line;
    grefcount references;
    bool deleting : 1, has_finalizers : 1;
    bool has_hnc_finalizer : 1;
    bool displaces : 1;    /* a copy that reconcile() put in the place of a manifest, whose file and line it has */
    bool cascade : 1;      /* a hierarchy's allowCascadingDeletion */
    bool scoped : 1;       /* a quota counts only some pods */
    bool status_lags : 1;  /* a quota's status does not yet show the limits of its spec */
    bool shares_lists : 1; /* see object_share_lists */
    char texts[];          /* of `resource_version` and `uid` */
};

struct object *object_new(const struct resource *resource, const char *namespace, const char *name);
/* One that was read from a server. `resource_version` and `uid` may be NULL. */
struct object *object_new_stored(const struct resource *resource, const char *namespace, const char *name,
                                 const char *version, const char *uid);
/* A copy that may be edited until it is put in a forest. */
struct object *object_clone(const struct object *object);
struct object *object_clone_stored(const struct object *object, const char *version, const char *uid);
/* Saves memory, since siblings and copies mostly have equal lists. Only its clones may be edited afterwards. */
void object_share_lists(struct object *object);
/* The copy that HNC makes of a source in another namespace. */
struct object *object_propagated(const struct object *source, const char *namespace);
struct object *object_ref(const struct object *object);
void object_unref(struct object *object);
AUTO_FREE(object, object_unref)

/* Its resource version as a number, or 0. Only versions from the same etcd can be compared. */
guint64 object_version(const struct object *object);
/* Orders by resource, then name: an object's identity within its namespace. */
int object_compare(const void *a, const void *b);
/* "Secret registry in web", for messages. */
char *object_title(const struct object *object);
/* "Argo CD", "Flux", "Helm" or NULL. */
const char *object_gitops_owner(const struct object *object);
bool key_marks_gitops_owner(const char *key);

/* Storing tree labels would take memory quadratic in the depth, so only a sum of these is kept. One level further
 * down, each is TREE_LEVEL_FACTOR times as much. */
#define TREE_LEVEL_FACTOR G_GUINT64_CONSTANT(0x9e3779b97f4a7c15)
guint64 tree_label_hash(const char *ancestor, size_t length, guint64 depth);

void conditions_add(struct condition **conditions, const char *type, const char *reason, const char *message);
const struct condition *conditions_find(const struct condition *conditions, const char *type);
void conditions_free(struct condition *conditions);
