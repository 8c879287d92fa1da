/* Whatever parses keeps its value through its canonical spelling. */
#include "model/hnc/quantity.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    struct quantity first, second;
    if (quantity_parse(text, &first, NULL)) {
        g_autofree char *canonical = quantity_format(first);
        bool parsed = quantity_parse(canonical, &second, NULL);
        g_assert(parsed && second.value == first.value);
    }
    return 0;
}
