#include "model/base/json_diff.h"

#include "model/base/json.h"

static const cJSON *present(const cJSON *object, const char *key)
{
    const cJSON *value = json_get(object, key);
    return cJSON_IsNull(value) ? NULL : value;
}

/* cJSON_Compare takes time that is exponential in the depth. */
static bool are_equal(const cJSON *a, const cJSON *b)
{
    if (cJSON_IsObject(a) && cJSON_IsObject(b)) {
        g_autoptr(cJSON) patch = json_diff(a, b);
        return !patch->child;
    }
    if (!cJSON_IsArray(a) || !cJSON_IsArray(b))
        return cJSON_Compare(a, b, true);
    for (a = a->child, b = b->child; a && b; a = a->next, b = b->next)
        if (!are_equal(a, b))
            return false;
    return !a && !b;
}

cJSON *json_diff(const cJSON *current, const cJSON *wanted)
{
    cJSON *patch = cJSON_CreateObject();
    for (const cJSON *field = cJSON_IsObject(wanted) ? wanted->child : NULL; field; field = field->next) {
        const cJSON *old = present(current, field->string);
        if (cJSON_IsObject(old) && cJSON_IsObject(field))
            json_add_filled(patch, field->string, json_diff(old, field));
        else if (!cJSON_IsNull(field) && !are_equal(old, field))
            cJSON_AddItemToObject(patch, field->string, cJSON_Duplicate(field, true));
    }
    for (const cJSON *field = cJSON_IsObject(current) ? current->child : NULL; field; field = field->next)
        if (!cJSON_IsNull(field) && !present(wanted, field->string))
            cJSON_AddNullToObject(patch, field->string);
    return patch;
}

bool json_patch_replaces(const cJSON *patch, const cJSON *current)
{
    const cJSON *field;
    cJSON_ArrayForEach (field, patch) {
        const cJSON *old = present(current, field->string);
        if (old && (!cJSON_IsObject(field) || !cJSON_IsObject(old) || json_patch_replaces(field, old)))
            return true;
    }
    return false;
}
