/* What holds for every forest and every change. A failure names its seed. */
#include "assert_holds.h"
#include "test_forest.h"

#include "model/changes/fixes.h"
#include "model/changes/kinds.h"
#include "model/forest/hierarchy.h"
#include "model/hnc/apply.h"
#include "model/hnc/excerpt.h"
#include "model/hnc/inheritance.h"
#include "model/hnc/reconcile.h"
#include "model/plan/engine.h"
#include "model/plan/plan.h"
#include "present/rows.h"

enum { TRIALS = 3000, LINKED_NAMES = 7 };

static void print_effects(const char *heading, const GPtrArray *effects)
{
    EACH_ITEM (const struct effect, effect, effects) {
        g_autofree char *text = effect_text(effect);
        print_error("%s %s: %s\n", heading, effect->namespace, text);
    }
}

static void assert_alike(const struct forest *a, const struct forest *b, guint32 seed, const char *what)
{
    if (!test_forest_alike(a, b))
        fail_msg("seed %u: %s", seed, what);
}

static struct forest *after_writes(const struct forest *forest, const struct plan *plan, guint count, bool stepwise)
{
    struct forest *after = forest_clone(forest);
    for (guint i = 0; i < count; i++) {
        write_apply(plan->writes->pdata[i], after);
        if (stepwise)
            reconcile(after);
    }
    reconcile(after);
    return after;
}

static struct forest *after_plan(const struct forest *forest, const struct plan *plan)
{
    return after_writes(forest, plan, plan->writes->len, false);
}

static void relink_at_random(struct forest *forest, GRand *random)
{
    static const char *const names[LINKED_NAMES] = { "a", "b", "c", "d", "e", "f", "kube-system" };
    const char *name = names[g_rand_int_range(random, 0, LINKED_NAMES)];
    const char *other = names[g_rand_int_range(random, 0, LINKED_NAMES)];
    g_autofree char *spec = g_strdup_printf("'spec':{'parent':'%s'}", other);
    g_autofree char *mark = g_strdup_printf("'annotations':{'" SUBNAMESPACE_OF "':'%s'}", other);
    int action = g_rand_int_range(random, 0, 11);
    if (action < 4)
        test_forest_put(forest, &NAMESPACES, NULL, name, action ? "" : mark, "");
    else if (action < 7)
        test_forest_put(forest, &HIERARCHIES, name, HIERARCHY_NAME, "", spec);
    else if (action == 7)
        test_forest_put(forest, &ANCHORS, other, name, "", "");
    else if (action == 8)
        forest_remove(forest, &NAMESPACES, NULL, name);
    else
        forest_remove(forest, action == 9 ? &HIERARCHIES : &ANCHORS, other, name);
}

static bool is_own_ancestor(const struct ns *ns)
{
    const struct ns *at = ns->parent;
    for (int steps = 0; at && at != ns && steps < LINKED_NAMES; steps++)
        at = at->parent;
    return at == ns;
}

static void assert_drawn_once(const struct forest *forest)
{
    g_autoptr(GArray) rows = rows_build(forest, NULL);
    g_autoptr(GHashTable) drawn = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        if (row->anchor)
            continue;
        assert_true(g_hash_table_add(drawn, (void *)row->ns));
        assert_int_equal(row->ns->in_cycle, is_own_ancestor(row->ns));
        guint not_ok = 0;
        EACH_VALUE (const struct object, anchor, row->ns->anchors)
            not_ok += !same(anchor->state, STATE_OK);
        assert_int_equal(row->ns->anchors_not_ok, not_ok);
        if (row->parent >= 0)
            assert_ptr_equal(g_array_index(rows, struct row, row->parent).ns, row->ns->parent);
    }
    g_autoptr(GPtrArray) namespaces = forest_list(forest, &NAMESPACES, NULL);
    assert_int_equal(g_hash_table_size(drawn), namespaces->len);
    assert_int_equal(forest->namespace_count, namespaces->len);
}

static void any_links_draw_each_namespace_once(G_GNUC_UNUSED void **state)
{
    for (guint32 seed = 0; seed < TRIALS / 10; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(forest) linked = test_forest_new();
        for (int step = 0; step < 80; step++) {
            relink_at_random(linked, random);
            assert_drawn_once(linked);
        }
        g_autoptr(GPtrArray) everything = forest_list(linked, NULL, NULL);
        EACH_ITEM (const struct object, held, everything) {
            forest_remove(linked, held->resource, held->namespace, held->name);
            assert_drawn_once(linked);
        }
        assert_int_equal(g_tree_nnodes(linked->nodes), 0);
    }
}

static void assert_same_rows(const GArray *kept, const GArray *fresh)
{
    assert_int_equal(kept->len, fresh->len);
    for (guint i = 0; i < kept->len; i++) {
        const struct row *a = &g_array_index(kept, struct row, i);
        const struct row *b = &g_array_index(fresh, struct row, i);
        assert_true(a->ns == b->ns && a->anchor == b->anchor && a->parent == b->parent);
        assert_true(a->severity == b->severity && a->worst_below == b->worst_below);
    }
}

static void rows_hold_while_the_outline_revision_does(G_GNUC_UNUSED void **state)
{
    guint changes_outlived = 0;
    guint reassessed = 0;
    for (guint32 seed = 0; seed < TRIALS / 10; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(forest) linked = test_forest_new();
        for (int step = 0; step < 80; step++) {
            g_autoptr(GArray) kept = rows_build(linked, NULL);
            guint64 revision = linked->revision;
            guint64 outline = forest_outline_revision(linked);
            guint64 conditions = linked->condition_revision;
            if (step % 8)
                relink_at_random(linked, random);
            else
                reconcile(linked);
            if (forest_outline_revision(linked) != outline)
                continue;
            if (linked->condition_revision != conditions) {
                rows_assess(kept);
                reassessed++;
            }
            g_autoptr(GArray) fresh = rows_build(linked, NULL);
            assert_same_rows(kept, fresh);
            changes_outlived += linked->revision != revision;
        }
    }
    assert_true(reassessed > 0 && changes_outlived > reassessed);
}

static void reconciling_twice_changes_nothing(G_GNUC_UNUSED void **state)
{
    for (guint32 seed = 0; seed < TRIALS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(forest) reconciled = test_forest_random(random, true);
        for (int step = 0; step < 4; step++)
            relink_at_random(reconciled, random);
        reconcile(reconciled);
        guint64 revision = reconciled->revision;
        reconcile(reconciled);
        if (reconciled->revision != revision)
            fail_msg("seed %u: settling again changed the forest", seed);
    }
}

static void writes_yield_exactly_the_effects(G_GNUC_UNUSED void **state)
{
    g_autoptr(GHashTable) effective_types = g_hash_table_new(NULL, NULL);
    guint bulk = 0;
    for (guint32 seed = 0; seed < 3 * TRIALS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(forest) before = test_forest_random(random, seed % 2);
        g_autoptr(change) asked = test_forest_random_change(random);
        g_autoptr(plan) planned = plan_new(before, asked);
        g_autoptr(forest) after = after_writes(before, planned, planned->writes->len, true);
        g_autoptr(GPtrArray) real = effects_between(before, after);
        if (!effects_equal(real, planned->effects)) {
            print_effects("planned", planned->effects);
            print_effects("real", real);
            fail_msg("seed %u: %s", seed, planned->title);
        }
        EACH_ITEM (const struct effect, effect, planned->effects) {
            assert_true(effect_is_real(effect, after) && !effect_is_real(effect, before));
            assert_true(!effect_overwrites(effect) || plan_needs_force(planned));
            g_hash_table_add(effective_types, (void *)asked->type);
        }
        bulk += asked->next && real->len;
    }
    assert_int_equal(g_hash_table_size(effective_types), 13); /* all kinds that work on the forest alone */
    assert_true(bulk > 100);
}

static void undoing_restores_the_facts_unless_something_is_lost(G_GNUC_UNUSED void **state)
{
    guint undone = 0;
    for (guint32 seed = 0; seed < 2 * TRIALS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(forest) before = test_forest_random(random, false);
        g_autoptr(change) asked = test_forest_random_change(random);
        g_autoptr(plan) planned = plan_new(before, asked);
        if (!planned->writes->len || planned->losses->len)
            continue;
        g_autoptr(change) undo = NULL;
        EACH_ITEM (const struct part, part, planned->parts)
            undo = change_join(change_copy(part->inverse), undo);
        g_autoptr(forest) after = after_plan(before, planned);
        g_autoptr(plan) undoing = plan_new(after, undo);
        /* HNC's guess at overwrites can refuse the way back, although nothing would be overwritten. */
        if (plan_finding(undoing, &CODE_CONFLICT))
            continue;
        g_autoptr(forest) restored = after_writes(after, undoing, undoing->writes->len, true);
        g_autoptr(GPtrArray) access = access_changes(before, restored, NULL);
        if (access->len)
            fail_msg("seed %u: %s", seed, planned->title);
        assert_alike(before, restored, seed, planned->title);
        undone++;
    }
    assert_true(undone > TRIALS / 2);
}

static void assert_keeps_own_values(const struct forest *before, const struct forest *after, const char *name)
{
    const struct ns *was = forest_namespace(before, name);
    const struct ns *is = forest_namespace(after, name);
    for (enum meta meta = 0; was && meta < META_COUNT; meta++) {
        assert_non_null(is);
        assert_true(pairs_equal(ns_spec_meta(was, meta), ns_spec_meta(is, meta)));
    }
}

static void interrupted_steps_lose_nothing_and_can_be_finished(G_GNUC_UNUSED void **state)
{
    guint interruptions = 0;
    for (guint32 seed = 0; seed < 3 * TRIALS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(change) asked = test_forest_random_change(random);
        if (asked->next || asked->like ||
            (asked->type != &CHANGE_CONVERT && asked->type != &CHANGE_MOVE && asked->type != &CHANGE_CREATE))
            continue;
        g_autoptr(forest) before = test_forest_random(random, seed % 2);
        g_autoptr(plan) planned = plan_new(before, asked);
        g_autoptr(forest) whole = after_writes(before, planned, planned->writes->len, true);
        for (guint done = 1; done < planned->writes->len; done++, interruptions++) {
            g_autoptr(forest) halfway = after_writes(before, planned, done, true);
            const struct write *next = planned->writes->pdata[done];
            assert_true(next->patch || !anchor_holds_namespace(halfway, write_find(next, halfway)));
            if (!asked->edits[META_LABEL] && !asked->edits[META_ANNOTATION])
                assert_keeps_own_values(before, halfway, asked->namespace);
            g_autoptr(plan) rest = plan_new(halfway, asked);
            assert_int_equal(rest->deleted->len, 0);
            g_autoptr(forest) finished = after_writes(halfway, rest, rest->writes->len, true);
            assert_alike(whole, finished, seed, planned->title);
        }
    }
    assert_true(interruptions > TRIALS / 5);
}

/* A fix may have to wait for another, as HNC refuses edits below a halted ancestor. */
static bool apply_a_fix(struct forest **forest)
{
    g_autoptr(GPtrArray) problems = problems_find(*forest);
    EACH_ITEM (const struct diagnostic, problem, problems) {
        g_autoptr(change) fix = problem->code->level == LEVEL_ERROR ? problem_fix(problem, *forest) : NULL;
        g_autoptr(plan) fixing = fix ? plan_new(*forest, fix) : NULL;
        if (!fixing || !fixing->writes->len)
            continue;
        assert_int_equal(fixing->deleted->len, 0);
        g_autoptr(forest) broken = *forest;
        *forest = after_plan(broken, fixing);
        return true;
    }
    return false;
}

static void following_the_fixes_repairs_any_forest(G_GNUC_UNUSED void **state)
{
    for (guint32 seed = 0; seed < TRIALS / 2; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(forest) mended = test_forest_random(random, true);
        for (int fixes = 0; apply_a_fix(&mended); fixes++)
            assert_true(fixes < 20);
        g_autoptr(GPtrArray) problems = problems_find(mended);
        const struct diagnostic *worst = item_at(problems, 0);
        if (worst && worst->code->level == LEVEL_ERROR)
            fail_msg("seed %u: %s in %s remains", seed, worst->code->name, worst->namespace);
    }
}

static void a_search_in_slices_finds_the_same_problems(G_GNUC_UNUSED void **state)
{
    guint compared = 0;
    for (guint32 seed = 0; seed < TRIALS / 10; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(forest) searched = test_forest_random(random, true);
        g_autoptr(GPtrArray) at_once = problems_find(searched);
        g_autoptr(problem_search) search = problem_search_new(searched);
        g_autoptr(GPtrArray) in_slices = NULL;
        while (!in_slices)
            in_slices = problem_search_continue(search, 1 + seed % 3);
        assert_int_equal(in_slices->len, at_once->len);
        for (guint i = 0; i < at_once->len; i++, compared++)
            assert_string_equal(((const struct diagnostic *)in_slices->pdata[i])->message,
                                ((const struct diagnostic *)at_once->pdata[i])->message);
    }
    assert_true(compared > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_links_draw_each_namespace_once),
        cmocka_unit_test(rows_hold_while_the_outline_revision_does),
        cmocka_unit_test(reconciling_twice_changes_nothing),
        cmocka_unit_test(writes_yield_exactly_the_effects),
        cmocka_unit_test(undoing_restores_the_facts_unless_something_is_lost),
        cmocka_unit_test(interrupted_steps_lose_nothing_and_can_be_finished),
        cmocka_unit_test(following_the_fixes_repairs_any_forest),
        cmocka_unit_test(a_search_in_slices_finds_the_same_problems),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
