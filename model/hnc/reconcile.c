#include "model/hnc/reconcile.h"

#include "model/forest/hierarchy.h"
#include "model/hnc/upstream.h"

/* What a namespace's children inherit from it. */
struct handed_down {
    const char *name;
    struct inherited meta[META_COUNT];
    const struct ns *halted_by;
    struct upstream_mark sources;
};

struct walk {
    struct forest *forest;
    GArray *path;              /* from above the tree's top down to the parent of the namespace at hand */
    struct upstream *sources;  /* theirs */
    struct ns_labels labels;   /* of the namespace at hand */
    const struct object *only; /* if not NULL, other objects than those of its resource and name are left alone */
};

static GTreeNode *first_object(const struct walk *walk, const struct ns *ns)
{
    return walk->only && ns->objects ? g_tree_lookup_node(ns->objects, walk->only) : first_node(ns->objects);
}

static GTreeNode *next_object(const struct walk *walk, GTreeNode *node)
{
    return walk->only ? NULL : g_tree_node_next(node);
}

static bool creates_namespace(const struct forest *forest, const struct object *anchor)
{
    /* An anchor that HNC itself calls Missing is one whose namespace it has failed to create. */
    return same(anchor_state(forest, anchor), STATE_MISSING) && !same(anchor->state, STATE_MISSING) &&
           !anchor->deleting && !forest_namespace(forest, anchor->namespace)->self->deleting;
}

static void reconcile_anchors(struct forest *forest, GPtrArray *anchors)
{
    EACH_ITEM (const struct object, anchor, anchors) {
        if (creates_namespace(forest, anchor)) {
            struct object *created = object_new(&NAMESPACES, NULL, anchor->name);
            pairs_set(&created->meta[META_ANNOTATION], SUBNAMESPACE_OF, anchor->namespace);
            created->file = interned_ref(anchor->file);
            created->line = anchor->line;
            forest_put(forest, created);
            /* Manifests may contain anchors for a namespace that only now exists. */
            g_ptr_array_extend_and_steal(anchors, forest_list(forest, &ANCHORS, anchor->name));
        }
        const char *state = anchor_state(forest, anchor);
        /* A namespace can be rescued from a deleted anchor while HNC is off, so that must not wait for a new state. */
        bool keeps_state = anchor->deleting && anchor->state && forest_namespace(forest, anchor->name);
        if (state && !same(state, anchor->state) && !keeps_state) {
            struct object *updated = object_clone(anchor);
            interned_unref(updated->state);
            updated->state = intern(state);
            forest_put(forest, updated);
        }
    }
}

static char *halt_message(const struct ns *ns, const char *reason)
{
    if (same(reason, IN_CYCLE)) {
        g_autofree char *cycle = ns_cycle_text(ns);
        return g_strdup_printf("The namespace is its own ancestor: %s", cycle);
    }
    return g_strdup_printf(same(reason, ILLEGAL_PARENT) ? "The parent %s is not managed by HNC"
                                                        : "The parent %s does not exist",
                           ns_parent_name(ns));
}

/* Where HNC has written the same reason, its own words stay. */
static void add_condition(struct condition **conditions, const struct ns *ns, const char *type, const char *reason,
                          char *message)
{
    const struct condition *written = ns_condition(ns, type);
    conditions_add(conditions, type, reason, written && same(written->reason, reason) ? written->message : message);
    g_free(message);
}

static bool lacks_anchor(const struct ns *ns)
{
    if (!ns_subnamespace_of(ns) || ns->self->deleting || ns_anchor(ns))
        return false;
    const struct condition *written = ns_condition(ns, BAD_CONFIGURATION);
    bool unseen = ns_is_out_of_sight(ns->parent) || ns->parent->unreadable;
    return !unseen || (written && same(written->reason, ANCHOR_MISSING));
}

static struct condition *due_conditions(const struct ns *ns, const struct ns *halted_by)
{
    struct condition *due = NULL;
    if (halted_by == ns)
        add_condition(&due, ns, ACTIVITIES_HALTED, ns_own_halt(ns), halt_message(ns, ns_own_halt(ns)));
    else if (halted_by)
        add_condition(&due, ns, ACTIVITIES_HALTED, ANCESTOR_HALTED,
                      g_strdup_printf("Propagation is paused because the ancestor %s is halted", halted_by->name));

    /* Of several reasons HNC shows the one that it checks last. */
    const char *annotation = ns_illegal_key(ns, META_ANNOTATION);
    const char *label = ns_illegal_key(ns, META_LABEL);
    if (annotation)
        add_condition(&due, ns, BAD_CONFIGURATION, ILLEGAL_ANNOTATION,
                      g_strdup_printf("HNC does not manage the annotation %s", annotation));
    else if (label)
        add_condition(&due, ns, BAD_CONFIGURATION, ILLEGAL_LABEL,
                      g_strdup_printf("HNC does not manage the label %s", label));
    else if (lacks_anchor(ns))
        add_condition(&due, ns, BAD_CONFIGURATION, ANCHOR_MISSING,
                      g_strdup_printf("%s has no SubnamespaceAnchor for it", ns_parent_name(ns)));
    return due;
}

static bool has_conditions(const struct ns *ns, const struct condition *due)
{
    const char *types[] = { ACTIVITIES_HALTED, BAD_CONFIGURATION };
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        const struct condition *wanted = conditions_find(due, types[i]);
        const struct condition *written = ns_condition(ns, types[i]);
        if (!same(wanted ? wanted->reason : NULL, written ? written->reason : NULL))
            return false;
    }
    return true;
}

static bool hierarchy_is_current(const struct ns *ns, const struct condition *due)
{
    const struct object *hierarchy = ns->hierarchy;
    if (ns_subnamespace_of(ns) && (!hierarchy || !same(hierarchy->parent, ns_subnamespace_of(ns))))
        return false;
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        if (hierarchy && !pairs_equal(hierarchy->own[meta], ns_spec_meta(ns, meta)))
            return false;
    return has_conditions(ns, due);
}

static void reconcile_hierarchy(struct forest *forest, const struct ns *ns, const struct ns *halted_by)
{
    struct condition *due = due_conditions(ns, halted_by);
    if (hierarchy_is_current(ns, due)) {
        conditions_free(due);
        return;
    }
    struct object *updated =
        ns->hierarchy ? object_clone(ns->hierarchy) : object_new(&HIERARCHIES, ns->name, HIERARCHY_NAME);
    if (ns_subnamespace_of(ns)) {
        interned_unref(updated->parent);
        updated->parent = intern(ns_subnamespace_of(ns));
    }
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        pairs_free(updated->own[meta]);
        updated->own[meta] = pairs_copy(ns_spec_meta(ns, meta));
    }
    conditions_free(updated->conditions);
    updated->conditions = due;
    forest_put(forest, updated);
}

static struct pair *edits_towards(const struct ns *ns, enum meta meta, const struct pair *due)
{
    struct pair *edits = NULL;
    EACH_PAIR (pair, ns->self->meta[meta])
        if (!pairs_find(due, pair->key) && forest_manages_key(ns->forest, meta, pair->key))
            pairs_append(&edits, pair->key, NULL);
    EACH_PAIR (pair, due)
        if (!same(pairs_get(ns->self->meta[meta], pair->key), pair->value))
            pairs_append(&edits, pair->key, pair->value);
    return edits;
}

static void reconcile_meta(struct forest *forest, const struct ns *ns, const struct inherited due[META_COUNT])
{
    g_autoptr(pair) labels = edits_towards(ns, META_LABEL, due[META_LABEL].values);
    /* HNC writes labels to an external namespace, but not annotations. */
    g_autoptr(pair) annotations =
        ns_external_manager(ns) ? NULL : edits_towards(ns, META_ANNOTATION, due[META_ANNOTATION].values);
    if (!labels && !annotations)
        return;
    struct object *updated = object_clone(ns->self);
    pairs_edit(&updated->meta[META_LABEL], labels);
    pairs_edit(&updated->meta[META_ANNOTATION], annotations);
    forest_put(forest, updated);
}

static const char *origin_of(const struct object *source)
{
    return source->inherited_from ? source->inherited_from : source->namespace;
}

static void receive(struct forest *forest, const struct ns *ns, const struct object *source)
{
    const struct object *object = ns->objects ? g_tree_lookup(ns->objects, source) : NULL;
    bool is_binding = source->resource == &ROLE_BINDINGS;
    if (object && same(object->inherited_from, origin_of(source)) &&
        (!is_binding || (same(object->role, source->role) && pairs_equal(object->subjects, source->subjects))))
        return;
    struct object *copy = object_propagated(source, ns->name);
    if (object && !object->inherited_from && object->file) {
        copy->displaces = true;
        copy->file = interned_ref(object->file);
        copy->line = object->line;
    }
    forest_put(forest, copy);
}

static void reconcile_objects(struct walk *walk, const struct ns *ns)
{
    g_autoptr(GTree) due = upstream_due(walk->sources, &walk->labels);
    g_autoptr(GPtrArray) obsolete = g_ptr_array_new();
    for (GTreeNode *node = first_object(walk, ns); node; node = next_object(walk, node)) {
        struct object *object = g_tree_node_value(node);
        if (object->inherited_from && !g_tree_lookup(due, object) &&
            !same(forest_mode(walk->forest, object->resource), MODE_IGNORE))
            g_ptr_array_add(obsolete, object);
    }
    EACH_ITEM (const struct object, copy, obsolete)
        forest_remove(walk->forest, copy->resource, ns->name, copy->name);
    EACH_VALUE (const struct object, source, due)
        receive(walk->forest, ns, source);
}

/* In an unreadable namespace, copies take the place of the sources that are known to be in it or above it. */
static void add_rules(struct walk *walk, const struct ns *ns)
{
    for (GTreeNode *node = first_object(walk, ns); node; node = next_object(walk, node)) {
        const struct object *object = g_tree_node_value(node);
        if ((object->inherited_from && ns->self) || !mode_propagates(forest_mode(walk->forest, object->resource)))
            continue;
        g_autoptr(copy_rule) rule = copy_rule_new(walk->forest, object);
        if (!rule->barrier)
            upstream_add(walk->sources, g_steal_pointer(&rule), ns->self ? &walk->labels : NULL);
    }
}

static void begin_tree(struct walk *walk, const struct ns *top)
{
    struct handed_down above = { 0 };
    g_array_set_size(walk->path, 0);
    upstream_rewind(walk->sources, (struct upstream_mark){ 0 });
    g_hash_table_remove_all(walk->labels.levels);
    walk->labels.top = top;
    if (ns_is_out_of_sight(top->parent)) {
        for (enum meta meta = 0; meta < META_COUNT; meta++)
            above.meta[meta] = ns_inherit(top->parent, meta, NULL);
        add_rules(walk, top->parent);
    }
    above.sources = upstream_mark(walk->sources);
    g_array_append_val(walk->path, above);
}

/* Forgets the branch that the walk has left. Returns what the parent passes on. */
static const struct handed_down *step_to(struct walk *walk, const struct ns *ns, guint depth)
{
    for (guint i = depth + 1; i < walk->path->len; i++)
        g_hash_table_remove(walk->labels.levels, g_array_index(walk->path, struct handed_down, i).name);
    g_array_set_size(walk->path, depth + 1);
    const struct handed_down *above = &g_array_index(walk->path, struct handed_down, depth);
    upstream_rewind(walk->sources, above->sources);
    upstream_enter(walk->sources, ns);
    walk->labels.ns = ns;
    walk->labels.level = depth;
    g_hash_table_insert(walk->labels.levels, (char *)ns->name, GUINT_TO_POINTER(depth));
    return above;
}

/* One that `is_reconciled` already only passes things on to its children. */
static void reconcile_namespace(struct walk *walk, const struct ns *ns, guint depth, bool is_reconciled)
{
    const struct handed_down *above = step_to(walk, ns, depth);
    struct handed_down handed = { .name = ns->name, .halted_by = ns_own_halt(ns) ? ns : above->halted_by };
    bool inherits = handed.halted_by != ns || ns_is_out_of_sight(ns->parent);
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        handed.meta[meta] = ns_inherit(ns, meta, inherits ? &above->meta[meta] : NULL);
    if (!ns->unmanaged && !ns->unreadable && !is_reconciled) {
        reconcile_hierarchy(walk->forest, ns, handed.halted_by);
        reconcile_meta(walk->forest, ns, handed.meta);
        if (!handed.halted_by && !ns->self->deleting)
            reconcile_objects(walk, ns);
    }
    if (ns->children)
        add_rules(walk, ns);
    handed.sources = upstream_mark(walk->sources);
    g_array_append_val(walk->path, handed);
}

static void handed_down_clear(void *data)
{
    struct handed_down *handed = data;
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        inherited_clear(&handed->meta[meta]);
}

/* The first `reconciled` rows are the ancestors of the rest. */
static void reconcile_rows(struct forest *forest, const GArray *rows, guint reconciled, const struct object *only)
{
    g_autoptr(GArray) path = g_array_new(false, true, sizeof(struct handed_down));
    g_autoptr(upstream) sources = upstream_new();
    g_array_set_clear_func(path, handed_down_clear);
    g_autoptr(GHashTable) levels = g_hash_table_new(g_str_hash, g_str_equal);
    struct walk walk = { forest, path, sources, { .levels = levels }, only };
    for (guint i = 0; i < rows->len; i++) {
        const struct outline_row *row = &g_array_index(rows, struct outline_row, i);
        if (row->depth == 0)
            begin_tree(&walk, row->ns);
        reconcile_namespace(&walk, row->ns, (guint)row->depth, i < reconciled);
    }
}

void reconcile(struct forest *forest)
{
    g_autoptr(GPtrArray) anchors = forest_list(forest, &ANCHORS, NULL);
    reconcile_anchors(forest, anchors);
    g_autoptr(GArray) rows = forest_outline(forest, NULL);
    reconcile_rows(forest, rows, 0, NULL);
}

static void reconcile_from(struct forest *forest, const struct ns *top, const struct object *only)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct outline_row));
    int depth = 0;
    for (const struct ns *at = ns_outline_parent(top); at; at = ns_outline_parent(at))
        depth++;
    g_array_set_size(rows, (guint)depth);
    const struct ns *above = top;
    for (int level = depth; level-- > 0;)
        g_array_index(rows, struct outline_row, level) = (struct outline_row){ above = above->parent, level };

    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(struct outline_row));
    g_array_append_val(pending, ((struct outline_row){ top, depth }));
    while (pending->len) {
        struct outline_row row = g_array_index(pending, struct outline_row, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        g_array_append_val(rows, row);
        EACH_VALUE (const struct ns, child, row.ns->children)
            if (ns_outline_parent(child))
                g_array_append_val(pending, ((struct outline_row){ child, row.depth + 1 }));
    }
    reconcile_rows(forest, rows, (guint)depth, only);
}

void reconcile_among(struct forest *forest, const GPtrArray *names)
{
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) anchors = g_ptr_array_new_with_free_func((GDestroyNotify)object_unref);
    EACH_ITEM (char, name, names)
        g_hash_table_add(named, name);
    EACH_ITEM (const char, name, names) {
        const struct ns *ns = forest_node(forest, name);
        for (const GSList *claim = ns ? ns->claims : NULL; claim; claim = claim->next)
            g_ptr_array_add(anchors, object_ref(claim->data));
        EACH_VALUE (const struct object, anchor, ns ? ns->anchors : NULL)
            if (!g_hash_table_contains(named, anchor->name))
                g_ptr_array_add(anchors, object_ref(anchor));
    }
    reconcile_anchors(forest, anchors);
    EACH_ITEM (const char, name, names) {
        const struct ns *ns = forest_namespace(forest, name);
        if (ns && !(ns_outline_parent(ns) && g_hash_table_contains(named, ns->parent->name)))
            reconcile_from(forest, ns, NULL);
    }
}

void reconcile_copies(struct forest *forest, const struct object *source)
{
    const struct ns *ns = forest_namespace(forest, source->namespace);
    if (ns)
        reconcile_from(forest, ns, source);
}
