#include "present/diff_page.h"

#include "client/config/command_line.h"
#include "present/markdown.h"
#include "present/plan_pages.h"
#include "present/problems_page.h"

enum {
    LINES_OF_A_KIND = 40,
    NAMES_LISTED = 40,
    MOST_ROWS = 1024,
    COMMENT_BYTES = 65000, /* GitHub takes 65,536 characters */
    LONGEST_MESSAGE = 1000,
};

static int weight_of(const struct diagnostic *remark)
{
    return 2 * (int)remark->code->level + !!(remark->code->flags & DESTROYS_DATA);
}

static int gravest_first(const void *a, const void *b)
{
    return weight_of(*(struct diagnostic *const *)b) - weight_of(*(struct diagnostic *const *)a);
}

struct diff diff_of(const struct git_sync *sync, const struct source *source, GPtrArray *remarks)
{
    EACH_ITEM (const struct diagnostic, finding, sync->findings)
        diagnostic_with_command(remarks, finding, source);
    g_ptr_array_sort(remarks, gravest_first);
    return (struct diff){ sync, source, remarks };
}

guint diff_count(const struct diff *diff, enum level level)
{
    guint count = 0;
    EACH_ITEM (const struct diagnostic, remark, diff->remarks)
        count += remark->code->level == level;
    return count;
}

bool diff_has_effects(const struct diff *diff)
{
    return diff->sync->plan->effects->len || diff->sync->plan->access->len;
}

static GPtrArray *created_names(const struct plan *plan)
{
    GPtrArray *names = g_ptr_array_new();
    EACH_ITEM (const struct effect, effect, plan->effects)
        if (effect->kind == EFFECT_NAMESPACE && !effect->before)
            g_ptr_array_add(names, effect->namespace);
    return names;
}

static guint namespaces_changed(const struct plan *plan)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ITEM (const struct effect, effect, plan->effects)
        if (*effect->namespace)
            g_hash_table_add(names, effect->namespace);
    EACH_ITEM (const struct access_change, change, plan->access)
        EACH_ITEM (char, name, change->namespaces)
            g_hash_table_add(names, name);
    return g_hash_table_size(names);
}

static void add_count(GString *text, guint count, const char *noun, const char *rest)
{
    if (count)
        g_string_append_printf(text, "%s%u %s%s%s", text->len ? ", " : "", count, noun, plural(count), rest);
}

static char *api_result_of(const struct diff *diff)
{
    const struct git_sync *sync = diff->sync;
    if (diff_count(diff, LEVEL_ERROR))
        return g_strdup("Do not merge");
    bool destroys = sync->plan->deleted->len || sync->plan->overwrites;
    bool changes = destroys || diff_has_effects(diff);
    const char *others = !changes && sync->has_other_edits ? "; other edits were not judged" : "";
    g_autofree char *unchecked = names_text(sync->unchecked, NAMES_LISTED);
    if (sync->unchecked->len)
        return g_strdup_printf("No %s found, but %s could not be checked%s", changes ? "refusal" : "change", unchecked,
                               destroys ? "; the sync destroys something" : others);
    if (destroys)
        return g_strdup("The sync succeeds, and destroys something");
    return g_strconcat(changes ? "The sync succeeds" : "No change to the forest", others, NULL);
}

/* Such as ": 1 error, 2 namespaces deleted", or "". */
static char *tally_of(const struct diff *diff)
{
    const struct plan *plan = diff->sync->plan;
    g_autoptr(GPtrArray) created = created_names(plan);
    GString *text = g_string_new(NULL);
    guint changed = namespaces_changed(plan);
    add_count(text, diff_count(diff, LEVEL_ERROR), "error", "");
    add_count(text, plan->deleted->len, "namespace", " deleted");
    add_count(text, plan->overwrites, "object", " overwritten");
    add_count(text, created->len, "namespace", " created");
    add_count(text, changed - MIN(changed, created->len + plan->deleted->len), "namespace", " changed");
    add_count(text, diff_count(diff, LEVEL_WARNING), "warning", "");
    g_string_prepend(text, text->len ? ": " : "");
    return g_string_free(text, false);
}

void page_diff(struct page *page, const struct diff *diff)
{
    const struct git_sync *sync = diff->sync;
    page_remarks(page, diff->remarks, LEVEL_ERROR);
    page_remarks(page, diff->remarks, LEVEL_WARNING);
    page_gap(page);
    page_summary(page, sync->plan, LINES_OF_A_KIND);
    if (sync->not_in_files->len) {
        g_autofree char *names = names_text(sync->not_in_files, NAMES_LISTED);
        page_line(page, ROLE_INFO, "Not in the files (%u)", sync->not_in_files->len);
        page_cell(page, ROLE_TEXT, "%s", names);
    }
    page_gap(page);
    page_remarks(page, diff->remarks, LEVEL_NOTE);
    g_autofree char *tally = tally_of(diff);
    g_autofree char *verdict = api_result_of(diff);
    enum role unrefused = sync->unchecked->len ? ROLE_WARNING : ROLE_OK;
    page_line(page, diff_count(diff, LEVEL_ERROR) ? ROLE_ERROR : unrefused, "%s%s", verdict, tally);
    page_add(page, ROLE_DIM, "  (on %s)", diff->source->name);
}

static void add_remark(GString *out, const struct diagnostic *remark)
{
    g_autofree char *place = diagnostic_place(remark);
    g_autofree char *message = g_strndup(remark->message, LONGEST_MESSAGE);
    g_string_append(out, "- ");
    if (remark->code->level != LEVEL_NOTE)
        g_string_append_printf(out, "**%s %s** ", remark->code->level == LEVEL_ERROR ? "Error" : "Warning",
                               remark->code->name);
    if (*place) {
        markdown_code(out, place);
        g_string_append(out, ": ");
    }
    markdown_text(out, message);
    if (diagnostic_fix_text(remark) && strlen(diagnostic_fix_text(remark)) <= LONGEST_MESSAGE) {
        g_string_append(out, ". Fix: ");
        (remark->command ? markdown_code : markdown_text)(out, diagnostic_fix_text(remark));
    }
    g_string_append_c(out, '\n');
}

static void add_remarks(GString *out, const struct diff *diff, bool notes, guint most)
{
    guint count = 0;
    EACH_ITEM (const struct diagnostic, remark, diff->remarks)
        if ((remark->code->level == LEVEL_NOTE) == notes && ++count <= most)
            add_remark(out, remark);
    markdown_end_block(out, count, most);
}

static void add_names(GString *out, const char *label, const GPtrArray *names, guint most)
{
    if (!names->len)
        return;
    g_autofree char *list = names_text(names, MAX(most, 1));
    g_string_append_printf(out, "%s: ", label);
    markdown_code(out, list);
    g_string_append(out, "\n\n");
}

static bool begin_fold(GString *out, const char *summary, guint count)
{
    if (count)
        g_string_append_printf(out, "<details><summary>%s (%u)</summary>\n\n", summary, count);
    return count > 0;
}

static void add_details(GString *out, const struct diff *diff, guint most)
{
    const struct plan *plan = diff->sync->plan;
    if (begin_fold(out, "Access", plan->access->len)) {
        markdown_access(out, plan->access, most);
        g_string_append(out, "</details>\n\n");
    }
    if (begin_fold(out, "Effects", plan->effects->len)) {
        markdown_effects(out, plan->effects, most);
        g_string_append(out, "</details>\n\n");
    }
    if (begin_fold(out, "Not in the files", diff->sync->not_in_files->len)) {
        add_names(out, "Below the files' namespaces", diff->sync->not_in_files, most);
        g_string_append(out, "</details>\n\n");
    }
    if (begin_fold(out, "Notes", plan->notes->len + diff_count(diff, LEVEL_NOTE))) {
        markdown_list(out, plan->notes, most);
        add_remarks(out, diff, true, most);
        g_string_append(out, "</details>\n\n");
    }
}

static void add_hazards(GString *out, const struct diff *diff, guint most)
{
    g_autoptr(GPtrArray) created = created_names(diff->sync->plan);
    add_names(out, "**Deleted**, with all that they hold", diff->sync->plan->deleted, most);
    add_remarks(out, diff, false, most);
    add_names(out, "Created", created, MIN(most, NAMES_LISTED));
}

/* With as many rows as fit below that size. */
static void add_within(GString *out, const struct diff *diff, void (*add)(GString *, const struct diff *, guint),
                       size_t size)
{
    size_t start = out->len;
    for (guint most = MOST_ROWS;; most = most * 3 / 4) {
        add(out, diff, most);
        if (out->len <= size)
            return;
        g_string_truncate(out, start);
        if (!most)
            return;
    }
}

char *diff_markdown(const struct diff *diff)
{
    g_autofree char *tally = tally_of(diff);
    g_autofree char *source = g_strndup(diff->source->name, LONGEST_MESSAGE);
    g_autofree char *verdict = api_result_of(diff);
    GString *out = g_string_new("**");
    markdown_text(out, verdict);
    g_string_append_printf(out, "**%s (on ", tally);
    markdown_code(out, source);
    g_string_append(out, ")\n\n");
    add_within(out, diff, add_hazards, COMMENT_BYTES * 2 / 3);
    add_within(out, diff, add_details, COMMENT_BYTES);
    return g_string_free(out, false);
}
