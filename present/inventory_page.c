#include "present/recovery_pages.h"

#include "client/apply/safeguard.h"
#include "present/markdown.h"

#define CANNOT "This cannot be undone: "

enum { NAMES_IN_A_LINE = 5, MOST_NAMES_IN_A_LINE = 50, KINDS_NAMED = 8 };
enum { ROWS_OF_A_KIND_IN_A_TICKET = 50, UNLIMITED_WIDTH = 1 << 20 };

static void add_claim(struct page *page, const struct resource_list *resource_list, const struct item *claim,
                      bool is_first)
{
    page_line(page, ROLE_ERROR, "%s", is_first ? resource_list->resource->kind : "");
    page_cell(page, ROLE_TEXT, "%s/%s  %s  ", resource_list->namespace, claim->name,
              claim->size ? claim->size : "size unknown");
    if (claim->outcome == DATA_DELETED)
        page_add(page, ROLE_ERROR, "its volume's DATA IS DELETED too");
    else if (claim->outcome == DATA_KEPT)
        page_add(page, ROLE_OK, "its volume %s is retained", claim->volume);
    else if (claim->outcome == DATA_UNBOUND)
        page_add(page, ROLE_DIM, "not bound to a volume");
    else
        page_add(page, ROLE_WARNING, "its data may be deleted too: the volume could not be read");
}

static void add_resource_list(struct page *page, const struct resource_list *resource_list, bool is_first, guint most)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    int balancers = 0;
    EACH_ITEM (const struct item, held, resource_list->objects)
        g_ptr_array_insert(names, held->is_load_balancer ? balancers++ : -1,
                           g_strconcat(held->name, held->is_load_balancer ? " (LoadBalancer)" : NULL, NULL));
    g_autofree char *list = names_text(names, CLAMP(most, NAMES_IN_A_LINE, MOST_NAMES_IN_A_LINE));
    page_line(page, ROLE_WARNING, "%s", is_first ? resource_list->resource->kind : "");
    page_cell(page, ROLE_DIM, "%s: ", resource_list->namespace);
    page_add(page, ROLE_TEXT, "%s", list);
}

/* Returns the index of the next kind's first holding. Claims whose data goes come before those whose data stays. */
static guint add_kind(struct page *page, const GPtrArray *resource_lists, guint first, guint most)
{
    static const enum volume_outcome by_weight[] = { DATA_DELETED, DATA_UNKNOWN, DATA_KEPT, DATA_UNBOUND };
    const struct resource *resource = ((const struct resource_list *)resource_lists->pdata[first])->resource;
    bool are_claims = same(resource->id, PVC_RESOURCE);
    guint end = first;
    while (end < resource_lists->len &&
           ((const struct resource_list *)resource_lists->pdata[end])->resource == resource)
        end++;
    guint lines = 0;
    guint left_out = 0;
    for (size_t weight = 0; weight < (are_claims ? G_N_ELEMENTS(by_weight) : 1); weight++) {
        for (guint i = first; i < end; i++) {
            const struct resource_list *resource_list = resource_lists->pdata[i];
            if (!are_claims && ++lines <= most)
                add_resource_list(page, resource_list, lines == 1, most);
            else if (!are_claims)
                left_out += resource_list->objects->len;
            EACH_ITEM (const struct item, claim, are_claims ? resource_list->objects : NULL) {
                if (claim->outcome == by_weight[weight] && ++lines <= most)
                    add_claim(page, resource_list, claim, lines == 1);
                else
                    left_out += claim->outcome == by_weight[weight];
            }
        }
    }
    if (left_out) {
        page_line(page, ROLE_DIM, "%s", "");
        page_cell(page, ROLE_DIM, "… and %u more", left_out);
    }
    return end;
}

/* Kinds that failed alike share a line. */
static void add_unlisted(struct page *page, const struct inventory *inventory, guint most)
{
    g_autoptr(GHashTable) kinds =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) reasons = g_ptr_array_new_with_free_func(g_free);
    EACH_ITEM (const struct unlisted, unlisted, inventory->unlisted) {
        g_autofree char *where = names_text(unlisted->namespaces, NAMES_IN_A_LINE);
        g_autofree char *reason = g_strdup_printf("in %s: %s", where, unlisted->why);
        if (!g_hash_table_contains(kinds, reason)) {
            g_ptr_array_add(reasons, g_strdup(reason));
            g_hash_table_insert(kinds, reasons->pdata[reasons->len - 1], g_ptr_array_new());
        }
        g_ptr_array_add(g_hash_table_lookup(kinds, reason),
                        same(unlisted->what, "*") ? "whatever else is" : unlisted->what);
    }
    EACH_ITEM (const char, reason, reasons) {
        g_autofree char *what = names_text(g_hash_table_lookup(kinds, reason), MAX(most, KINDS_NAMED));
        page_line(page, ROLE_WARNING, "Unknown");
        page_cell(page, ROLE_TEXT, "%s %s", what, reason);
    }
}

void page_inventory(struct page *page, const struct inventory *inventory, guint most)
{
    if (!inventory->is_done) {
        page_line(page, ROLE_DIM, "… reading the contents");
        return;
    }
    for (guint next = 0; next < inventory->resource_lists->len;)
        next = add_kind(page, inventory->resource_lists, next, most);
    add_unlisted(page, inventory, most);
    g_autoptr(GPtrArray) empty = inventory_empty_namespaces(inventory);
    g_autofree char *names = names_text(empty, MAX(most, NAMES_IN_A_LINE));
    if (empty->len) {
        page_line(page, ROLE_OK, "Empty");
        page_cell(page, ROLE_TEXT, "%s", names);
    }
}

void page_new_items(struct page *page, const struct run *run)
{
    if (run->safeguard->new_items && !run->confirmed)
        page_line(page, ROLE_ERROR, "It would now also delete %s.", run->safeguard->new_items);
}

void markdown_inventory(GString *out, const struct inventory *inventory)
{
    g_autoptr(page) table = page_new();
    page_inventory(table, inventory, ROWS_OF_A_KIND_IN_A_TICKET);
    g_autoptr(GPtrArray) rows = page_layout(table, UNLIMITED_WIDTH);
    g_string_append(out, g_str_has_suffix(out->str, "\n\n") ? "" : "\n");
    g_string_append(out, "### What goes with it\n\n| Kind | Objects |\n|---|---|\n");
    EACH_ITEM (const struct page_row, row, rows) {
        g_autoptr(GString) kind = g_string_new(NULL);
        g_autoptr(GString) objects = g_string_new(NULL);
        for (guint i = 0; i < row->spans->len; i++) {
            const struct span *span = &g_array_index(row->spans, struct span, i);
            g_string_append(span->column ? objects : kind, span->text);
        }
        g_string_append(out, "| ");
        markdown_text(out, kind->str);
        g_string_append(out, " | ");
        markdown_text(out, objects->str);
        g_string_append(out, " |\n");
    }
}

char *irreversible_loss_warning(const struct run *run)
{
    bool with_backup = run->safeguard->backup_path != NULL;
    const struct inventory *inventory = run->safeguard->inventory;
    bool is_read = inventory && inventory->is_done;
    if (!run->source->is_cluster || !plan_allowed(run->plan))
        return NULL;
    guint deleted = is_read ? inventory_count_pvcs(inventory, DATA_DELETED) : 0;
    guint unknown = is_read ? inventory_count_pvcs(inventory, DATA_UNKNOWN) : 0;
    if (deleted || unknown)
        return g_strdup_printf(CANNOT "it %s the data of %u volume%s, which no backup holds.",
                               deleted ? "destroys" : "may destroy", deleted ? deleted : unknown,
                               plural(deleted ? deleted : unknown));
    const char *remedy = with_backup ? "which only the backup brings back" : "which only a backup would bring back";
    if (is_read && inventory->resource_lists->len)
        return g_strdup_printf(CANNOT "it destroys what the namespaces hold, %s.", remedy);
    if (inventory && (!is_read || inventory->unlisted->len))
        return g_strdup_printf(CANNOT "it destroys whatever the namespaces hold, %s.", remedy);
    if (run->plan->overwrites)
        return g_strdup_printf(CANNOT "it destroys what it overwrites, %s.", remedy);
    return NULL;
}

void page_backup(struct page *page, const struct backup *backup)
{
    if (!backup->is_done)
        page_line(page, ROLE_TEXT, "… saving the backup");
    else if (backup->error)
        page_line(page, ROLE_ERROR, "✗ nothing was written: %s", backup->error->message);
    else
        page_line(page, ROLE_OK, "✓ saved %u object%s in %s", backup->objects, plural(backup->objects), backup->path);
    EACH_ITEM (const char, sentence, backup->error ? NULL : backup->advice)
        page_remark(page, ROLE_TEXT, "%s", sentence);
}
