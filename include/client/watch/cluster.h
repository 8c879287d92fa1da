/* A live source. cluster.c decides what to read, and cluster_status.c reports how that is going. */
#pragma once

#include "client/source/source.h"
#include "client/watch/informer.h"

struct cluster {
    struct source source;
    struct connection *connection;
    struct renewal *renewal;
    struct informer_set informer_set;
    GStrv roots;
    bool names_roots;   /* the user did, rather than the context */
    bool is_for_change; /* the roots are the namespaces that a change names */
    bool tree_only, watch, hnc_is_optional;
    GPtrArray *informers;  /* the cluster-wide ones */
    GPtrArray *wanted;     /* resources asked for besides those that propagate */
    struct tenant *tenant; /* set while the tree cannot be listed cluster-wide */
    struct installation *installation;
    struct discovery *discovery; /* while it is under way */
    bool has_discovered, discovery_failed;
    struct object *discovered_for; /* the HNCConfiguration as of the last discovery */
    struct liveness *liveness;
    struct sender *sender;
    guint advance_soon, look_again_soon;
    bool lacked_hnc, looks_urgently, double_checked;
};

struct source *cluster_open(const struct source_options *options, GError **error);

bool cluster_lacks_hnc(const struct cluster *cluster);
/* Whether the server has yet to say which resources it has, or those of a group that HNC's configuration needs. */
bool cluster_awaits_discovery(const struct cluster *cluster);
/* Sets the source's fields and the forest's unreadable resources from the states of the informers. */
void cluster_update_status(struct cluster *cluster);
