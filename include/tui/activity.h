/* The recent changes in a forest, by anyone, in words. */
#pragma once

#include "model/forest/forest.h"
#include "present/page.h"

struct activity;

struct activity *activity_new(void);
void activity_free(struct activity *activity);

/* Records an object's change. One of the two may be NULL. */
void activity_observe(struct activity *activity, const struct forest *forest, const struct object *old,
                      const struct object *now);
void activity_note_own(struct activity *activity, enum role role, const char *text);
/* The newest first; only those that contain `sought`, unless that is NULL. */
void page_activity(struct page *page, const struct activity *activity, guint most, const char *sought);
