/* A form builds a change from its fields, and has it planned after every key. */
#pragma once

#include "tui/app.h"
#include "tui/editor.h"

enum field_kind {
    FIELD_TEXT,
    FIELD_ENTRY, /* KEY=VALUE; each group of these ends in an empty one */
    FIELD_CHOICE,
    FIELD_PICKER, /* text that narrows a list; a form has at most one */
};

/* The first two are those of enum meta. */
enum group { GROUP_LABELS = META_LABEL, GROUP_ANNOTATIONS = META_ANNOTATION, GROUP_LIMITS };

struct field {
    enum field_kind kind;
    enum group group; /* of an entry */
    const char *label;
    struct editor editor;
    char *hint; /* shown beside it when nothing is wrong; or NULL */
    const char *const *choices;
    int chosen;
    bool hidden;
};

struct form;

/* What a picker says beside a name. */
struct aside {
    char *text; /* or NULL */
    bool refuses;
};

struct picker {
    GPtrArray *names, *matches; /* all, and those that match with the best first */
    GStringChunk *texts;        /* of both */
    GSList *sieves;             /* what is left of the names after each of the last keys, the latest first */
    guint64 listed_for;
    int selected, top;
    GHashTable *asides; /* name → struct aside */
};

struct form_type {
    const struct change_type *change;
    /* Adds the fields, filled in from form->seed, and sets the title. */
    void (*open)(struct form *form);
    /* NULL while there is nothing to plan yet. */
    struct change *(*build)(struct form *form);
    /* The rest may be NULL. These three are for a picker: its names, borrowed, and what to say beside one. */
    void (*list)(struct form *form, GPtrArray *names);
    struct aside (*aside)(struct form *form, const char *name);
    const char *blank; /* how the empty name, which stands for none, is shown */
    void (*planned)(struct form *form);
};

extern const struct form_type MOVE_FORM, CREATE_FORM, META_FORM, CASCADE_FORM, CONVERT_FORM, MODE_FORM, PROPAGATE_FORM,
    QUOTA_FORM, GRANT_FORM, REVOKE_FORM;

struct form {
    struct view view;
    const struct form_type *type;
    struct change *seed;
    struct pair *original[META_COUNT]; /* what its groups of entries held when it opened */
    char *title;
    GPtrArray *fields;
    int focus;
    const char *hints[9];
    struct picker picker;

    struct change *built; /* what that plan is of */
    struct plan *plan;    /* NULL while there is nothing to plan */
    bool edited;          /* since that was made */
    guint64 planned_for;
    gint64 planning_took;
    guint timer;

    GPtrArray *access_reviews;
    char *denial; /* why RBAC forbids the whole form, or NULL */
};

const struct forest *form_forest(const struct form *form);
struct field *form_field(const struct form *form, int index);
const char *form_text(const struct form *form, int index);
struct field *form_add_text(struct form *form, enum field_kind kind, const char *label, const char *text);
struct field *form_add_choice(struct form *form, const char *label, const char *const *choices, int chosen);
/* The verb, then the change's namespace or how many it has. */
char *form_title(const char *verb, const struct change *change);

/* entries.c: a group with these pairs; takes the hint. */
void form_add_entries(struct form *form, enum group group, const struct pair *pairs, char *hint);
/* Both groups of managed values, with the keys that the policy allows as their hints. */
void form_add_meta(struct form *form, const struct pair *labels, const struct pair *annotations);
/* The edits that lead from `original` to what the group says. */
struct pair *form_edits(const struct form *form, enum group group, const struct pair *original);
bool field_is_in(const struct field *field, enum group group);
/* Why an entry cannot be read, or NULL. */
const char *entry_error(const struct form *form, const struct field *field);
void form_extend_entries(struct form *form);

/* permissions.c */
void form_need_permission(struct form *form, const char *verb, const struct resource *resource, const char *namespace);
void form_need_named_permission(struct form *form, const char *verb, const struct resource *resource,
                                const char *namespace, const char *name);
void form_need_hierarchy_permission(struct form *form, const char *namespace);
/* For a right that all choices but the first need. Its denial becomes the field's hint. */
void form_choice_needs_permission(struct form *form, struct field *choice, const char *purpose, const char *verb,
                                  const struct resource *resource, const char *namespace);
/* What to say in place of a verdict while such a choice is made, or NULL. */
const char *form_choice_denial(const struct form *form);
/* Returns whether a denial has just arrived. */
bool form_update_access_reviews(struct form *form);
void access_review_free(void *right);

/* picker.c */
void picker_refresh(struct form *form, const char *pattern);
const char *picker_selection(const struct form *form);
void picker_move(struct picker *picker, int rows);
void picker_draw(struct form *form, struct rect area);
void picker_clear(struct picker *picker);

/* layout.c */
int form_height(struct view *view, struct rect area);
void form_draw(struct view *view, struct rect area);
