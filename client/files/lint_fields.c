#include "client/files/lint.h"

#include "client/text/input.h"
#include "client/text/yaml.h"
#include "model/base/names.h"
#include "model/base/variable.h"
#include "model/forest/typos.h"
#include "model/hnc/quota.h"

#include <math.h>

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define HASH_FACTOR G_GUINT64_CONSTANT(0x100000001b3)

struct lint {
    GPtrArray *diagnostics;
    struct manifest *manifest;
    const struct object *object;
};

/* Fields that are known mistakes. Any other unknown field might be a fork's. */
static const struct {
    const struct resource *resource;
    const char *field, *belongs_to, *fix;
} misplaced[] = {
    { &HNC_CONFIGS, "types", "v1alpha1", "write resources, with entries like {resource: secrets, mode: Propagate}" },
    { &HNC_CONFIGS, "apiVersion", "v1alpha1", "write group, without a version" },
    { &HNC_CONFIGS, "kind", "v1alpha1", "write resource, in the plural" },
    { &HNC_CONFIGS, "apiGroup", "RBAC", "write group" },
    { &HIERARCHIES, "allowCascadingDelete", "v1alpha1", "write allowCascadingDeletion" },
    { &HIERARCHIES, "requiredChildren", "an early HNC release", "create a SubnamespaceAnchor for each child" },
    { &HIERARCHIES, "children", "the status", "set spec.parent in each child instead" },
    { &ANCHORS, "parent", "a HierarchyConfiguration", "an anchor's parent is its metadata.namespace" },
    { &ANCHORS, "allowCascadingDeletion", "a HierarchyConfiguration",
      "set it in the HierarchyConfiguration of the subnamespace" },
};

/* This is called for every key of every manifest, so it compares the first letter first. */
static bool is_among(const char *key, const char *const *words)
{
    while (*words && (**words != *key || strcmp(*words, key) != 0))
        words++;
    return *words != NULL;
}

static bool is_hnc_object(const struct object *object)
{
    return same(object->resource->group, HNC_GROUP);
}

static void report_field(struct lint *lint, const char *path, const cJSON *field, const char *const *known)
{
    const struct resource *resource = lint->object->resource;
    for (size_t i = 0; i < G_N_ELEMENTS(misplaced) && g_str_has_prefix(path, "spec."); i++) {
        if (misplaced[i].resource == resource && same(misplaced[i].field, field->string)) {
            diagnostic_advise(
                lint_at_field(
                    diagnostic_on_object(lint->diagnostics, &CODE_WRONG_FIELD, lint->object,
                                         "%s%s is a field of %s, so the server refuses this %s or drops the field",
                                         path, field->string, misplaced[i].belongs_to, resource->kind),
                    field),
                "%s", misplaced[i].fix);
            return;
        }
    }
    const char *meant = word_meant(field->string, known);
    struct diagnostic *diagnostic = diagnostic_on_object(
        lint->diagnostics, meant ? &CODE_MISSPELT_FIELD : &CODE_UNKNOWN_FIELD, lint->object,
        "a %s has no field %s%s, so the server refuses it or drops the field", resource->kind, path, field->string);
    if (meant)
        diagnostic_advise(lint_at_field(diagnostic, field), "write %s", meant);
    else
        diagnostic_advise(lint_at_field(diagnostic, field), "remove it%s",
                          is_hnc_object(lint->object) ? ", unless your fork of HNC has it" : "");
}

static void lint_keys(struct lint *lint, const char *path, const cJSON *mapping, const char *const *known)
{
    const cJSON *field;
    cJSON_ArrayForEach (field, mapping)
        if (field->string && !is_among(field->string, known))
            report_field(lint, path, field, known);
}

static void lint_managed_values(struct lint *lint, const cJSON *spec)
{
    const cJSON *entry;
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        cJSON_ArrayForEach (entry, json_get(spec, meta_field(meta)))
            if (json_text(entry, "key") && !json_text(entry, "value"))
                diagnostic_advise(
                    lint_at_field(diagnostic_on_object(lint->diagnostics, &CODE_INVALID_VALUE, lint->object,
                                                       "the %s %s has no value, which the server requires",
                                                       meta_noun(meta), json_text(entry, "key")),
                                  json_get(entry, "key")),
                    "give it a value, or write value: \"\"");
}

static void lint_fields(struct lint *lint, const cJSON *json)
{
    const struct resource *resource = lint->object->resource;
    const cJSON *spec = json_get(json, "spec");
    const cJSON *entry;
    lint_keys(lint, "", json,
              resource == &ROLE_BINDINGS ? WORDS("apiVersion", "kind", "metadata", "roleRef", "subjects")
                                         : WORDS("apiVersion", "kind", "metadata", "spec", "status"));
    lint_keys(lint, "metadata.", json_get(json, "metadata"),
              WORDS("name", "namespace", "labels", "annotations", "finalizers", "ownerReferences", "uid",
                    "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp", "managedFields",
                    "deletionGracePeriodSeconds", "generateName", "selfLink", "clusterName"));
    if (resource == &HIERARCHIES)
        lint_keys(lint, "spec.", spec, WORDS("parent", "allowCascadingDeletion", "labels", "annotations"));
    else if (resource == &ANCHORS)
        lint_keys(lint, "spec.", spec, WORDS("labels", "annotations"));
    else if (resource == &HIERARCHICAL_QUOTAS)
        lint_keys(lint, "spec.", spec, WORDS("hard", "scopeSelector"));
    else if (resource == &NAMESPACES)
        lint_keys(lint, "spec.", spec, WORDS("finalizers"));
    if (resource == &HIERARCHIES || resource == &ANCHORS)
        lint_managed_values(lint, spec);
    if (resource != &HNC_CONFIGS)
        return;
    lint_keys(lint, "spec.", spec, WORDS("resources"));
    cJSON_ArrayForEach (entry, json_get(spec, "resources"))
        lint_keys(lint, "spec.resources[].", entry, WORDS("group", "resource", "mode"));
}

static const char *exception_meant(const char *key)
{
    const char *slash = strrchr(key, '/');
    return word_meant(slash ? slash + 1 : key, WORDS("select", "treeSelect", "none", "all"));
}

static bool is_exception(const char *key)
{
    return g_str_has_prefix(key, EXCEPTION_PREFIX) &&
           g_strv_contains(WORDS("select", "treeSelect", "none", "all"), key + strlen(EXCEPTION_PREFIX));
}

/* The webhook refuses any other annotation of the form WORD.hnc.x-k8s.io/NAME. The rest are simply not HNC's. */
static void lint_exception(struct lint *lint, const cJSON *annotation)
{
    const char *key = annotation->string;
    const char *dot = strchr(key, '.');
    const char *meant = exception_meant(key);
    bool is_refused = dot && g_str_has_prefix(dot + 1, HNC_GROUP "/");
    bool is_attempt = g_str_has_prefix(key, "propagate") || (meant && strstr(key, "hnc"));
    if (is_exception(key) || (!is_refused && !(is_attempt && (strstr(key, "hnc") || strstr(key, "x-k8s")))))
        return;
    struct diagnostic *diagnostic = lint_at_field(
        diagnostic_on_object(
            lint->diagnostics, is_refused ? &CODE_MISSPELT_EXCEPTION : &CODE_MISSPELT_EXCEPTION_WARNING, lint->object,
            "%s is not one of HNC's propagation annotations, so %s", key,
            is_refused ? "HNC refuses the object if its kind is propagated" : "it has no effect on propagation"),
        annotation);
    if (meant)
        diagnostic_advise(diagnostic, "write " EXCEPTION_PREFIX "%s", meant);
    else
        diagnostic_advise(diagnostic, "write " EXCEPTION_PREFIX "select, treeSelect, none or all");
}

static void lint_namespace_annotation(struct lint *lint, const cJSON *annotation)
{
    const char *key = annotation->string;
    const char *meant = strstr(key, "hnc") ? word_meant(key, WORDS(SUBNAMESPACE_OF, MANAGED_BY)) : NULL;
    if (meant && !same(meant, key))
        diagnostic_advise(lint_at_field(diagnostic_on_object(lint->diagnostics, &CODE_MISSPELT_ANNOTATION, lint->object,
                                                             "HNC ignores the annotation %s", key),
                                        annotation),
                          "write %s", meant);
    else if (same(key, HNC_GROUP "/parent") || g_str_has_prefix(key, EXCEPTION_PREFIX))
        diagnostic_advise(lint_at_field(diagnostic_on_object(lint->diagnostics, &CODE_MISSPELT_ANNOTATION, lint->object,
                                                             "HNC ignores the annotation %s on a Namespace", key),
                                        annotation),
                          "set a parent in the HierarchyConfiguration, and put propagation annotations on the object "
                          "to be propagated");
}

static void lint_label(struct lint *lint, const cJSON *label)
{
    const char *key = label->string;
    const char *value = cJSON_IsString(label) ? label->valuestring : "";
    if (g_str_has_prefix(key, EXCEPTION_PREFIX))
        diagnostic_advise(
            lint_at_field(diagnostic_on_object(lint->diagnostics, &CODE_MISSPELT_EXCEPTION_WARNING, lint->object,
                                               "%s is a label here, so it has no effect on propagation", key),
                          label),
            "move it to metadata.annotations");
    else if (!is_unresolved(key) && !is_unresolved(value) && (key_error(key) || label_value_error(value)))
        diagnostic_advise(lint_at_field(diagnostic_on_object(
                                            lint->diagnostics, key_error(key) ? &CODE_INVALID_KEY : &CODE_INVALID_VALUE,
                                            lint->object, "the %s of its label %s %s", key_error(key) ? "key" : "value",
                                            key, key_error(key) ? key_error(key) : label_value_error(value)),
                                        label),
                          "correct or remove it");
}

/* Unlike a label's key, it may have capitals in its prefix. */
static void lint_annotation_key(struct lint *lint, const cJSON *annotation)
{
    g_autofree char *key = g_ascii_strdown(annotation->string, -1);
    if (!is_unresolved(key) && key_error(key))
        diagnostic_advise(
            lint_at_field(diagnostic_on_object(lint->diagnostics, &CODE_INVALID_KEY, lint->object,
                                               "the key of its annotation %s %s", annotation->string, key_error(key)),
                          annotation),
            "correct or remove it");
}

static void lint_metadata(struct lint *lint, const cJSON *metadata)
{
    const cJSON *entry;
    cJSON_ArrayForEach (entry, json_get(metadata, "labels"))
        lint_label(lint, entry);
    cJSON_ArrayForEach (entry, json_get(metadata, "annotations")) {
        lint_annotation_key(lint, entry);
        if (lint->object->resource == &NAMESPACES)
            lint_namespace_annotation(lint, entry);
        else if (!is_hnc_object(lint->object))
            lint_exception(lint, entry);
    }
}

static void lint_quota(struct lint *lint, const cJSON *hard)
{
    const char *name = lint->object->name;
    if (!is_unresolved(name) && object_name_error(name))
        diagnostic_advise(diagnostic_on_object(lint->diagnostics, &CODE_INVALID_NAME, lint->object,
                                               "the name of the quota %s %s", name, object_name_error(name)),
                          "rename it");
    EACH_PAIR (limit, lint->object->hard) {
        if (is_unresolved(limit->key) || is_unresolved(limit->value))
            continue;
        const struct object *quota = lint->object;
        const cJSON *field = json_get(hard, limit->key);
        g_autofree char *cause = quota_limit_error(limit->key, limit->value);
        /* A ResourceQuota takes any number, but the schema of HNC's quota takes only an integer or a string. */
        bool needs_quotes = is_hnc_object(quota) && cJSON_IsNumber(field) && fabs(field->valuedouble) < LONG_INTEGER &&
                            field->valuedouble != (double)(gint64)field->valuedouble;
        if (!cause && !needs_quotes)
            continue;
        if (!cause)
            cause = g_strdup_printf("%s is %s, and a limit without quotes must be a whole number", limit->key,
                                    limit->value);
        struct diagnostic *diagnostic =
            lint_at_field(diagnostic_on_object(lint->diagnostics, &CODE_INVALID_LIMIT, quota, "%s %s is refused: %s",
                                               quota->resource->kind, quota->name, cause),
                          field);
        if (needs_quotes)
            diagnostic_advise(diagnostic, "write \"%s\", in quotes", limit->value);
        else
            diagnostic_advise(diagnostic, "write a limit such as cpu: 500m, memory: 8Gi or pods: 20");
    }
}

/* Other tools' annotations are full of templates of their own, which are meant to stay. */
static const cJSON *find_unresolved(const cJSON *node, bool in_annotations)
{
    const cJSON *child;
    cJSON_ArrayForEach (child, node) {
        if (in_annotations && !(child->string && strstr(child->string, HNC_GROUP)))
            continue;
        if (is_unresolved(child->string) || is_unresolved(cJSON_GetStringValue(child)))
            return child;
        const cJSON *found = find_unresolved(child, cJSON_IsObject(child) && same(child->string, "annotations"));
        if (found)
            return found;
    }
    return NULL;
}

/* Of other objects only the metadata is looked at, since their data may be secret. */
static void lint_unresolved(struct lint *lint, const cJSON *json, bool is_read_whole)
{
    const cJSON *field = find_unresolved(is_read_whole ? json : json_get(json, "metadata"), false);
    if (!field)
        return;
    lint->manifest->unresolved = true;
    const char *text = is_unresolved(field->string) ? field->string : field->valuestring;
    diagnostic_advise(
        lint_at_field(diagnostic_on_object(lint->diagnostics, &CODE_UNRESOLVED, lint->object,
                                           "%s has an unresolved variable, so this %s is not fully checked", text,
                                           lint->object->resource->kind),
                      field),
        "pipe the files through `flux envsubst`, `envsubst` or whatever fills it in");
}

static guint64 text_digest(const char *text)
{
    guint64 digest = 1;
    for (const char *at = text; at && *at; at++)
        digest = (digest ^ (guchar)*at) * HASH_FACTOR;
    return digest;
}

static bool is_set_by_server(const char *key)
{
    return key && is_among(key, WORDS("status", "uid", "resourceVersion", "creationTimestamp", "generation"));
}

/* The order of keys does not count, nor does a field that is empty or that the server fills in. Empty is 0. */
static guint64 digest_of(const cJSON *node, int depth)
{
    if (cJSON_IsString(node))
        return text_digest(node->valuestring);
    if (cJSON_IsNumber(node) || cJSON_IsTrue(node))
        return text_digest(yaml_spelling(node)) + (guint64)node->valueint;
    guint64 digest = 0;
    const cJSON *child;
    cJSON_ArrayForEach (child, node) {
        if (depth <= 1 && is_set_by_server(child->string))
            continue;
        guint64 inner = digest_of(child, depth + 1);
        inner = (inner ^ inner >> 29) * (text_digest(child->string) | 1);
        digest = (child->string ? digest : digest * HASH_FACTOR) + (inner ^ inner >> 31);
    }
    return digest;
}

void lint_manifest(struct repository *repository, struct manifest *manifest, const cJSON *json)
{
    struct object *object = manifest->object;
    struct lint lint = { repository->diagnostics, manifest, object };
    bool is_read_whole = is_hnc_object(object) || object->resource == &NAMESPACES || object->resource == &ROLE_BINDINGS;
    manifest->digest = digest_of(json, 0);
    manifest->is_bare = object->resource == &NAMESPACES && !object->meta[META_LABEL] && !object->meta[META_ANNOTATION];
    if (is_read_whole)
        lint_fields(&lint, json);
    lint_metadata(&lint, json_get(json, "metadata"));
    lint_unresolved(&lint, json, is_read_whole || object->resource->shape == SHAPE_QUOTA);
    if (object->resource->shape == SHAPE_QUOTA)
        lint_quota(&lint, json_get(json_get(json, "spec"), "hard"));
    if (object->resource == &HNC_CONFIGS) {
        struct config_manifest config = { object_ref(object), cJSON_Duplicate(json, true) };
        g_ptr_array_add(repository->configs, g_memdup2(&config, sizeof config));
    }
}

struct diagnostic *lint_at_field(struct diagnostic *diagnostic, const cJSON *field)
{
    if (yaml_line(field))
        diagnostic->line = yaml_line(field);
    return diagnostic;
}
