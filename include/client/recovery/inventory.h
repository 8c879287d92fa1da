/* What a review said of the contents of namespaces, to hold a later reading against. */
#pragma once

#include "client/recovery/contents.h"

struct inventory;

struct inventory *inventory_new(void);
struct inventory *inventory_of(const struct contents *contents);
void inventory_free(struct inventory *inventory);
AUTO_FREE(inventory, inventory_free)

/* Each adds nothing if it is given a NULL. */
void inventory_add_object(struct inventory *inventory, const char *namespace, const char *resource, const char *name);
void inventory_add_data_at_risk(struct inventory *inventory, const char *namespace, const char *claim);
void inventory_add_unlisted(struct inventory *inventory, const char *namespace, const char *what);

/* What else counts, besides new objects that no controller owns and data that is newly at risk. */
enum { COUNT_UNLISTED = 1, COUNT_CONTROLLED = 2 };

/* In words, what a deletion would take beyond the inventory; or NULL. */
char *inventory_excess(const struct inventory *inventory, const struct contents *contents, unsigned counted);
