/* Which program last set a namespace's parent and labels, as far as managedFields tell. */
#pragma once

#include "client/api/originals.h"
#include "present/page.h"

/* `read` is of ns_add_own_objects, and NULL while that is under way. */
void page_authors(struct page *page, const struct ns *ns, const struct originals *read);
/* Adds changedBy. */
void json_add_authors(cJSON *json, const struct ns *ns, const struct originals *read);
