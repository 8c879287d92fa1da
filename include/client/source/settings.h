/* The user's config file, forester/config.yaml under the XDG config directory. */
#pragma once

#include "model/forest/release.h"

/* A program that a key opens in the selected namespace. */
struct user_command {
    char *name;      /* for ":" */
    int key;         /* a printable ASCII character, or a control character; 0 when it has none */
    GStrv arguments; /* the program first, all as written */
    char *place;     /* "FILE:LINE", for the caller's error about a key or name that is taken */
};

struct settings {
    char *theme;             /* NULL when not set, like the others */
    GStrv columns;           /* valid ones, as model/hnc/column.h spells them */
    char *sort_by;           /* a valid order */
    bool bell;               /* when a problem opens on the wall */
    GPtrArray *commands;     /* struct user_command, no two with the same name or key */
    bool read_only;          /* of the context asked for, like those below */
    char *header_color;      /* a colour as themes spell it */
    GStrv policy;            /* HNC's manager flags, one word each */
    enum release release;    /* HNC's release, for when it cannot be detected */
    struct pair *all_colors; /* "FILE:LINE" and the colour there, of every context, for the caller to check */
};

/* A missing file gives empty settings. `context` may be NULL. */
struct settings *settings_load(const char *context, GError **error);
/* For a server that flags chose: the settings of the first context that uses it, and read-only if any of them is. */
struct settings *settings_load_among(const char *own, GStrv there, GError **error);
void settings_free(struct settings *settings);
AUTO_FREE(settings, settings_free)

/* The path of a file or directory in forester's config directory. */
char *settings_path(const char *name);
