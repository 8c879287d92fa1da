/* A plan and its outcome as JSON. Scripts rely on it: fields may be added, but none may go or change its meaning. */
#include "cli/plan_json.h"

#include "model/forest/json.h"

static void add_effects(cJSON *json, const char *key, const GPtrArray *effects)
{
    cJSON *list = cJSON_AddArrayToObject(json, key);
    EACH_ITEM (const struct effect, effect, effects) {
        cJSON *item = json_append_object(list);
        json_add_text(item, "namespace", effect->namespace);
        json_add_text(item, "kind", effect_kind_name(effect->kind));
        json_add_text(item, "key", effect->key);
        json_add_text_or_null(item, "before", effect->before);
        json_add_text_or_null(item, "after", effect->after);
    }
}

static void add_writes(cJSON *json, const struct run *run)
{
    static const char *const states[] = { "pending", "done", "failed", "skipped" };
    cJSON *list = cJSON_AddArrayToObject(json, "writes");
    for (guint i = 0; plan_allowed(run->plan) && i < run->plan->writes->len; i++) {
        const struct write *write = run->plan->writes->pdata[i];
        cJSON *item = json_append_object(list);
        json_add_text(item, "method", write_method(write, write->base));
        json_add_text(item, "resource", write->target->resource->id);
        json_add_text_or_null(item, "namespace", write->target->namespace);
        json_add_text(item, "name", write->target->name);
        cJSON_AddItemToObject(item, "body", write_body(write, write->base, false));
        cJSON_AddBoolToObject(item, "checked", run->server_agrees && !write->deferred);
        json_add_text(item, "state", states[run->steps ? run->steps[i].state : STEP_PENDING]);
        json_add_text(item, "failure", run->steps ? run->steps[i].failure : NULL);
    }
}

cJSON *run_json(const struct run *run)
{
    static const char *const ends[] = { "done", "refused", "unconfirmed" };
    cJSON *json = cJSON_CreateObject();
    cJSON_AddBoolToObject(json, "allowed", plan_allowed(run->plan));
    cJSON *list = cJSON_AddArrayToObject(json, "findings");
    EACH_ITEM (const struct finding, finding, run->plan->findings) {
        cJSON *item = json_append_object(list);
        json_add_text(item, "level", level_name(finding->level));
        json_add_text(item, "code", finding->code);
        json_add_text(item, "message", finding->message);
    }
    add_effects(json, "effects", run->plan->effects);
    list = cJSON_AddArrayToObject(json, "access");
    EACH_ITEM (const struct access_change, change, run->plan->access) {
        cJSON *item = json_append_object(list);
        json_add_text(item, "subject", change->subject);
        json_add_text(item, "role", change->role);
        cJSON_AddBoolToObject(item, "gained", change->gained);
        json_add_names(item, "namespaces", change->namespaces);
    }
    json_add_names(json, "notes", run->plan->notes);
    add_writes(json, run);
    if (run->phase == RUN_OVER) {
        json_add_text(json, "outcome", ends[run->end]);
        add_effects(json, "unmet", run->unmet);
    }
    return json;
}
