#include "model/hnc/progress.h"

#include "model/forest/hierarchy.h"

bool forest_is_recent(const struct forest *forest, gint64 time)
{
    return forest->read_at && time && forest->read_at - time < TIMEOUT_SECONDS;
}

bool anchor_seems_failed(const struct forest *forest, const struct object *anchor)
{
    return same(anchor->state, STATE_MISSING) && !anchor->deleting && !forest_namespace(forest, anchor->name);
}

/* HNC writes Missing after it has tried to create the namespace, even with success, and Ok only in its next round. */
bool anchor_is_pending(const struct forest *forest, const struct object *anchor)
{
    if (!forest->read_at || anchor->deleting || same(anchor->state, STATE_OK))
        return false;
    const char *state = anchor_state(forest, anchor);
    if (!same(state, STATE_MISSING))
        return same(state, STATE_OK);
    /* A tenant sees a new namespace only once the RoleBindings have reached it. */
    return !anchor->state || (forest->partial && forest_is_recent(forest, anchor->since));
}

bool condition_is_outdated(const struct ns *ns, const char *reason)
{
    if (!ns->forest->read_at)
        return false;
    if (same(reason, PARENT_MISSING))
        return ns->parent && ns->parent->self && !ns->parent->unmanaged;
    if (same(reason, ANCESTOR_HALTED))
        return !ns->forest->partial && ns->parent && !ns_condition(ns->parent, ACTIVITIES_HALTED) && !ns_halted_by(ns);
    return same(reason, ANCHOR_MISSING) && ns_anchor(ns);
}

gint64 forest_last_creation(const struct forest *forest)
{
    gint64 latest = 0;
    EACH_VALUE (const struct ns, ns, forest->nodes)
        if (ns->claims && ns->self && !ns->self->deleting)
            latest = MAX(latest, ns->self->since);
    return latest;
}
