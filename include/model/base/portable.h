/* What later GLibs have, but GLib 2.68 lacks. */
#pragma once

#include <glib.h>

/* The words end at a NULL, or are NULL. */
static inline void words_add_all(GStrvBuilder *builder, const char *const *words)
{
    for (; words && *words; words++)
        g_strv_builder_add(builder, *words);
}

#define WORDS_ADD(builder, ...) words_add_all(builder, (const char *const[]){ __VA_ARGS__, NULL })
