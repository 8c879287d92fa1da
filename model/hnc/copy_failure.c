#include "model/hnc/copy_failure.h"

#include "model/forest/hierarchy.h"
#include "model/hnc/progress.h"
#include "model/hnc/propagation.h"

/* HNC reports a failure twice: on the copy, and on the source. Each names the other's namespace after these words. */
#define ORIGIN "from source namespace \""
#define DESTINATION "to destination namespace \""
#define REASON_FOLLOWS "\": "

const struct object *ns_due_source(const struct ns *ns, const struct resource *resource, const char *name)
{
    const struct object *highest = NULL;
    for (const struct ns *above = ns_inherits_from(ns); above; above = ns_inherits_from(above)) {
        const struct object *source = forest_get(ns->forest, resource, above->name, name);
        if (!source || source->inherited_from)
            continue;
        g_autoptr(copy_rule) rule = copy_rule_new(ns->forest, source);
        if (copy_rule_reaches(rule, ns) || (rule->barrier_is_assumed && !highest))
            highest = source;
    }
    return highest;
}

static const char *event_object_name(const struct object *event)
{
    return strchr(event->concerns, '/') + 1;
}

/* An event names only the kind, and several groups may have it. HNC touches none that is in Ignore mode. */
static const struct resource *event_resource(const struct forest *forest, const struct object *event)
{
    g_autofree char *kind = g_strndup(event->concerns, strcspn(event->concerns, "/"));
    EACH_ITEM (const struct resource, resource, rest_mapper_resources(forest->rest_mapper))
        if (same(resource->kind, kind) &&
            (!same(forest_mode(forest, resource), MODE_IGNORE) || !forest_knows_mode(forest, resource)))
            return resource;
    return NULL;
}

/* The name that follows those words in the message, or NULL. */
static char *quoted_after(const struct object *event, const char *words)
{
    const char *found = strstr(event->conditions->message, words);
    return found ? g_strndup(found + strlen(words), strcspn(found + strlen(words), "\"")) : NULL;
}

static const struct ns *destination(const struct forest *forest, const struct object *event)
{
    if (same(event->conditions->reason, EVENT_CANNOT_UPDATE))
        return forest_namespace(forest, event->namespace);
    g_autofree char *name = quoted_after(event, DESTINATION);
    return forest_namespace(forest, name);
}

/* HNC's next try succeeds after a race with another writer, or once a new namespace's quota has been counted. */
static bool is_transient(const struct object *event, const struct ns *ns)
{
    const char *message = event->conditions->message;
    return strstr(message, "the object has been modified") ||
           (strstr(message, "status unknown for quota") && forest_is_recent(ns->forest, ns->self->since));
}

/* Resource versions grow with every write to one etcd. Events may be kept in an etcd of their own, so an event that
 * names the source's present version counts too. */
static bool update_still_fails(const struct copy_failure *failure)
{
    guint64 source = object_version(failure->source);
    guint64 copy = object_version(failure->copy);
    bool is_behind = copy < source || !same(failure->copy->inherited_from, failure->source->namespace);
    return is_behind &&
           (object_version(failure->event) > MAX(source, copy) || failure->event->concerns_version == source);
}

/* For a tenant. `origin` is a namespace's name, or NULL. */
static bool is_out_of_sight(const struct forest *forest, const char *origin)
{
    const struct ns *ns = forest_namespace(forest, origin);
    return origin && (ns ? ns->unreadable : forest->partial);
}

/* Without the source, the event stands unless the copy has been written since. */
static const struct code *judge_by_event(const struct copy_failure *failure)
{
    const struct forest *forest = failure->ns->forest;
    g_autofree char *origin = quoted_after(failure->event, ORIGIN);
    if (!is_out_of_sight(forest, origin) || !mode_propagates(forest_mode(forest, failure->resource)) ||
        forest_why_unreadable(forest, failure->resource))
        return NULL;
    if (!failure->copy)
        return &CODE_COPY_MISSING;
    return object_version(failure->event) > object_version(failure->copy) ? &CODE_COPY_STALE : NULL;
}

bool copy_failure_read(struct copy_failure *failure, const struct forest *forest, const struct object *event)
{
    const struct ns *ns = destination(forest, event);
    if (!ns || ns->unmanaged || ns->unreadable || ns->self->deleting || ns_halted_by(ns) || is_transient(event, ns))
        return false;
    const struct resource *resource = event_resource(forest, event);
    if (!resource)
        return false;
    const struct object *copy = forest_get(forest, resource, ns->name, event_object_name(event));
    if (copy && copy->inherited_from && event->resource_version && !copy->resource_version)
        copy = NULL; /* reconcile() has filled it in, and the cluster lacks it */
    const char *name = event_object_name(event);
    *failure = (struct copy_failure){ NULL, ns, resource, name, ns_due_source(ns, resource, name), copy, event };
    bool removes = strstr(event->conditions->message, "Could not remove") != NULL;
    if (removes && copy && copy->inherited_from && !failure->source && !is_out_of_sight(forest, copy->inherited_from))
        failure->code = &CODE_COPY_ORPHANED;
    else if (!removes && failure->source && !copy)
        failure->code = &CODE_COPY_MISSING;
    else if (!removes && failure->source && update_still_fails(failure))
        failure->code = &CODE_COPY_STALE;
    else if (!removes && !failure->source)
        failure->code = judge_by_event(failure);
    return failure->code != NULL;
}

char *copy_failure_reason(const struct copy_failure *failure)
{
    const char *message = failure->event->conditions->message;
    const char *words = strstr(message, REASON_FOLLOWS);
    char *reason = g_strdup(words ? words + strlen(REASON_FOLLOWS) : message);
    if (g_str_has_suffix(reason, "."))
        reason[strlen(reason) - 1] = '\0';
    return reason;
}

static int compare_failures(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    const struct copy_failure *left = a;
    const struct copy_failure *right = b;
    int order = strcmp(left->ns->name, right->ns->name);
    order = order ? order : strcmp(left->resource->id, right->resource->id);
    return order ? order : strcmp(left->name, right->name);
}

GTree *copy_failures_new(void)
{
    return g_tree_new_full(compare_failures, NULL, NULL, g_free);
}

void copy_failures_add(GTree *failures, const struct forest *forest, const struct object *event)
{
    struct copy_failure failure;
    if (!copy_failure_read(&failure, forest, event))
        return;
    const struct copy_failure *known = g_tree_lookup(failures, &failure);
    if (known && object_version(known->event) > object_version(event))
        return;
    struct copy_failure *added = g_memdup2(&failure, sizeof failure);
    g_tree_replace(failures, added, added);
}

const struct copy_failure *copy_failures_find(GTree *failures, const struct ns *ns, const struct object *object)
{
    return g_tree_lookup(failures,
                         &(struct copy_failure){ .ns = ns, .resource = object->resource, .name = object->name });
}

bool event_is_about_copy(const struct object *event)
{
    return same(event->conditions->reason, EVENT_CANNOT_UPDATE) || strstr(event->conditions->message, DESTINATION);
}

bool event_is_current(const struct forest *forest, const struct object *event)
{
    struct copy_failure failure;
    if (event_is_about_copy(event))
        return copy_failure_read(&failure, forest, event);
    const struct resource *resource = event_resource(forest, event);
    const struct object *object =
        resource ? forest_get(forest, resource, event->namespace, event_object_name(event)) : NULL;
    if (!object)
        return resource && forest_why_unreadable(forest, resource);
    if (same(event->conditions->reason, EVENT_CANNOT_PROPAGATE))
        return object->has_finalizers;
    g_autoptr(copy_rule) rule = copy_rule_new(forest, object);
    return rule->error_text != NULL;
}
