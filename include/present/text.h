/* Makes any text safe to show, and measures it in terminal cells. */
#pragma once

#include "model/base/base.h"

enum repertoire {
    REPERTOIRE_UNICODE,
    REPERTOIRE_PLAIN_LINES, /* forester's own lines and glyphs in ASCII; other text as it is */
    REPERTOIRE_ASCII,
};

void text_set_repertoire(enum repertoire repertoire);

/* Valid UTF-8 in which controls, and whatever the repertoire lacks, are spelled out. All below expect such text. */
char *text_clean(const char *text);
int text_width(const char *text);
int text_character_width(const char *at);
/* How many bytes of it fit in that many cells. */
size_t text_fitting(const char *text, int cells);
/* Cleans the text, and if it is too wide leaves out its middle, since long names differ at their ends. */
char *text_abridge(const char *text, int cells);
/* Such as "45s" or "3m". */
char *text_duration(gint64 seconds);
/* Names lie scattered in memory, so a search through thousands mostly waits for it, unless it asks this far ahead. */
enum { NAMES_PREFETCHED = 16 };
enum { UNBROKEN_MATCH = 2000 }; /* the lowest score of a text that holds the pattern in one piece */
/* Higher is better; negative when the pattern's characters do not all occur in order. Ignores case. */
int text_match_score(const char *pattern, const char *text);
/* Whether the pattern is in the text, in one piece and in any case. NULL is in every text. */
bool text_holds(const char *text, const char *pattern);
