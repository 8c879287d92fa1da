/* The small forms about a namespace itself: creating it, its values, its cascading deletion and its kind. */
#include "tui/form.h"

#include "model/changes/kinds.h"
#include "model/forest/hierarchy.h"
#include "model/hnc/inheritance.h"

static void open_create(struct form *form)
{
    static const char *const kinds[] = { "subnamespace", "full namespace", "root", NULL };
    static const char *const explanations[] = { "Created and deleted through a SubnamespaceAnchor in the parent.",
                                                "An ordinary namespace with a parent. It can be moved later.",
                                                "An ordinary namespace with no parent." };
    const struct change *seed = form->seed;
    form->title = g_strdup_printf("Add a namespace in %s", seed->parent);
    form_add_text(form, FIELD_TEXT, "Name", seed->namespace);
    form_add_meta(form, seed->edits[META_LABEL], seed->edits[META_ANNOTATION]);
    struct field *kind = form_add_choice(form, "Kind", kinds, seed->full);
    kind->explanations = explanations;
    form_add_text(form, FIELD_TEXT, "Like", seed->like)->hint = g_strdup("Optional: a subtree to copy");
    form_need_permission(form, "create", &ANCHORS, seed->parent);
    form_choice_needs_permission(form, kind, "a full namespace", "create", &NAMESPACES, NULL);
}

static struct change *build_create(struct form *form)
{
    enum { SUB, FULL, ROOT };
    int kind = form_field(form, (int)form->fields->len - 2)->chosen;
    const char *like = form_text(form, (int)form->fields->len - 1);
    if (!*form_text(form, 0))
        return NULL;
    struct change *create = change_new(*like ? &CHANGE_CLONE : &CHANGE_CREATE, form_text(form, 0));
    create->parent = g_strdup(kind == ROOT ? NULL : form->seed->parent);
    create->full = kind != SUB;
    create->like = *like ? g_strdup(like) : NULL;
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        create->edits[meta] = form_edits(form, (enum group)meta, NULL);
    return create;
}

const struct form_type CREATE_FORM = { &CHANGE_CREATE, open_create, .build = build_create };

/* Edits are relative to the values that the form opened with, so that it never reverts somebody else's edit. */
static void open_meta(struct form *form)
{
    const struct change *seed = form->seed;
    const struct ns *ns = seed->next ? NULL : forest_namespace(form_forest(form), seed->namespace);
    struct pair *shown[META_COUNT];
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        form->original[meta] = pairs_copy(ns ? ns_spec_meta(ns, meta) : NULL);
        shown[meta] = pairs_copy(form->original[meta]);
        EACH_PAIR (edit, seed->edits[meta])
            pairs_set(&shown[meta], edit->key, edit->value);
    }
    form->title = form_title("Labels and annotations of", seed);
    form_add_meta(form, shown[META_LABEL], shown[META_ANNOTATION]);

    for (enum meta meta = 0; meta < META_COUNT; meta++)
        pairs_free(shown[meta]);
    for (const struct change *part = seed; part; part = part->next) {
        const struct ns *edited = forest_namespace(form_forest(form), part->namespace);
        if (edited && ns_anchor(edited))
            form_need_named_permission(form, "patch", &ANCHORS, ns_parent_name(edited), edited->name);
        else
            form_need_hierarchy_permission(form, part->namespace);
    }
}

static struct change *build_meta(struct form *form)
{
    g_autoptr(change) edit = change_copy(form->seed);
    bool any = false;
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        g_autoptr(pair) edits = form_edits(form, (enum group)meta, form->original[meta]);
        any |= edits != NULL;
        for (struct change *part = edit; part; part = part->next) {
            pairs_free(part->edits[meta]);
            part->edits[meta] = pairs_copy(edits);
        }
    }
    return any ? g_steal_pointer(&edit) : NULL;
}

const struct form_type META_FORM = { &CHANGE_META, open_meta, .build = build_meta };

static void open_cascade(struct form *form)
{
    static const char *const settings[] = { "disabled", "enabled", NULL };
    static const char *const explanations[] = {
        "HNC refuses to delete it while it has subnamespaces, unless an ancestor enables this.",
        "Deleting it, or any descendant, also deletes the subnamespaces below."
    };
    form->title = form_title("Cascading deletion of", form->seed);
    form_add_choice(form, "Setting", settings, form->seed->on)->explanations = explanations;
    for (const struct change *part = form->seed; part; part = part->next)
        form_need_hierarchy_permission(form, part->namespace);
}

static void open_convert(struct form *form)
{
    static const char *const kinds[] = { "subnamespace", "full namespace", NULL };
    static const char *const explanations[] = {
        "It has a SubnamespaceAnchor in its parent. Deleting that anchor deletes it.",
        "It keeps its parent, but has no SubnamespaceAnchor and can be moved freely."
    };
    form->title = form_title("Convert", form->seed);
    form_add_choice(form, "Kind", kinds, form->seed->full)->explanations = explanations;
    for (const struct change *part = form->seed; part; part = part->next)
        form_need_named_permission(form, "patch", &NAMESPACES, part->namespace, part->namespace);
}

static struct change *build_switch(struct form *form)
{
    struct change *change = change_copy(form->seed);
    for (struct change *part = change; part; part = part->next)
        part->full = part->on = form_field(form, 0)->chosen;
    return change;
}

const struct form_type CASCADE_FORM = { &CHANGE_CASCADE, open_cascade, .build = build_switch };
const struct form_type CONVERT_FORM = { &CHANGE_CONVERT, open_convert, .build = build_switch };
