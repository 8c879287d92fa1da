/* The run's state machine, on a clock and a transport of the test's own. */
#include "assert_holds.h"
#include "test_forest.h"
#include "toy_cluster.h"

#include "client/apply/progress.h"
#include "client/config/command_line.h"
#include "model/changes/kinds.h"
#include "model/forest/hierarchy.h"
#include "model/plan/awaited_status.h"
#include "present/draft_file.h"

#include <glib/gstdio.h>

/* acme holds the full namespace shop, which holds the subnamespace web. globex is another root. */
static struct toy *two_orgs(void)
{
    g_autoptr(forest) grown = test_forest_new();
    test_forest_put(grown, &HNC_CONFIGS, NULL, HNC_CONFIG_NAME, "",
                    "'spec':{'resources':[{'resource':'secrets','mode':'Propagate'}]}");
    test_forest_namespace(grown, "acme", NULL);
    test_forest_namespace(grown, "globex", NULL);
    test_forest_namespace(grown, "shop", "acme");
    test_forest_put(grown, &ANCHORS, "shop", "web", "", "'spec':{'labels':[{'key':'team','value':'web'}]}");
    return toy_new(grown, 1);
}

/* Steps have ";" between them, and several make a draft. */
static struct run *reviewed(struct toy *toy, const char *words)
{
    g_auto(GStrv) commands = g_strsplit(words, ";", -1);
    g_autoptr(GPtrArray) steps = steps_new();
    for (char **command = commands; *command; command++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(change) step = step_from_words(*command, &error);
        steps_add(steps, step, 0);
        assert_null(error);
    }
    struct run *run = toy_run(toy, steps, (struct run_request){ .is_draft = commands[1] != NULL });
    toy_follow(toy, run);
    return run;
}

static struct run *confirmed(struct toy *toy, const char *words)
{
    struct run *run = reviewed(toy, words);
    assert_true(run_confirm(run, run->generation));
    return run;
}

static struct run *carried_out(struct toy *toy, const char *words)
{
    struct run *run = confirmed(toy, words);
    toy_follow(toy, run);
    return run;
}

static void tick_until_written(struct toy *toy, struct run *run, guint writes)
{
    while (toy->writes < writes) {
        assert_int_not_equal(run->phase, RUN_OVER);
        toy_tick(toy, run);
    }
}

static void assert_ends(const struct run *run, enum run_end end, const char *cause)
{
    assert_int_equal(run->phase, RUN_OVER);
    assert_int_equal(run->end, end);
    if (cause)
        assert_holds(run->status ? run->status : "", cause);
}

static const struct ns *stored(const struct toy *toy, const char *name)
{
    return forest_namespace(toy->server, name);
}

static void a_confirmation_is_bound_to_the_plan_that_was_shown(G_GNUC_UNUSED void **state)
{
    g_autoptr(toy) cluster = two_orgs();
    toy_meddle(cluster, "label globex env=dev");
    toy_rest(cluster);
    g_autoptr(run) moving = reviewed(cluster, "move shop --parent globex");
    guint64 shown = moving->generation;
    guint effects = moving->plan->effects->len;
    toy_meddle(cluster, "label globex env=prod");
    toy_rest(cluster);
    assert_true(run_confirm(moving, shown));
    toy_follow(cluster, moving);

    assert_true(moving->phase == RUN_REVIEW && moving->replanned);
    assert_int_equal(moving->plan->effects->len, effects);
    assert_false(run_confirm(moving, shown));
    assert_int_equal(cluster->writes, 0);
    assert_true(run_confirm(moving, moving->generation));
    toy_follow(cluster, moving);
    assert_ends(moving, RUN_SUCCEEDED, NULL);
}

static void a_move_that_changes_no_copy_is_not_confirmed_by_its_own_write(G_GNUC_UNUSED void **state)
{
    g_autoptr(toy) cluster = two_orgs();
    cluster->controller_is_down = true;
    g_autoptr(run) first = carried_out(cluster, "move shop --parent globex");
    assert_ends(first, RUN_UNCONFIRMED, "controller may be down");
    assert_string_equal(first->awaited_status, "the tree labels of shop");

    g_autoptr(run) again = reviewed(cluster, "move shop --parent globex");
    assert_true(again->lag && !run_can_confirm(again));
    run_accept_no_writes(again);
    toy_follow(cluster, again);
    assert_ends(again, RUN_UNCONFIRMED, "controller may be down");

    g_autoptr(run) patient = reviewed(cluster, "move shop --parent globex");
    cluster->controller_is_down = false;
    run_accept_no_writes(patient);
    toy_follow(cluster, patient);
    assert_ends(patient, RUN_SUCCEEDED, NULL);
    assert_true(toy_is_reconciled(cluster) && cluster->writes == 1);
}

static void each_kind_of_change_waits_for_a_sign_of_hnc(G_GNUC_UNUSED void **state)
{
    const char *changes[] = { "label acme env=a",       "create api --parent shop", "create api --full --parent shop",
                              "quota acme q cpu=1",     "mode secrets Ignore",      "mode secrets --unset",
                              "mode configmaps Ignore", "convert shop sub" };
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        g_autoptr(toy) cluster = two_orgs();
        cluster->controller_is_down = true;
        g_autoptr(run) unseen = carried_out(cluster, changes[i]);
        if (unseen->end != RUN_UNCONFIRMED)
            fail_msg("%s is confirmed with no controller", changes[i]);
    }
}

static void a_change_that_hnc_shows_no_sign_of_is_called_stored(G_GNUC_UNUSED void **state)
{
    g_autoptr(toy) cluster = two_orgs();
    cluster->controller_is_down = true;
    g_autoptr(run) cascading = carried_out(cluster, "cascade acme on");
    assert_ends(cascading, RUN_SUCCEEDED, NULL);
    assert_true(cascading->only_saved == 1 && cascading->expected == 0);
}

static void only_a_step_that_relies_on_another_waits_for_it(G_GNUC_UNUSED void **state)
{
    g_autoptr(toy) cluster = two_orgs();
    cluster->controller_is_down = true;
    g_autoptr(run) draft =
        carried_out(cluster, "label acme env=a; label globex env=b; move shop --root; cascade globex on");
    assert_ends(draft, RUN_UNCONFIRMED, "controller may be down");
    const enum attempt_state states[] = { ATTEMPT_DONE, ATTEMPT_DONE, ATTEMPT_SKIPPED, ATTEMPT_SKIPPED };
    for (size_t i = 0; i < G_N_ELEMENTS(states); i++)
        assert_int_equal(draft->attempts[i].state, states[i]);
}

static void the_cause_is_named_before_the_controller_is_blamed(G_GNUC_UNUSED void **state)
{
    const char *cases[][3] = {
        { "label shop env=a", "label shop env-", "the edit was reverted" },
        { "move shop --parent globex", "move shop --root", "the parent of shop is now none" },
        { "label web env=a", "delete web", "web has been deleted meanwhile" },
        { "cascade web on", "delete web", "web has been deleted meanwhile" },
        { "quota acme q cpu=1", "quota acme q --delete", "reverted" },
        { "quota acme q cpu=1", "quota acme q cpu=2", "reverted" },
        { "cascade acme on", "cascade acme off", "reverted" },
        { "mode secrets Ignore", "mode secrets Remove", "reverted" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(toy) cluster = two_orgs();
        g_autoptr(run) undone = confirmed(cluster, cases[i][0]);
        tick_until_written(cluster, undone, 1);
        assert_true(toy_meddle(cluster, cases[i][1]));
        toy_rest(cluster);
        toy_follow(cluster, undone);
        assert_ends(undone, RUN_UNCONFIRMED, cases[i][2]);
    }
}

static void a_target_that_is_deleted_meanwhile_does_not_count_as_written(G_GNUC_UNUSED void **state)
{
    g_autoptr(toy) cluster = two_orgs();
    g_autoptr(run) bulk = confirmed(cluster, "label globex web team-  env=a");
    tick_until_written(cluster, bulk, 1);
    toy_meddle(cluster, "delete web");
    toy_follow(cluster, bulk);
    assert_ends(bulk, RUN_REFUSED, NULL);
    assert_int_equal(bulk->attempts[1].state, ATTEMPT_FAILED);
    assert_holds(bulk->attempts[1].failure, "There is no namespace \"web\"");
}

static void reanchoring_keeps_an_edit_made_after_any_of_its_writes(G_GNUC_UNUSED void **state)
{
    for (guint writes = 1; writes <= 5; writes++) {
        g_autoptr(toy) cluster = two_orgs();
        g_autoptr(run) first = confirmed(cluster, "move web --parent globex --reanchor");
        tick_until_written(cluster, first, writes);
        assert_true(toy_meddle(cluster, "label web theirs=kept"));
        toy_follow(cluster, first);
        toy_rest(cluster);
        if (first->end != RUN_SUCCEEDED)
            run_free(carried_out(cluster, "move web --parent globex --reanchor"));
        const struct pair *labels = stored(cluster, "web")->self->meta[META_LABEL];
        assert_string_equal(ns_subnamespace_of(stored(cluster, "web")), "globex");
        assert_true(same(pairs_get(labels, "theirs"), "kept") && same(pairs_get(labels, "team"), "web"));
    }
}

/* The edit lands on the HierarchyConfiguration just before the new anchor replaces its labels. */
static bool edit_before_last_write(struct toy *toy, const struct toy_request *request,
                                   struct api_result *result G_GNUC_UNUSED)
{
    if (request->write && !request->dry_run && request->target->resource == &ANCHORS && !toy->intercepted++)
        assert_true(toy_meddle(toy, "label shop theirs=kept"));
    return false;
}

static void an_interruption_during_verification_still_carries_edits_over(G_GNUC_UNUSED void **state)
{
    g_autoptr(toy) cluster = two_orgs();
    cluster->intercept = edit_before_last_write;
    g_autoptr(run) converting = confirmed(cluster, "convert shop sub");
    tick_until_written(cluster, converting, 2);
    cluster->controller_is_down = true;
    while (converting->phase != RUN_VERIFYING)
        toy_tick(cluster, converting);
    toy_rest(cluster);
    run_interrupt(converting);
    assert_true(run_may_still_write(converting));
    toy_follow(cluster, converting);
    cluster->controller_is_down = false;
    toy_rest(cluster);
    assert_non_null(pairs_get(stored(cluster, "shop")->self->meta[META_LABEL], "theirs"));
}

static void a_possible_overwrite_of_another_object_is_not_reviewed(G_GNUC_UNUSED void **state)
{
    const char *selects_prod = "'annotations':{'propagate.hnc.x-k8s.io/select':'env=prod'}";
    g_autoptr(toy) cluster = two_orgs();
    toy_meddle(cluster, "label acme env=prod");
    test_forest_put(cluster->server, &SECRETS, "globex", "first", selects_prod, "");
    test_forest_put(cluster->server, &SECRETS, "globex", "second", selects_prod, "");
    test_forest_put(cluster->server, &SECRETS, "shop", "first", "", "");
    toy_rest(cluster);
    g_autoptr(run) draft = confirmed(cluster, "cascade acme on;move shop --parent globex");
    assert_int_equal(draft->plan->possible_overwrites, 1);
    tick_until_written(cluster, draft, 1);
    test_forest_put(cluster->server, &SECRETS, "shop", "second", "", "");
    toy_rest(cluster);
    toy_follow(cluster, draft);
    assert_ends(draft, RUN_REFUSED, NULL);
    assert_holds(draft->attempts[1].failure, "Secret second in shop may be overwritten");
}

static void an_event_about_a_secret_is_not_about_a_configmap_of_its_name(G_GNUC_UNUSED void **state)
{
    g_autoptr(forest) events = test_forest_new();
    test_forest_namespace(events, "shop", NULL);
    test_forest_put(events, &EVENTS, "shop", "event", "",
                    "'reason':'CannotUpdateObject','message':'denied','involvedObject':{'kind':'Secret','name':'tls'}");
    g_autoptr(object) secret = object_new(&SECRETS, "shop", "tls");
    g_autoptr(object) config_map = object_new(&CONFIG_MAPS, "shop", "tls");
    assert_string_equal(hnc_complaint_about(forest_namespace(events, "shop"), secret), "denied");
    assert_null(hnc_complaint_about(forest_namespace(events, "shop"), config_map));
}

static void an_interrupted_reanchoring_still_carries_the_anchors_annotations(G_GNUC_UNUSED void **state)
{
    for (guint writes = 1; writes <= 5; writes++) {
        g_autoptr(toy) cluster = two_orgs();
        test_forest_put(cluster->server, &ANCHORS, "shop", "web", "'annotations':{'keep':'me'}", "'spec':{}");
        toy_rest(cluster);
        struct run *killed = confirmed(cluster, "move web --parent globex --reanchor");
        tick_until_written(cluster, killed, writes);
        run_free(killed);
        toy_rest(cluster);
        g_autoptr(run) again = carried_out(cluster, "move web --parent globex --reanchor");
        assert_ends(again, RUN_SUCCEEDED, NULL);
        assert_string_equal(pairs_get(ns_anchor(stored(cluster, "web"))->meta[META_ANNOTATION], "keep"), "me");
        assert_null(ns_annotation(stored(cluster, "web"), PENDING_ANCHOR));
    }
}

static bool turn_tree_over(struct toy *toy, const struct toy_request *request, struct api_result *verdict G_GNUC_UNUSED)
{
    if (!request->dry_run && toy->writes == 3 && !toy->intercepted++)
        assert_true(toy_meddle(toy, "move web --root") && toy_meddle(toy, "move globex --parent web"));
    return false;
}

/* The fourth write marks web as globex's subnamespace, and no webhook judges that. */
static void a_cycle_that_others_moves_bring_about_is_never_confirmed(G_GNUC_UNUSED void **state)
{
    g_autoptr(toy) cluster = two_orgs();
    cluster->intercept = turn_tree_over;
    g_autoptr(run) moving = carried_out(cluster, "move web --parent globex --reanchor");
    assert_true(cluster->intercepted > 0);
    assert_int_not_equal(moving->end, RUN_SUCCEEDED);
}

static bool be_busy_once(struct toy *toy, const struct toy_request *request, struct api_result *verdict)
{
    if (request->dry_run || !toy->intercepted)
        return false;
    *verdict =
        (struct api_result){ .status = API_BUSY, .message = "too many requests", .retry_after = (int)toy->intercepted };
    toy->intercepted = 0;
    return true;
}

static void a_write_waits_as_long_as_a_busy_server_asks(G_GNUC_UNUSED void **state)
{
    g_autoptr(toy) cluster = two_orgs();
    cluster->intercept = be_busy_once;
    cluster->intercepted = 40;
    g_autoptr(run) patient = confirmed(cluster, "label acme env=a");
    tick_until_written(cluster, patient, 1);
    assert_in_range(cluster->now / G_USEC_PER_SEC, 40, 41);
    toy_follow(cluster, patient);
    assert_ends(patient, RUN_SUCCEEDED, NULL);

    cluster->intercepted = 600;
    g_autoptr(run) bulk = carried_out(cluster, "label acme globex env=b");
    assert_ends(bulk, RUN_UNCONFIRMED, NULL);
    assert_holds(bulk->attempts[0].failure, "asks to wait 600 s");
    assert_true(bulk->attempts[1].state == ATTEMPT_SKIPPED && cluster->writes == 1);
}

static void only_a_plan_that_destroys_rests_on_a_consistent_read(G_GNUC_UNUSED void **state)
{
    g_autoptr(toy) cluster = two_orgs();
    run_free(carried_out(cluster, "cascade acme on"));
    assert_int_equal(cluster->consistent_reads, 0);
    toy_meddle(cluster, "create db --parent web"); /* which no watch has brought yet */
    g_autoptr(run) deletion = reviewed(cluster, "delete web");
    assert_int_equal(cluster->consistent_reads, 1);
    assert_int_equal(deletion->plan->deleted->len, 2);
}

static void an_interruption_stops_between_steps(G_GNUC_UNUSED void **state)
{
    g_autoptr(toy) cluster = two_orgs();
    g_autoptr(run) draft = confirmed(cluster, "move web --parent globex --reanchor; label acme env=a");
    tick_until_written(cluster, draft, 1);
    run_interrupt(draft);
    toy_follow(cluster, draft);
    assert_ends(draft, RUN_UNCONFIRMED, "interrupted");
    assert_true(cluster->writes == 5 && run_count_attempts(draft, ATTEMPT_DONE) == 5);
    assert_int_equal(draft->attempts[5].state, ATTEMPT_SKIPPED);
}

static void an_interruption_does_not_wait_long_for_a_step_that_is_stuck(G_GNUC_UNUSED void **state)
{
    g_autoptr(toy) cluster = two_orgs();
    cluster->controller_is_down = true;
    g_autoptr(run) moving = confirmed(cluster, "move web --parent globex --reanchor");
    tick_until_written(cluster, moving, 1);
    run_interrupt(moving);
    toy_follow(cluster, moving);
    assert_ends(moving, RUN_UNCONFIRMED, "interrupted");
    assert_true(cluster->writes == 1 && cluster->now < (gint64)6 * G_USEC_PER_SEC);
}

static void nothing_is_sent_while_the_forest_is_stale(G_GNUC_UNUSED void **state)
{
    g_autoptr(toy) cluster = two_orgs();
    g_autoptr(run) moving = reviewed(cluster, "move shop --root");
    cluster->source.is_current = false;
    assert_true(run_confirm(moving, moving->generation));
    toy_follow(cluster, moving);
    assert_ends(moving, RUN_UNCONFIRMED, "not current");
    assert_int_equal(cluster->writes, 0);
}

static void a_record_of_progress_in_the_first_format_is_read(G_GNUC_UNUSED void **state)
{
    const struct {
        const char *text;
        guint begun;
    } records[] = { { "{\"apiVersion\": \"forester/v1\", \"kind\": \"DraftProgress\", \"begun\": 7}\n", 7 },
                    { "{\"apiVersion\": \"forester/v2\", \"begun\": 7}", 0 },
                    { "{\"apiVersion\": \"forester/v1\", \"beg", 0 } };
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(records); i++) {
        assert_true(g_file_set_contents(path, records[i].text, -1, NULL));
        assert_int_equal(progress_read(path), records[i].begun);
    }
    progress_forget(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_confirmation_is_bound_to_the_plan_that_was_shown),
        cmocka_unit_test(a_move_that_changes_no_copy_is_not_confirmed_by_its_own_write),
        cmocka_unit_test(each_kind_of_change_waits_for_a_sign_of_hnc),
        cmocka_unit_test(a_change_that_hnc_shows_no_sign_of_is_called_stored),
        cmocka_unit_test(only_a_step_that_relies_on_another_waits_for_it),
        cmocka_unit_test(the_cause_is_named_before_the_controller_is_blamed),
        cmocka_unit_test(a_target_that_is_deleted_meanwhile_does_not_count_as_written),
        cmocka_unit_test(reanchoring_keeps_an_edit_made_after_any_of_its_writes),
        cmocka_unit_test(a_cycle_that_others_moves_bring_about_is_never_confirmed),
        cmocka_unit_test(a_write_waits_as_long_as_a_busy_server_asks),
        cmocka_unit_test(only_a_plan_that_destroys_rests_on_a_consistent_read),
        cmocka_unit_test(an_interruption_during_verification_still_carries_edits_over),
        cmocka_unit_test(a_possible_overwrite_of_another_object_is_not_reviewed),
        cmocka_unit_test(an_event_about_a_secret_is_not_about_a_configmap_of_its_name),
        cmocka_unit_test(an_interrupted_reanchoring_still_carries_the_anchors_annotations),
        cmocka_unit_test(an_interruption_stops_between_steps),
        cmocka_unit_test(an_interruption_does_not_wait_long_for_a_step_that_is_stuck),
        cmocka_unit_test(nothing_is_sent_while_the_forest_is_stale),
        cmocka_unit_test(a_record_of_progress_in_the_first_format_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
