/* Kubernetes' syntax for names, keys and values, and lists of names in words. */
#pragma once

#include "model/base/base.h"

/* Each returns NULL for valid text, and otherwise a static phrase, such as "must be at most 63 characters". */
const char *namespace_name_error(const char *name); /* a DNS-1123 label */
const char *object_name_error(const char *name);    /* a DNS-1123 subdomain */
const char *key_error(const char *key);             /* a qualified name: label, annotation or quota resource */
const char *label_value_error(const char *value);

/* Reads true or false in any of Go's spellings. False when the text is neither. */
bool go_boolean(const char *text, bool *value);

/* "a, b, c and 4 more". */
char *names_text(const GPtrArray *names, guint most);
void names_sort(GPtrArray *names);
