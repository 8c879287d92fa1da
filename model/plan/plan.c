#include "model/plan/planner.h"

#include "model/hnc/admission.h"
#include "model/hnc/apply.h"
#include "model/hnc/excerpt.h"
#include "model/hnc/settle.h"

static void add_finding(struct plan *plan, enum level level, const char *code, const char *subject, char *message)
{
    guint position = 0;
    EACH_ITEM (const struct finding, other, plan->findings) {
        if (same(other->message, message)) {
            g_free(message);
            return;
        }
        position += other->level >= level;
    }
    struct finding *finding = g_new(struct finding, 1);
    *finding = (struct finding){ level, code, message, g_strdup(subject), 0 };
    g_ptr_array_insert(plan->findings, (int)position, finding);
}

static void forget_outcome(struct plan *plan)
{
    GPtrArray *outcome[] = { plan->effects, plan->access, plan->deleted, plan->notes, plan->losses };
    for (size_t i = 0; i < G_N_ELEMENTS(outcome); i++)
        g_ptr_array_set_size(outcome[i], 0);
}

void plan_refuse(struct plan *plan, const char *code, const char *subject, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_finding(plan, LEVEL_ERROR, code, subject, g_strdup_vprintf(format, arguments));
    va_end(arguments);
    forget_outcome(plan);
}

void plan_warn(struct plan *plan, const char *code, const char *subject, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_finding(plan, LEVEL_WARNING, code, subject, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void planner_note(struct planner *planner, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(planner->plan->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

const struct ns *planner_namespace(struct planner *planner, const char *name)
{
    const struct ns *ns = forest_namespace(planner->after, name);
    if (ns && ns->unreadable)
        plan_refuse(planner->plan, "Unreadable", name, "you may not read %s, so a change to it cannot be previewed",
                    name);
    else if (!ns)
        plan_refuse(planner->plan, "NotFound", name, "there is no namespace \"%s\"%s", name,
                    planner->live->partial ? " in the part of the cluster that you can see" : "");
    return ns && !ns->unreadable ? ns : NULL;
}

const struct ns *planner_managed_namespace(struct planner *planner, const char *name)
{
    const struct ns *ns = planner_namespace(planner, name);
    g_autofree char *refusal = ns ? refusal_if_unmanaged(planner->after, name) : NULL;
    if (refusal)
        plan_refuse(planner->plan, UNMANAGED, name, "%s", refusal);
    return refusal ? NULL : ns;
}

const struct resource *planner_resource(struct planner *planner, const char *text)
{
    const struct resource *resource = catalog_find(planner->live->catalog, text);
    if (!resource)
        plan_refuse(planner->plan, "UnknownResource", text, "no resource is called \"%s\"", text);
    else if (resource->cluster_scoped)
        plan_refuse(planner->plan, "ClusterScoped", text, "%s are not namespaced, so they cannot propagate",
                    resource->id);
    return resource && !resource->cluster_scoped ? resource : NULL;
}

/* Whether the server would judge a write differently before the earlier parts, and HNC, have done their work. */
static bool awaits_other_parts(const struct planner *planner, const struct resource *resource, const char *namespace)
{
    const struct ns *was = forest_namespace(planner->before, namespace);
    const struct ns *is = forest_namespace(planner->after, namespace);
    if (!is || !was || !forest_namespace(planner->live, namespace))
        return is != NULL;
    return resource == &HIERARCHIES && planner->plan->writes->len &&
           (!same(ns_subnamespace_of(was), ns_subnamespace_of(is)) || !ns_halted_by(was) != !ns_halted_by(is));
}

bool planner_write(struct planner *planner, enum write_verb verb, const struct resource *resource,
                   const char *namespace, const char *name, cJSON *patch)
{
    g_autoptr(object) target = object_new(resource, namespace, name);
    const struct object *simulated = forest_get(planner->after, resource, namespace, name);
    const struct object *real = forest_get(planner->live, resource, namespace, name);
    bool deferred = planner->part_has_writes || awaits_other_parts(planner, resource, namespace);
    struct write *write = write_new(verb, target, deferred ? simulated : real, patch);
    write->part = planner->part;
    write->deferred = deferred;

    /* A write that changes nothing is judged too, as HNC would judge it. */
    g_autoptr(GPtrArray) refusals = refusals_of_write(planner->after, write);
    EACH_ITEM (const struct finding, refusal, refusals)
        plan_refuse(planner->plan, refusal->code, refusal->subject, "%s", refusal->message);
    bool admitted = plan_allowed(planner->plan);
    if (!admitted || write_is_done(write, write->base)) {
        write_free(write);
        return admitted;
    }
    write_apply(write, planner->after);
    g_ptr_array_add(planner->plan->writes, write);
    planner->part_has_writes = true;
    return true;
}

void planner_undo_with(struct planner *planner, struct change *inverse)
{
    change_free(planner->plan->inverses->pdata[planner->part]);
    planner->plan->inverses->pdata[planner->part] = inverse;
}

static struct forest *settled_excerpt(const struct forest *live, const struct change *change)
{
    struct forest *excerpt = change->type->whole_forest ? forest_clone(live) : forest_new_like(live);
    g_autoptr(GPtrArray) tops = g_ptr_array_new();
    for (const struct change *part = change; part; part = part->next) {
        if (part->namespace)
            g_ptr_array_add(tops, part->namespace);
        excerpt_add_namespace(excerpt, live, part->parent);
        for (enum meta meta = 0; meta < META_COUNT; meta++)
            EACH_PAIR (edit, part->edits[meta])
                if (edit->value)
                    forest_note_spec_key(excerpt, meta, edit->key);
    }
    excerpt_add_subtrees(excerpt, live, tops);
    excerpt_infer_unseen(excerpt);
    settle(excerpt);
    return excerpt;
}

static void add_outcome(struct planner *planner)
{
    struct plan *plan = planner->plan;
    settle(planner->after);
    g_ptr_array_unref(plan->effects);
    plan->effects = effects_between(planner->before, planner->after);
    g_ptr_array_unref(plan->access);
    plan->access = access_changes(planner->before, planner->after, NULL);
    if (plan->writes->len) {
        warn_of_hazards(planner);
        warn_of_unknowns(planner);
    }
}

struct plan *plan_new(const struct forest *live, const struct change *change)
{
    struct plan *plan = g_new0(struct plan, 1);
    plan->change = change_copy(change);
    plan->title = change_title(change);
    plan->findings = findings_new();
    plan->writes = g_ptr_array_new_with_free_func((GDestroyNotify)write_free);
    plan->effects = g_ptr_array_new();
    plan->access = g_ptr_array_new();
    plan->deleted = g_ptr_array_new_with_free_func(g_free);
    plan->notes = g_ptr_array_new_with_free_func(g_free);
    plan->inverses = g_ptr_array_new_with_free_func((GDestroyNotify)change_free);
    plan->losses = g_ptr_array_new_with_free_func(g_free);

    g_autoptr(forest) before = settled_excerpt(live, change);
    g_autoptr(forest) after = forest_clone(before);
    struct planner planner = { .plan = plan, .live = live, .before = before, .after = after };
    for (const struct change *part = change; part; part = part->next, planner.part++) {
        g_ptr_array_add(plan->inverses, NULL);
        planner.part_has_writes = false;
        part->type->plan(&planner, part);
    }
    if (plan_allowed(plan)) {
        add_outcome(&planner);
    } else {
        forget_outcome(plan);
        g_ptr_array_set_size(plan->writes, 0);
    }
    return plan;
}

void plan_free(struct plan *plan)
{
    if (!plan)
        return;
    change_free(plan->change);
    g_free(plan->title);
    GPtrArray *arrays[] = { plan->findings, plan->writes, plan->effects,  plan->access,
                            plan->deleted,  plan->notes,  plan->inverses, plan->losses };
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_ptr_array_unref(arrays[i]);
    g_free(plan);
}

bool plan_allowed(const struct plan *plan)
{
    const struct finding *first = item_at(plan->findings, 0);
    return !first || first->level != LEVEL_ERROR;
}

const struct finding *plan_finding(const struct plan *plan, const char *code)
{
    EACH_ITEM (const struct finding, finding, plan->findings)
        if (same(finding->code, code))
            return finding;
    return NULL;
}

bool plan_destroys(const struct plan *plan)
{
    return plan->deleted->len > 0 || plan_finding(plan, "Overwrite") || plan_finding(plan, "CopiesRemoved");
}

bool plan_needs_force(const struct plan *plan)
{
    return plan->deleted->len > 1 || plan_finding(plan, "Overwrite");
}

const char *plan_confirmation(const struct plan *plan)
{
    return plan->change->namespace ? plan->change->namespace : plan->change->resource;
}

bool plan_equal(const struct plan *a, const struct plan *b)
{
    if (a->writes->len != b->writes->len || a->deleted->len != b->deleted->len ||
        !effects_equal(a->effects, b->effects))
        return false;
    for (guint i = 0; i < a->writes->len; i++)
        if (!write_equal(a->writes->pdata[i], b->writes->pdata[i]))
            return false;
    /* A warning that was not reviewed is a surprise too. */
    EACH_ITEM (const struct finding, finding, b->findings)
        if (!plan_finding(a, finding->code))
            return false;
    return true;
}
