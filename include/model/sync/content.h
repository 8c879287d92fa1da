/* Compares the content of objects, which a forest does not keep: a Role's rules, a NetworkPolicy's spec. */
#pragma once

#include "model/forest/resource.h"

/* The paths, such as "spec.ingress[0].from", of the fields outside metadata that applying `wanted` changes in
 * `current`. A field that only `current` has counts if `former` has it too, or if `former` is NULL and the server is
 * known not to fill it in. The array owns the paths. */
GPtrArray *content_differences(const struct resource *resource, const cJSON *wanted, const cJSON *current,
                               const cJSON *former);
