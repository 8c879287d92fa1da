/* Takes a role from subjects, in the namespace where it was granted. */
#include "model/changes/bindings.h"

#include "model/forest/object_json.h"
#include "model/forest/typos.h"
#include "model/hnc/access.h"

enum { NAMES_IN_A_WARNING = 4 };

static void refuse_revoking(struct planner *planner, const struct ns *ns, const char *role, const struct pair *subject)
{
    const struct object *copy = ns_binding_for(ns, role, subject, true);
    g_autofree char *who = subject_text(subject, NULL);
    g_autofree char *word = subject_word(subject);
    g_autofree char *other = other_source_of_role(ns, role, subject);
    if (copy && !planner->is_resumed)
        plan_report(planner->plan, &CODE_INHERITED, word,
                    "%s inherits this from RoleBinding %s in %s, so revoke it there: revoke %s %s %s. Or hold the "
                    "binding back from %s, with propagate and --tree-select",
                    ns->name, copy->name, copy->inherited_from, copy->inherited_from, role, word, ns->name);
    else if (other && !planner->is_resumable)
        plan_report(planner->plan, &CODE_NOT_FOUND, word, "no RoleBinding in %s gives %s to %s, who has it through %s",
                    ns->name, role, who, other);
    else if (!planner->is_resumable)
        plan_report(planner->plan, &CODE_NOT_FOUND, word, "no RoleBinding in %s gives %s to %s; access %s lists them",
                    ns->name, role, who, ns->name);
}

static struct pair *remaining_subjects(const struct object *binding, const struct change *change)
{
    struct pair *remaining = NULL;
    EACH_PAIR (bound, binding->subjects) {
        g_autofree char *text = subject_text(bound, binding->namespace);
        bool goes = false;
        EACH_PAIR (subject, change->subjects) {
            g_autofree char *revoked = subject_text(subject, NULL);
            goes |= same(text, revoked);
        }
        if (!goes)
            pairs_append(&remaining, bound->key, bound->value);
    }
    return remaining;
}

static void warn_of_access_left(struct planner *planner, const struct change *change, const struct pair *subject)
{
    const struct ns *top = forest_namespace(planner->after, change->namespace);
    g_autofree char *who = subject_text(subject, NULL);
    g_autofree char *other = other_source_of_role(top, change->role, subject);
    if (other) {
        plan_report(planner->plan, &CODE_STILL_GRANTED, NULL, "%s keeps this access through %s", who, other);
        return;
    }
    g_autoptr(GPtrArray) subtree = ns_subtree(top);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    EACH_ITEM (const struct ns, ns, subtree) {
        g_autoptr(GPtrArray) grants = ns_grants(ns);
        if (grant_covering(grants, who, change->role))
            g_ptr_array_add(names, (char *)ns->name);
    }
    g_autofree char *list = names_text(names, NAMES_IN_A_WARNING);
    if (names->len)
        plan_report(planner->plan, &CODE_STILL_GRANTED, NULL, "%s keeps this access in %s, through %s", who, list,
                    ns_halted_by(top) ? "copies that are frozen while the tree is halted" : "bindings made there");
}

/* A binding that is made again would have no exception, and so reach further than this one did. */
static void plan_undo_of_revoking(struct planner *planner, const struct change *change, const struct object *binding,
                                  bool is_deleted)
{
    GPtrArray *losses = planner->plan->losses;
    if (is_deleted && object_exception_count(binding)) {
        g_ptr_array_add(losses, g_strdup_printf("RoleBinding %s, which has an exception", binding->name));
        return;
    }
    if (is_deleted && (binding->meta[META_LABEL] || binding->meta[META_ANNOTATION]))
        g_ptr_array_add(losses, g_strdup_printf("the labels and annotations of RoleBinding %s", binding->name));
    struct change *grant = change_new(&CHANGE_GRANT, change->namespace);
    grant->role = g_strdup(change->role);
    grant->name = g_strdup(binding->name);
    EACH_PAIR (subject, change->subjects)
        if (binding_names(binding, subject))
            pairs_append(&grant->subjects, subject->key, subject->value);
    planner->part->inverse = change_join(planner->part->inverse, grant);
}

static void plan_revoke(struct planner *planner, const struct change *change)
{
    const struct ns *ns = binding_namespace(planner, change);
    guint errors = planner->plan->errors;
    EACH_PAIR (subject, ns ? change->subjects : NULL)
        if (!ns_binding_for(ns, change->role, subject, false))
            refuse_revoking(planner, ns, change->role, subject);
    if (!ns || planner->plan->errors > errors)
        return;
    /* The part is planned again before each write, and must not then be refused for what an earlier run revoked. */
    struct pair *bound = NULL;
    EACH_PAIR (subject, change->subjects)
        if (ns_binding_for(ns, change->role, subject, false))
            pairs_append(&bound, subject->key, subject->value);
    g_autoptr(pair) asked = bound ? planner->part->change->subjects : NULL;
    if (bound)
        planner->part->change->subjects = bound;
    g_autoptr(GPtrArray) bindings = forest_list(planner->after, &ROLE_BINDINGS, change->namespace);
    EACH_ITEM (const struct object, binding, bindings) {
        g_autoptr(pair) remaining = remaining_subjects(binding, change);
        if (binding->inherited_from || !same(binding_role(binding), change->role) ||
            pairs_equal(remaining, binding->subjects))
            continue;
        note_binding_reach(planner, change, binding->name, "reached");
        plan_undo_of_revoking(planner, change, binding, !remaining);
        if (!write_binding(planner, change, binding->name, g_steal_pointer(&remaining)))
            return;
    }
    EACH_PAIR (subject, change->subjects)
        warn_of_access_left(planner, change, subject);
}

static char *title(const struct change *change, const char *subject)
{
    return binding_title(change, "Revoke", "from", subject);
}

static void needs(const struct change *change G_GNUC_UNUSED, const struct forest *forest G_GNUC_UNUSED,
                  GPtrArray *resources)
{
    g_ptr_array_add(resources, (void *)&CLUSTER_ROLE_BINDINGS);
}

static void expect(struct expectations *all, const struct change *change)
{
    expect_subjects(all, change, false);
}

static struct change *parse(const struct arguments *arguments, GError **error)
{
    return binding_parse(&CHANGE_REVOKE, arguments, error);
}

static void to_argv(struct argv *argv, const struct change *change)
{
    binding_to_argv(argv, "revoke", change);
}

/* clang-format off */
static const struct change_command commands[] = {
    { { "revoke", "NAMESPACE CLUSTERROLE SUBJECT...", "Take a role away, in the namespace where it was granted", 0, 3, -1, 1, NULL, NULL,
        "revoke acme admin group:acme-sre" }, parse },
    { { 0 }, NULL },
};
/* clang-format on */

const struct change_type CHANGE_REVOKE = {
    .commands = commands,
    .title = title,
    .to_argv = to_argv,
    .needs = needs,
    .plan = plan_revoke,
    .expect = expect,
    .awaited_status = awaits_subjects,
    .shows_hnc_acting = copies_show_hnc_acting,
};
