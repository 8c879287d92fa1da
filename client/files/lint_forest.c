#include "client/files/lint.h"

#include "client/text/input.h"
#include "model/forest/hierarchy.h"
#include "model/forest/typos.h"
#include "model/hnc/admission.h"
#include "model/hnc/inheritance.h"
#include "model/hnc/propagation.h"

/* By these a tool tells its own objects. Flux and Argo CD add them as they sync, so they are seldom in the files. */
static const struct {
    enum meta meta;
    const char *key, *tool;
} tracking_marks[] = {
    { META_LABEL, "argocd.argoproj.io/instance", "Argo CD" },
    { META_LABEL, "app.kubernetes.io/instance", "Argo CD, where it tracks by this label," },
    { META_ANNOTATION, "argocd.argoproj.io/tracking-id", "Argo CD" },
    { META_LABEL, "kustomize.toolkit.fluxcd.io/name", "Flux" },
    { META_LABEL, "helm.toolkit.fluxcd.io/name", "Flux" },
};

static bool matters(const struct forest *forest, const struct object *object)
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

/* Laying files over a snapshot, or piping in a correction, is meant to replace. So is adding to a bare Namespace. */
static void lint_repetitions(struct repository *repository, const struct forest *reconciled)
{
    g_autoptr(GHashTable) latest = g_hash_table_new(identity_hash, identity_equal);
    EACH_ITEM (struct manifest, manifest, repository->manifests) {
        if (manifest->is_state)
            continue;
        const struct manifest *earlier = g_hash_table_lookup(latest, manifest->object);
        g_hash_table_insert(latest, manifest->object, manifest);
        if (!earlier || earlier->digest == manifest->digest || manifest->overrides != earlier->overrides ||
            (earlier->is_bare && same(earlier->object->file, manifest->object->file)) ||
            !matters(reconciled, manifest->object))
            continue;
        g_autofree char *title = object_title(manifest->object);
        diagnostic_advise(
            diagnostic_on_object(repository->remarks, &CODE_DEFINED_TWICE, manifest->object,
                                 "%s is also defined, differently, at %s:%d; only this later one is checked", title,
                                 earlier->object->file, earlier->object->line),
            "keep one; if they are for different clusters, check each cluster's files apart");
    }
}

static void lint_namespace_values(GPtrArray *remarks, const struct object *written, const struct ns *ns)
{
    /* A Namespace that was saved from a server has the values that HNC put there. */
    for (enum meta meta = 0; meta < META_COUNT && !written->resource_version && !ns_external_manager(ns); meta++) {
        EACH_PAIR (pair, written->meta[meta]) {
            const char *due = pairs_get(ns->self->meta[meta], pair->key);
            if (same(due, pair->value) || !forest_manages_key(ns->forest, meta, pair->key))
                continue;
            diagnostic_advise(
                diagnostic_on_object(remarks, &CODE_MANAGED_KEY_ON_NAMESPACE, written,
                                     "HNC manages the %s %s, so it %s one that is put straight on the Namespace",
                                     meta_noun(meta), pair->key, due ? "replaces" : "removes"),
                "move it to spec.%s of its %s", meta_field(meta),
                ns_subnamespace_of(ns) ? "anchor" : "HierarchyConfiguration");
        }
    }
}

static void lint_subnamespace_values(GPtrArray *remarks, const struct object *written, const struct ns *ns)
{
    for (enum meta meta = 0; meta < META_COUNT && ns_anchor(ns); meta++)
        if (written->own[meta] && !pairs_equal(written->own[meta], ns_anchor(ns)->own[meta]))
            diagnostic_advise(diagnostic_on_object(remarks, &CODE_ANCHOR_WINS, written,
                                                   "%s is a subnamespace, so HNC replaces these %s with its anchor's",
                                                   ns->name, meta_field(meta)),
                              "move them to the anchor %s in %s", ns->name, ns_subnamespace_of(ns));
}

static void lint_tracking(GPtrArray *remarks, const struct object *source, const struct ns *ns)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tracking_marks) && ns->children; i++) {
        enum meta meta = tracking_marks[i].meta;
        const char *key = tracking_marks[i].key;
        if (!pairs_find(source->meta[meta], key) || policy_strips(ns->forest->policy, meta, key))
            continue;
        g_autoptr(GPtrArray) copy_targets = source_copy_targets(ns->forest, source);
        if (copy_targets->len)
            diagnostic_advise(
                diagnostic_on_object(remarks, &CODE_TRACKED_COPIES, source,
                                     "the %s %s reaches the copies of %s %s%s, so %s takes them for its own and "
                                     "may keep trying to prune them",
                                     meta_noun(meta), key, source->resource->kind, source->name,
                                     ns->forest->policy ? "" : " unless HNC strips it", tracking_marks[i].tool),
                "start HNC's manager with --unpropagated-%s=%s%s", meta_noun(meta), key,
                meta == META_LABEL ? " (after v1.1.0), or track by annotation" : "");
        return;
    }
}

/* Whether a kind propagates is known only now. HNC's webhook does not judge the others, and nor does forester. */
static void weigh_remarks(GPtrArray *remarks, const struct forest *reconciled)
{
    EACH_ITEM (struct diagnostic, remark, remarks) {
        if (!remark->object || matters(reconciled, remark->object))
            continue;
        if (remark->code == &CODE_MISSPELT_EXCEPTION)
            remark->code = &CODE_MISSPELT_EXCEPTION_WARNING;
        else if (remark->code == &CODE_UNRESOLVED)
            remark->code = &CODE_UNRESOLVED_NOTE;
    }
}

void lint_outcome(struct repository *repository, const struct forest *reconciled)
{
    weigh_remarks(repository->remarks, reconciled);
    lint_repetitions(repository, reconciled);
    EACH_ITEM (const struct manifest, manifest, repository->manifests) {
        const struct object *object = manifest->object;
        const struct ns *ns = forest_namespace(reconciled, object->namespace ? object->namespace : object->name);
        if (manifest->is_state || !ns || ns->unmanaged || (!object->namespace && object->resource != &NAMESPACES))
            continue;
        if (object->resource == &NAMESPACES)
            lint_namespace_values(repository->remarks, object, ns);
        else if (object->resource == &HIERARCHIES)
            lint_subnamespace_values(repository->remarks, object, ns);
        else if (object->meta[META_LABEL] || object->meta[META_ANNOTATION])
            lint_tracking(repository->remarks, object, ns);
    }
}

static void lint_place(GPtrArray *remarks, const struct object *object, const struct ns *ns, struct name_index *names)
{
    bool is_link = object->resource == &ANCHORS || object->resource == &HIERARCHIES;
    const char *holder = ns_subnamespace_of(ns);
    if (is_link && ns->unmanaged && !object->resource_version) {
        g_autofree char *refusal = refusal_if_unmanaged(ns->forest, ns->name);
        g_autofree char *title = object_title(object);
        diagnostic_advise(
            diagnostic_on_object(remarks, &CODE_UNMANAGED, object, "HNC refuses %s, since %s", title, refusal),
            "put it in a namespace that HNC manages");
    } else if (object->resource == &HIERARCHIES && holder && object->parent && !same(object->parent, holder) &&
               !is_unresolved(object->parent) && !is_unresolved(holder)) {
        diagnostic_advise(
            diagnostic_on_object(remarks, &CODE_SUBNAMESPACE, object,
                                 "%s is a subnamespace of %s, so HNC refuses to give it the parent %s", ns->name,
                                 holder, object->parent),
            "remove spec.parent; or move it on the cluster first: forester move %s --parent %s --reanchor", ns->name,
            object->parent);
    } else if (!ns->self && !ns->unmanaged && matters(ns->forest, object) && *name_index_hint(names, ns->name)) {
        diagnostic_advise(
            diagnostic_on_object(remarks, &CODE_UNDECLARED, object, "%s %s is in %s, which the files do not declare%s",
                                 object->resource->kind, object->name, ns->name, name_index_hint(names, ns->name)),
            "correct the name, or say that it is kept elsewhere: --existing %s", ns->name);
    }
}

void lint_places(struct repository *repository, const struct forest *reconciled, const GPtrArray *implied)
{
    g_autoptr(name_index) names = name_index_new(reconciled);
    EACH_ITEM (const struct object, namespace, implied)
        name_index_leave_out(names, namespace->name);
    EACH_ITEM (const struct object, namespace, implied)
        if (!forest_why_unmanaged(reconciled, namespace->name))
            diagnostic_advise(diagnostic_on_object(repository->remarks, &CODE_UNDECLARED, namespace,
                                                   "the files use the namespace %s but do not declare it%s",
                                                   namespace->name, name_index_hint(names, namespace->name)),
                              "declare it, or say that it is kept elsewhere: --existing %s", namespace->name);
    EACH_ITEM (const struct manifest, manifest, repository->manifests) {
        const struct ns *ns = forest_node(reconciled, manifest->object->namespace);
        if (ns && !manifest->is_state)
            lint_place(repository->remarks, manifest->object, ns, names);
    }
}
