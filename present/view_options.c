#include "present/view_options.h"

#include "model/base/names.h"
#include "model/hnc/column.h"

/* As with kubectl, one -L may name several keys. */
static bool read_label_keys(struct view_options *view, GStrv given, GError **error)
{
    g_autofree char *joined = given ? g_strjoinv(",", given) : g_strdup("");
    view->label_keys = g_strsplit(joined, ",", -1);
    for (char **key = view->label_keys; *key; key++)
        if (key_error(g_strstrip(*key)))
            return usage_fail(error, "-L: the label key \"%s\" %s", *key, key_error(*key));
    return true;
}

static bool read_order(struct view_options *view, const char *given, GError **error)
{
    g_autofree char *mistake = order_error(given);
    const char *column = order_column(given);
    if (mistake && !g_strv_contains((const char *const *)view->label_keys, column))
        return usage_fail(error, "--sort-by: %s", mistake);
    view->order = mistake ? g_strconcat(*given == '-' ? "-" : "", LABEL_COLUMN, column, NULL) : g_strdup(given);
    return true;
}

bool view_options_read(struct view_options *view, const struct options *options, GError **error)
{
    if (!read_label_keys(view, options->label_columns, error) ||
        (options->sort_by && !read_order(view, options->sort_by, error)))
        return false;
    if (!options->filter && !options->selector)
        return true;
    view->filter = filter_parse(options->filter, options->selector, error);
    return view->filter != NULL;
}

void view_options_clear(struct view_options *view)
{
    filter_free(view->filter);
    g_free(view->order);
    g_strfreev(view->label_keys);
}

GStrv columns_with_labels(const char *const *columns, GStrv label_keys)
{
    GPtrArray *all = g_ptr_array_new();
    for (; *columns; columns++)
        g_ptr_array_add(all, g_strdup(*columns));
    for (char **key = label_keys; key && *key; key++) {
        g_autofree char *column = g_strconcat(LABEL_COLUMN, *key, NULL);
        if (!g_ptr_array_find_with_equal_func(all, column, g_str_equal, NULL))
            g_ptr_array_add(all, g_steal_pointer(&column));
    }
    g_ptr_array_add(all, NULL);
    return (GStrv)g_ptr_array_free(all, false);
}
