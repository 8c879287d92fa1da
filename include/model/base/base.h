/* Small conveniences over GLib and cJSON that every layer uses. */
#pragma once

#include <cJSON.h>
#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* Lets g_autoptr(name) free a struct name. */
#define AUTO_FREE(name, function)                                                                                      \
    typedef struct name name;                                                                                          \
    G_DEFINE_AUTOPTR_CLEANUP_FUNC(name, function)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of declarations. */

/* Runs its body with `type *name` set to each element of a GPtrArray, which may be NULL or grow meanwhile. */
#define EACH_ITEM(type, name, array)                                                                                   \
    for (type *name = NULL, *name##_loop = (void *)&name; name##_loop; name##_loop = NULL)                             \
        for (guint name##_index = 0; (name = item_at((array), name##_index)); name##_index++)

/* Likewise for the values of a GTree, in order. */
#define EACH_VALUE(type, name, tree)                                                                                   \
    for (type *name = NULL, *name##_loop = (void *)&name; name##_loop; name##_loop = NULL)                             \
        for (GTreeNode *name##_node = first_node(tree); name##_node && (name = g_tree_node_value(name##_node));        \
             name##_node = g_tree_node_next(name##_node))

/* NOLINTEND(bugprone-macro-parentheses) */

static inline void *item_at(const GPtrArray *array, guint index)
{
    return array && index < array->len ? array->pdata[index] : NULL;
}

static inline GTreeNode *first_node(GTree *tree)
{
    return tree ? g_tree_node_first(tree) : NULL;
}

/* String equality in which NULL equals only NULL. */
static inline bool same(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

/* Takes the text. */
static inline void text_replace(char **slot, char *text)
{
    g_free(*slot);
    *slot = text;
}

static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* cJSON's own lookup ignores case, which Kubernetes does not. Both accept NULL and non-objects. */
static inline cJSON *json_get(const cJSON *object, const char *key)
{
    for (cJSON *member = key && object && cJSON_IsObject(object) ? object->child : NULL; member && member->string;
         member = member->next)
        if (*member->string == *key && strcmp(member->string, key) == 0)
            return member;
    return NULL;
}

static inline const char *json_text(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(json_get(object, key));
}

static inline const char *json_metadata_text(const cJSON *object, const char *key)
{
    return json_text(json_get(object, "metadata"), key);
}
