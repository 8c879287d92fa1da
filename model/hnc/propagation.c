#include "model/hnc/propagation.h"

#include "model/base/names.h"
#include "model/forest/hierarchy.h"
#include "model/forest/release.h"
#include "model/hnc/inheritance.h"

const char *exception_annotation(enum exception exception)
{
    static const char *const annotations[] = { EXCEPTION_PREFIX "select", EXCEPTION_PREFIX "treeSelect",
                                               EXCEPTION_PREFIX "none", EXCEPTION_PREFIX "all",
                                               EXCEPTION_PREFIX "default" };
    return annotations[exception];
}

const char *exception_name(enum exception exception)
{
    return exception_annotation(exception) + strlen(EXCEPTION_PREFIX);
}

static const char *exception_value(const struct object *object, enum exception exception)
{
    const char *value = pairs_get(object->meta[META_ANNOTATION], exception_annotation(exception));
    return value && *value ? value : NULL;
}

enum exception object_exception(const struct object *object, const char **value)
{
    enum exception exception = 0;
    while (exception < EXCEPTION_DEFAULT && !exception_value(object, exception))
        exception++;
    if (value)
        *value = exception == EXCEPTION_DEFAULT ? NULL : exception_value(object, exception);
    return exception;
}

int object_exception_count(const struct object *object)
{
    int count = 0;
    for (enum exception exception = 0; exception < EXCEPTION_DEFAULT; exception++)
        count += exception_value(object, exception) != NULL;
    return count;
}

bool is_propagating_source(const struct forest *forest, const struct object *object)
{
    return !object->inherited_from && mode_propagates(forest_mode(forest, object->resource));
}

/* A source as one part of HNC sees it. */
struct view {
    const struct forest *forest;
    const struct object *source;
    bool cleaned;
};

const char *held_source_label(const struct forest *forest, const struct object *source, const char *key)
{
    if (policy_strips(forest->policy, META_LABEL, key))
        return NULL;
    return same(key, "app.kubernetes.io/managed-by") ? HNC_GROUP : pairs_get(source->meta[META_LABEL], key);
}

static const char *seen_label(const struct view *view, const char *key)
{
    return view->cleaned ? held_source_label(view->forest, view->source, key)
                         : pairs_get(view->source->meta[META_LABEL], key);
}

static bool sees_annotation(const struct view *view, const char *key)
{
    return pairs_find(view->source->meta[META_ANNOTATION], key) &&
           !(view->cleaned && policy_strips(view->forest->policy, META_ANNOTATION, key));
}

static const char *seen_exception(const struct view *view, enum exception exception)
{
    if (!sees_annotation(view, exception_annotation(exception)) ||
        (exception == EXCEPTION_ALL && forest_runs_v1_0(view->forest)))
        return NULL;
    return exception_value(view->source, exception);
}

static bool read_switch(struct copy_rule *rule, const struct view *view, enum exception exception)
{
    const char *text = seen_exception(view, exception);
    bool on = false;
    if (text && !go_boolean(text, &on) && !rule->error_text)
        rule->error_text = g_strdup_printf("%s must be true or false, not \"%s\"", exception_name(exception), text);
    return on;
}

static struct selector *read_selector(struct copy_rule *rule, const struct view *view, enum exception exception)
{
    const char *text = seen_exception(view, exception);
    if (!text)
        return NULL;
    g_autoptr(GError) error = NULL;
    g_autoptr(selector) parsed =
        exception == EXCEPTION_SELECT ? selector_parse(text, &error) : selector_parse_tree(text, &error);
    if (!parsed && !rule->error_text)
        rule->error_text = g_strdup(error->message);
    return parsed && !selector_is_empty(parsed) ? g_steal_pointer(&parsed) : NULL;
}

static bool has_secret_type(const struct object *object, const char *type)
{
    return object->resource == &SECRETS && same(object->secret_type, type);
}

static char *built_in_exclusion(const struct view *view)
{
    const struct object *source = view->source;
    EACH_PAIR (label, policy_blocking_labels(view->forest->policy))
        if (same(seen_label(view, label->key), label->value))
            return g_strdup_printf("the label %s=%s stops propagation", label->key, label->value);
    if (same(seen_label(view, RANCHER_LABEL), RANCHER_VALUE) && forest_runs_v1_0(view->forest))
        return g_strdup("HNC v1.0 never copies Rancher's objects");
    if (sees_annotation(view, OPENSHIFT_DESCRIPTION))
        return g_strdup("the annotation " OPENSHIFT_DESCRIPTION " stops propagation");
    if (source->resource == &CONFIG_MAPS &&
        (same(source->name, "kube-root-ca.crt") || same(source->name, "istio-ca-root-cert")))
        return g_strdup("HNC never copies this ConfigMap");
    if (has_secret_type(source, "helm.sh/release.v1") && !forest_runs_v1_0(view->forest))
        return g_strdup("HNC never copies Helm releases");
    return NULL;
}

static char *find_barrier(struct copy_rule *rule, const struct view *view)
{
    const char *mode = forest_mode(view->forest, view->source->resource);
    bool knows_mode = forest_knows_mode(view->forest, view->source->resource);
    bool none = read_switch(rule, view, EXCEPTION_NONE);
    /* A copy stands in for a source that cannot be read, and proves that it is copied. */
    bool asks =
        read_switch(rule, view, EXCEPTION_ALL) || rule->select || rule->tree_select || view->source->inherited_from;
    if (!mode_propagates(mode) && knows_mode)
        return g_strdup_printf("its resource is in %s mode", mode);
    if (rule->error_text)
        return g_strdup_printf("its exception is malformed: %s", rule->error_text);
    if (none)
        return g_strdup("it has the annotation " EXCEPTION_PREFIX "none");
    char *exclusion = built_in_exclusion(view);
    if (exclusion)
        return exclusion;
    if (!mode_propagates(mode) || (same(mode, MODE_ALLOW) && !asks)) {
        rule->barrier_is_assumed = !knows_mode;
        return knows_mode ? g_strdup("AllowPropagate mode needs select, treeSelect or all")
                          : g_strdup_printf("whether it propagates is unknown, as the mode of %s cannot be read",
                                            view->source->resource->name);
    }
    rule->webhook_overlooks_barrier = true;
    if (rule->source->has_finalizers)
        return g_strdup("it has finalizers");
    if (has_secret_type(rule->source, "kubernetes.io/service-account-token"))
        return g_strdup("HNC never copies service account tokens");
    return NULL;
}

static struct copy_rule *rule_of(const struct view *view)
{
    struct copy_rule *rule = g_new0(struct copy_rule, 1);
    rule->source = object_ref(view->source);
    rule->select = read_selector(rule, view, EXCEPTION_SELECT);
    rule->tree_select = read_selector(rule, view, EXCEPTION_TREE_SELECT);
    rule->barrier = find_barrier(rule, view);
    return rule;
}

struct copy_rule *copy_rule_new(const struct forest *forest, const struct object *source)
{
    return rule_of(&(struct view){ forest, source, .cleaned = true });
}

struct copy_rule *copy_rule_as_written(const struct forest *forest, const struct object *source)
{
    return rule_of(&(struct view){ forest, source, .cleaned = false });
}

void copy_rule_free(struct copy_rule *rule)
{
    if (!rule)
        return;
    object_unref(rule->source);
    selector_free(rule->select);
    selector_free(rule->tree_select);
    g_free(rule->error_text);
    g_free(rule->barrier);
    g_free(rule);
}

static bool selects(const struct copy_rule *rule, label_lookup lookup, void *data)
{
    return (!rule->select || selector_matches(rule->select, lookup, data)) &&
           (!rule->tree_select || selector_matches(rule->tree_select, lookup, data));
}

bool copy_rule_selects(const struct copy_rule *rule, label_lookup lookup, void *data)
{
    return !rule->barrier && selects(rule, lookup, data);
}

bool copy_rule_reaches(const struct copy_rule *rule, const struct ns *ns)
{
    return copy_rule_selects(rule, ns_labels_lookup, &(struct ns_labels){ .ns = ns });
}

bool copy_rule_alarms_webhook(const struct copy_rule *rule, label_lookup lookup, void *data)
{
    return (!rule->barrier || rule->webhook_overlooks_barrier) && selects(rule, lookup, data);
}

char *copy_rule_obstacle(const struct copy_rule *rule, const struct ns *ns)
{
    if (rule->barrier)
        return g_strdup(rule->barrier);
    if (!copy_rule_reaches(rule, ns)) {
        const char *value = NULL;
        enum exception exception = object_exception(rule->source, &value);
        return g_strdup_printf("%s \"%s\" does not match %s", exception_name(exception), value, ns->name);
    }
    const struct ns *halted_by = ns_halted_by(ns);
    if (halted_by)
        return g_strdup_printf("propagation is halted at %s", halted_by->name);
    const struct object *object = forest_get(ns->forest, rule->source->resource, ns->name, rule->source->name);
    if (object && object->inherited_from && !same(object->inherited_from, rule->source->namespace))
        return g_strdup_printf("the one in %s is higher in the tree, so it is used instead", object->inherited_from);
    return NULL;
}

/* An external namespace's tree labels name ancestors that are not namespaces. */
static bool names_external_ancestor(const struct ns *ns, const char *name)
{
    g_autofree char *key = g_strconcat(name, TREE_LABEL_SUFFIX, NULL);
    return ns && ns_labels_lookup(key, &(struct ns_labels){ .ns = ns }) != NULL;
}

GPtrArray *copy_rule_unknown_names(const struct copy_rule *rule, const struct forest *forest)
{
    const struct selector *selectors[] = { rule->select, rule->tree_select };
    GPtrArray *unknown = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(selectors) && !forest->partial; i++) {
        g_auto(GStrv) names = selectors[i] ? selector_namespaces(selectors[i]) : NULL;
        for (char **name = names; name && *name; name++)
            if (!forest_namespace(forest, *name) &&
                !names_external_ancestor(forest_namespace(forest, rule->source->namespace), *name))
                g_ptr_array_add(unknown, g_strdup(*name));
    }
    return unknown;
}

static int compare_identities(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    return object_compare(a, b);
}

static GTree *find_copy_targets(const struct ns *origin)
{
    GTree *copy_targets = g_tree_new_full(compare_identities, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) subtree = ns_subtree(origin);
    EACH_ITEM (struct ns, ns, subtree) {
        EACH_VALUE (struct object, object, ns->objects) {
            if (!same(object->inherited_from, origin->name))
                continue;
            GPtrArray *names = g_tree_lookup(copy_targets, object);
            if (!names)
                g_tree_insert(copy_targets, object, names = g_ptr_array_new());
            g_ptr_array_add(names, (char *)ns->name);
        }
    }
    return copy_targets;
}

/* Callers go through the sources of one namespace, so one walk of its subtree answers for all of them. */
GPtrArray *source_copy_targets(const struct forest *forest, const struct object *source)
{
    struct copy_targets *known = forest->copy_targets;
    const struct ns *origin = forest_node(forest, source->namespace);
    if (!known->names || known->origin != origin || known->revision != forest->revision) {
        g_clear_pointer(&known->names, g_tree_unref);
        *known = (struct copy_targets){ origin, forest->revision, find_copy_targets(origin) };
    }
    GPtrArray *names = g_tree_lookup(known->names, source);
    return names ? g_ptr_array_ref(names) : g_ptr_array_new();
}
