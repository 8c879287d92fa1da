#include "present/recoverable_run.h"

#include "client/apply/progress.h"
#include "client/apply/reviewed_items.h"
#include "present/draft_file.h"

static void vet(struct plan *plan, const struct forest *forest, void *data)
{
    const struct recoverable_run *recoverable = data;
    if (recoverable->title)
        text_replace(&plan->title, g_strdup(recoverable->title));
    if (recoverable->undo)
        undo_vet(recoverable->undo, plan, forest);
}

/* A draft that is applied again after its undo starts from its first step. */
static void forget_draft_progress(const struct undo *undo, const struct source *source)
{
    g_autofree char *path = undo->original ? draft_progress_path(undo->original, source) : NULL;
    if (path)
        progress_forget(path);
}

static void observe(const struct run *run, bool is_sending, void *data)
{
    struct recoverable_run *recoverable = data;
    recoverable->recording.backup =
        recoverable->backup && !recoverable->backup->error ? recoverable->backup->path : NULL;
    if (recoverable->undo && is_sending && !recoverable->recording.id)
        forget_draft_progress(recoverable->undo, run->source);
    recording_observe(&recoverable->recording, run, is_sending);
}

static enum recheck look_again(void *data)
{
    struct recoverable_run *recoverable = data;
    if (recoverable->gained)
        return RECHECK_CHANGED;
    if (!recoverable->holds_to_contents)
        return RECHECK_AS_REVIEWED;
    if (!recoverable->reread)
        recoverable->reread = inventory_start(recoverable->run->source, recoverable->inventory->namespaces, NULL, NULL);
    if (!recoverable->reread->is_done)
        return RECHECK_PENDING;
    g_autoptr(reviewed_items) confirmed = reviewed_items_of(recoverable->inventory);
    recoverable->gained = reviewed_items_excess(confirmed, recoverable->reread, COUNT_UNLISTED);
    if (!recoverable->gained)
        return RECHECK_AS_REVIEWED;
    inventory_free(recoverable->inventory);
    recoverable->inventory = g_steal_pointer(&recoverable->reread);
    return RECHECK_CHANGED;
}

static struct recoverable_run *start(struct source *source, struct journal *journal, const struct change *change,
                                     struct undo *undo, const char *title, struct run_options options)
{
    struct recoverable_run *recoverable = g_new(struct recoverable_run, 1);
    *recoverable = (struct recoverable_run){ .title = g_strdup(title),
                                             .undo = undo,
                                             .recording = { .journal = journal, .undo = undo } };
    options.hooks = (struct run_hooks){ vet, observe, look_again, recoverable };
    recoverable->run = run_new(source, change, options);
    return recoverable;
}

struct recoverable_run *recoverable_run_new(struct source *source, struct journal *journal, const struct change *change,
                                            struct run_options options)
{
    return start(source, journal, change, NULL, NULL, options);
}

/* As a draft, so that a step whose result holds counts as done, and nothing follows a step that fails. */
struct recoverable_run *recoverable_run_undoing(struct source *source, struct journal *journal, struct undo *undo,
                                                struct run_options options)
{
    options.is_draft = true;
    options.again = "Run forester undo";
    return start(source, journal, undo->steps, undo, undo->title, options);
}

struct recoverable_run *recoverable_run_finishing(struct source *source, struct journal *journal,
                                                  const struct entry *entry, GError **error)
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

void recoverable_run_free(struct recoverable_run *recoverable)
{
    if (!recoverable)
        return;
    recording_clear(&recoverable->recording, recoverable->run);
    run_free(recoverable->run);
    backup_free(recoverable->backup);
    inventory_free(recoverable->inventory);
    inventory_free(recoverable->reread);
    g_free(recoverable->gained);
    undo_free(recoverable->undo);
    g_free(recoverable->title);
    g_free(recoverable);
}

bool recoverable_run_update(struct recoverable_run *recoverable)
{
    const struct run *run = recoverable->run;
    const GPtrArray *deleted = run->plan && run->plan->deleted->len ? run->plan->deleted : NULL;
    if (recoverable->inventory && !inventory_is_of(recoverable->inventory, deleted))
        g_clear_pointer(&recoverable->inventory, inventory_free);
    if (deleted && !recoverable->inventory && !run->confirmed)
        recoverable->inventory = inventory_start(run->source, deleted, NULL, NULL);
    if (!recoverable->backup || recoverable->backed_up == run->generation)
        return false;
    bool had_file = recoverable->backup->is_done && !recoverable->backup->error;
    backup_withdraw(recoverable->backup);
    g_clear_pointer(&recoverable->backup, backup_free);
    return had_file;
}

bool recoverable_run_confirm(struct recoverable_run *recoverable, guint64 generation, bool holds_to_contents)
{
    if (!run_can_confirm(recoverable->run) || generation != recoverable->run->generation)
        return false;
    g_clear_pointer(&recoverable->reread, inventory_free);
    g_clear_pointer(&recoverable->gained, g_free);
    recoverable_run_update(recoverable);
    recoverable->holds_to_contents = holds_to_contents && recoverable->inventory && recoverable->inventory->is_done;
    return run_confirm(recoverable->run, generation);
}

void recoverable_run_back_up(struct recoverable_run *recoverable, const char *path)
{
    if (recoverable->backup)
        backup_withdraw(recoverable->backup);
    backup_free(recoverable->backup);
    recoverable->backup = backup_start(recoverable->run->source, recoverable->run->plan, path);
    recoverable->backed_up = recoverable->run->generation;
    recoverable->run->revision++;
}

bool recoverable_run_note_needless_undo(struct recoverable_run *recoverable)
{
    const struct plan *plan = recoverable->run->plan;
    bool is_needless =
        recoverable->undo && recoverable->run->phase >= RUN_REVIEW && plan && plan_allowed(plan) && !plan->writes->len;
    if (is_needless)
        recording_note_undone(&recoverable->recording);
    return is_needless;
}

guint64 recoverable_run_revision(const struct recoverable_run *recoverable)
{
    enum { STATES = 4 };
    return STATES * recoverable->run->revision + (recoverable->inventory && recoverable->inventory->is_done) +
           (recoverable->backup && recoverable->backup->is_done);
}

char *recoverable_run_take_trouble(struct recoverable_run *recoverable)
{
    g_autoptr(GError) status = g_steal_pointer(&recoverable->recording.journal_error);
    return status ? g_strconcat(status->message, "; going on, but a later forester may not be able to undo this", NULL)
                  : NULL;
}
