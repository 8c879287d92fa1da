#include "client/files/rendering.h"

#include "client/files/kustomization.h"
#include "client/text/input.h"
#include "client/text/yaml.h"

#include <sys/wait.h>

enum { DEEPEST_INCLUSION = 32 };

struct origin {
    char *file;
    int line;
};

struct rendering {
    char *kustomization;
    GHashTable *origins;   /* by object_key */
    GHashTable *followed;  /* "NAMESPACE PATH" */
    const char *namespace; /* set by the enclosing kustomizations, or NULL */
    manifest_found found;
    void *data;
};

static void origin_free(void *data)
{
    g_free(((struct origin *)data)->file);
    g_free(data);
}

static char *object_key(const cJSON *object, const char *namespace)
{
    return g_strjoin(" ", json_text(object, "kind"), json_text(json_get(object, "metadata"), "name"), namespace, NULL);
}

static const char *own_namespace(const cJSON *object)
{
    return same(json_text(object, "kind"), "Namespace") ? NULL : json_text(json_get(object, "metadata"), "namespace");
}

static void note_origin(const cJSON *object, const char *file, int line, void *data)
{
    struct rendering *rendering = data;
    bool imposed = rendering->namespace && !same(json_text(object, "kind"), "Namespace");
    struct origin origin = { g_strdup(file), line };
    g_hash_table_insert(rendering->origins, object_key(object, imposed ? rendering->namespace : own_namespace(object)),
                        g_memdup2(&origin, sizeof origin));
}

/* Without "..", and relative if it lies below the working directory. */
static char *tidy_path(const char *path)
{
    g_autofree char *here = g_get_current_dir();
    g_autofree char *absolute = g_canonicalize_filename(path, here);
    bool below = g_str_has_prefix(absolute, here) && absolute[strlen(here)] == '/';
    return g_strdup(below && !g_path_is_absolute(path) ? absolute + strlen(here) + 1 : absolute);
}

/* kustomize tells the file of an object only if the kustomization asks for it, and never the line. */
static void find_origins(struct rendering *rendering, const char *directory, int depth)
{
    g_autofree char *file = kustomization_in(directory);
    g_autoptr(cJSON) kustomization = file && depth < DEEPEST_INCLUSION ? yaml_read_file(file, NULL) : NULL;
    g_autoptr(GPtrArray) resources = kustomization_resources(kustomization, directory);
    const char *outer = rendering->namespace;
    const char *imposed = outer ? outer : json_text(kustomization, "namespace");
    rendering->namespace = imposed;
    EACH_ITEM (const char, resource, resources) {
        g_autofree char *path = tidy_path(resource);
        if (!g_hash_table_add(rendering->followed, g_strjoin(" ", path, imposed, NULL)))
            continue;
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            manifests_read(path, note_origin, rendering, NULL);
        else
            find_origins(rendering, path, depth + 1);
    }
    rendering->namespace = outer;
}

static void forget_lines(cJSON *node)
{
    yaml_set_line(node, 0);
    cJSON *child;
    cJSON_ArrayForEach (child, node)
        forget_lines(child);
}

static void deliver(const cJSON *object, G_GNUC_UNUSED const char *file, G_GNUC_UNUSED int line, void *data)
{
    struct rendering *rendering = data;
    g_autofree char *key = object_key(object, own_namespace(object));
    const struct origin *origin = g_hash_table_lookup(rendering->origins, key);
    g_autoptr(cJSON) unplaced = cJSON_Duplicate(object, true);
    forget_lines(unplaced);
    rendering->found(unplaced, origin ? origin->file : rendering->kustomization, origin ? origin->line : 1,
                     rendering->data);
}

static char *run_kustomize(const char *directory, const char *load_restrictor, GError **error)
{
    g_autofree char *kustomize = g_find_program_in_path("kustomize");
    g_autofree char *kubectl = kustomize ? NULL : g_find_program_in_path("kubectl");
    if (!kustomize && !kubectl) {
        input_fail(error, directory, 0, "rendering needs kustomize or kubectl, and neither is on PATH");
        return NULL;
    }
    /* An absolute path cannot be mistaken for a flag or for the address of a repository. */
    g_autofree char *absolute = g_canonicalize_filename(directory, NULL);
    g_autofree char *flag = load_restrictor ? g_strconcat("--load-restrictor=", load_restrictor, NULL) : NULL;
    char *words[] = { kustomize ? kustomize : kubectl, kustomize ? "build" : "kustomize", absolute, flag, NULL };
    g_autofree char *output = NULL;
    g_autofree char *messages = NULL;
    g_autoptr(GError) failure = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, words, NULL, G_SPAWN_DEFAULT, NULL, NULL, &output, &messages, &status, &failure))
        input_fail(error, directory, 0, "%s", failure->message);
    else if (!WIFEXITED(status) || WEXITSTATUS(status) != 0)
        input_fail(
            error, directory, 0, "%s %s failed: %s%s", kustomize ? "kustomize" : "kubectl", words[1],
            g_strchomp(messages),
            strstr(messages, "is not in or below")
                ? ". To allow files outside the directory, as Flux does, give --load-restrictor LoadRestrictionsNone"
                : "");
    else
        return g_steal_pointer(&output);
    return NULL;
}

bool rendering_read(const char *directory, const char *load_restrictor, manifest_found found, void *data,
                    GError **error)
{
    g_autofree char *kustomization = kustomization_in(directory);
    if (!kustomization)
        return input_fail(error, directory, 0, "%s",
                          g_file_test(directory, G_FILE_TEST_IS_DIR)
                              ? "it has no kustomization.yaml; read it with -f"
                              : "-k takes a directory that has a kustomization.yaml");
    g_autofree char *output = run_kustomize(directory, load_restrictor, error);
    if (!output)
        return false;
    g_autoptr(GHashTable) origins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, origin_free);
    g_autoptr(GHashTable) followed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct rendering rendering = { kustomization, origins, followed, NULL, found, data };
    find_origins(&rendering, directory, 0);
    g_autoptr(GError) failure = NULL;
    return manifests_read_text(directory, output, strlen(output), deliver, &rendering, &failure) ||
           input_fail(error, directory, 0, "on line %d of what kustomize renders: %s", input_error_line(failure),
                      input_error_cause(failure));
}
