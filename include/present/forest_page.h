/* Pages about the whole forest. */
#pragma once

#include "present/pages.h"

/* HNC's health, and what is known of its installation. */
void page_health(struct page *page, const struct forest *forest);
/* The parts of HNC whose health could not be checked, if any. */
void page_unchecked_health(struct page *page, const struct forest *forest);
