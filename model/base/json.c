#include "model/base/json.h"

void json_add_text(cJSON *object, const char *key, const char *text)
{
    if (text)
        cJSON_AddStringToObject(object, key, text);
}

void json_add_text_or_null(cJSON *object, const char *key, const char *text)
{
    cJSON_AddItemToObject(object, key, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

void json_add_filled(cJSON *object, const char *key, cJSON *value)
{
    if (value->child)
        cJSON_AddItemToObject(object, key, value);
    else
        cJSON_Delete(value);
}

cJSON *json_append_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

cJSON *json_section(cJSON *object, const char *key)
{
    cJSON *section = json_get(object, key);
    if (cJSON_IsObject(section))
        return section;
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
    return cJSON_AddObjectToObject(object, key);
}

/* NOLINTNEXTLINE(misc-no-recursion): patches are built here, and are three levels deep at most. */
void json_merge(cJSON *target, const cJSON *patch)
{
    const cJSON *field;
    cJSON_ArrayForEach (field, patch) {
        if (cJSON_IsObject(field)) {
            json_merge(json_section(target, field->string), field);
            continue;
        }
        cJSON_DeleteItemFromObjectCaseSensitive(target, field->string);
        if (!cJSON_IsNull(field))
            cJSON_AddItemToObject(target, field->string, cJSON_Duplicate(field, true));
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): as above. */
cJSON *json_touched(const cJSON *document, const cJSON *patch)
{
    cJSON *touched = cJSON_CreateObject();
    const cJSON *field;
    cJSON_ArrayForEach (field, patch) {
        const cJSON *value = json_get(document, field->string);
        if (cJSON_IsObject(field))
            cJSON_AddItemToObject(touched, field->string, json_touched(value, field));
        else
            cJSON_AddItemToObject(touched, field->string, value ? cJSON_Duplicate(value, true) : cJSON_CreateNull());
    }
    return touched;
}

/* cJSON escapes the C0 controls only, but terminals obey DEL and the C1 ones too, and some reverse text on request. */
static char *harden(char *printed)
{
    GString *text = g_string_sized_new(strlen(printed));
    for (const char *at = printed; *at;) {
        const char *plain = at;
        while (*at && (guchar)*at < 0x7f)
            at++;
        g_string_append_len(text, plain, at - plain);
        if (!*at)
            break;
        if (strncmp(at, "\xC0\x80", 2) == 0) { /* how a NUL is kept in a C string */
            g_string_append(text, "\\u0000");
            at += 2;
            continue;
        }
        gunichar character = g_utf8_get_char_validated(at, -1);
        bool is_valid = g_unichar_validate(character);
        if (is_valid && character <= 0xffff && !g_unichar_isprint(character))
            g_string_append_printf(text, "\\u%04x", character);
        else
            g_string_append_unichar(text, is_valid ? character : 0xfffd);
        at = is_valid ? g_utf8_next_char(at) : at + 1;
    }
    cJSON_free(printed);
    return g_string_free(text, false);
}

char *json_print(const cJSON *value)
{
    return harden(cJSON_PrintUnformatted(value));
}

char *json_print_pretty(const cJSON *value)
{
    return harden(cJSON_Print(value));
}

void json_add_names(cJSON *json, const char *key, const GPtrArray *names)
{
    cJSON *list = cJSON_AddArrayToObject(json, key);
    EACH_ITEM (const char, name, names)
        cJSON_AddItemToArray(list, cJSON_CreateString(name));
}

struct shared_json *shared_json_new(cJSON *value)
{
    struct shared_json *shared = g_rc_box_new(struct shared_json);
    shared->value = value;
    return shared;
}

struct shared_json *shared_json_ref(struct shared_json *shared)
{
    return shared ? g_rc_box_acquire(shared) : NULL;
}

static void shared_json_clear(void *shared)
{
    cJSON_Delete(((struct shared_json *)shared)->value);
}

void shared_json_unref(struct shared_json *shared)
{
    if (shared)
        g_rc_box_release_full(shared, shared_json_clear);
}
