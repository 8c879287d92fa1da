#include "client/files/export.h"

#include "client/api/reader.h"
#include "model/base/error.h"
#include "model/base/names.h"
#include "model/forest/components.h"
#include "model/forest/hierarchy.h"
#include "model/forest/manifest_cleaning.h"
#include "model/forest/object_json.h"
#include "model/hnc/defaults.h"
#include "model/hnc/excerpt.h"
#include "model/hnc/propagation.h"

enum { NAMES_SHOWN = 5, LONGEST_FILE_STEM = 120 };

enum omission {
    OMITTED_SECRET,
    OMITTED_CONTROLLED,
    OMITTED_UNKNOWN,
    OMITTED_ANCHOR,
    OMITTED_NAMESPACE,
    NEEDS_PARENT,
    LOSES_FINALIZERS,
    OMISSION_COUNT
};

static const char *const omission_texts[OMISSION_COUNT] = {
    [OMITTED_SECRET] = "Secrets are never exported. These propagate, so create them separately",
    [OMITTED_CONTROLLED] =
        "These objects are left out because a controller owns them, and would compete with a copy in Git",
    [OMITTED_UNKNOWN] =
        "These objects are left out because only their metadata is known. Export them from the cluster itself",
    [OMITTED_ANCHOR] = "These SubnamespaceAnchors are left out because their status is not Ok",
    [OMITTED_NAMESPACE] =
        "These namespaces are left out because they cannot be read, have an invalid name or are being deleted",
    [NEEDS_PARENT] = "These parents are not exported, so they must already exist where you apply the manifests",
    [LOSES_FINALIZERS] =
        "Finalizers are left out. These objects do not propagate because they have one, but their manifests will",
};

struct exporter {
    struct export *export;
    struct source *source;
    const struct forest *forest; /* a copy of the source's, which may change while whole objects are listed */
    GHashTable *whole;
    GHashTable *included; /* struct ns */
    GHashTable *paths;    /* taken so far, in lower case */
    GHashTable *listed;   /* "RESOURCE NAMESPACE" */

    GPtrArray *omitted[OMISSION_COUNT];
    GError *error;
};

static void exported_free(void *data)
{
    struct exported *exported = data;
    g_free(exported->directory);
    g_free(exported->name);
    cJSON_Delete(exported->manifest);
    g_free(exported);
}

void export_free(struct export *export)
{
    if (!export)
        return;
    g_ptr_array_unref(export->manifests);
    g_ptr_array_unref(export->omissions);
    g_free(export);
}

GHashTable *whole_objects_new(void)
{
    return g_hash_table_new_full(NULL, NULL, (GDestroyNotify)object_unref, (GDestroyNotify)cJSON_Delete);
}

static void keep_whole(const struct reading *reading, const cJSON *item, void *data)
{
    struct exporter *exporter = data;
    const cJSON *metadata = json_get(item, "metadata");
    const struct object *object =
        forest_get(exporter->forest, reading->resource, json_text(metadata, "namespace"), json_text(metadata, "name"));
    if (object)
        g_hash_table_insert(exporter->whole, object_ref(object), cJSON_Duplicate(item, true));
}

static void list_ended(const struct reading *reading, enum read_end end, const char *why, void *data)
{
    struct exporter *exporter = data;
    if (end != READ_WHOLLY)
        g_set_error(&exporter->error, FORESTER_ERROR, end == READ_FORBIDDEN ? ERROR_REFUSED : ERROR_UNREACHABLE,
                    "cannot read %s: %s", reading->resource->id, why);
}

/* NULL if only what the forest keeps is known. A tenant may list only inside namespaces. */
static const cJSON *whole_json(struct exporter *exporter, const struct object *object)
{
    const char *namespace = exporter->forest->partial ? object->namespace : NULL;
    if (exporter->source->is_cluster && !exporter->error &&
        g_hash_table_add(exporter->listed, g_strjoin(" ", object->resource->id, namespace, NULL))) {
        g_autoptr(reader) reader = reader_new(exporter->source, NULL, exporter);
        reader_add(reader, (struct reading){ object->resource, namespace, .depth = READ_EXACTLY, .take = keep_whole,
                                             .end = list_ended });
        while (!reader_is_idle(reader))
            g_main_context_iteration(NULL, true);
    }
    return g_hash_table_lookup(exporter->whole, object);
}

/* RBAC's names may have any character, and may differ only in case. */
static char *file_name(struct exporter *exporter, const char *directory, const struct object *object)
{
    g_autofree char *title =
        g_strconcat(object->resource == &ANCHORS ? "anchor" : object->resource->kind,
                    object->namespace && object->resource != &HIERARCHIES ? "-" : NULL, object->name, NULL);
    g_autofree char *stem = g_ascii_strdown(title, (gssize)MIN(strlen(title), LONGEST_FILE_STEM));
    g_strcanon(stem, G_CSET_a_2_z G_CSET_DIGITS "-.", '_');
    for (int number = 1;; number++) {
        g_autofree char *name =
            number == 1 ? g_strconcat(stem, ".yaml", NULL) : g_strdup_printf("%s_%d.yaml", stem, number);
        if (g_hash_table_add(exporter->paths, g_strconcat(directory, "/", name, NULL)))
            return g_steal_pointer(&name);
    }
}

/* If `json` is NULL, the manifest has the fields that the forest keeps. */
static void add(struct exporter *exporter, const struct ns *ns, const struct object *object, const cJSON *json)
{
    g_autoptr(cJSON) known = json ? NULL : object_to_manifest(object);
    cJSON *manifest = manifest_clean(object->resource, json ? json : known,
                                     CLEAN_ASSIGNED | CLEAN_OWNERS | CLEAN_FOR_GIT, exporter->forest);
    const char *directory = ns ? ns->name : "";
    struct exported exported = { g_strdup(directory), file_name(exporter, directory, object), manifest,
                                 object->resource == &NAMESPACES };
    g_ptr_array_add(exporter->export->manifests, g_memdup2(&exported, sizeof exported));
}

static void omit(struct exporter *exporter, enum omission omission, const char *namespace, const char *name)
{
    g_ptr_array_add(exporter->omitted[omission], g_strjoin("/", namespace, name, NULL));
}

/* A subnamespace's parent, labels and annotations are in its anchor. Only cascading deletion is not. */
static void add_hierarchy(struct exporter *exporter, const struct ns *ns)
{
    if (!ns->hierarchy)
        return;
    g_autoptr(object) hierarchy = object_clone(ns->hierarchy);
    for (enum meta meta = 0; meta < META_COUNT && ns_anchor(ns); meta++)
        g_clear_pointer(&hierarchy->own[meta], pairs_free);
    bool sets_parent = hierarchy->parent && !ns_subnamespace_of(ns);
    if (sets_parent || hierarchy->cascade || hierarchy->unknown_fields || hierarchy->own[META_LABEL] ||
        hierarchy->own[META_ANNOTATION])
        add(exporter, ns, hierarchy, NULL);
}

static void add_object(struct exporter *exporter, const struct ns *ns, const struct object *object)
{
    if (object->resource == &HIERARCHICAL_QUOTAS)
        add(exporter, ns, object, NULL);
    if (!is_propagating_source(ns->forest, object) || object->deleting ||
        is_in_every_namespace(object->resource, object->name))
        return;
    if (object->resource == &SECRETS) {
        g_autoptr(GPtrArray) copy_targets = source_copy_targets(ns->forest, object);
        if (copy_targets->len)
            omit(exporter, OMITTED_SECRET, ns->name, object->name);
        return;
    }
    const cJSON *json = whole_json(exporter, object);
    if (!json && !object_is_known_whole(object)) {
        omit(exporter, OMITTED_UNKNOWN, ns->name, object->name);
    } else if (metadata_controller(json_get(json, "metadata"))) {
        omit(exporter, OMITTED_CONTROLLED, ns->name, object->name);
    } else {
        add(exporter, ns, object, json);
        if (object->has_finalizers && ns->children)
            omit(exporter, LOSES_FINALIZERS, ns->name, object->name);
    }
}

/* A subnamespace gets a Namespace as well as its anchor, so that one apply can put objects in it without waiting for
 * HNC. The namespace default is left out, so that pruning never tries to delete it. */
static void add_namespace(struct exporter *exporter, const struct ns *ns)
{
    if (!same(ns->name, "default"))
        add(exporter, ns, ns->self, NULL);
    add_hierarchy(exporter, ns);
    if (ns->parent && !g_hash_table_contains(exporter->included, ns->parent)) {
        omit(exporter, NEEDS_PARENT, ns->parent->name, NULL);
        if (ns_anchor(ns))
            add(exporter, ns, ns_anchor(ns), NULL);
    }
    EACH_VALUE (const struct object, anchor, ns->anchors) {
        if (!same(anchor_state(ns->forest, anchor), STATE_OK))
            omit(exporter, OMITTED_ANCHOR, ns->name, anchor->name);
        else if (g_hash_table_contains(exporter->included, forest_node(ns->forest, anchor->name)))
            add(exporter, ns, anchor, NULL);
    }
    EACH_VALUE (const struct object, object, ns->objects)
        add_object(exporter, ns, object);
}

static void add_forest(struct exporter *exporter, const char *const *roots)
{
    const struct forest *forest = exporter->forest;
    g_autoptr(GArray) outline = forest_outline(forest, *roots ? roots : NULL);
    g_autoptr(GPtrArray) namespaces = g_ptr_array_new();
    for (guint i = 0; i < outline->len; i++) {
        const struct ns *ns = g_array_index(outline, struct outline_row, i).ns;
        if (ns->unmanaged)
            continue;
        if (ns->unreadable || ns->self->deleting || namespace_name_error(ns->name)) {
            omit(exporter, OMITTED_NAMESPACE, ns->name, NULL);
            continue;
        }
        g_hash_table_add(exporter->included, (void *)ns);
        g_ptr_array_add(namespaces, (void *)ns);
    }
    if (!*roots && forest->config && forest->config->modes)
        add(exporter, NULL, forest->config, NULL);
    EACH_ITEM (const struct ns, ns, namespaces)
        add_namespace(exporter, ns);
}

struct export *export_new(struct source *source, const char *const *roots, GHashTable *whole, GError **error)
{
    g_autoptr(export) made = g_new(struct export, 1);
    *made = (struct export){ g_ptr_array_new_with_free_func(exported_free), g_ptr_array_new_with_free_func(g_free) };
    g_autoptr(GHashTable) included = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(forest) still = forest_clone(source->forest);
    struct exporter exporter = { made, source, still, whole, included, paths, listed, .error = NULL };
    for (enum omission omission = 0; omission < OMISSION_COUNT; omission++)
        exporter.omitted[omission] = g_ptr_array_new_with_free_func(g_free);
    add_forest(&exporter, roots);
    for (enum omission omission = 0; omission < OMISSION_COUNT; omission++) {
        g_autoptr(GPtrArray) omitted = exporter.omitted[omission];
        g_autofree char *names = names_text(omitted, NAMES_SHOWN);
        if (omitted->len)
            g_ptr_array_add(made->omissions, g_strdup_printf("%s: %s", omission_texts[omission], names));
    }
    if (*roots && source->forest->config && source->forest->config->modes)
        g_ptr_array_add(made->omissions,
                        g_strdup("The HNCConfiguration is left out. It is exported only with the whole forest."));
    const char *deleted_crds = source->forest->components->status[COMPONENT_CRDS].outage;
    if (deleted_crds)
        g_ptr_array_add(made->omissions, g_strdup_printf("The export may be incomplete: %s.", deleted_crds));
    if (!exporter.error)
        return g_steal_pointer(&made);
    g_propagate_error(error, exporter.error);
    return NULL;
}
