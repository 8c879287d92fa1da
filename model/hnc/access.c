#include "model/hnc/access.h"

#include "model/base/matching.h"
#include "model/base/names.h"
#include "model/forest/hierarchy.h"

#define ACCOUNT_KIND "ServiceAccount"
#define ACCOUNT_TEXT "serviceaccount "
#define ACCOUNT_USER_TEXT "user system:serviceaccount:"

static void grant_free(void *data)
{
    struct grant *grant = data;
    g_free(grant->subject);
    g_free(grant->role);
    object_unref(grant->binding);
    g_free(grant);
}

int grant_order(const void *a, const void *b)
{
    const struct grant *left = *(struct grant *const *)a;
    const struct grant *right = *(struct grant *const *)b;
    int order = strcmp(left->subject, right->subject);
    return order ? order : strcmp(left->role, right->role);
}

char *subject_text(const struct pair *subject, const char *home)
{
    g_autofree char *kind = g_ascii_strdown(subject->key, -1);
    if (home && same(subject->key, ACCOUNT_KIND) && !strchr(subject->value, '/'))
        return g_strconcat(kind, " ", home, "/", subject->value, NULL);
    return g_strconcat(kind, " ", subject->value, NULL);
}

char *subject_word(const struct pair *subject)
{
    char *word = subject_text(subject, NULL);
    word[strlen(subject->key)] = ':';
    return word;
}

static bool is_account_name(const char *name)
{
    g_auto(GStrv) parts = g_strsplit(name, "/", 2);
    return parts[0] && parts[1] && !namespace_name_error(parts[0]) && !object_name_error(parts[1]);
}

bool subjects_add(struct pair **subjects, const char *word)
{
    static const char *const kinds[] = { "Group", "User", ACCOUNT_KIND, NULL };
    size_t length = strcspn(word, ":");
    const char *const *kind = kinds;
    while (*kind && (strlen(*kind) != length || g_ascii_strncasecmp(*kind, word, length) != 0))
        kind++;
    const char *name = word[length] ? word + length + 1 : "";
    if (!*kind || !*name || !g_utf8_validate(name, -1, NULL) || (same(*kind, ACCOUNT_KIND) && !is_account_name(name)))
        return false;
    EACH_PAIR (subject, *subjects)
        if (same(subject->key, *kind) && same(subject->value, name))
            return true;
    pairs_append(subjects, *kind, name);
    return true;
}

const char *binding_role(const struct object *binding)
{
    return binding->role && g_str_has_prefix(binding->role, "ClusterRole/") ? strchr(binding->role, '/') + 1
                                                                            : binding->role;
}

bool binding_lacks_role(const struct forest *forest, const struct object *binding)
{
    if (binding->resource != &ROLE_BINDINGS || !binding->role || !g_str_has_prefix(binding->role, "Role/"))
        return false;
    const char *role = binding->role + strlen("Role/");
    if (forest_why_unreadable(forest, &ROLES) || forest_get(forest, &ROLES, binding->namespace, role))
        return false;
    /* Files may expect a Role to be created elsewhere, so there it is missing only if it is known not to propagate. */
    return forest->from_cluster ||
           (binding->inherited_from && forest_get(forest, &ROLES, binding->inherited_from, role));
}

/* The role admin includes HNC's permissions. An inherited binding is left out: it is for those who set the quota. */
GPtrArray *ns_quota_editors(const struct ns *ns)
{
    GPtrArray *subjects = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) grants = ns_grants(ns);
    EACH_ITEM (const struct grant, grant, grants)
        if (!grant->binding->inherited_from && (same(grant->role, "admin") || same(grant->role, "cluster-admin")) &&
            !same(item_at(subjects, subjects->len - 1), grant->subject))
            g_ptr_array_add(subjects, g_strdup(grant->subject));
    return subjects;
}

static GPtrArray *grants_among(const struct forest *forest, GTree *objects)
{
    GPtrArray *grants = g_ptr_array_new_with_free_func(grant_free);
    EACH_VALUE (const struct object, held, objects) {
        EACH_PAIR (subject, held->resource->shape == SHAPE_BINDING && held->role ? held->subjects : NULL) {
            struct grant *grant = g_new(struct grant, 1);
            *grant = (struct grant){ subject_text(subject, held->namespace), g_strdup(binding_role(held)),
                                     object_ref(held), binding_lacks_role(forest, held) };
            g_ptr_array_add(grants, grant);
        }
    }
    g_ptr_array_sort(grants, grant_order);
    return grants;
}

GPtrArray *ns_grants(const struct ns *ns)
{
    return grants_among(ns ? ns->forest : NULL, ns ? ns->objects : NULL);
}

GPtrArray *cluster_grants(const struct forest *forest)
{
    return grants_among(forest, forest->cluster_rbac);
}

bool forest_knows_cluster_bindings(const struct forest *forest)
{
    EACH_VALUE (const struct object, held, forest->cluster_rbac)
        if (held->resource == &CLUSTER_ROLE_BINDINGS)
            return true;
    return !forest->from_cluster;
}

const char *grant_source(const struct grant *grant)
{
    return grant->binding->inherited_from ? grant->binding->inherited_from : grant->binding->namespace;
}

/* "NAMESPACE:NAME" for a service account in either of its spellings, and NULL for any other subject. */
static char *account_of(const char *subject)
{
    if (g_str_has_prefix(subject, ACCOUNT_TEXT))
        return g_strdelimit(g_strdup(subject + strlen(ACCOUNT_TEXT)), "/", ':');
    return g_str_has_prefix(subject, ACCOUNT_USER_TEXT) ? g_strdup(subject + strlen(ACCOUNT_USER_TEXT)) : NULL;
}

bool subject_includes(const char *whole, const char *part)
{
    if (same(whole, part))
        return true;
    if (same(whole, "group system:authenticated"))
        return !same(part, "group system:unauthenticated") && !same(part, "user system:anonymous");
    if (same(whole, "group system:unauthenticated"))
        return same(part, "user system:anonymous");
    g_autofree char *account = account_of(part);
    if (!account)
        return false;
    g_autofree char *other = account_of(whole);
    g_autofree char *namespace_group =
        g_strdup_printf("group system:serviceaccounts:%.*s", (int)strcspn(account, ":"), account);
    return same(other, account) || same(whole, namespace_group) || same(whole, "group system:serviceaccounts");
}

bool role_includes(const char *whole, const char *part)
{
    return same(whole, part) || same(whole, "cluster-admin") ||
           (same(whole, "admin") && (same(part, "edit") || same(part, "view"))) ||
           (same(whole, "edit") && same(part, "view"));
}

const struct grant *grant_covering(const GPtrArray *grants, const char *subject, const char *role)
{
    EACH_ITEM (const struct grant, grant, grants)
        if (!grant->is_void && role_includes(grant->role, role) && subject_includes(grant->subject, subject))
            return grant;
    return NULL;
}

bool grant_is_built_in(const struct grant *grant)
{
    return !grant->binding->namespace && g_str_has_prefix(grant->binding->name, "system:") &&
           g_str_has_prefix(grant->role, "system:") &&
           (g_str_has_prefix(grant->subject, ACCOUNT_TEXT "kube-system/") || strstr(grant->subject, " system:"));
}

static const char *kind_of_bare_name(const char *name)
{
    if (same(name, "system:unauthenticated") || g_str_has_prefix(name, "system:serviceaccounts"))
        return "group ";
    return is_account_name(name) ? ACCOUNT_TEXT : "user ";
}

bool grant_admits(const struct grant *grant, const char *asked)
{
    if (same(grant->subject, asked) || same(strchr(grant->subject, ' ') + 1, asked))
        return true;
    g_autoptr(pair) named = NULL;
    g_autofree char *subject =
        subjects_add(&named, asked) ? subject_text(named, NULL) : g_strconcat(kind_of_bare_name(asked), asked, NULL);
    /* The roles that Kubernetes itself binds to everyone give no access to a namespace. */
    bool is_for_everyone = grant_is_built_in(grant) && g_str_has_prefix(grant->subject, "group ");
    return same(grant->subject, subject) || (!is_for_everyone && subject_includes(grant->subject, subject));
}

bool grant_matches_search(const struct grant *grant, const char *text)
{
    g_autoptr(pair) named = NULL;
    if (subjects_add(&named, text) && grant_admits(grant, text))
        return true;
    g_autofree char *word = g_strdup(grant->subject);
    *strchr(word, ' ') = ':';
    return contains_ignoring_case(grant->subject, text) || contains_ignoring_case(word, text) ||
           contains_ignoring_case(grant->role, text);
}

bool binding_names(const struct object *binding, const struct pair *subject)
{
    g_autofree char *sought = subject_text(subject, NULL);
    EACH_PAIR (bound, binding->subjects) {
        g_autofree char *text = subject_text(bound, binding->namespace);
        if (same(text, sought))
            return true;
    }
    return false;
}

GPtrArray *ns_binding_copies(const struct ns *ns, const char *role)
{
    GPtrArray *copies = g_ptr_array_new();
    g_autoptr(GPtrArray) subtree = ns_subtree(ns);
    EACH_ITEM (const struct ns, member, subtree)
        EACH_VALUE (struct object, held, ns_halted_by(member) || member->self->deleting ? NULL : member->objects)
            if (held->resource == &ROLE_BINDINGS && same(held->inherited_from, ns->name) &&
                same(binding_role(held), role))
                g_ptr_array_add(copies, held);
    return copies;
}

bool ns_grants_to(const struct ns *ns, const char *text)
{
    g_autoptr(pair) named = NULL;
    subjects_add(&named, text);
    EACH_VALUE (const struct object, held, ns->objects) {
        if (named && held->resource == &ROLE_BINDINGS && binding_names(held, named))
            return true;
        EACH_PAIR (subject, held->resource == &ROLE_BINDINGS ? held->subjects : NULL)
            if (contains_ignoring_case(subject->value, text))
                return true;
    }
    return false;
}
