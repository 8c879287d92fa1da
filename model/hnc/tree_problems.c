#include "model/hnc/tree_problems.h"

#include "model/base/names.h"
#include "model/forest/components.h"
#include "model/forest/hierarchy.h"
#include "model/hnc/admission.h"
#include "model/hnc/health.h"
#include "model/hnc/inheritance.h"
#include "model/hnc/progress.h"
#include "model/hnc/report.h"

enum { MOST_RECORDED_STEPS = 100 }; /* records from different times can form a cycle */

const char *ns_reason(const struct ns *ns, const char *type)
{
    const struct condition *written = ns_condition(ns, type);
    if (written)
        return written->reason;
    return same(type, ACTIVITIES_HALTED) ? ns_own_halt(ns) : NULL;
}

const struct code *ns_condition_code(const struct ns *ns, const char *type)
{
    const char *reason = ns_reason(ns, type);
    if (!reason)
        return NULL;
    return condition_is_outdated(ns, reason) ? &CODE_CONDITION_PENDING : code_of_reason(reason);
}

/* Takes the message and the summary. */
static struct diagnostic explanation(char *summary, char *message)
{
    return (struct diagnostic){ .message = message, .summary = summary };
}

/* Sets only the message and the summary, and leaves them NULL if the forest does not show the cause. */
static struct diagnostic explain_halt(const struct ns *ns, const char *reason)
{
    const struct ns *cause = ns_halted_by(ns);
    const char *parent = ns_parent_name(ns);
    if (same(reason, ILLEGAL_PARENT) && ns->parent)
        return explanation(g_strdup_printf("parent %s is excluded", parent),
                           g_strdup_printf("propagation is halted: the parent of %s is %s, which is %s", ns->name,
                                           parent,
                                           ns->parent->unmanaged ? ns->parent->unmanaged : "not managed by HNC"));
    if (same(reason, PARENT_MISSING) && ns->parent && !ns->parent->self)
        return explanation(
            g_strdup_printf("parent %s does not exist", parent),
            g_strdup_printf("propagation is halted in %s: its parent %s does not exist", ns->name, parent));
    if (same(reason, IN_CYCLE) && ns->in_cycle) {
        char *cycle = ns_cycle_text(ns);
        return explanation(cycle,
                           g_strdup_printf("propagation is halted: %s is its own ancestor: %s", ns->name, cycle));
    }
    if (same(reason, ANCESTOR_HALTED) && cause && cause != ns)
        return explanation(
            g_strdup_printf("ancestor %s is halted", cause->name),
            g_strdup_printf("propagation is halted: its ancestor %s is halted (%s)", cause->name, ns_own_halt(cause)));
    if (same(reason, DELETING_CRD))
        return explanation(g_strdup("HNC is being uninstalled"),
                           g_strdup("propagation is halted: HNC is being uninstalled"));
    return explanation(NULL, NULL);
}

static struct diagnostic explain_reason(const struct ns *ns, const char *reason)
{
    if (same(reason, ANCHOR_MISSING) && ns->parent)
        return explanation(g_strdup_printf("no anchor in %s", ns->parent->name),
                           g_strdup_printf("the subnamespace %s has no SubnamespaceAnchor in its parent %s", ns->name,
                                           ns->parent->name));
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        const char *key = ns_illegal_key(ns, meta);
        if (key && same(reason, meta == META_LABEL ? ILLEGAL_LABEL : ILLEGAL_ANNOTATION))
            return explanation(g_strdup_printf("%s %s is not managed", meta_noun(meta), key),
                               g_strdup_printf("HNC does not manage the %s %s. It ignores the key, and refuses other "
                                               "edits of %s until it is removed",
                                               meta_noun(meta), key, ns->name));
    }
    struct diagnostic halt = explain_halt(ns, reason);
    if (halt.message)
        return halt;
    const char *written = reason;
    for (const struct condition *at = ns->hierarchy ? ns->hierarchy->conditions : NULL; at && at->type; at++)
        if (same(at->reason, reason))
            written = at->message;
    return explanation(g_strdup(written), g_strdup(written));
}

static bool report_if_outdated(GPtrArray *problems, const struct ns *ns, const char *reason)
{
    if (!condition_is_outdated(ns, reason))
        return false;
    report_problem(problems, ns,
                   (struct diagnostic){ &CODE_CONDITION_PENDING,
                                        g_strdup_printf("HNC still reports %s, although the cause is gone", reason),
                                        .summary = g_strdup_printf("%s is out of date", reason),
                                        .object = ns->hierarchy,
                                        .advice = "wait; if it stays, check that HNC's manager is running" });
    return true;
}

/* The copies in a halted namespace are frozen, so they still name its former ancestors. This is the lowest of those. */
static const struct ns *former_ancestor(const struct ns *ns)
{
    const struct ns *lowest = NULL;
    EACH_VALUE (const struct object, copy, ns->objects) {
        const struct ns *origin = forest_namespace(ns->forest, copy->inherited_from);
        if (origin && origin != lowest && ns_can_adopt(origin) && (!lowest || ns_is_within(origin, lowest)))
            lowest = origin;
    }
    return lowest;
}

/* If the recorded parent is gone too, then the one above that, and so on. */
static const struct ns *recorded_ancestor(const struct ns *ns)
{
    const struct forest *forest = ns->forest;
    if (!forest->recorded_parent)
        return NULL;
    const char *name = forest->recorded_parent(ns->name, forest->recorded_parent_data);
    name = name ? name : ns_parent_name(ns);
    for (int steps = 0; name && !forest_namespace(forest, name) && steps < MOST_RECORDED_STEPS; steps++)
        name = forest->recorded_parent(name, forest->recorded_parent_data);
    const struct ns *ancestor = forest_namespace(forest, name);
    return ancestor && ns_can_adopt(ancestor) ? ancestor : NULL;
}

/* Returns the advice. */
static char *choose_halt_fix(struct diagnostic *problem, const struct ns *ns, const char *reason)
{
    if (same(reason, DELETING_CRD))
        return g_strdup("finish removing HNC, or install it again");
    if (same(reason, ANCESTOR_HALTED))
        return g_strdup("repair the halted ancestor");
    if (ns_subnamespace_of(ns)) {
        problem->fix = FIX_MAKE_FULL;
        return g_strdup_printf("make %s a full namespace, which can then be moved", ns->name);
    }
    const struct ns *by_copies = former_ancestor(ns);
    const struct ns *by_journal = recorded_ancestor(ns);
    const struct ns *former =
        by_journal && (!by_copies || ns_is_within(by_journal, by_copies)) ? by_journal : by_copies;
    g_autoptr(GPtrArray) refusals = former ? refusals_of_parent(ns, former->name) : NULL;
    const struct diagnostic *refusal = item_at(refusals, 0);
    problem->fix = FIX_MAKE_ROOT;
    if (!former)
        return g_strdup_printf("give %s another parent, or make it a root, which inherits no access", ns->name);
    if (refusal)
        return g_strdup_printf("%s was under %s, but a move back would be refused (%s). Resolve that, or make it a "
                               "root, which inherits no access",
                               ns->name, former->name, refusal->code->name);
    problem->fix = FIX_MOVE;
    problem->subject = (char *)former->name;
    return g_strdup_printf("move %s back under %s, where %s", ns->name, former->name,
                           former == by_journal ? "forester's history last had it" : "its copies came from");
}

static void find_halt(GPtrArray *problems, const struct ns *ns)
{
    const char *reason = ns_reason(ns, ACTIVITIES_HALTED);
    const struct ns *above = ns_outline_parent(ns);
    bool reported_above =
        ns->in_cycle || (same(reason, ANCESTOR_HALTED) && above && ns_reason(above, ACTIVITIES_HALTED));
    if (!reason || (reported_above && !ns->heads_cycle) || report_if_outdated(problems, ns, reason))
        return;
    struct diagnostic problem = explain_reason(ns, reason);
    g_autofree char *advice = choose_halt_fix(&problem, ns, reason);
    problem.code = code_of_reason(reason);
    problem.affected = ns_subtree_size(ns);
    problem.object = ns->hierarchy;
    problem.advice = advice;
    report_problem(problems, ns, problem);
    if (same(ns_own_halt(ns), PARENT_MISSING) && !ns_is_out_of_sight(ns->parent)) {
        problem.code = &CODE_CLAIMABLE_PARENT;
        problem.summary = g_strdup_printf("anyone may create %s", ns->parent->name);
        problem.message =
            g_strdup_printf("anyone who creates a namespace called %s adopts %s", ns->parent->name, ns->name);
        report_problem(problems, ns, problem);
    }
}

static void find_bad_configuration(GPtrArray *problems, const struct ns *ns)
{
    const char *reason = ns_reason(ns, BAD_CONFIGURATION);
    if (!reason || report_if_outdated(problems, ns, reason))
        return;
    struct diagnostic problem = explain_reason(ns, reason);
    problem.code = code_of_reason(reason);
    problem.object = ns->self;
    if (!same(reason, ANCHOR_MISSING)) {
        problem.object = (struct object *)ns_meta_holder(ns);
        problem.advice = "remove the key";
        problem.fix = FIX_DROP_REFUSED_KEYS;
    } else if (ns->parent && ns->parent->self && !ns->parent->unmanaged) {
        problem.advice = "create the anchor, with the values that the namespace has now";
        problem.fix = FIX_CREATE_ANCHOR;
    } else {
        problem.advice = "make it a full namespace";
        problem.fix = FIX_MAKE_FULL;
    }
    report_problem(problems, ns, problem);
}

const struct code *anchor_code(const struct forest *forest, const struct object *anchor)
{
    const char *state = anchor_shown_state(forest, anchor);
    if (!state || same(state, STATE_OK) || anchor->deleting)
        return NULL;
    if (anchor_is_pending(forest, anchor))
        return forest_manager_runs(forest) == CERTAINLY ? NULL : &CODE_ANCHOR_PENDING;
    if (same(state, STATE_MISSING))
        return &CODE_ANCHOR_MISSING_NAMESPACE;
    return same(state, STATE_CONFLICT) ? &CODE_ANCHOR_CONFLICT : &CODE_ANCHOR_FORBIDDEN;
}

static struct diagnostic explain_anchor(const struct forest *forest, const struct object *anchor)
{
    const char *state = anchor_shown_state(forest, anchor);
    const char *name = anchor->name;
    if (anchor_is_pending(forest, anchor))
        return explanation(NULL, g_strdup_printf("HNC has not yet finished creating the subnamespace %s", name));
    if (same(state, STATE_CONFLICT) && !forest->partial && !forest_namespace(forest, name))
        return explanation(g_strdup_printf("%s waits for HNC's next resync", name),
                           g_strdup_printf("the namespace that conflicted with the anchor %s is gone; HNC will create "
                                           "the subnamespace when it next resyncs",
                                           name));
    if (same(state, STATE_CONFLICT))
        return explanation(g_strdup_printf("the name %s is taken", name),
                           g_strdup_printf("the anchor %s names a namespace that is not a subnamespace of %s", name,
                                           anchor->namespace));
    if (same(state, STATE_FORBIDDEN))
        return explanation(g_strdup_printf("the name %s is excluded", name),
                           g_strdup_printf("the anchor %s has a name that is excluded from HNC", name));
    return explanation(g_strdup_printf("HNC could not create %s", name),
                       g_strdup_printf("HNC could not create the namespace for the anchor %s. If an admission policy "
                                       "refuses it, kubectl create namespace %s --dry-run=server says why",
                                       name, name));
}

static void report_waiting(GPtrArray *problems, const struct ns *ns, const GPtrArray *names, bool stuck)
{
    if (!names->len)
        return;
    g_autofree char *list = names_text(names, 4);
    struct diagnostic problem = { &CODE_ANCHOR_PENDING, .affected = names->len,
                                  .advice = "wait; if it stays, check that HNC's manager is running" };
    if (stuck) {
        problem.code = &CODE_ANCHOR_UNATTENDED;
        problem.advice = "check that HNC's manager is running, and read its log";
        problem.summary = g_strdup_printf("HNC is not creating %s", list);
        problem.message = g_strdup_printf("for over %d minutes HNC has made no progress on the anchor%s %s",
                                          TIMEOUT_SECONDS / 60, plural(names->len), list);
    } else {
        problem.summary = g_strdup_printf("HNC is creating %s", list);
        problem.message =
            g_strdup_printf("HNC has not yet finished creating the subnamespace%s %s", plural(names->len), list);
    }
    report_problem(problems, ns, problem);
}

static void find_bad_anchors(GPtrArray *problems, const struct ns *ns, gint64 *last_creation)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_autoptr(GPtrArray) stuck = g_ptr_array_new();
    EACH_VALUE (struct object, anchor, ns->anchors) {
        if (anchor_is_pending(ns->forest, anchor)) {
            if (*last_creation < 0)
                *last_creation = forest_last_creation(ns->forest);
            bool progresses = forest_is_recent(ns->forest, MAX(anchor->since, *last_creation));
            g_ptr_array_add(progresses ? pending : stuck, (char *)anchor->name);
        } else if (anchor_code(ns->forest, anchor)) {
            struct diagnostic problem = explain_anchor(ns->forest, anchor);
            problem.code = anchor_code(ns->forest, anchor);
            problem.object = anchor;
            problem.fix = FIX_DELETE_ANCHOR;
            problem.advice = "delete the anchor";
            report_problem(problems, ns, problem);
        }
    }
    if (forest_manager_runs(ns->forest) != CERTAINLY) /* otherwise it is ordinary work in progress */
        report_waiting(problems, ns, pending, false);
    report_waiting(problems, ns, stuck, true);
}

/* Every deletion passes through this state, so a manager that runs, or answers a tenant's dry run, is given a moment.
 */
static void find_deleted_anchor(GPtrArray *problems, const struct ns *ns)
{
    const struct forest *forest = ns->forest;
    const struct object *anchor = ns->claims && !ns->self->deleting ? ns_anchor(ns) : NULL;
    if (!anchor || !anchor->deleting || !anchor->has_hnc_finalizer)
        return;
    const char *deleted_crds = forest->components->status[COMPONENT_CRDS].outage;
    if (deleted_crds && strstr(deleted_crds, ANCHORS.id))
        return; /* HNC then keeps the namespaces */
    const struct component_status *dry_run = &forest->components->status[COMPONENT_DRY_RUN];
    bool seems_to_run = forest_manager_runs(forest) == CERTAINLY ||
                        (forest_manager_runs(forest) == UNCERTAIN && dry_run->checked && !dry_run->outage);
    if (forest->read_at && seems_to_run && forest->read_at - anchor->since < RESTART_SECONDS)
        return;
    bool survives = ns->children && !ns_cascade_source(ns);
    report_problem(
        problems, ns,
        (struct diagnostic){
            &CODE_ANCHOR_DELETING,
            g_strdup_printf(survives ? "the SubnamespaceAnchor %s in %s has been deleted. HNC will keep the namespace "
                                       "%s, without an anchor, only because it has children and cascading deletion is "
                                       "disabled"
                                     : "the SubnamespaceAnchor %s in %s has been deleted. As soon as HNC's manager "
                                       "runs, it will delete the namespace %s and everything in it",
                            anchor->name, anchor->namespace, ns->name),
            .summary = g_strdup(survives ? "its anchor was deleted" : "HNC is about to delete it"),
            .object = (struct object *)anchor, .affected = survives ? 1 : ns_subtree_size(ns), .fix = FIX_MAKE_FULL,
            .advice = "to keep it, make it a full namespace before the manager runs again" });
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

static bool waits_for_hnc(const struct ns *ns)
{
    EACH_VALUE (const struct object, anchor, ns->anchors)
        if (anchor->deleting && anchor->has_hnc_finalizer)
            return true;
    return ns->hierarchy && ns->hierarchy->deleting && ns->hierarchy->has_hnc_finalizer;
}

char *termination_obstacles(const struct ns *ns)
{
    const struct forest *forest = ns->forest;
    GString *text = g_string_new(NULL);
    enum certainty runs = forest_manager_runs(forest);
    if (runs != CERTAINLY && waits_for_hnc(ns))
        g_string_append_printf(text, "it waits for HNC's finalizers, %s",
                               runs == CERTAINLY_NOT ? "and no manager is running to remove them"
                                                     : "which stay for as long as no manager is running");
    for (const struct condition *at = ns->self->conditions; at && at->type; at++)
        g_string_append_printf(text, "%s%s", text->len ? "; " : "", at->message);
    bool is_overdue = forest->read_at && ns->self->since && !forest_is_recent(forest, ns->self->since);
    if (!text->len && (ns->self->conditions_false || is_overdue))
        g_string_append_printf(text,
                               "Kubernetes gives no reason, which usually means that a Pod has not stopped: it deletes "
                               "Pods first, and reports nothing until they are gone (kubectl get pods -n %s)",
                               ns->name);
    return g_string_free(text, text->len == 0);
}

static void find_stuck_termination(GPtrArray *problems, const struct ns *ns)
{
    if (!ns->self->deleting || termination_culprit(ns) != ns)
        return;
    bool needs_manager = waits_for_hnc(ns) && forest_manager_runs(ns->forest) != CERTAINLY;
    bool is_certain =
        needs_manager && forest_manager_runs(ns->forest) == CERTAINLY_NOT && !forest_may_be_restarting(ns->forest);
    char *obstacles = is_certain || !forest_is_recent(ns->forest, ns->self->since) ? termination_obstacles(ns) : NULL;
    if (!obstacles)
        return;
    const char *summary = ns->self->conditions ? "objects or finalizers remain" : "a Pod may not have stopped";
    report_problem(
        problems, ns,
        (struct diagnostic){ &CODE_STUCK_TERMINATING, obstacles, .object = ns->self,
                             .summary = g_strdup(needs_manager ? "it waits for HNC's manager" : summary),
                             .advice = needs_manager ? "start HNC's manager" : "remove what is left in it" });
}

void find_tree_problems(GPtrArray *problems, const struct ns *ns, gint64 *last_creation)
{
    find_halt(problems, ns);
    find_bad_configuration(problems, ns);
    if (ns->anchors_not_ok)
        find_bad_anchors(problems, ns, last_creation);
    find_deleted_anchor(problems, ns);
    find_stuck_termination(problems, ns);
}
