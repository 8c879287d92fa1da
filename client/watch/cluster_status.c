#include "client/watch/cluster.h"

#include "client/watch/installation.h"
#include "client/watch/tenant.h"
#include "model/base/error.h"
#include "model/hnc/modes.h"

struct tally {
    bool tree_missing; /* a part of the tree has never been read */
    bool loading;
    const struct informer *broken;
    struct pair *unreadable_resources;
};

bool cluster_lacks_hnc(const struct cluster *cluster)
{
    if (cluster->hnc_is_optional)
        return false;
    EACH_ITEM (const struct informer, informer, cluster->informers)
        if ((informer->spec.resource == &HIERARCHIES || informer->spec.resource == &ANCHORS) &&
            informer->state == INFORMER_ABSENT)
            return true;
    return cluster->tenant && installation_lacks_hnc(cluster->installation);
}

/* Why it cannot be told which resource an entry of the HNCConfiguration names, or NULL. */
static char *why_undiscovered(const struct cluster *cluster, const char *key)
{
    const struct rest_mapper *rest_mapper = cluster->source.forest->rest_mapper;
    const char *group = rest_mapper_silent_group(rest_mapper, key);
    if (rest_mapper_configured(rest_mapper, key) || (!group && !cluster->discovery_failed))
        return NULL;
    return g_strdup_printf("the server did not say which resources %s has", group && *group ? group : "it");
}

bool cluster_awaits_discovery(const struct cluster *cluster)
{
    const struct object *config = cluster->source.forest->config;
    EACH_PAIR (entry, config ? config->modes : NULL) {
        g_autofree char *why = why_undiscovered(cluster, entry->key);
        if (why)
            return true;
    }
    return cluster->discovery_failed;
}

static void count_informer(struct tally *tally, const struct informer *informer)
{
    const struct resource *resource = informer->spec.resource;
    bool in_tree = resource_shapes_tree(resource);
    if (informer->spec.unstored)
        return;
    /* HNC does not use these, so only the views that need them say when they cannot be read. */
    if (resource_is_cluster_rbac(resource)) {
        tally->loading |= informer->state == INFORMER_LOADING;
        return;
    }
    if (informer->state == INFORMER_STALE ||
        (in_tree &&
         (informer->state == INFORMER_FAILING || (informer->state == INFORMER_ABSENT && !informer->spec.name))))
        tally->broken = tally->broken ? tally->broken : informer;
    else if (informer->state == INFORMER_FORBIDDEN)
        pairs_set(&tally->unreadable_resources, resource->id, "you may not list them");
    else if (informer->state == INFORMER_FAILING)
        pairs_set(&tally->unreadable_resources, resource->id, informer->error->message);
    if (informer->state == INFORMER_LOADING || (informer->state == INFORMER_STALE && !informer->has_loaded)) {
        tally->loading = true;
        tally->tree_missing |= in_tree;
        if (!in_tree && !informer->spec.namespace)
            pairs_set(&tally->unreadable_resources, resource->id, "still loading");
    }
    if (informer->wants_latest && informer->state == INFORMER_CURRENT) {
        tally->loading = true;
        tally->tree_missing |= in_tree;
    }
    tally->tree_missing |= in_tree && informer->state == INFORMER_FAILING && !informer->has_loaded;
}

static const char *obstacle_text(const struct cluster *cluster)
{
    if (cluster->source.has_tree)
        return "you can no longer read your subtree. Either it was deleted, or your permissions were removed";
    if (cluster->is_for_change && cluster->names_roots)
        return "you cannot list all namespaces, and the namespaces in this change either do not exist or are forbidden "
               "to you";
    if (cluster->is_for_change)
        return "you cannot list all namespaces. Set the context's namespace to the root of a subtree that you can read";
    return cluster->names_roots
               ? "you cannot list all namespaces, or read the one that you named, so name another subtree"
               : "you cannot list all namespaces. Set the context's namespace to the root of a subtree that you can "
                 "read, "
                 "or name that root, as in forester NAMESPACE, forester tree NAMESPACE or forester diff -n NAMESPACE";
}

static GError *find_error(const struct cluster *cluster, const struct tally *tally, bool *lasts)
{
    *lasts = true;
    if (cluster_lacks_hnc(cluster))
        return g_error_new(FORESTER_ERROR, ERROR_UNREACHABLE,
                           "HNC is not installed in context %s, or the CRD of its HierarchyConfigurations or anchors "
                           "has been deleted. Install HNC, choose another context, or try forester --demo",
                           cluster->source.name);
    const GError *obstacle = cluster->tenant ? tenant_obstacle(cluster->tenant) : NULL;
    if (obstacle && installation_is_known(cluster->installation))
        return g_error_new(FORESTER_ERROR, ERROR_UNREACHABLE, "%s. The server said: %s", obstacle_text(cluster),
                           obstacle->message);
    *lasts = tally->broken && (tally->broken->state == INFORMER_FAILING ||
                               (!tally->broken->server_answered && tally->broken->failures > 2));
    return tally->broken ? g_error_copy(tally->broken->error) : NULL;
}

void cluster_update_status(struct cluster *cluster)
{
    struct source *source = &cluster->source;
    g_autoptr(GPtrArray) informers = g_ptr_array_new();
    g_ptr_array_extend(informers, cluster->informers, NULL, NULL);
    if (cluster->tenant)
        tenant_list_informers(cluster->tenant, informers);
    struct tally tally = { 0 };
    EACH_ITEM (const struct informer, informer, informers)
        if (!cluster->hnc_is_optional || informer->state != INFORMER_ABSENT)
            count_informer(&tally, informer);
    EACH_PAIR (entry, source->forest->config ? source->forest->config->modes : NULL) {
        g_autofree char *why = why_undiscovered(cluster, entry->key);
        if (why)
            pairs_set(&tally.unreadable_resources, entry->key, why);
    }
    source->forest->revision += !pairs_equal(tally.unreadable_resources, source->forest->unreadable_resources);
    pairs_free(source->forest->unreadable_resources);
    source->forest->unreadable_resources = tally.unreadable_resources;
    source->forest->read_at = g_get_real_time() / G_USEC_PER_SEC;
    if (!tally.loading)
        forest_infer_modes(source->forest);

    struct source was = *source;
    g_autoptr(GError) former = source->error;
    source->error = find_error(cluster, &tally, &source->error_persists);
    bool barred = cluster_lacks_hnc(cluster) || (cluster->tenant && tenant_obstacle(cluster->tenant));
    source->needs_root = barred && source->error && !cluster_lacks_hnc(cluster);
    source->has_tree |= !tally.tree_missing && !barred && installation_is_known(cluster->installation);
    source->is_current = source->has_tree && !source->error && !tally.loading && !cluster->discovery &&
                         installation_has_checked(cluster->installation) &&
                         !(cluster->tenant && tenant_is_refreshing(cluster->tenant));
    if (!source->error || !source->has_tree)
        source->stale_since = 0;
    else if (!source->stale_since) /* a silent connection is noticed some time after it was last heard from */
        source->stale_since =
            g_get_real_time() - (g_get_monotonic_time() - cluster->informer_set.heard_at > 12 * G_USEC_PER_SEC
                                     ? g_get_monotonic_time() - cluster->informer_set.heard_at
                                     : 0);
    source->revision += was.has_tree != source->has_tree || was.is_current != source->is_current ||
                        !same(former ? former->message : NULL, source->error ? source->error->message : NULL);
}
