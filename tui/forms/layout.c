/* Draws a form: each field with the findings about it beside it, and the other findings below. */
#include "tui/form.h"

#include "present/plan_pages.h"

enum { LABEL_WIDTH = 13, NARROWEST_REMARK = 26, FEWEST_TREE_ROWS = 5, PICKER_ROWS = 6, MOST_OTHER_ROWS = 7 };

/* A field grows with its text. */
static int field_width(const struct field *field, int form_width)
{
    return CLAMP((int)field->editor.text->len + 2, CLAMP(form_width / 3, 28, 44), form_width - LABEL_WIDTH);
}

static bool has_room_beside(const struct field *field, int form_width)
{
    return form_width - LABEL_WIDTH - field_width(field, form_width) > NARROWEST_REMARK;
}

static bool is_about(const struct form *form, const struct field *field, const struct diagnostic *finding)
{
    const char *text = field->editor.text->str;
    if (!finding->subject || field->hidden || field->kind == FIELD_CHOICE)
        return false;
    if (field->kind == FIELD_ENTRY)
        return *text && g_str_has_prefix(text, finding->subject) && strchr("=-", text[strlen(finding->subject)]);
    return same(finding->subject, text) ||
           (field->kind == FIELD_PICKER && same(finding->subject, picker_selection(form)));
}

static void add_remark(struct page *page, enum level level, const char *message)
{
    enum role role = level == LEVEL_ERROR ? ROLE_ERROR : ROLE_WARNING;
    page_line(page, role, "%s", level == LEVEL_ERROR ? "✗" : "!");
    page_cell(page, role, "%s", message);
}

static struct page *remarks_on(const struct form *form, const struct field *field)
{
    struct page *page = page_new();
    const char *error_text = entry_error(form, field);
    bool remarked = error_text != NULL;
    /* An entry that is still being typed is not wrong yet. */
    if (error_text && field == form_field(form, form->focus) && !strchr(field->editor.text->str, '='))
        page_line(page, ROLE_DIM, "%s", error_text);
    else if (error_text)
        add_remark(page, LEVEL_ERROR, error_text);
    EACH_ITEM (const struct diagnostic, finding, form->plan && !error_text ? form->plan->findings : NULL) {
        if (is_about(form, field, finding)) {
            add_remark(page, finding->code->level, finding->message);
            remarked = true;
        }
    }
    if (!remarked && field->hint)
        page_line(page, ROLE_DIM, "%s", field->hint);
    return page;
}

/* A resource that has no mode yet is not watched. */
static bool is_about_unread(const struct form *form)
{
    const struct resource *resource = change_resource(form->built, form_forest(form));
    return resource && form->view.app->session->source->is_cluster && !resource_always_propagates(resource) &&
           !forest_mode_entry(form_forest(form), resource);
}

static bool has_bad_entry(const struct form *form)
{
    EACH_ITEM (const struct field, field, form->fields)
        if (entry_error(form, field))
            return true;
    return false;
}

static struct page *other_remarks(const struct form *form)
{
    struct page *page = page_new();
    if (!form->plan)
        return page;
    if (plan_allowed(form->plan) && form_choice_denial(form)) {
        add_remark(page, LEVEL_ERROR, form_choice_denial(form));
    } else if (plan_allowed(form->plan) && has_bad_entry(form)) {
        page_line(page, ROLE_DIM, "An entry is not complete.");
    } else if (plan_allowed(form->plan) && form->plan->writes->len) {
        g_autofree char *totals = plan_totals(form->plan, form_forest(form));
        page_line(page, ROLE_OK, "✓");
        page_cell(page, ROLE_OK, "Valid: ");
        if (is_about_unread(form))
            page_add(page, ROLE_TEXT, "the review will read its objects and list what changes.");
        else
            page_add(page, ROLE_TEXT, "%s.", totals);
    } else if (plan_allowed(form->plan)) {
        page_line(page, ROLE_DIM, "Nothing changes yet.");
    }
    EACH_ITEM (const struct diagnostic, finding, form->plan->findings) {
        bool shown = finding->code->level == LEVEL_WARNING && !plan_allowed(form->plan);
        EACH_ITEM (const struct field, field, form->fields)
            shown |= is_about(form, field, finding);
        if (!shown)
            add_remark(page, finding->code->level, finding->message);
    }
    return page;
}

static int field_height(const struct form *form, const struct field *field, int form_width)
{
    if (field->hidden)
        return 0;
    if (field->kind == FIELD_CHOICE)
        return field->hint ? 2 : 1;
    g_autoptr(page) remarks = remarks_on(form, field);
    int room = form_width - LABEL_WIDTH;
    int rows = has_room_beside(field, form_width)
                   ? MAX(page_height(remarks, room - field_width(field, form_width) - 1), 1)
                   : 1 + page_height(remarks, room);
    return rows + (field->kind == FIELD_PICKER ? PICKER_ROWS : 0);
}

static int others_height(const struct form *form, int form_width)
{
    g_autoptr(page) others = other_remarks(form);
    return CLAMP(page_height(others, form_width), 1, MOST_OTHER_ROWS);
}

int form_height(struct view *view, struct rect area)
{
    const struct form *form = (struct form *)view;
    if (form->denial)
        return 4;
    int height = 2 + others_height(form, area.width - 2);
    EACH_ITEM (const struct field, field, form->fields)
        height += field_height(form, field, area.width - 2);
    return MIN(height, area.height - FEWEST_TREE_ROWS);
}

static void draw_choice(const struct field *field, struct rect area, bool focused)
{
    struct pen pen = pen_at(area, 0);
    for (int i = 0; field->choices[i]; i++) {
        enum role role = i == field->chosen ? (focused ? ROLE_CURSOR : ROLE_TITLE) : ROLE_DIM;
        pen_put(&pen, role, "%s %s", i == field->chosen ? "●" : "○", field->choices[i]);
        pen.x += 2;
    }
    pen = pen_at(area, 1);
    pen_put(&pen, ROLE_DIM, "%s", field->hint ? field->hint : "");
}

static void draw_field(struct form *form, int index, struct rect area)
{
    const struct field *field = form_field(form, index);
    bool focused = index == form->focus;
    int width = field_width(field, area.width);
    bool beside = has_room_beside(field, area.width);
    struct pen label = pen_at(rect_take_left(&area, LABEL_WIDTH), 0);
    bool continues = index > 0 && field->kind == FIELD_ENTRY && field_is_in(form_field(form, index - 1), field->group);
    pen_put(&label, focused ? ROLE_TITLE : ROLE_TEXT, "%s", continues ? "" : field->label);
    if (field->kind == FIELD_CHOICE) {
        draw_choice(field, area, focused);
        return;
    }
    if (field->kind == FIELD_PICKER)
        picker_draw(form, rect_take_bottom(&area, MIN(PICKER_ROWS, area.height - 1)));
    struct pen pen = pen_at(beside ? rect_take_left(&area, width + 1) : rect_take_top(&area, 1), 0);
    editor_draw(&field->editor, &pen, width, ROLE_FIELD, focused);
    g_autoptr(page) remarks = remarks_on(form, field);
    page_draw(remarks, area);
}

/* When the fields do not all fit, those before the focused one give way. */
static int first_field_shown(const struct form *form, struct rect area)
{
    int first = form->focus;
    int room = area.height - field_height(form, form_field(form, first), area.width);
    while (first > 0 && (room -= field_height(form, form_field(form, first - 1), area.width)) >= 0)
        first--;
    return first;
}

void form_draw(struct view *view, struct rect area)
{
    struct form *form = (struct form *)view;
    canvas_rule(rect_take_top(&area, 1), form->title);
    area = rect_with_margin(area);
    if (form->denial) {
        g_autoptr(page) denial = page_new();
        add_remark(denial, LEVEL_ERROR, form->denial);
        page_draw(denial, area);
        return;
    }
    int needed = 0;
    EACH_ITEM (const struct field, field, form->fields)
        needed += field_height(form, field, area.width);
    g_autoptr(page) others = other_remarks(form);
    page_draw(others, rect_take_bottom(&area, CLAMP(area.height - needed, 2, others_height(form, area.width))));
    for (int i = first_field_shown(form, area); i < (int)form->fields->len && area.height > 0; i++)
        if (!form_field(form, i)->hidden)
            draw_field(form, i, rect_take_top(&area, field_height(form, form_field(form, i), area.width)));
}
