/* What holds for every list of steps. A failure names its seed and its steps. */
#include "assert_holds.h"
#include "test_forest.h"

#include "client/config/command_line.h"
#include "model/changes/kinds.h"
#include "model/hnc/apply.h"
#include "model/hnc/excerpt.h"
#include "model/hnc/reconcile.h"
#include "model/plan/engine.h"
#include "present/draft_file.h"

enum { TRIALS = 1000 };

static void expect(bool holds, guint32 seed, const GPtrArray *steps, const char *what)
{
    g_autofree char *text = holds ? NULL : draft_text(steps);
    if (!holds)
        fail_msg("seed %u: %s\n%s", seed, what, text);
}

/* Does not ask the plan: it looks at what each write and HNC's reaction leave of the whole forest. */
static void carry_out(struct forest *forest, const struct plan *plan, guint first, guint end, GString *losses)
{
    for (guint i = first; i < end; i++) {
        g_autoptr(GPtrArray) objects = forest_list(forest, NULL, NULL);
        write_apply(plan->writes->pdata[i], forest);
        reconcile(forest);
        EACH_ITEM (const struct object, was, losses ? objects : NULL) {
            const struct object *is = forest_get(forest, was->resource, was->namespace, was->name);
            if (was->resource == &NAMESPACES && !is)
                g_string_append_printf(losses, "%s\n", was->name);
            else if (!was->inherited_from && is && is->inherited_from)
                g_string_append_printf(losses, "%s's own %s %s\n", was->namespace, was->resource->kind, was->name);
        }
    }
}

static bool names_each_loss(const struct plan *plan, const GString *losses)
{
    g_auto(GStrv) lines = g_strsplit(losses->str, "\n", -1);
    guint count = 0;
    for (char **line = lines; *line && **line; line++, count++)
        if (!g_ptr_array_find_with_equal_func(plan->deleted, *line, g_str_equal, NULL) &&
            !g_ptr_array_find_with_equal_func(plan->losses, *line, g_str_equal, NULL))
            return false;
    return count == plan->deleted->len + plan->overwrites;
}

static bool warns_alike(const GPtrArray *in_list, const struct plan *alone)
{
    guint count = 0;
    EACH_ITEM (const struct diagnostic, finding, alone->findings) {
        const struct diagnostic *listed = finding->step ? item_at(in_list, count++) : finding;
        if (!listed || !same(listed->message, finding->message))
            return false;
    }
    return count == in_list->len;
}

static void compare_with_single_steps(const struct forest *before, const GPtrArray *steps, const struct plan *whole,
                                      guint32 seed)
{
    g_autoptr(forest) after = forest_clone(before);
    g_autoptr(GString) losses = g_string_new(NULL);
    g_autoptr(GPtrArray) findings = plan_findings_by_step(whole);

    expect(plan_allowed(whole), seed, steps, "the list is refused");
    for (guint index = 0; index < steps->len; index++) {
        g_autoptr(plan) alone = plan_new(after, ((const struct step *)steps->pdata[index])->change);
        const struct planned_step *step = whole->steps->pdata[index];
        expect(effects_equal(step->effects, alone->effects), seed, steps, "a step has other effects");
        expect(access_changes_equal(step->access, alone->access), seed, steps, "a step changes other access");
        expect(warns_alike(findings->pdata[index], alone), seed, steps, "a step has other warnings");
        carry_out(after, alone, 0, alone->writes->len, losses);
    }
    g_autoptr(GPtrArray) effects = effects_between(before, after);
    g_autoptr(GPtrArray) access = access_changes(before, after, NULL);
    expect(effects_equal(whole->effects, effects), seed, steps, "the net effects differ");
    expect(access_changes_equal(whole->access, access), seed, steps, "the net access differs");
    expect(names_each_loss(whole, losses), seed, steps, "the losses differ");

    g_autoptr(forest) written = forest_clone(before);
    g_autoptr(GString) lost = g_string_new(NULL);
    carry_out(written, whole, 0, whole->writes->len, lost);
    expect(test_forest_alike(written, after) && same(lost->str, losses->str), seed, steps,
           "the writes do something else");
}

static struct plan *plan_as_they_come(const struct forest *forest, const GPtrArray *steps)
{
    struct engine *engine = engine_new(forest, NULL, (struct plan_options){ 0 });
    EACH_ITEM (const struct step, step, steps)
        engine_add(engine, step->change);
    return engine_finish(engine);
}

static void a_list_does_what_its_steps_do_one_by_one(G_GNUC_UNUSED void **state)
{
    guint hidden_losses = 0;
    for (guint32 seed = 0; seed < TRIALS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(forest) before = test_forest_random(random, seed % 2);
        g_autoptr(GPtrArray) steps = test_forest_random_steps(random, before, 2 + seed % 9);
        g_autoptr(plan) whole = plan_steps(before, steps, (struct plan_options){ .is_draft = seed % 3 == 1 });
        g_autoptr(plan) grown = seed % 3 == 2 ? plan_as_they_come(before, steps) : NULL;
        compare_with_single_steps(before, steps, grown ? grown : whole, seed);
        guint shown = 0;
        EACH_ITEM (const struct effect, effect, whole->effects)
            shown += effect_overwrites(effect) || effect_deletes_namespace(effect);
        hidden_losses += shown < whole->overwrites + whole->deleted->len;
    }
    assert_true(hidden_losses >= 5);
}

static void a_step_is_refused_in_a_list_as_it_is_alone(G_GNUC_UNUSED void **state)
{
    guint refusals = 0;
    for (guint32 seed = 0; seed < TRIALS / 5; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(forest) before = test_forest_random(random, seed % 2);
        g_autoptr(forest) after = forest_clone(before);
        struct engine *engine = engine_new(before, NULL, (struct plan_options){ 0 });
        g_autoptr(GPtrArray) steps = steps_new();
        for (int count = 0; count < 12; count++) {
            g_autoptr(change) step = test_forest_random_change(random);
            g_autoptr(plan) alone = plan_new(after, step);
            bool allowed = engine_add(engine, step);
            steps_add(steps, step, 0);
            expect(allowed == plan_allowed(alone), seed, steps, "the last step has another verdict");
            carry_out(after, alone, 0, alone->writes->len, NULL);
            if (!allowed && ++refusals % 2)
                g_ptr_array_unref(engine_take_back(engine));
            g_autoptr(GPtrArray) names = forests_names(engine_forest(engine), engine_forest(engine));
            for (guint i = names->len; i-- > 0;) /* the rest is beyond its excerpt */
                if (!same(names->pdata[i], step->namespace))
                    g_ptr_array_remove_index(names, i);
            g_autoptr(GPtrArray) differences = effects_among(engine_forest(engine), after, names);
            expect(!differences->len, seed, steps, "the last step leaves another namespace");
        }
        plan_free(engine_finish(engine));
    }
    assert_true(refusals > TRIALS / 5);
}

static guint step_of_write(const struct plan *plan, guint position)
{
    return ((const struct part *)plan->parts->pdata[((const struct write *)plan->writes->pdata[position])->part])->step;
}

/* A run notes a step just before its first write, so it may be cut short on either side of that write. */
static void a_draft_cut_short_anywhere_is_finished_by_a_second_run(G_GNUC_UNUSED void **state)
{
    for (guint32 seed = 0; seed < TRIALS / 4; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(forest) halfway = test_forest_random(random, seed % 2);
        g_autoptr(GPtrArray) steps = test_forest_random_steps(random, halfway, 2 + seed % 7);
        g_autoptr(plan) whole = plan_steps(halfway, steps, (struct plan_options){ .is_draft = true });
        g_autoptr(forest) due = forest_clone(halfway);
        g_autoptr(GString) due_losses = g_string_new(NULL);
        g_autoptr(GString) losses = g_string_new(NULL);
        carry_out(due, whole, 0, whole->writes->len, due_losses);
        for (guint cut = 0; cut < 2 * whole->writes->len; cut++) {
            carry_out(halfway, whole, cut / 2, (cut + 1) / 2, losses);
            struct plan_options options = { .is_draft = true, .begun = step_of_write(whole, cut / 2) + 1 };
            g_autoptr(plan) rest = plan_steps(halfway, steps, options);
            g_autoptr(forest) finished = forest_clone(halfway);
            g_autoptr(GString) lost = g_string_new(losses->str);
            carry_out(finished, rest, 0, rest->writes->len, lost);
            const struct diagnostic *refusal = plan_allowed(rest) ? NULL : rest->findings->pdata[0];
            g_autofree char *what = g_strdup_printf("after %u writes, with step %u begun: %s", (cut + 1) / 2,
                                                    options.begun, refusal ? refusal->message : "it ends otherwise");
            expect(plan_allowed(rest) && test_forest_alike(finished, due) && same(lost->str, due_losses->str), seed,
                   steps, what);
        }
    }
}

static void assert_reads_back(const struct change *step, const struct forest *forest)
{
    g_autofree char *words = step_words(step);
    g_autoptr(GError) error = NULL;
    g_autoptr(change) read = step_from_words(words, &error);
    if (!read)
        fail_msg("%s: %s", words, error->message);
    g_autofree char *again = step_words(read);
    assert_string_equal(again, words);
    g_autoptr(plan) meant = plan_new(forest, step);
    g_autoptr(plan) understood = plan_new(forest, read);
    if (!plan_equal(meant, understood) || !plan_equal(understood, meant))
        fail_msg("%s is read as something else", words);
}

static void a_step_reads_back_from_its_words(G_GNUC_UNUSED void **state)
{
    static const char *const texts[] = {
        "", "it's", "a b", "-x", "x-", "#", "$HOME `id` \\", "\"", "a=b", "two\nlines"
    };
    for (guint32 seed = 0; seed < TRIALS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(forest) before = test_forest_random(random, false);
        g_autoptr(change) step = test_forest_random_change(random);
        for (struct change *part = step; part && step->edits[META_ANNOTATION]; part = part->next)
            pairs_set(&part->edits[META_ANNOTATION], "note", texts[seed % G_N_ELEMENTS(texts)]);
        assert_reads_back(step, before);
    }
}

static void every_kind_of_change_has_all_its_callbacks(G_GNUC_UNUSED void **state)
{
    for (const struct change_type *const *each = change_types; *each; each++) {
        const struct change_type *type = *each;
        assert_true(type->title && type->to_argv && type->needs && type->expect);
        assert_true(type->awaited_status && type->shows_hnc_acting);
        assert_true(type->plan || type->expand);
    }
    EACH_ITEM (const struct change_command, command, change_commands())
        assert_true(command->parse && command->syntax.summary && command->syntax.examples);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_list_does_what_its_steps_do_one_by_one),
        cmocka_unit_test(a_step_is_refused_in_a_list_as_it_is_alone),
        cmocka_unit_test(a_draft_cut_short_anywhere_is_finished_by_a_second_run),
        cmocka_unit_test(a_step_reads_back_from_its_words),
        cmocka_unit_test(every_kind_of_change_has_all_its_callbacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
