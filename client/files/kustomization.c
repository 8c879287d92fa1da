#include "client/files/kustomization.h"

#include "client/text/yaml.h"

static const char *const names[] = { "kustomization.yaml", "kustomization.yml", "Kustomization", NULL };

/* The tables lead from a canonical path to a kustomization's folder, as it is shown. */
struct kustomizations {
    char *working_folder;
    GPtrArray *folders, *tops;
    GHashTable *by_folder, *by_resource, *by_patch;
};

bool is_kustomization_name(const char *name)
{
    return g_strv_contains(names, name);
}

char *kustomization_in(const char *folder)
{
    for (const char *const *name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static void add_path(GPtrArray *paths, const char *folder, const char *path)
{
    if (path)
        g_ptr_array_add(paths, g_build_filename(folder, path, NULL));
}

/* An entry is a path, or a mapping that has one. */
static GPtrArray *paths_under(const cJSON *kustomization, const char *folder, const char *const *fields)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *const *field = fields; *field; field++) {
        const cJSON *entry;
        cJSON_ArrayForEach (entry, json_get(kustomization, *field)) {
            add_path(paths, folder, cJSON_IsString(entry) ? entry->valuestring : json_text(entry, "path"));
            add_path(paths, folder, json_text(entry, "valuesFile"));
            const cJSON *file;
            cJSON_ArrayForEach (file, json_get(entry, "files")) {
                const char *key_end = cJSON_IsString(file) ? strchr(file->valuestring, '=') : NULL;
                add_path(paths, folder, key_end ? key_end + 1 : cJSON_GetStringValue(file));
            }
        }
    }
    return paths;
}

GPtrArray *kustomization_resources(const cJSON *kustomization, const char *folder)
{
    return paths_under(kustomization, folder, (const char *[]){ "resources", "bases", "components", NULL });
}

static GPtrArray *kustomization_patches(const cJSON *kustomization, const char *folder)
{
    return paths_under(kustomization, folder,
                       (const char *[]){ "patches", "patchesStrategicMerge", "patchesJson6902", "replacements",
                                         "transformers", "generators", "configurations", "configMapGenerator",
                                         "secretGenerator", "helmCharts", NULL });
}

static char *canonical(const struct kustomizations *all, const char *path)
{
    return g_canonicalize_filename(path, all->working_folder);
}

/* Takes the paths. */
static void enter(struct kustomizations *all, GHashTable *table, GPtrArray *paths, char *folder)
{
    EACH_ITEM (const char, path, paths)
        g_hash_table_insert(table, canonical(all, path), folder);
    g_ptr_array_unref(paths);
}

static void add_kustomization(struct kustomizations *all, const char *file)
{
    g_autoptr(cJSON) json = yaml_read_file(file, NULL);
    /* Flux has a kind of this name too, which people keep under the same file name. */
    if (json_get(json, "spec"))
        return;
    char *folder = g_path_get_dirname(file);
    g_ptr_array_add(all->folders, folder);
    g_hash_table_insert(all->by_folder, canonical(all, folder), folder);
    enter(all, all->by_resource, kustomization_resources(json, folder), folder);
    enter(all, all->by_patch, kustomization_patches(json, folder), folder);
}

struct kustomizations *kustomizations_among(const GPtrArray *files)
{
    struct kustomizations *all = g_new(struct kustomizations, 1);
    *all = (struct kustomizations){ g_get_current_dir(),
                                    g_ptr_array_new_with_free_func(g_free),
                                    g_ptr_array_new(),
                                    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };
    EACH_ITEM (const char, file, files)
        if (is_kustomization_name(strrchr(file, '/') + 1))
            add_kustomization(all, file);
    EACH_ITEM (char, folder, all->folders) {
        g_autofree char *key = canonical(all, folder);
        if (!g_hash_table_contains(all->by_resource, key))
            g_ptr_array_add(all->tops, folder);
    }
    return all;
}

void kustomizations_free(struct kustomizations *all)
{
    if (!all)
        return;
    g_free(all->working_folder);
    g_ptr_array_unref(all->folders);
    g_ptr_array_unref(all->tops);
    g_hash_table_unref(all->by_folder);
    g_hash_table_unref(all->by_resource);
    g_hash_table_unref(all->by_patch);
    g_free(all);
}

const GPtrArray *kustomizations_tops(const struct kustomizations *all)
{
    return all->tops;
}

const char *kustomizations_patching_with(const struct kustomizations *all, const char *file)
{
    if (g_hash_table_size(all->by_patch) == 0)
        return NULL;
    g_autofree char *key = canonical(all, file);
    return g_hash_table_contains(all->by_resource, key) ? NULL : g_hash_table_lookup(all->by_patch, key);
}

const char *kustomizations_owning(const struct kustomizations *all, const char *file)
{
    g_autofree char *key = canonical(all, file);
    const char *owner = g_hash_table_lookup(all->by_resource, key);
    for (char *slash; !owner && (slash = strrchr(key, '/'));) {
        *slash = '\0';
        owner = g_hash_table_lookup(all->by_folder, key);
    }
    return owner;
}
