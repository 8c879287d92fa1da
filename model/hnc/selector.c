#include "model/hnc/selector.h"

#include "model/base/error.h"
#include "model/base/names.h"
#include "model/forest/vocabulary.h"

#define SPACES " \t\r\n"
#define SYMBOLS "=!(),<>"

/* With no values, the key must exist; with some, it must have one of them. */
struct requirement {
    char *key;
    GPtrArray *values;
    bool negated;
    bool from_equals;
    bool replaced;
    int side; /* 1 or -1 when the value must be a number above or below `bound` */
    gint64 bound;
};

struct selector {
    GPtrArray *requirements;
};

struct parser {
    const char *token; /* not terminated; empty at the end */
    size_t length;
    bool for_hnc;
    GError **error;
};

G_GNUC_PRINTF(2, 3) static bool fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(FORESTER_ERROR, ERROR_INPUT, format, arguments));
    va_end(arguments);
    return false;
}

/* Cut short, so that the reason still fits beside a field. */
static char *excerpt(const char *text, size_t length)
{
    enum { MAX_CHARACTERS = 24 };
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)length);
    if (g_utf8_strlen(valid, -1) <= MAX_CHARACTERS)
        return g_steal_pointer(&valid);
    *g_utf8_offset_to_pointer(valid, MAX_CHARACTERS) = '\0';
    return g_strconcat(valid, "...", NULL);
}

static bool check(const char *what, const char *text, const char *error_text, GError **error)
{
    g_autofree char *shown = error_text ? excerpt(text, strlen(text)) : NULL;
    return !error_text || fail(error, "%s \"%s\" %s", what, shown, error_text);
}

static void advance(struct parser *parser)
{
    const char *token = parser->token + parser->length;
    token += strspn(token, SPACES);
    parser->token = token;
    parser->length = strcspn(token, SPACES SYMBOLS);
    if (parser->length == 0 && *token)
        parser->length = strchr("=!", *token) && token[1] == '=' ? 2 : 1;
}

static bool at(const struct parser *parser, const char *token)
{
    return parser->length == strlen(token) && strncmp(parser->token, token, parser->length) == 0;
}

static bool at_word(const struct parser *parser)
{
    return parser->length > 0 && !strchr(SYMBOLS, *parser->token);
}

static bool at_requirement_end(const struct parser *parser)
{
    return at(parser, "") || at(parser, ",");
}

static bool take(struct parser *parser, const char *token)
{
    bool found = at(parser, token);
    if (found)
        advance(parser);
    return found;
}

static char *take_word(struct parser *parser)
{
    char *word = g_strndup(parser->token, parser->length);
    advance(parser);
    return word;
}

static bool expected(const struct parser *parser, const char *what)
{
    if (at(parser, ""))
        return fail(parser->error, "expected %s at the end", what);
    g_autofree char *found = excerpt(parser->token, parser->length);
    return fail(parser->error, "expected %s, not \"%s\"", what, found);
}

static bool add_empty_value(struct requirement *requirement)
{
    g_ptr_array_add(requirement->values, g_strdup(""));
    return true;
}

static bool parse_value(struct parser *parser, struct requirement *requirement)
{
    if (!at_word(parser))
        return expected(parser, "a value");
    char *value = take_word(parser);
    g_ptr_array_add(requirement->values, value);
    return check("value", value, label_value_error(value), parser->error);
}

/* A value that is left out is the empty one. Kubernetes takes commas in pairs, and so refuses "(a,,)". */
static bool parse_set(struct parser *parser, struct requirement *requirement)
{
    if (!take(parser, "("))
        return expected(parser, "\"(\"");
    if (take(parser, ")"))
        return add_empty_value(requirement);
    for (;;) {
        if (!take(parser, ",")) {
            if (!parse_value(parser, requirement))
                return false;
            if (!at(parser, ","))
                return take(parser, ")") || expected(parser, "\",\" or \")\"");
        } else if (take(parser, ")")) {
            return add_empty_value(requirement);
        } else if (take(parser, ",") || requirement->values->len == 0) {
            add_empty_value(requirement);
        }
    }
}

static bool parse_bound(struct parser *parser, struct requirement *requirement)
{
    requirement->side = at(parser, ">") ? 1 : -1;
    advance(parser);
    if (!parse_value(parser, requirement))
        return false;
    const char *value = requirement->values->pdata[0];
    bool is_number = g_ascii_string_to_signed(value, 10, G_MININT64, G_MAXINT64, &requirement->bound, NULL);
    return check("value", value, is_number ? NULL : "must be a whole number", parser->error);
}

static bool parse_requirement(struct parser *parser, struct requirement *requirement)
{
    requirement->negated = take(parser, "!");
    if (!at_word(parser))
        return expected(parser, "a label key");
    requirement->key = take_word(parser);
    if (!check("key", requirement->key, key_error(requirement->key), parser->error))
        return false;
    if (requirement->negated || at_requirement_end(parser))
        return true;

    requirement->negated = !parser->for_hnc && take(parser, "!=");
    if (requirement->negated || take(parser, "=") || take(parser, "==")) {
        requirement->from_equals = parser->for_hnc;
        return at_requirement_end(parser) ? add_empty_value(requirement) : parse_value(parser, requirement);
    }
    requirement->negated = take(parser, "notin");
    if (requirement->negated || take(parser, "in"))
        return parse_set(parser, requirement);
    if (!parser->for_hnc)
        return at(parser, "<") || at(parser, ">")
                   ? parse_bound(parser, requirement)
                   : expected(parser, "\"=\", \"!=\", \"in\", \"notin\", \"<\" or \">\"");
    if (at(parser, "!="))
        return fail(parser->error, "HNC refuses \"!=\"; write KEY notin (VALUE)");
    if (at(parser, "<") || at(parser, ">"))
        return fail(parser->error, "HNC refuses \"%c\"; write KEY in (A, B)", *parser->token);
    return expected(parser, "\"=\", \"in\" or \"notin\"");
}

static void requirement_free(void *data)
{
    struct requirement *requirement = data;
    g_free(requirement->key);
    g_ptr_array_unref(requirement->values);
    g_free(requirement);
}

static struct selector *selector_new(void)
{
    struct selector *self = g_new0(struct selector, 1);
    self->requirements = g_ptr_array_new_with_free_func(requirement_free);
    return self;
}

static struct requirement *add_requirement(struct selector *self)
{
    struct requirement *requirement = g_new0(struct requirement, 1);
    requirement->values = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(self->requirements, requirement);
    return requirement;
}

/* HNC passes a selector through a map of matchLabels, so "env=a,env=b" means "env=b". */
static void keep_last_equals(struct selector *self)
{
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = self->requirements->len; i-- > 0;) {
        struct requirement *requirement = self->requirements->pdata[i];
        requirement->replaced = requirement->from_equals && !g_hash_table_add(keys, requirement->key);
    }
}

static struct selector *parse(const char *text, bool for_hnc, GError **error)
{
    g_autoptr(selector) parsed = selector_new();
    struct parser parser = { .token = text, .for_hnc = for_hnc, .error = error };
    advance(&parser);
    for (bool more = !at(&parser, ""); more; more = take(&parser, ","))
        if (!parse_requirement(&parser, add_requirement(parsed)))
            return NULL;
    if (!at(&parser, "")) {
        expected(&parser, "\",\"");
        return NULL;
    }
    keep_last_equals(parsed);
    return g_steal_pointer(&parsed);
}

struct selector *selector_parse(const char *text, GError **error)
{
    return parse(text, true, error);
}

struct selector *selector_parse_kubernetes(const char *text, GError **error)
{
    return parse(text, false, error);
}

/* Go's idea of white space, which goes beyond ASCII. */
static bool is_space(const char *character)
{
    enum { NEXT_LINE = 0x85 };
    gunichar code = g_utf8_get_char(character);
    return g_unichar_isspace(code) || code == '\v' || code == NEXT_LINE;
}

static char *trim(char *text)
{
    while (is_space(text))
        text = g_utf8_next_char(text);
    for (char *end = text + strlen(text); end > text && is_space(end = g_utf8_prev_char(end));)
        *end = '\0';
    return text;
}

struct selector *selector_parse_tree(const char *text, GError **error)
{
    g_autoptr(selector) parsed = selector_new();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_auto(GStrv) parts = g_strsplit(valid, ",", -1);
    int included = 0;
    for (char **part = parts; *part; part++) {
        const char *name = trim(*part);
        struct requirement *requirement = add_requirement(parsed);
        requirement->negated = *name == '!';
        name += requirement->negated;
        if (!check("name", name, namespace_name_error(name), error))
            return NULL;
        requirement->key = g_strconcat(name, TREE_LABEL_SUFFIX, NULL);
        included += !requirement->negated;
    }
    if (included > 1) {
        fail(error, "only one name may be without \"!\"");
        return NULL;
    }
    return g_steal_pointer(&parsed);
}

static void add_json_value(struct requirement *requirement, const cJSON *value)
{
    g_ptr_array_add(requirement->values, g_strdup(cJSON_IsString(value) ? value->valuestring : ""));
}

struct selector *selector_from_json(const cJSON *json)
{
    g_autoptr(selector) parsed = selector_new();
    const cJSON *item;
    const cJSON *value;
    cJSON_ArrayForEach (item, json_get(json, "matchLabels")) {
        if (!item->string)
            return NULL;
        struct requirement *requirement = add_requirement(parsed);
        requirement->key = g_strdup(item->string);
        add_json_value(requirement, item);
    }
    cJSON_ArrayForEach (item, json_get(json, "matchExpressions")) {
        const char *relation = json_text(item, "operator");
        bool takes_values = same(relation, "In") || same(relation, "NotIn");
        struct requirement *requirement = add_requirement(parsed);
        requirement->key = g_strdup(json_text(item, "key"));
        requirement->negated = same(relation, "NotIn") || same(relation, "DoesNotExist");
        cJSON_ArrayForEach (value, json_get(item, "values"))
            add_json_value(requirement, value);
        bool is_known = takes_values || requirement->negated || same(relation, "Exists");
        if (!requirement->key || !is_known || takes_values != (requirement->values->len > 0))
            return NULL;
    }
    return g_steal_pointer(&parsed);
}

const char *selector_key_at(const struct selector *self, guint index, const GPtrArray **needed)
{
    const struct requirement *requirement = item_at(self->requirements, index);
    bool is_needed = requirement && !requirement->negated && !requirement->replaced && !requirement->side;
    *needed = is_needed ? requirement->values : NULL;
    return requirement ? requirement->key : NULL;
}

void selector_free(struct selector *self)
{
    if (!self)
        return;
    g_ptr_array_unref(self->requirements);
    g_free(self);
}

bool selector_is_empty(const struct selector *self)
{
    return self->requirements->len == 0;
}

static bool requirement_holds(const struct requirement *requirement, const char *value)
{
    gint64 number = 0;
    if (requirement->side)
        return value && g_ascii_string_to_signed(value, 10, G_MININT64, G_MAXINT64, &number, NULL) &&
               (number > requirement->bound) - (number < requirement->bound) == requirement->side;
    GPtrArray *values = requirement->values;
    bool found = value && (values->len == 0 || g_ptr_array_find_with_equal_func(values, value, g_str_equal, NULL));
    return found != requirement->negated;
}

bool selector_matches(const struct selector *self, label_lookup lookup, void *data)
{
    EACH_ITEM (const struct requirement, requirement, self->requirements)
        if (!requirement->replaced && !requirement_holds(requirement, lookup(requirement->key, data)))
            return false;
    return true;
}

/* The last, as a selector that is written for one namespace usually goes from the general to the particular. */
const char *selector_needed_label(const struct selector *self, const GPtrArray **values)
{
    const struct requirement *needed = NULL;
    EACH_ITEM (const struct requirement, requirement, self->requirements)
        if (!requirement->negated && !requirement->replaced && !requirement->side)
            needed = requirement;
    *values = needed ? needed->values : NULL;
    return needed ? needed->key : NULL;
}

GStrv selector_namespaces(const struct selector *self)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ITEM (const struct requirement, requirement, self->requirements) {
        if (!g_str_has_suffix(requirement->key, TREE_LABEL_SUFFIX) || !g_hash_table_add(seen, requirement->key))
            continue;
        g_autofree char *name = g_strndup(requirement->key, strlen(requirement->key) - strlen(TREE_LABEL_SUFFIX));
        g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}
