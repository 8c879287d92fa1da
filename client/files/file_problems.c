#include "client/files/file_problems.h"

#include "client/text/input.h"
#include "model/forest/hierarchy.h"
#include "model/forest/typos.h"
#include "model/hnc/inheritance.h"
#include "model/hnc/propagation.h"

static bool is_due_to_variable(const struct diagnostic *problem, const struct forest *forest)
{
    const struct ns *ns = forest_namespace(forest, problem->namespace);
    const struct object *object = problem->object;
    const char *exception = NULL;
    if (!ns || !object)
        return false;
    if (problem->fix == FIX_EDIT_EXCEPTION)
        object_exception(object, &exception);
    if (problem->code == &CODE_INVALID_NAME)
        return is_unresolved(ns->name);
    if (problem->code == &CODE_ILLEGAL_MANAGED_LABEL || problem->code == &CODE_ILLEGAL_MANAGED_ANNOTATION)
        return is_unresolved(
            ns_illegal_key(ns, problem->code == &CODE_ILLEGAL_MANAGED_LABEL ? META_LABEL : META_ANNOTATION));
    if (problem->fix == FIX_DROP_KEY)
        return is_unresolved(pairs_get(ns_spec_meta(ns, problem->meta), problem->subject));
    if (problem->fix == FIX_DELETE_ANCHOR)
        return is_unresolved(object->name);
    return is_unresolved(exception);
}

static void extend(struct diagnostic *problem, const char *more)
{
    text_replace(&problem->message, g_strconcat(problem->message, more, NULL));
}

static void add_hints(struct diagnostic *problem, const struct forest *forest, struct name_index *names)
{
    const struct ns *ns = forest_namespace(forest, problem->namespace);
    if (problem->code == &CODE_PARENT_MISSING && ns && ns->parent) {
        g_autofree char *elsewhere =
            g_strdup_printf(" (if it is kept elsewhere, give --existing %s)", ns->parent->name);
        extend(problem, forest->from_cluster ? "" : elsewhere);
        extend(problem, name_index_hint(names, ns->parent->name));
    } else if (problem->code == &CODE_UNKNOWN_NAMESPACE && problem->object) {
        g_autoptr(copy_rule) rule = copy_rule_new(forest, problem->object);
        g_auto(GStrv) named = rule->tree_select ? selector_namespaces(rule->tree_select) : NULL;
        for (char **name = named; name && *name; name++)
            extend(problem, forest_namespace(forest, *name) ? "" : name_index_hint(names, *name));
    }
}

void problems_adapt_to_files(GPtrArray *problems, const struct forest *forest)
{
    g_autoptr(name_index) names = name_index_new(forest);
    for (guint i = problems->len; i-- > 0;) {
        if (is_due_to_variable(problems->pdata[i], forest))
            g_ptr_array_remove_index(problems, i);
        else
            add_hints(problems->pdata[i], forest, names);
    }
}
