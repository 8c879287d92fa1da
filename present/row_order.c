#include "present/columns.h"

#include "present/badges.h"
#include "present/row_labels.h"

struct place {
    int row, parent;
    enum { RANK_ANCHOR, RANK_KNOWN, RANK_UNKNOWN } rank;
    gint64 number;
    const char *text; /* decides between equal numbers; or NULL */
    const char *name;
};

/* Values that are numbers go by size, ahead of the others. */
static bool weigh_label(struct place *place, const char *value)
{
    bool is_number = value && *value && !value[strspn(value, "0123456789")];
    place->number = is_number ? g_ascii_strtoll(value, NULL, 10) : G_MAXINT64;
    place->text = is_number ? NULL : value; /* a tree label's value would not outlive this call */
    return value != NULL;
}

/* Returns whether the row's value is known. */
static bool weigh(struct place *place, const struct row *row, enum column_kind kind, const char *label)
{
    switch (kind) {
    case COLUMN_NAME:
    case COLUMN_KIND:
        place->text = kind == COLUMN_NAME ? row->name : row_kind_word(row);
        return true;
    case COLUMN_AGE:
        place->number = -row->ns->self->created;
        return place->number != 0;
    case COLUMN_DESCENDANTS:
        place->number = row->below;
        return true;
    case COLUMN_QUOTA:
        place->number = row->quota_percent;
        return place->number >= 0;
    case COLUMN_CASCADE:
        place->number = row->cascades;
        return true;
    case COLUMN_STATUS:
        place->number = MAX(row->severity, row->worst_below);
        return true;
    case COLUMN_LABEL:
        return weigh_label(place, label);
    }
    return false;
}

static int compare_places(const void *a, const void *b, void *direction)
{
    const struct place *left = a;
    const struct place *right = b;
    if (left->parent != right->parent)
        return left->parent - right->parent;
    if (left->rank != right->rank)
        return (int)left->rank - (int)right->rank;
    int order = (left->number > right->number) - (left->number < right->number);
    order = order || left->text == right->text ? order : g_strcmp0(left->text, right->text);
    return order ? order * *(int *)direction : strcmp(left->name, right->name);
}

/* Grouped by parent, and parents come before their children. */
static GArray *sorted_places(const GArray *rows, const char *order)
{
    enum column_kind kind = column_kind_of(order_column(order));
    const char *key = column_label(order_column(order));
    GArray *places = g_array_sized_new(false, false, sizeof(struct place), rows->len);
    g_auto(row_labels) labels = { .rows = rows };
    for (guint i = 0; i < rows->len; i++) {
        labels.index = i;
        const struct row *row = &g_array_index(rows, struct row, i);
        struct place place = { .row = (int)i, .parent = row->parent, .rank = RANK_ANCHOR, .name = row->name };
        if (!row->anchor)
            place.rank =
                weigh(&place, row, kind, key ? row_labels_lookup(key, &labels) : NULL) ? RANK_KNOWN : RANK_UNKNOWN;
        g_array_append_val(places, place);
    }
    g_array_sort_with_data(places, compare_places, &(int){ *order == '-' ? -1 : 1 });
    return places;
}

void rows_sort(GArray *rows, const char *order)
{
    guint count = rows->len;
    g_autoptr(GArray) places = sorted_places(rows, order);
    g_autofree struct row *before = g_memdup2(rows->data, count * sizeof(struct row));
    /* These three are indexed by a row's old index plus 1, so that 0 is the parent of the tops. */
    g_autofree int *sizes = g_new0(int, count + 1);
    g_autofree int *moved_to = g_new0(int, count + 1);
    g_autofree int *taken_below = g_new0(int, count + 1);
    for (guint i = count; i-- > 0;)
        sizes[before[i].parent + 1] += ++sizes[i + 1];
    moved_to[0] = -1;
    for (guint i = 0; i < count; i++) {
        const struct place *place = &g_array_index(places, struct place, i);
        int index = moved_to[place->row + 1] = moved_to[place->parent + 1] + 1 + taken_below[place->parent + 1];
        taken_below[place->parent + 1] += sizes[place->row + 1];
        struct row *row = &g_array_index(rows, struct row, index);
        *row = before[place->row];
        row->parent = moved_to[place->parent + 1];
    }
}
