#include "client/files/lint.h"

#include "model/base/names.h"
#include "model/forest/hierarchy.h"
#include "model/hnc/inheritance.h"
#include "model/hnc/propagation.h"
#include "model/hnc/write.h"

enum { NAMES_SHOWN = 5, MOST_REPEATED_OBJECTS = 3 };

/* Argo CD counts any object with its tracking label as its own. Its tracking annotation names the one object that it
 * is for, and Flux prunes by an inventory, so those marks are harmless on a copy. */
static const char *const tracking_labels[] = { "argocd.argoproj.io/instance", "app.kubernetes.io/instance" };

bool matters_to_hnc(const struct forest *forest, const struct object *object)
{
    return object->resource == &NAMESPACES || same(object->resource->group, HNC_GROUP) ||
           mode_propagates(forest_mode(forest, object->resource));
}

static guint identity_hash(const void *data)
{
    const struct object *object = data;
    return g_str_hash(object->name) * 31 + (object->namespace ? g_str_hash(object->namespace) : 0);
}

static gboolean identity_equal(const void *a, const void *b)
{
    return object_compare(a, b) == 0 &&
           same(((const struct object *)a)->namespace, ((const struct object *)b)->namespace);
}

static void report_repetition(GPtrArray *diagnostics, const struct object *last, const GPtrArray *places)
{
    g_autofree char *title = object_title(last);
    g_autofree char *list = names_text(places, NAMES_SHOWN);
    diagnostic_advise(diagnostic_on_object(diagnostics, &CODE_DEFINED_TWICE, last,
                                           "%s is also defined, differently, at %s; only this last one is checked",
                                           title, list),
                      "keep one; if they are for different clusters, check each cluster's files separately");
}

/* Many repetitions mean that the directory has the files of several clusters, or samples. One warning says that. */
static void report_many_repetitions(GPtrArray *diagnostics, const GPtrArray *objects)
{
    g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
    EACH_ITEM (const struct object, object, objects) {
        g_autofree char *title = object_title(object);
        g_ptr_array_add(titles, g_strdup_printf("%s (%s:%d)", title, object->file, object->line));
    }
    const struct object *first = objects->pdata[0];
    g_autofree char *list = names_text(titles, NAMES_SHOWN);
    diagnostic_advise(diagnostic_on_file(diagnostics, &CODE_DEFINED_TWICE, first->file, first->line,
                                         "%u objects have several different definitions, and only the last of each is "
                                         "checked: %s",
                                         objects->len, list),
                      "check each cluster's directory separately, or --exclude samples");
}

/* Files over a snapshot, and standard input over files, are meant to replace. So is adding to a bare Namespace. */
static void lint_repetitions(struct repository *repository, const struct forest *reconciled)
{
    g_autoptr(GHashTable) latest = g_hash_table_new(identity_hash, identity_equal);
    g_autoptr(GHashTable) earlier_places =
        g_hash_table_new_full(identity_hash, identity_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    EACH_ITEM (struct manifest, manifest, repository->manifests) {
        if (manifest->from_snapshot)
            continue;
        const struct manifest *earlier = g_hash_table_lookup(latest, manifest->object);
        g_hash_table_insert(latest, manifest->object, manifest);
        if (!earlier || earlier->digest == manifest->digest || manifest->from_stdin != earlier->from_stdin ||
            (earlier->is_bare && same(earlier->object->file, manifest->object->file)) ||
            !matters_to_hnc(reconciled, manifest->object))
            continue;
        if (!g_hash_table_contains(earlier_places, manifest->object))
            g_hash_table_insert(earlier_places, manifest->object, g_ptr_array_new_with_free_func(g_free));
        g_ptr_array_add(g_hash_table_lookup(earlier_places, manifest->object),
                        g_strdup_printf("%s:%d", earlier->object->file, earlier->object->line));
    }
    g_autoptr(GPtrArray) repeated = g_ptr_array_new();
    EACH_ITEM (const struct manifest, manifest, g_hash_table_size(earlier_places) ? repository->manifests : NULL)
        if (g_hash_table_contains(earlier_places, manifest->object) &&
            g_hash_table_lookup(latest, manifest->object) == manifest)
            g_ptr_array_add(repeated, manifest->object);
    if (repeated->len > MOST_REPEATED_OBJECTS)
        report_many_repetitions(repository->diagnostics, repeated);
    EACH_ITEM (const struct object, last, repeated->len > MOST_REPEATED_OBJECTS ? NULL : repeated)
        report_repetition(repository->diagnostics, last, g_hash_table_lookup(earlier_places, last));
}

static void lint_namespace_values(GPtrArray *diagnostics, const struct object *written, const struct ns *ns)
{
    /* A Namespace that was saved from a server has the values that HNC put there. */
    for (enum meta meta = 0; meta < META_COUNT && !written->resource_version && !ns_external_manager(ns); meta++) {
        EACH_PAIR (pair, written->meta[meta]) {
            const char *due = pairs_get(ns->self->meta[meta], pair->key);
            if (same(due, pair->value) || !forest_manages_key(ns->forest, meta, pair->key))
                continue;
            diagnostic_advise(
                diagnostic_on_object(diagnostics, &CODE_MANAGED_KEY_ON_NAMESPACE, written,
                                     "HNC manages the %s %s, so it %s a value that is set directly on the Namespace",
                                     meta_noun(meta), pair->key, due ? "replaces" : "removes"),
                "move it to spec.%s of its %s", meta_field(meta),
                ns_subnamespace_of(ns) ? "anchor" : "HierarchyConfiguration");
        }
    }
}

static void lint_subnamespace_values(GPtrArray *diagnostics, const struct object *written, const struct ns *ns)
{
    for (enum meta meta = 0; meta < META_COUNT && ns_anchor(ns); meta++)
        if (written->own[meta] && !pairs_equal(written->own[meta], ns_anchor(ns)->own[meta]))
            diagnostic_advise(diagnostic_on_object(diagnostics, &CODE_ANCHOR_WINS, written,
                                                   "%s is a subnamespace, so HNC replaces these %s with its anchor's",
                                                   ns->name, meta_field(meta)),
                              "move them to the anchor %s in %s", ns->name, ns_subnamespace_of(ns));
}

/* In an anchor or a HierarchyConfiguration, only the spec reaches the namespace. */
static void lint_own_metadata(GPtrArray *diagnostics, const struct object *written, const struct forest *forest)
{
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        EACH_PAIR (pair, written->meta[meta])
            if (forest_manages_key(forest, meta, pair->key) && !pairs_find(written->own[meta], pair->key))
                diagnostic_advise(
                    diagnostic_on_object(diagnostics, &CODE_MANAGED_KEY_IN_METADATA, written,
                                         "the %s %s is in the metadata of this %s, so HNC does not put it on "
                                         "the namespace %s",
                                         meta_noun(meta), pair->key, written->resource->kind, object_subject(written)),
                    "move it to spec.%s, as {key: %s, value: \"%s\"}", meta_field(meta), pair->key, pair->value);
}

static void lint_tracking(GPtrArray *diagnostics, const struct object *source, const struct ns *ns)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tracking_labels) && ns->children; i++) {
        const char *key = tracking_labels[i];
        if (!pairs_find(source->meta[META_LABEL], key) || policy_strips(ns->forest->policy, META_LABEL, key))
            continue;
        g_autoptr(GPtrArray) copy_targets = source_copy_targets(ns->forest, source);
        if (copy_targets->len)
            diagnostic_advise(
                diagnostic_on_object(
                    diagnostics, &CODE_TRACKED_COPIES, source,
                    "HNC copies the label %s to the copies of %s %s%s. If Argo CD tracks by this label, "
                    "it will keep trying to prune them",
                    key, source->resource->kind, source->name,
                    ns->forest->policy ? "" : ", unless it is set to strip it"),
                "have Argo CD track by annotation, or start HNC's manager with --unpropagated-label=%s (after v1.1.0)",
                key);
        return;
    }
}

/* Whether a kind propagates is known only now. HNC's webhook does not judge the others, and nor does forester. */
static void lower_levels(GPtrArray *diagnostics, const struct forest *reconciled)
{
    EACH_ITEM (struct diagnostic, diagnostic, diagnostics) {
        if (!diagnostic->object || matters_to_hnc(reconciled, diagnostic->object))
            continue;
        if (diagnostic->code == &CODE_MISSPELT_EXCEPTION)
            diagnostic->code = &CODE_MISSPELT_EXCEPTION_WARNING;
        else if (diagnostic->code == &CODE_UNRESOLVED)
            diagnostic->code = &CODE_UNRESOLVED_NOTE;
    }
}

void lint_outcome(struct repository *repository, const struct forest *reconciled)
{
    lower_levels(repository->diagnostics, reconciled);
    lint_repetitions(repository, reconciled);
    EACH_ITEM (const struct manifest, manifest, repository->manifests) {
        const struct object *object = manifest->object;
        const struct ns *ns = forest_namespace(reconciled, object->namespace ? object->namespace : object->name);
        if (manifest->from_snapshot || !ns || ns->unmanaged || (!object->namespace && object->resource != &NAMESPACES))
            continue;
        if (object->resource == &ANCHORS || object->resource == &HIERARCHIES)
            lint_own_metadata(repository->diagnostics, object, reconciled);
        if (object->resource == &NAMESPACES)
            lint_namespace_values(repository->diagnostics, object, ns);
        else if (object->resource == &HIERARCHIES)
            lint_subnamespace_values(repository->diagnostics, object, ns);
        else if (object->meta[META_LABEL])
            lint_tracking(repository->diagnostics, object, ns);
    }
}
