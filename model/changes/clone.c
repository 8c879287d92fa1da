/* Creates a subtree with the shape, the labels, the annotations and the quotas of another. */
#include "model/changes/common.h"

/* Replaces the model's name where it stands between dashes, or else at either end. NULL if the name does not contain it
 * in any of those places. */
static char *renamed(const char *name, const char *model, const char *replacement)
{
    g_autofree char *padded = g_strconcat("-", name, "-", NULL);
    g_autofree char *word = g_strconcat("-", model, "-", NULL);
    const char *found = strstr(padded, word);
    size_t length = strlen(model);
    if (found)
        return g_strdup_printf("%.*s%s%s", (int)(found - padded), name, replacement, name + (found - padded) + length);
    if (g_str_has_prefix(name, model))
        return g_strconcat(replacement, name + length, NULL);
    return g_str_has_suffix(name, model) ? g_strdup_printf("%.*s%s", (int)(strlen(name) - length), name, replacement)
                                         : NULL;
}

static char *new_name(const struct change *create, const char *name)
{
    char *replaced = renamed(name, create->like, create->namespace);
    return replaced ? replaced : g_strconcat(create->namespace, "-", name, NULL);
}

static bool is_in_domain(const char *key, const char *domain)
{
    const char *slash = strchr(key, '/');
    g_autofree char *prefix = g_strndup(key, slash ? (size_t)(slash - key) : 0);
    g_autofree char *subdomains = g_strconcat(".", domain, NULL);
    return same(prefix, domain) || g_str_has_suffix(prefix, subdomains);
}

/* With a copy of one of these, a tool would take the new namespace for its own and might prune it, or the namespace
 * would share something that must be unique, such as a range of user IDs. */
static bool is_owned_by_tool(const char *key)
{
    /* clang-format off */
    static const char *const domains[] = {
        "applyset.kubernetes.io", "argoproj.io", "capsule.clastix.io", "cattle.io", "config.k8s.io", "config.kubernetes.io",
        "configmanagement.gke.io", "configsync.gke.io", "crossplane.io", "fluxcd.io", "forester", "generate.kyverno.io",
        "helm.sh", "k14s.io", "k8s.ovn.org", "kubectl.kubernetes.io", "kubernetes.azure.com", "pulumi.com",
        "addonmanager.kubernetes.io", NULL,
    };
    static const char *const prefixes[] = {
        "openshift.io/sa.scc.", "openshift.io/requester", "olm.operatorgroup.uid/", "security.openshift.io/Minimally", NULL,
    };
    /* clang-format on */
    bool is_owned = key_marks_gitops_owner(key);
    for (const char *const *domain = domains; *domain; domain++)
        is_owned |= is_in_domain(key, *domain);
    for (const char *const *prefix = prefixes; *prefix; prefix++)
        is_owned |= g_str_has_prefix(key, *prefix);
    return is_owned;
}

/* Keys of labels and annotations that HNC does not manage, for the notes. They are interned. */
struct ordinary_keys {
    GPtrArray *copied, *skipped;
};

static void note_keys(struct planner *planner, GPtrArray *keys, const char *opening)
{
    names_sort(keys);
    g_autofree char *list = names_text(keys, G_MAXUINT);
    if (keys->len)
        planner_note(planner, "%s: %s.", opening, list);
}

/* A Namespace with the labels and annotations that HNC does not manage, or NULL if there are none to copy. */
static struct object *ordinary_metadata_like(const struct ns *ns, const char *name, struct ordinary_keys keys)
{
    g_autoptr(object) copy = object_new(&NAMESPACES, NULL, name);
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        g_autoptr(pair) present = ns_plain_meta(ns, meta);
        EACH_PAIR (pair, present) {
            if (forest_manages_key(ns->forest, meta, pair->key))
                continue;
            GPtrArray *list = is_owned_by_tool(pair->key) ? keys.skipped : keys.copied;
            if (list == keys.copied)
                pairs_append(&copy->meta[meta], pair->key, pair->value);
            if (!g_ptr_array_find(list, pair->key, NULL))
                g_ptr_array_add(list, (char *)pair->key);
        }
    }
    return copy->meta[META_LABEL] || copy->meta[META_ANNOTATION] ? g_steal_pointer(&copy) : NULL;
}

static void warn_of_model_name(struct planner *planner, const struct change *create, const char *name, enum meta meta,
                               const struct pair *pairs)
{
    EACH_PAIR (pair, pairs) {
        g_autofree char *value = renamed(pair->value, create->like, create->namespace);
        if (value)
            plan_report(planner->plan, &CODE_NAMES_THE_MODEL, NULL,
                        "The %s %s=%s is copied to %s unchanged, although it contains the name %s.", meta_noun(meta),
                        pair->key, pair->value, name, create->like);
    }
}

static struct change *creation_like(struct planner *planner, const struct change *create, const struct ns *ns,
                                    struct ordinary_keys keys)
{
    struct change *part = change_recreating(ns);
    bool is_top = same(ns->name, create->like);
    text_replace(&part->namespace, new_name(create, ns->name));
    text_replace(&part->parent, is_top ? g_strdup(create->parent) : new_name(create, ns->parent->name));
    part->full = !ns_subnamespace_of(ns) || (is_top && (create->full || !create->parent));
    object_unref(part->object);
    part->object = ordinary_metadata_like(ns, part->namespace, keys);
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        pairs_edit(&part->edits[meta], is_top ? create->edits[meta] : NULL);
        warn_of_model_name(planner, create, part->namespace, meta, part->edits[meta]);
        warn_of_model_name(planner, create, part->namespace, meta, part->object ? part->object->meta[meta] : NULL);
    }
    return part;
}

static struct change *quotas_like(struct planner *planner, const struct change *create, const struct ns *ns)
{
    struct change *parts = NULL;
    EACH_VALUE (const struct object, quota, ns->objects) {
        if (quota->resource != &HIERARCHICAL_QUOTAS)
            continue;
        if (quota->unknown_fields) {
            plan_report(planner->plan, &CODE_QUOTA_NOT_COPIED, NULL,
                        "Quota %s/%s is not copied, because it has fields besides its limits: %s.", ns->name,
                        quota->name, quota->unknown_fields);
            continue;
        }
        g_autofree char *namespace = new_name(create, ns->name);
        struct change *part = change_new(&CHANGE_QUOTA, namespace);
        char *name = renamed(quota->name, create->like, create->namespace);
        part->name = name ? name : g_strdup(quota->name);
        part->limits = pairs_copy(quota->hard);
        parts = change_join(parts, part);
    }
    return parts;
}

static struct change *expand_clone(struct planner *planner, const struct change *create)
{
    const struct ns *model = planner_managed_namespace(planner, create->like);
    if (!model)
        return NULL;
    struct change *parts = NULL;
    struct change **end = &parts;
    g_autoptr(GPtrArray) subtree = ns_subtree(model);
    g_autoptr(GPtrArray) copied = g_ptr_array_new();
    g_autoptr(GPtrArray) skipped = g_ptr_array_new();
    struct ordinary_keys keys = { copied, skipped };
    /* What an earlier run has created inside the model is not copied again. */
    const struct ns *copy = planner->is_resumable ? forest_namespace(planner->after, create->namespace) : NULL;
    EACH_ITEM (const struct ns, ns, subtree) {
        if (ns->unreadable)
            plan_report(planner->plan, &CODE_UNREADABLE, create->like, "You cannot read %s, so it cannot be copied.",
                        ns->name);
        if (ns->self->deleting || (copy && copy != model && ns_is_within(ns, copy) && !ns_is_within(model, copy)))
            continue;
        for (*end = change_join(creation_like(planner, create, ns, keys), quotas_like(planner, create, ns)); *end;)
            end = &(*end)->next;
    }
    planner_note(planner,
                 "Secrets and RoleBindings of %s are not copied, and neither are its other objects or its cascading "
                 "deletion setting. %s gets only the objects that its ancestors propagate.",
                 create->like, create->namespace);
    if (copied->len && planner_may(planner, "patch", &NAMESPACES, NULL)) /* otherwise each creation warns */
        note_keys(planner, copied, "These ordinary labels and annotations are copied too");
    note_keys(planner, skipped, "These labels and annotations are not copied, because a tool or the server owns them");
    if (!parts)
        plan_report(planner->plan, &CODE_TERMINATING, create->like, "%s is being deleted.", create->like);
    return parts;
}

static char *title(const struct change *change, const char *subject)
{
    return g_strdup_printf("Create %s like %s%s%s", subject, change->like, change->parent ? " in " : "",
                           change->parent ? change->parent : "");
}

/* The contents of the copy are not known here, so it counts as complete only once a later step has started. */
static void expect(struct expectations *all, const struct change *change)
{
    expect_unknown(all, change);
    expect_parent(all, change->namespace, change->parent);
    expect_created(all, change->namespace);
    expect_edits(all, change);
}

const struct change_type CHANGE_CLONE = {
    .traits = SETS_PARENT | CREATES_NAMESPACE,
    .title = title,
    .to_argv = create_to_argv,
    .needs = needs_only_tree,
    .expand = expand_clone,
    .expect = expect,
    .awaited_status = awaits_tree_labels,
    .shows_hnc_acting = effects_show_hnc_acting,
};
