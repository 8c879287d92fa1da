#include "model/plan/awaited_status.h"

#include "model/forest/hierarchy.h"
#include "model/forest/object_json.h"
#include "model/hnc/access.h"
#include "model/hnc/apply.h"
#include "model/hnc/excerpt.h"
#include "model/hnc/reconcile.h"
#include "model/plan/effects.h"
#include "model/plan/resume.h"
#include "model/plan/simulation.h"

static bool event_concerns(const struct object *event, const struct object *object)
{
    g_autofree char *reference = g_strconcat(object->resource->kind, "/", object->name, NULL);
    return same(event->concerns, reference);
}

const char *hnc_complaint_about(const struct ns *ns, const struct object *object)
{
    EACH_VALUE (const struct object, held, ns && object ? ns->objects : NULL)
        if (held->resource == &EVENTS && event_concerns(held, object))
            return held->conditions->message;
    return NULL;
}

static bool is_due_for(const struct effect *effect, const struct change *part, const struct forest *live,
                       const struct forest *due)
{
    const struct ns *ns = forest_namespace(live, effect->namespace);
    const char *subject = effect->kind == EFFECT_ANCHOR ? effect->key : effect->namespace;
    if (effect_deletes_namespace(effect))
        return true;
    if ((ns && ns->self->deleting) || hnc_complaint_about(ns, effect->subject))
        return false;
    if (!part->namespace)
        return effect->subject && effect->subject->resource == change_resource(part, live);
    return same(subject, part->namespace) ||
           (forest_node(due, part->namespace) &&
            ns_is_within(forest_node(due, subject), forest_node(due, part->namespace)));
}

GPtrArray *effects_outstanding(const struct forest *live, const struct change *part)
{
    g_autoptr(forest) seen = excerpt_for(live, part);
    g_autoptr(forest) due = forest_clone(seen);
    const struct ns *ns = forest_namespace(due, part->namespace);
    const struct object *going = ns && !part->parent ? ns_going_by(ns) : NULL;
    if (part->parent)
        going = forest_get(due, &ANCHORS, part->parent, part->namespace);
    if (part->type == &CHANGE_DELETE && going && going->deleting) {
        struct write *deletion = write_new(WRITE_DELETE, going, going, NULL);
        write_apply(deletion, due);
        write_free(deletion);
    }
    reconcile(due);
    GPtrArray *effects = effects_between(seen, due);
    for (guint i = effects->len; i-- > 0;)
        if (!is_due_for(effects->pdata[i], part, live, due))
            g_ptr_array_remove_index(effects, i);
    return effects;
}

static bool has_its_tree_labels(const struct ns *ns)
{
    const struct ns *parent = ns_inherits_from(ns);
    guint64 own = tree_label_hash(ns->name, strlen(ns->name), 0);
    if (ns->unreadable || ns->unmanaged || ns->self->deleting || ns_external_manager(ns))
        return true;
    if (ns_own_halt(ns) || !ns->parent)
        return ns->self->tree_labels == own || ns_is_out_of_sight(ns->parent);
    if (!parent || parent->unreadable)
        return same(ns->self->labelled_parent, ns->parent->name);
    return ns->self->tree_labels == parent->self->tree_labels * TREE_LEVEL_FACTOR + own;
}

static char *tree_labels_awaited(const struct ns *top)
{
    g_autoptr(GPtrArray) subtree = ns_subtree(top);
    EACH_ITEM (const struct ns, ns, subtree)
        if (!has_its_tree_labels(ns))
            return g_strdup_printf("the tree labels of %s", ns->name);
    return NULL;
}

static bool status_shows_mode(const struct forest *live, const struct resource *resource)
{
    g_autoptr(cJSON) config = object_to_json(live->config);
    const char *shown = NULL;
    const cJSON *entry;
    cJSON_ArrayForEach (entry, json_get(json_get(config, "status"), "resources")) {
        const char *group = json_text(entry, "group");
        if (same(json_text(entry, "resource"), resource->name) && same(group ? group : "", resource->group))
            shown = json_text(entry, "mode");
    }
    return same(shown, forest_mode_entry(live, resource) ? forest_mode(live, resource) : NULL);
}

static bool edits_anchor(const struct ns *ns, const struct change *part)
{
    return ns && ns_anchor(ns) && (part->edits[META_LABEL] || part->edits[META_ANNOTATION]);
}

/* A copy whose subjects change is no effect. */
static char *subjects_awaited(const struct ns *ns, const char *role)
{
    g_autoptr(GPtrArray) copies = ns_binding_copies(ns, role);
    EACH_ITEM (const struct object, copy, copies) {
        const struct object *source = forest_get(ns->forest, &ROLE_BINDINGS, ns->name, copy->name);
        if (source && !pairs_equal(source->subjects, copy->subjects))
            return g_strdup_printf("the subjects of RoleBinding %s in %s", copy->name, copy->namespace);
    }
    return NULL;
}

static bool binding_leaves_sign(const struct forest *live, const struct change *part, const GPtrArray *effects)
{
    EACH_ITEM (const struct effect, effect, effects)
        if (!same(effect->namespace, part->namespace))
            return true;
    const struct ns *ns = effects->len ? NULL : forest_namespace(live, part->namespace);
    g_autoptr(GPtrArray) copies = ns ? ns_binding_copies(ns, part->role) : NULL;
    return copies && copies->len;
}

char *awaited_status(const struct forest *live, const struct change *part)
{
    const struct resource *resource = part->type == &CHANGE_MODE ? change_resource(part, live) : NULL;
    if (resource && live->config && !status_shows_mode(live, resource))
        return g_strdup_printf("the HNCConfiguration's status of %s", resource->id);
    const struct ns *ns = forest_namespace(live, part->namespace);
    if (!ns || ns->unreadable || ns->self->deleting)
        return NULL;
    if (part->type == &CHANGE_REVOKE)
        return subjects_awaited(ns, part->role);
    const struct object *quota =
        part->type == &CHANGE_QUOTA ? forest_get(live, &HIERARCHICAL_QUOTAS, ns->name, part->name) : NULL;
    if (quota && quota->status_lags)
        return g_strdup_printf("the status of quota %s in %s", quota->name, ns->name);
    for (enum meta meta = 0; meta < META_COUNT && edits_anchor(ns, part); meta++)
        if (!pairs_equal(ns->hierarchy ? ns->hierarchy->own[meta] : NULL, ns_anchor(ns)->own[meta]))
            return g_strdup_printf("the HierarchyConfiguration of %s, from its anchor", ns->name);
    return part->type == &CHANGE_MOVE || part->type == &CHANGE_CREATE ? tree_labels_awaited(ns) : NULL;
}

bool part_leaves_sign(const struct forest *live, const struct change *part, const GPtrArray *effects)
{
    const struct change_type *type = part->type;
    if (part->role)
        return binding_leaves_sign(live, part, effects);
    EACH_ITEM (const struct effect, effect, effects)
        if (effect->kind != EFFECT_CASCADE && effect->kind != EFFECT_EXCEPTION && effect->kind != EFFECT_QUOTA)
            return true;
    return type == &CHANGE_MOVE || type == &CHANGE_MODE || (type == &CHANGE_QUOTA && !part->remove) ||
           edits_anchor(forest_namespace(live, part->namespace), part);
}
