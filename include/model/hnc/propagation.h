/* Which objects flow down to which namespaces. */
#pragma once

#include "model/hnc/modes.h"
#include "model/hnc/selector.h"

enum exception { EXCEPTION_SELECT, EXCEPTION_TREE_SELECT, EXCEPTION_NONE, EXCEPTION_ALL, EXCEPTION_DEFAULT };

/* The annotation of an exception other than the default, and the word at its end. */
const char *exception_annotation(enum exception exception);
const char *exception_name(enum exception exception);
/* The first exception on an object. `value` may be NULL. */
enum exception object_exception(const struct object *object, const char **value);
int object_exception_count(const struct object *object);

/* Whether an object is a source of a resource that propagates. */
bool is_propagating_source(const struct forest *forest, const struct object *object);

/* A source with its exceptions parsed, to be tried on many namespaces. */
struct copy_rule {
    struct object *source;
    struct selector *select, *tree_select;
    char *error_text; /* why its exceptions cannot be parsed, or NULL */
    char *barrier;    /* what keeps it from every namespace, or NULL */
    bool webhook_overlooks_barrier;
    bool barrier_is_assumed; /* it is only assumed, because the mode is not known */
};

/* Of the source as HNC sees it: without the keys that its flags strip, and with its own managed-by label. */
struct copy_rule *copy_rule_new(const struct forest *forest, const struct object *source);
/* Of the source as it is written, which is what the webhook on objects sees. */
struct copy_rule *copy_rule_as_written(const struct forest *forest, const struct object *source);
/* A label of the source as HNC sees it. */
const char *held_source_label(const struct forest *forest, const struct object *source, const char *key);
void copy_rule_free(struct copy_rule *rule);
AUTO_FREE(copy_rule, copy_rule_free)

bool copy_rule_reaches(const struct copy_rule *rule, const struct ns *ns);
/* Likewise, given the namespace's labels. */
bool copy_rule_selects(const struct copy_rule *rule, label_lookup lookup, void *data);
/* HNC's webhooks guess at overwrites by matching the selectors against labels that are not the receiver's. */
bool copy_rule_alarms_webhook(const struct copy_rule *rule, label_lookup lookup, void *data);
/* The rule that keeps an ancestor's source from a namespace, or NULL if none does. */
char *copy_rule_obstacle(const struct copy_rule *rule, const struct ns *ns);
/* The names in its selectors that no namespace is known to have. The array owns them. */
GPtrArray *copy_rule_unknown_names(const struct copy_rule *rule, const struct forest *forest);
/* The names of the descendants that have a copy of a source now. The list is shared, and must stay as it is. */
GPtrArray *source_copy_targets(const struct forest *forest, const struct object *source);
