/* Groups of KEY=VALUE fields. */
#include "tui/form.h"

static struct field *add_entry(struct form *form, enum group group, const char *text)
{
    static const char *const labels[] = {
        [GROUP_LABELS] = "Labels", [GROUP_ANNOTATIONS] = "Annotations", [GROUP_LIMITS] = "Limits"
    };
    struct field *field = form_add_text(form, FIELD_ENTRY, labels[group], text);
    field->group = group;
    return field;
}

void form_add_entries(struct form *form, enum group group, const struct pair *pairs, char *hint)
{
    EACH_PAIR (pair, pairs) {
        g_autofree char *text = g_strconcat(pair->key, pair->value ? "=" : "-", pair->value, NULL);
        if (pairs_find(pairs, pair->key) == pair)
            add_entry(form, group, text);
    }
    add_entry(form, group, NULL)->hint = hint;
}

bool field_is_in(const struct field *field, enum group group)
{
    return field && field->kind == FIELD_ENTRY && field->group == group;
}

static char *allowed_keys(const struct forest *forest, enum meta meta)
{
    const GPtrArray *patterns = policy_key_patterns(forest->policy, meta);
    if (!patterns)
        return g_strdup("KEY=VALUE; the policy is not known");
    g_autofree char *list = names_text(patterns, 12);
    return patterns->len ? g_strdup_printf("keys: %s", list)
                         : g_strdup_printf("HNC manages no %ss here", meta_noun(meta));
}

void form_add_meta(struct form *form, const struct pair *labels, const struct pair *annotations)
{
    form_add_entries(form, GROUP_LABELS, labels, allowed_keys(form_forest(form), META_LABEL));
    form_add_entries(form, GROUP_ANNOTATIONS, annotations, allowed_keys(form_forest(form), META_ANNOTATION));
}

/* NULL for an empty entry. `value` receives NULL unless it has an "=". */
static char *entry_key(const struct field *field, const char **value)
{
    const char *text = field->editor.text->str + strspn(field->editor.text->str, " ");
    const char *equals = strchr(text, '=');
    *value = equals ? equals + 1 : NULL;
    if (field->kind != FIELD_ENTRY || field->hidden || !*text)
        return NULL;
    return g_strndup(text, equals ? (size_t)(equals - text) : strlen(text) - g_str_has_suffix(text, "-"));
}

const char *entry_error(const struct form *form, const struct field *field)
{
    const char *value = NULL;
    g_autofree char *key = entry_key(field, &value);
    if (key && !value && !g_str_has_suffix(field->editor.text->str, "-"))
        return "write it as KEY=VALUE";
    bool is_free_text = field->group == GROUP_ANNOTATIONS;
    if (key && value && !is_free_text && strchr(value, '='))
        return "one to a line; Tab goes to the next";
    for (int i = 0; key && form_field(form, i) != field; i++) {
        g_autofree char *earlier = entry_key(form_field(form, i), &value);
        if (field_is_in(form_field(form, i), field->group) && same(earlier, key))
            return "this key is given twice";
    }
    return NULL;
}

struct pair *form_edits(const struct form *form, enum group group, const struct pair *original)
{
    struct pair *edits = NULL;
    EACH_PAIR (pair, original)
        pairs_set(&edits, pair->key, NULL);
    EACH_ITEM (const struct field, field, form->fields) {
        const char *value = NULL;
        g_autofree char *key = field_is_in(field, group) ? entry_key(field, &value) : NULL;
        if (key && (entry_error(form, field) || (value && same(value, pairs_get(original, key)))))
            pairs_remove(&edits, key);
        else if (key)
            pairs_set(&edits, key, value);
    }
    return edits;
}

void form_extend_entries(struct form *form)
{
    for (guint i = 0; i < form->fields->len; i++) {
        struct field *field = form->fields->pdata[i];
        const struct field *next = item_at(form->fields, i + 1);
        if (field->kind != FIELD_ENTRY || !field->editor.text->len || field_is_in(next, field->group))
            continue;
        struct field *added = add_entry(form, field->group, NULL);
        added->hint = g_steal_pointer(&field->hint);
        g_ptr_array_insert(form->fields, (int)i + 1, g_ptr_array_steal_index(form->fields, form->fields->len - 1));
    }
}
