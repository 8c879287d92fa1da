/* The parts of the model that answer one question each. */
#include "assert_holds.h"
#include "test_forest.h"

#include "model/base/json.h"
#include "model/changes/kinds.h"
#include "model/forest/manager.h"
#include "model/forest/object_json.h"
#include "model/hnc/access.h"
#include "model/hnc/flow.h"
#include "model/hnc/quota.h"
#include "model/hnc/reconcile.h"
#include "model/plan/drift.h"
#include "model/plan/engine.h"

static void flags_are_read_as_go_reads_them(G_GNUC_UNUSED void **state)
{
    g_autoptr(policy) flags = policy_from_flags(
        (const char *[]){ "/manager", "--enable-hrq", "-excluded-namespace", "one", "--excluded-namespace=two",
                          "--max-reconciles", "10", "--included-namespace-regex", "[a-z]+", "-nopropagation-label=k=v",
                          "--managed-namespace-label=env|team", "--managed-namespace-annotation", NULL });
    assert_non_null(policy_why_unmanaged(flags, "one"));
    assert_non_null(policy_why_unmanaged(flags, "two"));
    assert_holds(policy_why_unmanaged(flags, "three-3"), "regex");
    assert_null(policy_why_unmanaged(flags, "three"));
    assert_true(policy_manages_key(flags, META_LABEL, "env-x"));
    assert_true(policy_manages_key(flags, META_LABEL, "my-team"));
    assert_false(policy_manages_key(flags, META_LABEL, "my-env"));
    assert_false(policy_manages_key(flags, META_ANNOTATION, "env"));
    assert_string_equal(pairs_get(policy_blocking_labels(flags), "k"), "v");

    g_autoptr(cJSON) deployment = policy_to_deployment(flags);
    g_autoptr(policy) read_back = policy_from_deployment(deployment);
    assert_true(policy_equal(flags, read_back));
}

static void an_unusable_policy_is_not_guessed_at(G_GNUC_UNUSED void **state)
{
    g_autoptr(policy) flags = policy_from_flags((const char *[]){ "--managed-namespace-label=(", NULL });
    assert_false(policy_knows_keys(flags, META_LABEL));
    assert_true(policy_knows_keys(flags, META_ANNOTATION));
    assert_non_null(policy_why_unmanaged(NULL, "kube-node-lease"));
    g_autoptr(cJSON) other = cJSON_Parse("{\"metadata\":{\"name\":\"cert-manager\"},\"spec\":{\"template\":{\"spec\":"
                                         "{\"containers\":[{\"name\":\"manager\",\"args\":[\"-v=2\"]}]}}}}");
    assert_null(policy_from_deployment(other));
}

static char *kept_text(const struct object *object)
{
    g_autoptr(cJSON) json = object_to_json(object);
    return json_print(json);
}

static void secret_data_is_never_kept(G_GNUC_UNUSED void **state)
{
    const struct resource *resources[] = { &SECRETS, &CONFIG_MAPS, &ROLE_BINDINGS, &NAMESPACES, &ANCHORS };
    for (size_t i = 0; i < G_N_ELEMENTS(resources); i++) {
        g_autoptr(object) read = test_forest_object(
            resources[i],
            "{'metadata':{'name':'x','namespace':'a','managedFields':[{'manager':'hidden'}],'annotations':{"
            "'kubectl.kubernetes.io/last-applied-configuration':'hidden','kapp.k14s.io/original':'%s',"
            "'" EXCEPTION_PREFIX "none':'true'}},'type':'Opaque','data':{'k':'hidden'},'stringData':{'k':'hidden'}}",
            i < 3 ? "hidden" : "");
        g_autofree char *text = kept_text(read);
        assert_null(strstr(text, "hidden"));
        assert_holds(text, EXCEPTION_PREFIX "none");
        assert_int_equal(strstr(text, "Opaque") != NULL, resources[i] == &SECRETS);
    }
}

static void objects_read_back_as_they_were_written(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 50; trial++) {
        g_autoptr(forest) grown = test_forest_random(random, true);
        g_autoptr(forest) copy = test_forest_new();
        g_autoptr(GPtrArray) objects = forest_list(grown, NULL, NULL);
        g_ptr_array_add(objects, object_ref(grown->config));
        EACH_ITEM (const struct object, original, objects) {
            g_autoptr(cJSON) json = object_to_json(original);
            forest_put(copy, object_from_json(original->resource, json));
        }
        reconcile(copy);
        g_autoptr(GPtrArray) effects = effects_between(grown, copy);
        assert_int_equal(effects->len, 0);
    }
}

static void add_quota(struct forest *forest, const struct resource *kind, const char *namespace, const char *hard,
                      const char *used)
{
    g_autofree char *body = g_strdup_printf("'spec':{%s},'status':{'used':{%s}}", hard, used);
    test_forest_put(forest, kind, namespace, kind == &RESOURCE_QUOTAS ? USAGE_QUOTA_NAME : "q", "", body);
}

static struct forest *chain(void)
{
    struct forest *forest = test_forest_new();
    test_forest_namespace(forest, "top", NULL);
    test_forest_namespace(forest, "mid", "top");
    test_forest_namespace(forest, "leaf", "mid");
    test_forest_namespace(forest, "other", NULL);
    return forest;
}

static void the_tightest_limit_leaves_the_least_room(G_GNUC_UNUSED void **state)
{
    g_autoptr(forest) grown = chain();
    add_quota(grown, &HIERARCHICAL_QUOTAS, "top", "'hard':{'requests.cpu':'8'}", "'requests.cpu':'7500m'");
    add_quota(grown, &HIERARCHICAL_QUOTAS, "mid", "'hard':{'cpu':2}", "'cpu':'1'");
    add_quota(grown, &HIERARCHICAL_QUOTAS, "leaf", "'hard':{'cpu':'1'},'scopes':['BestEffort']", "'cpu':'2'");
    g_autoptr(GArray) limits = ns_limits(forest_namespace(grown, "leaf"));
    assert_int_equal(limits->len, 3);
    const struct limit *limit = &g_array_index(limits, struct limit, 0);
    g_autofree char *room = quantity_format(limit_room(&limit[0]));
    assert_string_equal(room, "500m");
    assert_true(limit_is_tightest(&limit[0], limits));
    assert_false(limit_is_tightest(&limit[1], limits));
    assert_false(limit_is_tightest(&limit[2], limits));
    assert_true(limit_is_exceeded(&limit[2]) && limit_room(&limit[2]).value == 0);
}

static const char *use_of(const struct forest *forest, const char *namespace)
{
    return pairs_get(forest_get(forest, &HIERARCHICAL_QUOTAS, namespace, "q")->used, "memory");
}

static void a_subtree_takes_its_use_along(G_GNUC_UNUSED void **state)
{
    g_autoptr(forest) grown = chain();
    add_quota(grown, &HIERARCHICAL_QUOTAS, "top", "'hard':{'memory':'8Gi'}", "'memory':'4Gi'");
    add_quota(grown, &HIERARCHICAL_QUOTAS, "other", "'hard':{'memory':'2Gi'}", "'memory':'1Gi'");
    add_quota(grown, &RESOURCE_QUOTAS, "mid", "", "'memory':'1Gi'");
    add_quota(grown, &RESOURCE_QUOTAS, "leaf", "", "'requests.memory':'512Mi'");
    struct quantity used;
    assert_false(subtree_usage(forest_namespace(grown, "mid"), "cpu", &used));
    quota_shift_usage(grown, forest_namespace(grown, "mid"), forest_namespace(grown, "other"));
    assert_string_equal(use_of(grown, "top"), "2560Mi");
    assert_string_equal(use_of(grown, "other"), "2560Mi");
}

static void limits_are_checked_as_kubernetes_does(G_GNUC_UNUSED void **state)
{
    const char *cases[][3] = {
        { "cpu", "500m", NULL },
        { "limits.memory", "1.5Gi", NULL },
        { "count/jobs.batch", "1e3", NULL },
        { "requests.nvidia.com/gpu", "1", NULL },
        { "cpus", "1", "not a quota" },
        { "cpu", "-1", "negative" },
        { "pods", "500m", "whole" },
        { "memory", "1GB", "1GB" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *error_text = quota_limit_error(cases[i][0], cases[i][1]);
        if (cases[i][2])
            assert_holds(error_text ? error_text : "", cases[i][2]);
        else
            assert_null(error_text);
    }
}

static void a_role_that_another_binding_grants_is_not_lost(G_GNUC_UNUSED void **state)
{
    g_autoptr(forest) grown = chain();
    test_forest_binding(grown, "top", "admins", "admin", "sre");
    test_forest_binding(grown, "leaf", "own", "admin", "sre");
    test_forest_binding(grown, "other", "viewers", "view", "audit");
    reconcile(grown);
    g_autoptr(GPtrArray) grants = ns_grants(forest_namespace(grown, "leaf"));
    assert_int_equal(grants->len, 2);
    assert_true(ns_grants_to(forest_namespace(grown, "mid"), "SR"));
    assert_false(ns_grants_to(forest_namespace(grown, "mid"), "audit"));

    g_autoptr(change) move = change_new(&CHANGE_MOVE, "mid");
    move->parent = g_strdup("other");
    g_autoptr(plan) planned = plan_new(grown, move);
    g_autoptr(GString) text = g_string_new(NULL);
    EACH_ITEM (const struct access_change, each, planned->access) {
        g_autofree char *names = names_text(each->namespaces, 9);
        g_string_append_printf(text, "%c%s %s in %s;", each->gained ? '+' : '-', each->subject, each->role, names);
    }
    assert_string_equal(text->str, "-user sre admin in mid;+user audit view in leaf, mid;");
}

static guint lagging(struct drift *drift, const struct forest *forest, gint64 now, const char **example)
{
    while (drift_check_some(drift, forest, now))
        continue;
    return drift_count(drift, now - 10, example);
}

static void drift_counts_what_stays_unreconciled(G_GNUC_UNUSED void **state)
{
    g_autoptr(forest) grown = chain();
    g_autoptr(drift) watch = drift_new();
    const char *example = NULL;
    drift_notice_all(watch);
    assert_int_equal(lagging(watch, grown, 0, &example), 0);

    test_forest_binding(grown, "top", "admins", "admin", "sre");
    drift_notice(watch, forest_get(grown, &ROLE_BINDINGS, "top", "admins"));
    assert_int_equal(lagging(watch, grown, 100, &example), 0);
    drift_notice_all(watch);
    assert_int_equal(lagging(watch, grown, 200, &example), 2);
    assert_holds(example, "RoleBinding admins");

    test_forest_put(grown, &EVENTS, "leaf", "e", "",
                    "'reason':'CannotUpdateObject','involvedObject':{'kind':'RoleBinding','name':'admins'}");
    drift_notice_all(watch);
    assert_int_equal(lagging(watch, grown, 300, &example), 1);
    reconcile(grown);
    drift_notice(watch, forest_get(grown, &ROLE_BINDINGS, "mid", "admins"));
    assert_int_equal(lagging(watch, grown, 400, &example), 0);
}

static void a_reconciled_forest_never_drifts(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int trial = 0; trial < 300; trial++) {
        g_autoptr(forest) grown = test_forest_random(random, true);
        g_autoptr(drift) watch = drift_new();
        const char *example = NULL;
        EACH_VALUE (const struct ns, ns, grown->nodes) {
            if (ns->self)
                drift_notice(watch, ns->self);
            lagging(watch, grown, 0, &example);
            if (drift_count(watch, 1, &example))
                fail_msg("%s", example);
        }
    }
}

static void flow_names_the_rule_that_withholds(G_GNUC_UNUSED void **state)
{
    const char *cases[][3] = {
        { "'annotations':{'" EXCEPTION_PREFIX "none':'T'}", "", "none" },
        { "'annotations':{'" EXCEPTION_PREFIX "select':'env=one'}", "", "does not match leaf" },
        { "'annotations':{'" EXCEPTION_PREFIX "treeSelect':'!mid'}", "", "does not match leaf" },
        { "'annotations':{'" EXCEPTION_PREFIX "select':'a!=b'}", "", "malformed" },
        { "'annotations':{'" OPENSHIFT_DESCRIPTION "':''}", "", OPENSHIFT_DESCRIPTION },
        { "'labels':{'stay':'here'}", "", "stay=here" },
        { "'finalizers':['a/b']", "", "finalizers" },
        { "", "'type':'helm.sh/release.v1'", "Helm" },
        { "", "'type':'kubernetes.io/service-account-token'", "tokens" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(forest) grown = chain();
        test_forest_put(grown, &HNC_CONFIGS, NULL, HNC_CONFIG_NAME, "",
                        "'spec':{'resources':[{'resource':'secrets'}]}");
        test_forest_put(grown, &SECRETS, "top", "held", cases[i][0], cases[i][1]);
        test_forest_put(grown, &SECRETS, "top", "free", "", "");
        test_forest_put(grown, &SECRETS, "leaf", "own", "", "");
        test_forest_put(grown, &CONFIG_MAPS, "top", "unlisted", "", "");
        reconcile(grown);
        g_autoptr(flow) flows = flow_new(forest_namespace(grown, "leaf"));
        assert_true(flows->sources->len == 1 && flows->copies->len == 1 && flows->withheld->len == 1);
        assert_string_equal(((const struct object *)flows->copies->pdata[0])->name, "free");
        assert_holds(((const struct withheld *)flows->withheld->pdata[0])->rule, cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flags_are_read_as_go_reads_them),
        cmocka_unit_test(an_unusable_policy_is_not_guessed_at),
        cmocka_unit_test(secret_data_is_never_kept),
        cmocka_unit_test(objects_read_back_as_they_were_written),
        cmocka_unit_test(the_tightest_limit_leaves_the_least_room),
        cmocka_unit_test(a_subtree_takes_its_use_along),
        cmocka_unit_test(limits_are_checked_as_kubernetes_does),
        cmocka_unit_test(a_role_that_another_binding_grants_is_not_lost),
        cmocka_unit_test(drift_counts_what_stays_unreconciled),
        cmocka_unit_test(a_reconciled_forest_never_drifts),
        cmocka_unit_test(flow_names_the_rule_that_withholds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
