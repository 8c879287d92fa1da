#include "model/plan/effects.h"

#include "model/forest/hierarchy.h"
#include "model/hnc/propagation.h"
#include "model/hnc/quota.h"

const char *effect_kind_name(enum effect_kind kind)
{
    static const char *const names[] = { "namespace", "parent", "cascade",   "label", "annotation", "condition",
                                         "anchor",    "object", "exception", "quota", "mode" };
    return names[kind];
}

/* A fact is borrowed from the forest, or if it has to be spelt out, from `spelt`, which the caller frees. */
static const char *exception_fact(const struct object *object, char **spelt)
{
    const char *value = NULL;
    enum exception exception = object && !object->inherited_from ? object_exception(object, &value) : EXCEPTION_DEFAULT;
    return value ? *spelt = g_strdup_printf("%s=%s", exception_name(exception), value) : NULL;
}

static const char *namespace_fact(const struct ns *ns, enum effect_kind kind, const char *key,
                                  const struct object *subject, char **spelt)
{
    const struct object *object = subject && ns->objects ? g_tree_lookup(ns->objects, subject) : NULL;
    switch (kind) {
    case EFFECT_NAMESPACE:
        return ns_kind(ns);
    case EFFECT_PARENT:
        return ns_parent_name(ns);
    case EFFECT_CASCADE:
        return ns->hierarchy && ns->hierarchy->cascade ? "true" : NULL;
    case EFFECT_LABEL:
        return pairs_get(ns->self->meta[META_LABEL], key);
    case EFFECT_ANNOTATION:
        return pairs_get(ns->self->meta[META_ANNOTATION], key);
    case EFFECT_CONDITION:
        return ns_condition(ns, key) ? ns_condition(ns, key)->reason : NULL;
    case EFFECT_ANCHOR:
        object = forest_get(ns->forest, &ANCHORS, ns->name, key);
        return object ? (object->state ? object->state : "") : NULL;
    case EFFECT_OBJECT:
        return object ? (object->inherited_from ? object->inherited_from : ns->name) : NULL;
    case EFFECT_EXCEPTION:
        return exception_fact(object, spelt);
    case EFFECT_QUOTA:
        return *spelt = quota_amount_as_stored(object ? pairs_get(object->hard, strchr(key, '/') + 1) : NULL);
    case EFFECT_MODE:
        break;
    }
    return NULL;
}

static const char *fact(const struct forest *forest, const struct ns *ns, enum effect_kind kind, const char *key,
                        const struct object *subject, char **spelt)
{
    if (kind == EFFECT_MODE)
        return forest->config ? pairs_get(forest->config->modes, key) : NULL;
    return ns ? namespace_fact(ns, kind, key, subject, spelt) : NULL;
}

struct comparison {
    GPtrArray *effects;
    const struct forest *before, *after;
    const char *namespace;
    const struct ns *was, *is;
    const GPtrArray *touched; /* the only objects of the namespace that can differ; NULL if any can */
    bool only_vanished;       /* the keys come from the forest before, and those that remain have been compared */
};

/* An effect and its texts are one allocation, as a large plan has hundreds of thousands. */
static struct effect *effect_new(struct effect model)
{
    char **texts[] = { &model.namespace, &model.key, &model.before, &model.after };
    size_t size = sizeof model;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        size += *texts[i] ? strlen(*texts[i]) + 1 : 0;
    struct effect *effect = g_malloc(size);
    char *room = (char *)(effect + 1);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        char *start = room;
        room = *texts[i] ? g_stpcpy(room, *texts[i]) + 1 : room;
        *texts[i] = *texts[i] ? start : NULL;
    }
    *effect = model;
    return effect;
}

static void compare(struct comparison *at, enum effect_kind kind, const char *key, const struct object *subject)
{
    g_autofree char *spelt_after = NULL;
    const char *after = fact(at->after, at->is, kind, key, subject, &spelt_after);
    if (!after != at->only_vanished)
        return;
    g_autofree char *spelt_before = NULL;
    const char *before = fact(at->before, at->was, kind, key, subject, &spelt_before);
    if (!same(before, after))
        g_ptr_array_add(at->effects, effect_new((struct effect){ (char *)at->namespace, kind, (char *)key,
                                                                 (char *)before, (char *)after, object_ref(subject) }));
}

static void compare_object(struct comparison *at, const struct object *object)
{
    if (object->resource == &HIERARCHICAL_QUOTAS) {
        EACH_PAIR (limit, object->hard) {
            g_autofree char *key = g_strconcat(object->name, "/", limit->key, NULL);
            compare(at, EFFECT_QUOTA, key, object);
        }
    } else if (object->resource != &EVENTS) {
        g_autofree char *key = g_strconcat(object->resource->id, "/", object->name, NULL);
        compare(at, EFFECT_OBJECT, key, object);
        const struct object *now = at->is->objects ? g_tree_lookup(at->is->objects, object) : NULL;
        if (now && !now->inherited_from)
            compare(at, EFFECT_EXCEPTION, key, object);
    }
}

static const struct object *find_in(const struct ns *ns, const struct object *identity)
{
    GTree *tree = NULL;
    if (ns)
        tree = identity->resource == &ANCHORS ? ns->anchors : ns->objects;
    return tree ? g_tree_lookup(tree, identity) : NULL;
}

static void compare_if_different(struct comparison *at, const struct object *object, const struct ns *other)
{
    if (!object || find_in(other, object) == object)
        return;
    if (object->resource == &ANCHORS)
        compare(at, EFFECT_ANCHOR, object->name, NULL);
    else
        compare_object(at, object);
}

/* Compares each fact that `ns`, one of the two sides, has. */
static void compare_facts_of(struct comparison *at, const struct ns *ns, const struct ns *other)
{
    if (!other || other->self != ns->self || other->hierarchy != ns->hierarchy) {
        compare(at, EFFECT_NAMESPACE, "", NULL);
        compare(at, EFFECT_PARENT, "", NULL);
        compare(at, EFFECT_CASCADE, "", NULL);
        for (enum meta meta = 0; meta < META_COUNT; meta++)
            EACH_PAIR (pair, ns->self->meta[meta])
                if (!(other && same(pairs_get(other->self->meta[meta], pair->key), pair->value)) &&
                    forest_manages_key(at->after, meta, pair->key))
                    compare(at, meta == META_LABEL ? EFFECT_LABEL : EFFECT_ANNOTATION, pair->key, NULL);
        compare(at, EFFECT_CONDITION, ACTIVITIES_HALTED, NULL);
        compare(at, EFFECT_CONDITION, BAD_CONFIGURATION, NULL);
    }
    bool compares_all = !other || !at->touched;
    EACH_VALUE (const struct object, anchor, compares_all ? ns->anchors : NULL)
        compare_if_different(at, anchor, other);
    EACH_VALUE (const struct object, object, compares_all ? ns->objects : NULL)
        compare_if_different(at, object, other);
    EACH_ITEM (const struct object, identity, compares_all ? NULL : at->touched)
        compare_if_different(at, find_in(ns, identity), other);
}

static void compare_namespace(struct comparison *at, const char *name)
{
    at->namespace = name;
    at->was = forest_namespace(at->before, name);
    at->is = forest_namespace(at->after, name);
    at->only_vanished = false;
    if (at->is)
        compare_facts_of(at, at->is, at->was);
    at->only_vanished = true;
    if (at->was && at->is)
        compare_facts_of(at, at->was, at->is);
    else if (at->was)
        compare(at, EFFECT_NAMESPACE, "", NULL);
}

static void compare_modes(struct comparison *at, const struct object *config)
{
    EACH_PAIR (entry, config ? config->modes : NULL)
        compare(at, EFFECT_MODE, entry->key, NULL);
}

static void effect_free(void *data)
{
    struct effect *effect = data;
    object_unref(effect->subject);
    g_free(effect);
}

int effect_order(const void *a, const void *b)
{
    const struct effect *left = *(struct effect *const *)a;
    const struct effect *right = *(struct effect *const *)b;
    if (!same(left->namespace, right->namespace))
        return strcmp(left->namespace, right->namespace);
    return left->kind != right->kind ? (int)left->kind - (int)right->kind : strcmp(left->key, right->key);
}

static struct comparison begin_comparison(const struct forest *before, const struct forest *after)
{
    struct comparison at = { g_ptr_array_new_with_free_func(effect_free), before, after, .namespace = "" };
    compare_modes(&at, after->config);
    at.only_vanished = true;
    compare_modes(&at, before->config);
    return at;
}

GPtrArray *effects_among(const struct forest *before, const struct forest *after, const GPtrArray *names)
{
    struct comparison at = begin_comparison(before, after);
    EACH_ITEM (const char, name, names)
        compare_namespace(&at, name);
    g_ptr_array_sort(at.effects, effect_order);
    return at.effects;
}

GPtrArray *effects_of_objects(const struct forest *before, const struct forest *after, GHashTable *touched)
{
    struct comparison at = begin_comparison(before, after);
    GHashTableIter each;
    void *name, *objects;
    for (g_hash_table_iter_init(&each, touched); g_hash_table_iter_next(&each, &name, &objects);) {
        at.touched = objects;
        compare_namespace(&at, name);
    }
    g_ptr_array_sort(at.effects, effect_order);
    return at.effects;
}

GPtrArray *effects_between(const struct forest *before, const struct forest *after)
{
    g_autoptr(GPtrArray) names = forests_names(before, after);
    return effects_among(before, after, names);
}

static bool binds_alike(const struct object *a, const struct object *b)
{
    return !a || a->resource != &ROLE_BINDINGS || (same(a->role, b->role) && pairs_equal(a->subjects, b->subjects));
}

bool effects_equal(const GPtrArray *a, const GPtrArray *b)
{
    if (a->len != b->len)
        return false;
    for (guint i = 0; i < a->len; i++) {
        const struct effect *left = a->pdata[i];
        const struct effect *right = b->pdata[i];
        if (effect_order(&left, &right) != 0 || !same(left->before, right->before) ||
            !same(left->after, right->after) || !binds_alike(left->subject, right->subject))
            return false;
    }
    return true;
}

bool effect_is_real(const struct effect *effect, const struct forest *forest)
{
    const struct ns *ns = forest_namespace(forest, effect->namespace);
    /* A label that went along with its namespace was not removed. */
    if (!ns && effect->kind != EFFECT_MODE)
        return effect_deletes_namespace(effect);
    g_autofree char *spelt = NULL;
    const char *now = fact(forest, ns, effect->kind, effect->key, effect->subject, &spelt);
    if (now && effect->kind == EFFECT_OBJECT && effect->after &&
        !binds_alike(effect->subject, g_tree_lookup(ns->objects, effect->subject)))
        return false;
    return same(now, effect->after);
}

bool effect_is_observable(const struct effect *effect, const struct forest *forest)
{
    const struct ns *ns = forest_node(forest, effect->namespace);
    bool unseen = ns && ns->self ? ns->unreadable : forest->partial && effect->kind != EFFECT_MODE;
    if (effect->kind == EFFECT_NAMESPACE && !(effect->before && effect->after))
        return !unseen || !ns || !ns->self || !effect->after;
    return !unseen && !(effect->subject && forest_why_unreadable(forest, effect->subject->resource));
}

bool effect_overwrites(const struct effect *effect)
{
    return effect->kind == EFFECT_OBJECT && effect->after && same(effect->before, effect->namespace);
}

bool effect_deletes_namespace(const struct effect *effect)
{
    return effect->kind == EFFECT_NAMESPACE && !effect->after;
}

bool effect_orphans(const struct effect *effect)
{
    return effect->kind == EFFECT_CONDITION && same(effect->after, PARENT_MISSING);
}

static const char *shown(const char *value)
{
    if (!value)
        return "none";
    return *value ? value : "\"\"";
}

static char *object_text(const struct effect *effect)
{
    const char *kind = effect->subject->resource->kind;
    const char *name = effect->subject->name;
    if (effect_overwrites(effect))
        return g_strdup_printf("own %s %s overwritten from %s", kind, name, effect->after);
    if (effect->before && effect->after)
        return g_strdup_printf("%s %s: from %s → from %s", kind, name, effect->before, effect->after);
    return g_strdup_printf("%s %s %s (from %s)", effect->after ? "+" : "−", kind, name,
                           effect->after ? effect->after : effect->before);
}

char *effect_detail(const struct effect *effect)
{
    if (effect->kind == EFFECT_OBJECT)
        return object_text(effect);
    if (effect->kind == EFFECT_NAMESPACE && !effect->after)
        return g_strdup("deleted");
    if (effect->kind == EFFECT_NAMESPACE)
        return g_strdup_printf("%s a %snamespace", effect->before ? "becomes" : "created as",
                               same(effect->after, "sub") ? "sub" : "full ");
    if (effect->kind == EFFECT_EXCEPTION)
        return g_strdup_printf("%s: %s → %s", effect->key, effect->before ? effect->before : "default",
                               effect->after ? effect->after : "default");
    if (effect->kind == EFFECT_CASCADE)
        return g_strdup_printf("cascading deletion %s", effect->after ? "on" : "off");
    return g_strdup_printf("%s%s%s → %s", effect->key, *effect->key ? ": " : "", shown(effect->before),
                           shown(effect->after));
}

char *effect_text(const struct effect *effect)
{
    g_autofree char *detail = effect_detail(effect);
    if (effect->kind == EFFECT_OBJECT || effect->kind == EFFECT_NAMESPACE || effect->kind == EFFECT_CASCADE)
        return g_steal_pointer(&detail);
    return g_strconcat(effect_kind_name(effect->kind), *effect->key ? " " : ": ", detail, NULL);
}
