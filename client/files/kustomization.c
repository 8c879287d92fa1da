#include "client/files/kustomization.h"

#include "client/text/yaml.h"

static const char *const names[] = { "kustomization.yaml", "kustomization.yml", "Kustomization", NULL };

/* The tables map a canonical path to a kustomization's directory, as it is shown. */
struct kustomizations {
    char *working_directory;
    GPtrArray *directories, *roots;
    GHashTable *by_directory, *by_resource, *by_patch;
};

bool is_kustomization_name(const char *name)
{
    return g_strv_contains(names, name);
}

char *kustomization_in(const char *directory)
{
    for (const char *const *name = names; *name; name++) {
        g_autofree char *path = g_build_filename(directory, *name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static void add_path(GPtrArray *paths, const char *directory, const char *path)
{
    if (path)
        g_ptr_array_add(paths, g_build_filename(directory, path, NULL));
}

/* An entry is a path, or a mapping that has one. */
static GPtrArray *paths_under(const cJSON *kustomization, const char *directory, const char *const *fields)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *const *field = fields; *field; field++) {
        const cJSON *entry;
        cJSON_ArrayForEach (entry, json_get(kustomization, *field)) {
            add_path(paths, directory, cJSON_IsString(entry) ? entry->valuestring : json_text(entry, "path"));
            add_path(paths, directory, json_text(entry, "valuesFile"));
            const cJSON *file;
            cJSON_ArrayForEach (file, json_get(entry, "files")) {
                const char *key_end = cJSON_IsString(file) ? strchr(file->valuestring, '=') : NULL;
                add_path(paths, directory, key_end ? key_end + 1 : cJSON_GetStringValue(file));
            }
        }
    }
    return paths;
}

GPtrArray *kustomization_resources(const cJSON *kustomization, const char *directory)
{
    return paths_under(kustomization, directory, (const char *[]){ "resources", "bases", "components", NULL });
}

static GPtrArray *kustomization_patches(const cJSON *kustomization, const char *directory)
{
    return paths_under(kustomization, directory,
                       (const char *[]){ "patches", "patchesStrategicMerge", "patchesJson6902", "replacements",
                                         "transformers", "generators", "configurations", "configMapGenerator",
                                         "secretGenerator", "helmCharts", NULL });
}

static char *canonical(const struct kustomizations *all, const char *path)
{
    return g_canonicalize_filename(path, all->working_directory);
}

/* Takes the paths. */
static void enter(struct kustomizations *all, GHashTable *table, GPtrArray *paths, char *directory)
{
    EACH_ITEM (const char, path, paths)
        g_hash_table_insert(table, canonical(all, path), directory);
    g_ptr_array_unref(paths);
}

static void add_kustomization(struct kustomizations *all, const char *file)
{
    g_autoptr(cJSON) json = yaml_read_file(file, NULL);
    /* Flux has a kind of this name too, which people keep under the same file name. */
    if (json_get(json, "spec"))
        return;
    char *directory = g_path_get_dirname(file);
    g_ptr_array_add(all->directories, directory);
    g_hash_table_insert(all->by_directory, canonical(all, directory), directory);
    enter(all, all->by_resource, kustomization_resources(json, directory), directory);
    enter(all, all->by_patch, kustomization_patches(json, directory), directory);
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
    EACH_ITEM (char, directory, all->directories) {
        g_autofree char *key = canonical(all, directory);
        if (!g_hash_table_contains(all->by_resource, key))
            g_ptr_array_add(all->roots, directory);
    }
    return all;
}

void kustomizations_free(struct kustomizations *all)
{
    if (!all)
        return;
    g_free(all->working_directory);
    g_ptr_array_unref(all->directories);
    g_ptr_array_unref(all->roots);
    g_hash_table_unref(all->by_directory);
    g_hash_table_unref(all->by_resource);
    g_hash_table_unref(all->by_patch);
    g_free(all);
}

const GPtrArray *kustomizations_roots(const struct kustomizations *all)
{
    return all->roots;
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
        owner = g_hash_table_lookup(all->by_directory, key);
    }
    return owner;
}
