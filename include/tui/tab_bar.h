/* A row of tabs that can be clicked. It wraps, so that every tab is always visible. */
#pragma once

#include "tui/canvas.h"
#include "tui/keys.h"

enum { MOST_TABS = 9 };

struct tab_bar {
    bool is_numbered;              /* each tab shows the digit that selects it */
    struct rect places[MOST_TABS]; /* as last drawn */
};

/* Takes the rows that it needs off the top of the area. `names` ends at NULL. */
void tab_bar_draw(struct tab_bar *bar, struct rect *area, const char *const *names, int current, bool focused);
/* The index of the tab that the key clicks on, or -1. */
int tab_bar_clicked(const struct tab_bar *bar, const struct key *key);
