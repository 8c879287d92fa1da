/* The names of the tree's columns, as the command line, the config file and the screen spell them. */
#pragma once

#include "model/base/base.h"

#define LABEL_COLUMN "label:"

enum column_kind {
    COLUMN_NAME,
    COLUMN_KIND,
    COLUMN_AGE,
    COLUMN_DESCENDANTS,
    COLUMN_QUOTA,
    COLUMN_CASCADE,
    COLUMN_STATUS,
    COLUMN_LABEL,
};

/* Those of the kinds before COLUMN_LABEL, ending at NULL. */
extern const char *const column_names[];

/* Why it is none of the columns between the name and the status, which are always there; or NULL. */
char *column_error(const char *column);
/* An order is any column, after a "-" if it is reversed. */
char *order_error(const char *order);
const char *order_column(const char *order);

/* These two take a valid column. */
enum column_kind column_kind_of(const char *column);
/* The label's key, or NULL for another kind. */
const char *column_label(const char *column);
