/* What --filter, -l, -L and --sort-by ask for. */
#pragma once

#include "client/config/options.h"
#include "present/filter.h"

struct view_options {
    struct filter *filter; /* NULL when there is none, like the order */
    char *order;
    GStrv label_keys;
};

bool view_options_read(struct view_options *view, const struct options *options, GError **error);
void view_options_clear(struct view_options *view);
typedef struct view_options view_options;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(view_options, view_options_clear)

/* The columns, and then one for each key that has none yet. `label_keys` may be NULL. */
GStrv columns_with_labels(const char *const *columns, GStrv label_keys);
