/* A refusal or a warning. */
#pragma once

#include "model/forest/base.h"

enum level { LEVEL_WARNING, LEVEL_ERROR };

struct finding {
    enum level level;
    const char *code;
    char *message;
    char *subject; /* the name, key or value that it is about, so that a form can show it beside that field; or NULL */
    guint step;    /* in a plan, the step that it belongs to, from 1; 0 for the plan as a whole */
};

const char *level_name(enum level level);
/* An array that owns findings. */
GPtrArray *findings_new(void);
/* Takes the message. */
struct finding *findings_add(GPtrArray *findings, enum level level, const char *code, const char *subject,
                             char *message);
void findings_refuse(GPtrArray *findings, const char *code, const char *subject, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
