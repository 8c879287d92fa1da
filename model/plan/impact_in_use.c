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

/* `replacements` has, for each note to make, the titles of the users. */
static void report_use(struct impact *impact, const char *user, const cJSON *use, const struct effect *effect,
                       GHashTable *replacements)
{
    const char *kind = effect->subject->resource->kind;
    const char *name = effect->subject->name;
    if (effect_overwrites(effect)) {
        impact_warn(impact, &CODE_IN_USE, NULL, "%s uses %s %s, which will be overwritten by the one from %s.", user,
                    kind, name, effect->after);
    } else if (effect->after) {
        char *note =
            g_strdup_printf("%s %s will come from %s instead of %s", kind, name, effect->after, effect->before);
        GPtrArray *users = g_hash_table_lookup(replacements, note);
        users = users ? g_ptr_array_ref(users) : g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_add(users, g_strdup(user));
        g_hash_table_insert(replacements, note, users);
    } else if (!json_get(use, "optional")) {
        impact_warn(impact, &CODE_IN_USE, NULL, "%s uses %s %s, which will be removed.", user, kind, name);
    }
}

static void check_user(struct impact *impact, const struct summarized_kind *kind, const cJSON *summary,
                       GHashTable *losses, GHashTable *replacements)
{
    const cJSON *use;
    cJSON_ArrayForEach (use, json_get(summary, "uses")) {
        g_autofree char *key = use_key(json_text(summary, "namespace"), json_text(use, "kind"), json_text(use, "name"));
        const struct effect *effect = g_hash_table_lookup(losses, key);
        g_autofree char *user = effect && impact_spares(impact, kind, summary) ? user_title(kind, summary) : NULL;
        if (user)
            report_use(impact, user, use, effect, replacements);
    }
}

void check_objects_in_use(struct impact *impact)
{
    g_autoptr(GHashTable) losses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) affected = g_hash_table_new(g_str_hash, g_str_equal);
    bool any_secret = false;
    EACH_ITEM (struct effect, effect, impact->survey.lookups ? impact->plan->effects : NULL) {
        if (!takes_object_away(impact, effect))
            continue;
        const struct object *lost = effect->subject;
        g_hash_table_insert(losses, use_key(effect->namespace, lost->resource->kind, lost->name), effect);
        g_hash_table_add(affected, effect->namespace);
        any_secret |= lost->resource == &SECRETS;
    }
    g_autoptr(GPtrArray) namespaces = sorted_keys(affected);
    g_autoptr(GHashTable) replacements =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (const struct summarized_kind *kind = SUMMARIZED_KINDS; kind->plural; kind++) {
        g_autoptr(GPtrArray) summaries =
            can_use(kind, any_secret) ? survey_list(&impact->survey, kind, namespaces) : NULL;
        EACH_ITEM (const cJSON, summary, summaries)
            if (json_text(summary, "namespace") && g_hash_table_contains(affected, json_text(summary, "namespace")))
                check_user(impact, kind, summary, losses, replacements);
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
