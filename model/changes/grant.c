/* Gives subjects a role in a subtree. */
#include "model/changes/bindings.h"

#include "model/forest/object_json.h"
#include "model/forest/typos.h"
#include "model/hnc/access.h"
#include "model/plan/records.h"

enum { LONGEST_STEM = 240 };

static bool name_is_taken(const GPtrArray *relatives, const char *name)
{
    EACH_ITEM (const struct ns, ns, relatives)
        if (forest_get(ns->forest, &ROLE_BINDINGS, ns->name, name))
            return true;
    return false;
}

/* It has the namespace's name in it, since HNC lets a binding overwrite another of the same name further down. */
static char *free_name(const struct ns *ns, const char *role, const struct pair *subject)
{
    g_autofree char *words = g_strjoin("-", ns->name, role, subject->value, NULL);
    g_autofree char *stem = g_ascii_strdown(words, (gssize)MIN(strlen(words), LONGEST_STEM));
    g_strcanon(stem, G_CSET_a_2_z G_CSET_DIGITS, '-');
    g_autoptr(GPtrArray) relatives = ns_subtree(ns);
    g_ptr_array_extend_and_steal(relatives, ns_ancestry(ns));
    char *name = g_strdup(stem);
    for (guint number = 2; name_is_taken(relatives, name); number++)
        text_replace(&name, g_strdup_printf("%s-%u", stem, number));
    return name;
}

/* RBAC accepts a binding to a role that does not exist, and whoever makes one of that name decides what it gives. */
static void warn_of_unknown_role(struct planner *planner, const struct change *change)
{
    g_autoptr(GPtrArray) roles = forest_list(planner->live, &CLUSTER_ROLES, NULL);
    const char *role = change->role;
    bool is_built_in = g_strv_contains((const char *[]){ "cluster-admin", "admin", "edit", "view", NULL }, role);
    if (role_is_namespaced(role) || forest_get(planner->live, &CLUSTER_ROLES, NULL, role) ||
        (is_built_in && !roles->len))
        return;
    if (forest_get(planner->after, &ROLES, change->namespace, role)) {
        plan_report(
            planner->plan, &CODE_ROLE_MISSING, role,
            "This grants the ClusterRole \"%s\", which %s. To grant the Role of that name in %s, write Role/%s.", role,
            roles->len ? "does not exist" : "may not exist", change->namespace, role);
        return;
    }
    if (!roles->len)
        return;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    EACH_ITEM (const struct object, known, roles)
        g_ptr_array_add(names, (char *)known->name);
    g_ptr_array_add(names, NULL);
    const char *meant = word_meant(role, (const char *const *)names->pdata);
    plan_report(planner->plan, &CODE_ROLE_MISSING, role,
                "There is no ClusterRole \"%s\", so this grants nothing yet.%s%s%s", role,
                meant ? " Did you mean " : "", meant ? meant : "", meant ? "?" : "");
}

static bool can_take_subjects(struct planner *planner, const struct change *change, const struct object *binding)
{
    if (!is_rbac_name(change->name))
        plan_report(planner->plan, &CODE_INVALID_NAME, change->name, "\"%s\" is not a valid name for a RoleBinding.",
                    change->name);
    else if (binding && binding->inherited_from)
        plan_report(planner->plan, &CODE_COPY, change->name,
                    "RoleBinding %s is a copy, which cannot be edited. Its source is in %s.", change->name,
                    binding->inherited_from);
    else if (binding && !same(binding_role(binding), change->role))
        plan_report(planner->plan, &CODE_INVALID_NAME, change->name,
                    "RoleBinding %s gives %s, and a binding's role cannot be changed.", change->name,
                    binding_role(binding));
    else if (binding && binding->deleting)
        plan_report(planner->plan, &CODE_TERMINATING, change->name, "RoleBinding %s is being deleted.", change->name);
    return !planner_has_refused(planner);
}

/* Whether the subject has to be added. `own` is the binding that would make that needless, or NULL. */
static bool needs_granting(struct planner *planner, const struct change *change, const struct pair *subject,
                           const struct object *own)
{
    g_autofree char *who = subject_text(subject, NULL);
    if (own && binding_has_exactly(own, subject) && !own->deleting) {
        planner_note(planner, "RoleBinding %s already gives this role to %s.", own->name, who);
        return false;
    }
    g_autofree char *other = other_source_of_role(planner, change->namespace, change->role, subject);
    if (other)
        planner_note(planner, "In %s, %s already has this access through %s.", change->namespace, who, other);
    return true;
}

/* Both of these return the name of a binding that they wrote, or NULL. */
static char *grant_in_named_binding(struct planner *planner, const struct change *change)
{
    const struct object *binding = forest_get(planner->after, &ROLE_BINDINGS, change->namespace, change->name);
    g_autoptr(pair) added = NULL;
    EACH_PAIR (subject, can_take_subjects(planner, change, binding) ? change->subjects : NULL)
        if (needs_granting(planner, change, subject, binding))
            pairs_append(&added, subject->key, subject->value);
    if (!added)
        return NULL;
    struct pair *subjects = pairs_copy(binding ? binding->subjects : NULL);
    EACH_PAIR (subject, added)
        pairs_append(&subjects, subject->key, subject->value);
    add_binding_inverse(planner, &CHANGE_REVOKE, change->name, added);
    return write_binding(planner, change, change->name, subjects) ? g_strdup(change->name) : NULL;
}

static char *grant_in_new_bindings(struct planner *planner, const struct change *change)
{
    g_autofree char *name = NULL;
    EACH_PAIR (subject, change->subjects) {
        const struct ns *ns = forest_namespace(planner->after, change->namespace);
        g_autoptr(GPtrArray) bindings = bindings_with(planner, change, subject);
        const struct object *own = NULL;
        EACH_ITEM (const struct object, binding, bindings)
            if (!own && !binding->inherited_from && !binding->deleting && binding_has_exactly(binding, subject))
                own = binding;
        if (!needs_granting(planner, change, subject, own))
            continue;
        struct pair *subjects = NULL;
        pairs_append(&subjects, subject->key, subject->value);
        text_replace(&name, free_name(ns, change->role, subject));
        add_binding_inverse(planner, &CHANGE_REVOKE, name, subjects);
        if (!write_binding(planner, change, name, subjects))
            return NULL;
    }
    return g_steal_pointer(&name);
}

static void plan_grant(struct planner *planner, const struct change *change)
{
    if (change_has_records(change)) {
        undo_binding_write(planner, change, &CHANGE_REVOKE);
        return;
    }
    if (!binding_namespace(planner, change))
        return;
    g_autofree char *made = (change->name ? grant_in_named_binding : grant_in_new_bindings)(planner, change);
    if (!made)
        return;
    note_binding_reach(planner, change, made, "will apply in");
    warn_of_unknown_role(planner, change);
    const struct ns *ns = forest_namespace(planner->after, change->namespace);
    if (ns->children && ns_halted_by(ns))
        plan_report(planner->plan, &CODE_HALTED_TREE, NULL,
                    "Propagation is halted in %s. The role reaches its descendants once that is repaired.", ns->name);
}

static char *title(const struct change *change, const char *subject)
{
    return binding_title(change, "Grant", "to", subject);
}

static void needs(const struct change *change G_GNUC_UNUSED, const struct forest *forest G_GNUC_UNUSED,
                  GPtrArray *resources)
{
    g_ptr_array_add(resources, (void *)&CLUSTER_ROLE_BINDINGS);
    g_ptr_array_add(resources, (void *)&CLUSTER_ROLES);
}

static void expect(struct expectations *all, const struct change *change)
{
    expect_subjects(all, change, true);
}

static struct change *parse(const struct arguments *arguments, GError **error)
{
    return binding_parse(&CHANGE_GRANT, arguments, error);
}

static void to_argv(struct argv *argv, const struct change *change)
{
    binding_to_argv(argv, "grant", change);
}

/* clang-format off */
static const struct change_flag flags[] = {
    { "binding", "NAME", "Add the subjects to this RoleBinding, and create it if it does not exist" },
    { 0 },
};

static const struct change_command commands[] = {
    { { "grant", "NAMESPACE CLUSTERROLE SUBJECT...", "Give group:NAME, user:NAME or serviceaccount:NAMESPACE/NAME a role in a subtree", 0, 3, -1, 1, NULL, flags,
        "grant shop view group:auditors\n"
        "grant shop edit serviceaccount:shop/deployer --binding deployers" }, parse },
    { { 0 }, NULL },
};
/* clang-format on */

const struct change_type CHANGE_GRANT = {
    .traits = MERGES_ON_UNDO,
    .commands = commands,
    .title = title,
    .to_argv = to_argv,
    .needs = needs,
    .plan = plan_grant,
    .expect = expect,
    .awaited_status = awaits_subjects,
    .shows_hnc_acting = copies_show_hnc_acting,
};
