#include "tui/editor.h"

#include "present/text.h"

void editor_init(struct editor *editor, const char *text)
{
    editor->text = g_string_new(NULL);
    editor_set(editor, text);
}

void editor_clear(struct editor *editor)
{
    if (editor->text)
        g_string_free(g_steal_pointer(&editor->text), true);
}

void editor_set(struct editor *editor, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    g_string_assign(editor->text, valid);
    editor->caret = editor->text->len;
    editor->selected = 0;
}

void editor_select_from(struct editor *editor, size_t offset)
{
    editor->caret = editor->text->len;
    editor->selected = editor->text->len - offset;
}

static size_t character_before(const struct editor *editor)
{
    const char *text = editor->text->str;
    return editor->caret ? (size_t)(g_utf8_prev_char(text + editor->caret) - text) : 0;
}

static size_t character_after(const struct editor *editor)
{
    const char *text = editor->text->str;
    return text[editor->caret] ? (size_t)(g_utf8_next_char(text + editor->caret) - text) : editor->caret;
}

static bool is_in_word(char byte)
{
    return g_ascii_isalnum(byte) || (guchar)byte >= 0x80;
}

static size_t word_before(const struct editor *editor)
{
    size_t at = editor->caret;
    while (at > 0 && !is_in_word(editor->text->str[at - 1]))
        at--;
    while (at > 0 && is_in_word(editor->text->str[at - 1]))
        at--;
    return at;
}

static size_t word_after(const struct editor *editor)
{
    size_t at = editor->caret;
    while (at < editor->text->len && !is_in_word(editor->text->str[at]))
        at++;
    while (is_in_word(editor->text->str[at]))
        at++;
    return at;
}

static void erase_to(struct editor *editor, size_t other_end)
{
    size_t from = MIN(editor->caret, other_end);
    g_string_erase(editor->text, (gssize)from, (gssize)(MAX(editor->caret, other_end) - from));
    editor->caret = from;
}

/* A pasted line break must not act as Enter, and one at the end is not part of the text. */
static char *typed_text(const struct key *key)
{
    if (key->code != INPUT_PASTE) {
        char character[8] = "";
        g_unichar_to_utf8((gunichar)key->code, character);
        return g_strdup(character);
    }
    char *text = g_utf8_make_valid(key->pasted, -1);
    for (char *at = text; *at; at++)
        *at = g_ascii_iscntrl(*at) ? ' ' : *at;
    return g_strstrip(text);
}

static bool move_caret(struct editor *editor, int code)
{
    if (code == INPUT_LEFT || code == CONTROL('b'))
        editor->caret = character_before(editor);
    else if (code == INPUT_RIGHT || code == CONTROL('f'))
        editor->caret = character_after(editor);
    else if (code == INPUT_WORD_LEFT)
        editor->caret = word_before(editor);
    else if (code == INPUT_WORD_RIGHT)
        editor->caret = word_after(editor);
    else if (code == INPUT_HOME || code == CONTROL('a'))
        editor->caret = 0;
    else if (code == INPUT_END || code == CONTROL('e'))
        editor->caret = editor->text->len;
    else
        return false;
    return true;
}

static bool edit(struct editor *editor, const struct key *key)
{
    if (key_is_text(key)) {
        g_autofree char *text = typed_text(key);
        g_string_insert(editor->text, (gssize)editor->caret, text);
        editor->caret += strlen(text);
    } else if (key->code == INPUT_BACKSPACE) {
        erase_to(editor, character_before(editor));
    } else if (key->code == INPUT_DELETE || key->code == CONTROL('d')) {
        erase_to(editor, character_after(editor));
    } else if (key->code == CONTROL('w')) {
        erase_to(editor, word_before(editor));
    } else if (key->code == CONTROL('u')) {
        erase_to(editor, 0);
    } else if (key->code == CONTROL('k')) {
        erase_to(editor, editor->text->len);
    } else {
        return move_caret(editor, key->code);
    }
    return true;
}

bool editor_take(struct editor *editor, const struct key *key)
{
    bool erases = editor->selected && (key->code == INPUT_BACKSPACE || key->code == INPUT_DELETE);
    if (erases || key_is_text(key))
        erase_to(editor, editor->caret - editor->selected);
    bool is_taken = erases || edit(editor, key);
    if (is_taken)
        editor->selected = 0;
    return is_taken;
}

void editor_draw(const struct editor *editor, struct pen *pen, int width, enum role role, bool focused)
{
    g_autofree char *head = g_strndup(editor->text->str, focused ? editor->caret : 0);
    g_autofree char *before_caret = text_clean(head);
    g_autofree char *whole = text_clean(editor->text->str);
    width = MIN(width, pen->end - pen->x);
    int overflow = text_width(before_caret) - (width - 2);
    size_t skipped = overflow > 0 ? text_fitting(before_caret, overflow + 1) : 0;
    if (focused && width > 0)
        canvas_caret(pen->x + text_width(before_caret + skipped), pen->y);
    struct pen field = { .x = pen->x, .y = pen->y, .end = pen->x + width };
    pen_highlight(&field, role);
    pen_put(&field, role, "%s", whole + skipped);
    if (focused && editor->selected) {
        g_autofree char *selection = text_clean(editor->text->str + editor->text->len - editor->selected);
        size_t start = MAX(strlen(whole) - strlen(selection), skipped);
        struct pen over = { .x = field.x - text_width(whole + start), .y = pen->y, .end = field.end };
        pen_put(&over, ROLE_CURSOR, "%s", whole + start);
    }
    pen->x += width;
}
