#include "present/resources_page.h"

#include "model/base/names.h"

enum { OBJECTS_NAMED = 100, KINDS_NAMED = 12 };

struct inventory *resources_start(struct source *source, const char *namespace, void (*done)(void *data), void *data)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, (void *)namespace);
    return inventory_start(source, names, done, data);
}

static void add_resource_list(struct page *page, const struct resource_list *resource_list)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    EACH_ITEM (const struct item, item, resource_list->objects) {
        const char *note = item->is_load_balancer ? "LoadBalancer" : item->size;
        g_ptr_array_add(names, note ? g_strdup_printf("%s (%s)", item->name, note) : g_strdup(item->name));
    }
    g_autofree char *list = names_text(names, OBJECTS_NAMED);
    page_line(page, ROLE_INFO, "%s", resource_list->resource->kind);
    page_cell(page, ROLE_DIM, "%2u", names->len);
    page_cell(page, ROLE_TEXT, "%s", list);
}

static void add_unlisted(struct page *page, const struct inventory *inventory)
{
    g_autoptr(GPtrArray) forbidden = g_ptr_array_new();
    EACH_ITEM (const struct unlisted, unlisted, inventory->unlisted) {
        if (unlisted->is_forbidden)
            g_ptr_array_add(forbidden, unlisted->what);
        else
            page_line(page, ROLE_WARNING, "? Could not list %s: %s",
                      same(unlisted->what, "*") ? "the other resources" : unlisted->what, unlisted->why);
    }
    names_sort(forbidden);
    g_autofree char *kinds = names_text(forbidden, KINDS_NAMED);
    if (forbidden->len)
        page_line(page, ROLE_WARNING, "? You do not have permission to list %s.", kinds);
}

void page_resources(struct page *page, const struct inventory *inventory)
{
    EACH_ITEM (const struct resource_list, resource_list, inventory->resource_lists)
        add_resource_list(page, resource_list);
    if (!inventory->resource_lists->len)
        page_line(page, ROLE_TEXT, "This namespace has no resources of its own%s.",
                  inventory->unlisted->len ? " that could be read" : "");
    page_gap(page);
    add_unlisted(page, inventory);
    page_line(page, ROLE_DIM,
              "Copies that HNC updates, Events, and the default objects of every namespace are not listed.");
}
