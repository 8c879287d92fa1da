/* A forest as manifests to keep in Git. */
#pragma once

#include "client/source/source.h"

struct exported {
    char *directory; /* a namespace's name; empty for a cluster-scoped object */
    char *name;      /* of its file */
    cJSON *manifest;
    bool is_namespace;
};

/* The arrays own their elements. */
struct export
{
    GPtrArray *manifests; /* struct exported, parents first */
    GPtrArray *omissions; /* sentences about what is left out */
};

/* An empty table for struct file_options' `whole`. */
GHashTable *whole_objects_new(void);
/* The subtrees named, or all. `whole` is that table, which is filled here if the source is a cluster. */
struct export *export_new(struct source *source, const char *const *roots, GHashTable *whole, GError **error);
void export_free(struct export *export);
AUTO_FREE(export, export_free)

/* export_directory.c: writes every file and a kustomization for each directory, or else none of them. */
bool export_write(const struct export *export, const char *directory, GError **error);
