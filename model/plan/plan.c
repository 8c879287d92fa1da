#include "model/plan/plan.h"
#include "model/plan/arguments.h"

static void step_free(void *data)
{
    struct planned_step *step = data;
    change_free(step->change);
    g_ptr_array_unref(step->effects);
    g_ptr_array_unref(step->access);
    g_free(step);
}

static void part_free(void *data)
{
    struct part *part = data;
    change_free(part->change);
    change_free(part->inverse);
    g_array_unref(part->depends_on);
    g_free(part->uid);
    g_free(part);
}

struct plan *plan_new_empty(void)
{
    struct plan *plan = g_new0(struct plan, 1);
    plan->steps = g_ptr_array_new_with_free_func(step_free);
    plan->parts = g_ptr_array_new_with_free_func(part_free);
    plan->writes = g_ptr_array_new_with_free_func((GDestroyNotify)write_free);
    plan->write_effects = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    plan->findings = diagnostics_new();
    plan->effects = g_ptr_array_new();
    plan->access = g_ptr_array_new();
    plan->deleted = g_ptr_array_new_with_free_func(g_free);
    plan->notes = g_ptr_array_new_with_free_func(g_free);
    plan->losses = g_ptr_array_new_with_free_func(g_free);
    plan->endangered = g_ptr_array_new_with_free_func((GDestroyNotify)object_unref);
    plan->stated = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return plan;
}

void plan_free(struct plan *plan)
{
    if (!plan)
        return;

    g_free(plan->title);
    GPtrArray *arrays[] = { plan->steps,    plan->parts,   plan->writes,  plan->write_effects,
                            plan->findings, plan->effects, plan->access,  plan->deleted,
                            plan->notes,    plan->losses,  plan->touched, plan->endangered };
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_clear_pointer(&arrays[i], g_ptr_array_unref);
    forest_free(plan->preview);
    cJSON_Delete(plan->report);
    g_hash_table_unref(plan->stated);
    g_free(plan);
}

static char *identity(guint step, const struct code *code, const char *subject, const char *message)
{
    return g_strdup_printf("%u %s %s", step, code->name, subject && code->flags & MESSAGE_VARIES ? subject : message);
}

static char *identity_of(const struct diagnostic *finding)
{
    return identity(finding->step, finding->code, finding->subject, finding->message);
}

void plan_report(struct plan *plan, const struct code *code, const char *subject, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_hash_table_add(plan->stated, identity(plan->at_step, code, subject, message)))
        return;
    diagnostics_report(plan->findings, code, subject, "%s", message)->step = plan->at_step;
    if (code->level != LEVEL_ERROR)
        return;
    g_ptr_array_insert(plan->findings, (int)plan->errors++,
                       g_ptr_array_steal_index(plan->findings, plan->findings->len - 1));
    if (plan->at_step)
        ((struct planned_step *)plan->steps->pdata[plan->at_step - 1])->refused = true;
}

GPtrArray *plan_take_findings(struct plan *plan, guint step)
{
    GPtrArray *taken = diagnostics_new();
    for (guint i = plan->findings->len; i-- > 0;) {
        const struct diagnostic *finding = plan->findings->pdata[i];
        if (finding->step != step)
            continue;
        g_autofree char *stated = identity_of(finding);
        g_hash_table_remove(plan->stated, stated);
        plan->errors -= finding->code->level == LEVEL_ERROR;
        g_ptr_array_insert(taken, 0, g_ptr_array_steal_index(plan->findings, i));
    }
    return taken;
}

static void empty(GPtrArray **shared)
{
    g_ptr_array_unref(*shared);
    *shared = g_ptr_array_new();
}

void plan_cut_at_refusal(struct plan *plan)
{
    for (guint i = 0; plan->is_draft && i < plan->steps->len; i++) {
        struct planned_step *step = plan->steps->pdata[i];
        if (!step->refused)
            continue;
        empty(&step->effects);
        empty(&step->access);
        g_ptr_array_set_size(plan->steps, (int)i + 1);
    }
    empty(&plan->effects);
    empty(&plan->access);
    GPtrArray *own[] = { plan->writes, plan->write_effects, plan->deleted, plan->notes, plan->losses };
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        g_ptr_array_set_size(own[i], 0);
}

bool plan_has(const struct plan *plan, unsigned any_of_traits)
{
    EACH_ITEM (const struct planned_step, step, plan->steps)
        if (change_has(step->change, any_of_traits))
            return true;
    return false;
}

bool plan_allowed(const struct plan *plan)
{
    return plan->errors == 0;
}

const struct diagnostic *plan_finding(const struct plan *plan, const struct code *code)
{
    EACH_ITEM (const struct diagnostic, finding, plan->findings)
        if (finding->code == code)
            return finding;
    return NULL;
}

const struct diagnostic *plan_flagged(const struct plan *plan, unsigned any_of_flags)
{
    EACH_ITEM (const struct diagnostic, finding, plan->findings)
        if (finding->code->flags & any_of_flags)
            return finding;
    return NULL;
}

GPtrArray *plan_findings_by_step(const struct plan *plan)
{
    GPtrArray *by_step = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < plan->steps->len; i++)
        g_ptr_array_add(by_step, g_ptr_array_new());
    EACH_ITEM (struct diagnostic, finding, plan->findings)
        if (finding->step && finding->step <= by_step->len)
            g_ptr_array_add(by_step->pdata[finding->step - 1], finding);
    return by_step;
}

bool plan_is_final(const struct plan *plan)
{
    EACH_ITEM (const struct part, part, plan->parts)
        if (part->is_final)
            return true;
    return false;
}

bool plan_destroys(const struct plan *plan)
{
    return plan->deleted->len > 0 || plan_flagged(plan, DESTROYS_DATA);
}

bool plan_needs_typed_name(const struct plan *plan)
{
    return plan->deleted->len > 0 || plan_flagged(plan, NEEDS_TYPED_NAME | NEEDS_FORCE);
}

bool plan_needs_force(const struct plan *plan)
{
    return plan->deleted->len > 1 || plan_flagged(plan, NEEDS_FORCE);
}

const char *plan_confirmation(const struct plan *plan)
{
    guint deletions = 0;
    EACH_ITEM (const struct part, part, plan->parts)
        deletions += change_has(part->change, DELETES_NAMESPACE) && part->write_count;
    if (deletions > 1) { /* one name must not stand for the deletion of unrelated others */
        g_autofree char *words = g_strdup_printf("delete %u", plan->deleted->len);
        return g_intern_string(words);
    }
    if (plan->deleted->len)
        return plan->deleted->pdata[0];
    const struct diagnostic *loss = plan_flagged(plan, NEEDS_TYPED_NAME | NEEDS_FORCE);
    const struct change *change =
        ((const struct planned_step *)plan->steps->pdata[loss && loss->step ? loss->step - 1 : 0])->change;
    if (change->namespace || change->resource)
        return change->namespace ? change->namespace : change->resource;
    return change->type->commands->syntax.name;
}

bool plan_has_warning(const struct plan *plan, const struct diagnostic *warning)
{
    g_autofree char *stated = identity_of(warning);
    return g_hash_table_contains(plan->stated, stated);
}

bool plan_equal(const struct plan *reviewed, const struct plan *fresh)
{
    if (reviewed->writes->len != fresh->writes->len || reviewed->deleted->len != fresh->deleted->len ||
        reviewed->steps->len != fresh->steps->len)
        return false;
    /* Not the net effects: they include a deletion that is under way, and shrink as it goes on. */
    for (guint i = 0; i < reviewed->steps->len; i++) {
        const struct planned_step *step = reviewed->steps->pdata[i];
        if (step->write_count &&
            !access_changes_equal(step->access, ((const struct planned_step *)fresh->steps->pdata[i])->access))
            return false;
    }
    for (guint i = 0; i < reviewed->writes->len; i++)
        if (!write_equal(reviewed->writes->pdata[i], fresh->writes->pdata[i]) ||
            !effects_equal(reviewed->write_effects->pdata[i], fresh->write_effects->pdata[i]))
            return false;
    EACH_ITEM (const struct diagnostic, finding, fresh->findings)
        if (!plan_has_warning(reviewed, finding))
            return false;
    return true;
}
