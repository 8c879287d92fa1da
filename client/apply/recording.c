#include "client/apply/recording.h"

#include "client/apply/progress.h"
#include "client/apply/safeguard.h"
#include "client/apply/undo.h"
#include "client/config/command_line.h"
#include "model/base/json.h"

/* An open entry. It has only the plan's parts that write. */
struct recording {
    guint part, number; /* the next one to account for, in the plan and in the entry */
    bool has_begun;     /* its `begun` line has been written */
    bool has_noted_undone;
    GHashTable *awaited_names; /* namespaces being created, each with the UID of the one that had its name, or NULL */
};

static void note_uid(cJSON *uids, GHashTable *seen, const struct forest *forest, const char *name)
{
    const struct ns *ns = name ? forest_namespace(forest, name) : NULL;
    if (ns && g_hash_table_add(seen, (char *)ns->name))
        json_add_text(uids, name, ns->self->uid);
}

static bool deletes_object(const struct plan *plan, const struct part *part)
{
    for (guint i = part->first_write; i < part->first_write + part->write_count; i++)
        if (((const struct write *)plan->writes->pdata[i])->verb == WRITE_DELETE)
            return true;
    return false;
}

static void add_parts(cJSON *header, const struct run *run)
{
    cJSON *parts = cJSON_AddArrayToObject(header, "parts");
    cJSON *uids = cJSON_AddObjectToObject(header, "uids");
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    EACH_ITEM (const struct part, part, run->plan->parts) {
        if (!part->write_count)
            continue;
        g_autofree char *words = step_words(part->change);
        g_autoptr(GPtrArray) back = g_ptr_array_new_with_free_func(g_free);
        note_uid(uids, seen, run->source->forest, part->change->parent);
        for (const struct change *each = part->inverse; each; each = each->next) {

            g_ptr_array_add(back, step_words(each));
            note_uid(uids, seen, run->source->forest, each->namespace);
            note_uid(uids, seen, run->source->forest, each->parent);
        }
        cJSON *item = json_append_object(parts);
        json_add_text(item, "step", words);
        json_add_names(item, "undo", back);
        cJSON_AddNumberToObject(item, "writes", part->write_count);
        if (deletes_object(run->plan, part))
            cJSON_AddTrueToObject(item, "needsObjects");
        if (run->request.undo && part->step < run->request.undo->origins->len)
            cJSON_AddNumberToObject(item, "reverses", g_array_index(run->request.undo->origins, guint, part->step));
    }
}

static GError **first_error(struct run *run)
{
    return run->journal_error ? NULL : &run->journal_error;
}

/* A draft that is applied again after its undo starts from its first step. */
static void forget_draft_progress(const struct run *run)
{
    const GPtrArray *original = run->request.undo->original;
    g_autofree char *path = original ? progress_path(run->source, original) : NULL;
    if (path)
        progress_forget(path);
}

static void begin(struct run *run)
{
    struct cluster_identity here = source_identity(run->source);
    const struct backup *backup = safeguard_saved_backup(run);
    if (run->request.undo)
        forget_draft_progress(run);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%FT%TZ");
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func(g_free);
    EACH_ITEM (const struct step, step, run->steps)
        g_ptr_array_add(steps, step_words(step->change));
    g_autoptr(cJSON) header = cJSON_CreateObject();
    const char *texts[][2] = {
        { "apiVersion", JOURNAL_VERSION }, { "kind", "Change" },          { "time", time },
        { "context", run->source->name },  { "server", here.server },     { "cluster", here.cluster },
        { "user", run->source->user },     { "title", run->plan->title }, { "backup", backup ? backup->path : NULL }
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        json_add_text(header, texts[i][0], texts[i][1]);
    if (run->request.undo)
        cJSON_AddNumberToObject(header, "undoes", run->request.undo->id);
    json_add_names(header, "steps", steps);
    json_add_names(header, "losses", run->plan->losses);
    add_parts(header, run);
    g_autoptr(GPtrArray) unnoticed = journal_unnoticed(run->request.journal, here);
    journal_mark_noticed(run->request.journal, unnoticed); /* a new change ends the reminders about interrupted ones */
    run->recording = g_new0(struct recording, 1);
    run->recording->awaited_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    run->journal_id = journal_begin(run->request.journal, header, first_error(run));
    run->is_journaled = !run->journal_error;
}

/* Takes the line. */
static void add_line(struct run *run, guint id, cJSON *line)
{
    journal_add(run->request.journal, id, line, first_error(run));
    cJSON_Delete(line);
}

static cJSON *state_line(const struct recording *recording, enum part_state state)
{
    cJSON *line = cJSON_CreateObject();
    cJSON_AddNumberToObject(line, "part", recording->number);
    json_add_text(line, "state", part_state_names[state]);
    return line;
}

static void begin_part(struct run *run, const struct change *change)
{
    struct recording *recording = run->recording;
    const struct ns *ns =
        change_has(change, CREATES_NAMESPACE) ? forest_namespace(run->source->forest, change->namespace) : NULL;
    cJSON *line = state_line(recording, PART_BEGUN);
    if (change_has(change, CREATES_NAMESPACE) && (!ns || ns->self->deleting)) {
        g_hash_table_insert(recording->awaited_names, g_strdup(change->namespace), g_strdup(ns ? ns->self->uid : NULL));
        cJSON_AddNullToObject(json_section(line, "uids"), change->namespace);
    }
    recording->has_begun = true;
    add_line(run, run->journal_id, line);
}

static void note_new_uids(struct run *run, const struct forest *forest)
{
    g_autoptr(cJSON) line = cJSON_CreateObject();
    GHashTableIter each;
    void *name, *former_uid;
    for (g_hash_table_iter_init(&each, run->recording->awaited_names);
         g_hash_table_iter_next(&each, &name, &former_uid);) {
        const struct ns *ns = forest_namespace(forest, name);
        if (ns && ns->self->uid && !same(ns->self->uid, former_uid)) {
            json_add_text(json_section(line, "uids"), ns->name, ns->self->uid);
            g_hash_table_iter_remove(&each);
        }
    }
    if (line->child)
        add_line(run, run->journal_id, g_steal_pointer(&line));
}

/* Of a part for which something was sent. Unless the server refused, even a write that failed may have been made. */
static enum part_state state_of(const struct run *run, const struct part *part)
{
    guint written = run_count_written(run, part->first_write, part->write_count);
    if (written == part->write_count)
        return PART_WRITTEN;
    return !run->attempts || (!written && run->end == RUN_REFUSED) ? PART_UNWRITTEN : PART_BEGUN;
}

static void account_up_to(struct run *run, guint end)
{
    for (struct recording *recording = run->recording; recording->part < end; recording->part++) {
        const struct part *part = run->plan->parts->pdata[recording->part];
        if (recording->has_begun && state_of(run, part) != PART_BEGUN)
            add_line(run, run->journal_id, state_line(recording, state_of(run, part)));
        recording->has_begun = false;
        recording->number += part->write_count > 0;
    }
}

static void end(struct run *run, const char *outcome)
{
    cJSON *line = cJSON_CreateObject();
    json_add_text(line, "outcome", outcome);
    add_line(run, run->journal_id, line);
    journal_end(run->request.journal, run->journal_id, same(outcome, "interrupted"));
    g_hash_table_unref(run->recording->awaited_names);
    g_clear_pointer(&run->recording, g_free);
}

static void note_undone(struct run *run)
{
    cJSON *line = cJSON_CreateObject();
    cJSON_AddNumberToObject(line, "undoneBy", run->journal_id);
    add_line(run, run->request.undo->id, line);
}

static bool has_steps(const struct entry *entry, const GPtrArray *steps)
{
    bool equal = entry->steps->len == steps->len;
    for (guint i = 0; equal && i < steps->len; i++) {
        g_autofree char *words = step_words(((const struct step *)steps->pdata[i])->change);
        equal = same(words, entry->steps->pdata[i]);
    }
    return equal;
}

void recording_note_nothing_left(struct run *run)
{
    if (!run->request.journal)
        return;
    if (run->request.undo)
        note_undone(run);
    g_autoptr(GPtrArray) entries = run->lag ? NULL : journal_entries(run->request.journal, NULL);
    EACH_ITEM (const struct entry, entry, entries) {
        if (!same(entry->outcome, "interrupted") || entry->is_undone ||
            !entry_is_from(entry, source_identity(run->source)) || !has_steps(entry, run->steps))
            continue;
        cJSON *line = cJSON_CreateObject();
        cJSON_AddTrueToObject(line, "finished");
        add_line(run, entry->id, line);
    }
}

static const struct part *part_being_written(const struct run *run)
{
    return run->plan->parts->pdata[((const struct write *)run->plan->writes->pdata[run->position])->part];
}

/* Takes the value. */
static void add_write_line(struct run *run, const char *key, cJSON *value)
{
    cJSON *line = cJSON_CreateObject();
    cJSON_AddNumberToObject(line, "part", run->recording->number);
    cJSON_AddNumberToObject(line, "write", run->position - part_being_written(run)->first_write);
    cJSON_AddItemToObject(line, key, value);
    add_line(run, run->journal_id, line);
}

void recording_note_sending(struct run *run, cJSON *records)
{
    if (!run->request.journal)
        return;
    if (!run->recording)
        begin(run);
    account_up_to(run, ((const struct write *)run->plan->writes->pdata[run->position])->part);
    note_new_uids(run, run->source->forest);
    if (!run->recording->has_begun)
        begin_part(run, part_being_written(run)->change);
    if (records)
        add_write_line(run, "objects", records);
}

void recording_note_answer(struct run *run, const struct api_result *result)
{
    const struct write *write = run->plan->writes->pdata[run->position];
    const char *uid = json_text(json_get(result->json, "metadata"), "uid");
    if (result->status == API_ACCEPTED && uid && !write->base)
        add_write_line(run, "uid", cJSON_CreateString(uid));
    else if (result->status != API_ACCEPTED && result->status != API_LOST)
        add_write_line(run, "objects", cJSON_CreateArray());
}

void recording_note_phase(struct run *run)
{
    struct recording *recording = run->recording;
    if (!recording)
        return;
    account_up_to(run, run->plan->parts->len);
    note_new_uids(run, run->source->forest);
    if (run->request.undo && !recording->has_noted_undone && run_is_all_written(run)) {
        recording->has_noted_undone = true;
        note_undone(run);
    }
    if (!run->attempts) /* its first write met a newer version, and it is planned again */
        end(run, "refused");
    else if (run->phase == RUN_OVER)
        end(run, run->interrupted && !run_is_all_written(run) ? "interrupted" : run_end_name(run->end));
}

void recording_abandon(struct run *run)
{
    if (run->recording) {
        note_new_uids(run, run->source->forest);
        end(run, run_is_all_written(run) ? "unconfirmed" : "interrupted");
    }
}
