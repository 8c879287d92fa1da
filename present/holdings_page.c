#include "present/holdings_page.h"

#include "model/forest/names.h"

enum { OBJECTS_NAMED = 100, KINDS_NAMED = 12 };

struct contents *holdings_start(struct source *source, const char *namespace, void (*done)(void *data), void *data)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, (void *)namespace);
    return contents_start(source, names, done, data);
}

static void add_holding(struct page *page, const struct holding *holding)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    EACH_ITEM (const struct held, held, holding->objects) {
        const char *note = held->is_load_balancer ? "LoadBalancer" : held->size;
        g_ptr_array_add(names, note ? g_strdup_printf("%s (%s)", held->name, note) : g_strdup(held->name));
    }
    g_autofree char *list = names_text(names, OBJECTS_NAMED);
    page_line(page, ROLE_INFO, "%s", holding->resource->kind);
    page_cell(page, ROLE_DIM, "%2u", names->len);
    page_cell(page, ROLE_TEXT, "%s", list);
}

static void add_unlisted(struct page *page, const struct contents *contents)
{
    g_autoptr(GPtrArray) forbidden = g_ptr_array_new();
    EACH_ITEM (const struct unlisted, unlisted, contents->unlisted) {
        if (unlisted->is_forbidden)
            g_ptr_array_add(forbidden, unlisted->what);
        else
            page_line(page, ROLE_WARNING, "? %s not read: %s", same(unlisted->what, "*") ? "the rest" : unlisted->what,
                      unlisted->why);
    }
    names_sort(forbidden);
    g_autofree char *kinds = names_text(forbidden, KINDS_NAMED);
    if (forbidden->len)
        page_line(page, ROLE_WARNING, "? You may not list %s", kinds);
}

void page_holdings(struct page *page, const struct contents *contents)
{
    EACH_ITEM (const struct holding, holding, contents->holdings)
        add_holding(page, holding);
    if (!contents->holdings->len)
        page_line(page, ROLE_TEXT, "Nothing of its own%s.", contents->unlisted->len ? " that could be read" : "");
    page_gap(page);
    add_unlisted(page, contents);
    page_line(page, ROLE_DIM, "HNC's copies, events and what every namespace has are left out.");
}
