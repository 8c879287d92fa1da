#include "tui/header.h"

#include "model/hnc/health.h"
#include "present/text.h"

enum { MOST_PARTS = 8, SHORTEST_NAMES = 12, READABLE_NAMES = 24 };

/* What is left out, in this order, when the bar is too narrow. */
enum brevity { IN_FULL, WITHOUT_VERSION, WITH_SHORT_COUNT, WITH_ONLY_ALARMS };

/* A part in ROLE_HEADER is text on the bar; one in any other role is a label. */
struct parts {
    struct {
        enum role role;
        char text[64];
    } items[MOST_PARTS];
    int count, width;
};

G_GNUC_PRINTF(3, 4) static void add(struct parts *parts, enum role role, const char *format, ...)
{
    char *text = parts->items[parts->count].text;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(text, sizeof parts->items[0].text, format, arguments);
    va_end(arguments);
    parts->items[parts->count++].role = role;
    parts->width += text_width(text) + (role == ROLE_HEADER ? 1 : 3);
}

static void add_connection(struct parts *parts, const struct source *source)
{
    g_autofree char *age = text_duration((g_get_real_time() - source->stale_since) / G_USEC_PER_SEC);
    if (!source->is_cluster)
        add(parts, ROLE_HEADER, "· %s", source->is_demo ? "example data" : "files");
    else if (!source->has_tree && source->needs_root)
        add(parts, ROLE_ERROR, "✗ name your namespace: forester NAMESPACE");
    else if (!source->has_tree && source->error)
        add(parts, ROLE_ERROR, "✗ not connected");
    else if (!source->has_tree)
        add(parts, ROLE_HEADER, "· ○ loading");
    else if (source->stale_since)
        add(parts, ROLE_ERROR, "✗ stale %s", age);
    else
        add(parts, ROLE_HEADER, "· ● live");
    if (source->forest->partial)
        add(parts, ROLE_HEADER, "· partial");
}

static void add_health(struct parts *parts, const struct session *session, enum brevity brevity)
{
    const struct source *source = session->source;
    if (!source->is_cluster || !source->has_tree || source->stale_since)
        return;
    struct health health = forest_health(source->forest);
    bool is_broken = source->webhook_down || health.state == HEALTH_BROKEN;
    const char *version = brevity == IN_FULL ? health.version : NULL;
    if (source->webhook_down)
        add(parts, ROLE_ERROR, "✗ HNC's webhook is down");
    else if (is_broken)
        add(parts, ROLE_ERROR, "✗ HNC %s", health.text);
    else if (!session->lagging && brevity < WITH_ONLY_ALARMS)
        add(parts, ROLE_HEADER, "· HNC %s%s%s", version ? version : "", version ? " " : "", health.text);
    if (session->lagging && (!is_broken || brevity < WITH_ONLY_ALARMS))
        add(parts, ROLE_WARNING, "! HNC is behind");
}

static void add_modes(struct parts *parts, const struct session *session)
{
    const struct draft *draft = session->draft;
    if (session->source->read_only)
        add(parts, ROLE_READ_ONLY, "read-only");
    if (draft && draft_refused_step(draft))
        add(parts, ROLE_ERROR, "DRAFT ✗ step %u", draft_refused_step(draft));
    else if (draft)
        add(parts, ROLE_DRAFT, "DRAFT %u step%s", draft->steps->len, plural(draft->steps->len));
}

static guint count_of_level(const GPtrArray *problems, enum level level)
{
    guint count = 0;
    EACH_ITEM (const struct diagnostic, problem, problems)
        count += problem->code->level == level;
    return count;
}

/* In a draft, an arrow leads to the count after its steps. */
static void add_count(struct parts *parts, const struct session *session, enum level level, enum role role)
{
    const GPtrArray *after_draft = session_preview(session) ? session_problems(session) : NULL;
    guint now = count_of_level(session->problems.found, level);
    guint after = after_draft ? count_of_level(after_draft, level) : now;
    if (after != now)
        add(parts, role, "%s %u → %u", level_glyph(level), now, after);
    else if (now)
        add(parts, role, "%s %u", level_glyph(level), now);
}

static void add_counts(struct parts *parts, const struct session *session, enum brevity brevity)
{
    if (!session->source->has_tree)
        return;
    size_t count = session_forest(session)->namespace_count;
    if (brevity >= WITH_SHORT_COUNT)
        add(parts, ROLE_HEADER, "%zu ns", count);
    else
        add(parts, ROLE_HEADER, "%zu namespace%s", count, plural(count));
    add_count(parts, session, LEVEL_ERROR, ROLE_ERROR);
    add_count(parts, session, LEVEL_WARNING, ROLE_WARNING);
}

static void put_parts(struct pen *pen, const struct parts *parts, enum role bar)
{
    for (int i = 0; i < parts->count; i++) {
        if (parts->items[i].role == ROLE_HEADER)
            pen_put(pen, bar, "%s", parts->items[i].text);
        else
            pen_label(pen, parts->items[i].role, "%s", parts->items[i].text);
        pen->x++;
    }
}

static void put_names(struct pen *pen, const struct source *source, int room)
{
    g_autofree char *user =
        source->user ? text_abridge(source->user, MAX(room / 3, room - (int)strlen(source->name))) : NULL;
    g_autofree char *name = text_abridge(source->name, room - (user ? text_width(user) : 0));
    pen_put(pen, ROLE_HEADER, " %s%s%s ", name, user ? " · " : "", user ? user : "");
}

void header_draw(const struct session *session, struct rect area)
{
    const struct source *source = session->source;
    int names_width = (int)(strlen(source->name) + (source->user ? strlen(source->user) : 0));
    struct parts left;
    struct parts right;
    int room = 0;
    for (enum brevity brevity = IN_FULL; brevity <= WITH_ONLY_ALARMS; brevity++) {
        left = right = (struct parts){ 0 };
        add_connection(&left, source);
        add_health(&left, session, brevity);
        add_modes(&left, session);
        add_counts(&right, session, brevity);
        room = area.width - left.width - right.width - (source->user ? 6 : 3);
        if (room >= MIN(names_width, READABLE_NAMES))
            break;
    }
    enum role bar = session->draft ? ROLE_DRAFT : ROLE_HEADER;
    struct pen pen = pen_at(area, 0);
    canvas_fill(area, ROLE_HEADER);
    put_names(&pen, source, MAX(room, SHORTEST_NAMES));
    put_parts(&pen, &left, ROLE_HEADER);
    /* The left keeps the context's colour even in a draft, since that colour may be what says "production". */
    rect_take_left(&area, pen.x - 1 - area.x);
    canvas_fill(area, bar);
    pen.x = MAX(pen.x, pen.end - right.width);
    put_parts(&pen, &right, bar);
}
