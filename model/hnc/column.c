#include "model/hnc/column.h"

#include "model/base/names.h"

const char *const column_names[] = { "name", "kind", "age", "descendants", "quota", "cascade", "status", NULL };

enum column_kind column_kind_of(const char *column)
{
    enum column_kind kind = COLUMN_NAME;
    while (kind < COLUMN_LABEL && !same(column_names[kind], column))
        kind++;
    return kind;
}

const char *column_label(const char *column)
{
    return g_str_has_prefix(column, LABEL_COLUMN) ? column + strlen(LABEL_COLUMN) : NULL;
}

const char *order_column(const char *order)
{
    return order + (*order == '-');
}

char *column_error(const char *column)
{
    const char *key = column_label(column);
    if (key)
        return key_error(key) ? g_strdup_printf("the label key \"%s\" %s", key, key_error(key)) : NULL;
    enum column_kind kind = column_kind_of(column);
    if (kind > COLUMN_NAME && kind < COLUMN_STATUS)
        return NULL;
    return g_strdup_printf("\"%s\" is not kind, age, descendants, quota, cascade or " LABEL_COLUMN "KEY", column);
}

char *order_error(const char *order)
{
    const char *column = order_column(order);
    if (column_label(column))
        return column_error(column);
    if (column_kind_of(column) != COLUMN_LABEL)
        return NULL;
    return g_strdup_printf("\"%s\" is not name, kind, age, descendants, quota, cascade, status or " LABEL_COLUMN "KEY",
                           column);
}
