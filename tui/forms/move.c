#include "tui/form.h"

#include "model/changes/kinds.h"
#include "model/forest/hierarchy.h"
#include "model/hnc/admission.h"

enum { PARENT, REANCHOR };

/* A sound parent comes first, so that the form opens on no change. */
static void list_parents(struct form *form, GPtrArray *names)
{
    const struct ns *moved = forest_namespace(form_forest(form), form->seed->namespace);
    const struct ns *current = moved && !ns_own_halt(moved) ? moved->parent : NULL;
    if (current)
        g_ptr_array_add(names, (char *)current->name);
    g_ptr_array_add(names, "");
    EACH_VALUE (const struct ns, ns, form_forest(form)->nodes)
        if (ns->self && ns != current)
            g_ptr_array_add(names, (char *)ns->name);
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
    if (ns && !form->seed->next && same(parent, ns_parent_name(ns)))
        return (struct aside){ .text = g_strdup("as it is now") };
    if (candidate && ns_reason(candidate, ACTIVITIES_HALTED))
        return (struct aside){ .text = g_strdup("! halted") };
    return (struct aside){ .text = candidate && candidate->parent ? g_strdup_printf("in %s", candidate->parent->name)
                                                                  : NULL };
}

static void open_move(struct form *form)
{
    static const char *const ways[] = { "move", "re-anchor: end as the parent's subnamespace", NULL };
    const struct change *seed = form->seed;
    const struct ns *ns = forest_namespace(form_forest(form), seed->namespace);
    form->title = form_title("Move", seed);
    form_add_text(form, FIELD_PICKER, "New parent", seed->parent)->hint = g_strdup("type to narrow the list");
    struct field *way = form_add_choice(form, "How", ways, seed->reanchor);
    if (ns && ns_subnamespace_of(ns))
        way->hint = g_strdup("A subnamespace can only be re-anchored: Tab, then Space.");
    form_choice_needs_permission(form, way, "re-anchoring", "patch", &NAMESPACES, seed->namespace);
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
    }
    return move;
}

const struct form_type MOVE_FORM = {
    &CHANGE_MOVE, open_move, build_move, .list = list_parents, .aside = aside_of_parent, .blank = "(none: a root)"
};
