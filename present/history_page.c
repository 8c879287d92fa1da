#include "present/recovery_pages.h"

#include "client/apply/undo.h"
#include "client/config/command_line.h"

enum { LONGEST_STEP_IN_A_ROW = 200 };

static char *local_time(const char *stored)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(stored, NULL);
    g_autoptr(GDateTime) local = time ? g_date_time_to_local(time) : NULL;
    return local ? g_date_time_format(local, "%F %R") : g_strdup(stored);
}

void page_other_author(struct page *page, const struct run *run)
{
    const struct undo *undo = run->request.undo;
    if (!undo || !undo->user || same(undo->user, run->source->user))
        return;
    g_autofree char *time = undo->time ? local_time(undo->time) : g_strdup("an unknown time");
    page_line(page, ROLE_WARNING, "Change %u was made by another user, %s, at %s.", undo->id, undo->user, time);
}

static void add_outcome(struct page *page, const struct entry *entry)
{
    if (entry->is_running)
        page_cell(page, ROLE_INFO, "running");
    else if (entry->is_undone)
        page_cell(page, ROLE_DIM, "%s, undone", entry->outcome);
    else
        page_cell(page, same(entry->outcome, "done") ? ROLE_OK : ROLE_WARNING, "%s", entry->outcome);
}

void page_history_columns(struct page *page, bool wide)
{
    page_columns(page, wide ? "ID\tTIME\tCONTEXT\tUSER\tOUTCOME\tCHANGE" : "ID\tTIME\tUSER\tOUTCOME\tCHANGE");
}

void page_history_row(struct page *page, const struct entry *entry, bool wide)
{
    g_autofree char *id = g_strdup_printf("%u", entry->id);
    g_autofree char *time = entry->error_text ? g_strdup("") : local_time(entry->time);
    page_line(page, ROLE_TITLE, "%s", id);
    page_link(page, id);
    page_cell(page, ROLE_DIM, "%s", time);
    if (wide)
        page_cell(page, ROLE_TEXT, "%s", entry->context ? entry->context : "");
    page_cell(page, ROLE_TEXT, "%s", entry->user ? entry->user : "");
    if (entry->error_text) {
        page_cell(page, ROLE_WARNING, "unknown");
        page_cell(page, ROLE_WARNING, "%s", entry->error_text);
        return;
    }
    const char *first = item_at(entry->steps, 0);
    add_outcome(page, entry);
    page_cell(page, ROLE_TEXT, "%s", first && strlen(first) <= LONGEST_STEP_IN_A_ROW ? first : entry->title);
    if (entry->steps->len > 1)
        page_add(page, ROLE_DIM, "  and %u more step%s", entry->steps->len - 1, plural(entry->steps->len - 1));
    if (entry->undoes)
        page_add(page, ROLE_DIM, "  (undoes %u)", entry->undoes);
    if (entry->backup)
        page_add(page, ROLE_DIM, "  (backed up)");
}

static void add_fact(struct page *page, const char *label, const char *text)
{
    if (!text)
        return;
    page_line(page, ROLE_DIM, "%s", label);
    page_cell(page, ROLE_TEXT, "%s", text);
}

static void add_parts(struct page *page, const struct entry *entry)
{
    static const char *const states[] = { "not written", "begun", "written" };
    page_heading(page, "Steps");
    for (guint i = 0; i < entry->parts->len; i++) {
        const struct entry_part *part = &g_array_index(entry->parts, struct entry_part, i);
        page_line(page, part->state == PART_WRITTEN ? ROLE_OK : ROLE_WARNING, "%s", states[part->state]);
        page_cell(page, ROLE_TEXT, "%s", part->words ? part->words : "");
    }
    bool has_heading = false;
    for (guint i = entry->parts->len; i-- > 0;) {
        const struct entry_part *part = &g_array_index(entry->parts, struct entry_part, i);
        for (const cJSON *words = part->state && part->undo ? part->undo->child : NULL; words; words = words->next) {
            if (!has_heading)
                page_heading(page, "Steps that reverse it");
            has_heading = true;
            page_line(page, ROLE_TEXT, "%s", cJSON_IsString(words) ? words->valuestring : "");
        }
    }
}

void page_entry(struct page *page, const struct entry *entry)
{
    g_autofree char *time = local_time(entry->time);
    page_line(page, ROLE_TITLE, "Change %u: %s", entry->id, entry->title);
    page_gap(page);
    add_fact(page, "Time", time);
    add_fact(page, "Context", entry->context);
    add_fact(page, "Server", entry->server);
    add_fact(page, "User", entry->user);
    page_line(page, ROLE_DIM, "Outcome");
    add_outcome(page, entry);
    if (entry->undone_by)
        page_add(page, ROLE_DIM, " by change %u", entry->undone_by);
    add_fact(page, "Backup", entry->backup);
    add_parts(page, entry);
    if (entry->losses->len && entry_count_parts(entry, PART_UNWRITTEN) < entry->parts->len) {
        page_heading(page, entry->backup ? "What undo cannot restore without the backup" : "What undo cannot restore");
        EACH_ITEM (const char, loss, entry->losses)
            page_line(page, ROLE_TEXT, "%s", loss);
    }
}

bool entry_is_unfinished(const struct entry *entry)
{
    return !entry->error_text && !entry->is_running && !entry->is_undone && !entry->is_finished;
}

char *entry_interruption(const struct entry *entry)
{
    guint written = entry_count_parts(entry, PART_WRITTEN);
    g_autofree char *time = local_time(entry->time);
    g_autofree char *extent = NULL;
    if (written == entry->parts->len)
        extent = g_strdup("all written, but not confirmed");
    else if (!written)
        extent = g_strdup("it may be written, wholly or in part");
    else
        extent = g_strdup_printf("at least %u of its %u parts are written", written, entry->parts->len);
    return g_strdup_printf("change %u was interrupted (%s, at %s): %s", entry->id, entry->title, time, extent);
}

void page_ways_on(struct page *page, const struct entry *entry, const char *const *flags)
{
    g_autoptr(GString) program = g_string_new("forester");
    for (; flags && *flags; flags++)
        append_quoted(program, *flags);
    page_remark(page, ROLE_DIM, "to finish it:   ");
    if (entry->is_finished)
        page_add(page, ROLE_TEXT, "nothing is left to write; %s check shows whether HNC has acted", program->str);
    else if (entry->undoes)
        page_add(page, ROLE_TEXT, "%s undo %u", program->str, entry->undoes);
    else if (entry->steps->len == 1)
        page_add(page, ROLE_TEXT, "%s %s", program->str, (const char *)entry->steps->pdata[0]);
    else
        page_add(page, ROLE_TEXT, "forester history %u -o yaml >change-%u.yaml && %s apply change-%u.yaml", entry->id,
                 entry->id, program->str, entry->id);
    page_remark(page, ROLE_DIM, "to reverse it:  ");
    page_add(page, ROLE_TEXT, "%s undo %u", program->str, entry->id);
}
