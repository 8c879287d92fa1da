#include "model/plan/engine.h"

#include "model/forest/typos.h"
#include "model/plan/impact.h"
#include "model/plan/order.h"
#include "model/plan/planner.h"
#include "model/plan/resume.h"

/* How far the plan had come when the last step began. */
struct extent {

    guint deleted, notes, losses, overwrites, possible_overwrites;
};

struct engine {
    struct planner planner;
    struct plan_options options;

    struct baseline *step_start;
    struct extent before_step;
    guint done_already; /* how many first steps need no planning */
    guint expanded;     /* how many steps the expansions have added */
    GHashTable *remade; /* see remade_by; or NULL */
};

struct engine *engine_new(const struct forest *live, const GPtrArray *upcoming, struct plan_options options)
{
    struct engine *engine = g_new0(struct engine, 1);
    g_autoptr(GPtrArray) changes = steps_changes(upcoming);
    struct simulation *simulation = simulation_new(live, changes);
    engine->options = options;
    engine->planner = (struct planner){ .plan = plan_new_empty(),
                                        .live = live,
                                        .after = simulation->forest,
                                        .lookups = options.lookups,
                                        .simulation = simulation,
                                        .dependencies = dependencies_new(),
                                        .is_resumable = options.is_draft || options.begun,
                                        .is_resumed = options.begun > 0,
                                        .is_recheck = options.is_recheck };
    engine->planner.plan->is_draft = options.is_draft;

    engine->remade = options.begun ? remade_by(upcoming, simulation->forest, options.begun) : NULL;
    return engine;
}

const struct forest *engine_forest(const struct engine *engine)
{
    return engine->planner.after;
}

static bool is_superseded(const struct engine *engine, const struct change *part)
{
    void *deleted_in = engine->remade && part->namespace ? g_hash_table_lookup(engine->remade, part->namespace) : NULL;
    return engine->planner.plan->steps->len <= MAX(engine->done_already, GPOINTER_TO_UINT(deleted_in));
}

/* Even a deletion that is done with may still be under way, and later steps must find it over. */
static bool needs_planning(const struct planner *planner, const struct part *part)
{
    const struct change *change = part->change;
    const struct ns *ns = forest_namespace(planner->after, change->namespace);
    return !part->is_superseded || (change_has(change, DELETES_NAMESPACE) && ns && ns_going_by(ns));
}

static void add_part(struct engine *engine, const struct change *change)
{
    struct planner *planner = &engine->planner;
    struct plan *plan = planner->plan;
    const struct object *existing =
        planner_real(planner, &NAMESPACES, NULL, change->namespace ? change->namespace : "");
    struct part *part = planner->part = g_new(struct part, 1);
    *part = (struct part){ .change = change_copy_part(change, NULL),
                           .step = plan->steps->len - 1,
                           .first_write = plan->writes->len,
                           .first_endangered = plan->endangered->len,
                           .depends_on = g_array_new(false, false, sizeof(guint)),
                           .uid = g_strdup(existing ? existing->uid : NULL),
                           .is_superseded = is_superseded(engine, change) };

    planner->part_has_writes = false;
    dependencies_find(planner->dependencies, part, plan->parts->len, planner->after);
    g_ptr_array_add(plan->parts, part);
    if (change->type->plan && needs_planning(planner, part))
        change->type->plan(planner, part->change);
    part->endangered_count = plan->endangered->len - part->first_endangered;
    if (!part->write_count) /* HNC may still be at work on it */
        dependencies_note_subject(planner->dependencies, plan->parts->len - 1,
                                  change->namespace ? change->namespace : "");
    part->ends_halted = ns_halted_by(forest_namespace(planner->after, change->namespace)) != NULL;
}

/* A certain loss outweighs any number of possible ones, and a refusal any loss. */
static guint64 cost_of_order(const struct forest *forest, const GPtrArray *order)
{
    g_autoptr(change) step = NULL;
    for (guint i = order->len; i-- > 0;) {
        struct change *part = change_copy_part(order->pdata[i], NULL);

        part->next = step;
        step = part;
    }
    g_autoptr(GPtrArray) steps = steps_of(step);
    g_autoptr(plan) tried = plan_steps(forest, steps, (struct plan_options){ .keeps_order = true });
    return plan_allowed(tried) ? ((guint64)tried->overwrites << 32) + tried->possible_overwrites : G_MAXUINT64;
}

static void add_related_parts(struct engine *engine, const GPtrArray *related)
{
    const struct forest *forest = engine->planner.after;
    guint64 least = related->len > 1 ? cost_of_order(forest, related) : 0;
    g_autoptr(GPtrArray) orders = least && least < G_MAXUINT64 ? order_alternatives(related, forest) : NULL;
    const GPtrArray *best = related;
    EACH_ITEM (const GPtrArray, order, orders) {
        guint64 cost = least ? cost_of_order(forest, order) : 0;
        best = cost < least ? order : best;
        least = MIN(least, cost);
    }
    if (best != related)
        planner_note(&engine->planner,
                     "%s is moved first, because the order that you gave would overwrite more objects.",
                     ((const struct change *)best->pdata[0])->namespace);
    EACH_ITEM (const struct change, part, best)
        add_part(engine, part);
}

static void reach(struct planner *planner, const struct change *first)
{
    g_autoptr(GPtrArray) changes = g_ptr_array_new();
    for (const struct change *change = first; change; change = change->next)
        g_ptr_array_add(changes, (void *)change);
    simulation_reach(planner->simulation, changes);
}

static void add_expansion(struct engine *engine, const struct change *step)
{
    struct planner *planner = &engine->planner;
    g_autoptr(change) expanded = step->type->expand(planner, step);
    guint count = 0;
    for (const struct change *change = expanded; change; change = change->next)
        count++;
    engine->expanded += count - (count > 0);
    if (planner->plan->steps->len + engine->expanded > MOST_DRAFT_STEPS) {
        plan_report(planner->plan, &CODE_TOO_MANY_STEPS, NULL,
                    "This step expands to %u steps, which brings the total over the limit of %d.", count,
                    MOST_DRAFT_STEPS);
        return;
    }
    reach(planner, expanded);
    /* Below a creation that is refused, everything would be refused too. */
    for (const struct change *change = expanded; change && !planner_has_refused(planner); change = change->next)
        add_part(engine, change);
}

static void add_parts(struct engine *engine, const struct change *step)
{
    bool is_done = engine->planner.plan->steps->len <= engine->done_already;
    if (step->type->expand && !is_done) {
        add_expansion(engine, step);
    } else if (step->next && !is_done && !engine->options.keeps_order) {
        g_autoptr(GPtrArray) groups = order_related(step, engine->planner.after);
        EACH_ITEM (const GPtrArray, related, groups)
            add_related_parts(engine, related);
    } else {
        for (const struct change *change = step; change; change = change->next)
            add_part(engine, change);
    }
}

static void compare_with(const struct engine *engine, const struct baseline *baseline, GPtrArray **effects,
                         GPtrArray **access, GPtrArray *known_effects)
{
    *effects = known_effects ? g_ptr_array_ref(known_effects) : baseline_effects(baseline, engine->planner.simulation);
    *access = baseline_access(baseline, engine->planner.simulation);
}

bool engine_add(struct engine *engine, const struct change *asked)
{
    struct planner *planner = &engine->planner;
    struct plan *plan = planner->plan;
    engine->before_step = (struct extent){ plan->deleted->len, plan->notes->len, plan->losses->len, plan->overwrites,
                                           plan->possible_overwrites };
    struct planned_step *step = g_new(struct planned_step, 1);
    *step = (struct planned_step){ .change = change_copy(asked),
                                   .first_part = plan->parts->len,
                                   .first_write = plan->writes->len };

    g_ptr_array_add(plan->steps, step);
    plan->at_step = plan->steps->len;

    reach(planner, step->change);
    engine->step_start = simulation_mark(planner->simulation, MARK_STEP);
    planner->before = engine->step_start->forest;
    add_parts(engine, step->change);
    step->part_count = plan->parts->len - step->first_part;
    step->write_count = plan->writes->len - step->first_write;
    if (step->refused)
        simulation_rewind(planner->simulation, engine->step_start);
    bool is_one_write = step->write_count == 1 && !step->refused;
    compare_with(engine, engine->step_start, &step->effects, &step->access,
                 is_one_write ? plan->write_effects->pdata[step->first_write] : NULL);
    if (!step->refused && step->write_count)
        warn_of_hazards(planner, step);
    plan->at_step = 0;
    return !step->refused;
}

GPtrArray *engine_take_back(struct engine *engine)
{
    struct plan *plan = engine->planner.plan;
    const struct extent *extent = &engine->before_step;
    const struct planned_step *step = plan->steps->pdata[plan->steps->len - 1];
    GPtrArray *findings = plan_take_findings(plan, plan->steps->len);
    simulation_rewind(engine->planner.simulation, engine->step_start);
    g_ptr_array_set_size(plan->parts, (int)step->first_part);
    g_ptr_array_set_size(plan->writes, (int)step->first_write);
    g_ptr_array_set_size(plan->write_effects, (int)step->first_write);
    g_ptr_array_set_size(plan->deleted, (int)extent->deleted);
    g_ptr_array_set_size(plan->notes, (int)extent->notes);
    g_ptr_array_set_size(plan->losses, (int)extent->losses);
    g_ptr_array_set_size(plan->steps, (int)plan->steps->len - 1);
    g_ptr_array_set_size(plan->endangered, (int)extent->possible_overwrites);
    plan->overwrites = extent->overwrites;
    plan->possible_overwrites = extent->possible_overwrites;

    return findings;
}

static bool is_about_part(const struct plan *plan, const struct diagnostic *finding)
{
    const struct planned_step *step =
        finding->step && finding->code == &CODE_NOT_FOUND ? item_at(plan->steps, finding->step - 1) : NULL;
    for (guint i = 0; step && i < step->part_count; i++) {
        const struct part *part = item_at(plan->parts, step->first_part + i);
        if (part && (same(part->change->namespace, finding->subject) || same(part->change->parent, finding->subject)))
            return true;
    }
    return step && same(step->change->like, finding->subject);
}

/* Each suggestion is a walk through all the names, so only the first few get one. */
static void suggest_names(const struct planner *planner)
{
    enum { MOST_SUGGESTIONS = 5 };
    guint looked_up = 0;
    EACH_ITEM (struct diagnostic, finding, planner->plan->findings) {
        bool names_one = finding->code->level == LEVEL_ERROR && finding->subject &&
                         (finding->code == &CODE_PARENT_MISSING || is_about_part(planner->plan, finding));
        if (!names_one || forest_namespace(planner->live, finding->subject))
            continue;
        const char *meant = namespace_meant(planner->live, finding->subject);
        if (meant)
            text_replace(&finding->message, g_strdup_printf("%s Did you mean %s?", finding->message, meant));
        if (++looked_up == MOST_SUGGESTIONS)
            break;
    }
}

struct plan *engine_finish(struct engine *engine)
{
    struct planner *planner = &engine->planner;
    struct plan *plan = planner->plan;
    const struct baseline *start = &planner->simulation->baselines[MARK_START];
    const struct planned_step *only = plan->steps->len == 1 ? plan->steps->pdata[0] : NULL;
    g_ptr_array_unref(plan->effects);
    g_ptr_array_unref(plan->access);
    if (only) {
        plan->effects = g_ptr_array_ref(only->effects);
        plan->access = g_ptr_array_ref(only->access);
    } else {
        compare_with(engine, start, &plan->effects, &plan->access, NULL);
    }
    planner->before = start->forest;
    if (!plan_allowed(plan)) {
        plan_cut_at_refusal(plan);
        suggest_names(planner);
    } else if (plan->writes->len) {
        if (!engine->options.is_recheck && !engine->options.keeps_order)
            warn_of_impact(planner);
        warn_of_unknowns(planner);
    }
    if (engine->options.keeps_preview) {
        plan->touched = baseline_objects(start);
        forest_unobserve(planner->after, planner->simulation);
        plan->preview = g_steal_pointer(&planner->simulation->forest);
    }
    plan->awaits_lookups = lookups_are_pending(planner->lookups);
    simulation_free(planner->simulation);
    dependencies_free(planner->dependencies);
    g_clear_pointer(&engine->remade, g_hash_table_unref);
    g_free(engine);
    return plan;
}

static struct plan *plan_all(struct engine *engine, const GPtrArray *steps)
{
    bool is_draft = engine->options.is_draft;
    EACH_ITEM (const struct step, step, steps) {
        bool is_allowed = engine_add(engine, step->change);
        const GPtrArray *planned = engine->planner.plan->steps;
        ((struct planned_step *)planned->pdata[planned->len - 1])->line = step->line;
        if (!is_allowed && is_draft)
            break;
    }
    struct plan *plan = engine_finish(engine);
    plan->title = is_draft ? g_strdup_printf("Draft of %u step%s", steps->len, plural(steps->len)) : steps_title(steps);
    return plan;
}

/* First steps that are already applied look just like first steps that undo each other. So they are skipped only if
 * an earlier run is evident: from its progress file, from a namespace that it created or deleted, or because they would
 * now be refused although a later step is already applied. */
struct plan *plan_steps(const struct forest *live, const GPtrArray *steps, struct plan_options options)
{
    struct engine *engine = engine_new(live, steps, options);
    struct resumption resumed = { 0 };
    if (options.is_draft)
        resumed = resumption_of(steps, engine_forest(engine), options.begun);
    if (resumed.shows_earlier_run || options.begun)
        engine->done_already = resumed.done;
    struct plan *plan = plan_all(engine, steps);
    if (plan_allowed(plan) || resumed.done <= plan->steps->len)
        return plan;
    plan_free(plan);
    engine = engine_new(live, steps, options);
    engine->done_already = resumed.done;
    return plan_all(engine, steps);
}

struct plan *plan_new(const struct forest *live, const struct change *change)
{
    g_autoptr(GPtrArray) steps = steps_of(change);
    return plan_steps(live, steps, (struct plan_options){ 0 });
}
