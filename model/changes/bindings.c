#include "model/changes/bindings.h"

#include "model/forest/object_json.h"
#include "model/forest/typos.h"
#include "model/hnc/access.h"
#include "model/plan/records.h"

enum { NAMES_IN_A_NOTE = 1000 };

bool role_is_namespaced(const char *role)
{
    return g_str_has_prefix(role, "Role/");
}

bool is_rbac_name(const char *name)
{
    return *name && !strpbrk(name, "/%") && !same(name, ".") && !same(name, "..") && g_utf8_validate(name, -1, NULL);
}

const struct ns *binding_namespace(struct planner *planner, const struct change *change)
{
    const char *name = change->role + (role_is_namespaced(change->role) ? strlen("Role/") : 0);
    const struct ns *ns = planner_namespace(planner, change->namespace);
    const char *gap = forest_why_unreadable(planner->live, &ROLE_BINDINGS);
    bool is_valid = is_rbac_name(name);
    if (!is_valid)
        plan_report(planner->plan, &CODE_INVALID_NAME, change->role,
                    "\"%s\" is neither a ClusterRole's name nor Role/NAME.", change->role);
    else if (gap)
        plan_report(planner->plan, &CODE_UNREADABLE, NULL, "RoleBindings could not be read: %s", gap);
    return is_valid && !gap ? ns : NULL;
}

static bool set_subjects(struct planner *planner, const struct change *change, const char *name, struct pair *subjects)
{
    g_autoptr(object) binding = object_new(&ROLE_BINDINGS, change->namespace, name);
    g_autofree char *role = g_strconcat(role_is_namespaced(change->role) ? "" : "ClusterRole/", change->role, NULL);
    binding->role = intern(role);
    binding->subjects = subjects;
    bool exists = forest_get(planner->after, &ROLE_BINDINGS, change->namespace, name) != NULL;
    g_autoptr(cJSON) manifest = object_to_manifest(binding);
    cJSON *patch = cJSON_CreateObject();
    cJSON_AddItemToObject(patch, "subjects",
                          subjects ? cJSON_DetachItemFromObjectCaseSensitive(manifest, "subjects")
                                   : cJSON_CreateNull());
    if (!exists)
        cJSON_AddItemToObject(patch, "roleRef", cJSON_DetachItemFromObjectCaseSensitive(manifest, "roleRef"));
    return planner_write(planner, exists ? WRITE_PATCH : WRITE_CREATE, &ROLE_BINDINGS, change->namespace, name, patch);
}

bool write_binding(struct planner *planner, const struct change *change, const char *name, struct pair *subjects)
{
    return subjects ? set_subjects(planner, change, name, subjects)
                    : planner_write(planner, WRITE_DELETE, &ROLE_BINDINGS, change->namespace, name, NULL);
}

void add_binding_inverse(struct planner *planner, const struct change_type *type, const char *name,
                         const struct pair *subjects)
{
    struct change *inverse = change_new(type, planner->part->change->namespace);
    inverse->role = g_strdup(planner->part->change->role);
    inverse->name = g_strdup(name);
    inverse->subjects = pairs_copy(subjects);
    planner->part->inverse = change_join(planner->part->inverse, inverse);
}

static bool has_subject(const struct pair *subjects, const struct pair *subject)
{
    EACH_PAIR (bound, subjects)
        if (same(bound->key, subject->key) && same(bound->value, subject->value))
            return true;
    return false;
}

bool binding_has_exactly(const struct object *binding, const struct pair *subject)
{
    return has_subject(binding->subjects, subject);
}

/* `now`, without the subjects that the write added and with those that it removed. */
static struct pair *subjects_put_back(const struct pair *now, const struct pair *before, const struct pair *after)
{
    if (pairs_equal(now, after))
        return pairs_copy(before);
    struct pair *merged = NULL;
    EACH_PAIR (subject, now)
        if (has_subject(before, subject) || !has_subject(after, subject))
            pairs_append(&merged, subject->key, subject->value);
    EACH_PAIR (subject, before)
        if (!has_subject(after, subject) && !has_subject(now, subject))
            pairs_append(&merged, subject->key, subject->value);
    return merged;
}

void undo_binding_write(struct planner *planner, const struct change *change, const struct change_type *inverse)
{
    const cJSON *record = change_record(change, &ROLE_BINDINGS, change->namespace, change->name);
    g_autoptr(object) before = record ? record_fields(record, &ROLE_BINDINGS, "before") : NULL;
    g_autoptr(object) after = record ? record_fields(record, &ROLE_BINDINGS, "after") : NULL;
    if (!before || !after || !binding_namespace(planner, change))
        return;
    const struct object *now = forest_get(planner->after, &ROLE_BINDINGS, change->namespace, change->name);
    bool is_own = now && !now->inherited_from && !now->deleting && same(binding_role(now), change->role);
    bool is_same = is_own && planner_is_recorded(planner, record, now);
    g_autoptr(pair) subjects = subjects_put_back(is_own ? now->subjects : NULL, before->subjects, after->subjects);
    bool was_deleted = record_is(record, RECORD_DELETED);
    if (was_deleted ? !now : is_same) {
        add_binding_inverse(planner, inverse, change->name, change->subjects);
        (record_is(record, RECORD_CREATED) ? write_binding : set_subjects)(planner, change, change->name,
                                                                           g_steal_pointer(&subjects));
    } else if (pairs_count(subjects) <= pairs_count(is_own ? now->subjects : NULL)) {
        if (now)
            planner_note(planner, "RoleBinding %s has been replaced since, and is left as it is.", change->name);
    } else {
        plan_report(planner->plan, &CODE_CHANGED_SINCE, change->name, "RoleBinding %s in %s %s.", change->name,
                    change->namespace,
                    now && now->deleting ? "is still being deleted, because it has a finalizer"
                    : now                ? "has since been replaced by another of the same name"
                                         : "has since been deleted");
    }
}

GPtrArray *bindings_with(const struct planner *planner, const struct change *change, const struct pair *subject)
{
    g_autofree char *who = subject_text(subject, NULL);
    return binding_index_find(planner->simulation->bindings, change->namespace, change->role, who);
}

const struct object *first_binding(struct binding_index *index, const struct change *change, const struct pair *subject,
                                   bool inherited)
{
    g_autofree char *who = subject_text(subject, NULL);
    g_autoptr(GPtrArray) bindings = binding_index_find(index, change->namespace, change->role, who);
    EACH_ITEM (const struct object, binding, bindings)
        if ((binding->inherited_from != NULL) == inherited)
            return binding;
    return NULL;
}

char *other_source_of_role(const struct planner *planner, const char *namespace, const char *role,
                           const struct pair *subject)
{
    g_autofree char *who = subject_text(subject, NULL);
    g_autoptr(GPtrArray) grants = binding_index_grants(planner->simulation->bindings, namespace, role, who);
    g_ptr_array_extend_and_steal(grants, cluster_grants(planner->after));
    const struct grant *grant = grant_covering(grants, who, role);
    if (!grant)
        return NULL;
    return g_strdup_printf("%s %s%s%s, which gives %s to %s", grant->binding->resource->kind, grant->binding->name,
                           grant_source(grant) ? " of " : "", grant_source(grant) ? grant_source(grant) : "",
                           grant->role, grant->subject);
}

void note_binding_reach(struct planner *planner, const struct change *change, const char *binding, const char *verb)
{
    g_autoptr(GPtrArray) subtree = ns_subtree(forest_namespace(planner->after, change->namespace));
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    EACH_ITEM (const struct ns, ns, subtree) {
        const struct object *found = forest_get(planner->after, &ROLE_BINDINGS, ns->name, binding);
        if (found && same(found->inherited_from ? found->inherited_from : ns->name, change->namespace))
            g_ptr_array_add(names, (char *)ns->name);
    }
    g_autofree char *list = names_text(names, NAMES_IN_A_NOTE);
    planner_note(planner, "The role %s %s %u namespace%s: %s", change->role, verb, names->len, plural(names->len),
                 list);
}

char *binding_title(const struct change *change, const char *verb, const char *preposition, const char *subject)
{
    size_t count = pairs_count(change->subjects);
    g_autofree char *who = count == 1 ? subject_text(change->subjects, NULL) : g_strdup_printf("%zu subjects", count);
    return g_strdup_printf("%s %s %s %s in %s", verb, change->role, preposition, who, subject);
}

void expect_subjects(struct expectations *all, const struct change *change, bool are_bound)
{
    const struct ns *ns = forest_namespace(expectations_forest(all), change->namespace);
    const struct object *named =
        ns && change->name ? forest_get(ns->forest, &ROLE_BINDINGS, ns->name, change->name) : NULL;
    EACH_PAIR (subject, change->subjects) {
        g_autofree char *fact = g_strjoin(" ", "role", change->role, subject->key, subject->value, "", NULL);
        bool is_bound = change->name ? named && binding_names(named, subject)
                                     : first_binding(expectations_bindings(all), change, subject, false) != NULL;
        /* What was expected of any binding, or of one that a revoke now empties, is no longer known. */
        if (!are_bound)
            expectations_withdraw(all, change->namespace, fact);
        expect_fact(all, change->namespace, g_strconcat(fact, change->name, NULL), ns && is_bound == are_bound);
        if (are_bound && change->name)
            expect_fact(all, change->namespace, g_strdup(fact), is_bound);
    }
}

/* A change of a copy's subjects is not among a plan's effects, so it is awaited here. */
char *awaits_subjects(const struct change *change, const struct forest *live, struct lookups *lookups G_GNUC_UNUSED)
{
    const struct ns *ns = ns_with_status(live, change->namespace);
    g_autoptr(GPtrArray) copies = ns ? ns_binding_copies(ns, change->role) : NULL;
    EACH_ITEM (const struct object, copy, copies) {
        const struct object *source = forest_get(live, &ROLE_BINDINGS, ns->name, copy->name);
        if (source && !pairs_equal(source->subjects, copy->subjects))
            return g_strdup_printf("the subjects of RoleBinding %s in %s", copy->name, copy->namespace);
    }
    return NULL;
}

bool copies_show_hnc_acting(const struct change *change, const struct forest *live, const GPtrArray *effects)
{
    EACH_ITEM (const struct effect, effect, effects)
        if (!same(effect->namespace, change->namespace))
            return true;
    const struct ns *ns = effects->len ? NULL : forest_namespace(live, change->namespace);
    g_autoptr(GPtrArray) copies = ns ? ns_binding_copies(ns, change->role) : NULL;
    return copies && copies->len;
}

struct change *binding_parse(const struct change_type *type, const struct arguments *arguments, GError **error)
{
    g_autoptr(change) binding = change_new(type, arguments->words[0]);
    binding->role = g_strdup(arguments->words[1]);
    binding->name = g_strdup(argument_value(arguments, "binding"));
    for (char **word = arguments->words + 2; *word; word++) {
        if (!subjects_add(&binding->subjects, *word)) {
            usage_fail(error, "\"%s\" is not " SUBJECT_FORMS, *word);
            return NULL;
        }
    }
    return g_steal_pointer(&binding);
}

void binding_to_argv(struct argv *argv, const char *command, const struct change *change)
{
    argv_begin(argv, command, change);
    argv_add_word(argv, change->role);
    EACH_PAIR (subject, change->subjects) {
        g_autofree char *word = subject_word(subject);
        argv_add_word(argv, word);
    }
    argv_add_flag(argv, "--binding", change->name);
}
