#include "tui/form.h"

#include "model/changes/kinds.h"

enum { RESOURCE, MODE };

static const char *const modes[] = { MODE_PROPAGATE, MODE_ALLOW, MODE_IGNORE, MODE_REMOVE, "unset", NULL };

static void list_resources(struct form *form, GPtrArray *valid, GPtrArray *others)
{
    EACH_ITEM (const struct resource, resource, rest_mapper_resources(form_forest(form)->rest_mapper))
        if (resource_may_propagate(resource))
            g_ptr_array_add(resource_always_propagates(resource) ? others : valid, (void *)resource->id);
}

static struct aside describe_resource(struct form *form, const char *name)
{
    const struct resource *resource = rest_mapper_find(form_forest(form)->rest_mapper, name);
    const struct pair *entry = resource ? forest_mode_entry(form_forest(form), resource) : NULL;
    if (resource && resource_always_propagates(resource))
        return (struct aside){ g_strdup("always propagated"), true };
    return (struct aside){ .text = entry ? g_strdup_printf("currently %s", entry->value) : NULL };
}

static void open_mode(struct form *form)
{
    static const char *const explanations[] = {
        "Every object is propagated, unless it has an exception.",
        "Only objects annotated with select, treeSelect or all are propagated.",
        "HNC ignores the resource. Existing copies stay, and are no longer updated.",
        "HNC deletes every propagated copy.",
        "The resource is removed from the HNCConfiguration. Existing copies stay.",
    };
    int chosen = 0;
    while (modes[chosen + 1] && !same(modes[chosen], form->seed->value))
        chosen++;
    form->title = g_strdup("Set a resource's mode");
    form_add_text(form, FIELD_PICKER, "Resource", form->seed->resource)->hint =
        g_strdup("Type its plural, kind or short name");
    form_add_choice(form, "Mode", modes, chosen)->explanations = explanations;
    form->focus = *form->seed->resource ? MODE : RESOURCE;
    form_need_named_permission(form, "patch", &HNC_CONFIGS, NULL, HNC_CONFIG_NAME);
}

/* A kind or a short name means exactly one resource, which the list's loose matching might not put first. */
static void prefer_exact(struct form *form)
{
    const struct resource *exact = rest_mapper_find(form_forest(form)->rest_mapper, form_text(form, RESOURCE));
    GPtrArray *matches = form->picker.matches;
    guint position = 0;
    if (!exact || same(item_at(matches, 0), exact->id))
        return;
    if (g_ptr_array_find_with_equal_func(matches, exact->id, g_str_equal, &position))
        g_ptr_array_remove_index(matches, position);
    g_ptr_array_insert(matches, 0, g_string_chunk_insert(form->picker.texts, exact->id));
}

static struct change *build_mode(struct form *form)
{
    const struct field *mode = form_field(form, MODE);
    prefer_exact(form);
    struct change *setting = change_new(&CHANGE_MODE, NULL);
    setting->resource = g_strdup(picker_selection(form) ? picker_selection(form) : form_text(form, RESOURCE));
    setting->value = g_strdup(modes[mode->chosen + 1] ? modes[mode->chosen] : NULL);
    return setting;
}

const struct form_type MODE_FORM = { &CHANGE_MODE, open_mode, build_mode, .list = list_resources,
                                     .aside = describe_resource };
