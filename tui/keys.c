#include "tui/keys.h"

#include <curses.h>

enum {
    PASTE_BEGINS = KEY_MAX + 900,
    PASTE_ENDS,
    CONTROL_LEFT,
    CONTROL_RIGHT,
    LONGEST_PASTE = 256 * 1024,
    SEQUENCE_GAP_MS = 25
};

static const struct {
    int curses, code;
    const char *name;
    const char *sequence; /* what most terminals send, whatever their terminfo says */
} special_keys[] = {
    { KEY_UP, INPUT_UP, "Up", "\033[A" },
    { KEY_DOWN, INPUT_DOWN, "Down", "\033[B" },
    { KEY_RIGHT, INPUT_RIGHT, "Right", "\033[C" },
    { KEY_LEFT, INPUT_LEFT, "Left", "\033[D" },
    { CONTROL_RIGHT, INPUT_WORD_RIGHT, "Ctrl-Right", "\033[1;5C" },
    { CONTROL_LEFT, INPUT_WORD_LEFT, "Ctrl-Left", "\033[1;5D" },
    { KEY_HOME, INPUT_HOME, "Home", "\033[1~" },
    { KEY_HOME, INPUT_HOME, "Home", "\033[H" },
    { KEY_END, INPUT_END, "End", "\033[4~" },
    { KEY_END, INPUT_END, "End", "\033[F" },
    { KEY_PPAGE, INPUT_PAGE_UP, "PgUp", "\033[5~" },
    { KEY_NPAGE, INPUT_PAGE_DOWN, "PgDn", "\033[6~" },
    { KEY_DC, INPUT_DELETE, "Delete", "\033[3~" },
    { KEY_BTAB, INPUT_BACK_TAB, "Shift-Tab", "\033[Z" },
    { KEY_F(1), INPUT_F1, "F1", NULL },
    { KEY_BACKSPACE, INPUT_BACKSPACE, "Backspace", NULL },
    { 0x7f, INPUT_BACKSPACE, "Backspace", NULL },
    { '\b', INPUT_BACKSPACE, "Backspace", NULL },
    { KEY_ENTER, INPUT_ENTER, "Enter", NULL },
    { '\r', INPUT_ENTER, "Enter", NULL },
    { '\t', INPUT_TAB, "Tab", NULL },
    { ' ', ' ', "Space", NULL },
    { INPUT_ESCAPE, INPUT_ESCAPE, "Esc", NULL },
};

/* Either may arrive over several reads. */
static GString *paste;
static bool pasting;
static char partial_character[4];
static size_t partial_length;

void keys_define(void)
{
    define_key("\033[200~", PASTE_BEGINS);
    define_key("\033[201~", PASTE_ENDS);
    for (size_t i = 0; i < G_N_ELEMENTS(special_keys); i++)
        if (special_keys[i].sequence)
            define_key(special_keys[i].sequence, special_keys[i].curses);
    if (!g_getenv("ESCDELAY"))
        set_escdelay(SEQUENCE_GAP_MS);
}

/* The rest of an unknown sequence would otherwise be taken for commands. */
static bool skip_unknown_sequence(void)
{
    int next = getch();
    if (next != '[') {
        if (next != ERR)
            ungetch(next);
        return false;
    }
    do
        next = getch();
    while (next >= ' ' && next < '@');
    return true;
}

static bool read_mouse(struct key *key)
{
    MEVENT event;
    if (getmouse(&event) != OK)
        return false;
    key->x = event.x;
    key->y = event.y;
    if (event.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED))
        key->code = event.bstate & BUTTON4_PRESSED ? INPUT_WHEEL_UP : INPUT_WHEEL_DOWN;
    else if (event.bstate & BUTTON1_PRESSED)
        key->code = INPUT_CLICK;
    return key->code != 0;
}

/* Terminals send UTF-8 even where the locale says otherwise. */
static bool read_character(struct key *key, int byte)
{
    partial_character[partial_length++] = (char)byte;
    gunichar character = g_utf8_get_char_validated(partial_character, (gssize)partial_length);
    if (character == (gunichar)-2 && partial_length < sizeof partial_character)
        return false;
    partial_length = 0;
    key->code = g_unichar_validate(character) ? (int)character : 0;
    return key->code != 0;
}

static bool read_pasted(struct key *key, int code)
{
    if (code == PASTE_BEGINS)
        paste = paste ? g_string_truncate(paste, 0) : g_string_new(NULL);
    else if (code > 0 && code < KEY_MIN && paste->len < LONGEST_PASTE)
        g_string_append_c(paste, (char)code);
    pasting = code != PASTE_ENDS && code != CONTROL('c');
    *key = (struct key){ .code = INPUT_PASTE, .pasted = paste->str };
    return !pasting;
}

static bool translate(struct key *key, int code)
{
    *key = (struct key){ 0 };
    if (pasting || code == PASTE_BEGINS)
        return read_pasted(key, code);
    if (code == KEY_MOUSE)
        return read_mouse(key);
    if (code == INPUT_ESCAPE && skip_unknown_sequence())
        return false;
    if (code < 0x80)
        partial_length = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(special_keys); i++)
        if (special_keys[i].curses == code)
            key->code = special_keys[i].code;
    return key->code || (code > 0 && code < KEY_MIN && code <= 0xff && read_character(key, code));
}

bool key_read(struct key *key)
{
    int code;
    while ((code = getch()) != ERR)
        if (translate(key, code))
            return true;
    return false;
}

bool key_is_text(const struct key *key)
{
    return key->code == INPUT_PASTE || (key->code < INPUT_UP && !g_unichar_iscntrl((gunichar)key->code));
}

void key_append_name(GString *names, int code)
{
    for (size_t i = 0; i < G_N_ELEMENTS(special_keys); i++) {
        if (special_keys[i].code == code) {
            g_string_append(names, special_keys[i].name);
            return;
        }
    }
    g_string_append_printf(names, code < ' ' ? "Ctrl-%c" : "%c", code < ' ' ? code + '@' : code);
}
