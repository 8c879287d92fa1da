/* The rules come from the source of Flux (fluxcd/pkg/ssa, kustomize-controller) and of Argo CD (gitops-engine). */
#include "model/sync/tool.h"

#define FLUX_PREFIX "kustomize.toolkit.fluxcd.io/"
#define ARGO_PREFIX "argocd.argoproj.io/"
#define ARGO_OPTIONS ARGO_PREFIX "sync-options"
#define ARGO_HOOK ARGO_PREFIX "hook"
#define HELM_HOOK "helm.sh/hook"

static const struct {
    const char *word, *name, *prefix;
    const char *first_kinds[24]; /* of those that can be in a namespace */
} tools[TOOL_COUNT] = {
    [TOOL_KUBECTL] = { "kubectl", "kubectl", NULL, { "Namespace" } },
    [TOOL_FLUX] = { "flux",
                    "Flux",
                    FLUX_PREFIX,
                    { "Namespace", "ResourceQuota", "ServiceAccount", "Role", "RoleBinding", "ConfigMap", "Secret",
                      "Service", "LimitRange", "Deployment", "StatefulSet", "CronJob", "PodDisruptionBudget" } },
    [TOOL_ARGO] = { "argocd",
                    "Argo CD",
                    ARGO_PREFIX,
                    { "Namespace",
                      "NetworkPolicy",
                      "ResourceQuota",
                      "LimitRange",
                      "PodDisruptionBudget",
                      "ServiceAccount",
                      "Secret",
                      "ConfigMap",
                      "PersistentVolumeClaim",
                      "Role",
                      "RoleBinding",
                      "Service",
                      "DaemonSet",
                      "Pod",
                      "ReplicationController",
                      "ReplicaSet",
                      "Deployment",
                      "HorizontalPodAutoscaler",
                      "StatefulSet",
                      "Job",
                      "CronJob",
                      "Ingress" } },
};

const char *tool_word(enum sync_tool tool)
{
    return tools[tool].word;
}

char *tools_text(unsigned set)
{
    GString *text = g_string_new(NULL);
    for (enum sync_tool tool = 0; tool < TOOL_COUNT; tool++) {
        if (!(set & TOOL_BIT(tool)))
            continue;
        const char *separator = set >> (tool + 1) ? ", " : " or ";
        g_string_append_printf(text, "%s%s", text->len ? separator : "", tools[tool].name);
    }
    return g_string_free(text, false);
}

unsigned tools_marking(const struct object *object)
{
    unsigned set = 0;
    for (enum meta meta = 0; meta < META_COUNT && object; meta++)
        EACH_PAIR (pair, object->meta[meta])
            for (enum sync_tool tool = TOOL_FLUX; tool < TOOL_COUNT; tool++)
                set |= g_str_has_prefix(pair->key, tools[tool].prefix) ? TOOL_BIT(tool) : 0;
    return set;
}

/* Flux takes a label as well as an annotation, and its value in any case. */
static bool has_flux_mark(const struct object *object, const char *key, const char *value)
{
    for (enum meta meta = 0; meta < META_COUNT && object; meta++) {
        const char *found = pairs_get(object->meta[meta], key);
        if (found && g_ascii_strcasecmp(found, value) == 0)
            return true;
    }
    return false;
}

static bool flux_ignores(const struct object *object)
{
    return has_flux_mark(object, FLUX_PREFIX "reconcile", "disabled") ||
           has_flux_mark(object, FLUX_PREFIX "ssa", "ignore");
}

/* Argo CD's annotations are lists with commas. */
static bool has_argo_item(const struct object *object, const char *key, const char *wanted)
{
    const char *list = pairs_get(object->meta[META_ANNOTATION], key);
    g_auto(GStrv) items = list ? g_strsplit(list, ",", -1) : NULL;
    for (char **item = items; item && *item; item++)
        if (same(g_strstrip(*item), wanted))
            return true;
    return false;
}

/* Argo CD takes Helm's hooks for its own. */
static bool is_argo_hook(const struct object *object)
{
    const char *of_helm = pairs_get(object->meta[META_ANNOTATION], HELM_HOOK);
    return pairs_find(object->meta[META_ANNOTATION], ARGO_HOOK) || (of_helm && !same(of_helm, "crd-install"));
}

enum hook_phase { BEFORE_SYNC = -1, DURING_SYNC, AFTER_SYNC, NOT_IN_SYNC };

/* The first one that it has. */
static enum hook_phase argo_phase(const struct object *hook)
{
    bool by_helm = !pairs_find(hook->meta[META_ANNOTATION], ARGO_HOOK);
    if (by_helm ? has_argo_item(hook, HELM_HOOK, "pre-install") || has_argo_item(hook, HELM_HOOK, "pre-upgrade")
                : has_argo_item(hook, ARGO_HOOK, "PreSync"))
        return BEFORE_SYNC;
    if (!is_argo_hook(hook) || has_argo_item(hook, ARGO_HOOK, "Sync"))
        return DURING_SYNC;
    if (by_helm ? has_argo_item(hook, HELM_HOOK, "post-install") || has_argo_item(hook, HELM_HOOK, "post-upgrade")
                : has_argo_item(hook, ARGO_HOOK, "PostSync"))
        return AFTER_SYNC;
    return NOT_IN_SYNC;
}

static bool has_delete_policy(const struct object *hook, const char *in_argo, const char *in_helm)
{
    return has_argo_item(hook, ARGO_HOOK "-delete-policy", in_argo) ||
           has_argo_item(hook, HELM_HOOK "-delete-policy", in_helm);
}

bool tool_skips_applying(enum sync_tool tool, const struct object *manifest, const struct object *live)
{
    if (tool == TOOL_FLUX)
        return flux_ignores(manifest) || flux_ignores(live) ||
               (live && has_flux_mark(manifest, FLUX_PREFIX "ssa", "ifnotpresent"));
    return tool == TOOL_ARGO && argo_phase(manifest) == NOT_IN_SYNC;
}

bool tool_skips_pruning(enum sync_tool tool, const struct object *live)
{
    if (tool == TOOL_FLUX)
        return flux_ignores(live) || has_flux_mark(live, FLUX_PREFIX "prune", "disabled");
    return tool == TOOL_ARGO && (has_argo_item(live, ARGO_OPTIONS, "Prune=false") || is_argo_hook(live));
}

bool tool_forces(enum sync_tool tool, const struct object *manifest, const struct object *live)
{
    if (tool == TOOL_FLUX)
        return has_flux_mark(manifest, FLUX_PREFIX "force", "enabled") ||
               has_flux_mark(live, FLUX_PREFIX "force", "enabled");
    /* Argo CD runs `kubectl auth reconcile` on every binding, which replaces one whose roleRef differs. */
    bool changes_role = live && live->resource == &ROLE_BINDINGS && !same(live->role, manifest->role);
    return tool == TOOL_ARGO && (changes_role || has_argo_item(manifest, ARGO_OPTIONS, "Force=true"));
}

bool tool_always_recreates(enum sync_tool tool, const struct object *manifest)
{
    if (tool != TOOL_ARGO)
        return false;
    if (is_argo_hook(manifest))
        return has_delete_policy(manifest, "BeforeHookCreation", "before-hook-creation") ||
               !(tool_deletes_afterwards(tool, manifest) || has_delete_policy(manifest, "HookFailed", "hook-failed"));

    return manifest->resource != &NAMESPACES && has_argo_item(manifest, ARGO_OPTIONS, "Replace=true") &&
           has_argo_item(manifest, ARGO_OPTIONS, "Force=true");
}

bool tool_deletes_afterwards(enum sync_tool tool, const struct object *manifest)
{
    return tool == TOOL_ARGO && is_argo_hook(manifest) &&
           has_delete_policy(manifest, "HookSucceeded", "hook-succeeded");
}

int tool_kind_rank(enum sync_tool tool, const char *kind)
{
    int rank = 0;
    while (tools[tool].first_kinds[rank] && !same(tools[tool].first_kinds[rank], kind))
        rank++;
    return rank;
}

gint64 argo_turn(const struct object *object)
{
    const gint64 phase = G_GINT64_CONSTANT(1) << 40;
    const char *const keys[] = { HELM_HOOK "-weight", ARGO_WAVE }; /* the last that is a number counts */
    gint64 wave = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const char *text = pairs_get(object->meta[META_ANNOTATION], keys[i]);
        if (text)
            g_ascii_string_to_signed(text, 10, G_MININT32, G_MAXINT32, &wave, NULL);
    }
    return wave + phase * MIN(argo_phase(object), AFTER_SYNC);
}

bool argo_prunes_last(const struct object *live)
{
    return has_argo_item(live, ARGO_OPTIONS, "PruneLast=true");
}
