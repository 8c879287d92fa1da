#include "model/plan/impact.h"

#include "model/plan/impact_checks.h"
#include "model/plan/simulation.h"

/* What the user or the server withheld is a risk. What a snapshot or a read-only connection never has is a note. */
static void report_gaps(struct impact *impact)
{
    struct survey *survey = &impact->survey;
    g_autofree char *risks = survey_gaps_text(survey, GAP_TOO_MANY);
    g_autofree char *all = survey_gaps_text(survey, GAP_UNAVAILABLE);
    if (risks)
        plan_report(impact->plan, &CODE_UNCHECKED, NULL, "%s", all);
    else if (all)
        g_ptr_array_add(impact->plan->notes, g_steal_pointer(&all));
}

void warn_of_impact(struct planner *planner)
{
    g_autoptr(GHashTable) deleted = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    EACH_ITEM (char, name, planner->plan->deleted)
        g_hash_table_add(deleted, name);
    g_autoptr(GPtrArray) touched = baseline_namespaces(&planner->simulation->baselines[MARK_START]);
    g_autoptr(relabeling) labels = relabeling_new(planner->before, planner->after, touched);
    struct impact impact = { planner->plan, planner->before, planner->after,
                             labels,        deleted,         { planner->live, .lookups = planner->lookups },
                             counts };
    check_lockout(&impact);
    check_objects_in_use(&impact);
    check_selectors(&impact);
    check_pod_security(&impact);
    check_quotas_left(&impact);
    impact_report_counted(&impact);
    if (!impact.survey.is_pending)
        report_gaps(&impact);
    survey_clear(&impact.survey);
}
