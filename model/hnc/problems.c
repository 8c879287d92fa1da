#include "model/hnc/problems.h"

#include "model/base/names.h"
#include "model/forest/hierarchy.h"
#include "model/forest/release.h"
#include "model/hnc/inheritance.h"
#include "model/hnc/progress.h"
#include "model/hnc/propagation.h"
#include "model/hnc/quota.h"

struct problem_search {
    const struct forest *forest;
    GArray *outline;
    guint searched; /* how many of its rows */
    GPtrArray *problems;
    GHashTable *stale_bindings;   /* "ORIGIN/NAME" → the problem that counts its copies */
    gint64 last_creation;         /* -1 until it is needed */
    GArray *in_force[META_COUNT]; /* for each depth */
};

/* Takes the message. */
static struct diagnostic *report(struct problem_search *search, const struct ns *ns, struct diagnostic found)
{
    found.namespace = ns ? (char *)ns->name : NULL;
    return diagnostics_add(search->problems, found);
}

static guint subtree_size(const struct ns *ns)
{
    g_autoptr(GPtrArray) subtree = ns_subtree(ns);
    return subtree->len;
}

static bool report_if_outdated(struct problem_search *search, const struct ns *ns, const char *reason)
{
    if (!condition_is_outdated(ns, reason))
        return false;
    report(search, ns,
           (struct diagnostic){ &CODE_CONDITION_PENDING, .object = ns->hierarchy,
                                .message = g_strdup_printf("HNC still says %s, though the cause is gone", reason),
                                .advice = "wait; if it stays, check that HNC's manager is running" });
    return true;
}

static void find_halt(struct problem_search *search, const struct ns *ns)
{
    const char *reason = ns_reason(ns, ACTIVITIES_HALTED);
    const struct ns *above = ns_outline_parent(ns);
    bool explained_above =
        ns->in_cycle || (same(reason, ANCESTOR_HALTED) && above && ns_reason(above, ACTIVITIES_HALTED));
    if (!reason || (explained_above && !ns->heads_cycle) || report_if_outdated(search, ns, reason))
        return;
    struct diagnostic problem = { code_of_reason(reason), .message = reason_explained(ns, reason),
                                  .affected = subtree_size(ns), .object = ns->hierarchy,
                                  .advice = "repair the halted ancestor" };
    if (same(reason, DELETING_CRD)) {
        problem.advice = "finish removing HNC, or install it again";
    } else if (!same(reason, ANCESTOR_HALTED) && ns_subnamespace_of(ns)) {
        problem.advice = "make it a full namespace, which can then be moved";
        problem.fix = FIX_MAKE_FULL;
    } else if (!same(reason, ANCESTOR_HALTED)) {
        problem.advice = "give it another parent, or none";
        problem.fix = FIX_MAKE_ROOT;
    }
    report(search, ns, problem);
    if (same(ns_own_halt(ns), PARENT_MISSING) && !ns_is_out_of_sight(ns->parent)) {

        problem.code = &CODE_CLAIMABLE_PARENT;
        problem.message = g_strdup_printf("anyone who creates a namespace called %s adopts it", ns->parent->name);
        report(search, ns, problem);
    }
}

static void find_bad_configuration(struct problem_search *search, const struct ns *ns)
{
    const char *reason = ns_reason(ns, BAD_CONFIGURATION);
    if (!reason || report_if_outdated(search, ns, reason))
        return;
    struct diagnostic problem = { code_of_reason(reason), .message = reason_explained(ns, reason),
                                  .object = (struct object *)ns_meta_holder(ns), .advice = "remove the key" };
    if (!same(reason, ANCHOR_MISSING)) {
        problem.fix = FIX_DROP_REFUSED_KEYS;
    } else if (ns->parent && ns->parent->self && !ns->parent->unmanaged) {
        problem.object = ns->self;
        problem.advice = "create the anchor, with the values that the namespace has now";
        problem.fix = FIX_CREATE_ANCHOR;
    } else {
        problem.object = ns->self;
        problem.advice = "make it a full namespace";
        problem.fix = FIX_MAKE_FULL;
    }
    report(search, ns, problem);
}

static void find_bad_anchors(struct problem_search *search, const struct ns *ns)
{
    EACH_VALUE (struct object, anchor, ns->anchors) {
        const char *state = anchor_shown_state(ns->forest, anchor);
        if (!state || same(state, STATE_OK) || anchor->deleting || anchor_is_pending(ns->forest, anchor))
            continue;
        struct diagnostic problem = { &CODE_ANCHOR_MISSING_NAMESPACE, .message = anchor_explained(ns->forest, anchor),
                                      .fix = FIX_DELETE_ANCHOR, .advice = "delete the anchor", .object = anchor };
        if (!same(state, STATE_MISSING))
            problem.code = same(state, STATE_CONFLICT) ? &CODE_ANCHOR_CONFLICT : &CODE_ANCHOR_FORBIDDEN;
        report(search, ns, problem);
    }
}

static void report_waiting(struct problem_search *search, const struct ns *ns, const GPtrArray *names, bool stuck)
{
    if (!names->len)
        return;
    g_autofree char *list = names_text(names, 4);
    struct diagnostic problem = { &CODE_ANCHOR_PENDING, .affected = names->len, .advice = "wait" };
    if (stuck) {

        problem.code = &CODE_ANCHOR_UNATTENDED;
        problem.advice = "check that HNC's manager is running, and read its log";
        problem.message = g_strdup_printf("for over %d minutes HNC has made no progress towards the anchor%s %s",
                                          TIMEOUT_SECONDS / 60, plural(names->len), list);
    } else {
        problem.message = g_strdup_printf("HNC has yet to finish with the anchor%s %s", plural(names->len), list);
    }
    report(search, ns, problem);
}

static void find_waiting_anchors(struct problem_search *search, const struct ns *ns)
{
    if (!ns->anchors_not_ok)
        return;
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_autoptr(GPtrArray) stuck = g_ptr_array_new();
    EACH_VALUE (const struct object, anchor, ns->anchors) {
        if (!anchor_is_pending(ns->forest, anchor))
            continue;
        if (search->last_creation < 0)
            search->last_creation = forest_last_creation(ns->forest);
        bool moves = forest_is_recent(ns->forest, MAX(anchor->since, search->last_creation));
        g_ptr_array_add(moves ? pending : stuck, (char *)anchor->name);
    }
    report_waiting(search, ns, pending, false);
    report_waiting(search, ns, stuck, true);
}

static void find_idle_quota(struct problem_search *search, const struct ns *ns, struct object *quota)
{
    const struct forest *forest = ns->forest;
    enum certainty enforced = forest_enforces_quotas(forest, NULL);
    /* In files that leave the Deployment out, nothing speaks against a quota. */
    if (enforced == CERTAINLY || (enforced == UNCERTAIN && !(forest->from_cluster && quota->status_lags)))
        return;
    report(search, ns,
           (struct diagnostic){
               enforced == UNCERTAIN ? &CODE_QUOTA_ENFORCEMENT_UNKNOWN : &CODE_QUOTA_NOT_ENFORCED_WARNING,
               .object = quota, .affected = subtree_size(ns),
               .advice = "run HNC v1.1 or later with --enable-hrq, or use a ResourceQuota in each namespace",
               .message = g_strdup_printf(enforced == UNCERTAIN ? "HNC has not counted the quota %s, and %s"
                                                                : "the quota %s limits nothing: %s",
                                          quota->name, forest_quota_caveat(forest)) });
}

static void find_full_limits(struct problem_search *search, const struct ns *ns, struct object *quota)
{
    EACH_PAIR (hard, forest_enforces_quotas(ns->forest, NULL) == CERTAINLY_NOT ? NULL : quota->hard) {
        struct limit limit;
        int percent = limit_read(&limit, quota, hard->key) ? limit_percent(&limit) : -1;
        if (percent < NEARLY_FULL_PERCENT)
            continue;
        g_autofree char *use = limit_use_text(&limit);
        g_autofree char *advice = g_strdup_printf("free some, or raise the limit with quota %s %s %s=QUANTITY",
                                                  ns->name, quota->name, hard->key);
        report(search, ns,
               (struct diagnostic){ percent < 100 ? &CODE_QUOTA_NEARLY_FULL : &CODE_QUOTA_FULL, .object = quota,
                                    .affected = subtree_size(ns), .subject = (char *)hard->key, .advice = advice,
                                    .message = g_strdup_printf(
                                        "the quota %s has %d%% of its %s in use (%s)%s", quota->name, percent,
                                        hard->key, use, percent < 100 ? "" : ", so whatever needs more is refused") });
    }
}

static void report_value(struct problem_search *search, const struct ns *ns, enum meta meta, const char *key,
                         struct diagnostic problem)
{
    problem.fix = FIX_DROP_KEY;
    problem.meta = meta;
    problem.subject = (char *)key;
    problem.object = (struct object *)ns_meta_holder(ns);
    report(search, ns, problem);
}

/* The values in force are carried down, as looking up from each namespace would take time quadratic in the depth. */
static void find_bad_values(struct problem_search *search, const struct ns *ns, enum meta meta, guint depth)
{
    GArray *in_force = search->in_force[meta];
    g_array_set_size(in_force, depth);
    struct inherited above = { 0 };
    if (depth && ns_inherits_from(ns))
        above = g_array_index(in_force, struct inherited, depth - 1);
    g_autoptr(pair) own = ns_own_meta(ns, meta);
    EACH_PAIR (pair, own) {
        const char *winner = pairs_get(above.values, pair->key);
        if (meta == META_LABEL && label_value_error(pair->value))
            report_value(search, ns, meta, pair->key,
                         (struct diagnostic){ &CODE_INVALID_VALUE, .advice = "correct or remove it",
                                              .message = g_strdup_printf("the value of its label %s %s", pair->key,
                                                                         label_value_error(pair->value)) });
        else if (winner && !same(winner, pair->value))
            report_value(
                search, ns, meta, pair->key,
                (struct diagnostic){ &CODE_OVERRIDDEN, .advice = "remove it here, or from the ancestor",
                                     .message = g_strdup_printf("its %s %s=%s is overridden by %s=%s from %s",
                                                                meta_noun(meta), pair->key, pair->value, pair->key,
                                                                winner, pairs_get(above.sources, pair->key)) });
    }
    struct inherited here = ns_inherit(ns, meta, &above);
    g_array_append_val(in_force, here);
}

static bool is_revoked(const struct ns *ns, const struct object *copy)
{
    const struct ns *origin = forest_node(ns->forest, copy->inherited_from);
    if (ns->forest->partial && (!origin || !origin->self))
        return false;
    const struct object *source = forest_get(ns->forest, copy->resource, copy->inherited_from, copy->name);
    if (!source || !same(source->role, copy->role) || !ns_is_within(ns, origin))
        return true;
    EACH_PAIR (subject, copy->subjects) {
        bool still_bound = false;
        EACH_PAIR (bound, source->subjects)
            still_bound |= same(bound->key, subject->key) && same(bound->value, subject->value);
        if (!still_bound)
            return true;
    }
    return false;
}

static void find_stale_access(struct problem_search *search, const struct ns *ns, struct object *copy)
{
    if (copy->resource != &ROLE_BINDINGS || !ns_reason(ns, ACTIVITIES_HALTED) || !is_revoked(ns, copy))
        return;
    char *key = g_strconcat(copy->inherited_from, "/", copy->name, NULL);
    struct diagnostic *known = g_hash_table_lookup(search->stale_bindings, key);
    if (known)
        known->affected++;
    else
        known =
            report(search, ns,
                   (struct diagnostic){ &CODE_STALE_ACCESS, .object = copy,
                                        .advice = "repair the halted tree; HNC then removes the copies",
                                        .message = g_strdup_printf("RoleBinding %s no longer comes from %s, but its "
                                                                   "frozen copy still grants access",
                                                                   copy->name, copy->inherited_from) });
    g_hash_table_insert(search->stale_bindings, key, known);
}

static void report_displaced(struct problem_search *search, const struct ns *ns, struct object *copy)
{
    report(search, ns,
           (struct diagnostic){ &CODE_OVERWRITTEN, .object = copy,
                                .advice = "rename one of them, or give the ancestor's an exception",
                                .message = g_strdup_printf("its own %s %s gives way to the one from %s",
                                                           copy->resource->kind, copy->name, copy->inherited_from) });
}

static void find_bad_exception(struct problem_search *search, const struct ns *ns, struct object *source)
{
    const char *value = NULL;
    enum exception exception = object_exception(source, &value);
    if (!value || !is_propagating_source(ns->forest, source))
        return;
    g_autoptr(copy_rule) rule = copy_rule_new(ns->forest, source);
    g_autoptr(GPtrArray) names = copy_rule_unknown_names(rule, ns->forest);
    g_autofree char *unknown = names->len ? names_text(names, G_MAXUINT) : NULL;
    bool several = object_exception_count(source) > 1;
    bool unsupported = exception == EXCEPTION_ALL && forest_runs_v1_0(ns->forest);
    if (!rule->error_text && !several && !unknown && !unsupported)
        return;
    g_autofree char *advice = g_strdup_printf("correct the exception, with propagate %s/%s -n %s",
                                              source->resource->name, source->name, ns->name);
    g_autofree char *what =
        g_strdup_printf("the %s of %s %s", exception_name(exception), source->resource->kind, source->name);
    struct diagnostic problem = { .fix = FIX_EDIT_EXCEPTION, .object = source, .advice = advice };
    if (rule->error_text) {
        problem.code = &CODE_CANNOT_PARSE_SELECTOR;
        problem.message = g_strdup_printf("%s is malformed: %s", what, rule->error_text);
    } else if (unsupported) {
        problem.code = &CODE_UNSUPPORTED;
        problem.message = g_strdup_printf("%s is unknown to HNC v1.0, which refuses every edit of the object", what);
    } else if (several) {
        problem.code = &CODE_SEVERAL_EXCEPTIONS;
        problem.message = g_strdup_printf("%s is not its only exception, and HNC accepts just one", what);
    } else {

        problem.code = &CODE_UNKNOWN_NAMESPACE;
        problem.message = g_strdup_printf("%s names no namespace: %s", what, unknown);
    }
    report(search, ns, problem);
}

static void find_in_namespace(struct problem_search *search, const struct ns *ns)
{
    if (namespace_name_error(ns->name))
        report(search, ns,
               (struct diagnostic){ &CODE_INVALID_NAME, .object = ns->self, .advice = "rename it",
                                    .message = g_strdup_printf("its name %s", namespace_name_error(ns->name)) });
    find_halt(search, ns);
    find_bad_configuration(search, ns);
    find_bad_anchors(search, ns);
    find_waiting_anchors(search, ns);
    EACH_VALUE (struct object, held, ns->objects) {
        if (held->resource == &HIERARCHICAL_QUOTAS) {
            find_idle_quota(search, ns, held);
            find_full_limits(search, ns, held);
        }
        if (held->displaces)
            report_displaced(search, ns, held);
        if (held->inherited_from)
            find_stale_access(search, ns, held);
        else
            find_bad_exception(search, ns, held);
    }
    g_autofree char *obstacles = ns->self->deleting && termination_culprit(ns) == ns ? termination_obstacles(ns) : NULL;
    if (obstacles && !forest_is_recent(ns->forest, ns->self->since))
        report(search, ns,
               (struct diagnostic){ &CODE_STUCK_TERMINATING, .message = g_steal_pointer(&obstacles), .object = ns->self,
                                    .advice = "remove what is left in it" });
}

static void find_in_config(struct problem_search *search, const struct forest *forest)
{
    /* Its NamespaceCondition entries only repeat, incompletely, what the namespaces say. */
    for (const struct condition *at = forest->config ? forest->config->conditions : NULL; at && at->type; at++)
        if (!same(at->type, "NamespaceCondition"))
            report(search, NULL,
                   (struct diagnostic){ code_of_reason(at->reason), .message = g_strdup(at->message),
                                        .object = forest->config, .advice = "correct or unset the resource's mode" });
    EACH_PAIR (entry, forest->config && forest_runs_v1_0(forest) ? forest->config->modes : NULL)
        if (same(entry->value, MODE_ALLOW))
            report(search, NULL,
                   (struct diagnostic){ &CODE_UNSUPPORTED, .object = forest->config,
                                        .message =
                                            g_strdup_printf("HNC v1.0 has no AllowPropagate mode for %s", entry->key),
                                        .advice = "upgrade HNC to v1.1, or choose another mode" });
}

static int problem_order(const void *a, const void *b)
{
    const struct diagnostic *left = *(struct diagnostic *const *)a;
    const struct diagnostic *right = *(struct diagnostic *const *)b;
    if (left->code->level != right->code->level)
        return (int)right->code->level - (int)left->code->level;
    return left->affected != right->affected ? (int)right->affected - (int)left->affected
                                             : strcmp(left->namespace, right->namespace);
}

struct problem_search *problem_search_new(const struct forest *forest)
{
    struct problem_search *search = g_new0(struct problem_search, 1);
    search->forest = forest;
    search->last_creation = -1;
    search->outline = forest_outline(forest, NULL);
    search->problems = diagnostics_new();
    search->stale_bindings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        search->in_force[meta] = g_array_new(false, true, sizeof(struct inherited));
        g_array_set_clear_func(search->in_force[meta], (GDestroyNotify)inherited_clear);
    }
    return search;
}

void problem_search_free(struct problem_search *search)
{
    if (!search)
        return;
    g_array_unref(search->outline);
    g_ptr_array_unref(search->problems);
    g_hash_table_unref(search->stale_bindings);
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        g_array_unref(search->in_force[meta]);
    g_free(search);
}

GPtrArray *problem_search_continue(struct problem_search *search, guint namespaces)
{
    for (; namespaces > 0 && search->searched < search->outline->len; namespaces--) {
        const struct outline_row *row = &g_array_index(search->outline, struct outline_row, search->searched++);
        if (row->ns->unmanaged)
            continue;
        find_in_namespace(search, row->ns);
        for (enum meta meta = 0; meta < META_COUNT; meta++)
            find_bad_values(search, row->ns, meta, (guint)row->depth);
    }
    if (search->searched < search->outline->len)
        return NULL;
    find_in_config(search, search->forest);
    g_ptr_array_sort(search->problems, problem_order);
    return g_ptr_array_ref(search->problems);
}

GPtrArray *problems_find(const struct forest *forest)
{
    g_autoptr(problem_search) search = problem_search_new(forest);
    return problem_search_continue(search, G_MAXUINT);
}

char *problem_identity(const struct diagnostic *problem)
{
    const struct object *object = problem->object;
    return g_strdup_printf("%s/%s/%s/%s/%s/%s", problem->namespace, problem->code->name,
                           object ? object->resource->id : "", object ? object->name : "",
                           problem->subject ? meta_noun(problem->meta) : "",
                           problem->subject ? problem->subject : (*problem->namespace ? "" : problem->message));
}

static bool concerns(const struct diagnostic *problem, const struct forest *forest, const char *const *roots)
{
    const struct ns *ns = forest_node(forest, problem->namespace);
    for (const char *const *top = roots; ns && *top; top++) {
        const struct ns *asked = forest_node(forest, *top);
        if (asked && (ns_is_within(ns, asked) || ns_halted_by(asked) == ns))
            return true;
    }
    return false;
}

void problems_keep_within(GPtrArray *problems, const struct forest *forest, const char *const *roots)
{
    for (guint i = problems->len; roots && *roots && i-- > 0;)
        if (!concerns(problems->pdata[i], forest, roots))
            g_ptr_array_remove_index(problems, i);
}
