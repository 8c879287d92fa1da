#include "tui/dispatch.h"

#include "tui/app.h"
#include "tui/jump.h"

GPtrArray *view_actions(const struct view *view)
{
    /* In the tree, a draft gives Enter and Esc another meaning. */
    const struct action *drafting = view->app->session->draft ? draft_actions : NULL;
    bool at_tree = view->ops->actions == tree_actions;
    const struct action *tables[] = { view->app->user_actions, at_tree ? drafting : view->ops->actions,
                                      at_tree ? view->ops->actions : drafting, global_actions };
    GPtrArray *actions = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(tables) && !view->ops->takes_text; i++)
        for (const struct action *action = tables[i]; action && action->name; action++)
            if (!action->when || action->when(view))
                g_ptr_array_add(actions, (void *)action);
    return actions;
}

static const struct action *find_action(const struct view *view, int code, const char *name)
{
    g_autoptr(GPtrArray) actions = view_actions(view);
    EACH_ITEM (const struct action, action, actions)
        if (name ? same(action->name, name) : key_is_among(code, action->keys))
            return action;
    return NULL;
}

const char *action_why_unavailable(const struct action *action, const struct view *view)
{
    const struct session *session = view->app->session;
    if (!action->writes)
        return NULL;
    if (session->source->read_only && !session->draft)
        return "in read-only mode";
    if (session_draft_run(session))
        return "while the draft is running";
    return session->source->has_tree ? NULL : "until the namespaces have loaded";
}

static void perform(const struct action *action, struct view *view, const char *argument)
{
    if (action_why_unavailable(action, view))
        app_say(view->app, ROLE_WARNING, "The %s command is not available %s.", action->name,
                action_why_unavailable(action, view));
    else if (action->command)
        jump_run(view, action->command);
    else if (action->run_with)
        action->run_with(view, argument);
    else
        action->run(view);
}

void view_dispatch(struct view *view, const struct key *key)
{
    if (view->ops->take && view->ops->take(view, key))
        return;
    const struct action *action = find_action(view, key->code, NULL);
    if (action)
        perform(action, view, NULL);
}

void view_command(struct view *view, const char *line)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(line));
    g_auto(GStrv) words = g_strsplit(trimmed, " ", 2);
    if (!words[0])
        return;
    const struct action *action = find_action(view, 0, same(words[0], "q") ? "quit" : words[0]);
    if (action)
        perform(action, view, words[1] ? g_strstrip(words[1]) : NULL);
    else
        app_say(view->app, ROLE_ERROR, "There is no command \"%s\" in this view. Press ? to list the commands.",
                words[0]);
}

GPtrArray *view_command_names(const struct view *view, const char *prefix)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GPtrArray) actions = view_actions(view);
    EACH_ITEM (const struct action, action, actions)
        if (g_str_has_prefix(action->name, prefix) && find_action(view, 0, action->name) == action)
            g_ptr_array_add(names, (void *)action->name);
    return names;
}
