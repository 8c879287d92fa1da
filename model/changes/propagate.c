/* Sets the exception that says where one source propagates. */
#include "model/changes/common.h"

static bool takes_selector(enum exception exception)
{
    return exception == EXCEPTION_SELECT || exception == EXCEPTION_TREE_SELECT;
}

/* HNC allows one exception, so the others are removed. */
static cJSON *patch_exception(const struct object *source, const struct change *change)
{
    cJSON *patch = cJSON_CreateObject();
    cJSON *annotations = json_section(json_section(patch, "metadata"), "annotations");
    for (enum exception exception = 0; exception < EXCEPTION_DEFAULT; exception++) {
        const char *key = exception_annotation(exception);
        if (exception == change->exception)
            json_add_text(annotations, key, takes_selector(exception) ? change->value : "true");
        else if (pairs_find(source->meta[META_ANNOTATION], key))
            cJSON_AddNullToObject(annotations, key);
    }
    return patch;
}

static const struct object *find_source(struct planner *planner, const struct change *change)
{
    const struct resource *resource = planner_resource(planner, change->resource);
    const struct ns *ns = resource ? planner_managed_namespace(planner, change->namespace) : NULL;
    if (!ns)
        return NULL;
    const struct object *object = forest_get(planner->after, resource, ns->name, change->name);
    if (!resource_may_propagate(resource))
        plan_report(planner->plan, &CODE_NOT_PROPAGATABLE, NULL, "HNC does not propagate %s.", resource->id);
    else if (!object && forest_why_unreadable(planner->live, resource))
        plan_report(planner->plan, &CODE_UNREADABLE, NULL, "%s could not be read: %s", resource->id,
                    forest_why_unreadable(planner->live, resource));
    else if (!object)
        plan_report(planner->plan, &CODE_NOT_FOUND, NULL, "%s has no %s \"%s\".", ns->name, resource->kind,
                    change->name);
    else if (object->inherited_from)
        plan_report(planner->plan, &CODE_COPY, NULL, "This %s is a copy, which cannot be edited. Its source is in %s.",
                    resource->kind, object->inherited_from);
    else if (takes_selector(change->exception) && !*change->value)
        plan_report(planner->plan, &CODE_INVALID_SELECTOR, "", "The selector must not be empty.");
    return planner_has_refused(planner) ? NULL : object;
}

/* The excerpt lacks most namespaces, and the live forest still has those that earlier steps delete. */
static char *unknown_names(const struct planner *planner, const struct copy_rule *rule)
{
    g_autoptr(GPtrArray) unknown = copy_rule_unknown_names(rule, planner->after);
    for (guint i = unknown->len; i-- > 0;)
        if (planner_real(planner, &NAMESPACES, NULL, unknown->pdata[i]))
            g_ptr_array_remove_index(unknown, i);
    return unknown->len ? names_text(unknown, G_MAXUINT) : NULL;
}

static void plan_propagate(struct planner *planner, const struct change *change)
{
    const struct object *source = find_source(planner, change);
    if (!source)
        return;
    const struct resource *resource = source->resource;
    struct change *undo = change_copy_part(change, NULL);
    const char *former = NULL;
    undo->exception = object_exception(source, &former);
    if (!takes_selector(undo->exception) && former && !strchr("1tT", *former))
        undo->exception = EXCEPTION_DEFAULT;
    g_free(undo->value);
    undo->value = g_strdup(former);
    planner_undo_with(planner, undo);
    if (!planner_patch(planner, resource, change->namespace, change->name, patch_exception(source, change)))
        return;

    g_autoptr(copy_rule) rule =
        copy_rule_new(planner->after, forest_get(planner->after, resource, change->namespace, change->name));
    g_autofree char *unknown = unknown_names(planner, rule);
    if (unknown)
        plan_report(planner->plan, &CODE_UNKNOWN_NAMESPACE, change->value, "There is no namespace called %s.", unknown);
    if (change->exception != EXCEPTION_DEFAULT &&
        policy_strips(planner->live->policy, META_ANNOTATION, exception_annotation(change->exception)))
        plan_report(planner->plan, &CODE_EXCEPTION_STRIPPED, NULL,
                    "This exception has no effect, because HNC's --unpropagated-annotation flag removes it.");
    if (rule->barrier && !rule->barrier_is_assumed && change->exception != EXCEPTION_NONE)
        plan_report(planner->plan, &CODE_NOT_PROPAGATED, NULL, "It will not be propagated to any namespace: %s.",
                    rule->barrier);
}

static char *title(const struct change *change, const char *subject)
{
    return g_strdup_printf("Propagate %.*s/%s from %s: %s%s%s", (int)strcspn(change->resource, "."), change->resource,
                           change->name, subject, exception_name(change->exception),
                           takes_selector(change->exception) ? " " : "",
                           takes_selector(change->exception) ? change->value : "");
}

struct change *change_keeping_exception(const struct object *source)
{
    const char *selector = NULL;
    struct change *change = change_new(&CHANGE_PROPAGATE, source->namespace);
    change->resource = g_strdup(source->resource->id);
    change->name = g_strdup(source->name);
    change->exception = object_exception(source, &selector);
    change->value = g_strdup(selector);
    return change;
}

static void expect(struct expectations *all, const struct change *change)
{
    const struct forest *forest = expectations_forest(all);
    const struct resource *resource = change_resource(change, forest);
    const struct object *source = resource ? forest_get(forest, resource, change->namespace, change->name) : NULL;
    const char *value = NULL;
    bool is_set = source && object_exception(source, &value) == change->exception &&
                  (!takes_selector(change->exception) || same(value, change->value));
    bool has_gone_since = expectations_are_recorded(all) && (!source || source->inherited_from);
    expect_fact(all, change->namespace,
                g_strjoin(" ", "exception", resource ? resource->id : change->resource, change->name, NULL),
                is_set || has_gone_since);
}

/* In the order of enum exception. */
static const char *const exception_flags[] = { "--select", "--tree-select", "--none", "--all", "--default" };

static struct change *parse(const struct arguments *arguments, GError **error)
{
    g_autoptr(change) setting = change_new(&CHANGE_PROPAGATE, argument_value(arguments, "namespace"));
    int count = 0;
    for (enum exception each = 0; each <= EXCEPTION_DEFAULT; each++) {
        const char *flag = exception_flags[each] + strlen("--");
        if (takes_selector(each) ? !argument_value(arguments, flag) : !argument_is_set(arguments, flag))
            continue;
        count++;
        setting->exception = each;
        text_replace(&setting->value, g_strdup(takes_selector(each) ? argument_value(arguments, flag) : NULL));
    }
    g_auto(GStrv) reference = g_strsplit(arguments->words[0], "/", 2);
    if (!reference[0] || !reference[1])
        usage_fail(error, "name the object as RESOURCE/NAME, such as secrets/registry");
    else if (!setting->namespace)
        usage_fail(error, "give the object's namespace with -n");
    else if (count != 1)
        usage_fail(error, "give one of --select, --tree-select, --none, --all and --default");
    if (*error)
        return NULL;
    setting->resource = g_strdup(reference[0]);
    setting->name = g_strdup(reference[1]);
    return g_steal_pointer(&setting);
}

static void to_argv(struct argv *argv, const struct change *change)
{
    g_autofree char *reference = g_strconcat(change->resource, "/", change->name, NULL);
    argv_begin(argv, "propagate", NULL);
    argv_add_word(argv, reference);
    argv_add_flag(argv, "-n", change->namespace);
    if (takes_selector(change->exception))
        argv_add_flag(argv, exception_flags[change->exception], change->value);
    else
        argv_add_switch(argv, exception_flags[change->exception], true);
}

/* clang-format off */
static const struct change_flag flags[] = {
    { "namespace", "NAMESPACE", "The object's namespace" },
    { "select", "SELECTOR", "Only to namespaces whose labels match" },
    { "tree-select", "NAMES", "Only to one subtree, or with ! in front, not to those subtrees" },
    { "none", NULL, "To no namespace" },
    { "all", NULL, "To every descendant, even in AllowPropagate mode" },
    { "default", NULL, "Remove the exception, so that the resource's mode decides" },
    { 0 },
};

static const struct change_command commands[] = {
    { { "propagate", "RESOURCE[.GROUP]/NAME -n NAMESPACE --select S | --tree-select S | --none | --all | --default", "Set where one object propagates", 0, 1, 1, 0, NULL, flags,
        "propagate secrets/wildcard-tls -n acme --tree-select '!data'\n"
        "propagate secrets/wildcard-tls -n acme --default" }, parse },
    { { 0 }, NULL },
};
/* clang-format on */

const struct change_type CHANGE_PROPAGATE = {
    .commands = commands,
    .title = title,
    .to_argv = to_argv,
    .needs = needs_named_resource,
    .plan = plan_propagate,
    .expect = expect,
    .awaited_status = awaits_only_effects,
    .shows_hnc_acting = effects_show_hnc_acting,
};
