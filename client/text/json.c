#include "client/text/json.h"

#include "client/text/yaml_scalar.h"

#include <math.h>
#include <stdalign.h>

#define NUL_ESCAPE "\\u0000"

enum { BLOCK_BYTES = 16 * 1024, FEW_KEYS = 16 };

struct json_arena {
    GPtrArray *blocks; /* the first is used again by each parse */
    char *next;
    size_t left;
};

char *json_repair_text(const char *text, size_t length)
{
    char *valid = g_utf8_make_valid(text, (gssize)length);
    char *out = strstr(valid, NUL_ESCAPE) ? valid : NULL;
    for (const char *at = valid; out && *at;) {
        bool is_nul = *at == '\\' && strncmp(at, NUL_ESCAPE, strlen(NUL_ESCAPE)) == 0;
        size_t kept = *at == '\\' && at[1] ? 2 : 1;
        memmove(out, is_nul ? ENCODED_NUL : at, kept);
        out += kept;
        at += is_nul ? strlen(NUL_ESCAPE) : kept;
    }
    if (out)
        *out = '\0';
    return valid;
}

static bool is_long_number(const cJSON *value)
{
    return cJSON_IsNumber(value) && fabs(value->valuedouble) >= LONG_INTEGER;
}

static bool has_long_number(const cJSON *value)
{
    const cJSON *child = value->child;
    while (child && !has_long_number(child))
        child = child->next;
    return child || is_long_number(value);
}

/* The numbers of a value come in the same order as those of its text. Returns the text after them. */
static const char *keep_spellings(cJSON *value, const char *text)
{
    for (cJSON *child = value->child; child; child = child->next)
        text = keep_spellings(child, text);
    if (!cJSON_IsNumber(value))
        return text;
    for (bool in_string = false; in_string || !strchr("-0123456789", *text); text++) {
        in_string ^= *text == '"';
        text += *text == '\\';
    }
    size_t length = strspn(text, "0123456789+-.eE");
    if (is_long_number(value))
        yaml_set_spelling(value, text, length);
    return text + length;
}

static cJSON *parse(const char *text, size_t length, bool exact, const char **error_at)
{
    cJSON *value = cJSON_ParseWithLengthOpts(text, length + 1, error_at, true);
    if (exact && value && has_long_number(value))
        keep_spellings(value, text);
    return value;
}

cJSON *json_parse_exact(const char *text, size_t length)
{
    g_autofree char *repaired = json_repair_text(text, length);
    return parse(repaired, strlen(repaired), true, NULL);
}

static void make_long_numbers_raw(cJSON *value)
{
    for (cJSON *child = value->child; child; child = child->next)
        make_long_numbers_raw(child);
    if (!is_long_number(value) || !isfinite(value->valuedouble))
        return;
    text_replace(&value->valuestring, yaml_scalar_format(value));
    value->type = cJSON_Raw;
}

char *json_print_exact(const cJSON *value)
{
    g_autoptr(cJSON) copy = has_long_number(value) ? cJSON_Duplicate(value, true) : NULL;
    if (copy)
        make_long_numbers_raw(copy);
    g_autofree char *printed = cJSON_PrintUnformatted(copy ? copy : value);
    g_auto(GStrv) pieces = g_strsplit(printed, ENCODED_NUL, -1);
    return g_strjoinv(NUL_ESCAPE, pieces);
}

/* cJSON's hooks take no context. They are in place only during a parse, which calls nothing else. */
static struct json_arena *parsing_arena;

static void *arena_allocate(size_t size)
{
    struct json_arena *arena = parsing_arena;
    size = (size + alignof(cJSON) - 1) / alignof(cJSON) * alignof(cJSON);
    if (size > arena->left) {
        arena->left = MAX(size, BLOCK_BYTES);
        arena->next = g_malloc(arena->left);
        g_ptr_array_add(arena->blocks, arena->next);
    }
    arena->next += size;
    arena->left -= size;
    return arena->next - size;
}

static void arena_release(G_GNUC_UNUSED void *memory)
{
}

struct json_arena *json_arena_new(void)
{
    struct json_arena *arena = g_new0(struct json_arena, 1);
    arena->blocks = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(arena->blocks, g_malloc(BLOCK_BYTES));
    return arena;
}

void json_arena_free(struct json_arena *arena)
{
    if (!arena)
        return;
    g_ptr_array_unref(arena->blocks);
    g_free(arena);
}

cJSON *json_arena_parse(struct json_arena *arena, const char *text, size_t length, bool exact, const char **error_at)
{
    g_ptr_array_set_size(arena->blocks, 1);
    arena->next = arena->blocks->pdata[0];
    arena->left = BLOCK_BYTES;

    parsing_arena = arena;
    cJSON_InitHooks(&(cJSON_Hooks){ arena_allocate, arena_release });
    cJSON *value = parse(text, length, exact, error_at);
    cJSON_InitHooks(NULL);
    parsing_arena = NULL;
    return value;
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* A tree rather than a hash table, whose collisions a file could choose. NULL when searching is quicker. */
static GTree *index_last_members(cJSON *object)
{
    if (cJSON_GetArraySize(object) <= FEW_KEYS)
        return NULL;
    GTree *last = g_tree_new(compare_keys);
    cJSON *member = NULL;
    cJSON_ArrayForEach (member, object)
        g_tree_replace(last, member->string, member);
    return last;
}

static bool is_repeated_later(const cJSON *member)
{
    for (const cJSON *later = member->next; later; later = later->next)
        if (same(later->string, member->string))
            return true;
    return false;
}

void json_keep_last_keys(cJSON *object, void (*discard)(cJSON *))
{
    g_autoptr(GTree) last = index_last_members(object);
    for (cJSON *member = object->child, *next = NULL; member; member = next) {
        next = member->next;
        if (last ? g_tree_lookup(last, member->string) == member : !is_repeated_later(member))
            continue;
        cJSON_DetachItemViaPointer(object, member);
        if (discard)
            discard(member);
    }
}

void json_keep_last_keys_throughout(cJSON *value, void (*discard)(cJSON *))
{
    if (cJSON_IsObject(value))
        json_keep_last_keys(value, discard);
    cJSON *child = NULL;
    cJSON_ArrayForEach (child, value)
        if (child->child)
            json_keep_last_keys_throughout(child, discard);
}
