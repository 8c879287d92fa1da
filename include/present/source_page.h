/* One source object: where its copies are, and what uses it. */
#pragma once

#include "model/plan/impact.h"
#include "present/page.h"

/* The object of a link of page_objects, or NULL if it no longer exists. */
const struct object *linked_object(const struct forest *forest, const char *link);
/* With every namespace named, which the Propagation tab has no room for. */
void page_delivery(struct page *page, const struct forest *forest, const struct object *source);
/* Adds a table row, which begins with the label. */
void page_usage(struct page *page, const char *label, const struct usage *usage);
