/* A Kubernetes object, reduced to what forester needs. Once in a forest it is shared and never changes. */
#pragma once

#include "model/hnc.h"
#include "model/pairs.h"
#include "model/resource.h"

/* Lists of these end at a NULL type. */
struct condition {
    char *type, *reason, *message;
};

struct object {
    const struct resource *resource;
    char *namespace; /* NULL when cluster-scoped */
    char *name;
    char *uid, *version;
    struct pair *meta[META_COUNT];
    struct condition *conditions;
    char *origin; /* of a copy, the namespace of its source */
    char *rest;   /* JSON of the fields that are passed through unread, such as those that forks add */
    char *file;   /* where it was read, if from a file */
    int line;
    grefcount references;
    bool deleting, has_finalizers;
    bool displaces; /* a copy that settle() put in the place of a manifest, whose file and line it has */
    bool cascade;   /* a hierarchy's allowCascadingDeletion */

    /* What these mean depends on the shape. Each name of a slot is for one shape. */
    union {
        char *parent;      /* hierarchy */
        char *state;       /* anchor */
        char *secret_type; /* secret */
        char *role;        /* binding: KIND/NAME */
        char *concerns;    /* event: KIND/NAME */
        char *detail;      /* whichever it is */
    };
    union {
        struct pair *own[META_COUNT]; /* hierarchy and anchor: the spec's labels and annotations */
        struct {
            struct pair *hard, *used; /* quota */
        };
        struct pair *subjects; /* binding: kind and name */
        struct pair *modes;    /* HNC's configuration: resource id and mode */
    };
};

struct object *object_new(const struct resource *resource, const char *namespace, const char *name);
/* A copy that may be edited until it is put in a forest. */
struct object *object_clone(const struct object *object);
struct object *object_ref(const struct object *object);
void object_unref(struct object *object);
AUTO_FREE(object, object_unref)

/* Orders by resource, then name: an object's identity within its namespace. */
int object_compare(const void *a, const void *b);
/* "Secret registry in web", for messages. */
char *object_title(const struct object *object);
/* "Argo CD", "Flux", "Helm" or NULL. */
const char *object_gitops_owner(const struct object *object);
bool key_marks_gitops_owner(const char *key);

void conditions_add(struct condition **conditions, const char *type, const char *reason, const char *message);
const struct condition *conditions_find(const struct condition *conditions, const char *type);
void conditions_free(struct condition *conditions);
