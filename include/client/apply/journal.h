/* The record of changes: one file for each, which is only ever added to. Whatever cannot be written to the disk is
 * still kept in memory, so that this process can undo it. */
#pragma once

#include "client/apply/entry.h"

enum { JOURNAL_MOST_ENTRIES = 1000, JOURNAL_MOST_MIB = 16 };

struct journal;

/* The user's own, of which a process has one. */
struct journal *journal_of_user(void);
/* One that is never stored, for changes to files. */
struct journal *journal_in_memory(void);
/* Leaves the user's own alone. */
void journal_release(struct journal *journal);

/* Returns the new entry's id, even if it sets an error. */
guint journal_begin(struct journal *journal, const cJSON *header, GError **error);
/* Sets an error only the first time that an entry fails to be stored. */
void journal_add(struct journal *journal, guint id, const cJSON *line, GError **error);
/* With `needs_notice`, it stays among the unnoticed ones. */
void journal_end(struct journal *journal, guint id, bool needs_notice);

/* Grows with whatever this process records. */
guint64 journal_revision(const struct journal *journal);
/* Both give struct entry, oldest first. The error says why the stored ones are missing. */
GPtrArray *journal_entries(const struct journal *journal, GError **error);
/* The interrupted changes of a cluster that nobody has been told of. */
GPtrArray *journal_unnoticed(const struct journal *journal, struct cluster_identity here);
void journal_mark_noticed(const struct journal *journal, const GPtrArray *entries);
const struct entry *entries_find(const GPtrArray *entries, guint id);
