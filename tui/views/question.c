/* A question at the bottom of the screen, which one key answers. */
#include "tui/app.h"

#include "tui/prompts.h"

struct question {
    struct view view;
    struct page *page;
    const struct answer_key *answers;
    GPtrArray *hints;
    void *data;
    GDestroyNotify free_data;
};

static int panel_height(struct view *view, struct rect area)
{
    return page_height(((struct question *)view)->page, area.width - 2) + 2;
}

static void draw(struct view *view, struct rect area)
{
    canvas_focus_rule(rect_take_top(&area, 1), NULL);
    page_draw(((struct question *)view)->page, rect_with_margin(area));
}

static bool take(struct view *view, const struct key *key)
{
    const struct question *question = (struct question *)view;
    const struct answer_key *answer = question->answers;
    while (answer->key && answer->key != key->code)
        answer++;
    view->closed = answer->key || key->code == INPUT_ESCAPE || key->code == 'n';
    if (answer->key)
        answer->act(app_top_view(view->app), question->data);
    return true;
}

static const char *const *hints(struct view *view)
{
    return (const char *const *)((struct question *)view)->hints->pdata;
}

static void clear(struct view *view)
{
    struct question *question = (struct question *)view;
    page_free(question->page);
    g_ptr_array_unref(question->hints);
    question->free_data(question->data);
}

void question_ask(struct app *app, const char *text, const struct answer_key *answers, void *data,
                  GDestroyNotify free_data)
{
    static const struct view_ops ops = {
        .draw = draw, .panel_height = panel_height, .takes_text = true, .take = take, .hints = hints, .clear = clear
    };
    struct question *question = app_open_view(app, &ops, sizeof *question);
    question->page = page_new();
    page_line(question->page, ROLE_WARNING, "%s", text);
    question->answers = answers;
    question->data = data;
    question->free_data = free_data;
    question->hints = g_ptr_array_new_with_free_func(g_free);
    for (const struct answer_key *answer = answers; answer->key; answer++) {
        g_ptr_array_add(question->hints, g_strdup_printf("%c", answer->key));
        g_ptr_array_add(question->hints, g_strdup(answer->meaning));
    }
    g_ptr_array_add(question->hints, g_strdup("Esc"));
    g_ptr_array_add(question->hints, g_strdup("go back"));
    g_ptr_array_add(question->hints, NULL);
}
