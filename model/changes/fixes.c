#include "model/changes/fixes.h"

#include "model/base/names.h"
#include "model/changes/kinds.h"
#include "model/forest/hierarchy.h"
#include "model/hnc/inheritance.h"
#include "model/hnc/write.h"

static bool is_refused_entry(const struct ns *ns, enum meta meta, const struct pair *pair)
{
    return !forest_manages_key(ns->forest, meta, pair->key) || (meta == META_LABEL && label_value_error(pair->value));
}

static struct change *without_refused_entries(const struct change_type *type, const struct ns *ns)
{
    struct change *fix = change_new(type, ns->name);
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        EACH_PAIR (pair, ns_spec_meta(ns, meta))
            if (is_refused_entry(ns, meta, pair))
                pairs_set(&fix->edits[meta], pair->key, NULL);
    return fix;
}

struct change *problem_fix(const struct diagnostic *problem, const struct forest *forest)
{
    const struct ns *ns = forest_namespace(forest, problem->namespace);
    struct change *fix = NULL;
    switch (ns ? problem->fix : FIX_NONE) {
    case FIX_MAKE_FULL:
        fix = change_new(&CHANGE_CONVERT, ns->name);
        fix->full = true;
        break;
    case FIX_MAKE_ROOT:
        return without_refused_entries(&CHANGE_MOVE, ns);
    case FIX_DROP_REFUSED_KEYS:
        return without_refused_entries(&CHANGE_META, ns);
    case FIX_DROP_KEY:
        fix = change_new(&CHANGE_META, ns->name);
        pairs_set(&fix->edits[problem->meta], problem->subject, NULL);
        break;
    case FIX_CREATE_ANCHOR:
        fix = change_recreating(ns);
        fix->full = false;
        break;
    case FIX_DELETE_ANCHOR:
        fix = change_new(&CHANGE_DELETE_ANCHOR, problem->object->name);
        fix->parent = g_strdup(ns->name);
        break;
    case FIX_EDIT_EXCEPTION:
        return change_keeping_exception(problem->object);
    case FIX_MOVE:
        fix = without_refused_entries(&CHANGE_MOVE, ns);
        fix->parent = g_strdup(problem->subject);
        break;
    case FIX_REANCHOR:
        fix = change_new(&CHANGE_MOVE, object_subject(problem->object));
        fix->parent = g_strdup(problem->subject);
        fix->reanchor = true;
        break;
    case FIX_NONE:
        break;
    }
    return fix;
}

bool change_sets_parent(const struct change *change)
{
    return change->type == &CHANGE_MOVE || change->type == &CHANGE_CREATE || change->type == &CHANGE_CLONE;
}
