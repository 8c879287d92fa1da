/* The JSON formats. Scripts rely on them: fields may be added, but none may go or change its meaning. */
#include "cli/output.h"

#include "model/base/json.h"
#include "model/forest/hierarchy.h"
#include "model/forest/object_json.h"
#include "model/forest/release.h"
#include "model/hnc/access.h"
#include "model/hnc/flow.h"
#include "model/hnc/inheritance.h"
#include "model/hnc/progress.h"
#include "model/hnc/quota.h"
#include "present/pages.h"

static void add_installation(cJSON *json, const struct forest *forest)
{
    enum certainty enforced = forest_enforces_quotas(forest, NULL);
    const struct manager *manager = policy_manager(forest->policy);
    json_add_text_or_null(json, "release", release_name(forest_release(forest, NULL)));
    json_add_text_or_null(json, "deployment", manager ? manager->name : NULL);
    cJSON_AddItemToObject(json, "quotasEnforced",
                          enforced == UNCERTAIN ? cJSON_CreateNull() : cJSON_CreateBool(enforced == CERTAINLY));
    json_add_names(json, "flags", policy_flags(forest->policy));
    json_add_names(json, "unusedFlags", manager ? policy_flags(forest->typed_policy) : NULL);
}

void json_add_caveats(cJSON *json, const struct forest *forest)
{
    cJSON_AddBoolToObject(json, "partial", forest->partial);
    cJSON_AddBoolToObject(json, "policyKnown", forest->policy != NULL);
    cJSON_AddItemToObject(json, "unread", pairs_to_map(forest->unreadable_resources));
    add_installation(json_section(json, "hnc"), forest);
}

static void add_use(cJSON *json, const struct limit *limit)
{
    g_autofree char *used = limit->use_known ? quantity_format(limit->used) : NULL;
    int percent = limit_percent(limit);
    json_add_text(json, "resource", limit->resource);
    json_add_text(json, "hard", pairs_get(limit->quota->hard, limit->resource));
    json_add_text_or_null(json, "used", used);
    cJSON_AddItemToObject(json, "percent", percent < 0 ? cJSON_CreateNull() : cJSON_CreateNumber(percent));
}

static void add_columns(cJSON *json, const struct row *row)
{
    g_autofree char *created = namespace_creation_time(row->ns->self);
    json_add_text_or_null(json, "created", created);
    cJSON_AddNumberToObject(json, "depth", row->level);
    cJSON_AddNumberToObject(json, "descendants", row->below);
    cJSON_AddBoolToObject(json, "cascade", row->cascades);
    struct limit fullest;
    if (ns_fullest_limit(row->ns, &fullest)) {
        json_add_text(json_section(json, "quota"), "name", fullest.quota->name);
        add_use(json_section(json, "quota"), &fullest);
    } else {
        cJSON_AddNullToObject(json, "quota");
    }
    g_autoptr(pair) labels = ns_plain_meta(row->ns, META_LABEL);
    cJSON_AddItemToObject(json, "namespaceLabels", pairs_to_map(labels));
}

cJSON *tree_entry_json(const struct row *row)
{
    const struct ns *ns = row->ns;
    cJSON *json = cJSON_CreateObject();
    json_add_text(json, "name", ns->name);
    json_add_text_or_null(json, "parent", ns_parent_name(ns));
    json_add_text(json, "kind", ns_kind(ns));
    cJSON *conditions = cJSON_AddArrayToObject(json, "conditions");
    for (const struct condition *at = ns->hierarchy && !ns->unmanaged ? ns->hierarchy->conditions : NULL;
         at && at->type; at++) {
        cJSON *item = json_append_object(conditions);
        json_add_text(item, "type", at->type);
        json_add_text(item, "reason", at->reason);
        json_add_text(item, "message", at->message);
    }
    cJSON_AddBoolToObject(json, "managed", !ns->unmanaged);
    json_add_text(json, "externalManager", ns_external_manager(ns));
    if (ns->self->deleting)
        cJSON_AddTrueToObject(json, "terminating");
    if (ns->unreadable)
        cJSON_AddTrueToObject(json, "forbidden");
    cJSON *bad_anchors = cJSON_CreateObject();
    cJSON *pending_anchors = cJSON_CreateArray();
    EACH_VALUE (const struct object, anchor, ns->anchors)
        if (anchor_is_pending(ns->forest, anchor))
            cJSON_AddItemToArray(pending_anchors, cJSON_CreateString(anchor->name));
        else if (!same(anchor_shown_state(ns->forest, anchor), STATE_OK))
            json_add_text(bad_anchors, anchor->name, anchor_shown_state(ns->forest, anchor));
    json_add_filled(json, "badAnchors", bad_anchors);
    json_add_filled(json, "pendingAnchors", pending_anchors);
    add_columns(json, row);
    return json;
}

static void add_place(cJSON *json, const struct ns *ns)
{
    g_autoptr(GPtrArray) ancestry = ns_ancestry(ns);
    cJSON *ancestors = cJSON_AddArrayToObject(json, "ancestors");
    EACH_ITEM (const struct ns, ancestor, ancestry)
        if (ancestor != ns)
            cJSON_AddItemToArray(ancestors, cJSON_CreateString(ancestor->name));
    cJSON *children = cJSON_AddArrayToObject(json, "children");
    EACH_VALUE (const struct ns, child, ns->children)
        cJSON_AddItemToArray(children, cJSON_CreateString(child->name));
    json_add_text_or_null(json, "cascadeFrom", ns_cascade_source(ns) ? ns_cascade_source(ns)->name : NULL);
}

static void add_values(cJSON *json, const struct ns *ns, enum meta meta)
{
    cJSON *list = cJSON_AddArrayToObject(json, meta_field(meta));
    g_autoptr(GArray) values = ns_managed_values(ns, meta);
    for (guint i = 0; i < values->len; i++) {
        const struct managed_value *value = &g_array_index(values, struct managed_value, i);
        cJSON *item = json_append_object(list);
        json_add_text(item, "key", value->key);
        json_add_text_or_null(item, "value", value->value);
        json_add_text_or_null(item, "from", value->source ? value->source->name : NULL);
        json_add_text_or_null(item, "own", value->own);
    }
}

static cJSON *append_object(cJSON *list, const struct object *object)
{
    cJSON *item = json_append_object(list);
    json_add_text(item, "resource", object->resource->id);
    json_add_text(item, "name", object->name);
    json_add_text(item, "from", object->inherited_from ? object->inherited_from : object->namespace);
    return item;
}

static void add_delivery(cJSON *json, const struct flow *flow, const struct object *source)
{
    g_auto(delivery) delivery = delivery_of(flow, source);
    cJSON *missing = cJSON_AddArrayToObject(json, "missingIn");
    cJSON *stale = cJSON_AddArrayToObject(json, "staleIn");
    EACH_ITEM (const struct copy_failure, failure, delivery.failures) {
        g_autofree char *reason = copy_failure_reason(failure);
        cJSON *item = json_append_object(failure->copy ? stale : missing);
        json_add_text(item, "namespace", failure->ns->name);
        json_add_text(item, "reason", reason);
    }
    if (delivery.excluded) {
        json_add_names(json, "excludedFrom", delivery.excluded);
        json_add_names(json, "pendingIn", delivery.pending);
    }
}

static void add_flow(cJSON *json, const struct ns *ns)
{
    g_autoptr(flow) flows = flow_new(ns);
    cJSON *list = cJSON_AddArrayToObject(json, "sources");
    EACH_ITEM (const struct object, source, flows->sources) {
        cJSON *item = append_object(list, source);
        const char *value = NULL;
        json_add_text(item, "exception", exception_name(object_exception(source, &value)));
        json_add_text_or_null(item, "exceptionValue", value);
        g_autoptr(GPtrArray) copy_targets = source_copy_targets(ns->forest, source);
        json_add_names(item, "copiedTo", copy_targets);
        add_delivery(item, flows, source);
    }
    list = cJSON_AddArrayToObject(json, "copies");
    EACH_ITEM (const struct object, copy, flows->copies)
        append_object(list, copy);
    list = cJSON_AddArrayToObject(json, "withheld");
    EACH_ITEM (const struct withheld, withheld, flows->withheld)
        json_add_text(append_object(list, withheld->source), "rule", withheld->rule);
    list = cJSON_AddArrayToObject(json, "events");
    EACH_ITEM (const struct object, event, flows->events) {
        cJSON *item = json_append_object(list);
        json_add_text(item, "object", event->concerns);
        json_add_text(item, "reason", event->conditions->reason);
        json_add_text(item, "message", event->conditions->message);
    }
}

static void add_modes(cJSON *json, const struct forest *forest)
{
    g_autoptr(GPtrArray) resources = forest_propagating_resources(forest);
    cJSON *modes = json_section(json, "propagates");
    EACH_ITEM (const struct resource, resource, resources)
        json_add_text(modes, resource->id, forest_mode(forest, resource));
    cJSON_AddBoolToObject(json, "modesKnown", !forest_why_unreadable(forest, &HNC_CONFIGS));
}

static void add_access(cJSON *json, const struct ns *ns)
{
    cJSON *list = cJSON_AddArrayToObject(json, "access");
    g_autoptr(GPtrArray) grants = ns_grants(ns);
    EACH_ITEM (const struct grant, grant, grants) {
        cJSON *item = json_append_object(list);
        json_add_text(item, "subject", grant->subject);
        json_add_text(item, "role", grant->role);
        json_add_text(item, "binding", grant->binding->name);
        json_add_text(item, "from", grant->binding->inherited_from ? grant->binding->inherited_from : ns->name);
        if (grant->is_void)
            cJSON_AddTrueToObject(item, "roleMissing");
    }
}

static void add_shares(cJSON *json, const struct ns *ns, const struct limit *limit)
{
    cJSON *list = cJSON_AddArrayToObject(json, "shares");
    g_autoptr(GArray) shares = ns_shares(ns, limit->resource);
    for (guint i = 0; i < shares->len; i++) {
        const struct share *share = &g_array_index(shares, struct share, i);
        g_autofree char *used = quantity_format(share->used);
        cJSON *item = json_append_object(list);
        json_add_text(item, "namespace", share->ns->name);
        json_add_text(item, "used", used);
    }
}

static void add_limits(cJSON *json, const struct ns *ns)
{
    cJSON_AddBoolToObject(json, "quotasInstalled", ns->forest->has_quotas);
    cJSON *list = cJSON_AddArrayToObject(json, "limits");
    g_autoptr(GArray) limits = ns_all_limits(ns);
    for (guint i = 0; i < limits->len; i++) {
        const struct limit *limit = &g_array_index(limits, struct limit, i);
        cJSON *item = json_append_object(list);
        json_add_text(item, "quota", limit->quota->name);
        json_add_text(item, "from", limit->quota->namespace);
        json_add_text(item, "kind", limit->quota->resource->kind);
        add_use(item, limit);
        cJSON_AddBoolToObject(item, "tightest", limit_is_tightest(limit, limits));
        bool is_hierarchical = limit->quota->resource == &HIERARCHICAL_QUOTAS;
        g_autoptr(GPtrArray) editors =
            is_hierarchical ? ns_quota_editors(forest_node(ns->forest, limit->quota->namespace)) : NULL;
        json_add_names(item, "editableBy", editors);
        if (is_hierarchical && same(limit->quota->namespace, ns->name) && !quota_is_scoped(limit->quota))
            add_shares(item, ns, limit);
    }
}

cJSON *description_json(const struct ns *ns)
{
    struct row row = row_alone(ns);
    cJSON *json = tree_entry_json(&row);
    g_autoptr(pair) annotations = ns_plain_meta(ns, META_ANNOTATION);
    cJSON_AddItemToObject(json, "namespaceAnnotations", pairs_to_map(annotations));
    add_place(json, ns);
    add_values(json, ns, META_LABEL);
    add_values(json, ns, META_ANNOTATION);
    add_flow(json, ns);
    add_modes(json, ns->forest);
    add_access(json, ns);
    add_limits(json, ns);
    json_add_caveats(json, ns->forest);
    return json;
}
