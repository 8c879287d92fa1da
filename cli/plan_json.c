#include "cli/plan_json.h"

#include "client/apply/safeguard.h"
#include "client/apply/undo.h"
#include "client/config/command_line.h"
#include "model/base/json.h"
#include "model/hnc/redaction.h"

static void add_effects(cJSON *json, const char *key, const GPtrArray *effects)
{
    cJSON *list = cJSON_AddArrayToObject(json, key);
    EACH_ITEM (const struct effect, effect, effects) {
        cJSON *item = json_append_object(list);
        const char *fields[][2] = { { "namespace", effect->namespace },
                                    { "kind", effect_kind_name(effect->kind) },
                                    { "key", effect->key },
                                    { "before", effect->before },
                                    { "after", effect->after } };
        for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) /* borrowed, as there can be hundreds of thousands */
            cJSON_AddItemToObjectCS(item, fields[i][0],
                                    fields[i][1] ? cJSON_CreateStringReference(fields[i][1]) : cJSON_CreateNull());
    }
}

static void add_findings(cJSON *json, const struct plan *plan, const GPtrArray *findings)
{
    cJSON *list = cJSON_AddArrayToObject(json, "findings");
    EACH_ITEM (const struct diagnostic, finding, findings) {
        cJSON *item = json_append_object(list);
        json_add_text(item, "level", level_name(finding->code->level));
        json_add_text(item, "code", finding->code->name);
        json_add_text(item, "message", finding->message);
        if (plan->is_draft && finding->step)
            cJSON_AddNumberToObject(item, "step", finding->step);
    }
}

static void add_access(cJSON *json, const GPtrArray *access)
{
    cJSON *list = cJSON_AddArrayToObject(json, "access");
    EACH_ITEM (const struct access_change, change, access) {
        cJSON *item = json_append_object(list);
        json_add_text(item, "subject", change->subject);
        json_add_text(item, "role", change->role);
        cJSON_AddBoolToObject(item, "gained", change->gained);
        json_add_names(item, "namespaces", change->namespaces);
    }
}

static void add_writes(cJSON *json, const struct plan *plan, const struct run *run)
{
    static const char *const states[] = { [ATTEMPT_PENDING] = "pending",
                                          [ATTEMPT_DONE] = "done",
                                          [ATTEMPT_FAILED] = "failed",
                                          [ATTEMPT_SKIPPED] = "skipped",
                                          [ATTEMPT_NEEDLESS] = "skipped" };
    cJSON *list = cJSON_AddArrayToObject(json, "writes");
    for (guint i = 0; plan_allowed(plan) && i < plan->writes->len; i++) {
        const struct write *write = plan->writes->pdata[i];
        const struct attempt *attempt = run && run->attempts ? &run->attempts[i] : NULL;
        cJSON *item = json_append_object(list);
        json_add_text(item, "method", write_method(write, write->base));
        json_add_text(item, "resource", write->target->resource->id);
        json_add_text_or_null(item, "namespace", write->target->namespace);
        json_add_text(item, "name", write->target->name);
        cJSON_AddItemToObject(item, "body", write_body_to_show(write));
        cJSON_AddBoolToObject(item, "checked", run && run->server_agrees && !write->deferred);
        json_add_text(item, "state", states[attempt ? attempt->state : ATTEMPT_PENDING]);
        json_add_text(item, "failure", attempt ? attempt->failure : NULL);
        if (attempt && attempt->state == ATTEMPT_NEEDLESS)
            cJSON_AddTrueToObject(item, "needless");
        if (plan->is_draft) {
            cJSON_AddNumberToObject(item, "step", ((const struct part *)plan->parts->pdata[write->part])->step + 1);
            add_effects(item, "effects", plan->write_effects->pdata[i]);
        }
    }
}

static void add_steps(cJSON *json, const struct plan *plan)
{
    g_autoptr(GPtrArray) findings = plan_findings_by_step(plan);
    cJSON *list = cJSON_AddArrayToObject(json, "steps");
    for (guint i = 0; i < plan->steps->len; i++) {
        const struct planned_step *step = plan->steps->pdata[i];
        g_autofree char *command = step_words(step->change);
        cJSON *item = json_append_object(list);
        json_add_text(item, "command", command);
        cJSON_AddBoolToObject(item, "allowed", !step->refused);
        cJSON_AddBoolToObject(item, "done", !step->refused && !step->write_count);
        add_findings(item, plan, findings->pdata[i]);
        add_effects(item, "effects", step->effects);
        add_access(item, step->access);
        cJSON *parts = step->change->type->expand ? cJSON_AddArrayToObject(item, "parts") : NULL;
        for (guint part = 0; parts && part < step->part_count; part++) {
            g_autofree char *words =
                step_words(((const struct part *)plan->parts->pdata[step->first_part + part])->change);
            cJSON_AddItemToArray(parts, cJSON_CreateString(words));
        }
    }
}

static cJSON *describe(const struct plan *plan, const struct run *run)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddBoolToObject(json, "allowed", plan_allowed(plan));
    add_findings(json, plan, plan->findings);
    add_effects(json, "effects", plan->effects);
    add_access(json, plan->access);
    json_add_names(json, "notes", plan->notes);
    json_add_names(json, "losses", plan->losses);
    add_writes(json, plan, run);
    const struct planned_step *first = item_at(plan->steps, 0);
    if (plan->report)
        cJSON_AddItemToObject(json, "report", cJSON_Duplicate(plan->report, true));
    else if (plan->is_draft || (first && first->change->type->expand))
        add_steps(json, plan);
    return json;
}

cJSON *plan_json(const struct plan *plan)
{
    return describe(plan, NULL);
}

static cJSON *outcome_json(const struct run *run)
{

    cJSON *json = describe(run->plan, run);
    if (run->phase != RUN_OVER) {
        json_add_text(json, "lag", run->lag);
        return json;
    }
    json_add_text(json, "outcome", run_end_name(run->end));
    json_add_text(json, "cause", run->status);
    add_effects(json, "unmet", run->unmet);
    if (run->remarks->len)
        json_add_names(json, "remarks", run->remarks);
    return json;
}

static void add_claims(cJSON *json, const GPtrArray *claims)
{
    static const char *const outcomes[] = {
        [DATA_UNBOUND] = "unbound", [DATA_DELETED] = "deleted", [DATA_KEPT] = "retained", [DATA_UNKNOWN] = "unknown"
    };
    cJSON *list = cJSON_AddArrayToObject(json, "claims");
    EACH_ITEM (const struct item, claim, claims) {
        cJSON *item = json_append_object(list);
        json_add_text(item, "name", claim->name);
        json_add_text_or_null(item, "size", claim->size);
        json_add_text_or_null(item, "volume", claim->volume);
        json_add_text(item, "data", outcomes[claim->outcome]);
    }
}

void json_add_inventory(cJSON *json, const struct inventory *inventory)
{
    cJSON *list = cJSON_AddArrayToObject(json, "contents");
    EACH_ITEM (const struct resource_list, resource_list, inventory->resource_lists) {
        cJSON *item = json_append_object(list);
        json_add_text(item, "namespace", resource_list->namespace);
        json_add_text(item, "resource", resource_list->resource->id);
        cJSON *names = cJSON_AddArrayToObject(item, "names");
        cJSON *balancers = cJSON_CreateArray();
        EACH_ITEM (const struct item, object, resource_list->objects) {
            cJSON_AddItemToArray(names, cJSON_CreateString(object->name));
            if (object->is_load_balancer)
                cJSON_AddItemToArray(balancers, cJSON_CreateString(object->name));
        }
        json_add_filled(item, "loadBalancers", balancers);
        if (same(resource_list->resource->id, PVC_RESOURCE))
            add_claims(item, resource_list->objects);
    }
    list = cJSON_AddArrayToObject(json, "contentsUnknown");
    EACH_ITEM (const struct unlisted, unlisted, inventory->unlisted) {
        cJSON *item = json_append_object(list);
        json_add_text(item, "resource", unlisted->what);
        json_add_names(item, "namespaces", unlisted->namespaces);
        json_add_text(item, "reason", unlisted->why);
    }
}

cJSON *run_json(const struct run *run)
{
    cJSON *json = outcome_json(run);
    if (run->safeguard->inventory && run->safeguard->inventory->is_done)
        json_add_inventory(json, run->safeguard->inventory);
    else if (!run->plan->deleted->len)
        cJSON_AddArrayToObject(json, "contents");
    if (safeguard_saved_backup(run))
        json_add_text(json, "backup", run->safeguard->backup->path);
    if (run->request.undo)
        cJSON_AddNumberToObject(json, "undoes", run->request.undo->id);
    if (run->is_journaled)
        cJSON_AddNumberToObject(json, "change", run->journal_id);
    return json;
}
