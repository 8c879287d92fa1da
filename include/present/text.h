/* Makes any text safe to show, and measures it in terminal cells. */
#pragma once

#include "model/base/base.h"

enum repertoire {
    REPERTOIRE_UNICODE,
    REPERTOIRE_PLAIN_LINES, /* forester's own lines and glyphs in ASCII; other text as it is */
    REPERTOIRE_ASCII,
};

void text_set_repertoire(enum repertoire repertoire);

/* Escapes control characters and whatever the repertoire lacks. The functions below expect text that is clean. */
char *text_clean(const char *text);
int text_width(const char *text);
int text_character_width(const char *at);
/* How many bytes of it fit in that many cells. */
size_t text_fitting(const char *text, int cells);
/* Cleans the text, and if it is too wide leaves out its middle, since long names differ at their ends. */
char *text_abridge(const char *text, int cells);
/* Likewise, but leaves out its end, from a space if there is one nearby. */
char *text_shorten(const char *text, int cells);
/* Such as "45s" or "3m". */
char *text_duration(gint64 seconds);
/* A search through thousands of names mostly waits for memory, unless it prefetches this many ahead. */
enum { NAMES_PREFETCHED = 16 };
enum { UNBROKEN_MATCH = 2000 }; /* the lowest score of a text that contains the pattern as a substring */
/* Higher is better; negative when the pattern's characters do not all occur in order. Ignores case. */
int text_match_score(const char *pattern, const char *text);
