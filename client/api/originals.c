#include "client/api/originals.h"

#include "client/api/reader.h"
#include "client/text/yaml.h"
#include "model/forest/hierarchy.h"

struct originals {
    struct reader *reader;
    GPtrArray *objects;   /* references, or NULL */
    GPtrArray *documents; /* one for each, or NULL */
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
    return reader_is_idle(self->reader);
}

static void take(const struct reading *reading, const cJSON *item, void *data)
{
    struct originals *self = data;
    self->documents->pdata[GPOINTER_TO_UINT(reading->context)] = cJSON_Duplicate(item, true);
}

static void end(const struct reading *reading G_GNUC_UNUSED, enum read_end how, const char *why, void *data)
{
    struct originals *self = data;
    if (how != READ_WHOLLY && !self->error_text)
        self->error_text = g_strdup(why);
}

static void idle(void *data)
{
    struct originals *self = data;
    if (self->done)
        self->done(self->data);
}

struct originals *originals_start(struct source *source, const GPtrArray *objects, void (*done)(void *data), void *data)
{
    struct originals *self = g_new(struct originals, 1);
    *self = (struct originals){ .reader = reader_new(source, idle, self),
                                .objects = g_ptr_array_new_with_free_func((GDestroyNotify)object_unref),
                                .documents = g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete),
                                .done = done,
                                .data = data };
    g_ptr_array_set_size(self->documents, (int)objects->len);
    for (guint i = 0; i < objects->len; i++) {
        const struct object *object = objects->pdata[i];
        g_ptr_array_add(self->objects, object_ref(object));
        if (object)
            reader_add(self->reader, (struct reading){ object->resource, object->namespace, object->name, READ_EXACTLY,
                                                       .take = take, .end = end, .context = GUINT_TO_POINTER(i) });
    }
    return self;
}

void originals_free(struct originals *self)
{
    if (!self)
        return;
    reader_free(self->reader);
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
