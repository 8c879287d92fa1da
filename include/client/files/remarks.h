/* What there is to say about files, each with its place, cause and cure. */
#pragma once

#include "model/forest/object.h"

enum remark_level {
    REMARK_NOTE,
    REMARK_WARNING,
    REMARK_ERROR,
    REMARK_BROKEN, /* the input cannot be used at all */
};

struct remark {
    enum remark_level level;
    const char *code;
    char *namespace; /* empty when it is about none */
    char *message;
    char *cure; /* or NULL */
    bool cure_is_command;
    char *file;            /* or NULL */
    int line;              /* or 0 */
    guint affected;        /* how many namespaces */
    struct object *object; /* the one at fault, or NULL */
};

/* An array that owns remarks. */
GPtrArray *remarks_new(void);
struct remark *remark_on_file(GPtrArray *remarks, enum remark_level level, const char *code, const char *file, int line,
                              const char *format, ...) G_GNUC_PRINTF(6, 7);
/* At the object's first line. */
struct remark *remark_on_object(GPtrArray *remarks, enum remark_level level, const char *code,
                                const struct object *object, const char *format, ...) G_GNUC_PRINTF(5, 6);
void remark_cure(struct remark *remark, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Moves it to the line of a field, if that is known. */
struct remark *remark_at(struct remark *remark, const cJSON *field);

/* "note", "warning" or "error". */
const char *remark_level_name(enum remark_level level);
/* "FILE:LINE", "FILE" or "". */
char *remark_place(const struct remark *remark);
/* "FILE:LINE: MESSAGE; CURE". */
char *remark_sentence(const struct remark *remark);
/* Fails with one line for each broken file, if there is any. */
bool remarks_allow_reading(const GPtrArray *remarks, GError **error);
