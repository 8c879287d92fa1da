#include "client/apply/backup_contents.h"

#include "client/text/yaml.h"
#include "model/forest/backup_format.h"
#include "model/forest/hierarchy.h"

struct saved {
    char *resource_id, *namespace, *name; /* the namespace is empty for a cluster-scoped object */
    char *subject;                        /* the namespace that it is deleted with */
    char *yaml;
    enum saved_because because;
    int rank;
    guint depth; /* of the subject */
    bool is_service_with_selector, is_copy;
    bool is_frozen; /* a step has begun to destroy it */
};

struct backup_contents {
    GHashTable *saved;   /* "RESOURCE NAMESPACE NAME" → struct saved */
    GHashTable *derived; /* "KIND NAMESPACE/NAME" → what it is counted as */
    GHashTable *frozen;
    char *unlisted; /* in words, or NULL */
};

static void saved_free(void *data)
{
    struct saved *saved = data;
    g_free(saved->resource_id);
    g_free(saved->namespace);
    g_free(saved->name);
    g_free(saved->subject);
    g_free(saved->yaml);
    g_free(saved);
}

struct backup_contents *backup_contents_new(void)
{
    struct backup_contents *contents = g_new(struct backup_contents, 1);
    *contents = (struct backup_contents){ g_hash_table_new_full(g_str_hash, g_str_equal, g_free, saved_free),
                                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), NULL };
    return contents;
}

void backup_contents_free(struct backup_contents *contents)
{
    if (!contents)
        return;
    g_hash_table_unref(contents->saved);
    g_hash_table_unref(contents->derived);
    g_hash_table_unref(contents->frozen);
    g_free(contents->unlisted);
    g_free(contents);
}

static struct saved *find(const struct backup_contents *contents, const char *resource_id,
                          const struct saved *named_like)
{
    g_autofree char *key = g_strjoin(" ", resource_id, named_like->namespace, named_like->name, NULL);
    return g_hash_table_lookup(contents->saved, key);
}

/* A step that only may overwrite an object does not freeze it. If it did overwrite it, a copy is found in its place. */
static bool must_keep(const struct backup_contents *contents, const struct saved *old, const struct saved *newer)
{
    return old->is_frozen || g_hash_table_contains(contents->frozen, old->subject) ||
           (old->because == SAVED_SETTING && newer->because != SAVED_SETTING) || (newer->is_copy && !old->is_copy);
}

/* Takes the object. Returns whether the file would change. */
static bool put(struct backup_contents *contents, struct saved *saved)
{
    const struct saved *old = find(contents, saved->resource_id, saved);
    if (old && must_keep(contents, old, saved)) {
        saved_free(saved);
        return false;
    }
    saved->because = old ? MAX(old->because, saved->because) : saved->because;
    bool differs = !old || !same(old->yaml, saved->yaml);
    g_hash_table_insert(contents->saved, g_strjoin(" ", saved->resource_id, saved->namespace, saved->name, NULL),
                        saved);
    return differs;
}

void backup_contents_add(struct backup_contents *contents, const struct forest *forest, const struct resource *resource,
                         const cJSON *manifest, enum saved_because because)
{
    const char *name = json_text(json_get(manifest, "metadata"), "name");
    const char *namespace = json_text(json_get(manifest, "metadata"), "namespace");
    const char *subject = namespace && resource != &ANCHORS ? namespace : name;
    g_autoptr(GPtrArray) ancestry = ns_ancestry(forest_node(forest, subject));
    struct saved saved = {
        g_strdup(resource->id),
        g_strdup(namespace ? namespace : ""),
        g_strdup(name),
        g_strdup(subject),
        yaml_write(manifest),
        because,
        backup_rank(resource, manifest),
        ancestry->len,
        same(resource->id, "services") && cJSON_GetArraySize(json_get(json_get(manifest, "spec"), "selector")),
        .is_copy = json_get(json_get(json_get(manifest, "metadata"), "annotations"), SAVED_ORIGIN) != NULL,
    };
    put(contents, g_memdup2(&saved, sizeof saved));
}

static void note_derived(struct backup_contents *contents, const GPtrArray *lists)
{
    EACH_ITEM (const struct resource_list, list, lists)
        EACH_ITEM (const struct item, item, list->objects)
            if (item->is_derived)
                g_hash_table_insert(
                    contents->derived, g_strdup_printf("%s %s/%s", list->resource->kind, list->namespace, item->name),
                    (char *)g_intern_string(item->is_copy ? "propagated object" : list->resource->kind));
}

void backup_contents_note_omissions(struct backup_contents *contents, const struct inventory *inventory)
{
    note_derived(contents, inventory->resource_lists);
    note_derived(contents, inventory->copy_lists);
    text_replace(&contents->unlisted, inventory_unlisted_text(inventory));
}

static bool drop_vanished(struct backup_contents *contents, const struct backup_contents *newer,
                          const GPtrArray *namespaces)
{
    g_autoptr(GHashTable) replaced = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ITEM (char, name, namespaces)
        if (!g_hash_table_contains(contents->frozen, name))
            g_hash_table_add(replaced, name);
    guint count = g_hash_table_size(contents->saved);
    GHashTableIter each;
    void *key, *value;
    for (g_hash_table_iter_init(&each, contents->saved); namespaces && g_hash_table_iter_next(&each, &key, &value);) {
        const struct saved *saved = value;
        if (saved->because == SAVED_WITH_NAMESPACE && g_hash_table_contains(replaced, saved->subject) &&
            !g_hash_table_contains(newer->saved, key))
            g_hash_table_iter_remove(&each);
    }
    return count != g_hash_table_size(contents->saved);
}

bool backup_contents_merge(struct backup_contents *contents, struct backup_contents *newer, const GPtrArray *namespaces)
{
    bool has_changed = drop_vanished(contents, newer, namespaces);
    GHashTableIter each;
    void *key, *value;
    for (g_hash_table_iter_init(&each, newer->saved); g_hash_table_iter_next(&each, &key, &value);) {
        g_hash_table_iter_steal(&each);
        g_free(key);
        has_changed |= put(contents, value);
    }
    for (g_hash_table_iter_init(&each, newer->derived); g_hash_table_iter_next(&each, &key, &value);)
        has_changed |= g_hash_table_insert(contents->derived, g_strdup(key), value);
    if (!contents->unlisted)
        contents->unlisted = g_steal_pointer(&newer->unlisted);
    return has_changed;
}

void backup_contents_freeze(struct backup_contents *contents, const char *namespace)
{
    g_hash_table_add(contents->frozen, g_strdup(namespace));
}

void backup_contents_freeze_object(struct backup_contents *contents, const struct object *object)
{
    struct saved named = { .namespace = (char *)(object->namespace ? object->namespace : ""),
                           .name = (char *)object->name };
    struct saved *saved = find(contents, object->resource->id, &named);
    if (saved)
        saved->is_frozen = true;
}

static int saved_order(const void *a, const void *b)
{
    const struct saved *left = a;
    const struct saved *right = b;
    if (left->rank != right->rank)
        return left->rank - right->rank;
    if (left->depth != right->depth)
        return left->depth < right->depth ? -1 : 1;
    if (!same(left->namespace, right->namespace))
        return strcmp(left->namespace, right->namespace);
    return same(left->resource_id, right->resource_id) ? strcmp(left->name, right->name)
                                                       : strcmp(left->resource_id, right->resource_id);
}

G_GNUC_PRINTF(2, 3) static void advise(struct backup_text *backup, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(backup->advice, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

/* Such as "3 Pods, 1 ReplicaSet". */
static char *count_by_kind(GHashTable *derived)
{
    g_autoptr(GList) kinds = g_list_sort(g_hash_table_get_values(derived), (GCompareFunc)strcmp);
    GString *text = g_string_new(NULL);
    guint count = 0;
    for (const GList *at = kinds; at; at = at->next) {
        count++;
        if (at->next && at->next->data == at->data)
            continue;
        g_string_append_printf(text, "%s%u %s%s", text->len ? ", " : "", count, (char *)at->data, plural(count));
        count = 0;
    }
    return g_string_free(text, false);
}

static void give_advice(const struct backup_contents *contents, struct backup_text *backup, bool needs_undo)
{
    g_autofree char *file = g_shell_quote(backup->path);
    g_autofree char *derived = count_by_kind(contents->derived);
    g_ptr_array_set_size(backup->advice, 0);
    if (!backup->objects) {
        advise(backup, "The change deletes nothing that would need restoring.");
        return;
    }
    if (backup->removes_hnc) {
        advise(backup, "It contains HNC's objects, the Namespaces, and the Deployment with HNC's flags.");
        advise(backup, "To go back, create HNC's CRDs, run kubectl apply -f %s, and then install the rest of HNC.",
               file);
        return;
    }
    advise(backup, "%s It does not contain the data of volumes.",
           backup->secrets ? "It contains Secrets, with their values." : "It contains no Secrets.");
    if (*derived)
        advise(backup, "Left out, because Kubernetes or HNC creates them again: %s.", derived);
    if (contents->unlisted)
        advise(backup, "It is incomplete. These could not be listed: %s.", contents->unlisted);
    if (backup->is_final)
        advise(backup, "To restore it: forester restore %s", file);
    else if (needs_undo)
        advise(backup, "To restore it: forester undo");
    else
        advise(backup, "To restore it: forester undo, or forester restore %s", file);
}

/* A line break would end the comment. */
static void add_comment(GString *text, const char *line)
{
    g_autofree char *valid = g_utf8_make_valid(line, -1);
    g_string_append(text, "# ");
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        g_string_append_unichar(text, g_unichar_isgraph(character) && !g_unichar_isspace(character) ? character : ' ');
    }
    g_string_append_c(text, '\n');
}

static void list_derived(GString *text, GHashTable *derived)
{
    g_autoptr(GList) titles = g_list_sort(g_hash_table_get_keys(derived), (GCompareFunc)strcmp);
    for (const GList *at = titles; at; at = at->next) {
        g_autofree char *line = g_strconcat("Left out: ", at->data, NULL);
        add_comment(text, line);
    }
}

GString *backup_contents_text(const struct backup_contents *contents, struct backup_text *backup)
{
    GString *text = g_string_new(NULL);
    g_autoptr(GList) all = g_list_sort(g_hash_table_get_values(contents->saved), saved_order);
    bool has_settings = false;
    for (const GList *at = all; at; at = at->next) {
        const struct saved *saved = at->data;
        const struct saved *service = same(saved->resource_id, "endpoints") ? find(contents, "services", saved) : NULL;
        if (service && service->is_service_with_selector) /* Kubernetes maintains its Endpoints */
            continue;
        g_string_append_printf(text, "---\n%s", saved->yaml);
        backup->objects++;
        backup->secrets += same(saved->resource_id, SECRETS.id);
        has_settings |= saved->because == SAVED_SETTING;
    }
    /* HNC refuses to replace a copy, so the change that caused the overwrite has to be reversed first. */
    give_advice(contents, backup, backup->overwrites && !has_settings);
    g_autoptr(GString) header = g_string_new(BACKUP_HEADING BACKUP_FORMAT ".\n");
    add_comment(header, backup->origin);
    EACH_ITEM (const char, sentence, backup->advice)
        add_comment(header, sentence);
    if (backup->objects)
        add_comment(header, "kubectl apply -f reads this file too. It needs a second run if it is faster than HNC.");
    list_derived(header, contents->derived);
    return g_string_prepend(text, header->str);
}
