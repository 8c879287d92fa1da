#include "model/forest/release.h"

#include "model/base/json.h"
#include "model/base/names.h"
#include "model/forest/components.h"
#include "model/forest/manager.h"

/* The HA manifest has two Deployments, and the one that runs the controllers decides what happens. */
static int rank(const struct manager *manager)
{
    return manager ? 1 + 4 * !manager->only_webhooks + 2 * !manager->is_idle + !manager->is_excerpt : 0;
}

static bool learn_from_deployment(struct forest *forest, const cJSON *deployment, const char *file, int line)
{
    g_autoptr(policy) found = policy_from_deployment(deployment);
    const struct manager *known = policy_manager(forest->policy), *offered = policy_manager(found);
    if (found && (rank(offered) >= rank(known) || (offered && same(offered->name, known->name))))
        forest_set_policy(forest, found);
    if (offered)
        components_add_deployment(forest->components, deployment, found, file, line);
    return found != NULL;
}

static void learn_from_definition(struct forest *forest, const cJSON *definition)
{
    struct install_info *install_info = &forest->install_info;
    const cJSON *metadata = json_get(definition, "metadata");
    const char *name = json_text(metadata, "name");
    if (name && g_str_has_suffix(name, "." HNC_GROUP) && json_text(metadata, "deletionTimestamp"))
        components_add_deleted_crd(forest->components, name, false);
    if (same(name, HIERARCHICAL_QUOTAS.id) && !install_info->by_definitions)
        install_info->by_definitions = RELEASE_1_1;
    g_autofree char *schema = same(name, HNC_CONFIGS.id) ? json_print(definition) : NULL;
    if (schema && strstr(schema, "\"" MODE_PROPAGATE "\""))
        install_info->by_definitions = strstr(schema, "\"" MODE_ALLOW "\"") ? RELEASE_1_1 : RELEASE_1_0;
}

bool forest_learn_installation(struct forest *forest, const cJSON *document)
{
    return forest_learn_from(forest, document, NULL, 0);
}

bool forest_learn_from(struct forest *forest, const cJSON *document, const char *file, int line)
{
    /* The items of a server's list have no kind. */
    const char *kind = json_text(document, "kind");
    if (same(kind, "CustomResourceDefinition"))
        learn_from_definition(forest, document);
    const cJSON *webhook;
    cJSON_ArrayForEach (webhook, json_get(document, "webhooks"))
        forest->install_info.quota_webhook |= same(json_text(webhook, "name"), HIERARCHICAL_QUOTAS.id);
    return (!kind || same(kind, "Deployment")) && learn_from_deployment(forest, document, file, line);
}

void forest_state_policy(struct forest *forest, const char *const *flags, bool typed)
{
    g_autoptr(policy) stated = flags ? policy_from_flags(flags) : NULL;
    if (typed) {
        policy_unref(forest->typed_policy);
        forest->typed_policy = policy_ref(stated);
    }
    if (stated && !policy_manager(forest->policy))
        forest_set_policy(forest, stated);
}

char *forest_unused_flags(const struct forest *forest)
{
    const GPtrArray *flags = policy_manager(forest->policy) ? policy_flags(forest->typed_policy) : NULL;
    if (!flags || !flags->len)
        return NULL;
    g_autofree char *list = names_text(flags, 6);
    return g_strdup_printf("%s %s not used: forester reads the flags from HNC's Deployment instead", list,
                           flags->len == 1 ? "is" : "are");
}

enum release release_of_version(const char *version)
{
    const char *number = version ? version + (*version == 'v') : "";
    if (!g_str_has_prefix(number, "1.") || !g_ascii_isdigit(number[2]))
        return RELEASE_UNKNOWN;
    return number[2] == '0' ? RELEASE_1_0 : RELEASE_1_1;
}

const char *release_name(enum release release)
{
    static const char *const names[] = { [RELEASE_UNKNOWN] = NULL, [RELEASE_1_0] = "v1.0", [RELEASE_1_1] = "v1.1" };
    return names[release];
}

static enum release release_by_use(const struct forest *forest)
{
    return forest->install_info.quotas_counted || forest->install_info.allows_propagate ? RELEASE_1_1 : RELEASE_UNKNOWN;
}

enum release forest_release(const struct forest *forest, const char **evidence)
{
    const struct manager *manager = policy_manager(forest->policy);
    const struct install_info *install_info = &forest->install_info;
    /* Flags come before the image, as a private build may have any tag. */
    const struct {
        enum release release;
        const char *evidence;
    } by_weight[] = {
        { manager && policy_needs_v1_1(forest->policy) ? RELEASE_1_1 : RELEASE_UNKNOWN, "according to its flags" },
        { release_of_version(manager ? manager->tag : NULL), "according to its image" },
        { install_info->stated, "according to config.yaml" },
        { release_by_use(forest), "according to the features in use" },
        { install_info->by_definitions, "according to its CRDs" },
        { forest->has_quotas ? RELEASE_UNKNOWN : RELEASE_1_0, "because it has no CRD for quotas" },
    };
    size_t i = 0;
    while (i + 1 < G_N_ELEMENTS(by_weight) && !by_weight[i].release)
        i++;
    if (evidence)
        *evidence = by_weight[i].release ? by_weight[i].evidence : NULL;
    return by_weight[i].release;
}

bool forest_runs_v1_0(const struct forest *forest)
{
    return forest_release(forest, NULL) == RELEASE_1_0;
}

static enum certainty because(enum certainty certainty, const char *phrase, const char **evidence)
{
    if (evidence)
        *evidence = phrase;
    return certainty;
}

enum certainty forest_enforces_quotas(const struct forest *forest, const char **evidence)
{
    enum certainty by_flags = policy_enables_quotas(forest->policy);
    if (!forest->has_quotas)
        return because(CERTAINLY_NOT, "because their CRD is not installed", evidence);
    if (forest_runs_v1_0(forest))
        return because(CERTAINLY_NOT, "because v1.0 has none", evidence);
    if (by_flags)
        return because(by_flags,
                       policy_manager(forest->policy) ? "according to its flags"
                                                      : "according to the flags that you gave",
                       evidence);
    if (forest->install_info.quotas_counted)
        return because(CERTAINLY, "because HNC has counted their usage", evidence);
    if (forest->install_info.quota_webhook)
        return because(CERTAINLY, "according to its webhooks", evidence);
    return because(UNCERTAIN, NULL, evidence);
}

const char *forest_quota_caveat(const struct forest *forest)
{
    enum certainty enforced = forest_enforces_quotas(forest, NULL);
    if (enforced == CERTAINLY)
        return NULL;
    if (enforced == UNCERTAIN)
        return "it is not known whether HNC enforces quotas. Its manager needs --enable-hrq, which is not set by "
               "default";
    if (forest_runs_v1_0(forest))
        return "HNC v1.0 has no hierarchical quotas; they need v1.1, with --enable-hrq";
    return forest->has_quotas ? "HNC enforces no quota until --enable-hrq is added to its manager's flags"
                              : "hierarchical quotas need their CRD, and --enable-hrq in the flags of HNC's manager";
}
