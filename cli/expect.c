#include "cli/expect.h"

#include "client/apply/reviewed_items.h"
#include "client/text/input.h"
#include "client/text/yaml.h"
#include "model/base/json.h"
#include "model/base/names.h"
#include "model/forest/diagnostic.h"

enum { NAMESPACES_NAMED = 5 };

static bool each_has_text(const cJSON *list, const char *key)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, list)
        if (!json_text(item, key))
            return false;
    return cJSON_IsArray(list);
}

cJSON *expectation_read(const char *path, GError **error)
{
    g_autoptr(GString) text = input_read_file(path, error);
    if (!text)
        return NULL;
    g_autoptr(cJSON) plan = cJSON_Parse(text->str);
    plan = plan ? plan : yaml_read(path, text->str, text->len, NULL);
    if (each_has_text(json_get(plan, "steps"), "command") && each_has_text(json_get(plan, "writes"), "name"))
        return g_steal_pointer(&plan);
    input_fail(error, path, 0, "this is not a draft's plan; --expect takes the output of apply --dry-run -o json");
    return NULL;
}

/* An item's JSON, without the members that differ from one run to the next. */
static char *essence(const cJSON *item)
{
    g_autoptr(cJSON) copy = cJSON_Duplicate(item, true);
    const char *passing[] = { "checked", "state", "failure" };
    for (size_t i = 0; i < G_N_ELEMENTS(passing); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(copy, passing[i]);
    /* The effects say what a write does; its form depends on whether HNC has made the object yet. */
    if (json_get(copy, "body")) {
        cJSON_DeleteItemFromObjectCaseSensitive(copy, "method");
        cJSON_DeleteItemFromObjectCaseSensitive(copy, "body");
    }
    if (same(json_text(copy, "code"), CODE_OVER_QUOTA.name))
        cJSON_DeleteItemFromObjectCaseSensitive(copy, "message");
    return json_print(copy);
}

/* The first of `items` that `known` lacks. */
static const cJSON *first_new(const cJSON *known, const cJSON *items)
{
    g_autoptr(GHashTable) essences = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const cJSON *item;
    cJSON_ArrayForEach (item, known)
        g_hash_table_add(essences, essence(item));
    cJSON_ArrayForEach (item, items) {
        g_autofree char *text = essence(item);
        if (!g_hash_table_contains(essences, text))
            return item;
    }
    return NULL;
}

/* The expected plan is a file, so any member can be missing. */
static const char *text_or_none(const cJSON *item, const char *key)
{
    const char *text = json_text(item, key);
    return !text ? "none" : *text ? text : "\"\"";
}

static char *object_words(const cJSON *effect)
{
    const char *namespace = text_or_none(effect, "namespace");
    const char *object = text_or_none(effect, "key");
    const char *before = json_text(effect, "before");
    const char *after = json_text(effect, "after");
    if (!after)
        return g_strdup_printf("remove %s from %s", object, namespace);
    if (same(after, namespace))
        return g_strdup_printf("give %s its own %s", namespace, object);
    if (same(before, namespace))
        return g_strdup_printf("overwrite %s in %s with the one from %s", object, namespace, after);
    if (before)
        return g_strdup_printf("replace the copy of %s in %s, from %s, with one from %s", object, namespace, before,
                               after);
    return g_strdup_printf("copy %s from %s into %s", object, after, namespace);
}

static char *effect_words(const cJSON *effect)
{
    const char *kind = text_or_none(effect, "kind");
    const char *namespace = json_text(effect, "namespace");
    const char *key = json_text(effect, "key");
    const char *after = json_text(effect, "after");
    namespace = namespace && *namespace ? namespace : "the cluster";
    if (same(kind, "object"))
        return object_words(effect);
    if (same(kind, "cascade"))
        return g_strdup_printf("turn cascading deletion %s in %s", after ? "on" : "off", namespace);
    if (same(kind, "namespace") && !after)
        return g_strdup_printf("delete %s", namespace);
    if (same(kind, "namespace"))
        return g_strdup_printf("make %s a %snamespace", namespace, same(after, "sub") ? "sub" : "full ");
    return g_strdup_printf("change the %s%s%s of %s from %s to %s", kind, key && *key ? " " : "", key ? key : "",
                           namespace, text_or_none(effect, "before"), text_or_none(effect, "after"));
}

static char *access_words(const cJSON *access)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const cJSON *name;
    cJSON_ArrayForEach (name, json_get(access, "namespaces"))
        if (cJSON_IsString(name))
            g_ptr_array_add(names, name->valuestring);
    g_autofree char *where = names_text(names, NAMESPACES_NAMED);
    bool is_gained = cJSON_IsTrue(json_get(access, "gained"));
    return g_strdup_printf("%s %s %s %s in %s", is_gained ? "grant" : "revoke", text_or_none(access, "role"),
                           is_gained ? "to" : "from", text_or_none(access, "subject"), where);
}

static char *other_outcome(const char *subject, const cJSON *expected, const cJSON *present)
{
    static const struct {
        const char *key;
        char *(*words)(const cJSON *item);
    } lists[] = { { "effects", effect_words }, { "access", access_words } };
    const cJSON *finding = first_new(json_get(expected, "findings"), json_get(present, "findings"));
    if (finding)
        return g_strdup_printf("%s would now be warned: %s", subject, text_or_none(finding, "message"));
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        const cJSON *then = json_get(expected, lists[i].key);
        const cJSON *now = json_get(present, lists[i].key);
        const cJSON *added = first_new(then, now);
        const cJSON *item = added ? added : first_new(now, then);
        g_autofree char *words = item ? lists[i].words(item) : NULL;
        if (words)
            return g_strdup_printf("%s would %s %s", subject, added ? "now also" : "no longer", words);
    }
    return NULL;
}

static int *count_writes(const cJSON *plan, int steps)
{
    int *counts = g_new0(int, steps + 1);
    const cJSON *write;
    cJSON_ArrayForEach (write, json_get(plan, "writes"))
        if (cJSON_IsNumber(json_get(write, "step")))
            counts[CLAMP(json_get(write, "step")->valueint, 0, steps)]++;
    return counts;
}

/* A deletion names the UID of what it deletes, which tells a namespace from a later one of the same name. */
static char *other_victim(const cJSON *expected, const cJSON *plan)
{
    g_autoptr(GHashTable) uids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const cJSON *plans[] = { expected, plan };
    for (size_t i = 0; i < G_N_ELEMENTS(plans); i++) {
        const cJSON *write;
        cJSON_ArrayForEach (write, json_get(plans[i], "writes")) {
            const char *uid = json_text(json_get(json_get(write, "body"), "preconditions"), "uid");
            g_autofree char *key = uid ? essence(write) : NULL;
            const char *reviewed = key ? g_hash_table_lookup(uids, key) : NULL;
            if (key && i == 0)
                g_hash_table_insert(uids, g_steal_pointer(&key), (void *)uid);
            else if (reviewed && !same(reviewed, uid))
                return g_strdup_printf("%s has been deleted and created again", json_text(write, "name"));
        }
    }
    return NULL;
}

char *expectation_breach(const cJSON *expected, const cJSON *plan)
{
    int count = cJSON_GetArraySize(json_get(plan, "steps"));
    if (!cJSON_IsTrue(json_get(expected, "allowed")))
        return g_strdup("the expected plan was a refusal");
    if (cJSON_GetArraySize(json_get(expected, "steps")) != count)
        return g_strdup_printf("the draft has %d steps, and the expected plan has %d", count,
                               cJSON_GetArraySize(json_get(expected, "steps")));
    g_autofree int *reviewed_writes = count_writes(expected, count);
    g_autofree int *writes = count_writes(plan, count);
    const cJSON *reviewed = json_get(expected, "steps")->child;
    int number = 1;
    for (const cJSON *step = json_get(plan, "steps")->child; step;
         step = step->next, reviewed = reviewed->next, number++) {
        g_autofree char *subject = g_strdup_printf("step %d", number);
        if (!same(json_text(step, "command"), json_text(reviewed, "command")))
            return g_strdup_printf("%s is now: %s", subject, json_text(step, "command"));
        /* If a step was interrupted, its remaining writes are compared below. */
        char *breach =
            writes[number] && writes[number] >= reviewed_writes[number] ? other_outcome(subject, reviewed, step) : NULL;
        if (breach)
            return breach;
    }
    const cJSON *write = first_new(json_get(expected, "writes"), json_get(plan, "writes"));
    if (write)
        return g_strdup_printf("step %d would now do something else with %s %s", json_get(write, "step")->valueint,
                               json_text(write, "resource"), json_text(write, "name"));
    char *breach = other_victim(expected, plan);
    bool is_untouched =
        cJSON_GetArraySize(json_get(expected, "writes")) == cJSON_GetArraySize(json_get(plan, "writes"));
    return breach || !is_untouched ? breach : other_outcome("the draft", expected, plan);
}

static struct reviewed_items *expected_items(const cJSON *expected)
{
    struct reviewed_items *reviewed_items = reviewed_items_new();
    const cJSON *group;
    const cJSON *item;
    cJSON_ArrayForEach (group, json_get(expected, "contents")) {
        const char *namespace = json_text(group, "namespace");
        cJSON_ArrayForEach (item, json_get(group, "names"))
            reviewed_items_add_object(reviewed_items, namespace, json_text(group, "resource"),
                                      cJSON_GetStringValue(item));
        cJSON_ArrayForEach (item, json_get(group, "claims"))
            if (same(json_text(item, "data"), "deleted") || same(json_text(item, "data"), "unknown"))
                reviewed_items_add_data_at_risk(reviewed_items, namespace, json_text(item, "name"));
    }
    cJSON_ArrayForEach (group, json_get(expected, "contentsUnknown"))
        cJSON_ArrayForEach (item, json_get(group, "namespaces"))
            reviewed_items_add_unlisted(reviewed_items, cJSON_GetStringValue(item), json_text(group, "resource"));
    return reviewed_items;
}

char *expectation_excess(const cJSON *expected, const struct inventory *inventory, bool is_cluster)
{
    g_autoptr(reviewed_items) reviewed = expected_items(expected);
    g_autofree char *excess = reviewed_items_excess(reviewed, inventory, is_cluster ? COUNT_UNLISTED : 0);
    return excess ? g_strconcat("it would now also delete ", excess, NULL) : NULL;
}
