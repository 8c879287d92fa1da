#include "client/apply/recorded_parents.h"

#include "client/apply/journal.h"
#include "client/config/command_line.h"
#include "model/changes/fixes.h"

static void note_step(GHashTable *parents, const char *words)
{
    g_autoptr(change) step = words ? step_from_words(words, NULL) : NULL;
    for (const struct change *change = step; change; change = change->next)
        if (change_sets_parent(change))
            g_hash_table_insert(parents, g_strdup(change->namespace), g_strdup(change->parent));
}

/* A part's undo says where a namespace was before it, which is the only record of one that it deleted. */
static void note_entry(GHashTable *parents, const struct entry *entry)
{
    for (guint i = 0; i < entry->parts->len; i++) {
        const struct entry_part *part = &g_array_index(entry->parts, struct entry_part, i);
        const cJSON *undo;
        cJSON_ArrayForEach (undo, part->undo)
            note_step(parents, cJSON_GetStringValue(undo));
        if (part->state == PART_WRITTEN && !entry->is_undone)
            note_step(parents, part->words);
    }
}

static const char *recorded_parent(const char *name, void *data)
{
    struct source *source = data;
    const struct journal *journal = journal_of_user();
    if (!source->recorded_parents || source->recorded_in != journal_revision(journal)) {
        g_clear_pointer(&source->recorded_parents, g_hash_table_unref);
        source->recorded_parents = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        source->recorded_in = journal_revision(journal);
        g_autoptr(GPtrArray) entries = journal_entries(journal, NULL);
        EACH_ITEM (const struct entry, entry, entries)
            if (entry_is_from(entry, source_identity(source)))
                note_entry(source->recorded_parents, entry);
    }
    return g_hash_table_lookup(source->recorded_parents, name);
}

void source_consult_journal(struct source *source)
{
    source->forest->recorded_parent = recorded_parent;
    source->forest->recorded_parent_data = source;
}
