#include "client/files/intake.h"

#include "client/files/lint.h"
#include "client/files/snapshot.h"
#include "client/files/triage.h"
#include "client/watch/discovery.h"
#include "model/forest/json.h"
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

static void remark_on_homeless(struct intake *intake, const cJSON *json, const char *file, int line)
{
    GPtrArray *remarks = intake->repository->remarks;
    const char *kind = json_text(json, "kind");
    const char *name = json_text(json_get(json, "metadata"), "name");
    const char *owner = intake->kustomizations ? kustomizations_owning(intake->kustomizations, file) : NULL;
    g_autofree char *chart = intake->kustomizations ? chart_of_template(file) : NULL;
    bool is_hnc = g_str_has_prefix(json_text(json, "apiVersion"), HNC_GROUP "/");
    struct remark *remark = remark_on_file(remarks,
                                           !is_hnc          ? REMARK_NOTE
                                           : owner || chart ? REMARK_WARNING
                                                            : REMARK_BROKEN,
                                           "NoNamespace", file, line, "%s %s has no metadata.namespace%s", kind, name,
                                           is_hnc && !owner && !chart ? "" : ", and is passed over");
    if (owner)
        remark_cure(remark, "render it with -k %s", owner);
    else if (chart)
        remark_cure(remark, "pipe in `helm template %s`, and give -n NAMESPACE", chart);
    else
        remark_cure(remark, "add it, name one with -n NAMESPACE, or render it with -k or helm template");
}

static void keep(struct intake *intake, struct object *object, const cJSON *json)
{
    struct repository *repository = intake->repository;
    struct manifest *manifest = g_new(struct manifest, 1);
    *manifest = (struct manifest){ object, .is_state = intake->is_state, .overrides = intake->overrides };
    g_ptr_array_add(repository->manifests, manifest);
    if (intake->is_state)
        return;
    if (repository->options->lint)
        lint_manifest(repository, manifest, json);
    if (repository->options->whole && object->resource != &SECRETS)
        g_hash_table_insert(repository->options->whole, object_ref(object), cJSON_Duplicate(json, true));
}

static void take_object(struct intake *intake, const cJSON *json, const char *file, int line)
{
    struct repository *repository = intake->repository;
    const char *kind = json_text(json, "kind");
    const char *api_version = json_text(json, "apiVersion");
    const char *namespace = json_text(json_get(json, "metadata"), "namespace");
    bool is_homeless = !namespace || !*namespace;
    bool is_ours = g_str_has_prefix(api_version, HNC_GROUP "/") || same(kind, NAMESPACES.kind) ||
                   same(kind, ROLES.kind) || same(kind, ROLE_BINDINGS.kind) || same(kind, CLUSTER_ROLE_BINDINGS.kind);
    if (is_homeless && !is_ours && !repository->options->namespace)
        return;
    const struct resource *resource = catalog_resource_of(repository->forest->catalog, api_version, kind);
    if (resource->cluster_scoped && resource != &NAMESPACES && resource != &HNC_CONFIGS &&
        resource != &CLUSTER_ROLE_BINDINGS)
        return;
    g_autoptr(cJSON) placed = NULL;
    if (is_homeless && !resource->cluster_scoped) {
        if (!repository->options->namespace) {
            remark_on_homeless(intake, json, file, line);
            return;
        }
        json = placed = cJSON_Duplicate(json, true);
        cJSON_DeleteItemFromObjectCaseSensitive(json_get(placed, "metadata"), "namespace");
        json_add_text(json_get(placed, "metadata"), "namespace", repository->options->namespace);
        repository->took_namespace = true;
    }
    struct object *object = object_from_json(resource, json);
    if (object) {
        object->file = text_keep(file);
        object->line = line;
        keep(intake, object, json);
    } else if (resource == &HNC_CONFIGS || resource == &HIERARCHIES) {
        remark_on_file(repository->remarks, REMARK_BROKEN, "BrokenFile", file, line,
                       "HNC accepts a %s only under the name \"%s\"", kind,
                       resource == &HNC_CONFIGS ? HNC_CONFIG_NAME : HIERARCHY_NAME);
    }
}

void intake_take(const cJSON *json, const char *file, int line, void *data)
{
    struct intake *intake = data;
    struct repository *repository = intake->repository;
    const char *kind = json_text(json, "kind");
    intake->objects++;
    if (json_get(json, "$patch"))
        return;
    bool is_patch = same(kind, "Deployment") && !is_whole_deployment(json);
    if (!is_patch && forest_learn_installation(repository->forest, json))
        return;
    g_autoptr(GError) error = NULL;
    if (is_snapshot_header(json)) {
        intake->is_state = repository->has_snapshot = true;
        if (!snapshot_restore(repository->forest, json, repository->unreadable, &error))
            remark_on_file(repository->remarks, REMARK_BROKEN, "BrokenFile", file, line, "%s", error->message);
    } else if (same(kind, "CustomResourceDefinition")) {
        catalog_add_definition(repository->forest->catalog, json);
    } else {
        take_object(intake, json, file, line);
    }
}
