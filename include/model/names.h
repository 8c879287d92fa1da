/* Kubernetes' syntax for names, keys and values. Each function returns NULL for valid text, and otherwise a static
 * phrase that says what is wrong, such as "must be at most 63 characters". */
#pragma once

const char *namespace_name_fault(const char *name); /* a DNS-1123 label */
const char *object_name_fault(const char *name);    /* a DNS-1123 subdomain */
const char *key_fault(const char *key);             /* a qualified name: label, annotation or quota resource */
const char *label_value_fault(const char *value);
