/* Problems that depend on time or on the order of writes, which a real cluster cannot be made to show on demand. */
#include "assert_holds.h"
#include "model/hnc/flow.h"
#include "model/hnc/progress.h"
#include "model/hnc/reconcile.h"
#include "test_forest.h"
#include "tui/problem_ages.h"

#define COPY_OF_TOP "'labels':{'" INHERITED_FROM "':'top'},"

static struct forest *parent_and_child(void)
{
    struct forest *forest = test_forest_new();
    test_forest_namespace(forest, "top", NULL);
    test_forest_namespace(forest, "leaf", "top");
    test_forest_put(forest, &HNC_CONFIGS, NULL, HNC_CONFIG_NAME, "",
                    "'spec':{'resources':[{'resource':'secrets'},{'resource':'configmaps'}]}");
    return forest;
}

static void assert_only_problem(const struct forest *forest, const struct code *code, const char *words)
{
    g_autoptr(GPtrArray) problems = problems_find(forest);
    assert_int_equal(problems->len, code != NULL);
    EACH_ITEM (const struct diagnostic, problem, problems) {
        assert_ptr_equal(problem->code, code);
        assert_holds(problem->message, words);
    }
}

static void a_secret_and_a_config_map_of_one_name_have_their_own_ages(G_GNUC_UNUSED void **state)
{
    const char *bad_exception = "'annotations':{'" EXCEPTION_PREFIX "select':'a!=b'}";
    g_autoptr(forest) forest = parent_and_child();
    struct problem_ages ages = { 0 };
    test_forest_put(forest, &SECRETS, "top", "shared", bad_exception, "");
    g_autoptr(GPtrArray) before = problems_find(forest);
    problem_ages_note(&ages, before, true);
    test_forest_put(forest, &CONFIG_MAPS, "top", "shared", bad_exception, "");
    g_autoptr(GPtrArray) after = problems_find(forest);
    problem_ages_note(&ages, after, true);
    assert_int_equal(after->len, 2);
    assert_int_equal(ages.opened, 1);
    EACH_ITEM (const struct diagnostic, problem, after)
        assert_int_equal(problem_opened_at(&ages, problem) != 0, problem->object->resource == &CONFIG_MAPS);
    problem_ages_clear(&ages);
}

static void put_failure(struct forest *forest, const char *destination, const char *version)
{
    g_autofree char *body =
        g_strdup_printf("'reason':'" EVENT_CANNOT_PROPAGATE "','involvedObject':{'kind':'Secret','name':'key'},"
                        "'message':'Could not write to destination namespace \\\"%s\\\": exceeded quota.'",
                        destination);
    test_forest_put(forest, &EVENTS, "top", "key.1", version, body);
}

static void an_event_counts_only_while_its_failure_stands(G_GNUC_UNUSED void **state)
{
    g_autoptr(forest) forest = parent_and_child();
    test_forest_put(forest, &SECRETS, "top", "key", "'resourceVersion':'10'", "");
    assert_only_problem(forest, NULL, "");
    put_failure(forest, "gone", "'resourceVersion':'11'");
    assert_only_problem(forest, NULL, "");
    put_failure(forest, "leaf", "'resourceVersion':'12'");
    assert_only_problem(forest, &CODE_COPY_MISSING, "exceeded quota");
    test_forest_put(forest, &SECRETS, "leaf", "key", COPY_OF_TOP "'resourceVersion':'13'", "");
    assert_only_problem(forest, NULL, "");
    test_forest_put(forest, &SECRETS, "top", "key", "'resourceVersion':'14'", "");
    assert_only_problem(forest, NULL, "");
    put_failure(forest, "leaf", "'resourceVersion':'15'");
    assert_only_problem(forest, &CODE_COPY_STALE, "exceeded quota");
    test_forest_put(forest, &SECRETS, "leaf", "key", COPY_OF_TOP "'resourceVersion':'16'", "");
    assert_only_problem(forest, NULL, "");
    g_autoptr(flow) flows = flow_new(forest_namespace(forest, "top"));
    assert_int_equal(flows->events->len, 0);
}

static void a_namespace_that_waits_for_a_pod_is_stuck_although_its_conditions_are_false(G_GNUC_UNUSED void **state)
{
    g_autoptr(forest) forest = parent_and_child();
    test_forest_put(
        forest, &NAMESPACES, NULL, "leaf", "'deletionTimestamp':'2025-01-01T00:00:00Z'",
        "'status':{'phase':'Terminating','conditions':[{'type':'NamespaceContentRemaining','status':'False'}]}");
    gint64 deleted_at = forest_namespace(forest, "leaf")->self->since;
    forest_set_time(forest, deleted_at + 1);
    assert_only_problem(forest, NULL, "");
    forest_set_time(forest, deleted_at + TIMEOUT_SECONDS);
    assert_only_problem(forest, &CODE_STUCK_TERMINATING, "kubectl get pods -n leaf");
}

static void stale_access_counts_only_the_namespaces_that_have_the_copy(G_GNUC_UNUSED void **state)
{
    g_autoptr(forest) forest = parent_and_child();
    test_forest_namespace(forest, "top", "missing");
    test_forest_namespace(forest, "with", "leaf");
    test_forest_namespace(forest, "without", "leaf");
    reconcile(forest);

    test_forest_put(forest, &ROLE_BINDINGS, "leaf", "revoked", COPY_OF_TOP "'uid':'1'", "");
    test_forest_put(forest, &ROLE_BINDINGS, "with", "revoked", COPY_OF_TOP "'uid':'2'", "");
    g_autoptr(GPtrArray) problems = problems_find(forest);
    guint affected = 0;
    EACH_ITEM (const struct diagnostic, problem, problems)
        affected += problem->code == &CODE_STALE_ACCESS ? problem->affected : 0;
    assert_int_equal(affected, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_secret_and_a_config_map_of_one_name_have_their_own_ages),
        cmocka_unit_test(an_event_counts_only_while_its_failure_stands),
        cmocka_unit_test(a_namespace_that_waits_for_a_pod_is_stuck_although_its_conditions_are_false),
        cmocka_unit_test(stale_access_counts_only_the_namespaces_that_have_the_copy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
