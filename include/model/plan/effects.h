/* The facts in which two forests differ. */
#pragma once

#include "model/forest/forest.h"

enum effect_kind {
    EFFECT_NAMESPACE,
    EFFECT_PARENT,
    EFFECT_CASCADE,
    EFFECT_LABEL,
    EFFECT_ANNOTATION,
    EFFECT_CONDITION,
    EFFECT_ANCHOR,
    EFFECT_OBJECT,
    EFFECT_EXCEPTION,
    EFFECT_QUOTA,
    EFFECT_MODE,
};

struct effect {
    char *namespace; /* empty for a mode */
    enum effect_kind kind;
    char *key;
    char *before, *after;   /* NULL when absent */
    struct object *subject; /* for an object, exception or quota: it, as it will be or as it last was */
};

const char *effect_kind_name(enum effect_kind kind);
/* Sorted by namespace and kind. The array owns the effects. */
GPtrArray *effects_between(const struct forest *before, const struct forest *after);
/* Likewise, where only the namespaces named, each once, and the modes can differ. */
GPtrArray *effects_among(const struct forest *before, const struct forest *after, const GPtrArray *names);
/* Likewise where only some objects can differ. `touched` has an array of them for each namespace's name. */
GPtrArray *effects_of_objects(const struct forest *before, const struct forest *after, GHashTable *touched);
/* By the fact that they are about. Takes pointers to pointers, as g_ptr_array_sort gives them. */
int effect_order(const void *a, const void *b);
bool effects_equal(const GPtrArray *a, const GPtrArray *b);

/* Whether the forest now shows the effect's outcome. */
bool effect_is_real(const struct effect *effect, const struct forest *forest);
/* False when it concerns something that could not be read. */
bool effect_is_observable(const struct effect *effect, const struct forest *forest);
bool effect_overwrites(const struct effect *effect);
bool effect_deletes_namespace(const struct effect *effect);
bool effect_orphans(const struct effect *effect);
/* Such as "label env: prod → dev", without the namespace. */
char *effect_text(const struct effect *effect);
/* Likewise under a heading that names its kind: "env: prod → dev". */
char *effect_detail(const struct effect *effect);
