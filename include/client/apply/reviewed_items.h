/* The contents of namespaces as a review showed them, to compare with a later reading. */
#pragma once

#include "client/api/inventory.h"

struct reviewed_items;

struct reviewed_items *reviewed_items_new(void);
struct reviewed_items *reviewed_items_of(const struct inventory *inventory);
void reviewed_items_free(struct reviewed_items *reviewed_items);
AUTO_FREE(reviewed_items, reviewed_items_free)

/* Each adds nothing if it is given a NULL. */
void reviewed_items_add_object(struct reviewed_items *reviewed_items, const char *namespace, const char *resource,
                               const char *name);
void reviewed_items_add_data_at_risk(struct reviewed_items *reviewed_items, const char *namespace, const char *pvc);
void reviewed_items_add_unlisted(struct reviewed_items *reviewed_items, const char *namespace, const char *what);

/* By default, new objects count unless they are derived, and so does data that is newly at risk. */
enum { COUNT_UNLISTED = 1, COUNT_CONTROLLED = 2 /* derived objects too */, IGNORE_NEW_OBJECTS = 4 };

/* In words, what the inventory has beyond the reviewed items; or NULL. */
char *reviewed_items_excess(const struct reviewed_items *reviewed_items, const struct inventory *inventory,
                            unsigned counted);
