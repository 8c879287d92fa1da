/* Short ordered lists of key and value. A list ends at a NULL key, and NULL is the empty list. */
#pragma once

#include "model/base/base.h"
#include "model/base/interned.h"

struct pair {
    interned *key;
    interned *value; /* NULL in a list of edits means "remove" */
};

/* NOLINTNEXTLINE(bugprone-macro-parentheses): name is declared here. */
#define EACH_PAIR(name, pairs) for (const struct pair *name = (pairs); name && name->key; name++)

size_t pairs_count(const struct pair *pairs);
/* Of duplicates the last one counts, as it does in HNC. */
const struct pair *pairs_find(const struct pair *pairs, const char *key);
const char *pairs_get(const struct pair *pairs, const char *key);
bool pairs_equal(const struct pair *a, const struct pair *b);

void pairs_append(struct pair **pairs, const char *key, const char *value);
void pairs_set(struct pair **pairs, const char *key, const char *value);
void pairs_remove(struct pair **pairs, const char *key);
void pairs_edit(struct pair **pairs, const struct pair *edits);
struct pair *pairs_copy(const struct pair *pairs);
void pairs_free(struct pair *pairs);
AUTO_FREE(pair, pairs_free)
/* Takes a list, and gives an equal one that others may hold too. It must stay as it is until it is dropped. */
struct pair *pairs_share(struct pair *pairs);
void pairs_drop_shared(struct pair *pairs);

/* As a JSON object, and as the list of key and value that HNC's specs use. */
cJSON *pairs_to_map(const struct pair *pairs);
cJSON *pairs_to_list(const struct pair *pairs);
