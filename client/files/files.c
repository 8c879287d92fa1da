#include "client/files/files.h"

#include "client/files/lint.h"
#include "client/files/load.h"
#include "client/text/embedded.h"
#include "client/text/input.h"
#include "model/base/variable.h"
#include "model/forest/release.h"
#include "model/hnc/apply.h"
#include "model/hnc/modes.h"
#include "model/hnc/reconcile.h"

#define EXAMPLE_FOREST "docs/example-forest.yaml"

struct files {
    struct source source;
    guint reconcile_soon, answer_soon;
    api_callback done;
    void *data;
};

static struct object *put_namespace(struct forest *forest, const char *name, const struct object *evidence)
{
    struct object *namespace = object_new(&NAMESPACES, NULL, name);
    namespace->file = interned_ref(evidence ? evidence->file : NULL);
    namespace->line = evidence ? evidence->line : 0;
    forest_put(forest, namespace);
    return namespace;
}

/* A repository often has objects in a namespace that is created elsewhere. Adds such Namespaces, and returns those that
 * deserve a warning. */
static GPtrArray *imply_namespaces(struct forest *forest, GStrv existing)
{
    GPtrArray *implied = g_ptr_array_new_with_free_func((GDestroyNotify)object_unref);
    for (char **name = existing; name && *name; name++) {
        const struct ns *ns = forest_node(forest, *name);
        if (!ns || (!ns->self && !ns->claims))
            put_namespace(forest, *name, NULL);
    }
    EACH_VALUE (const struct ns, ns, forest->from_cluster ? NULL : forest->nodes) {
        const struct object *evidence = ns->hierarchy;
        if (!evidence && ns->anchors)
            evidence = g_tree_node_value(first_node(ns->anchors));
        if (ns->self || !evidence || (ns->claims && !ns->unmanaged))
            continue;
        struct object *namespace = put_namespace(forest, ns->name, evidence);
        if (!same(ns->name, "default") && !is_unresolved(ns->name))
            g_ptr_array_add(implied, object_ref(namespace));
    }
    /* Every cluster has default, and a variable may stand for any parent. */
    EACH_VALUE (const struct ns, ns, forest->from_cluster ? NULL : forest->nodes)
        if (!ns->self && ns->children && !ns->claims && (same(ns->name, "default") || is_unresolved(ns->name)))
            put_namespace(forest, ns->name, NULL);
    return implied;
}

static void read_all(struct repository *repository, const struct source_options *options)
{
    for (const struct embedded_file *file = embedded_files; options->demo && file->path; file++)
        if (same(file->path, EXAMPLE_FOREST))
            repository_read_text(repository, "demo", file->text);
    for (char **path = options->files; path && *path; path++)
        repository_read(repository, *path);
    for (char **directory = options->file.kustomizations; directory && *directory; directory++)
        repository_render(repository, *directory);
}

static void build_forest(struct repository *repository, const struct source_options *options)
{
    struct forest *forest = repository->forest;
    forest_state_policy(forest, (const char *const *)options->policy, true);
    EACH_ITEM (const struct manifest, manifest, repository->manifests)
        forest_put(forest, object_ref(manifest->object));
    if (!options->file.lint)
        g_ptr_array_set_size(repository->manifests, 0);
    g_autoptr(GPtrArray) implied = imply_namespaces(forest, options->file.existing);
    EACH_ITEM (const char, name, repository->unreadable)
        forest_set_unreadable(forest, name, true);
    forest_infer_modes(forest);
    reconcile(forest);
    if (options->file.lint) {
        lint_configs(repository);
        lint_outcome(repository, forest);
        lint_applying(repository, forest, implied);
    }
}

static gboolean reconcile_now(void *data)
{
    struct files *files = data;
    files->reconcile_soon = 0;
    reconcile(files->source.forest);
    return G_SOURCE_REMOVE;
}

static gboolean answer_now(void *data)
{
    struct files *files = data;
    files->answer_soon = 0;
    files->done(&(struct api_result){ .status = API_ACCEPTED }, files->data);
    return G_SOURCE_REMOVE;
}

static void files_send(struct source *source, const struct write *write, const struct object *current G_GNUC_UNUSED,
                       bool dry_run, api_callback done, void *data)
{
    struct files *files = (struct files *)source;
    if (!dry_run)
        write_apply(write, source->forest);
    files->done = done;
    files->data = data;
    files->answer_soon = g_idle_add(answer_now, files);
    /* At a lower priority, so that a run of writes is reconciled once. */
    if (!files->reconcile_soon)
        files->reconcile_soon = g_idle_add_full(G_PRIORITY_LOW, reconcile_now, files, NULL);
}

static void files_cancel(struct source *source, void *data)
{
    struct files *files = (struct files *)source;
    if (files->data == data)
        g_clear_handle_id(&files->answer_soon, g_source_remove);
}

static void files_free(struct source *source)
{
    struct files *files = (struct files *)source;
    g_clear_handle_id(&files->answer_soon, g_source_remove);
    g_clear_handle_id(&files->reconcile_soon, g_source_remove);
    g_ptr_array_unref(source->summaries);
    g_free(files);
}

static void add_each(GStrvBuilder *words, const char *flag, GStrv values)
{
    for (char **value = values; value && *value; value++) {
        if (flag)
            g_strv_builder_add(words, flag);
        g_strv_builder_add(words, *value);
    }
}

static GStrv flags_that_chose(const struct source_options *options, const struct repository *repository)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    if (options->demo)
        g_strv_builder_add(words, "--demo");
    add_each(words, "-f", options->files);
    add_each(words, "-k", options->file.kustomizations);
    add_each(words, "--load-restrictor", (char *[]){ options->file.load_restrictor, NULL });
    add_each(words, "--exclude", options->file.excluded);
    add_each(words, "--existing", options->file.existing);
    add_each(words, "-n", (char *[]){ repository->used_default_namespace ? options->file.namespace : NULL, NULL });
    add_each(words, NULL, options->policy);
    return g_strv_builder_end(words);
}

static char *name_of(const struct source_options *options)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    add_each(builder, NULL, options->files);
    add_each(builder, NULL, options->file.kustomizations);
    g_auto(GStrv) paths = g_strv_builder_end(builder);
    return options->demo ? g_strdup("demo") : g_strjoinv(" ", paths);
}

struct source *files_open(const struct source_options *options, GError **error)
{
    static const struct source_ops ops = { .send = files_send, .cancel = files_cancel, .free = files_free };
    g_autoptr(forest) read = forest_new();
    g_autoptr(repository) manifests = repository_new(read, &options->file);
    read->has_quotas = true;
    read_all(manifests, options);
    if (diagnostics_allow_reading(manifests->diagnostics, NULL))
        build_forest(manifests, options);
    if (!repository_finish(manifests, error))
        return NULL;

    struct files *files = g_new0(struct files, 1);
    files->source = (struct source){ .ops = &ops,
                                     .forest = g_steal_pointer(&read),
                                     .summaries = g_ptr_array_ref(manifests->summaries),
                                     .read_only = options->read_only,
                                     .name = name_of(options),
                                     .chosen_by = flags_that_chose(options, manifests),
                                     .is_demo = options->demo,
                                     .has_tree = true,
                                     .is_current = true };
    return &files->source;
}
