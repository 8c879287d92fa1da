/* Saving a draft from the screen, and opening one. */
#include "tui/app.h"

#include "present/draft_file.h"
#include "tui/draft_views.h"
#include "tui/prompts.h"
#include "tui/unsaved_steps.h"

static guint steps_to_save(const struct session *session)
{
    return session->rehearsed->len + (session->draft ? session->draft->steps->len : 0);
}

bool session_save_steps(struct session *session, const char *path, GError **error)
{
    g_autoptr(GPtrArray) steps = steps_new();
    steps_extend(steps, session->rehearsed);
    steps_extend(steps, session->draft ? session->draft->steps : NULL);
    g_autofree char *text = draft_text(steps);
    if (!g_file_set_contents(path, text, -1, error))
        return false;
    session->has_unsaved_rehearsal = false;
    if (session->draft) {
        text_replace(&session->draft->path, g_strdup(path));
        session->draft->is_unsaved = false;
        session->draft->revision++;
    }
    return true;
}

struct saving {
    char *path;
    struct continuation *then;
};

static void saving_free(void *data)
{
    struct saving *saving = data;
    g_free(saving->path);
    continuation_free(saving->then);
    g_free(saving);
}

static void save(struct view *view, void *data)
{
    const struct saving *saving = data;
    struct app *app = view->app;
    guint count = steps_to_save(app->session);
    g_autoptr(GError) error = NULL;
    if (!session_save_steps(app->session, saving->path, &error)) {
        app_say(app, ROLE_ERROR, "The draft was not saved: %s", error->message);
        return;
    }
    app_say(app, ROLE_OK, "Saved %u step%s to %s%s. Run it with forester apply.", count, plural(count), saving->path,
            app->session->rehearsed->len ? ", starting with the changes made in memory" : "");
    if (saving->then->run)
        saving->then->run(app, saving->then->word);
}

static void save_to(struct view *view, const char *typed, void *then)
{
    static const struct answer_key answers[] = { { 'y', "replace it", save }, { 0 } };
    const struct draft *draft = view->app->session->draft;
    struct saving *saving = g_new(struct saving, 1);
    *saving = (struct saving){ typed_path(typed), continuation_copy(then) };
    if (g_file_test(saving->path, G_FILE_TEST_EXISTS) && !g_file_test(saving->path, G_FILE_TEST_IS_REGULAR)) {
        app_say(view->app, ROLE_ERROR, "The draft was not saved: %s is not a file", saving->path);
    } else if (g_file_test(saving->path, G_FILE_TEST_EXISTS) && !(draft && same(draft->path, saving->path))) {
        g_autofree char *question = g_strdup_printf("%s exists. Replace it?", saving->path);
        question_ask(view->app, question, answers, saving, saving_free);
        return;
    } else {
        save(view, saving);
    }
    saving_free(saving);
}

void draft_save_as(struct view *view, const char *path, const struct continuation *then)
{
    const struct draft *draft = view->app->session->draft;
    if (!steps_to_save(view->app->session))
        app_say(view->app, ROLE_TEXT, "There are no steps to save. Press D to open a draft, then make a change.");
    else if (path)
        save_to(view, path, (void *)then);
    else
        line_ask(view, (struct line_request){ .sign = "Save the draft as: ",
                                              .text = draft && draft->path ? draft->path : "draft.yaml",
                                              .verb = "save",
                                              .done = save_to,
                                              .data = continuation_copy(then),
                                              .free_data = continuation_free });
}

void draft_save_file(struct view *view, const char *path)
{
    draft_save_as(view, path, NULL);
}

static void open_in_place(struct app *app, const char *path)
{
    struct session *session = app->session;
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) steps = draft_read(path, &error);
    if (!steps) {
        app_say(app, ROLE_ERROR, "%s", g_strdelimit(error->message, "\n", ' '));
        return;
    }
    app_show_tree(app);
    session_close_draft(session);
    session->draft = draft_new(session->source);
    draft_add(session->draft, steps);
    session->draft->path = g_strdup(path);
    session->draft->is_unsaved = false;
}

static void open_typed(struct view *view, const char *typed, void *data G_GNUC_UNUSED)
{
    /* draft_read would take a dash for standard input, which is the keyboard here. */
    g_autofree char *path = typed_path(same(typed, "-") ? "./-" : typed);
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        app_say(view->app, ROLE_ERROR, "%s is not a file", path);
    else
        app_leave_draft(view->app, (struct continuation){ open_in_place, path });
}

void draft_open_file(struct view *view, const char *path)
{
    if (!view->app->session->source->has_tree)
        app_say(view->app, ROLE_WARNING, "You can open a draft when the namespaces have been read.");
    else if (path)
        open_typed(view, path, NULL);
    else
        line_ask(view, (struct line_request){ .sign = "Open the draft: ", .verb = "open", .done = open_typed });
}
