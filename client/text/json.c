#include "client/text/json.h"

#include <stdalign.h>

enum { BLOCK_BYTES = 16 * 1024, FEW_KEYS = 16 };

struct json_arena {
    GPtrArray *blocks; /* the first is used again by each parse */
    char *next;
    size_t left;
};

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

cJSON *json_arena_parse(struct json_arena *arena, const char *text, size_t length, const char **error_text)
{
    g_ptr_array_set_size(arena->blocks, 1);
    arena->next = arena->blocks->pdata[0];
    arena->left = BLOCK_BYTES;

    parsing_arena = arena;
    cJSON_InitHooks(&(cJSON_Hooks){ arena_allocate, arena_release });
    cJSON *value = cJSON_ParseWithLengthOpts(text, length + 1, error_text, true);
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
