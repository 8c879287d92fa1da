/* What each colour role looks like. Knows no curses. */
#pragma once

#include "model/base/base.h"

enum role {
    ROLE_TEXT,   /* also the screen's background */
    ROLE_DIM,    /* secondary text, unmanaged namespaces */
    ROLE_LINES,  /* tree lines and borders */
    ROLE_HEADER, /* the top bar */
    ROLE_TITLE,  /* headings and column names */
    ROLE_CURSOR, /* the selected row */
    ROLE_MARKED, /* namespaces marked for a change */
    ROLE_MATCH,  /* what a filter or selector matches */
    ROLE_FLASH,  /* a row that has just changed */
    ROLE_KEY,    /* a key in hints and help */
    ROLE_FIELD,  /* a text field */
    ROLE_OK,     /* success */
    ROLE_WARNING,
    ROLE_ERROR,
    ROLE_HALTED,    /* a namespace halted by an ancestor */
    ROLE_INFO,      /* where an inherited thing comes from */
    ROLE_ADDED,     /* the "+" lines of a plan */
    ROLE_REMOVED,   /* its "-" lines */
    ROLE_CHANGED,   /* its "~" lines */
    ROLE_FOCUS,     /* the title and border of the pane that gets the keys */
    ROLE_DRAFT,     /* the top bar while a draft is open */
    ROLE_READ_ONLY, /* the read-only label in the top bar */
    ROLE_COUNT,
};

enum { COLOR_TERMINAL = -1 };

struct style {
    short foreground, background; /* 0 to 255, or COLOR_TERMINAL */
    bool bold, dim, underline, reverse;
};

struct theme {
    char *name;
    struct style styles[ROLE_COUNT];
};

/* The user's theme of that name, or else the built-in one. A role that it leaves out follows a related role that it
 * sets, as `added` follows `ok`; otherwise the default theme supplies it. */
struct theme *theme_load(const char *name, GError **error);
void theme_free(struct theme *theme);
AUTO_FREE(theme, theme_free)

/* Whether NO_COLOR is set. */
bool theme_colors_refused(void);
GStrv theme_names(void);
bool theme_parse_color(const char *text, short *color, GError **error);
/* The nearest colour that a terminal with `available` colours (8, 16 or 256) has. */
short theme_fit_color(short color, int available);
