/* Any text is a selector or has a short reason why not, and a treeSelect names only valid namespaces. */
#include "model/base/names.h"
#include "model/hnc/selector.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *lookup(const char *key, G_GNUC_UNUSED void *data)
{
    g_assert(!key_error(key));
    return strlen(key) % 2 ? "prod" : NULL;
}

static void check(const char *text, bool tree)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(selector) parsed = tree ? selector_parse_tree(text, &error) : selector_parse(text, &error);
    if (!parsed) {
        g_assert(g_utf8_validate(error->message, -1, NULL) && g_utf8_strlen(error->message, -1) < 100);
        return;
    }
    g_assert(selector_matches(parsed, lookup, NULL) || !selector_is_empty(parsed));
    g_auto(GStrv) names = selector_namespaces(parsed);
    for (char **name = names; tree && *name; name++)
        g_assert(!namespace_name_error(*name));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    check(text, false);
    check(text, true);
    return 0;
}
