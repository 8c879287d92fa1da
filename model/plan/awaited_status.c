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
    EACH_VALUE (const struct object, found, ns && object ? ns->objects : NULL)
        if (found->resource == &EVENTS && event_concerns(found, object))
            return found->conditions->message;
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
    g_autoptr(GPtrArray) only = g_ptr_array_new();
    g_ptr_array_add(only, (void *)part);
    g_autoptr(forest) seen = excerpt_for(live, only);
    g_autoptr(forest) due = forest_clone(seen);
    const struct ns *ns = forest_namespace(due, part->namespace);
    const struct object *going = ns && !part->parent ? ns_going_by(ns) : NULL;
    if (part->parent)
        going = forest_get(due, &ANCHORS, part->parent, part->namespace);
    if (change_has(part, DELETES_NAMESPACE | DELETES_ANCHOR) && going && going->deleting) {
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

const struct ns *ns_with_status(const struct forest *live, const char *name)
{
    const struct ns *ns = forest_namespace(live, name);
    return ns && !ns->unreadable && !ns->self->deleting ? ns : NULL;
}
