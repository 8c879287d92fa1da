#include "model/hnc/write.h"

#include "model/base/json.h"
#include "model/forest/hierarchy.h"
#include "model/forest/object_json.h"
#include "model/hnc/quota.h"

static struct object *patched(const struct object *target, const struct object *current, const cJSON *patch)
{
    g_autoptr(object) blank = current ? NULL : object_new(target->resource, target->namespace, target->name);
    g_autoptr(cJSON) json = object_to_json(current ? current : blank);
    json_merge(json, patch);
    struct object *result = object_from_json(target->resource, json);
    if (current) {
        result->file = interned_ref(current->file);
        result->line = current->line;
    }
    return result;
}

struct write *write_new(enum write_verb verb, const struct object *target, const struct object *base, cJSON *patch)
{
    struct write *write = g_new0(struct write, 1);
    write->verb = verb;
    write->patch = patch;
    write->base = object_ref(base);
    write->result = patch ? patched(target, base, patch) : NULL;
    write->target = write->result ? write->result : write->base;
    return write;
}

struct write *write_new_untracked(enum write_verb verb, const struct object *target, const cJSON *current, cJSON *body)
{
    const cJSON *metadata = json_get(current, "metadata");
    struct write *write = g_new(struct write, 1);
    struct object *object =
        object_new_stored(target->resource, target->namespace, target->name, NULL, json_text(metadata, "uid"));
    *write = (struct write){ verb, body, .target = object, .is_untracked = true };
    write->base = verb == WRITE_CREATE ? NULL : object_ref(object);
    write->result = body ? object_ref(object) : NULL;
    object_unref(object);
    return write;
}

void write_free(struct write *write)
{
    if (!write)
        return;
    cJSON_Delete(write->patch);
    cJSON_Delete(write->manifest);
    cJSON_Delete(write->new_copies);
    object_unref(write->base);
    object_unref(write->result);
    g_free(write);
}

/* cJSON_Compare takes time exponential in the depth, which a whole manifest cannot afford. */
static bool patches_equal(const struct write *a, const struct write *b)
{
    if (!a->patch || !b->patch || !a->is_untracked)
        return a->patch == b->patch || cJSON_Compare(a->patch, b->patch, true);
    g_autofree char *left = json_print(a->patch);
    g_autofree char *right = json_print(b->patch);
    return same(left, right);
}

bool write_equal(const struct write *a, const struct write *b)
{
    return a->verb == b->verb && object_compare(a->target, b->target) == 0 &&
           same(a->target->namespace, b->target->namespace) && patches_equal(a, b) && write_fits(a, b->base);
}

char *write_title(const struct write *write)
{
    g_autofree char *title = object_title(write->target);
    const cJSON *holder = json_get(json_get(json_get(write->patch, "metadata"), "annotations"), SUBNAMESPACE_OF);
    if (holder)
        return g_strdup_printf("mark %s as %s%s", write->target->name,
                               holder->valuestring ? "a subnamespace of " : "a full namespace",
                               holder->valuestring ? holder->valuestring : "");
    const char *verb = write->base ? "patch" : "create";
    return g_strdup_printf("%s %s", write->patch ? verb : "delete", title);
}

const char *object_subject(const struct object *object)
{
    if (object->resource == &NAMESPACES || object->resource == &ANCHORS)
        return object->name;
    return object->namespace ? object->namespace : "";
}

const struct object *write_find(const struct write *write, const struct forest *forest)
{
    if (write->is_untracked)
        return write->base;
    return forest_get(forest, write->target->resource, write->target->namespace, write->target->name);
}

struct object *write_outcome(const struct write *write, const struct object *current)
{
    return write->patch ? patched(write->target, current, write->patch) : NULL;
}

/* HNC respells a quota's amounts. */
static cJSON *canonical_json(const struct object *object)
{
    cJSON *json = object ? object_to_json(object) : NULL;
    cJSON *limit;
    cJSON_ArrayForEach (limit, json_get(json_get(json, "spec"), "hard")) {
        g_autofree char *canonical = cJSON_IsString(limit) ? quota_amount_as_stored(limit->valuestring) : NULL;
        if (canonical)
            cJSON_SetValuestring(limit, canonical);
    }
    return json;
}

static bool specs_agree(const struct object *a, const struct object *b)
{
    g_autoptr(cJSON) left = canonical_json(a);
    g_autoptr(cJSON) right = canonical_json(b);
    return cJSON_Compare(json_section(left, "spec"), json_section(right, "spec"), true);
}

static cJSON *edited_fields(const struct write *write, const struct object *object)
{
    g_autoptr(cJSON) json = canonical_json(object);
    return json_touched(json, write->patch);
}

static bool agree_on_edited_fields(const struct write *write, const struct object *a, const struct object *b)
{
    g_autoptr(cJSON) a_fields = edited_fields(write, a);
    g_autoptr(cJSON) b_fields = edited_fields(write, b);
    return cJSON_Compare(a_fields, b_fields, true);
}

bool write_is_done(const struct write *write, const struct object *current)
{
    if (!write->patch)
        return !current || current->deleting;
    if (write->is_untracked)
        return write->verb == WRITE_CREATE && current;
    return (current || write->verb == WRITE_PATCH) && agree_on_edited_fields(write, current, write->result);
}

/* The server may have added defaults, at any depth. A null stands for an absent field. */
/* NOLINTNEXTLINE(misc-no-recursion): the parser limits the depth. */
static bool json_contains(const cJSON *whole, const cJSON *part)
{
    if (cJSON_IsNull(part))
        return !whole || cJSON_IsNull(whole);
    if (!cJSON_IsObject(part) && !cJSON_IsArray(part))
        return cJSON_IsRaw(part) ? whole != NULL : cJSON_Compare(whole, part, true);
    const cJSON *item = whole && cJSON_IsArray(whole) ? whole->child : NULL;
    for (const cJSON *member = part->child; member; member = member->next, item = item ? item->next : NULL)
        if (!json_contains(cJSON_IsArray(part) ? item : json_get(whole, member->string), member))
            return false;
    return true;
}

bool write_shows_in(const struct write *write, const cJSON *whole)
{
    const cJSON *metadata = json_get(whole, "metadata");
    if (!write->patch)
        return !whole || json_get(metadata, "deletionTimestamp") ||
               (write->base->uid && !same(write->base->uid, json_text(metadata, "uid")));
    if (!whole || !cJSON_IsObject(write->patch))
        return false;
    g_autoptr(cJSON) fields = cJSON_Duplicate(write->patch, true);
    cJSON_DeleteItemFromObjectCaseSensitive(json_get(fields, "metadata"), "resourceVersion");
    return json_contains(whole, fields);
}

bool write_fits(const struct write *write, const struct object *current)
{
    if (write->verb == WRITE_CREATE)
        return !current;
    if (write->is_untracked)
        return same(write->base->uid, current->uid);
    /* HNC makes a hierarchy when it needs one; any other object must still be the same one. */
    bool is_hierarchy = write->target->resource == &HIERARCHIES;
    if (!is_hierarchy &&
        (!write->base != !current || (write->base && write->base->uid && !same(write->base->uid, current->uid))))
        return false;
    if (write->patch)
        return agree_on_edited_fields(write, current, write->base);
    if (current && current->resource == &ROLE_BINDINGS)
        return same(current->role, write->base->role) && pairs_equal(current->subjects, write->base->subjects);
    return !current || current->resource == &NAMESPACES || specs_agree(current, write->base);
}

char *write_awaits(const struct write *write, const struct forest *forest)
{
    const struct object *current = write_find(write, forest);
    if (write->verb == WRITE_DELETE_BAD_ANCHOR && current) {
        /* HNC's finalizer decides by the state that HNC sees, so it must have seen what is seen here. */
        bool noticed =
            !current->has_finalizers || same(anchor_shown_state(forest, current), anchor_state(forest, current));
        if (anchor_holds_namespace(forest, current) || !noticed)
            return g_strdup_printf("HNC to release anchor %s in %s", current->name, current->namespace);
    }
    if (!write->deferred)
        return NULL;
    bool patches_namespace =
        write->target->resource == &NAMESPACES && write->verb == WRITE_PATCH && !write->is_untracked;
    const char *needed = patches_namespace ? write->target->name : write->target->namespace;
    return needed && !forest_namespace(forest, needed) ? g_strdup_printf("namespace %s to appear", needed) : NULL;
}

const char *write_method(const struct write *write, const struct object *current)
{
    if (!write->patch)
        return "DELETE";
    return current && write->verb == WRITE_PATCH ? "PATCH" : "POST";
}

cJSON *write_body(const struct write *write, const struct object *current, bool dry_run)
{
    if (write->is_untracked && write->patch)
        return cJSON_Duplicate(write->patch, true);
    if (same(write_method(write, current), "POST")) {
        if (write->manifest)
            return cJSON_Duplicate(write->manifest, true);
        g_autoptr(object) created = write_outcome(write, NULL);
        return object_to_manifest(created);
    }
    if (write->patch) {
        cJSON *body = cJSON_Duplicate(write->patch, true);
        if (current->resource_version)
            json_add_text(json_section(body, "metadata"), "resourceVersion", current->resource_version);
        return body;
    }
    cJSON *options = cJSON_CreateObject();
    json_add_text(options, "apiVersion", "v1");
    json_add_text(options, "kind", "DeleteOptions");
    json_add_text(json_section(options, "preconditions"), "uid", current->uid);
    json_add_text(json_section(options, "preconditions"), "resourceVersion", current->resource_version);
    /* A DELETE with a body ignores dryRun in its query, and really deletes. */
    if (dry_run)
        cJSON_AddItemToObject(options, "dryRun", cJSON_CreateStringArray((const char *[]){ "All" }, 1));
    return options;
}
