#include "client/files/gaps.h"

#include "model/base/variable.h"

static const struct {
    const char *cause, *advice;
} reasons[] = {
    [SKIPPED_UNRENDERED] = { "it is not rendered", "render both revisions, and give diff the results" },
    [SKIPPED_NO_NAMESPACE] = { "it has no metadata.namespace", "give -n with the namespace that the sync puts it in" },
    [SKIPPED_OLD_VERSION] = { "it has HNC's old API version", "convert it to v1alpha2 in a commit of its own" },
    [SKIPPED_INSTALLATION] = { "it is part of HNC's installation",
                               "review it by hand; to remove HNC, use forester uninstall" },
    [SKIPPED_CRD] = { "it is part of HNC's installation", "review it by hand; to remove HNC, use forester uninstall" },
};

/* HNC's own manifests are no gap until they change. */
static bool matters(const struct sync_input *input, const struct skipped *skipped)
{
    if (skipped->why == SKIPPED_INSTALLATION || skipped->why == SKIPPED_CRD)
        return input->has_base;
    return !skipped->resource || sync_concerns_hnc(input, skipped->resource);
}

/* The two revisions are in different directories, so a file is known by its content alone. */
static GPtrArray *skipped_only_in(const struct sync_input *input, const struct repository *one,
                                  const struct repository *other)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ITEM (const struct skipped, skipped, other ? other->skipped : NULL)
        g_hash_table_insert(counts, skipped->checksum,
                            GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(counts, skipped->checksum)) + 1));
    GPtrArray *only = g_ptr_array_new();
    EACH_ITEM (struct skipped, skipped, one->skipped) {
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, skipped->checksum));
        if (count)
            g_hash_table_insert(counts, skipped->checksum, GUINT_TO_POINTER(count - 1));
        else if (matters(input, skipped))
            g_ptr_array_add(only, skipped);
    }
    return only;
}

static char *name_of(const struct skipped *skipped)
{
    return skipped->title ? g_strdup(skipped->title) : g_path_get_basename(skipped->file);
}

static void report_skipped(GPtrArray *diagnostics, const struct skipped *skipped, bool is_removed, unsigned tools)
{
    g_autofree char *name = name_of(skipped);
    struct diagnostic *diagnostic =
        is_removed && skipped->why == SKIPPED_CRD && tools & ~skipped->kept_by
            ? diagnostic_on_file(diagnostics, &CODE_CRD_DELETING, skipped->file, skipped->line,
                                 "%s is removed, and pruning it DELETES every object of that kind", name)
            : diagnostic_on_file(diagnostics, &CODE_NOT_JUDGED, skipped->file, skipped->line,
                                 "%s is %s, but %s, so the effect is not shown", name,
                                 is_removed ? "removed" : "new or changed", reasons[skipped->why].cause);
    diagnostic_advise(diagnostic, "%s", reasons[skipped->why].advice);
}

static guint report_skipped_changes(const struct sync_input *input, unsigned tools, struct repository *files,
                                    const struct repository *base)
{
    g_autoptr(GPtrArray) added = skipped_only_in(input, files, base);
    if (!base)
        return added->len;
    g_autoptr(GPtrArray) removed = skipped_only_in(input, base, files);
    g_autoptr(GHashTable) added_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH_ITEM (const struct skipped, skipped, added) {
        g_hash_table_add(added_names, name_of(skipped));
        report_skipped(files->diagnostics, skipped, false, tools);
    }
    guint count = added->len;
    EACH_ITEM (const struct skipped, skipped, removed) {
        g_autofree char *name = name_of(skipped);
        if (g_hash_table_remove(added_names, name))
            continue;
        report_skipped(files->diagnostics, skipped, true, tools);
        count++;
    }
    return count;
}

/* Reading the files has warned of these already. */
static guint count_unresolved_changes(const struct sync_input *input, const struct repository *files)
{
    guint count = 0;
    EACH_ITEM (const struct manifest, manifest, files->manifests) {
        if (!manifest->unresolved || !sync_concerns_hnc(input, manifest->object->resource))
            continue;
        const struct declared *now = revision_find(&input->files, manifest->object);
        const struct declared *former = revision_find(&input->base, manifest->object);
        count += !now || !former || (now->json && !cJSON_Compare(now->json, former->json, true));
    }
    return count;
}

static guint report_unresolved_removals(const struct sync_input *input, GPtrArray *diagnostics)
{
    guint count = 0;
    EACH_ITEM (const struct declared, declared, input->base.declared) {
        const struct object *object = declared->object;
        if (!(is_unresolved(object->name) || is_unresolved(object->namespace)) ||
            !sync_concerns_hnc(input, object->resource) || revision_find(&input->files, object))
            continue;
        g_autofree char *title = object_title(object);
        bool is_namespace = object->resource == &NAMESPACES || object->resource == &ANCHORS;
        diagnostic_advise(diagnostic_on_object(diagnostics, &CODE_UNRESOLVED, object,
                                               "%s is removed, but it has an unresolved variable, so %s", title,
                                               is_namespace ? "pruning may DELETE a namespace that is not shown here"
                                                            : "the effect of pruning it is not shown"),
                          "pipe both revisions through `flux envsubst`, `envsubst` or whatever fills it in");
        count++;
    }
    return count;
}

guint report_gaps(const struct sync_input *input, unsigned tools, struct repository *files,
                  const struct repository *base)
{
    guint count = report_unresolved_removals(input, files->diagnostics);
    return count + count_unresolved_changes(input, files) + report_skipped_changes(input, tools, files, base);
}
