#include "tui/form.h"

#include "model/changes/kinds.h"
#include "model/forest/hierarchy.h"
#include "model/hnc/admission.h"

enum { PARENT, REANCHOR, CONFLICTS };
enum { MOST_CONFLICT_CHECKS = 20000 }; /* candidates times moved namespaces */

/* The names of the namespaces that would move. */
static GHashTable *moved_subtrees(const struct form *form)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (const struct change *part = form->seed; part; part = part->next) {
        const struct ns *top = forest_namespace(form_forest(form), part->namespace);
        g_autoptr(GPtrArray) subtree = top && !g_hash_table_contains(names, top->name) ? ns_subtree(top) : NULL;
        EACH_ITEM (const struct ns, ns, subtree)
            g_hash_table_add(names, (char *)ns->name);
    }
    return names;
}

static bool is_refused(const struct ns *moved, const struct ns *parent)
{
    g_autoptr(GPtrArray) refusals = refusals_of_parent(moved, parent->name);
    return refusals->len > 0;
}

/* The current parent comes first unless it is the problem, so that the form opens on no change. In a large forest,
 * conflicts are checked only for the rows on screen, and do not affect the order. */
static void list_parents(struct form *form, GPtrArray *valid, GPtrArray *others)
{
    const struct forest *forest = form_forest(form);
    const struct ns *moved = forest_namespace(forest, form->seed->namespace);
    const struct ns *current = moved && !ns_own_halt(moved) ? moved->parent : NULL;
    g_autoptr(GHashTable) below = moved_subtrees(form);
    bool checks_conflicts = moved && forest->namespace_count * g_hash_table_size(below) <= MOST_CONFLICT_CHECKS;
    if (current)
        g_ptr_array_add(valid, (char *)current->name);
    g_ptr_array_add(current && ns_subnamespace_of(moved) ? others : valid, "");
    EACH_VALUE (const struct ns, ns, forest->nodes) {
        if (!ns->self || ns == current)
            continue;
        bool is_valid = !ns->unmanaged && !ns->self->deleting && !ns_condition(ns, ACTIVITIES_HALTED) &&
                        !g_hash_table_contains(below, ns->name) && !(checks_conflicts && is_refused(moved, ns));
        g_ptr_array_add(is_valid ? valid : others, (char *)ns->name);
    }
}

static struct aside aside_of_parent(struct form *form, const char *name)
{
    const char *parent = *name ? name : NULL;
    const struct ns *ns = forest_namespace(form_forest(form), form->seed->namespace);
    const struct ns *candidate = forest_namespace(form_forest(form), parent);
    g_autoptr(GPtrArray) refusals = ns ? refusals_of_parent(ns, parent) : NULL;
    const struct diagnostic *refusal = item_at(refusals, 0);
    if (refusal)
        return (struct aside){ g_strdup(refusal->message), true };
    if (ns && !parent && ns_subnamespace_of(ns))
        return (struct aside){ g_strdup("a subnamespace needs a parent; T converts it to a full namespace"), true };
    if (ns && !form->seed->next && same(parent, ns_parent_name(ns)))
        return (struct aside){ .text = g_strdup(parent ? "its current parent" : "it is a root now") };
    if (candidate && ns_reason(candidate, ACTIVITIES_HALTED))
        return (struct aside){ .text = g_strdup("! propagation is halted there") };
    return (struct aside){ .text = candidate && candidate->parent ? g_strdup_printf("in %s", candidate->parent->name)
                                                                  : NULL };
}

static bool are_subnamespaces(const struct form *form)
{
    for (const struct change *part = form->seed; part; part = part->next) {
        const struct ns *ns = forest_namespace(form_forest(form), part->namespace);
        if (!ns || !ns_subnamespace_of(ns))
            return false;
    }
    return true;
}

static void open_move(struct form *form)
{
    static const char *const ways[] = { "Move it", "Move it and make it a subnamespace of the new parent", NULL };
    static const char *const for_full[] = { "It stays a full namespace.",
                                            "Deleting its new SubnamespaceAnchor will delete the namespace." };
    static const char *const for_sub[] = {
        "HNC does not allow this for a subnamespace.",
        "A subnamespace can move only this way. Its SubnamespaceAnchor is replaced; the namespace is not recreated."
    };
    static const char *const on_conflict[] = { "Do not move it", "Delete its own conflicting objects first", NULL };
    const struct change *seed = form->seed;
    bool is_sub = are_subnamespaces(form);
    form->title = form_title("Move", seed);
    form_add_text(form, FIELD_PICKER, "New parent", seed->parent)->hint = g_strdup("Type to search");
    struct field *way = form_add_choice(form, "How", ways, seed->reanchor || (is_sub && !seed->parent));
    way->explanations = is_sub ? for_sub : for_full;
    form_add_choice(form, "On conflict", on_conflict, seed->replace_conflicts)->hidden = !seed->replace_conflicts;
    form_choice_needs_permission(form, way, "making it a subnamespace", "patch", &NAMESPACES, seed->namespace);
    for (const struct change *part = seed; part; part = part->next)
        form_need_hierarchy_permission(form, part->namespace);
}

static struct change *build_move(struct form *form)
{
    /* A name that matches nothing may be that of a namespace which a tenant cannot see. */
    const char *parent = picker_selection(form) ? picker_selection(form) : form_text(form, PARENT);
    struct change *move = change_copy(form->seed);
    for (struct change *part = move; part; part = part->next) {
        g_free(part->parent);
        part->parent = *parent ? g_strdup(parent) : NULL;
        part->reanchor = form_field(form, REANCHOR)->chosen;
        part->replace_conflicts = form_field(form, CONFLICTS)->chosen;
    }
    return move;
}

static void offer_to_replace_conflicts(struct form *form)
{
    struct field *choice = form_field(form, CONFLICTS);
    choice->hidden = !choice->chosen && form->focus != CONFLICTS && !plan_finding(form->plan, &CODE_CONFLICT);
}

const struct form_type MOVE_FORM = {
    &CHANGE_MOVE,
    open_move,
    build_move,
    .list = list_parents,
    .aside = aside_of_parent,
    .blank = "(none: a root)",
    .planned = offer_to_replace_conflicts,
};
