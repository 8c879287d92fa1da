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
                                       .diagnostics = diagnostics_new(),
                                       .summaries = g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete),
                                       .unreadable = g_ptr_array_new_with_free_func(g_free),
                                       .configs = g_ptr_array_new_with_free_func(config_manifest_free) };
    return repository;
}

void repository_free(struct repository *repository)
{
    if (!repository)
        return;
    g_ptr_array_unref(repository->manifests);
    g_ptr_array_unref(repository->diagnostics);
    g_ptr_array_unref(repository->summaries);
    g_ptr_array_unref(repository->unreadable);
    g_ptr_array_unref(repository->configs);
    g_clear_pointer(&repository->skipped, g_ptr_array_unref);
    g_free(repository);
}

static void skipped_free(void *data)
{
    struct skipped *skipped = data;
    g_free(skipped->file);
    g_free(skipped->title);
    g_free(skipped->checksum);
    g_free(skipped);
}

void repository_track_skipped(struct repository *repository, const struct forest *cluster)
{
    repository->cluster = cluster;
    repository->skipped = g_ptr_array_new_with_free_func(skipped_free);
}

void repository_record_skipped(struct repository *repository, struct skipped skipped, const char *text)
{
    skipped.file = g_strdup(skipped.file);
    skipped.title = g_strdup(skipped.title);
    skipped.checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    g_ptr_array_add(repository->skipped, g_memdup2(&skipped, sizeof skipped));
}

bool repository_finish(struct repository *repository, GError **error)
{
    bool readable = diagnostics_allow_reading(repository->diagnostics, error);
    if (repository->options->remarks) {
        g_ptr_array_extend_and_steal(repository->options->remarks, repository->diagnostics);
        repository->diagnostics = diagnostics_new();
    }
    return readable;
}
