#include "test_forest.h"

#include "model/changes/kinds.h"
#include "model/forest/hierarchy.h"
#include "model/forest/object_json.h"
#include "model/hnc/access.h"
#include "model/hnc/apply.h"
#include "model/hnc/excerpt.h"
#include "model/hnc/reconcile.h"
#include "model/plan/engine.h"

#define PICK(random, array) (array)[g_rand_int_range(random, 0, G_N_ELEMENTS(array))]

/* The last three are not in a forest to begin with. */
static const char *const names[] = { "h", "c", "a", "f", "d", "b", "g", "e", "new", "gone", "kube-system" };
static const char *const object_names[] = { "x", "y" };
static const char *const values[] = { "one", "two" };
enum { EXISTING = G_N_ELEMENTS(names) - 3 };

struct forest *test_forest_new(void)
{
    g_autoptr(policy) flags = policy_from_flags(
        (const char *[]){ "--excluded-namespace=kube-system", "--managed-namespace-label=env",
                          "--managed-namespace-label=team", "--managed-namespace-label=theirs",
                          "--managed-namespace-annotation=note", "--nopropagation-label=stay=here", NULL });
    struct forest *forest = forest_new();
    forest_set_policy(forest, flags);
    forest->has_quotas = true;
    return forest;
}

struct object *test_forest_object(const struct resource *resource, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdelimit(g_strdup_vprintf(format, arguments), "'", '"');
    va_end(arguments);
    g_autoptr(cJSON) json = cJSON_Parse(text);
    if (!json)
        g_error("not JSON: %s", text);
    return object_from_json(resource, json);
}

void test_forest_put(struct forest *forest, const struct resource *resource, const char *namespace, const char *name,
                     const char *metadata, const char *body)
{
    forest_put(forest,
               test_forest_object(resource, "{'metadata':{'name':'%s','namespace':'%s'%s%s}%s%s}", name,
                                  namespace ? namespace : "", *metadata ? "," : "", metadata, *body ? "," : "", body));
}

void test_forest_namespace(struct forest *forest, const char *name, const char *parent)
{
    g_autofree char *spec = g_strdup_printf("'spec':{'parent':'%s'}", parent ? parent : "");
    test_forest_put(forest, &NAMESPACES, NULL, name, "", "");
    test_forest_put(forest, &HIERARCHIES, name, HIERARCHY_NAME, "", spec);
}

void test_forest_binding(struct forest *forest, const char *namespace, const char *name, const char *role,
                         const char *user)
{
    g_autofree char *body = g_strdup_printf(
        "'roleRef':{'kind':'ClusterRole','name':'%s'},'subjects':[{'kind':'User','name':'%s'}]", role, user);
    test_forest_put(forest, &ROLE_BINDINGS, namespace, name, "", body);
}

static bool one_in(GRand *random, int count)
{
    return g_rand_int_range(random, 0, count) == 0;
}

static const char *existing_name(GRand *random)
{
    return names[g_rand_int_range(random, 0, EXISTING)];
}

static void add_values(GRand *random, struct pair *lists[META_COUNT], int odds, bool may_remove)
{
    const char *keys[] = { "env", "team", "note" };
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (one_in(random, odds))
            pairs_set(&lists[same(keys[i], "note")], keys[i],
                      may_remove && one_in(random, 3) ? NULL : PICK(random, values));
}

static void add_spec(struct forest *forest, GRand *random, const struct resource *resource, const char *name,
                     const char *parent)
{
    struct object *spec =
        resource == &ANCHORS ? object_new(resource, parent, name) : object_new(resource, name, HIERARCHY_NAME);
    if (resource == &HIERARCHIES) {
        spec->parent = intern(parent);
        spec->cascade = one_in(random, 3);
    }
    add_values(random, spec->own, 4, false);
    forest_put(forest, spec);
}

static enum exception random_exception(GRand *random, const char **value)
{
    static const char *const selectors[] = { "env=one", "!team", "team in (one,two)" };
    static const char *const trees[] = { "a", "b", "!c", "!d,!e" };
    enum exception exception = g_rand_int_range(random, 0, EXCEPTION_DEFAULT + 1);
    *value = exception == EXCEPTION_SELECT ? PICK(random, selectors) : "true";
    *value = exception == EXCEPTION_TREE_SELECT ? PICK(random, trees) : *value;
    return exception;
}

static void add_source(struct forest *forest, GRand *random)
{
    const char *namespace = existing_name(random);
    const char *name = PICK(random, object_names);
    if (one_in(random, 3)) {
        test_forest_binding(forest, namespace, name, "admin", PICK(random, values));
        return;
    }
    const char *value = NULL;
    enum exception exception = random_exception(random, &value);
    struct object *secret = object_new(&SECRETS, namespace, name);
    if (exception != EXCEPTION_DEFAULT)
        pairs_set(&secret->meta[META_ANNOTATION], exception_annotation(exception), value);
    secret->has_finalizers = one_in(random, 8);
    forest_put(forest, secret);
}

static void add_error(struct forest *forest, GRand *random)
{
    const char *name = existing_name(random);
    const struct object *anchor = ns_anchor(forest_node(forest, name));
    int error_text = g_rand_int_range(random, 0, 6);
    if (error_text == 0 && anchor) {
        forest_remove(forest, &ANCHORS, anchor->namespace, name);
    } else if (error_text == 1) {
        add_spec(forest, random, &ANCHORS, one_in(random, 4) ? "kube-system" : existing_name(random), name);
    } else if (error_text == 2) {
        test_forest_put(forest, &HIERARCHIES, name, HIERARCHY_NAME, "",
                        "'spec':{'labels':[{'key':'bad','value':'x'}]}");
    } else if (error_text == 3) {
        test_forest_put(forest, &NAMESPACES, NULL, name,
                        "'annotations':{'" MANAGED_BY "':'other'},'labels':{'env':'far'}", "");
        forest_remove(forest, &HIERARCHIES, name, HIERARCHY_NAME);
    } else {
        test_forest_namespace(forest, name, PICK(random, names));
    }
}

struct forest *test_forest_random(GRand *random, bool broken)
{
    struct forest *forest = test_forest_new();
    g_autofree char *modes = g_strdup_printf("'spec':{'resources':[{'resource':'secrets','mode':'%s'}]}",
                                             all_modes[one_in(random, 2) ? 0 : g_rand_int_range(random, 0, 4)]);
    test_forest_put(forest, &HNC_CONFIGS, NULL, HNC_CONFIG_NAME, "", modes);
    test_forest_put(forest, &NAMESPACES, NULL, "kube-system", "", "");
    for (int i = 0; i < EXISTING; i++) {
        const char *parent = i && !one_in(random, 5) ? names[g_rand_int_range(random, 0, i)] : NULL;
        if (parent && one_in(random, 2)) {
            add_spec(forest, random, &ANCHORS, names[i], parent);
        } else {
            test_forest_put(forest, &NAMESPACES, NULL, names[i], "", "");
            add_spec(forest, random, &HIERARCHIES, names[i], parent);
        }
    }
    for (int i = 0; i < 8; i++)
        add_source(forest, random);
    test_forest_put(forest, &HIERARCHICAL_QUOTAS, existing_name(random), "x", "", "'spec':{'hard':{'cpu':'4'}}");
    reconcile(forest);
    for (int i = 0; broken && i < 3; i++)
        add_error(forest, random);
    reconcile(forest);
    return forest;
}

static void fill_in(struct change *change, GRand *random)
{
    change->on = change->full = change->remove = one_in(random, 2);
    if (change->type == &CHANGE_DELETE && change->on)
        change->type = &CHANGE_DELETE_ANCHOR;
    const struct change_type *type = change->type;
    change->reanchor = type == &CHANGE_MOVE && change->on;
    if (type == &CHANGE_MOVE || type == &CHANGE_CREATE || type == &CHANGE_DELETE_ANCHOR)
        change->parent =
            g_strdup(type == &CHANGE_MOVE && !change->on && one_in(random, 4) ? NULL : PICK(random, names));
    if (type == &CHANGE_META || type == &CHANGE_CREATE || type == &CHANGE_MOVE)
        add_values(random, change->edits, type == &CHANGE_MOVE ? 8 : 2, type != &CHANGE_CREATE);
    if (type == &CHANGE_META && !change->edits[META_LABEL] && !change->edits[META_ANNOTATION])
        pairs_set(&change->edits[META_LABEL], "env", PICK(random, values));
    if (type == &CHANGE_CREATE && one_in(random, 4)) {
        change->type = &CHANGE_CLONE;
        change->like = g_strdup(existing_name(random));
    }
    if (type == &CHANGE_MODE || type == &CHANGE_PROPAGATE)
        change->resource = g_strdup(type == &CHANGE_MODE || change->on ? "secrets" : "rolebindings");
    if (type == &CHANGE_PROPAGATE || type == &CHANGE_QUOTA)
        change->name = g_strdup(PICK(random, object_names));
    if (type == &CHANGE_QUOTA && !change->remove)
        pairs_set(&change->limits, one_in(random, 2) ? "cpu" : "pods", one_in(random, 3) ? NULL : "8");
    const char *value = type == &CHANGE_MODE ? all_modes[g_rand_int_range(random, 0, 5)] : NULL;
    if (type == &CHANGE_PROPAGATE)
        change->exception = random_exception(random, &value);
    change->value = g_strdup(value);
    if (type == &CHANGE_GRANT || type == &CHANGE_REVOKE) {
        change->role = g_strdup("admin");
        for (int i = 0; i < 1 + change->on; i++)
            subjects_add(&change->subjects, one_in(random, 2) ? "user:one" : "user:two");
    }
}

struct change *test_forest_random_change(GRand *random)
{
    const struct change_type *types[] = { &CHANGE_MOVE,  &CHANGE_MOVE,      &CHANGE_CREATE,  &CHANGE_DELETE,
                                          &CHANGE_META,  &CHANGE_CASCADE,   &CHANGE_CONVERT, &CHANGE_MODE,
                                          &CHANGE_QUOTA, &CHANGE_PROPAGATE, &CHANGE_GRANT,   &CHANGE_REVOKE };
    const struct change_type *type = PICK(random, types);
    const char *name =
        type == &CHANGE_CREATE && !one_in(random, 3) ? names[EXISTING + one_in(random, 2)] : existing_name(random);
    g_autoptr(change) single = change_new(type, type == &CHANGE_MODE ? NULL : name);
    fill_in(single, random);
    if ((type != &CHANGE_MOVE && type != &CHANGE_META) || !one_in(random, 3))
        return g_steal_pointer(&single);
    const char *several[] = { name, NULL, NULL, NULL };
    for (int i = 1; i <= 2; i++)
        several[i] = existing_name(random);
    return change_for_each(single, several);
}

GPtrArray *test_forest_random_steps(GRand *random, const struct forest *before, guint count)
{
    g_autoptr(forest) after = forest_clone(before);
    GPtrArray *steps = steps_new();
    while (steps->len < count) {
        g_autoptr(change) step = test_forest_random_change(random);
        g_autoptr(plan) alone = plan_new(after, step);
        EACH_ITEM (const struct write, write, alone->writes) {
            write_apply(write, after);
            reconcile(after);
        }
        if (plan_allowed(alone))
            steps_add(steps, step, 0);
    }
    return steps;
}

bool test_forest_alike(const struct forest *a, const struct forest *b)
{
    g_autoptr(GPtrArray) effects = effects_between(a, b);
    EACH_ITEM (const struct effect, effect, effects) {
        g_autofree char *text = effect_text(effect);
        g_printerr("differs in %s: %s\n", effect->namespace, text);
    }
    return effects->len == 0;
}
