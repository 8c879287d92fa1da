/* What a sync would do, for a terminal and for a pull request. */
#pragma once

#include "client/source/source.h"
#include "model/forest/diagnostic.h"
#include "model/sync/sync.h"
#include "present/page.h"

struct diff {
    const struct git_sync *sync;
    const struct source *source;
    GPtrArray *remarks; /* the sync's findings and the mistakes in the files, the most serious first */
    guint gaps;         /* how many objects and files could not be judged */
};

/* Adds the sync's findings to the remarks, which it borrows. */
struct diff diff_of(const struct git_sync *sync, const struct source *source, GPtrArray *remarks, guint gaps);
guint diff_count(const struct diff *diff, enum level level);
/* Whether the sync changes anything or, without a base, the cluster has a source that the files lack. */
bool diff_differs(const struct diff *diff);

void page_diff(struct page *page, const struct diff *diff);
/* A comment that GitHub accepts, however large the change. */
char *diff_markdown(const struct diff *diff);
