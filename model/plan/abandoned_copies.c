#include "model/plan/abandoned_copies.h"

#include "model/hnc/derived.h"

enum { COPIES_NAMED = 20 };

void warn_of_abandoned_copies(struct planner *planner)
{
    struct plan *plan = planner->plan;
    g_autoptr(GPtrArray) lost = g_ptr_array_new_with_free_func(g_free);
    for (guint i = planner->part->first_write; i < plan->writes->len; i++)
        EACH_ITEM (const struct effect, effect, plan->write_effects->pdata[i])
            if (effect->kind == EFFECT_OBJECT && !effect->after &&
                object_is_abandoned_copy(planner->before, effect->subject))
                g_ptr_array_add(lost, g_strdup_printf("%s %s/%s", effect->subject->resource->kind, effect->namespace,
                                                      effect->subject->name));
    g_autofree char *names = names_text(lost, COPIES_NAMED);
    if (lost->len)
        plan_report(plan, &CODE_ABANDONED_COPY, NULL,
                    "HNC will delete copies that it no longer updates, and each may be the only version: %s.", names);
}
