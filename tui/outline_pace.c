#include "tui/outline_pace.h"

enum { LARGE_FOREST = 1000, MOVES_SHOWN_EVERY_MS = 250 };

static gboolean show_moves(void *data)
{
    struct outline_pace *pace = data;
    if (pace->moves_shown == pace->moves)
        pace->timer = 0;
    pace->moves_shown = pace->moves;
    return pace->timer != 0;
}

static void observe(const struct object *old, const struct object *now, void *data)
{
    struct outline_pace *pace = data;
    const struct resource *resource = (now ? now : old)->resource;
    guint64 revision = forest_outline_revision(pace->forest);
    bool is_move = resource == &HIERARCHIES || (resource == &NAMESPACES && old && now);
    bool waits = is_move && revision == pace->seen + 1 && pace->forest->namespace_count >= LARGE_FOREST;
    pace->seen = revision;
    pace->moves += waits;
    if (!waits || pace->timer)
        return;
    pace->moves_shown = pace->moves;
    pace->timer = g_timeout_add(MOVES_SHOWN_EVERY_MS, show_moves, pace);
}

void outline_pace_init(struct outline_pace *pace, struct forest *forest)
{
    *pace = (struct outline_pace){ .forest = forest, .seen = forest_outline_revision(forest) };
    forest_observe(forest, observe, pace);
}

void outline_pace_clear(struct outline_pace *pace)
{
    forest_unobserve(pace->forest, pace);
    g_clear_handle_id(&pace->timer, g_source_remove);
}

guint64 outline_pace_members(const struct outline_pace *pace)
{
    return forest_outline_revision(pace->forest) - pace->moves;
}

guint64 outline_pace_revision(const struct outline_pace *pace)
{
    return outline_pace_members(pace) + pace->moves_shown;
}
