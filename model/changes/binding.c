/* Granting and revoking a role, through RoleBindings that HNC then copies down. */
#include "model/plan/planner.h"

#include "model/forest/object_json.h"
#include "model/forest/typos.h"
#include "model/hnc/access.h"

enum { LONGEST_STEM = 240, NAMES_IN_A_NOTE = 1000, NAMES_IN_A_WARNING = 4 };

static bool names_local_role(const char *role)
{
    return g_str_has_prefix(role, "Role/");
}

static bool is_rbac_name(const char *name)
{
    return *name && !strpbrk(name, "/%") && !same(name, ".") && !same(name, "..") && g_utf8_validate(name, -1, NULL);
}

static const struct ns *find_namespace(struct planner *planner, const struct change *change)
{
    const char *name = change->role + (names_local_role(change->role) ? strlen("Role/") : 0);
    const struct ns *ns = planner_namespace(planner, change->namespace);
    const char *gap = forest_why_unreadable(planner->live, &ROLE_BINDINGS);
    bool is_valid = is_rbac_name(name);
    if (!is_valid)
        plan_report(planner->plan, &CODE_INVALID_NAME, change->role,
                    "\"%s\" is neither a ClusterRole's name nor Role/NAME", change->role);
    else if (gap)
        plan_report(planner->plan, &CODE_UNREADABLE, NULL, "RoleBindings could not be read: %s", gap);
    return is_valid && !gap ? ns : NULL;
}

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

/* Takes the subjects. A binding without any is deleted, and one that does not exist is created. */
static bool write_binding(struct planner *planner, const struct change *change, const char *name, struct pair *subjects)
{
    g_autoptr(object) binding = object_new(&ROLE_BINDINGS, change->namespace, name);
    g_autofree char *role = g_strconcat(names_local_role(change->role) ? "" : "ClusterRole/", change->role, NULL);
    binding->role = intern(role);
    binding->subjects = subjects;
    if (!subjects)
        return planner_write(planner, WRITE_DELETE, &ROLE_BINDINGS, change->namespace, name, NULL);
    bool exists = forest_get(planner->after, &ROLE_BINDINGS, change->namespace, name) != NULL;
    g_autoptr(cJSON) manifest = object_to_manifest(binding);
    cJSON *patch = cJSON_CreateObject();
    cJSON_AddItemToObject(patch, "subjects", cJSON_DetachItemFromObjectCaseSensitive(manifest, "subjects"));
    if (!exists)
        cJSON_AddItemToObject(patch, "roleRef", cJSON_DetachItemFromObjectCaseSensitive(manifest, "roleRef"));
    return planner_write(planner, exists ? WRITE_PATCH : WRITE_CREATE, &ROLE_BINDINGS, change->namespace, name, patch);
}

static void add_to_undo(struct planner *planner, const struct change *change, const struct pair *subject)
{
    if (!planner->part->inverse) {
        planner_undo_with(planner, change_new(&CHANGE_REVOKE, change->namespace));
        planner->part->inverse->role = g_strdup(change->role);
    }
    pairs_append(&planner->part->inverse->subjects, subject->key, subject->value);
}

/* RBAC accepts a binding to a role that does not exist, and whoever makes one of that name decides what it gives. */
static void warn_of_unknown_role(struct planner *planner, const char *role)
{
    g_autoptr(GPtrArray) roles = forest_list(planner->live, &CLUSTER_ROLES, NULL);
    if (names_local_role(role) || !roles->len || forest_get(planner->live, &CLUSTER_ROLES, NULL, role))
        return;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    EACH_ITEM (const struct object, known, roles)
        g_ptr_array_add(names, (char *)known->name);
    g_ptr_array_add(names, NULL);
    const char *meant = word_meant(role, (const char *const *)names->pdata);
    plan_report(planner->plan, &CODE_ROLE_MISSING, role,
                "there is no ClusterRole \"%s\", so this grants nothing yet%s%s%s", role,
                meant ? "; did you mean " : "", meant ? meant : "", meant ? "?" : "");
}

/* What gives it to the subject here besides the namespace's own bindings of that role, in words; or NULL. */
static char *other_source(const struct ns *ns, const char *role, const struct pair *subject)
{
    g_autofree char *who = subject_text(subject, NULL);
    g_autoptr(GPtrArray) grants = ns_grants(ns);
    g_ptr_array_extend_and_steal(grants, cluster_grants(ns->forest));
    const struct grant *grant = grant_covering(grants, who, role);
    if (!grant)
        return NULL;
    return g_strdup_printf("%s %s%s%s, which gives %s to %s", grant->binding->resource->kind, grant->binding->name,
                           grant_source(grant) ? " of " : "", grant_source(grant) ? grant_source(grant) : "",
                           grant->role, grant->subject);
}

static void note_reach(struct planner *planner, const struct change *change, const char *binding)
{
    g_autoptr(GPtrArray) names =
        source_copy_targets(planner->after, forest_get(planner->after, &ROLE_BINDINGS, change->namespace, binding));
    g_ptr_array_insert(names, 0, change->namespace);
    g_autofree char *list = names_text(names, NAMES_IN_A_NOTE);
    planner_note(planner, "%s %s %u namespace%s: %s", change->role,
                 change->type == &CHANGE_GRANT ? "reaches" : "reached", names->len, plural(names->len), list);
}

/* The subjects of the binding that is named, with this one among them; NULL if it has it, or cannot take it. */
static struct pair *joined_subjects(struct planner *planner, const struct change *change, const struct pair *subject)
{
    const struct object *binding = forest_get(planner->after, &ROLE_BINDINGS, change->namespace, change->name);
    if (!is_rbac_name(change->name))
        plan_report(planner->plan, &CODE_INVALID_NAME, change->name, "\"%s\" cannot be a RoleBinding's name",
                    change->name);
    else if (binding && binding->inherited_from)
        plan_report(planner->plan, &CODE_COPY, change->name,
                    "RoleBinding %s is a copy, which cannot be edited; its source is in %s", change->name,
                    binding->inherited_from);
    else if (binding && !same(binding_role(binding), change->role))
        plan_report(planner->plan, &CODE_INVALID_NAME, change->name,
                    "RoleBinding %s gives %s, and a binding's role cannot be changed", change->name,
                    binding_role(binding));
    if (!plan_allowed(planner->plan) || (binding && binding_names(binding, subject)))
        return NULL;
    struct pair *subjects = pairs_copy(binding ? binding->subjects : NULL);
    pairs_append(&subjects, subject->key, subject->value);
    return subjects;
}

static void plan_grant(struct planner *planner, const struct change *change)
{
    g_autofree char *made = NULL;
    EACH_PAIR (subject, find_namespace(planner, change) ? change->subjects : NULL) {
        const struct ns *ns = forest_namespace(planner->after, change->namespace);
        const struct object *own = ns_binding_for(ns, change->role, subject, false);
        g_autofree char *who = subject_text(subject, NULL);
        g_autofree char *other = other_source(ns, change->role, subject);
        g_autoptr(pair) subjects = change->name ? joined_subjects(planner, change, subject) : NULL;
        if (own && !subjects)
            planner_note(planner, "RoleBinding %s gives it to %s already", own->name, who);
        if (change->name ? !subjects : own != NULL)
            continue;
        if (other)
            planner_note(planner, "%s has it here already, through %s", who, other);
        if (!own)
            add_to_undo(planner, change, subject);
        if (!subjects)
            pairs_append(&subjects, subject->key, subject->value);
        text_replace(&made, change->name ? g_strdup(change->name) : free_name(ns, change->role, subject));
        if (!write_binding(planner, change, made, g_steal_pointer(&subjects)))
            return;
    }
    if (!made)
        return;
    note_reach(planner, change, made);
    warn_of_unknown_role(planner, change->role);
    const struct ns *ns = forest_namespace(planner->after, change->namespace);
    if (ns->children && ns_halted_by(ns))
        plan_report(planner->plan, &CODE_HALTED_TREE, NULL,
                    "%s is halted: the role reaches its descendants once it is repaired", ns->name);
}

static void refuse_revoking(struct planner *planner, const struct ns *ns, const char *role, const struct pair *subject)
{
    const struct object *copy = ns_binding_for(ns, role, subject, true);
    g_autofree char *who = subject_text(subject, NULL);
    g_autofree char *word = subject_word(subject);
    g_autofree char *other = other_source(ns, role, subject);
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
    g_autofree char *other = other_source(top, change->role, subject);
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
    const struct ns *ns = find_namespace(planner, change);
    guint errors = planner->plan->errors;
    EACH_PAIR (subject, ns ? change->subjects : NULL)
        if (!ns_binding_for(ns, change->role, subject, false))
            refuse_revoking(planner, ns, change->role, subject);
    if (!ns || planner->plan->errors > errors)
        return;
    g_autoptr(GPtrArray) bindings = forest_list(planner->after, &ROLE_BINDINGS, change->namespace);
    EACH_ITEM (const struct object, binding, bindings) {
        g_autoptr(pair) remaining = remaining_subjects(binding, change);
        if (binding->inherited_from || !same(binding_role(binding), change->role) ||
            pairs_equal(remaining, binding->subjects))
            continue;
        note_reach(planner, change, binding->name);
        plan_undo_of_revoking(planner, change, binding, !remaining);
        if (!write_binding(planner, change, binding->name, g_steal_pointer(&remaining)))
            return;
    }
    EACH_PAIR (subject, change->subjects)
        warn_of_access_left(planner, change, subject);
}

static char *title(const struct change *change, const char *subject)
{
    size_t count = pairs_count(change->subjects);
    g_autofree char *who = count == 1 ? subject_text(change->subjects, NULL) : g_strdup_printf("%zu subjects", count);
    return g_strdup_printf(change->type == &CHANGE_GRANT ? "Grant %s to %s in %s" : "Revoke %s from %s in %s",
                           change->role, who, subject);
}

const struct change_type CHANGE_GRANT = { .title = title, .plan = plan_grant };
const struct change_type CHANGE_REVOKE = { .title = title, .plan = plan_revoke };
