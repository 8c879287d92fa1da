/* What one namespace holds. */
#pragma once

#include "client/api/inventory.h"
#include "present/page.h"

struct inventory *resources_start(struct source *source, const char *namespace, void (*done)(void *data), void *data);
/* The contents must be done. */
void page_resources(struct page *page, const struct inventory *inventory);
