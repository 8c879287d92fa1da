/* What `check` can tell of applying the files to a cluster that it does not know. `diff` plans the sync instead. */
#include "client/files/lint.h"

#include "client/text/input.h"
#include "model/base/variable.h"
#include "model/changes/manifest.h"
#include "model/forest/typos.h"
#include "model/hnc/admission.h"
#include "model/sync/tool.h"

static void lint_place(GPtrArray *diagnostics, const struct object *object, const struct ns *ns,
                       struct name_index *names)
{
    bool is_link = object->resource == &ANCHORS || object->resource == &HIERARCHIES;
    const char *anchor_namespace = ns_subnamespace_of(ns);
    if (is_link && ns->unmanaged && !object->resource_version) {
        g_autofree char *refusal = refusal_if_unmanaged(ns->forest, ns->name);
        g_autofree char *title = object_title(object);
        diagnostic_advise(
            diagnostic_on_object(diagnostics, &CODE_UNMANAGED, object, "HNC refuses %s, since %s", title, refusal),
            "put it in a namespace that HNC manages");
    } else if (object->resource == &HIERARCHIES && anchor_namespace && object->parent &&
               !same(object->parent, anchor_namespace) && !is_unresolved(object->parent) &&
               !is_unresolved(anchor_namespace)) {
        diagnostic_advise(
            diagnostic_on_object(diagnostics, &CODE_SUBNAMESPACE, object,
                                 "%s is a subnamespace of %s, so HNC refuses to give it the parent %s", ns->name,
                                 anchor_namespace, object->parent),
            "remove spec.parent; or move it on the cluster first: forester move %s --parent %s --reanchor", ns->name,
            object->parent);
    } else if (!ns->self && !ns->unmanaged && matters_to_hnc(ns->forest, object) && *name_index_hint(names, ns->name)) {
        diagnostic_advise(diagnostic_on_object(
                              diagnostics, &CODE_UNDECLARED, object, "%s %s is in %s, which the files do not declare%s",
                              object->resource->kind, object->name, ns->name, name_index_hint(names, ns->name)),
                          "correct the name, or give --existing %s if it is defined elsewhere", ns->name);
    }
}

/* The label that only HNC may set, which a manifest saved from a cluster has; or NULL. */
static const char *reserved_label(const struct object *object)
{
    if (object->resource == &NAMESPACES && object->tree_labels)
        return "*" TREE_LABEL_SUFFIX;
    return object->inherited_from ? INHERITED_FROM : NULL;
}

/* These are warnings, as HNC accepts the manifest where the object has those labels already. Objects with a
 * resourceVersion are more likely a dump to be examined than files to be applied, so they share one. */
static void lint_reserved_labels(struct repository *repository)
{
    struct diagnostic *about_dump = NULL;
    guint more = 0;
    EACH_ITEM (const struct manifest, manifest, repository->manifests) {
        const struct object *object = manifest->object;
        if (manifest->from_snapshot || !reserved_label(object) || (object->resource_version && manifest->from_stdin))
            continue;
        if (object->resource_version && about_dump) {
            more++;
            continue;
        }
        g_autofree char *title = object_title(object);
        struct diagnostic *diagnostic = diagnostic_on_object(
            repository->diagnostics, object->inherited_from ? &CODE_COPY_WARNING : &CODE_TREE_LABEL_WARNING, object,
            "%s has the label %s, which only HNC may set, so HNC refuses to create it", title, reserved_label(object));
        diagnostic_advise(diagnostic, "%s",
                          object->inherited_from ? "remove this copy from the files; HNC creates it from its source"
                                                 : "remove these labels; HNC adds them itself");
        about_dump = object->resource_version ? diagnostic : about_dump;
    }
    if (more)
        text_replace(&about_dump->message,
                     g_strdup_printf("%s. The same is true of %u more object%s saved from a cluster",
                                     about_dump->message, more, plural(more)));
}

static void lint_included_label(GPtrArray *diagnostics, const struct object *namespace, const struct forest *forest)
{
    const char *refusal = namespace->resource_version ? NULL : included_label_refusal(forest, namespace);
    if (refusal && !is_unresolved(namespace->name) &&
        !is_unresolved(pairs_get(namespace->meta[META_LABEL], INCLUDED_NAMESPACE)))
        diagnostic_advise(diagnostic_on_object(diagnostics, &CODE_INCLUDED_LABEL, namespace,
                                               "HNC refuses Namespace %s: %s", namespace->name, refusal),
                          "remove the label; only the manager's --excluded-namespace and --included-namespace-regex "
                          "choose the namespaces");
}

/* Argo CD stops at the first wave that fails, so it never gets to the anchor. */
static void lint_waves(struct repository *repository)
{
    g_autoptr(GHashTable) anchors = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ITEM (const struct manifest, manifest, repository->manifests)
        if (manifest->object->resource == &ANCHORS && !manifest->from_snapshot)
            g_hash_table_insert(anchors, (char *)manifest->object->name, manifest->object);
    EACH_ITEM (const struct manifest, manifest, repository->manifests)
        if (manifest->object->resource == &NAMESPACES)
            g_hash_table_remove(anchors, manifest->object->name);
    EACH_ITEM (const struct manifest, manifest, repository->manifests) {
        const struct object *object = manifest->object;
        const struct object *anchor = object->namespace ? g_hash_table_lookup(anchors, object->namespace) : NULL;
        if (!anchor || argo_turn(anchor) <= argo_turn(object))
            continue;
        g_hash_table_remove(anchors, anchor->name);
        diagnostic_advise(
            diagnostic_on_object(repository->diagnostics, &CODE_ANCHOR_TOO_LATE, anchor,
                                 "Argo CD applies %s %s (%s:%d) in an earlier wave than the anchor that creates its "
                                 "namespace %s, so the first sync fails and the anchor is never applied",
                                 object->resource->kind, object->name, object->file, object->line, anchor->name),
            "give the anchor a lower " ARGO_WAVE " than everything in %s", anchor->name);
    }
}

void lint_applying(struct repository *repository, const struct forest *reconciled, const GPtrArray *implied)
{
    g_autoptr(name_index) names = name_index_new(reconciled);
    EACH_ITEM (const struct object, namespace, implied)
        name_index_leave_out(names, namespace->name);
    EACH_ITEM (const struct object, namespace, implied)
        if (!forest_why_unmanaged(reconciled, namespace->name))
            diagnostic_advise(diagnostic_on_object(repository->diagnostics, &CODE_UNDECLARED, namespace,
                                                   "the files use the namespace %s but do not declare it%s",
                                                   namespace->name, name_index_hint(names, namespace->name)),
                              "declare it, or give --existing %s if it is defined elsewhere", namespace->name);
    EACH_ITEM (const struct manifest, manifest, repository->manifests) {
        const struct ns *ns = forest_node(reconciled, manifest->object->namespace);
        if (ns && !manifest->from_snapshot)
            lint_place(repository->diagnostics, manifest->object, ns, names);
        else if (manifest->object->resource == &NAMESPACES && !manifest->from_snapshot)
            lint_included_label(repository->diagnostics, manifest->object, reconciled);
    }
    lint_reserved_labels(repository);
    lint_waves(repository);
}
