/* Problems and activity together, for a screen that nobody types at. */
#include "tui/app.h"

static void draw_problems(const struct session *session, struct rect area)
{
    if (!session->problems.found)
        return;
    guint count = session->problems.found->len;
    g_autofree char *title = g_strdup_printf("Problems (%u)", count);
    canvas_rule(rect_take_top(&area, 1), title);
    area = rect_with_margin(area);
    int shown = (int)count <= area.height ? (int)count : area.height - 1;
    int code_width = 0;
    for (int i = 0; i < shown; i++)
        code_width = MAX(code_width, (int)strlen(((const struct problem *)session->problems.found->pdata[i])->code));
    for (int i = 0; i < shown; i++) {
        const struct problem *problem = session->problems.found->pdata[i];
        bool is_error = problem->level == LEVEL_ERROR;
        struct pen pen = pen_at(area, i);
        pen_column(&pen, code_width + 4, is_error ? ROLE_ERROR : ROLE_WARNING, "%s %s", is_error ? "✗" : "!",
                   problem->code);
        pen_put(&pen, ROLE_TEXT, "%s", problem->namespace);
        if (problem->affected > 1)
            pen_put(&pen, ROLE_TEXT, " +%u", problem->affected - 1);
        pen_put(&pen, ROLE_DIM, "  %s", problem->message);
    }
    struct pen pen = pen_at(area, shown);
    if (!count)
        pen_put(&pen, ROLE_OK, "✓ none");
    else if (shown < (int)count)
        pen_put(&pen, ROLE_DIM, "… and %d more", (int)count - shown);
}

void wall_draw(struct app *app, struct rect area)
{
    int wanted = 2 + (app->session->problems.found ? (int)app->session->problems.found->len : 0);
    draw_problems(app->session, rect_take_top(&area, CLAMP(wanted, 3, area.height * 3 / 5)));
    canvas_rule(rect_take_top(&area, 1), "Activity");
    g_autoptr(page) activity = page_new();
    page_activity(activity, app->session->activity, (guint)area.height);
    page_draw(activity, rect_with_margin(area));
}
