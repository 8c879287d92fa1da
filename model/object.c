#include "model/object.h"

struct object *object_new(const struct resource *resource, const char *namespace, const char *name)
{
    struct object *object = g_new0(struct object, 1);
    g_ref_count_init(&object->references);
    object->resource = resource;
    object->namespace = text_keep(namespace);
    object->name = text_keep(name);
    return object;
}

struct object *object_clone(const struct object *object)
{
    struct object *clone = g_memdup2(object, sizeof *object);
    g_ref_count_init(&clone->references);
    text_share(clone->namespace);
    text_share(clone->name);
    text_share(clone->origin);
    text_share(clone->rest);
    text_share(clone->file);
    text_share(clone->detail);
    clone->uid = g_strdup(object->uid);
    clone->version = g_strdup(object->version);
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        clone->meta[meta] = pairs_copy(object->meta[meta]);
        clone->own[meta] = pairs_copy(object->own[meta]);
    }
    clone->conditions = NULL;
    for (const struct condition *at = object->conditions; at && at->type; at++)
        conditions_add(&clone->conditions, at->type, at->reason, at->message);
    return clone;
}

struct object *object_ref(const struct object *object)
{
    struct object *shared = (struct object *)object;
    if (shared)
        g_ref_count_inc(&shared->references);
    return shared;
}

void object_unref(struct object *object)
{
    if (!object || !g_ref_count_dec(&object->references))
        return;
    text_drop(object->namespace);
    text_drop(object->name);
    text_drop(object->origin);
    text_drop(object->rest);
    text_drop(object->file);
    text_drop(object->detail);
    g_free(object->uid);
    g_free(object->version);
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        pairs_free(object->meta[meta]);
        pairs_free(object->own[meta]);
    }
    conditions_free(object->conditions);
    g_free(object);
}

int object_compare(const void *a, const void *b)
{
    const struct object *left = a;
    const struct object *right = b;
    return left->resource == right->resource ? strcmp(left->name, right->name)
                                             : strcmp(left->resource->id, right->resource->id);
}

char *object_title(const struct object *object)
{
    if (object->resource == &HIERARCHIES)
        return g_strdup_printf("the HierarchyConfiguration of %s", object->namespace);
    if (object->resource == &HNC_CONFIGS)
        return g_strdup("the HNCConfiguration");
    const char *kind = object->resource == &ANCHORS ? "anchor" : object->resource->kind;
    if (!object->namespace)
        return g_strdup_printf("%s %s", kind, object->name);
    return g_strdup_printf("%s %s in %s", kind, object->name, object->namespace);
}

/* Argo CD and Flux come first, since both install Helm charts too. */
static const struct {
    const char *key, *value, *owner;
} gitops_marks[] = {
    { "argocd.argoproj.io/tracking-id", NULL, "Argo CD" },
    { "argocd.argoproj.io/instance", NULL, "Argo CD" },
    { "kustomize.toolkit.fluxcd.io/name", NULL, "Flux" },
    { "helm.toolkit.fluxcd.io/name", NULL, "Flux" },
    { "meta.helm.sh/release-name", NULL, "Helm" },
    { "app.kubernetes.io/managed-by", "Helm", "Helm" },
    { "app.kubernetes.io/instance", NULL, "Argo CD or Helm" },
};

const char *object_gitops_owner(const struct object *object)
{
    for (size_t i = 0; i < G_N_ELEMENTS(gitops_marks); i++) {
        for (enum meta meta = 0; meta < META_COUNT; meta++) {
            const char *value = pairs_get(object->meta[meta], gitops_marks[i].key);
            if (value && (!gitops_marks[i].value || same(value, gitops_marks[i].value)))
                return gitops_marks[i].owner;
        }
    }
    return NULL;
}

bool key_marks_gitops_owner(const char *key)
{
    for (size_t i = 0; i < G_N_ELEMENTS(gitops_marks); i++)
        if (same(key, gitops_marks[i].key))
            return true;
    return false;
}

void conditions_add(struct condition **conditions, const char *type, const char *reason, const char *message)
{
    size_t count = 0;
    while (*conditions && (*conditions)[count].type)
        count++;
    *conditions = g_renew(struct condition, *conditions, count + 2);
    (*conditions)[count] =
        (struct condition){ text_keep(type), text_keep(reason ? reason : ""), text_keep(message ? message : "") };
    (*conditions)[count + 1] = (struct condition){ 0 };
}

const struct condition *conditions_find(const struct condition *conditions, const char *type)
{
    for (const struct condition *at = conditions; at && at->type; at++)
        if (same(at->type, type))
            return at;
    return NULL;
}

void conditions_free(struct condition *conditions)
{
    for (struct condition *at = conditions; at && at->type; at++) {
        text_drop(at->type);
        text_drop(at->reason);
        text_drop(at->message);
    }
    g_free(conditions);
}
