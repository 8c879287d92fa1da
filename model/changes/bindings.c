#include "model/changes/bindings.h"

#include "model/forest/object_json.h"
#include "model/forest/typos.h"
#include "model/hnc/access.h"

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
                    "\"%s\" is neither a ClusterRole's name nor Role/NAME", change->role);
    else if (gap)
        plan_report(planner->plan, &CODE_UNREADABLE, NULL, "RoleBindings could not be read: %s", gap);
    return is_valid && !gap ? ns : NULL;
}

bool write_binding(struct planner *planner, const struct change *change, const char *name, struct pair *subjects)
{
    g_autoptr(object) binding = object_new(&ROLE_BINDINGS, change->namespace, name);
    g_autofree char *role = g_strconcat(role_is_namespaced(change->role) ? "" : "ClusterRole/", change->role, NULL);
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

char *other_source_of_role(const struct ns *ns, const char *role, const struct pair *subject)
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

void note_binding_reach(struct planner *planner, const struct change *change, const char *binding, const char *verb)
{
    g_autoptr(GPtrArray) names =
        source_copy_targets(planner->after, forest_get(planner->after, &ROLE_BINDINGS, change->namespace, binding));
    g_ptr_array_insert(names, 0, change->namespace);
    g_autofree char *list = names_text(names, NAMES_IN_A_NOTE);
    planner_note(planner, "%s %s %u namespace%s: %s", change->role, verb, names->len, plural(names->len), list);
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
    EACH_PAIR (subject, change->subjects)
        expect_fact(all, change->namespace, g_strjoin(" ", "role", change->role, subject->key, subject->value, NULL),
                    ns && (ns_binding_for(ns, change->role, subject, false) != NULL) == are_bound);
}

/* A copy whose subjects change is not an effect. */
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
