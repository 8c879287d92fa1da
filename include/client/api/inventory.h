/* The contents of namespaces, of every kind that the server knows. It reads only metadata, except of Services,
 * ServiceAccounts, PVCs, VolumeSnapshots and the storage behind them. */
#pragma once

#include "client/source/source.h"

#define PVC_RESOURCE "persistentvolumeclaims"
#define SNAPSHOT_RESOURCE "volumesnapshots.snapshot.storage.k8s.io"

/* What deleting a PVC or a VolumeSnapshot does to its data. */
enum volume_outcome { DATA_UNBOUND, DATA_DELETED, DATA_KEPT, DATA_UNKNOWN };

struct item {
    char *name;
    bool is_derived; /* Kubernetes or HNC is known to create it again */
    bool is_copy;    /* it has the label inherited-from */
    bool is_load_balancer;
    /* The rest is for resources that store data. `volume` is a PersistentVolume or a VolumeSnapshotContent. */
    char *size, *volume; /* each may be NULL */
    enum volume_outcome outcome;
};

/* The objects of one resource in one namespace. */
struct resource_list {
    const char *namespace;
    const struct resource *resource;
    GPtrArray *objects; /* struct item, by name */
};

/* Something that could not be listed. */
struct unlisted {
    char *what; /* a resource's id, "*.GROUP", or "*" */
    char *why;
    bool is_forbidden;
    GPtrArray *namespaces;
};

/* It leaves out events, the objects that define the tree, and the unedited defaults of every namespace. Read the arrays
 * only once it is done. */
struct inventory {
    GPtrArray *namespaces;     /* as asked for, each once */
    GPtrArray *resource_lists; /* stored data, workloads, load balancers, Secrets, then the rest */
    GPtrArray *copy_lists;     /* likewise struct resource_list: HNC's copies, except for the abandoned ones */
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
/* Those that are known to be empty. */
GPtrArray *inventory_empty_namespaces(const struct inventory *inventory);
/* What could not be listed, in words; or NULL. */
char *inventory_unlisted_text(const struct inventory *inventory);
guint inventory_count_data(const struct inventory *inventory, const char *resource_id, enum volume_outcome outcome);
/* A PVC in one of the namespaces, or NULL. */
const struct item *inventory_pvc(const struct inventory *inventory, const char *namespace, const char *name);
/* True for PVCs and VolumeSnapshots. */
bool resource_stores_data(const struct resource *resource);
