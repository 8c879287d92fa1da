#include "tui/dispatch.h"

#include "tui/app.h"

static const struct action *find_action(const struct view *view, int code, const char *name)
{
    const struct action *tables[] = { view->ops->actions, view->ops->takes_text ? NULL : global_actions };
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const struct action *action = tables[i]; action && action->name; action++)
            if (name ? same(action->name, name) : key_is_among(code, action->keys))
                return action;
    return NULL;
}

static void perform(const struct action *action, struct view *view, const char *argument)
{
    const struct source *source = view->app->session->source;
    if (action->writes && source->read_only)
        app_say(view->app, ROLE_WARNING, "%s is off: forester is in read-only mode", action->name);
    else if (action->writes && !source->has_tree)
        app_say(view->app, ROLE_WARNING, "%s is off until the forest has been read", action->name);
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
        app_say(view->app, ROLE_ERROR, "there is no command \"%s\" here; ? lists them", words[0]);
}

GPtrArray *view_command_names(const struct view *view, const char *prefix)
{
    GPtrArray *names = g_ptr_array_new();
    const struct action *tables[] = { global_actions, view->ops->actions };
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const struct action *action = tables[i]; action && action->name; action++)
            if (g_str_has_prefix(action->name, prefix))
                g_ptr_array_add(names, (void *)action->name);
    return names;
}
