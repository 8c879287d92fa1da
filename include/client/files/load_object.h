/* Takes the objects of one file into a repository. */
#pragma once

#include "client/files/kustomization.h"
#include "client/files/repository.h"

struct object_loader {
    struct repository *repository;
    const struct kustomizations *kustomizations; /* around the file, or NULL */
    bool overrides;

    guint objects; /* how many the file held, of any kind */
    bool is_state; /* a snapshot's header has been seen */
};

/* A manifest_found. */
void load_object(const cJSON *json, const char *file, int line, void *object_loader);
