#include "present/diff_page.h"

#include "client/config/command_line.h"
#include "present/markdown.h"
#include "present/plan_pages.h"
#include "present/problems_page.h"

enum {
    FIELDS_LISTED = 8,
    NAMES_LISTED = 40,
    MOST_ROWS = 1024,
    COMMENT_BYTES = 65000, /* GitHub takes 65,536 characters */
    LONGEST_MESSAGE = 1000,
};

static int weight_of(const struct diagnostic *remark)
{
    return 2 * (int)remark->code->level + !!(remark->code->flags & DESTROYS_DATA);
}

static int most_serious_first(const void *a, const void *b)
{
    return weight_of(*(struct diagnostic *const *)b) - weight_of(*(struct diagnostic *const *)a);
}

struct diff diff_of(const struct git_sync *sync, const struct source *source, GPtrArray *remarks, guint gaps)
{
    EACH_ITEM (const struct diagnostic, finding, sync->findings)
        diagnostic_with_command(remarks, finding, source);
    g_ptr_array_sort(remarks, most_serious_first);
    return (struct diff){ sync, source, remarks, gaps };
}

guint diff_count(const struct diff *diff, enum level level)
{
    guint count = 0;
    EACH_ITEM (const struct diagnostic, remark, diff->remarks)
        count += remark->code->level == level;
    return count;
}

static bool has_changes(const struct git_sync *sync)
{
    return sync->plan->effects->len || sync->plan->access->len || sync->plan->deleted->len || sync->drift.contents->len;
}

static bool has_stray_sources(const struct git_sync *sync)
{
    return !sync->has_base && sync_drift_has_sources(&sync->drift);
}

bool diff_differs(const struct diff *diff)
{
    return has_changes(diff->sync) || has_stray_sources(diff->sync);
}

static GPtrArray *created_names(const struct plan *plan)
{
    GPtrArray *names = g_ptr_array_new();
    EACH_ITEM (const struct effect, effect, plan->effects)
        if (effect->kind == EFFECT_NAMESPACE && !effect->before)
            g_ptr_array_add(names, effect->namespace);
    return names;
}

static void add_count(GString *text, guint count, const char *noun, const char *rest)
{
    if (count)
        g_string_append_printf(text, "%s%u %s%s%s", text->len ? "; " : "", count, noun, plural(count), rest);
}

/* Such as "secrets could not be checked", or "". */
static char *unknowns_of(const struct diff *diff)
{
    const struct git_sync *sync = diff->sync;
    g_autofree char *unchecked = names_text(sync->unchecked, NAMES_LISTED);
    g_autofree char *uncompared = names_text(sync->drift.uncompared, NAMES_LISTED);
    GString *text = g_string_new(NULL);
    if (sync->unchecked->len)
        g_string_append_printf(text, "%s could not be checked", unchecked);
    if (sync->drift.uncompared->len)
        g_string_append_printf(text, "%sthe content of %s could not be compared", text->len ? ", and " : "",
                               uncompared);
    if (diff->gaps)
        g_string_append_printf(text, "%s%u manifest%s could not be judged", text->len ? ", and " : "", diff->gaps,
                               plural(diff->gaps));
    return g_string_free(text, false);
}

static char *verdict_of(const struct diff *diff, enum role *role)
{
    const struct git_sync *sync = diff->sync;
    *role = ROLE_ERROR;
    if (diff_count(diff, LEVEL_ERROR))
        return g_strdup("Do not merge");
    bool destroys = sync->plan->deleted->len || sync->plan->overwrites;
    bool changes = destroys || has_changes(sync);
    g_autofree char *unknowns = unknowns_of(diff);
    g_autofree char *failing = tools_text(sync->failing);
    g_autofree char *others = tools_text(sync->tools & ~sync->failing);
    GString *text = g_string_new(NULL);
    if (sync->failing)
        g_string_append_printf(text, "The sync fails with %s, but not with %s", failing, others);
    else if (!changes && has_stray_sources(sync))
        g_string_append(text, "The cluster has objects that are not in the files");
    else if (*unknowns)
        g_string_append(text, changes ? "No refusal found" : "No change found");
    else
        g_string_append(text, changes ? "The sync will succeed" : "No change to the forest");
    if (*unknowns)
        g_string_append_printf(text, "%s %s", sync->failing || (!changes && has_stray_sources(sync)) ? ";" : ", but",
                               unknowns);
    if (destroys)
        g_string_append(text, "; it destroys data");
    else if (!changes && sync->has_other_edits)
        g_string_append(text, "; other edits were not judged");
    *role = sync->failing || destroys || *unknowns || has_stray_sources(sync) ? ROLE_WARNING : ROLE_OK;
    return g_string_free(text, false);
}

/* Such as ": 1 error; 2 namespaces to delete", or "". */
static char *tally_of(const struct diff *diff)
{
    const struct plan *plan = diff->sync->plan;
    GString *text = g_string_new(NULL);
    add_count(text, diff_count(diff, LEVEL_ERROR), "error", "");
    add_count(text, diff_count(diff, LEVEL_WARNING), "warning", "");
    if (plan->effects->len || plan->access->len || plan->deleted->len) {
        g_autofree char *totals = plan_totals(plan, diff->source->forest);
        g_string_append_printf(text, "%s%s", text->len ? "; " : "", totals);
    }
    add_count(text, diff->sync->drift.contents->len, "object", " to edit");
    g_string_prepend(text, text->len ? ": " : "");
    return g_string_free(text, false);
}

/* Says which tool the changes are those of, unless that makes no difference. Otherwise NULL. */
static char *tool_remark(const struct git_sync *sync)
{
    g_autofree char *tool = tools_text(TOOL_BIT(sync->tool));
    if (!sync->depends_on_tool)
        return NULL;
    return g_strdup_printf("The result depends on the tool that syncs the files, and these are the changes with %s. "
                           "Name your tool with --sync flux, argocd or kubectl.",
                           tool);
}

/* Such as ", with Flux", or "". */
static char *chosen_tool(const struct git_sync *sync)
{
    g_autofree char *tool = tools_text(sync->tools);
    return sync->tools == ALL_TOOLS ? g_strdup("") : g_strconcat(", with ", tool, NULL);
}

/* The changes alone would show such a namespace as if it had survived. */
static void add_recreated(struct page *page, const struct plan *plan)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    EACH_ITEM (char, name, plan->deleted)
        if (forest_namespace(plan->preview, name))
            g_ptr_array_add(names, name);
    g_autofree char *list = names_text(names, NAMES_LISTED);
    if (!names->len)
        return;
    page_gap(page);
    page_line(page, ROLE_ERROR, "To be deleted, and then created again with only what the files have: %s", list);
}

static void add_drift(struct page *page, const struct sync_drift *drift)
{
    if (drift->contents->len)
        page_heading(page, "Content that differs");
    EACH_ITEM (const struct content_change, change, drift->contents) {
        g_autofree char *fields = names_text(change->fields, FIELDS_LISTED);
        page_line(page, ROLE_WARNING, "  ~ %s", change->object->resource->kind);
        page_cell(page, ROLE_TEXT, "%s/%s", change->object->namespace, change->object->name);
        page_cell(page, ROLE_TEXT, "%s", fields);
    }
    if (drift->namespaces->len || drift->sources->len)
        page_heading(page, "In the cluster, but not in the files");
    if (drift->namespaces->len) {
        g_autofree char *names = names_text(drift->namespaces, NAMES_LISTED);
        page_line(page, ROLE_INFO, "  Namespace%s", plural(drift->namespaces->len));
        page_cell(page, ROLE_TEXT, "%s", names);
    }
    for (guint i = 0; i < MIN(drift->sources->len, NAMES_LISTED); i++) {
        const struct object *source = drift->sources->pdata[i];
        page_line(page, ROLE_INFO, "  %s", source->resource->kind);
        page_cell(page, ROLE_TEXT, "%s/%s", source->namespace, source->name);
        if (source->resource == &ROLE_BINDINGS && source->role)
            page_add(page, ROLE_DIM, ", which grants %s", source->role);
        if (source->resource == &HIERARCHIES && source->parent)
            page_add(page, ROLE_DIM, ", with the parent %s", source->parent);
    }
    if (drift->sources->len > NAMES_LISTED)
        page_line(page, ROLE_DIM, "  and %u more; -o json lists them all", drift->sources->len - NAMES_LISTED);
}

void page_diff(struct page *page, const struct diff *diff)
{
    const struct git_sync *sync = diff->sync;
    page_remarks(page, diff->remarks, LEVEL_ERROR);
    page_remarks(page, diff->remarks, LEVEL_WARNING);
    page_gap(page);
    g_autofree char *remark = tool_remark(sync);
    if (remark)
        page_line(page, ROLE_INFO, "%s", remark);
    add_recreated(page, sync->plan);
    page_changes(page, sync->plan, diff->source->forest);
    add_drift(page, &sync->drift);
    page_gap(page);
    page_remarks(page, diff->remarks, LEVEL_NOTE);
    enum role role = ROLE_OK;
    g_autofree char *verdict = verdict_of(diff, &role);
    g_autofree char *tally = tally_of(diff);
    g_autofree char *tool = chosen_tool(sync);
    page_line(page, role, "%s%s", verdict, tally);
    page_add(page, ROLE_DIM, "  (on %s%s)", diff->source->name, tool);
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
        g_string_append(out, g_str_has_suffix(message, ".") ? " Fix: " : ". Fix: ");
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

static void add_markdown_drift(GString *out, const struct sync_drift *drift, guint most)
{
    if (begin_fold(out, "Content that differs", drift->contents->len)) {
        g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
        EACH_ITEM (const struct content_change, change, drift->contents) {
            g_autofree char *title = object_title(change->object);
            g_autofree char *fields = names_text(change->fields, FIELDS_LISTED);
            g_ptr_array_add(lines, g_strconcat(title, ": ", fields, NULL));
        }
        markdown_list(out, lines, most);
        g_string_append(out, "</details>\n\n");
    }
    if (begin_fold(out, "In the cluster, but not in the files", drift->namespaces->len + drift->sources->len)) {
        g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
        EACH_ITEM (const struct object, source, drift->sources)
            g_ptr_array_add(titles, object_title(source));
        add_names(out, "Namespaces", drift->namespaces, most);
        markdown_list(out, titles, most);
        g_string_append(out, "</details>\n\n");
    }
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
    add_markdown_drift(out, &diff->sync->drift, most);
    if (begin_fold(out, "Notes", plan->notes->len + diff_count(diff, LEVEL_NOTE))) {
        markdown_list(out, plan->notes, most);
        add_remarks(out, diff, true, most);
        g_string_append(out, "</details>\n\n");
    }
}

static void add_hazards(GString *out, const struct diff *diff, guint most)
{
    g_autoptr(GPtrArray) created = created_names(diff->sync->plan);
    add_names(out, "**To be deleted**, with everything in them", diff->sync->plan->deleted, most);
    add_remarks(out, diff, false, most);
    add_names(out, "To be created", created, MIN(most, NAMES_LISTED));
}

/* Adds as many rows as keep the comment below that size. */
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
    enum role role = ROLE_OK;
    g_autofree char *verdict = verdict_of(diff, &role);
    g_autofree char *tool = chosen_tool(diff->sync);
    g_autofree char *remark = tool_remark(diff->sync);
    GString *out = g_string_new("**");
    markdown_text(out, verdict);
    g_string_append_printf(out, "**%s (on ", tally);
    markdown_code(out, source);
    g_string_append_printf(out, "%s)\n\n", tool);
    if (remark)
        g_string_append_printf(out, "%s\n\n", remark);
    add_within(out, diff, add_hazards, COMMENT_BYTES * 2 / 3);
    add_within(out, diff, add_details, COMMENT_BYTES);
    return g_string_free(out, false);
}
