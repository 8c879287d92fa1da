/* Each step expects some facts, and a later step's expectation of a fact replaces an earlier one. The first steps can
 * have been applied if all that they expect together is true. */
#include "model/plan/resume.h"

#include "model/forest/hierarchy.h"

struct facts {
    GTree *untrue;       /* the facts about one namespace that are expected, and are not true */
    GPtrArray *children; /* names that are expected below it */
    const char *parent;
    bool is_placed;
};

struct expectations {
    const struct forest *forest;
    struct binding_index *bindings;
    GHashTable *by_name;
    GPtrArray *absent; /* names that are expected to exist, and do not */
    guint untrue;
    bool has_created, has_deleted, shows_earlier_run;
    bool is_recorded;
    bool is_unknown;
};

const struct object *ns_going_by(const struct ns *ns)
{
    const struct object *anchor = ns_anchor(ns);
    if (anchor && anchor->deleting)
        return anchor;
    return ns->self->deleting ? ns->self : NULL;
}

bool ns_stands(const struct ns *ns)
{
    return ns && !ns_going_by(ns) && !pairs_find(ns->self->meta[META_ANNOTATION], PENDING_PARENT);
}

static void facts_free(void *data)
{
    struct facts *facts = data;
    g_tree_unref(facts->untrue);
    g_ptr_array_unref(facts->children);
    g_free(facts);
}

static int text_order(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

static struct facts *facts_about(struct expectations *all, const char *name)
{
    struct facts *facts = g_hash_table_lookup(all->by_name, name);
    if (facts)
        return facts;
    facts = g_new0(struct facts, 1);
    facts->untrue = g_tree_new_full(text_order, NULL, g_free, NULL);
    facts->children = g_ptr_array_new();
    g_hash_table_insert(all->by_name, (void *)name, facts);
    return facts;
}

void expect_fact(struct expectations *all, const char *name, char *fact, bool is_so)
{
    GTree *untrue = facts_about(all, name)->untrue;
    all->untrue -= g_tree_remove(untrue, fact);
    all->untrue += !is_so;
    if (is_so)
        g_free(fact);
    else
        g_tree_insert(untrue, fact, fact);
}

void expectations_withdraw(struct expectations *all, const char *name, const char *prefix)
{
    GTree *untrue = facts_about(all, name)->untrue;
    for (GTreeNode *node;
         (node = g_tree_lower_bound(untrue, prefix)) && g_str_has_prefix(g_tree_node_key(node), prefix);)
        all->untrue -= g_tree_remove(untrue, g_tree_node_key(node));
}

/* Nothing more is expected of the namespaces that may have been deleted with it. */
static void note_deletion(struct expectations *all, const char *name, const struct ns *ns)
{
    g_autoptr(GPtrArray) gone = g_ptr_array_new();
    g_ptr_array_add(gone, (void *)name);
    EACH_ITEM (char, absent, all->absent)
        if (!facts_about(all, absent)->is_placed)
            g_ptr_array_add(gone, absent);
    g_ptr_array_set_size(all->absent, 0);
    EACH_ITEM (const char, member, gone) {
        GPtrArray *children = facts_about(all, member)->children;
        expectations_withdraw(all, member, "");
        EACH_ITEM (char, child, children)
            if (same(facts_about(all, child)->parent, member) && !ns_stands(forest_namespace(all->forest, child)))
                g_ptr_array_add(gone, child);
        g_ptr_array_set_size(children, 0);
    }
    bool is_gone = !ns || ns_going_by(ns);
    expect_fact(all, name, g_strdup("exists"), is_gone);
    all->shows_earlier_run |= is_gone && !all->has_created;
    all->has_deleted = true;
}

void expect_deleted(struct expectations *all, const char *name)
{
    note_deletion(all, name, forest_namespace(all->forest, name));
}

void expect_parent(struct expectations *all, const char *name, const char *parent)
{
    const struct ns *ns = forest_namespace(all->forest, name);
    struct facts *facts = facts_about(all, name);
    facts->parent = parent;
    facts->is_placed = true;
    if (parent)
        g_ptr_array_add(facts_about(all, parent)->children, (char *)name);
    if (parent && !forest_namespace(all->forest, parent))
        g_ptr_array_add(all->absent, (char *)parent);
    expect_fact(all, name, g_strdup("parent"), ns && same(ns_parent_name(ns), parent));
}

void expect_created(struct expectations *all, const char *name)
{
    bool exists = ns_stands(forest_namespace(all->forest, name));
    expect_fact(all, name, g_strdup("exists"), exists);
    all->shows_earlier_run |= exists && !all->has_deleted;
    all->has_created = true;
}

void expect_unknown(struct expectations *all, const struct change *change G_GNUC_UNUSED)
{
    all->is_unknown |= !all->is_recorded;
}

const struct forest *expectations_forest(const struct expectations *all)
{
    return all->forest;
}

struct binding_index *expectations_bindings(const struct expectations *all)
{
    return all->bindings;
}

bool expectations_are_recorded(const struct expectations *all)
{
    return all->is_recorded;
}

static void expect_step(struct expectations *all, const struct step *step)
{
    for (const struct change *change = step->change; change; change = change->next) {
        if (change->namespace && !forest_namespace(all->forest, change->namespace))
            g_ptr_array_add(all->absent, change->namespace);
        change->type->expect(all, change);
    }
}

/* A step that was interrupted leaves its own namespaces, and any that it deletes with them, in between. */
static void ignore_interrupted_step(struct expectations *all, const struct step *step)
{
    for (const struct change *change = step->change; change; change = change->next) {
        if (change_has(change, DELETES_NAMESPACE))
            note_deletion(all, change->namespace, NULL);
        expectations_withdraw(all, change->namespace ? change->namespace : "", "");
    }
}

struct resumption resumption_of(const GPtrArray *steps, const struct forest *forest, guint begun)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, facts_free);
    g_autoptr(GPtrArray) absent = g_ptr_array_new();
    g_autoptr(binding_index) bindings = binding_index_new(forest);
    struct expectations all = { .forest = forest, .bindings = bindings, .by_name = by_name, .absent = absent };
    struct resumption found = { 0 };
    for (guint number = 1; number <= steps->len; number++) {
        all.is_recorded = number < begun;
        expect_step(&all, steps->pdata[number - 1]);
        if (all.is_unknown)
            break;
        if (!all.untrue)
            found = (struct resumption){ number, all.shows_earlier_run };
        if (number == begun) {
            ignore_interrupted_step(&all, steps->pdata[number - 1]);
            found.done = all.untrue ? found.done : MAX(found.done, number - 1);
            break;
        }
    }
    return found;
}

GHashTable *remade_by(const GPtrArray *steps, const struct forest *forest, guint begun)
{
    g_autoptr(GHashTable) deleted = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTable *remade = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint number = 1; number <= MIN(begun, steps->len); number++) {
        const struct change *change = ((const struct step *)steps->pdata[number - 1])->change;
        if (change_has(change, DELETES_NAMESPACE))
            g_hash_table_insert(deleted, change->namespace, GUINT_TO_POINTER(number));
        else if (change_has(change, CREATES_NAMESPACE) && g_hash_table_contains(deleted, change->namespace) &&
                 forest_namespace(forest, change->namespace))
            g_hash_table_insert(remade, change->namespace, g_hash_table_lookup(deleted, change->namespace));
    }
    return remade;
}
