#include "client/files/file_problems.h"

#include "client/text/input.h"
#include "model/base/variable.h"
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

static void name_other_file(struct diagnostic *conflict, const struct ns *taken)
{
    const struct object *other = taken && ns_anchor(taken) ? ns_anchor(taken) : NULL;
    if (!other && taken)
        other = taken->self;
    if (!other || !other->file)
        return;
    g_autofree char *title = object_title(other);
    g_autofree char *place = g_strdup_printf("; %s is defined at %s:%d", title, other->file, other->line);
    extend(conflict, place);
}

/* A command would change a cluster, and leave the files as they are. */
static void advise_edit(struct diagnostic *problem, const struct ns *ns)
{
    const struct object *object = problem->object;
    if (problem->code == &CODE_ANCHOR_CONFLICT)
        diagnostic_advise(problem,
                          "remove or rename one of the two, or annotate the Namespace with " SUBNAMESPACE_OF ": %s",
                          object->namespace);
    else if (problem->fix == FIX_DELETE_ANCHOR)
        diagnostic_advise(problem, "remove or rename the anchor");
    else if (problem->fix == FIX_MAKE_FULL)
        diagnostic_advise(problem, "remove the annotation " SUBNAMESPACE_OF " from Namespace %s", ns->name);
    else if (problem->fix == FIX_MAKE_ROOT)
        diagnostic_advise(problem, "change or remove spec.parent in the HierarchyConfiguration of %s", ns->name);
    else if (problem->fix == FIX_CREATE_ANCHOR)
        diagnostic_advise(problem, "add a SubnamespaceAnchor named %s in %s", ns->name, ns_subnamespace_of(ns));
    else if (problem->fix == FIX_DROP_KEY)
        diagnostic_advise(problem, "correct or remove %s in spec.%s", problem->subject, meta_field(problem->meta));
    else if (problem->fix == FIX_DROP_REFUSED_KEYS)
        diagnostic_advise(problem, "remove the key from the spec, or add it to the keys that HNC manages");
    else if (problem->fix == FIX_EDIT_EXCEPTION)
        diagnostic_advise(problem, "correct its " EXCEPTION_PREFIX " annotations");
    problem->fix = FIX_NONE;
}

static void add_hints(struct diagnostic *problem, const struct forest *forest, struct name_index *names)
{
    const struct ns *ns = forest_namespace(forest, problem->namespace);
    if (problem->code == &CODE_PARENT_MISSING && ns && ns->parent) {
        g_autofree char *elsewhere =
            g_strdup_printf(" (if it is defined elsewhere, give --existing %s)", ns->parent->name);
        extend(problem, forest->from_cluster ? "" : elsewhere);
        extend(problem, name_index_hint(names, ns->parent->name));
    } else if (problem->code == &CODE_ANCHOR_CONFLICT && problem->object) {
        name_other_file(problem, forest_namespace(forest, problem->object->name));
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
        struct diagnostic *problem = problems->pdata[i];
        const struct ns *ns = forest_namespace(forest, problem->namespace);
        if (is_due_to_variable(problem, forest)) {
            g_ptr_array_remove_index(problems, i);
            continue;
        }
        add_hints(problem, forest, names);
        if (!forest->from_cluster && ns && problem->object)
            advise_edit(problem, ns);
    }
}
