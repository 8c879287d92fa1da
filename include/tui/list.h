/* A view that is one titled page, built again as the forest changes. */
#pragma once

#include "tui/app.h"

struct list_type {
    const char *title;
    void (*build)(struct page *page, struct app *app);
    const struct action *actions; /* or NULL */
    /* Instead of `build`, for a list that can be searched. `sought` is NULL until the user searches. */
    void (*build_matching)(struct page *page, struct app *app, const char *sought);
    /* Instead of `build`, for a page that reads more than the forest. */
    void (*build_reading)(struct page *page, struct app *app, struct lookups *lookups, const char *subject);
    bool is_snapshot; /* too slow to follow the forest, so it is built again only when answers arrive */
};

/* Replaces any other list that is open. `link`, if not NULL, is where the cursor starts. For
 * `build_reading`, it is the subject. */
void list_open(struct app *app, const struct list_type *type, const char *link);
/* The link under the cursor, or NULL. */
const char *list_selection(const struct view *view);
bool list_is_searchable(const struct view *view);
void list_search(struct view *view);
/* Searches for that text, as if the user had typed it. */
void list_seek(struct view *view, const char *text);
