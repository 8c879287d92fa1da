/* Whether the forest is still as the change left it. */
#include "client/apply/undo.h"

#include "client/config/command_line.h"
#include "model/plan/engine.h"
#include "model/plan/records.h"

static void refuse_if_remade(const struct undo *undo, struct plan *plan, const struct forest *forest, const char *name)
{
    const struct ns *ns = name ? forest_namespace(forest, name) : NULL;
    const char *expected = ns ? g_hash_table_lookup(undo->uids, name) : NULL;
    if (expected && ns->self->uid && !same(expected, ns->self->uid))
        plan_report(plan, &CODE_REMADE, name,
                    "%s has since been deleted and created again, so it is not the namespace of change %u. Its UID is "
                    "%s, and was %s.",
                    name, undo->id, ns->self->uid, expected);
}

static struct plan *try_out(const struct forest *forest, const GPtrArray *steps)
{
    return plan_steps(forest, steps, (struct plan_options){ .is_draft = true });
}

/* A part's inverse has the present values of just the fields that it sets. */
static char *present_values(const struct plan *plan)
{
    const struct part *last = item_at(plan->parts, plan->parts->len - 1);
    const struct change *inverse = last ? last->inverse : NULL;
    while (inverse && inverse->next && inverse->next->type == inverse->type && !inverse->namespace)
        inverse = inverse->next;
    return inverse ? step_words(inverse) : NULL;
}

static bool would_drop_others_limits(const struct reversal *reversal, const struct forest *forest)
{
    const struct change *inverse = ((const struct step *)reversal->inverse->pdata[0])->change;
    const struct object *quota =
        inverse->remove ? forest_get(forest, &HIERARCHICAL_QUOTAS, inverse->namespace, inverse->name) : NULL;
    EACH_PAIR (limit, quota ? quota->hard : NULL)
        if (!pairs_get(reversal->made->limits, limit->key))
            return true;
    return false;
}

/* A field is as the change left it if making the change again would write nothing. */
static bool refuse_if_changed(const struct undo *undo, const struct reversal *reversal, struct plan *plan,
                              const struct forest *forest)
{
    const struct change *inverse = ((const struct step *)reversal->inverse->pdata[0])->change;
    if (change_has(inverse, MERGES_ON_UNDO) && change_has_records(inverse))
        return false;
    g_autofree char *left = step_words(reversal->made);
    g_autoptr(GPtrArray) made = steps_of(reversal->made);
    g_autoptr(plan) again = try_out(forest, made);
    g_autofree char *found = present_values(again);
    bool holds = plan_allowed(again) ? !again->writes->len : same(found, left);
    if (holds && !would_drop_others_limits(reversal, forest))
        return false;
    g_autoptr(plan) back = try_out(forest, reversal->inverse);
    if (!back->writes->len)
        return false;
    const char *subject = reversal->made->namespace ? reversal->made->namespace : reversal->made->resource;
    g_autofree char *now = present_values(back);
    if (reversal->may_be_half_done)
        plan_report(plan, &CODE_PARTLY_WRITTEN, subject,
                    "The change to %s was interrupted, so forester cannot tell whether somebody has changed it since.",
                    subject);
    else
        plan_report(plan, &CODE_CHANGED_SINCE, subject,
                    "Somebody has changed %s since. Change %u left it at `%s`%s%s%s.", subject, undo->id, left,
                    now ? ", and it is now at `" : "", now ? now : "", now ? "`" : "");
    return !reversal->may_be_half_done;
}

/* Each part is looked at on the forest as it will be once the later ones are undone. */
static void refuse_others_edits(const struct undo *undo, struct plan *plan, const struct forest *forest)
{
    g_autoptr(GPtrArray) reach = steps_new();
    steps_extend(reach, undo->steps);
    EACH_ITEM (const struct reversal, reversal, undo->reversals)
        steps_add(reach, reversal->made, 0);
    struct engine *engine = engine_new(forest, reach, (struct plan_options){ .is_draft = true });
    bool goes_on = true;
    EACH_ITEM (const struct reversal, reversal, undo->reversals) {
        goes_on = goes_on && !refuse_if_changed(undo, reversal, plan, engine_forest(engine));
        EACH_ITEM (const struct step, step, reversal->inverse)
            goes_on = goes_on && engine_add(engine, step->change);
    }
    plan_free(engine_finish(engine));
}

void undo_check(const struct undo *undo, struct plan *plan, const struct forest *forest)
{
    guint errors = plan->errors;
    EACH_ITEM (const struct reversal, reversal, undo->reversals) {
        refuse_if_remade(undo, plan, forest, reversal->made->parent);
        EACH_ITEM (const struct step, step, reversal->inverse) {
            refuse_if_remade(undo, plan, forest, step->change->namespace);
            refuse_if_remade(undo, plan, forest, step->change->parent);
        }
    }
    if (plan->errors == errors && (plan->writes->len || errors))
        refuse_others_edits(undo, plan, forest);
    EACH_ITEM (const char, caution, undo->cautions)
        plan_report(plan, &CODE_CANNOT_COME_BACK, NULL, "%s.", caution);
    if (plan_allowed(plan))
        return;
    plan_cut_at_refusal(plan);
    struct diagnostic *last = plan->findings->pdata[plan->errors - 1];
    if (undo->before)
        text_replace(&last->message,
                     g_strdup_printf("%s To go further back, undo change %u", last->message, undo->before));
}
