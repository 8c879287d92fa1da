/* Searching in text without regard to the case of ASCII's letters. It is inline because the filter tries thousands of
 * names on each key, and strcasestr takes longer to prepare its search than a name takes to read. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

static inline bool alike_ignoring_case(char a, char b)
{
    return a == b || ((a ^ b) == 'a' - 'A' && (a | b) >= 'a' && (a | b) <= 'z');
}

static inline int common_prefix_ignoring_case(const char *text, const char *part)
{
    int length = 0;
    while (part[length] && alike_ignoring_case(part[length], text[length]))
        length++;
    return length;
}

/* The first place at which the part occurs, or NULL. */
static inline const char *find_ignoring_case(const char *text, const char *part)
{
    for (const char *at = text; *at; at++)
        if (!part[common_prefix_ignoring_case(at, part)])
            return at;
    return *part ? NULL : text;
}

/* A NULL part matches every text. */
static inline bool contains_ignoring_case(const char *text, const char *part)
{
    return !part || find_ignoring_case(text, part);
}
