/* The orders come from the source of Flux (fluxcd/pkg/ssa) and of Argo CD (gitops-engine/pkg/sync). */
#include "model/sync/steps.h"

static void step_free(void *data)
{
    struct sync_step *step = data;
    g_clear_pointer(&step->refusals, g_ptr_array_unref);
    g_free(step);
}

static void add_step(GPtrArray *steps, const struct sync_input *input, const struct declared *declared, bool prunes)
{
    struct sync_step step = { declared, revision_find(&input->base, declared->object), prunes,
                              .concerns_hnc = sync_concerns_hnc(input, declared->object->resource) };
    g_ptr_array_add(steps, g_memdup2(&step, sizeof step));
}

GPtrArray *sync_steps_new(const struct sync_input *input)
{
    GPtrArray *steps = g_ptr_array_new_with_free_func(step_free);
    EACH_ITEM (const struct declared, declared, input->files.declared)
        if (!declared->is_held_back)
            add_step(steps, input, declared, false);
    EACH_ITEM (const struct declared, declared, input->base.declared)
        if (!revision_find(&input->files, declared->object))
            add_step(steps, input, declared, true);
    return steps;
}

const struct object *sync_step_target(const struct sync_step *step, const struct forest *forest)
{
    const struct object *object = step->declared->object;
    if (!step->concerns_hnc)
        return step->former ? step->former->object : NULL;
    return forest_get(forest, object->resource, object->namespace, object->name);
}

static int compare_numbers(gint64 a, gint64 b)
{
    return (a > b) - (a < b);
}

/* kubectl and Argo CD promise no order of pruning. This one deletes the most, as cascading deletion is still on. */
static int rank_of(const struct sync_step *step, enum sync_tool tool)
{
    const struct resource *resource = step->declared->object->resource;
    if (!step->prunes || tool == TOOL_FLUX)
        return tool_kind_rank(tool, resource->kind);
    return resource == &ANCHORS ? 0 : 1 + (resource != &NAMESPACES);
}

static int compare_as_flux(const struct object *a, const struct object *b)
{
    const char *const keys[][2] = { { a->resource->group, b->resource->group },
                                    { a->resource->kind, b->resource->kind },
                                    { a->namespace, b->namespace },
                                    { a->name, b->name } };
    int order = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(keys) && !order; i++)
        order = g_strcmp0(keys[i][0], keys[i][1]);
    return order;
}

/* Steps that compare equal stay in the order read. */
static int compare_steps(const void *first, const void *second, void *data)
{
    const struct sync_step *a = *(struct sync_step *const *)first;
    const struct sync_step *b = *(struct sync_step *const *)second;
    enum sync_tool tool = *(enum sync_tool *)data;
    if (a->turn != b->turn)
        return compare_numbers(a->turn, b->turn);
    if (a->prunes != b->prunes)
        return a->prunes ? -1 : 1;
    int order = rank_of(a, tool) - rank_of(b, tool);
    if (!order && tool == TOOL_FLUX)
        order = compare_as_flux(a->declared->object, b->declared->object);
    if (!order && tool == TOOL_ARGO && !a->prunes)
        order = strcmp(a->declared->object->name, b->declared->object->name);
    return tool == TOOL_FLUX && a->prunes ? -order : order;
}

static int compare_turns(const void *a, const void *b)
{
    return compare_numbers((*(struct sync_step *const *)a)->turn, (*(struct sync_step *const *)b)->turn);
}

/* What was created last is pruned first: the highest wave that prunes swaps places with the lowest, and so on. */
static void reverse_waves(GPtrArray *pruning)
{
    g_ptr_array_sort(pruning, compare_turns);
    g_autoptr(GArray) waves = g_array_new(false, false, sizeof(gint64));
    EACH_ITEM (const struct sync_step, step, pruning)
        if (!waves->len || g_array_index(waves, gint64, waves->len - 1) != step->turn)
            g_array_append_val(waves, step->turn);
    guint at = 0;
    EACH_ITEM (struct sync_step, step, pruning) {
        at += g_array_index(waves, gint64, at) != step->turn;
        step->turn = g_array_index(waves, gint64, waves->len - 1 - at);
    }
}

/* A Namespace is applied no later than the first object in it. An anchor gets no such help. */
static void advance_namespaces(const GPtrArray *steps)
{
    g_autoptr(GHashTable) namespaces = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ITEM (struct sync_step, step, steps)
        if (!step->prunes && step->declared->object->resource == &NAMESPACES)
            g_hash_table_insert(namespaces, (char *)step->declared->object->name, step);
    EACH_ITEM (const struct sync_step, step, steps) {
        const char *name = step->prunes ? NULL : step->declared->object->namespace;
        struct sync_step *namespace = name ? g_hash_table_lookup(namespaces, name) : NULL;
        if (namespace)
        namespace->turn = MIN(namespace->turn, step->turn);
    }
}

static void assign_waves(const GPtrArray *steps, const struct forest *forest)
{
    g_autoptr(GPtrArray) pruning = g_ptr_array_new();
    gint64 last = 0;
    EACH_ITEM (struct sync_step, step, steps) {
        step->turn = argo_turn(step->prunes ? sync_step_target(step, forest) : step->declared->object);
        last = step->turn > G_MAXINT32 ? last : MAX(last, step->turn);
        if (step->prunes)
            g_ptr_array_add(pruning, step);
    }
    reverse_waves(pruning);
    EACH_ITEM (struct sync_step, step, pruning)
        if (argo_prunes_last(sync_step_target(step, forest)))
            step->turn = last + 1;
    advance_namespaces(steps);
}

GPtrArray *sync_steps_in_order(const GPtrArray *steps, enum sync_tool tool, const struct forest *forest)
{
    GPtrArray *order = g_ptr_array_sized_new(steps->len);
    EACH_ITEM (struct sync_step, step, steps) {
        if (step->prunes && (step->is_done || !sync_step_target(step, forest)))
            continue;
        bool is_first_stage = tool == TOOL_FLUX && step->declared->object->resource == &NAMESPACES;
        step->turn = step->prunes ? 2 : !is_first_stage;
        g_ptr_array_add(order, step);
    }
    if (tool == TOOL_ARGO)
        assign_waves(order, forest);
    g_ptr_array_sort_with_data(order, compare_steps, &tool);
    return order;
}
