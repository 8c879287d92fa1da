#include "model/hnc/modes.h"

#include "model/base/names.h"
#include "model/forest/release.h"

const char *const all_modes[] = { MODE_PROPAGATE, MODE_ALLOW, MODE_IGNORE, MODE_REMOVE, NULL };

bool mode_propagates(const char *mode)
{
    return same(mode, MODE_PROPAGATE) || same(mode, MODE_ALLOW);
}

const struct pair *forest_mode_entry(const struct forest *forest, const struct resource *resource)
{
    EACH_PAIR (entry, forest->config ? forest->config->modes : NULL)
        if (rest_mapper_configures(forest->rest_mapper, entry->key, resource))
            return entry;
    return NULL;
}

const char *forest_mode(const struct forest *forest, const struct resource *resource)
{
    if (resource_always_propagates(resource))
        return MODE_PROPAGATE;
    const struct pair *entry =
        forest->config ? forest_mode_entry(forest, resource) : pairs_find(forest->inferred_modes, resource->id);
    return entry && (mode_propagates(entry->value) || same(entry->value, MODE_REMOVE)) ? entry->value : MODE_IGNORE;
}

static bool lacks_config(const struct forest *forest)
{
    return !forest->config && forest_why_unreadable(forest, &HNC_CONFIGS);
}

bool forest_knows_mode(const struct forest *forest, const struct resource *resource)
{
    return !lacks_config(forest) || same(forest_mode(forest, resource), MODE_PROPAGATE);
}

static bool asks_to_be_copied(const struct object *source)
{
    return pairs_find(source->meta[META_ANNOTATION], EXCEPTION_PREFIX "select") ||
           pairs_find(source->meta[META_ANNOTATION], EXCEPTION_PREFIX "treeSelect") ||
           pairs_find(source->meta[META_ANNOTATION], EXCEPTION_PREFIX "all");
}

/* Only a copy of a source that has no exception tells Propagate from AllowPropagate. */
static const char *mode_proven_by(const struct forest *forest, const struct object *copy)
{
    const struct ns *origin = forest_namespace(forest, copy->inherited_from);
    const struct object *source = forest_get(forest, copy->resource, copy->inherited_from, copy->name);
    if (!source && origin && !origin->unreadable && !forest_why_unreadable(forest, copy->resource))
        return NULL; /* left behind, as Ignore mode leaves copies */
    return forest_runs_v1_0(forest) || (source && !asks_to_be_copied(source)) ? MODE_PROPAGATE : MODE_ALLOW;
}

void forest_infer_modes(struct forest *forest)
{
    struct pair *modes = NULL;
    EACH_VALUE (const struct ns, ns, lacks_config(forest) ? forest->nodes : NULL) {
        EACH_VALUE (const struct object, object, ns->objects) {
            if (!object->inherited_from || resource_always_propagates(object->resource) ||
                same(pairs_get(modes, object->resource->id), MODE_PROPAGATE))
                continue;
            const char *mode = mode_proven_by(forest, object);
            if (mode)
                pairs_set(&modes, object->resource->id, mode);
        }
    }
    forest->revision += !pairs_equal(modes, forest->inferred_modes);
    pairs_free(forest->inferred_modes);
    forest->inferred_modes = modes;
}

GPtrArray *forest_propagating_resources(const struct forest *forest)
{
    GPtrArray *resources = g_ptr_array_new();
    g_ptr_array_add(resources, (void *)&ROLES);
    g_ptr_array_add(resources, (void *)&ROLE_BINDINGS);
    EACH_PAIR (entry, forest->config ? forest->config->modes : forest->inferred_modes) {
        const struct resource *resource = rest_mapper_configured(forest->rest_mapper, entry->key);
        if (resource && mode_propagates(forest_mode(forest, resource)) && !g_ptr_array_find(resources, resource, NULL))
            g_ptr_array_add(resources, (void *)resource);
    }
    return resources;
}

char *forest_modes_caveat(const struct forest *forest)
{
    if (!lacks_config(forest))
        return NULL;
    g_autoptr(GPtrArray) inferred = g_ptr_array_new_with_free_func(g_free);
    EACH_PAIR (entry, forest->inferred_modes)
        g_ptr_array_add(inferred, g_strdup_printf("%s%.*s", same(entry->value, MODE_ALLOW) ? "some or all " : "",
                                                  (int)strcspn(entry->key, "."), entry->key));
    GString *text = g_string_new("the HNCConfiguration cannot be read: ");
    g_autofree char *list = names_text(inferred, 8);
    if (inferred->len)
        g_string_append_printf(text, "their copies show that %s propagate; ", list);
    g_string_append(text, "it is unknown whether ");
    const struct resource *usual[] = { &SECRETS, &CONFIG_MAPS, &NETWORK_POLICIES };
    bool names_some = false;
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++) {
        if (!pairs_find(forest->inferred_modes, usual[i]->id)) {
            g_string_append_printf(text, "%s%s", names_some ? ", " : "", usual[i]->name);
            names_some = true;
        }
    }
    g_string_append_printf(text, "%sother kinds %s", names_some ? " or " : "", inferred->len ? "do" : "propagate");
    return g_string_free(text, false);
}
