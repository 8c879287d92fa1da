/* What glibc and later GLibs have, but POSIX and GLib 2.68 lack. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* As strcasestr, for ASCII's letters. */
static inline bool contains_ignoring_case(const char *text, const char *part)
{
    size_t length = strlen(part);
    while (*text && g_ascii_strncasecmp(text, part, length) != 0)
        text++;
    return *text || length == 0;
}

/* The words end at a NULL, or are NULL. */
static inline void words_add_all(GStrvBuilder *builder, const char *const *words)
{
    for (; words && *words; words++)
        g_strv_builder_add(builder, *words);
}

#define WORDS_ADD(builder, ...) words_add_all(builder, (const char *const[]){ __VA_ARGS__, NULL })
