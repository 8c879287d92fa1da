/* The state of the terminal UI, and what every view may do with it. */
#pragma once

#include "client/source/settings.h"
#include "tui/action.h"
#include "tui/detail.h"
#include "tui/draft_views.h"
#include "tui/editing.h"
#include "tui/prompts.h"
#include "tui/tree.h"
#include "tui/tui.h"
#include "tui/unsaved_steps.h"
#include "tui/views.h"

#include <glib-unix.h>

/* A draft's steps, beside or below the tree. */
struct steps_pane {
    struct pager pager;
    guint64 shown_revision;
    guint cursor; /* the index of a step */
    bool focused;
    bool unfolded; /* the selected step's effects are shown */
};

/* What RBAC lets this user do in the selected namespace. All zeros means that nothing has been asked yet. */
struct access_reviews {
    enum permission everything;
    char *namespace; /* where the cursor last stopped; asking about every row on the way would cost requests */
    char *under_cursor;
    guint timer;
    guint granted; /* the latest answers, which are used until newer ones arrive */
};

struct app {
    const struct tui_options *options;
    struct settings *settings;
    struct action *user_actions;
    struct kube_flags kube; /* the session's connection flags, without the context; borrowed */
    struct session *session;
    struct subprocess *subprocess; /* a program that has the terminal, or NULL */
    struct access_reviews access_reviews;
    struct tree *tree;
    struct detail detail;
    struct steps_pane steps;
    struct theme *theme;
    GPtrArray *views; /* a stack, with the tree at the bottom */
    char *message;
    enum role message_role;
    bool wall;
    guint problems_rung_for;
    bool dirty;
    bool too_small; /* nothing is shown, so nothing may be confirmed */
    bool quitting;
    bool leaves_steps;    /* the user chose to quit without saving the steps */
    bool was_interrupted; /* the last key was Ctrl-C */
    int fatal_signal;
    guint signals_heard;
    GUnixFDSourceFunc read_keys;
    guint input_watch, frame_timer;
    gint64 drawn_at;
    int drawn_top; /* the tree's first row in the last frame */
};

/* Shown until the next key. */
void app_say(struct app *app, enum role role, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Makes a zeroed view of that size, and puts it on top. */
void *app_open_view(struct app *app, const struct view_ops *ops, size_t size);
struct view *app_top_view(const struct app *app);
/* Closes every view but the tree's. */
void app_show_tree(struct app *app);
void app_close_lists(struct app *app);
/* Shows the tree with the cursor on a namespace, or says why it cannot. */
bool app_go_to(struct app *app, const char *namespace);
void app_watch_input(struct app *app);
/* Gives the terminal to another program. False if one has it already. */
bool app_lend_terminal(void *data);
void app_take_terminal_back(void *data);
/* Opens a session whose credential plugins can use the terminal. */
struct session *app_open_session(struct app *app, struct source_options options, GError **error);
void app_apply_theme(struct app *app);
void app_copy(struct app *app, const char *text, const char *what);

/* Unmarks the change's namespaces, and selects the one that it created or moved as soon as that is in the tree. */
void app_show_result(struct app *app, const struct change *change);
