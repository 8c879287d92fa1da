/* One line of text, edited as in a shell. */
#pragma once

#include "tui/canvas.h"
#include "tui/keys.h"

struct editor {
    GString *text;
    size_t caret;
    size_t selected; /* how many bytes at the end the next typed text replaces */
};

void editor_init(struct editor *editor, const char *text);
void editor_clear(struct editor *editor);
void editor_set(struct editor *editor, const char *text);
/* Selects the text from that offset to its end. Any key for editing ends the selection. */
void editor_select_from(struct editor *editor, size_t offset);
/* Returns whether the key was one for editing. */
bool editor_take(struct editor *editor, const struct key *key);
/* Draws in the pen's next `width` cells; when focused, scrolled to the caret, which is shown. */
void editor_draw(const struct editor *editor, struct pen *pen, int width, enum role role, bool focused);
