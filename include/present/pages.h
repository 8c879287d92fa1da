/* Pages about a namespace or a forest. Each function adds to a page. */
#pragma once

#include "model/base/names.h"
#include "model/hnc/problems.h"
#include "model/hnc/propagation.h"
#include "present/page.h"
#include "present/rows.h"

void page_overview(struct page *page, const struct ns *ns);
/* What is wrong with the row, out of the forest's problems, which may be NULL. With a `fix_key`, each fix that forester
 * can make is offered on that key, and is a link: the problem's identity. */
void page_status(struct page *page, const struct row *row, const GPtrArray *problems, const char *fix_key);
/* The managed labels and annotations, and where each comes from. */
void page_labels(struct page *page, const struct ns *ns, bool shows_empty);
/* The labels and annotations of the Namespace that HNC does not manage. */
void page_other_labels(struct page *page, const struct ns *ns);
/* Links are "RESOURCE/NAMESPACE/NAME" of the object. */
void page_objects(struct page *page, const struct ns *ns);
/* Links are "NAMESPACE/NAME/RESOURCE" of the limit. */
void page_quota(struct page *page, const struct ns *ns);
char *namespace_yaml(const struct ns *ns);

/* The modes, HNC's conditions, and what is known of the installation. Links are the resources' ids. */
void page_modes(struct page *page, const struct forest *forest);
/* Says that a resource could not be read, if so, and returns whether it did. */
bool page_why_unreadable(struct page *page, const struct forest *forest, const struct resource *resource);
/* Likewise for every resource. */
void page_unreadable_resources(struct page *page, const struct forest *forest);
void page_propagating_kinds(struct page *page, const struct forest *forest);
/* What was assumed or could not be read, if anything. */
void page_caveats(struct page *page, const struct forest *forest);
