#include "model/forest/hierarchy.h"

const char *ns_kind(const struct ns *ns)
{
    return ns_subnamespace_of(ns) ? "sub" : "full";
}

const char *ns_parent_name(const struct ns *ns)
{
    return ns->parent ? ns->parent->name : NULL;
}

bool ns_is_out_of_sight(const struct ns *ns)
{
    return ns && !ns->self && ns->forest->partial && !ns->unmanaged;
}

const struct condition *ns_condition(const struct ns *ns, const char *type)
{
    return ns->hierarchy && !ns->unmanaged ? conditions_find(ns->hierarchy->conditions, type) : NULL;
}

const char *ns_own_halt(const struct ns *ns)
{
    const struct condition *written = ns_condition(ns, ACTIVITIES_HALTED);
    if (ns->in_cycle)
        return IN_CYCLE;
    if (ns_is_out_of_sight(ns->parent))
        return written ? written->reason : NULL;
    if (ns->parent && ns->parent->unmanaged)
        return ILLEGAL_PARENT;
    if (ns->parent && !ns->parent->self)
        return PARENT_MISSING;
    return written && same(written->reason, DELETING_CRD) ? DELETING_CRD : NULL;
}

const struct ns *ns_inherits_from(const struct ns *ns)
{
    return ns->parent && ns->parent->self && !ns_own_halt(ns) ? ns->parent : NULL;
}

const struct ns *ns_halted_by(const struct ns *ns)
{
    while (ns && !ns_own_halt(ns))
        ns = ns->parent;
    return ns;
}

const struct ns *ns_cascade_source(const struct ns *ns)
{
    const struct ns *source = NULL;
    for (const struct ns *at = ns; at; at = ns_inherits_from(at))
        if (at->hierarchy && at->hierarchy->cascade && !at->unmanaged)
            source = at;
    return source;
}

GPtrArray *ns_ancestry(const struct ns *ns)
{
    GPtrArray *chain = g_ptr_array_new();
    const struct ns *cycle_entry = NULL;
    for (const struct ns *at = ns; at && at != cycle_entry; at = at->parent) {
        g_ptr_array_add(chain, (void *)at);
        if (at->in_cycle && !cycle_entry)
            cycle_entry = at;
    }
    for (guint low = 0, high = chain->len - 1; chain->len && low < high; low++, high--) {
        void *lowest = chain->pdata[low];
        chain->pdata[low] = chain->pdata[high];
        chain->pdata[high] = lowest;
    }
    return chain;
}

bool ns_is_within(const struct ns *ns, const struct ns *ancestor)
{
    const struct ns *cycle_entry = NULL;
    for (const struct ns *at = ns; at && at != cycle_entry; at = at->parent) {
        if (at == ancestor)
            return true;
        if (at->in_cycle && !cycle_entry)
            cycle_entry = at;
    }
    return false;
}

GPtrArray *ns_subtree(const struct ns *ns)
{
    GPtrArray *subtree = g_ptr_array_new();
    g_ptr_array_add(subtree, (void *)ns);
    EACH_ITEM (const struct ns, member, subtree)
        EACH_VALUE (struct ns, child, member->children)
            if (child != ns)
                g_ptr_array_add(subtree, child);
    return subtree;
}

guint ns_subtree_size(const struct ns *ns)
{
    g_autoptr(GPtrArray) subtree = ns_subtree(ns);
    return subtree->len;
}

bool ns_can_adopt(const struct ns *ns)
{
    return ns->self && !ns->self->deleting && !ns->unmanaged && !ns_halted_by(ns);
}

char *ns_cycle_text(const struct ns *ns)
{
    enum { MEMBERS_NAMED = 8 };
    GString *text = g_string_new(ns->name);
    int named = 1;
    for (const struct ns *at = ns->parent; at != ns && named <= MEMBERS_NAMED; at = at->parent, named++)
        g_string_append_printf(text, " → %s", named < MEMBERS_NAMED ? at->name : "…");
    g_string_append_printf(text, " → %s", ns->name);
    return g_string_free(text, false);
}

const struct object *ns_anchor(const struct ns *ns)
{
    const char *holder = ns_subnamespace_of(ns);
    for (const GSList *claim = ns->claims; claim && holder; claim = claim->next)
        if (same(((const struct object *)claim->data)->namespace, holder))
            return claim->data;
    return NULL;
}

const char *anchor_state(const struct forest *forest, const struct object *anchor)
{
    const struct ns *holder = forest_namespace(forest, anchor->namespace);
    const struct ns *named = forest_node(forest, anchor->name);
    if (!holder || holder->unmanaged)
        return NULL;
    if (named->unmanaged)
        return STATE_FORBIDDEN;
    bool unseen = ns_is_out_of_sight(named) || named->unreadable;
    bool secretly_excluded =
        !policy_knows_exclusions(forest->policy) && forest->from_cluster && same(anchor->state, STATE_FORBIDDEN);
    if (anchor->state && (unseen || secretly_excluded))
        return anchor->state; /* HNC knows something that cannot be read here */
    /* HNC does not notice when a conflicting namespace is deleted, so the state stays until it resyncs. */
    if (!named->self)
        return same(anchor->state, STATE_CONFLICT) ? STATE_CONFLICT : STATE_MISSING;
    return same(ns_annotation(named, SUBNAMESPACE_OF), holder->name) ? STATE_OK : STATE_CONFLICT;
}

const char *anchor_shown_state(const struct forest *forest, const struct object *anchor)
{
    const char *state = anchor_state(forest, anchor);
    return state && anchor->state ? anchor->state : state;
}

bool anchor_holds_namespace(const struct forest *forest, const struct object *anchor)
{
    return same(anchor_state(forest, anchor), STATE_OK) || same(anchor_shown_state(forest, anchor), STATE_OK);
}

const struct ns *ns_outline_parent(const struct ns *ns)
{
    return ns->parent && ns->parent->self && !ns->parent->unmanaged && !ns->heads_cycle ? ns->parent : NULL;
}

/* Keeps its own stack, since a chain of namespaces can be deeper than the call stack. */
static void outline_tree(GArray *rows, const struct ns *top, GPtrArray *stack)
{
    g_array_append_val(rows, ((struct outline_row){ top, 0 }));
    g_ptr_array_add(stack, top->unmanaged ? NULL : first_node(top->children));
    while (stack->len) {
        GTreeNode *next = stack->pdata[stack->len - 1];
        if (!next) {
            g_ptr_array_set_size(stack, (int)stack->len - 1);
            continue;
        }
        stack->pdata[stack->len - 1] = g_tree_node_next(next);
        const struct ns *child = g_tree_node_value(next);
        if (child->heads_cycle)
            continue;
        g_array_append_val(rows, ((struct outline_row){ child, (int)stack->len }));
        if (child->children)
            g_ptr_array_add(stack, first_node(child->children));
    }
}

static bool starts_tree(const struct ns *ns, const char *const *roots)
{
    if (!roots)
        return !ns_outline_parent(ns);
    if (!g_strv_contains(roots, ns->name))
        return false;
    for (const struct ns *at = ns_outline_parent(ns); at; at = ns_outline_parent(at))
        if (g_strv_contains(roots, at->name))
            return false;
    return true;
}

GArray *forest_outline(const struct forest *forest, const char *const *roots)
{
    GArray *rows = g_array_sized_new(false, false, sizeof(struct outline_row), (guint)forest->namespace_count);
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    EACH_VALUE (const struct ns, ns, forest->nodes)
        if (ns->self && starts_tree(ns, roots && *roots ? roots : NULL))
            outline_tree(rows, ns, stack);
    return rows;
}
