/* A plan as the manifests to commit instead. */
#include "present/plan_pages.h"

#include "client/text/yaml.h"
#include "model/forest/object_json.h"

static char *manifest_yaml(const struct object *result, const struct forest *forest)
{
    g_autoptr(object) committed = object_clone(result);
    for (enum meta meta = 0; meta < META_COUNT && result->resource == &NAMESPACES; meta++)
        EACH_PAIR (pair, result->meta[meta])
            if (forest_manages_key(forest, meta, pair->key))
                pairs_remove(&committed->meta[meta], pair->key);
    g_autoptr(cJSON) manifest = object_to_manifest(committed);
    return yaml_write(manifest);
}

static void add_document(GString *yaml, const struct write *write, const struct forest *forest)
{
    g_string_append(yaml, yaml->len ? "---\n" : "");
    g_autofree char *title = object_title(write->target);
    g_autofree char *harmless = g_strescape(title, NULL);
    if (write->patch && (write->is_untracked || (write->manifest && !object_is_known_whole(write->target)))) {
        g_autofree char *whole =
            write->verb == WRITE_CREATE && write->target->resource != &SECRETS ? yaml_write(write->patch) : NULL;
        if (whole)
            g_string_append(yaml, whole);
        else
            g_string_append_printf(yaml, "# %s %s, as in the backup.\n",
                                   write->verb == WRITE_CREATE ? "Create" : "Edit", harmless);
        return;
    }
    g_autofree char *manifest = write->result ? manifest_yaml(write->result, forest) : NULL;
    if (write->verb == WRITE_DELETE_BAD_ANCHOR)
        g_string_append_printf(yaml, "# Delete %s, but only once its status is not Ok.\n", harmless);
    else if (!manifest)
        g_string_append_printf(yaml, "# Delete %s.\n", harmless);
    else if (!object_is_known_whole(write->result))
        g_string_append(yaml, "# Metadata only: merge it into the object's manifest, and drop any other exception.\n");
    g_string_append(yaml, manifest ? manifest : "");
}

/* The documents are applied in order. An object that is written twice appears twice, because the documents in between
 * may need the first version. The exception is a second write that only completes its creation. */
char *plan_yaml(const struct plan *plan, const struct forest *forest)
{
    GString *yaml = g_string_new(NULL);
    EACH_ITEM (const struct part, part, plan->writes->len ? plan->parts : NULL) {
        for (guint i = 0; i < part->write_count; i++) {
            const struct write *write = plan->writes->pdata[part->first_write + i];
            const struct write *last = plan->writes->pdata[part->first_write + part->write_count - 1];
            bool creates_full = change_has(part->change, CREATES_NAMESPACE) && last->target->resource == &NAMESPACES;
            if (creates_full && i == 0)
                add_document(yaml, last, forest);
            if (!creates_full || write->target->resource != &NAMESPACES)
                add_document(yaml, write, forest);
        }
    }
    return g_string_free(yaml, false);
}
