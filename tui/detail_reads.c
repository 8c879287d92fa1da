#include "tui/detail_reads.h"

#include "present/pages.h"
#include "present/resources_page.h"

enum { PAUSE_MS = 80 };

void detail_reads_forget(struct detail_reads *reads)
{
    g_clear_pointer(&reads->originals, originals_free);
    g_clear_pointer(&reads->arriving, originals_free);
    g_clear_pointer(&reads->inventory, inventory_free);
    g_clear_handle_id(&reads->pause, g_source_remove);
    reads->has_paused = false;
}

void detail_reads_clear(struct detail_reads *reads)
{
    detail_reads_forget(reads);
    g_clear_pointer(&reads->for_clipboard, originals_free);
}

const char *why_not_on_server(const struct app *app, const struct ns *ns)
{
    const struct preview *preview = session_preview(app->session);
    if (!app->session->source->is_cluster)
        return "there is no cluster";
    enum marker_kind marker = preview ? preview_marker(preview, ns->name).kind : MARKER_NONE;
    return marker == MARKER_NONE || marker == MARKER_DELETED ? NULL
                                                             : "the cluster does not have the draft's changes yet";
}

static void show_result(void *data)
{
    struct app *app = data;
    app->detail.is_outdated = true;
    app->session->revision++;
}

static gboolean end_pause(void *data)
{
    struct detail_reads *reads = &((struct app *)data)->detail.reads;
    reads->pause = 0;
    reads->has_paused = true;
    show_result(data);
    return G_SOURCE_REMOVE;
}

static bool has_cursor_stopped(struct app *app)
{
    struct detail_reads *reads = &app->detail.reads;
    if (!reads->has_paused && !reads->pause)
        reads->pause = g_timeout_add(PAUSE_MS, end_pause, app);
    return reads->has_paused;
}

const struct originals *detail_originals(struct app *app, const struct ns *ns)
{
    struct detail_reads *reads = &app->detail.reads;
    if (!has_cursor_stopped(app))
        return NULL;
    if (reads->arriving && originals_are_done(reads->arriving)) {
        originals_free(reads->originals);
        reads->originals = g_steal_pointer(&reads->arriving);
    }
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    ns_add_own_objects(ns, objects);
    if (!reads->arriving && !(reads->originals && originals_are_of(reads->originals, objects)))
        reads->arriving = originals_start(app->session->source, objects, show_result, app);
    return reads->originals;
}

const struct inventory *detail_inventory(struct app *app, const struct ns *ns)
{
    struct detail_reads *reads = &app->detail.reads;
    struct source *source = app->session->source;
    if (!reads->inventory && (!source->is_cluster || has_cursor_stopped(app)))
        reads->inventory = resources_start(source, ns->name, show_result, app);
    return reads->inventory && reads->inventory->is_done ? reads->inventory : NULL;
}

static void copy_originals(void *data)
{
    struct app *app = data;
    const struct originals *read = app->detail.reads.for_clipboard;
    g_autofree char *yaml = originals_yaml(read);
    if (originals_error(read))
        app_say(app, ROLE_ERROR, "Nothing was copied: %s", originals_error(read));
    else
        app_copy(app, yaml, "the YAML");
}

static GPtrArray *namespaces_to_copy(struct app *app)
{
    GPtrArray *namespaces = g_ptr_array_new();
    const struct row *row = tree_cursor(app->tree);
    g_auto(GStrv) marked = g_hash_table_size(app->tree->marked) ? tree_targets(app->tree) : NULL;
    for (char **name = marked; name && *name; name++)
        g_ptr_array_add(namespaces, (void *)forest_namespace(session_forest(app->session), *name));
    if (!marked && row)
        g_ptr_array_add(namespaces, (void *)row->ns);
    return namespaces;
}

void detail_copy_yaml(struct app *app)
{
    g_autoptr(GPtrArray) namespaces = namespaces_to_copy(app);
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    g_autoptr(GString) rebuilt = g_string_new(NULL);
    bool is_on_server = true;
    EACH_ITEM (const struct ns, ns, namespaces) {
        is_on_server &= !why_not_on_server(app, ns);
        ns_add_own_objects(ns, objects);
    }
    EACH_ITEM (const struct ns, ns, is_on_server ? NULL : namespaces) {
        g_autofree char *yaml = namespace_yaml(ns);
        g_string_append_printf(rebuilt, "%s%s", rebuilt->len ? "---\n" : "", yaml);
    }
    g_clear_pointer(&app->detail.reads.for_clipboard, originals_free);
    if (!is_on_server) {
        app_copy(app, rebuilt->str, "the YAML");
    } else if (namespaces->len) {
        app_say(app, ROLE_TEXT, "Reading the YAML…");
        app->detail.reads.for_clipboard = originals_start(app->session->source, objects, copy_originals, app);
    }
}
