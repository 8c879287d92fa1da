#include "tui/form.h"

#include "model/plan/engine.h"
#include "present/plan_pages.h"
#include "tui/draft_views.h"
#include "tui/editing.h"

#include <time.h>

enum { INSTANT_PLAN_US = 3000, QUICK_PLAN_US = 5000 };
enum { TYPING_PAUSE_MS = 120, REPLAN_EVERY_MS = 300, REPLAN_REST_FACTOR = 200 };

#define REFUSAL "This change would be refused, so nothing was sent."

static const struct form_type *const form_types[] = { &MOVE_FORM,    &CREATE_FORM, &META_FORM,      &CASCADE_FORM,
                                                      &CONVERT_FORM, &MODE_FORM,   &PROPAGATE_FORM, &QUOTA_FORM,
                                                      &GRANT_FORM,   &REVOKE_FORM };

const struct forest *form_forest(const struct form *form)
{
    return session_forest(form->view.app->session);
}

struct field *form_field(const struct form *form, int index)
{
    return form->fields->pdata[index];
}

const char *form_text(const struct form *form, int index)
{
    return form_field(form, index)->editor.text->str;
}

static void field_free(void *data)
{
    struct field *field = data;
    editor_clear(&field->editor);
    g_free(field->hint);
    g_free(field->typed_over);
    g_free(field);
}

struct field *form_add_text(struct form *form, enum field_kind kind, const char *label, const char *text)
{
    struct field *field = g_new0(struct field, 1);
    field->kind = kind;
    field->label = label;
    editor_init(&field->editor, text);
    g_ptr_array_add(form->fields, field);
    if (kind == FIELD_PICKER)
        picker_refresh(form, field->editor.text->str);
    return field;
}

struct field *form_add_choice(struct form *form, const char *label, const char *const *choices, int chosen)
{
    struct field *field = form_add_text(form, FIELD_CHOICE, label, NULL);
    field->choices = choices;
    field->chosen = chosen;
    return field;
}

char *form_title(const char *verb, const struct change *change)
{
    guint count = 1;
    for (const struct change *part = change->next; part; part = part->next)
        count++;
    return count > 1 ? g_strdup_printf("%s %u marked namespaces", verb, count)
                     : g_strdup_printf("%s %s", verb, change->namespace);
}

static void replan(struct form *form)
{
    clock_t started = clock(); /* CPU time, so that a busy machine does not make a quick plan seem slow */
    change_free(form->built);
    form->built = form->type->build(form);
    plan_free(form->plan);
    form->plan = form->built ? plan_new(form_forest(form), form->built) : NULL;
    text_replace(&form->totals, form->plan ? plan_totals(form->plan, form_forest(form)) : NULL);
    if (form->plan && plan_allowed(form->plan) && same(form->view.app->message, REFUSAL))
        g_clear_pointer(&form->view.app->message, g_free); /* the forest has changed since that was said */
    form->edited = false;
    form->planned_for = session_forest_revision(form->view.app->session);
    if (form->type->planned)
        form->type->planned(form);
    form->planning_took = (gint64)(clock() - started) * G_USEC_PER_SEC / CLOCKS_PER_SEC;
    g_clear_handle_id(&form->timer, g_source_remove);
    form->view.app->dirty = true;
}

static void catch_up(struct form *form)
{
    if (form->planned_for != session_forest_revision(form->view.app->session) && form->picker.asides)
        g_hash_table_remove_all(form->picker.asides);
    replan(form);
}

static gboolean replan_on_time(void *data)
{
    struct form *form = data;
    form->timer = 0;
    catch_up(form);
    return G_SOURCE_REMOVE;
}

/* The key is drawn before the plan is made, unless planning is instant. A slow plan waits for a pause in the typing. */
static void note_edit(struct form *form)
{
    form->edited = true;
    form_extend_entries(form);
    g_clear_handle_id(&form->timer, g_source_remove);
    guint pause = form->planning_took < QUICK_PLAN_US ? 0 : TYPING_PAUSE_MS;
    form->timer = g_timeout_add_full(PRIORITY_CHECK, pause, replan_on_time, form, NULL);
}

static bool update(struct view *view)
{
    struct form *form = (struct form *)view;
    if (form->edited && form->plan && form->planning_took < INSTANT_PLAN_US)
        catch_up(form);
    if (!form->timer && form->planned_for != session_forest_revision(form->view.app->session) &&
        app_top_view(view->app) == view)
        form->timer = g_timeout_add((guint)MAX(REPLAN_EVERY_MS, form->planning_took * REPLAN_REST_FACTOR / 1000),
                                    replan_on_time, form);
    return form_update_access_reviews(form);
}

static void submit(struct form *form)
{
    entry_finish(form);
    replan(form);
    EACH_ITEM (const struct field, field, form->fields) {
        if (entry_error(field)) {
            app_say(form->view.app, ROLE_ERROR, "%s: %s", field->editor.text->str, entry_error(field));
            return;
        }
    }
    if (!form->plan)
        app_say(form->view.app, ROLE_TEXT, "There is nothing to review yet. Fill in the form, or press Esc.");
    else if (!plan_allowed(form->plan))
        app_say(form->view.app, ROLE_ERROR, REFUSAL);
    else if (form->view.app->session->draft)
        form->view.closed = draft_take_change(form->view.app, form->built);
    else
        review_open(form->view.app, form->built, &form->view);
}

static void focus_on(struct form *form, int index)
{
    struct field *field = form_field(form, index);
    form->focus = index;
    if (field->kind == FIELD_ENTRY)
        entry_select_value(field);
    else if (field->kind == FIELD_PICKER)
        editor_select_from(&field->editor, 0);
}

static void leave_field(struct form *form)
{
    entry_finish(form);
    if (form->edited)
        note_edit(form);
}

static void move_focus(struct form *form, int step)
{
    leave_field(form);
    int count = (int)form->fields->len;
    int index = form->focus;
    do
        index = (index + step + count) % count;
    while (form_field(form, index)->hidden);
    focus_on(form, index);
}

static void take_click(struct form *form, const struct key *key)
{
    for (int index = 0; index < (int)form->fields->len; index++) {
        struct field *field = form_field(form, index);
        if (!rect_holds(field->area, key->x, key->y))
            continue;
        entry_finish(form);
        focus_on(form, index);
        for (int i = 0; field->choices && field->choices[i]; i++)
            field->chosen = rect_holds(field->places[i], key->x, key->y) ? i : field->chosen;
        if (field->kind == FIELD_PICKER)
            picker_click(&form->picker, key);
        note_edit(form);
        return;
    }
}

static bool take_choice(struct field *field, const struct key *key)
{
    int count = (int)g_strv_length((char **)field->choices);
    if (key->code == INPUT_LEFT || key->code == INPUT_RIGHT || key->code == ' ') {
        field->chosen = (field->chosen + (key->code == INPUT_LEFT ? count - 1 : 1)) % count;
        return true;
    }
    for (int step = 1; step <= count && key->code < 0x80; step++) {
        if (g_ascii_tolower(*field->choices[(field->chosen + step) % count]) == g_ascii_tolower((char)key->code)) {
            field->chosen = (field->chosen + step) % count;
            return true;
        }
    }
    return false;
}

static bool edit_field(struct form *form, struct field *field, const struct key *key)
{
    if (field->kind == FIELD_CHOICE)
        return take_choice(field, key);
    return field->kind == FIELD_ENTRY ? entry_take(form, key) : editor_take(&field->editor, key);
}

static void take_in_field(struct form *form, const struct key *key)
{
    struct field *field = form_field(form, form->focus);
    g_autofree char *before = g_strdup(field->editor.text->str);
    int rows = key_is_text(key) ? 0 : motion_rows(key, 5);
    if (edit_field(form, field, key)) {
        if (field->kind == FIELD_PICKER && !same(before, field->editor.text->str))
            picker_refresh(form, field->editor.text->str);
        note_edit(form);
    } else if (field->kind == FIELD_PICKER && rows) {
        picker_move(&form->picker, rows);
        note_edit(form);
    } else if (key->code == INPUT_UP || key->code == INPUT_DOWN) {
        move_focus(form, rows);
    }
}

static bool take(struct view *view, const struct key *key)
{
    struct form *form = (struct form *)view;
    if (key->code == INPUT_ESCAPE)
        view->closed = true;
    else if (form->denial)
        return true;
    else if (key->code == INPUT_ENTER)
        submit(form);
    else if (key->code == INPUT_TAB || key->code == INPUT_BACK_TAB)
        move_focus(form, key->code == INPUT_TAB ? 1 : -1);
    else if (key->code == INPUT_CLICK)
        take_click(form, key);
    else
        take_in_field(form, key);
    /* A choice can hide other fields, which must happen before the next key moves the focus. */
    if (form->edited && form_field(form, form->focus)->kind == FIELD_CHOICE)
        change_free(form->type->build(form));
    return true;
}

static const char *const *hints(struct view *view)
{
    static const char *const by_kind[][2] = {
        [FIELD_ENTRY] = { "^U", "remove this line" },
        [FIELD_CHOICE] = { "←→", "choose" },
        [FIELD_PICKER] = { "↑↓", "choose" },
    };
    static const char *const denied[] = { "Esc", "back", NULL };
    struct form *form = (struct form *)view;
    const char *const *own = by_kind[form_field(form, form->focus)->kind];
    const char *all[G_N_ELEMENTS(form->hints)] = { "Enter", view->app->session->draft ? "add the step" : "review",
                                                   own[0],  own[1],
                                                   "Tab",   "next field",
                                                   "Esc",   "cancel" };
    if (!own[0])
        memmove(all + 2, all + 4, sizeof all - 4 * sizeof *all);
    memcpy(form->hints, all, sizeof all);
    return form->denial ? denied : form->hints;
}

static void clear(struct view *view)
{
    struct form *form = (struct form *)view;
    g_clear_handle_id(&form->timer, g_source_remove);
    g_hash_table_remove_all(view->app->tree->lit);
    g_ptr_array_unref(form->fields);
    picker_clear(&form->picker);
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        pairs_free(form->original[meta]);
    plan_free(form->plan);
    change_free(form->seed);
    change_free(form->built);
    g_ptr_array_unref(form->access_reviews);
    g_free(form->totals);
    g_free(form->denial);
    g_free(form->title);
}

void form_open(struct app *app, const struct change *change)
{
    static const struct view_ops ops = { .draw = form_draw,
                                         .panel_height = form_height,
                                         .takes_text = true,
                                         .take = take,
                                         .update = update,
                                         .hints = hints,
                                         .clear = clear };
    for (size_t i = 0; i < G_N_ELEMENTS(form_types); i++) {
        if (form_types[i]->change != change->type)
            continue;
        struct form *form = app_open_view(app, &ops, sizeof *form);
        form->type = form_types[i];
        form->seed = change_copy(change);
        form->fields = g_ptr_array_new_with_free_func(field_free);
        form->access_reviews = g_ptr_array_new_with_free_func(access_review_free);
        form->type->open(form);
        focus_on(form, form->focus);
        form_update_access_reviews(form);
        note_edit(form);
        return;
    }
    /* A deletion has nothing to fill in. */
    if (app->session->draft)
        draft_take_change(app, change);
    else
        review_open(app, change, NULL);
}
