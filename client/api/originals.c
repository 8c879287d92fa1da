#include "client/api/originals.h"

#include "client/text/yaml.h"
#include "model/forest/hierarchy.h"

struct originals {
    struct source *source;
    GPtrArray *objects;   /* references, or NULL */
    GPtrArray *documents; /* for as many of them as have been answered */
    char *error_text;
    void (*done)(void *data);
    void *data;
};

void ns_add_own_objects(const struct ns *ns, GPtrArray *objects)
{
    g_ptr_array_add(objects, ns->self);
    g_ptr_array_add(objects, ns->hierarchy);
    g_ptr_array_add(objects, (void *)ns_anchor(ns));
}

bool originals_are_done(const struct originals *self)
{
    return self->error_text || self->documents->len == self->objects->len;
}

static void answered(const struct api_result *result, void *data);

static void read_next(struct originals *self)
{
    while (!originals_are_done(self) && !self->objects->pdata[self->documents->len])
        g_ptr_array_add(self->documents, NULL);
    if (!originals_are_done(self))
        self->source->ops->read_back(self->source, self->objects->pdata[self->documents->len], answered, self);
}

static void answered(const struct api_result *result, void *data)
{
    struct originals *self = data;
    if (result->status == API_ACCEPTED)
        g_ptr_array_add(self->documents, cJSON_Duplicate(result->json, true));
    else
        self->error_text = g_strdup(result->message);
    read_next(self);
    if (originals_are_done(self) && self->done)
        self->done(self->data);
}

struct originals *originals_start(struct source *source, const GPtrArray *objects, void (*done)(void *data), void *data)
{
    struct originals *self = g_new(struct originals, 1);
    *self = (struct originals){ .source = source,
                                .objects = g_ptr_array_new_with_free_func((GDestroyNotify)object_unref),
                                .documents = g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete),
                                .done = done,
                                .data = data };
    for (guint i = 0; i < objects->len; i++)
        g_ptr_array_add(self->objects, object_ref(objects->pdata[i]));
    read_next(self);
    return self;
}

void originals_free(struct originals *self)
{
    if (!self)
        return;
    self->source->ops->cancel(self->source, self);
    g_ptr_array_unref(self->objects);
    g_ptr_array_unref(self->documents);
    g_free(self->error_text);
    g_free(self);
}

bool originals_are_of(const struct originals *self, const GPtrArray *objects)
{
    return self->objects->len == objects->len &&
           memcmp(self->objects->pdata, objects->pdata, objects->len * sizeof(void *)) == 0;
}

const char *originals_error(const struct originals *self)
{
    return self->error_text;
}

const cJSON *originals_get(const struct originals *self, guint index)
{
    return item_at(self->documents, index);
}

char *originals_yaml(const struct originals *self)
{
    GString *yaml = g_string_new(NULL);
    for (guint i = 0; i < self->documents->len; i++) {
        g_autoptr(cJSON) document = cJSON_Duplicate(self->documents->pdata[i], true);
        cJSON_DeleteItemFromObjectCaseSensitive(json_get(document, "metadata"), "managedFields");
        g_autofree char *text = document ? yaml_write(document) : NULL;
        if (text)
            g_string_append_printf(yaml, "%s%s", yaml->len ? "---\n" : "", text);
    }
    return g_string_free(yaml, false);
}
