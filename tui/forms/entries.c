/* Groups of KEY=VALUE fields. */
#include "model/hnc/admission.h"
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
        return g_strdup("The allowed keys are unknown");
    if (!patterns->len)
        return g_strdup_printf("HNC manages no %ss in this cluster", meta_noun(meta));
    g_autofree char *list = key_patterns_text(patterns);
    return g_strdup_printf("Allowed keys: %s", list);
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

const char *entry_error(const struct field *field)
{
    const char *value = NULL;
    g_autofree char *key = entry_key(field, &value);
    if (key && !value && !g_str_has_suffix(field->editor.text->str, "-"))
        return "Write it as KEY=VALUE";
    bool is_free_text = field->group == GROUP_ANNOTATIONS;
    return key && value && !is_free_text && strchr(value, '=') ? "Write one to a line; Tab goes to the next" : NULL;
}

/* The index of the group's last entry with that key, or with none if it is NULL; or -1. */
static int last_entry(const struct form *form, enum group group, const char *key)
{
    for (int i = (int)form->fields->len - 1; i >= 0; i--) {
        const char *value = NULL;
        g_autofree char *own = entry_key(form_field(form, i), &value);
        if (field_is_in(form_field(form, i), group) && same(own, key) && !entry_error(form_field(form, i)))
            return i;
    }
    return -1;
}

bool entry_is_replaced(const struct form *form, const struct field *field)
{
    const char *value = NULL;
    g_autofree char *key = entry_key(field, &value);
    return key && !entry_error(field) && form_field(form, last_entry(form, field->group, key)) != field;
}

struct pair *form_edits(const struct form *form, enum group group, const struct pair *original)
{
    struct pair *edits = NULL;
    EACH_PAIR (pair, original)
        pairs_set(&edits, pair->key, NULL);
    EACH_ITEM (const struct field, field, form->fields) {
        const char *value = NULL;
        g_autofree char *key = field_is_in(field, group) ? entry_key(field, &value) : NULL;
        if (key && (entry_error(field) || (value && same(value, pairs_get(original, key)))))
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

void entry_select_value(struct field *field)
{
    const char *value = NULL;
    g_autofree char *key = entry_key(field, &value);
    if (key && value)
        editor_select_from(&field->editor, (size_t)(value - field->editor.text->str));
}

/* What has been typed in place of the entry's value, or NULL. */
static const char *typed_value(const struct field *field)
{
    size_t key_length = field->typed_over ? strcspn(field->typed_over, "=") + 1 : 0;
    bool has_its_key = key_length && strncmp(field->editor.text->str, field->typed_over, key_length) == 0;
    return has_its_key ? field->editor.text->str + key_length : NULL;
}

/* Restores the focused entry, and moves what was typed there to the entry for that key, or to a new one. */
static void redirect(struct form *form, const char *key)
{
    struct field *field = form_field(form, form->focus);
    g_autofree char *typed = g_strdup(typed_value(field));
    editor_set(&field->editor, field->typed_over);
    g_clear_pointer(&field->typed_over, g_free);
    int own = last_entry(form, field->group, key);
    form->focus = own >= 0 ? own : last_entry(form, field->group, NULL);
    editor_set(&form_field(form, form->focus)->editor, typed);
}

/* Only an annotation's value can contain "=", so there the text before it must be known as a key. */
static bool is_key(const struct form *form, enum group group, const char *text)
{
    const struct policy *policy = form_forest(form)->policy;
    return group != GROUP_ANNOTATIONS || last_entry(form, group, text) >= 0 ||
           (policy_knows_keys(policy, META_ANNOTATION) && !key_error(text) && strchr(text, '/') &&
            policy_manages_key(policy, META_ANNOTATION, text));
}

bool entry_take(struct form *form, const struct key *key)
{
    struct field *field = form_field(form, form->focus);
    if (field->editor.selected && (key_is_text(key) || key->code == INPUT_BACKSPACE))
        text_replace(&field->typed_over, g_strdup(field->editor.text->str));
    if (!editor_take(&field->editor, key))
        return false;
    const char *typed = typed_value(field);
    g_autofree char *typed_key = typed && strchr(typed, '=') ? g_strndup(typed, strcspn(typed, "=")) : NULL;
    if (!typed)
        g_clear_pointer(&field->typed_over, g_free);
    else if (typed_key && is_key(form, field->group, typed_key))
        redirect(form, typed_key);
    return true;
}

void entry_finish(struct form *form)
{
    struct field *field = form_field(form, form->focus);
    const char *typed = typed_value(field);
    g_autofree char *removed = typed && g_str_has_suffix(typed, "-") ? g_strndup(typed, strlen(typed) - 1) : NULL;
    if (removed && last_entry(form, field->group, removed) >= 0) {
        redirect(form, removed);
        form->edited = true;
    }
    g_clear_pointer(&field->typed_over, g_free);
}
