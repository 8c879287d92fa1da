#include "present/recording.h"

#include "model/base/json.h"
#include "present/spelling.h"

/* An open entry. It has only the plan's parts that write. */
struct open_entry {
    guint part, number; /* the next one to account for, in the plan and in the entry */
    bool has_begun;     /* that one has */
    bool has_noted_undone;
    struct pair *unborn; /* namespaces being made, each with the UID of the one that had its name, or NULL */
};

static void note_uid(cJSON *uids, GHashTable *seen, const struct forest *forest, const char *name)
{
    const struct ns *ns = name ? forest_namespace(forest, name) : NULL;
    if (ns && g_hash_table_add(seen, (char *)ns->name))
        json_add_text(uids, name, ns->self->uid);
}

static void add_parts(cJSON *header, const struct recording *recording, const struct run *run)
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
            if (!each->joins_previous)
                g_ptr_array_add(back, step_words(each));
            note_uid(uids, seen, run->source->forest, each->namespace);
            note_uid(uids, seen, run->source->forest, each->parent);
        }
        cJSON *item = json_append_object(parts);
        json_add_text(item, "step", words);
        json_add_names(item, "undo", back);
        cJSON_AddNumberToObject(item, "writes", part->write_count);
        if (recording->undo)
            cJSON_AddNumberToObject(item, "reverses", g_array_index(recording->undo->origins, guint, part->step));
    }
}

static GError **trouble_of(struct recording *recording)
{
    return recording->journal_error ? NULL : &recording->journal_error;
}

static void begin(struct recording *recording, const struct run *run)
{
    struct cluster_identity here = source_identity(run->source);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%FT%TZ");
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func(g_free);
    for (const struct change *step = run->change; step; step = change_next_step(step))
        g_ptr_array_add(steps, step_words(step));
    g_autoptr(cJSON) header = cJSON_CreateObject();
    const char *texts[][2] = {
        { "apiVersion", JOURNAL_VERSION }, { "kind", "Change" },          { "time", time },
        { "context", run->source->name },  { "server", here.server },     { "cluster", here.cluster },
        { "user", run->source->user },     { "title", run->plan->title }, { "backup", recording->backup }
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        json_add_text(header, texts[i][0], texts[i][1]);
    if (recording->undo)
        cJSON_AddNumberToObject(header, "undoes", recording->undo->id);
    json_add_names(header, "steps", steps);
    json_add_names(header, "losses", run->plan->losses);
    add_parts(header, recording, run);
    g_autoptr(GPtrArray) unnoticed = journal_unnoticed(recording->journal, here);
    journal_mark_noticed(recording->journal, unnoticed); /* whoever makes a change has moved on */
    recording->entry = g_new0(struct open_entry, 1);
    recording->id = journal_begin(recording->journal, header, trouble_of(recording));
    recording->is_stored = !recording->journal_error;
}

/* Takes the line. */
static void add_line(struct recording *recording, guint id, cJSON *line)
{
    journal_add(recording->journal, id, line, trouble_of(recording));
    cJSON_Delete(line);
}

static cJSON *state_line(const struct open_entry *entry, enum part_state state)
{
    cJSON *line = cJSON_CreateObject();
    cJSON_AddNumberToObject(line, "part", entry->number);
    json_add_text(line, "state", part_state_names[state]);
    return line;
}

static void begin_part(struct recording *recording, const struct run *run, const struct change *change)
{
    struct open_entry *entry = recording->entry;
    const struct ns *ns =
        change->type == &CHANGE_CREATE ? forest_namespace(run->source->forest, change->namespace) : NULL;
    cJSON *line = state_line(entry, PART_BEGUN);
    if (change->type == &CHANGE_CREATE && (!ns || ns->self->deleting)) {
        pairs_append(&entry->unborn, change->namespace, ns ? ns->self->uid : NULL);
        cJSON_AddNullToObject(json_section(line, "uids"), change->namespace);
    }
    entry->has_begun = true;
    add_line(recording, recording->id, line);
}

static void note_births(struct recording *recording, const struct forest *forest)
{
    g_autoptr(pair) awaited = g_steal_pointer(&recording->entry->unborn);
    g_autoptr(cJSON) line = cJSON_CreateObject();
    EACH_PAIR (unborn, awaited) {
        const struct ns *ns = forest_namespace(forest, unborn->key);
        if (ns && ns->self->uid && !same(ns->self->uid, unborn->value))
            json_add_text(json_section(line, "uids"), ns->name, ns->self->uid);
        else
            pairs_append(&recording->entry->unborn, unborn->key, unborn->value);
    }
    if (line->child)
        add_line(recording, recording->id, g_steal_pointer(&line));
}

/* Of a part for which something was sent. Unless the server refused, even a write that failed may have been made. */
static enum part_state state_of(const struct run *run, const struct part *part)
{
    guint reconciled = run_count_written(run, part->first_write, part->write_count);
    if (reconciled == part->write_count)
        return PART_WRITTEN;
    return !run->attempts || (!reconciled && run->end == RUN_REFUSED) ? PART_UNWRITTEN : PART_BEGUN;
}

static void account_up_to(struct recording *recording, const struct run *run, guint end)
{
    for (struct open_entry *entry = recording->entry; entry->part < end; entry->part++) {
        const struct part *part = run->plan->parts->pdata[entry->part];
        if (entry->has_begun && state_of(run, part) != PART_BEGUN)
            add_line(recording, recording->id, state_line(entry, state_of(run, part)));
        entry->has_begun = false;
        entry->number += part->write_count > 0;
    }
}

static bool is_all_written(const struct run *run)
{
    return run_count_written(run, 0, run->plan->writes->len) == run->plan->writes->len;
}

static void end(struct recording *recording, const char *outcome)
{
    cJSON *line = cJSON_CreateObject();
    json_add_text(line, "outcome", outcome);
    add_line(recording, recording->id, line);
    journal_end(recording->journal, recording->id, same(outcome, "interrupted"));
    pairs_free(recording->entry->unborn);
    g_clear_pointer(&recording->entry, g_free);
}

void recording_note_undone(struct recording *recording)
{
    cJSON *line = cJSON_CreateObject();
    cJSON_AddNumberToObject(line, "undoneBy", recording->id);
    add_line(recording, recording->undo->id, line);
}

void recording_observe(struct recording *recording, const struct run *run, bool is_sending)
{
    static const char *const outcomes[] = { "done", "refused", "unconfirmed" };
    if (!recording->entry && is_sending)
        begin(recording, run);
    struct open_entry *entry = recording->entry;
    if (!entry)
        return;
    const struct write *write = is_sending ? run->plan->writes->pdata[run->position] : NULL;
    account_up_to(recording, run, write ? write->part : run->plan->parts->len);
    note_births(recording, run->source->forest);
    if (write && !entry->has_begun)
        begin_part(recording, run, ((const struct part *)run->plan->parts->pdata[write->part])->change);
    if (!write && recording->undo && !entry->has_noted_undone && is_all_written(run)) {
        entry->has_noted_undone = true;
        recording_note_undone(recording);
    }
    if (!run->attempts) /* its first write met a newer version, and it is planned again */
        end(recording, "refused");
    else if (run->phase == RUN_OVER)
        end(recording, run->interrupted && !is_all_written(run) ? "interrupted" : outcomes[run->end]);
}

void recording_clear(struct recording *recording, const struct run *run)
{
    if (recording->entry) {
        note_births(recording, run->source->forest);
        end(recording, is_all_written(run) ? "unconfirmed" : "interrupted");
    }
    g_clear_error(&recording->journal_error);
}
