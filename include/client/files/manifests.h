/* Kubernetes objects from files as people keep them. */
#pragma once

#include "model/base/base.h"

#include <stdio.h>

/* Receives each object that has an apiVersion, a kind and a metadata.name, with Lists opened. All is borrowed. */
typedef void (*manifest_found)(const cJSON *object, const char *file, int line, void *data);

/* Each reads one file, up to its first error. Errors start "FILE:LINE: ". */
bool manifests_read(const char *path, manifest_found found, void *data, GError **error);
bool manifests_read_text(const char *name, const char *bytes, size_t length, manifest_found found, void *data,
                         GError **error);
bool manifests_read_stream(const char *name, FILE *file, manifest_found found, void *data, GError **error);
