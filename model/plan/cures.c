#include "model/plan/cures.h"

#include "model/forest/hierarchy.h"
#include "model/forest/names.h"
#include "model/hnc/inheritance.h"

static bool is_refused_entry(const struct ns *ns, enum meta meta, const struct pair *pair)
{
    return !forest_manages_key(ns->forest, meta, pair->key) || (meta == META_LABEL && label_value_fault(pair->value));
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

struct change *problem_fix(const struct problem *problem, const struct forest *forest)
{
    const struct ns *ns = forest_namespace(forest, problem->namespace);
    struct change *fix = NULL;
    switch (ns ? problem->cure : CURE_NONE) {
    case CURE_MAKE_FULL:
        fix = change_new(&CHANGE_CONVERT, ns->name);
        fix->full = true;
        break;
    case CURE_MAKE_ROOT:
        return without_refused_entries(&CHANGE_MOVE, ns);
    case CURE_DROP_REFUSED_KEYS:
        return without_refused_entries(&CHANGE_META, ns);
    case CURE_DROP_KEY:
        fix = change_new(&CHANGE_META, ns->name);
        pairs_set(&fix->edits[problem->meta], problem->key, NULL);
        break;
    case CURE_CREATE_ANCHOR:
        fix = change_recreating(ns);
        fix->full = false;
        break;
    case CURE_DELETE_ANCHOR:
        fix = change_new(&CHANGE_DELETE, problem->object->name);
        fix->parent = g_strdup(ns->name);
        break;
    case CURE_EDIT_EXCEPTION:
        return change_keeping_exception(problem->object);
    case CURE_NONE:
        break;
    }
    return fix;
}
