#include "model/plan/change.h"

struct change *change_new(const struct change_type *type, const char *namespace)
{
    struct change *change = g_new0(struct change, 1);
    change->type = type;
    change->namespace = g_strdup(namespace);
    return change;
}

struct change *change_copy_part(const struct change *change, const char *namespace)
{
    struct change *copy = g_memdup2(change, sizeof *change);
    copy->namespace = g_strdup(namespace ? namespace : change->namespace);
    copy->parent = g_strdup(change->parent);
    copy->resource = g_strdup(change->resource);
    copy->name = g_strdup(change->name);
    object_ref(copy->object);
    shared_json_ref(copy->manifests);
    shared_json_ref(copy->undoes);
    copy->like = g_strdup(change->like);
    copy->value = g_strdup(change->value);
    copy->role = g_strdup(change->role);
    copy->subjects = pairs_copy(change->subjects);
    copy->limits = pairs_copy(change->limits);
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        copy->edits[meta] = pairs_copy(change->edits[meta]);
    copy->next = NULL;
    return copy;
}

struct change *change_copy(const struct change *change)
{
    struct change *copy = NULL;
    for (struct change **end = &copy; change; change = change->next, end = &(*end)->next)
        *end = change_copy_part(change, NULL);
    return copy;
}

struct change *change_for_each(const struct change *change, const char *const *namespaces)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    struct change *parts = NULL;
    struct change **end = &parts;
    for (const char *const *name = namespaces; *name; name++) {
        if (g_hash_table_add(seen, (void *)*name)) {
            *end = change_copy_part(change, *name);

            end = &(*end)->next;
        }
    }
    return parts;
}

struct change *change_join(struct change *change, struct change *more)
{
    struct change **end = &change;
    while (*end)
        end = &(*end)->next;
    *end = more;
    return change;
}

void change_free(struct change *change)
{
    while (change) {
        struct change *next = change->next;
        g_free(change->namespace);
        g_free(change->parent);
        g_free(change->resource);
        g_free(change->name);
        g_free(change->value);
        g_free(change->like);
        object_unref(change->object);
        shared_json_unref(change->manifests);
        shared_json_unref(change->undoes);
        g_free(change->role);
        pairs_free(change->subjects);
        pairs_free(change->limits);
        for (enum meta meta = 0; meta < META_COUNT; meta++)
            pairs_free(change->edits[meta]);
        g_free(change);
        change = next;
    }
}

const struct resource *change_resource(const struct change *change, const struct forest *forest)
{
    const struct resource *resource = change->resource ? rest_mapper_find(forest->rest_mapper, change->resource) : NULL;
    return resource && !resource->cluster_scoped ? resource : NULL;
}

static void step_free(void *step)
{
    change_free(((struct step *)step)->change);
    g_free(step);
}

GPtrArray *steps_new(void)
{
    return g_ptr_array_new_with_free_func(step_free);
}

void steps_add(GPtrArray *steps, const struct change *changes, int line)
{
    struct change *last = NULL;
    for (const struct change *change = changes; change; change = change->next) {
        struct change *copy = change_copy_part(change, NULL);
        if (last && last->type == copy->type && change_has(copy, TAKES_MANY_NAMESPACES))
            last->next = copy;
        else
            g_ptr_array_add(steps, g_memdup2(&(struct step){ copy, line }, sizeof(struct step)));
        last = copy;
    }
}

GPtrArray *steps_of(const struct change *changes)
{
    GPtrArray *steps = steps_new();
    steps_add(steps, changes, 0);
    return steps;
}

void steps_extend(GPtrArray *steps, const GPtrArray *more)
{
    EACH_ITEM (const struct step, step, more)
        steps_add(steps, step->change, step->line);
}

GPtrArray *steps_changes(const GPtrArray *steps)
{
    GPtrArray *changes = g_ptr_array_new();
    EACH_ITEM (const struct step, step, steps)
        for (struct change *change = step->change; change; change = change->next)
            g_ptr_array_add(changes, change);
    return changes;
}

char *steps_title(const GPtrArray *steps)
{
    g_autoptr(GPtrArray) changes = steps_changes(steps);
    const struct change *first = item_at(changes, 0);
    if (!first)
        return g_strdup("Nothing");
    bool alike = true;
    EACH_ITEM (const struct change, change, changes)
        alike = alike && change->type == first->type && same(change->parent, first->parent);
    g_autofree char *several = g_strdup_printf("%u namespaces", changes->len);
    g_autofree char *title = first->type->title(first, changes->len > 1 && alike ? several : first->namespace);
    return alike ? g_steal_pointer(&title) : g_strdup_printf("%s, and %u more", title, changes->len - 1);
}
