/* Takes a role from subjects, in the namespace where it was granted. */
#include "model/changes/bindings.h"

#include "model/forest/object_json.h"
#include "model/forest/typos.h"
#include "model/hnc/access.h"
#include "model/plan/records.h"

enum { NAMES_IN_A_WARNING = 4 };

static void refuse_revoking(struct planner *planner, const struct ns *ns, const struct change *change,
                            const struct pair *subject)
{
    const char *role = change->role;
    const struct object *copy = first_binding(planner->simulation->bindings, change, subject, true);
    g_autofree char *who = subject_text(subject, NULL);
    g_autofree char *word = subject_word(subject);
    g_autofree char *other = other_source_of_role(planner, ns->name, role, subject);
    if (change->name) {
        if (!planner->is_resumable)
            plan_report(planner->plan, &CODE_NOT_FOUND, word,
                        "%s has no RoleBinding %s of its own that gives %s to %s.", ns->name, change->name, role, who);
    } else if (copy && !planner->is_resumed) {
        plan_report(planner->plan, &CODE_INHERITED, word,
                    "%s inherits this from RoleBinding %s in %s, so revoke it there: revoke %s %s %s. Or exclude %s "
                    "from that binding, with propagate and --tree-select.",
                    ns->name, copy->name, copy->inherited_from, copy->inherited_from, role, word, ns->name);
    } else if (other && !planner->is_resumable) {
        plan_report(planner->plan, &CODE_NOT_FOUND, word, "No RoleBinding in %s gives %s to %s, who has it through %s.",
                    ns->name, role, who, other);
    } else if (!planner->is_resumable) {
        plan_report(planner->plan, &CODE_NOT_FOUND, word,
                    "No RoleBinding in %s gives %s to %s. To list them: access %s", ns->name, role, who, ns->name);
    }
}

static struct pair *remaining_subjects(const struct object *binding, const struct change *change)
{
    struct pair *remaining = NULL;
    EACH_PAIR (bound, binding->subjects) {
        g_autofree char *text = subject_text(bound, binding->namespace);
        bool is_revoked = false;
        EACH_PAIR (subject, change->subjects) {
            g_autofree char *revoked = subject_text(subject, NULL);
            is_revoked |= same(text, revoked);
        }
        if (!is_revoked)
            pairs_append(&remaining, bound->key, bound->value);
    }
    return remaining;
}

static void warn_of_access_left(struct planner *planner, const struct change *change, const struct pair *subject)
{
    const struct ns *top = forest_namespace(planner->after, change->namespace);
    g_autofree char *who = subject_text(subject, NULL);
    g_autofree char *other = other_source_of_role(planner, top->name, change->role, subject);
    if (other) {
        plan_report(planner->plan, &CODE_STILL_GRANTED, NULL, "%s keeps this access through %s.", who, other);
        return;
    }
    g_autoptr(GPtrArray) subtree = ns_subtree(top);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    EACH_ITEM (const struct ns, ns, subtree) {
        g_autoptr(GPtrArray) grants = binding_index_grants(planner->simulation->bindings, ns->name, change->role, who);
        if (grant_covering(grants, who, change->role))
            g_ptr_array_add(names, (char *)ns->name);
    }
    g_autofree char *list = names_text(names, NAMES_IN_A_WARNING);
    if (names->len)
        plan_report(planner->plan, &CODE_STILL_GRANTED, NULL, "%s keeps this access in %s, through %s.", who, list,
                    ns_halted_by(top) ? "copies that are frozen while the tree is halted" : "their own RoleBindings");
}

/* The namespace's own bindings that the change applies to, for one subject. */
static GPtrArray *bindings_to_edit(const struct planner *planner, const struct change *change,
                                   const struct pair *subject)
{
    GPtrArray *bindings = bindings_with(planner, change, subject);
    for (guint i = bindings->len; i-- > 0;) {
        const struct object *binding = bindings->pdata[i];
        if (binding->inherited_from || (change->name && !same(binding->name, change->name)))
            g_ptr_array_remove_index(bindings, i);
    }
    return bindings;
}

static bool revoke_in(struct planner *planner, const struct change *change, const struct object *binding)
{
    g_autoptr(pair) revoked = NULL;
    EACH_PAIR (subject, change->subjects)
        if (binding_names(binding, subject))
            pairs_append(&revoked, subject->key, subject->value);
    note_binding_reach(planner, change, binding->name, "was given in");
    add_binding_inverse(planner, &CHANGE_GRANT, binding->name, revoked);
    return write_binding(planner, change, binding->name, remaining_subjects(binding, change));
}

static void plan_revoke(struct planner *planner, const struct change *change)
{
    if (change_has_records(change)) {
        undo_binding_write(planner, change, &CHANGE_GRANT);
        return;
    }
    const struct ns *ns = binding_namespace(planner, change);
    g_autoptr(GTree) edited = g_tree_new(object_compare);
    g_autoptr(GPtrArray) references = g_ptr_array_new_with_free_func((GDestroyNotify)object_unref);
    g_autoptr(pair) bound = NULL;
    EACH_PAIR (subject, ns ? change->subjects : NULL) {
        g_autoptr(GPtrArray) bindings = bindings_to_edit(planner, change, subject);
        if (!bindings->len)
            refuse_revoking(planner, ns, change, subject);
        else if (change->undoes && bindings->len > 1)
            plan_report(planner->plan, &CODE_CHANGED_SINCE, ns->name,
                        "%u RoleBindings in %s now give %s to %s, and the journal does not say which one the change "
                        "created. Remove it with revoke --binding.",
                        bindings->len, ns->name, change->role, subject->value);
        else
            pairs_append(&bound, subject->key, subject->value);
        EACH_ITEM (struct object, binding, bindings) {
            g_ptr_array_add(references, object_ref(binding));
            g_tree_insert(edited, binding, binding);
        }
    }
    if (!ns || planner_has_refused(planner))
        return;
    /* The part is planned again before each write, and must not then be refused for what an earlier run revoked. */
    if (bound) {
        pairs_free(planner->part->change->subjects);
        planner->part->change->subjects = g_steal_pointer(&bound);
    }
    EACH_VALUE (const struct object, binding, edited)
        if (!revoke_in(planner, change, binding))
            return;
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
static const struct change_flag flags[] = {
    { "binding", "NAME", "Remove the subjects only from this RoleBinding" },
    { 0 },
};

static const struct change_command commands[] = {
    { { "revoke", "NAMESPACE CLUSTERROLE SUBJECT...", "Take a role away, in the namespace where it was granted", 0, 3, -1, 1, NULL, flags,
        "revoke acme admin group:acme-sre" }, parse },
    { { 0 }, NULL },
};
/* clang-format on */

const struct change_type CHANGE_REVOKE = {
    .traits = MERGES_ON_UNDO,
    .commands = commands,
    .title = title,
    .to_argv = to_argv,
    .needs = needs,
    .plan = plan_revoke,
    .expect = expect,
    .awaited_status = awaits_subjects,
    .shows_hnc_acting = copies_show_hnc_acting,
};
