/* What the tree says beside a namespace. */
#pragma once

#include "present/rows.h"
#include "present/theme.h"

/* How each severity stands out. */
const char *severity_glyph(enum severity severity);
enum role severity_role(enum severity severity);
/* "full", "sub", "external" or "unmanaged". */
const char *ns_kind_word(const struct ns *ns);
/* Likewise, or "anchor". */
const char *row_kind_word(const struct row *row);

struct badge {
    enum role role;
    char text[96];
};

enum { MOST_BADGES = 6 };

/* Its text without the glyph. */
const char *badge_words(const struct badge *badge);

/* What the tree says after a namespace's name, the worst first. Returns how many. */
int row_badges(const struct row *row, struct badge badges[MOST_BADGES]);
