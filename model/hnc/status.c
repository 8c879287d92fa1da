/* Conditions and bad anchors in plain words. */
#include "model/hnc/problems.h"

#include "model/forest/hierarchy.h"
#include "model/hnc/inheritance.h"
#include "model/hnc/progress.h"

const char *ns_reason(const struct ns *ns, const char *type)
{
    const struct condition *written = ns_condition(ns, type);
    if (written)
        return written->reason;
    return same(type, ACTIVITIES_HALTED) ? ns_own_halt(ns) : NULL;
}

struct ns_status ns_status(const struct ns *ns)
{
    const char *halt = ns_reason(ns, ACTIVITIES_HALTED);
    const char *bad = ns_reason(ns, BAD_CONFIGURATION);
    if (halt)
        return (struct ns_status){ same(halt, ANCESTOR_HALTED) ? SEVERITY_HALTED : SEVERITY_CAUSE, halt };
    return (struct ns_status){ bad ? SEVERITY_WARNING : SEVERITY_NONE, bad };
}

static char *halt_explained(const struct ns *ns, const char *reason)
{
    const struct ns *cause = ns_halted_by(ns);
    if (same(reason, ILLEGAL_PARENT) && ns->parent)
        return g_strdup_printf("its parent %s is %s", ns->parent->name,
                               ns->parent->unmanaged ? ns->parent->unmanaged : "not managed by HNC");
    if (same(reason, PARENT_MISSING) && ns->parent && !ns->parent->self)
        return g_strdup_printf("its parent %s does not exist", ns->parent->name);
    if (same(reason, IN_CYCLE) && ns->in_cycle) {
        g_autofree char *cycle = ns_cycle_text(ns);
        return g_strdup_printf("it is its own ancestor: %s", cycle);
    }
    if (same(reason, ANCESTOR_HALTED) && cause && cause != ns)
        return g_strdup_printf("its ancestor %s is halted (%s)", cause->name, ns_own_halt(cause));
    return same(reason, DELETING_CRD) ? g_strdup("HNC is being uninstalled") : NULL;
}

char *reason_explained(const struct ns *ns, const char *reason)
{
    if (same(reason, ANCHOR_MISSING) && ns->parent)
        return g_strdup_printf("it is a subnamespace, but %s holds no anchor for it", ns->parent->name);
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        if (same(reason, meta == META_LABEL ? ILLEGAL_LABEL : ILLEGAL_ANNOTATION) && ns_illegal_key(ns, meta))
            return g_strdup_printf("HNC does not manage its %s %s: it is ignored, and blocks other edits",
                                   meta_noun(meta), ns_illegal_key(ns, meta));
    char *halt = halt_explained(ns, reason);
    if (halt)
        return halt;
    for (const struct condition *at = ns->hierarchy ? ns->hierarchy->conditions : NULL; at && at->type; at++)
        if (same(at->reason, reason))
            return g_strdup(at->message);
    return g_strdup(reason);
}

char *anchor_explained(const struct forest *forest, const struct object *anchor)
{
    const char *state = anchor_shown_state(forest, anchor);
    if (anchor_is_pending(forest, anchor))
        return g_strdup_printf("HNC has yet to finish with the anchor %s", anchor->name);
    if (same(state, STATE_CONFLICT) && !forest->partial && !forest_namespace(forest, anchor->name))
        return g_strdup_printf("the namespace in the way of the anchor %s is gone; HNC will create it when it resyncs",
                               anchor->name);
    if (same(state, STATE_CONFLICT))
        return g_strdup_printf("the anchor %s names a namespace that is not a subnamespace of %s", anchor->name,
                               anchor->namespace);
    if (same(state, STATE_FORBIDDEN))
        return g_strdup_printf("the anchor %s bears a name that is excluded from HNC", anchor->name);
    return g_strdup_printf("HNC has not been able to create the namespace for the anchor %s. If an admission policy "
                           "refuses it, kubectl create namespace %s --dry-run=server says why",
                           anchor->name, anchor->name);
}

const struct ns *termination_culprit(const struct ns *ns)
{
    for (const struct ns *waiting = NULL; ns != waiting && !ns->in_cycle;) {
        waiting = ns;
        EACH_VALUE (const struct ns, child, waiting->children)
            if (ns_anchor(child) && child->self->deleting)
                ns = child;
    }
    return ns;
}

char *termination_obstacles(const struct ns *ns)
{
    GString *text = g_string_new(NULL);
    for (const struct condition *at = ns->self->conditions; at && at->type; at++)
        g_string_append_printf(text, "%s%s", text->len ? "; " : "", at->message);
    return g_string_free(text, text->len == 0);
}
