#include "present/badges.h"

#include "model/forest/hierarchy.h"

const char *severity_glyph(enum severity severity)
{
    static const char *const glyphs[] = { "", "!", "↳", "✗" };
    return glyphs[severity];
}

enum role severity_role(enum severity severity)
{
    static const enum role roles[] = { ROLE_TEXT, ROLE_WARNING, ROLE_HALTED, ROLE_ERROR };
    return roles[severity];
}

const char *ns_kind_word(const struct ns *ns)
{
    if (ns->unmanaged)
        return "unmanaged";
    return ns_external_manager(ns) ? "external" : ns_kind(ns);
}

const char *row_kind_word(const struct row *row)
{
    return row->anchor ? "anchor" : ns_kind_word(row->ns);
}

const char *badge_words(const struct badge *badge)
{
    return strchr(badge->text, ' ') + 1;
}

static struct badge badge(enum role role, const char *glyph, const char *word)
{
    struct badge made = { .role = role };
    g_snprintf(made.text, sizeof made.text, "%s %s", glyph, word);
    return made;
}

static struct badge code_badge(const struct code *code)
{
    enum severity severity = code_severity(code);
    return badge(severity_role(severity), severity_glyph(severity),
                 severity == SEVERITY_HALTED ? ACTIVITIES_HALTED : code->name);
}

static struct badge quota_badge(const struct code *code, int percent)
{
    g_autofree char *words = g_strdup_printf("%s %d%%", code->name, percent);
    return badge(severity_role(SEVERITY_WARNING), severity_glyph(SEVERITY_WARNING), words);
}

int row_badges(const struct row *row, struct badge badges[MOST_BADGES])
{
    const struct ns *ns = row->ns;
    if (row->anchor) {
        const struct code *code = row_anchor_code(row);
        badges[0] = code ? code_badge(code) : badge(ROLE_DIM, "…", "Pending");
        return 1;
    }
    const struct code *codes[] = { ns_condition_code(ns, ACTIVITIES_HALTED), ns_condition_code(ns, BAD_CONFIGURATION),
                                   row_quota_code(row), row->problem };
    int count = 0;
    for (enum severity severity = SEVERITY_ERROR; severity > SEVERITY_NONE; severity--) {
        for (size_t i = 0; i < G_N_ELEMENTS(codes); i++) {
            /* Such a warning mostly follows from the halt, which is the thing to fix. */
            bool is_secondary = codes[0] && codes[i] == row->problem && severity == SEVERITY_WARNING;
            if (codes[i] && code_severity(codes[i]) == severity && !is_secondary)
                badges[count++] =
                    codes[i] == row_quota_code(row) ? quota_badge(codes[i], row->quota_percent) : code_badge(codes[i]);
        }
    }
    if (ns->self->deleting && row->problem != &CODE_STUCK_TERMINATING)
        badges[count++] = badge(ROLE_WARNING, "…", "Terminating");
    if (ns->unreadable)
        badges[count++] = badge(ROLE_DIM, "?", "forbidden");
    return count;
}
