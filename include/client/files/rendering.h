/* A kustomization's objects, as kustomize renders them. */
#pragma once

#include "client/files/manifests.h"

/* Runs `kustomize build`, or failing that `kubectl kustomize`. Each object comes with the place where it is written,
 * or else with that of the kustomization, and its fields know no lines. Errors start "FOLDER: ". */
bool rendering_read(const char *directory, manifest_found found, void *data, GError **error);
