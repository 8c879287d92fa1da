#include "client/files/proposal.h"

#include "client/files/export.h"
#include "client/files/kustomization.h"
#include "client/files/lint.h"
#include "client/files/load.h"
#include "model/hnc/modes.h"

void proposal_free(struct proposal *proposal)
{
    if (!proposal)
        return;
    g_ptr_array_unref(proposal->declared);
    repository_free(proposal->repository);
    g_hash_table_unref(proposal->options.whole);
    forest_free(proposal->forest);
    g_free(proposal);
}

/* An object is held back if the server would refuse it, or if it has a variable whose value is not known. */
static void list_declared(struct proposal *proposal)
{
    g_autoptr(GHashTable) faulty = g_hash_table_new(NULL, NULL);
    EACH_ITEM (const struct diagnostic, diagnostic, proposal->repository->diagnostics)
        if (diagnostic->code->level == LEVEL_ERROR)
            g_hash_table_add(faulty, diagnostic->object);
    EACH_ITEM (const struct manifest, manifest, proposal->repository->manifests) {
        struct declared declared = { manifest->object, g_hash_table_lookup(proposal->options.whole, manifest->object),
                                     manifest->unresolved || g_hash_table_contains(faulty, manifest->object) };
        if (!manifest->from_snapshot || !manifest->object->inherited_from)
            g_ptr_array_add(proposal->declared, g_memdup2(&declared, sizeof declared));
    }
}

struct proposal *proposal_read(GStrv paths, const struct file_options *options, const struct forest *present, bool lint,
                               GError **error)
{
    g_autoptr(proposal) read = g_new0(struct proposal, 1);
    read->options = (struct file_options){ .excluded = options->excluded,
                                           .namespace = options->namespace,
                                           .load_restrictor = options->load_restrictor,
                                           .lint = lint,
                                           .whole = whole_objects_new() };
    read->forest = forest_new_like(present);
    read->repository = repository_new(read->forest, &read->options);
    repository_track_skipped(read->repository, present);
    read->declared = g_ptr_array_new_with_free_func(g_free);
    for (char **path = paths; *path; path++) {
        g_autofree char *kustomization = same(*path, "-") ? NULL : kustomization_in(*path);
        (kustomization ? repository_render : repository_read)(read->repository, *path);
    }
    if (!diagnostics_allow_reading(read->repository->diagnostics, error))
        return NULL;
    lint_configs(read->repository);
    list_declared(read);
    return g_steal_pointer(&read);
}

void proposal_want_resources(const struct proposal *proposal, struct source *source)
{
    struct forest *forest = source->forest;
    EACH_ITEM (const struct config_manifest, config, proposal->repository->configs) {
        EACH_PAIR (entry, config->object->modes) {
            const struct resource *resource = rest_mapper_configured(forest->rest_mapper, entry->key);
            if (!resource || resource->cluster_scoped || resource_always_propagates(resource) ||
                forest_mode_entry(forest, resource))
                continue;
            source_want(source, resource);
            if (forest->from_cluster && !source->is_cluster && forest->config)
                pairs_set(&forest->unreadable_resources, resource->id, "they are not in the snapshot");
        }
    }
}
