/* The mistakes in a manifest that the API server would refuse, and that forester would otherwise misread. */
#pragma once

#include "model/base/base.h"

/* Its objects pass the checks here, and are reported when they are loaded. */
#define OLD_HNC_API "hnc.x-k8s.io/v1alpha1"

/* Whether a manifest is of a kind that shapes the forest: a Namespace, or one of HNC's. */
bool manifest_shapes_forest(const cJSON *object);

/* Checks the fields that forester reads, in an object that has an apiVersion and a kind. `line` stands in where a
 * node does not know its own. */
bool manifest_check(const cJSON *object, const char *file, int line, GError **error);
/* Refuses an object whose indentation or keys have what only looks like a space, so that fields would be lost. */
bool manifest_check_characters(const cJSON *value, const char *file, int line, GError **error);
