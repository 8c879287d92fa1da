#include "client/apply/undo.h"

#include "client/apply/backup_file.h"
#include "client/apply/undo_records.h"
#include "client/config/command_line.h"
#include "model/base/error.h"

enum { LOSSES_NAMED = 6 };

static void reversal_free(void *data)
{
    struct reversal *reversal = data;
    change_free(reversal->made);
    g_ptr_array_unref(reversal->inverse);
    g_free(reversal);
}

void undo_free(struct undo *undo)
{
    if (!undo)
        return;
    g_free(undo->title);
    g_free(undo->user);
    g_free(undo->time);
    g_clear_pointer(&undo->original, g_ptr_array_unref);
    g_ptr_array_unref(undo->steps);
    g_array_unref(undo->origins);
    g_ptr_array_unref(undo->reversals);
    g_hash_table_unref(undo->uids);
    g_ptr_array_unref(undo->cautions);
    g_free(undo);
}

G_GNUC_PRINTF(2, 3) static void *refuse(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(FORESTER_ERROR, ERROR_REFUSED, format, arguments));
    va_end(arguments);
    return NULL;
}

static bool wrote_anything(const struct entry *entry)
{
    return entry_count_parts(entry, PART_UNWRITTEN) < entry->parts->len;
}

/* The undo of an undo is a change like any other. */
static bool is_reversal(const struct entry *entry, const GPtrArray *entries)
{
    bool does = false;
    for (; entry && entry->undoes && entry->undoes < entry->id; entry = entries_find(entries, entry->undoes))
        does = !does;
    return does;
}

/* Whether an undo without an id may take it. */
static bool entry_awaits_undo(const struct entry *entry, const GPtrArray *entries)
{
    return !entry->error_text && !entry->is_undone && wrote_anything(entry) && !is_reversal(entry, entries);
}

static const struct entry *latest_change(const GPtrArray *entries, struct cluster_identity here, GError **error)
{
    bool has_any = false;
    for (guint i = entries->len; i-- > 0;) {
        const struct entry *entry = entries->pdata[i];
        if (entry->error_text)
            return refuse(error, "change %u may be the latest, but %s; give the id of the one to undo", entry->id,
                          entry->error_text);
        bool is_next = entry_is_from(entry, here) && entry_awaits_undo(entry, entries);
        if (is_next && entry->may_not_be_latest)
            return refuse(error,
                          "change %u may not be the latest, because the journal could not be written after it; give "
                          "the id of the one to undo",
                          entry->id);
        if (is_next)
            return entry;
        has_any |= entry_is_from(entry, here);
    }
    return refuse(error, "there is nothing to undo: %s",
                  has_any        ? "every change made here has been undone"
                  : entries->len ? "the journal's changes were all made on another cluster"
                                 : "no change has been made here yet");
}

static const struct entry *named_change(const GPtrArray *entries, guint id, struct cluster_identity here,
                                        GError **error)
{
    const struct entry *entry = entries_find(entries, id);
    if (!entry)
        return refuse(error, "the journal has no change %u; forester history lists them", id);
    if (entry->error_text)
        return refuse(error, "change %u cannot be read: %s", id, entry->error_text);
    if (!entry_is_from(entry, here))
        return refuse(error, "change %u was made on another cluster: that of context %s, then at %s", id,
                      entry->context, entry->server ? entry->server : "no server");
    if (entry->is_undone && entry->undone_by)
        return refuse(error, "change %u has been undone already, by change %u", id, entry->undone_by);
    if (entry->is_undone)
        return refuse(error, "change %u has been undone already", id);
    return wrote_anything(entry) ? entry : refuse(error, "change %u wrote nothing, so there is nothing to undo", id);
}

static struct change *read_words(const char *words, guint id, GError **error)
{
    g_autoptr(GError) cause = NULL;
    struct change *change = step_from_words(words ? words : "", &cause);
    return change ? change
                  : refuse(error, "change %u has a step that this forester cannot read: %s", id, cause->message);
}

GPtrArray *entry_steps(const struct entry *entry, GError **error)
{
    g_autoptr(GPtrArray) steps = steps_new();
    EACH_ITEM (const char, words, entry->steps) {
        g_autoptr(change) step = read_words(words, entry->id, error);
        if (!step)
            return NULL;
        steps_add(steps, step, 0);
    }
    return steps->len ? g_steal_pointer(&steps) : refuse(error, "change %u has no steps", entry->id);
}

/* A namespace that an undo created again counts as the one that was deleted. */
static void expect_uids(struct undo *undo, const struct entry *entry, const GPtrArray *entries)
{
    EACH_ITEM (const struct entry, later, entries) {
        const struct entry *undone =
            later->id > entry->id && later->undoes ? entries_find(entries, later->undoes) : NULL;
        GHashTableIter each;
        void *name, *uid;
        g_hash_table_iter_init(&each, later->uids);
        while ((later == entry || undone) && g_hash_table_iter_next(&each, &name, &uid))
            if (later == entry ||
                (g_hash_table_contains(undo->uids, name) && g_hash_table_contains(undone->uids, name) &&
                 same(g_hash_table_lookup(undo->uids, name), g_hash_table_lookup(undone->uids, name))))
                g_hash_table_insert(undo->uids, g_strdup(name), g_strdup(uid));
    }
}

/* For each part of the entry, how far earlier undos have come with it. */
static enum part_state *progress_of_undos(const struct entry *entry, const GPtrArray *entries)
{
    enum part_state *progress = g_new0(enum part_state, entry->parts->len);
    g_autofree guint *last_undo = g_new0(guint, entry->parts->len);
    EACH_ITEM (const struct entry, later, entries) {
        for (guint i = 0; later->undoes == entry->id && i < later->parts->len; i++) {
            const struct entry_part *part = &g_array_index(later->parts, struct entry_part, i);
            if (part->reverses < 0 || (guint)part->reverses >= entry->parts->len)
                continue;
            enum part_state *state = &progress[part->reverses];
            if (last_undo[part->reverses] != later->id)
                *state = part->state == PART_UNWRITTEN ? *state : part->state;
            else if (part->state != *state)
                *state = PART_BEGUN;
            last_undo[part->reverses] = later->id;
        }
    }
    return progress;
}

/* The reverse of a deletion creates each namespace that it deleted. */
static void add_deleted_namespaces(GPtrArray *names, const struct entry_part *part)
{
    for (const cJSON *words = part->undo ? part->undo->child : NULL; words; words = words->next) {
        g_autoptr(change) inverse = cJSON_IsString(words) ? step_from_words(words->valuestring, NULL) : NULL;
        if (inverse && change_has(inverse, CREATES_NAMESPACE))
            g_ptr_array_add(names, g_strdup(inverse->namespace));
    }
}

/* The first part that may have overwritten an object: one that does anything but delete namespaces. */
static guint first_overwriting_part(const struct entry *entry)
{
    for (guint i = 0; i < entry->parts->len; i++) {
        const char *words = g_array_index(entry->parts, struct entry_part, i).words;
        g_autoptr(change) made = words ? step_from_words(words, NULL) : NULL;
        if (!made || !change_has(made, DELETES_NAMESPACE))
            return i;
    }
    return entry->parts->len;
}

static bool recreates_quotas(const struct reversal *reversal)
{
    EACH_ITEM (const struct step, step, reversal->inverse)
        if (change_has(step->change, SETS_QUOTA))
            return true;
    return false;
}

/* The contents return before the earlier parts are reversed, as those may have written some of them. */
static void restore_contents(struct undo *undo, const struct entry *entry, const struct reversal *reversal,
                             const cJSON *backup, guint first_overwriting)
{
    const struct entry_part *part = &g_array_index(entry->parts, struct entry_part, reversal->part);
    g_autoptr(GPtrArray) deleted = g_ptr_array_new_with_free_func(g_free);
    add_deleted_namespaces(deleted, part);
    g_autoptr(GPtrArray) steps =
        backup_steps_inside(entry->backup, deleted->len ? backup : NULL, deleted, reversal->part > first_overwriting,
                            part->records && recreates_quotas(reversal));
    steps_extend(undo->steps, steps);
    if (steps->len)
        g_array_append_val(undo->origins, reversal->part);
}

static void restore_overwritten(struct undo *undo, const struct entry *entry, const cJSON *backup,
                                guint first_overwriting)
{
    g_autoptr(GPtrArray) deleted = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) deleted_later = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < entry->parts->len; i++) {
        add_deleted_namespaces(deleted, &g_array_index(entry->parts, struct entry_part, i));
        if (i > first_overwriting)
            add_deleted_namespaces(deleted_later, &g_array_index(entry->parts, struct entry_part, i));
    }
    g_autoptr(GPtrArray) steps = backup_steps_outside(entry->backup, backup, deleted, deleted_later);
    steps_extend(undo->steps, steps);
}

static void add_inverse(struct undo *undo, const struct reversal *reversal, bool only_quotas)
{
    EACH_ITEM (const struct step, step, reversal->inverse) {
        if (change_has(step->change, SETS_QUOTA) == only_quotas) {
            steps_add(undo->steps, step->change, step->line);
            g_array_append_val(undo->origins, reversal->part);
        }
    }
}

/* The contents may be older than a quota and exceed it, and a quota also counts those of the descendants. So the
 * quotas come last, after all the deletions that were made in a row. */
static void add_steps(struct undo *undo, const struct entry *entry, const cJSON *backup)
{
    guint first_overwriting = backup ? first_overwriting_part(entry) : 0;
    guint quotas_added = 0;
    for (guint i = 0; i < undo->reversals->len; i++) {
        const struct reversal *reversal = undo->reversals->pdata[i];
        const struct reversal *next = item_at(undo->reversals, i + 1);
        add_inverse(undo, reversal, false);
        if (backup)
            restore_contents(undo, entry, reversal, backup, first_overwriting);
        if (next && change_has(reversal->made, DELETES_NAMESPACE) && change_has(next->made, DELETES_NAMESPACE))
            continue;
        while (quotas_added <= i)
            add_inverse(undo, undo->reversals->pdata[quotas_added++], true);
    }
    if (backup)
        restore_overwritten(undo, entry, backup, first_overwriting);
}

/* `backup` has the manifests of the change's backup, or is NULL. */
static bool read_reversals(struct undo *undo, const struct entry *entry, const GPtrArray *entries, const cJSON *backup,
                           GError **error)
{
    g_autofree enum part_state *undone = progress_of_undos(entry, entries);
    g_autoptr(GHashTable) successors = successors_new(entries);
    for (guint i = entry->parts->len; i-- > 0;) {
        const struct entry_part *part = &g_array_index(entry->parts, struct entry_part, i);
        if (part->state == PART_UNWRITTEN || !cJSON_GetArraySize(part->undo) || undone[i] == PART_WRITTEN)
            continue;
        if (part->needs_records && !part->records) {
            g_ptr_array_add(
                undo->cautions,
                g_strdup_printf("The journal lacks the objects that `%s` deleted, so that is not undone", part->words));
            continue;
        }
        struct reversal *reversal = g_new0(struct reversal, 1);
        g_ptr_array_add(undo->reversals, reversal);
        reversal->may_be_half_done = (part->state == PART_BEGUN && part->writes > 1) || undone[i] == PART_BEGUN;
        reversal->part = i;
        reversal->inverse = steps_new();
        if (!(reversal->made = read_words(part->words, entry->id, error)))
            return false;
        for (const cJSON *words = part->undo->child; words; words = words->next) {
            g_autoptr(change) inverse = read_words(cJSON_GetStringValue(words), entry->id, error);
            if (!inverse)
                return false;
            steps_add(reversal->inverse, inverse, 0);
        }
        steps_take_records(reversal->inverse, part, successors);
    }
    add_steps(undo, entry, backup);
    return true;
}

/* NULL if the change has no backup that can be used. */
static cJSON *read_backup(struct undo *undo, const struct entry *entry, const GPtrArray *entries)
{
    EACH_ITEM (const struct entry, later, entry->backup ? entries : NULL) {
        if (later->id > entry->id && same(later->backup, entry->backup)) {
            g_ptr_array_add(undo->cautions, g_strdup_printf("Its backup was %s, but change %u has used that name since",
                                                            entry->backup, later->id));
            return NULL;
        }
    }
    g_autoptr(GError) error = NULL;
    cJSON *backup = entry->backup ? backup_file_read(entry->backup, &error) : NULL;
    if (error)
        g_ptr_array_add(undo->cautions, g_strconcat("Its backup cannot be used: ", error->message, NULL));
    return backup;
}

static void add_cautions(struct undo *undo, const struct entry *entry, bool has_backup)
{
    g_autofree char *losses = names_text(entry->losses, LOSSES_NAMED);
    if (entry->losses->len && has_backup)
        g_ptr_array_insert(undo->cautions, 0,
                           g_strdup_printf("Undo restores these only if they are in the backup: %s", losses));
    else if (entry->losses->len)
        g_ptr_array_insert(undo->cautions, 0, g_strconcat("Undo cannot restore ", losses, NULL));
}

static guint change_before(guint id, const GPtrArray *entries, struct cluster_identity here)
{
    guint before = 0;
    EACH_ITEM (const struct entry, entry, entries)
        if (entry->id < id && entry_is_from(entry, here) && entry_awaits_undo(entry, entries))
            before = entry->id;
    return before;
}

static void *refuse_as_final(const struct undo *undo, GError **error)
{
    g_autoptr(GString) reasons = g_string_new(NULL);
    EACH_ITEM (const char, caution, undo->cautions)
        g_string_append_printf(reasons, ". %s", caution);
    if (undo->before)
        g_string_append_printf(reasons, ". To go further back, undo change %u", undo->before);
    return refuse(error, "change %u cannot be undone%s", undo->id, reasons->str);
}

struct undo *undo_new(const GPtrArray *entries, guint id, struct cluster_identity here, GError **error)
{
    const struct entry *entry = id ? named_change(entries, id, here, error) : latest_change(entries, here, error);
    if (!entry)
        return NULL;
    g_autoptr(GPtrArray) original = entry_steps(entry, NULL);
    const struct step *first = item_at(original, 0);
    if (first && change_has(first->change, REMOVES_HNC))
        return refuse(error, "change %u removed HNC, which cannot be undone; HNC's objects are in %s", entry->id,
                      entry->backup ? entry->backup : "its backup");
    if (entry->is_running && entry_count_parts(entry, PART_WRITTEN) < entry->parts->len)
        return refuse(error, "change %u is still being written", entry->id);
    g_autoptr(undo) made = g_new(struct undo, 1);
    *made = (struct undo){ entry->id,
                           change_before(entry->id, entries, here),
                           g_strdup_printf("Undo change %u: %s", entry->id, entry->title),
                           .user = g_strdup(entry->user),
                           .time = g_strdup(entry->time),
                           .steps = steps_new(),
                           .origins = g_array_new(false, false, sizeof(guint)),
                           .reversals = g_ptr_array_new_with_free_func(reversal_free),
                           .uids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                           .cautions = g_ptr_array_new_with_free_func(g_free) };
    made->original = g_steal_pointer(&original);
    expect_uids(made, entry, entries);
    g_autoptr(cJSON) backup = read_backup(made, entry, entries);
    add_cautions(made, entry, backup != NULL);
    if (!read_reversals(made, entry, entries, backup, error))
        return NULL;
    return made->steps->len ? g_steal_pointer(&made) : refuse_as_final(made, error);
}
