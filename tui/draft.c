#include "tui/draft.h"

#include "client/apply/progress.h"
#include "model/plan/engine.h"
#include "present/draft_file.h"
#include "present/plan_pages.h"

#include <time.h>

enum { REPLAN_AFTER_MS = 50, REPLAN_REST_FACTOR = 20 };

struct draft *draft_new(struct source *source)
{
    struct draft *draft = g_new0(struct draft, 1);
    draft->source = source;
    draft->steps = steps_new();
    draft->preview = preview_new(source->forest);
    return draft;
}

void draft_free(struct draft *draft)
{
    if (!draft)
        return;
    g_clear_handle_id(&draft->timer, g_source_remove);
    problem_watch_clear(&draft->problems);
    preview_free(draft->preview);
    plan_free(draft->plan);
    g_ptr_array_unref(draft->steps);
    g_free(draft->path);
    g_free(draft);
}

static guint64 source_state(const struct source *source)
{
    return source->revision + source->forest->revision;
}

static struct plan *plan_of(struct source *source, const GPtrArray *steps)
{
    g_autoptr(GPtrArray) changes = steps_changes(steps);
    EACH_ITEM (const struct change, part, changes)
        source_want(source, change_resource(part, source->forest));
    g_autofree char *progress = progress_path(source, steps);
    struct plan_options options = { .is_draft = true, .keeps_preview = true };
    options.begun = progress ? progress_read(progress) : 0;
    return plan_steps(source->forest, steps, options);
}

void draft_replan(struct draft *draft)
{
    clock_t started = clock();

    guint generation = draft->preview->generation;
    plan_free(draft->plan);
    draft->plan = draft->steps->len ? plan_of(draft->source, draft->steps) : NULL;
    draft->affected = draft->plan ? plan_namespaces_affected(draft->plan, draft->source->forest) : 0;
    preview_show(draft->preview, draft->plan);
    if (draft->preview->generation != generation)
        problem_watch_clear(&draft->problems);
    draft->planned_for = source_state(draft->source);
    draft->planning_took = (gint64)(clock() - started) * 1000 / CLOCKS_PER_SEC;
    draft->revision++;
    g_clear_handle_id(&draft->timer, g_source_remove);
}

static gboolean replan_on_time(void *data)
{
    struct draft *draft = data;
    draft->timer = 0;
    draft_replan(draft);
    return G_SOURCE_REMOVE;
}

void draft_update(struct draft *draft, const char *const *roots)
{
    /* In a busy cluster, a long draft must not use all the CPU time. */
    if (!draft->timer && draft->planned_for != source_state(draft->source))
        draft->timer = g_timeout_add((guint)MAX(REPLAN_AFTER_MS, draft->planning_took * REPLAN_REST_FACTOR),
                                     replan_on_time, draft);
    problem_watch_update(&draft->problems, draft->preview->forest, roots);
}

static void note_edit(struct draft *draft)
{
    draft->is_unsaved = draft->steps->len > 0;
    draft_replan(draft);
}

void draft_add(struct draft *draft, const GPtrArray *steps)
{
    steps_extend(draft->steps, steps);
    note_edit(draft);
}

void draft_drop(struct draft *draft, guint index)
{
    g_ptr_array_remove_index(draft->steps, index);
    note_edit(draft);
}

void draft_shift(struct draft *draft, guint index, guint to)
{
    g_ptr_array_insert(draft->steps, (int)to, g_ptr_array_steal_index(draft->steps, index));
    note_edit(draft);
}

guint draft_refused_step(const struct draft *draft)
{
    return draft->plan && !plan_allowed(draft->plan) ? draft->plan->steps->len : 0;
}

const struct change *draft_change_at(const struct draft *draft, guint index)
{
    const struct step *step = item_at(draft->steps, index);
    return step ? step->change : NULL;
}
