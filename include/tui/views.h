/* The views that only show things. The functions that take a view are actions. */
#pragma once

#include "tui/action.h"

void browser_open(struct app *app);
/* The tree, with the details or the wall beside it if there is room. */
void browser_draw_panes(struct app *app, struct rect area, bool tree_focused, bool detail_focused);

void wall_draw(struct app *app, struct rect area);
/* Rings the bell for a new problem. Called after every turn of the loop. */
void wall_ring(struct app *app);

/* `link` is one of page_objects. */
void source_details_open(struct app *app, const char *link);

void problems_open(struct view *view);
void modes_open(struct view *view);
void health_open(struct view *view);
void activity_open(struct view *view);
void help_open(struct view *view);

/* Each applies its argument, or opens a list to choose from if that is NULL. */
void columns_open(struct view *view, const char *names);
void order_open(struct view *view, const char *order);
void contexts_open(struct view *view, const char *context);
void themes_open(struct view *view, const char *theme);
