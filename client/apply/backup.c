#include "client/apply/backup.h"

#include "client/api/reader.h"
#include "client/api/restorable.h"
#include "client/apply/private_file.h"
#include "client/text/yaml.h"
#include "model/base/error.h"
#include "model/base/json.h"
#include "model/forest/hierarchy.h"
#include "model/forest/object_json.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

enum { NAMES_SHOWN = 6, LARGEST_APPLIED_BYTES = 250 * 1024 };

struct saved {
    const struct resource *resource;
    char *name, *yaml;
    guint depth; /* of the namespace that it is about */
    char *namespace;
};

struct collector {
    struct source *source;
    char *title;
    struct inventory *inventory;
    struct reader *reader;
    GHashTable *saved;     /* "RESOURCE NAMESPACE NAME" → struct saved */
    GHashTable *selecting; /* "NAMESPACE NAME" of the Services whose Endpoints Kubernetes makes */
    GPtrArray *kept_volumes;
    bool overwrites, reverts, has_links, has_jobs, has_large;
};

static void saved_free(void *data)
{
    struct saved *saved = data;
    g_free(saved->namespace);
    g_free(saved->name);
    g_free(saved->yaml);
    g_free(saved);
}

/* Takes the manifest. */
static void keep(struct collector *collector, const struct resource *resource, cJSON *manifest)
{
    const char *name = json_text(json_get(manifest, "metadata"), "name");
    const char *home = json_text(json_get(manifest, "metadata"), "namespace");
    const char *namespace = home ? home : "";
    g_autofree char *key = g_strjoin(" ", resource->id, namespace, name, NULL);
    const struct ns *ns = forest_node(collector->source->forest, home ? home : name);
    g_autoptr(GPtrArray) ancestry = ns ? ns_ancestry(ns) : NULL;
    struct saved *saved = g_new(struct saved, 1);
    *saved = (struct saved){ resource, g_strdup(name), yaml_write(manifest), ancestry ? ancestry->len : 0,
                             g_strdup(namespace) };
    g_hash_table_insert(collector->saved, g_steal_pointer(&key), saved);
    collector->has_large |= strlen(saved->yaml) > LARGEST_APPLIED_BYTES;
    collector->has_jobs |= same(resource->id, "jobs.batch");
    const cJSON *spec = json_get(manifest, "spec");
    if (same(resource->id, "services") && cJSON_GetArraySize(json_get(spec, "selector")))
        g_hash_table_add(collector->selecting, g_strjoin(" ", namespace, name, NULL));
    if (same(resource->id, PVC_RESOURCE) && json_text(spec, "volumeName"))
        g_ptr_array_add(collector->kept_volumes, g_strdup(json_text(spec, "volumeName")));
    cJSON_Delete(manifest);
}

static void take_object(const struct reading *reading, const cJSON *item, void *data)
{
    struct collector *collector = ((struct backup *)data)->collector;
    const struct item *claim =
        same(reading->resource->id, PVC_RESOURCE)
            ? inventory_pvc(collector->inventory, reading->namespace, json_text(json_get(item, "metadata"), "name"))
            : NULL;
    cJSON *manifest = restorable_manifest(collector->source->forest, reading->resource, item, claim);
    if (manifest)
        keep(collector, reading->resource, manifest);
}

static void read_ended(const struct reading *reading, enum read_end end, const char *why, void *data)
{
    struct backup *backup = data;
    if (end != READ_WHOLLY && !backup->error)
        g_set_error(&backup->error, FORESTER_ERROR, end == READ_FORBIDDEN ? ERROR_REFUSED : ERROR_UNREACHABLE,
                    "the backup would be incomplete, as %s could not be read: %s", reading->resource->id, why);
}

/* `name` is NULL for all in the namespace. */
static void fetch(struct collector *collector, const struct resource *resource, const char *namespace, const char *name)
{
    reader_add(collector->reader,
               (struct reading){ resource, namespace, name, READ_EXACTLY, .take = take_object, .end = read_ended });
}

static void fetch_object(struct collector *collector, const struct object *object)
{
    fetch(collector, object->resource, object->namespace, object->name);
}

static int saved_order(const void *a, const void *b)
{
    const struct saved *left = a;
    const struct saved *right = b;
    if (restorable_rank(left->resource) != restorable_rank(right->resource))
        return restorable_rank(left->resource) - restorable_rank(right->resource);
    if (left->depth != right->depth)
        return left->depth < right->depth ? -1 : 1;
    if (!same(left->namespace, right->namespace))
        return strcmp(left->namespace, right->namespace);
    return left->resource != right->resource ? strcmp(left->resource->id, right->resource->id)
                                             : strcmp(left->name, right->name);
}

G_GNUC_PRINTF(2, 3) static void advise(struct backup *backup, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(backup->advice, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static void give_advice(struct backup *backup)
{
    const struct collector *collector = backup->collector;
    g_autofree char *file = g_shell_quote(backup->path);
    g_autofree char *volumes = names_text(collector->kept_volumes, NAMES_SHOWN);
    if (!backup->objects) {
        advise(backup, "The change takes nothing that would need restoring.");
        return;
    }
    advise(backup, "%s",
           backup->secrets ? "It holds Secrets, with their values, and not the data of volumes."
                           : "It holds objects, though no Secrets this time, and not the data of volumes.");
    if (collector->overwrites && !collector->reverts)
        advise(backup, "HNC refuses to replace a copy, so first take the change back: forester undo");
    advise(backup, "To restore it: kubectl apply %s-f %s", collector->has_large ? "--server-side " : "", file);
    if (collector->overwrites && collector->reverts)
        advise(backup, "That takes the change back too. It may take a second run, once HNC has removed its copies.");
    else if (collector->has_links)
        advise(backup, "It takes a second run if kubectl is faster than HNC, and reports an error.");
    if (collector->has_links && collector->source->forest->partial)
        advise(backup,
               "If you may not create Namespaces, those are refused; the anchors make them, without their labels.");
    if (collector->kept_volumes->len)
        advise(backup, "A volume that was kept binds again once its spec.claimRef.uid is removed: %s", volumes);
    if (collector->has_jobs)
        advise(backup, "Its Jobs will run again.");
}

/* A line break would end the comment. */
static void add_comment(GString *text, const char *line)
{
    g_autofree char *valid = g_utf8_make_valid(line, -1);
    g_string_append(text, "# ");
    for (const char *at = valid; *at; at = g_utf8_next_char(at))
        g_string_append_unichar(text, g_unichar_isgraph(g_utf8_get_char(at)) && !g_unichar_isspace(g_utf8_get_char(at))
                                          ? g_utf8_get_char(at)
                                          : ' ');
    g_string_append_c(text, '\n');
}

static GString *backup_text(struct backup *backup)
{
    const struct collector *collector = backup->collector;
    GString *text = g_string_new(NULL);
    g_autoptr(GList) all = g_list_sort(g_hash_table_get_values(collector->saved), saved_order);
    for (const GList *at = all; at; at = at->next) {
        const struct saved *saved = at->data;
        g_autofree char *service = g_strjoin(" ", saved->namespace, saved->name, NULL);
        if (same(saved->resource->id, "endpoints") && g_hash_table_contains(collector->selecting, service))
            continue;
        g_string_append_printf(text, "---\n%s", saved->yaml);
        backup->objects++;
        backup->secrets += saved->resource == &SECRETS;
    }
    give_advice(backup);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%FT%TZ");
    g_autofree char *origin =
        g_strdup_printf("Taken from context %s at %s, before: %s", collector->source->name, time, collector->title);
    g_autoptr(GString) header = g_string_new("# A backup by forester, in format forester/v1.\n");
    add_comment(header, origin);
    EACH_ITEM (const char, sentence, backup->advice)
        add_comment(header, sentence);
    return g_string_prepend(text, header->str);
}

static bool fail_on_path(const char *path, int cause, GError **error)
{
    g_set_error(error, FORESTER_ERROR, ERROR_INPUT, "cannot write the backup %s: %s", path,
                cause == EEXIST ? "it exists, and a backup never replaces a file" : g_strerror(cause));
    return false;
}

/* No temporary file, as a Secret's value must never be left anywhere else. */
static void write_file(struct backup *backup)
{
    g_autoptr(GString) text = backup_text(backup);
    int fd = private_file_create(backup->path);
    if (fd < 0 || !private_file_append(fd, text->str, text->len) || !private_file_sync(fd, backup->path))
        fail_on_path(backup->path, errno, &backup->error);
    if (fd >= 0 && close(fd) != 0 && !backup->error)
        fail_on_path(backup->path, errno, &backup->error);
    if (fd >= 0 && backup->error)
        (void)g_unlink(backup->path);
}

static void finish_if_read(void *data)
{
    struct backup *backup = data;
    struct collector *collector = backup->collector;
    if (!collector->inventory->is_done || !reader_is_idle(collector->reader))
        return;
    if (!backup->error)
        write_file(backup);
    g_hash_table_remove_all(collector->saved);
    backup->is_done = true;
}

static void refuse_if_unlisted(struct backup *backup, const struct inventory *inventory)
{
    const struct unlisted *first = item_at(inventory->unlisted, 0);
    if (!first || backup->error)
        return;
    g_autoptr(GPtrArray) kinds = g_ptr_array_new();
    EACH_ITEM (const struct unlisted, unlisted, inventory->unlisted)
        g_ptr_array_add(kinds, same(unlisted->what, "*") ? "all kinds" : unlisted->what);
    g_autofree char *what = names_text(kinds, NAMES_SHOWN);
    g_autofree char *where = names_text(first->namespaces, NAMES_SHOWN);
    g_set_error(&backup->error, FORESTER_ERROR, first->is_forbidden ? ERROR_REFUSED : ERROR_UNREACHABLE,
                "the backup would be incomplete, as %s could not be listed in %s: %s%s", what, where, first->why,
                first->is_forbidden ? ". It takes the right to list every kind there" : "");
}

/* Only what the doomed namespaces hold is read whole, so that no other Secret's value leaves the server. */
static void fetch_contents(void *data)
{
    struct backup *backup = data;
    struct collector *collector = backup->collector;
    refuse_if_unlisted(backup, collector->inventory);
    EACH_ITEM (const struct resource_list, resource_list, backup->error ? NULL : collector->inventory->resource_lists) {
        bool has_own = false;
        EACH_ITEM (const struct item, held, resource_list->objects)
            has_own |= !held->is_controlled;
        if (has_own)
            fetch(collector, resource_list->resource, resource_list->namespace, NULL);
    }
    finish_if_read(backup);
}

static void fetch_namespace(struct collector *collector, const struct ns *ns)
{
    const struct resource *accounts = rest_mapper_find(ns->forest->rest_mapper, "serviceaccounts");
    fetch_object(collector, ns->self);
    if (accounts)
        fetch(collector, accounts, ns->name, "default");
    if (ns_anchor(ns))
        fetch_object(collector, ns_anchor(ns));
    /* HNC would be making a subnamespace's hierarchy at the same moment, so it is applied only if it adds something. */
    const struct object *hierarchy = ns->hierarchy;
    bool places = hierarchy && (hierarchy->parent || hierarchy->own[META_LABEL] || hierarchy->own[META_ANNOTATION]);
    if (hierarchy && (hierarchy->cascade || hierarchy->unknown_fields || (places && !ns_anchor(ns))))
        fetch_object(collector, hierarchy);
    collector->has_links = true;
}

static bool only_edits_settings(const struct plan *plan, const struct forest *forest)
{
    EACH_ITEM (const struct write, write, plan->writes)
        if (write->verb != WRITE_PATCH || !same(write->target->resource->group, HNC_GROUP) ||
            (!write_find(write, forest) && write->target->resource != &HIERARCHIES))
            return false;
    return true;
}

/* A null makes kubectl remove the field. */
static void add_nulls(cJSON *manifest, const cJSON *patch)
{
    const cJSON *field;
    cJSON_ArrayForEach (field, patch) {
        if (cJSON_IsObject(field))
            add_nulls(json_section(manifest, field->string), field);
        else if (!json_get(manifest, field->string))
            cJSON_AddNullToObject(manifest, field->string);
    }
}

static void keep_former_settings(struct collector *collector, const struct plan *plan)
{
    g_autoptr(GHashTable) formers =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)cJSON_Delete);
    EACH_ITEM (const struct write, write, plan->writes) {
        const struct object *target = write->target;
        const struct object *live = write_find(write, collector->source->forest);
        g_autoptr(object) blank = object_new(target->resource, target->namespace, target->name);
        g_autofree char *key = g_strjoin(" ", target->resource->id, target->name, target->namespace, NULL);
        if (!g_hash_table_contains(formers, key))
            g_hash_table_insert(formers, g_strdup(key), object_to_manifest(live ? live : blank));
        add_nulls(g_hash_table_lookup(formers, key), write->patch);
        keep(collector, target->resource, cJSON_Duplicate(g_hash_table_lookup(formers, key), true));
    }
}

static void fetch_losses(struct collector *collector, const struct plan *plan)
{
    const struct forest *forest = collector->source->forest;
    EACH_ITEM (const char, name, collector->inventory->namespaces)
        if (forest_namespace(forest, name))
            fetch_namespace(collector, forest_namespace(forest, name));
    EACH_ITEM (const struct write, write, plan->writes) {
        /* A conversion deletes an anchor too, but nothing is lost with that. */
        bool is_asked_for = change_has(((const struct part *)plan->parts->pdata[write->part])->change,
                                       DELETES_NAMESPACE | DELETES_ANCHOR);
        bool is_lost =
            resource_shapes_tree(write->target->resource) ? is_asked_for && write->verb != WRITE_DELETE : true;
        if (!write->patch && is_lost)
            fetch_object(collector, write->target);
    }
    EACH_ITEM (const GPtrArray, effects, plan->write_effects)
        EACH_ITEM (const struct effect, effect, effects)
            if (effect_overwrites(effect))
                fetch(collector, effect->subject->resource, effect->namespace, effect->subject->name);
    EACH_ITEM (const struct object, object, plan->endangered)
        fetch_object(collector, object);
}

struct backup *backup_start(struct source *source, const struct plan *plan, const char *path)
{
    struct collector *collector = g_new(struct collector, 1);
    struct backup *backup = g_new(struct backup, 1);
    *backup = (struct backup){ g_canonicalize_filename(path, NULL), .advice = g_ptr_array_new_with_free_func(g_free),
                               .collector = collector };
    *collector = (struct collector){ .source = source,
                                     .title = g_strdup(plan->title),
                                     .inventory = inventory_start(source, plan->deleted, fetch_contents, backup),
                                     .reader = reader_new(source, finish_if_read, backup),
                                     .saved = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, saved_free),
                                     .selecting = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                     .kept_volumes = g_ptr_array_new_with_free_func(g_free),
                                     .overwrites = plan->overwrites || plan->endangered->len,
                                     .reverts = only_edits_settings(plan, source->forest) };
    if (collector->reverts)
        keep_former_settings(collector, plan);
    fetch_losses(collector, plan);
    if (collector->inventory->is_done)
        fetch_contents(backup);
    return backup;
}

bool backup_check_path(const char *path, GError **error)
{
    g_autofree char *directory = g_path_get_dirname(path);
    GStatBuf status;
    if (!*path || same(path, "-")) {
        g_set_error(error, FORESTER_ERROR, ERROR_INPUT,
                    "a backup needs the name of a new file, since it holds Secrets");
        return false;
    }
    if (g_lstat(path, &status) == 0)
        return fail_on_path(path, EEXIST, error);
    return (errno == ENOENT && g_access(directory, W_OK) == 0) || fail_on_path(path, errno, error);
}

void backup_withdraw(struct backup *backup)
{
    if (backup->is_done && !backup->error)
        (void)g_unlink(backup->path);
}

void backup_free(struct backup *backup)
{
    if (!backup)
        return;
    struct collector *collector = backup->collector;
    reader_free(collector->reader);
    g_hash_table_unref(collector->saved);
    inventory_free(collector->inventory);
    g_hash_table_unref(collector->selecting);
    g_ptr_array_unref(collector->kept_volumes);
    g_free(collector->title);
    g_free(collector);
    g_ptr_array_unref(backup->advice);
    g_clear_error(&backup->error);
    g_free(backup->path);
    g_free(backup);
}
