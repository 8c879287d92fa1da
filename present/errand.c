#include "present/errand.h"

#include "present/draft_file.h"

static void vet(struct plan *plan, const struct forest *forest, void *data)
{
    const struct errand *errand = data;
    if (errand->title)
        text_replace(&plan->title, g_strdup(errand->title));
    if (errand->undo)
        undo_vet(errand->undo, plan, forest);
}

static void observe(const struct run *run, bool is_sending, void *data)
{
    struct errand *errand = data;
    errand->recording.backup = errand->backup && !errand->backup->error ? errand->backup->path : NULL;
    recording_observe(&errand->recording, run, is_sending);
}

static struct errand *start(struct source *source, struct journal *journal, const struct change *change,
                            struct undo *undo, const char *title, struct run_options options)
{
    struct errand *errand = g_new(struct errand, 1);
    *errand =
        (struct errand){ .title = g_strdup(title), .undo = undo, .recording = { .journal = journal, .undo = undo } };
    options.hooks = (struct run_hooks){ vet, observe, errand };
    errand->run = run_new(source, change, options);
    return errand;
}

struct errand *errand_new(struct source *source, struct journal *journal, const struct change *change,
                          struct run_options options)
{
    return start(source, journal, change, NULL, NULL, options);
}

/* As a draft, so that a step whose result holds counts as done, and nothing follows a step that fails. */
struct errand *errand_undoing(struct source *source, struct journal *journal, struct undo *undo,
                              struct run_options options)
{
    options.is_draft = true;
    options.again = "Run forester undo";
    return start(source, journal, undo->steps, undo, undo->title, options);
}

struct errand *errand_finishing(struct source *source, struct journal *journal, const struct entry *entry,
                                GError **error)
{
    g_autoptr(change) steps = entry_change(entry, error);
    if (!steps)
        return NULL;
    g_autofree char *title = g_strdup_printf("Finish change %u: %s", entry->id, entry->title);
    g_autofree char *progress = change_next_step(steps) || steps->like ? draft_progress_path(steps, source) : NULL;
    return start(
        source, journal, steps, NULL, title,
        (struct run_options){ .is_draft = true, .progress_file = progress, .again = "Press f in the history" });
}

void errand_free(struct errand *errand)
{
    if (!errand)
        return;
    recording_clear(&errand->recording, errand->run);
    run_free(errand->run);
    backup_free(errand->backup);
    contents_free(errand->contents);
    undo_free(errand->undo);
    g_free(errand->title);
    g_free(errand);
}

bool errand_update(struct errand *errand)
{
    const struct run *run = errand->run;
    const GPtrArray *deleted = run->plan && run->plan->deleted->len ? run->plan->deleted : NULL;
    if (errand->contents && !contents_are_of(errand->contents, deleted))
        g_clear_pointer(&errand->contents, contents_free);
    if (deleted && !errand->contents && !run->confirmed)
        errand->contents = contents_start(run->source, deleted, NULL, NULL);
    if (!errand->backup || errand->backed_up == run->edition)
        return false;
    bool had_file = errand->backup->is_done && !errand->backup->error;
    backup_withdraw(errand->backup);
    g_clear_pointer(&errand->backup, backup_free);
    return had_file;
}

void errand_back_up(struct errand *errand, const char *path)
{
    if (errand->backup)
        backup_withdraw(errand->backup);
    backup_free(errand->backup);
    errand->backup = backup_start(errand->run->source, errand->run->plan, path);
    errand->backed_up = errand->run->edition;
    errand->run->revision++;
}

bool errand_note_needless_undo(struct errand *errand)
{
    const struct plan *plan = errand->run->plan;
    bool is_needless =
        errand->undo && errand->run->phase >= RUN_REVIEW && plan && plan_allowed(plan) && !plan->writes->len;
    if (is_needless)
        recording_note_undone(&errand->recording);
    return is_needless;
}

guint64 errand_revision(const struct errand *errand)
{
    enum { STATES = 4 };
    return STATES * errand->run->revision + (errand->contents && errand->contents->is_done) +
           (errand->backup && errand->backup->is_done);
}

char *errand_take_trouble(struct errand *errand)
{
    g_autoptr(GError) trouble = g_steal_pointer(&errand->recording.trouble);
    return trouble
               ? g_strconcat(trouble->message, "; going on, but a later forester may not be able to undo this", NULL)
               : NULL;
}
