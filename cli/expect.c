#include "cli/expect.h"

#include "client/text/input.h"
#include "client/text/yaml.h"
#include "model/forest/json.h"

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
    if (same(json_text(copy, "code"), "OverQuota"))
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

static char *describe_new(const char *subject, const char *verb, const cJSON *known, const cJSON *items)
{
    const cJSON *item = first_new(known, items);
    g_autofree char *text =
        item ? (json_text(item, "message") ? g_strdup(json_text(item, "message")) : json_print(item)) : NULL;
    return item ? g_strdup_printf("%s %s %s", subject, verb, text) : NULL;
}

static char *other_outcome(const char *subject, const cJSON *expected, const cJSON *present)
{
    const char *lists[] = { "effects", "access" };
    char *breach = describe_new(subject, "would now be warned that", json_get(expected, "findings"),
                                json_get(present, "findings"));
    for (size_t i = 0; !breach && i < G_N_ELEMENTS(lists); i++) {
        breach = describe_new(subject, "would now also do", json_get(expected, lists[i]), json_get(present, lists[i]));
        breach = breach ? breach
                        : describe_new(subject, "would no longer do", json_get(present, lists[i]),
                                       json_get(expected, lists[i]));
    }
    return breach;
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
                return g_strdup_printf("%s has been deleted and made again", json_text(write, "name"));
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
        /* Of a step that was cut short, the remaining writes are compared below. */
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
