/* What namespaces hold, of every kind that the server knows. Only claims, their volumes and Services are read whole. */
#pragma once

#include "client/source/source.h"

#define CLAIMS "persistentvolumeclaims"

/* What the deletion of a claim does to its data. */
enum data_fate { DATA_UNBOUND, DATA_DELETED, DATA_KEPT, DATA_UNKNOWN };

struct held {
    char *name;
    bool is_controlled; /* a controller owns it, and would make it again */
    bool is_load_balancer;
    char *size, *volume; /* of a claim, like the next; each may be NULL */
    enum data_fate fate;
};

/* The objects of one resource in one namespace. */
struct holding {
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
struct contents {
    GPtrArray *namespaces; /* as asked for, each once */
    GPtrArray *holdings;   /* claims, workloads, load balancers, Secrets, then the rest; to be read once it is done */
    GPtrArray *unlisted;
    bool is_done;
    struct survey *survey;
};

/* `done` may be NULL. It is called once, and never if `is_done` is set from the start, as it is for files. */
struct contents *contents_start(struct source *source, const GPtrArray *namespaces, void (*done)(void *data),
                                void *data);
void contents_free(struct contents *contents);
AUTO_FREE(contents, contents_free)

bool contents_are_of(const struct contents *contents, const GPtrArray *namespaces);
/* Those that are known to hold nothing. */
GPtrArray *contents_empty_namespaces(const struct contents *contents);
guint contents_count_claims(const struct contents *contents, enum data_fate fate);
/* A claim in one of the namespaces, or NULL. */
const struct held *contents_claim(const struct contents *contents, const char *namespace, const char *name);
bool metadata_names_controller(const cJSON *metadata);
