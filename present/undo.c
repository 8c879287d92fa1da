#include "present/undo.h"

#include "model/forest/error.h"
#include "model/plan/engine.h"
#include "present/draft_file.h"
#include "present/spelling.h"

enum { LOSSES_NAMED = 6 };

struct reversal {
    struct change *made, *inverse;
    bool may_be_half_done; /* so that a state which is neither the old nor the new one proves nothing */
};

static void reversal_free(void *data)
{
    struct reversal *reversal = data;
    change_free(reversal->made);
    change_free(reversal->inverse);
    g_free(reversal);
}

void undo_free(struct undo *undo)
{
    if (!undo)
        return;
    g_free(undo->title);
    change_free(undo->steps);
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
static bool takes_back(const struct entry *entry, const GPtrArray *entries)
{
    bool does = false;
    for (; entry && entry->undoes && entry->undoes < entry->id; entry = entries_find(entries, entry->undoes))
        does = !does;
    return does;
}

bool entry_awaits_undo(const struct entry *entry, const GPtrArray *entries)
{
    return !entry->fault && !entry->is_undone && wrote_anything(entry) && !takes_back(entry, entries);
}

static const struct entry *latest_change(const GPtrArray *entries, struct whereabouts here, GError **error)
{
    bool has_any = false;
    for (guint i = entries->len; i-- > 0;) {
        const struct entry *entry = entries->pdata[i];
        if (entry->fault)
            return refuse(error, "change %u may be the latest, but %s; give the id of the one to undo", entry->id,
                          entry->fault);
        if (entry_is_from(entry, here) && entry_awaits_undo(entry, entries))
            return entry;
        has_any |= entry_is_from(entry, here);
    }
    return refuse(error, "there is nothing to undo: %s",
                  has_any        ? "every change made here has been undone"
                  : entries->len ? "the journal's changes were all made on another cluster"
                                 : "no change has been made here yet");
}

static const struct entry *named_change(const GPtrArray *entries, guint id, struct whereabouts here, GError **error)
{
    const struct entry *entry = entries_find(entries, id);
    if (!entry)
        return refuse(error, "the journal has no change %u; forester history lists them", id);
    if (entry->fault)
        return refuse(error, "change %u cannot be read: %s", id, entry->fault);
    if (!entry_is_from(entry, here))
        return refuse(error, "change %u was made on another cluster: that of context %s, then at %s", id,
                      entry->context, entry->server ? entry->server : "no server");
    if (entry->is_undone && entry->undone_by)
        return refuse(error, "change %u has been undone already, by change %u", id, entry->undone_by);
    if (entry->is_undone)
        return refuse(error, "change %u has been undone already", id);
    return wrote_anything(entry) ? entry : refuse(error, "change %u wrote nothing, so there is nothing to undo", id);
}

/* Appends to the list that `end` points into, and returns its new end; NULL if the words cannot be read. */
static struct change **read_words(struct change **end, const char *words, guint id, GError **error)
{
    g_autoptr(GError) fault = NULL;
    *end = step_from_words(words ? words : "", &fault);
    if (!*end)
        return refuse(error, "change %u has a step that this forester cannot read: %s", id, fault->message);
    while (*end)
        end = &(*end)->next;
    return end;
}

struct change *entry_change(const struct entry *entry, GError **error)
{
    g_autoptr(change) steps = NULL;
    struct change **end = &steps;
    for (guint i = 0; end && i < entry->steps->len; i++)
        end = read_words(end, entry->steps->pdata[i], entry->id, error);
    if (end && !steps)
        return refuse(error, "change %u has no steps", entry->id);
    return end ? g_steal_pointer(&steps) : NULL;
}

/* A namespace that an undo made again stands in for the one that was deleted. */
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
    EACH_ITEM (const struct entry, later, entries) {
        for (guint i = 0; later->undoes == entry->id && i < later->parts->len; i++) {
            const struct entry_part *part = &g_array_index(later->parts, struct entry_part, i);
            if (part->reverses < 0 || (guint)part->reverses >= entry->parts->len)
                continue;
            enum part_state *state = &progress[part->reverses];
            if (i == 0 || part[-1].reverses != part->reverses)
                *state = part->state == PART_UNWRITTEN ? *state : part->state;
            else if (part->state != *state)
                *state = PART_BEGUN;
        }
    }
    return progress;
}

static bool read_reversals(struct undo *undo, const struct entry *entry, const GPtrArray *entries, GError **error)
{
    g_autofree enum part_state *undone = progress_of_undos(entry, entries);
    struct change **steps_end = &undo->steps;
    for (guint i = entry->parts->len; i-- > 0;) {
        const struct entry_part *part = &g_array_index(entry->parts, struct entry_part, i);
        if (part->state == PART_UNWRITTEN || !cJSON_GetArraySize(part->undo) || undone[i] == PART_WRITTEN)
            continue;
        struct reversal *reversal = g_new0(struct reversal, 1);
        g_ptr_array_add(undo->reversals, reversal);
        reversal->may_be_half_done = (part->state == PART_BEGUN && part->writes > 1) || undone[i] == PART_BEGUN;
        struct change **end = read_words(&reversal->made, part->words, entry->id, error) ? &reversal->inverse : NULL;
        for (const cJSON *words = part->undo->child; end && words; words = words->next) {
            end = read_words(end, cJSON_GetStringValue(words), entry->id, error);
            g_array_append_val(undo->origins, i);
        }
        if (!end)
            return false;
        for (*steps_end = change_copy(reversal->inverse); *steps_end;)
            steps_end = &(*steps_end)->next;
    }
    return true;
}

static void add_cautions(struct undo *undo, const struct entry *entry)
{
    g_autofree char *losses = names_text(entry->losses, LOSSES_NAMED);
    g_autofree char *file = entry->backup ? g_shell_quote(entry->backup) : NULL;
    if (!entry->losses->len)
        return;
    g_ptr_array_add(undo->cautions, g_strconcat("this cannot come back: ", losses, NULL));
    if (file && g_file_test(entry->backup, G_FILE_TEST_EXISTS))
        g_ptr_array_add(undo->cautions, g_strconcat("its backup has the objects: kubectl apply -f ", file, NULL));
    else if (file)
        g_ptr_array_add(undo->cautions, g_strdup_printf("its backup was %s, which is no longer there", file));
}

static void *refuse_as_final(const struct undo *undo, const GPtrArray *entries, struct whereabouts here, GError **error)
{
    g_autoptr(GString) reasons = g_string_new(NULL);
    EACH_ITEM (const char, caution, undo->cautions)
        g_string_append_printf(reasons, "; %s", caution);
    guint before = 0;
    EACH_ITEM (const struct entry, entry, entries)
        if (entry->id < undo->id && entry_is_from(entry, here) && entry_awaits_undo(entry, entries))
            before = entry->id;
    if (before)
        g_string_append_printf(reasons, ". The one before it is change %u", before);
    return refuse(error, "change %u cannot be undone%s", undo->id, reasons->str);
}

struct undo *undo_new(const GPtrArray *entries, guint id, struct whereabouts here, GError **error)
{
    const struct entry *entry = id ? named_change(entries, id, here, error) : latest_change(entries, here, error);
    if (!entry)
        return NULL;
    if (entry->is_running && entry_count_parts(entry, PART_WRITTEN) < entry->parts->len)
        return refuse(error, "change %u is still being written", entry->id);
    g_autoptr(undo) made = g_new(struct undo, 1);
    *made = (struct undo){ entry->id,
                           g_strdup_printf("Undo change %u: %s", entry->id, entry->title),
                           .origins = g_array_new(false, false, sizeof(guint)),
                           .reversals = g_ptr_array_new_with_free_func(reversal_free),
                           .uids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                           .cautions = g_ptr_array_new_with_free_func(g_free) };
    expect_uids(made, entry, entries);
    add_cautions(made, entry);
    if (!read_reversals(made, entry, entries, error))
        return NULL;
    return made->steps ? g_steal_pointer(&made) : refuse_as_final(made, entries, here, error);
}

static void refuse_if_remade(const struct undo *undo, struct plan *plan, const struct forest *forest, const char *name)
{
    const struct ns *ns = name ? forest_namespace(forest, name) : NULL;
    const char *expected = ns ? g_hash_table_lookup(undo->uids, name) : NULL;
    if (expected && ns->self->uid && !same(expected, ns->self->uid))
        plan_refuse(plan, "Remade", name,
                    "%s has since been deleted and made again, so it is not the namespace of change %u: its UID is %s, "
                    "and was %s",
                    name, undo->id, ns->self->uid, expected);
}

static struct plan *try_out(const struct forest *forest, const struct change *change)
{
    return plan_steps(forest, change, (struct plan_options){ .is_draft = true });
}

/* A part's inverse spells the present values of just the fields that it sets. */
static char *present_values(const struct plan *plan)
{
    const struct part *last = item_at(plan->parts, plan->parts->len - 1);
    return last && last->inverse ? step_words(last->inverse) : NULL;
}

static bool would_drop_others_limits(const struct reversal *reversal, const struct forest *forest)
{
    const struct change *inverse = reversal->inverse;
    const struct object *quota = inverse && inverse->type == &CHANGE_QUOTA && inverse->remove
                                     ? forest_get(forest, &HIERARCHICAL_QUOTAS, inverse->namespace, inverse->name)
                                     : NULL;
    EACH_PAIR (limit, quota ? quota->hard : NULL)
        if (!pairs_get(reversal->made->limits, limit->key))
            return true;
    return false;
}

/* A field is as the change left it if making the change again would write nothing. */
static bool refuse_if_changed(const struct undo *undo, const struct reversal *reversal, struct plan *plan,
                              const struct forest *forest)
{
    g_autofree char *left = step_words(reversal->made);
    g_autoptr(plan) again = try_out(forest, reversal->made);
    g_autofree char *found = present_values(again);
    bool holds = plan_allowed(again) ? !again->writes->len : same(found, left);
    if (holds && !would_drop_others_limits(reversal, forest))
        return false;
    g_autoptr(plan) back = try_out(forest, reversal->inverse);
    if (!back->writes->len)
        return false;
    const char *subject = reversal->made->namespace ? reversal->made->namespace : reversal->made->resource;
    g_autofree char *now = present_values(back);
    if (reversal->may_be_half_done)
        plan_warn(plan, "PartlyWritten", subject,
                  "%s was left halfway, so it cannot be told whether somebody has changed it since", subject);
    else
        plan_refuse(plan, "ChangedSince", subject, "somebody has changed %s since: change %u left it at `%s`%s%s%s",
                    subject, undo->id, left, now ? ", and it is now at `" : "", now ? now : "", now ? "`" : "");
    return !reversal->may_be_half_done;
}

/* Each part is looked at on the forest as taking back the later ones will leave it. */
static void refuse_others_edits(const struct undo *undo, struct plan *plan, const struct forest *forest)
{
    g_autoptr(change) reach = change_copy(undo->steps);
    EACH_ITEM (const struct reversal, reversal, undo->reversals)
        reach = change_join(change_copy(reversal->made), reach);
    struct engine *engine = engine_new(forest, reach, (struct plan_options){ .is_draft = true });
    bool goes_on = true;
    EACH_ITEM (const struct reversal, reversal, undo->reversals) {
        goes_on = goes_on && !refuse_if_changed(undo, reversal, plan, engine_forest(engine));
        for (const struct change *step = reversal->inverse; goes_on && step; step = change_next_step(step))
            goes_on = engine_add(engine, step);
    }
    plan_free(engine_finish(engine));
}

void undo_vet(const struct undo *undo, struct plan *plan, const struct forest *forest)
{
    guint errors = plan->errors;
    EACH_ITEM (const struct reversal, reversal, undo->reversals) {
        refuse_if_remade(undo, plan, forest, reversal->made->parent);
        for (const struct change *part = reversal->inverse; part; part = part->next) {
            refuse_if_remade(undo, plan, forest, part->namespace);
            refuse_if_remade(undo, plan, forest, part->parent);
        }
    }
    if (plan->errors == errors && (plan->writes->len || errors))
        refuse_others_edits(undo, plan, forest);
    EACH_ITEM (const char, caution, undo->cautions)
        plan_warn(plan, "CannotComeBack", NULL, "%s", caution);
    if (!plan_allowed(plan))
        plan_cut_at_refusal(plan);
}
