/* What namespaces hold, of every kind that the server knows. Only claims, their volumes and Services are read whole. */
#pragma once

#include "client/source/source.h"

#define PVC_RESOURCE "persistentvolumeclaims"

/* What the deletion of a claim does to its data. */
enum volume_outcome { DATA_UNBOUND, DATA_DELETED, DATA_KEPT, DATA_UNKNOWN };

struct item {
    char *name;
    bool is_controlled; /* a controller owns it, and would make it again */
    bool is_load_balancer;
    char *size, *volume; /* of a claim, like the next; each may be NULL */
    enum volume_outcome outcome;
};

/* The objects of one resource in one namespace. */
struct resource_list {
    const char *namespace;
    const struct resource *resource;
    GPtrArray *objects; /* struct held, by name */
};

/* Something that could not be listed. */
struct unlisted {
    char *what; /* a resource's id, "*.GROUP", or "*" */
    char *why;
    bool is_forbidden;
    GPtrArray *namespaces;
};

/* Copies, events, HNC's links and what every namespace has are left out. */
struct inventory {
    GPtrArray *namespaces; /* as asked for, each once */
    GPtrArray
        *resource_lists; /* claims, workloads, load balancers, Secrets, then the rest; to be read once it is done */
    GPtrArray *unlisted;
    bool is_done;
    struct survey *survey;
};

/* `done` may be NULL. It is called once, and never if `is_done` is set from the start, as it is for files. */
struct inventory *inventory_start(struct source *source, const GPtrArray *namespaces, void (*done)(void *data),
                                  void *data);
void inventory_free(struct inventory *inventory);
AUTO_FREE(inventory, inventory_free)

bool inventory_is_of(const struct inventory *inventory, const GPtrArray *namespaces);
/* Those that are known to hold nothing. */
GPtrArray *inventory_empty_namespaces(const struct inventory *inventory);
guint inventory_count_pvcs(const struct inventory *inventory, enum volume_outcome outcome);
/* A claim in one of the namespaces, or NULL. */
const struct item *inventory_pvc(const struct inventory *inventory, const char *namespace, const char *name);
bool metadata_names_controller(const cJSON *metadata);
