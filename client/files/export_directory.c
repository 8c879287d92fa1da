#include "client/files/export.h"

#include "client/files/kustomization.h"
#include "client/text/input.h"
#include "client/text/yaml.h"
#include "model/base/json.h"

#include <errno.h>

struct output {
    const char *top;
    GPtrArray *made; /* the files and directories, oldest first */
    GError **error;
};

static bool make_directory(struct output *output, const char *path)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        /* A kustomization with another file name would survive, but kustomize refuses a directory with two. */
        g_autofree char *other = kustomization_in(path);
        return !other || input_fail(output->error, other, 0,
                                    "it exists, and export never overwrites a file; nothing was written");
    }
    if (g_mkdir_with_parents(path, 0777) != 0)
        return input_fail(output->error, path, 0, "%s", g_strerror(errno));
    g_ptr_array_add(output->made, g_strdup(path));
    return true;
}

static bool create_file(struct output *output, const char *directory, const char *name, const cJSON *value)
{
    g_autofree char *path = g_build_filename(output->top, directory, name, NULL);
    FILE *file = fopen(path, "wx");
    if (!file)
        return input_fail(output->error, path, 0, "%s; nothing was written",
                          errno == EEXIST ? "it exists, and export never overwrites a file" : g_strerror(errno));
    g_ptr_array_add(output->made, g_strdup(path));
    g_autofree char *text = yaml_write(value);
    bool written = fputs(text, file) >= 0;
    return (fclose(file) == 0 && written) ||
           input_fail(output->error, path, 0, "%s; nothing was written", g_strerror(errno));
}

static cJSON *kustomization_new(void)
{
    cJSON *kustomization = cJSON_CreateObject();
    json_add_text(kustomization, "apiVersion", "kustomize.config.k8s.io/v1beta1");
    json_add_text(kustomization, "kind", "Kustomization");
    cJSON_AddArrayToObject(kustomization, "resources");
    return kustomization;
}

static void list_resource(cJSON *kustomization, const char *name)
{
    cJSON_AddItemToArray(json_get(kustomization, "resources"), cJSON_CreateString(name));
}

static bool write_all(struct output *output, const GPtrArray *manifests)
{
    g_autoptr(cJSON) top = kustomization_new();
    g_autoptr(cJSON) inner = NULL;
    if (!make_directory(output, output->top))
        return false;
    for (guint i = 0; i < manifests->len; i++) {
        const struct exported *exported = manifests->pdata[i];
        const struct exported *next = item_at(manifests, i + 1);
        if (*exported->directory && !inner) {
            g_autofree char *path = g_build_filename(output->top, exported->directory, NULL);
            if (!make_directory(output, path))
                return false;
            inner = kustomization_new();
            list_resource(top, exported->directory);
        }
        list_resource(inner ? inner : top, exported->name);
        if (!create_file(output, exported->directory, exported->name, exported->manifest))
            return false;
        if (inner && (!next || !same(next->directory, exported->directory))) {
            if (!create_file(output, exported->directory, "kustomization.yaml", inner))
                return false;
            g_clear_pointer(&inner, cJSON_Delete);
        }
    }
    return create_file(output, "", "kustomization.yaml", top);
}

bool export_write(const struct export *export, const char *directory, GError **error)
{
    g_autoptr(GPtrArray) made = g_ptr_array_new_with_free_func(g_free);
    if (write_all(&(struct output){ directory, made, error }, export->manifests))
        return true;
    for (guint i = made->len; i-- > 0;)
        (void)remove(made->pdata[i]);
    return false;
}
