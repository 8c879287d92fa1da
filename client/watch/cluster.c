#include "client/watch/cluster.h"

#include "client/api/discovery.h"
#include "client/api/sender.h"
#include "client/http/renewal.h"
#include "client/source/settings.h"
#include "client/watch/installation.h"
#include "client/watch/liveness.h"
#include "client/watch/tenant.h"
#include "model/base/portable.h"
#include "model/forest/release.h"
#include "model/hnc/progress.h"

enum { LOOK_FOR_HNC_MS = 1500, LOOK_FOR_QUOTAS_MS = 30000 };

static gboolean advance(void *data);

static void schedule_advance(void *data)
{
    struct cluster *cluster = data;
    if (!cluster->advance_soon)
        cluster->advance_soon = g_idle_add_full(G_PRIORITY_DEFAULT, advance, cluster, NULL);
}

static void inspect_config(const cJSON *item G_GNUC_UNUSED, void *data)
{
    schedule_advance(data);
}

static struct informer *find_informer(const struct cluster *cluster, const struct resource *resource)
{
    EACH_ITEM (struct informer, informer, cluster->informers)
        if (informer->spec.resource == resource)
            return informer;
    return NULL;
}

static void follow(struct cluster *cluster, const struct resource *resource)
{
    if (!find_informer(cluster, resource))
        g_ptr_array_add(
            cluster->informers,
            informer_new(&cluster->informer_set,
                         (struct informer_spec){ .resource = resource,
                                                 .watch = cluster->watch,
                                                 .essential = same(resource->group, HNC_GROUP),
                                                 .inspect = resource == &HNC_CONFIGS ? inspect_config : NULL,
                                                 .data = cluster }));
}

static void add_once(GPtrArray *resources, const struct resource *resource)
{
    if (resource && !resource->cluster_scoped && !resource_shapes_tree(resource) &&
        !g_ptr_array_find(resources, resource, NULL))
        g_ptr_array_add(resources, (void *)resource);
}

/* These wait until the tree has been read, so that they do not slow it down. */
static GPtrArray *object_resources(const struct cluster *cluster)
{
    const struct forest *forest = cluster->source.forest;
    GPtrArray *resources = g_ptr_array_new();
    EACH_ITEM (const struct resource, resource, cluster->tree_only && cluster->source.has_tree ? cluster->wanted : NULL)
        add_once(resources, resource != &HIERARCHICAL_QUOTAS || forest->has_quotas ? resource : NULL);
    if (cluster->tree_only || !cluster->source.has_tree)
        return resources;
    add_once(resources, &ROLE_BINDINGS);
    add_once(resources, &ROLES);
    add_once(resources, &EVENTS);
    add_once(resources, forest->has_quotas ? &HIERARCHICAL_QUOTAS : NULL);
    add_once(resources, &RESOURCE_QUOTAS);
    EACH_PAIR (entry, forest->config && cluster->has_discovered ? forest->config->modes : NULL)
        add_once(resources, rest_mapper_configured(forest->rest_mapper, entry->key));
    EACH_ITEM (const struct resource, resource, cluster->wanted)
        add_once(resources, resource);
    /* Without the configuration, the usual resources at least show their copies. */
    const struct resource *usual[] = { &SECRETS, &CONFIG_MAPS, &NETWORK_POLICIES };
    enum informer_state config = find_informer(cluster, &HNC_CONFIGS)->state;
    for (size_t i = 0; i < G_N_ELEMENTS(usual) && (config == INFORMER_FORBIDDEN || config == INFORMER_FAILING); i++)
        add_once(resources, usual[i]);
    return resources;
}

static void discovered(bool succeeded, void *data)
{
    struct cluster *cluster = data;
    g_clear_pointer(&cluster->discovery, discovery_free);
    cluster->has_discovered = true;
    cluster->discovery_failed = !succeeded;
    schedule_advance(cluster);
}

static void discover(struct cluster *cluster)
{
    if (cluster->discovery || cluster->tree_only)
        return;
    object_unref(cluster->discovered_for);
    cluster->discovered_for = object_ref(cluster->source.forest->config);
    cluster->discovery =
        discovery_start(cluster->informer_set.http, cluster->source.forest->rest_mapper, discovered, cluster);
}

static bool needs_discovery(const struct cluster *cluster)
{
    const struct forest *forest = cluster->source.forest;
    const struct pair *known = cluster->discovered_for ? cluster->discovered_for->modes : NULL;
    EACH_PAIR (entry, forest->config ? forest->config->modes : NULL)
        if (!pairs_find(known, entry->key) && !rest_mapper_configured(forest->rest_mapper, entry->key))
            return true;
    return !cluster->has_discovered;
}

static void try_everything_now(void *data)
{
    struct cluster *cluster = data;
    EACH_ITEM (struct informer, informer, cluster->informers)
        if (informer->state != INFORMER_CURRENT)
            informer_hurry(informer);
    if (cluster->tenant)
        tenant_retry(cluster->tenant);
    installation_look_again(cluster->installation);
}

static gboolean look_again(void *data)
{
    struct cluster *cluster = data;
    cluster->look_again_soon = 0;
    if (cluster_awaits_discovery(cluster))
        discover(cluster);
    installation_look_again(cluster->installation);
    return G_SOURCE_REMOVE;
}

/* HNC may be installed or removed at any time, and so may its quotas. */
static void track_installation(struct cluster *cluster)
{
    const struct informer *quotas = find_informer(cluster, &HIERARCHICAL_QUOTAS);
    bool lacks_hnc = cluster_lacks_hnc(cluster);
    bool has_quotas = cluster->source.forest->has_quotas;
    bool urgent = lacks_hnc || cluster->lacked_hnc || cluster_awaits_discovery(cluster) ||
                  (has_quotas && quotas && quotas->state == INFORMER_ABSENT) ||
                  (cluster->tenant && tenant_misses_hierarchy(cluster->tenant));
    installation_advance(cluster->installation);
    if (urgent && !cluster->looks_urgently)
        g_clear_handle_id(&cluster->look_again_soon, g_source_remove);
    if ((urgent || !has_quotas) && cluster->watch && !cluster->look_again_soon) {
        cluster->looks_urgently = urgent;
        cluster->look_again_soon = g_timeout_add(urgent ? LOOK_FOR_HNC_MS : LOOK_FOR_QUOTAS_MS, look_again, cluster);
    }
    if (cluster->lacked_hnc && !lacks_hnc) {
        try_everything_now(cluster);
        discover(cluster);
    }
    cluster->lacked_hnc = lacks_hnc;
}

static bool tree_is_forbidden(const struct cluster *cluster)
{
    EACH_ITEM (const struct informer, informer, cluster->informers)
        if (resource_shapes_tree(informer->spec.resource) && informer->state == INFORMER_FORBIDDEN)
            return true;
    return false;
}

/* The forbidden informers stay, to notice when they are permitted after all. */
static void choose_scope(struct cluster *cluster)
{
    struct forest *forest = cluster->source.forest;
    bool partial = tree_is_forbidden(cluster);
    if (partial && !cluster->tenant)
        cluster->tenant = tenant_new(&cluster->informer_set, (const char *const *)cluster->roots, cluster->watch);
    if (!partial && cluster->tenant) {
        g_clear_pointer(&cluster->tenant, tenant_free);
        EACH_VALUE (const struct ns, ns, forest->nodes)
            forest_set_unreadable(forest, ns->name, false);
    }
    forest->partial = partial;
    for (guint i = cluster->informers->len; partial && i-- > 0;) {
        struct informer *informer = cluster->informers->pdata[i];
        bool stays = informer->spec.resource == &HNC_CONFIGS || resource_is_cluster_rbac(informer->spec.resource) ||
                     (resource_shapes_tree(informer->spec.resource) && informer->state == INFORMER_FORBIDDEN);
        informer->spec.unstored = stays && resource_shapes_tree(informer->spec.resource);
        if (!stays) {
            informer_forget(informer);
            g_ptr_array_remove_index(cluster->informers, i);
        }
    }
    for (guint i = cluster->informers->len; !partial && i-- > 0;)
        if (((struct informer *)cluster->informers->pdata[i])->spec.unstored)
            g_ptr_array_remove_index(cluster->informers, i);
}

static void follow_all(struct cluster *cluster)
{
    g_autoptr(GPtrArray) resources = object_resources(cluster);
    if (cluster->source.has_tree && needs_discovery(cluster))
        discover(cluster);
    if (!cluster->tree_only)
        follow(cluster, &HNC_CONFIGS);
    EACH_ITEM (const struct resource, resource, cluster->source.has_tree ? cluster->wanted : NULL)
        if (resource_is_cluster_rbac(resource))
            follow(cluster, resource);
    if (cluster->tenant) {
        tenant_advance(cluster->tenant, resources);
        return;
    }
    follow(cluster, &NAMESPACES);
    follow(cluster, &HIERARCHIES);
    follow(cluster, &ANCHORS);
    EACH_ITEM (const struct resource, resource, resources)
        follow(cluster, resource);
}

/* Two lists are not taken at the same instant, so a namespace is missing only if a later list still lacks it. */
static void double_check_anchors(struct cluster *cluster)
{
    struct informer *namespaces = find_informer(cluster, &NAMESPACES);
    const struct informer *anchors = find_informer(cluster, &ANCHORS);
    if (cluster->watch || cluster->tenant || cluster->double_checked || !namespaces->has_loaded || !anchors->has_loaded)
        return;
    cluster->double_checked = true;
    EACH_VALUE (const struct ns, ns, cluster->source.forest->nodes)
        EACH_VALUE (const struct object, anchor, ns->anchors_not_ok ? ns->anchors : NULL)
            if (anchor_seems_failed(ns->forest, anchor))
                informer_read_latest(namespaces);
}

static gboolean advance(void *data)
{
    struct cluster *cluster = data;
    bool was_stale = cluster->source.error != NULL;
    cluster->advance_soon = 0;
    informer_set_forget_unseen(&cluster->informer_set);
    track_installation(cluster);
    choose_scope(cluster);
    follow_all(cluster);
    double_check_anchors(cluster);
    cluster_update_status(cluster);
    follow_all(cluster); /* what the new status has made due */
    installation_advance(cluster->installation);
    cluster_update_status(cluster);
    liveness_probe_often(cluster->liveness, cluster->source.error && !cluster->lacked_hnc);
    if (was_stale && !cluster->source.error)
        try_everything_now(cluster);
    return G_SOURCE_REMOVE;
}

static void cluster_send(struct source *source, const struct write *write, const struct object *current, bool dry_run,
                         api_callback done, void *data)
{
    sender_write(((struct cluster *)source)->sender, write, current, dry_run, done, data);
}

static void cluster_read_back(struct source *source, const struct object *target, api_callback done, void *data)
{
    sender_read(((struct cluster *)source)->sender, target, done, data);
}

static void cluster_cancel(struct source *source, void *data)
{
    sender_cancel(((struct cluster *)source)->sender, data);
}

static enum permission cluster_can_i(struct source *source, const char *verb, const struct resource *resource,
                                     const char *namespace, const char *name)
{
    return sender_can_i(((struct cluster *)source)->sender, verb, resource, namespace, name);
}

static void cluster_discover(struct source *source)
{
    discover((struct cluster *)source);
}

static void cluster_want(struct source *source, const struct resource *resource)
{
    struct cluster *cluster = (struct cluster *)source;
    if (g_ptr_array_find(cluster->wanted, resource, NULL))
        return;
    g_ptr_array_add(cluster->wanted, (void *)resource);
    source->is_current = false;
    schedule_advance(cluster);
}

static void cluster_refresh(struct source *source, const char *namespace, bool with_subtree)
{
    struct cluster *cluster = (struct cluster *)source;
    if (!cluster->tenant)
        return;
    tenant_refresh(cluster->tenant, namespace, with_subtree);
    source->is_current = false;
    schedule_advance(cluster);
}

/* A tenant's informers need nothing here, as they never list from a cache. */
static void cluster_read_consistently(struct source *source)
{
    struct cluster *cluster = (struct cluster *)source;
    cluster->informer_set.consistent = true;
    EACH_ITEM (struct informer, informer, cluster->informers) {
        if (!informer->may_lag || informer->spec.unstored || informer->spec.resource == &EVENTS)
            continue;
        informer_read_latest(informer);
        if (informer->wants_latest) {
            source->is_current = false;
            schedule_advance(cluster);
        }
    }
}

static void cluster_focus(struct source *source, const GPtrArray *namespaces)
{
    struct cluster *cluster = (struct cluster *)source;
    if (cluster->tenant)
        tenant_focus(cluster->tenant, namespaces);
}

static void cluster_free(struct source *source)
{
    struct cluster *cluster = (struct cluster *)source;
    sender_free(cluster->sender);
    liveness_free(cluster->liveness);
    discovery_free(cluster->discovery);
    installation_free(cluster->installation);
    tenant_free(cluster->tenant);
    g_ptr_array_unref(cluster->informers);
    g_ptr_array_unref(cluster->wanted);
    object_unref(cluster->discovered_for);
    g_clear_handle_id(&cluster->advance_soon, g_source_remove);
    g_clear_handle_id(&cluster->look_again_soon, g_source_remove);
    renewal_free(cluster->renewal);
    http_free(cluster->informer_set.http);
    connection_free(cluster->connection);
    g_strfreev(cluster->roots);
    g_free(cluster);
}

static bool awaits_login(const struct source *source)
{
    return http_awaits_credential(((const struct cluster *)source)->informer_set.http);
}

static gint64 progress_at(const struct source *source)
{
    return ((const struct cluster *)source)->informer_set.progress_at;
}

static GStrv subtrees_to_try(const struct source_options *options, const struct connection *connection)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    bool named = options->roots && *options->roots;
    if (named)
        words_add_all(names, (const char *const *)options->roots);
    if (!named || (options->with_home && connection->namespace))
        g_strv_builder_add(names, connection->namespace ? connection->namespace : "default");
    return g_strv_builder_end(names);
}

static GStrv flags_that_chose(const struct kube_flags *flags, const struct connection *connection)
{
    const char *given[][2] = { { "--kubeconfig", flags->kubeconfig },
                               { "--context", flags->context },
                               { "--cluster", flags->cluster },
                               { "--user", flags->user },
                               { "--as", flags->as },
                               { "--as-uid", flags->as_uid },
                               { "--server", flags->server ? connection->server : NULL } };
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(given); i++)
        if (given[i][1])
            WORDS_ADD(words, given[i][0], given[i][1]);
    for (char **group = flags->as_groups; group && *group; group++)
        WORDS_ADD(words, "--as-group", *group);
    return g_strv_builder_end(words);
}

struct source *cluster_open(const struct source_options *options, GError **error)
{
    static const struct source_ops ops = { .send = cluster_send,
                                           .read_back = cluster_read_back,
                                           .cancel = cluster_cancel,
                                           .discover = cluster_discover,
                                           .want = cluster_want,
                                           .refresh = cluster_refresh,
                                           .read_consistently = cluster_read_consistently,
                                           .focus = cluster_focus,
                                           .can_i = cluster_can_i,
                                           .awaits_login = awaits_login,
                                           .progress_at = progress_at,
                                           .free = cluster_free };
    struct connection *connection = connection_load(&options->kube, error);
    g_autoptr(settings) configured =
        connection ? settings_load_among(connection->context, connection->contexts_there, error) : NULL;
    if (!configured) {
        connection_free(connection);
        return NULL;
    }
    struct cluster *cluster = g_new0(struct cluster, 1);
    cluster->connection = connection;
    cluster->source =
        (struct source){ .ops = &ops,
                         .forest = forest_new(),
                         .name = connection->detour
                                     ? g_strdup_printf("%s on %s", connection->context, connection->detour)
                                     : g_strdup(connection->context),
                         .chosen_by = flags_that_chose(&options->kube, connection),
                         .header_color = g_strdup(configured->header_color),
                         .is_cluster = true,
                         .user = connection->as ? g_strdup_printf("%s as %s", connection->user, connection->as)
                                                : g_strdup(connection->user),
                         .read_only = options->read_only || configured->read_only };
    cluster->source.forest->from_cluster = true;
    cluster->source.forest->has_quotas = true;
    cluster->source.http = http_new(connection, cluster->source.read_only, options->terminal);
    cluster->informer_set = (struct informer_set){ .http = cluster->source.http,
                                                   .forest = cluster->source.forest,
                                                   .consistent = options->consistent,
                                                   .changed = schedule_advance,
                                                   .data = cluster };
    cluster->renewal = renewal_new(cluster->informer_set.http, connection);
    cluster->roots = subtrees_to_try(options, connection);
    cluster->names_roots = options->roots && *options->roots;
    cluster->is_for_change = options->with_home;
    cluster->tree_only = options->tree_only;
    cluster->watch = !options->once;
    cluster->hnc_is_optional = options->hnc_is_optional;
    cluster->informers = g_ptr_array_new_with_free_func((GDestroyNotify)informer_free);
    cluster->wanted = g_ptr_array_new();
    for (const struct resource *const *resource = options->besides; resource && *resource; resource++)
        g_ptr_array_add(cluster->wanted, (void *)*resource);
    cluster->sender = sender_new(cluster->informer_set.http, &cluster->source);
    cluster->liveness = liveness_new(&cluster->informer_set, try_everything_now, cluster);
    GStrv flags = options->policy ? options->policy : configured->policy;
    forest_state_policy(cluster->source.forest, (const char *const *)flags, options->policy != NULL);
    cluster->source.forest->install_info.stated = configured->release;
    follow_all(cluster);
    cluster->installation =
        installation_new(&cluster->informer_set, &cluster->source, cluster->watch, options->checks_health);
    return &cluster->source;
}
