/* Any file is read or refused with its place, and what is read survives being written as YAML. */
#include "client/files/manifests.h"
#include "client/text/yaml.h"
#include "model/base/error.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_object(const cJSON *object, G_GNUC_UNUSED const char *file, int line, G_GNUC_UNUSED void *data)
{
    const char *name = json_text(json_get(object, "metadata"), "name");
    g_assert(line > 0 && name && json_text(object, "apiVersion") && json_text(object, "kind"));

    g_autofree char *text = yaml_write(object);
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) again = yaml_read("written", text, strlen(text), &error);
    g_assert(again || strstr(error->message, "limit"));
    g_assert(!again || same(json_text(json_get(again, "metadata"), "name"), name));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    bool read = manifests_read_text("input", (const char *)data, size, check_object, NULL, &error);
    g_assert(read ? !error : error->code == ERROR_INPUT && g_str_has_prefix(error->message, "input:"));

    cJSON_Delete(yaml_read("input", (const char *)data, size, NULL));
    cJSON_Delete(yaml_read_strict("input", (const char *)data, size, NULL));
    return 0;
}
