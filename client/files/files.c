#include "client/files/files.h"

#include "client/files/manifests.h"
#include "client/files/snapshot.h"
#include "client/text/embedded.h"
#include "client/watch/discovery.h"
#include "model/forest/error.h"
#include "model/forest/object_json.h"
#include "model/hnc/apply.h"
#include "model/hnc/settle.h"

#define EXAMPLE_FOREST "docs/example-forest.yaml"

struct files {
    struct source source;
    guint settle_soon, answer_soon;
    verdict_callback done;
    void *data;
};

struct loading {
    struct forest *forest;
    GPtrArray *unreadable;
    GError *error;
};

static void load_object(struct loading *loading, const cJSON *json, const char *file, int line)
{
    const char *kind = json_text(json, "kind");
    const char *api_version = json_text(json, "apiVersion");
    const char *name = json_text(json_get(json, "metadata"), "name");
    bool is_hnc = g_str_has_prefix(api_version, HNC_GROUP "/");
    if (!is_hnc && !same(kind, NAMESPACES.kind) && !json_text(json_get(json, "metadata"), "namespace"))
        return;
    const struct resource *resource = catalog_resource_of(loading->forest->catalog, api_version, kind);
    if (resource->cluster_scoped && resource != &NAMESPACES && resource != &HNC_CONFIGS)
        return;
    struct object *object = object_from_json(resource, json);
    if (object) {
        object->file = text_keep(file);
        object->line = line;
        forest_put(loading->forest, object);
    } else if (resource == &HNC_CONFIGS || (resource == &HIERARCHIES && !same(name, HIERARCHY_NAME))) {
        g_set_error(&loading->error, FORESTER_ERROR, ERROR_INPUT, "HNC accepts a %s only under the name \"%s\"", kind,
                    resource == &HNC_CONFIGS ? HNC_CONFIG_NAME : HIERARCHY_NAME);
    } else if (is_hnc) {
        g_set_error(&loading->error, FORESTER_ERROR, ERROR_INPUT,
                    "%s %s has no metadata.namespace; add it, or give the output of kustomize or helm", kind, name);
    }
}

static void load(const cJSON *json, const char *file, int line, void *data)
{
    struct loading *loading = data;
    if (loading->error)
        return;
    g_autoptr(policy) flags = same(json_text(json, "kind"), "Deployment") ? policy_from_deployment(json) : NULL;
    if (flags)
        forest_set_policy(loading->forest, flags);
    else if (is_snapshot_header(json))
        snapshot_restore(loading->forest, json, loading->unreadable, &loading->error);
    else if (same(json_text(json, "kind"), "CustomResourceDefinition"))
        catalog_add_definition(loading->forest->catalog, json);
    else
        load_object(loading, json, file, line);
    g_prefix_error(&loading->error, "%s:%d: ", file, line);
}

/* A repository often leaves a Namespace to be made elsewhere, yet what it puts there shows that it exists. */
static void imply_namespaces(struct forest *forest)
{
    EACH_VALUE (const struct ns, ns, forest->from_cluster ? NULL : forest->nodes) {
        const struct object *clue = ns->hierarchy;
        if (!clue && ns->anchors)
            clue = g_tree_node_value(first_node(ns->anchors));
        if (ns->self || !clue || (ns->claims && !ns->unmanaged))
            continue;
        struct object *implied = object_new(&NAMESPACES, NULL, ns->name);
        implied->file = text_share(clue->file);
        implied->line = clue->line;
        forest_put(forest, implied);
    }
}

static bool load_all(struct loading *loading, const struct source_options *options, GError **error)
{
    for (const struct embedded_file *file = embedded_files; options->demo && file->path; file++)
        if (same(file->path, EXAMPLE_FOREST) &&
            !manifests_read_text("demo", file->text, strlen(file->text), load, loading, error))
            return false;
    for (char **path = options->files; path && *path; path++)
        if (!manifests_read(*path, load, loading, error))
            return false;
    return true;
}

static gboolean settle_now(void *data)
{
    struct files *files = data;
    files->settle_soon = 0;
    settle(files->source.forest);
    return G_SOURCE_REMOVE;
}

static gboolean answer_now(void *data)
{
    struct files *files = data;
    files->answer_soon = 0;
    files->done(&(struct verdict){ .answer = ANSWER_ACCEPTED }, files->data);
    return G_SOURCE_REMOVE;
}

static void files_send(struct source *source, const struct write *write, const struct object *current G_GNUC_UNUSED,
                       bool dry_run, verdict_callback done, void *data)
{
    struct files *files = (struct files *)source;
    if (!dry_run)
        write_apply(write, source->forest);
    files->done = done;
    files->data = data;
    files->answer_soon = g_idle_add(answer_now, files);
    /* At a lower priority, so that a run of writes is settled once. */
    if (!files->settle_soon)
        files->settle_soon = g_idle_add_full(G_PRIORITY_LOW, settle_now, files, NULL);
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
    g_clear_handle_id(&files->settle_soon, g_source_remove);
    g_free(files);
}

static GStrv flags_that_chose(const struct source_options *options)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    if (options->demo)
        g_strv_builder_add(words, "--demo");
    for (char **path = options->files; path && *path; path++)
        g_strv_builder_add_many(words, "-f", *path, NULL);
    if (options->policy)
        g_strv_builder_addv(words, (const char **)options->policy);
    return g_strv_builder_end(words);
}

struct source *files_open(const struct source_options *options, GError **error)
{
    static const struct source_ops ops = { .send = files_send, .cancel = files_cancel, .free = files_free };
    g_autoptr(forest) read = forest_new();
    g_autoptr(GPtrArray) unreadable = g_ptr_array_new_with_free_func(g_free);
    struct loading loading = { read, unreadable, NULL };
    read->has_quotas = true;
    if (!load_all(&loading, options, error)) {
        g_clear_error(&loading.error);
        return NULL;
    }
    if (loading.error) {
        g_propagate_error(error, loading.error);
        return NULL;
    }
    g_autoptr(policy) stand_in = options->policy ? policy_from_flags((const char *const *)options->policy) : NULL;
    if (!read->policy)
        forest_set_policy(read, stand_in);
    imply_namespaces(read);
    EACH_ITEM (const char, name, unreadable)
        forest_set_unreadable(read, name, true);
    settle(read);

    struct files *files = g_new0(struct files, 1);
    files->source = (struct source){ .ops = &ops,
                                     .forest = g_steal_pointer(&read),
                                     .read_only = options->read_only,
                                     .name = options->demo ? g_strdup("demo") : g_strjoinv(" ", options->files),
                                     .chosen_by = flags_that_chose(options),
                                     .is_demo = options->demo,
                                     .has_tree = true,
                                     .is_current = true };
    return &files->source;
}
