/* Label selectors: Kubernetes' own, and the part of them that HNC accepts in its select and treeSelect exceptions. */
#pragma once

#include "model/base/base.h"

struct selector;

/* The value of a label, or NULL when absent. It need only stay valid until the next call. */
typedef const char *(*label_lookup)(const char *key, void *data);

struct selector *selector_parse(const char *text, GError **error);
/* As kubectl's -l: also with !=, < and >, and every requirement counts. */
struct selector *selector_parse_kubernetes(const char *text, GError **error);
/* A treeSelect: namespace names, each optionally after "!", become requirements on tree labels. */
struct selector *selector_parse_tree(const char *text, GError **error);
/* A LabelSelector of the Kubernetes API, with matchLabels and matchExpressions. NULL if it is invalid. */
struct selector *selector_from_json(const cJSON *json);
void selector_free(struct selector *selector);
AUTO_FREE(selector, selector_free)

bool selector_is_empty(const struct selector *selector);
bool selector_matches(const struct selector *selector, label_lookup lookup, void *data);
/* The key of a requirement, or NULL past the last. `needed` gets NULL unless a match must have that label; it then gets
 * the values of which it must have one, or an empty array for any. */
const char *selector_key_at(const struct selector *selector, guint index, const GPtrArray **needed);
/* The namespaces whose tree labels the selector mentions. */
GStrv selector_namespaces(const struct selector *selector);
/* A key without which nothing matches, or NULL. It must have one of the `values`, unless there are none. */
const char *selector_needed_label(const struct selector *selector, const GPtrArray **values);
