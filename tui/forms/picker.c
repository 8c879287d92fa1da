/* The list under a picker field. */
#include "tui/form.h"

#include "present/text.h"

struct scored {
    const char *name;
    int score;
    bool is_valid, is_exact;
};

struct narrowing {
    char *pattern;
    GArray *passed; /* of struct scored, in the order of the names */
};

static void narrowing_free(void *data)
{
    struct narrowing *narrowing = data;
    g_free(narrowing->pattern);
    g_array_unref(narrowing->passed);
    g_free(narrowing);
}

/* What was typed in full is never skipped for being invalid, and neither is a substring for a scattered match. */
static int tier(const struct scored *name)
{
    return name->is_exact * 4 + (name->score >= UNBROKEN_MATCH) * 2 + name->is_valid;
}

static int by_score(const void *a, const void *b)
{
    const struct scored *left = a;
    const struct scored *right = b;
    return tier(left) != tier(right) ? tier(right) - tier(left) : right->score - left->score;
}

static void forget_names(struct picker *picker)
{
    g_clear_slist(&picker->narrowings, narrowing_free);
    g_clear_pointer(&picker->names, g_ptr_array_unref);
    g_clear_pointer(&picker->texts, g_string_chunk_free);
}

void picker_clear(struct picker *picker)
{
    forget_names(picker);
    g_clear_pointer(&picker->matches, g_ptr_array_unref);
    g_clear_pointer(&picker->asides, g_hash_table_unref);
}

/* Copies the names side by side, where each key's search through them is several times quicker. */
static void list_names(struct form *form)
{
    struct picker *picker = &form->picker;
    guint64 revision =
        session_members_revision(form->view.app->session) + rest_mapper_resources(form_forest(form)->rest_mapper)->len;
    if (picker->names && picker->listed_for == revision)
        return;
    picker->listed_for = revision;
    forget_names(picker);
    picker->names = g_ptr_array_new();
    picker->texts = g_string_chunk_new(G_MAXUINT16);
    GPtrArray *others = g_ptr_array_new();
    form->type->list(form, picker->names, others);
    picker->valid_count = picker->names->len;
    g_ptr_array_extend_and_steal(picker->names, others);
    for (guint i = 0; i < picker->names->len; i++) {
        __builtin_prefetch(item_at(picker->names, i + NAMES_PREFETCHED));
        picker->names->pdata[i] = g_string_chunk_insert(picker->texts, picker->names->pdata[i]);
    }
}

static const char *shown_name(const struct form *form, const char *name)
{
    return *name ? name : form->type->blank;
}

static void aside_free(void *aside)
{
    g_free(((struct aside *)aside)->text);
    g_free(aside);
}

/* A name that matches a pattern also matches its prefixes. So typing a letter searches only the last matches, and
 * erasing one needs no search. */
static GArray *names_matching(struct form *form, const char *pattern)
{
    struct picker *picker = &form->picker;
    const struct narrowing *last = NULL;
    while ((last = g_slist_nth_data(picker->narrowings, 0)) && !g_str_has_prefix(pattern, last->pattern)) {
        narrowing_free(picker->narrowings->data);
        picker->narrowings = g_slist_delete_link(picker->narrowings, picker->narrowings);
    }
    if (last && same(last->pattern, pattern))
        return last->passed;
    GArray *passed = g_array_new(false, false, sizeof(struct scored));
    for (guint i = 0; i < (last ? last->passed->len : picker->names->len); i++) {
        struct scored candidate = last
                                      ? g_array_index(last->passed, struct scored, i)
                                      : (struct scored){ picker->names->pdata[i], .is_valid = i < picker->valid_count };
        candidate.score = *pattern ? text_match_score(pattern, shown_name(form, candidate.name)) : 0;
        candidate.is_exact = candidate.score >= UNBROKEN_MATCH && same(candidate.name, pattern);
        if (candidate.score >= 0)
            g_array_append_val(passed, candidate);
    }
    struct narrowing narrowing = { g_strdup(pattern), passed };
    picker->narrowings = g_slist_prepend(picker->narrowings, g_memdup2(&narrowing, sizeof narrowing));
    return passed;
}

void picker_refresh(struct form *form, const char *pattern)
{
    struct picker *picker = &form->picker;
    list_names(form);
    g_autoptr(GArray) scored = g_array_copy(names_matching(form, pattern));
    if (*pattern)
        g_array_sort(scored, by_score);
    g_clear_pointer(&picker->matches, g_ptr_array_unref);
    picker->matches = g_ptr_array_sized_new(scored->len);
    for (guint i = 0; i < scored->len; i++)
        g_ptr_array_add(picker->matches, (void *)g_array_index(scored, struct scored, i).name);
    if (!picker->asides)
        picker->asides = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, aside_free);
    picker->selected = picker->top = 0;
}

const char *picker_selection(const struct form *form)
{
    return item_at(form->picker.matches, (guint)form->picker.selected);
}

void picker_move(struct picker *picker, int rows)
{
    picker->selected = CLAMP(picker->selected + rows, 0, MAX((int)picker->matches->len - 1, 0));
}

void picker_click(struct picker *picker, const struct key *key)
{
    int row = picker->top + key->y - picker->area.y;
    if (rect_holds(picker->area, key->x, key->y) && row < (int)picker->matches->len)
        picker->selected = row;
}

static const struct aside *aside_of(struct form *form, const char *name)
{
    if (!g_hash_table_contains(form->picker.asides, name)) {
        struct aside aside = form->type->aside(form, name);
        g_hash_table_insert(form->picker.asides, g_strdup(name), g_memdup2(&aside, sizeof aside));
    }
    return g_hash_table_lookup(form->picker.asides, name);
}

void picker_draw(struct form *form, struct rect area)
{
    struct picker *picker = &form->picker;
    int count = (int)picker->matches->len;
    picker->area = area;
    picker->top = CLAMP(picker->top, MAX(picker->selected - area.height + 1, 0), picker->selected);
    if (!count) {
        struct pen pen = pen_at(area, 0);
        pen_put(&pen, ROLE_DIM, "Nothing matches.");
    }
    int name_width = 16;
    for (int row = 0; row < area.height && picker->top + row < count; row++)
        name_width = MAX(name_width, (int)strlen(shown_name(form, picker->matches->pdata[picker->top + row])) + 2);
    for (int row = 0; row < area.height && picker->top + row < count; row++) {
        const char *name = picker->matches->pdata[picker->top + row];
        const struct aside *aside = aside_of(form, name);
        bool refused = aside->refuses;
        struct pen pen = pen_at(area, row);
        if (picker->top + row == picker->selected)
            pen_highlight(&pen, ROLE_CURSOR);
        int width = MIN(name_width, area.width / 2);
        if (!refused) /* a long name matters more than the remark beside it */
            width = CLAMP((int)strlen(shown_name(form, name)) + 2, width, area.width);
        g_autofree char *shown = text_abridge(shown_name(form, name), width - 1);
        pen_column(&pen, width, refused ? ROLE_DIM : ROLE_TEXT, "%s", shown);
        g_autofree char *text = text_clean(aside->text ? aside->text : "");
        pen_put(&pen, ROLE_ERROR, "%s", refused ? "✗ " : "");
        size_t length = text_fitting(text, pen.end - pen.x - 1);
        pen_put(&pen, ROLE_DIM, "%.*s%s", (int)length, text, text[length] ? "…" : "");
    }
}
