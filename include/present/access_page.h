/* Who has which role in which namespace. Each function adds to a page. */
#pragma once

#include "model/hnc/access.h"
#include "present/page.h"

/* Of one namespace. Links are those of access_link. */
void page_access(struct page *page, const struct ns *ns);

struct access_query {
    const char *subject; /* as for grant_admits, or NULL for everyone */
    const char *role;    /* as in struct grant, or NULL for any */
    const char *search;  /* as for grant_matches_search, or NULL */
    guint most_rows;
};

bool access_query_matches(struct access_query query, const struct grant *grant);

/* Of those namespaces, which are struct ns. */
void page_access_across(struct page *page, const struct forest *forest, const GPtrArray *namespaces,
                        struct access_query query);
/* What could not be read, if anything. */
void page_access_caveats(struct page *page, const struct forest *forest);

/* A link's parts. The first two are empty for a ClusterRoleBinding, and the last two are as in struct grant. */
enum { LINK_NAMESPACE, LINK_SOURCE, LINK_BINDING, LINK_ROLE, LINK_SUBJECT, LINK_PARTS };
/* NULL for a NULL link. */
GStrv access_link(const char *link);
