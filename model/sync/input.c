#include "model/sync/input.h"

#include "model/base/names.h"
#include "model/hnc/excerpt.h"
#include "model/hnc/reconcile.h"
#include "model/hnc/write.h"
#include "model/plan/simulation.h"

enum { NAMES_SHOWN = 8 };

static struct revision revision_of(const GPtrArray *all)
{
    struct revision revision = { g_ptr_array_new(), object_set_new(), NULL };
    EACH_ITEM (struct declared, declared, all)
        g_hash_table_insert(revision.by_object, object_ref(declared->object), declared);
    EACH_ITEM (struct declared, declared, all) {
        if (revision_find(&revision, declared->object) == declared)
            g_ptr_array_add(revision.declared, declared);
        if (declared->object->resource == &HNC_CONFIGS)
            revision.config = declared->object;
    }
    return revision;
}

static void revision_clear(struct revision *revision)
{
    g_ptr_array_unref(revision->declared);
    g_hash_table_unref(revision->by_object);
}

const struct declared *revision_find(const struct revision *revision, const struct object *object)
{
    return g_hash_table_lookup(revision->by_object, object);
}

bool sync_concerns_hnc(const struct sync_input *input, const struct resource *resource)
{
    const struct forest *present = input->present;
    if (resource == &NAMESPACES || same(resource->group, HNC_GROUP))
        return true;
    EACH_PAIR (entry, input->files.config ? input->files.config->modes : NULL)
        if (rest_mapper_configures(present->rest_mapper, entry->key, resource))
            return resource_may_propagate(resource);
    return resource_may_propagate(resource) &&
           (forest_mode_entry(present, resource) || !same(forest_mode(present, resource), MODE_IGNORE));
}

/* A viewer cannot read RoleBindings, but the files still show who gains and loses access. */
static void assume_unread(struct sync_input *input)
{
    struct forest *present = input->present;
    const struct revision *known = input->has_base ? &input->base : &input->files;
    g_autoptr(GPtrArray) unread = g_ptr_array_new();
    if (known->config && forest_why_unreadable(present, &HNC_CONFIGS)) {
        forest_put(present, object_ref(known->config));
        g_ptr_array_add(unread, (char *)HNC_CONFIGS.name);
    }
    EACH_ITEM (const struct declared, declared, known->declared) {
        const struct object *object = declared->object;
        if (!forest_why_unreadable(present, object->resource) || !forest_namespace(present, object->namespace) ||
            !sync_concerns_hnc(input, object->resource))
            continue;
        forest_put(present, object_ref(object));
        if (!g_ptr_array_find(unread, object->resource->name, NULL))
            g_ptr_array_add(unread, (char *)object->resource->name);
    }
    g_autofree char *list = names_text(unread, NAMES_SHOWN);
    if (unread->len)
        input->assumption =
            g_strdup_printf("The cluster's %s are assumed to match the %s.", list, input->has_base ? "base" : "files");
}

struct sync_input *sync_input_new(const struct forest *live, const GPtrArray *files, const GPtrArray *base,
                                  struct lookups *lookups)
{
    struct sync_input *input = g_new(struct sync_input, 1);
    *input = (struct sync_input){ .present = forest_clone(live),
                                  .files = revision_of(files),
                                  .base = revision_of(base),
                                  .has_base = base != NULL,
                                  .namespaces = g_hash_table_new(g_str_hash, g_str_equal),
                                  .lookups = lookups,
                                  .unchanged = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)object_unref, NULL) };
    EACH_ITEM (const struct declared, declared, input->files.declared)
        if (resource_shapes_tree(declared->object->resource))
            g_hash_table_add(input->namespaces, (char *)object_subject(declared->object));
    if (!live->from_cluster && !forest_namespace(live, "default"))
        forest_put(input->present, object_new(&NAMESPACES, NULL, "default"));
    assume_unread(input);
    reconcile(input->present);
    return input;
}

void sync_input_free(struct sync_input *input)
{
    if (!input)
        return;
    forest_free(input->present);
    revision_clear(&input->files);
    revision_clear(&input->base);
    g_hash_table_unref(input->namespaces);
    g_hash_table_unref(input->unchanged);
    g_free(input->assumption);
    g_free(input);
}
