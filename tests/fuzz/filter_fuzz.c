/* Any text is a filter or names the term that is not, and every selector of Kubernetes is one. */
#include "model/hnc/selector.h"
#include "present/filter.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static GArray *some_rows(void)
{
    static struct forest *forest;
    if (!forest) {
        forest = forest_new();
        struct object *acme = object_new(&NAMESPACES, NULL, "acme");
        pairs_append(&acme->meta[META_LABEL], "env", "a");
        forest_put(forest, acme);
    }
    return rows_build(forest, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(filter) parsed = filter_parse(text, NULL, &error);
    g_autoptr(selector) labels = selector_parse_kubernetes(text, NULL);
    if (!parsed) {
        g_assert(strstr(error->message, "\" is not understood: "));
        g_assert(!labels || strstr(error->message, "compare ")); /* such as age>3, which needs a unit */
        return 0;
    }
    g_autoptr(GArray) rows = some_rows();
    struct matches matches;
    filter_match(parsed, rows, 0, &matches, NULL);
    g_assert(matches.count == g_array_index(rows, struct row, 0).matches);
    return 0;
}
