/* A filter is terms with spaces between, all of which must hold: part of a name, @SUBJECT, KEY=VALUE, or is:WHAT. */
#include "tui/tree.h"

#include "model/hnc/access.h"
#include "present/badges.h"
#include "present/pages.h"
#include "present/text.h"

static bool has_label(const struct ns *ns, const char *term)
{
    size_t key_length = strcspn(term, "=");
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        EACH_PAIR (pair, ns->self->meta[meta])
            if (strlen(pair->key) == key_length && strncmp(pair->key, term, key_length) == 0)
                return !term[key_length + 1] || same(pair->value, term + key_length + 1);
    return false;
}

static bool is_of_sort(const struct row *row, const char *sort)
{
    if (g_str_has_prefix("problem", sort) && row->severity != SEVERITY_NONE)
        return true;
    if (row->anchor)
        return g_str_has_prefix("anchor", sort);
    bool is_root = !row->ns->parent && !row->ns->unmanaged;
    return g_str_has_prefix(ns_kind_word(row->ns), sort) || (is_root && g_str_has_prefix("root", sort));
}

static int term_score(const struct row *row, const char *term, bool scattered)
{
    if (g_str_has_prefix(term, "is:"))
        return is_of_sort(row, term + 3) ? 0 : -1;
    if (*term == '@')
        return !row->anchor && ns_grants_to(row->ns, term + 1) ? 0 : -1;
    if (strchr(term, '='))
        return !row->anchor && has_label(row->ns, term) ? 0 : -1;
    int score = text_match_score(term, row_name(row));
    return scattered || score >= UNBROKEN_MATCH ? score : -1;
}

static int match_all(GArray *rows, char **terms, bool scattered)
{
    int best = -1;
    int best_score = -1;
    for (int i = 0; i < (int)rows->len; i++) {
        struct row *row = &g_array_index(rows, struct row, i);
        if (i + NAMES_PREFETCHED < (int)rows->len)
            __builtin_prefetch(row_name(row + NAMES_PREFETCHED));
        int score = !row->anchor;
        for (char **term = terms; *term && score >= 0; term++) {
            int own = **term ? term_score(row, *term, scattered) : 0;
            score = own < 0 ? -1 : score + own;
        }
        row->matches = score >= 0;
        best = score > best_score ? i : best;
        best_score = MAX(score, best_score);
    }
    return best;
}

/* Scattered letters match only when nothing else does, since all matches can be marked and changed at once. */
int rows_match(GArray *rows, const char *filter)
{
    /* A subject's name may hold spaces, so one that comes first is the whole filter. */
    g_auto(GStrv) terms = g_strsplit(filter, " ", *filter == '@' ? 1 : -1);
    int best = match_all(rows, terms, false);
    return best >= 0 ? best : match_all(rows, terms, true);
}
