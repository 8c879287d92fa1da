#include "model/hnc/redaction.h"

static void hide(cJSON *value)
{
    if (cJSON_IsString(value))
        cJSON_SetValuestring(value, "(hidden)");
}

cJSON *write_body_to_show(const struct write *write)
{
    cJSON *body = write_body(write, write->base, false);
    if (write->target->resource != &SECRETS)
        return body;
    cJSON *annotations = json_get(json_get(body, "metadata"), "annotations");
    cJSON *maps[] = { json_get(body, "data"), json_get(body, "stringData") };
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        for (cJSON *value = maps[i] ? maps[i]->child : NULL; value; value = value->next)
            hide(value);
    hide(json_get(annotations, "kubectl.kubernetes.io/last-applied-configuration"));
    return body;
}
