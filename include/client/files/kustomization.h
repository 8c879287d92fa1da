/* What kustomizations say of the files around them. Only rendering.h runs kustomize. */
#pragma once

#include "model/base/base.h"

bool is_kustomization_name(const char *name);
/* The path of the kustomization at the top of a directory, or NULL. */
char *kustomization_in(const char *directory);
/* The paths of the files and directories that it takes whole objects from. */
GPtrArray *kustomization_resources(const cJSON *kustomization, const char *directory);

/* The kustomizations among some files. */
struct kustomizations;

struct kustomizations *kustomizations_among(const GPtrArray *files);
void kustomizations_free(struct kustomizations *all);
AUTO_FREE(kustomizations, kustomizations_free)

/* The directories of those that no other one includes. */
const GPtrArray *kustomizations_roots(const struct kustomizations *all);
/* The directory of one that uses the file as a patch or as data, while none takes objects from it; or NULL. */
const char *kustomizations_patching_with(const struct kustomizations *all, const char *file);
/* The directory of one that lists the file, or lies above it; or NULL. */
const char *kustomizations_owning(const struct kustomizations *all, const char *file);
