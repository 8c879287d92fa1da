#include "client/files/gathering.h"

#include "client/files/folders.h"
#include "client/files/intake.h"
#include "client/files/manifests.h"
#include "client/files/rendering.h"
#include "client/files/triage.h"
#include "client/text/input.h"
#include "model/forest/names.h"

enum { NAMES_SHOWN = 5 };

/* One folder given to -f, and what is passed over in it. */
struct folder {
    struct repository *repository;
    const struct kustomizations *kustomizations;
    GPtrArray *others;  /* the files that hold no Kubernetes object */
    GHashTable *charts; /* the remark on each, by its folder */
};

static struct remark *remark_on_failure(struct repository *repository, enum remark_level level, const char *name,
                                        const GError *error)
{
    int line = 0;
    const char *cause = input_cause(error, name, &line);
    bool is_broken = level == REMARK_BROKEN;
    return remark_on_file(repository->remarks, level, is_broken ? "BrokenFile" : "PassedOver", name, line, "%s%s",
                          is_broken ? "" : "the file is passed over: ", cause);
}

/* Takes the error, which is NULL if all was read. */
static void conclude(struct intake *intake, const char *name, GError *error)
{
    if (error)
        remark_on_failure(intake->repository, REMARK_BROKEN, name, error);
    g_clear_error(&error);
}

/* One remark stands for all of a chart's templates. */
static void pass_over_chart(struct folder *folder, const char *chart, const char *path, struct triage look)
{
    struct remark *remark = g_hash_table_lookup(folder->charts, chart);
    if (!remark) {
        remark = remark_on_file(folder->repository->remarks, REMARK_WARNING, "Chart", path, 1,
                                "the templates of the chart %s are passed over", chart);
        remark_cure(remark, "pipe in `helm template %s`, or --exclude it", chart);
        g_hash_table_insert(folder->charts, g_strdup(chart), remark);
    }
    if (look.has_ours) {
        remark->code = "Template";
        text_replace(&remark->file, g_strdup(path));
        text_replace(&remark->message,
                     g_strdup_printf("the templates of the chart %s are passed over, and some are of Namespaces, "
                                     "RBAC or HNC's objects",
                                     chart));
    }
}

static void judge_failure(struct folder *folder, const char *path, const GError *error)
{
    struct repository *repository = folder->repository;
    struct triage look = triage_file(path);
    if (look.is_template && (look.has_objects || look.has_ours))
        remark_cure(
            remark_on_file(repository->remarks, REMARK_WARNING, "Template", path, 1, "this template is passed over"),
            "pipe in what it renders, or --exclude it");
    else if (look.has_ours)
        remark_on_failure(repository, REMARK_BROKEN, path, error);
    else if (look.has_objects)
        remark_cure(remark_on_failure(repository, REMARK_WARNING, path, error), "correct it, or --exclude it");
    else
        g_ptr_array_add(folder->others, (char *)path);
}

static bool passes_over_unread(struct folder *folder, const char *path)
{
    const char *patched = kustomizations_patching_with(folder->kustomizations, path);
    if (patched) {
        remark_cure(remark_on_file(folder->repository->remarks,
                                   triage_file(path).has_ours ? REMARK_WARNING : REMARK_NOTE, "Patch", path, 1,
                                   "a kustomization uses this as a patch or as data, so it is passed over"),
                    "render it with -k %s", patched);
        return true;
    }
    g_autofree char *chart = chart_of_template(path);
    struct triage look = chart ? triage_file(path) : (struct triage){ 0 };
    if (look.is_template)
        pass_over_chart(folder, chart, path, look);
    return look.is_template;
}

static void read_in_folder(struct folder *folder, const char *path)
{
    if (passes_over_unread(folder, path))
        return;
    struct repository *repository = folder->repository;
    GPtrArray *const filled[] = { repository->manifests, repository->remarks, repository->configs };
    const guint lengths[] = { filled[0]->len, filled[1]->len, filled[2]->len };
    struct intake intake = { repository, folder->kustomizations, .overrides = false };
    g_autoptr(GError) error = NULL;
    if (manifests_read(path, intake_take, &intake, &error)) {
        if (!intake.objects && !is_kustomization_name(strrchr(path, '/') + 1))
            g_ptr_array_add(folder->others, (char *)path);
        return;
    }
    /* A file counts whole or not at all. */
    for (size_t i = 0; i < G_N_ELEMENTS(filled); i++)
        g_ptr_array_set_size(filled[i], (int)lengths[i]);
    judge_failure(folder, path, error);
}

static void read_folder(struct repository *repository, const char *path)
{
    const struct file_options *options = repository->options;
    g_autoptr(GPtrArray) files = folder_files(path, options->excluded, options->kustomizations, repository->remarks);
    g_autoptr(kustomizations) around = kustomizations_among(files);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    g_autoptr(GHashTable) charts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct folder folder = { repository, around, others, charts };
    EACH_ITEM (const char, file, files)
        read_in_folder(&folder, file);
    EACH_ITEM (const char, top, kustomizations_tops(around)) {
        g_autofree char *file = kustomization_in(top);
        remark_cure(remark_on_file(repository->remarks, REMARK_NOTE, "Kustomization", file, 1,
                                   "-f reads the files of this kustomization as they are written"),
                    "render it with -k %s", top);
    }
    g_autofree char *names = names_text(others, NAMES_SHOWN);
    if (others->len)
        remark_on_file(repository->remarks, REMARK_NOTE, "NoManifest", NULL, 0,
                       "passed over %u file%s without manifests: %s", others->len, plural(others->len), names);
}

void repository_read(struct repository *repository, const char *path)
{
    struct intake intake = { repository, .overrides = same(path, "-") };
    GError *error = NULL;
    if (intake.overrides)
        manifests_read_stream("stdin", stdin, intake_take, &intake, &error);
    else if (g_file_test(path, G_FILE_TEST_IS_DIR))
        read_folder(repository, path);
    else
        manifests_read(path, intake_take, &intake, &error);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *folder = g_path_get_dirname(path);
    if (is_kustomization_name(name) && !intake.objects && !error)
        remark_cure(remark_on_file(repository->remarks, REMARK_WARNING, "Kustomization", path, 1,
                                   "-f does not render a kustomization"),
                    "render it with -k %s", folder);
    conclude(&intake, intake.overrides ? "stdin" : path, error);
}

void repository_render(struct repository *repository, const char *folder)
{
    struct intake intake = { .repository = repository };
    GError *error = NULL;
    rendering_read(folder, intake_take, &intake, &error);
    conclude(&intake, folder, error);
}

void repository_read_text(struct repository *repository, const char *name, const char *text)
{
    struct intake intake = { .repository = repository };
    GError *error = NULL;
    manifests_read_text(name, text, strlen(text), intake_take, &intake, &error);
    conclude(&intake, name, error);
}
