#include "present/columns.h"

#include "model/hnc/inheritance.h"
#include "model/hnc/quota.h"
#include "present/badges.h"
#include "present/row_labels.h"
#include "present/text.h"

enum {
    FULL_STATUS = 28,
    NARROW_STATUS = 18,
    LEAST_STATUS = 14,
    READABLE_NAME = 31,
    LEAST_LABEL = 9,
    MINUTE = 60,
    HOUR = 60 * MINUTE,
    DAY = 24 * HOUR,
    YEAR = 365 * DAY,
};

static const struct {
    int full, least;
} fixed_widths[COLUMN_LABEL] = {
    [COLUMN_KIND] = { 10, 10 }, [COLUMN_AGE] = { 6, 5 },     [COLUMN_DESCENDANTS] = { 13, 6 },
    [COLUMN_QUOTA] = { 7, 7 },  [COLUMN_CASCADE] = { 9, 6 },
};

char *row_label(const struct row *row, const char *key)
{
    return row->anchor ? NULL : g_strdup(ns_labels_lookup_any(key, &(struct ns_labels){ .ns = row->ns }));
}

/* Without seconds, so that a quiet screen changes once a minute at most. */
static char *age_text(gint64 seconds)
{
    if (seconds < MINUTE)
        return g_strdup("<1m");
    if (seconds < 2 * HOUR)
        return g_strdup_printf("%dm", (int)(seconds / MINUTE));
    if (seconds < 2 * DAY)
        return g_strdup_printf("%dh", (int)(seconds / HOUR));
    return seconds < 2 * YEAR ? g_strdup_printf("%dd", (int)(seconds / DAY))
                              : g_strdup_printf("%dy", (int)(seconds / YEAR));
}

static char *cell_of_namespace(const char *column, const struct row *row, gint64 now)
{
    const struct ns *ns = row->ns;
    switch (column_kind_of(column)) {
    case COLUMN_AGE:
        return ns->self->created ? age_text(now - ns->self->created) : NULL;
    case COLUMN_DESCENDANTS:
        return g_strdup_printf("%d", row->below);
    case COLUMN_QUOTA:
        if (row->quota_percent >= 0)
            return g_strdup_printf("%d%%", row->quota_percent);
        return !ns->unmanaged && forest_why_unreadable(ns->forest, &HIERARCHICAL_QUOTAS) ? g_strdup("?") : NULL;
    case COLUMN_CASCADE:
        return row->cascades ? g_strdup("on") : NULL;
    case COLUMN_LABEL:
        return row_label(row, column_label(column));
    default:
        return NULL;
    }
}

char *column_cell(const char *column, const struct row *row, gint64 now)
{
    if (column_kind_of(column) == COLUMN_KIND)
        return g_strdup(row_kind_word(row));
    char *cell = row->anchor || row->is_deleted ? NULL : cell_of_namespace(column, row, now);
    return cell ? cell : g_strdup("");
}

enum role column_role(const char *column, const struct row *row)
{
    switch (column_kind_of(column)) {
    case COLUMN_QUOTA:
        return row->quota_percent >= NEARLY_FULL_PERCENT ? ROLE_WARNING : ROLE_TEXT;
    case COLUMN_CASCADE:
        return row->ns->hierarchy && row->ns->hierarchy->cascade ? ROLE_WARNING : ROLE_INFO;
    case COLUMN_LABEL:
        return ROLE_TEXT;
    default:
        return ROLE_DIM;
    }
}

/* It leaves room for the sign of an order. As in kubectl, a label's heading is its key without the prefix. */
char *column_heading(const char *column, int width)
{
    const char *key = column_label(column);
    if (!key)
        return g_ascii_strup(column, (int)strlen(column) + 1 < width ? -1 : 4);
    g_autofree char *heading = g_ascii_strup(strchr(key, '/') ? strchr(key, '/') + 1 : key, -1);
    return text_abridge(heading, width - 2);
}

static int label_width(const char *column, const GArray *rows)
{
    const char *key = column_label(column);
    g_autofree char *heading = column_heading(column, G_MAXINT);
    size_t widest = strlen(heading);
    g_auto(row_labels) labels = { .rows = rows };
    for (; labels.index < rows->len; labels.index++) {
        const char *value = row_labels_lookup(key, &labels);
        widest = MAX(widest, value ? strlen(value) : 0);
    }
    return (int)MIN(widest, 63) + 2;
}

GArray *columns_measure(const char *const *columns, const GArray *rows)
{
    GArray *needs = g_array_new(false, false, sizeof(int));
    for (; *columns; columns++) {
        int need = column_label(*columns) ? label_width(*columns, rows) : fixed_widths[column_kind_of(*columns)].full;
        g_array_append_val(needs, need);
    }
    return needs;
}

static int least_width(const char *column, int need)
{
    return column_label(column) ? MIN(need, LEAST_LABEL) : fixed_widths[column_kind_of(column)].least;
}

int columns_least_width(const char *const *columns, const GArray *needs, int name_need)
{
    int width = LEAST_STATUS;
    for (guint i = 0; i < needs->len; i++)
        width += least_width(columns[i], g_array_index(needs, int, i));
    return width + MIN(MIN(name_need, READABLE_NAME), (2 * width + 2) / 3);
}

int columns_full_width(const GArray *needs, int name_need)
{
    int width = name_need + FULL_STATUS;
    for (guint i = 0; i < needs->len; i++)
        width += g_array_index(needs, int, i);
    return width;
}

/* Widens towards `wanted` as far as the spare cells go. */
static void grow(int *width, int wanted, int *spare)
{
    int more = MAX(MIN(wanted - *width, *spare), 0);
    *width += more;
    *spare -= more;
}

struct column_layout columns_fit(const char *const *columns, const GArray *needs, int name_need, int width)
{
    struct column_layout layout = { MIN(MIN(name_need, READABLE_NAME), width * 2 / 5),
                                    g_array_new(false, false, sizeof(int)) };
    int status = LEAST_STATUS;
    int spare = width - layout.name - status;
    for (guint i = 0; i < needs->len; i++) {
        int least = least_width(columns[i], g_array_index(needs, int, i));
        if (least > spare)
            break;
        g_array_append_val(layout.widths, least);
        spare -= least;
    }
    grow(&status, NARROW_STATUS, &spare);
    grow(&layout.name, name_need, &spare);
    for (guint i = 0; i < layout.widths->len; i++)
        if (column_label(columns[i]))
            grow(&g_array_index(layout.widths, int, i), g_array_index(needs, int, i), &spare);
    grow(&status, FULL_STATUS, &spare);
    for (guint i = 0; i < layout.widths->len; i++) {
        int *own = &g_array_index(layout.widths, int, i);
        if (g_array_index(needs, int, i) - *own <= spare)
            grow(own, g_array_index(needs, int, i), &spare);
    }
    return layout;
}
