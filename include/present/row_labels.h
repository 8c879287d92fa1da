/* The labels of many rows. A tree label is worked out once for them all, rather than by a walk up from each. */
#pragma once

#include "present/rows.h"

/* Starts with only `rows` set, and is valid while they stay as they are. */
struct row_labels {
    const GArray *rows;
    guint index;        /* of the row to look at */
    GHashTable *depths; /* a tree label's key → its value in each row, or -1 */
    char number[24];
};

/* A label_lookup. Only a tree label's value, which is a number, does not outlive the next call. */
const char *row_labels_lookup(const char *key, void *row_labels);
void row_labels_clear(struct row_labels *labels);
typedef struct row_labels row_labels;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(row_labels, row_labels_clear)
