#include "client/files/load.h"

#include "client/api/discovery.h"
#include "client/files/directories.h"
#include "client/files/lint.h"
#include "client/files/manifest_check.h"
#include "client/files/rendering.h"
#include "client/files/skipped_files.h"
#include "client/files/snapshot.h"
#include "client/text/input.h"
#include "model/base/json.h"
#include "model/forest/object_json.h"
#include "model/forest/release.h"
#include "model/impact/summary.h"
#include "model/sync/tool.h"

/* The reading of one file. */
struct loader {
    struct repository *repository;
    const struct kustomizations *kustomizations; /* around the file, or NULL */
    bool is_stdin;
    bool is_snapshot; /* a snapshot's header has been seen */
    guint objects;    /* how many the file had, of any kind */
};

/* A patch that only sets a limit or a sidecar would otherwise erase HNC's flags. */
static bool is_whole_deployment(const cJSON *json)
{
    const cJSON *container;
    cJSON_ArrayForEach (container,
                        json_get(json_get(json_get(json_get(json, "spec"), "template"), "spec"), "containers"))
        if (json_get(container, "image") || json_get(container, "args") || json_get(container, "command"))
            return true;
    return false;
}

static void record_skipped(struct repository *repository, const cJSON *json, const char *file, int line,
                           enum skip_reason why)
{
    if (!repository->skipped)
        return;
    const char *kind = json_text(json, "kind");
    const struct resource *resource =
        why == SKIPPED_NO_NAMESPACE
            ? rest_mapper_resource_of(repository->forest->rest_mapper, json_text(json, "apiVersion"), kind)
            : NULL;
    g_autofree char *title = g_strjoin(" ", kind, json_metadata_text(json, "name"), NULL);
    g_autofree char *text = json_print(json);
    struct skipped skipped = { (char *)file, line, why, resource, .title = title };
    g_autoptr(object) crd = why == SKIPPED_CRD ? object_from_json(&DEFINITIONS, json) : NULL;
    for (enum sync_tool tool = 0; crd && tool < TOOL_COUNT; tool++)
        skipped.kept_by |= tool_skips_pruning(tool, crd) ? TOOL_BIT(tool) : 0;
    if (!resource || !resource->cluster_scoped)
        repository_record_skipped(repository, skipped, text);
}

static bool has_hnc_name(const cJSON *holder)
{
    const char *name = json_text(holder, "name");
    return name && g_str_has_suffix(name, "." HNC_GROUP);
}

static void report_missing_namespace(struct loader *loader, const cJSON *json, const char *file, int line)
{
    const char *name = json_text(json_get(json, "metadata"), "name");
    const char *owner = loader->kustomizations ? kustomizations_owning(loader->kustomizations, file) : NULL;
    g_autofree char *chart = loader->kustomizations ? chart_of_template(file) : NULL;
    const struct code *code = &CODE_NO_NAMESPACE_NOTE;
    if (g_str_has_prefix(json_text(json, "apiVersion"), HNC_GROUP "/"))
        code = owner || chart ? &CODE_NO_NAMESPACE_WARNING : &CODE_NO_NAMESPACE;
    struct diagnostic *diagnostic =
        diagnostic_on_file(loader->repository->diagnostics, code, file, line, "%s %s has no metadata.namespace%s",
                           json_text(json, "kind"), name, code == &CODE_NO_NAMESPACE ? "" : ", so it is skipped");
    if (owner)
        diagnostic_advise(diagnostic, "render it with -k %s", owner);
    else if (chart)
        diagnostic_advise(diagnostic, "pipe in the output of `helm template %s`, and give -n NAMESPACE", chart);
    else
        diagnostic_advise(diagnostic, "add it, give -n NAMESPACE, or render the file with -k or helm template");
}

static const char *changes_since_v1alpha1(const char *kind)
{
    if (same(kind, HNC_CONFIGS.kind))
        return "; rename spec.types to spec.resources; write each entry like {group: networking.k8s.io, resource: "
               "networkpolicies, mode: Propagate}, with the mode capitalized; and remove the entries for Role and "
               "RoleBinding";
    if (same(kind, HIERARCHIES.kind))
        return "; rename spec.allowCascadingDelete to spec.allowCascadingDeletion; replace spec.requiredChildren with "
               "a SubnamespaceAnchor for each child; and rename the Namespace's annotation " HNC_GROUP
               "/managedBy to " MANAGED_BY;
    if (same(kind, ANCHORS.kind))
        return "; and if the files have the Namespace, rename its annotation " HNC_GROUP
               "/subnamespaceOf to " SUBNAMESPACE_OF;
    return "; and use one of its kinds, such as SubnamespaceAnchor or HierarchyConfiguration";
}

/* It is left out, since an old sample would otherwise replace the real object of its name. */
static void report_old_version(struct repository *repository, const cJSON *json, const char *file, int line)
{
    const char *kind = json_text(json, "kind");
    diagnostic_advise(diagnostic_on_file(repository->diagnostics,
                                         repository->options->lint ? &CODE_OLD_VERSION : &CODE_OLD_VERSION_WARNING,
                                         file, line, "%s %s is skipped: HNC has not served v1alpha1 since v0.6", kind,
                                         json_text(json_get(json, "metadata"), "name")),
                      "set apiVersion to " HNC_API "%s", changes_since_v1alpha1(kind));
}

static void keep(struct loader *loader, struct object *object, const cJSON *json)
{
    struct repository *repository = loader->repository;
    struct manifest *manifest = g_new(struct manifest, 1);
    *manifest = (struct manifest){ object, .from_snapshot = loader->is_snapshot, .from_stdin = loader->is_stdin };
    g_ptr_array_add(repository->manifests, manifest);
    if (loader->is_snapshot)
        return;
    if (repository->options->lint)
        lint_manifest(repository, manifest, json);
    if (repository->options->whole && object->resource != &SECRETS)
        g_hash_table_insert(repository->options->whole, object_ref(object), cJSON_Duplicate(json, true));
}

static void take_object(struct loader *loader, const cJSON *json, const char *file, int line)
{
    struct repository *repository = loader->repository;
    const char *kind = json_text(json, "kind");
    const char *api_version = json_text(json, "apiVersion");
    const char *namespace = json_text(json_get(json, "metadata"), "namespace");
    bool lacks_namespace = !namespace || !*namespace;
    bool is_relevant = g_str_has_prefix(api_version, HNC_GROUP "/") || same(kind, NAMESPACES.kind) ||
                       same(kind, ROLES.kind) || same(kind, ROLE_BINDINGS.kind) ||
                       same(kind, CLUSTER_ROLE_BINDINGS.kind);
    if (lacks_namespace && !is_relevant && !repository->options->namespace) {
        record_skipped(repository, json, file, line, SKIPPED_NO_NAMESPACE);
        return;
    }
    const struct resource *resource = rest_mapper_resource_of(repository->forest->rest_mapper, api_version, kind);
    if (resource->cluster_scoped && resource != &NAMESPACES && resource != &HNC_CONFIGS &&
        resource != &CLUSTER_ROLE_BINDINGS)
        return;
    g_autoptr(cJSON) placed = NULL;
    if (lacks_namespace && !resource->cluster_scoped) {
        if (!repository->options->namespace) {
            report_missing_namespace(loader, json, file, line);
            record_skipped(repository, json, file, line, SKIPPED_NO_NAMESPACE);
            return;
        }
        json = placed = cJSON_Duplicate(json, true);
        cJSON_DeleteItemFromObjectCaseSensitive(json_get(placed, "metadata"), "namespace");
        json_add_text(json_get(placed, "metadata"), "namespace", repository->options->namespace);
        repository->used_default_namespace = true;
    }
    struct object *object = object_from_json(resource, json);
    if (object) {
        object->file = intern(file);
        object->line = line;
        keep(loader, object, json);
    } else if (resource == &HNC_CONFIGS || resource == &HIERARCHIES) {
        diagnostic_on_file(repository->diagnostics, &CODE_BROKEN_FILE, file, line,
                           "HNC accepts a %s only under the name \"%s\"", kind,
                           resource == &HNC_CONFIGS ? HNC_CONFIG_NAME : HIERARCHY_NAME);
    }
}

static void load_object(const cJSON *json, const char *file, int line, void *data)
{
    struct loader *loader = data;
    struct repository *repository = loader->repository;
    const char *kind = json_text(json, "kind");
    loader->objects++;
    if (json_get(json, "$patch"))
        return;
    bool is_patch = same(kind, "Deployment") && !is_whole_deployment(json);
    bool is_manager = !is_patch && forest_learn_from(repository->forest, json, file, line);
    if (is_manager || has_hnc_name(cJSON_GetArrayItem(json_get(json, "webhooks"), 0)))
        record_skipped(repository, json, file, line, SKIPPED_INSTALLATION);
    if (is_manager)
        return;
    cJSON *summary = is_patch || loader->is_snapshot ? NULL : summary_of_manifest(json, repository->options->namespace);
    if (summary)
        g_ptr_array_add(repository->summaries, summary);
    g_autoptr(GError) error = NULL;
    if (is_snapshot_header(json)) {
        loader->is_snapshot = repository->has_snapshot = true;
        if (!snapshot_restore(repository->forest, json, repository->unreadable, &error))
            diagnostic_on_file(repository->diagnostics, &CODE_BROKEN_FILE, file, line, "%s", error->message);
    } else if (same(kind, "CustomResourceDefinition")) {
        rest_mapper_add_definition(repository->forest->rest_mapper, json);
        if (has_hnc_name(json_get(json, "metadata")))
            record_skipped(repository, json, file, line, SKIPPED_CRD);
    } else if (same(json_text(json, "apiVersion"), OLD_HNC_API)) {
        report_old_version(repository, json, file, line);
        record_skipped(repository, json, file, line, SKIPPED_OLD_VERSION);
    } else {
        take_object(loader, json, file, line);
    }
}

static void read_in_directory(struct loader loader, struct skipped_files *skipped, const char *path)
{
    if (skip_before_reading(skipped, path))
        return;
    struct repository *repository = loader.repository;
    GPtrArray *const filled[] = { repository->manifests, repository->diagnostics, repository->configs,
                                  repository->summaries };
    const guint lengths[] = { filled[0]->len, filled[1]->len, filled[2]->len, filled[3]->len };
    g_autoptr(GError) error = NULL;
    if (manifests_read(path, load_object, &loader, &error)) {
        if (!loader.objects && !is_kustomization_name(strrchr(path, '/') + 1))
            skip_unrelated(skipped, path);
        else if (is_kustomization_name(strrchr(path, '/') + 1))
            skip_kustomization(skipped, path);
        return;
    }
    /* A file counts whole or not at all. */
    for (size_t i = 0; i < G_N_ELEMENTS(filled); i++)
        g_ptr_array_set_size(filled[i], (int)lengths[i]);
    skip_after_error(skipped, path, error);
}

static void read_directory(struct repository *repository, const char *path)
{
    const struct file_options *options = repository->options;
    g_autoptr(GPtrArray) files =
        directory_files(path, options->excluded, options->kustomizations, repository->diagnostics);
    g_autoptr(kustomizations) around = kustomizations_among(files);
    struct skipped_files *skipped = skipped_files_new(repository, around);
    EACH_ITEM (const char, file, files)
        read_in_directory((struct loader){ repository, .kustomizations = around }, skipped, file);
    EACH_ITEM (const char, root, kustomizations_roots(around)) {
        g_autofree char *file = kustomization_in(root);
        diagnostic_advise(diagnostic_on_file(repository->diagnostics, &CODE_KUSTOMIZATION_NOTE, file, 1,
                                             "-f reads the files of this kustomization without rendering it"),
                          "render it with -k %s", root);
    }
    skipped_files_finish(skipped);
}

static void report_if_failed(struct repository *repository, const char *name, const GError *error)
{
    if (error)
        diagnostic_on_file(repository->diagnostics, &CODE_BROKEN_FILE, name, input_error_line(error), "%s",
                           input_error_cause(error));
}

void repository_read(struct repository *repository, const char *path)
{
    struct loader loader = { repository, .is_stdin = same(path, "-") };
    g_autoptr(GError) error = NULL;
    if (loader.is_stdin)
        manifests_read_stream("stdin", stdin, load_object, &loader, &error);
    else if (g_file_test(path, G_FILE_TEST_IS_DIR))
        read_directory(repository, path);
    else
        manifests_read(path, load_object, &loader, &error);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *directory = g_path_get_dirname(path);
    if (is_kustomization_name(name) && !loader.objects && !error)
        diagnostic_advise(diagnostic_on_file(repository->diagnostics, &CODE_KUSTOMIZATION, path, 1,
                                             "-f does not render a kustomization"),
                          "render it with -k %s", directory);
    report_if_failed(repository, loader.is_stdin ? "stdin" : path, error);
}

void repository_render(struct repository *repository, const char *directory)
{
    g_autoptr(GError) error = NULL;
    rendering_read(directory, repository->options->load_restrictor, load_object,
                   &(struct loader){ .repository = repository }, &error);
    report_if_failed(repository, directory, error);
}

void repository_read_text(struct repository *repository, const char *name, const char *text)
{
    g_autoptr(GError) error = NULL;
    manifests_read_text(name, text, strlen(text), load_object, &(struct loader){ .repository = repository }, &error);
    report_if_failed(repository, name, error);
}
