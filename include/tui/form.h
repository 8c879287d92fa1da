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

enum { MOST_CHOICES = 5 };

struct field {
    enum field_kind kind;
    const char *label;
    struct editor editor;
    char *hint; /* shown beside it when nothing is wrong; or NULL */
    bool hidden;
    struct rect area; /* as last drawn */

    enum group group;
    char *typed_over; /* the entry as it was, while its value is being replaced; or NULL */

    const char *const *choices;
    const char *const *explanations; /* one for each choice, of which any may be NULL; or NULL */
    int chosen;
    struct rect places[MOST_CHOICES]; /* as last drawn */
};

struct form;

/* What a picker says beside a name. */
struct aside {
    char *text; /* or NULL */
    bool refuses;
};

struct picker {
    GPtrArray *names, *matches; /* all, and those that match with the best first */
    guint valid_count;          /* how many of the names are valid; those come first */
    GStringChunk *texts;        /* of both */
    GSList *narrowings;         /* the names that matched after each of the last keys, the latest first */
    struct rect area;           /* as last drawn */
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
    void (*list)(struct form *form, GPtrArray *valid, GPtrArray *others);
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

    struct change *built; /* the change that was planned */
    struct plan *plan;    /* NULL while there is nothing to plan */
    char *totals;         /* of the plan, which can be too large to count for each frame */
    bool edited;          /* since the plan was made */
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
const char *entry_error(const struct field *field);
/* Whether a later entry has the same key, and so counts instead. */
bool entry_is_replaced(const struct form *form, const struct field *field);
void form_extend_entries(struct form *form);
/* Selects an entry's value, so that typing replaces it. */
void entry_select_value(struct field *field);
/* Edits the focused entry. A whole KEY=VALUE that is typed over a value goes to the entry for that key. */
bool entry_take(struct form *form, const struct key *key);
/* Call it when the focused entry is left. KEY- that was typed over a value goes to its entry in the same way. */
void entry_finish(struct form *form);

/* access_reviews.c */
void form_need_permission(struct form *form, const char *verb, const struct resource *resource, const char *namespace);
void form_need_named_permission(struct form *form, const char *verb, const struct resource *resource,
                                const char *namespace, const char *name);
void form_need_hierarchy_permission(struct form *form, const char *namespace);
/* For a permission that all choices but the first need. Its denial becomes the field's hint. */
void form_choice_needs_permission(struct form *form, struct field *choice, const char *purpose, const char *verb,
                                  const struct resource *resource, const char *namespace);
/* What to say in place of a verdict while such a choice is made, or NULL. */
const char *form_choice_denial(const struct form *form);
/* Returns whether a denial has just arrived. */
bool form_update_access_reviews(struct form *form);
void access_review_free(void *review);

/* picker.c */
void picker_refresh(struct form *form, const char *pattern);
const char *picker_selection(const struct form *form);
void picker_move(struct picker *picker, int rows);
/* Selects the row that the key clicks on, if there is one. */
void picker_click(struct picker *picker, const struct key *key);
void picker_draw(struct form *form, struct rect area);
void picker_clear(struct picker *picker);

/* layout.c */
int form_height(struct view *view, struct rect area);
void form_draw(struct view *view, struct rect area);
