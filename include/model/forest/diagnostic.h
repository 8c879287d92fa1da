/* One type for all that forester reports: the findings of a plan, the problems of a forest, and mistakes in files. */
#pragma once

#include "model/forest/object.h"

enum level { LEVEL_NOTE, LEVEL_WARNING, LEVEL_ERROR };

/* "note", "warning" or "error". */
const char *level_name(enum level level);
const char *level_glyph(enum level level);

enum code_flag {
    DESTROYS_DATA = 1 << 0,
    NEEDS_FORCE = 1 << 1,              /* --yes alone is not enough */
    NEEDS_TYPED_NAME = 1 << 2,         /* a person confirms by typing a name, not by pressing y */
    MESSAGE_VARIES = 1 << 3,           /* it has live figures, so two with the same subject are the same finding */
    FOLLOWS_USAGE = 1 << 4,            /* it depends on quota usage, which HNC counts late */
    NAMES_ENDANGERED_OBJECT = 1 << 5,  /* only the first few are named; the plan's `endangered` has all */
    IN_PROGRESS = 1 << 6,              /* HNC normally resolves it within seconds */
    ABOUT_MANUAL_CHANGE = 1 << 7,      /* it does not apply to a sync from Git */
    ABOUT_EXISTING_NAMESPACE = 1 << 8, /* it does not apply to a namespace that the same sync creates */
    COVERED_BY_PLAN = 1 << 9,          /* a plan that causes this problem has its own warning for it */
    STOPS_READING = 1 << 10,           /* the input cannot be used at all */
    LIMITS_PREVIEW = 1 << 11,          /* it says what could not be read, not what the change does */
};

struct code {
    const char *name;
    enum level level;
    unsigned flags; /* enum code_flag */
};

#define CODE(symbol, name, level, flags) extern const struct code symbol;
#include "model/forest/code_table.h"
#undef CODE

/* The error for the reason of one of HNC's conditions. A fork may write reasons that the table lacks. */
const struct code *code_of_reason(const char *reason);
const struct code *code_as_warning(const struct code *code);

/* The change that repairs a problem. model/changes/fixes.h builds it. */
enum fix {
    FIX_NONE, /* forester has no such change */
    FIX_MAKE_FULL,
    FIX_MAKE_ROOT,
    FIX_MOVE,     /* under the subject */
    FIX_REANCHOR, /* the object's namespace, under the subject */
    FIX_DROP_REFUSED_KEYS,
    FIX_DROP_KEY, /* the subject */
    FIX_CREATE_ANCHOR,
    FIX_DELETE_ANCHOR,  /* the object */
    FIX_EDIT_EXCEPTION, /* of the object */
};

struct diagnostic {
    const struct code *code;
    char *message;
    char *summary;         /* of a problem: its cause in a few words, for a list; or NULL */
    char *namespace;       /* empty when it is not about one namespace */
    char *subject;         /* the name, key or value that it is about, or NULL. A form shows it beside that field */
    enum meta meta;        /* whether such a key is a label's or an annotation's */
    struct object *object; /* the object at fault, or NULL */
    char *file;            /* or NULL */
    int line;              /* or 0 */
    guint step;            /* of a plan, from 1; 0 for the plan as a whole */
    guint affected;        /* how many namespaces */
    enum fix fix;
    char *advice;  /* the fix in words, or NULL */
    char *command; /* the fix as a command line, once present/ has spelled it; or NULL */
};

/* An array that owns diagnostics. */
GPtrArray *diagnostics_new(void);
/* Takes the message and copies the rest. Without a file, it gets the file and line of its object. */
struct diagnostic *diagnostics_add(GPtrArray *diagnostics, struct diagnostic diagnostic);
struct diagnostic *diagnostics_add_copy(GPtrArray *diagnostics, const struct diagnostic *diagnostic);
struct diagnostic *diagnostics_report(GPtrArray *diagnostics, const struct code *code, const char *subject,
                                      const char *format, ...) G_GNUC_PRINTF(4, 5);
struct diagnostic *diagnostic_on_file(GPtrArray *diagnostics, const struct code *code, const char *file, int line,
                                      const char *format, ...) G_GNUC_PRINTF(5, 6);
/* `object` may be NULL. */
struct diagnostic *diagnostic_on_object(GPtrArray *diagnostics, const struct code *code, const struct object *object,
                                        const char *format, ...) G_GNUC_PRINTF(4, 5);
void diagnostic_advise(struct diagnostic *diagnostic, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The command, or else the advice, or NULL. */
const char *diagnostic_fix_text(const struct diagnostic *diagnostic);
/* "FILE:LINE", "FILE" or "". */
char *diagnostic_place(const struct diagnostic *diagnostic);
/* "FILE:LINE: MESSAGE; FIX". */
char *diagnostic_sentence(const struct diagnostic *diagnostic);
/* Fails with one line for each diagnostic that has STOPS_READING, if there is any. */
bool diagnostics_allow_reading(const GPtrArray *diagnostics, GError **error);
