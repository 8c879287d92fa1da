/* The journal's changes to this cluster, with the keys to undo, finish and restore them. */
#include "tui/list.h"

#include "client/apply/backup_file.h"
#include "client/apply/undo.h"
#include "model/base/matching.h"
#include "present/recovery_pages.h"
#include "tui/editing.h"

enum { STEPS_SHOWN = 4 };

static bool mentions(const struct entry *entry, const char *sought)
{
    EACH_ITEM (const char, step, entry->steps)
        if (contains_ignoring_case(step, sought))
            return true;
    return false;
}

static void add_remarks(struct page *page, const struct entry *entry)
{
    for (guint i = 1; i < MIN(entry->steps->len, STEPS_SHOWN); i++)
        page_remark(page, ROLE_DIM, "%s", (const char *)entry->steps->pdata[i]);
    if (entry->backup)
        page_remark(page, ROLE_DIM, "Backup: %s", entry->backup);
    if (entry_is_unfinished(entry))
        page_remark(page, ROLE_WARNING, "It was interrupted. Press f to finish it%s.",
                    entry_count_parts(entry, PART_UNWRITTEN) < entry->parts->len ? ", or Enter to undo it" : "");
}

static void build(struct page *page, struct app *app, const char *sought)
{
    const GPtrArray *entries = session_history(app->session, false);
    struct cluster_identity here = source_identity(app->session->source);
    guint shown = 0;
    guint elsewhere = 0;
    for (guint i = entries->len; i-- > 0;) {
        const struct entry *entry = entries->pdata[i];
        bool belongs = entry->error_text || entry_is_from(entry, here);
        elsewhere += !belongs;
        if (!belongs || (sought && !mentions(entry, sought)))
            continue;
        if (!shown++)
            page_history_columns(page, false);
        page_history_row(page, entry, false);
        add_remarks(page, entry);
    }
    if (!shown)
        page_line(page, ROLE_DIM, sought ? "No change matches." : "No change has been made here yet.");
    page_gap(page);
    if (elsewhere)
        page_line(page, ROLE_DIM, "forester history also lists %u change%s to other clusters.", elsewhere,
                  plural(elsewhere));
}

/* An id of 0 stands for the latest. */
static void review_undo(struct app *app, guint id)
{
    struct session *session = app->session;
    if (!session->source->has_tree) {
        app_say(app, ROLE_WARNING, "The cluster has not been read yet.");
        return;
    }
    g_autoptr(GError) error = NULL;
    const GPtrArray *entries = session_history(session, true);
    struct undo *undo = undo_new(entries, id, source_identity(session->source), &error);
    if (undo)
        review_start(app, (struct run_request){ .undo = undo });
    else
        app_say(app, ROLE_WARNING, "%s%s", error->message, !id && entries->len ? " · H shows the history" : "");
}

void undo_latest(struct view *view)
{
    review_undo(view->app, 0);
}

static const struct entry *selected(const struct view *view)
{
    const char *link = list_selection(view);
    return link ? entries_find(session_history(view->app->session, false), (guint)g_ascii_strtoull(link, NULL, 10))
                : NULL;
}

static void undo_selected(struct view *view)
{
    if (selected(view))
        review_undo(view->app, selected(view)->id);
}

static bool can_finish(const struct view *view)
{
    return selected(view) && entry_is_unfinished(selected(view));
}

static void finish(struct view *view)
{
    const struct entry *entry = selected(view);
    if (!can_finish(view)) {
        app_say(view->app, ROLE_TEXT, "This change was not interrupted, so there is nothing to finish.");
        return;
    }
    if (entry->undoes) {
        review_undo(view->app, entry->undoes);
        return;
    }
    review_start(view->app, (struct run_request){ .unfinished = entry });
}

static bool has_backup(const struct view *view)
{
    return selected(view) && selected(view)->backup;
}

static void restore(struct view *view)
{
    if (!has_backup(view)) {
        app_say(view->app, ROLE_TEXT, "This change has no backup.");
        return;
    }
    g_autoptr(GPtrArray) steps = backup_file_restore(selected(view)->backup);
    source_discover(view->app->session->source);
    review_start(view->app, (struct run_request){ .steps = steps });
}

/* clang-format off */
const struct action history_actions[] = {
    { "reverse", { INPUT_ENTER, 'u' }, "Undo this change", "undo this one", .writes = true, .run = undo_selected },
    { "finish", { 'f' }, "Finish an interrupted change", "finish", .writes = true, .run = finish, .is_offered = can_finish },
    { "restore", { 'r' }, "Restore the backup of this change", "restore backup", .writes = true, .run = restore, .is_offered = has_backup },
    { 0 },
};
/* clang-format on */

void history_open(struct view *view)
{
    static const struct list_type type = { "History, newest first", .actions = history_actions,
                                           .build_matching = build };
    session_history(view->app->session, true);
    list_open(view->app, &type, NULL);
}
