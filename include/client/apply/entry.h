/* One change in the journal. It is stored as lines of JSON: a header, and then what came of it. docs/recovery.md
 * describes them. */
#pragma once

#include "client/source/source.h"

#define JOURNAL_VERSION "forester/v1"

enum part_state {
    PART_UNWRITTEN,
    PART_BEGUN, /* any of its writes may have been made */
    PART_WRITTEN,
};

extern const char *const part_state_names[];

/* What a step does to one namespace, in command words. */
struct entry_part {
    const char *words;
    const cJSON *undo; /* a list of words */
    guint writes;
    bool needs_records; /* its commands alone would restore an object differently */
    GPtrArray *records; /* for each write so far, a JSON array of records (model/plan/records.h); or NULL */
    int reverses;       /* in an undo, which part of the other change; else -1 */
    enum part_state state;
};

/* Any text may be NULL. */
struct entry {
    guint id;
    const char *error_text; /* why it cannot be read, in which case nothing else is known */
    const char *time, *context, *server, *cluster, *user, *title, *backup;
    GPtrArray *steps, *losses; /* texts */
    GArray *parts;
    GHashTable *uids; /* by namespace, as the change left them; NULL for one that it was about to make */
    guint undoes;     /* the change that it undoes, or 0 */
    bool is_undone;
    guint undone_by;        /* 0 if nothing was left to do */
    bool is_finished;       /* every part is written: by it, or by a later change with the same steps */
    guint finished_by;      /* that later change, or 0 */
    bool may_not_be_latest; /* a later change could not be recorded */
    const char *outcome;
    bool has_ended, is_running;
    cJSON *lines;
};

/* A header as its line, which ends in a checksum. */
char *entry_header_line(const cJSON *header);
struct entry *entry_parse(guint id, const char *text);
void entry_free(struct entry *entry);
AUTO_FREE(entry, entry_free)

guint entry_count_parts(const struct entry *entry, enum part_state state);

/* Which cluster a source is. Both are NULL for files. */
struct cluster_identity {
    const char *server;
    const char *cluster; /* the UID of kube-system; NULL if that cannot be seen */
};

struct cluster_identity source_identity(const struct source *source);
bool entry_is_from(const struct entry *entry, struct cluster_identity here);
