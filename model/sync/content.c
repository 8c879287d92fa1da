#include "model/sync/content.h"

#include "model/base/json.h"
#include "model/base/variable.h"
#include "model/hnc/quantity.h"

struct comparison {
    GPtrArray *paths;
    GString *path;
    bool knows_defaults; /* so every other field of the current object was set by somebody */
    bool has_quantities;
    bool has_former;
};

static void fill_in(cJSON *object, const char *key, const cJSON *value)
{
    if (cJSON_IsObject(object) && !json_get(object, key))
        cJSON_AddItemToObject(object, key, cJSON_Duplicate(value, true));
}

static void default_network_policy(cJSON *json)
{
    cJSON *spec = json_section(json, "spec");
    g_autoptr(cJSON) tcp = cJSON_CreateString("TCP");
    static const char *const directions[] = { "ingress", "egress" };
    for (size_t i = 0; i < G_N_ELEMENTS(directions); i++) {
        cJSON *rule, *port;
        cJSON_ArrayForEach (rule, json_get(spec, directions[i]))
            cJSON_ArrayForEach (port, json_get(rule, "ports"))
                fill_in(port, "protocol", tcp);
    }
    if (!cJSON_GetArraySize(json_get(spec, "policyTypes")))
        cJSON_DeleteItemFromObjectCaseSensitive(spec, "policyTypes");
    g_autoptr(cJSON) types = cJSON_CreateStringArray((const char *[]){ "Ingress", "Egress" },
                                                     cJSON_GetArraySize(json_get(spec, "egress")) ? 2 : 1);
    fill_in(spec, "policyTypes", types);
}

static void default_limit_range(cJSON *json)
{
    static const char *const fallbacks[][2] = { { "default", "max" },
                                                { "defaultRequest", "default" },
                                                { "defaultRequest", "min" } };
    cJSON *limit, *amount;
    cJSON_ArrayForEach (limit, json_get(json_get(json, "spec"), "limits"))
        for (size_t i = 0; i < G_N_ELEMENTS(fallbacks) && same(json_text(limit, "type"), "Container"); i++)
            cJSON_ArrayForEach (amount, json_get(limit, fallbacks[i][1]))
                if (amount->string)
                    fill_in(json_section(limit, fallbacks[i][0]), amount->string, amount);
}

/* Controllers add tokens and pull secrets to a ServiceAccount, so it is not here. */
static const struct kind {
    const char *id;
    void (*set_defaults)(cJSON *json);
    bool has_quantities;
} known_kinds[] = {
    { "roles.rbac.authorization.k8s.io", NULL, false },
    { "configmaps", NULL, false },
    { "networkpolicies.networking.k8s.io", default_network_policy, false },
    { "limitranges", default_limit_range, true },
    { "resourcequotas", NULL, true },
};

static cJSON *content_of(const struct kind *kind, const cJSON *object)
{
    static const char *const others[] = { "apiVersion", "kind", "metadata", "status" };
    cJSON *content = cJSON_Duplicate(object, true);
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(content, others[i]);
    if (content && kind && kind->set_defaults)
        kind->set_defaults(content);
    return content;
}

static bool read_quantity(const cJSON *value, struct quantity *quantity)
{
    g_autofree char *number = cJSON_IsNumber(value) ? json_print(value) : NULL;
    return (number || cJSON_IsString(value)) && quantity_parse(number ? number : value->valuestring, quantity, NULL);
}

static bool values_match(const struct comparison *comparison, const cJSON *wanted, const cJSON *current)
{
    struct quantity a, b;
    if (cJSON_Compare(wanted, current, true) || is_unresolved(cJSON_GetStringValue(wanted)))
        return true;
    return comparison->has_quantities && read_quantity(wanted, &a) && read_quantity(current, &b) && a.value == b.value;
}

/* The server drops these. In a list, an empty selector selects everything, and an absent one nothing. */
static bool is_as_if_absent(const cJSON *value, bool in_list)
{
    if (!cJSON_IsObject(value))
        return !value || cJSON_IsNull(value) || cJSON_IsFalse(value) || (cJSON_IsArray(value) && !value->child);
    const cJSON *field;
    cJSON_ArrayForEach (field, value)
        if (!is_as_if_absent(field, in_list))
            return false;
    return !(in_list && value->string && g_str_has_suffix(value->string, "Selector"));
}

static void compare(struct comparison *comparison, const cJSON *wanted, const cJSON *current, const cJSON *former,
                    bool in_list);

/* By key, since a ConfigMap can have thousands. */
static GHashTable *fields_of(const cJSON *object)
{
    GHashTable *fields = g_hash_table_new(g_str_hash, g_str_equal);
    for (cJSON *field = object && cJSON_IsObject(object) ? object->child : NULL; field; field = field->next)
        g_hash_table_insert(fields, field->string, field);
    return fields;
}

static void compare_fields(struct comparison *comparison, const cJSON *wanted, const cJSON *current,
                           const cJSON *former, bool in_list)
{
    g_autoptr(GHashTable) wanted_fields = fields_of(wanted);
    g_autoptr(GHashTable) current_fields = fields_of(current);
    g_autoptr(GHashTable) former_fields = fields_of(former);
    size_t length = comparison->path->len;
    /* A list is replaced whole, so its entries lose their other fields whatever the base has. */
    bool owns_all = comparison->knows_defaults && (in_list || !comparison->has_former);
    const cJSON *const sides[] = { wanted, current };
    for (size_t side = 0; side < G_N_ELEMENTS(sides); side++) {
        const cJSON *field;
        cJSON_ArrayForEach (field, sides[side]) {
            const char *key = field->string;
            if (side &&
                (g_hash_table_contains(wanted_fields, key) || !(owns_all || g_hash_table_contains(former_fields, key))))
                continue;
            g_string_append_printf(comparison->path, "%s%s", length ? "." : "", key);
            compare(comparison, g_hash_table_lookup(wanted_fields, key), g_hash_table_lookup(current_fields, key),
                    g_hash_table_lookup(former_fields, key), in_list);
            g_string_truncate(comparison->path, length);
        }
    }
}

static void compare_entries(struct comparison *comparison, const cJSON *wanted, const cJSON *current,
                            const cJSON *former)
{
    size_t length = comparison->path->len;
    former = former && cJSON_IsArray(former) ? former->child : NULL;
    wanted = wanted->child;
    current = current->child;
    for (int i = 0; wanted && current; i++, wanted = wanted->next, current = current->next) {
        g_string_append_printf(comparison->path, "[%d]", i);
        compare(comparison, wanted, current, former, true);
        g_string_truncate(comparison->path, length);
        former = former ? former->next : NULL;
    }
}

static void compare(struct comparison *comparison, const cJSON *wanted, const cJSON *current, const cJSON *former,
                    bool in_list)
{
    bool lacks_one = !wanted || !current || cJSON_IsNull(wanted) || cJSON_IsNull(current);
    if (lacks_one && is_as_if_absent(wanted, in_list) && is_as_if_absent(current, in_list))
        return;
    if ((cJSON_IsObject(wanted) && cJSON_IsObject(current)) ||
        (lacks_one && !in_list && (cJSON_IsObject(wanted) || cJSON_IsObject(current))))
        compare_fields(comparison, wanted, current, former, in_list);
    else if (cJSON_IsArray(wanted) && cJSON_IsArray(current) &&
             cJSON_GetArraySize(wanted) == cJSON_GetArraySize(current))
        compare_entries(comparison, wanted, current, former);
    else if (lacks_one || !values_match(comparison, wanted, current))
        g_ptr_array_add(comparison->paths, g_strdup(comparison->path->str));
}

GPtrArray *content_differences(const struct resource *resource, const cJSON *wanted, const cJSON *current,
                               const cJSON *former)
{
    const struct kind *kind = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(known_kinds); i++)
        kind = same(known_kinds[i].id, resource->id) ? &known_kinds[i] : kind;
    g_autoptr(cJSON) wanted_content = content_of(kind, wanted);
    g_autoptr(cJSON) current_content = content_of(kind, current);
    g_autoptr(GString) path = g_string_new(NULL);
    struct comparison comparison = { g_ptr_array_new_with_free_func(g_free), path, kind != NULL,
                                     !kind || kind->has_quantities, former != NULL };
    compare_fields(&comparison, wanted_content, current_content, former, false);
    return comparison.paths;
}
