/* A kustomization's objects, as kustomize renders them. */
#pragma once

#include "client/files/manifests.h"

/* Runs `kustomize build`, or else `kubectl kustomize`. `load_restrictor` may be NULL. Each object comes with the place
 * where it is written, or else with that of the kustomization; its fields have no lines. */
bool rendering_read(const char *directory, const char *load_restrictor, manifest_found found, void *data,
                    GError **error);
