#include "model/base/suggest.h"

enum { LETTERS_PER_TYPO = 6, MOST_TYPOS = 2 };

bool is_within_typos(const char *a, const char *b, size_t typos)
{
    while (*a && g_ascii_tolower(*a) == g_ascii_tolower(*b)) {
        a++;
        b++;
    }
    if (!*a || !*b)
        return strlen(*a ? a : b) <= typos;
    if (typos == 0)
        return false;
    return is_within_typos(a + 1, b, typos - 1) || is_within_typos(a, b + 1, typos - 1) ||
           is_within_typos(a + 1, b + 1, typos - 1) ||
           (a[0] == b[1] && a[1] == b[0] && is_within_typos(a + 2, b + 2, typos - 1));
}

const char *word_meant(const char *typed, const char *const *words)
{
    for (size_t typos = 0; typos <= MOST_TYPOS; typos++)
        for (const char *const *word = words; *word; word++)
            if (typos <= 1 + strlen(*word) / LETTERS_PER_TYPO && is_within_typos(typed, *word, typos))
                return *word;
    return NULL;
}
