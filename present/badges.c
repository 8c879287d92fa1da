#include "present/badges.h"

#include "model/forest/hierarchy.h"
#include "model/hnc/progress.h"
#include "model/hnc/quota.h"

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

static struct badge condition_badge(enum severity severity, const char *reason)
{
    return badge(severity_role(severity), severity_glyph(severity),
                 same(reason, ANCESTOR_HALTED) ? ACTIVITIES_HALTED : reason);
}

int row_badges(const struct row *row, struct badge badges[MOST_BADGES])
{
    const struct ns *ns = row->ns;
    if (row->anchor) {
        badges[0] = anchor_is_pending(ns->forest, row->anchor)
                        ? badge(ROLE_DIM, "…", "Pending")
                        : condition_badge(SEVERITY_WARNING, anchor_shown_state(ns->forest, row->anchor));
        return 1;
    }
    int count = 0;
    struct ns_status status = ns_status(ns);
    if (status.severity > SEVERITY_WARNING)
        badges[count++] = condition_badge(status.severity, status.reason);
    if (ns_reason(ns, BAD_CONFIGURATION))
        badges[count++] = condition_badge(SEVERITY_WARNING, ns_reason(ns, BAD_CONFIGURATION));
    if (row->quota_percent >= NEARLY_FULL_PERCENT) {
        g_autofree char *use = g_strdup_printf("quota %d%%", row->quota_percent);
        badges[count++] = condition_badge(SEVERITY_WARNING, use);
    }
    if (ns->self->deleting)
        badges[count++] = badge(ROLE_WARNING, "…", "Terminating");
    if (ns->unreadable)
        badges[count++] = badge(ROLE_DIM, "?", "forbidden");
    return count;
}
