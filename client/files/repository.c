#include "client/files/repository.h"

static void manifest_free(void *data)
{
    object_unref(((struct manifest *)data)->object);
    g_free(data);
}

static void config_manifest_free(void *data)
{
    struct config_manifest *config = data;
    object_unref(config->object);
    cJSON_Delete(config->json);
    g_free(config);
}

struct repository *repository_new(struct forest *forest, const struct file_options *options)
{
    struct repository *repository = g_new(struct repository, 1);
    *repository = (struct repository){ .options = options,
                                       .forest = forest,
                                       .manifests = g_ptr_array_new_with_free_func(manifest_free),
                                       .remarks = diagnostics_new(),
                                       .unreadable = g_ptr_array_new_with_free_func(g_free),
                                       .configs = g_ptr_array_new_with_free_func(config_manifest_free) };
    return repository;
}

void repository_free(struct repository *repository)
{
    if (!repository)
        return;
    g_ptr_array_unref(repository->manifests);
    g_ptr_array_unref(repository->remarks);
    g_ptr_array_unref(repository->unreadable);
    g_ptr_array_unref(repository->configs);
    g_free(repository);
}

bool repository_finish(struct repository *repository, GError **error)
{
    bool readable = diagnostics_allow_reading(repository->remarks, error);
    if (repository->options->remarks) {
        g_ptr_array_extend_and_steal(repository->options->remarks, repository->remarks);
        repository->remarks = diagnostics_new();
    }
    return readable;
}
