/* How the labels of namespaces differ between two forests, tree labels included, and what that does to selectors. */
#pragma once

#include "model/forest/forest.h"

struct relabeling {
    const struct forest *before, *after;
    /* The names, borrowed, of those that exist in both forests and have other labels or other ancestors. */
    GPtrArray *namespaces;
    GHashTable *by_key;   /* for each label that may differ: NULL, or once it is known, the names where it does */
    GHashTable *holders;  /* for KEY and KEY=VALUE, the names that have that label in either forest */
    GHashTable *compared; /* struct rematch, by the text of the selectors */
    bool has_external;    /* so a tree label may name something that is not a namespace */
};

/* Only the Namespace objects and the parents of the namespaces that are named may differ. */
struct relabeling *relabeling_new(const struct forest *before, const struct forest *after, const GPtrArray *names);
void relabeling_free(struct relabeling *relabeling);
AUTO_FREE(relabeling, relabeling_free)

enum { MOST_NAMES_IN_A_WARNING = 20 };

/* The namespaces that some selectors start and stop matching, as names_text lists them. NULL for none. */
struct rematch {
    char *entering, *leaving;
};

/* `groups` is as in summary.h. The result lasts as long as the relabeling. */
const struct rematch *relabeling_compare(struct relabeling *relabeling, const cJSON *groups);

/* The keys of a set of strings, sorted and borrowed. */
GPtrArray *sorted_keys(GHashTable *set);
