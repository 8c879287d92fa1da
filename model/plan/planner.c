#include "model/plan/planner.h"

#include "model/forest/object_json.h"
#include "model/hnc/admission.h"
#include "model/hnc/apply.h"
#include "model/hnc/reconcile.h"
#include "model/plan/records.h"

void planner_note(struct planner *planner, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(planner->plan->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void planner_note_loss(struct planner *planner, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(planner->plan->losses, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

bool planner_has_refused(const struct planner *planner)
{
    return ((const struct planned_step *)planner->plan->steps->pdata[planner->plan->at_step - 1])->refused;
}

const struct ns *planner_namespace(struct planner *planner, const char *name)
{
    const struct ns *ns = forest_namespace(planner->after, name);
    if (ns && ns->unreadable)
        plan_report(planner->plan, &CODE_UNREADABLE, name, "You cannot read %s, so a change to it cannot be previewed.",
                    name);
    else if (!ns)
        plan_report(planner->plan, &CODE_NOT_FOUND, name, "There is no namespace \"%s\"%s.", name,
                    planner->live->partial ? " in the part of the cluster that you can read" : "");
    return ns && !ns->unreadable ? ns : NULL;
}

const struct ns *planner_managed_namespace(struct planner *planner, const char *name)
{
    const struct ns *ns = planner_namespace(planner, name);
    g_autofree char *refusal = ns ? refusal_if_unmanaged(planner->after, name) : NULL;
    if (refusal)
        plan_report(planner->plan, &CODE_UNMANAGED, name, "%s", refusal);
    return refusal ? NULL : ns;
}

bool planner_may(const struct planner *planner, const char *verb, const struct resource *resource,
                 const char *namespace)
{
    return lookups_may(planner->lookups, verb, resource, namespace, NULL) != LOOKUP_FORBIDDEN;
}

const struct resource *planner_resource(struct planner *planner, const char *text)
{
    const struct resource *resource = rest_mapper_find(planner->live->rest_mapper, text);
    if (!resource)
        plan_report(planner->plan, &CODE_UNKNOWN_RESOURCE, text, "There is no resource called \"%s\".", text);
    else if (resource->cluster_scoped)
        plan_report(planner->plan, &CODE_CLUSTER_SCOPED, text, "%s are not namespaced, so they cannot propagate.",
                    resource->id);
    return resource && !resource->cluster_scoped ? resource : NULL;
}

const struct object *planner_real(const struct planner *planner, const struct resource *resource, const char *namespace,
                                  const char *name)
{
    const struct object identity = { .resource = resource, .namespace = (char *)namespace, .name = (char *)name };
    return forest_get(simulation_has_touched(planner->simulation, &identity) ? planner->after : planner->live, resource,
                      namespace, name);
}

/* Whether the server would judge a write differently before the earlier ones, and HNC, have done their work. */
static bool must_wait(const struct planner *planner, const struct object *target)
{
    const struct part *part = planner->part;
    if (planner->part_has_writes || simulation_has_touched(planner->simulation, target))
        return true;
    if (target->resource == &NAMESPACES && !forest_namespace(planner->after, target->name))
        return false; /* a new name is judged by itself */
    for (guint i = 0; i < part->depends_on->len; i++) {
        const struct part *earlier = planner->plan->parts->pdata[g_array_index(part->depends_on, guint, i)];
        if (earlier->step != part->step && (planner->is_resumed || earlier->first_write + earlier->write_count > 0))
            return true;
    }
    const char *parent = part->change->parent;
    if (forest_namespace(planner->after, parent) && !forest_namespace(planner->live, parent))
        return true;
    const struct ns *was = forest_namespace(planner->before, target->namespace);
    const struct ns *is = forest_namespace(planner->after, target->namespace);
    if (!is || !was || !forest_namespace(planner->live, target->namespace))
        return is != NULL;
    return target->resource == &HIERARCHIES && !ns_halted_by(was) != !ns_halted_by(is);
}

/* The write's subject and all below it, whose nodes may not survive the write. */
static GPtrArray *names_reached(const struct forest *forest, const struct write *write)
{
    GPtrArray *names = g_ptr_array_new_with_free_func((GDestroyNotify)interned_unref);
    const struct ns *ns = forest_node(forest, object_subject(write->target));
    g_autoptr(GPtrArray) subtree = ns ? ns_subtree(ns) : NULL;
    EACH_ITEM (const struct ns, member, subtree)
        g_ptr_array_add(names, (char *)interned_ref(member->name));
    if (!ns)
        g_ptr_array_add(names, (char *)intern(object_subject(write->target)));
    return names;
}

/* Returns all that follows from the write. */
static GPtrArray *carry_out(struct planner *planner, const struct write *write)
{
    const struct baseline *before = simulation_mark(planner->simulation, MARK_WRITE);
    bool shapes_tree = resource_shapes_tree(write->target->resource);
    g_autoptr(GPtrArray) reached = shapes_tree ? names_reached(planner->after, write) : NULL;
    write_apply(write, planner->after);
    if (write->target->resource == &HNC_CONFIGS)
        reconcile(planner->after);
    else if (shapes_tree)
        reconcile_among(planner->after, reached);
    else
        reconcile_copies(planner->after, write->target);
    GPtrArray *effects = baseline_effects(before, planner->simulation);
    dependencies_note_write(planner->dependencies, write->part, write, before, effects);
    if (shapes_tree)
        warn_of_races(planner, before->forest, reached);
    return effects;
}

static void add_write(struct planner *planner, struct write *write, GPtrArray *effects)
{
    g_ptr_array_add(planner->plan->writes, write);
    g_ptr_array_add(planner->plan->write_effects, effects);
    planner->part->write_count++;
    planner->part_has_writes = true;
}

/* Takes both JSON values. */
static struct write *write_for_part(struct planner *planner, enum write_verb verb, const struct object *target,
                                    cJSON *patch, cJSON *manifest)
{
    bool deferred = must_wait(planner, target);
    const struct forest *forest = deferred ? planner->after : planner->live;
    struct write *write =
        write_new(verb, target, forest_get(forest, target->resource, target->namespace, target->name), patch);
    write->manifest = manifest;
    write->part = planner->plan->parts->len - 1;
    write->deferred = deferred;
    return write;
}

/* Takes the write. */
static bool try_write(struct planner *planner, struct write *write)
{
    /* A write that changes nothing is judged too, as HNC would judge it, unless an earlier run has made it. */
    bool was_made = planner->is_resumed && write->verb == WRITE_PATCH && write_is_done(write, write->base);
    g_autoptr(GPtrArray) refusals =
        write->target && !was_made ? refusals_of_write(planner->after, write) : diagnostics_new();
    EACH_ITEM (const struct diagnostic, refusal, refusals)
        plan_report(planner->plan, refusal->code, refusal->subject, "%s", refusal->message);
    if (refusals->len || !write->target || write_is_done(write, write->base)) {
        write_free(write);
        return refusals->len == 0;
    }
    add_write(planner, write, carry_out(planner, write));
    return true;
}

static bool refuse_if_replaced(struct planner *planner, const struct object *current)
{
    const cJSON *record = change_record(planner->part->change, current->resource, current->namespace, current->name);
    if (!record_is(record, RECORD_CREATED) || planner_is_recorded(planner, record, current))
        return false;
    g_autofree char *title = object_title(current);
    plan_report(planner->plan, &CODE_REMADE, current->name,
                "%s has since been deleted and created again, so it is not the object that the change created.", title);
    return true;
}

/* Merging a patch that changes no value could still alter the manifest, for instance by dropping an empty list. */
static void merge_if_different(const struct resource *resource, cJSON *manifest, const cJSON *patch)
{
    g_autoptr(object) recorded = object_from_json(resource, manifest);
    struct write *write = recorded ? write_new(WRITE_PATCH, recorded, recorded, cJSON_Duplicate(patch, true)) : NULL;
    if (!write || !write_is_done(write, recorded))
        json_merge(manifest, patch);
    write_free(write);
}

bool planner_write(struct planner *planner, enum write_verb verb, const struct resource *resource,
                   const char *namespace, const char *name, cJSON *patch)
{
    g_autoptr(object) target = object_new(resource, namespace, name);
    const struct object *current = forest_get(planner->after, resource, namespace, name);
    if (current && !patch && refuse_if_replaced(planner, current))
        return false;
    /* HNC may be the first to create a HierarchyConfiguration, so that is only ever patched. */
    cJSON *manifest = patch && !current && resource != &HIERARCHIES
                          ? planner_recorded_manifest(planner, resource, namespace, name)
                          : NULL;
    if (manifest) {
        merge_if_different(resource, manifest, patch);
        cJSON_Delete(patch);
        patch = cJSON_Duplicate(manifest, true);
    }
    return try_write(planner, write_for_part(planner, verb, target, patch, manifest));
}

bool planner_patch(struct planner *planner, const struct resource *resource, const char *namespace, const char *name,
                   cJSON *patch)
{
    const cJSON *record = change_record(planner->part->change, resource, namespace, name);
    const struct object *current = forest_get(planner->after, resource, namespace, name);
    if (current && record_is(record, RECORD_PATCHED) && cJSON_IsObject(json_get(record, "before"))) {
        g_autoptr(cJSON) json = object_to_json(current);
        g_autoptr(cJSON) now = json_touched(json, json_get(record, "before"));
        if (cJSON_Compare(now, json_get(record, "after"), true)) {
            cJSON_Delete(patch);
            patch = cJSON_Duplicate(json_get(record, "before"), true);
        }
    }
    return planner_write(planner, WRITE_PATCH, resource, namespace, name, patch);
}

/* The forest keeps no owners and not every annotation, so this reads the object itself. */
static bool lacks_metadata(const struct planner *planner, const struct object *target, const cJSON *wanted)
{
    const struct object *live = forest_get(planner->live, target->resource, target->namespace, target->name);
    if (!live || simulation_has_touched(planner->simulation, target))
        return true;
    const cJSON *whole = lookup_object(
        lookups_get(planner->lookups, (struct query){ target->resource, target->namespace, .name = target->name }));
    g_autoptr(cJSON) known = whole ? NULL : object_to_json(live);
    g_autoptr(cJSON) present = json_touched(json_get(whole ? whole : known, "metadata"), wanted);
    return !cJSON_Compare(present, wanted, true);
}

void planner_add_metadata(struct planner *planner, const struct resource *resource, const char *namespace,
                          const char *name, const cJSON *metadata)
{
    g_autoptr(object) target = object_new(resource, namespace, name);
    g_autoptr(cJSON) patch = cJSON_CreateObject();
    cJSON *wanted = json_section(patch, "metadata");
    for (const char *const *key = (const char *const[]){ "labels", "annotations", "ownerReferences", NULL }; *key;
         key++)
        if (json_get(metadata, *key))
            json_add_filled(wanted, *key, cJSON_Duplicate(json_get(metadata, *key), true));
    if (!wanted->child || !lacks_metadata(planner, target, wanted))
        return;
    cJSON *manifest = object_to_manifest(target);
    json_merge(manifest, patch);
    struct write *write = write_for_part(planner, WRITE_PATCH, target, g_steal_pointer(&patch), manifest);
    add_write(planner, write, carry_out(planner, write));
}

bool planner_create(struct planner *planner, const struct resource *resource, cJSON *manifest)
{
    const cJSON *metadata = json_get(manifest, "metadata");
    g_autoptr(object) target = object_new(resource, json_text(metadata, "namespace"), json_text(metadata, "name"));
    return try_write(planner, write_for_part(planner, WRITE_CREATE, target, cJSON_Duplicate(manifest, true), manifest));
}

void planner_write_untracked(struct planner *planner, enum write_verb verb, const struct object *target,
                             const cJSON *current, cJSON *body, bool deferred)
{
    struct write *write = write_new_untracked(verb, target, current, body);
    write->part = planner->plan->parts->len - 1;
    write->deferred = deferred;
    add_write(planner, write, g_ptr_array_new());
}

void planner_let_deletion_finish(struct planner *planner, const struct object *deleting)
{
    struct write *write = write_new(WRITE_DELETE, deleting, deleting, NULL);
    write->part = planner->plan->parts->len - 1;
    g_ptr_array_unref(carry_out(planner, write));
    write_free(write);
}

void planner_undo_with(struct planner *planner, struct change *inverse)
{
    change_free(planner->part->inverse);
    planner->part->inverse = inverse;
}
