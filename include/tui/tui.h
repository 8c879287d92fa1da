/* The terminal UI. */
#pragma once

#include "client/source/source.h"

struct tui_options {
    struct source_options source;
    const char *theme;                     /* NULL for the configured one */
    const char *filter, *selector, *order; /* each valid, or NULL */
    GStrv label_keys;
    bool ascii, wall, bell, mouse;
};

struct tui_ending {
    char *account;  /* of a change that was stopped, and of steps that were not saved; or NULL */
    bool cut_short; /* there was such a change */
    int signal;     /* that ended it, or 0 */
};

/* Returns when the user quits, with the terminal as it was. */
bool tui_run(const struct tui_options *options, struct tui_ending *ending, GError **error);

/* `keys` may be empty, and `command`, its name after ":", NULL. */
typedef void (*key_reader)(void *sink, const char *keys, const char *command, const char *help);
/* Goes through the tables of keys, for help and the manual. */
void tui_list_keys(void (*heading)(void *sink, const char *text), key_reader entry, void *sink);
