/* Whether the user will still have the permissions that an undo needs.
 *
 * The server only says what a user may do now. So this asks who the user is, finds the roles that RoleBindings give
 * them before and after, and looks for evidence that one of the remaining roles is enough. */
#include "model/forest/object_json.h"
#include "model/hnc/access.h"
#include "model/plan/impact_checks.h"

#define OWN_ACCESS "whether you keep the permissions to undo this"

struct need {
    const char *verb;
    const struct resource *resource;
    const char *namespace;
    const char *role; /* of a RoleBinding to restore, as in struct grant; or NULL */
    bool is_for_move; /* HNC's webhook asks for it, in a namespace where the change itself may not have needed it */
};

struct lockout {
    struct impact *impact;
    struct lookups *lookups;
    GPtrArray *subjects;  /* the user and their groups, as in struct grant; NULL until the server has said */
    GHashTable *reported; /* namespaces */
    guint bindings_tried;
};

/* HNC's webhook asks without a name. */
static const char *object_name(const struct need *need)
{
    return need->resource == &HIERARCHIES && !need->is_for_move ? HIERARCHY_NAME : NULL;
}

static enum lookup_state may(const struct lockout *self, const struct need *need, const char *namespace)
{
    return lookups_may(self->lookups, need->verb, need->resource, namespace, object_name(need));
}

static bool is_denied(const struct lockout *self, enum lookup_state state)
{
    if (state != LOOKUP_FORBIDDEN && state != LOOKUP_UNAVAILABLE)
        survey_accepts(&self->impact->survey, state, OWN_ACCESS);
    return state == LOOKUP_FORBIDDEN;
}

static bool learn_subjects(struct lockout *self)
{
    static const struct resource usual = {
        .name = "selfsubjectreviews", .group = "authentication.k8s.io", .version = "v1", .is_virtual = true
    };
    if (self->subjects)
        return true;
    const struct resource *served =
        rest_mapper_configured(self->impact->survey.live->rest_mapper, "selfsubjectreviews.authentication.k8s.io");
    const struct lookup *review = lookups_get(self->lookups, (struct query){ served ? served : &usual, .body = "{}" });
    const cJSON *user = json_get(json_get(lookup_object(review), "status"), "userInfo");
    if (!json_text(user, "username"))
        return survey_accepts(&self->impact->survey, review->state == LOOKUP_READ ? LOOKUP_FAILED : review->state,
                              OWN_ACCESS);
    self->subjects = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(self->subjects, g_strconcat("user ", json_text(user, "username"), NULL));
    const cJSON *group;
    cJSON_ArrayForEach (group, json_get(user, "groups"))
        g_ptr_array_add(self->subjects, g_strconcat("group ", cJSON_GetStringValue(group), NULL));
    return true;
}

static GPtrArray *own_grants(const struct lockout *self, const struct forest *forest, const char *namespace)
{
    GPtrArray *grants = ns_grants(forest_namespace(forest, namespace));
    for (guint i = grants->len; i-- > 0;) {
        const struct grant *grant = grants->pdata[i];
        bool is_own = false;
        EACH_ITEM (const char, subject, self->subjects)
            is_own |= subject_includes(grant->subject, subject);
        if (!is_own || grant->is_void)
            g_ptr_array_remove_index(grants, i);
    }
    return grants;
}

static bool has_role(const GPtrArray *grants, const char *role)
{
    EACH_ITEM (const struct grant, grant, grants)
        if (role_includes(grant->role, role))
            return true;
    return false;
}

/* The roles of `had` that none of `has` includes. */
static GPtrArray *roles_lost(const GPtrArray *had, const GPtrArray *has)
{
    g_autoptr(GHashTable) lost = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ITEM (const struct grant, grant, had)
        if (!has_role(has, grant->role))
            g_hash_table_add(lost, grant->role);
    return sorted_keys(lost);
}

static bool lists(const cJSON *rule, const char *field, const char *wanted)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(rule, field))
        if (same(cJSON_GetStringValue(item), wanted) || same(cJSON_GetStringValue(item), "*"))
            return true;
    return false;
}

static bool rules_allow(const cJSON *role, const char *verb, const struct resource *resource, const char *name)
{
    const cJSON *rule;
    cJSON_ArrayForEach (rule, json_get(role, "rules"))
        if (lists(rule, "verbs", verb) && lists(rule, "apiGroups", resource->group) &&
            lists(rule, "resources", resource->name) &&
            (!cJSON_GetArraySize(json_get(rule, "resourceNames")) || (name && lists(rule, "resourceNames", name))))
            return true;
    return false;
}

static const char *role_name(const char *role)
{
    return g_str_has_prefix(role, "Role/") ? role + strlen("Role/") : role;
}

/* A Role is read at its source, since the copy may not have arrived. */
static const struct lookup *read_role(const struct lockout *self, const struct grant *grant)
{
    const char *name = role_name(grant->role);
    const struct object *role =
        name == grant->role ? NULL : forest_get(self->impact->after, &ROLES, grant->binding->namespace, name);
    if (!role)
        return lookups_get(self->lookups, (struct query){ &CLUSTER_ROLES, .name = grant->role });
    bool sees_source = forest_namespace(self->impact->before, role->inherited_from) != NULL;
    return lookups_get(self->lookups,
                       (struct query){ &ROLES, sees_source ? role->inherited_from : role->namespace, .name = name });
}

/* Without its rules: it is enough if the user may do that where the binding comes from, with no role that they lack
 * here. */
static enum certainty judge_by_source(const struct lockout *self, const struct need *need, const struct grant *grant,
                                      const GPtrArray *remaining)
{
    g_autoptr(GPtrArray) at_source = own_grants(self, self->impact->before, grant_source(grant));
    g_autoptr(GPtrArray) lost = roles_lost(at_source, remaining);
    enum lookup_state state =
        has_role(at_source, grant->role) ? may(self, need, grant_source(grant)) : LOOKUP_UNAVAILABLE;
    self->impact->survey.is_pending |= state == LOOKUP_PENDING;
    if (state == LOOKUP_PENDING || (state == LOOKUP_READ && !lost->len))
        return CERTAINLY;
    return state == LOOKUP_FORBIDDEN ? CERTAINLY_NOT : UNCERTAIN;
}

/* An answer that is still to come counts as yes, so that no warning is shown and then withdrawn. */
static enum certainty role_allows(const struct lockout *self, const struct need *need, const struct grant *grant,
                                  const GPtrArray *remaining)
{
    if (same(grant->role, "cluster-admin") || (same(grant->role, "admin") && need->resource != &RESOURCE_QUOTAS))
        return CERTAINLY;
    const struct lookup *role = read_role(self, grant);
    self->impact->survey.is_pending |= role->state == LOOKUP_PENDING;
    if (role->state == LOOKUP_PENDING)
        return CERTAINLY;
    if (role->state == LOOKUP_READ)
        return rules_allow(lookup_object(role), need->verb, need->resource, object_name(need)) ? CERTAINLY
                                                                                               : CERTAINLY_NOT;
    bool is_for_admins = need->resource == &HIERARCHIES || resource_always_propagates(need->resource);
    if (same(grant->role, "view") || (same(grant->role, "edit") && is_for_admins))
        return CERTAINLY_NOT;
    return judge_by_source(self, need, grant, remaining);
}

/* Kubernetes lets a user bind a role if they hold its permissions, or may `bind` it. */
static bool may_bind(const struct lockout *self, const char *role, const GPtrArray *remaining)
{
    const struct resource *resource = role_name(role) == role ? &CLUSTER_ROLES : &ROLES;
    enum lookup_state everywhere = lookups_may(self->lookups, "bind", resource, NULL, role_name(role));
    bool is_allowed = !is_denied(self, everywhere);
    EACH_ITEM (const struct grant, grant, is_allowed ? NULL : remaining) {
        const struct lookup *other = read_role(self, grant);
        self->impact->survey.is_pending |= other->state == LOOKUP_PENDING;
        is_allowed |=
            other->state == LOOKUP_PENDING || rules_allow(lookup_object(other), "bind", resource, role_name(role));
    }
    return is_allowed;
}

G_GNUC_PRINTF(3, 4) static void report(struct lockout *self, const struct need *need, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_hash_table_add(self->reported, (char *)need->namespace);
    impact_warn(self->impact, &CODE_LOCKOUT, NULL, "%s", message);
}

static void check_remaining_roles(struct lockout *self, const struct need *need, const GPtrArray *lost,
                                  const GPtrArray *remaining)
{
    const char *unknown = NULL;
    bool is_allowed = false;
    EACH_ITEM (const struct grant, grant, remaining) {
        enum certainty allows = is_allowed ? CERTAINLY : role_allows(self, need, grant, remaining);
        is_allowed = allows == CERTAINLY;
        unknown = allows == UNCERTAIN ? grant->role : unknown;
    }
    g_autofree char *roles = names_text(lost, MOST_NAMES_IN_A_WARNING);
    if (!is_allowed && unknown)
        report(self, need,
               "You will lose the role%s %s in %s. To undo this you must be able to %s %s there, and you cannot read "
               "whether your role %s allows that.",
               plural(lost->len), roles, need->namespace, need->verb, need->resource->name, unknown);
    else if (!is_allowed)
        report(self, need,
               "You will lose the role%s %s in %s, and with it the permission to %s %s there. You will not be able to "
               "undo this.",
               plural(lost->len), roles, need->namespace, need->verb, need->resource->name);
    else if (need->role && g_ptr_array_find_with_equal_func((GPtrArray *)lost, need->role, g_str_equal, NULL) &&
             !may_bind(self, need->role, remaining))
        report(self, need,
               "You will lose the role %s in %s. You may not be able to undo this, because Kubernetes only lets you "
               "grant permissions that you have.",
               need->role, need->namespace);
}

static bool anyone_loses_access(const struct plan *plan)
{
    const struct access_change *first = item_at(plan->access, 0); /* losses come first */
    return first && !first->gained;
}

static void check_need(struct lockout *self, struct need need)
{
    const struct impact *impact = self->impact;
    bool may_lose = anyone_loses_access(impact->plan);
    if (g_hash_table_contains(self->reported, need.namespace) || !(may_lose || need.is_for_move) ||
        !forest_namespace(impact->before, need.namespace) != !forest_namespace(impact->after, need.namespace) ||
        !is_denied(self, may(self, &need, NULL)) || !learn_subjects(self))
        return;
    g_autoptr(GPtrArray) had = own_grants(self, impact->before, need.namespace);
    g_autoptr(GPtrArray) has = own_grants(self, impact->after, need.namespace);
    g_autoptr(GPtrArray) lost = roles_lost(had, has);
    g_autoptr(GPtrArray) gained = roles_lost(has, had);
    if (!lost->len && !need.is_for_move)
        return;
    enum lookup_state now = may(self, &need, need.namespace);
    if (!is_denied(self, now)) {
        if (now == LOOKUP_READ && lost->len)
            check_remaining_roles(self, &need, lost, has);
        return;
    }
    bool will_be_allowed = !need.is_for_move;
    EACH_ITEM (const struct grant, grant, gained->len ? has : NULL)
        will_be_allowed = will_be_allowed || role_allows(self, &need, grant, has) == CERTAINLY;
    if (!will_be_allowed)
        report(self, &need,
               "You will not be able to undo this. HNC only allows the move back to an admin of %s, which you are not.",
               need.namespace);
}

static void check_admin_of(struct lockout *self, const struct ns *ns)
{
    if (ns && !ns->unmanaged && (ns->self || ns_is_out_of_sight(ns)))
        check_need(self, (struct need){ "update", &HIERARCHIES, ns->name, .is_for_move = true });
}

/* HNC asks for an admin of the nearest common ancestor, or else of both the present root and the new parent. */
static void check_move_back(struct lockout *self, const struct effect *move)
{
    const struct forest *after = self->impact->after;
    g_autoptr(GPtrArray) from = ns_ancestry(forest_node(after, move->after));
    g_autoptr(GPtrArray) to = ns_ancestry(forest_node(after, move->before));
    guint shared = 0;
    while (item_at(from, shared) && item_at(from, shared) == item_at(to, shared))
        shared++;
    check_admin_of(self, item_at(from, shared ? shared - 1 : 0));
    if (!shared)
        check_admin_of(self, forest_node(self->impact->before, move->before));
}

/* Kubernetes lets anyone who may delete a RoleBinding do so, but lets them create one only if they hold its role. */
static void check_binding_again(struct lockout *self, const struct object *binding)
{
    const char *role = binding_role(binding);
    const struct resource *kind = role_name(role) == role ? &CLUSTER_ROLES : &ROLES;
    if (g_hash_table_contains(self->reported, binding->namespace) ||
        !forest_namespace(self->impact->survey.live, binding->namespace) ||
        !is_denied(self, lookups_may(self->lookups, "bind", kind, NULL, NULL)))
        return;
    if (++self->bindings_tried > MOST_NAMESPACES_ASKED) {
        survey_add_gap(&self->impact->survey, GAP_TOO_MANY, OWN_ACCESS);
        return;
    }
    g_autoptr(cJSON) manifest = object_to_manifest(binding);
    cJSON_DeleteItemFromObjectCaseSensitive(manifest, "metadata");
    json_add_text(json_section(manifest, "metadata"), "generateName", "forester-");
    g_autofree char *body = json_print(manifest);
    const struct lookup *tried =
        lookups_get(self->lookups, (struct query){ &ROLE_BINDINGS, binding->namespace, .body = body });
    self->impact->survey.is_pending |= tried->state == LOOKUP_PENDING;
    struct need need = { .namespace = binding->namespace };
    if (tried->why_not && strstr(tried->why_not, "attempting to grant RBAC permissions"))
        report(self, &need,
               "You will not be able to undo this. Kubernetes only lets you grant permissions that you have, and you "
               "lack some of those of %s in %s.",
               role, binding->namespace);
    else if (tried->why_not && g_str_has_suffix(tried->why_not, "not found"))
        g_ptr_array_add(self->impact->plan->losses,
                        g_strdup_printf("RoleBinding %s in %s, because its role does not exist", binding->name,
                                        binding->namespace));
}

static void check_reverse(struct lockout *self, const struct write *write)
{
    const struct object *target = write->target;
    const char *verb = write->verb == WRITE_PATCH ? "patch" : write->verb == WRITE_CREATE ? "delete" : "create";
    const char *role = write->base && target->resource == &ROLE_BINDINGS ? binding_role(write->base) : NULL;
    if (!target->namespace || g_hash_table_contains(self->impact->deleted, target->namespace))
        return;
    check_need(self, (struct need){ verb, target->resource, target->namespace, .role = role });
    if (role && write->verb == WRITE_DELETE)
        check_binding_again(self, write->base);
}

void check_lockout(struct impact *impact)
{
    if (!impact->survey.lookups || !impact->survey.live->from_cluster)
        return;
    g_autoptr(GHashTable) reported = g_hash_table_new(g_str_hash, g_str_equal);
    struct lockout self = { impact, impact->survey.lookups, NULL, reported, 0 };
    EACH_ITEM (const struct write, write, impact->plan->writes)
        check_reverse(&self, write);
    EACH_ITEM (const struct effect, effect, impact->plan->effects)
        if (effect->kind == EFFECT_PARENT && forest_namespace(impact->before, effect->namespace))
            check_move_back(&self, effect);
    g_clear_pointer(&self.subjects, g_ptr_array_unref);
}
