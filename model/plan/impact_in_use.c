/* The workloads that refer to an object. */
#include "model/plan/impact.h"
#include "model/plan/impact_checks.h"

static char *use_key(const char *namespace, const char *kind, const char *name)
{
    return g_strjoin("/", namespace, kind, name, NULL);
}

/* Only Secrets are referred to by anything but a Pod's spec. */
static bool can_use(const struct summarized_kind *kind, bool any_secret)
{
    bool uses_only_secrets = same(kind->resource.kind, "ServiceAccount") || same(kind->resource.kind, "Ingress");
    return kind->class == REFERS_TO_OBJECTS && (any_secret || !uses_only_secrets);
}

static char *user_title(const struct summarized_kind *kind, const cJSON *summary)
{
    return g_strdup_printf("%s %s/%s", kind->resource.kind, json_text(summary, "namespace"),
                           json_text(summary, "name"));
}

static bool takes_object_away(const struct impact *impact, const struct effect *effect)
{
    if (effect->kind != EFFECT_OBJECT || !effect->before || !resource_can_be_used(effect->subject->resource) ||
        g_hash_table_contains(impact->deleted, effect->namespace))
        return false;
    /* Kubernetes creates this one again. */
    return effect->after || !same(effect->key, "serviceaccounts/default");
}

/* What the plan does to objects, by use_key. */
struct fates {
    GHashTable *effects;   /* the struct effect that takes the object away */
    GHashTable *written;   /* the last struct write to an existing object that the forest does not follow */
    GHashTable *recreated; /* the set of those that a write creates */
    GHashTable *affected;  /* the set of their namespaces */
    bool has_secret;
};

static char *key_of(const struct object *object, const char *namespace)
{
    return use_key(namespace, object->resource->kind, object->name);
}

static void note_affected(struct fates *fates, const struct object *object, const char *namespace)
{
    if (!resource_can_be_used(object->resource))
        return;
    g_hash_table_add(fates->affected, (char *)namespace);
    fates->has_secret |= object->resource == &SECRETS;
}

static void find_fates(const struct impact *impact, struct fates *fates)
{
    EACH_ITEM (struct effect, effect, impact->plan->effects) {
        if (!takes_object_away(impact, effect))
            continue;
        g_hash_table_insert(fates->effects, key_of(effect->subject, effect->namespace), effect);
        note_affected(fates, effect->subject, effect->namespace);
    }
    EACH_ITEM (struct write, write, impact->plan->writes) {
        const struct object *target = write->target;
        if (!write->is_untracked || !target->namespace)
            continue;
        bool edits_contents = cJSON_IsObject(write->patch) &&
                              cJSON_GetArraySize(write->patch) > (json_get(write->patch, "metadata") != NULL);
        if (write->verb == WRITE_CREATE) {
            g_hash_table_add(fates->recreated, key_of(target, target->namespace));
        } else if (target->uid && (!write->patch || edits_contents)) {
            g_hash_table_insert(fates->written, key_of(target, target->namespace), write);
            note_affected(fates, target, target->namespace);
        }
    }
}

/* `replacements` has, for each note to make, the titles of the users. */
static void note_replacement(GHashTable *replacements, const struct effect *effect, const char *user)
{
    char *note = g_strdup_printf("%s %s will come from %s instead of %s", effect->subject->resource->kind,
                                 effect->subject->name, effect->after, effect->before);
    GPtrArray *users = g_hash_table_lookup(replacements, note);
    users = users ? g_ptr_array_ref(users) : g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(users, g_strdup(user));
    g_hash_table_insert(replacements, note, users);
}

static bool is_deleted_too(const struct fates *fates, const struct summarized_kind *kind, const cJSON *summary)
{
    g_autofree char *key = use_key(json_text(summary, "namespace"), kind->resource.kind, json_text(summary, "name"));
    const struct write *write = g_hash_table_lookup(fates->written, key);
    return write && !write->patch && !g_hash_table_contains(fates->recreated, key);
}

static void check_user(struct impact *impact, const struct summarized_kind *kind, const cJSON *summary,
                       const struct fates *fates, GHashTable *replacements)
{
    const cJSON *use;
    cJSON_ArrayForEach (use, json_get(summary, "uses")) {
        const char *used_kind = json_text(use, "kind");
        const char *name = json_text(use, "name");
        g_autofree char *key = use_key(json_text(summary, "namespace"), used_kind, name);
        const struct effect *effect = g_hash_table_lookup(fates->effects, key);
        const struct write *write = g_hash_table_lookup(fates->written, key);
        if ((!effect && !write) || !impact_spares(impact, kind, summary) || is_deleted_too(fates, kind, summary))
            continue;
        g_autofree char *user = user_title(kind, summary);
        bool is_recreated = g_hash_table_contains(fates->recreated, key);
        if (effect && effect_overwrites(effect))
            impact_warn(impact, &CODE_IN_USE, NULL, "%s uses %s %s, which will be overwritten by the one from %s.",
                        user, used_kind, name, effect->after);
        else if (effect && effect->after)
            note_replacement(replacements, effect, user);
        else if (write && (write->patch || is_recreated))
            impact_warn(impact, &CODE_IN_USE, NULL, "%s uses %s %s, which will be replaced.", user, used_kind, name);
        else if (!is_recreated && !json_get(use, "optional"))
            impact_warn(impact, &CODE_IN_USE, NULL, "%s uses %s %s, which will be removed.", user, used_kind, name);
    }
}

void check_objects_in_use(struct impact *impact)
{
    g_autoptr(GHashTable) effects = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) recreated = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) affected = g_hash_table_new(g_str_hash, g_str_equal);
    struct fates fates = { effects, written, recreated, affected, .has_secret = false };
    if (impact->survey.lookups)
        find_fates(impact, &fates);

    g_autoptr(GPtrArray) namespaces = sorted_keys(affected);
    g_autoptr(GHashTable) replacements =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (const struct summarized_kind *kind = SUMMARIZED_KINDS; kind->plural; kind++) {
        g_autoptr(GPtrArray) summaries =
            can_use(kind, fates.has_secret) ? survey_list(&impact->survey, kind, namespaces) : NULL;
        EACH_ITEM (const cJSON, summary, summaries)
            if (json_text(summary, "namespace") && g_hash_table_contains(affected, json_text(summary, "namespace")))
                check_user(impact, kind, summary, &fates, replacements);
    }
    g_autoptr(GPtrArray) notes = sorted_keys(replacements);
    EACH_ITEM (const char, note, notes) {
        g_autofree char *users = names_text(g_hash_table_lookup(replacements, note), MOST_NAMES_IN_A_WARNING);
        g_ptr_array_add(impact->plan->notes,
                        g_strdup_printf("%s, so its contents may change. It is used by %s.", note, users));
    }
}

static bool summary_uses(const cJSON *summary, const struct object *object)
{
    const cJSON *use;
    cJSON_ArrayForEach (use, json_get(summary, "uses"))
        if (same(json_text(use, "name"), object->name) && same(json_text(use, "kind"), object->resource->kind))
            return true;
    return false;
}

/* The source's own namespace, and those that have a copy of it. */
static GHashTable *holders_of(const struct forest *forest, const struct object *source)
{
    GHashTable *holders = g_hash_table_new(g_str_hash, g_str_equal);
    const struct ns *home = forest_node(forest, source->namespace);
    g_autoptr(GPtrArray) subtree = home ? ns_subtree(home) : NULL;
    g_hash_table_add(holders, (char *)source->namespace);
    EACH_ITEM (const struct ns, ns, subtree) {
        const struct object *copy = forest_get(forest, source->resource, ns->name, source->name);
        if (copy && same(copy->inherited_from, source->namespace))
            g_hash_table_add(holders, (char *)ns->name);
    }
    return holders;
}

struct usage *impact_usage(const struct forest *forest, const struct object *source, struct lookups *lookups)
{
    if (!resource_can_be_used(source->resource))
        return NULL;
    g_auto(survey) reading = { forest, .lookups = lookups };
    g_autoptr(GHashTable) holders = holders_of(forest, source);
    g_autoptr(GPtrArray) namespaces = sorted_keys(holders);
    GPtrArray *users = g_ptr_array_new_with_free_func(g_free);
    for (const struct summarized_kind *kind = SUMMARIZED_KINDS; kind->plural; kind++) {
        g_autoptr(GPtrArray) summaries =
            can_use(kind, source->resource == &SECRETS) ? survey_list(&reading, kind, namespaces) : NULL;
        EACH_ITEM (const cJSON, summary, summaries)
            if (summary_uses(summary, source) && json_text(summary, "namespace") &&
                g_hash_table_contains(holders, json_text(summary, "namespace")))
                g_ptr_array_add(users, user_title(kind, summary));
    }
    names_sort(users);
    struct usage usage = { users, survey_gaps_text(&reading, GAP_UNAVAILABLE), !forest->from_cluster,
                           reading.is_pending };
    return g_memdup2(&usage, sizeof usage);
}

void usage_free(struct usage *self)
{
    if (!self)
        return;
    g_ptr_array_unref(self->users);
    g_free(self->unchecked);
    g_free(self);
}
