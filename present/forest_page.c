/* Pages about the whole forest. */
#include "present/pages.h"

#include "model/forest/object_json.h"

bool page_gap_of(struct page *page, const struct forest *forest, const struct resource *resource)
{
    const char *reason = resource ? forest_gap(forest, resource) : NULL;
    if (reason) {
        page_line(page, ROLE_WARNING, "?");
        page_cell(page, ROLE_WARNING, "%s not read: %s", resource->name, reason);
    }
    return reason != NULL;
}

void page_caveats(struct page *page, const struct forest *forest)
{
    EACH_PAIR (gap, forest->gaps)
        page_gap_of(page, forest, catalog_find(forest->catalog, gap->key));
    if (!forest->namespace_count && !forest->from_cluster) {
        page_line(page, ROLE_WARNING, "?");
        page_cell(page, ROLE_WARNING, "the files hold no Namespace, HierarchyConfiguration or anchor");
    } else if (forest->partial) {
        page_line(page, ROLE_WARNING, "?");
        page_cell(page, ROLE_WARNING, "this is a partial view: only the subtrees that you may read");
    } else if (!forest->policy) {
        page_line(page, ROLE_WARNING, "?");
        page_cell(page, ROLE_WARNING, "HNC's policy is not known, so %s",
                  forest->from_cluster
                      ? "HNC's own labels tell which namespaces it manages"
                      : "the stock exclusions are assumed, and every valid key is taken to be managed");
    }
}

static void add_mode(struct page *page, const struct forest *forest, const char *id, const char *mode,
                     const cJSON *counts)
{
    const struct resource *resource = catalog_find(forest->catalog, id);
    g_autoptr(GPtrArray) objects = resource ? forest_list(forest, resource, NULL) : NULL;
    double sources = 0;
    double copies = 0;
    EACH_ITEM (const struct object, held, objects) {
        const struct ns *ns = forest_namespace(forest, held->namespace);
        *(held->origin ? &copies : &sources) += ns && !ns->unmanaged;
    }
    const cJSON *reported;
    const cJSON *stand_ins = resource && forest_gap(forest, resource) ? counts : NULL;
    cJSON_ArrayForEach (reported, stand_ins) {
        if (same(json_text(reported, "resource"), resource->name) && json_get(reported, "numSourceObjects")) {
            sources = cJSON_GetNumberValue(json_get(reported, "numSourceObjects"));
            copies = cJSON_GetNumberValue(json_get(reported, "numPropagatedObjects"));
        }
    }
    page_line(page, ROLE_TEXT, "%s", id);
    page_link(page, id);
    page_cell(page, same(mode, MODE_REMOVE) ? ROLE_WARNING : ROLE_TEXT, "%s", mode);
    page_cell(page, ROLE_TEXT, "%.0f", sources);
    page_cell(page, ROLE_TEXT, "%.0f", copies);
    if (!resource)
        page_cell(page, ROLE_ERROR, "✗ no such resource");
    else if (forest_gap(forest, resource))
        page_cell(page, ROLE_WARNING, "? HNC's counts");
    else
        page_cell(page, ROLE_DIM, "%s", resource_always_propagates(resource) ? "always" : "");
}

void page_modes(struct page *page, const struct forest *forest)
{
    if (page_gap_of(page, forest, &HNC_CONFIGS))
        page_gap(page);
    g_autoptr(cJSON) config = forest->config ? object_to_json(forest->config) : NULL;
    const cJSON *counts = json_get(json_get(config, "status"), "resources");
    page_columns(page, "RESOURCE\tMODE\tSOURCES\tCOPIES\t");
    add_mode(page, forest, ROLES.id, MODE_PROPAGATE, counts);
    add_mode(page, forest, ROLE_BINDINGS.id, MODE_PROPAGATE, counts);
    EACH_PAIR (entry, forest->config ? forest->config->modes : NULL)
        add_mode(page, forest, entry->key, entry->value, counts);
    const struct condition *conditions = forest->config ? forest->config->conditions : NULL;
    page_heading(page, "Conditions");
    if (!conditions)
        page_line(page, ROLE_DIM, "%s", forest_gap(forest, &HNC_CONFIGS) ? "not known" : "none");
    for (const struct condition *at = conditions; at && at->type; at++) {
        page_line(page, ROLE_WARNING, "! %s: %s", at->type, at->reason);
        page_remark(page, ROLE_TEXT, "%s", at->message);
    }
}
