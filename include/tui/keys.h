/* Keys, pasted text and the mouse, as the views see them. */
#pragma once

#include "model/base/base.h"

#define CONTROL(letter) ((letter)&0x1f)

/* A key is a Unicode character, a control character, or one of these. */
enum {
    INPUT_TAB = '\t',
    INPUT_ENTER = '\n',
    INPUT_ESCAPE = 0x1b,
    INPUT_UP = 0x110000,
    INPUT_DOWN,
    INPUT_LEFT,
    INPUT_RIGHT,
    INPUT_WORD_LEFT,
    INPUT_WORD_RIGHT,
    INPUT_HOME,
    INPUT_END,
    INPUT_PAGE_UP,
    INPUT_PAGE_DOWN,
    INPUT_BACKSPACE,
    INPUT_DELETE,
    INPUT_BACK_TAB,
    INPUT_F1,
    INPUT_PASTE,
    INPUT_CLICK,
    INPUT_WHEEL_UP,
    INPUT_WHEEL_DOWN,
};

struct key {
    int code;
    const char *pasted; /* valid until the next key is read */
    int x, y;           /* of the mouse */
};

/* Teaches curses the sequences that terminfo leaves out. */
void keys_define(void);
/* False when no whole key is waiting. */
bool key_read(struct key *key);
bool key_is_text(const struct key *key);
void key_append_name(GString *names, int code);
