#include "client/watch/tenant.h"

#include "client/watch/schedule.h"
#include "model/forest/hierarchy.h"

enum { POLL_EVERY_MS = 250, NEWCOMER_GRACE_SECONDS = 2 };

struct member {
    struct tenant *tenant;
    char *name;
    char *listed_by;     /* the parent whose status names it */
    char *last_parent;   /* as its own hierarchy last said */
    GPtrArray *children; /* the names in its own status */
    GPtrArray *entries;  /* struct scheduled_informer: its Namespace, hierarchy, anchors, then other resources */
    gint64 grace_until;
    bool reached;
};

struct tenant {
    struct informer_set *informer_set;
    GStrv roots;
    bool watch;
    GHashTable *members, *on_screen;
    bool has_loaded;
    guint timer;
};

static struct informer *member_informer(const struct member *member, guint position)
{
    return ((struct scheduled_informer *)member->entries->pdata[position])->informer;
}

static bool is_forbidden(const struct member *member)
{
    return member_informer(member, 0)->state == INFORMER_FORBIDDEN ||
           member_informer(member, 1)->state == INFORMER_FORBIDDEN;
}

/* A Namespace cannot be watched by name, but it seldom changes unless its hierarchy does. */
static void inspect_hierarchy(const cJSON *item, void *data)
{
    struct member *member = data;
    g_ptr_array_set_size(member->children, 0);
    const cJSON *child;
    cJSON_ArrayForEach (child, json_get(json_get(item, "status"), "children"))
        if (cJSON_IsString(child) && *child->valuestring)
            g_ptr_array_add(member->children, g_strdup(child->valuestring));
    if (member_informer(member, 1)->watching)
        ((struct scheduled_informer *)member->entries->pdata[0])->wanted_since = g_get_monotonic_time();
    member->tenant->informer_set->changed(member->tenant->informer_set->data);
}

static void follow(struct member *member, const struct resource *resource)
{
    EACH_ITEM (const struct scheduled_informer, entry, member->entries)
        if (entry->informer->spec.resource == resource)
            return;
    struct informer_spec spec = { .resource = resource, .on_demand = true, .data = member };
    *(resource == &NAMESPACES ? &spec.name : &spec.namespace) = member->name;
    spec.inspect = resource == &HIERARCHIES ? inspect_hierarchy : NULL;
    struct scheduled_informer *entry = g_new0(struct scheduled_informer, 1);
    entry->informer = informer_new(member->tenant->informer_set, spec);
    g_ptr_array_add(member->entries, entry);
}

static void entry_free(void *data)
{
    informer_free(((struct scheduled_informer *)data)->informer);
    g_free(data);
}

static void member_free(void *data)
{
    struct member *member = data;
    g_ptr_array_unref(member->entries);
    g_ptr_array_unref(member->children);
    g_free(member->listed_by);
    g_free(member->last_parent);
    g_free(member->name);
    g_free(member);
}

static void reach(struct tenant *tenant, GPtrArray *reached, const char *name, const char *listed_by)
{
    struct member *member = g_hash_table_lookup(tenant->members, name);
    if (!member) {
        member = g_new0(struct member, 1);
        member->tenant = tenant;
        member->name = g_strdup(name);
        member->children = g_ptr_array_new_with_free_func(g_free);
        member->entries = g_ptr_array_new_with_free_func(entry_free);
        member->grace_until = tenant->has_loaded ? g_get_monotonic_time() + NEWCOMER_GRACE_SECONDS * G_USEC_PER_SEC : 0;
        follow(member, &NAMESPACES);
        follow(member, &HIERARCHIES);
        follow(member, &ANCHORS);
        g_hash_table_insert(tenant->members, member->name, member);
    }
    if (!member->reached || !member->listed_by) {
        g_free(member->listed_by);
        member->listed_by = g_strdup(listed_by);
    }
    if (!member->reached)
        g_ptr_array_add(reached, member);
    member->reached = true;
}

static gboolean drop_if_unreached(void *name G_GNUC_UNUSED, void *value, void *data G_GNUC_UNUSED)
{
    struct member *member = value;
    bool reached = member->reached;
    member->reached = false;
    EACH_ITEM (const struct scheduled_informer, entry, reached ? NULL : member->entries)
        informer_forget(entry->informer);
    return !reached;
}

static const struct member *readable_parent(const struct member *member)
{
    const struct member *parent =
        member->last_parent ? g_hash_table_lookup(member->tenant->members, member->last_parent) : NULL;
    return parent && member_informer(parent, 1)->has_loaded && !is_forbidden(parent) ? parent : NULL;
}

/* The parent is still read when the member no longer can be, as only it can tell whether the member is gone. */
static void reach_parent(struct member *member, GPtrArray *reached)
{
    const struct ns *ns = forest_node(member->tenant->informer_set->forest, member->name);
    if (ns && (ns->parent || (ns->hierarchy && ns->self && !ns->self->deleting)))
        text_replace(&member->last_parent, g_strdup(ns_parent_name(ns)));
    if (member->last_parent)
        reach(member->tenant, reached, member->last_parent, NULL);
    const struct member *parent = member->listed_by ? NULL : readable_parent(member);
    if (parent && g_ptr_array_find_with_equal_func(parent->children, member->name, g_str_equal, NULL))
        member->listed_by = g_strdup(parent->name);
}

static GPtrArray *find_members(struct tenant *tenant)
{
    GPtrArray *reached = g_ptr_array_new();
    for (char **top = tenant->roots; *top; top++)
        reach(tenant, reached, *top, NULL);
    EACH_ITEM (const struct member, member, reached) {
        const struct ns *ns = forest_node(tenant->informer_set->forest, member->name);
        EACH_ITEM (const char, child, ns && ns->hierarchy && ns->hierarchy->resource_version ? member->children : NULL)
            reach(tenant, reached, child, member->name);
        /* A namespace that has just moved is for a moment in nobody's status. */
        EACH_VALUE (const struct ns, child, ns ? ns->children : NULL) {
            const struct member *known = g_hash_table_lookup(tenant->members, child->name);
            if (known && !is_forbidden(known))
                reach(tenant, reached, child->name, member->name);
        }
    }
    /* What a subtree inherits comes from its ancestors, so those are read too, as far up as is permitted. */
    EACH_ITEM (struct member, member, reached)
        reach_parent(member, reached);
    g_hash_table_foreach_remove(tenant->members, drop_if_unreached, NULL);
    return reached;
}

/* All that is known of a forbidden namespace is that its parent lists it. */
static void mark_if_forbidden(struct forest *forest, const struct member *member)
{
    bool forbidden = is_forbidden(member) && g_get_monotonic_time() >= member->grace_until;
    /* Its RoleBindings go with it, so a deleted namespace answers 403 too. Only its parent can tell the two apart. */
    if (member_informer(member, 0)->state == INFORMER_FORBIDDEN && !member->listed_by) {
        EACH_ITEM (const struct scheduled_informer, entry,
                   forest_namespace(forest, member->name) ? member->entries : NULL)
            if (entry->informer->state == INFORMER_FORBIDDEN)
                informer_forget(entry->informer);
    }
    const struct ns *known = forest_namespace(forest, member->name);
    const struct object *anchor = forest_get(forest, &ANCHORS, member->listed_by, member->name);
    bool is_sub = anchor && same(anchor->state, STATE_OK);
    /* The parent's anchors may arrive after its list of children. */
    bool lacks_anchor = known && !known->self->resource_version && is_sub && !known->self->meta[META_ANNOTATION];
    if (forbidden && member->listed_by && (!known || lacks_anchor)) {
        struct object *stand_in = object_new(&NAMESPACES, NULL, member->name);
        if (is_sub)
            pairs_set(&stand_in->meta[META_ANNOTATION], SUBNAMESPACE_OF, member->listed_by);
        forest_put(forest, stand_in);
    }
    if (forbidden && member->listed_by && !forest_get(forest, &HIERARCHIES, member->name, HIERARCHY_NAME)) {
        struct object *stand_in = object_new(&HIERARCHIES, member->name, HIERARCHY_NAME);
        stand_in->parent = intern(member->listed_by);
        forest_put(forest, stand_in);
    }
    forest_set_unreadable(forest, member->name, forbidden && forest_namespace(forest, member->name));
}

static GPtrArray *all_entries(const struct tenant *tenant)
{
    GPtrArray *entries = g_ptr_array_new();
    g_autoptr(GList) members = g_hash_table_get_values(tenant->members);
    for (const GList *at = members; at; at = at->next) {
        const struct member *member = at->data;
        EACH_ITEM (struct scheduled_informer, entry, member->entries) {
            entry->on_screen = g_hash_table_contains(tenant->on_screen, member->name);
            g_ptr_array_add(entries, entry);
        }
    }
    return entries;
}

void tenant_advance(struct tenant *tenant, const GPtrArray *resources)
{
    g_autoptr(GPtrArray) members = find_members(tenant);
    bool loading = false;
    EACH_ITEM (struct member, member, members) {
        mark_if_forbidden(tenant->informer_set->forest, member);
        bool readable = member_informer(member, 1)->has_loaded && !is_forbidden(member);
        EACH_ITEM (const struct resource, resource, readable ? resources : NULL)
            follow(member, resource);
        loading |= member_informer(member, 1)->state == INFORMER_LOADING;
    }
    tenant->has_loaded |= !loading;
    g_autoptr(GPtrArray) entries = all_entries(tenant);
    schedule_watches_and_reads(entries, tenant->watch);
}

static gboolean poll_some(void *data)
{
    g_autoptr(GPtrArray) entries = all_entries(data);
    schedule_polls(entries);
    return G_SOURCE_CONTINUE;
}

struct tenant *tenant_new(struct informer_set *informer_set, const char *const *roots, bool watch)
{
    struct tenant *tenant = g_new0(struct tenant, 1);
    tenant->informer_set = informer_set;
    tenant->roots = g_strdupv((char **)roots);
    tenant->watch = watch;
    tenant->members = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, member_free);
    tenant->on_screen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    tenant->timer = g_timeout_add(POLL_EVERY_MS, poll_some, tenant);
    return tenant;
}

void tenant_free(struct tenant *tenant)
{
    if (!tenant)
        return;
    g_source_remove(tenant->timer);
    g_hash_table_unref(tenant->members);
    g_hash_table_unref(tenant->on_screen);
    g_strfreev(tenant->roots);
    g_free(tenant);
}

void tenant_list_informers(const struct tenant *tenant, GPtrArray *informers)
{
    g_autoptr(GList) members = g_hash_table_get_values(tenant->members);
    for (const GList *at = members; at; at = at->next) {
        const struct member *member = at->data;
        EACH_ITEM (const struct scheduled_informer, entry, is_forbidden(member) ? NULL : member->entries)
            g_ptr_array_add(informers, entry->informer);
    }
}

void tenant_refresh(struct tenant *tenant, const char *namespace, bool with_subtree)
{
    const struct ns *ns = forest_node(tenant->informer_set->forest, namespace);
    g_autoptr(GPtrArray) affected = ns && with_subtree ? ns_subtree(ns) : g_ptr_array_new();
    if (with_subtree)
        g_ptr_array_extend_and_steal(affected, ns_ancestry(ns));
    else if (ns)
        g_ptr_array_add(affected, (void *)ns);
    gint64 now = g_get_monotonic_time();
    EACH_ITEM (const struct ns, each, affected) {
        const struct member *member = g_hash_table_lookup(tenant->members, each->name);
        EACH_ITEM (struct scheduled_informer, entry, member ? member->entries : NULL)
            entry->wanted_since = now;
    }
}

void tenant_retry(struct tenant *tenant)
{
    g_autoptr(GPtrArray) entries = all_entries(tenant);
    gint64 now = g_get_monotonic_time();
    EACH_ITEM (struct scheduled_informer, entry, entries)
        if (entry->informer->state != INFORMER_CURRENT)
            entry->wanted_since = now;
    tenant->informer_set->changed(tenant->informer_set->data);
}

bool tenant_is_refreshing(const struct tenant *tenant)
{
    g_autoptr(GPtrArray) entries = all_entries(tenant);
    EACH_ITEM (const struct scheduled_informer, entry, entries)
        if (entry->wanted_since && scheduled_informer_is_due(entry))
            return true;
    return false;
}

void tenant_focus(struct tenant *tenant, const GPtrArray *namespaces)
{
    bool unchanged = namespaces->len == g_hash_table_size(tenant->on_screen);
    EACH_ITEM (const char, name, namespaces)
        unchanged = unchanged && g_hash_table_contains(tenant->on_screen, name);
    if (unchanged)
        return;
    g_hash_table_remove_all(tenant->on_screen);
    EACH_ITEM (const char, name, namespaces)
        g_hash_table_add(tenant->on_screen, g_strdup(name));
    tenant->informer_set->changed(tenant->informer_set->data);
}

bool tenant_misses_hierarchy(const struct tenant *tenant)
{
    for (char **top = tenant->roots; *top; top++) {
        const struct member *member = g_hash_table_lookup(tenant->members, *top);
        if (!member || (member_informer(member, 1)->state != INFORMER_FORBIDDEN &&
                        member_informer(member, 1)->state != INFORMER_ABSENT))
            return false;
    }
    return true;
}

const GError *tenant_obstacle(const struct tenant *tenant)
{
    const GError *obstacle = NULL;
    for (char **top = tenant->roots; *top; top++) {
        const struct member *member = g_hash_table_lookup(tenant->members, *top);
        if (!member || !is_forbidden(member) || readable_parent(member))
            return NULL;
        obstacle = member_informer(member, member_informer(member, 0)->state == INFORMER_FORBIDDEN ? 0 : 1)->error;
    }
    return obstacle;
}
