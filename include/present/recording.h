/* Puts a run into the journal: all that it is about to do before its first write, and then what comes of it. */
#pragma once

#include "client/apply/run.h"
#include "present/undo.h"

/* The owner sets the first three, and zeroes the rest. */
struct recording {
    struct journal *journal;
    const struct undo *undo; /* or NULL */
    const char *backup;      /* its path, or NULL */

    guint id;              /* 0 until something is sent */
    bool is_stored;        /* its beginning is on the disk */
    GError *journal_error; /* why the journal lacks it; the owner may take this */
    struct open_entry *entry;
};

/* As struct run_hooks has it. */
void recording_observe(struct recording *recording, const struct run *run, bool is_sending);
/* For an undo that finds nothing left to do. */
void recording_note_undone(struct recording *recording);
/* Ends the entry of a run that is given up before it is over. */
void recording_clear(struct recording *recording, const struct run *run);
