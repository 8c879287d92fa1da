/* The screen's state, and the views that can be opened on it. */
#pragma once

#include "client/source/settings.h"
#include "tui/action.h"
#include "tui/pager.h"
#include "tui/tree.h"
#include "tui/tui.h"

#include <glib-unix.h>

enum { WIDE_COLUMNS = 100 }; /* from here on the details stand beside the tree */

enum tab { TAB_OVERVIEW, TAB_LABELS, TAB_OBJECTS, TAB_ACCESS, TAB_QUOTA, TAB_YAML, TAB_CONTENTS, TAB_COUNT };

/* What the details read from the server only while it is looked at. */
struct detail_reads {
    struct originals *originals; /* the last to arrive, which stay on screen while newer ones are read */
    struct originals *arriving;
    struct inventory *inventory;
    guint pause; /* a timer, so that a cursor that only passes by asks for nothing */
    bool has_paused;
    struct originals *for_clipboard;
};

/* The details of the namespace under the cursor. */
struct detail {
    enum tab tab;
    struct pager pager;
    char *shown_name; /* these three say what the pager holds */
    enum tab shown_tab;
    guint64 shown_revision;
    bool is_outdated; /* for another reason */
    struct detail_reads reads;
    enum tab first_tab; /* those before it have scrolled out of sight */
    struct rect tabs;   /* as last drawn, like the next; empty when it was not */
    struct rect area;
};

/* A draft's steps, beside or below the tree. */
struct steps_pane {
    struct pager pager;
    guint64 shown_revision;
    guint cursor; /* the index of a step */
    bool focused;
    bool unfolded; /* the effects of that step are shown */
};

/* What RBAC lets this user do to the selected namespace. All zeros is a state in which nothing has been asked. */
struct access_reviews {
    enum permission everything;
    char *namespace; /* on which the cursor has come to rest; each question is a request */
    char *heading_for;
    guint timer;
    guint granted; /* the last answers, which stand while the next are awaited */
};

struct app {
    const struct tui_options *options;
    struct settings *settings;
    struct action *user_actions;
    struct kube_flags kube; /* that the session was opened with; borrowed, and its context is not kept */
    struct session *session;
    struct subprocess *subprocess; /* a program that has the terminal, or NULL */
    struct access_reviews access_reviews;
    struct tree *tree;
    struct detail detail;
    struct steps_pane steps;
    struct theme *theme;
    GPtrArray *views; /* the tree's at the bottom */
    char *message;
    enum role message_role;
    bool wall;
    guint problems_rung_for;
    bool dirty;
    bool too_small; /* nothing is shown, so nothing may be confirmed */
    bool quitting;
    bool leaves_steps;    /* the user chose to quit without them */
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
/* Shows the tree with the cursor on a namespace, or says why it cannot. */
bool app_go_to(struct app *app, const char *namespace);
void app_watch_input(struct app *app);
/* To another program, unless one has it already. */
bool app_lend_terminal(void *data);
void app_take_terminal_back(void *data);
/* Its credential plugins can borrow the terminal. */
struct session *app_open_session(struct app *app, struct source_options options, GError **error);
void app_apply_theme(struct app *app);
void app_switch_context(struct app *app, const char *context);
void app_switch_theme(struct app *app, const char *name);
void app_copy(struct app *app, const char *text, const char *what);

/* Puts the cursor on what a change made or moved, once that is in the tree, and drops the marks that it used. */
void app_show_result(struct app *app, const struct change *change);

/* What is to follow a question or a save. */
struct continuation {
    void (*run)(struct app *app, const char *word);
    char *word;
};
struct continuation *continuation_copy(const struct continuation *continuation);
void continuation_free(void *continuation);

/* leaving.c: each goes on at once, unless steps would be lost; then it asks first. */
void app_leave_draft(struct app *app, struct continuation then);
void app_leave_session(struct app *app, struct continuation then);
void app_quit(struct app *app);
/* Once the screen is closed: stops what runs, keeps unsaved steps, and returns an account of both, or NULL. */
char *app_wind_up(struct app *app, bool *cut_short);

/* draft_files.c. `path` is asked for if it is NULL; `then`, which may be NULL, follows a save that succeeded. */
void draft_save_as(struct view *view, const char *path, const struct continuation *then);
void draft_save_file(struct view *view, const char *path);
void draft_open_file(struct view *view, const char *path);
/* What was rehearsed on files, and then the draft's steps. */
bool session_save_steps(struct session *session, const char *path, GError **error);

/* permits.c */
void access_reviews_clear(struct access_reviews *access_reviews);
bool may_move(const struct view *view);
bool may_add(const struct view *view);
bool may_label(const struct view *view);
bool may_delete(const struct view *view);
bool may_set_quota(const struct view *view);
bool may_set_modes(const struct view *view);
/* What the details' tab shows. */
bool may_edit_tab(const struct view *view);

/* frame.c */
void app_draw(struct app *app);

/* views/ */
void browser_open(struct app *app);
/* The tree, with the details or the wall beside it where there is room. */
void browser_draw_panes(struct app *app, struct rect area, bool tree_focused, bool detail_focused);
void detail_draw(struct app *app, struct rect area, bool focused);
/* Returns whether the key or click was one for the tabs. */
bool detail_take_tab(struct app *app, const struct key *key);
void detail_open(struct app *app, enum tab tab);
void detail_clear(struct detail *detail);
void wall_draw(struct app *app, struct rect area);
/* Called after every turn of the loop. */
void wall_ring(struct app *app);
void filter_open(struct view *view);
/* Without an argument, each opens the panel that chooses both. */
void columns_open(struct view *view, const char *names);
void order_open(struct view *view, const char *order);
void command_line_open(struct view *view);
void problems_open(struct view *view);
void modes_open(struct view *view);
void activity_open(struct view *view);
void help_open(struct view *view);
void contexts_open(struct view *view, const char *context);
void themes_open(struct view *view, const char *theme);
/* `form` closes along with the review once something is written; it may be NULL. */
void review_open(struct app *app, const struct change *change, struct view *form);
/* Takes the run, which has a title. */
void review_open_run(struct app *app, struct recoverable_run *recoverable);
void history_open(struct view *view);
void undo_latest(struct view *view);

void review_open_draft(struct app *app);
bool source_runs_drafts(const struct source *source);

/* Opens a draft, or goes to the steps of the one that is open. */
void draft_open(struct view *view);
/* Returns whether the change could be added, and otherwise says why not. */
bool draft_take_change(struct app *app, const struct change *change);
void steps_open(struct view *view);
int steps_height(struct app *app, int width);
void steps_draw(struct app *app, struct rect area);

/* Asks for a line of text. `done` gets the view that asked. */
struct line_request {
    const char *sign, *text, *remark, *verb;
    void (*done)(struct view *view, const char *text, void *data);
    void *data;
    GDestroyNotify free_data;
    bool is_live; /* `done` is called after every key, and with no text after Esc */
};
void line_ask(struct view *view, struct line_request request);
/* With a leading ~/ read as a shell would. */
char *typed_path(const char *text);

/* A question that one key answers; Esc is always no. The list of answers ends at a key of 0. */
struct answer_key {
    int key;
    const char *meaning;
    void (*act)(struct view *view, void *data);
};
void question_ask(struct app *app, const char *question, const struct answer_key *answers, void *data,
                  GDestroyNotify free_data);

/* The form for a kind of change, filled in from it. */
void form_open(struct app *app, const struct change *change);

/* The edits that both the tree and the details offer, for the cursor's namespace or the marked ones. */
void edit_move(struct view *view);
void edit_add(struct view *view);
void edit_labels(struct view *view);
void edit_delete(struct view *view);
void edit_cascade(struct view *view);
void edit_convert(struct view *view);
void edit_quota(struct view *view);
