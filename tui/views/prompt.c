/* A line of input on the message line: the filter, ":", and whatever else is asked for. */
#include "tui/app.h"

#include "tui/dispatch.h"
#include "tui/editor.h"
#include "tui/prompts.h"

struct prompt {
    struct view view;
    struct view *below;
    struct editor editor;
    struct line_request request;
    const char *hints[5];
};

static void clear(struct view *view)
{
    struct prompt *prompt = (struct prompt *)view;
    editor_clear(&prompt->editor);
    if (prompt->request.free_data)
        prompt->request.free_data(prompt->request.data);
}

static void draw_line(struct prompt *prompt, struct rect area, const char *sign, const char *remark)
{
    struct pen pen = pen_at(rect_with_margin(area), 0);
    pen_put(&pen, ROLE_KEY, "%s", sign);
    int width = CLAMP((int)prompt->editor.text->len + 3, 16, area.width * 2 / 3);
    editor_draw(&prompt->editor, &pen, width, ROLE_TEXT, true);
    pen_put(&pen, ROLE_DIM, " %s", remark);
}

static struct prompt *prompt_open(struct view *below, const struct view_ops *ops, const char *text)
{
    struct prompt *prompt = app_open_view(below->app, ops, sizeof *prompt);
    prompt->below = below;
    editor_init(&prompt->editor, text);
    return prompt;
}

static bool is_cancelled(const struct prompt *prompt, const struct key *key)
{
    return key->code == INPUT_ESCAPE || (key->code == INPUT_BACKSPACE && !prompt->editor.text->len);
}

static void draw_filter(struct view *view, struct rect area)
{
    const struct tree *tree = view->app->tree;
    g_autofree char *count = g_strdup_printf("%u match%s", tree->match_count, tree->match_count == 1 ? "" : "es");
    draw_line((struct prompt *)view, area, "/",
              tree->filter ? (tree->filter_error ? "invalid filter" : count)
                           : "a name, env!=prod, is:leaf, under:NAME, age>1d, quota>80");
}

static bool take_filter(struct view *view, const struct key *key)
{
    struct prompt *prompt = (struct prompt *)view;
    struct tree *tree = view->app->tree;
    view->closed = key->code == INPUT_ENTER || is_cancelled(prompt, key);
    if (is_cancelled(prompt, key))
        tree_set_filter(tree, NULL);
    else if (!editor_take(&prompt->editor, key))
        tree_move(tree, motion_rows(key, tree->area.height));
    else if (!same(prompt->editor.text->str, tree->filter))
        tree_set_filter(tree, prompt->editor.text->str);
    return true;
}

static const char *const *filter_hints(struct view *view G_GNUC_UNUSED)
{
    static const char *const hints[] = { "Enter", "keep", "Esc", "clear", "↑↓", "move", NULL };
    return hints;
}

void filter_open(struct view *view)
{
    static const struct view_ops ops = { .draw = draw_filter,
                                         .on_message_line = true,
                                         .takes_text = true,
                                         .take = take_filter,
                                         .hints = filter_hints,
                                         .clear = clear };
    prompt_open(view, &ops, NULL);
}

static void draw_command(struct view *view, struct rect area)
{
    struct prompt *prompt = (struct prompt *)view;
    g_autoptr(GPtrArray) names = view_command_names(prompt->below, prompt->editor.text->str);
    g_autofree char *candidates = names_text(names, 8);
    draw_line(prompt, area, ":", candidates);
}

static bool take_command(struct view *view, const struct key *key)
{
    struct prompt *prompt = (struct prompt *)view;
    g_autoptr(GPtrArray) names = view_command_names(prompt->below, prompt->editor.text->str);
    view->closed = key->code == INPUT_ENTER || is_cancelled(prompt, key);
    if (key->code == INPUT_ENTER)
        view_command(prompt->below, prompt->editor.text->str);
    else if (key->code == INPUT_TAB && names->len)
        editor_set(&prompt->editor, names->pdata[0]);
    else
        editor_take(&prompt->editor, key);
    return true;
}

static const char *const *command_hints(struct view *view G_GNUC_UNUSED)
{
    static const char *const hints[] = { "Enter", "run", "Tab", "complete", "Esc", "cancel", NULL };
    return hints;
}

void command_line_open(struct view *view)
{
    static const struct view_ops ops = { .draw = draw_command,
                                         .on_message_line = true,
                                         .takes_text = true,
                                         .take = take_command,
                                         .hints = command_hints,
                                         .clear = clear };
    prompt_open(view, &ops, NULL);
}

static void draw_request(struct view *view, struct rect area)
{
    struct prompt *prompt = (struct prompt *)view;
    draw_line(prompt, area, prompt->request.sign, prompt->request.remark ? prompt->request.remark : "");
}

static bool take_request(struct view *view, const struct key *key)
{
    struct prompt *prompt = (struct prompt *)view;
    const struct line_request *request = &prompt->request;
    view->closed = key->code == INPUT_ENTER || key->code == INPUT_ESCAPE;
    if (key->code == INPUT_ESCAPE)
        editor_set(&prompt->editor, "");
    editor_take(&prompt->editor, key);
    if (request->is_live || (key->code == INPUT_ENTER && prompt->editor.text->len))
        request->done(prompt->below, prompt->editor.text->str, request->data);
    return true;
}

static const char *const *request_hints(struct view *view)
{
    return ((struct prompt *)view)->hints;
}

void line_ask(struct view *view, struct line_request request)
{
    static const struct view_ops ops = { .draw = draw_request,
                                         .on_message_line = true,
                                         .takes_text = true,
                                         .take = take_request,
                                         .hints = request_hints,
                                         .clear = clear };
    struct prompt *prompt = prompt_open(view, &ops, request.text);
    const char *hints[] = { "Enter", request.verb, "Esc", "cancel", NULL };
    memcpy(prompt->hints, hints, sizeof hints);
    prompt->request = request;
}

char *typed_path(const char *text)
{
    return g_str_has_prefix(text, "~/") ? g_build_filename(g_get_home_dir(), text + 2, NULL) : g_strdup(text);
}
