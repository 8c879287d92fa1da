#include "model/forest/forest.h"

#include "model/base/names.h"
#include "model/forest/components.h"

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

struct observer {
    forest_observer call;
    void *data;
};

/* Takes both. */
static struct forest *forest_new_with(struct rest_mapper *rest_mapper, struct components *components)
{
    struct forest *forest = g_new0(struct forest, 1);
    forest->nodes = g_tree_new(compare_names);
    forest->index = g_hash_table_new(g_str_hash, g_str_equal);
    forest->rest_mapper = rest_mapper;
    forest->components = components;
    forest->copy_targets = g_new0(struct copy_targets, 1);
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        forest->spec_keys[meta] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return forest;
}

struct forest *forest_new(void)
{
    return forest_new_with(rest_mapper_new(), components_new());
}

void forest_observe(struct forest *forest, forest_observer observer, void *data)
{
    struct observer added = { observer, data };
    forest->observers = g_slist_append(forest->observers, g_memdup2(&added, sizeof added));
}

void forest_unobserve(struct forest *forest, const void *data)
{
    for (GSList *at = forest->observers, *next = NULL; at; at = next) {
        next = at->next;
        if (((struct observer *)at->data)->data == data) {
            g_free(at->data);
            forest->observers = g_slist_delete_link(forest->observers, at);
        }
    }
}

static void copy_entry(void *key, void *value, void *table)
{
    g_hash_table_insert(table, g_strdup(key), value);
}

struct forest *forest_new_like(const struct forest *model)
{
    struct forest *forest = forest_new_with(rest_mapper_ref(model->rest_mapper), components_ref(model->components));
    forest->policy = policy_ref(model->policy);
    forest->typed_policy = policy_ref(model->typed_policy);
    forest->install_info = model->install_info;
    forest->inferred_modes = pairs_copy(model->inferred_modes);
    forest->read_at = model->read_at;
    forest->recorded_parent = model->recorded_parent;
    forest->recorded_parent_data = model->recorded_parent_data;
    forest->config = object_ref(model->config);
    forest->cluster_rbac = model->cluster_rbac ? g_tree_ref(model->cluster_rbac) : NULL;
    forest->unreadable_resources = pairs_copy(model->unreadable_resources);
    forest->from_cluster = model->from_cluster;
    forest->partial = model->partial;
    forest->is_tree_only = model->is_tree_only;
    forest->has_quotas = model->has_quotas;
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        if (!policy_knows_keys(model->policy, meta))
            g_hash_table_foreach(model->spec_keys[meta], copy_entry, forest->spec_keys[meta]);
    return forest;
}

static void ns_free(struct ns *ns)
{
    object_unref(ns->self);
    object_unref(ns->hierarchy);
    EACH_VALUE (struct object, anchor, ns->anchors)
        object_unref(anchor);
    EACH_VALUE (struct object, object, ns->objects)
        object_unref(object);
    g_clear_pointer(&ns->children, g_tree_unref);
    g_clear_pointer(&ns->anchors, g_tree_unref);
    g_clear_pointer(&ns->objects, g_tree_unref);
    g_slist_free(ns->claims);
    interned_unref(ns->name);
    g_free(ns);
}

void forest_free(struct forest *forest)
{
    if (!forest)
        return;
    EACH_VALUE (struct ns, ns, forest->nodes)
        ns_free(ns);
    g_tree_unref(forest->nodes);
    g_hash_table_unref(forest->index);
    object_unref(forest->config);
    g_clear_pointer(&forest->cluster_rbac, g_tree_unref);
    rest_mapper_unref(forest->rest_mapper);
    components_unref(forest->components);
    policy_unref(forest->policy);
    policy_unref(forest->typed_policy);
    pairs_free(forest->inferred_modes);
    pairs_free(forest->unreadable_resources);
    g_slist_free_full(forest->observers, g_free);
    g_clear_pointer(&forest->copy_targets->names, g_tree_unref);
    g_free(forest->copy_targets);
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        g_hash_table_unref(forest->spec_keys[meta]);
    g_free(forest);
}

static void tree_put(GTree **tree, GCompareFunc compare, void *key, void *value)
{
    if (!*tree)
        *tree = g_tree_new(compare);
    g_tree_replace(*tree, key, value);
}

static void tree_remove(GTree **tree, const void *key)
{
    if (*tree && g_tree_remove(*tree, key) && g_tree_nnodes(*tree) == 0)
        g_clear_pointer(tree, g_tree_unref);
}

static const char *why_unmanaged(const struct forest *forest, const char *name, const struct object *self)
{
    if (policy_knows_exclusions(forest->policy) || !forest->from_cluster || !self || !self->resource_version)
        return policy_why_unmanaged(forest->policy, name);
    return pairs_get(self->meta[META_LABEL], INCLUDED_NAMESPACE) ? NULL : "excluded from HNC";
}

static struct ns *node_for(struct forest *forest, const char *name)
{
    struct ns *ns = g_hash_table_lookup(forest->index, name);
    if (ns)
        return ns;
    ns = g_new0(struct ns, 1);
    ns->forest = forest;
    ns->name = intern(name);
    ns->unmanaged = why_unmanaged(forest, name, NULL);
    g_hash_table_insert(forest->index, (char *)ns->name, ns);
    g_tree_insert(forest->nodes, (char *)ns->name, ns);
    return ns;
}

static void drop_if_unused(struct forest *forest, struct ns *ns)
{
    if (!ns || ns->self || ns->hierarchy || ns->children || ns->anchors || ns->objects || ns->claims)
        return;
    g_hash_table_remove(forest->index, ns->name);
    g_tree_remove(forest->nodes, ns->name);
    ns_free(ns);
}

static void mark_cycle(struct ns *member, bool in_cycle)
{
    struct ns *head = member;
    struct ns *at = member;
    do {
        at->in_cycle = in_cycle;
        at->heads_cycle = false;
        head = strcmp(at->name, head->name) < 0 ? at : head;
        at = at->parent;
    } while (at && at != member);
    head->heads_cycle = in_cycle;
}

static bool closes_cycle(const struct ns *ns)
{
    if (!ns->children)
        return false;
    const struct ns *at = ns->parent;
    while (at && at != ns && !at->in_cycle)
        at = at->parent;
    return at == ns;
}

const char *ns_annotation(const struct ns *ns, const char *key)
{
    const char *value = ns->self && !ns->unmanaged ? pairs_get(ns->self->meta[META_ANNOTATION], key) : NULL;
    return value && *value ? value : NULL;
}

const char *ns_external_manager(const struct ns *ns)
{
    const char *manager = ns_annotation(ns, MANAGED_BY);
    return same(manager, HNC_GROUP) ? NULL : manager;
}

const char *ns_subnamespace_of(const struct ns *ns)
{
    return ns_external_manager(ns) ? NULL : ns_annotation(ns, SUBNAMESPACE_OF);
}

static const char *declared_parent(const struct ns *ns)
{
    if (!ns->self || ns->unmanaged || ns_external_manager(ns))
        return NULL;
    const char *holder = ns_subnamespace_of(ns);
    if (holder)
        return holder;
    return ns->hierarchy ? ns->hierarchy->parent : NULL;
}

/* Returns the former parent, which nothing may refer to any more. */
static struct ns *relink(struct forest *forest, struct ns *ns)
{
    ns->unmanaged = why_unmanaged(forest, ns->name, ns->self);
    const char *name = declared_parent(ns);
    struct ns *former = ns->parent;
    if (same(name, former ? former->name : NULL))
        return NULL;
    if (ns->in_cycle)
        mark_cycle(ns, false);
    if (former)
        tree_remove(&former->children, ns->name);
    ns->parent = name ? node_for(forest, name) : NULL;
    if (ns->parent)
        tree_put(&ns->parent->children, compare_names, (char *)ns->name, ns);
    if (closes_cycle(ns))
        mark_cycle(ns, true);
    return former == ns ? NULL : former;
}

void forest_note_spec_key(struct forest *forest, enum meta meta, const char *key)
{
    if (!g_hash_table_contains(forest->spec_keys[meta], key) && !key_error(key))
        g_hash_table_insert(forest->spec_keys[meta], g_strdup(key), forest);
}

static void learn_keys(struct forest *forest, const struct object *spec)
{
    const struct condition *bad = conditions_find(spec->conditions, BAD_CONFIGURATION);
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        EACH_PAIR (pair, spec->own[meta])
            forest_note_spec_key(forest, meta, pair->key);
        /* HNC's message ends in the key that it objects to. */
        if (forest->from_cluster && bad && same(bad->reason, meta == META_LABEL ? ILLEGAL_LABEL : ILLEGAL_ANNOTATION) &&
            strrchr(bad->message, ' '))
            g_hash_table_insert(forest->spec_keys[meta], g_strdup(strrchr(bad->message, ' ') + 1), NULL);
    }
}

static void replace_anchor(struct forest *forest, struct ns *holder, struct object *old, struct object *now)
{
    struct ns *named = node_for(forest, now ? now->name : old->name);
    named->claims = g_slist_remove(named->claims, old);
    holder->anchors_not_ok += (now && !same(now->state, STATE_OK)) - (old && !same(old->state, STATE_OK));
    if (now) {
        named->claims = g_slist_prepend(named->claims, now);
        tree_put(&holder->anchors, object_compare, now, now);
        return;
    }
    tree_remove(&holder->anchors, old);
    if (named != holder)
        drop_if_unused(forest, named);
}

static void replace_in_namespace(struct forest *forest, struct object *old, struct object *now)
{
    const struct object *either = now ? now : old;
    struct ns *ns = node_for(forest, either->namespace ? either->namespace : either->name);
    if (either->resource == &NAMESPACES) {
        forest->namespace_count += (now ? 1 : 0) - (old ? 1 : 0);
        ns->self = now;
    } else if (either->resource == &HIERARCHIES) {
        ns->hierarchy = now;
    } else if (either->resource == &ANCHORS) {
        replace_anchor(forest, ns, old, now);
    } else if (now) {
        tree_put(&ns->objects, object_compare, now, now);
        ns->has_had_event |= now->resource == &EVENTS;
        ns->has_had_quota |= now->resource->shape == SHAPE_QUOTA;
    } else {
        tree_remove(&ns->objects, old);
    }
    if (either->resource == &NAMESPACES || either->resource == &HIERARCHIES)
        drop_if_unused(forest, relink(forest, ns));
    drop_if_unused(forest, ns);
}

/* Most changes in a cluster are to labels, to conditions and to propagated objects. */
static bool keeps_outline(const struct object *old, const struct object *now)
{
    const struct resource *resource = (now ? now : old)->resource;
    if (resource == &NAMESPACES)
        return old && now && !old->resource_version == !now->resource_version &&
               pairs_equal(old->meta[META_ANNOTATION], now->meta[META_ANNOTATION]) &&
               same(pairs_get(old->meta[META_LABEL], INCLUDED_NAMESPACE),
                    pairs_get(now->meta[META_LABEL], INCLUDED_NAMESPACE));
    if (resource == &HIERARCHIES)
        return old && now && same(old->parent, now->parent);
    return resource != &ANCHORS || (old && now && same(old->state, STATE_OK) && same(now->state, STATE_OK));
}

static int compare_objects(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    return object_compare(a, b);
}

static void replace_cluster_rbac(struct forest *forest, const struct object *old, struct object *now)
{
    if (!forest->cluster_rbac)
        forest->cluster_rbac = g_tree_new_full(compare_objects, NULL, NULL, (GDestroyNotify)object_unref);
    if (now)
        g_tree_replace(forest->cluster_rbac, now, now);
    else
        g_tree_remove(forest->cluster_rbac, old);
    forest->revision++;
    forest->detail_revisions++;
}

static void replace(struct forest *forest, const struct object *found, struct object *now)
{
    struct object *old = (struct object *)found;
    if (resource_is_cluster_rbac((now ? now : old)->resource)) {
        replace_cluster_rbac(forest, old, now);
        return;
    }
    if ((now ? now : old)->resource == &HNC_CONFIGS)
        forest->config = now;
    else
        replace_in_namespace(forest, old, now);
    forest->revision++;
    forest->detail_revisions += keeps_outline(old, now);
    forest->condition_revision += (old && old->conditions) || (now && now->conditions);
    forest->quota_revision += (now ? now : old)->resource->shape == SHAPE_QUOTA;
    for (const GSList *at = forest->observers; at; at = at->next) {
        const struct observer *observer = at->data;
        observer->call(old, now, observer->data);
    }
    object_unref(old);
}

static void learn_from_status(struct install_info *install_info, const struct object *object)
{
    if (object->resource == &HIERARCHICAL_QUOTAS)
        install_info->quotas_counted |= object->hard && !object->status_lags;
    EACH_PAIR (entry, object->resource == &HNC_CONFIGS ? object->modes : NULL)
        install_info->allows_propagate |= same(entry->value, MODE_ALLOW);
}

void forest_put(struct forest *forest, struct object *object)
{
    forest->last_timed_change = MAX(forest->last_timed_change, object->since);
    if (object->resource == &HIERARCHIES || object->resource == &ANCHORS)
        learn_keys(forest, object);
    else if (object->since)
        learn_from_status(&forest->install_info, object);
    replace(forest, forest_get(forest, object->resource, object->namespace, object->name), object);
}

void forest_remove(struct forest *forest, const struct resource *resource, const char *namespace, const char *name)
{
    const struct object *old = forest_get(forest, resource, namespace, name);
    if (old)
        replace(forest, old, NULL);
}

void forest_set_policy(struct forest *forest, struct policy *policy)
{
    if (policy_equal(policy, forest->policy))
        return;
    policy_unref(forest->policy);
    forest->policy = policy_ref(policy);
    g_autoptr(GList) nodes = g_hash_table_get_values(forest->index);
    for (GList *at = nodes; at; at = at->next)
        relink(forest, at->data);
    for (GList *at = nodes; at; at = at->next)
        drop_if_unused(forest, at->data);
    forest->revision++;
}

void forest_set_unreadable(struct forest *forest, const char *name, bool unreadable)
{
    struct ns *ns = g_hash_table_lookup(forest->index, name);
    if (ns && ns->unreadable != unreadable) {
        ns->unreadable = unreadable;
        forest->revision++;
    }
}

void forest_set_time(struct forest *forest, gint64 now)
{
    forest->read_at = now;
    forest->revision++;
    forest->detail_revisions++;
}

guint64 forest_outline_revision(const struct forest *forest)
{
    return forest->revision - forest->detail_revisions;
}

const struct ns *forest_node(const struct forest *forest, const char *name)
{
    return name ? g_hash_table_lookup(forest->index, name) : NULL;
}

const struct ns *forest_namespace(const struct forest *forest, const char *name)
{
    const struct ns *ns = forest_node(forest, name);
    return ns && ns->self ? ns : NULL;
}

const struct object *forest_get(const struct forest *forest, const struct resource *resource, const char *namespace,
                                const char *name)
{
    if (resource == &HNC_CONFIGS)
        return forest->config;
    const struct object identity = { .resource = resource, .name = (char *)name };
    if (resource_is_cluster_rbac(resource))
        return forest->cluster_rbac ? g_tree_lookup(forest->cluster_rbac, &identity) : NULL;
    const struct ns *ns = forest_node(forest, resource == &NAMESPACES ? name : namespace);
    if (!ns)
        return NULL;
    if (resource == &NAMESPACES)
        return ns->self;
    if (resource == &HIERARCHIES)
        return ns->hierarchy;
    GTree *tree = resource == &ANCHORS ? ns->anchors : ns->objects;
    return tree ? g_tree_lookup(tree, &identity) : NULL;
}

/* A NULL resource stands for all of them. */
static void collect(GPtrArray *list, const struct ns *ns, const struct resource *resource)
{
    if (ns->self && (!resource || resource == &NAMESPACES))
        g_ptr_array_add(list, object_ref(ns->self));
    if (ns->hierarchy && (!resource || resource == &HIERARCHIES))
        g_ptr_array_add(list, object_ref(ns->hierarchy));
    EACH_VALUE (const struct object, anchor, !resource || resource == &ANCHORS ? ns->anchors : NULL)
        g_ptr_array_add(list, object_ref(anchor));
    EACH_VALUE (const struct object, object, ns->objects)
        if (!resource || object->resource == resource)
            g_ptr_array_add(list, object_ref(object));
}

GPtrArray *forest_list(const struct forest *forest, const struct resource *resource, const char *namespace)
{
    GPtrArray *list = g_ptr_array_new_with_free_func((GDestroyNotify)object_unref);
    if (resource == &HNC_CONFIGS) {
        if (forest->config)
            g_ptr_array_add(list, object_ref(forest->config));
    } else if (resource_is_cluster_rbac(resource)) {
        EACH_VALUE (const struct object, object, forest->cluster_rbac)
            if (object->resource == resource)
                g_ptr_array_add(list, object_ref(object));
    } else if (!namespace) {
        EACH_VALUE (const struct ns, ns, forest->nodes)
            collect(list, ns, resource);
    } else if (forest_node(forest, namespace)) {
        collect(list, forest_node(forest, namespace), resource);
    }
    return list;
}

GPtrArray *forests_names(const struct forest *a, const struct forest *b)
{
    GPtrArray *names = g_ptr_array_new();
    EACH_VALUE (const struct ns, ns, a->nodes)
        g_ptr_array_add(names, (char *)ns->name);
    EACH_VALUE (const struct ns, ns, b->nodes)
        if (!forest_node(a, ns->name))
            g_ptr_array_add(names, (char *)ns->name);
    names_sort(names);
    return names;
}

GPtrArray *ns_all_objects(const struct ns *ns)
{
    return forest_list(ns->forest, NULL, ns->name);
}

const char *forest_why_unreadable(const struct forest *forest, const struct resource *resource)
{
    return pairs_get(forest->unreadable_resources, resource->id);
}

const char *forest_why_unmanaged(const struct forest *forest, const char *name)
{
    const struct ns *ns = forest_node(forest, name);
    return ns ? ns->unmanaged : why_unmanaged(forest, name, NULL);
}

bool forest_manages_key(const struct forest *forest, enum meta meta, const char *key)
{
    if (policy_knows_keys(forest->policy, meta))
        return policy_manages_key(forest->policy, meta, key);
    return g_hash_table_lookup(forest->spec_keys[meta], key) != NULL;
}
