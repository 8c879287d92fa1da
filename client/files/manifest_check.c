#include "client/files/manifest_check.h"

#include "client/text/input.h"
#include "client/text/yaml.h"
#include "model/base/variable.h"
#include "model/forest/vocabulary.h"

enum { BOOLEAN = cJSON_True | cJSON_False, SCALAR = cJSON_String | cJSON_Number | BOOLEAN };

/* A value's types, and those of its elements. Null is allowed anywhere, as it does for Kubernetes. */
struct shape {
    const char *key;
    int types;                   /* 0 ends a list of shapes */
    const struct shape *members; /* of a mapping, by key */
    const struct shape *each;    /* of every element or member */
    const char *example;
    bool required;
    bool closed; /* any other key is a mistake */
};

#define SHAPES(...) ((const struct shape[]){ __VA_ARGS__, { 0 } })
#define TEXT(name)                                                                                                     \
    {                                                                                                                  \
        .key = (name), .types = cJSON_String                                                                           \
    }
#define NEEDED_TEXT(name)                                                                                              \
    {                                                                                                                  \
        .key = (name), .types = cJSON_String, .required = true                                                         \
    }
#define MAPPING(name, ...)                                                                                             \
    {                                                                                                                  \
        .key = (name), .types = cJSON_Object, .members = SHAPES(__VA_ARGS__)                                           \
    }
#define MAPPING_OF(name, shape)                                                                                        \
    {                                                                                                                  \
        .key = (name), .types = cJSON_Object, .each = &(shape)                                                         \
    }
#define LIST_OF(name, shape, sample)                                                                                   \
    {                                                                                                                  \
        .key = (name), .types = cJSON_Array, .each = &(shape), .example = (sample)                                     \
    }
#define PAIRS(name) LIST_OF(name, pair, "[{key: team, value: shop}]")

static const struct shape text = TEXT(NULL);
static const struct shape amount = { .types = cJSON_String | cJSON_Number };
static const struct shape pair = {
    .types = cJSON_Object,
    .members = SHAPES(NEEDED_TEXT("key"), TEXT("value")),
    .example = "{key: team, value: shop}",
    .closed = true,
};
static const struct shape subject = MAPPING(NULL, TEXT("kind"), TEXT("name"), TEXT("namespace"));
static const struct shape resource = MAPPING(NULL, TEXT("group"), NEEDED_TEXT("resource"), TEXT("mode"));

static const struct shape any_object =
    MAPPING(NULL, MAPPING("metadata", TEXT("name"), TEXT("namespace"), MAPPING_OF("labels", text),
                          MAPPING_OF("annotations", text), LIST_OF("finalizers", text, NULL)));

/* Forks of HNC add fields to its specs, so unknown ones pass. */
static const struct kind {
    const char *group; /* the start of apiVersion */
    const char *name;
    struct shape shape;
} kinds[] = {
    { "v1", "Namespace", { .types = cJSON_Object } },
    { HNC_API, "HierarchyConfiguration",
      MAPPING(NULL, MAPPING("spec", TEXT("parent"), { .key = "allowCascadingDeletion", .types = BOOLEAN },
                            PAIRS("labels"), PAIRS("annotations"))) },
    { HNC_API, "SubnamespaceAnchor", MAPPING(NULL, MAPPING("spec", PAIRS("labels"), PAIRS("annotations"))) },
    { HNC_API, "HNCConfiguration",
      MAPPING(NULL, MAPPING("spec", LIST_OF("resources", resource, "[{resource: secrets, mode: Propagate}]"))) },
    { HNC_API, "HierarchicalResourceQuota", MAPPING(NULL, MAPPING("spec", MAPPING_OF("hard", amount))) },
    { RBAC_GROUP, "RoleBinding",
      MAPPING(NULL, MAPPING("roleRef", TEXT("kind"), TEXT("name")),
              LIST_OF("subjects", subject, "[{kind: Group, name: admins}]")) },
};

/* The path from the object to a node, which is printed only when there is an error. */
struct place {
    const struct place *parent;
    const cJSON *node;
    int index; /* in a list */
    const char *file;
    int line;
    GError **error;
};

static void append_path(GString *path, const struct place *place)
{
    if (!place->parent)
        return;
    append_path(path, place->parent);
    if (cJSON_IsArray(place->parent->node))
        g_string_append_printf(path, "[%d]", place->index);
    else
        g_string_append_printf(path, "%s%s", path->len ? "." : "", place->node->string);
}

G_GNUC_PRINTF(2, 3) static bool fail(const struct place *place, const char *format, ...)
{
    g_autoptr(GString) message = g_string_new(NULL);
    append_path(message, place);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(message, format, arguments);
    va_end(arguments);
    int line = yaml_line(place->node);
    return input_fail(place->error, place->file, line ? line : place->line, "%s", message->str);
}

static const char *type_name(int types)
{
    if (types & cJSON_Object)
        return "a mapping";
    if (types & cJSON_Array)
        return "a list";
    if (types & cJSON_String)
        return "a string";
    return types & cJSON_Number ? "a number" : "a boolean";
}

/* Quotes no text other than a would-be boolean: what stands in the wrong place may be a Secret's data. */
static bool fail_type(const struct place *place, const struct shape *shape)
{
    const cJSON *node = place->node;
    g_autofree char *formatted = yaml_scalar_format(node);
    const char *written = yaml_spelling(node) ? yaml_spelling(node) : formatted;
    if (shape->types == cJSON_String && (node->type & SCALAR))
        return fail(place, " must be a string, but %s is read as %s; write \"%s\"", written, type_name(node->type),
                    written);
    if (shape->types == BOOLEAN && (node->type & SCALAR)) {
        const char *quote = cJSON_IsString(node) ? "\"" : "";
        return fail(place, " must be a boolean, but %s%s%s is %s; write true or false, without quotes", quote, written,
                    quote, type_name(node->type));
    }
    return fail(place, " must be %s, not %s%s%s", type_name(shape->types), type_name(node->type),
                shape->example ? "; write it like " : "", shape->example ? shape->example : "");
}

static const struct shape *member_shape(const struct shape *shape, const char *key)
{
    for (const struct shape *member = shape->members; member && member->types; member++)
        if (same(member->key, key))
            return member;
    return shape->each;
}

static bool check_shape(const struct place *place, const struct shape *shape)
{
    if (cJSON_IsNull(place->node))
        return true;
    if (!(place->node->type & shape->types))
        return (shape->types == BOOLEAN && is_unresolved(cJSON_GetStringValue(place->node))) || fail_type(place, shape);

    struct place inner = *place;
    inner.parent = place;
    inner.index = 0;
    cJSON_ArrayForEach (inner.node, place->node) {
        const struct shape *expected = member_shape(shape, inner.node->string);
        if (expected && !check_shape(&inner, expected))
            return false;
        if (!expected && shape->closed)
            return fail(&inner, " is not a known field; write the entry like %s", shape->example);
        inner.index++;
    }
    for (const struct shape *member = shape->members; member && member->types; member++)
        if (member->required && !json_text(place->node, member->key))
            return fail(place, " has no \"%s\"", member->key);
    return true;
}

/* Without an apiVersion, goes by the kind alone. */
static const struct kind *find_kind(const char *name, const char *version)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (same(name, kinds[i].name) && (!version || g_str_has_prefix(version, kinds[i].group)))
            return &kinds[i];
    return NULL;
}

bool manifest_shapes_forest(const cJSON *object)
{
    const struct kind *kind = find_kind(json_text(object, "kind"), json_text(object, "apiVersion"));
    return kind && !same(kind->group, RBAC_GROUP);
}

/* A misspelt kind would otherwise pass as an unrelated one, and leave a hole in the forest. */
static bool check_unknown_kind(const cJSON *object, const char *file, int line, GError **error)
{
    const char *version = json_text(object, "apiVersion");
    const char *name = json_text(object, "kind");
    if (!json_get(json_get(object, "metadata"), "name") || same(version, OLD_HNC_API))
        return true;
    if (yaml_line(json_get(object, "kind")))
        line = yaml_line(json_get(object, "kind"));
    if (same(version, "v1") && g_ascii_strcasecmp(name, "Namespace") == 0)
        return input_fail(error, file, line, "there is no kind \"%s\"; write Namespace", name);
    /* Another project may have a kind of the same name, but not in a group like this, nor in none. */
    const struct kind *namesake = find_kind(name, NULL);
    if (namesake && same(namesake->group, HNC_API) && (strstr(version, "hnc") || !strchr(version, '/')))
        return input_fail(error, file, line, "the apiVersion of a %s is " HNC_API, name);
    return !g_str_has_prefix(version, HNC_GROUP "/") ||
           input_fail(error, file, line,
                      "HNC has no kind \"%s\"; it has HierarchyConfiguration, SubnamespaceAnchor, HNCConfiguration "
                      "and HierarchicalResourceQuota",
                      name);
}

/* A spec's field that is wrongly indented would be ignored, and its namespace would quietly become a root. */
static bool check_indentation(const struct place *root, const struct kind *kind)
{
    const struct shape *spec = member_shape(&kind->shape, "spec");
    if (!spec)
        return true;
    struct place inner = *root;
    inner.parent = root;
    inner.node = json_get(json_get(root->node, "metadata"), "spec");
    if (inner.node)
        return fail(&inner, " is indented under metadata; move it out");
    cJSON_ArrayForEach (inner.node, root->node)
        if (member_shape(spec, inner.node->string))
            return fail(&inner, " is not indented under spec");
    return true;
}

static bool check_visible(const char *written, const cJSON *node, const struct place *root)
{
    if (!written || g_str_is_ascii(written))
        return true;
    /* Elsewhere in the text it changes no structure, and is reported as a bad key or value. */
    const char *found = input_find_false_space(written, strlen(written));
    const char *last = g_utf8_find_prev_char(written, written + strlen(written));
    if (!found && last && input_is_invisible(last))
        found = last;
    g_autofree char *name = found ? input_character_name(found) : NULL;
    return !found || input_fail(root->error, root->file, yaml_line(node) ? yaml_line(node) : root->line,
                                "this line has %s, which YAML reads as a letter; retype the line", name);
}

static bool check_keys_visible(const cJSON *mapping, const struct place *root, bool throughout)
{
    const cJSON *member;
    cJSON_ArrayForEach (member, mapping)
        if (!check_visible(member->string, member, root) || (throughout && !check_keys_visible(member, root, true)))
            return false;
    return true;
}

bool manifest_check_characters(const cJSON *value, const char *file, int line, GError **error)
{
    const struct place root = { .node = value, .file = file, .line = line, .error = error };
    /* With such a character after each colon, the whole object is one piece of text. */
    if (cJSON_IsString(value))
        return !strstr(value->valuestring, "apiVersion:") || check_visible(value->valuestring, value, &root);
    const cJSON *kind = json_get(value, "kind");
    const cJSON *version = json_get(value, "apiVersion");
    if (!kind && !version && !json_get(value, "metadata"))
        return true;
    return check_visible(cJSON_GetStringValue(kind), kind, &root) &&
           check_visible(cJSON_GetStringValue(version), version, &root) &&
           check_visible(json_text(value, "metadata"), json_get(value, "metadata"), &root) &&
           check_keys_visible(value, &root, find_kind(cJSON_GetStringValue(kind), NULL) != NULL);
}

bool manifest_check(const cJSON *object, const char *file, int line, GError **error)
{
    const struct place root = { .node = object, .file = file, .line = line, .error = error };
    const struct kind *kind = find_kind(json_text(object, "kind"), json_text(object, "apiVersion"));
    return check_shape(&root, &any_object) && (kind ? check_shape(&root, &kind->shape) && check_indentation(&root, kind)
                                                    : check_unknown_kind(object, file, line, error));
}
