#include "model/changes/manifest.h"

#include "model/changes/kinds.h"
#include "model/forest/object_json.h"
#include "model/forest/release.h"
#include "model/plan/planner.h"

static void set_field(cJSON *object, const char *key, cJSON *value)
{
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
    cJSON_AddItemToObject(object, key, value);
}

/* Adds to a patch a null for each field of `former` that it lacks. */
static void add_removals(cJSON *patch, const cJSON *former)
{
    const cJSON *field;
    cJSON_ArrayForEach (field, former) {
        if (cJSON_IsObject(field) &&
            (!json_get(patch, field->string) || cJSON_IsObject(json_get(patch, field->string))))
            add_removals(json_section(patch, field->string), field);
        else if (field->string && !json_get(patch, field->string))
            cJSON_AddNullToObject(patch, field->string);
    }
}

static void drop_unchanged(cJSON *patch, const cJSON *current)
{
    for (cJSON *field = patch->child, *next = NULL; field; field = next) {
        next = field->next;
        const cJSON *object = json_get(current, field->string);
        if (cJSON_IsObject(field))
            drop_unchanged(field, object);
        if (cJSON_IsObject(field) ? !field->child : cJSON_Compare(field, object, true))
            cJSON_Delete(cJSON_DetachItemViaPointer(patch, field));
    }
}

static cJSON *patch_between(const struct object *current, const struct object *wanted)
{
    cJSON *patch = object_to_manifest(wanted);
    g_autoptr(cJSON) object = current ? object_to_manifest(current) : NULL;
    add_removals(patch, object);
    drop_unchanged(patch, object);
    return patch;
}

static cJSON *as_written(const struct declared *declared)
{
    cJSON *json = object_to_manifest(declared->object);
    const cJSON *spec = json_get(declared->json, "spec");
    if (cJSON_IsObject(spec) && same(declared->object->resource->group, HNC_GROUP))
        set_field(json, "spec", cJSON_Duplicate(spec, true));
    return json;
}

/* The fields that files would set if they meant to, and that HNC does not fill in. */
static cJSON *ownable_fields(const struct forest *forest, const struct object *current)
{
    cJSON *json = object_to_manifest(current);
    cJSON_DeleteItemFromObjectCaseSensitive(json, "metadata");
    cJSON_DeleteItemFromObjectCaseSensitive(json, "type");
    EACH_PAIR (annotation, current->meta[META_ANNOTATION])
        if (g_str_has_prefix(annotation->key, EXCEPTION_PREFIX))
            json_add_text(json_section(json_section(json, "metadata"), "annotations"), annotation->key, "");
    const struct ns *ns = current->resource == &HIERARCHIES ? forest_namespace(forest, current->namespace) : NULL;
    if (ns && ns_subnamespace_of(ns))
        cJSON_DeleteItemFromObjectCaseSensitive(json_get(json, "spec"), "parent");
    for (enum meta meta = 0; meta < META_COUNT && ns && ns_anchor(ns); meta++)
        cJSON_DeleteItemFromObjectCaseSensitive(json_get(json, "spec"), meta_field(meta));
    return json;
}

struct object *object_as_applied(const struct forest *forest, const struct declared *declared,
                                 const struct declared *former, bool owns_all)
{
    const struct object *written = declared->object;
    const struct object *current = forest_get(forest, written->resource, written->namespace, written->name);
    if (!current || current->inherited_from || written->inherited_from)
        return current && same(current->inherited_from, written->inherited_from) ? NULL : object_ref(written);
    g_autoptr(cJSON) patch = as_written(declared);
    g_autoptr(cJSON) before = former ? as_written(former) : NULL;
    g_autoptr(cJSON) owned = owns_all ? ownable_fields(forest, current) : NULL;
    add_removals(patch, before);
    add_removals(patch, owned);
    g_autoptr(cJSON) json = object_to_json(current);
    json_merge(json, patch);
    g_autoptr(object) wanted = object_from_json(written->resource, json);
    g_autoptr(cJSON) difference = patch_between(current, wanted);
    return difference->child ? g_steal_pointer(&wanted) : NULL;
}

const char *forged_tree_label(const struct forest *forest, const struct declared *declared)
{
    const struct object *written = declared->object;
    struct ns_labels labels = { .ns = forest_namespace(forest, written->name) };
    const cJSON *json = written->resource == &NAMESPACES ? declared->json : NULL;
    const cJSON *label;
    cJSON_ArrayForEach (label, json_get(json_get(json, "metadata"), "labels"))
        if (label->string && g_str_has_suffix(label->string, TREE_LABEL_SUFFIX) &&
            !(labels.ns && same(ns_labels_lookup(label->string, &labels), cJSON_GetStringValue(label))))
            return label->string;
    return NULL;
}

const char *included_label_refusal(const struct forest *forest, const struct object *namespace)
{
    const char *value = pairs_get(namespace->meta[META_LABEL], INCLUDED_NAMESPACE);
    if (value && forest_why_unmanaged(forest, namespace->name))
        return "it is excluded from HNC, so it may not have the label " INCLUDED_NAMESPACE;
    return value && !same(value, "true") ? "the label " INCLUDED_NAMESPACE " can only be \"true\"" : NULL;
}

static const char *secret_type(const struct object *secret)
{
    return secret->secret_type ? secret->secret_type : "Opaque";
}

static void judge_namespace(struct planner *planner, const struct object *wanted)
{
    const struct ns *ns = forest_namespace(planner->after, wanted->name);
    const char *manager = pairs_get(wanted->meta[META_ANNOTATION], MANAGED_BY);
    const char *parent = pairs_get(wanted->meta[META_ANNOTATION], SUBNAMESPACE_OF);
    if (namespace_name_error(wanted->name))
        plan_report(planner->plan, &CODE_INVALID_NAME, NULL, "its name %s", namespace_name_error(wanted->name));
    else if (ns && ns->parent && manager && *manager && !same(manager, HNC_GROUP))
        plan_report(planner->plan, &CODE_EXTERNAL, NULL, "it is a child of %s, and only a root can be managed by %s",
                    ns->parent->name, manager);
    else if (ns && !ns->unmanaged && parent && *parent && !same(parent, ns_parent_name(ns)))
        plan_report(planner->plan, &CODE_UNCHECKED_MOVE, NULL,
                    "editing subnamespace-of moves %s to %s without HNC's checks for cycles, conflicts and permissions",
                    ns->name, parent);
}

/* What the API server and HNC refuse of a manifest, and no other kind of change would send. */
static void judge_put(struct planner *planner, const struct object *current, const struct object *wanted)
{
    struct plan *plan = planner->plan;
    const struct resource *resource = wanted->resource;
    if (resource == &NAMESPACES)
        judge_namespace(planner, wanted);
    else if (wanted->namespace && !current && !forest_namespace(planner->after, wanted->namespace))
        plan_report(plan, &CODE_NOT_FOUND, NULL, "there is no namespace \"%s\"%s", wanted->namespace,
                    planner->live->partial ? " that you can see" : "");
    else if (current && current->inherited_from)
        plan_report(plan, &CODE_COPY, NULL,
                    "HNC has put a copy from %s there under the same name; rename one of the two",
                    current->inherited_from);
    else if (wanted->inherited_from)
        plan_report(plan, &CODE_COPY, NULL,
                    "only HNC may set the label " INHERITED_FROM "; keep just the source in Git");
    else if (current && resource == &ROLE_BINDINGS && !same(current->role, wanted->role))
        plan_report(plan, &CODE_IMMUTABLE, NULL, "its roleRef cannot change from %s; give the new binding another name",
                    current->role);
    else if (current && resource == &SECRETS && !same(secret_type(current), secret_type(wanted)))
        plan_report(plan, &CODE_IMMUTABLE, NULL, "its type cannot change from %s; give the new Secret another name",
                    secret_type(current));
    else if (resource == &HIERARCHICAL_QUOTAS && !planner->live->has_quotas)
        plan_report(plan, &CODE_NOT_INSTALLED, NULL, "hierarchical quotas are not installed in this cluster: %s",
                    forest_quota_caveat(planner->live));
}

static void plan_put(struct planner *planner, const struct change *change)
{
    const struct object *wanted = change->object;
    const struct object *current = forest_get(planner->after, wanted->resource, wanted->namespace, wanted->name);
    guint errors = planner->plan->errors;
    judge_put(planner, current, wanted);
    /* As a patch, since a Namespace that HNC will leave alone may be created too. */
    enum write_verb verb = current || wanted->resource == &NAMESPACES ? WRITE_PATCH : WRITE_CREATE;
    if (planner->plan->errors == errors)
        planner_write(planner, verb, wanted->resource, wanted->namespace, wanted->name, patch_between(current, wanted));
}

static void plan_prune(struct planner *planner, const struct change *change)
{
    static const char *const undeletable[] = { "default", "kube-system", "kube-public", NULL };
    const struct object *gone = change->object;
    const struct ns *ns = gone->resource == &NAMESPACES ? forest_namespace(planner->after, gone->name) : NULL;
    if (gone->resource == &HNC_CONFIGS || (ns && g_strv_contains(undeletable, ns->name))) {
        plan_report(planner->plan, &CODE_UNDELETABLE, NULL, "it can never be deleted; keep it in the files");
    } else if (ns && ns_anchor(ns)) {
        plan_report(planner->plan, &CODE_SUBNAMESPACE, NULL,
                    "it is a subnamespace, which can be deleted only by deleting its anchor in %s",
                    ns_subnamespace_of(ns));
    } else if ((ns && !ns->unmanaged) ||
               (gone->resource == &ANCHORS && same(anchor_state(planner->after, gone), STATE_OK))) {
        g_autoptr(change) deletion = change_new(&CHANGE_DELETE, gone->name);
        CHANGE_DELETE.plan(planner, deletion);
    } else if (planner_write(planner, WRITE_DELETE, gone->resource, gone->namespace, gone->name, NULL) && ns) {
        g_ptr_array_add(planner->plan->deleted, g_strdup(gone->name));
    }
}

static char *title(const struct change *change, const char *subject G_GNUC_UNUSED)
{
    g_autofree char *object = object_title(change->object);
    return g_strdup_printf("%s %s", change->type == &CHANGE_PUT ? "Apply" : "Prune", object);
}

const struct change_type CHANGE_PUT = { .title = title, .plan = plan_put };
const struct change_type CHANGE_PRUNE = { .title = title, .plan = plan_prune };
