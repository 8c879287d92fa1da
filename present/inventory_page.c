#include "present/recovery_pages.h"

#include "client/apply/safeguard.h"
#include "present/markdown.h"

#define CANNOT "This cannot be undone: "

enum { NAMES_IN_A_LINE = 5, KINDS_NAMED = 8 };
enum { ROWS_OF_A_KIND_IN_A_TICKET = 50, UNLIMITED_WIDTH = 1 << 20 };

static void add_stored_data(struct page *page, const struct resource_list *resource_list, const struct item *item,
                            bool is_first)
{
    const char *noun = same(resource_list->resource->id, PVC_RESOURCE) ? "volume" : "snapshot";
    page_line(page, ROLE_ERROR, "%s", is_first ? resource_list->resource->kind : "");
    page_cell(page, ROLE_TEXT, "%s/%s  %s  ", resource_list->namespace, item->name,
              item->size ? item->size : "size unknown");
    if (item->outcome == DATA_DELETED)
        page_add(page, ROLE_ERROR, "its %s's DATA IS DELETED too", noun);
    else if (item->outcome == DATA_KEPT)
        page_add(page, ROLE_OK, "its %s %s is retained", noun, item->volume);
    else if (item->outcome == DATA_UNBOUND)
        page_add(page, ROLE_DIM, "not bound to a %s", noun);
    else
        page_add(page, ROLE_WARNING, "its data may be deleted too: the %s could not be read", noun);
}

static void add_resource_list(struct page *page, const struct resource_list *resource_list, bool is_first, guint most)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    int balancers = 0;
    EACH_ITEM (const struct item, item, resource_list->objects)
        g_ptr_array_insert(names, item->is_load_balancer ? balancers++ : -1,
                           g_strconcat(item->name, item->is_load_balancer ? " (LoadBalancer)" : "",
                                       item->is_copy ? " (a copy that HNC would not create again)" : "", NULL));
    g_autofree char *list = names_text(names, MAX(most, NAMES_IN_A_LINE));
    page_line(page, ROLE_WARNING, "%s", is_first ? resource_list->resource->kind : "");
    page_cell(page, ROLE_DIM, "%s: ", resource_list->namespace);
    page_add(page, ROLE_TEXT, "%s", list);
}

/* Returns the index of the next kind's first list. Data that is deleted comes before data that is retained. */
static guint add_kind(struct page *page, const GPtrArray *resource_lists, guint first, guint most)
{
    static const enum volume_outcome by_risk[] = { DATA_DELETED, DATA_UNKNOWN, DATA_KEPT, DATA_UNBOUND };
    const struct resource *resource = ((const struct resource_list *)resource_lists->pdata[first])->resource;
    bool stores_data = resource_stores_data(resource);
    guint end = first;
    while (end < resource_lists->len &&
           ((const struct resource_list *)resource_lists->pdata[end])->resource == resource)
        end++;
    guint lines = 0;
    guint left_out = 0;
    for (size_t risk = 0; risk < (stores_data ? G_N_ELEMENTS(by_risk) : 1); risk++) {
        for (guint i = first; i < end; i++) {
            const struct resource_list *resource_list = resource_lists->pdata[i];
            if (!stores_data && ++lines <= most)
                add_resource_list(page, resource_list, lines == 1, most);
            else if (!stores_data)
                left_out += resource_list->objects->len;
            EACH_ITEM (const struct item, item, stores_data ? resource_list->objects : NULL) {
                if (item->outcome == by_risk[risk] && ++lines <= most)
                    add_stored_data(page, resource_list, item, lines == 1);
                else
                    left_out += item->outcome == by_risk[risk];
            }
        }
    }
    if (left_out) {
        page_line(page, ROLE_DIM, "%s", "");
        page_cell(page, ROLE_DIM, "… and %u more", left_out);
    }
    return end;
}

/* Kinds that failed for the same reason share a line. */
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
                        same(unlisted->what, "*") ? "whether there are other objects" : unlisted->what);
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
    g_string_append(out, "### Contents to be deleted\n\n| Kind | Objects |\n|---|---|\n");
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

/* Such as "1 volume and 2 snapshots", or NULL. */
static char *count_data(const struct inventory *inventory, enum volume_outcome outcome)
{
    guint volumes = inventory_count_data(inventory, PVC_RESOURCE, outcome);
    guint snapshots = inventory_count_data(inventory, SNAPSHOT_RESOURCE, outcome);
    if (volumes && snapshots)
        return g_strdup_printf("%u volume%s and %u snapshot%s", volumes, plural(volumes), snapshots, plural(snapshots));
    guint count = volumes + snapshots;
    return count ? g_strdup_printf("%u %s%s", count, volumes ? "volume" : "snapshot", plural(count)) : NULL;
}

char *irreversible_loss_warning(const struct run *run)
{
    const struct inventory *inventory = run->safeguard->inventory;
    bool is_read = inventory && inventory->is_done;
    if (!run->source->is_cluster || !plan_allowed(run->plan))
        return NULL;
    g_autofree char *deleted = is_read ? count_data(inventory, DATA_DELETED) : NULL;
    g_autofree char *unknown = is_read ? count_data(inventory, DATA_UNKNOWN) : NULL;
    if (deleted || unknown)
        return g_strdup_printf(CANNOT "it %s the data of %s.", deleted ? "destroys" : "may destroy",
                               deleted ? deleted : unknown);
    if (run->safeguard->backup_path)
        return NULL;
    if (is_read && inventory->resource_lists->len)
        return g_strdup(CANNOT "without a backup, the contents are lost.");
    if (inventory && (!is_read || inventory->unlisted->len))
        return g_strdup(CANNOT "without a backup, any contents are lost.");
    if (run->plan->overwrites || plan_finding(run->plan, &CODE_ABANDONED_COPY))
        return g_strdup_printf(CANNOT "without a backup, the %s are lost.",
                               run->plan->overwrites ? "overwritten objects" : "copies");
    return NULL;
}

void page_backup(struct page *page, const struct backup *backup)
{
    if (!backup->is_done)
        page_line(page, ROLE_TEXT, "… saving the backup");
    else if (backup->error)
        page_line(page, ROLE_ERROR, "✗ nothing was written: %s", backup->error->message);
    else
        page_line(page, ROLE_OK, "✓ Saved %u object%s in %s", backup->objects, plural(backup->objects), backup->path);
    EACH_ITEM (const char, sentence, backup->error ? NULL : backup->advice)
        page_remark(page, ROLE_TEXT, "%s", sentence);
}
