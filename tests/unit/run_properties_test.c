/* What holds for every draft that is run, however HNC and the watches lag. A failure names its seed and its steps. */
#include "assert_holds.h"
#include "test_forest.h"
#include "toy_cluster.h"

#include "client/apply/progress.h"
#include "model/forest/hierarchy.h"
#include "model/hnc/apply.h"
#include "model/hnc/excerpt.h"
#include "model/hnc/inheritance.h"
#include "model/hnc/reconcile.h"
#include "model/plan/engine.h"
#include "present/draft_file.h"

#include <glib/gstdio.h>

enum { TRIALS = 400 };

struct trial {
    guint32 seed;
    struct toy *toy;
    GPtrArray *steps;
    struct plan *plan;
    struct forest *due;
    struct run *run;
};

typedef struct trial trial;

static void trial_clear(struct trial *trial)
{
    run_free(trial->run);
    toy_free(trial->toy);
    g_ptr_array_unref(trial->steps);
    plan_free(trial->plan);
    forest_free(trial->due);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(trial, trial_clear)

static struct trial trial_new(guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct trial trial = { seed, .due = test_forest_random(random, seed % 4 == 3) };
    trial.toy = toy_new(trial.due, seed);
    trial.steps = test_forest_random_steps(random, trial.due, 2 + seed % 7);
    trial.plan = plan_steps(trial.due, trial.steps, (struct plan_options){ .is_draft = true });
    EACH_ITEM (const struct write, write, trial.plan->writes) {
        write_apply(write, trial.due);
        reconcile(trial.due);
    }
    return trial;
}

static void expect(bool holds, const struct trial *trial, const char *what)
{
    if (holds)
        return;
    const struct run *run = trial->run;
    print_error("%s\n", run->status ? run->status : "");
    EACH_ITEM (const struct diagnostic, finding, plan_allowed(run->plan) ? NULL : run->plan->findings)
        print_error("step %u: %s\n", finding->step, finding->message);
    for (guint i = 0; run->attempts && i < run->plan->writes->len; i++)
        if (run->attempts[i].failure)
            print_error("write %u: %s\n", i + 1, run->attempts[i].failure);
    g_autofree char *text = draft_text(trial->steps);
    fail_msg("seed %u: %s\n%s", trial->seed, what, text);
}

/* Starts a run, and says yes to whatever it shows. It goes until it is over, or the server has that many writes. */
static void apply(struct trial *trial, const char *progress_file, guint most_writes)
{
    run_free(trial->run);
    struct run *run = trial->run =
        toy_run(trial->toy, trial->steps, (struct run_request){ .is_draft = true, .progress_file = progress_file });
    while (run->phase != RUN_OVER && trial->toy->writes < most_writes) {
        if (run->phase == RUN_REVIEW && run->lag)
            run_accept_no_writes(run);
        if (run->phase == RUN_REVIEW && !run_confirm(run, run->generation))
            return;
        toy_tick(trial->toy, run);
    }
}

static bool has_succeeded(const struct run *run)
{
    return run->phase == RUN_OVER ? run->end == RUN_SUCCEEDED : plan_allowed(run->plan) && !run->plan->writes->len;
}

static void expect_as_planned(const struct trial *trial)
{
    g_auto(GStrv) losses = g_strsplit(trial->toy->losses->str, "\n", -1);
    expect(has_succeeded(trial->run), trial, "the run fails");
    expect(test_forest_alike(trial->toy->server, trial->due), trial,
           "it is confirmed, but the forest is not as planned");
    for (char **loss = losses; *loss && **loss; loss++)
        expect(g_ptr_array_find_with_equal_func(trial->plan->losses, *loss, g_str_equal, NULL), trial, *loss);
}

static void a_draft_is_confirmed_only_once_it_is_all_real(G_GNUC_UNUSED void **state)
{
    for (guint32 seed = 0; seed < TRIALS; seed++) {
        g_auto(trial) tried = trial_new(seed);
        tried.toy->loses_answers = seed % 5 == 0;
        apply(&tried, NULL, G_MAXUINT);
        expect_as_planned(&tried);
        expect(toy_is_reconciled(tried.toy), &tried, "it is confirmed, but HNC has yet to act");
        expect(tried.toy->writes <= tried.plan->writes->len, &tried, "a write is repeated");
    }
}

static void killed_after_each_write_it_still_ends_as_planned(void **state)
{
    for (guint32 seed = 0; seed < TRIALS / 2; seed++) {
        g_auto(trial) tried = trial_new(seed);
        progress_forget(*state);
        guint before;
        do {
            before = tried.toy->writes;
            apply(&tried, *state, before + 1);
            tried.toy->controller_is_down = true; /* a new process lists anew, and may well be quicker than HNC */
            toy_rest(tried.toy);
            tried.toy->controller_is_down = false;
        } while (tried.toy->writes > before && before <= tried.plan->writes->len);
        if (tried.plan->deleted->len) /* once a subnamespace is gone, nothing says whose orphans its children are */
            toy_rest(tried.toy);
        expect_as_planned(&tried);
    }
}

static char *edited_namespace;

/* Just before the chosen write lands, somebody labels the namespace that it is about. */
static bool edit_first(struct toy *toy, const struct toy_request *request, struct api_result *verdict G_GNUC_UNUSED)
{
    if (!request->write || request->dry_run || toy->writes != toy->intercepted)
        return false;
    const struct ns *ns = forest_namespace(toy->server, object_subject(request->target));
    g_autofree char *words = ns ? g_strdup_printf("label %s theirs=kept", ns->name) : NULL;
    if (ns && toy_meddle(toy, words))
        edited_namespace = g_strdup(object_subject(request->target));
    toy->intercept = NULL;
    return false;
}

static bool may_lose_label(const struct trial *trial, const char *name)
{
    return g_ptr_array_find_with_equal_func(trial->plan->deleted, name, g_str_equal, NULL) ||
           plan_finding(trial->run->plan, &CODE_LABELS_WIPED);
}

static void another_writers_edit_is_never_lost(void **state)
{
    guint edits = 0;
    for (guint32 seed = 0; seed < TRIALS / 2; seed++) {
        g_auto(trial) tried = trial_new(seed);
        progress_forget(*state);
        tried.toy->intercept = edit_first;
        tried.toy->intercepted = seed % MAX(tried.plan->writes->len, 1);
        apply(&tried, *state, G_MAXUINT);
        g_autofree char *name = g_steal_pointer(&edited_namespace);
        bool may_lose = !name || may_lose_label(&tried, name);
        if (!has_succeeded(tried.run)) {
            toy_rest(tried.toy);
            apply(&tried, *state, G_MAXUINT);
        }
        expect(has_succeeded(tried.run), &tried, "a second run fails too");
        toy_rest(tried.toy);
        const struct ns *ns = forest_namespace(tried.toy->server, name);
        if (name && !may_lose && !may_lose_label(&tried, name)) {
            expect(ns && pairs_get(ns_spec_meta(ns, META_LABEL), "theirs"), &tried, "the edit is lost");
            edits++;
        }
        g_autoptr(GPtrArray) differences = effects_between(tried.toy->server, tried.due);
        EACH_ITEM (const struct effect, effect, differences)
            expect(same(effect->key, "theirs"), &tried, effect->key);
    }
    assert_true(edits > TRIALS / 4);
}

static int make_directory(void **state)
{
    g_autofree char *directory = g_dir_make_tmp(NULL, NULL);
    *state = g_build_filename(directory, "progress.json", NULL);
    return directory == NULL;
}

static int remove_directory(void **state)
{
    g_autofree char *file = *state;
    g_autofree char *directory = g_path_get_dirname(file);
    progress_forget(file);
    return g_rmdir(directory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_draft_is_confirmed_only_once_it_is_all_real),
        cmocka_unit_test(killed_after_each_write_it_still_ends_as_planned),
        cmocka_unit_test(another_writers_edit_is_never_lost),
    };
    return cmocka_run_group_tests(tests, make_directory, remove_directory);
}
