/* Asking the user for a line of text, or for one key. */
#pragma once

#include "tui/action.h"

void filter_open(struct view *view);
void command_line_open(struct view *view);

struct line_request {
    const char *sign, *text, *remark, *verb; /* the prompt, the initial text, a hint after it, and what Enter does */
    void (*done)(struct view *view, const char *text, void *data); /* gets the view that asked */
    void *data;
    GDestroyNotify free_data;
    bool is_live; /* `done` is called after every key, and with an empty text after Esc */
};
void line_ask(struct view *view, struct line_request request);
/* Expands a leading ~/, as a shell would. */
char *typed_path(const char *text);

struct answer_key {
    int key; /* 0 ends a list */
    const char *meaning;
    void (*act)(struct view *view, void *data);
};
/* Esc always answers no. */
void question_ask(struct app *app, const char *question, const struct answer_key *answers, void *data,
                  GDestroyNotify free_data);
