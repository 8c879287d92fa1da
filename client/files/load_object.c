#include "client/files/load_object.h"

#include "client/api/discovery.h"
#include "client/files/classify_file.h"
#include "client/files/lint.h"
#include "client/files/snapshot.h"
#include "model/base/json.h"
#include "model/forest/object_json.h"
#include "model/forest/release.h"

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

static void remark_on_homeless(struct object_loader *object_loader, const cJSON *json, const char *file, int line)
{
    GPtrArray *remarks = object_loader->repository->remarks;
    const char *kind = json_text(json, "kind");
    const char *name = json_text(json_get(json, "metadata"), "name");
    const char *owner =
        object_loader->kustomizations ? kustomizations_owning(object_loader->kustomizations, file) : NULL;
    g_autofree char *chart = object_loader->kustomizations ? chart_of_template(file) : NULL;
    bool is_hnc = g_str_has_prefix(json_text(json, "apiVersion"), HNC_GROUP "/");
    struct diagnostic *remark = diagnostic_on_file(remarks,
                                                   !is_hnc          ? &CODE_NO_NAMESPACE_NOTE
                                                   : owner || chart ? &CODE_NO_NAMESPACE_WARNING
                                                                    : &CODE_NO_NAMESPACE,
                                                   file, line, "%s %s has no metadata.namespace%s", kind, name,
                                                   is_hnc && !owner && !chart ? "" : ", and is passed over");
    if (owner)
        diagnostic_advise(remark, "render it with -k %s", owner);
    else if (chart)
        diagnostic_advise(remark, "pipe in `helm template %s`, and give -n NAMESPACE", chart);
    else
        diagnostic_advise(remark, "add it, name one with -n NAMESPACE, or render it with -k or helm template");
}

static void keep(struct object_loader *object_loader, struct object *object, const cJSON *json)
{
    struct repository *repository = object_loader->repository;
    struct manifest *manifest = g_new(struct manifest, 1);
    *manifest = (struct manifest){ object, .is_state = object_loader->is_state, .overrides = object_loader->overrides };
    g_ptr_array_add(repository->manifests, manifest);
    if (object_loader->is_state)
        return;
    if (repository->options->lint)
        lint_manifest(repository, manifest, json);
    if (repository->options->whole && object->resource != &SECRETS)
        g_hash_table_insert(repository->options->whole, object_ref(object), cJSON_Duplicate(json, true));
}

static void take_object(struct object_loader *object_loader, const cJSON *json, const char *file, int line)
{
    struct repository *repository = object_loader->repository;
    const char *kind = json_text(json, "kind");
    const char *api_version = json_text(json, "apiVersion");
    const char *namespace = json_text(json_get(json, "metadata"), "namespace");
    bool is_homeless = !namespace || !*namespace;
    bool is_ours = g_str_has_prefix(api_version, HNC_GROUP "/") || same(kind, NAMESPACES.kind) ||
                   same(kind, ROLES.kind) || same(kind, ROLE_BINDINGS.kind) || same(kind, CLUSTER_ROLE_BINDINGS.kind);
    if (is_homeless && !is_ours && !repository->options->namespace)
        return;
    const struct resource *resource = rest_mapper_resource_of(repository->forest->rest_mapper, api_version, kind);
    if (resource->cluster_scoped && resource != &NAMESPACES && resource != &HNC_CONFIGS &&
        resource != &CLUSTER_ROLE_BINDINGS)
        return;
    g_autoptr(cJSON) placed = NULL;
    if (is_homeless && !resource->cluster_scoped) {
        if (!repository->options->namespace) {
            remark_on_homeless(object_loader, json, file, line);
            return;
        }
        json = placed = cJSON_Duplicate(json, true);
        cJSON_DeleteItemFromObjectCaseSensitive(json_get(placed, "metadata"), "namespace");
        json_add_text(json_get(placed, "metadata"), "namespace", repository->options->namespace);
        repository->took_namespace = true;
    }
    struct object *object = object_from_json(resource, json);
    if (object) {
        object->file = intern(file);
        object->line = line;
        keep(object_loader, object, json);
    } else if (resource == &HNC_CONFIGS || resource == &HIERARCHIES) {
        diagnostic_on_file(repository->remarks, &CODE_BROKEN_FILE, file, line,
                           "HNC accepts a %s only under the name \"%s\"", kind,
                           resource == &HNC_CONFIGS ? HNC_CONFIG_NAME : HIERARCHY_NAME);
    }
}

void load_object(const cJSON *json, const char *file, int line, void *data)
{
    struct object_loader *object_loader = data;
    struct repository *repository = object_loader->repository;
    const char *kind = json_text(json, "kind");
    object_loader->objects++;
    if (json_get(json, "$patch"))
        return;
    bool is_patch = same(kind, "Deployment") && !is_whole_deployment(json);
    if (!is_patch && forest_learn_installation(repository->forest, json))
        return;
    g_autoptr(GError) error = NULL;
    if (is_snapshot_header(json)) {
        object_loader->is_state = repository->has_snapshot = true;
        if (!snapshot_restore(repository->forest, json, repository->unreadable, &error))
            diagnostic_on_file(repository->remarks, &CODE_BROKEN_FILE, file, line, "%s", error->message);
    } else if (same(kind, "CustomResourceDefinition")) {
        rest_mapper_add_definition(repository->forest->rest_mapper, json);
    } else {
        take_object(object_loader, json, file, line);
    }
}
