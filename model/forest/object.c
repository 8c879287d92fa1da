#include "model/forest/object.h"

static struct object *allocate(const struct object *model, const char *version, const char *uid)
{
    size_t version_size = version ? strlen(version) + 1 : 0;
    size_t uid_size = uid ? strlen(uid) + 1 : 0;
    struct object *object = g_malloc(MAX(sizeof *object, offsetof(struct object, texts) + version_size + uid_size));
    *object = *model;
    object->resource_version = version ? memcpy(object->texts, version, version_size) : NULL;
    object->uid = uid ? memcpy(object->texts + version_size, uid, uid_size) : NULL;
    object->shares_lists = false;
    g_ref_count_init(&object->references);
    return object;
}

struct object *object_new_stored(const struct resource *resource, const char *namespace, const char *name,
                                 const char *version, const char *uid)
{
    return allocate(&(struct object){ .resource = resource, .namespace = intern(namespace), .name = intern(name) },
                    version, uid);
}

struct object *object_new(const struct resource *resource, const char *namespace, const char *name)
{
    return object_new_stored(resource, namespace, name, NULL, NULL);
}

/* The members of the unions that an object's shape uses, or NULL. */
struct slots {
    interned **text;
    struct pair **lists[2];
};

static struct slots slots_of(struct object *object)
{
    switch (object->resource->shape) {
    case SHAPE_NAMESPACE:
        return (struct slots){ .text = &object->labelled_parent };
    case SHAPE_HIERARCHY:
        return (struct slots){ &object->parent, { &object->own[META_LABEL], &object->own[META_ANNOTATION] } };
    case SHAPE_ANCHOR:
        return (struct slots){ &object->state, { &object->own[META_LABEL], &object->own[META_ANNOTATION] } };
    case SHAPE_HNC_CONFIG:
        return (struct slots){ .lists = { &object->modes } };
    case SHAPE_QUOTA:
        return (struct slots){ .lists = { &object->hard, &object->used } };
    case SHAPE_EVENT:
        return (struct slots){ .text = &object->concerns };
    case SHAPE_BINDING:
        return (struct slots){ &object->role, { &object->subjects } };
    case SHAPE_SECRET:
        return (struct slots){ .text = &object->secret_type };
    case SHAPE_PLAIN:
        break;
    }
    return (struct slots){ 0 };
}

struct object *object_clone(const struct object *object)
{
    return object_clone_stored(object, object->resource_version, object->uid);
}

struct object *object_clone_stored(const struct object *object, const char *version, const char *uid)
{
    struct object *clone = allocate(object, version, uid);
    interned_ref(clone->namespace);
    interned_ref(clone->name);
    interned_ref(clone->inherited_from);
    interned_ref(clone->unknown_fields);
    interned_ref(clone->file);
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        clone->meta[meta] = pairs_copy(object->meta[meta]);
    struct slots slots = slots_of(clone);
    interned_ref(slots.text ? *slots.text : NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(slots.lists) && slots.lists[i]; i++)
        *slots.lists[i] = pairs_copy(*slots.lists[i]);
    clone->conditions = NULL;
    for (const struct condition *at = object->conditions; at && at->type; at++)
        conditions_add(&clone->conditions, at->type, at->reason, at->message);
    return clone;
}

void object_share_lists(struct object *object)
{
    struct slots slots = slots_of(object);
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        object->meta[meta] = pairs_share(object->meta[meta]);
    for (size_t i = 0; i < G_N_ELEMENTS(slots.lists) && slots.lists[i]; i++)
        *slots.lists[i] = pairs_share(*slots.lists[i]);
    object->shares_lists = true;
}

struct object *object_propagated(const struct object *source, const char *namespace)
{
    struct object *copy = object_new(source->resource, namespace, source->name);
    copy->inherited_from = interned_ref(source->inherited_from ? source->inherited_from : source->namespace);
    if (source->resource->shape == SHAPE_BINDING) {
        copy->role = interned_ref(source->role);
        copy->subjects = pairs_copy(source->subjects);
    } else if (source->resource->shape == SHAPE_SECRET) {
        copy->secret_type = interned_ref(source->secret_type);
    } else if (source->resource->shape == SHAPE_QUOTA) {
        copy->hard = pairs_copy(source->hard);
    }
    return copy;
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
    interned_unref(object->namespace);
    interned_unref(object->name);
    interned_unref(object->inherited_from);
    interned_unref(object->unknown_fields);
    interned_unref(object->file);
    void (*drop_list)(struct pair *) = object->shares_lists ? pairs_drop_shared : pairs_free;
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        drop_list(object->meta[meta]);
    struct slots slots = slots_of(object);
    interned_unref(slots.text ? *slots.text : NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(slots.lists) && slots.lists[i]; i++)
        drop_list(*slots.lists[i]);
    conditions_free(object->conditions);
    g_free(object);
}

guint64 object_version(const struct object *object)
{
    return object->resource_version ? g_ascii_strtoull(object->resource_version, NULL, 10) : 0;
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

/* The sync tools come first, since they install Helm charts too. */
static const struct {
    const char *key, *value, *owner;
} gitops_marks[] = {
    { "argocd.argoproj.io/tracking-id", NULL, "Argo CD" },
    { "argocd.argoproj.io/instance", NULL, "Argo CD" },
    { "kustomize.toolkit.fluxcd.io/name", NULL, "Flux" },
    { "helm.toolkit.fluxcd.io/name", NULL, "Flux" },
    { "configmanagement.gke.io/managed", "enabled", "Config Sync" },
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

guint64 tree_label_hash(const char *ancestor, size_t length, guint64 depth)
{
    guint64 hash = G_GUINT64_CONSTANT(0xcbf29ce484222325); /* FNV-1a */
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (guchar)ancestor[i]) * G_GUINT64_CONSTANT(0x100000001b3);
    for (guint64 factor = TREE_LEVEL_FACTOR; depth; depth /= 2, factor *= factor)
        hash *= depth % 2 ? factor : 1;
    return hash;
}

void conditions_add(struct condition **conditions, const char *type, const char *reason, const char *message)
{
    size_t count = 0;
    while (*conditions && (*conditions)[count].type)
        count++;
    *conditions = g_renew(struct condition, *conditions, count + 2);
    (*conditions)[count] =
        (struct condition){ intern(type), intern(reason ? reason : ""), intern(message ? message : "") };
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
        interned_unref(at->type);
        interned_unref(at->reason);
        interned_unref(at->message);
    }
    g_free(conditions);
}
