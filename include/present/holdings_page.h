/* What one namespace holds. */
#pragma once

#include "client/recovery/contents.h"
#include "present/page.h"

struct contents *holdings_start(struct source *source, const char *namespace, void (*done)(void *data), void *data);
/* The contents must be done. */
void page_holdings(struct page *page, const struct contents *contents);
