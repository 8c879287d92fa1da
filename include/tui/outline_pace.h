/* Limits how often a large tree is laid out during a flood of moves. Laying it out takes milliseconds, which delays
 * keys. It is safe to wait, because a move does not free anything that the rows point to. */
#pragma once

#include "model/forest/forest.h"

struct outline_pace {
    struct forest *forest;
    guint64 seen;               /* the outline's revision after the last object */
    guint64 moves, moves_shown; /* how many of its revisions were moves, and how many of those are due on screen */
    guint timer;                /* while further moves wait */
};

void outline_pace_init(struct outline_pace *pace, struct forest *forest);
void outline_pace_clear(struct outline_pace *pace);
/* While this stays the same, so do the namespaces and the bad anchors, though not their places. */
guint64 outline_pace_members(const struct outline_pace *pace);
/* Changes when the rows are to be laid out again. */
guint64 outline_pace_revision(const struct outline_pace *pace);
