#include "client/files/load_paths.h"

#include "client/files/classify_file.h"
#include "client/files/directories.h"
#include "client/files/load_object.h"
#include "client/files/manifests.h"
#include "client/files/rendering.h"
#include "client/text/input.h"
#include "model/base/names.h"

enum { NAMES_SHOWN = 5 };

/* One directory given to -f, and what is passed over in it. */
struct directory {
    struct repository *repository;
    const struct kustomizations *kustomizations;
    GPtrArray *others;  /* the files that hold no Kubernetes object */
    GHashTable *charts; /* the remark on each, by its directory */
};

static struct diagnostic *remark_on_failure(struct repository *repository, const struct code *code, const char *name,
                                            const GError *error)
{
    bool is_broken = code->flags & STOPS_READING;
    return diagnostic_on_file(repository->remarks, code, name, input_error_line(error), "%s%s",
                              is_broken ? "" : "the file is passed over: ", input_error_cause(error));
}

/* Takes the error, which is NULL if all was read. */
static void conclude(struct object_loader *object_loader, const char *name, GError *error)
{
    if (error)
        remark_on_failure(object_loader->repository, &CODE_BROKEN_FILE, name, error);
    g_clear_error(&error);
}

/* One remark stands for all of a chart's templates. */
static void pass_over_chart(struct directory *directory, const char *chart, const char *path, struct file_class look)
{
    struct diagnostic *remark = g_hash_table_lookup(directory->charts, chart);
    if (!remark) {
        remark = diagnostic_on_file(directory->repository->remarks, &CODE_CHART, path, 1,
                                    "the templates of the chart %s are passed over", chart);
        diagnostic_advise(remark, "pipe in `helm template %s`, or --exclude it", chart);
        g_hash_table_insert(directory->charts, g_strdup(chart), remark);
    }
    if (look.has_ours) {
        remark->code = &CODE_TEMPLATE;
        text_replace(&remark->file, g_strdup(path));
        text_replace(&remark->message,
                     g_strdup_printf("the templates of the chart %s are passed over, and some are of Namespaces, "
                                     "RBAC or HNC's objects",
                                     chart));
    }
}

static void judge_failure(struct directory *directory, const char *path, const GError *error)
{
    struct repository *repository = directory->repository;
    struct file_class look = classify_file(path);
    if (look.is_template && (look.has_objects || look.has_ours))
        diagnostic_advise(
            diagnostic_on_file(repository->remarks, &CODE_TEMPLATE, path, 1, "this template is passed over"),
            "pipe in what it renders, or --exclude it");
    else if (look.has_ours)
        remark_on_failure(repository, &CODE_BROKEN_FILE, path, error);
    else if (look.has_objects)
        diagnostic_advise(remark_on_failure(repository, &CODE_PASSED_OVER, path, error), "correct it, or --exclude it");
    else
        g_ptr_array_add(directory->others, (char *)path);
}

static bool passes_over_unread(struct directory *directory, const char *path)
{
    const char *patched = kustomizations_patching_with(directory->kustomizations, path);
    if (patched) {
        diagnostic_advise(diagnostic_on_file(directory->repository->remarks,
                                             classify_file(path).has_ours ? &CODE_PATCH : &CODE_PATCH_NOTE, path, 1,
                                             "a kustomization uses this as a patch or as data, so it is passed over"),
                          "render it with -k %s", patched);
        return true;
    }
    g_autofree char *chart = chart_of_template(path);
    struct file_class look = chart ? classify_file(path) : (struct file_class){ 0 };
    if (look.is_template)
        pass_over_chart(directory, chart, path, look);
    return look.is_template;
}

static void read_in_directory(struct directory *directory, const char *path)
{
    if (passes_over_unread(directory, path))
        return;
    struct repository *repository = directory->repository;
    GPtrArray *const filled[] = { repository->manifests, repository->remarks, repository->configs };
    const guint lengths[] = { filled[0]->len, filled[1]->len, filled[2]->len };
    struct object_loader object_loader = { repository, directory->kustomizations, .overrides = false };
    g_autoptr(GError) error = NULL;
    if (manifests_read(path, load_object, &object_loader, &error)) {
        if (!object_loader.objects && !is_kustomization_name(strrchr(path, '/') + 1))
            g_ptr_array_add(directory->others, (char *)path);
        return;
    }
    /* A file counts whole or not at all. */
    for (size_t i = 0; i < G_N_ELEMENTS(filled); i++)
        g_ptr_array_set_size(filled[i], (int)lengths[i]);
    judge_failure(directory, path, error);
}

static void read_directory(struct repository *repository, const char *path)
{
    const struct file_options *options = repository->options;
    g_autoptr(GPtrArray) files = directory_files(path, options->excluded, options->kustomizations, repository->remarks);
    g_autoptr(kustomizations) around = kustomizations_among(files);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    g_autoptr(GHashTable) charts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct directory directory = { repository, around, others, charts };
    EACH_ITEM (const char, file, files)
        read_in_directory(&directory, file);
    EACH_ITEM (const char, top, kustomizations_roots(around)) {
        g_autofree char *file = kustomization_in(top);
        diagnostic_advise(diagnostic_on_file(repository->remarks, &CODE_KUSTOMIZATION_NOTE, file, 1,
                                             "-f reads the files of this kustomization as they are written"),
                          "render it with -k %s", top);
    }
    g_autofree char *names = names_text(others, NAMES_SHOWN);
    if (others->len)
        diagnostic_on_file(repository->remarks, &CODE_NO_MANIFEST, NULL, 0,
                           "passed over %u file%s without manifests: %s", others->len, plural(others->len), names);
}

void repository_read(struct repository *repository, const char *path)
{
    struct object_loader object_loader = { repository, .overrides = same(path, "-") };
    GError *error = NULL;
    if (object_loader.overrides)
        manifests_read_stream("stdin", stdin, load_object, &object_loader, &error);
    else if (g_file_test(path, G_FILE_TEST_IS_DIR))
        read_directory(repository, path);
    else
        manifests_read(path, load_object, &object_loader, &error);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *directory = g_path_get_dirname(path);
    if (is_kustomization_name(name) && !object_loader.objects && !error)
        diagnostic_advise(
            diagnostic_on_file(repository->remarks, &CODE_KUSTOMIZATION, path, 1, "-f does not render a kustomization"),
            "render it with -k %s", directory);
    conclude(&object_loader, object_loader.overrides ? "stdin" : path, error);
}

void repository_render(struct repository *repository, const char *directory)
{
    struct object_loader object_loader = { .repository = repository };
    GError *error = NULL;
    rendering_read(directory, load_object, &object_loader, &error);
    conclude(&object_loader, directory, error);
}

void repository_read_text(struct repository *repository, const char *name, const char *text)
{
    struct object_loader object_loader = { .repository = repository };
    GError *error = NULL;
    manifests_read_text(name, text, strlen(text), load_object, &object_loader, &error);
    conclude(&object_loader, name, error);
}
