/* Draws a form: each field with the findings about it beside it, and the other findings below. */
#include "tui/form.h"

#include "present/plan_pages.h"
#include "present/text.h"

enum {
    LABEL_WIDTH = 13,
    NARROWEST_REMARK = 26,
    FEWEST_TREE_ROWS = 5,
    PICKER_ROWS = 6,
    MOST_OTHER_ROWS = 7,
    LONGEST_REMARK = 120, /* beside a picker, a longer one would push the other fields off the screen */
    CHOICE_GAP = 3
};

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
    if (field->kind == FIELD_PICKER && strlen(finding->message) > LONGEST_REMARK)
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
    const char *error_text = entry_error(field);
    bool remarked = error_text != NULL;
    if (entry_is_replaced(form, field)) {
        page_line(page, ROLE_DIM, "Replaced by the line below");
        return page;
    }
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
    const char *hint = field->explanations && !field->hint ? field->explanations[field->chosen] : field->hint;
    if (field->kind == FIELD_ENTRY && field->editor.selected && field == form_field(form, form->focus))
        hint = "Type to replace the value";
    if (!remarked && hint)
        page_line(page, ROLE_DIM, "%s", hint);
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
        if (entry_error(field))
            return true;
    return false;
}

static void add_verdict(struct page *page, const struct form *form)
{
    if (form_choice_denial(form)) {
        add_remark(page, LEVEL_ERROR, form_choice_denial(form));
    } else if (has_bad_entry(form)) {
        page_line(page, ROLE_DIM, "An entry is not complete.");
    } else if (!form->plan->writes->len) {
        page_line(page, ROLE_DIM, "Nothing changes yet.");
    } else {
        const char *totals =
            is_about_unread(form) ? "the review will read its objects and list what changes" : form->totals;
        page_line(page, ROLE_OK, "✓");
        page_cell(page, ROLE_OK, "Valid: ");
        page_add(page, ROLE_TEXT, "%s.", totals);
    }
}

static bool is_beside_a_field(const struct form *form, const struct diagnostic *finding)
{
    EACH_ITEM (const struct field, field, form->fields)
        if (is_about(form, field, finding))
            return true;
    return false;
}

/* What a tenant cannot read is the same for every change, so it gets one line here, and its details in the review. */
static struct page *other_remarks(const struct form *form, guint most_findings)
{
    struct page *page = page_new();
    if (!form->plan)
        return page;
    if (plan_allowed(form->plan))
        add_verdict(page, form);
    g_autoptr(GPtrArray) findings = findings_to_show(form->plan);
    guint count = 0;
    EACH_ITEM (const struct diagnostic, finding, findings) {
        if (finding->code->flags & LIMITS_PREVIEW || is_beside_a_field(form, finding) || ++count > most_findings)
            continue;
        page_line(page, finding_role(finding), "%s", level_glyph(finding->code->level));
        page_cell(page, finding_role(finding), "%s", finding->message);
    }
    if (count > most_findings)
        page_line(page, ROLE_WARNING, "… The review lists all the risks.");
    else if (plan_allowed(form->plan) && form->plan->writes->len && plan_flagged(form->plan, LIMITS_PREVIEW))
        page_line(page, ROLE_DIM, "This preview may be incomplete. The review says what could not be read.");
    return page;
}

/* Returns how many rows the choices take. `places` may be NULL. */
static int place_choices(const struct field *field, struct rect area, struct rect *places)
{
    struct rect place = { area.x, area.y, 0, 1 };
    for (int i = 0; field->choices[i]; i++) {
        place.width = text_width(field->choices[i]) + 2;
        if (i && place.x + place.width > area.x + area.width)
            place = (struct rect){ area.x, place.y + 1, place.width, 1 };
        if (places)
            places[i] = place;
        place.x += place.width + CHOICE_GAP;
    }
    return place.y - area.y + 1;
}

static int field_height(const struct form *form, const struct field *field, int form_width)
{
    if (field->hidden)
        return 0;
    g_autoptr(page) remarks = remarks_on(form, field);
    int room = form_width - LABEL_WIDTH;
    if (field->kind == FIELD_CHOICE)
        return place_choices(field, (struct rect){ .width = room }, NULL) + page_height(remarks, room);
    int rows = has_room_beside(field, form_width)
                   ? MAX(page_height(remarks, room - field_width(field, form_width) - 1), 1)
                   : 1 + page_height(remarks, room);
    return rows + (field->kind == FIELD_PICKER ? PICKER_ROWS : 0);
}

static int others_height(const struct form *form, int form_width)
{
    g_autoptr(page) others = other_remarks(form, G_MAXUINT);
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
    return height > area.height - FEWEST_TREE_ROWS ? area.height : height;
}

static void draw_choices(struct field *field, struct rect *area, bool focused)
{
    struct rect rows = rect_take_top(area, place_choices(field, *area, field->places));
    for (int i = 0; field->choices[i]; i++) {
        struct pen pen = pen_at(rows, field->places[i].y - rows.y);
        pen.x = field->places[i].x;
        enum role role = i == field->chosen ? (focused ? ROLE_CURSOR : ROLE_TITLE) : ROLE_TEXT;
        pen_put(&pen, role, "%s %s", i == field->chosen ? "●" : "○", field->choices[i]);
    }
}

static void draw_field(struct form *form, int index, struct rect area)
{
    struct field *field = form_field(form, index);
    bool focused = index == form->focus;
    int width = field_width(field, area.width);
    bool beside = has_room_beside(field, area.width);
    field->area = area;
    struct pen label = pen_at(rect_take_left(&area, LABEL_WIDTH), 0);
    bool continues = index > 0 && field->kind == FIELD_ENTRY && field_is_in(form_field(form, index - 1), field->group);
    pen_put(&label, focused ? ROLE_FOCUS : ROLE_TEXT, "%s", continues ? "" : field->label);
    if (field->kind == FIELD_PICKER)
        picker_draw(form, rect_take_bottom(&area, MIN(PICKER_ROWS, area.height - 1)));
    if (field->kind == FIELD_CHOICE) {
        draw_choices(field, &area, focused);
    } else {
        struct pen pen = pen_at(beside ? rect_take_left(&area, width + 1) : rect_take_top(&area, 1), 0);
        struct pen placeholder = pen;
        editor_draw(&field->editor, &pen, width, ROLE_FIELD, focused);
        if (field->kind == FIELD_ENTRY && !field->editor.text->len)
            pen_put(&placeholder, ROLE_DIM, field->group == GROUP_LIMITS ? "RESOURCE=AMOUNT" : "KEY=VALUE");
    }
    g_autoptr(page) remarks = remarks_on(form, field);
    page_draw(remarks, area);
}

/* A risk that does not fit is left out whole, as half a sentence can mislead. */
static void draw_others(const struct form *form, struct rect area)
{
    g_autoptr(page) others = other_remarks(form, G_MAXUINT);
    for (int most = area.height; most >= 0 && page_height(others, area.width) > area.height && plan_allowed(form->plan);
         most--) {
        page_free(others);
        others = other_remarks(form, (guint)most);
    }
    page_draw(others, area);
}

/* When the fields do not all fit, those before the focused one scroll out of view. */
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
    canvas_focus_rule(rect_take_top(&area, 1), form->title);
    area = rect_with_margin(area);
    if (form->denial) {
        g_autoptr(page) denial = page_new();
        add_remark(denial, LEVEL_ERROR, form->denial);
        page_draw(denial, area);
        return;
    }
    int needed = 0;
    EACH_ITEM (struct field, field, form->fields) {
        needed += field_height(form, field, area.width);
        field->area = (struct rect){ 0 };
    }
    int wanted = others_height(form, area.width);
    draw_others(form, rect_take_bottom(&area, CLAMP(area.height - needed, MIN(wanted, 3), wanted)));
    for (int i = first_field_shown(form, area); i < (int)form->fields->len && area.height > 0; i++)
        if (!form_field(form, i)->hidden)
            draw_field(form, i, rect_take_top(&area, field_height(form, form_field(form, i), area.width)));
}
