/* The details of the namespace under the cursor: a pane beside the tree, which is a view while it has the focus. */
#pragma once

#include "tui/action.h"
#include "tui/pager.h"
#include "tui/tab_bar.h"

enum tab { TAB_OVERVIEW, TAB_LABELS, TAB_PROPAGATION, TAB_ACCESS, TAB_QUOTA, TAB_YAML, TAB_RESOURCES, TAB_COUNT };

/* What is read from the server only while its tab is on screen. */
struct detail_reads {
    struct originals *originals; /* the latest to arrive, which stay on screen while newer ones are read */
    struct originals *arriving;
    struct inventory *inventory;
    guint pause; /* a timer, so that moving the cursor past a namespace sends no request */
    bool has_paused;
    struct originals *for_clipboard;
};

struct detail {
    enum tab tab;
    struct pager pager;
    char *shown_name; /* these three say what is in the pager */
    enum tab shown_tab;
    guint64 shown_revision;
    bool is_outdated; /* the page must be built again although those three are the same */
    bool is_zoomed;   /* it takes the whole screen while it has the focus */
    struct detail_reads reads;
    struct tab_bar tabs;
    struct rect area; /* as last drawn; empty if it was not drawn */
};

void detail_open(struct app *app, enum tab tab);
void detail_draw(struct app *app, struct rect area, bool focused);
/* Switches tabs if the key or click asks for that, and returns whether it did. */
bool detail_take_tab(struct app *app, const struct key *key);
void detail_clear(struct detail *detail);
