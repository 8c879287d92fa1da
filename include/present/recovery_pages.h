/* What forester has to say about a deletion's contents, a backup, and the journal. Each page function adds to a page.
 */
#pragma once

#include "client/apply/run.h"
#include "client/apply/safeguard.h"
#include "present/page.h"

/* By kind, with at most `most` lines for each, or a line that says that they are being read. */
void page_inventory(struct page *page, const struct inventory *inventory, guint most);
/* What they have gained since the last confirmation, if anything. */
void page_new_items(struct page *page, const struct run *run);
void markdown_inventory(GString *out, const struct inventory *inventory);
/* A sentence on the data that the plan destroys, or may; NULL if it is known to destroy none. */
char *irreversible_loss_warning(const struct run *run);
void page_backup(struct page *page, const struct backup *backup);

/* One line for an entry, below page_history_columns; its link is the id. Only a wide one has the context. */
void page_history_columns(struct page *page, bool wide);
void page_history_row(struct page *page, const struct entry *entry, bool wide);
void page_entry(struct page *page, const struct entry *entry);
/* For an undo of a change that another user made: who, and when. */
void page_other_author(struct page *page, const struct run *run);
/* Such as "change 7, Move web under shop, was interrupted after 1 of 3 parts". */
char *entry_interruption(const struct entry *entry);
bool entry_is_unfinished(const struct entry *entry);
/* The commands that finish and reverse it. `flags` choose its cluster. */
void page_ways_on(struct page *page, const struct entry *entry, const char *const *flags);
