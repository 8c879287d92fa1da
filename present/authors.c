#include "present/authors.h"

#include "model/base/json.h"
#include "model/forest/hierarchy.h"

enum field { FIELD_PARENT, FIELD_LABELS, FIELD_ANNOTATIONS, FIELD_OTHER_LABELS, FIELD_COUNT };

static const struct {
    const char *key, *heading;
} fields[FIELD_COUNT] = { { "parent", "Parent" },
                          { "labels", "Managed labels" },
                          { "annotations", "Managed annotations" },
                          { "otherLabels", "Other labels" } };

/* A subnamespace's parent is the annotation that HNC goes by. */
static const cJSON *holder_of(enum field field, const struct ns *ns, const struct originals *read)
{
    if (field == FIELD_OTHER_LABELS || (field == FIELD_PARENT && ns_subnamespace_of(ns)))
        return originals_get(read, OWN_NAMESPACE);
    return originals_get(read, field != FIELD_PARENT && ns_anchor(ns) ? OWN_ANCHOR : OWN_HIERARCHY);
}

static bool is_other_label(const struct ns *ns, const char *key)
{
    return !same(key, NAME_LABEL) && !same(key, INCLUDED_NAMESPACE) && !g_str_has_suffix(key, TREE_LABEL_SUFFIX) &&
           !forest_manages_key(ns->forest, META_LABEL, key);
}

static bool owns(const cJSON *owned, enum field field, const struct ns *ns)
{
    const cJSON *metadata = json_get(owned, "f:metadata");
    if (field == FIELD_PARENT && ns_subnamespace_of(ns))
        return json_get(json_get(metadata, "f:annotations"), "f:" SUBNAMESPACE_OF);
    if (field != FIELD_OTHER_LABELS) {
        g_autofree char *key = g_strconcat("f:", fields[field].key, NULL);
        return json_get(json_get(owned, "f:spec"), key);
    }
    const cJSON *label;
    cJSON_ArrayForEach (label, json_get(metadata, "f:labels"))
        if (label->string && g_str_has_prefix(label->string, "f:") && is_other_label(ns, label->string + 2))
            return true;
    return false;
}

/* The entry of managedFields, or NULL. Times are all in UTC, and so compare as text. */
static const cJSON *author_of(enum field field, const struct ns *ns, const struct originals *read)
{
    const cJSON *latest = NULL;
    const cJSON *entry;
    cJSON_ArrayForEach (entry, json_get(json_get(holder_of(field, ns, read), "metadata"), "managedFields"))
        if (json_text(entry, "manager") && owns(json_get(entry, "fieldsV1"), field, ns) &&
            (!latest || g_strcmp0(json_text(entry, "time"), json_text(latest, "time")) >= 0))
            latest = entry;
    return latest;
}

void page_authors(struct page *page, const struct ns *ns, const struct originals *read)
{
    page_heading(page, "Last set by");
    if (!read || originals_error(read)) {
        page_line(page, read ? ROLE_WARNING : ROLE_DIM, "%s%s", read ? "Unknown: " : "Reading…",
                  read ? originals_error(read) : "");
        return;
    }
    bool has_any = false;
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        const cJSON *author = author_of(field, ns, read);
        if (!author)
            continue;
        has_any = true;
        page_line(page, ROLE_DIM, "%s", fields[field].heading);
        page_cell(page, ROLE_TEXT, "%s", json_text(author, "manager"));
        if (json_text(author, "time"))
            page_add(page, ROLE_DIM, ", at or before %s", json_text(author, "time"));
    }
    if (!has_any)
        page_line(page, ROLE_DIM, "The API server has no record of who set the parent or the labels.");
}

void json_add_authors(cJSON *json, const struct ns *ns, const struct originals *read)
{
    cJSON *authors = cJSON_AddObjectToObject(json, "changedBy");
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        const cJSON *author = author_of(field, ns, read);
        cJSON *item = author ? cJSON_AddObjectToObject(authors, fields[field].key) : NULL;
        if (!item)
            continue;
        json_add_text(item, "manager", json_text(author, "manager"));
        json_add_text_or_null(item, "time", json_text(author, "time"));
    }
}
