/* Shows a page in a rectangle, scrolled, with a cursor on its links if it has any. */
#pragma once

#include "present/page.h"
#include "tui/canvas.h"
#include "tui/keys.h"

/* All zeros is an empty pager. */
struct pager {
    struct page *page;
    GPtrArray *rows;
    int width, top;
    char *link;         /* under the cursor, or NULL */
    bool scrolled_away; /* the user scrolled the cursor out of view */
    bool is_excerpt;    /* part of a longer list: its one link stays in view, and there is no footer */
    bool is_glance;     /* see page_layout_glance */
    struct rect area;
};

void pager_clear(struct pager *pager);
/* Takes ownership of the page, and keeps the cursor and the scroll position. */
void pager_show(struct pager *pager, struct page *page);
void pager_rewind(struct pager *pager);
void pager_set_glance(struct pager *pager, bool is_glance);
int pager_height(struct pager *pager, int width);
void pager_draw(struct pager *pager, struct rect area, bool focused);
/* Returns whether the key moved the cursor or scrolled. */
bool pager_take(struct pager *pager, const struct key *key);

/* Draws as much of a page as fits, and returns how many rows that took. */
int page_draw(const struct page *page, struct rect area);
int page_height(const struct page *page, int width);
