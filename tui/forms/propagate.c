#include "tui/form.h"

#include "model/changes/kinds.h"

enum { EXCEPTION, SELECTOR };

static void open_propagate(struct form *form)
{
    static const char *const exceptions[] = { "select", "treeSelect", "none", "all", "default", NULL };
    static const char *const explanations[] = {
        "Propagate it to the descendants whose labels match a selector.",
        "Propagate it to one subtree, or to all but some subtrees.",
        "Do not propagate it.",
        "Propagate it to all descendants, even in AllowPropagate mode.",
        "Remove the exception, so that the resource's mode decides.",
    };
    const struct change *seed = form->seed;
    const struct resource *resource = change_resource(seed, form_forest(form));
    bool has_selector = seed->exception <= EXCEPTION_TREE_SELECT;
    form->title = g_strdup_printf("Propagation of %s %s from %s", resource ? resource->kind : seed->resource,
                                  seed->name, seed->namespace);
    form_add_choice(form, "Exception", exceptions, (int)seed->exception)->explanations = explanations;
    form_add_text(form, FIELD_TEXT, "Selector", has_selector ? seed->value : NULL)->hidden = !has_selector;
    form->focus = has_selector ? SELECTOR : EXCEPTION;
    if (resource)
        form_need_named_permission(form, "patch", resource, seed->namespace, seed->name);
    tree_unfold_below(form->view.app->tree, seed->namespace);
}

static struct change *build_propagate(struct form *form)
{
    enum exception exception = (enum exception)form_field(form, EXCEPTION)->chosen;
    struct field *selector = form_field(form, SELECTOR);
    selector->hidden = exception > EXCEPTION_TREE_SELECT;
    g_free(selector->hint);
    selector->hint = g_strdup(exception == EXCEPTION_SELECT ? "For example env=prod, or tier in (a,b)"
                                                            : "For example shop, or !legacy, !ci");
    if (!selector->hidden && !selector->editor.text->len)
        return NULL;
    struct change *change = change_copy(form->seed);
    change->exception = exception;
    g_free(change->value);
    change->value = g_strdup(selector->hidden ? NULL : selector->editor.text->str);
    return change;
}

/* Marks the namespaces in the tree that will have a copy after the change. */
static void light_receivers(struct form *form)
{
    GHashTable *lit = form->view.app->tree->lit;
    const struct forest *forest = form_forest(form);
    const struct resource *resource = change_resource(form->seed, forest);
    const struct object *source =
        resource ? forest_get(forest, resource, form->seed->namespace, form->seed->name) : NULL;
    g_hash_table_remove_all(lit);
    if (!source || !form->plan || !plan_allowed(form->plan))
        return;
    g_autoptr(GPtrArray) copy_targets = source_copy_targets(forest, source);
    EACH_ITEM (const char, name, copy_targets)
        g_hash_table_add(lit, g_strdup(name));
    EACH_ITEM (const struct effect, effect, form->plan->effects) {
        if (effect->kind != EFFECT_OBJECT || object_compare(effect->subject, source) != 0)
            continue;
        if (same(effect->after, source->namespace))
            g_hash_table_add(lit, g_strdup(effect->namespace));
        else
            g_hash_table_remove(lit, effect->namespace);
    }
}

const struct form_type PROPAGATE_FORM = { &CHANGE_PROPAGATE, open_propagate, build_propagate,
                                          .planned = light_receivers };
