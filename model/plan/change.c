#include "model/plan/change.h"

#include "model/forest/hierarchy.h"
#include "model/hnc/inheritance.h"

struct change *change_new(const struct change_type *type, const char *namespace)
{
    struct change *change = g_new0(struct change, 1);
    change->type = type;
    change->namespace = g_strdup(namespace);
    return change;
}

struct change *change_recreating(const struct ns *ns)
{
    struct change *create = change_new(&CHANGE_CREATE, ns->name);
    create->parent = g_strdup(ns_parent_name(ns));
    create->full = !ns_anchor(ns);
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        create->edits[meta] = ns_own_meta(ns, meta);
    return create;
}

struct change *change_keeping_exception(const struct object *source)
{
    const char *selector = NULL;
    struct change *change = change_new(&CHANGE_PROPAGATE, source->namespace);
    change->resource = g_strdup(source->resource->id);
    change->name = g_strdup(source->name);
    change->exception = object_exception(source, &selector);
    change->value = g_strdup(selector);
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

const struct change *change_next_step(const struct change *step)
{
    do
        step = step->next;
    while (step && step->joins_previous);
    return step;
}

struct change *change_copy_step(const struct change *step)
{
    struct change *copy = NULL;
    const struct change *next = change_next_step(step);
    for (struct change **end = &copy; step != next; step = step->next, end = &(*end)->next)
        *end = change_copy_part(step, NULL);
    return copy;
}

guint change_count_steps(const struct change *change)
{
    guint count = 0;
    for (; change; change = change_next_step(change))
        count++;
    return count;
}

struct change *change_for_each(const struct change *change, const char *const *namespaces)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    struct change *parts = NULL;
    struct change **end = &parts;
    for (const char *const *name = namespaces; *name; name++) {
        if (g_hash_table_add(seen, (void *)*name)) {
            *end = change_copy_part(change, *name);
            (*end)->joins_previous = end != &parts;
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
        g_free(change->role);
        pairs_free(change->subjects);
        pairs_free(change->limits);
        for (enum meta meta = 0; meta < META_COUNT; meta++)
            pairs_free(change->edits[meta]);
        g_free(change);
        change = next;
    }
}

char *change_title(const struct change *change)
{
    size_t count = 1;
    bool alike = true;
    for (const struct change *part = change->next; part; part = part->next, count++)
        alike = alike && part->type == change->type && same(part->parent, change->parent);
    g_autofree char *several = g_strdup_printf("%zu namespaces", count);
    g_autofree char *title = change->type->title(change, count > 1 && alike ? several : change->namespace);
    return alike ? g_steal_pointer(&title) : g_strdup_printf("%s, and %zu more", title, count - 1);
}

const struct resource *change_resource(const struct change *change, const struct forest *forest)
{
    const struct resource *resource = change->resource ? rest_mapper_find(forest->rest_mapper, change->resource) : NULL;
    return resource && !resource->cluster_scoped ? resource : NULL;
}
