/* How the labels of namespaces differ between two forests, tree labels included, and what that does to selectors. */
#pragma once

#include "model/forest/forest.h"

struct relabeling {
    const struct forest *before, *after;
    /* The names, borrowed, of those that exist in both forests and have other labels or other ancestors. */
    GPtrArray *namespaces;
    GHashTable *by_key; /* for each label that may differ: NULL, or once it is known, the names where it does */
};

/* Only the Namespace objects and the parents of the namespaces that are named may differ. */
struct relabeling *relabeling_new(const struct forest *before, const struct forest *after, const GPtrArray *names);
void relabeling_free(struct relabeling *relabeling);
AUTO_FREE(relabeling, relabeling_free)

/* Given a JSON array of LabelSelectors, adds the names of the namespaces that one of them matches only afterwards to
 * `entering`, and those that one matches only before to `leaving`. */
void relabeling_compare(struct relabeling *relabeling, const cJSON *selectors, GHashTable *entering,
                        GHashTable *leaving);
