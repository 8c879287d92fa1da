/* Views and their actions. The tables of actions drive the keys, the hint bar, help, ":" and the manual. */
#pragma once

#include "tui/canvas.h"
#include "tui/keys.h"
#include "tui/tui.h"

struct app;
struct view;
struct user_command;

struct action {
    const char *name; /* for ":"; NULL ends a table */
    int keys[4];
    const char *help;
    const char *hint;                      /* its label in the hint bar, or NULL */
    bool writes;                           /* not available in read-only mode, except in a draft */
    bool (*when)(const struct view *view); /* the action exists only while this is true; NULL for always */
    void (*run)(struct view *view);
    /* Instead of `run`, for a ":" command with an optional argument, which is NULL when it is left out. */
    void (*run_with)(struct view *view, const char *argument);
    const struct user_command *command;          /* instead of either, for a command from the config file */
    bool (*is_offered)(const struct view *view); /* in the hint bar; NULL for always */
};

/* Only `draw` is required. */
struct view_ops {
    const struct action *actions;
    void (*draw)(struct view *view, struct rect area);
    /* Makes it a panel of that many rows at the bottom, with the view beneath it drawn above. */
    int (*panel_height)(struct view *view, struct rect area);
    bool on_message_line;
    bool is_list;    /* only one list is open at a time */
    bool takes_text; /* which turns the global keys off */
    /* Sees each key first, and returns whether it took it. */
    bool (*take)(struct view *view, const struct key *key);
    /* Called after every turn of the loop; returns whether it must be drawn again. */
    bool (*update)(struct view *view);
    /* Pairs of key and word, ending at NULL, for a view whose hints are not its actions'. */
    const char *const *(*hints)(struct view *view);
    void (*clear)(struct view *view);
};

/* Each kind of view begins with this. */
struct view {
    const struct view_ops *ops;
    struct app *app;
    bool closed;
};

extern const struct action global_actions[], tree_actions[], detail_actions[], problem_actions[], mode_actions[],
    health_actions[], access_actions[], history_actions[], draft_actions[], step_actions[];

void actions_list(const struct action *actions, key_reader entry, void *sink);

/* How many rows the key moves a cursor by, or 0. */
int motion_rows(const struct key *key, int page_height);
/* `keys` ends at 0. */
bool key_is_among(int code, const int *keys);
