#include "present/source_page.h"

#include "model/base/names.h"
#include "model/hnc/flow.h"
#include "present/problems_page.h"

const struct object *linked_object(const struct forest *forest, const char *link)
{
    g_auto(GStrv) parts = g_strsplit(link, "/", 3);
    const struct resource *resource = rest_mapper_find(forest->rest_mapper, parts[0]);
    return resource ? forest_get(forest, resource, parts[1], parts[2]) : NULL;
}

static void add_namespaces(struct page *page, const char *label, const GPtrArray *names)
{
    if (!names || !names->len)
        return;
    g_autofree char *list = names_text(names, names->len);
    page_line(page, ROLE_DIM, "%s", label);
    page_cell(page, ROLE_TEXT, "%s", list);
}

void page_delivery(struct page *page, const struct forest *forest, const struct object *source)
{
    g_autoptr(flow) flows = flow_new(forest_node(forest, source->namespace));
    g_auto(delivery) result = delivery_of(flows, source);
    page_line(page, ROLE_TITLE, "%s %s in %s", source->resource->kind, source->name, source->namespace);
    page_gap(page);
    if (!result.delivered->len) {
        page_line(page, ROLE_DIM, "Copied to");
        page_cell(page, ROLE_DIM, "no namespace");
    }
    add_namespaces(page, "Copied to", result.delivered);
    add_namespaces(page, "Not copied yet to", result.pending);
    add_namespaces(page, "Excluded from", result.excluded);
    EACH_ITEM (const struct copy_failure, failure, result.failures) {
        g_autofree char *reason = copy_failure_reason(failure);
        page_line(page, level_role(failure->code->level), "%s %s", level_glyph(failure->code->level),
                  failure->code->name);
        page_cell(page, ROLE_TEXT, "%s: %s", failure->ns->name, reason);
    }
}

void page_usage(struct page *page, const char *label, const struct usage *usage)
{
    page_line(page, ROLE_DIM, "%s", label);
    if (usage->is_pending) {
        page_cell(page, ROLE_DIM, "Reading…");
        return;
    }
    if (!usage->users->len && usage->unchecked)
        page_cell(page, ROLE_DIM, "unknown");
    else if (!usage->users->len)
        page_cell(page, ROLE_DIM, "no workload, ServiceAccount or Ingress%s",
                  usage->is_from_files ? " in the files" : "");
    for (guint i = 0; i < usage->users->len; i++) {
        if (i)
            page_line(page, ROLE_DIM, "%s", "");
        page_cell(page, ROLE_TEXT, "%s", (const char *)usage->users->pdata[i]);
    }
    if (usage->unchecked) {
        page_line(page, ROLE_DIM, "%s", "");
        page_cell(page, ROLE_WARNING, "? %s", usage->unchecked);
    }
}
